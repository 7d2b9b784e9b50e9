//! Atomic file replacement: write a temporary file beside the target, sync it, and rename it.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As in Linux.
const MAX_LINKS_FOLLOWED: usize = 40;

/// The new contents of a path. Dropping it leaves the path as it was.
pub struct Draft {
    pub(crate) file: NamedTempFile,
    pub(crate) target: PathBuf,
}

/// The path has its old contents or all of the new, whatever happens. The file stays open at its end.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<File> {
    let draft = Draft::new(path)?;
    draft.file().write_all(contents)?;
    draft.commit()
}

impl Draft {
    pub(crate) fn new(path: &Path) -> io::Result<Draft> {
        // A link stays a link, even if its target does not exist yet.
        let target = path.canonicalize().or_else(|_| follow_links(path))?;
        let folder = target.parent().filter(|_| target.is_file() || !target.exists());
        let folder = folder.ok_or_else(|| io::Error::other("it is not an ordinary file"))?;
        let file = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        if let Ok(old) = target.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Draft { file, target })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Puts it in the path's place. The file stays open at its end.
    pub fn commit(self) -> io::Result<File> {
        self.file().sync_all()?;
        Ok(self.file.persist(&self.target)?)
    }
}

/// The absolute path that a chain of symbolic links ends at, which need not exist.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS_FOLLOWED {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("it is a loop of symbolic links"))
}
