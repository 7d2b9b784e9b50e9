//! The text of a document as a rope, with conversion between byte offsets and LSP positions.

use ropey::Rope;
use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent};

/// What a column counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

#[derive(Clone)]
pub(crate) struct Lines {
    rope: Rope,
    /// The bytes before the text that the editor shows.
    bom_len: usize,
    encoding: Encoding,
}

impl Lines {
    /// The text as an editor sent it.
    pub(crate) fn of_buffer(text: &str, encoding: Encoding) -> Lines {
        Lines { rope: Rope::from_str(text), bom_len: 0, encoding }
    }

    /// A file that is not open. An editor that opens it leaves out its byte order mark.
    pub(crate) fn of_file(text: &str, encoding: Encoding) -> Lines {
        let shown = text.strip_prefix('\u{feff}').unwrap_or(text);
        Lines { bom_len: text.len() - shown.len(), ..Lines::of_buffer(shown, encoding) }
    }

    pub(crate) fn text(&self) -> String {
        self.rope.to_string()
    }

    pub(crate) fn apply(&mut self, change: &TextDocumentContentChangeEvent) {
        let Some(Range { start, end }) = change.range else {
            self.rope = Rope::from_str(&change.text);
            return;
        };
        let (start, end) = (self.character(start), self.character(end));
        self.rope.remove(start..end.max(start));
        self.rope.insert(start, &change.text);
    }

    pub(crate) fn offset(&self, position: Position) -> usize {
        self.bom_len + self.rope.char_to_byte(self.character(position))
    }

    pub(crate) fn offsets(&self, range: Range) -> std::ops::Range<usize> {
        self.offset(range.start)..self.offset(range.end)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let character =
            self.rope.byte_to_char(offset.saturating_sub(self.bom_len).min(self.rope.len_bytes()));
        let line = self.rope.char_to_line(character);
        let column = self.units(character.min(self.line_end(line)))
            - self.units(self.rope.line_to_char(line));
        Position::new(line as u32, column as u32)
    }

    pub(crate) fn end(&self) -> Position {
        self.position(usize::MAX)
    }

    /// The spaces that start a line.
    pub(crate) fn indentation(&self, line: u32) -> String {
        let letters = self.rope.get_line(line as usize).into_iter().flat_map(|it| it.chars());
        letters.take_while(|&letter| letter == ' ').collect()
    }

    pub(crate) fn range(&self, range: &std::ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line or of the text means that end, and one inside a
    /// character means that character's start.
    fn character(&self, position: Position) -> usize {
        let line = position.line as usize;
        if line >= self.rope.len_lines() {
            return self.rope.len_chars();
        }
        let wanted = self.units(self.rope.line_to_char(line)) + position.character as usize;
        let units = wanted.min(self.units(self.line_end(line)));
        match self.encoding {
            Encoding::Utf8 => self.rope.byte_to_char(units),
            Encoding::Utf16 => self.rope.utf16_cu_to_char(units),
        }
    }

    fn units(&self, character: usize) -> usize {
        match self.encoding {
            Encoding::Utf8 => self.rope.char_to_byte(character),
            Encoding::Utf16 => self.rope.char_to_utf16_cu(character),
        }
    }

    /// The character at which a line's end starts.
    fn line_end(&self, line: usize) -> usize {
        let text = self.rope.line(line);
        let backwards = text.chars_at(text.len_chars()).reversed();
        self.rope.line_to_char(line) + text.len_chars()
            - backwards.take_while(|c| matches!(c, '\n' | '\r')).count()
    }
}
