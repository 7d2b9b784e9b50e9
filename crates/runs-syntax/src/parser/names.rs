//! Parses names, keys and types, where a colon may either qualify a name or end a key.

use super::Parser;
use super::expressions::starts_expression;
use super::report::quote;
use crate::SyntaxKind::{self, *};

impl Parser<'_> {
    /// Whether `prefix:name` starts at token `n`.
    pub(super) fn is_qualified(&self, n: usize) -> bool {
        self.nth(n) == Ident && self.is_adjacent(n + 1, Colon) && self.is_adjacent(n + 2, Ident)
    }

    /// Whether the next tokens are a word and a colon.
    pub(super) fn at_key(&self) -> bool {
        self.nth(0).is_word() && self.nth(1) == Colon
    }

    /// How many tokens come before the colon of an annotation's key, such as `see-also:`.
    pub(super) fn annotation_key_len(&self) -> Option<usize> {
        let is_part =
            |n: &usize| self.nth(*n).is_word() || matches!(self.nth(*n), Minus | Dot | IntNumber);
        let len =
            1 + (1..).take_while(|n| is_part(n) && self.is_adjacent(*n, self.nth(*n))).count();
        (self.nth(0).is_word() && self.nth(len) == Colon).then_some(len)
    }

    pub(super) fn at_annotation(&self) -> bool {
        self.annotation_key_len().is_some()
    }

    /// Takes a key such as `inputs:`, whose colon may have been left out.
    pub(super) fn key(&mut self) {
        self.bump_as(Keyword);
        if !self.eat(Colon) {
            self.missing_colon(format!("{} needs a `:` after it", self.previous()));
        }
    }

    /// Parses a name without a prefix into a node of `kind`.
    pub(super) fn name(&mut self, kind: SyntaxKind, what: &str) -> bool {
        let found = self.current.is_word();
        if found {
            self.node(kind, Self::ident);
        } else {
            self.fail(self.expected(what));
        }
        found
    }

    /// Parses a name that may have a prefix into a node of `kind`.
    pub(super) fn qualified_name(&mut self, kind: SyntaxKind, what: &str) -> bool {
        let is_qualified = self.at(Ident) && self.is_adjacent(1, Colon) && self.nth(2).is_word();
        if !is_qualified || !self.is_adjacent(2, self.nth(2)) {
            return self.name(kind, what);
        }
        self.node(kind, |p| {
            p.ident();
            p.bump();
            p.ident();
        });
        true
    }

    /// Takes a word as a name.
    pub(super) fn ident(&mut self) {
        let word = self.word(0);
        if self.current.is_reserved() {
            self.report(self.error(format!("`{word}` is a reserved word, so it cannot be a name")));
        } else if !word.is_ascii() {
            let error = self.error(format!("{} cannot be a name", quote(word)));
            self.report(error.help("a name is made of ASCII letters, digits and `_`"));
        }
        self.bump_as(Ident);
    }

    pub(super) fn ty(&mut self) {
        if self.at(LBracket) {
            self.fail(self.expected("a type").help("a list of `int` is written `int[]`"));
            return;
        }
        let start = self.mark();
        if self.at(Amp)
            || (self.at_word("inout") && self.nth(1) == Ident && !ends_type(self.word(1)))
        {
            let help = "`inout` goes before the port's name, as in `inout rng: math:rng`";
            self.fail(self.expected("a type").help(help));
        } else if self.current.is_reserved() {
            self.fail(self.expected("a type"));
        } else if self.qualified_name(NamedType, "a type") {
            self.chain(|p| {
                while p.at_optional_mark() || p.at(LBracket) {
                    if p.at(LBracket) {
                        while p.at(LBracket) && p.count_suffix_level() {
                            p.bound();
                        }
                        p.wrap(start, ListType);
                    } else if p.count_suffix_level() {
                        p.bump();
                        p.wrap(start, OptionalType);
                    }
                }
            });
        }
    }

    /// Parses `[]`, `[N]` or `[max: N]`.
    pub(super) fn bound(&mut self) {
        self.node(Bound, |p| {
            p.bracketed(|p| {
                if p.at_word("max") && p.layout.tokens[p.pos + 1].kind == Colon {
                    p.key();
                    p.expression();
                } else if !p.at_list_end() {
                    p.expression();
                }
            })
        });
    }

    /// Tells the `?` of `int?` from those of `x as bool ? a : b` and `x as int ?? 0`.
    fn at_optional_mark(&self) -> bool {
        let has_fallback = self.is_adjacent(1, Question)
            && starts_expression(self.nth(2))
            && !matches!(self.nth(2), LBracket | LParen);
        self.at(Question)
            && !has_fallback
            && (self.is_adjacent(0, Question) || self.nth(1) != Ident)
    }
}

/// Whether a word that is not reserved can follow the type of a cast.
fn ends_type(word: &str) -> bool {
    matches!(word, "is" | "ascending" | "descending")
}
