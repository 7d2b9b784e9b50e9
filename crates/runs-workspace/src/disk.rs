//! Reads files, and canonicalizes paths so that two paths to one file compare equal.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Location};
pub use runs_release::MANIFEST_NAME;
use runs_syntax::MAX_FILE_SIZE;
use runs_text::SourceFile;

/// Whether a file of this name holds RUNS source.
pub fn is_source(path: &Path) -> bool {
    ["runs", "runs-prim", "runs-bundle"].iter().any(|extension| has_extension(path, extension))
}

/// The text of a UTF-8 file. One of more than 16 MiB is refused without being read.
pub fn read_text(path: &Path) -> io::Result<String> {
    runs_release::read_text(path, MAX_FILE_SIZE)
}

/// The same for a file of any kind.
pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    runs_release::read_bytes(path, MAX_FILE_SIZE)
}

/// Fails if a file is outside a folder, or is a link that leads out of it. Both paths are
/// canonical.
pub(crate) fn check_inside(folder: &Path, file: &Path) -> io::Result<()> {
    let target = file.is_symlink().then(|| file.canonicalize().ok()).flatten();
    match target.as_deref().unwrap_or(file).starts_with(folder) {
        true => Ok(()),
        false => Err(io::Error::other("a link leads out of the package")),
    }
}

pub(crate) fn has_manifest(folder: &Path) -> bool {
    folder.join(MANIFEST_NAME).exists()
}

pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// A folder, whether or not it exists, and the visible ones below it.
pub(crate) fn folders_from(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let below = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let below = below.map(|entry| entry.path()).filter(|path| !is_hidden(path));
    [folder.to_owned()].into_iter().chain(below.flat_map(|path| folders_from(&path))).collect()
}

/// Resolves the links in a path's folders. Unlike [`Path::canonicalize`], the path need not exist,
/// and a link to a file is not resolved. A relative path names an unsaved buffer, and is returned
/// as it is.
pub(crate) fn canonical(path: &Path) -> PathBuf {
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
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = short.pop(),
            other => short.push(other),
        }
    }
    let real = canonical(path);
    if !path.exists() || canonical(&short) == real { short } else { real }
}

pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Diagnostic {
    let name = path.file_name().unwrap_or_default().display();
    let is_too_large = cause.kind() == io::ErrorKind::FileTooLarge;
    let code = if is_too_large { Code::LimitExceeded } else { Code::UnreadableFile };
    Diagnostic::new(code, file_start(path), format!("`{name}` cannot be read: {cause}"))
}

/// A location for a diagnostic about a file whose text is not loaded.
pub(crate) fn file_start(path: &Path) -> Location {
    Location { file: Arc::new(SourceFile { path: path.to_owned(), text: "".into() }), range: 0..0 }
}
