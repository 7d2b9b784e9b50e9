//! Saves and recordings, and what their formats share. `docs/history.md` describes both.

mod input_lines;
mod recording;
mod save;
mod text_lines;

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

pub use self::input_lines::{InputLine, InputLines, InputsFile};
pub use self::recording::{Mismatch, Replay, ReplayError, ReplayFrom};
pub(crate) use self::recording::{Note, Recorder};
pub use self::save::Save;
pub(crate) use self::save::Types;

/// The largest save, and the longest line of a recording.
const MAX_JSON_BYTES: usize = 64 << 20;
const TOO_LARGE: &str = "it is larger than 64 MiB";
const NOT_UTF8: &str = "it is not UTF-8";

const SAVE: Format = Format { name: "runs-save", noun: "save", version: 1 };
const RECORDING: Format = Format { name: "runs-recording", noun: "recording", version: 1 };

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} `{}`{}: {reason}", path.display(), line.map_or(String::new(), |n| format!(", line {n}")))]
pub struct FileError {
    action: &'static str,
    pub path: PathBuf,
    /// From 1.
    pub line: Option<u64>,
    pub reason: String,
}

struct Format {
    name: &'static str,
    noun: &'static str,
    /// The newest, which is the one written. Every earlier one must stay readable.
    version: u64,
}

impl FileError {
    fn new(action: &'static str, path: &Path, reason: impl ToString) -> FileError {
        FileError { action, path: path.into(), line: None, reason: reason.to_string() }
    }
}

impl Format {
    /// Checks what a file's first object says that it is, before anything else in it is trusted.
    fn check(&self, object: &Json) -> Result<(), String> {
        let noun = self.noun;
        if object["format"] != self.name {
            return Err(match [SAVE, RECORDING].iter().find(|it| object["format"] == it.name) {
                Some(other) => format!("it is a {}, not a {noun}", other.noun),
                None => format!("it is not a RUNS {noun}"),
            });
        }
        match object["version"].as_u64() {
            Some(version) if version > self.version => Err(format!(
                "it is a {noun} of version {version}, and this `runs` reads up to version {}; update `runs`",
                self.version
            )),
            Some(1..) => Ok(()),
            _ => Err("its `version` is not a whole number from 1 up".into()),
        }
    }
}

/// One line of JSON, unless it would be too long to read back.
fn to_line(value: &impl serde::Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    if line.len() > MAX_JSON_BYTES {
        return Err(io::Error::other("the state would take more than 64 MiB as JSON"));
    }
    Ok(line)
}

/// Some editors start a file with a byte order mark, which no parser here expects.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
