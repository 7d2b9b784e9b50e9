//! The releases that have been verified, so that a scan need not check their signatures again.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use runs_release::{EventId, LoadError, Store, Stored};
use rustc_hash::FxHashMap;
use tracing::debug;

/// Releases are known here by their entries in a [`Store`].
pub(crate) struct Shelf {
    pub(super) home: PathBuf,
    /// Their texts are held here, so what happens to their files can never reach a build.
    verified: FxHashMap<PathBuf, Stored>,
    /// Those that the last scan asked for, whether or not they could be loaded.
    asked: IndexMap<PathBuf, (Store, EventId)>,
}

impl Shelf {
    pub(crate) fn new(home: &Path) -> Shelf {
        Shelf { home: home.into(), verified: FxHashMap::default(), asked: IndexMap::new() }
    }

    pub(crate) fn start_scan(&mut self) {
        self.asked.clear();
    }

    /// Has each release whose files are no longer as they were verified anew, when next it is needed.
    pub(crate) fn forget_changed(&mut self) {
        self.verified.retain(|entry, stored| self.asked.contains_key(entry) && stored.is_intact());
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &PathBuf> {
        self.asked.keys()
    }

    /// The releases that are needed and on disk, but are not sound.
    pub(crate) fn damaged(&self) -> Vec<(Store, EventId)> {
        let is_damaged = |entry: &PathBuf| !self.verified.contains_key(entry) && entry.exists();
        self.asked.iter().filter(|(entry, _)| is_damaged(entry)).map(|(_, it)| it.clone()).collect()
    }

    pub(super) fn load(&mut self, store: &Store, id: EventId) -> Result<Stored, LoadError> {
        let entry = store.entry(id);
        self.asked.insert(entry.clone(), (store.clone(), id));
        if !self.verified.contains_key(&entry) {
            let stored = store.load(id).inspect_err(|error| debug!(%id, %error, "unusable release"))?;
            debug!(%id, release = %stored.package.release().pin(), "verified a release");
            self.verified.insert(entry.clone(), stored);
        }
        Ok(self.verified[&entry].clone())
    }
}
