//! Parses what follows a declared name on its own line: type parameters, ports in brackets and
//! the outputs after `->`. A member's fields are written as such ports are.

use rowan::TextRange;

use super::Parser;
use super::expressions::Context;
use crate::SyntaxError;
use crate::SyntaxKind::*;

impl Parser<'_> {
    /// Parses `[T, N: number]`, if it is there.
    pub(super) fn type_params(&mut self) {
        if !self.at(LBracket) {
            return;
        }
        self.node(TypeParamList, |p| {
            p.bracketed(|p| {
                p.type_param();
                p.comma_list_tail(Self::type_param);
            })
        });
    }

    fn type_param(&mut self) {
        self.node(TypeParam, |p| {
            if p.name(Name, "a type parameter such as `T`") && p.eat(Colon) {
                p.name(NameRef, "`number` after `:`");
            }
        });
    }

    /// Parses `(ports) -> outputs`, as much as is there, and tells whether there were brackets.
    pub(super) fn signature(&mut self) -> bool {
        let has_brackets = self.at(LParen);
        if has_brackets {
            self.param_list(true);
        }
        if self.at(End) && self.nth(0) == Arrow {
            self.continue_line();
            let error = self.error("`->` goes on the line of the `)` before it");
            self.report(error.help("to shorten that line, break it inside the brackets"));
        }
        if self.at(Arrow) && !has_brackets {
            let error = self.error("`->` needs the inputs in brackets before it").help(
                "write `name(a: int) -> int`, or `name() -> int` if there are none; \
                 or list the ports under `inputs:` and `outputs:`",
            );
            self.report(error.fix("Add `()`", [(self.gap(), "()")]));
        }
        if self.at(Arrow) || (has_brackets && self.at(Colon) && self.nth(1) == Ident) {
            self.node(ResultList, Self::results);
        }
        has_brackets
    }

    /// Parses the ports or the member's fields whose `(` comes next.
    pub(super) fn param_list(&mut self, are_ports: bool) {
        self.node(ParamList, |p| p.bracketed(|p| p.comma_list(|p| p.param(are_ports))));
    }

    fn param(&mut self, is_port: bool) {
        let has_modifier = matches!(self.word(0), "inout" | "mut" | "ref" | "var" | "&")
            && self.nth(1).is_word()
            && (self.word(0) == "inout" || self.nth(2) == Colon);
        if self.is_past_unclosed_bracket() && !has_modifier && !self.at_key() {
            // This line is the body's first.
            self.current = End;
            return;
        }
        self.node(Field, |p| {
            if has_modifier {
                p.modifier(is_port);
            }
            if p.name(Name, if is_port { "the name of a port" } else { "the name of a field" }) {
                p.colon_and_type();
                p.annotations_and_default();
            }
        });
    }

    /// Takes `inout`, or another language's word for it.
    fn modifier(&mut self, is_port: bool) {
        if !is_port {
            let range = TextRange::new(self.range(0).start(), self.range(1).start());
            let error = self.error(format!("a member's field cannot be `{}`", self.word(0)));
            self.report(error.fix("Remove it", [(range, "")]));
        } else if self.word(0) != "inout" {
            self.foreign_spelling("inout");
        }
        self.bump_as(Keyword);
    }

    /// Parses what may follow a type in a signature: `(was: old)`, and then `= value`.
    fn annotations_and_default(&mut self) {
        while self.at(LParen) {
            self.node(Annotation, |p| p.bracketed(Self::inline_annotation));
        }
        if self.eat(Eq) {
            self.root_expression(Context::Value, |p| p.at(Comma) || p.at_list_end());
        }
    }

    fn inline_annotation(&mut self) {
        let closer = self.brackets.last().and_then(|bracket| bracket.closer);
        let Some(len) = self.annotation_key_len() else {
            return self.fail(self.expected("an annotation such as `was: old_name`"));
        };
        self.node(Name, |p| p.bump_joined(Ident, len));
        self.bump();
        match closer.map(|closer| closer - self.pos) {
            None | Some(0) => {}
            Some(count) if self.nth(count) == End => {
                self.fail(self.error("an annotation in brackets stays on one line"));
            }
            Some(count) => self.bump_joined(Text, count),
        }
    }

    fn results(&mut self) {
        if self.at(Colon) {
            let range = self.gap().cover(self.range(0));
            let error = self.error("outputs come after `->`, not `:`");
            self.report(error.fix("Write `->`", [(range, " ->")]));
        }
        self.bump_as(Arrow);
        if !self.at(LParen) {
            return self.result_fields();
        }
        let error = self.error("the outputs after `->` go without brackets");
        self.report(error.help("write `-> each: int, left: int`, or no `->` if there are none"));
        self.bracketed(Self::result_fields);
    }

    /// The line may break after a comma, before an output that has a name.
    fn result_fields(&mut self) {
        let mut has_unnamed = false;
        loop {
            let start = self.mark();
            if self.result() || !std::mem::replace(&mut has_unnamed, true) {
                self.wrap(start, Field);
            } else {
                let error = SyntaxError::new(self.range_since(start), "this output needs a name");
                self.report(error.help("write `-> each: int, left: int`"));
                self.wrap(start, Skipped);
            }
            if !self.at(Comma) || (self.nth(1) == End && !self.has_result_below()) {
                return;
            }
            self.bump();
            self.continue_line();
        }
    }

    fn has_result_below(&self) -> bool {
        let is_named = match &self.layout.tokens[self.line().end..] {
            [name, colon, ty, ..] => {
                (name.kind, colon.kind, ty.kind) == (Ident, Colon, Ident)
                    && self.text[usize::from(colon.range.end())..].starts_with(' ')
                    && self.layout.lines[self.line + 1].end > self.line().end + 2
            }
            _ => false,
        };
        is_named && self.indent_below() > self.line_indent
    }

    /// Parses one output, and tells whether it has a name.
    fn result(&mut self) -> bool {
        // A colon with no space after it is that of `math:rng`.
        let is_named = !self.at(End)
            && self.at_key()
            && self.nth(2) != End
            && !self.is_adjacent(2, self.nth(2));
        if is_named {
            self.node(Name, Self::ident);
            self.colon_and_type();
        } else {
            self.ty();
        }
        self.annotations_and_default();
        is_named
    }
}
