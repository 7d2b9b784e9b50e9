//! From the paths that were opened to the packages that they mean, with their texts and
//! dependencies. Nothing here touches the database.

mod releases;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use runs_analysis::{Code, Diagnostic, Location};
use runs_ir::{Name, SourceFile};
use runs_maps::is_score;
use rustc_hash::FxHashMap;

use self::releases::Build;
pub(crate) use self::releases::Shelf;
use crate::disk::{self, Listing, MANIFEST_NAME};
use crate::manifest::Manifest;
use crate::overlays::Overlays;

/// A package's position in [`Scan::packages`].
pub(crate) type Slot = usize;

pub(crate) struct Scan<'a> {
    /// By the identity of the package's folder, or of its one file.
    pub packages: IndexMap<PathBuf, Found>,
    /// The package that has each source and folder, by identity.
    owners: FxHashMap<PathBuf, Slot>,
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
    pub sources: Vec<Source>,
    pub scores: Vec<Source>,
    /// The MAPS files beside a lone one, which may be its Patterns.
    pub neighbours: Vec<Source>,
    pub dependencies: Vec<(Name, Option<Slot>)>,
    pub problems: Vec<Diagnostic>,
    /// The folders in which a new file would be a source.
    pub folders: Vec<PathBuf>,
    /// Other paths whose coming, going or changing matters.
    pub watched: Vec<PathBuf>,
    pub release: Option<Arc<runs_release::Package>>,
    /// The properties of each line of `[aems]`, as JSON, if it is pinned.
    pub manifestations: FxHashMap<String, Option<Arc<str>>>,
    nested: Vec<PathBuf>,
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
    ) -> Scan<'a> {
        let spellings = roots.iter().map(|root| (disk::identity(root), &**root)).collect();
        let (packages, owners, chain) = Default::default();
        Scan { packages, owners, chain, spellings, overlays, shelf, build: None }
    }

    /// Opens the package that a path means.
    pub(crate) fn open(&mut self, path: &Path) -> Slot {
        let slot = self.package_of(path);
        self.packages[slot].is_opened = true;
        if self.packages[slot].manifest.is_none() {
            self.open_nested(slot);
        }
        slot
    }

    /// Gives a file that an editor has open a package, unless it has one or needs none.
    pub(crate) fn adopt(&mut self, path: &Path) {
        if self.owners.contains_key(&disk::identity(path)) {
            return;
        }
        let is_code = disk::is_source(path) || is_later_form(path) || path.is_relative();
        if is_code || is_score(path) || path.ends_with(MANIFEST_NAME) && path.exists() {
            self.open(path);
        }
    }

    fn package_of(&mut self, path: &Path) -> Slot {
        let identity = disk::identity(path);
        if let Some(&slot) = self.owners.get(&identity) {
            return slot;
        }
        let is_on_disk = path.is_absolute() && path.exists();
        let around = path.ancestors().find(|folder| is_on_disk && disk::has_manifest(folder));
        if let Some(folder) = around.filter(|_| !is_later_form(path)) {
            let listing = disk::list(folder);
            // What a package ignores is no part of it.
            let is_part = match path {
                _ if path.is_dir() => listing.folders.iter().any(|it| it == path),
                _ if disk::is_source(path) => listing.sources.iter().any(|it| it == path),
                _ if is_score(path) => listing.scores.iter().any(|it| it == path),
                _ => true,
            };
            if is_part {
                return self.folder(folder, Some(listing));
            }
        }
        if is_on_disk && path.is_dir() {
            self.folder(path, None)
        } else {
            self.lone(path, identity)
        }
    }

    fn open_nested(&mut self, slot: Slot) {
        for folder in std::mem::take(&mut self.packages[slot].nested) {
            let nested = self.folder(&folder, None);
            self.packages[nested].is_opened = true;
            self.open_nested(nested);
        }
    }

    fn lone(&mut self, path: &Path, identity: PathBuf) -> Slot {
        let folder = path.parent().unwrap_or(path).to_owned();
        let slot = self.add(&identity, Found { folder, ..Found::default() });
        self.packages[slot].watched.push(path.to_owned());
        if is_later_form(path) {
            let message = "a `.net` file is written in a later, experimental form of RUNS, \
                           which is not the language that this toolchain reads";
            let mut problem = Diagnostic::new(Code::Unsupported, disk::start_of(path), message);
            problem.help = Some("RUNS 1.0 wires Processors with `phases:` in `.runs` files".into());
            self.packages[slot].problems.push(problem);
        } else {
            self.read_source(slot, path.to_owned(), identity);
        }
        if is_score(path) {
            self.read_neighbours(slot, path);
        }
        slot
    }

    fn read_neighbours(&mut self, slot: Slot, lone: &Path) {
        let package = &mut self.packages[slot];
        let entries = package.folder.read_dir().into_iter().flatten().flatten();
        let visible = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
        let mut paths =
            Vec::from_iter(visible.map(|it| it.path()).filter(|it| is_score(it) && it != lone));
        paths.sort();
        package.watched.extend(paths.iter().cloned());
        package.neighbours.extend(paths.into_iter().filter_map(|path| {
            let identity = disk::identity(&path);
            Some(Source {
                file: SourceFile { path, text: self.overlays.read(&identity).ok()? },
                identity,
            })
        }));
    }

    /// Loads a folder, with or without a manifest, unless it is loaded already.
    fn folder(&mut self, folder: &Path, listing: Option<Listing>) -> Slot {
        let real = disk::identity(folder);
        if let Some(slot) =
            self.packages.get_index_of(&real).or_else(|| self.unpacked_release(folder))
        {
            return slot;
        }
        let Listing { sources, scores, folders, packages: nested, problems, .. } =
            listing.unwrap_or_else(|| disk::list(folder));
        // The listing follows no links, so below the folder a path is its own identity.
        let identity = |path: &Path| real.join(path.strip_prefix(folder).unwrap_or(path));
        let folders: Vec<_> = folders.iter().map(|it| identity(it)).collect();
        let watched = nested.iter().map(|it| it.join(MANIFEST_NAME)).collect();
        let found = Found { folder: folder.into(), problems, nested, watched, ..Found::default() };
        let slot = self.add(&real, found);
        self.owners.extend(folders.iter().map(|it| (it.clone(), slot)));
        self.packages[slot].folders = folders;
        for path in sources.into_iter().chain(scores) {
            let identity = identity(&path);
            self.read_source(slot, path, identity);
        }
        if disk::has_manifest(folder) {
            self.read_manifest(slot, folder.join(MANIFEST_NAME), real.join(MANIFEST_NAME));
        }
        slot
    }

    fn add(&mut self, identity: &Path, found: Found) -> Slot {
        let (slot, _) = self.packages.insert_full(identity.to_owned(), found);
        self.owners.insert(identity.to_owned(), slot);
        slot
    }

    fn read_source(&mut self, slot: Slot, path: PathBuf, identity: PathBuf) {
        self.owners.insert(identity.clone(), slot);
        if let Some(text) = self.read(slot, &path, &identity) {
            let Found { sources, scores, .. } = &mut self.packages[slot];
            let list = if is_score(&path) { scores } else { sources };
            list.push(Source { identity, file: SourceFile { path, text } });
        }
    }

    fn read_manifest(&mut self, slot: Slot, path: PathBuf, identity: PathBuf) {
        let (manifest, problems) = match self.read(slot, &path, &identity) {
            Some(text) => Manifest::parse(Arc::new(SourceFile { path, text })),
            None => (Manifest::empty(disk::start_of(&path).file), Vec::new()),
        };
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

    fn read(&mut self, slot: Slot, path: &Path, identity: &Path) -> Option<Arc<str>> {
        let package = &mut self.packages[slot];
        if identity.is_symlink() {
            package.watched.push(identity.to_owned());
        }
        let text = self.overlays.read(identity);
        text.inspect_err(|cause| package.problems.push(disk::unreadable(path, cause))).ok()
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

fn is_later_form(path: &Path) -> bool {
    disk::has_extension(path, "net") && !path.is_dir()
}
