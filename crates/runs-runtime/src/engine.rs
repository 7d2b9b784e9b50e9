//! Compiles a game for one of the engines.

use std::sync::Arc;

use runs_interp::Interpreter;
use runs_ir::{EntryPoint, Game, Machine};
use runs_value::{Memory, MemoryError, Region};

use crate::reload::ReloadProcessor;
use crate::view::View;

/// All give the same bits and the same faults.
#[derive(Debug, Clone, Copy)]
pub enum Engine {
    #[cfg(feature = "jit")]
    Jit,
    Interpreter,
    /// Code that was compiled beforehand, which this finds for each of the game's entries.
    Linked(fn(&EntryPoint) -> Result<Box<dyn Machine>, LoadError>),
}

/// A compiled game. Making one is the slow part of a reload, and any thread can do it.
pub struct Build {
    pub(crate) code: Arc<CodeVersion>,
    pub(crate) machine: Box<dyn Machine>,
    pub(crate) view: Option<View>,
    /// Until the build has been swapped in, or has started a game.
    pub(crate) reload: Option<ReloadProcessor>,
    /// Memory for the state and a snapshot of it. So it is the build that fails if there is none,
    /// and not the swap. It is never written, and is given up just before those are made.
    #[expect(dead_code, reason = "it is only held")]
    reserve: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Memory(#[from] MemoryError),
    /// For the temporary values of linked code.
    #[error("there is not enough memory to run the game")]
    OutOfMemory,
    #[cfg(feature = "jit")]
    #[error(transparent)]
    Native(#[from] runs_codegen::Error),
}

/// One version of a game, without its machine code. It has been built once, so it can be built again.
#[derive(Debug)]
pub(crate) struct CodeVersion {
    pub game: Game,
    pub view: Option<EntryPoint>,
    pub engine: Engine,
    /// Where each of the game's host values is among its `requires`.
    pub host_positions: Vec<usize>,
}

impl Build {
    pub fn new(game: Game, engine: Engine) -> Result<Build, LoadError> {
        Build::with_view(game, None, engine)
    }

    /// A game with its view. The view must have been compiled for this same game.
    pub fn with_view(
        game: Game,
        view: Option<EntryPoint>,
        engine: Engine,
    ) -> Result<Build, LoadError> {
        let positions =
            game.host_values.iter().map(|(name, _)| game.tick.home(name, Region::Requires).1);
        Build::of(Arc::new(CodeVersion { host_positions: positions.collect(), game, view, engine }))
    }

    pub fn game(&self) -> &Game {
        &self.code.game
    }

    pub(crate) fn of(code: Arc<CodeVersion>) -> Result<Build, LoadError> {
        let machine = code.engine.compile(&code.game.tick)?;
        let (mut reserve, size) = (Vec::new(), 2 * Memory::size_for(&code.game.tick)?);
        reserve.try_reserve_exact(size).or(Err(MemoryError::Exhausted(size)))?;
        let view = code.view.as_ref().map(|entry| View::new(entry, code.engine)).transpose()?;
        let reload = ReloadProcessor::of(&code.game, code.engine)?;
        Ok(Build { code, machine, view, reload, reserve })
    }

    /// Gives up the memory that is reserved, for the state that is about to be made.
    pub(crate) fn release_reserve(self) -> Build {
        Build { reserve: Vec::new(), ..self }
    }
}

impl Engine {
    pub(crate) fn load(self, entry: &EntryPoint) -> Result<(Box<dyn Machine>, Memory), LoadError> {
        Ok((self.compile(entry)?, Memory::new(entry)?))
    }

    pub(crate) fn compile(self, entry: &EntryPoint) -> Result<Box<dyn Machine>, LoadError> {
        // This refuses an entry that is too large to compile.
        Memory::size_for(entry)?;
        Ok(match self {
            #[cfg(feature = "jit")]
            Engine::Jit => Box::new(runs_codegen::Jit::compile(entry)?),
            Engine::Interpreter => Box::new(Interpreter::new(entry)),
            Engine::Linked(find) => find(entry)?,
        })
    }
}

impl CodeVersion {
    /// Compiles the tick again, for code whose machine is no longer held.
    pub(crate) fn recompile(&self) -> Box<dyn Machine> {
        self.engine.compile(&self.game.tick).expect("it has been built before")
    }
}
