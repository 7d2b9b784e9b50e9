//! A simulation with history, hot reload and recording. The submodules add methods to [`Runner`].

mod debugging;
mod headless;
mod reloading;
mod seeking;
mod storage;

use std::sync::Arc;

use runs_ir::Game;
use runs_value::{Memory, Type, json};
use serde_json::Value as Json;

pub use self::debugging::Attempt;
pub use self::headless::{HEADLESS_HISTORY_CAP, Script};
pub use self::seeking::NotInHistory;
use crate::engine::CodeVersion;
use crate::files::{Message, Recorder};
use crate::history::{Event, History};
use crate::path::{self, Edit};
use crate::snapshot::Snapshot;
use crate::{
    Build, DEFAULT_HISTORY_CAP, FaultReport, Inputs, MarkKind, Migration, Report, Simulation,
    StartError,
};

/// A [`Simulation`] with its history. It is always between two ticks: one that faults or is
/// aborted leaves no trace.
///
/// Its current snapshot is the latest unless [`Runner::seek`] has moved it into the past.
/// Whatever changes the game (inputs, an edit, a tick) first does [`Runner::resume`], which drops
/// the future. So give no inputs to a game that is only being looked at.
pub struct Runner {
    simulation: Simulation,
    history: History,
    /// Scratch space for packing inputs.
    packing: Vec<u8>,
    recorder: Option<Recorder>,
    /// Whether history began with `init`, and not with a save.
    began_with_init: bool,
    /// Whether the game is at the defaults for that reason, which only a debugger allows.
    has_init_faulted: bool,
    /// The code that history began under, even if that has been forgotten.
    started_under: Arc<CodeVersion>,
}

impl Runner {
    /// As [`Runner::start_with_seed`], with the seed 0.
    pub fn start(build: Build) -> Result<Runner, StartError> {
        Runner::start_with_seed(build, 0)
    }

    /// Starts from the defaults, and runs `init` if the game has one. No tick sees the seed.
    pub fn start_with_seed(build: Build, seed: u64) -> Result<Runner, StartError> {
        Simulation::start(build, seed).map(|simulation| Runner::new(simulation, true))
    }

    /// Starts again at tick 0 under the newest code, with no history and no held inputs. On an
    /// error, nothing changes.
    pub fn restart(&mut self, seed: u64) -> Result<(), StartError> {
        self.start_over(Snapshot::initial(self.simulation.newest_code(), seed)?, seed);
        self.began_with_init = true;
        Ok(())
    }

    /// The code of the current snapshot, whose types [`Runner::memory`] has.
    pub fn game(&self) -> &Game {
        self.simulation.game()
    }

    /// The code that the next tick will run, which inputs must suit.
    pub fn newest_game(&self) -> &Game {
        self.simulation.code_cache.newest.game()
    }

    pub fn seed(&self) -> u64 {
        self.simulation.seed()
    }

    /// How many ticks are complete at the current snapshot.
    pub fn ticks(&self) -> u64 {
        self.simulation.ticks()
    }

    /// The state, the held inputs, and what the last tick produced.
    pub fn memory(&self) -> &Memory {
        self.simulation.memory()
    }

    pub fn report(&self) -> Report {
        self.simulation.report()
    }

    /// Runs the view on the current snapshot, and gives a memory whose `Region::Produces` has
    /// its outputs. `None` if the game has no view. A past snapshot is drawn by the newest view if
    /// that can read it, or else by its own. A fault here does the game no harm.
    pub fn draw(&mut self) -> Option<Result<&Memory, FaultReport>> {
        self.simulation.draw()
    }

    /// Replaces the values of the `requires:` names that are keys of the object. They hold until
    /// they are replaced again. On an error, nothing changes.
    pub fn set_inputs(&mut self, object: &Json) -> Result<(), json::Error> {
        self.hold(Inputs::read(&self.newest_game().tick.requires, object)?);
        Ok(())
    }

    /// As [`Runner::set_inputs`], for inputs that were read beforehand.
    ///
    /// # Panics
    ///
    /// If they do not suit [`Runner::newest_game`].
    pub fn hold(&mut self, inputs: Inputs) {
        self.resume();
        if !inputs.values.is_empty() {
            if let Some(recorder) = &self.recorder {
                recorder.send_inputs(&inputs, &self.simulation.current);
            }
            self.simulation.hold(&inputs);
            self.history.push_event(
                Event::Inputs(inputs.pack(&mut self.packing)),
                &mut self.simulation.current,
            );
        }
    }

    /// Replaces one part of the state, such as `ships[2].fuel`, and gives what [`Runner::resume`]
    /// gave. On an error, nothing changes.
    pub fn edit(&mut self, path: &str, value: &Json) -> Result<Option<Migration>, json::Error> {
        let edit = Edit::read(&self.playable().memory, path, value)?;
        Ok(self.apply_edit(edit))
    }

    /// The type of what [`Runner::edit`] would replace at that path.
    pub fn type_in_state(&self, path: &str) -> Result<Type, json::Error> {
        path::type_at(&self.playable().memory, path)
    }

    /// Replaces the state entries that are keys of the object. On an error, nothing changes.
    pub fn set_state(&mut self, object: &Json) -> Result<(), json::Error> {
        json::read(&self.newest_game().tick.state, object)?;
        object
            .as_object()
            .into_iter()
            .flatten()
            .try_for_each(|(key, value)| self.edit(key, value).map(drop))
    }

    /// After a fault, all is as it was before the tick, and the game can go on.
    pub fn tick(&mut self) -> Result<(), FaultReport> {
        self.resume();
        if let Err(fault) = self.simulation.advance() {
            self.roll_back();
            let report = self.mark_fault(fault);
            // The next try may well fault too, and then has nothing to replay.
            self.history.take_snapshot(&self.simulation.current);
            return Err(report);
        }
        self.finish_tick();
        Ok(())
    }

    fn apply_edit(&mut self, edit: Edit) -> Option<Migration> {
        let (edit, migration) = (Arc::new(edit), self.resume());
        edit.apply(&mut self.simulation.current.memory);
        self.history.mark(MarkKind::Edit(edit.path.clone()));
        self.add_to_recording(|_| Message::Edit(edit.clone()));
        self.history.push_event(Event::Edit(edit), &mut self.simulation.current);
        migration
    }

    fn new(simulation: Simulation, began_with_init: bool) -> Runner {
        Runner {
            history: History::starting_at(&simulation.current, DEFAULT_HISTORY_CAP),
            started_under: simulation.current.code.clone(),
            has_init_faulted: false,
            simulation,
            packing: Vec::new(),
            recorder: None,
            began_with_init,
        }
    }

    fn start_over(&mut self, snapshot: Snapshot, seed: u64) {
        self.history = History::starting_at(&snapshot, self.history.cap);
        (self.started_under, self.has_init_faulted) = (snapshot.code.clone(), false);
        (self.simulation.current, self.simulation.seed) = (snapshot, seed);
        self.record_jump();
    }

    fn record_jump(&mut self) {
        self.add_to_recording(|runner| Message::Jump(runner.try_save()));
    }

    fn add_to_recording(&mut self, message: impl FnOnce(&Runner) -> Message) {
        if let Some(recorder) = &self.recorder {
            recorder.send(message(self));
        }
    }

    fn finish_tick(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.send_tick(&self.simulation.current);
        }
        self.history.push_tick(&self.simulation.current);
    }

    fn mark_fault(&mut self, fault: runs_ir::Fault) -> FaultReport {
        self.add_to_recording(|_| Message::Fault(fault.kind.code()));
        let report = self.simulation.current.describe(fault);
        self.history.mark(MarkKind::Fault(report.clone()));
        report
    }
}
