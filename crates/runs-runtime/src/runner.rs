//! A game that is being played.

mod debugging;
mod headless;
mod storage;
mod travel;

use std::borrow::Cow;
use std::sync::Arc;

use runs_ir::{Game, Memory, json};
use serde_json::Value as Json;

pub use self::debugging::Attempt;
pub use self::headless::{HEADLESS_HISTORY_CAP, Script};
pub use self::travel::NotInHistory;
use crate::engine::Code;
use crate::files::{Note, Recorder};
use crate::history::{Event, History};
use crate::machines::Machines;
use crate::moment::Moment;
use crate::place::Edit;
use crate::{
    Build, DEFAULT_HISTORY_CAP, FaultReport, Inputs, LoadError, MarkKind, Migration, Report,
};

/// How many older versions of the game keep their machine code once a seek has rebuilt it.
const OLD_VERSIONS_COMPILED: usize = 4;

/// A game with its history. It is always between two ticks: one that faults or is broken off leaves
/// no trace.
///
/// It shows one moment, which is the latest unless [`Runner::seek`] has moved it into the past.
/// Whatever changes the game (inputs, an edit, a tick) first does [`Runner::resume`], which drops
/// the future. So give no inputs to a game that is only being looked at.
pub struct Runner {
    machines: Machines,
    now: Moment,
    history: History,
    seed: u64,
    packing: Vec<u8>,
    recorder: Option<Recorder>,
    /// Whether history began with `init`, and not with a save.
    began_anew: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The report has the fault, and the state as it was before `init`.
    #[error("`init` faulted")]
    Init(Box<Report>),
}

impl Runner {
    /// As [`Runner::start_with_seed`], with the seed 0.
    pub fn start(build: Build) -> Result<Runner, StartError> {
        Runner::start_with_seed(build, 0)
    }

    /// Starts from the defaults, and runs `init` if the game has one. Only `init` sees the seed.
    pub fn start_with_seed(build: Build, seed: u64) -> Result<Runner, StartError> {
        let build = build.released();
        let now = Moment::first(&build.code, seed)?;
        Ok(Runner::at(build, now, seed))
    }

    /// Starts again at tick 0 under the newest code, with no history and no held inputs. On an
    /// error, nothing changes.
    pub fn restart(&mut self, seed: u64) -> Result<(), StartError> {
        self.start_over(Moment::first(&self.machines.newest.code, seed)?, seed);
        self.began_anew = true;
        Ok(())
    }

    /// The code of the moment that is shown, whose types [`Runner::memory`] has.
    pub fn game(&self) -> &Game {
        &self.now.code.game
    }

    /// The code that the next tick will run, which inputs must suit.
    pub fn newest_game(&self) -> &Game {
        self.machines.newest.game()
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many ticks are complete at the moment that is shown.
    pub fn ticks(&self) -> u64 {
        self.now.at.tick
    }

    /// The state, the held inputs, and what the last tick produced.
    pub fn memory(&self) -> &Memory {
        &self.now.memory
    }

    pub fn report(&self) -> Report {
        Report::of(&self.now)
    }

    /// Runs the view on the moment that is shown, and gives a memory whose `Region::Produces` has
    /// its outputs. `None` if the game has no view. A past moment is drawn by the newest view if
    /// that can read it, or else by its own. A fault here does the game no harm.
    pub fn draw(&mut self) -> Option<Result<&Memory, FaultReport>> {
        self.machines.draw(&self.now)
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
                recorder.note_inputs(&inputs, &self.now);
            }
            self.now.hold(&inputs);
            self.history.note(Event::Inputs(inputs.pack(&mut self.packing)), &mut self.now);
        }
    }

    /// Replaces one part of the state, such as `ships[2].fuel`, and gives what [`Runner::resume`]
    /// gave. On an error, nothing changes.
    pub fn edit(&mut self, path: &str, value: &Json) -> Result<Option<Migration>, json::Error> {
        // A past moment may have other types than the one that play goes on from.
        let mut playable = Cow::Borrowed(&self.now);
        for code in self.history.versions_after(self.now.at) {
            playable.to_mut().migrate_to(&code);
        }
        let edit = Arc::new(Edit::read(&playable.memory, path, value)?);
        drop(playable);
        let migration = self.resume();
        edit.apply(&mut self.now.memory);
        self.history.mark(MarkKind::Edit(path.into()));
        self.add_to_recording(|_| Note::Edit(edit.clone()));
        self.history.note(Event::Edit(edit), &mut self.now);
        Ok(migration)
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
        if let Err(fault) = self.now.advance(&mut *self.machines.newest.machine) {
            self.history.restore(&mut self.now, &mut self.machines);
            let report = self.mark_fault(fault);
            // The next try may well fault too, and then has nothing to replay.
            self.history.snapshot(&self.now);
            return Err(report);
        }
        self.note_tick();
        Ok(())
    }

    /// Swaps in new code at the end of history. State and held inputs move to it by name, and `init`
    /// does not run. A past moment that is shown stays as it is until the game resumes.
    pub fn reload(&mut self, build: Build) -> Migration {
        let shown = self.is_in_past().then(|| (self.now.at, self.now.try_clone()));
        self.history.travel(&mut self.now, self.history.end(), &mut self.machines);
        self.machines = Machines::new(build, OLD_VERSIONS_COMPILED);
        let migration = self.migrate_through(&[self.machines.newest.code.clone()]);
        if let Some((position, copy)) = shown {
            // The cap may just have taken that moment.
            let position = position.max(self.history.start());
            if let Ok(copy) = copy {
                self.now = copy;
            }
            self.history.travel(&mut self.now, position, &mut self.machines);
        }
        migration
    }

    fn at(build: Build, now: Moment, seed: u64) -> Runner {
        Runner {
            machines: Machines::new(build, OLD_VERSIONS_COMPILED),
            history: History::starting_at(&now, DEFAULT_HISTORY_CAP),
            now,
            seed,
            packing: Vec::new(),
            recorder: None,
            began_anew: true,
        }
    }

    fn start_over(&mut self, now: Moment, seed: u64) {
        self.history = History::starting_at(&now, self.history.cap);
        (self.now, self.seed) = (now, seed);
        self.note_jump();
    }

    fn note_jump(&mut self) {
        self.add_to_recording(|runner| Note::Jump(runner.try_save()));
    }

    /// Takes the last moment through each version, as one reload.
    fn migrate_through(&mut self, versions: &[Arc<Code>]) -> Migration {
        let (before, mut migration) = (self.now.at, Migration::default());
        for code in versions {
            let event = Event::reload(&self.now.code, code);
            migration.extend(self.now.migrate_to(code));
            self.history.note(event, &mut self.now);
        }
        self.history.mark_at(before, MarkKind::Reload(migration.clone()));
        self.history.snapshot_reload(&self.now);
        self.add_to_recording(|runner| Note::Reload(runner.try_save()));
        migration
    }

    fn add_to_recording(&mut self, note: impl FnOnce(&Runner) -> Note) {
        if let Some(recorder) = &self.recorder {
            recorder.note(note(self));
        }
    }

    fn note_tick(&mut self) {
        if let Some(recorder) = &mut self.recorder {
            recorder.note_tick(&self.now);
        }
        self.history.note_tick(&self.now);
    }

    fn mark_fault(&mut self, fault: runs_ir::Fault) -> FaultReport {
        self.add_to_recording(|_| Note::Fault(fault.kind.code()));
        let report = self.now.describe(fault);
        self.history.mark(MarkKind::Fault(report.clone()));
        report
    }
}
