//! Parses declarations: their boundaries, their header lines, and the kinds that have no sections.

use super::Parser;
use super::expressions::Context;
use super::lines::BlockIndent;
use super::report::{closest_keyword, quote};
use crate::SyntaxError;
use crate::SyntaxKind::{self, *};
use crate::layout::DECLARATION_WORDS;

/// Tells `const N:int = 3` from `const t:N = 3`.
const BUILT_IN_TYPES: [&str; 25] = [
    "int", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "i8", "i16",
    "i32", "i64", "u8", "u16", "u32", "u64", "float", "float32", "fixed16", "bool", "string",
    "vec2", "vec3", "quat",
];

impl Parser<'_> {
    pub(super) fn declarations(&mut self) {
        while self.nth(0) != End {
            self.enter_line();
            self.error_state.too_deep = false;
            self.error_state.lost_indentation = false;
            match self.declaration_word() {
                Some(word) => self.declaration(word),
                None => self.stray_lines(),
            }
        }
    }

    /// Whether the next line starts a declaration, or is plainly meant to.
    pub(super) fn at_declaration(&self) -> bool {
        if self.indent() == 0 {
            return self.declaration_word().is_some();
        }
        // An indented `const` is more likely meant as `let`, and the others as a field's name.
        let is_declaration_word =
            matches!(self.word(0), "processor" | "bundle" | "network" | "record" | "enum" | "test");
        is_declaration_word && self.line().starts_statement && self.has_lines_under()
    }

    /// Reports a line that has no place in the current declaration.
    pub(super) fn unexpected_line(&mut self, expected: &str) {
        let error = if self.indent() == 0 && self.nth(1) == Ident {
            self.not_a_declaration()
        } else {
            self.expected(expected)
        };
        self.fail_and_skip(error);
    }

    /// The declaration word that the next line starts with, or is meant to.
    fn declaration_word(&self) -> Option<&'static str> {
        if self.nth(0) != Ident {
            return None;
        }
        let found = self.word(0);
        let exact = DECLARATION_WORDS.into_iter().find(|&word| word == found);
        match (found, self.nth(1)) {
            ("struct" | "class", Ident) => Some("record"),
            ("fn" | "def" | "func" | "function" | "proc", Ident) => Some("processor"),
            ("constant", Ident) => Some("const"),
            ("test", Str) => Some("test"),
            ("test", Ident) if self.has_lines_under() => Some("test"),
            (_, Ident) => exact.or_else(|| closest_keyword(found, DECLARATION_WORDS)),
            (_, End | IntNumber | Unknown | Str) => exact,
            (_, next) if next.is_reserved() && self.nth(2) == End => exact,
            _ => None,
        }
    }

    fn declaration(&mut self, word: &str) {
        let (kind, rest): (SyntaxKind, fn(&mut Self)) = match word {
            "type" => (TypeDecl, Self::number_type),
            "enum" => (EnumDecl, Self::members),
            "field" => (FieldDecl, Self::named_field),
            "const" => (ConstDecl, Self::constant),
            "record" => (RecordDecl, Self::record),
            "extend" => (ExtendDecl, Self::record),
            "processor" => (ProcessorDecl, Self::processor),
            "bundle" => (BundleDecl, Self::bundle),
            "test" => (TestDecl, Self::test),
            _ => (NetworkDecl, Self::network),
        };
        self.node(kind, |p| {
            if p.indent() > 0 {
                let error = p.error("a declaration starts at the very start of its line");
                if !p.line().has_tab {
                    p.report(error.fix("Remove the indentation", [(p.line().indentation, "")]));
                }
                p.line_indent = 0;
            } else if p.word(0) != word {
                p.misspelt(word);
            }
            p.bump_as(Keyword);
            let what = format!("a name after `{word}`");
            match kind {
                TestDecl => {}
                FieldDecl | ConstDecl if p.colon_splits(kind) => drop(p.name(Name, &what)),
                FieldDecl | ConstDecl => drop(p.qualified_name(Name, &what)),
                _ => {
                    p.qualified_name(Name, &what);
                    p.type_params();
                }
            }
            rest(p);
        });
    }

    /// Whether the first colon of `a:b` in a `field` or `const` line comes before a type.
    fn colon_splits(&self, kind: SyntaxKind) -> bool {
        let is_built_in = |n| BUILT_IN_TYPES.contains(&self.word(n));
        let is_capital = |n| self.word(n).starts_with(char::is_uppercase);
        if self.is_qualified(2) {
            self.nth(5) != Colon && !is_built_in(4) && !is_capital(2)
        } else if self.nth(3) == Colon {
            false
        } else {
            let has_suffix = matches!(self.nth(3), LBracket | Question);
            kind == FieldDecl || is_built_in(2) || has_suffix || (is_capital(0) && !is_capital(2))
        }
    }

    fn not_a_declaration(&self) -> SyntaxError {
        let help = match self.word(0) {
            "import" | "use" | "include" | "module" | "package" => {
                "RUNS has no imports: every file of a package sees all of its names"
            }
            "let" | "var" => "a value that the whole package shares is a `const`",
            _ => {
                "one starts with `type`, `enum`, `field`, `record`, `const`, `extend`, \
                 `processor`, `bundle`, `network` or `test`"
            }
        };
        self.expected("a declaration").help(help)
    }

    /// Reports the first of the lines before the next declaration, and passes over them all.
    fn stray_lines(&mut self) {
        self.fail(self.not_a_declaration());
        self.node(Skipped, Self::skip_to_line_end);
        self.skip_lines(|_| true);
    }

    /// Ends a first line that should hold nothing after the name.
    pub(super) fn end_header(&mut self) {
        let help = match self.current {
            _ if self.error_state.failed => return self.end_line(),
            LParen => "what this declaration holds goes in the lines under it, with no brackets",
            Lt => "a Processor's type parameters go in square brackets, as in `swap[T]`",
            LBrace => "what a declaration holds goes in the lines under it, with no braces",
            Eq => "`field name: type` gives a type another name",
            _ => return self.end_line(),
        };
        self.fail(self.expected("the end of the line").help(help));
        self.end_line();
        self.skip_lines(|_| true);
    }

    /// Parses what follows the word `test`.
    fn test(&mut self) {
        if self.at(Str) {
            self.node(Literal, Self::string);
        } else {
            self.fail(self.expected("a title in quotes").help("write `test \"what it checks\"`"));
        }
        self.end_header();
        let is_flush = self.indent() == 0;
        let mut level = BlockIndent::default();
        if self.at_seed() {
            self.enter_aligned(&mut level);
            self.node(Seed, |p| {
                p.key();
                p.last_expression(Context::Value);
                p.end_leaf_line();
            });
        }
        self.block(level, |p| is_flush || p.indent() > 0);
    }

    /// Whether the next line is `seed: value`, and not a statement that starts with `seed:name`.
    pub(super) fn at_seed(&self) -> bool {
        let is_statement = self.line().assigns || (self.is_qualified(0) && self.nth(3) != End);
        self.word(0) == "seed" && self.nth(1) == Colon && !is_statement
    }

    fn number_type(&mut self) {
        self.end_header();
        let mut level = BlockIndent::default();
        while self.in_declaration() {
            if self.at_annotation() {
                self.enter_aligned(&mut level);
                self.annotation();
            } else {
                self.enter_line();
                self.unexpected_line("a `key: value` line, such as `width: 16`");
            }
        }
    }

    fn members(&mut self) {
        self.end_header();
        let mut level = BlockIndent::default();
        // Among members that are flush with `enum`, a lone `record` is one more member.
        let is_flush = self.indent() == 0;
        while self.in_declaration() || (is_flush && self.nth(0) == Ident && self.nth(1) == End) {
            if self.indent() == 0 && level.indent > Some(0) && self.nth(1) != End {
                self.enter_line();
                self.unexpected_line("the name of a member");
            } else {
                self.enter_aligned(&mut level);
                self.member_line();
            }
        }
    }

    fn member_line(&mut self) {
        if self.at(Minus) && self.nth(1).is_word() {
            let range = rowan::TextRange::new(self.range(0).start(), self.range(1).start());
            self.report(self.error("a member needs no `-`").fix("Remove it", [(range, "")]));
            self.node(Skipped, Self::bump);
        }
        while self.node(Member, Self::member) && self.at(Comma) && self.nth(1) != End {
            self.report(self.error("each member goes on a line of its own"));
            self.node(Skipped, Self::bump);
        }
        if self.at(Eq) {
            let help = "`member as int` gives its position, from 0";
            self.fail(self.error("a member cannot be given a value").help(help));
        } else if self.at(LBrace) {
            let help = "a member's fields go in round brackets, as in `damage(amount: int)`";
            self.fail(self.expected("the end of the line").help(help));
        }
        self.end_leaf_line();
    }

    /// Parses a name, its fields and the annotations under it, and tells whether there was a name.
    fn member(&mut self) -> bool {
        let is_named = self.name(Name, "the name of a member");
        if is_named && self.at(LParen) {
            self.param_list(false);
        }
        let (indent, mut level) = (self.line_indent, BlockIndent::default());
        while is_named && self.at(End) && self.is_under(indent) && self.at_annotation() {
            self.enter_aligned(&mut level);
            self.annotation();
        }
        is_named
    }

    fn named_field(&mut self) {
        let has_value = self.type_and_value();
        self.remaining_attributes(has_value);
    }

    fn constant(&mut self) {
        let name = self.previous();
        if self.eat(Colon) {
            self.ty();
        }
        let has_value = self.at(Eq);
        let missing = SyntaxError::new(self.gap(), format!("the constant {name} has no value"));
        if !self.at(End) {
            self.assigned_value();
        }
        let failures = self.error_state.failures;
        let failed = self.error_state.failed;
        if !self.remaining_attributes(has_value) && !failed && self.error_state.failures == failures
        {
            self.report(missing.help("add `= value`, or a `source:` line under it"));
        }
    }

    /// Parses `: type`, and `= value` if it is there, which it tells.
    pub(super) fn type_and_value(&mut self) -> bool {
        self.colon_and_type();
        let has_value = self.eat(Eq);
        if has_value {
            self.last_expression(Context::Value);
        }
        has_value
    }

    pub(super) fn colon_and_type(&mut self) {
        let name = self.previous();
        if self.at(Ident) && !self.error_state.failed {
            self.missing_colon(format!("a `:` goes between {name} and its type"));
            self.ty();
        } else if self.eat(Colon) {
            self.ty();
        } else {
            self.fail(self.expected(&format!("`:` and a type after {name}")));
        }
    }

    /// Parses the rest of a `field` or `const`, and tells whether it has a value in the end.
    fn remaining_attributes(&mut self, mut has_value: bool) -> bool {
        self.end_field_line();
        while self.in_declaration() {
            self.enter_line();
            if self.indent() == 0 && !self.at_key() {
                self.stray_lines();
            } else if self.word(0) == "const" && self.nth(1) == Ident {
                break;
            } else {
                self.field_attribute(&mut has_value);
            }
        }
        has_value
    }

    /// The error for a key that the declaration does not have.
    pub(super) fn unknown_key(&self, owner: &str, keys: &[&str]) -> SyntaxError {
        let keys: Vec<_> = keys.iter().map(|key| format!("`{key}:`")).collect();
        let key = quote(&format!("{}:", self.word(0)));
        self.error(format!("{owner} has no {key}")).help(format!("it can have {}", keys.join(", ")))
    }
}
