//! A read-only view of the workspace: the database, and an index of packages and files by path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use runs_analysis::{Database, Diagnostic, File, Package};
use rustc_hash::FxHashMap;

use crate::data::PackageData;
use crate::scan::FolderContents;
use crate::{Ignored, Manifest, disk};

/// Cheap to clone, and a clone can go to another thread. A change to the workspace waits until
/// every clone is dropped, and makes their queries unwind with [`salsa::Cancelled`].
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) db: Database,
    pub(crate) index: Arc<Index>,
    pub(crate) scores: Arc<runs_maps::Library>,
    pub(crate) data: Arc<FxHashMap<Package, Arc<PackageData>>>,
}

/// What is known of a package beyond what the database holds.
#[derive(Debug, Clone, PartialEq)]
pub struct PackageInfo {
    pub package: Package,
    /// Where its manifest or its only file is. Data and tests are relative to this.
    pub folder: PathBuf,
    pub manifest: Option<Manifest>,
    /// False if it is here only as a dependency.
    pub is_opened: bool,
    /// What it was loaded from, if it is from the commons.
    pub release: Option<Arc<runs_release::VerifiedPackage>>,
    /// It stands for the folder of a release that cannot be loaded, and has no sources.
    pub is_unusable_release: bool,
    /// Why it is no part of the package around it, if that is because it is ignored.
    pub(crate) ignored_by: Option<Ignored>,
    pub(crate) manifestations: FxHashMap<String, Option<Arc<str>>>,
    /// Mistakes in the manifest, and files that cannot be read.
    pub(crate) problems: Vec<Diagnostic>,
    /// This includes a dependency that the analyzer is not given, since its manifest is broken.
    pub(crate) dependencies: Vec<Package>,
    pub(crate) contents: Arc<FolderContents>,
    pub(crate) watched: Vec<PathBuf>,
}

/// Each of a package's sources, under both its path as given and its canonical path.
pub(crate) type FilesByPath = FxHashMap<PathBuf, File>;

#[derive(Default)]
pub(crate) struct Index {
    pub packages: IndexMap<Package, PackageInfo>,
    /// The bundled packages' are first.
    pub files: IndexMap<Package, Arc<FilesByPath>>,
    /// What variants see in place of each source.
    pub copies: FxHashMap<File, Vec<File>>,
    pub damaged_bundled: Vec<Diagnostic>,
    /// The folders of releases and of the bundled packages, where any change is damage or a repair.
    pub read_only_folders: Vec<PathBuf>,
}

impl Snapshot {
    pub fn db(&self) -> &Database {
        &self.db
    }

    /// The opened packages and their dependencies. The bundled ones are not among them.
    pub fn packages(&self) -> impl Iterator<Item = &PackageInfo> {
        self.index.packages.values()
    }

    /// For a variant's copy of a package, this is about the original.
    pub fn info(&self, package: Package) -> Option<&PackageInfo> {
        let is_original = |info: &&PackageInfo| info.package.key(&self.db) == package.key(&self.db);
        self.index.packages.get(&package).or_else(|| self.packages().find(is_original))
    }

    /// The source at a path, which need not be canonical. It may be a bundled one.
    pub fn file(&self, path: &Path) -> Option<File> {
        self.index.file(path).or_else(|| self.index.file(&disk::canonical(path)))
    }

    /// The package of a source, or else the innermost one whose folder holds the path.
    pub fn package_at(&self, path: &Path) -> Option<Package> {
        if let Some(file) = self.file(path) {
            return Some(file.package(&self.db));
        }
        let canonical = disk::canonical(path);
        canonical.ancestors().find_map(|folder| {
            let is_there = |info: &&PackageInfo| info.contents.root() == Some(folder);
            Some(self.packages().find(is_there)?.package)
        })
    }

    /// The sources of every package in [`Snapshot::packages`].
    pub fn files(&self) -> Vec<File> {
        self.packages().flat_map(|info| info.package.files(&self.db)).copied().collect()
    }
}

impl Index {
    /// This makes no system call, so it finds a source only by its path as given or its canonical
    /// path.
    pub(crate) fn file(&self, path: &Path) -> Option<File> {
        self.files.values().find_map(|files| files.get(path)).copied()
    }
}

impl PackageInfo {
    /// Whether the manifest is so broken that names in the sources cannot be resolved.
    pub(crate) fn lacks_prefix(&self) -> bool {
        self.manifest.as_ref().is_some_and(|manifest| manifest.prefix.is_none())
    }
}
