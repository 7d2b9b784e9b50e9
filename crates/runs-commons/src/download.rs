//! Gets releases and their files, from the store if they are there and otherwise from the relays.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use nostr_sdk::{EventId, Filter};
use runs_release::{
    Contents, Installed, MAX_DEPTH, MAX_PACKAGES, PackageId, RELEASE_KIND, Release, StoredPackage,
    VerifiedPackage,
};
use tracing::info;

use crate::pool::Events;
use crate::{Commons, Error, Result};

/// These come to 26 MB at most. By default, strfry hangs up on a client for which it has 32 MiB waiting.
const BINARY_PARTS_AT_ONCE: usize = 400;

/// Why each release that could not be fetched failed.
pub(crate) type Failures = BTreeMap<EventId, Error>;

impl Commons {
    pub fn release(&mut self, id: EventId) -> Result<Arc<Release>> {
        match self.fetch_releases(&[id].into())?.remove(&id) {
            Some(failure) => Err(failure),
            None => Ok(self.releases[&id].clone()),
        }
    }

    /// Installs releases, each with the exact dependencies that its author built with.
    pub fn download(&mut self, ids: &[EventId]) -> Result<Vec<Result<StoredPackage>>> {
        let (mut all, mut failures) = (BTreeSet::new(), Failures::new());
        let mut level = BTreeSet::from_iter(ids.iter().copied());
        for _ in 0..MAX_DEPTH {
            failures.extend(self.fetch_releases(&level)?);
            let known = level.iter().filter_map(|id| self.releases.get(id));
            all.extend(known.clone().map(|release| release.pin().id));
            let next = known.flat_map(|release| release.contents().dependencies.values());
            let capacity = MAX_PACKAGES.saturating_sub(all.len());
            level = next.filter(|id| !all.contains(id)).take(capacity).copied().collect();
        }
        failures.extend(self.install(&all, Events::new())?);
        let outcome = |id| failures.remove(id).map_or_else(|| Ok(self.stored[id].clone()), Err);
        Ok(ids.iter().map(outcome).collect())
    }

    /// Adds these to the releases that are known, in one round trip at most.
    pub(crate) fn fetch_releases(&mut self, ids: &BTreeSet<EventId>) -> Result<Failures> {
        let unknown = self.load_releases_from_disk(ids);
        let mut events = self.get("Resolving", &unknown)?;
        let mut failures = Failures::new();
        for id in unknown {
            match events.remove(&id).map(Release::read) {
                Some(Ok(release)) => _ = self.releases.insert(id, release.into()),
                Some(Err(why)) => {
                    failures.insert(id, Error::Refused(format!("release {id} is refused: {why}")));
                }
                None => {
                    let what = format!("release {id} cannot be fetched");
                    failures.insert(id, self.relays.unavailable(&what, "does not have it"));
                }
            }
        }
        Ok(failures)
    }

    /// Adds those that are in the store to the known releases, and returns the rest.
    pub(crate) fn load_releases_from_disk(&mut self, ids: &BTreeSet<EventId>) -> BTreeSet<EventId> {
        for &id in ids {
            if !self.releases.contains_key(&id) {
                let release = match self.is_stored(id) {
                    true => Some(self.stored[&id].package.release().clone()),
                    false => self
                        .store
                        .verified_events(id)
                        .find(|event| event.id == id)
                        .and_then(|event| Release::read(event).ok().map(Arc::new)),
                };
                self.releases.extend(release.map(|release| (id, release)));
            }
        }
        ids.iter().filter(|id| !self.releases.contains_key(id)).copied().collect()
    }

    /// Fetches every release event that the relays have for these packages.
    pub(crate) fn list_packages(&mut self, packages: &BTreeSet<PackageId>) -> Result<()> {
        let new = Vec::from_iter(packages.difference(&self.listed).cloned());
        let filter = |packages: &[PackageId]| {
            let authors = packages.iter().map(|package| package.author);
            let prefixes = packages.iter().map(|package| &package.prefix);
            Filter::new().kind(RELEASE_KIND).authors(authors).hashtags(prefixes)
        };
        if !new.is_empty() {
            self.list_releases("Listing versions", &Vec::from_iter(new.chunks(50).map(filter)))?;
            self.listed.extend(new);
        }
        Ok(())
    }

    /// Anyone can sign anything, so events that are not valid releases are skipped.
    pub(crate) fn list_releases(&mut self, doing: &'static str, filters: &[Filter]) -> Result<()> {
        let events = self.list(doing, filters)?.into_values();
        let releases = events.filter_map(|event| Release::read(event).ok());
        self.releases.extend(releases.map(|release| (release.pin().id, release.into())));
        Ok(())
    }

    pub(crate) fn releases_of(&self, package: &PackageId) -> impl Iterator<Item = &Arc<Release>> {
        self.releases.values().filter(move |release| release.pin().package == *package)
    }

    /// Puts known releases on disk. `events` need not be fetched.
    pub(crate) fn install(
        &mut self,
        ids: &BTreeSet<EventId>,
        mut events: Events,
    ) -> Result<Failures> {
        let absent = Vec::from_iter(ids.iter().copied().filter(|&id| !self.is_stored(id)));
        events.extend(
            absent.iter().flat_map(|&id| self.store.verified_events(id)).map(|it| (it.id, it)),
        );
        let contents = || absent.iter().map(|id| self.releases[id].contents());
        let wanted = contents().flat_map(Contents::parts).filter(|id| !events.contains_key(id));
        let batches =
            batches(wanted.collect(), &contents().flat_map(Contents::binary_parts).collect());
        events.extend(self.get_in_batches("Fetching", &batches)?);

        let mut failures = Failures::new();
        for id in absent {
            match self.assemble(self.releases[&id].clone(), &events) {
                Ok(package) => {
                    let Installed { folder, rescued } = self.store.install(&package)?;
                    info!(release = %package.release().pin(), folder = %folder.display(), "installed");
                    rescued.iter().for_each(|file| self.warn(file.to_string()));
                    self.stored.insert(id, StoredPackage { package: package.into(), folder });
                }
                Err(failure) => _ = failures.insert(id, failure),
            }
        }
        Ok(failures)
    }

    pub(crate) fn assemble(
        &self,
        release: Arc<Release>,
        events: &Events,
    ) -> Result<VerifiedPackage> {
        let pin = release.pin().clone();
        let mut files = release.contents().files.iter();
        if let Some((path, _)) =
            files.find(|(_, ids)| ids.iter().any(|id| !events.contains_key(id)))
        {
            let what = format!("`{path}` of {pin} cannot be fetched");
            return Err(self.relays.unavailable(&what, "does not have it"));
        }
        VerifiedPackage::assemble(release, events)
            .map_err(|why| Error::Refused(format!("{pin} is refused: {why}")))
    }

    pub(crate) fn is_stored(&mut self, id: EventId) -> bool {
        if !self.stored.contains_key(&id) {
            self.stored.extend(self.store.load(id).map(|stored| (id, stored)));
        }
        self.stored.contains_key(&id)
    }
}

/// Divides the file events that are wanted into those that a relay can be asked for at once.
fn batches(mut wanted: BTreeSet<EventId>, binary: &BTreeSet<EventId>) -> Vec<BTreeSet<EventId>> {
    let later = Vec::from_iter(wanted.intersection(binary).copied().skip(BINARY_PARTS_AT_ONCE));
    later.iter().for_each(|id| _ = wanted.remove(id));
    let later = later.chunks(BINARY_PARTS_AT_ONCE).map(|ids| ids.iter().copied().collect());
    [wanted].into_iter().chain(later).collect()
}
