//! The line around a byte offset, found by scanning from it. A line ends with LF, CRLF or CR.

use std::ops::Range;

/// The line that an offset is on, without its line ending.
pub fn line_at(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    start..text[offset..].find(['\n', '\r']).map_or(text.len(), |end| offset + end)
}

/// The spaces that start the line that an offset is on.
pub(crate) fn indentation_at(text: &str, offset: usize) -> &str {
    let line = &text[line_at(text, offset)];
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

/// The line ending to use for lines that are added to a text.
pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
