//! The owner of the database: what is open, and keeping it current.

use std::collections::BTreeMap;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{
    Database, Dependency, File, Package, bundled_packages, data_sources, is_variant, prepare_file,
};
use rustc_hash::FxHashMap;

use crate::feed::Inputs;
use crate::overlays::Overlays;
use crate::scan::{Found, Scan, Shelf, Slot};
use crate::snapshot::Index;
use crate::variants::{Variants, refuse_as_dependencies};
use crate::{PackageInfo, Snapshot, bundled, data, disk, scores};

/// Each method that changes it blocks until all other [`Snapshot`]s are dropped, so the thread that
/// calls one must hold none. Such a method may parse, so it needs a stack of some megabytes.
pub struct Workspace {
    current: Snapshot,
    roots: Vec<PathBuf>,
    overlays: Overlays,
    inputs: Inputs,
    variants: Variants,
    shelf: Shelf,
    bundled_root: PathBuf,
    /// The package that each root meant at the last refresh.
    meanings: FxHashMap<PathBuf, Package>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot open `{}`: {cause}", path.display())]
pub struct OpenError {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl Workspace {
    /// A workspace with nothing open. `home` is usually [`home()`](crate::home); nothing is written
    /// there but by [`Workspace::write_bundled`].
    pub fn new(home: &Path) -> Workspace {
        let bundled_root = bundled::root(home);
        let mut workspace = Workspace {
            current: Snapshot {
                db: Database::new(&bundled_root),
                index: Arc::default(),
                scores: Arc::default(),
            },
            roots: Vec::new(),
            overlays: Overlays::default(),
            inputs: Inputs::default(),
            variants: Variants::default(),
            shelf: Shelf::new(home),
            bundled_root,
            meanings: FxHashMap::default(),
        };
        workspace.refresh();
        workspace
    }

    /// Adds a root, and gives the package that it means. A file or folder inside a package means
    /// that package. Any other is a package of its own, and such a folder also opens the packages
    /// below it.
    pub fn open(&mut self, path: &Path) -> Result<Package, OpenError> {
        let absolute = path.metadata().and_then(|_| std::path::absolute(path));
        let root = disk::tidy(&absolute.map_err(|cause| OpenError { path: path.into(), cause })?);
        if !self.roots.contains(&root) {
            self.roots.push(root.clone());
        }
        self.refresh();
        let vanished = || OpenError { path: path.into(), cause: io::ErrorKind::NotFound.into() };
        self.meanings.get(&root).copied().ok_or_else(vanished)
    }

    /// Takes back [`Workspace::open`].
    pub fn remove_root(&mut self, path: &Path) {
        let identity = disk::identity(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        self.roots.retain(|root| disk::identity(root) != identity);
        self.refresh();
    }

    /// Has an editor's text stand in for a source, a Score, a manifest or a data file. A source outside all
    /// roots brings in its package, and one that is not on disk is a package of its own. A relative
    /// path, such as `untitled:1`, names a buffer that is in no folder.
    ///
    /// For a source that is known, this reads nothing from disk but data that it newly names.
    pub fn set_overlay(&mut self, path: &Path, text: &str) {
        let identity = self.overlays.set(path, text.into());
        if self.current.scores.find(identity).is_some() {
            if self.current.release_at(identity).is_none() {
                Arc::make_mut(&mut self.current.scores).set_text(identity, text);
            }
            return;
        }
        let Some(&file) = self.current.index.files.get(identity) else {
            self.refresh();
            return;
        };
        let package = file.package(&self.current.db);
        if self.current.info(package).is_some_and(|info| info.release.is_none()) {
            file.set_text(&mut self.current.db, text);
            self.load_data(package, Reading::OnlyNew);
            self.update_variants();
            if self.variants.is_mistaken_about(&self.current.db, package) {
                self.refresh();
            }
        }
    }

    /// Goes back to what is on disk.
    pub fn close(&mut self, path: &Path) {
        self.overlays.remove(path);
        self.refresh();
    }

    /// Reads everything again, and says whether anything differs.
    pub fn refresh(&mut self) -> bool {
        let mut index = Index::default();
        let db = &mut self.current.db;
        for &file in bundled_packages(db).flat_map(|package| package.files(db)) {
            let path = &file.source(db).path;
            index.files.extend([(disk::identity(path), file), (path.clone(), file)]);
        }
        let bundled = |path: &Path| index.files.get(&disk::identity(path)).copied();

        self.meanings.clear();
        let mut scan = Scan::new(&self.roots, &self.overlays, &mut self.shelf);
        let mut slots = Vec::new();
        for root in &self.roots {
            match bundled(root) {
                Some(file) => _ = self.meanings.insert(root.clone(), file.package(db)),
                None => slots.push((root, scan.open(root))),
            }
        }
        let bundled_root = disk::identity(&self.bundled_root);
        let is_bundled = |path: &Path| disk::identity(path).starts_with(&bundled_root);
        self.overlays.paths().filter(|path| !is_bundled(path)).for_each(|it| scan.adopt(it));

        self.inputs.changed = false;
        let (identities, mut found): (Vec<_>, Vec<_>) = scan.packages.into_iter().unzip();
        let packages: Vec<_> = identities.iter().map(|it| self.inputs.package(db, it)).collect();
        self.meanings.extend(slots.into_iter().map(|(root, slot)| (root.clone(), packages[slot])));
        let mut edited = Vec::new();
        for (found, &package) in found.iter().zip(&packages) {
            edited.extend(self.inputs.update(db, package, found));
            for (source, &file) in found.sources.iter().zip(package.files(db)) {
                index.files.entry(source.identity.clone()).or_insert(file);
                index.files.entry(source.file.path.clone()).or_insert(file);
            }
        }
        let scores = Arc::new(scores::library(&found, &self.bundled_root));
        self.inputs.changed |= self.current.scores.shelves() != scores.shelves();
        self.current.scores = scores;
        self.parse_ahead(&edited);
        index.packages =
            packages.iter().copied().zip(self.connect(&mut found, &packages)).collect();
        let old = std::mem::replace(&mut self.current.index, Arc::new(index));
        let live = self.current.files();
        self.inputs.empty_all_but(&mut self.current.db, &live.iter().copied().collect());

        packages.iter().for_each(|&package| self.load_data(package, Reading::All));
        self.update_variants();
        let Snapshot { db, index, .. } = &mut self.current;
        Arc::get_mut(index).expect("it is new").copies = self.variants.copies_of(db, &live);
        self.inputs.changed || !old.packages.values().map(gist).eq(self.packages().map(gist))
    }

    /// The package that an opened path means now. Adding or removing a manifest can change it.
    pub fn package_of_root(&self, path: &Path) -> Option<Package> {
        self.meanings.get(&disk::tidy(&std::path::absolute(path).ok()?)).copied()
    }

    /// Puts the bundled packages on disk, as read-only files at the paths that they are said to have.
    pub fn write_bundled(&self) -> io::Result<()> {
        bundled::write(&self.bundled_root)
    }

    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    /// Gives the packages their dependencies. A variant's wait for [`Workspace::update_variants`].
    fn connect(&mut self, found: &mut [Found], packages: &[Package]) -> Vec<PackageInfo> {
        let db = &mut self.current.db;
        let is_variant: Vec<_> = packages.iter().map(|&package| is_variant(db, package)).collect();
        found.iter_mut().for_each(|found| refuse_as_dependencies(found, |slot| is_variant[slot]));
        let infos: Vec<_> = (0..found.len()).map(|slot| info(slot, found, packages)).collect();
        self.variants.originals.clear();
        for (slot, &package) in packages.iter().enumerate() {
            let dependencies = found[slot].dependencies.iter().map(|(prefix, slot)| Dependency {
                prefix: prefix.clone(),
                package: slot.filter(|&it| !infos[it].is_nameless()).map(|it| packages[it]),
            });
            match is_variant[slot] {
                true => self.variants.originals.push((package, dependencies.collect())),
                false => self.inputs.depend(db, package, dependencies.collect()),
            }
        }
        infos
    }

    fn update_variants(&mut self) {
        for (variant, copies) in self.variants.update(&mut self.current.db) {
            self.inputs.depend(&mut self.current.db, variant, copies);
        }
    }

    /// The first query about a whole package would parse its files one after another.
    fn parse_ahead(&mut self, files: &[File]) {
        if files.len() > 1 {
            self.for_files(files, |snapshot, file| prepare_file(snapshot.db(), file));
        }
        files.iter().for_each(|file| file.settle(&mut self.current.db));
    }

    fn load_data(&mut self, package: Package, reading: Reading) {
        let Snapshot { db, index, .. } = &mut self.current;
        let (info, old) = (&index.packages[&package], package.data(db));
        let load = |written: &String| {
            let kept = old.get(written).filter(|_| reading == Reading::OnlyNew).cloned();
            Some((written.clone(), kept.or_else(|| data::load(info, written, &self.overlays))?))
        };
        let new: BTreeMap<_, _> = data_sources(db, package).iter().filter_map(load).collect();
        if new != *old {
            self.inputs.set(package.set_data(db), new);
        }
    }
}

impl Deref for Workspace {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.current
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    All,
    OnlyNew,
}

fn info(slot: Slot, found: &[Found], packages: &[Package]) -> PackageInfo {
    let found = &found[slot];
    PackageInfo {
        package: packages[slot],
        folder: found.folder.clone(),
        manifest: found.manifest.clone(),
        is_opened: found.is_opened,
        release: found.release.clone(),
        manifestations: found.manifestations.clone(),
        problems: found.problems.clone(),
        dependencies: found.dependencies.iter().filter_map(|it| Some(packages[it.1?])).collect(),
        folders: found.folders.clone(),
        watched: found.watched.clone(),
    }
}

/// What can change a diagnostic or a build, as a new empty folder cannot.
fn gist(info: &PackageInfo) -> impl PartialEq {
    (info.package, info.is_opened, &info.manifest, &info.problems)
}
