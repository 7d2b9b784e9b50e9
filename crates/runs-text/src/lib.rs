//! Source text, its lines and columns, and spelling suggestions.
//!
//! `line_index` converts between offsets and positions, and [`suggest`] ranks near misses.

mod line_index;
pub mod suggest;

use std::path::PathBuf;
use std::sync::Arc;

pub use line_index::{ColumnUnit, LineColumn, LineIndex};

/// How many characters of a value or of source a message quotes.
pub const MAX_QUOTED_CHARS: usize = 200;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: Arc<str>,
}

/// Cuts a long quote off with `...`.
pub fn truncate(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(MAX_QUOTED_CHARS) {
        text.replace_range(end.., "...");
    }
    text
}
