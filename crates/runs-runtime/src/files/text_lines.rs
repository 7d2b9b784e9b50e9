//! Lines of text as people save them: with a BOM or without, and ended by LF, CRLF or CR.

use std::io::{self, BufRead};

use super::without_bom;

/// The lines that are not blank. One that is too long is refused without being held.
pub(super) struct TextLines<R> {
    reader: R,
    max_bytes: usize,
    number: u64,
    /// The byte that ended the last line, unless that was refused before its end was read.
    ending: Option<u8>,
}

pub(super) struct TextLine {
    /// From 1.
    pub number: u64,
    pub text: Result<String, LineError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LineError {
    TooLong,
    NotUtf8,
}

impl<R: BufRead> TextLines<R> {
    pub(super) fn new(reader: R, max_bytes: usize) -> TextLines<R> {
        TextLines { reader, max_bytes, number: 0, ending: Some(b'\n') }
    }

    pub(super) fn read(&mut self) -> io::Result<Option<TextLine>> {
        while self.ending.is_none() && self.read_piece(&mut Vec::new())? {}
        loop {
            let (mut bytes, ending_before) = (Vec::new(), self.ending.take());
            while self.ending.is_none()
                && bytes.len() <= self.max_bytes
                && self.read_piece(&mut bytes)?
            {}
            match (ending_before, &bytes[..], self.ending) {
                (_, [], None) => return Ok(None),
                (Some(b'\r'), [], Some(b'\n')) => continue,
                _ => self.number += 1,
            }
            let text = match str::from_utf8(&bytes).map(|it| without_bom(it).trim_end()) {
                _ if bytes.len() > self.max_bytes => Err(LineError::TooLong),
                Err(_) => Err(LineError::NotUtf8),
                Ok("") => continue,
                Ok(text) => Ok(text.to_owned()),
            };
            return Ok(Some(TextLine { number: self.number, text }));
        }
    }

    /// Adds what has come of the line, and says whether anything had. It never waits for what
    /// follows a line's end, since a host sends that only once it has its answer.
    fn read_piece(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        let piece = self.reader.fill_buf()?;
        let end = piece.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        line.extend_from_slice(&piece[..end.unwrap_or(piece.len())]);
        self.ending = end.map(|at| piece[at]);
        let length = end.map_or(piece.len(), |at| at + 1);
        self.reader.consume(length);
        Ok(length > 0)
    }
}
