//! Parses operators by precedence climbing, and inline `if`. Other languages' operators, such as
//! `&&` and `?:`, are reported and then parsed as what they mean.

use rowan::TextRange;

use super::{Marker, Parser};
use crate::SyntaxError;
use crate::SyntaxKind::{self, *};

/// What an expression is for, where that changes how it is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    Value,
    /// An `=` here can only be a typo for `==`.
    Condition,
    /// The list of a `dispatch:`, which a bound may follow.
    Dispatched,
    /// The place of a `binds:` line, which a colon follows.
    BoundPlace,
}

/// An expression that has been parsed.
#[derive(Clone, Copy)]
pub(super) struct ParsedExpr {
    pub start: Marker,
    pub kind: SyntaxKind,
    /// Whether it is a name, or a part of one, and so can be assigned to.
    pub is_place: bool,
}

const COMPARISON: u8 = 3;

pub(super) fn starts_expression(kind: SyntaxKind) -> bool {
    let is_literal = matches!(kind, IntNumber | FloatNumber | FixedNumber | Str);
    is_literal
        || kind.closer().is_some()
        || matches!(kind, Ident | Dot | IfKw | TrueKw | FalseKw | NoneKw)
        || matches!(kind, Minus | Tilde | NotKw | Bang | Amp)
}

/// How tightly a binary operator binds.
pub(super) fn precedence(operator: SyntaxKind) -> Option<u8> {
    Some(match operator {
        OrKw => 1,
        AndKw => 2,
        EqEq | NotEq | Lt | LtEq | Gt | GtEq => COMPARISON,
        QuestionQuestion => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        Shl | Shr | Rotr => 8,
        Plus | Minus | PlusPlus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Parses a whole expression that `ends` should follow. If anything is wrong with it, it all
    /// goes into an `ErrorExpr`, so that the analyzer reports nothing about half of it.
    pub(super) fn root_expression(
        &mut self,
        context: Context,
        ends: impl Fn(&Self) -> bool,
    ) -> Option<ParsedExpr> {
        let (start, failures) = (self.mark(), self.error_state.failures);
        self.context = context;
        let parsed = self.expression();
        self.context = Context::Value;
        let stops_short = !self.at(End) && !ends(self);
        if self.error_state.failures == failures && !stops_short {
            return parsed;
        }
        self.wrap(start, ErrorExpr);
        None
    }

    /// Parses an expression that should end its line.
    pub(super) fn last_expression(&mut self, context: Context) -> Option<ParsedExpr> {
        self.root_expression(context, |p| p.nth(1) == End && (p.at(Comma) || p.at(Semicolon)))
    }

    /// Parses a text that should hold one expression and nothing else.
    pub(super) fn lone_expression(&mut self) {
        self.enter_line();
        self.root_expression(Context::Value, |_| false);
        self.continue_line();
        if !self.at(End) {
            self.fail(self.after_value("the end of the expression"));
        }
        self.node(Skipped, |p| {
            while p.nth(0) != End {
                p.bump();
            }
        });
    }

    pub(super) fn expression(&mut self) -> Option<ParsedExpr> {
        let first = self.binary(1)?;
        let is_ternary = self.at(Question) && self.nth(1) != Question && !self.is_adjacent(1, Dot);
        Some(if is_ternary { self.ternary(first.start) } else { first })
    }

    pub(super) fn finish(&mut self, start: Marker, kind: SyntaxKind) -> ParsedExpr {
        self.wrap(start, kind);
        ParsedExpr { start, kind, is_place: false }
    }

    /// Parses the inline `if` that comes next. `else if` continues the same flat chain.
    pub(super) fn inline_if(&mut self) {
        let mut arm = self.mark();
        loop {
            self.bump();
            let outer = std::mem::replace(&mut self.context, Context::Condition);
            self.expression();
            self.context = outer;
            if !self.eat(ThenKw) {
                let help = "an `if` that gives a value reads `if a then b else c`";
                self.fail(self.after_value("`then`").help(help));
                return self.wrap(arm, IfArm);
            }
            self.allow_break();
            self.expression();
            self.wrap(arm, IfArm);

            if self.at(End) && self.at_inline_arm() {
                self.continue_line();
            }
            arm = self.mark();
            if self.eat(ElseKw) {
                self.allow_break();
                if !self.at(IfKw) {
                    self.expression();
                    return self.wrap(arm, IfArm);
                }
            } else if !self.at(ElifKw) {
                let help = "an `if` that gives a value needs one for every case";
                return self.fail(self.after_value("`else`").help(help));
            }
        }
    }

    /// Whether the next line starts with an inline `if`'s `elif` or `else`, not a statement's.
    pub(super) fn at_inline_arm(&self) -> bool {
        match (self.nth(0), self.nth(1)) {
            (ElifKw, _) | (ElseKw, IfKw) => self.line().has_then || !self.line().ends_with_colon,
            (ElseKw, next) => next != Colon,
            _ => false,
        }
    }

    /// The error for a token that follows a complete value where `what` should.
    pub(super) fn after_value(&self, what: &str) -> SyntaxError {
        let error = self.expected(what);
        match self.current {
            IfKw => error.help("a choice between values reads `if a then b else c`"),
            Question => error.help("test an optional with `!= none`, or write `a ?? fallback`"),
            InKw | NotKw if self.at(InKw) || self.nth(1) == InKw => {
                error.help("to ask whether a list has an element, write `list:contains(xs, x)`")
            }
            ForKw => error.help("a list is made from another with `[e for x in xs]`"),
            Arrow if self.brackets.is_empty() || self.is_adjacent(0, Arrow) => {
                error.help("a field is read with `.`, and `->` only starts a signature's outputs")
            }
            LBrace => error.help("a record is `{ x = 1 }`, a changed copy `r with { x = 1 }`, and a member with fields `damage(3)`"),
            Eq if !self.brackets.is_empty() => {
                error.help("arguments go by position, and `==` compares")
            }
            _ => error,
        }
    }

    /// Goes on to the next line after `then` or `else`, unless it plainly is not a value.
    fn allow_break(&mut self) {
        let line = self.line();
        let opens_block = self.nth(0) == IfKw && line.ends_with_colon && !line.has_then;
        let is_key = |n| self.nth(n) == Ident && self.nth(n + 1) == Colon && !self.is_qualified(n);
        let is_entry = (is_key(0) && self.nth(2) != End) || (self.nth(0) == Minus && is_key(1));
        let is_statement = line.starts_statement || line.assigns || opens_block || is_entry;
        if self.at(End) && starts_expression(self.nth(0)) && !is_statement {
            self.continue_line();
        }
    }

    /// Parses operators that bind at least as tightly as `loosest`: one flat node for each level.
    fn binary(&mut self, loosest: u8) -> Option<ParsedExpr> {
        let mut left = self.cast()?;
        while let Some((_, level)) = self.operator().filter(|&(_, level)| level >= loosest) {
            let mut operators = 0;
            let (mut kind, mut last_operand) = (BinaryExpr, None);
            while let Some((operator, _)) = self.operator().filter(|&(_, next)| next == level) {
                if level == COMPARISON && operators > 0 {
                    self.chained_comparison(last_operand);
                }
                if operator == Keyword {
                    kind = self.is_operator();
                } else {
                    self.take_operator(operator);
                }
                operators += 1;
                last_operand = self.binary(level + 1).map(|operand| operand.start);
            }
            left = self.finish(left.start, kind);
        }
        Some(left)
    }

    /// The binary operator that comes next, or that the next token is meant as. `is` is a `Keyword`.
    fn operator(&self) -> Option<(SyntaxKind, u8)> {
        let meant = match self.current {
            Ident if self.word(0) == "is" => {
                // These start a field whose comma was left out.
                let is_field = self.pos == self.line().first && matches!(self.nth(1), Eq | Colon);
                return (!is_field).then_some((Keyword, COMPARISON));
            }
            Question if self.is_adjacent(1, Question) => QuestionQuestion,
            AmpAmp => AndKw,
            PipePipe => OrKw,
            Eq if self.context == Context::Condition => EqEq,
            Ident if self.word(0) == "mod" && starts_expression(self.nth(1)) => {
                // At the start of a line it is more likely a field whose comma was left out.
                if self.pos == self.line().first { Ident } else { Percent }
            }
            other => other,
        };
        Some((meant, precedence(meant)?))
    }

    fn take_operator(&mut self, meant: SyntaxKind) {
        match meant {
            _ if self.at(meant) => {}
            QuestionQuestion => return self.bump_joined(meant, 2),
            AndKw => self.foreign_spelling("and"),
            OrKw => self.foreign_spelling("or"),
            Percent => self.foreign_spelling("%"),
            _ => self.report(self.error("`=` assigns; to compare, write `==`").replace_with("==")),
        }
        self.bump_as(meant);
    }

    /// Takes `is` or `is not`, and tells what kind of expression it makes.
    fn is_operator(&mut self) -> SyntaxKind {
        let len = if self.nth(1) == NotKw { 2 } else { 1 };
        if self.nth(len) != NoneKw {
            self.bump_as(Keyword);
            self.eat(NotKw);
            return IsExpr;
        }
        let (meant, new) = if len == 1 { (EqEq, "==") } else { (NotEq, "!=") };
        let message = format!("`is` tests an enum's member; for an optional, write `{new} none`");
        let range = self.range(0).cover(self.range(len - 1));
        self.report(SyntaxError::new(range, message).replace_with(new));
        self.bump_joined(meant, len);
        BinaryExpr
    }

    fn chained_comparison(&mut self, middle: Option<Marker>) {
        let mut error = self.error("comparisons cannot be chained").help("write `a < b and b < c`");
        if let Some(middle) = middle.filter(|_| matches!(self.current, Lt | LtEq | Gt | GtEq)) {
            let again = format!(" and {}", &self.text[self.range_since(middle)]);
            error = error.fix("Join the comparisons with `and`", [(self.gap(), again)]);
        }
        self.fail(error);
    }

    /// Reports `a ? b : c`, and parses it as the inline `if` that it means.
    fn ternary(&mut self, start: Marker) -> ParsedExpr {
        let error = self.error("RUNS writes `if a then b else c` instead of `a ? b : c`");
        // The fix is known only after both arms, and no error within them may get in first.
        let failed = std::mem::replace(&mut self.error_state.failed, true);
        let failures = self.error_state.failures;
        let is_outermost = self.error_state.ternary_edits.is_empty();
        let before = TextRange::empty(self.range_since(start).start());
        self.error_state.ternary_edits.push((before, "if "));
        let has_else = self.nested(|p| {
            p.ternary_arm(ThenKw, " then ");
            p.wrap(start, IfArm);
            p.at(Colon).then(|| p.node(IfArm, |p| p.ternary_arm(ElseKw, " else ")))
        });
        self.error_state.failed = failed;
        let mut edits = Vec::new();
        if is_outermost {
            edits.append(&mut self.error_state.ternary_edits);
            edits.sort_by_key(|(range, _)| (range.start(), range.end()));
        }
        if has_else.flatten().is_some() && self.error_state.failures == failures {
            self.report(error.fix("Write `if`, `then` and `else`", edits));
        } else {
            self.fail(error);
        }
        self.finish(start, IfExpr)
    }

    /// Takes `?` or `:` as `meant`, which is spelt `new`, and the value after it.
    fn ternary_arm(&mut self, meant: SyntaxKind, new: &'static str) {
        let (mark, is_first) = (self.range(0), self.pos == self.line().first);
        let start = if is_first { mark.start() } else { self.gap().end() };
        let end = if self.nth(1) == End { mark.end() } else { self.range(1).start() };
        self.error_state.ternary_edits.push((TextRange::new(start, end), new));
        self.bump_as(meant);
        self.expression();
    }

    fn cast(&mut self) -> Option<ParsedExpr> {
        self.chain(|p| {
            let mut value = p.unary()?;
            while p.at(AsKw) && p.count_suffix_level() {
                p.bump();
                p.ty();
                value = p.finish(value.start, CastExpr);
            }
            Some(value)
        })
    }

    fn unary(&mut self) -> Option<ParsedExpr> {
        if self.at(Amp) || (self.at_word("inout") && self.at_inout_argument()) {
            return Some(self.reference());
        }
        if !matches!(self.current, Minus | Tilde | NotKw | Bang) {
            return self.postfix();
        }
        let start = self.mark();
        self.nested(|p| {
            if p.at(Bang) {
                p.foreign_spelling("not");
                p.bump_as(NotKw);
            } else {
                p.bump();
            }
            p.unary();
        });
        Some(self.finish(start, UnaryExpr))
    }

    /// Whether the word that comes next is the `inout` of `f(inout x)`.
    fn at_inout_argument(&self) -> bool {
        !self.brackets.is_empty() && self.nth(1) == Ident && !matches!(self.word(1), "is" | "mod")
    }

    /// Parses `&place`.
    fn reference(&mut self) -> ParsedExpr {
        let start = self.mark();
        self.nested(|p| {
            let has_mut = p.word(1) == "mut" && p.nth(2) == Ident && p.word(2) != "is";
            let len = if has_mut { 2 } else { 1 };
            if has_mut || !p.at(Amp) {
                let range = TextRange::new(p.range(0).start(), p.range(len).start());
                let message = "a place that the call updates is passed as `&place`";
                p.report(SyntaxError::new(range, message).replace_with("&"));
            }
            p.bump_joined(Amp, len);
            p.unary();
        });
        self.finish(start, RefExpr)
    }
}
