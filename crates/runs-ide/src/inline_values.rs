//! Inline values: the expressions that a debugger should evaluate and show beside the code.

use std::ops::Range;

use indexmap::IndexMap;
use runs_analysis::{Db, Usage};
use runs_syntax::lines::line_at;

use crate::locate::{FilePosition, SemanticKind, item_at};
use crate::semantic_tokens::semantic_tokens;

/// The names and field paths worth evaluating while stopped at a position: each port and local
/// where it is declared, and whatever the stopped line uses.
pub fn inline_values(db: &dyn Db, stop: FilePosition) -> Vec<Range<usize>> {
    let Some(item) = item_at(db, stop) else { return Vec::new() };
    let text = &stop.file.source(db).text;
    let (start, line) = (usize::from(item.range(db).start()), line_at(text, stop.offset));
    let mut declared = IndexMap::new();
    let mut used = Vec::<Range<usize>>::new();
    let tokens = semantic_tokens(db, stop.file).into_iter();
    for token in tokens.filter(|token| (start..line.end).contains(&token.range.start)) {
        let is_stopped_line = token.range.start >= line.start;
        match (token.kind, is_stopped_line, token.usage == Some(Usage::Declare)) {
            // An output that is also an input reads as the input.
            (SemanticKind::Port, false, true) => {
                declared.entry(&text[token.range.clone()]).or_insert(token.range);
            }
            (SemanticKind::Local, false, true) => {
                declared.insert(&text[token.range.clone()], token.range);
            }
            (SemanticKind::Port | SemanticKind::Local | SemanticKind::Field, true, false) => {
                let is_part = text[..token.range.start].ends_with('.');
                match used.last_mut() {
                    Some(path) if is_part && path.end + 1 == token.range.start => {
                        path.end = token.range.end;
                    }
                    _ if !is_part && token.kind != SemanticKind::Field => used.push(token.range),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    let used: IndexMap<_, _> = used.into_iter().map(|path| (&text[path.clone()], path)).collect();
    declared.into_values().chain(used.into_values()).collect()
}
