//! From the paths that were opened to the packages that they mean, with their texts and
//! dependencies. Nothing here touches the database.

mod contents;
mod releases;
mod shelf;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use runs_analysis::{Code, Diagnostic, Location};
use runs_ir::{Name, SourceFile};
use runs_maps::is_score;
use rustc_hash::FxHashMap;

pub(crate) use self::contents::Contents;
use self::releases::Build;
pub(crate) use self::shelf::Shelf;
use crate::disk::{self, MANIFEST_NAME};
use crate::listing::{Listing, visible_entries};
use crate::manifest::Manifest;
use crate::overlays::Overlays;
use crate::{Ignored, unsupported_notation};

/// A package's position in [`Scan::packages`].
pub(crate) type Slot = usize;

/// The folders that need not be read again, by their spelling.
pub(crate) type Kept = FxHashMap<PathBuf, Arc<Contents>>;

pub(crate) struct Scan<'a> {
    /// By the identity of the package's folder, or of its one file.
    pub packages: IndexMap<PathBuf, Found>,
    kept: Kept,
    /// The packages whose dependencies are being loaded.
    chain: Vec<Slot>,
    /// The identity and the spelling of each root.
    spellings: Vec<(PathBuf, &'a Path)>,
    overlays: &'a Overlays,
    shelf: &'a mut Shelf,
    /// Of the first package in `chain`, once it has needed one.
    build: Option<Build>,
}

#[derive(Default)]
pub(crate) struct Found {
    pub folder: PathBuf,
    pub is_opened: bool,
    pub manifest: Option<Manifest>,
    pub contents: Arc<Contents>,
    /// `None` if its folder was kept, so that they are as the database has them.
    pub sources: Option<Vec<Source>>,
    pub scores: Vec<Source>,
    /// The MAPS files beside a lone one, which may be its Patterns.
    pub neighbours: Vec<Source>,
    pub dependencies: Vec<(Name, Option<Slot>)>,
    pub problems: Vec<Diagnostic>,
    /// The paths beyond its folders whose coming, going or changing matters.
    pub watched: Vec<PathBuf>,
    pub release: Option<Arc<runs_release::Package>>,
    pub is_unusable_release: bool,
    pub left_out: Option<Ignored>,
    /// The properties of each line of `[aems]`, as JSON, if it is pinned.
    pub manifestations: FxHashMap<String, Option<Arc<str>>>,
}

pub(crate) struct Source {
    pub identity: PathBuf,
    pub file: SourceFile,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(
        roots: &'a [PathBuf],
        overlays: &'a Overlays,
        shelf: &'a mut Shelf,
        kept: Kept,
    ) -> Scan<'a> {
        let spellings = roots.iter().map(|root| (disk::identity(root), &**root)).collect();
        let (packages, chain) = Default::default();
        Scan { packages, kept, chain, spellings, overlays, shelf, build: None }
    }

    /// Opens the package that a path means.
    pub(crate) fn open(&mut self, path: &Path) -> Slot {
        let slot = self.package_of(path);
        let was_opened = std::mem::replace(&mut self.packages[slot].is_opened, true);
        if !was_opened && self.packages[slot].manifest.is_none() {
            self.open_nested(slot);
        }
        slot
    }

    /// Gives a file that an editor has open a package, unless it has one or needs none.
    pub(crate) fn adopt(&mut self, path: &Path) {
        if self.owner(&disk::identity(path)).is_some() {
            return;
        }
        let is_code =
            disk::is_source(path) || unsupported_notation(path).is_some() || path.is_relative();
        if is_code || is_score(path) || path.ends_with(MANIFEST_NAME) && path.exists() {
            self.open(path);
        }
    }

    fn owner(&self, identity: &Path) -> Option<Slot> {
        let has_it = |found: &Found| found.contents.members.contains(identity);
        self.packages.get_index_of(identity).or_else(|| self.packages.values().position(has_it))
    }

    fn package_of(&mut self, path: &Path) -> Slot {
        let identity = disk::identity(path);
        if let Some(slot) = self.owner(&identity) {
            return slot;
        }
        if let Some(slot) = path.ancestors().find_map(|it| self.unpacked_release(it, path)) {
            return slot;
        }
        let is_on_disk = path.is_absolute() && path.exists();
        let around = path.ancestors().find(|folder| is_on_disk && disk::has_manifest(folder));
        let mut left_out = None;
        if let Some(folder) = around.filter(|_| unsupported_notation(path).is_none()) {
            // What a package ignores is no part of it.
            let may_be_ignored = path.is_dir() || disk::is_source(path) || is_score(path);
            let is_kept = self.kept.get(folder).is_some_and(|it| it.members.contains(&identity));
            if !may_be_ignored || is_kept {
                return self.folder(folder, None);
            }
            let listing = Listing::of(folder);
            let Listing { folders, sources, scores, .. } = &listing;
            if folders.iter().chain(sources).chain(scores).any(|it| it == path) {
                return self.folder(folder, Some(listing));
            }
            left_out = listing.ignored.into_iter().find(|it| identity.starts_with(&it.path));
        }
        let slot = match is_on_disk && path.is_dir() {
            true => self.folder(path, None),
            false => self.lone(path, identity),
        };
        self.packages[slot].left_out = left_out;
        slot
    }

    fn open_nested(&mut self, slot: Slot) {
        for folder in &self.packages[slot].contents.clone().nested {
            let nested = self.folder(folder, None);
            self.packages[nested].is_opened = true;
            self.open_nested(nested);
        }
    }

    fn lone(&mut self, path: &Path, identity: PathBuf) -> Slot {
        let (folder, watched) = (path.parent().unwrap_or(path).into(), vec![path.into()]);
        let mut found = Found { folder, watched, ..Found::default() };
        let mut sources = Vec::new();
        if let Some(problem) = unsupported_notation(path) {
            found.problems.push(problem);
        } else if let Some(file) = found.file(path, self.overlays.read(&identity)) {
            let list = if is_score(path) { &mut found.scores } else { &mut sources };
            list.push(Source { identity: identity.clone(), file });
        }
        found.sources = Some(sources);
        if is_score(path) {
            self.read_neighbours(&mut found, path);
        }
        self.packages.insert_full(identity, found).0
    }

    fn read_neighbours(&self, package: &mut Found, lone: &Path) {
        let entries = visible_entries(&package.folder).into_iter().flatten();
        let paths =
            Vec::from_iter(entries.map(|it| it.path()).filter(|it| is_score(it) && it != lone));
        package.watched.extend(paths.iter().cloned());
        let real = disk::identity(&package.folder);
        package.neighbours.extend(paths.into_iter().filter_map(|path| {
            let identity = disk::identity(&path);
            let text = self.overlays.read_in(&real, &identity).ok()?;
            Some(Source { identity, file: SourceFile { path, text } })
        }));
    }

    /// Loads a folder, with or without a manifest, unless it is loaded already.
    fn folder(&mut self, folder: &Path, listing: Option<Listing>) -> Slot {
        let real = disk::identity(folder);
        if let Some(slot) =
            self.packages.get_index_of(&real).or_else(|| self.unpacked_release(folder, folder))
        {
            return slot;
        }
        let (contents, sources) = match self.kept.get(folder).filter(|it| it.root() == Some(&real))
        {
            Some(kept) => (kept.clone(), None),
            None => {
                let listing = listing.unwrap_or_else(|| Listing::of(folder));
                let (contents, sources) = Contents::read(listing, self.overlays);
                (Arc::new(contents), Some(sources))
            }
        };
        let mut found = Found {
            folder: folder.into(),
            contents: contents.clone(),
            sources,
            problems: contents.problems.clone(),
            watched: contents.watched.clone(),
            ..Found::default()
        };
        for (path, identity) in &contents.scores {
            let file = found.file(path, self.overlays.read_in(&real, identity));
            found.scores.extend(file.map(|file| Source { identity: identity.clone(), file }));
        }
        let (slot, _) = self.packages.insert_full(real.clone(), found);
        if disk::has_manifest(folder) {
            self.read_manifest(slot, &real);
        }
        slot
    }

    fn read_manifest(&mut self, slot: Slot, real: &Path) {
        let package = &mut self.packages[slot];
        let (path, identity) = (package.folder.join(MANIFEST_NAME), real.join(MANIFEST_NAME));
        let (manifest, problems) = match package.file(&path, self.overlays.read_in(real, &identity))
        {
            Some(file) => Manifest::parse(Arc::new(file)),
            None => (Manifest::empty(disk::start_of(&path).file), Vec::new()),
        };
        package.watched.push(identity);
        let requirements = manifest.dependencies.clone();
        self.packages[slot].manifest = Some(manifest);
        self.packages[slot].problems.extend(problems);
        self.chain.push(slot);
        for requirement in requirements {
            let loaded = match requirement.want {
                Some((want, at)) => self.published_dependency(slot, &requirement.prefix, &want, at),
                None => requirement.path.and_then(|(path, at)| self.dependency(slot, &path, at)),
            };
            self.packages[slot].dependencies.push((requirement.prefix, loaded));
        }
        self.pin_manifestations(slot);
        self.chain.pop();
        self.build.take_if(|_| self.chain.is_empty());
        self.inherit(slot);
    }

    fn inherit(&mut self, slot: Slot) -> Option<()> {
        let Found { manifest, dependencies, .. } = &self.packages[slot];
        let (from, _) = manifest.as_ref()?.variation.from.as_ref()?;
        let (_, lender) = dependencies.iter().find(|(prefix, _)| prefix == from)?;
        let lender = self.packages[(*lender)?].manifest.clone()?;
        self.packages[slot].manifest.as_mut()?.inherit(&lender);
        Some(())
    }

    fn dependency(&mut self, user: Slot, written: &str, at: Location) -> Option<Slot> {
        let folder = self.respell(disk::tidy(&self.packages[user].folder.join(written)));
        self.packages[user].watched.push(folder.join(MANIFEST_NAME));
        let message = if !folder.is_dir() {
            format!("there is no folder `{written}`")
        } else if !disk::has_manifest(&folder) {
            format!("`{written}` is not a package, since it has no {MANIFEST_NAME}")
        } else {
            let slot = self.folder(&folder, None);
            let Some(start) = self.chain.iter().position(|&open| open == slot) else {
                return Some(slot);
            };
            let prefix = |&slot: &Slot| {
                let manifest = self.packages[slot].manifest.as_ref();
                manifest.and_then(|it| it.prefix.as_deref()).unwrap_or("?")
            };
            let circle: Vec<_> = self.chain[start..].iter().chain([&slot]).map(prefix).collect();
            format!("packages depend on each other in a circle: {}", circle.join(" -> "))
        };
        self.packages[user].problems.push(Diagnostic::new(Code::BadManifest, at, message));
        None
    }

    /// A path that is below a root is spelt as that root is, however it was reached.
    fn respell(&self, path: PathBuf) -> PathBuf {
        let identity = disk::identity(&path);
        let below = |(real, spelt): &(PathBuf, &Path)| {
            Some(spelt.components().chain(identity.strip_prefix(real).ok()?.components()).collect())
        };
        self.spellings.iter().find_map(below).unwrap_or(path)
    }
}

impl Found {
    /// The file with the text that was read for it. If there is none, that is a problem.
    fn file(&mut self, path: &Path, text: io::Result<Arc<str>>) -> Option<SourceFile> {
        let text = text.inspect_err(|cause| self.problems.push(disk::unreadable(path, cause)));
        Some(SourceFile { path: path.into(), text: text.ok()? })
    }
}
