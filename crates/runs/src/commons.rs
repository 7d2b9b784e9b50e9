//! Shared by the commands that use relays: the `--relay` option, connecting, and status lines.

mod name;
mod progress;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, ensure};
use runs_analysis::Package;
use runs_commons::{Commons, RelayOutcome, Settings, Synced, Update};
use runs_release::{MANIFEST_NAME, RelayUrl, RemoteDependencies, printable};
use runs_workspace::Workspace;

pub(crate) use self::name::{FoundRelease, ReleaseArgs, ReleaseName};
use crate::output::{self, ERROR_STYLE, SUCCESS_STYLE, count};
use crate::project;

#[derive(clap::Args)]
pub(crate) struct RelayArgs {
    /// A relay to use, such as ws://127.0.0.1:7447. It may be given more than once
    #[arg(long = "relay", value_name = "URL", value_parser = read_relay)]
    pub relays: Vec<RelayUrl>,
}

impl RelayArgs {
    /// A client that reads from these relays, those of `dependencies` and `hints`, and the user's
    /// own.
    pub(crate) fn reading(
        &self,
        dependencies: Option<&RemoteDependencies>,
        hints: &[RelayUrl],
    ) -> anyhow::Result<Commons> {
        let named =
            self.relays.iter().chain(hints).chain(dependencies.iter().flat_map(|it| &it.relays));
        let settings = Settings::read(&runs_workspace::home())?.with(named.cloned());
        connect(dependencies.map(|dependencies| &*dependencies.folder), settings)
    }

    /// Settings that write only to these relays, or if there are none, to `usual` and the user's
    /// own.
    pub(crate) fn writing(&self, usual: &[RelayUrl]) -> anyhow::Result<Settings> {
        let settings = Settings::read(&runs_workspace::home())?;
        Ok(match self.relays.is_empty() {
            true => settings.with(usual.to_vec()),
            false => Settings { relays: self.relays.clone(), ..settings },
        })
    }

    /// Resolves and fetches what the package at a path needs. Nothing is saved yet.
    pub(crate) fn sync(&self, path: &Path, update: &Update) -> anyhow::Result<Synced> {
        let (workspace, package) = open_package(path)?;
        let dependencies = workspace.remote_dependencies(package)?;
        Ok(self.reading(Some(&dependencies), &[])?.sync(&dependencies, update)?)
    }
}

pub(crate) fn connect(folder: Option<&Path>, settings: Settings) -> anyhow::Result<Commons> {
    Ok(Commons::new(&runs_workspace::home(), folder, settings, progress::observer())?)
}

/// Opens a package that has a manifest of its own.
pub(crate) fn open_package(path: &Path) -> anyhow::Result<(Workspace, Package)> {
    let (workspace, package) = project::open(path)?;
    let info = workspace.info(package);
    ensure!(
        info.is_none_or(|info| info.release.is_none() && !info.is_unusable_release),
        "this is a fetched release; `runs fork` makes a copy to work on"
    );
    info.and_then(|info| info.manifest.as_ref()).with_context(|| {
        let (path, help) = (path.display(), project::no_package_help(&workspace));
        format!("`{path}` is in no package: there is no {MANIFEST_NAME}\n  {help}")
    })?;
    Ok((workspace, package))
}

/// The dependencies of the package around the current folder, for a command that also works outside
/// one.
pub(crate) fn current_dependencies() -> anyhow::Result<Option<RemoteDependencies>> {
    let mut folders = output::current_dir().ancestors();
    let Some(folder) = folders.find(|folder| folder.join(MANIFEST_NAME).exists()) else {
        return Ok(None);
    };
    let (workspace, package) = project::open(folder)?;
    Ok(workspace
        .release_of(package)
        .is_none()
        .then(|| workspace.remote_dependencies_lossy(package)))
}

/// Writes the lock, and prints how it changed.
pub(crate) fn save(synced: &Synced) -> anyhow::Result<()> {
    synced.save()?;
    let Synced { old, new, .. } = synced;
    for package in BTreeSet::from_iter(old.releases.keys().chain(new.releases.keys())) {
        match (old.releases.get(package), new.releases.get(package)) {
            (None, Some(new)) => {
                status("Locked", format!("{new} by {}", runs_release::npub(&package.author)))
            }
            (Some(old), None) => status("Removed", old),
            (Some(old), Some(new)) if old != new => {
                status("Updated", format!("{old} -> {}", new.version))
            }
            _ => {}
        }
    }
    for (address, event) in &new.manifestations {
        if old.manifestations.get(address) != Some(event) {
            status("Locked", format!("the Manifestation `{}`", printable(&address.identifier)));
        }
    }
    if synced.fetched > 0 {
        status("Fetched", count(synced.fetched, "package"));
    }
    Ok(())
}

/// Prints each relay's outcome, and returns the relays that succeeded.
pub(crate) fn report(outcomes: &[RelayOutcome]) -> Vec<RelayUrl> {
    for RelayOutcome { relay, sent, failure } in outcomes {
        match (failure, sent) {
            (Some(failure), _) => {
                anstream::eprintln!(
                    "{ERROR_STYLE}{:>10}{ERROR_STYLE:#} {relay} {failure}",
                    "Failed"
                )
            }
            (None, 0) => status("Accepted", format!("{relay} had it already")),
            (None, _) => status("Accepted", format!("{relay} took {}", count(*sent, "event"))),
        }
    }
    outcomes.iter().filter(|it| it.failure.is_none()).map(|it| it.relay.clone()).collect()
}

pub(crate) fn status(verb: &str, what: impl std::fmt::Display) {
    anstream::eprintln!("{SUCCESS_STYLE}{verb:>10}{SUCCESS_STYLE:#} {what}");
}

/// An error that ends the command with status 1.
pub(crate) fn refusal(why: String) -> anyhow::Error {
    runs_commons::Error::Refused(why).into()
}

fn read_relay(text: &str) -> Result<RelayUrl, &'static str> {
    RelayUrl::parse(text).map_err(|_| "a relay's URL is such as ws://127.0.0.1:7447 or wss://HOST")
}
