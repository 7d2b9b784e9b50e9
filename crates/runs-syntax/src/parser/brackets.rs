//! Brackets and comma-separated lists. Error recovery stays inside a matched pair, and a bracket
//! that is never closed ends with its statement.

use super::Parser;
use super::expressions::starts_expression;
use crate::SyntaxError;
use crate::SyntaxKind::*;

#[derive(Clone, Copy)]
pub(super) struct Bracket {
    opener: usize,
    line: usize,
    pub closer: Option<usize>,
}

impl Parser<'_> {
    /// Parses the opening bracket that comes next, `contents`, and the closing bracket.
    pub(super) fn bracketed<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.nested(|p| {
            let bracket = Bracket { opener: p.pos, line: p.line, closer: p.closer_of(p.pos) };
            p.brackets.push(bracket);
            p.bump();
            let result = contents(p);
            p.close(bracket);
            result
        })
    }

    /// Parses items with commas between them, up to the closing bracket.
    pub(super) fn comma_list(&mut self, mut item: impl FnMut(&mut Self)) {
        if !self.at_list_end() {
            item(self);
        }
        self.comma_list_tail(item);
    }

    /// Parses what follows the first item of a list.
    pub(super) fn comma_list_tail(&mut self, mut item: impl FnMut(&mut Self)) {
        while !self.at_list_end() {
            let start = self.pos;
            if !self.eat(Comma) {
                self.missing_comma();
            }
            if !self.at_list_end() {
                item(self);
            }
            if self.pos == start {
                self.node(Skipped, Self::skip_token);
            }
        }
    }

    pub(super) fn at_list_end(&self) -> bool {
        self.at(End) || self.current.is_closer() || (self.at(Colon) && self.nth(1) == End)
    }

    /// Whether the line that the cursor has just reached continues the innermost bracket.
    pub(super) fn bracket_continues(&self) -> bool {
        match self.brackets.last().map(|bracket| bracket.closer) {
            None => false,
            Some(Some(closer)) => self.pos <= closer,
            Some(None) => {
                let line = self.line();
                let last = self.layout.tokens[self.pos - 1].kind;
                let wants_more = last == Comma || last.closer().is_some();
                wants_more && line.indent > self.line_indent && !line.starts_statement
            }
        }
    }

    /// Whether the next token starts a line, and the innermost bracket is never closed.
    pub(super) fn is_past_unclosed_bracket(&self) -> bool {
        self.pos == self.line().first && self.brackets.last().is_some_and(|it| it.closer.is_none())
    }

    /// What goes wrong on a later line than an unclosed bracket is that bracket's fault.
    pub(super) fn blame_open_bracket(&self, error: &SyntaxError) -> Option<SyntaxError> {
        let bracket = self.brackets.last().filter(|bracket| bracket.closer.is_none())?;
        let next_line = self.layout.lines[bracket.line + 1].indentation.start();
        (error.range.start() >= next_line).then(|| self.never_closed(*bracket))
    }

    /// Passes over one token, or over a whole pair of brackets.
    pub(super) fn skip_token(&mut self) {
        let last = self.closer_of(self.pos).unwrap_or(self.pos);
        while self.pos <= last {
            self.bump();
        }
    }

    pub(super) fn closer_of(&self, opener: usize) -> Option<usize> {
        self.layout.closers[opener].map(|closer| closer as usize)
    }

    fn missing_comma(&mut self) {
        let gap = self.gap();
        if starts_expression(self.current) && self.pos == self.line().first {
            let error = SyntaxError::new(gap, "a `,` is missing after this item");
            self.report(error.fix("Add `,`", [(gap, ",")]));
            return;
        }
        let error = self.after_value(&format!("`,` or `{}`", self.wanted_closer()));
        self.fail(error);
        self.node(Skipped, |p| {
            while !p.at(Comma) && !p.at_list_end() {
                p.skip_token();
            }
        });
        self.eat(Comma);
    }

    fn close(&mut self, bracket: Bracket) {
        let wanted = self.wanted_closer();
        if bracket.closer != Some(self.pos) {
            let error = match bracket.closer {
                None if self.at(End) || self.at(Colon) => self.never_closed(bracket),
                _ => self.after_value(&format!("`{wanted}`")),
            };
            self.fail(error);
            self.node(Skipped, |p| {
                while bracket.closer.is_some_and(|closer| p.pos < closer) {
                    p.bump();
                }
            });
        }
        self.brackets.pop();
        if bracket.closer == Some(self.pos) {
            self.bump();
        } else if self.at(End) && self.bracket_continues() {
            self.continue_line();
        }
    }

    fn wanted_closer(&self) -> char {
        match self.brackets.last().map(|bracket| self.layout.tokens[bracket.opener].kind) {
            Some(LBracket) => ']',
            Some(LBrace) => '}',
            _ => ')',
        }
    }

    fn never_closed(&self, bracket: Bracket) -> SyntaxError {
        let range = self.layout.tokens[bracket.opener].range;
        SyntaxError::new(range, format!("this `{}` is never closed", &self.text[range]))
            .help(format!("add `{}` where it should end", self.wanted_closer()))
    }
}
