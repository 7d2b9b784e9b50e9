//! `runs vendor`: copies every dependency into the package's `vendor` folder.

use std::path::PathBuf;

use anyhow::ensure;
use runs_commons::Update;
use runs_release::VENDOR_NAME;

use crate::commons::{self, RelayArgs};
use crate::output::{Status, count, display_path};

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
        let (workspace, package) = commons::open_package(&self.path)?;
        let vendor = workspace.info(package).expect("it was opened").folder.join(VENDOR_NAME);
        let is_usable = vendor.is_dir() || vendor.symlink_metadata().is_err();
        ensure!(is_usable, "`{}` is there already, and is not a folder", display_path(&vendor));
        let synced = self.relays.sync(&self.path, &Update::Nothing)?;
        commons::save(&synced)?;
        synced.vendor()?;
        commons::status("Vendored", count(synced.packages.len(), "package"));
        Ok(Status::Success)
    }
}
