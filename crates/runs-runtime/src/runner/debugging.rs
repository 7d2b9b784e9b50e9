//! What a debugger needs: running a tick with its own code, and seeing how the game began.

use std::sync::Arc;

use runs_ir::{Entry, Game, Memory};

use super::Runner;
use crate::engine::Code;
use crate::moment::{Moment, Position};
use crate::{Build, LoadError, StartError};

/// What an attempt at a tick has done to the memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    /// The very same as the game's own code would have, and within its budget.
    Completed,
    Untouched,
    Spoilt,
}

impl Runner {
    /// As [`Runner::start_with_seed`], but if `init` faults, the game is left at its defaults.
    pub fn start_despite_init(build: Build, seed: u64) -> Result<Runner, LoadError> {
        let build = build.released();
        let now = first_despite_init(&build.code, seed)?;
        Ok(Runner::at(build, now, seed))
    }

    /// The same for [`Runner::restart`], with the seed that the game has.
    pub fn restart_despite_init(&mut self) -> Result<(), LoadError> {
        self.start_over(first_despite_init(&self.machines.newest.code, self.seed)?, self.seed);
        self.began_anew = true;
        Ok(())
    }

    /// The code that started the game, if history goes back to its `init`.
    pub fn first_game(&self) -> Option<&Game> {
        let first = self.history.first();
        (self.began_anew && first.at == Position::default()).then_some(&first.code.game)
    }

    /// The view of the code of the moment that is shown.
    pub fn view(&self) -> Option<&Entry> {
        self.now.code.view.as_ref()
    }

    /// The view of the code that the next tick will run.
    pub fn newest_view(&self) -> Option<&Entry> {
        self.machines.newest.code.view.as_ref()
    }

    /// The memory that the tick after the moment that is shown starts from.
    pub fn memory_for_tick(&mut self) -> &Memory {
        self.now.fill_host_values();
        &self.now.memory
    }

    /// Has `run` do that tick, or else stays where it is. In the past, this follows history, and
    /// forgets nothing. The moment must be one that [`Runner::seek`] gives.
    pub fn attempt_tick(&mut self, run: impl FnOnce(&mut Memory) -> Attempt) {
        self.now.fill_host_values();
        match run(&mut self.now.memory) {
            Attempt::Untouched => {}
            Attempt::Spoilt => self.history.restore(&mut self.now, &mut self.machines),
            Attempt::Completed if self.is_in_past() => {
                self.now.at.tick += 1;
                self.seek(self.ticks()).expect("history has the next tick");
            }
            Attempt::Completed => {
                self.now.at.tick += 1;
                self.note_tick();
            }
        }
    }
}

fn first_despite_init(code: &Arc<Code>, seed: u64) -> Result<Moment, LoadError> {
    Moment::first(code, seed).or_else(|error| match error {
        StartError::Init(_) => Ok(Moment::blank(code)),
        StartError::Load(error) => Err(error),
    })
}
