//! Reading a package's folder, which is the one part of a scan that grows with the package.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use runs_analysis::Diagnostic;
use runs_ir::SourceFile;
use rustc_hash::FxHashSet;

use super::Source;
use crate::disk::{self, MANIFEST_NAME};
use crate::ignores::{Ignored, IgnoredNames};
use crate::listing::Listing;
use crate::overlays::Overlays;

/// What a package's folder held, less any text. It stays true until a file comes or goes.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Contents {
    /// The identities of the folders in which a new file would be a source. The first is its own.
    pub folders: Vec<PathBuf>,
    pub ignored: Vec<Ignored>,
    /// Read only when there is an error to explain.
    pub ignored_names: OnceLock<Vec<IgnoredNames>>,
    /// The identities of its sources, Scores and folders.
    pub(super) members: FxHashSet<PathBuf>,
    /// The path and the identity of each.
    pub(super) scores: Vec<(PathBuf, PathBuf)>,
    pub(super) nested: Vec<PathBuf>,
    pub(super) watched: Vec<PathBuf>,
    pub(super) problems: Vec<Diagnostic>,
}

impl Contents {
    pub(super) fn read(listing: Listing, overlays: &Overlays) -> (Contents, Vec<Source>) {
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
        let (folder, real) = (&folders[0], disk::identity(&folders[0]));
        // The listing follows no links, so below the folder a path is its own identity.
        let identity = |path: &PathBuf| real.join(path.strip_prefix(folder).unwrap_or(path));
        let members = folders.iter().chain(&sources).chain(&scores).map(identity).collect();
        watched.extend(nested.iter().map(|it| it.join(MANIFEST_NAME)));
        let read = |path: PathBuf| {
            let identity = identity(&path);
            let text = overlays.read_in(&real, &identity);
            let text = text.inspect_err(|it| problems.push(disk::unreadable(&path, it))).ok()?;
            Some(Source { identity, file: SourceFile { path, text } })
        };
        let sources = sources.into_iter().filter_map(read).collect();
        let scores = scores.iter().map(|path| (path.clone(), identity(path))).collect();
        let folders = folders.iter().map(identity).collect();
        let ignored_names = OnceLock::new();
        let contents = Contents {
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

    /// The identity of its folder. A lone file has none.
    pub(crate) fn root(&self) -> Option<&Path> {
        self.folders.first().map(PathBuf::as_path)
    }
}
