//! Making a half-typed line whole, so that the analyzer can read it.

use std::ops::Range;

use runs_analysis::{CURSOR, Cursor, Db, File, file_items, probe};
use runs_syntax::{Parse, SyntaxKind};

use crate::lines::line_at;
use crate::locate::{Position, item_at, size};

/// What a line may still lack after a name, or after its brackets are closed.
const ENDINGS: [&str; 6] = ["", " = 0", ":", " else 0", " then 0 else 0", ": .x"];

/// The next keystroke waits for a completion, so a huge declaration gets fewer attempts.
const MOST_BYTES_TRIED: usize = 1 << 19;

/// What belongs in place of a word.
pub(super) fn ask(db: &dyn Db, file: File, word: Range<usize>) -> Option<Cursor> {
    let text = &file.source(db).text;
    let item = item_at(db, Position { file, offset: word.start })?;
    let later = file_items(db, file).iter().map(|other| usize::from(other.range(db).start()));
    let (start, end) = (
        item.range(db).start().into(),
        later.into_iter().find(|&next| next > word.end).unwrap_or(text.len()),
    );
    let line = line_at(text, word.end);
    let (before, rest_of_line, after) =
        (&text[start..word.start], &text[word.end..line.end], &text[line.end..end]);

    let closers = closers(&text[line.start..word.start]);
    let kept = ENDINGS.map(|ending| [ending, rest_of_line].concat());
    let cut =
        ENDINGS.iter().flat_map(|outer| ENDINGS.map(|inner| [inner, &closers, outer].concat()));
    let attempts = kept
        .into_iter()
        .chain(cut)
        .take(1 + MOST_BYTES_TRIED / (end - start))
        .map(|ending| runs_syntax::parse(&[before, CURSOR, &ending, after].concat()));
    let mut best: Option<(usize, Parse)> = None;
    for parse in attempts.filter(|parse| is_read(parse, before.len())) {
        let errors = parse
            .errors()
            .iter()
            .filter(|error| usize::from(error.range.start()) >= line.start - start)
            .count();
        if best.as_ref().is_none_or(|&(fewest, _)| errors < fewest) {
            best = Some((errors, parse));
        }
        if errors == 0 {
            break;
        }
    }
    probe(db, item, &best?.1)
}

/// Whether the parser made sense of the name at an offset.
fn is_read(parse: &Parse, offset: usize) -> bool {
    let token = parse.syntax().token_at_offset(size(offset + 1)).next();
    let is_lost =
        |kind| matches!(kind, SyntaxKind::ErrorExpr | SyntaxKind::ErrorStmt | SyntaxKind::Skipped);
    token.is_some_and(|token| !token.parent_ancestors().any(|node| is_lost(node.kind())))
}

/// What closes the string and the brackets that the start of a line leaves open.
fn closers(line: &str) -> String {
    let mut open = Vec::new();
    for letter in line.chars() {
        match (letter, open.last()) {
            (_, Some(&closer)) if letter == closer => drop(open.pop()),
            (_, Some('"')) => {}
            ('"', _) => open.push('"'),
            ('(', _) => open.push(')'),
            ('[', _) => open.push(']'),
            ('{', _) => open.push('}'),
            _ => {}
        }
    }
    open.into_iter().rev().collect()
}
