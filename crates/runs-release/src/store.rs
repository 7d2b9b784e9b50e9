//! Where releases are unpacked: the user's cache, and a package's `vendor` folder.
//!
//! Both have a folder for each release, named by its id. That holds the signed events and, for
//! editors and debuggers to show, the files. A folder appears whole, by a rename.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::events_as_text;
use crate::{Event, EventId, FileError, MANIFEST_NAME, Package, Release, read_events, write_text};

const EVENTS_NAME: &str = "events.json";
/// Only the holder of the lock uses this, so whatever it finds there was left by a dead process.
const DRAFT_NAME: &str = ".draft";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Store {
    cache: PathBuf,
    vendor: Option<PathBuf>,
}

/// A package whose files on disk were found to be what its author signed.
#[derive(Debug, Clone, PartialEq)]
pub struct Stored {
    pub package: Arc<Package>,
    /// Where its files and its manifest are.
    pub folder: PathBuf,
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
        Store { cache: home.join("cache"), vendor: folder.map(|it| it.join("vendor")) }
    }

    /// If a package's folder is one that a store unpacked: the release, and a store that has it.
    pub fn around(home: &Path, folder: &Path) -> Option<(EventId, Store)> {
        let entry = folder.parent().filter(|entry| entry.join(EVENTS_NAME).exists())?;
        let store = Store { vendor: Some(entry.parent()?.into()), ..Store::new(home, None) };
        Some((id_of(entry)?, store))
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

    /// Unpacks a package, unless it is here and sound. Gives the folder of its files.
    pub fn install(&self, package: &Package) -> Result<PathBuf, FileError> {
        let entry = self.entry(package.release().pin().id);
        self.install_at(&entry, package)?;
        Ok(folder_in(&entry, package.release()))
    }

    /// Whether the `vendor` folder has any release in it.
    pub fn is_vendored(&self) -> bool {
        !self.vendored().is_empty()
    }

    /// Makes these the releases in the `vendor` folder. Whatever else is in it stays.
    pub fn vendor(&self, packages: &[Arc<Package>]) -> Result<(), FileError> {
        let Some(vendor) = &self.vendor else { return Ok(()) };
        let mut stale = self.vendored();
        for package in packages {
            let entry = vendor.join(package.release().pin().id.to_hex());
            self.install_at(&entry, package)?;
            stale.remove(&entry);
            // Otherwise git may change their line ends, and so their hashes.
            let attributes = entry.join(".gitattributes");
            if !attributes.exists() {
                write_text(&attributes, "* -text\n")?;
            }
        }
        stale.iter().try_for_each(|it| fs::remove_dir_all(it).map_err(FileError::at("remove", it)))
    }

    fn vendored(&self) -> BTreeSet<PathBuf> {
        let entries = self.vendor.iter().flat_map(fs::read_dir).flatten().flatten();
        let is_ours = |path: &PathBuf| id_of(path).is_some() && path.join(EVENTS_NAME).exists();
        entries.map(|entry| entry.path()).filter(is_ours).collect()
    }

    fn install_at(&self, entry: &Path, package: &Package) -> Result<(), FileError> {
        let install = || -> io::Result<()> {
            fs::create_dir_all(&self.cache)?;
            let lock = File::create(self.cache.join(".lock"))?;
            lock.lock()?;
            if load(entry, package.release().pin().id).is_ok() {
                return Ok(());
            }
            let draft = entry.with_file_name(DRAFT_NAME);
            remove_if_there(&draft)?;
            let folder = folder_in(&draft, package.release());
            write_read_only(&draft.join(EVENTS_NAME), &events_as_text(package.events()))?;
            for (path, text) in unpacked(package) {
                write_read_only(&folder.join(path), &text)?;
            }
            remove_if_there(entry)?;
            fs::rename(draft, entry)
        };
        install().map_err(FileError::at("write", entry))
    }
}

fn load(entry: &Path, id: EventId) -> Result<Stored, LoadError> {
    if !entry.exists() {
        return Err(LoadError::Missing);
    }
    let verify = || -> Result<Stored, String> {
        let events = read_events(&entry.join(EVENTS_NAME));
        let events = events.map_err(|_| format!("`{EVENTS_NAME}` cannot be read"))?;
        let mut events: BTreeMap<_, _> = events.into_iter().map(|it| (it.id, it)).collect();
        let release = Release::read(events.remove(&id).ok_or("the release is missing")?)?;
        let folder = folder_in(entry, &release);
        let package = Package::assemble(release.into(), &events)?;
        let mut expected = BTreeSet::new();
        for (path, text) in unpacked(&package) {
            let file = folder.join(path);
            let is_as_long = file.metadata().is_ok_and(|it| it.len() == text.len() as u64);
            if !(is_as_long && fs::read(&file).is_ok_and(|bytes| bytes == text.as_bytes())) {
                return Err(format!("`{path}` is not what its author signed"));
            }
            expected.insert(file);
        }
        match stray_file(&folder, &expected) {
            Some(stray) => Err(format!("`{}` is no part of the release", stray.display())),
            None => Ok(Stored { package: package.into(), folder }),
        }
    };
    verify().map_err(|reason| LoadError::Damaged { folder: entry.into(), reason })
}

fn unpacked(package: &Package) -> impl Iterator<Item = (&str, Arc<str>)> {
    let manifest = (MANIFEST_NAME, package.release().manifest().to_string().into());
    package.files().iter().map(|(path, text)| (&**path, text.clone())).chain([manifest])
}

/// Hidden files do not count, since file managers and editors leave them about.
fn stray_file(folder: &Path, expected: &BTreeSet<PathBuf>) -> Option<PathBuf> {
    fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let name = PathBuf::from(entry.file_name());
        match entry.file_type() {
            _ if name.to_string_lossy().starts_with('.') => None,
            Ok(kind) if kind.is_dir() => Some(name.join(stray_file(&entry.path(), expected)?)),
            _ => (!expected.contains(&entry.path())).then_some(name),
        }
    })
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
