//! Splits CSV into rows of cells that know their places.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use smol_str::SmolStr;

use crate::problem::Span;
use crate::reader::File;

/// As many as Excel has.
pub(super) const MAX_COLUMNS: usize = 1 << 14;

pub(super) struct Cell {
    pub(super) span: Span,
    /// Without quotes or the spaces around it, and with `\n` for each line break.
    pub(super) text: SmolStr,
    /// Its quote is not closed, so it has taken in the cells after it.
    pub(super) is_unclosed: bool,
}

/// It has at least one cell.
pub(super) struct Row(pub(super) Vec<Cell>);

impl Row {
    pub(super) fn filled(&self) -> impl Iterator<Item = (usize, &Cell)> {
        self.0.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty())
    }

    /// The cell in a column, unless it is empty.
    pub(super) fn get(&self, column: usize) -> Option<&Cell> {
        self.0.get(column).filter(|cell| !cell.text.is_empty())
    }

    pub(super) fn span(&self) -> Span {
        self.filled().next().map_or(self.0[0].span, |(_, cell)| cell.span)
    }
}

/// The rows from an offset on. One with too many columns is cut short, and is the last.
pub(super) fn rows(file: &File, mut offset: usize, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut parser = ReaderBuilder::new().delimiter(delimiter).build();
    // Only the bounds of each field are used, since it must be located in the file.
    let mut unused = [0; 256];
    std::iter::from_fn(move || {
        let (mut cells, mut start) = (Vec::new(), offset);
        loop {
            let (result, length, _) =
                parser.read_field(&file.text.as_bytes()[offset..], &mut unused);
            offset += length;
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                ReadFieldResult::End => return None,
                ReadFieldResult::Field { record_end } => {
                    let end = if record_end { offset } else { offset - 1 };
                    cells.push(cell(file, start, end, delimiter));
                    start = offset;
                    if cells.len() > MAX_COLUMNS {
                        (offset, parser) = (file.text.len(), Reader::new());
                    }
                    if record_end || cells.len() > MAX_COLUMNS {
                        return Some(Row(cells));
                    }
                }
            }
        }
    })
}

fn cell(file: &File, start: usize, end: usize, delimiter: u8) -> Cell {
    let written = file.text[start..end].trim();
    let start = end - file.text[start..end].trim_start().len();
    let inner = written.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let inner = inner.filter(|it| it.split("\"\"").all(|part| !part.contains('"')));
    let text = match inner {
        Some(inner) => {
            inner.trim().replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n").into()
        }
        None => written.into(),
    };
    let is_unclosed = inner.is_none()
        && written.starts_with('"')
        && (written.matches('"').count() % 2 == 1
            || written.contains(['\r', '\n', char::from(delimiter)]));
    let first_line = written.find(['\r', '\n']).unwrap_or(written.len());
    Cell { span: file.span(start..start + first_line), text, is_unclosed }
}
