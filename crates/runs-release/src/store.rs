//! The content-addressed store of releases: the user's cache, and a package's `vendor` folder.
//!
//! Each release has a *root*, a folder named by its id. The root holds the signed events in
//! `events.json`, and a `PREFIX-VERSION` folder of the files for editors and debuggers to show. A
//! root is staged elsewhere and renamed into place, so it is never seen half written.

mod rescue;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::rescue::RescuedFile;
use self::rescue::rescue;
use crate::files::events_as_text;
use crate::{
    Event, EventId, FileError, MANIFEST_NAME, MAX_PACKAGE_BYTES, Release, VerifiedPackage,
    read_bytes, read_events, write_text,
};

const EVENTS_NAME: &str = "events.json";
/// A JSON escape takes up to six bytes, and each event also has tags and a signature.
const MAX_EVENTS_BYTES: usize = 8 * MAX_PACKAGE_BYTES;
pub const VENDOR_NAME: &str = "vendor";
const ATTRIBUTES_NAME: &str = ".gitattributes";
/// Only the holder of the lock uses this, so whatever it finds there was left by a dead process.
const STAGING_NAME: &str = ".runs-draft";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Store {
    cache: PathBuf,
    vendor: Option<PathBuf>,
    /// Where files that a user changed or added in a root are copied before it is replaced.
    rescue_folder: PathBuf,
}

/// A package whose files on disk were verified against its events.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredPackage {
    pub package: Arc<VerifiedPackage>,
    /// Where its files and its manifest are.
    pub folder: PathBuf,
}

/// A release that has just been unpacked.
#[derive(Debug)]
pub struct Installed {
    /// Where its files and its manifest are.
    pub folder: PathBuf,
    pub rescued: Vec<RescuedFile>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("has not been fetched")]
    Missing,
    #[error("is damaged in `{}`: {reason}", folder.display())]
    Damaged { folder: PathBuf, reason: String },
}

impl Store {
    /// The cache in a `RUNS_HOME`. The `vendor` folder of the package in `folder` takes precedence.
    pub fn new(home: &Path, folder: Option<&Path>) -> Store {
        let vendor = folder.map(|it| it.join(VENDOR_NAME));
        Store { cache: home.join("cache"), vendor, rescue_folder: home.join("rescued") }
    }

    /// Whether a store unpacked a release's files in this folder. They may be damaged.
    pub fn is_unpacked(folder: &Path) -> bool {
        let root = folder.parent().filter(|root| id_of(root).is_some() && !folder.is_file());
        root.is_some_and(|root| {
            is_release_root(root) || root.parent().is_some_and(|store| store.ends_with(VENDOR_NAME))
        })
    }

    /// If a store unpacked a release in this folder, the release's id and that store.
    pub fn containing(home: &Path, folder: &Path) -> Option<(EventId, Store)> {
        let (root, own) = (folder.parent()?, Store::new(home, None));
        let (id, parent) = (id_of(root)?, root.parent()?);
        let is_unpacked = Store::is_unpacked(folder) || parent == own.cache && folder.is_dir();
        is_unpacked.then(|| (id, Store { vendor: Some(parent.into()), ..own }))
    }

    /// A release's root: the vendored one if it exists, and otherwise the cache's.
    pub fn root_of(&self, id: EventId) -> PathBuf {
        let vendored = self.vendor.as_ref().map(|vendor| vendor.join(id.to_hex()));
        vendored.filter(|it| it.exists()).unwrap_or_else(|| self.cache.join(id.to_hex()))
    }

    pub fn load(&self, id: EventId) -> Result<StoredPackage, LoadError> {
        load(&self.root_of(id), id)
    }

    /// The events in a release's root that pass verification, even if others are damaged.
    pub fn verified_events(&self, id: EventId) -> impl Iterator<Item = Event> + use<> {
        let events = read_events(&self.root_of(id).join(EVENTS_NAME), MAX_EVENTS_BYTES);
        events.unwrap_or_default().into_iter().filter(|event| event.verify().is_ok())
    }

    /// Unpacks a package, unless an intact copy is there already.
    pub fn install(&self, package: &VerifiedPackage) -> Result<Installed, FileError> {
        self.install_at(&self.root_of(package.release().pin().id), package)
    }

    /// Unpacks a release again from its own events. `None` if those are damaged too.
    pub fn restore(&self, id: EventId) -> Result<Option<Installed>, FileError> {
        read_package(&self.root_of(id), id).ok().map(|package| self.install(&package)).transpose()
    }

    /// Whether the `vendor` folder has any release in it.
    pub fn is_vendored(&self) -> bool {
        !self.vendored().is_empty()
    }

    /// Makes these the releases in the `vendor` folder. Whatever else is in it stays.
    pub fn vendor(&self, packages: &[Arc<VerifiedPackage>]) -> Result<Vec<RescuedFile>, FileError> {
        let Some(vendor) = &self.vendor else { return Ok(Vec::new()) };
        let (mut stale, mut rescued) = (self.vendored(), Vec::new());
        for package in packages {
            let root = vendor.join(package.release().pin().id.to_hex());
            rescued.extend(self.install_at(&root, package)?.rescued);
            stale.remove(&root);
            // Otherwise git may change their line ends, and so their hashes.
            let attributes = root.join(ATTRIBUTES_NAME);
            if !attributes.exists() {
                write_text(&attributes, "* -text\n")?;
            }
        }
        for root in stale {
            let package = id_of(&root).and_then(|id| read_package(&root, id).ok());
            let removed = self.remove(&root, package.as_ref());
            rescued.extend(removed.map_err(FileError::at("remove", &root))?);
        }
        Ok(rescued)
    }

    fn vendored(&self) -> BTreeSet<PathBuf> {
        let children = self.vendor.iter().flat_map(fs::read_dir).flatten().flatten();
        children.map(|child| child.path()).filter(|path| is_release_root(path)).collect()
    }

    fn install_at(&self, root: &Path, package: &VerifiedPackage) -> Result<Installed, FileError> {
        let install = || -> io::Result<Vec<RescuedFile>> {
            fs::create_dir_all(&self.cache)?;
            let lock = File::create(self.cache.join(".lock"))?;
            lock.lock()?;
            if load(root, package.release().pin().id).is_ok() {
                return Ok(Vec::new());
            }
            let staging = root.with_file_name(STAGING_NAME);
            remove_if_there(&staging)?;
            let folder = files_folder(&staging, package.release());
            let events = events_as_text(package.events());
            write_read_only(&staging.join(EVENTS_NAME), events.as_bytes())?;
            for (path, bytes) in unpacked_files(package) {
                write_read_only(&folder.join(path), &bytes)?;
            }
            if root.join(ATTRIBUTES_NAME).is_file() {
                fs::copy(root.join(ATTRIBUTES_NAME), staging.join(ATTRIBUTES_NAME))?;
            }
            let rescued = self.remove(root, Some(package))?;
            fs::rename(staging, root)?;
            Ok(rescued)
        };
        let rescued = install().map_err(FileError::at("write", root))?;
        Ok(Installed { folder: files_folder(root, package.release()), rescued })
    }

    /// Removes a root, after copying out any file that cannot be fetched again.
    fn remove(
        &self,
        root: &Path,
        package: Option<&VerifiedPackage>,
    ) -> io::Result<Vec<RescuedFile>> {
        let rescued = rescue(root, package, &self.rescue_folder)?;
        remove_if_there(root)?;
        Ok(rescued)
    }
}

impl StoredPackage {
    /// Whether the copy on disk is still byte for byte what was verified. This checks no signature.
    pub fn is_intact(&self) -> bool {
        let events = self.folder.with_file_name(EVENTS_NAME);
        has_bytes(&events, events_as_text(self.package.events()).as_bytes())
            && self.check_files().is_ok()
    }

    fn check_files(&self) -> Result<(), String> {
        let mut expected = BTreeSet::new();
        for (path, bytes) in unpacked_files(&self.package) {
            let file = self.folder.join(path);
            if !has_bytes(&file, &bytes) {
                return Err(format!("`{path}` is not what its author signed"));
            }
            expected.insert(file);
        }
        // File managers and editors leave hidden files about, and no scan reads them.
        let visible = files_below(&self.folder, |name| !name.as_encoded_bytes().starts_with(b"."));
        match visible.iter().find(|file| !expected.contains(*file)) {
            Some(stray) => {
                let stray = stray.strip_prefix(&self.folder).unwrap_or(stray);
                Err(format!("`{}` is no part of the release", stray.display()))
            }
            None => Ok(()),
        }
    }
}

fn load(root: &Path, id: EventId) -> Result<StoredPackage, LoadError> {
    if !root.exists() {
        return Err(LoadError::Missing);
    }
    let verify = || -> Result<StoredPackage, String> {
        let package = read_package(root, id)?;
        let stored = StoredPackage {
            folder: files_folder(root, package.release()),
            package: package.into(),
        };
        stored.check_files().map(|()| stored)
    };
    verify().map_err(|reason| LoadError::Damaged { folder: root.into(), reason })
}

/// Verifies and assembles the package from a root's events, ignoring its unpacked files.
fn read_package(root: &Path, id: EventId) -> Result<VerifiedPackage, String> {
    let events = read_events(&root.join(EVENTS_NAME), MAX_EVENTS_BYTES);
    let events = events.map_err(|_| format!("`{EVENTS_NAME}` cannot be read"))?;
    let mut events: BTreeMap<_, _> = events.into_iter().map(|it| (it.id, it)).collect();
    let release = Release::read(events.remove(&id).ok_or("the release is missing")?)?;
    VerifiedPackage::assemble(release.into(), &events)
}

fn unpacked_files(package: &VerifiedPackage) -> impl Iterator<Item = (&str, Arc<[u8]>)> {
    let manifest = (MANIFEST_NAME, package.release().manifest().to_string().into_bytes().into());
    package.files().iter().map(|(path, bytes)| (&**path, bytes.clone())).chain([manifest])
}

fn has_bytes(file: &Path, expected: &[u8]) -> bool {
    read_bytes(file, expected.len()).is_ok_and(|bytes| bytes == expected)
}

/// The files at any depth, skipping each file or folder whose name `is_included` rejects.
fn files_below(folder: &Path, is_included: fn(&OsStr) -> bool) -> Vec<PathBuf> {
    let children = fs::read_dir(folder).into_iter().flatten().flatten();
    let included = children.filter(|child| is_included(&child.file_name()));
    let files = included.flat_map(|child| match child.file_type() {
        Ok(kind) if kind.is_dir() => files_below(&child.path(), is_included),
        _ => vec![child.path()],
    });
    files.collect()
}

fn is_release_root(folder: &Path) -> bool {
    id_of(folder).is_some() && folder.join(EVENTS_NAME).exists()
}

fn files_folder(root: &Path, release: &Release) -> PathBuf {
    root.join(format!("{}-{}", release.pin().package.prefix, release.pin().version))
}

fn id_of(root: &Path) -> Option<EventId> {
    EventId::from_hex(root.file_name()?.to_str()?).ok()
}

fn remove_if_there(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

/// There is no fsync: a file that a power cut damages is detected at the next load, and refetched.
fn write_read_only(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, bytes)?;
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}
