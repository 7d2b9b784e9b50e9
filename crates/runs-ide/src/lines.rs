//! Lines of a text, however they end.

use std::ops::Range;

/// The line that an offset is on, without its end.
pub(crate) fn line_at(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    start..text[offset..].find(['\n', '\r']).map_or(text.len(), |end| offset + end)
}

/// The spaces that start the line that an offset is on.
pub(crate) fn indentation_at(text: &str, offset: usize) -> &str {
    let line = &text[line_at(text, offset)];
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

/// The line end that the text uses.
pub(crate) fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
