//! Reading a recording a line at a time, up to where it ends.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::{Header, Line};
use crate::files::text_lines::{Flaw, TextLines};
use crate::files::{FileError, MAX_JSON_BYTES, NOT_UTF8, RECORDING, TOO_LARGE};

pub(super) struct Lines {
    pub path: PathBuf,
    reader: TextLines<BufReader<File>>,
    /// Of the line that was read last, from 1.
    pub number: u64,
    /// Whether the file has ended in the middle of a line.
    pub is_cut_short: bool,
}

impl Lines {
    pub(super) fn open(path: &Path) -> Result<(Lines, Header), FileError> {
        let file = File::open(path).map_err(|error| FileError::new("replay", path, error))?;
        let reader = TextLines::new(BufReader::new(file), MAX_JSON_BYTES);
        let mut lines = Lines { path: path.into(), reader, number: 0, is_cut_short: false };
        let Some(first) = lines.next_json()? else {
            let reason = "it is not a recording, or it is cut short inside its first line";
            return Err(FileError::new("replay", path, reason));
        };
        RECORDING.check(&first).map_err(|reason| FileError::new("replay", path, reason))?;
        let header = serde_json::from_value(first).map_err(|why| lines.damaged(why))?;
        Ok((lines, header))
    }

    pub(super) fn next_line(&mut self) -> Result<Option<Line>, FileError> {
        self.next_json()?.map(serde_json::from_value).transpose().map_err(|why| self.damaged(why))
    }

    /// An error at the line that was read last.
    pub(super) fn error(&self, reason: impl ToString) -> FileError {
        FileError { line: Some(self.number), ..FileError::new("replay", &self.path, reason) }
    }

    pub(super) fn damaged(&self, why: impl std::fmt::Display) -> FileError {
        self.error(format!("the line is damaged: {why}"))
    }

    fn next_json(&mut self) -> Result<Option<Json>, FileError> {
        let line = self.reader.read().map_err(|why| FileError::new("replay", &self.path, why))?;
        let Some(line) = line else { return Ok(None) };
        self.number = line.number;
        let reason = match line.text.as_deref().map(serde_json::from_str) {
            Ok(Ok(value)) => return Ok(Some(value)),
            Ok(Err(why)) => format!("it is not JSON, at column {}", why.column()),
            Err(Flaw::NotUtf8) => NOT_UTF8.into(),
            Err(Flaw::TooLong) => return Err(self.error(TOO_LARGE)),
        };
        self.is_cut_short = !line.is_ended;
        if self.is_cut_short { Ok(None) } else { Err(self.error(reason)) }
    }
}
