//! `runs vendor`

use std::path::PathBuf;

use runs_commons::Update;

use crate::commons::{self, RelayArgs};
use crate::output::{Status, count};

/// Copy every dependency into vendor/, so that the package builds with no relay and no cache
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, or a file or folder in one
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    relays: RelayArgs,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let synced = self.relays.sync(&self.path, &Update::Nothing)?;
        commons::save(&synced)?;
        synced.vendor()?;
        commons::status("Vendored", count(synced.packages.len(), "package"));
        Ok(Status::Fine)
    }
}
