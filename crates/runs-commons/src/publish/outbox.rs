//! Every event that this machine has signed for a package, written down before it is sent.
//!
//! So a second try sends the same events as the first, and a version stays taken even on a relay
//! that has never heard of it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use runs_release::{FILE_KIND, FileError, Package, PackageId, npub, read_events, write_events};

use crate::relays::Events;

pub(super) struct Outbox {
    pub events: Events,
    path: PathBuf,
    /// Two publishers of one package take turns.
    _lock: File,
}

impl Outbox {
    pub(super) fn open(home: &Path, package: &PackageId) -> Result<Outbox, FileError> {
        let folder = home.join("published").join(npub(&package.author));
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(".lock")));
        let lock =
            lock.and_then(|it| it.lock().map(|()| it)).map_err(FileError::at("write", &folder))?;
        let path = folder.join(format!("{}.json", package.prefix));
        let events = if path.exists() { read_events(&path)? } else { Vec::new() };
        let events = events.into_iter().filter(|event| event.verify().is_ok());
        Ok(Outbox { events: events.map(|event| (event.id, event)).collect(), path, _lock: lock })
    }

    pub(super) fn keep_files(&mut self, package: &Package) -> Result<(), FileError> {
        let parts = package.events().filter(|event| event.kind == FILE_KIND);
        self.events.extend(parts.map(|event| (event.id, event.clone())));
        self.save()
    }

    pub(super) fn save(&self) -> Result<(), FileError> {
        write_events(&self.path, self.events.values())
    }
}
