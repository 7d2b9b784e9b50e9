//! Saving, loading and recording a game.

use std::borrow::{Borrow, Cow};
use std::path::{Path, PathBuf};

use runs_value::MemoryError;

use super::Runner;
use crate::files::{Recorder, SaveRef};
use crate::snapshot::Timestamp;
use crate::{Build, FileError, Migration, Save, Simulation};

impl Runner {
    /// Starts from a save, which moves to this build as in a reload. Neither `init` nor
    /// `game.reload` runs.
    ///
    /// A save that is passed by value is freed before history takes its copy of the state.
    pub fn start_from(build: Build, save: impl Borrow<Save>) -> (Runner, Migration) {
        let (simulation, migration) = Simulation::start_from(build, save.borrow());
        drop(save);
        (Runner::new(simulation, false), migration)
    }

    /// As [`Runner::start_from`], under the newest code. History starts anew.
    pub fn load(&mut self, save: &Save) -> Migration {
        let (snapshot, migration) = save.restore(self.simulation.newest_code());
        self.start_over(snapshot, save.seed());
        self.began_with_init = false;
        migration
    }

    /// A save of the current snapshot.
    pub fn save(&self) -> Save {
        self.simulation.save()
    }

    /// As [`Runner::save`] and then [`Save::write`], but with no copy of the state.
    pub fn write_save(&self, path: &Path) -> Result<Option<PathBuf>, FileError> {
        SaveRef::of(&self.simulation.current, self.seed()).write(path)
    }

    /// Records all that happens from the end of history on, in place of any earlier recording. The
    /// file is there when this returns, and then trails the game by about a tenth of a second.
    pub fn record(&mut self, path: &Path) -> Result<(), FileError> {
        self.stop_recording()?;
        let mut last = Cow::Borrowed(&self.simulation.current);
        if self.is_in_past() {
            self.history.seek(last.to_mut(), self.history.end(), &mut self.simulation.code_cache);
        }
        let seed_is_enough = self.began_with_init && last.at == Timestamp::default();
        self.recorder = Some(Recorder::start(path, &last, self.seed(), seed_is_enough)?);
        Ok(())
    }

    /// It is `false` too once writing has failed, and [`Runner::stop_recording`] then says why.
    pub fn is_recording(&self) -> bool {
        self.recorder.as_ref().is_some_and(Recorder::is_writing)
    }

    /// Waits until the file has all that has happened. An error ends the recording.
    pub fn flush_recording(&mut self) -> Result<(), FileError> {
        let has_failed = self.recorder.as_ref().is_some_and(|recorder| !recorder.flush());
        if has_failed { self.stop_recording().map(drop) } else { Ok(()) }
    }

    /// Finishes the file. Dropping the runner does that too, but cannot tell of an error. If the
    /// file had another recording before, this gives where that is kept.
    pub fn stop_recording(&mut self) -> Result<Option<PathBuf>, FileError> {
        self.recorder.take().map_or(Ok(None), |mut recorder| recorder.finish())
    }

    pub(super) fn try_save(&self) -> Result<Box<Save>, MemoryError> {
        Save::try_of(&self.simulation.current, self.seed()).map(Box::new)
    }
}
