//! Converts between byte offsets and LSP positions, in the encoding that the client chose.

use std::sync::Arc;

use runs_text::{ColumnUnit, LineIndex};
use tower_lsp_server::ls_types::{Position, Range};

/// What a column counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

#[derive(Clone)]
pub(crate) struct Lines {
    index: LineIndex,
    unit: ColumnUnit,
}

impl From<Encoding> for ColumnUnit {
    fn from(encoding: Encoding) -> ColumnUnit {
        match encoding {
            Encoding::Utf8 => ColumnUnit::Utf8,
            Encoding::Utf16 => ColumnUnit::Utf16,
        }
    }
}

impl Lines {
    /// The text as an editor sent it.
    pub(crate) fn of_buffer(text: Arc<str>, encoding: Encoding) -> Lines {
        Lines { index: LineIndex::counting_bom(text), unit: encoding.into() }
    }

    /// A file that is not open. An editor that opens it leaves out its byte order mark.
    pub(crate) fn of_file(text: Arc<str>, encoding: Encoding) -> Lines {
        Lines { index: LineIndex::new(text), unit: encoding.into() }
    }

    /// The text that the editor shows.
    pub(crate) fn text(&self) -> &str {
        &self.index.text()[self.index.line_range(0).start..]
    }

    pub(crate) fn offset(&self, position: Position) -> usize {
        self.index.offset(position.line as usize, position.character as usize, self.unit)
    }

    pub(crate) fn offsets(&self, range: Range) -> std::ops::Range<usize> {
        self.offset(range.start)..self.offset(range.end)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let (line, column) = self.index.line_and_column(offset, self.unit);
        Position::new(line as u32, column as u32)
    }

    pub(crate) fn range(&self, range: &std::ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    pub(crate) fn end(&self) -> Position {
        self.position(self.index.text().len())
    }

    /// The spaces that start a line.
    pub(crate) fn indentation(&self, line: u32) -> &str {
        let text = self.index.line_text(line as usize);
        &text[..text.len() - text.trim_start_matches(' ').len()]
    }
}
