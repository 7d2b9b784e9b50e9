//! The saves and recordings that `runs run` and `runs play` read and write.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use runs_runtime::{FileError, Runner};

use crate::output;

#[derive(clap::Args)]
pub(crate) struct GameFiles {
    /// Start from a save, in place of `init`
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Save the game when the run ends
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Record the run as it goes
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Run a recording, and name the first tick that comes out differently
    #[arg(long, value_name = "FILE", conflicts_with = "load")]
    pub replay: Option<PathBuf>,
}

impl GameFiles {
    /// Finds out now what would otherwise cost a whole run, or a file. A save may replace the one
    /// that it was loaded from.
    pub(crate) fn check_outputs(&self, inputs: Option<&PathBuf>) -> anyhow::Result<()> {
        let GameFiles { load, save, record, replay } = self;
        for (output, others) in [(save, [replay, record]), (record, [replay, load])] {
            let Some(path) = output else { continue };
            let (shown, whole) = (path.display(), resolved(path));
            let has_folder = whole.parent().is_some_and(Path::is_dir);
            ensure!(has_folder, "cannot write `{shown}`: its folder does not exist");
            ensure!(!whole.is_dir(), "cannot write `{shown}`: it is a folder");
            let is_taken =
                others.into_iter().flatten().chain(inputs).any(|it| resolved(it) == whole);
            ensure!(!is_taken, "cannot write `{shown}`: another option names the same file");
        }
        Ok(())
    }

    /// Writes the save and ends the recording. Each is tried even if the other fails.
    pub(crate) fn finish(self, runner: &mut Runner) -> Result<(), FileError> {
        let saved = self.save.map_or(Ok(()), |path| runner.save().write(&path));
        runner.stop_recording().and(saved)
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| output::base().join(path))
}
