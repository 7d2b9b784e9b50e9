//! Making a program ready to run.

use runs_codegen::Jit;
use runs_interp::Interpreter;
use runs_ir::{Entry, Game, Machine, Memory, MemoryError};

/// Both give the same bits and the same faults.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Jit,
    Interpreter,
}

/// A compiled game. Making one is the slow part of a reload, and any thread can do it.
pub struct Build {
    pub(crate) game: Game,
    pub(crate) engine: Engine,
    pub(crate) machine: Box<dyn Machine>,
    /// All defaults.
    pub(crate) memory: Memory,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Memory(#[from] MemoryError),
    #[error(transparent)]
    Native(#[from] runs_codegen::Error),
}

impl Build {
    pub fn new(game: Game, engine: Engine) -> Result<Build, LoadError> {
        let (machine, memory) = engine.load(&game.tick)?;
        Ok(Build { game, engine, machine, memory })
    }
}

impl Engine {
    pub(crate) fn load(self, entry: &Entry) -> Result<(Box<dyn Machine>, Memory), LoadError> {
        // The memory comes first, since it refuses an entry that is too large to compile.
        let memory = Memory::new(entry)?;
        let machine: Box<dyn Machine> = match self {
            Engine::Jit => Box::new(Jit::compile(entry)?),
            Engine::Interpreter => Box::new(Interpreter::new(entry)),
        };
        Ok((machine, memory))
    }
}
