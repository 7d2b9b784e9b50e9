//! File I/O: size-limited reads, atomic writes, and the JSON file format for a list of events.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Event;

const FORMAT: &str = "runs-events";
const VERSION: u64 = 1;

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} `{}`: {reason}", path.display())]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    reason: String,
}

impl FileError {
    /// Returns a closure for `map_err`.
    pub fn at<E: ToString>(action: &'static str, path: &Path) -> impl Fn(E) -> FileError {
        move |cause| FileError { action, path: path.into(), reason: cause.to_string() }
    }
}

#[derive(Serialize, Deserialize)]
struct EventFile<T> {
    format: String,
    version: u64,
    events: Vec<T>,
}

/// As [`read_bytes`], for a UTF-8 file.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    text_of(read_bytes(path, limit)?)
}

/// The text of a file that must be UTF-8.
pub fn text_of(bytes: Vec<u8>) -> io::Result<String> {
    String::from_utf8(bytes)
        .map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "it is not saved as UTF-8"))
}

/// Reads a regular file. A pipe, a device or a file of more than `limit` bytes is not opened.
pub fn read_bytes(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit as u64 {
        let reason = match limit >> 20 {
            0 => format!("it is larger than {} KiB", limit >> 10),
            mebibytes => format!("it is larger than {mebibytes} MiB"),
        };
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
    }
    // Some special files, as in `/proc`, report a length of 0 and never end.
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a file atomically, creating its folder if needed.
pub fn write_text(path: &Path, contents: &str) -> Result<(), FileError> {
    let write = || -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        runs_files::write_atomically(path, contents.as_bytes()).map(drop)
    };
    write().map_err(FileError::at("write", path))
}

/// The events are not verified. A file of more than `limit` bytes is refused.
pub fn read_events(path: &Path, limit: usize) -> Result<Vec<Event>, FileError> {
    let read = || -> io::Result<_> {
        let file: EventFile<Event> = runs_files::json::from_str(&read_text(path, limit)?)?;
        if (&*file.format, file.version) != (FORMAT, VERSION) {
            return Err(io::Error::other("it is in a format that this `runs` does not read"));
        }
        Ok(file.events)
    };
    read().map_err(FileError::at("read", path))
}

pub fn write_events<'a>(
    path: &Path,
    events: impl Iterator<Item = &'a Event>,
) -> Result<(), FileError> {
    write_text(path, &events_as_text(events))
}

pub(crate) fn events_as_text<'a>(events: impl Iterator<Item = &'a Event>) -> String {
    let file = EventFile { format: FORMAT.into(), version: VERSION, events: events.collect() };
    serde_json::to_string(&file).expect("its keys are all strings") + "\n"
}
