//! The pass between lexer and parser: groups tokens into lines, measures their indentation and
//! matches their brackets.
//!
//! The parser decides where a line break matters, and these tables let it decide in constant time.

mod tabs;

use rowan::{TextRange, TextSize};

use crate::SyntaxError;
use crate::SyntaxKind::{self, *};
use crate::lexer::{self, BOM, Token};

pub(crate) const DECLARATION_WORDS: [&str; 9] =
    ["type", "enum", "field", "record", "const", "extend", "processor", "bundle", "network"];

pub(crate) struct Layout {
    /// Every token but trivia, and then `End`.
    pub tokens: Vec<Token>,
    pub trivia: Vec<Token>,
    /// The lines that hold a token. `End` has the last one to itself.
    pub lines: Vec<Line>,
    /// For each token that opens a bracket, the index of the token that closes it.
    pub closers: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Line {
    /// The index of the first token.
    pub first: usize,
    /// The index after the last token.
    pub end: usize,
    pub indentation: TextRange,
    /// The column that the line is taken to start in.
    pub indent: u32,
    pub has_tab: bool,
    pub ends_with_colon: bool,
    pub has_then: bool,
    /// Whether it has an `=` or `+=` of its own, outside any brackets.
    pub assigns: bool,
    /// Whether it starts a statement or declaration in a way that no expression can go on.
    pub starts_statement: bool,
}

impl Layout {
    pub(crate) fn new(text: &str, errors: &mut Vec<SyntaxError>) -> Self {
        let mut layout = Self::split(text);
        for line in &mut layout.lines {
            line.classify(&layout.tokens[line.first..line.end], text);
        }
        tabs::resolve(&mut layout.lines, &layout.tokens, text, errors);
        layout.pair_brackets(text);
        layout
    }

    fn split(text: &str) -> Self {
        let (mut tokens, mut trivia, mut lines) = (Vec::new(), Vec::new(), Vec::<Line>::new());
        let mut line_start =
            Some(lexer::text_size(if text.starts_with(BOM) { BOM.len() } else { 0 }));
        for token in lexer::tokens(text) {
            if token.kind == Newline {
                line_start = Some(token.range.end());
            }
            if token.kind.is_trivia() {
                trivia.push(token);
                continue;
            }
            if let Some(start) = line_start.take() {
                lines.push(Line::new(tokens.len(), TextRange::new(start, token.range.start())));
            }
            tokens.push(token);
            if let Some(line) = lines.last_mut() {
                line.end = tokens.len();
            }
        }
        let end = TextRange::empty(TextSize::of(text));
        lines.push(Line::new(tokens.len(), end));
        tokens.push(Token { kind: End, range: end });
        Self { closers: vec![None; tokens.len()], tokens, trivia, lines }
    }

    /// Pairs brackets, giving up on those still open where a new statement plainly starts.
    fn pair_brackets(&mut self, text: &str) {
        // One stack of openers for each kind of bracket.
        let mut open: [Vec<usize>; 3] = Default::default();
        let stack_of = |closer| [RParen, RBracket, RBrace].iter().position(|&kind| kind == closer);
        for line in &mut self.lines {
            // In a list, a `for` that opens no block goes on with a comprehension.
            let is_in_list = open[1].last() > open[0].last().max(open[2].last());
            if is_in_list && self.tokens[line.first].kind == ForKw && !line.ends_with_colon {
                line.starts_statement = false;
            }
            if line.starts_statement {
                open.iter_mut().for_each(Vec::clear);
            }
            for index in line.first..line.end {
                let kind = self.tokens[index].kind;
                if let Some(stack) = kind.closer().and_then(stack_of) {
                    open[stack].push(index);
                } else if let Some(opener) = stack_of(kind).and_then(|stack| open[stack].pop()) {
                    self.closers[opener] = Some(index as u32);
                    for stack in &mut open {
                        while stack.pop_if(|inner| *inner > opener).is_some() {}
                    }
                }
            }
            let in_bound = |word: &Token| &text[word.range] == "max";
            if line.ends_with_colon && !self.tokens[..line.end - 1].last().is_some_and(in_bound) {
                open.iter_mut().for_each(Vec::clear);
            }
        }
    }
}

impl Line {
    /// The edit that starts the line in `column`. There is none for a column far to the right,
    /// since the edits for many short lines would then outweigh the text.
    pub(crate) fn reindent(&self, column: u32) -> Option<(TextRange, String)> {
        let is_near = column <= 32 + 8 * u32::from(self.indentation.len());
        is_near.then(|| (self.indentation, " ".repeat(column as usize)))
    }

    fn new(first: usize, indentation: TextRange) -> Self {
        let indent = indentation.len().into();
        Self { first, end: first + 1, indentation, indent, ..Self::default() }
    }

    fn classify(&mut self, tokens: &[Token], text: &str) {
        let kinds = || tokens.iter().map(|token| token.kind);
        self.has_tab = text[self.indentation].contains('\t');
        self.ends_with_colon = kinds().next_back() == Some(Colon);
        self.has_then = kinds().any(|kind| kind == ThenKw);
        self.assigns = assigns(kinds());
        self.starts_statement = match tokens {
            [word, Token { kind: Str, .. }, ..] => &text[word.range] == "test",
            [Token { kind: Ident, .. }, is, Token { kind: Ident | NotKw | Str, .. }, ..]
                if &text[is.range] == "is" =>
            {
                false
            }
            [word, Token { kind: Ident, .. }, ..] => match word.kind {
                LetKw | OutputKw | ForKw => true,
                _ => DECLARATION_WORDS.contains(&&text[word.range]),
            },
            _ => false,
        };
    }
}

fn assigns(kinds: impl Iterator<Item = SyntaxKind>) -> bool {
    let mut depth = 0i32;
    kinds.take_while(|&kind| kind != FromKw).any(|kind| {
        depth += i32::from(kind.closer().is_some()) - i32::from(kind.is_closer());
        depth == 0 && kind.is_assignment()
    })
}
