//! Reads a package's folder. It is the only part of a scan whose cost grows with the package, so
//! the result is reused while no file is added or removed.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use runs_analysis::Diagnostic;
use runs_text::SourceFile;
use rustc_hash::FxHashSet;

use super::ScannedFile;
use crate::disk::{self, MANIFEST_NAME};
use crate::ignores::{Ignored, IgnoredNames};
use crate::listing::Listing;
use crate::overlays::Overlays;

/// The files in a package's folder, without their texts.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct FolderContents {
    /// The canonical paths of the folders in which a new file would be a source, the package's own
    /// first.
    pub folders: Vec<PathBuf>,
    pub ignored: Vec<Ignored>,
    /// Read only when there is an error to explain.
    pub ignored_names: OnceLock<Vec<IgnoredNames>>,
    /// The canonical paths of its sources, Scores and folders.
    pub(super) members: FxHashSet<PathBuf>,
    /// Each one's path as given, and its canonical path.
    pub(super) scores: Vec<(PathBuf, PathBuf)>,
    pub(super) nested: Vec<PathBuf>,
    pub(super) watched: Vec<PathBuf>,
    pub(super) problems: Vec<Diagnostic>,
}

impl FolderContents {
    pub(super) fn read(
        listing: Listing,
        overlays: &Overlays,
    ) -> (FolderContents, Vec<ScannedFile>) {
        let Listing {
            sources,
            scores,
            folders,
            packages: nested,
            ignored,
            mut watched,
            mut problems,
            ..
        } = listing;
        let (folder, real) = (&folders[0], disk::canonical(&folders[0]));
        // The listing follows no links, so only the folder itself needs resolving.
        let canonical = |path: &PathBuf| real.join(path.strip_prefix(folder).unwrap_or(path));
        let members = folders.iter().chain(&sources).chain(&scores).map(canonical).collect();
        watched.extend(nested.iter().map(|it| it.join(MANIFEST_NAME)));
        let read = |path: PathBuf| {
            let canonical = canonical(&path);
            let text = overlays.read_in(&real, &canonical);
            let text = text.inspect_err(|it| problems.push(disk::unreadable(&path, it))).ok()?;
            Some(ScannedFile { canonical, file: SourceFile { path, text } })
        };
        let sources = sources.into_iter().filter_map(read).collect();
        let scores = scores.iter().map(|path| (path.clone(), canonical(path))).collect();
        let folders = folders.iter().map(canonical).collect();
        let ignored_names = OnceLock::new();
        let contents = FolderContents {
            folders,
            ignored,
            ignored_names,
            members,
            scores,
            nested,
            watched,
            problems,
        };
        (contents, sources)
    }

    /// The canonical path of its folder. A single-file package has none.
    pub(crate) fn root(&self) -> Option<&Path> {
        self.folders.first().map(PathBuf::as_path)
    }
}
