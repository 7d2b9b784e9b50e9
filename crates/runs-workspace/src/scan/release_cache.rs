//! Caches verified releases between scans, so that their signatures are checked once.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use runs_release::{EventId, LoadError, Store, StoredPackage};
use rustc_hash::FxHashMap;
use tracing::debug;

/// Keyed by each release's root in a [`Store`].
pub(crate) struct ReleaseCache {
    pub(super) home: PathBuf,
    /// Builds use the texts in here, so a later change to the files cannot affect one.
    verified: FxHashMap<PathBuf, StoredPackage>,
    /// Those that the last scan asked for, whether or not they could be loaded.
    requested: IndexMap<PathBuf, (Store, EventId)>,
}

impl ReleaseCache {
    pub(crate) fn new(home: &Path) -> ReleaseCache {
        ReleaseCache {
            home: home.into(),
            verified: FxHashMap::default(),
            requested: IndexMap::new(),
        }
    }

    pub(crate) fn start_scan(&mut self) {
        self.requested.clear();
    }

    /// Evicts each release that is no longer used, or whose files have changed.
    pub(crate) fn forget_changed(&mut self) {
        self.verified
            .retain(|root, stored| self.requested.contains_key(root) && stored.is_intact());
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.requested.keys()
    }

    /// The releases that the last scan found on disk, and that failed verification.
    pub(crate) fn damaged(&self) -> Vec<(Store, EventId)> {
        let is_damaged = |root: &PathBuf| !self.verified.contains_key(root) && root.exists();
        self.requested
            .iter()
            .filter(|(root, _)| is_damaged(root))
            .map(|(_, it)| it.clone())
            .collect()
    }

    pub(super) fn load(&mut self, store: &Store, id: EventId) -> Result<StoredPackage, LoadError> {
        let root = store.root_of(id);
        self.requested.insert(root.clone(), (store.clone(), id));
        if !self.verified.contains_key(&root) {
            let stored =
                store.load(id).inspect_err(|error| debug!(%id, %error, "unusable release"))?;
            debug!(%id, release = %stored.package.release().pin(), "verified a release");
            self.verified.insert(root.clone(), stored);
        }
        Ok(self.verified[&root].clone())
    }
}
