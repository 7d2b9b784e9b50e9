//! Parses Processors, bundles and Networks, from a table of the sections that each may have.

use super::Parser;
use super::expressions::Context;
use super::lines::BlockIndent;
use super::report::closest_keyword;
use crate::SyntaxError;
use crate::SyntaxKind::*;

/// A kind of declaration that is made of sections.
struct SectionSchema {
    name: &'static str,
    sections: &'static [&'static str],
    has_body: bool,
}

const PROCESSOR: SectionSchema = SectionSchema {
    name: "a Processor",
    sections: &["inputs", "outputs", "preconditions", "core", "hints"],
    has_body: true,
};

const BUNDLE: SectionSchema = SectionSchema {
    name: "a bundle",
    sections: &["inputs", "outputs", "preconditions", "wires", "output", "hints"],
    has_body: false,
};

const NETWORK: SectionSchema = SectionSchema {
    name: "a Network",
    sections: &["requires", "produces", "state", "inputs", "outputs", "phases", "arcs"],
    has_body: false,
};

impl Parser<'_> {
    pub(super) fn processor(&mut self) {
        self.sections(&PROCESSOR);
    }

    pub(super) fn bundle(&mut self) {
        self.sections(&BUNDLE);
    }

    pub(super) fn network(&mut self) {
        self.sections(&NETWORK);
    }

    fn sections(&mut self, schema: &SectionSchema) {
        let mut has_brackets = self.signature();
        self.end_header();
        // Lines that are flush with the declaration are always in line.
        let mut level = BlockIndent::default();
        let mut seen = Vec::new();
        while self.in_declaration() {
            if self.at_section(schema) {
                if self.indent() == 0 {
                    self.enter_line();
                } else {
                    self.enter_aligned(&mut level);
                }
                if matches!(self.word(0), "inputs" | "outputs") && std::mem::take(&mut has_brackets)
                {
                    self.report(self.ports_listed_twice());
                }
                self.section(schema, &mut seen);
            } else if schema.has_body && !self.at_stray_declaration(&level) {
                let indent = if self.indent() == 0 { Some(0) } else { level.indent };
                let belongs = |p: &Self| !p.at_section(schema) && !p.at_stray_declaration(&level);
                self.block(BlockIndent::at(indent), belongs);
            } else {
                self.enter_line();
                let indent = self.line_indent;
                self.unexpected_line(&format!("a section such as `{}:`", schema.sections[0]));
                self.skip_lines(|p| p.indent() >= indent && !p.at_section(schema));
            }
        }
    }

    fn ports_listed_twice(&self) -> SyntaxError {
        let section = self.word(0);
        let place = if section == "inputs" { "into the brackets" } else { "after a `->`" };
        self.error(format!("a declaration with ports in brackets cannot have `{section}:` too"))
            .help(format!("move these {place}, or list all ports under `inputs:` and `outputs:`"))
    }

    pub(super) fn at_processor_section(&self) -> bool {
        PROCESSOR.sections.contains(&self.word(0))
    }

    /// Whether the next line looks like a declaration of some unknown kind, after indented ones.
    fn at_stray_declaration(&self, level: &BlockIndent) -> bool {
        let is_header =
            self.nth(0) == Ident && self.nth(1) == Ident && !self.line().ends_with_colon;
        is_header && self.indent() == 0 && level.indent.is_some() && !self.at_statement_word()
    }

    /// Whether the next line starts a section, known or not.
    fn at_section(&self, schema: &SectionSchema) -> bool {
        let is_known = || closest_keyword(self.word(0), schema.sections.iter().copied()).is_some();
        match (self.nth(0), self.nth(1), self.nth(2)) {
            (Ident | OutputKw, Colon, End) => {
                let is_block = matches!(self.word(0), "loop" | "do" | "repeat");
                !is_block && closest_keyword(self.word(0), ["else"]).is_none()
            }
            (Ident, Colon, _) => {
                let is_statement = self.line().assigns || (self.is_qualified(0) && schema.has_body);
                (self.word(0) == "hints" && !self.line().assigns && self.nth(3) != LParen)
                    || (!is_statement && schema.sections.contains(&self.word(0)))
            }
            (Ident | OutputKw, End, _) => self.has_lines_under() && is_known(),
            _ => false,
        }
    }

    fn section(&mut self, schema: &SectionSchema, seen: &mut Vec<&'static str>) {
        let Some(mut name) = closest_keyword(self.word(0), schema.sections.iter().copied()) else {
            self.fail_and_skip(self.unknown_key(schema.name, schema.sections));
            return self.skip_lines(|p| p.nth(0) == Minus || p.indent() > p.line_indent);
        };
        if name == "output" && self.has_fields_under() && !seen.contains(&"outputs") {
            name = "outputs";
        }
        if name != self.word(0) {
            self.misspelt(name);
        }
        let is_wiring = |name| matches!(name, "phases" | "arcs");
        match seen.iter().find(|&&old| old == name || (is_wiring(old) && is_wiring(name))) {
            Some(old) => self.report(self.error(format!("this declaration has `{old}:` already"))),
            None => seen.push(name),
        }
        match name {
            "hints" if self.at_key() => self.annotation(),
            "hints" => self.fail_and_skip(self.error("`hints` needs a `:` after it")),
            "phases" => self.steps(Phases, None),
            "arcs" => self.steps(Arcs, None),
            "wires" => self.node(Wires, Self::wires),
            "preconditions" => self.node(Preconditions, Self::preconditions),
            "output" => self.node(BundleOutput, Self::bundle_output),
            "core" => self.node(Core, |p| {
                let indent = p.section_key();
                p.block(BlockIndent::default(), |p| p.indent() > indent);
            }),
            _ => self.node(FieldList, |p| p.ports(schema)),
        }
    }

    /// Parses a section's own line, and gives its indent.
    pub(super) fn section_key(&mut self) -> u32 {
        self.key();
        if !self.at(End) {
            let help = "its entries go in the lines under it, and it may have none";
            self.fail(self.error("nothing follows a section's `:` on its line").help(help));
            self.node(Skipped, Self::skip_to_line_end);
        }
        self.line_indent
    }

    fn has_fields_under(&self) -> bool {
        let below = &self.layout.tokens[self.line().end..];
        self.has_lines_under() && below.get(1).is_some_and(|token| token.kind == Colon)
    }

    fn ports(&mut self, schema: &SectionSchema) {
        let indent = self.section_key();
        let mut level = BlockIndent::default();
        while self.in_declaration() {
            // `prefix:name(` starts a call, and `hints: text` a section.
            let is_field = self.at_key() && self.nth(2) != End && self.nth(3) != LParen;
            if self.indent() <= indent {
                if !is_field || self.at_section(schema) || self.line().assigns {
                    break;
                }
                level.indent.get_or_insert(indent + 2);
            } else if self.ends_ports(schema, &level, is_field) {
                break;
            }
            self.enter_aligned(&mut level);
            self.field();
        }
    }

    /// Whether the next line, though indented like a port, is what comes after them.
    fn ends_ports(&self, schema: &SectionSchema, level: &BlockIndent, is_field: bool) -> bool {
        let is_outdented = level.indent.is_some_and(|indent| self.indent() < indent);
        let is_section =
            !is_field && self.at_section(schema) && schema.sections.contains(&self.word(0));
        let is_statement = match (self.nth(0), self.nth(1)) {
            (_, Colon) => self.nth(3) == LParen,
            (LetKw | OutputKw | IfKw | ForKw, _) | (_, Dot | LBracket | LParen) => true,
            _ if self.at_statement_word() => true,
            _ => self.line().assigns && (is_outdented || self.nth(1) != Ident),
        };
        (is_section && (is_outdented || self.has_lines_under()))
            || (is_statement && schema.has_body)
    }

    fn preconditions(&mut self) {
        let indent = self.section_key();
        let mut level = BlockIndent::default();
        while self.is_under(indent) && !self.line().starts_statement {
            self.enter_aligned(&mut level);
            self.last_expression(Context::Condition);
            self.end_leaf_line();
        }
    }

    fn bundle_output(&mut self) {
        self.section_key();
        self.lines_under(|p| {
            p.node(OutputStmt, |p| {
                p.output();
                p.end_leaf_line();
            });
        });
    }

    fn wires(&mut self) {
        let indent = self.section_key();
        let mut level = BlockIndent::default();
        while self.nth(0) == Minus || (self.is_under(indent) && !self.at_section(&BUNDLE)) {
            self.enter_aligned(&mut level);
            self.node(Wire, |p| {
                p.dash("wire", p.line_indent);
                if p.name(Name, "a name for the wire") && p.eat(Colon) {
                    p.last_expression(Context::Value);
                } else {
                    p.fail(p.expected("`:`").help("a wire reads `- name: processor(arguments)`"));
                }
                p.end_leaf_line();
            });
        }
    }

    /// Takes the `-` that starts an item, which belongs in `column`.
    pub(super) fn dash(&mut self, item: &str, column: u32) {
        if !self.eat(Minus) {
            let mut error = self.error(format!("each {item} starts with `- `"));
            if let Some((range, spaces)) =
                self.line().reindent(column).filter(|_| !self.line().has_tab)
            {
                error = error.fix("Add `-`", [(range, spaces + "- ")]);
            }
            self.report(error);
        }
    }
}
