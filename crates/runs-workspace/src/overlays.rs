//! Overlays: the texts of an editor's buffers, which take precedence over the files on disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::disk;

#[derive(Default)]
pub(crate) struct Overlays {
    /// Cached by the editor's path, so that a keystroke makes no system call.
    canonical_paths: IndexMap<PathBuf, PathBuf>,
    texts: FxHashMap<PathBuf, Arc<str>>,
}

impl Overlays {
    /// Returns the file's canonical path, and whether it had an overlay before.
    pub(crate) fn set(&mut self, path: &Path, text: Arc<str>) -> (PathBuf, bool) {
        let canonical =
            self.canonical_paths.entry(path.to_owned()).or_insert_with(|| disk::canonical(path));
        (canonical.clone(), self.texts.insert(canonical.clone(), text).is_some())
    }

    /// Returns the file's canonical path.
    pub(crate) fn remove(&mut self, path: &Path) -> PathBuf {
        let canonical =
            self.canonical_paths.get(path).cloned().unwrap_or_else(|| disk::canonical(path));
        self.canonical_paths.retain(|_, other| *other != canonical);
        self.texts.remove(&canonical);
        canonical
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.canonical_paths.keys().map(PathBuf::as_path)
    }

    pub(crate) fn get(&self, canonical: &Path) -> Option<&Arc<str>> {
        self.texts.get(canonical)
    }

    /// The overlay at this canonical path, or else the file's text on disk.
    pub(crate) fn read(&self, canonical: &Path) -> io::Result<Arc<str>> {
        match self.get(canonical) {
            Some(text) => Ok(text.clone()),
            None => disk::read_text(canonical).map(Arc::from),
        }
    }

    /// The same, for a file that must be inside a folder. Both paths are canonical.
    pub(crate) fn read_in(&self, folder: &Path, canonical: &Path) -> io::Result<Arc<str>> {
        disk::check_inside(folder, canonical)?;
        self.read(canonical)
    }
}
