//! What a debugger needs: running a tick with its own code, and seeing how the game began.

use std::sync::Arc;

use runs_ir::{EntryPoint, Game};
use runs_value::Memory;

use super::Runner;
use crate::engine::CodeVersion;
use crate::snapshot::{Snapshot, Timestamp};
use crate::{Build, LoadError, Simulation, StartError};

/// What an attempt at a tick has done to the memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    /// Exactly what the game's own code would have, and within its budget.
    Completed,
    /// Nothing.
    Untouched,
    /// It stopped part of the way, so the memory must be restored.
    Aborted,
}

impl Runner {
    /// As [`Runner::start_with_seed`], but if `init` faults, the game is left at its defaults.
    pub fn start_allowing_init_fault(build: Build, seed: u64) -> Result<Runner, LoadError> {
        let build = build.release_reserve();
        let (snapshot, has_init_faulted) = initial_allowing_init_fault(&build.code, seed)?;
        Ok(Runner { has_init_faulted, ..Runner::new(Simulation::at(build, snapshot, seed), true) })
    }

    /// The same for [`Runner::restart`], with the seed that the game has.
    pub fn restart_allowing_init_fault(&mut self) -> Result<(), LoadError> {
        let seed = self.seed();
        let (snapshot, has_faulted) =
            initial_allowing_init_fault(self.simulation.newest_code(), seed)?;
        self.start_over(snapshot, seed);
        (self.began_with_init, self.has_init_faulted) = (true, has_faulted);
        Ok(())
    }

    /// The code that started the game, if history goes back to its `init`.
    pub fn first_game(&self) -> Option<&Game> {
        let first = self.history.first();
        (self.began_with_init && first.at == Timestamp::default()).then_some(&first.code.game)
    }

    /// The view of the code of the current snapshot.
    pub fn view(&self) -> Option<&EntryPoint> {
        self.simulation.current.code.view.as_ref()
    }

    /// The view of the code that the next tick will run.
    pub fn newest_view(&self) -> Option<&EntryPoint> {
        self.simulation.newest_code().view.as_ref()
    }

    /// The memory that the tick after the current snapshot starts from.
    pub fn memory_for_tick(&mut self) -> &Memory {
        self.simulation.current.fill_host_values();
        &self.simulation.current.memory
    }

    /// Has `run` do that tick, or else stays where it is. In the past, this follows history, and
    /// forgets nothing. The snapshot must be one that [`Runner::seek`] gives.
    pub fn attempt_tick(&mut self, run: impl FnOnce(&mut Memory) -> Attempt) {
        self.simulation.current.fill_host_values();
        match run(&mut self.simulation.current.memory) {
            Attempt::Untouched => {}
            Attempt::Aborted => self.roll_back(),
            Attempt::Completed if self.is_in_past() => {
                self.simulation.current.at.tick += 1;
                self.seek(self.ticks()).expect("history has the next tick");
            }
            Attempt::Completed => {
                self.simulation.current.at.tick += 1;
                self.finish_tick();
            }
        }
    }
}

/// Also says whether `init` faulted.
fn initial_allowing_init_fault(
    code: &Arc<CodeVersion>,
    seed: u64,
) -> Result<(Snapshot, bool), LoadError> {
    match Snapshot::initial(code, seed) {
        Ok(snapshot) => Ok((snapshot, false)),
        Err(StartError::Init(_)) => Ok((Snapshot::with_defaults(code), true)),
        Err(StartError::Load(error)) => Err(error),
    }
}
