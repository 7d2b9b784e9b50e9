//! The rule for every path that a user names as an output: it replaces only a file of its own kind
//! that `runs` wrote.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Draft;

/// A kind of file that `runs` writes.
#[derive(Debug, Clone, Copy)]
pub struct Kind {
    /// Such as "save" or "C header".
    pub noun: &'static str,
    /// Whether `runs` wrote the file, which is not empty, as one of this kind.
    pub recognizes: fn(&mut File) -> io::Result<bool>,
}

/// A path that may be written. Its errors give a reason, and leave the path for the caller to name.
#[derive(Debug, Clone)]
pub struct Output {
    path: PathBuf,
    kind: Kind,
}

impl Output {
    /// Finds out, before any work is done, whether the path can and may be written.
    pub fn new(path: &Path, kind: Kind) -> io::Result<Output> {
        let output = Output { path: path.into(), kind };
        output.draft()?;
        Ok(output)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path has its old contents or all of the new, whatever happens.
    pub fn write(&self, contents: &[u8]) -> io::Result<File> {
        let draft = self.draft()?;
        draft.file().write_all(contents)?;
        draft.commit()
    }

    /// Checks the rule again, since another file may have come in the meantime.
    pub fn draft(&self) -> io::Result<Draft> {
        if let Some(reason) = self.reason_to_refuse()? {
            return Err(io::Error::other(reason));
        }
        Draft::new(&self.path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
            io::ErrorKind::PermissionDenied => io::Error::other("its folder may not be written"),
            _ => error,
        })
    }

    fn reason_to_refuse(&self) -> io::Result<Option<String>> {
        let old = match self.path.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            old => old?,
        };
        let Kind { noun, recognizes } = self.kind;
        Ok(if old.is_dir() {
            Some("it is a folder".into())
        } else if !old.is_file() {
            Some("it is not an ordinary file".into())
        } else if old.permissions().readonly() {
            Some("it is read-only".into())
        } else if old.len() > 0 && !recognizes(&mut File::open(&self.path)?)? {
            Some(format!(
                "that would replace a file that is not a {noun} written by `runs`; choose another \
                 name, or remove that file"
            ))
        } else {
            None
        })
    }
}
