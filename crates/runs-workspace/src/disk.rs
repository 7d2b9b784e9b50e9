//! Reading files, listing folders, and telling whether two paths are one.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::{fs, io};

use runs_analysis::{Code, Diagnostic, Location};
use runs_ir::SourceFile;
use runs_maps::is_score;
pub use runs_release::MANIFEST_NAME;
use runs_syntax::MAX_FILE_SIZE;

/// Whether a file of this name holds RUNS source.
pub fn is_source(path: &Path) -> bool {
    ["runs", "runs-prim", "runs-bundle"].iter().any(|extension| has_extension(path, extension))
}

/// The text of a UTF-8 file. One of more than 16 MiB is refused without being read.
pub fn read_text(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_SIZE as u64 {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 16 MiB"));
    }
    fs::read_to_string(path)
}

/// What is below a folder, less what is ignored, hidden or in a nested package. All is sorted.
#[derive(Default)]
pub(crate) struct Listing {
    pub sources: Vec<PathBuf>,
    pub scores: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    /// The first is the folder itself.
    pub folders: Vec<PathBuf>,
    pub packages: Vec<PathBuf>,
    pub problems: Vec<Diagnostic>,
}

pub(crate) fn list(root: &Path) -> Listing {
    let (found_package, packages) = mpsc::channel();
    // The user's own git settings are left out: a package has the same sources for everyone.
    let walk = ignore::WalkBuilder::new(root)
        .require_git(false)
        .git_global(false)
        .git_exclude(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| {
            let is_package = is_folder(entry) && has_manifest(entry.path());
            !(is_package && found_package.send(entry.path().to_owned()).is_ok())
        })
        .build();
    let mut listing = Listing::default();
    for entry in walk {
        match entry {
            Ok(entry) if entry.depth() == 0 || is_folder(&entry) => {
                listing.folders.push(entry.into_path());
            }
            Ok(entry) if is_source(entry.path()) => listing.sources.push(entry.into_path()),
            Ok(entry) if is_score(entry.path()) => listing.scores.push(entry.into_path()),
            Ok(entry) => listing.others.push(entry.into_path()),
            Err(error) => {
                let folder = listing.folders.last().map_or(root, PathBuf::as_path);
                listing.problems.extend(error.io_error().map(|cause| unreadable(folder, cause)));
            }
        }
    }
    listing.packages = packages.try_iter().collect();
    listing
}

pub(crate) fn has_manifest(folder: &Path) -> bool {
    folder.join(MANIFEST_NAME).exists()
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// The same for every spelling of a path, whether or not it exists. A link to a file is a file of
/// its own. A relative path names an editor's buffer, and is only itself.
pub(crate) fn identity(path: &Path) -> PathBuf {
    if path.is_relative() {
        return path.to_owned();
    }
    let in_folder = |folder: &Path| {
        let real = folder.canonicalize().ok().filter(|real| real.is_dir())?;
        Some(real.components().chain(path.strip_prefix(folder).ok()?.components()).collect())
    };
    path.ancestors().find_map(in_folder).unwrap_or_else(|| path.to_owned())
}

/// An absolute path with no `..` in it. Links stay as written unless a `..` goes through one.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = short.pop(),
            other => short.push(other),
        }
    }
    let real = identity(path);
    if !path.exists() || identity(&short) == real { short } else { real }
}

pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Diagnostic {
    let name = path.file_name().unwrap_or_default().display();
    let (code, cause) = match cause.kind() {
        io::ErrorKind::FileTooLarge => (Code::LimitExceeded, cause.to_string()),
        io::ErrorKind::InvalidData => (Code::UnreadableFile, "it is not saved as UTF-8".into()),
        _ => (Code::UnreadableFile, cause.to_string()),
    };
    Diagnostic::new(code, start_of(path), format!("`{name}` cannot be read: {cause}"))
}

/// Where to report on a file whose text is not at hand.
pub(crate) fn start_of(path: &Path) -> Location {
    Location { file: Arc::new(SourceFile { path: path.to_owned(), text: "".into() }), range: 0..0 }
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
