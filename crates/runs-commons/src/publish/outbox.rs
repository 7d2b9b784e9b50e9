//! A write-ahead log of every event that this machine has signed for a package.
//!
//! So a retry sends the same events as the first attempt, and a version stays taken even on a relay
//! that has never seen it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use runs_release::{
    FILE_KIND, FileError, PackageId, VerifiedPackage, npub, read_events, write_events,
};

use crate::pool::Events;

pub(super) struct Outbox {
    pub events: Events,
    path: PathBuf,
    /// Serializes processes that publish the same package.
    _lock: File,
}

impl Outbox {
    pub(super) fn open(home: &Path, package: &PackageId) -> Result<Outbox, FileError> {
        let folder = home.join("published").join(npub(&package.author));
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join(".lock")));
        let lock =
            lock.and_then(|it| it.lock().map(|()| it)).map_err(FileError::at("write", &folder))?;
        let path = folder.join(format!("{}.json", package.prefix));
        // It grows with every version's assets, so any limit would one day stop all publishing.
        let events = if path.exists() { read_events(&path, usize::MAX)? } else { Vec::new() };
        let events = events.into_iter().filter(|event| event.verify().is_ok());
        Ok(Outbox { events: events.map(|event| (event.id, event)).collect(), path, _lock: lock })
    }

    pub(super) fn keep_files(&mut self, package: &VerifiedPackage) -> Result<(), FileError> {
        let parts = package.events().filter(|event| event.kind == FILE_KIND);
        self.events.extend(parts.map(|event| (event.id, event.clone())));
        self.save()
    }

    pub(super) fn save(&self) -> Result<(), FileError> {
        write_events(&self.path, self.events.values())
    }
}
