//! Saves and recordings, and what their formats share. `docs/history.md` describes both.

mod format;
mod input_lines;
mod recording;
mod save;
mod text_lines;

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

pub use self::format::{RECORDING_FILE, SAVE_FILE};
pub use self::input_lines::{InputLine, InputLines, InputsFile};
pub use self::recording::{LastPart, Mismatch, Replay, ReplayError, ReplayFrom};
pub(crate) use self::recording::{Message, Recorder};
pub use self::save::Save;
pub(crate) use self::save::SaveRef;

pub(crate) const BUFFER_BYTES: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} `{}`{}: {reason}", path.display(), line.map_or(String::new(), |n| format!(", line {n}")))]
pub struct FileError {
    action: &'static str,
    pub path: PathBuf,
    /// From 1.
    pub line: Option<u64>,
    pub reason: String,
}

/// A file's identity, by which one that has replaced it is detected.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct FileVersion {
    path: Arc<Path>,
    length: u64,
    modified: SystemTime,
}

impl FileError {
    fn new(action: &'static str, path: &Path, reason: impl ToString) -> FileError {
        FileError { action, path: path.into(), line: None, reason: reason.to_string() }
    }
}

impl FileVersion {
    fn of(path: &Path, metadata: &Metadata) -> Option<FileVersion> {
        let (path, modified) = (path.canonicalize().ok()?.into(), metadata.modified().ok()?);
        Some(FileVersion { path, length: metadata.len(), modified })
    }

    fn is_at(&self, path: &Path) -> bool {
        path.metadata().ok().and_then(|now| FileVersion::of(path, &now)).as_ref() == Some(self)
    }
}

/// Some editors start a file with a byte order mark, which no parser here expects.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
