//! Conversion between byte offsets and lines and columns, by binary search over the starts of
//! lines and over the characters that are not ASCII.
//!
//! A line ends with LF, CRLF or CR. A [`LineColumn`] counts from 1, as messages do. All other lines
//! and columns count from 0, as protocols do. Arguments that are out of range are clamped.

use std::ops::Range;
use std::sync::Arc;

use crate::SourceFile;

/// A location for people to read. Both count from 1, and a column counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

/// The code unit that a column counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnUnit {
    Utf8,
    Utf16,
    /// Characters.
    Utf32,
}

/// Where each line of a text starts. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct LineIndex {
    text: Arc<str>,
    starts: Arc<[usize]>,
    wide_chars: Arc<[WideChar]>,
}

/// A character that is not ASCII.
#[derive(Debug, Clone, Copy, Default)]
struct WideChar {
    /// The offset just after it.
    end: usize,
    /// How many units of each kind the text has up to there.
    utf16_end: usize,
    utf32_end: usize,
}

impl SourceFile {
    /// Where a byte offset is. This reads the whole file.
    pub fn position(&self, offset: usize) -> LineColumn {
        LineIndex::of(self).position(offset)
    }
}

impl LineIndex {
    pub fn of(file: &SourceFile) -> LineIndex {
        LineIndex::new(file.text.clone())
    }

    /// A byte order mark takes no column, since editors hide it.
    pub fn new(text: Arc<str>) -> LineIndex {
        let bom = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        LineIndex::starting_at(text, bom)
    }

    /// For an editor's buffer, in which a byte order mark is a character like any other.
    pub fn counting_bom(text: Arc<str>) -> LineIndex {
        LineIndex::starting_at(text, 0)
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// At least 1. A final line ending is followed by an empty line.
    pub fn line_count(&self) -> usize {
        self.starts.len()
    }

    /// The line that an offset is in.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// The bytes of a line, without its line ending. Past the last line, it is the text's end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let (start, next) = (self.line_start(line), self.line_start(line.saturating_add(1)));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    /// The text of a line, without its line ending.
    pub fn line_text(&self, line: usize) -> &str {
        &self.text[self.line_range(line)]
    }

    /// The bytes of the line that an offset is in, with its line ending.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let line = self.line_of(offset);
        self.line_start(line)..self.line_start(line + 1)
    }

    /// An offset inside a character means that character's start.
    pub fn line_and_column(&self, offset: usize, unit: ColumnUnit) -> (usize, usize) {
        let line = self.line_of(offset);
        let Range { start, end } = self.line_range(line);
        let offset = self.text.floor_char_boundary(offset).clamp(start, end);
        (line, self.units_before(offset, unit) - self.units_before(start, unit))
    }

    /// A column past the end of its line means that end, and one inside a character its start.
    pub fn offset(&self, line: usize, column: usize, unit: ColumnUnit) -> usize {
        let Range { start, end } = self.line_range(line);
        let units = self.units_before(start, unit) + column.min(end - start);
        let last = self.last_wide_char(|it| it.end_in(unit) <= units);
        self.text.floor_char_boundary(last.end + (units - last.end_in(unit))).min(end)
    }

    pub fn position(&self, offset: usize) -> LineColumn {
        let offset = self.text.ceil_char_boundary(offset);
        let (line, column) = self.line_and_column(offset, ColumnUnit::Utf32);
        LineColumn { line: line as u32 + 1, column: column as u32 + 1 }
    }

    fn starting_at(text: Arc<str>, first: usize) -> LineIndex {
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let starts = ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        let starts = [first].into_iter().chain(starts).collect();
        LineIndex { wide_chars: wide_chars(&text).into(), text, starts }
    }

    fn line_start(&self, line: usize) -> usize {
        self.starts.get(line).copied().unwrap_or(self.text.len())
    }

    fn units_before(&self, offset: usize, unit: ColumnUnit) -> usize {
        let last = self.last_wide_char(|it| it.end <= offset);
        last.end_in(unit) + (offset - last.end)
    }

    /// If there is none, it is the start of the text.
    fn last_wide_char(&self, is_before: impl Fn(&WideChar) -> bool) -> WideChar {
        let before = &self.wide_chars[..self.wide_chars.partition_point(is_before)];
        before.last().copied().unwrap_or_default()
    }
}

impl WideChar {
    fn end_in(self, unit: ColumnUnit) -> usize {
        match unit {
            ColumnUnit::Utf8 => self.end,
            ColumnUnit::Utf16 => self.utf16_end,
            ColumnUnit::Utf32 => self.utf32_end,
        }
    }
}

fn wide_chars(text: &str) -> Vec<WideChar> {
    if text.is_ascii() {
        return Vec::new();
    }
    let (mut so_far, mut wide) = (WideChar::default(), Vec::new());
    for character in text.chars() {
        so_far.end += character.len_utf8();
        so_far.utf16_end += character.len_utf16();
        so_far.utf32_end += 1;
        if !character.is_ascii() {
            wide.push(so_far);
        }
    }
    wide
}
