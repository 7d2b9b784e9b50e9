//! The texts that an editor holds, which stand in for what is on disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::disk;

#[derive(Default)]
pub(crate) struct Overlays {
    /// From the editor's spelling, so that a keystroke need not ask the disk.
    identities: IndexMap<PathBuf, PathBuf>,
    texts: FxHashMap<PathBuf, Arc<str>>,
}

impl Overlays {
    /// Gives the file's identity, and whether the editor held it before.
    pub(crate) fn set(&mut self, path: &Path, text: Arc<str>) -> (PathBuf, bool) {
        let identity =
            self.identities.entry(path.to_owned()).or_insert_with(|| disk::identity(path));
        (identity.clone(), self.texts.insert(identity.clone(), text).is_some())
    }

    /// Gives the file's identity.
    pub(crate) fn remove(&mut self, path: &Path) -> PathBuf {
        let identity = self.identities.get(path).cloned().unwrap_or_else(|| disk::identity(path));
        self.identities.retain(|_, other| *other != identity);
        self.texts.remove(&identity);
        identity
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.identities.keys().map(PathBuf::as_path)
    }

    /// The editor's text of the file with this identity, or else the disk's.
    pub(crate) fn read(&self, identity: &Path) -> io::Result<Arc<str>> {
        match self.texts.get(identity) {
            Some(text) => Ok(text.clone()),
            None => disk::read_text(identity).map(Arc::from),
        }
    }

    /// The same, for a file that must lie in the folder with this identity.
    pub(crate) fn read_in(&self, folder: &Path, identity: &Path) -> io::Result<Arc<str>> {
        disk::confine(folder, identity)?;
        self.read(identity)
    }
}
