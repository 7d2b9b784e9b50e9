//! Parses records, `name: type` lines, the attributes under those (`default:`, `source:`,
//! `legend:`), and annotations.

use super::Parser;
use super::expressions::Context;
use super::lines::BlockIndent;
use super::report::closest_keyword;
use crate::SyntaxKind::*;

impl Parser<'_> {
    /// Parses what follows the name in a `record` or an `extend`.
    pub(super) fn record(&mut self) {
        self.end_header();
        let fields_line = self.find_fields_line();
        let has_section = fields_line.is_some();
        let mut level = BlockIndent::default();
        while self.in_declaration() {
            let is_outside = self.indent() == 0 && level.indent > Some(0);
            if is_outside && !self.at_key() {
                self.enter_line();
                self.unexpected_line("a field");
                continue;
            }
            self.enter_aligned(&mut level);
            let is_fields = (self.word(0), self.nth(1), self.nth(2)) == ("fields", Colon, End);
            if is_fields || fields_line == Some(self.line) {
                self.node(FieldList, Self::fields_section);
            } else if self.at_annotation() && (has_section || self.at_nested_annotation()) {
                self.annotation();
            } else if has_section {
                self.unexpected_line("`fields:` or a `key: text` line");
            } else {
                self.field();
            }
        }
    }

    pub(super) fn field(&mut self) {
        let is_statement = self.line().starts_statement || (self.at(IfKw) && self.nth(1) != Colon);
        if !self.current.is_word() || is_statement {
            return self.unexpected_line("a `name: type` line");
        }
        self.node(Field, |p| {
            if p.at_word("inout") && p.nth(1) == Ident && p.nth(2) == Colon && !p.is_qualified(1) {
                let help = "under `inputs:` and `outputs:`, list the port in both";
                p.report(p.error("`inout` marks a port only in brackets").help(help));
                p.bump_as(Keyword);
            }
            p.node(Name, Self::ident);
            let mut has_value = p.type_and_value();
            p.end_field_line();
            p.lines_under(|p| p.field_attribute(&mut has_value));
        });
    }

    /// Ends a `name: type` line, keeping the keys under it even if it was broken.
    pub(super) fn end_field_line(&mut self) {
        if self.at(Lt) {
            self.fail(self.expected("the end of the line").help("a list is written `int[]`"));
        }
        self.end_line();
        if self.error_state.failed {
            self.skip_lines(|p| {
                (p.indent() > p.line_indent && !p.at_key()) || p.nth(0).is_closer()
            });
        }
    }

    /// Parses a line under a field: `default:`, `source:`, `legend:` or an annotation.
    pub(super) fn field_attribute(&mut self, has_value: &mut bool) {
        let is_assigned = self.nth(1) == Eq;
        let is_whole_key = self.annotation_key_len().is_none_or(|len| len == 1);
        let kind = match self.word(0) {
            "default" if self.nth(1) != End && is_whole_key => DefaultValue,
            "source" if self.nth(1) != End && is_whole_key => Source,
            "legend" if self.at_legend() => return self.legend(),
            _ if self.at_annotation() => return self.annotation(),
            _ => return self.unexpected_line("`default:`, `source:` or a `key: text` line"),
        };
        if std::mem::replace(has_value, true) {
            let help = "keep one of `= value`, `default:` and `source:`";
            return self
                .fail_and_skip(self.error("this has been given a value already").help(help));
        }
        self.node(kind, |p| {
            if is_assigned {
                p.bump_as(Keyword);
                let range = p.gap().cover(p.range(0));
                p.report(p.error("a key is followed by `:`").fix("Write `:`", [(range, ":")]));
                p.bump_as(Colon);
            } else {
                p.key();
            }
            match (kind, p.current) {
                (DefaultValue, _) => drop(p.last_expression(Context::Value)),
                (_, Str) => p.node(Literal, Self::string),
                (_, End) => p.fail(p.expected("a quoted path or a reference after `source:`")),
                _ => p.free_text(),
            }
            p.end_leaf_line();
        });
    }

    /// With anything but `"#":` under it, `legend:` is an annotation.
    fn at_legend(&self) -> bool {
        let below = self.layout.tokens[self.line().end..].iter().map(|token| token.kind);
        (self.nth(1), self.nth(2)) == (Colon, End)
            && self.has_lines_under()
            && below.take(2).eq([Str, Colon])
    }

    fn legend(&mut self) {
        self.node(Legend, |p| {
            p.key();
            p.end_line();
            p.lines_under(Self::legend_entry);
        });
    }

    fn legend_entry(&mut self) {
        if !self.at(Str) {
            return self.unexpected_line("a line such as `\"#\": solid`");
        }
        self.node(LegendEntry, |p| {
            p.node(Literal, Self::string);
            if p.eat(Colon) {
                p.last_expression(Context::Value);
            } else {
                p.fail(p.expected("`:` and what the character stands for"));
            }
            p.end_leaf_line();
        });
    }

    /// Parses `key: text`, and whatever is nested under it as more text.
    pub(super) fn annotation(&mut self) {
        self.node(Annotation, |p| {
            let (indent, start) = (p.line_indent, p.range(0));
            let first_range = p.free_text_ranges.0.len();
            let len = p.annotation_key_len().unwrap_or(1);
            p.node(Name, |p| p.bump_joined(Ident, len));
            p.bump();
            p.free_text();
            while p.nth(0) != End && p.indent() > indent {
                p.continue_line();
                p.free_text();
            }
            // One range for it all, so that a `//` or `;` line in between is text too.
            let last = p.free_text_ranges.0.drain(first_range..).next_back().unwrap_or(start);
            p.free_text_ranges.0.push(start.cover(last).cover(p.trailing_text(indent)));
        });
    }

    /// The last token, with the `//` and `;` comments after it that are nested deeper than `indent`.
    fn trailing_text(&self, indent: u32) -> rowan::TextRange {
        let (mut end, mut line_start) = (self.gap(), None);
        let trivia = self.layout.trivia[self.next_trivia..].iter();
        for token in trivia.take_while(|token| token.range.end() <= self.range(0).start()) {
            let is_nested =
                line_start.is_none_or(|start| token.range.start() - start > indent.into());
            match token.kind {
                Newline => line_start = Some(token.range.end()),
                Comment if self.text[token.range].starts_with('#') => {}
                Comment if is_nested => end = token.range,
                Comment => break,
                _ => {}
            }
        }
        end
    }

    fn fields_section(&mut self) {
        if self.word(0) != "fields" {
            self.misspelt("fields");
        }
        let indent = self.line_indent;
        self.key();
        self.end_line();
        if self.in_declaration() && self.indent() == indent && self.at_key() {
            // These would pass for annotations, and leave a record with no fields.
            let mut level = BlockIndent::at(Some(indent + 2));
            while self.in_declaration() && self.indent() >= indent {
                self.enter_aligned(&mut level);
                self.field();
            }
        } else {
            self.lines_under(Self::field);
        }
    }

    /// Finds the line of the record's `fields:`, or failing that of a typo for it.
    fn find_fields_line(&mut self) -> Option<usize> {
        let (pos, line) = (self.pos, self.line);
        let (mut found, mut outermost) = (None, self.indent());
        while self.nth(0) != End && (self.indent() > outermost || !self.at_declaration()) {
            outermost = outermost.min(self.indent());
            let is_alone = self.nth(1) == End || (self.nth(1) == Colon && self.nth(2) == End);
            if is_alone && self.indent() == outermost {
                if self.word(0) == "fields" {
                    found = Some(self.line);
                    break;
                }
                let is_typo =
                    self.has_lines_under() && closest_keyword(self.word(0), ["fields"]).is_some();
                found = found.or(is_typo.then_some(self.line));
            }
            (self.pos, self.line) = (self.line().end, self.line + 1);
        }
        (self.pos, self.line) = (pos, line);
        found
    }

    /// Whether the next line is `key:` with text under it, which no field can be.
    fn at_nested_annotation(&self) -> bool {
        let below = self.layout.tokens[self.line().end].range;
        self.nth(2) == End && self.has_lines_under() && &self.text[below] != "default"
    }
}
