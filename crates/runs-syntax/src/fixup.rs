//! Syntax fix-up for completion: makes a half-typed line well formed around a placeholder.
//!
//! The analyzer skips constructs that lack a part, so it would not see a placeholder in
//! `if max(1, ship.PLACEHOLDER`. The parser's error recovery still shows which nodes are open
//! there. The line is cut after the placeholder, and each of those nodes, innermost first, gets the
//! tokens that finish it: here `)` for the arguments and `:` for the `if`.

use std::ops::Range;

use rowan::Direction;

use crate::SyntaxKind::{self, *};
use crate::ast::{self, AstNode};
use crate::lexer::{self, text_size};
use crate::lines::line_at;
use crate::{Parse, SyntaxNode, SyntaxToken, TextRange, parse};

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
    let line_range = TextRange::new(text_size(line.start), text_size(line.end));
    let suffix = closing_tokens(&token(&as_written)?, line_range, &text[line.end..]);
    let fixed = parse(&[&text[..placeholder.end], &suffix, &text[line.end..]].concat());
    let usable = [as_written, fixed].into_iter().filter_map(|it| Some((error_count(&it)?, it)));
    usable.min_by_key(|&(errors, _)| errors).map(|(_, parse)| parse)
}

/// What finishes every node around the placeholder, if its `line` is cut right after it. A node
/// that the text `below` finishes is left open, and so is everything around that node.
fn closing_tokens(placeholder: &SyntaxToken, line: TextRange, below: &str) -> String {
    let start = placeholder.text_range().start();
    let mut suffix = String::from(if placeholder.kind() == Str { "\"" } else { "" });
    let (mut is_in_arguments, mut closes_below) = (false, false);
    for node in placeholder.parent_ancestors().take_while(|node| node.kind() != Block) {
        let tokens = node.children_with_tokens().filter_map(|child| child.into_token());
        let (before, after): (Vec<_>, Vec<_>) = tokens
            .filter(|token| !token.kind().is_trivia())
            .partition(|token| token.text_range().end() <= start);
        let has = |kind: SyntaxKind| before.iter().any(|token| token.kind() == kind);
        let has_assignment = before.iter().any(|token| token.kind().is_assignment());

        if node.kind() == ComprehensionExpr && !has(ForKw) {
            suffix += &comprehension_clauses(&node, line);
        }
        if let Some(opener) = before.iter().find(|token| token.kind().closer().is_some()) {
            // A closer below a bracket that was just typed more likely belongs to an outer one.
            closes_below |= after.last().is_some_and(|it| it.text_range().start() > line.end());
            if closes_below && opener.text_range().start() < line.start() {
                break;
            }
            suffix.push(match opener.kind() {
                LParen => ')',
                LBracket => ']',
                _ => '}',
            });
        }
        match node.kind() {
            Entry if !has_assignment => suffix += &entry_value(&node, line),
            IfArm if let Some(keyword) = inline_if_keyword(below) => {
                if keyword != ThenKw && !has(ThenKw) && (has(IfKw) || has(ElifKw)) {
                    suffix += " then 0";
                }
                break;
            }
            IfArm if has(ThenKw) => suffix += " else 0",
            IfArm if has(IfKw) || has(ElifKw) => suffix += " then 0 else 0",
            Branch if has(IfKw) || has(ElifKw) => suffix += ":",
            ForStmt => suffix += ":",
            MatchStmt | MatchArm if !has(Colon) => suffix += ":",
            Dispatch if node.parent().and_then(ast::Step::cast).is_some_and(is_idle) => {
                let column =
                    usize::from(node.text_range().start().max(line.start()) - line.start());
                suffix += &format!("\n{:column$}arcs:", "");
            }
            Bind if !has(Colon) => suffix += ": .x",
            // A call is a statement by itself.
            ErrorStmt if is_in_arguments => {}
            ConstDecl if node.children().any(|it| matches!(it.kind(), Source | DefaultValue)) => {}
            ConstDecl | LetStmt | OutputStmt | AssignStmt | ErrorStmt if !has_assignment => {
                suffix += " = 0";
            }
            _ => {}
        }
        if !matches!(node.kind(), CallExpr | ErrorExpr) {
            is_in_arguments = node.kind() == ArgList;
        }
    }
    suffix
}

/// Whether a dispatch does not say yet what its elements do.
fn is_idle(step: ast::Step) -> bool {
    step.arcs().is_none() && step.target().is_none()
}

/// A value for an entry that has only a key. If a comma follows it, the later keys of its line are
/// kept, so that they are not offered again.
fn entry_value(entry: &SyntaxNode, line: TextRange) -> String {
    let later = entry.siblings_with_tokens(Direction::Next).skip(1);
    let later = later.take_while(|it| it.kind() != Skipped && line.contains_range(it.text_range()));
    let keys = later.filter_map(|it| it.into_node()?.first_child());
    keys.fold(" = 0".to_owned(), |text, key| format!("{text}, {key} = 0"))
}

/// The `for x in xs` on the line of a comprehension's element, which declares what it may name.
fn comprehension_clauses(comprehension: &SyntaxNode, line: TextRange) -> String {
    let clauses = comprehension.children_with_tokens().skip_while(|it| it.kind() != ForKw);
    let clauses =
        clauses.take_while(|it| it.kind() != RBracket && line.contains_range(it.text_range()));
    clauses.fold(" ".to_owned(), |text, part| format!("{text}{part}"))
}

/// The keyword with which a text continues an inline `if`. The `else` of a statement ends with a colon.
fn inline_if_keyword(text: &str) -> Option<SyntaxKind> {
    let kinds = lexer::tokens(text).map(|token| token.kind).skip_while(|kind| kind.is_trivia());
    let mut line = kinds.take_while(|&kind| kind != Newline).filter(|kind| !kind.is_trivia());
    line.next()
        .filter(|kind| matches!(kind, ThenKw | ElifKw | ElseKw) && line.last() != Some(Colon))
}
