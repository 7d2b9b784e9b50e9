//! Reading a recording a line at a time, up to where it ends.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::{Header, Line};
use crate::files::{FileError, MAX_JSON_BYTES, RECORDING, TOO_LARGE, without_bom};

pub(super) struct Lines {
    pub path: PathBuf,
    reader: BufReader<File>,
    /// Of the line that was read last, from 1.
    pub number: u64,
    /// Whether the file has ended in the middle of a line.
    pub is_cut_short: bool,
}

impl Lines {
    pub(super) fn open(path: &Path) -> Result<(Lines, Header), FileError> {
        let file = File::open(path).map_err(|error| FileError::new("replay", path, error))?;
        let reader = BufReader::new(file);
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
        let mut bytes = Vec::new();
        while !self.is_cut_short {
            bytes.clear();
            self.number += 1;
            let mut capped = self.reader.by_ref().take(MAX_JSON_BYTES as u64 + 1);
            match capped.read_until(b'\n', &mut bytes).map_err(|error| self.error(error))? {
                0 => break,
                1..=MAX_JSON_BYTES => {}
                _ => return Err(self.error(TOO_LARGE)),
            }
            let text = without_bom(&bytes).trim_ascii_end();
            match serde_json::from_slice(text) {
                Ok(value) => return Ok(Some(value)),
                Err(_) if text.is_empty() => {}
                Err(_) if !bytes.ends_with(b"\n") => self.is_cut_short = true,
                Err(why) => {
                    return Err(self.error(format!("it is not JSON, at column {}", why.column())));
                }
            }
        }
        Ok(None)
    }
}
