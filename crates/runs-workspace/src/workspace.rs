//! The [`Workspace`], which owns the database and applies changes to it incrementally.
//!
//! New text for a known file sets only that file. A changed manifest causes a scan that reuses each
//! package's sources. Anything else, such as an added or removed file, causes a full reload.

mod data_loading;
mod loading;
mod repair;

use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{Database, File, Package};
use runs_text::SourceFile;
use rustc_hash::FxHashMap;
use tracing::{debug, info, info_span};

pub use self::repair::Repairs;
use crate::database_sync::DatabaseSync;
use crate::overlays::Overlays;
use crate::scan::ReleaseCache;
use crate::variants::Variants;
use crate::watcher::Watcher;
use crate::{MANIFEST_NAME, PackageInfo, Snapshot, WatchError, bundled, data, disk};

/// Each method that changes it blocks until all other [`Snapshot`]s are dropped, so the thread that
/// calls one must hold none. Such a method may parse, so it needs a stack of some megabytes.
pub struct Workspace {
    current: Snapshot,
    roots: Vec<PathBuf>,
    overlays: Overlays,
    sync: DatabaseSync,
    variants: Variants,
    releases: ReleaseCache,
    bundled_root: PathBuf,
    /// Whether the bundled packages have been put on disk for the user to see.
    watches_bundled: bool,
    /// The package of each root, as of the last load.
    root_packages: FxHashMap<PathBuf, Package>,
    watcher: Option<Watcher>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot open `{}`: {cause}", path.display())]
pub struct OpenError {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl Workspace {
    /// A workspace with nothing open. `home` is usually [`home()`](crate::home); nothing is written
    /// there but on request.
    pub fn new(home: &Path) -> Workspace {
        let bundled_root = bundled::root(home);
        let db = Database::new(&bundled_root);
        let index = Arc::new(loading::bundled_index(&db));
        let mut workspace = Workspace {
            current: Snapshot { db, index, scores: Arc::default(), data: Arc::default() },
            roots: Vec::new(),
            overlays: Overlays::default(),
            sync: DatabaseSync::default(),
            variants: Variants::default(),
            releases: ReleaseCache::new(home),
            bundled_root,
            watches_bundled: false,
            root_packages: FxHashMap::default(),
            watcher: None,
        };
        workspace.refresh();
        workspace
    }

    /// Adds a root, and returns its package. A file or folder inside a package opens that package.
    /// Any other is a package of its own, and such a folder also opens the packages below it.
    pub fn open(&mut self, path: &Path) -> Result<Package, OpenError> {
        let absolute = path.metadata().and_then(|_| std::path::absolute(path));
        let root =
            disk::normalize(&absolute.map_err(|cause| OpenError { path: path.into(), cause })?);
        info!(root = %root.display(), "opening");
        if !self.roots.contains(&root) {
            self.roots.push(root.clone());
        }
        self.refresh();
        let vanished = || OpenError { path: path.into(), cause: io::ErrorKind::NotFound.into() };
        self.root_packages.get(&root).copied().ok_or_else(vanished)
    }

    /// Undoes [`Workspace::open`].
    pub fn remove_root(&mut self, path: &Path) {
        let canonical = disk::canonical(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        info!(root = %path.display(), "removing a root");
        self.roots.retain(|root| disk::canonical(root) != canonical);
        self.refresh();
    }

    /// Overrides a source, a Score, a manifest or a data file with an editor's text. A source outside
    /// all roots brings in its package, and one that is not on disk is a package of its own. A relative
    /// path, such as `untitled:1`, names a buffer that is in no folder.
    ///
    /// For a source that is known, this reads nothing from disk but data that it newly names.
    pub fn set_overlay(&mut self, path: &Path, text: &str) {
        let (canonical, had_overlay) = self.overlays.set(path, text.into());
        if !self.reread(&canonical) && !had_overlay {
            self.refresh();
        }
    }

    /// Removes a file's overlay, so that its text on disk is used again.
    pub fn close(&mut self, path: &Path) {
        let canonical = self.overlays.remove(path);
        match is_plain_file(&canonical) && self.reread(&canonical) {
            // Its package may have been here for its sake alone.
            true => self.rescan(),
            false => _ = self.refresh(),
        }
    }

    /// Reads everything again, and says whether anything differs.
    pub fn refresh(&mut self) -> bool {
        self.sync.changed = false;
        self.load_all();
        self.sync.changed
    }

    /// Starts watching. `on_change` is called on another thread after each batch of changes to the
    /// workspace's files, and once at the start. The owner should then [catch up](Self::catch_up).
    pub fn watch(&mut self, on_change: impl FnMut() + Send + 'static) -> Result<(), WatchError> {
        self.watcher = Some(Watcher::new(on_change)?);
        self.update_watches();
        self.take_watch_error().map_or(Ok(()), Err)
    }

    /// Reads what was seen to change, or everything if it is not being watched. Says whether
    /// anything differs.
    pub fn catch_up(&mut self) -> bool {
        let _span = info_span!("catch_up").entered();
        self.sync.changed = false;
        let changed = self.watcher.as_mut().and_then(Watcher::take_changes);
        match &changed {
            Some(paths) => info!(?paths, "changed on disk"),
            None => info!("anything may have changed on disk"),
        }
        let reread_one = |path: &PathBuf| is_plain_file(path) && self.reread(path);
        if !changed.is_some_and(|changed| changed.iter().all(reread_one)) {
            self.load_all();
        }
        self.sync.changed
    }

    /// Why a folder that came into the workspace cannot be watched. It is given once.
    pub fn take_watch_error(&mut self) -> Option<WatchError> {
        self.watcher.as_mut()?.error.take()
    }

    /// The current package of an opened path. Adding or removing a manifest can change it.
    pub fn package_of_root(&self, path: &Path) -> Option<Package> {
        self.root_packages.get(&disk::normalize(&std::path::absolute(path).ok()?)).copied()
    }

    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    /// Rereads one known file. Returns false if that is not enough, and a full reload is needed.
    fn reread(&mut self, canonical: &Path) -> bool {
        let is_beside = |info: &PackageInfo| info.contents.root() == canonical.parent();
        if let Some(file) = self.index.file(canonical) {
            self.overlays.read(canonical).map(|text| self.edit_source(file, text)).is_ok()
        } else if self.scores.find(canonical).is_some() {
            self.overlays.read(canonical).map(|text| self.edit_score(canonical, &text)).is_ok()
        } else if canonical.ends_with(MANIFEST_NAME)
            && self.packages().any(|info| info.manifest.is_some() && is_beside(info))
        {
            self.rescan();
            true
        } else {
            self.reread_data(canonical)
        }
    }

    /// What is bundled or published keeps its text.
    fn edit_source(&mut self, file: File, text: Arc<str>) {
        let Snapshot { db, index, .. } = &mut self.current;
        let (package, path) = (file.package(db), file.source(db).path.clone());
        let is_editable = index.packages.get(&package).is_some_and(|it| it.release.is_none());
        if !is_editable || !file.set_source(db, SourceFile { path, text: text.clone() }) {
            return;
        }
        debug!(path = %file.source(db).path.display(), "source changed");
        self.sync.changed = true;
        index.copies.get(&file).into_iter().flatten().for_each(|copy| copy.set_text(db, &text));
        self.update_data(package, |_| false);
        if self.variants.is_outdated_for(self.db(), package) {
            self.rescan();
        }
    }

    fn edit_score(&mut self, canonical: &Path, text: &str) {
        let differs = |score| *self.scores.file(score).text != *text;
        if self.scores.find(canonical).is_some_and(differs) && self.release_at(canonical).is_none()
        {
            debug!(path = %canonical.display(), "Score changed");
            Arc::make_mut(&mut self.current.scores).set_text(canonical, text);
            self.sync.changed = true;
        }
    }

    /// Says whether any package has the file as data.
    fn reread_data(&mut self, canonical: &Path) -> bool {
        let names = |info: &PackageInfo| (info.package, data::names_of(self.db(), info, canonical));
        let users = Vec::from_iter(self.packages().map(names).filter(|(_, it)| !it.is_empty()));
        for (package, names) in &users {
            self.update_data(*package, |name| names.iter().any(|it| it == name));
        }
        !users.is_empty()
    }

    fn update_data(&mut self, package: Package, is_stale: impl Fn(&str) -> bool) {
        let differs = self.load_data(package, is_stale);
        if differs {
            self.update_variants();
        }
        if self.load_named_assets() || differs {
            self.update_watches();
        }
    }

    fn update_watches(&mut self) {
        if let Some(watcher) = &mut self.watcher {
            watcher.update_watches(&self.current);
        }
    }
}

impl Deref for Workspace {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.current
    }
}

/// A link could lead anywhere, and only a scan looks into that.
fn is_plain_file(path: &Path) -> bool {
    path.is_absolute() && path.symlink_metadata().is_ok_and(|it| it.is_file())
}
