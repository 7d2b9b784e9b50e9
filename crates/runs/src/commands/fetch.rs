//! `runs fetch`

use std::path::PathBuf;

use runs_commons::Update;

use crate::commons::{self, RelayArgs, refusal};
use crate::output::Status;

/// Get what the package depends on, as runs.lock pins it
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, or a file or folder in one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Fail rather than change runs.lock
    #[arg(long)]
    locked: bool,
    #[command(flatten)]
    relays: RelayArgs,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let synced = self.relays.sync(&self.path, &Update::Nothing)?;
        if self.locked && synced.new != synced.old {
            return Err(refusal(
                "runs.lock does not match the manifest, and `--locked` was given".into(),
            ));
        }
        commons::save(&synced)?;
        if synced.new == synced.old && synced.fetched == 0 {
            commons::status("Unchanged", "all that it needs is here");
        }
        Ok(Status::Fine)
    }
}
