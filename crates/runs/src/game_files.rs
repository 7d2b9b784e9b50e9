//! The `--load`, `--save`, `--record` and `--replay` options of `runs run` and `runs play`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use runs_runtime::{FileError, RECORDING_FILE, Runner, SAVE_FILE};

use crate::{output, output_paths};

#[derive(Clone, clap::Args)]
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
    /// Checks before the run that each output can be written without destroying a file. A save may
    /// replace the one that it was loaded from.
    pub(crate) fn check_outputs(&self, inputs: Option<&PathBuf>) -> anyhow::Result<()> {
        let GameFiles { load, save, record, replay } = self;
        let outputs =
            [(save, SAVE_FILE, [replay, record]), (record, RECORDING_FILE, [replay, load])];
        for (output, kind, others) in outputs {
            let Some(path) = output else { continue };
            let (shown, whole) = (path.display(), resolved(path));
            let is_taken =
                others.into_iter().flatten().chain(inputs).any(|it| resolved(it) == whole);
            ensure!(!is_taken, "cannot write `{shown}`: another option names the same file");
            output_paths::check(path, kind)?;
        }
        Ok(())
    }

    /// Writes the save and ends the recording. Each is tried even if the other fails.
    pub(crate) fn finish(&self, runner: &mut Runner) -> anyhow::Result<()> {
        let saved = self.save.as_ref().map_or(Ok(None), |path| runner.write_save(path));
        report_outcomes(saved, runner.stop_recording())
    }

    /// For a run that ends with no game worth saving.
    pub(crate) fn warn_of_no_save(&self) {
        if let Some(path) = &self.save {
            output::warn(format!(
                "no save is written to `{}`, because of this error",
                path.display()
            ));
        }
    }
}

/// Reports backups and errors. Each `Ok` has the path of the replaced file's backup, if one was
/// made.
pub(crate) fn report_outcomes(
    saved: Result<Option<PathBuf>, FileError>,
    recorded: Result<Option<PathBuf>, FileError>,
) -> anyhow::Result<()> {
    for (noun, outcome) in [("save", &saved), ("recording", &recorded)] {
        if let Ok(Some(backup)) = outcome {
            output::print_status(format!(
                "Kept the earlier {noun} as {}",
                output::display_path(backup)
            ));
        }
    }
    if let (Err(_), Err(error)) = (&saved, &recorded) {
        output::error(error);
    }
    Ok(saved.and(recorded).map(drop)?)
}

fn resolved(path: &Path) -> PathBuf {
    let whole = output::current_dir().join(path);
    let in_its_folder = || Some(whole.parent()?.canonicalize().ok()?.join(whole.file_name()?));
    whole.canonicalize().ok().or_else(in_its_folder).unwrap_or(whole)
}
