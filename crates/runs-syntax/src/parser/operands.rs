//! Parses primary expressions (literals, names, lists and records) and their postfix operators.

use rowan::TextRange;

use super::Parser;
use super::expressions::{Context, ParsedExpr, starts_expression};
use super::report::quote;
use crate::SyntaxError;
use crate::SyntaxKind::{self, *};
use crate::lexer::text_size;
use crate::literal::{self, StringError};

impl Parser<'_> {
    pub(super) fn postfix(&mut self) -> Option<ParsedExpr> {
        self.chain(|p| {
            let mut value = p.operand()?;
            // `name(` is a call, and `name.name(` makes a member.
            let mut is_callable = value.kind == NameExpr;
            while p.at_suffix() && p.count_suffix_level() {
                let kind = p.suffix(value.kind, is_callable);
                is_callable = value.kind == NameExpr && kind == FieldExpr;
                let is_place = value.is_place && matches!(kind, FieldExpr | IndexExpr);
                value = ParsedExpr { is_place, ..p.finish(value.start, kind) };
            }
            Some(value)
        })
    }

    /// Takes the string that comes next.
    pub(super) fn string(&mut self) {
        match literal::unescape(self.word(0)) {
            Ok(_) => {}
            Err(StringError::Unclosed) => {
                let quote = TextRange::at(self.range(0).start(), text_size(1));
                let error = SyntaxError::new(quote, "this string is never closed");
                self.fail(error.help("add `\"` before the end of the line"));
            }
            Err(StringError::UnknownEscape(at)) => {
                let range =
                    TextRange::new(text_size(at.start), text_size(at.end)) + self.range(0).start();
                let message = format!("`{}` is not an escape", &self.text[range]);
                let help = r#"a string can hold `\"`, `\\`, `\n` and `\t`"#;
                self.fail(SyntaxError::new(range, message).help(help));
            }
        }
        self.bump();
    }

    fn at_suffix(&self) -> bool {
        match self.current {
            LBracket if self.context == Context::Dispatched && self.brackets.is_empty() => {
                self.nth(1) != RBracket && (self.word(1), self.nth(2)) != ("max", Colon)
            }
            Dot | LBracket | LParen | WithKw => true,
            _ => false,
        }
    }

    fn suffix(&mut self, base: SyntaxKind, is_callable: bool) -> SyntaxKind {
        match self.current {
            Dot if base == Literal && self.nth(1) != Ident => {
                let error = self.error("a number needs a digit after its point");
                self.fail(error.fix("Add `0`", [(self.range(0), ".0")]));
                self.bump();
                ErrorExpr
            }
            Dot => {
                self.bump();
                self.name(NameRef, "the name of a field after `.`");
                FieldExpr
            }
            LBracket => {
                self.bracketed(Self::index);
                IndexExpr
            }
            LParen => {
                if !is_callable {
                    let help = "there are no methods: write `len(xs)`, `list:push(xs, x)` or `math:sin(x)`";
                    self.fail(self.error("only a name can be called").help(help));
                }
                self.node(ArgList, |p| p.bracketed(|p| p.comma_list(Self::argument)));
                CallExpr
            }
            _ => {
                self.bump();
                if self.at(LBrace) {
                    self.bracketed(|p| p.comma_list(|p| p.entry(true)));
                } else {
                    self.fail(self.expected("`{` after `with`"));
                }
                WithExpr
            }
        }
    }

    fn operand(&mut self) -> Option<ParsedExpr> {
        if let Some(error) = self.closure() {
            self.fail(error);
            return None;
        }
        let start = self.mark();
        let kind = match self.current {
            Ident => {
                let colon_splits = self.context == Context::BoundPlace && self.brackets.is_empty();
                let is_qualified = self.is_qualified(0) && !colon_splits;
                if is_qualified {
                    self.ident();
                    self.bump();
                }
                self.ident();
                return Some(ParsedExpr { is_place: true, ..self.finish(start, NameExpr) });
            }
            Dot if self.is_adjacent(1, IntNumber) => {
                let error = self.error("a number needs a digit before its point");
                self.fail(error.fix("Add `0`", [(self.range(0), "0.")]));
                self.bump();
                self.bump();
                ErrorExpr
            }
            Dot => {
                let has_field = self.is_adjacent(1, Ident);
                self.bump();
                if has_field {
                    self.node(NameRef, Self::ident);
                }
                return Some(ParsedExpr { is_place: true, ..self.finish(start, DotExpr) });
            }
            IntNumber | FloatNumber | FixedNumber | TrueKw | FalseKw | NoneKw => {
                self.bump();
                Literal
            }
            Str => {
                self.string();
                Literal
            }
            LParen => {
                self.bracketed(Self::expression);
                ParenExpr
            }
            LBracket => self.bracketed(Self::list).unwrap_or(ListExpr),
            LBrace => {
                self.bracketed(|p| p.comma_list(|p| p.entry(false)));
                RecordExpr
            }
            IfKw => {
                self.nested(Self::inline_if);
                IfExpr
            }
            _ => {
                self.fail(self.missing_value());
                return None;
            }
        };
        Some(self.finish(start, kind))
    }

    fn missing_value(&self) -> SyntaxError {
        if self.pos == 0 || (self.pos == self.line().first && !self.at(End)) {
            return self.expected("a value");
        }
        let kind_before = |n| self.pos.checked_sub(n).map(|at| self.layout.tokens[at].kind);
        let last = self.layout.tokens[self.pos - 1].kind;
        let error = match self.previous().as_str() {
            "`?`" if kind_before(2) == Some(Question) => self.expected("a value after `??`"),
            "`is`" => self.expected("a member after `is`"),
            previous => self.expected(&format!("a value after {previous}")),
        };
        let continues = starts_expression(self.nth(0)) && self.indent() > self.line_indent;
        match (last, self.current) {
            (_, End) if continues => {
                error.help("to go on in the next line, open a `(` in this one")
            }
            (PlusPlus, End) => error.help("`++` joins lists; to count up, write `n += 1`"),
            (Minus, End) if self.end_of(self.pos - 1) + text_size(1) == self.gap().end() => {
                error.help("to count down, write `n -= 1`")
            }
            (Question, Eq) => error.help("RUNS has no `??=`: write `x = x ?? fallback`"),
            (Star, Star) => error.help("RUNS has no power operator"),
            (_, kind) if kind.is_reserved() && !matches!(kind, ThenKw | ElseKw | ElifKw) => {
                error.help(format!("{} is a reserved word, not a name", quote(self.word(0))))
            }
            _ => error,
        }
    }

    fn item(&mut self) {
        self.expression();
    }

    fn argument(&mut self) {
        if let Some(error) = self.named_argument() {
            self.fail(error);
        }
        self.expression();
    }

    fn index(&mut self) {
        if self.slice().is_none() {
            self.expression();
        }
        if let Some(error) = self.slice() {
            self.fail(error);
        }
    }

    /// Parses the inside of `[a, b]`, `[a; N]` or `[a for x in xs]`, and tells which it was.
    fn list(&mut self) -> SyntaxKind {
        if !self.at_list_end() {
            self.expression();
        }
        if self.eat(Semicolon) {
            self.expression();
            return RepeatExpr;
        }
        if self.at(ForKw) {
            self.comprehension();
            return ComprehensionExpr;
        }
        self.comma_list_tail(Self::item);
        ListExpr
    }

    /// Parses `for x in xs if c`.
    fn comprehension(&mut self) {
        if !self.loop_variables("a comprehension reads `[e for x in xs]`") {
            return;
        }
        self.expression();
        if self.eat(IfKw) {
            let outer = std::mem::replace(&mut self.context, Context::Condition);
            self.expression();
            self.context = outer;
        }
        if let Some(error) = self.longer_comprehension() {
            self.fail(error);
        }
    }

    /// Parses `x = 1`. After `with`, a path such as `a.b[i]` may stand for `x`.
    fn entry(&mut self, takes_path: bool) {
        self.node(Entry, |p| {
            let has_key = takes_path && p.at(LBracket) || p.name(NameRef, "the name of a field");
            if !has_key {
                return;
            }
            if !takes_path && (p.at(Dot) || p.at(LBracket)) {
                let help = "write `{ a = { b = 1 } }`, or change a record with `with { a.b = 1 }`";
                p.fail(p.error("a new record sets whole fields, not their parts").help(help));
            }
            p.chain(Self::path_steps);
            if p.at(Colon) {
                let new = if p.is_adjacent(0, Colon) { " =" } else { "=" };
                p.report(p.error("a field is set with `=`, not `:`").replace_with(new));
                p.bump_as(Eq);
            } else if !p.eat(Eq) {
                return p.fail(p.expected("`=` and the field's value"));
            }
            p.expression();
        });
    }

    fn path_steps(&mut self) {
        while (self.at(Dot) || self.at(LBracket)) && self.count_suffix_level() {
            if self.eat(Dot) {
                self.name(NameRef, "the name of a field after `.`");
            } else {
                self.node(IndexStep, |p| p.bracketed(Self::expression));
            }
        }
    }
}
