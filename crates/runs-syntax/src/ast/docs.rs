//! Finds the comments that document a declaration, a field or a member.

use std::iter::successors;

use super::{AstNode, Declaration, Field, Member};
use crate::SyntaxKind::{self, Comma, Comment, Newline, ParamList, ResultList, Whitespace};
use crate::lexer::BOM;
use crate::{RunsLanguage, SyntaxNode, SyntaxToken};

pub trait Documented: AstNode<Language = RunsLanguage> {
    /// Its comments: the block above it, the comment beside it, and for what is not made of
    /// sections, the comments indented under it.
    fn doc_comments(&self) -> Vec<SyntaxToken>;

    /// The text of its comments, without their `#`.
    fn documentation(&self) -> Option<String> {
        let comments = self.doc_comments();
        let lines: Vec<_> = comments.iter().map(|comment| text(comment.text())).collect();
        Some(lines.join("\n").trim_matches('\n').to_owned()).filter(|text| !text.is_empty())
    }
}

impl Documented for Declaration {
    fn doc_comments(&self) -> Vec<SyntaxToken> {
        let is_one_line = matches!(self, Self::Field(_) | Self::Const(_));
        // A file's opening comment often stands a blank line above what it describes.
        doc_comments(self.syntax(), CommentScope { past_blank_lines: true, under: is_one_line })
    }
}

impl Documented for Field {
    fn doc_comments(&self) -> Vec<SyntaxToken> {
        let under = self.syntax().first_token().and_then(|first| column(&first)).is_some();
        let mut comments =
            doc_comments(self.syntax(), CommentScope { past_blank_lines: false, under });
        // After `->`, the other comments are the declaration's and the body's.
        if self.syntax().parent().is_some_and(|list| list.kind() == ResultList) {
            comments.retain(|comment| under && column(comment).is_none());
        }
        comments
    }
}

impl Documented for Member {
    fn doc_comments(&self) -> Vec<SyntaxToken> {
        doc_comments(self.syntax(), CommentScope { past_blank_lines: false, under: true })
    }
}

struct CommentScope {
    past_blank_lines: bool,
    under: bool,
}

fn doc_comments(node: &SyntaxNode, scope: CommentScope) -> Vec<SyntaxToken> {
    let Some(first) = node.first_token() else { return Vec::new() };
    let indent = column(&first).unwrap_or_default();
    let mut comments = above(&first, indent, &scope);
    let end = node.text_range().end();
    let is_filler = |kind: SyntaxKind| kind.is_trivia() || kind == Comma;
    let later = successors(Some(first), SyntaxToken::next_token)
        .take_while(|token| token.text_range().end() <= end || is_filler(token.kind()))
        .take_while(|token| scope.under || token.kind() != Newline)
        .filter(|token| token.kind() == Comment && !documents_port_of(token, node))
        .take_while(|comment| column(comment).is_none_or(|column| column > indent));
    comments.extend(later);
    comments
}

/// Whether `comment` is in the brackets of `owner`, and not right after the opening one.
fn documents_port_of(comment: &SyntaxToken, owner: &SyntaxNode) -> bool {
    let Some(list) = comment.parent_ancestors().find(|it| it.kind() == ParamList) else {
        return false;
    };
    let mut before = successors(comment.prev_token(), SyntaxToken::prev_token);
    let follows_opener = before.find(|token| token.kind() != Whitespace) == list.first_token();
    !follows_opener && list.parent().as_ref() == Some(owner)
}

/// The block of comments over `first`. Those indented further belong to what came before.
fn above(first: &SyntaxToken, indent: usize, scope: &CommentScope) -> Vec<SyntaxToken> {
    let mut block = Vec::new();
    let mut line_breaks = 0;
    for token in successors(first.prev_token(), SyntaxToken::prev_token) {
        let is_near = line_breaks < 2 || (scope.past_blank_lines && block.is_empty());
        let is_own = column(&token).is_some_and(|column| column <= indent);
        match token.kind() {
            Whitespace => {}
            Newline => line_breaks += 1,
            Comment if is_near && is_own && !token.text().starts_with("#!") => {
                block.push(token);
                line_breaks = 0;
            }
            _ => break,
        }
    }
    block.reverse();
    block
}

/// How far `token` is indented, if it is the first on its line.
fn column(token: &SyntaxToken) -> Option<usize> {
    let mut width = 0;
    for before in successors(token.prev_token(), SyntaxToken::prev_token) {
        match before.kind() {
            Whitespace if before.text() == BOM => {}
            Whitespace => width += before.text().len(),
            Newline => break,
            _ => return None,
        }
    }
    Some(width)
}

fn text(comment: &str) -> &str {
    let text = comment.trim_start_matches(['#', '/', ';']);
    text.strip_prefix(' ').unwrap_or(text).trim_end()
}
