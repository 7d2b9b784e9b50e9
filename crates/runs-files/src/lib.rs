//! Writing a file so that a crash loses nothing. Every stored format is written this way.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// The path has its old contents or all of the new, whatever happens. The file stays open at its end.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<File> {
    // A link stays a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().filter(|_| path.is_file() || !path.exists());
    let folder = folder.ok_or_else(|| io::Error::other("it is not an ordinary file"))?;
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(&path)?)
}
