//! A game that only ticks, with no history. A search or a batch run branches by taking a snapshot
//! and restoring it.

use std::sync::Arc;

use runs_ir::{Fault, Game};
use runs_value::{Memory, json};
use serde_json::Value as Json;

use crate::code_cache::CodeCache;
use crate::engine::CodeVersion;
use crate::{Build, FaultReport, Inputs, LoadError, Migration, Report, Save, Snapshot};

/// How many older versions of the game keep their machine code once a seek has rebuilt it.
const OLD_VERSIONS_COMPILED: usize = 4;

/// A compiled game and one copy of its state. Its memory does not grow as it runs.
///
/// Unlike a [`Runner`](crate::Runner), it cannot undo a tick that faults. Its values are then
/// unspecified, and each further tick gives that fault again, until a snapshot is restored.
pub struct Simulation {
    pub(crate) code_cache: CodeCache,
    /// It is of the newest code, unless a runner has moved it into the past.
    pub(crate) current: Snapshot,
    pub(crate) seed: u64,
    fault: Option<FaultReport>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The report has the fault, and the state as it was before `init`.
    #[error("`init` faulted")]
    Init(Box<Report>),
}

impl Simulation {
    /// Starts from the defaults, and runs `init` if the game has one. No tick sees the seed.
    pub fn start(build: Build, seed: u64) -> Result<Simulation, StartError> {
        let build = build.release_reserve();
        let initial = Snapshot::initial(&build.code, seed)?;
        Ok(Simulation::at(build, initial, seed))
    }

    /// Starts from a save, which is migrated to this build. `init` does not run.
    pub fn start_from(build: Build, save: &Save) -> (Simulation, Migration) {
        let build = build.release_reserve();
        let (loaded, migration) = save.restore(&build.code);
        (Simulation::at(build, loaded, save.seed()), migration)
    }

    pub fn game(&self) -> &Game {
        &self.current.code.game
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many ticks are complete.
    pub fn ticks(&self) -> u64 {
        self.current.ticks()
    }

    /// The state, the held inputs, and what the last tick produced.
    pub fn memory(&self) -> &Memory {
        self.current.memory()
    }

    pub fn report(&self) -> Report {
        Report { fault: self.fault.clone(), ..Report::of(&self.current) }
    }

    pub fn save(&self) -> Save {
        Save::of(&self.current, self.seed)
    }

    /// Runs the view, and gives a memory whose `Region::Produces` has its outputs. `None` if the
    /// game has no view.
    pub fn draw(&mut self) -> Option<Result<&Memory, FaultReport>> {
        self.code_cache.draw(&self.current)
    }

    /// Replaces the values of the `requires:` names that are keys of the object. They hold until
    /// they are replaced again. On an error, nothing changes.
    pub fn set_inputs(&mut self, object: &Json) -> Result<(), json::Error> {
        self.hold(&Inputs::read(&self.game().tick.requires, object)?);
        Ok(())
    }

    /// As [`Simulation::set_inputs`], for inputs that were read beforehand.
    ///
    /// # Panics
    ///
    /// If they do not suit [`Simulation::game`].
    pub fn hold(&mut self, inputs: &Inputs) {
        self.current.hold(inputs);
    }

    pub fn tick(&mut self) -> Result<(), FaultReport> {
        if self.fault.is_none()
            && let Err(fault) = self.advance()
        {
            self.fault = Some(self.current.describe(fault));
        }
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Borrowed, so that the caller can `clone` it, or reuse an earlier one's memory with
    /// `clone_from`.
    pub fn snapshot(&self) -> &Snapshot {
        &self.current
    }

    /// Goes to a snapshot of any simulation. One of other code is migrated to this one's, as a
    /// save would be. With the same types, the state's memory is reused.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Migration {
        self.fault = None;
        self.current.clone_from(snapshot);
        self.current.migrate_to(&self.code_cache.newest.code)
    }

    /// Swaps in new code, as [`Runner::reload`](crate::Runner::reload) does.
    pub fn reload(&mut self, build: Build) -> Result<Migration, FaultReport> {
        let mut build = build.release_reserve();
        let mut next = self.current.clone();
        let migration = next.try_reload(&build.code, build.reload.take(), self.seed)?;
        self.current = next;
        self.install(build);
        Ok(migration)
    }

    pub(crate) fn at(build: Build, current: Snapshot, seed: u64) -> Simulation {
        let code_cache = CodeCache::new(build, OLD_VERSIONS_COMPILED);
        Simulation { code_cache, current, seed, fault: None }
    }

    pub(crate) fn newest_code(&self) -> &Arc<CodeVersion> {
        &self.code_cache.newest.code
    }

    /// Makes the build the newest code. The caller migrates to it before the next tick.
    pub(crate) fn install(&mut self, build: Build) {
        self.code_cache = CodeCache::new(build, OLD_VERSIONS_COMPILED);
    }

    /// Runs one tick, and leaves it to the caller to recover from a fault.
    pub(crate) fn advance(&mut self) -> Result<(), Fault> {
        self.current.advance(&mut *self.code_cache.newest.machine)
    }
}
