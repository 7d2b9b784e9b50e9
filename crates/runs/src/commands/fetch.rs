//! `runs fetch`: repairs damaged copies, then resolves and installs a package's dependencies.

use std::path::PathBuf;

use runs_commons::Update;

use crate::commons::{self, RelayArgs, refusal};
use crate::output::{self, Status};
use crate::project;

/// Get what the package depends on, as runs.lock pins it, and restore what is damaged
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
        let (mut workspace, _) = project::open(&self.path)?;
        let repairs = workspace.repair()?;
        repairs
            .restored
            .iter()
            .for_each(|it| commons::status("Restored", output::display_path(it)));
        repairs.rescued.iter().for_each(output::warn);
        // The path may be that of a damaged copy, which is no package to fetch for.
        let package = workspace.package_of_root(&self.path).and_then(|it| workspace.info(it));
        let is_own = package.is_some_and(|it| it.manifest.is_some() && it.release.is_none());
        if !is_own && !repairs.restored.is_empty() {
            return Ok(Status::Success);
        }

        let synced = self.relays.sync(&self.path, &Update::Nothing)?;
        if self.locked && synced.new != synced.old {
            return Err(refusal(
                "runs.lock does not match the manifest, and `--locked` was given".into(),
            ));
        }
        commons::save(&synced)?;
        if synced.new == synced.old && synced.fetched == 0 && repairs.restored.is_empty() {
            commons::status("Unchanged", "all that it needs is here");
        }
        Ok(Status::Success)
    }
}
