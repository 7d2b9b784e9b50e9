//! Where releases are unpacked: the user's cache, and a package's `vendor` folder.
//!
//! Both have a folder for each release, named by its id. That holds the signed events and, for
//! editors and debuggers to show, the files. A folder appears whole, by a rename.

mod rescue;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::rescue::Rescued;
use self::rescue::rescue;
use crate::files::events_as_text;
use crate::{
    Event, EventId, FileError, MANIFEST_NAME, Package, Release, read_bytes, read_events, write_text,
};

const EVENTS_NAME: &str = "events.json";
pub const VENDOR_NAME: &str = "vendor";
const ATTRIBUTES_NAME: &str = ".gitattributes";
/// Only the holder of the lock uses this, so whatever it finds there was left by a dead process.
const DRAFT_NAME: &str = ".runs-draft";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Store {
    cache: PathBuf,
    vendor: Option<PathBuf>,
    /// Where files are kept that someone changed or added in either.
    shelter: PathBuf,
}

/// A package whose files on disk were found to be what its author signed.
#[derive(Debug, Clone, PartialEq)]
pub struct Stored {
    pub package: Arc<Package>,
    /// Where its files and its manifest are.
    pub folder: PathBuf,
}

/// A release that has just been unpacked.
#[derive(Debug)]
pub struct Installed {
    /// Where its files and its manifest are.
    pub folder: PathBuf,
    pub rescued: Vec<Rescued>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("has not been fetched")]
    Missing,
    #[error("is damaged in `{}`: {reason}", folder.display())]
    Damaged { folder: PathBuf, reason: String },
}

impl Store {
    /// The cache in a `RUNS_HOME`, behind the `vendor` folder of the package in `folder`.
    pub fn new(home: &Path, folder: Option<&Path>) -> Store {
        let vendor = folder.map(|it| it.join(VENDOR_NAME));
        Store { cache: home.join("cache"), vendor, shelter: home.join("rescued") }
    }

    /// Whether a folder is one that a store unpacked a release's files in, sound or not.
    pub fn is_unpacked(folder: &Path) -> bool {
        let entry = folder.parent().filter(|entry| id_of(entry).is_some() && !folder.is_file());
        entry.is_some_and(|entry| {
            is_entry(entry) || entry.parent().is_some_and(|store| store.ends_with(VENDOR_NAME))
        })
    }

    /// If a package's folder is one that a store unpacked: the release, and a store that has it.
    pub fn around(home: &Path, folder: &Path) -> Option<(EventId, Store)> {
        let (entry, own) = (folder.parent()?, Store::new(home, None));
        let (id, parent) = (id_of(entry)?, entry.parent()?);
        let is_unpacked = Store::is_unpacked(folder) || parent == own.cache && folder.is_dir();
        is_unpacked.then(|| (id, Store { vendor: Some(parent.into()), ..own }))
    }

    /// The folder that has a release, or else the one in the cache that would.
    pub fn entry(&self, id: EventId) -> PathBuf {
        let vendored = self.vendor.as_ref().map(|vendor| vendor.join(id.to_hex()));
        vendored.filter(|it| it.exists()).unwrap_or_else(|| self.cache.join(id.to_hex()))
    }

    pub fn load(&self, id: EventId) -> Result<Stored, LoadError> {
        load(&self.entry(id), id)
    }

    /// Those of a release's events that are here and sound, even if the rest is damaged.
    pub fn salvage(&self, id: EventId) -> impl Iterator<Item = Event> + use<> {
        let events = read_events(&self.entry(id).join(EVENTS_NAME)).unwrap_or_default();
        events.into_iter().filter(|event| event.verify().is_ok())
    }

    /// Unpacks a package, unless it is here and sound.
    pub fn install(&self, package: &Package) -> Result<Installed, FileError> {
        self.install_at(&self.entry(package.release().pin().id), package)
    }

    /// Unpacks a release again from its own events. `None` if those are damaged too.
    pub fn restore(&self, id: EventId) -> Result<Option<Installed>, FileError> {
        signed(&self.entry(id), id).ok().map(|package| self.install(&package)).transpose()
    }

    /// Whether the `vendor` folder has any release in it.
    pub fn is_vendored(&self) -> bool {
        !self.vendored().is_empty()
    }

    /// Makes these the releases in the `vendor` folder. Whatever else is in it stays.
    pub fn vendor(&self, packages: &[Arc<Package>]) -> Result<Vec<Rescued>, FileError> {
        let Some(vendor) = &self.vendor else { return Ok(Vec::new()) };
        let (mut stale, mut rescued) = (self.vendored(), Vec::new());
        for package in packages {
            let entry = vendor.join(package.release().pin().id.to_hex());
            rescued.extend(self.install_at(&entry, package)?.rescued);
            stale.remove(&entry);
            // Otherwise git may change their line ends, and so their hashes.
            let attributes = entry.join(ATTRIBUTES_NAME);
            if !attributes.exists() {
                write_text(&attributes, "* -text\n")?;
            }
        }
        for entry in stale {
            let package = id_of(&entry).and_then(|id| signed(&entry, id).ok());
            let removed = self.remove(&entry, package.as_ref());
            rescued.extend(removed.map_err(FileError::at("remove", &entry))?);
        }
        Ok(rescued)
    }

    fn vendored(&self) -> BTreeSet<PathBuf> {
        let entries = self.vendor.iter().flat_map(fs::read_dir).flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| is_entry(path)).collect()
    }

    fn install_at(&self, entry: &Path, package: &Package) -> Result<Installed, FileError> {
        let install = || -> io::Result<Vec<Rescued>> {
            fs::create_dir_all(&self.cache)?;
            let lock = File::create(self.cache.join(".lock"))?;
            lock.lock()?;
            if load(entry, package.release().pin().id).is_ok() {
                return Ok(Vec::new());
            }
            let draft = entry.with_file_name(DRAFT_NAME);
            remove_if_there(&draft)?;
            let folder = folder_in(&draft, package.release());
            write_read_only(&draft.join(EVENTS_NAME), &events_as_text(package.events()))?;
            for (path, text) in unpacked(package) {
                write_read_only(&folder.join(path), &text)?;
            }
            if entry.join(ATTRIBUTES_NAME).is_file() {
                fs::copy(entry.join(ATTRIBUTES_NAME), draft.join(ATTRIBUTES_NAME))?;
            }
            let rescued = self.remove(entry, Some(package))?;
            fs::rename(draft, entry)?;
            Ok(rescued)
        };
        let rescued = install().map_err(FileError::at("write", entry))?;
        Ok(Installed { folder: folder_in(entry, package.release()), rescued })
    }

    /// Nothing is lost but what can be fetched again.
    fn remove(&self, entry: &Path, package: Option<&Package>) -> io::Result<Vec<Rescued>> {
        let rescued = rescue(entry, package, &self.shelter)?;
        remove_if_there(entry)?;
        Ok(rescued)
    }
}

impl Stored {
    /// Whether all is on disk as it would be written now. No signature is checked again.
    pub fn is_intact(&self) -> bool {
        let events = self.folder.with_file_name(EVENTS_NAME);
        holds(&events, &events_as_text(self.package.events())) && self.check_files().is_ok()
    }

    fn check_files(&self) -> Result<(), String> {
        let mut expected = BTreeSet::new();
        for (path, text) in unpacked(&self.package) {
            let file = self.folder.join(path);
            if !holds(&file, &text) {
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

fn load(entry: &Path, id: EventId) -> Result<Stored, LoadError> {
    if !entry.exists() {
        return Err(LoadError::Missing);
    }
    let verify = || -> Result<Stored, String> {
        let package = signed(entry, id)?;
        let stored =
            Stored { folder: folder_in(entry, package.release()), package: package.into() };
        stored.check_files().map(|()| stored)
    };
    verify().map_err(|reason| LoadError::Damaged { folder: entry.into(), reason })
}

/// The package that an entry's events make, whatever has become of its files.
fn signed(entry: &Path, id: EventId) -> Result<Package, String> {
    let events = read_events(&entry.join(EVENTS_NAME));
    let events = events.map_err(|_| format!("`{EVENTS_NAME}` cannot be read"))?;
    let mut events: BTreeMap<_, _> = events.into_iter().map(|it| (it.id, it)).collect();
    let release = Release::read(events.remove(&id).ok_or("the release is missing")?)?;
    Package::assemble(release.into(), &events)
}

fn unpacked(package: &Package) -> impl Iterator<Item = (&str, Arc<str>)> {
    let manifest = (MANIFEST_NAME, package.release().manifest().to_string().into());
    package.files().iter().map(|(path, text)| (&**path, text.clone())).chain([manifest])
}

fn holds(file: &Path, text: &str) -> bool {
    read_bytes(file, text.len()).is_ok_and(|bytes| bytes == text.as_bytes())
}

/// The files at any depth, skipping each file or folder whose name `is_included` rejects.
fn files_below(folder: &Path, is_included: fn(&OsStr) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let included = entries.filter(|entry| is_included(&entry.file_name()));
    let files = included.flat_map(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => files_below(&entry.path(), is_included),
        _ => vec![entry.path()],
    });
    files.collect()
}

fn is_entry(folder: &Path) -> bool {
    id_of(folder).is_some() && folder.join(EVENTS_NAME).exists()
}

fn folder_in(entry: &Path, release: &Release) -> PathBuf {
    entry.join(format!("{}-{}", release.pin().package.prefix, release.pin().version))
}

fn id_of(entry: &Path) -> Option<EventId> {
    EventId::from_hex(entry.file_name()?.to_str()?).ok()
}

fn remove_if_there(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

/// Nothing is synced to disk: what a power cut tears is found at the next load, and fetched again.
fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, text)?;
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}
