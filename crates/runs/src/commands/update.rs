//! `runs update`: resolves dependencies again, to the newest releases that the manifests allow.

use std::path::PathBuf;

use runs_commons::Update;

use crate::commons::{self, RelayArgs};
use crate::output::Status;

/// Move runs.lock on to the newest releases that the manifests allow
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Dependencies or Manifestations [default: all]
    names: Vec<String>,
    /// A package, or a file or folder in one
    #[arg(long, default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    relays: RelayArgs,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let update =
            if self.names.is_empty() { Update::Everything } else { Update::Only(self.names) };
        let synced = self.relays.sync(&self.path, &update)?;
        commons::save(&synced)?;
        if synced.new == synced.old {
            commons::status(
                "Unchanged",
                "nothing newer suits; a dependency on an `nevent` never moves",
            );
        }
        Ok(Status::Success)
    }
}
