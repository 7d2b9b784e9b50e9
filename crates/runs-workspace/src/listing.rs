//! Walks a package's folder and sorts its files by kind, skipping what is ignored, hidden or in a
//! nested package.

use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use runs_analysis::Diagnostic;
use runs_maps::is_score;
use runs_release::Store;
use tracing::debug;

use crate::ignores::{Ignored, Rules};
use crate::{disk, unsupported};

/// The result of a walk. Each folder's children are visited in order of their names.
#[derive(Default)]
pub(crate) struct Listing {
    pub sources: Vec<PathBuf>,
    pub scores: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    /// The first is the folder itself.
    pub folders: Vec<PathBuf>,
    pub packages: Vec<PathBuf>,
    /// The sources, Scores and folders that are ignored.
    pub ignored: Vec<Ignored>,
    /// More paths to watch: sources and Scores that are links, and the files that ignore rules
    /// depend on.
    pub watched: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
    /// The folder's canonical path.
    real: PathBuf,
}

impl Listing {
    pub(crate) fn of(root: &Path) -> Listing {
        let real = disk::canonical(root);
        let mut listing =
            Listing { folders: vec![root.into()], real: real.clone(), ..Listing::default() };
        match Rules::for_package(&real, &mut listing.watched) {
            Ok(rules) => {
                listing.walk(root, &real, &rules);
                listing.watched.extend(rules.consulted_index());
            }
            Err(problem) => listing.problems.push(*problem),
        }
        let Listing { sources, scores, packages, others, problems, .. } = &mut listing;
        let has_nothing_else = sources.is_empty() && scores.is_empty() && packages.is_empty();
        problems
            .extend(others.iter().filter_map(|it| unsupported::in_folder(it, has_nothing_else)));
        listing
    }

    /// `real` is the folder's canonical path. Links to folders are not followed.
    fn walk(&mut self, folder: &Path, real: &Path, rules: &Rules) {
        let entries = visible_entries(folder)
            .inspect_err(|cause| self.problems.push(disk::unreadable(folder, cause)));
        for entry in entries.unwrap_or_default() {
            let (path, real) = (entry.path(), real.join(entry.file_name()));
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if let Some(rule) = rules.rule_ignoring(&real, is_folder) {
                if is_folder || disk::is_source(&path) || is_score(&path) {
                    let ignored = Ignored { path: real, rule, package: self.real.clone() };
                    debug!("{ignored}");
                    self.ignored.push(ignored);
                }
            } else if !is_folder {
                self.add_file(&entry);
            } else if disk::has_manifest(&path) || Store::is_unpacked(&path) {
                self.packages.push(path);
            } else {
                match rules.enter(&real) {
                    Ok(rules) => {
                        self.folders.push(path.clone());
                        self.walk(&path, &real, &rules);
                    }
                    Err(problem) => self.problems.push(*problem),
                }
            }
        }
    }

    fn add_file(&mut self, entry: &DirEntry) {
        let path = entry.path();
        let list = match &path {
            path if disk::is_source(path) => &mut self.sources,
            path if is_score(path) => &mut self.scores,
            _ => return self.others.push(path),
        };
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        self.watched.extend(is_link.then(|| path.clone()));
        list.push(path);
    }
}

/// In order of their names.
pub(crate) fn visible_entries(folder: &Path) -> io::Result<Vec<DirEntry>> {
    let mut entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !disk::is_hidden(entry.file_name().as_ref()));
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok(entries)
}
