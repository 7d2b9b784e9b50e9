//! Lexes and parses a guard by precedence climbing, checking types and folding constants on the
//! way.

use std::ops::Range;

use runs_analysis::Code;
use runs_value::Name;

use super::{Expr, OPERATORS, Op, Precedence};
use crate::formatting::number;
use crate::limits;

pub(crate) struct GuardError {
    pub code: Code,
    /// Bytes of the guard.
    pub range: Range<usize>,
    pub message: String,
}

pub(crate) fn parse(text: &str) -> Result<Expr<Name>, GuardError> {
    if text.chars().count() > limits::GUARD_CHARACTERS {
        let most = number(limits::GUARD_CHARACTERS);
        let message = format!("this guard is longer than {most} characters");
        return Err(GuardError { code: Code::LimitExceeded, range: 0..1, message });
    }
    let mut parser = Parser { text, tokens: tokens(text), next: 0, depth: 0 };
    let guard = parser.expression(Precedence::Or)?;
    if parser.next < parser.tokens.len() {
        return Err(parser.unexpected("an operator"));
    }
    guard.expect(true)
}

/// Where a guard names Marks, even if it has mistakes.
pub(crate) fn names(text: &str) -> impl Iterator<Item = Range<usize>> {
    tokens(text).into_iter().filter(|token| is_name(&text[token.clone()]))
}

pub(crate) fn is_keyword(word: &str) -> bool {
    matches!(word, "and" | "or" | "not" | "true" | "false")
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_') && !is_keyword(token)
}

fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_' || it == '.';
    let is_in_sign = |it: char| "<>=!&|".contains(it);
    let mut tokens = Vec::<Range<usize>>::new();
    for (at, character) in text.char_indices().filter(|(_, it)| !it.is_whitespace()) {
        let end = at + character.len_utf8();
        let continues = |kind: &dyn Fn(char) -> bool| kind(character) && text[..at].ends_with(kind);
        match tokens.last_mut() {
            Some(last) if continues(&is_in_word) || continues(&is_in_sign) => last.end = end,
            _ => tokens.push(at..end),
        }
    }
    tokens
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Range<usize>>,
    next: usize,
    depth: usize,
}

struct Operand {
    expr: Expr<Name>,
    range: Range<usize>,
    /// Its value, if it names no Mark.
    constant: Option<i64>,
}

impl Parser<'_> {
    fn expression(&mut self, loosest: Precedence) -> Result<Operand, GuardError> {
        let mut left = self.prefixed()?;
        while let Some(&(op, _, precedence)) = OPERATORS
            .iter()
            .find(|(_, word, precedence)| *precedence >= loosest && self.peek() == Some(word))
        {
            if precedence == Precedence::Comparison
                && left.expr.precedence() == Precedence::Comparison
            {
                let message = "comparisons do not chain; join two of them with `and`";
                return Err(bad_guard(self.tokens[self.next].clone(), message));
            }
            self.next += 1;
            let right = self.expression(precedence.tighter())?;
            left = combine(op, left, right)?;
        }
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Operand, GuardError> {
        let inner = match self.peek() {
            Some("(") => Precedence::Or,
            Some("not") => Precedence::Not,
            Some("-") => Precedence::Negation,
            _ => return self.atom(),
        };
        let first = self.tokens[self.next].clone();
        self.next += 1;
        self.depth += 1;
        if self.depth > limits::GUARD_DEPTH {
            let message =
                format!("this guard is nested more than {} levels deep", limits::GUARD_DEPTH);
            return Err(GuardError { code: Code::LimitExceeded, range: first, message });
        }
        let operand = self.expression(inner)?;
        self.depth -= 1;
        let (mut range, constant) = (first.start..operand.range.end, operand.constant);
        let expr = match inner {
            Precedence::Not => Expr::Not(Box::new(operand.expect(true)?)),
            Precedence::Negation => Expr::Negate(Box::new(operand.expect(false)?)),
            _ if self.peek() == Some(")") => {
                range.end = self.tokens[self.next].end;
                self.next += 1;
                operand.expr
            }
            _ => return Err(self.unexpected("`)`")),
        };
        Operand::new(expr, range, constant.is_some())
    }

    fn atom(&mut self) -> Result<Operand, GuardError> {
        let (expr, is_constant) = match self.peek() {
            Some(word @ ("true" | "false")) => (Expr::Truth(word == "true"), true),
            Some(word) if is_name(word) => (Expr::Mark(word.into()), false),
            Some(word) if word.starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
                let message = format!("`{word}` is not a whole number that fits 64 bits");
                let value = word.replace('_', "").parse();
                (
                    Expr::Number(
                        value.map_err(|_| bad_guard(self.tokens[self.next].clone(), message))?,
                    ),
                    true,
                )
            }
            _ => return Err(self.unexpected("a Mark or a number")),
        };
        self.next += 1;
        Operand::new(expr, self.tokens[self.next - 1].clone(), is_constant)
    }

    fn peek(&self) -> Option<&str> {
        self.tokens.get(self.next).map(|token| &self.text[token.clone()])
    }

    fn unexpected(&self, wanted: &str) -> GuardError {
        let Some(found) = self.peek() else {
            let last = self.tokens.last().cloned().unwrap_or_default();
            return bad_guard(last, format!("this guard ends where {wanted} should follow"));
        };
        let correction = match &*found.to_lowercase() {
            "&&" | "&" | "and" if found != "and" => "and",
            "||" | "|" | "or" if found != "or" => "or",
            "!" => "not",
            "=" | "===" => "==",
            "<>" | "!==" | "≠" => "!=",
            "=>" | "≥" => ">=",
            "=<" | "≤" => "<=",
            _ => "",
        };
        let message = match correction {
            "" => format!("expected {wanted}, and found `{}`", found.escape_debug()),
            _ => format!("a guard spells `{found}` as `{correction}`"),
        };
        bad_guard(self.tokens[self.next].clone(), message)
    }
}

impl Operand {
    fn new(
        expr: Expr<Name>,
        range: Range<usize>,
        is_constant: bool,
    ) -> Result<Operand, GuardError> {
        let constant = is_constant.then(|| expr.value(&|_| 0)).transpose();
        let constant =
            constant.map_err(|fault| bad_guard(range.clone(), format!("this {fault}")))?;
        Ok(Operand { expr, range, constant })
    }

    fn expect(self, wants_condition: bool) -> Result<Expr<Name>, GuardError> {
        let Operand { expr, range, .. } = self;
        let is_condition =
            matches!(expr, Expr::Truth(_)) || expr.precedence() <= Precedence::Comparison;
        match (is_condition, wants_condition) {
            (false, true) => Err(bad_guard(
                range,
                format!("`{expr}` is a number; compare it, as in `{expr} > 0`"),
            )),
            (true, false) => {
                Err(bad_guard(range, format!("`{expr}` is true or false, not a number")))
            }
            _ => Ok(expr),
        }
    }
}

fn combine(op: Op, left: Operand, right: Operand) -> Result<Operand, GuardError> {
    let range = left.range.start..right.range.end;
    if matches!(op, Op::Divide | Op::Remainder) && right.constant == Some(0) {
        return Err(bad_guard(range, "this divides by zero"));
    }
    let is_constant = left.constant.and(right.constant).is_some();
    let is_logical = op.precedence() <= Precedence::And;
    Operand::new(
        Expr::binary(op, left.expect(is_logical)?, right.expect(is_logical)?),
        range,
        is_constant,
    )
}

fn bad_guard(range: Range<usize>, message: impl Into<String>) -> GuardError {
    GuardError { code: Code::BadGuard, range, message: message.into() }
}
