//! Makes a package's lock and its installed dependencies match its manifest: resolve, fetch, then
//! save.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use runs_release::{
    Coordinate, Event, LOCK_NAME, Lock, PackageId, RemoteDependencies, Store, VerifiedPackage,
    aems, printable,
};
use tracing::{info, info_span};

use crate::{Commons, Error, Progress, Result};

/// Which locked dependencies to resolve again, even though they still meet their requirements.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Update {
    Nothing,
    Everything,
    /// Keys of `[dependencies]` or `[aems]`, or packages' own prefixes.
    Only(Vec<String>),
}

/// The result of a sync. The cache has everything, and the package's folder is unchanged until this
/// is saved.
#[must_use]
pub struct Synced {
    pub old: Lock,
    pub new: Lock,
    pub packages: Vec<Arc<VerifiedPackage>>,
    /// How many of them were not on disk before, or were damaged.
    pub fetched: usize,
    folder: PathBuf,
    store: Store,
    observer: Rc<dyn Fn(Progress)>,
}

impl Commons {
    pub fn sync(&mut self, dependencies: &RemoteDependencies, update: &Update) -> Result<Synced> {
        let _span = info_span!("sync", package = %dependencies.folder.display()).entered();
        let old = Lock::read(&dependencies.folder)?;
        update.check(dependencies, &old)?;
        let is_updated = |package: &PackageId| {
            let requests =
                dependencies.requests.iter().filter(|request| update.covers(&request.key));
            update.covers(&package.prefix)
                || requests
                    .filter_map(|request| old.find(&request.requirement))
                    .any(|pin| pin.package == *package)
        };
        let releases = self.resolve(&dependencies.requests, &old, is_updated)?;
        let manifestations = self.pin_manifestations(dependencies, &old, update)?;

        let absent = Vec::from_iter(releases.values().filter(|pin| !self.is_stored(pin.id)));
        info!(releases = releases.len(), absent = absent.len(), "resolved");
        // A new version shares most of its files with the old.
        let earlier = absent.iter().filter_map(|pin| old.releases.get(&pin.package));
        let shared = earlier
            .flat_map(|pin| self.store.verified_events(pin.id))
            .map(|it| (it.id, it))
            .collect();
        let failures = self.install(&absent.iter().map(|pin| pin.id).collect(), shared)?;
        if let Some(failure) = failures.into_values().next() {
            return Err(failure);
        }
        Ok(Synced {
            packages: releases.values().map(|pin| self.stored[&pin.id].package.clone()).collect(),
            fetched: absent.len(),
            old,
            new: Lock { releases, manifestations },
            folder: dependencies.folder.clone(),
            store: self.store.clone(),
            observer: self.observer.clone(),
        })
    }

    fn pin_manifestations(
        &mut self,
        dependencies: &RemoteDependencies,
        lock: &Lock,
        update: &Update,
    ) -> Result<BTreeMap<Coordinate, Event>> {
        let needs_lookup = |(name, address): &&(String, Coordinate)| {
            update.covers(name) || !lock.manifestations.contains_key(address)
        };
        let addresses = dependencies
            .manifestations
            .iter()
            .filter(needs_lookup)
            .map(|(_, address)| address.clone());
        let found = self.newest_at(&BTreeSet::from_iter(addresses))?;
        let pin = |(name, address): &(String, Coordinate)| {
            let name = printable(name);
            let known = [found.get(address), lock.manifestations.get(address)];
            let Some(event) = known.into_iter().flatten().max_by_key(|event| event.created_at)
            else {
                let what = format!("the Manifestation `{name}` cannot be fetched");
                return Err(self.relays.unavailable(&what, "does not have it"));
            };
            aems::check_manifestation(event).map_err(|why| {
                Error::Refused(format!("the Manifestation `{name}` is refused: {why}"))
            })?;
            Ok((address.clone(), event.clone()))
        };
        dependencies.manifestations.iter().map(pin).collect()
    }
}

impl Synced {
    /// Writes the lock if it differs, and keeps a `vendor` folder in step.
    pub fn save(&self) -> Result<()> {
        if self.new != self.old {
            self.new.write(&self.folder)?;
        }
        if self.store.is_vendored() { self.vendor() } else { Ok(()) }
    }

    pub fn vendor(&self) -> Result<()> {
        let rescued = self.store.vendor(&self.packages)?;
        rescued.iter().for_each(|file| (self.observer)(Progress::Warning(file.to_string())));
        Ok(())
    }
}

impl Update {
    fn covers(&self, name: &str) -> bool {
        match self {
            Update::Nothing => false,
            Update::Everything => true,
            Update::Only(names) => names.iter().any(|it| it == name),
        }
    }

    fn check(&self, dependencies: &RemoteDependencies, lock: &Lock) -> Result<()> {
        let Update::Only(names) = self else { return Ok(()) };
        let keys = dependencies.requests.iter().map(|request| &request.key);
        let keys = keys.chain(dependencies.manifestations.iter().map(|(name, _)| name));
        let known = BTreeSet::from_iter(keys.chain(lock.releases.keys().map(|it| &it.prefix)));
        match names.iter().find(|name| !known.contains(name)) {
            Some(name) => Err(Error::Refused(format!(
                "nothing from the commons is called `{name}`, in the manifest or in {LOCK_NAME}"
            ))),
            None => Ok(()),
        }
    }
}
