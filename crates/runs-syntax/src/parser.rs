//! A recursive-descent parser that works a line at a time. This file is its token cursor and its
//! tree builder; the grammar is in the submodules.
//!
//! The cursor shows `End` at a line break until the grammar moves on with `enter_line`, so line
//! ends are the synchronization points of error recovery. Inside a bracket that is closed, it shows
//! no breaks.

mod absent;
mod brackets;
mod declarations;
mod expressions;
mod fields;
mod lines;
mod matches;
mod names;
mod operands;
mod phases;
mod report;
mod sections;
mod signatures;
mod statements;

use rowan::{Checkpoint, GreenNode, GreenNodeBuilder, TextRange, TextSize};

use crate::SyntaxKind::{self, *};
use crate::foreign::FreeTextRanges;
use crate::layout::{Layout, Line};
use crate::{ErrorCode, MAX_NESTING, SyntaxError};

/// What a text is read as.
#[derive(Clone, Copy)]
pub(crate) enum EntryPoint {
    File,
    Expression,
}

pub(crate) fn parse(
    text: &str,
    entry_point: EntryPoint,
    layout: &mut Layout,
    errors: &mut Vec<SyntaxError>,
) -> (GreenNode, FreeTextRanges) {
    let mut parser = Parser {
        text,
        layout,
        builder: GreenNodeBuilder::new(),
        checkpoints: Vec::new(),
        free_text_ranges: FreeTextRanges::default(),
        error_state: report::ErrorState::new(errors),
        pos: 0,
        line: 0,
        next_trivia: 0,
        current: End,
        line_indent: 0,
        brackets: Vec::new(),
        context: expressions::Context::Value,
        depth: 0,
        deepest: 0,
    };
    parser.builder.start_node(SourceFile.into());
    match entry_point {
        EntryPoint::File => parser.declarations(),
        EntryPoint::Expression => parser.lone_expression(),
    }
    parser.flush_trivia();
    parser.builder.finish_node();
    (parser.builder.finish(), parser.free_text_ranges)
}

struct Parser<'a> {
    text: &'a str,
    layout: &'a mut Layout,
    builder: GreenNodeBuilder<'static>,
    /// For each token taken, where the builder stood between the trivia before it and itself.
    checkpoints: Vec<Checkpoint>,
    free_text_ranges: FreeTextRanges,
    error_state: report::ErrorState<'a>,
    /// The index of the next token, and of the line that it is on.
    pos: usize,
    line: usize,
    next_trivia: usize,
    /// The kind of the next token, or `End` if a line break comes first.
    current: SyntaxKind,
    /// The indent of the line on which the current statement or entry began.
    line_indent: u32,
    brackets: Vec<brackets::Bracket>,
    context: expressions::Context,
    depth: u32,
    /// The deepest level within the operand being parsed. A suffix pushes all of it down by one.
    deepest: u32,
}

/// Where a node starts.
#[derive(Clone, Copy)]
struct Marker {
    pos: usize,
}

impl<'a> Parser<'a> {
    fn at(&self, kind: SyntaxKind) -> bool {
        self.current == kind
    }

    fn at_word(&self, word: &str) -> bool {
        self.at(Ident) && self.word(0) == word
    }

    fn line(&self) -> Line {
        self.layout.lines[self.line]
    }

    /// The kind of a token on the next token's line, whether or not that line has been entered.
    fn nth(&self, n: usize) -> SyntaxKind {
        let on_line = self.pos + n < self.layout.lines[self.line].end;
        if on_line { self.layout.tokens[self.pos + n].kind } else { End }
    }

    /// The text of the token that `nth` looks at.
    fn word(&self, n: usize) -> &'a str {
        if self.nth(n) == End { "" } else { &self.text[self.range(n)] }
    }

    fn range(&self, n: usize) -> TextRange {
        self.layout.tokens[self.pos + n].range
    }

    /// Whether token `n` is `kind` and has no space before it.
    fn is_adjacent(&self, n: usize, kind: SyntaxKind) -> bool {
        self.nth(n) == kind && self.end_of(self.pos + n) == self.range(n).start()
    }

    /// Where the token before `pos` ends.
    fn end_of(&self, pos: usize) -> TextSize {
        self.layout.tokens[..pos].last().map_or(0.into(), |token| token.range.end())
    }

    /// The empty range after the last token taken.
    fn gap(&self) -> TextRange {
        TextRange::empty(self.end_of(self.pos))
    }

    fn range_since(&self, mark: Marker) -> TextRange {
        if mark.pos == self.pos {
            return self.gap();
        }
        self.layout.tokens[mark.pos].range.cover(self.gap())
    }

    fn eat(&mut self, kind: SyntaxKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn bump(&mut self) {
        self.bump_as(self.nth(0));
    }

    fn bump_as(&mut self, kind: SyntaxKind) {
        self.emit(kind, self.range(0));
        self.advance(1);
    }

    /// Takes the next `count` tokens, which are on one line, as one.
    fn bump_joined(&mut self, kind: SyntaxKind, count: usize) {
        self.emit(kind, self.range(0).cover(self.range(count - 1)));
        self.advance(count);
    }

    /// Adds `range` to the tree as one token, which takes the place of any trivia within it.
    fn emit(&mut self, kind: SyntaxKind, range: TextRange) {
        self.flush_trivia();
        self.checkpoints.resize(self.pos + 1, self.builder.checkpoint());
        self.builder.token(kind.into(), &self.text[range]);
        while self.layout.trivia.get(self.next_trivia).is_some_and(|t| t.range.end() <= range.end())
        {
            self.next_trivia += 1;
        }
    }

    /// Moves past `count` tokens of the current line.
    fn advance(&mut self, count: usize) {
        self.pos += count;
        let at_break = self.pos == self.layout.lines[self.line].end;
        self.line += usize::from(at_break);
        self.current = if at_break && !self.bracket_continues() { End } else { self.nth(0) };
    }

    fn flush_trivia(&mut self) {
        let until = self.range(0).start();
        while let Some(token) = self.layout.trivia.get(self.next_trivia)
            && token.range.end() <= until
        {
            self.builder.token(token.kind.into(), &self.text[token.range]);
            self.next_trivia += 1;
        }
    }

    fn mark(&self) -> Marker {
        Marker { pos: self.pos }
    }

    /// Makes a node of everything since `mark`, if there is anything.
    fn wrap(&mut self, mark: Marker, kind: SyntaxKind) {
        if mark.pos < self.pos {
            self.builder.start_node_at(self.checkpoints[mark.pos], kind.into());
            self.builder.finish_node();
        }
    }

    fn node<T>(&mut self, kind: SyntaxKind, contents: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        let result = contents(self);
        self.wrap(mark, kind);
        result
    }

    /// Runs `contents` one level deeper, unless that is too deep.
    fn nested<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_NESTING {
            self.too_deep();
            return None;
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let result = stacker::maybe_grow(256 << 10, 2 << 20, || contents(self));
        self.depth -= 1;
        Some(result)
    }

    /// Runs `contents`, which parses something and then its suffixes, each after `count_suffix_level`.
    fn chain<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = contents(self);
        self.deepest = self.deepest.max(outer);
        result
    }

    fn count_suffix_level(&mut self) -> bool {
        let fits = self.deepest < MAX_NESTING;
        if fits {
            self.deepest += 1;
        } else {
            self.too_deep();
        }
        fits
    }

    /// Reports the limit and gives up on the rest of the line, so that every caller unwinds.
    fn too_deep(&mut self) {
        let error = SyntaxError::new(self.range(0), "this is nested more than 256 levels deep")
            .code(ErrorCode::LimitExceeded)
            .help("give some of its parts names of their own");
        self.fail(error);
        let last_closer = self.brackets.iter().find_map(|bracket| bracket.closer);
        self.node(Skipped, |p| {
            while last_closer.is_some_and(|closer| p.pos <= closer) {
                p.bump();
            }
            p.skip_to_line_end();
        });
    }
}
