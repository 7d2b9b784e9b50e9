//! Syntax fix-up for completion: makes a half-typed line well formed around a placeholder.
//!
//! The analyzer skips constructs that lack a part, so it would not see a placeholder in
//! `if max(1, ship.PLACEHOLDER`. The parser's error recovery still shows which nodes are open there.
//! The line is cut after the placeholder, and each of those nodes, innermost first, gets the tokens
//! that finish it: here `)` for the arguments and `:` for the `if`.

use std::ops::Range;

use crate::SyntaxKind::{self, *};
use crate::lexer::text_size;
use crate::lines::line_at;
use crate::{Parse, SyntaxNode, SyntaxToken, parse};

/// Parses a text in which the word at `placeholder` stands for what is being typed, fixing up its
/// line if need be. `None` if no construct can be made around it. It parses at most twice.
pub fn parse_with_placeholder(text: &str, placeholder: Range<usize>) -> Option<Parse> {
    let line = line_at(text, placeholder.start);
    let token =
        |parse: &Parse| parse.syntax().token_at_offset(text_size(placeholder.start)).right_biased();
    // Errors above the line are not its fault. `None` if the placeholder is in a broken node.
    let error_count = |parse: &Parse| {
        let is_broken = |node: SyntaxNode| matches!(node.kind(), ErrorExpr | ErrorStmt | Skipped);
        let errors = parse.errors().iter().filter(|it| it.range.start() >= text_size(line.start));
        (!token(parse)?.parent_ancestors().any(is_broken)).then(|| errors.count())
    };

    let as_written = parse(text);
    if error_count(&as_written) == Some(0) {
        return Some(as_written);
    }
    let suffix = closing_tokens(&token(&as_written)?, line.end);
    let fixed = parse(&[&text[..placeholder.end], &suffix, &text[line.end..]].concat());
    let usable = [as_written, fixed].into_iter().filter_map(|it| Some((error_count(&it)?, it)));
    usable.min_by_key(|&(errors, _)| errors).map(|(_, parse)| parse)
}

/// What finishes every node around the placeholder, if its line is cut right after it.
fn closing_tokens(placeholder: &SyntaxToken, line_end: usize) -> String {
    let start = placeholder.text_range().start();
    let mut suffix = String::from(if placeholder.kind() == Str { "\"" } else { "" });
    let mut is_call = false;
    for node in placeholder.parent_ancestors().take_while(|node| node.kind() != Block) {
        let tokens = || node.children_with_tokens().filter_map(|child| child.into_token());
        let before: Vec<SyntaxKind> =
            tokens().take_while(|it| it.text_range().end() <= start).map(|it| it.kind()).collect();
        let has_assignment = before.iter().any(|kind| kind.is_assignment());

        if let Some(closer) = before.iter().find_map(|kind| kind.closer()) {
            // A bracket that a later line closes is whole, and so is everything around it.
            if tokens()
                .any(|it| it.kind() == closer && it.text_range().start() > text_size(line_end))
            {
                break;
            }
            suffix.push(match closer {
                RParen => ')',
                RBracket => ']',
                _ => '}',
            });
        }
        match node.kind() {
            Entry if !has_assignment => suffix += &entry_value(&node, line_end),
            IfArm if before.contains(&ThenKw) => suffix += " else 0",
            IfArm if before != [ElseKw] => suffix += " then 0 else 0",
            Branch if before.iter().any(|kind| matches!(kind, IfKw | ElifKw)) => suffix += ":",
            ForStmt => suffix += ":",
            Bind if !before.contains(&Colon) => suffix += ": .x",
            LetStmt | OutputStmt | AssignStmt | ErrorStmt if !has_assignment && !is_call => {
                suffix += " = 0";
            }
            _ => {}
        }
        if node.kind() != ErrorExpr {
            is_call = node.kind() == CallExpr
                && !node.first_child().is_some_and(|callee| callee.text_range().contains(start));
        }
    }
    suffix
}

/// A value for an entry that has only a key. The later keys of its line are kept, so that they are
/// not offered again.
fn entry_value(entry: &SyntaxNode, line_end: usize) -> String {
    let later = entry.siblings(rowan::Direction::Next).skip(1);
    let on_line =
        later.filter(|it| it.kind() == Entry && it.text_range().start() < text_size(line_end));
    let keys = on_line.filter_map(|it| it.first_child().filter(|key| key.kind() == NameRef));
    keys.fold(" = 0".to_owned(), |text, key| format!("{text}, {key} = 0"))
}
