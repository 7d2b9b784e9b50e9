//! What is below a folder, less what is ignored, hidden or in a nested package.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use runs_analysis::Diagnostic;
use runs_maps::is_score;

use crate::disk;

pub(crate) const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];
/// Each line of an ignore file becomes a regular expression.
const MAX_IGNORE_BYTES: usize = 128 << 10;

/// All is sorted.
#[derive(Default)]
pub(crate) struct Listing {
    pub sources: Vec<PathBuf>,
    pub scores: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    /// The first is the folder itself.
    pub folders: Vec<PathBuf>,
    pub packages: Vec<PathBuf>,
    /// The sources and Scores that are links, and the ignore files above the folder.
    pub watched: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
}

/// Why a folder was not entered.
enum Barrier {
    Package(PathBuf),
    Problem(Box<Diagnostic>),
}

impl Listing {
    pub(crate) fn of(root: &Path) -> Listing {
        let mut listing = Listing { folders: vec![root.into()], ..Listing::default() };
        listing.watched.extend(disk::identity(root).ancestors().flat_map(ignore_files));
        listing.problems.extend(listing.watched.iter().filter_map(|it| unusable(it)));
        if listing.problems.is_empty() {
            listing.walk(root);
        }
        listing
    }

    fn walk(&mut self, root: &Path) {
        let (met, barriers) = mpsc::channel();
        // The user's own git settings are left out: a package has the same sources for everyone.
        let walk = ignore::WalkBuilder::new(root)
            .require_git(false)
            .git_global(false)
            .git_exclude(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| barrier(entry).map(|it| met.send(it)).is_none())
            .build();
        for entry in walk {
            match entry {
                Ok(entry) if entry.depth() == 0 => {}
                Ok(entry) if is_folder(&entry) => self.folders.push(entry.into_path()),
                Ok(entry) => self.add_file(entry),
                Err(error) => {
                    let folder = self.folders.last().map_or(root, PathBuf::as_path);
                    self.problems.extend(error.io_error().map(|it| disk::unreadable(folder, it)));
                }
            }
        }
        for barrier in barriers.try_iter() {
            match barrier {
                Barrier::Package(folder) => self.packages.push(folder),
                Barrier::Problem(problem) => self.problems.push(*problem),
            }
        }
    }

    fn add_file(&mut self, entry: ignore::DirEntry) {
        let list = match entry.path() {
            path if disk::is_source(path) => &mut self.sources,
            path if is_score(path) => &mut self.scores,
            _ => return self.others.push(entry.into_path()),
        };
        self.watched.extend(entry.path_is_symlink().then(|| entry.path().into()));
        list.push(entry.into_path());
    }
}

fn barrier(entry: &ignore::DirEntry) -> Option<Barrier> {
    let folder = is_folder(entry).then(|| entry.path())?;
    if disk::has_manifest(folder) {
        return Some(Barrier::Package(folder.into()));
    }
    ignore_files(folder).find_map(|it| unusable(&it)).map(|it| Barrier::Problem(it.into()))
}

fn ignore_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    IGNORE_FILES.into_iter().map(|name| folder.join(name)).filter(|it| it.exists())
}

/// The walk reads any ignore file to its end, and a pipe or a device may have none.
fn unusable(ignore_file: &Path) -> Option<Diagnostic> {
    let cause = match runs_release::read_text(ignore_file, MAX_IGNORE_BYTES) {
        Ok(text) if text.is_empty() && ignore_file.is_symlink() => {
            io::Error::other("it is a link to a file with no length")
        }
        Err(cause)
            if matches!(cause.kind(), io::ErrorKind::Other | io::ErrorKind::FileTooLarge) =>
        {
            cause
        }
        _ => return None,
    };
    Some(disk::unreadable(ignore_file, &cause))
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
