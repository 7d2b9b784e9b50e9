//! Lines and columns, as people count them. A BOM takes no column, and a line ends with LF, CRLF
//! or CR.

use std::ops::Range;
use std::sync::Arc;

use crate::SourceFile;

/// Both count from 1. A column counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Where each line of a file starts, for finding many positions in it.
pub struct LineIndex {
    text: Arc<str>,
    starts: Vec<usize>,
}

impl SourceFile {
    /// Where a byte offset is. This reads the whole file.
    pub fn position(&self, offset: usize) -> Position {
        LineIndex::of(self).position(offset)
    }
}

impl LineIndex {
    pub fn of(SourceFile { text, .. }: &SourceFile) -> LineIndex {
        let first = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let starts = ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        LineIndex { text: text.clone(), starts: [first].into_iter().chain(starts).collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.number_at(offset);
        let start = self.starts[line - 1];
        let before = &self.text[start..self.text.ceil_char_boundary(offset).max(start)];
        let column = before.trim_end_matches('\r').chars().count() + 1;
        Position { line: line as u32, column: column as u32 }
    }

    /// The bytes of the line that an offset is in, with its line end.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let line = self.number_at(offset);
        self.starts[line - 1]..self.starts.get(line).copied().unwrap_or(self.text.len())
    }

    fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).max(1)
    }
}
