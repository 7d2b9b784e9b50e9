//! Reading a recording a line at a time, up to where it ends. No line is held as text, since one
//! may have a whole save in it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::error::Category;

use super::{Header, Line};
use crate::files::format::{self, NOT_UTF8};
use crate::files::{BUFFER_BYTES, FileError};

/// How much may follow the damage in a last line that is only cut short, as zeros do after a crash.
const MAX_DAMAGED_BYTES: u64 = 64 << 20;

pub(super) struct Lines {
    pub path: PathBuf,
    reader: BufReader<File>,
    /// The format's, as the header gives it.
    pub version: u64,
    /// Of the line that was read last, from 1.
    pub number: u64,
    /// Whether the file has ended in the middle of a line.
    pub is_cut_short: bool,
}

impl Lines {
    pub(super) fn open(path: &Path) -> Result<(Lines, Header), FileError> {
        let error = |reason: &dyn ToString| FileError::new("replay", path, reason.to_string());
        let file = File::open(path).map_err(|why| error(&why))?;
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file);
        if !format::skip_bom(&mut reader).map_err(|why| error(&why))? {
            return Err(error(&NOT_UTF8));
        }
        let mut lines =
            Lines { path: path.into(), reader, version: 0, number: 1, is_cut_short: false };
        let header = lines.next_value("")?;
        let cut_short = "it is not a recording, or it is cut short inside its first line";
        let header: Header = header.ok_or_else(|| error(&cut_short))?;
        Ok((Lines { version: header.version, ..lines }, header))
    }

    pub(super) fn next_line(&mut self) -> Result<Option<Line>, FileError> {
        self.next_value("the line is damaged: ")
    }

    /// An error at the line that was read last.
    pub(super) fn error(&self, reason: impl ToString) -> FileError {
        FileError { line: Some(self.number), ..FileError::new("replay", &self.path, reason) }
    }

    /// `type_error_prefix` starts the error for JSON that is not a `T`.
    fn next_value<T: DeserializeOwned>(
        &mut self,
        type_error_prefix: &str,
    ) -> Result<Option<T>, FileError> {
        if !self.skip_blank_lines().map_err(|why| self.error(why))? {
            return Ok(None);
        }
        let mut input = format::deserializer(BufReader::new(RestOfLine(&mut self.reader)));
        let why = match T::deserialize(&mut input).and_then(|it| input.end().map(|()| it)) {
            Ok(value) => return Ok(Some(value)),
            Err(why) => why,
        };
        let reason = match why.classify() {
            Category::Io => why.to_string(),
            Category::Data => format!("{type_error_prefix}{}", format::without_position(&why)),
            Category::Syntax | Category::Eof => {
                self.is_cut_short = !self.skip_line().map_err(|why| self.error(why))?;
                format!("it is not JSON, at column {}", why.column())
            }
        };
        if self.is_cut_short { Ok(None) } else { Err(self.error(reason)) }
    }

    /// Says whether anything follows. LF, CRLF and CR each end a line.
    fn skip_blank_lines(&mut self) -> io::Result<bool> {
        let (mut number, mut last) = (self.number, 0);
        while let Some(&byte) = self.reader.fill_buf()?.first() {
            if !byte.is_ascii_whitespace() {
                self.number = number;
                return Ok(true);
            }
            number += u64::from(byte == b'\r' || (byte == b'\n' && last != b'\r'));
            last = byte;
            self.reader.consume(1);
        }
        Ok(false)
    }

    /// Says whether the line has an end. One that goes on and on counts as having one, so that a
    /// device with no end is refused.
    fn skip_line(&mut self) -> io::Result<bool> {
        io::copy(&mut RestOfLine(&mut self.reader).take(MAX_DAMAGED_BYTES), &mut io::sink())?;
        Ok(!self.reader.fill_buf()?.is_empty())
    }
}

/// Reads up to the end of the line, and leaves that.
struct RestOfLine<'a>(&'a mut BufReader<File>);

impl Read for RestOfLine<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.fill_buf()?;
        let line =
            bytes.iter().take(buffer.len()).take_while(|byte| !matches!(byte, b'\r' | b'\n'));
        let length = line.count();
        buffer[..length].copy_from_slice(&bytes[..length]);
        self.0.consume(length);
        Ok(length)
    }
}
