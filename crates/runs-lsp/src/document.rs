//! An open document, and incremental text synchronization.
//!
//! Changes are applied to a rope, since one notification may hold thousands of them and each is
//! positioned in the text that the last one left. The lines are then indexed once.

use ropey::Rope;
use tower_lsp_server::ls_types::{Position, Range, TextDocumentContentChangeEvent, Uri};

use crate::lines::{Encoding, Lines};

#[derive(Clone)]
pub(crate) struct Document {
    /// In the client's own spelling.
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    pub(crate) lines: Lines,
    rope: Rope,
    encoding: Encoding,
}

impl Document {
    pub(crate) fn new(uri: Uri, version: i32, text: &str, encoding: Encoding) -> Document {
        let lines = Lines::of_buffer(text.into(), encoding);
        Document { uri, version, lines, rope: Rope::from_str(text), encoding }
    }

    pub(crate) fn apply(&mut self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        for change in changes {
            match change.range {
                None => self.rope = Rope::from_str(&change.text),
                Some(Range { start, end }) => {
                    let (start, end) = (self.char_index(start), self.char_index(end));
                    self.rope.remove(start..end.max(start));
                    self.rope.insert(start, &change.text);
                }
            }
        }
        self.version = version;
        self.lines = Lines::of_buffer(String::from(&self.rope).into(), self.encoding);
    }

    /// A position past the end of its line or of the text means that end, and one inside a
    /// character means that character's start.
    fn char_index(&self, position: Position) -> usize {
        let (number, column) = (position.line as usize, position.character as usize);
        let Some(line) = self.rope.get_line(number) else { return self.rope.len_chars() };
        let within_line = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        let backwards = line.chars_at(line.len_chars()).reversed();
        let line_ending = backwards.take_while(|it| matches!(it, '\n' | '\r')).count();
        self.rope.line_to_char(number) + within_line.min(line.len_chars() - line_ending)
    }
}
