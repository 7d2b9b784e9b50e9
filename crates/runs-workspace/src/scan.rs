//! Discovers the package graph: finds the package of each root, reads its manifest and sources, and
//! follows its dependencies depth first, reporting cycles. Nothing here touches the database.

mod contents;
mod release_cache;
mod releases;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use runs_analysis::{Code, Diagnostic, Location};
use runs_maps::is_score;
use runs_text::SourceFile;
use runs_value::Name;
use rustc_hash::FxHashMap;

pub(crate) use self::contents::FolderContents;
pub(crate) use self::release_cache::ReleaseCache;
use self::releases::Resolution;
use crate::disk::{self, MANIFEST_NAME};
use crate::listing::{Listing, visible_entries};
use crate::manifest::Manifest;
use crate::overlays::Overlays;
use crate::{Ignored, unsupported_notation};

/// An index into [`Scan::packages`].
pub(crate) type PackageIndex = usize;

/// Folders from the previous scan that need not be read again, by their paths as given.
pub(crate) type ReusableFolders = FxHashMap<PathBuf, Arc<FolderContents>>;

pub(crate) struct Scan<'a> {
    /// By the canonical path of the package's folder, or of its only file.
    pub packages: IndexMap<PathBuf, ScannedPackage>,
    reusable: ReusableFolders,
    /// The packages whose dependencies are being loaded.
    stack: Vec<PackageIndex>,
    /// Each root's canonical path, and its path as given.
    roots_as_given: Vec<(PathBuf, &'a Path)>,
    overlays: &'a Overlays,
    releases: &'a mut ReleaseCache,
    /// That of the first package in `stack`. It is created on first use.
    resolution: Option<Resolution>,
}

/// What a scan found of one package.
#[derive(Default)]
pub(crate) struct ScannedPackage {
    pub folder: PathBuf,
    pub is_opened: bool,
    pub manifest: Option<Manifest>,
    pub contents: Arc<FolderContents>,
    /// `None` if its folder was reused, so that the database has them already.
    pub sources: Option<Vec<ScannedFile>>,
    pub scores: Vec<ScannedFile>,
    /// For a single-file package, the MAPS files beside it, which may be its Patterns.
    pub neighbours: Vec<ScannedFile>,
    pub dependencies: Vec<(Name, Option<PackageIndex>)>,
    pub problems: Vec<Diagnostic>,
    /// More paths to watch, besides its folders.
    pub watched: Vec<PathBuf>,
    pub release: Option<Arc<runs_release::VerifiedPackage>>,
    pub is_unusable_release: bool,
    pub ignored_by: Option<Ignored>,
    /// The properties of each line of `[aems]`, as JSON, if it is pinned.
    pub manifestations: FxHashMap<String, Option<Arc<str>>>,
}

pub(crate) struct ScannedFile {
    pub canonical: PathBuf,
    pub file: SourceFile,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(
        roots: &'a [PathBuf],
        overlays: &'a Overlays,
        releases: &'a mut ReleaseCache,
        reusable: ReusableFolders,
    ) -> Scan<'a> {
        let roots_as_given = roots.iter().map(|root| (disk::canonical(root), &**root)).collect();
        let (packages, stack) = Default::default();
        Scan { packages, reusable, stack, roots_as_given, overlays, releases, resolution: None }
    }

    /// Opens the package that a path belongs to.
    pub(crate) fn open(&mut self, path: &Path) -> PackageIndex {
        let index = self.package_of(path);
        let was_opened = std::mem::replace(&mut self.packages[index].is_opened, true);
        if !was_opened && self.packages[index].manifest.is_none() {
            self.open_nested(index);
        }
        index
    }

    /// Opens the package of a file that an editor has open, unless it is loaded or needs none.
    pub(crate) fn open_for_overlay(&mut self, path: &Path) {
        if self.owner(&disk::canonical(path)).is_some() {
            return;
        }
        let is_code =
            disk::is_source(path) || unsupported_notation(path).is_some() || path.is_relative();
        if is_code || is_score(path) || path.ends_with(MANIFEST_NAME) && path.exists() {
            self.open(path);
        }
    }

    fn owner(&self, canonical: &Path) -> Option<PackageIndex> {
        let contains_path = |scanned: &ScannedPackage| scanned.contents.members.contains(canonical);
        self.packages
            .get_index_of(canonical)
            .or_else(|| self.packages.values().position(contains_path))
    }

    fn package_of(&mut self, path: &Path) -> PackageIndex {
        let canonical = disk::canonical(path);
        if let Some(index) = self.owner(&canonical) {
            return index;
        }
        if let Some(index) = path.ancestors().find_map(|it| self.unpacked_release(it, path)) {
            return index;
        }
        let is_on_disk = path.is_absolute() && path.exists();
        let enclosing = path.ancestors().find(|folder| is_on_disk && disk::has_manifest(folder));
        let mut ignored_by = None;
        if let Some(folder) = enclosing.filter(|_| unsupported_notation(path).is_none()) {
            // What a package ignores is no part of it.
            let may_be_ignored = path.is_dir() || disk::is_source(path) || is_score(path);
            let is_reusable =
                self.reusable.get(folder).is_some_and(|it| it.members.contains(&canonical));
            if !may_be_ignored || is_reusable {
                return self.load_folder(folder, None);
            }
            let listing = Listing::of(folder);
            let Listing { folders, sources, scores, .. } = &listing;
            if folders.iter().chain(sources).chain(scores).any(|it| it == path) {
                return self.load_folder(folder, Some(listing));
            }
            ignored_by = listing.ignored.into_iter().find(|it| canonical.starts_with(&it.path));
        }
        let index = match is_on_disk && path.is_dir() {
            true => self.load_folder(path, None),
            false => self.single_file(path, canonical),
        };
        self.packages[index].ignored_by = ignored_by;
        index
    }

    fn open_nested(&mut self, index: PackageIndex) {
        for folder in &self.packages[index].contents.clone().nested {
            let nested = self.load_folder(folder, None);
            self.packages[nested].is_opened = true;
            self.open_nested(nested);
        }
    }

    fn single_file(&mut self, path: &Path, canonical: PathBuf) -> PackageIndex {
        let (folder, watched) = (path.parent().unwrap_or(path).into(), vec![path.into()]);
        let mut scanned = ScannedPackage { folder, watched, ..ScannedPackage::default() };
        let mut sources = Vec::new();
        if let Some(problem) = unsupported_notation(path) {
            scanned.problems.push(problem);
        } else if let Some(file) = scanned.file(path, self.overlays.read(&canonical)) {
            let list = if is_score(path) { &mut scanned.scores } else { &mut sources };
            list.push(ScannedFile { canonical: canonical.clone(), file });
        }
        scanned.sources = Some(sources);
        if is_score(path) {
            self.read_neighbours(&mut scanned, path);
        }
        self.packages.insert_full(canonical, scanned).0
    }

    fn read_neighbours(&self, package: &mut ScannedPackage, score: &Path) {
        let entries = visible_entries(&package.folder).into_iter().flatten();
        let paths =
            Vec::from_iter(entries.map(|it| it.path()).filter(|it| is_score(it) && it != score));
        package.watched.extend(paths.iter().cloned());
        let real = disk::canonical(&package.folder);
        package.neighbours.extend(paths.into_iter().filter_map(|path| {
            let canonical = disk::canonical(&path);
            let text = self.overlays.read_in(&real, &canonical).ok()?;
            Some(ScannedFile { canonical, file: SourceFile { path, text } })
        }));
    }

    /// Loads a folder, with or without a manifest, unless it is loaded already.
    fn load_folder(&mut self, folder: &Path, listing: Option<Listing>) -> PackageIndex {
        let real = disk::canonical(folder);
        if let Some(index) =
            self.packages.get_index_of(&real).or_else(|| self.unpacked_release(folder, folder))
        {
            return index;
        }
        let (contents, sources) =
            match self.reusable.get(folder).filter(|it| it.root() == Some(&real)) {
                Some(reusable) => (reusable.clone(), None),
                None => {
                    let listing = listing.unwrap_or_else(|| Listing::of(folder));
                    let (contents, sources) = FolderContents::read(listing, self.overlays);
                    (Arc::new(contents), Some(sources))
                }
            };
        let mut scanned = ScannedPackage {
            folder: folder.into(),
            contents: contents.clone(),
            sources,
            problems: contents.problems.clone(),
            watched: contents.watched.clone(),
            ..ScannedPackage::default()
        };
        for (path, canonical) in &contents.scores {
            let file = scanned.file(path, self.overlays.read_in(&real, canonical));
            scanned
                .scores
                .extend(file.map(|file| ScannedFile { canonical: canonical.clone(), file }));
        }
        let (index, _) = self.packages.insert_full(real.clone(), scanned);
        if disk::has_manifest(folder) {
            self.read_manifest(index, &real);
        }
        index
    }

    fn read_manifest(&mut self, index: PackageIndex, real: &Path) {
        let package = &mut self.packages[index];
        let (path, canonical) = (package.folder.join(MANIFEST_NAME), real.join(MANIFEST_NAME));
        let (manifest, problems) =
            match package.file(&path, self.overlays.read_in(real, &canonical)) {
                Some(file) => Manifest::parse(Arc::new(file)),
                None => (Manifest::empty(disk::file_start(&path).file), Vec::new()),
            };
        package.watched.push(canonical);
        let lines = manifest.dependencies.clone();
        self.packages[index].manifest = Some(manifest);
        self.packages[index].problems.extend(problems);
        self.stack.push(index);
        for line in lines {
            let loaded = match line.requirement {
                Some((requirement, at)) => {
                    self.published_dependency(index, &line.prefix, &requirement, at)
                }
                None => line.path.and_then(|(path, at)| self.path_dependency(index, &path, at)),
            };
            self.packages[index].dependencies.push((line.prefix, loaded));
        }
        self.pin_manifestations(index);
        self.stack.pop();
        self.resolution.take_if(|_| self.stack.is_empty());
        self.inherit(index);
    }

    fn inherit(&mut self, index: PackageIndex) -> Option<()> {
        let ScannedPackage { manifest, dependencies, .. } = &self.packages[index];
        let (from, _) = manifest.as_ref()?.variant.from.as_ref()?;
        let (_, base) = dependencies.iter().find(|(prefix, _)| prefix == from)?;
        let base = self.packages[(*base)?].manifest.clone()?;
        self.packages[index].manifest.as_mut()?.inherit(&base);
        Some(())
    }

    fn path_dependency(
        &mut self,
        dependent: PackageIndex,
        written: &str,
        at: Location,
    ) -> Option<PackageIndex> {
        let folder = self
            .prefer_root_spelling(disk::normalize(&self.packages[dependent].folder.join(written)));
        self.packages[dependent].watched.push(folder.join(MANIFEST_NAME));
        let message = if !folder.is_dir() {
            format!("there is no folder `{written}`")
        } else if !disk::has_manifest(&folder) {
            format!("`{written}` is not a package, since it has no {MANIFEST_NAME}")
        } else {
            let index = self.load_folder(&folder, None);
            let Some(start) = self.stack.iter().position(|&open| open == index) else {
                return Some(index);
            };
            let prefix = |&index: &PackageIndex| {
                let manifest = self.packages[index].manifest.as_ref();
                manifest.and_then(|it| it.prefix.as_deref()).unwrap_or("?")
            };
            let cycle: Vec<_> = self.stack[start..].iter().chain([&index]).map(prefix).collect();
            format!("packages depend on each other in a circle: {}", cycle.join(" -> "))
        };
        self.packages[dependent].problems.push(Diagnostic::new(Code::BadManifest, at, message));
        None
    }

    /// Rewrites a path below a root to start with that root as it was given.
    fn prefer_root_spelling(&self, path: PathBuf) -> PathBuf {
        let canonical = disk::canonical(&path);
        let below = |(real, as_given): &(PathBuf, &Path)| {
            Some(
                as_given
                    .components()
                    .chain(canonical.strip_prefix(real).ok()?.components())
                    .collect(),
            )
        };
        self.roots_as_given.iter().find_map(below).unwrap_or(path)
    }
}

impl ScannedPackage {
    /// Pairs a path with the text that was read for it, or reports the read error.
    fn file(&mut self, path: &Path, text: io::Result<Arc<str>>) -> Option<SourceFile> {
        let text = text.inspect_err(|cause| self.problems.push(disk::unreadable(path, cause)));
        Some(SourceFile { path: path.into(), text: text.ok()? })
    }
}
