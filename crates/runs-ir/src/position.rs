//! Lines and columns, as people count them.

use crate::SourceFile;

/// Both count from 1. A column counts characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl SourceFile {
    /// Where a byte offset is. A BOM takes no column, and a line ends with LF, CRLF or CR.
    pub fn position(&self, offset: usize) -> Position {
        let mut position = Position { line: 1, column: 1 };
        for (at, character) in self.text.char_indices().take_while(|&(at, _)| at < offset) {
            match character {
                '\u{feff}' if at == 0 => {}
                '\r' if self.text[at..].starts_with("\r\n") => {}
                '\r' | '\n' => position = Position { line: position.line + 1, column: 1 },
                _ => position.column += 1,
            }
        }
        position
    }
}
