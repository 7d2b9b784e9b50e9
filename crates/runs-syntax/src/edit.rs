//! Structural editing, for quick fixes and refactorings.
//!
//! [`make`] builds nodes, and a [`SyntaxEditor`] places them in a file. The result is a list of
//! text edits that touch nothing else, so comments and the author's layout survive. Inserted lines
//! take their indentation from their neighbours, and their line ending from the file.
//!
//! ```
//! use runs_syntax::edit::{SyntaxEditor, make};
//!
//! let text = "record ship\n    fuel: int  # Burns away.\n";
//! let record = runs_syntax::parse(text).tree().declarations().next().unwrap();
//! let mut editor = SyntaxEditor::new(text);
//! editor.add_field(&record, &make::field("crew", &make::ty("int").unwrap(), None).unwrap());
//! assert_eq!(editor.finish()[0].new_text, "\n    crew: int");
//! ```

mod constructs;
pub mod make;
mod signatures;

use std::iter::successors;
use std::ops::Range;

use rowan::{Direction, TextRange};

use crate::ast::{self, AstNode};
use crate::lexer::{BOM, text_size};
use crate::lines::{indentation_at, line_at, line_ending};
use crate::{RunsLanguage, SyntaxKind, SyntaxNode, SyntaxToken, TextEdit};

/// One level of indentation, where no neighbour shows what the file uses.
const INDENT: &str = "  ";

/// Collects edits to one file. Anchors and targets must be nodes of that file's tree, and edits
/// must not overlap. A node that is inserted may come from [`make`] or from any tree.
pub struct SyntaxEditor<'a> {
    text: &'a str,
    line_ending: &'static str,
    edits: Vec<TextEdit>,
}

impl<'a> SyntaxEditor<'a> {
    pub fn new(text: &'a str) -> SyntaxEditor<'a> {
        SyntaxEditor { text, line_ending: line_ending(text), edits: Vec::new() }
    }

    /// The edits, in the order of the text. Insertions at one place keep the order of their calls.
    pub fn finish(mut self) -> Vec<TextEdit> {
        self.edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
        debug_assert!(self.edits.is_sorted_by(|a, b| a.range.end() <= b.range.start()));
        self.edits
    }

    /// Inserts nodes as the next siblings of `anchor`, each on lines of its own. A declaration
    /// gets a blank line above it.
    pub fn insert_after<N: AstNode<Language = RunsLanguage>>(
        &mut self,
        anchor: &SyntaxNode,
        nodes: &[N],
    ) {
        self.insert_below(anchor, self.indentation(anchor), nodes);
    }

    /// Inserts a node as the previous sibling of `anchor`, which must start its line.
    pub fn insert_before(
        &mut self,
        anchor: &SyntaxNode,
        node: &impl AstNode<Language = RunsLanguage>,
    ) {
        let indentation = self.indentation(anchor);
        let line_breaks = self.line_breaks(node.syntax());
        let text = [&self.reindented(node.syntax(), indentation), &line_breaks, indentation];
        let start = anchor.text_range().start().into();
        self.push(start..start, text.concat());
    }

    pub fn replace(&mut self, old: &SyntaxNode, new: &impl AstNode<Language = RunsLanguage>) {
        let text = self.reindented(new.syntax(), self.indentation(old));
        self.push(old.text_range().into(), text);
    }

    pub fn replace_token(&mut self, old: &SyntaxToken, new: &str) {
        self.push(old.text_range().into(), new.to_owned());
    }

    /// Deletes a node. An item of a list takes one comma with it, and a node that has lines to
    /// itself takes those lines, with the comment at their end.
    pub fn delete(&mut self, node: &SyntaxNode) {
        let comma = |direction| {
            let mut siblings = node.siblings_with_tokens(direction).skip(1);
            let neighbour = siblings.find(|it| it.kind() != SyntaxKind::Whitespace)?;
            neighbour.into_token().filter(|it| it.kind() == SyntaxKind::Comma)
        };
        let with_comma =
            |comma: Option<SyntaxToken>| Some(node.text_range().cover(comma?.text_range()));
        let with_next_comma = with_comma(comma(Direction::Next));
        let range: Range<usize> = (with_next_comma.or_else(|| with_comma(comma(Direction::Prev))))
            .unwrap_or(node.text_range())
            .into();

        let (first, last) = (line_at(self.text, range.start), line_at(self.text, range.end));
        let before = self.text[first.start..range.start].trim_start_matches(BOM);
        let after = self.text[range.end..last.end].trim_start();
        if before.trim().is_empty() && (after.is_empty() || after.starts_with('#')) {
            let rest = &self.text[last.end..];
            let line_ending = if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) };
            self.push(range.start - before.len()..last.end + line_ending, String::new());
        } else if with_next_comma.is_some() {
            self.push(range.start..last.end - after.len(), String::new());
        } else {
            self.push(range, String::new());
        }
    }

    /// Inserts nodes after the line on which `anchor` ends, so that a comment there stays with it.
    fn insert_below<N: AstNode<Language = RunsLanguage>>(
        &mut self,
        anchor: &SyntaxNode,
        indentation: &str,
        nodes: &[N],
    ) {
        let text = nodes.iter().map(AstNode::syntax).map(|node| {
            [&self.line_breaks(node), indentation, &self.reindented(node, indentation)].concat()
        });
        let end = line_at(self.text, anchor.text_range().end().into()).end;
        self.push(end..end, text.collect());
    }

    fn indentation(&self, node: &SyntaxNode) -> &'a str {
        indentation_at(self.text, node.text_range().start().into())
    }

    /// What separates a node from its sibling.
    fn line_breaks(&self, node: &SyntaxNode) -> String {
        self.line_ending.repeat(if ast::Declaration::can_cast(node.kind()) { 2 } else { 1 })
    }

    /// The text of a node for a line with this indentation. Its later lines keep their offsets
    /// from its first.
    fn reindented(&self, node: &SyntaxNode, indentation: &str) -> String {
        let own_indentation = own_indentation(node);
        let text = node.to_string().replace("\r\n", "\n");
        let mut lines = text.split(['\n', '\r']);
        let first = lines.next().unwrap_or_default().to_owned();
        lines.fold(first, |text, line| {
            let content = line.trim_start_matches(' ');
            let kept = &line[own_indentation.min(line.len() - content.len())..];
            match content.is_empty() {
                true => text + self.line_ending,
                false => text + self.line_ending + indentation + kept,
            }
        })
    }

    fn push(&mut self, range: Range<usize>, new_text: String) {
        let range = TextRange::new(text_size(range.start), text_size(range.end));
        self.edits.push(TextEdit { range, new_text });
    }
}

/// The indentation of the line on which a node starts, in the tree that it is from.
fn own_indentation(node: &SyntaxNode) -> usize {
    let line = successors(node.first_token(), SyntaxToken::prev_token);
    let first = line.take_while(|token| token.kind() != SyntaxKind::Newline).last();
    first.map_or(0, |token| token.text().bytes().take_while(|&byte| byte == b' ').count())
}
