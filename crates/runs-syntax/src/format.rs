//! The formatter. Only white space changes, and no line is ever joined to another or split, so it
//! works on a list of lines, with no line-breaking search.

mod comments;
mod lines;
mod spacing;

use std::iter::repeat_n;

use self::lines::{Line, Role};
use crate::lexer::BOM;
use crate::{MAX_FILE_SIZE, Parse, SyntaxKind, parse};

/// The columns in one level of indentation.
const INDENT_WIDTH: usize = 2;

/// Gives `text` in the canonical style, or `None` if it has syntax errors.
///
/// The result is parsed before it is given. A text that would then read differently, or be too
/// large to read at all, comes back as it is.
pub fn format(text: &str) -> Option<String> {
    let before = parse(text);
    if !before.errors().is_empty() {
        return None;
    }
    let mut lines = lines::from_tree(&before.syntax());
    comments::indent(&mut lines);
    separate_declarations(&mut lines);
    comments::align(&mut lines);
    // Lines between brackets can grow by hundreds of columns each.
    if lines.iter().map(Line::width).sum::<usize>() > MAX_FILE_SIZE {
        return Some(text.to_owned());
    }
    let formatted = print(&lines, text);
    let is_safe = formatted == text || has_same_structure(&before, &parse(&formatted));
    Some(if is_safe { formatted } else { text.to_owned() })
}

/// Puts a blank line above each declaration and its comments. Constants and named Fields may
/// stand together.
fn separate_declarations(lines: &mut [Line]) {
    let is_small = |kind| matches!(kind, SyntaxKind::ConstDecl | SyntaxKind::FieldDecl);
    let mut previous = None;
    for at in 0..lines.len() {
        let Role::Declaration(kind) = lines[at].role else { continue };
        if previous.replace(kind).is_some_and(|previous| !is_small(previous) || !is_small(kind)) {
            let is_heading = |line: &Line| line.role == Role::Comment && line.indent.new == 0;
            let mut top = at;
            while !lines[top].follows_blank && is_heading(&lines[top - 1]) {
                top -= 1;
            }
            lines[top].follows_blank = true;
        }
    }
}

/// Writes `lines` with the byte order mark and the line end that `original` has.
fn print(lines: &[Line], original: &str) -> String {
    let line_end = match original.find(['\r', '\n']).map(|at| &original.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    };
    let mut text = String::from(if original.starts_with(BOM) { BOM } else { "" });
    for (at, line) in lines.iter().enumerate() {
        if line.follows_blank && at > 0 {
            text.push_str(line_end);
        }
        text.extend(repeat_n(' ', line.indent.new));
        text.push_str(&line.text);
        if let Some(trailing_comment) = &line.trailing_comment {
            text.extend(repeat_n(' ', trailing_comment.column.new - line.width()));
            text.push_str(&trailing_comment.text);
        }
        text.push_str(line_end);
    }
    text
}

fn has_same_structure(before: &Parse, after: &Parse) -> bool {
    let structure = |parse: &Parse| {
        let steps = parse.syntax().preorder_with_tokens().map(|event| match event {
            rowan::WalkEvent::Enter(element) => (element.kind(), true),
            rowan::WalkEvent::Leave(element) => (element.kind(), false),
        });
        steps.filter(|(kind, _)| !kind.is_trivia())
    };
    after.errors().is_empty() && structure(before).eq(structure(after))
}
