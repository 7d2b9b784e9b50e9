//! Recognizes what other languages have and RUNS does not, to say what to write in its place.

use super::Parser;
use super::expressions::Context;
use crate::SyntaxError;
use crate::SyntaxKind::*;

impl Parser<'_> {
    /// Whether `->` or `=>` starts at token `n`.
    pub(super) fn at_arrow(&self, n: usize) -> bool {
        self.nth(n) == Arrow || (self.nth(n) == Eq && self.is_adjacent(n + 1, Gt))
    }

    /// The error for `lambda x: e`, `|x| e`, `x => e`, `(a, b) -> e` or `fn(x) { e }`.
    pub(super) fn closure(&self) -> Option<SyntaxError> {
        let after_brackets = |n: usize| Some(self.closer_of(self.pos + n)? + 1 - self.pos);
        // In a condition `=>` is a typo for `>=`, and `p->x` is a field anywhere.
        let is_arrow = |n: usize| match self.nth(n) {
            Arrow => !self.is_adjacent(n, Arrow),
            _ => self.at_arrow(n) && self.context != Context::Condition,
        };
        let is_closure = match (self.current, self.nth(1)) {
            (Pipe, Ident) => matches!(self.nth(2), Pipe | Comma | Colon),
            (LParen, _) => after_brackets(0).is_some_and(is_arrow),
            (Ident, Ident) => self.word(0) == "lambda" && matches!(self.nth(2), Colon | Comma),
            (Ident, LParen) if matches!(self.word(0), "fn" | "func" | "function") => {
                after_brackets(1).is_some_and(|n| self.nth(n) == LBrace || is_arrow(n))
            }
            (Ident, _) => is_arrow(1),
            _ => false,
        };
        is_closure.then(|| {
            self.error("RUNS has no closures, since functions are not values").help(
                "pass a list of what it would give, as in \
                 `list:sort_by(xs, [x.cost for x in xs])`, or declare a Processor",
            )
        })
    }

    /// The error for a `:` or `..` that comes next in an index.
    pub(super) fn slice(&self) -> Option<SyntaxError> {
        let help = "`list:slice(xs, start, end)` gives the elements from `start` up to `end`";
        (self.at(DotDot) || (self.at(Colon) && self.nth(1) != End))
            .then(|| self.error("RUNS has no slices in brackets").help(help))
    }

    /// The error for `name = value` or `name: value` as an argument.
    pub(super) fn named_argument(&self) -> Option<SyntaxError> {
        let is_named = match self.nth(1) {
            Eq => self.context != Context::Condition && !self.at_arrow(1),
            Colon => !self.is_qualified(0) && self.nth(2) != End && !self.is_adjacent(2, RParen),
            _ => false,
        };
        (self.at(Ident) && is_named).then(|| {
            SyntaxError::new(self.range(0).cover(self.range(1)), "an argument cannot be named")
                .help("give the values alone, in the order that they are declared in")
        })
    }

    /// The error for a line such as `a, b = f()` or `let (a, b) = f()`.
    pub(super) fn destructuring(&self) -> Option<SyntaxError> {
        let start = usize::from(self.at(LetKw));
        let first = start + usize::from(self.nth(start).closer().is_some());
        let end = (first..).find(|&n| !matches!(self.nth(n), Ident | Dot))?;
        (self.line().assigns && end > first && self.nth(end) == Comma).then(|| {
            SyntaxError::new(self.range(end), "a line assigns to only one name")
                .help("write `let r = f()`, and read the outputs by name, as `r.a` and `r.b`")
        })
    }

    /// The error for a line such as `return match e:` or `let x = match e:`.
    pub(super) fn match_as_value(&self) -> Option<SyntaxError> {
        let line = self.line();
        let len = line.end - self.pos;
        let gives_value = |n: usize| self.nth(n) == Eq || (n == 0 && self.word(0) == "return");
        let opens_block = line.ends_with_colon && len > 3 && self.word(len - 2) != "max";
        let at = (1..len)
            .take_while(|_| opens_block)
            .find(|&n| gives_value(n - 1) && self.word(n) == "match")?;
        Some(
            SyntaxError::new(self.range(at), "`match` is a statement, so it gives no value")
                .help("start the line with `match`, and assign or `return` in each block"),
        )
    }

    /// The error for what comes next, if it would go on with a comprehension that is complete.
    pub(super) fn longer_comprehension(&self) -> Option<SyntaxError> {
        let (message, help) = match self.current {
            ForKw => (
                "a comprehension takes only one `for`",
                "write nested `for` loops, and add each element with `list:push`",
            ),
            FromKw => (
                "a comprehension cannot carry names with `from`",
                "write a `for` loop, and add each element with `list:push`",
            ),
            IfKw => ("a comprehension takes only one `if`", "join the conditions with `and`"),
            ElseKw | ThenKw => (
                "the `if` of a comprehension only leaves elements out",
                "to choose between values, write `[if c then a else b for x in xs]`",
            ),
            _ => return None,
        };
        Some(self.error(message).help(help))
    }
}
