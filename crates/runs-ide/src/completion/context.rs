//! The completion context: what kind of name belongs at the cursor.
//!
//! The word at the cursor is replaced by a placeholder in a copy of its declaration, and the
//! analyzer reports where it met that. The database is left as it is.

use std::ops::Range;

use runs_analysis::{CURSOR, Cursor, Db, File, file_items, probe};
use runs_syntax::parse_with_placeholder;

use crate::locate::{FilePosition, item_at};

pub(super) fn analyze(db: &dyn Db, file: File, word: Range<usize>) -> Option<Cursor> {
    let text = &file.source(db).text;
    let item = item_at(db, FilePosition { file, offset: word.start })?;
    // The item's own range may stop short of a line that does not parse.
    let mut starts = file_items(db, file).iter().map(|it| usize::from(it.range(db).start()));
    let end = starts.find(|&next| next > word.end).unwrap_or(text.len());
    let before = &text[item.range(db).start().into()..word.start];
    let declaration = [before, CURSOR, &text[word.end..end]].concat();
    let parse = parse_with_placeholder(&declaration, before.len()..before.len() + CURSOR.len())?;
    probe(db, item, &parse)
}
