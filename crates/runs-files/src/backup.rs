//! Keeping a file that is replaced, as a numbered backup: `level.json.~1~`, `level.json.~2~`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use crate::Draft;

/// What was at a path before, under its new name beside it.
#[derive(Debug, Clone)]
pub struct Backup {
    pub path: PathBuf,
    original: PathBuf,
}

impl Draft {
    /// As [`Draft::commit`], but what the path held is kept, unless it was empty.
    pub fn commit_with_backup(self) -> io::Result<(File, Option<Backup>)> {
        let backup = Backup::unless_empty(&self.target)?;
        Ok((self.commit()?, backup))
    }
}

impl Backup {
    /// Keeps the file that is about to be replaced, if there is one with anything in it.
    pub fn unless_empty(original: &Path) -> io::Result<Option<Backup>> {
        let has_contents = original.metadata().is_ok_and(|old| old.is_file() && old.len() > 0);
        has_contents.then(|| Backup::of(original)).transpose()
    }

    /// Removes it if the file that took its place is identical, or else gives its path.
    pub fn unless_same(self) -> io::Result<Option<PathBuf>> {
        match have_same_contents(&self.path, &self.original)? {
            true => fs::remove_file(&self.path).map(|()| None),
            false => Ok(Some(self.path)),
        }
    }

    /// A copy, so that the path is never without its file.
    fn of(original: &Path) -> io::Result<Backup> {
        let folder = original.parent().expect("a file is in a folder");
        let mut copy = tempfile::NamedTempFile::new_in(folder)?;
        fs::copy(original, copy.path())?;
        copy.as_file().sync_all()?;
        let name = original.file_name().expect("a file has a name");
        let prefix = format!("{}.~", name.display());
        let numbers = fs::read_dir(folder)?.flatten().filter_map(|entry| {
            let name = entry.file_name();
            name.to_string_lossy().strip_prefix(&prefix)?.strip_suffix('~')?.parse::<u32>().ok()
        });
        // The highest number is always the latest, even after earlier ones have been removed.
        let mut number = numbers.max().map_or(0, u64::from);
        loop {
            number += 1;
            let path = original.with_added_extension(format!("~{number}~"));
            match copy.persist_noclobber(&path) {
                Ok(_) => return Ok(Backup { path, original: original.into() }),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    copy = taken.file;
                }
                Err(failure) => return Err(failure.error),
            }
        }
    }
}

fn have_same_contents(one: &Path, other: &Path) -> io::Result<bool> {
    let (mut one, mut other) =
        (BufReader::new(File::open(one)?), BufReader::new(File::open(other)?));
    loop {
        let (these, those) = (one.fill_buf()?, other.fill_buf()?);
        let length = these.len().min(those.len());
        if length == 0 || these[..length] != those[..length] {
            return Ok(these.is_empty() && those.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}
