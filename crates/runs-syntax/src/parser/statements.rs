//! Parses the statements of a Processor's body.

use rowan::TextRange;

use super::expressions::{Context, precedence, starts_expression};
use super::lines::BlockIndent;
use super::report::closest_keyword;
use super::{Marker, Parser};
use crate::SyntaxError;
use crate::SyntaxKind::{self, *};

impl Parser<'_> {
    /// Parses statements into a `Block` for as long as the next line `belongs`.
    pub(super) fn block(&mut self, mut level: BlockIndent, belongs: impl Fn(&Self) -> bool) {
        let continues = |p: &Self| p.in_declaration() && belongs(p);
        if !continues(self) {
            return;
        }
        self.continue_line();
        self.node(Block, |p| {
            loop {
                if p.at_dangling_operator(&level) {
                    p.dangling_operator();
                } else {
                    p.enter_aligned(&mut level);
                    p.statement();
                }
                if !continues(p) {
                    break;
                }
            }
        });
    }

    /// Parses `= value` to the end of the line.
    pub(super) fn assigned_value(&mut self) {
        if self.at(EqEq) {
            self.report(self.error("`==` compares; to give a value, write `=`").replace_with("="));
            self.bump_as(Eq);
        } else if !self.eat(Eq) {
            let help = "to update a name that exists, write `n += 1` with no word before it";
            let error = self.expected("`=` and a value");
            return self.fail(if self.current.is_assignment() { error.help(help) } else { error });
        }
        self.last_expression(Context::Value);
    }

    /// Parses the `place = value` that sets an output.
    pub(super) fn output(&mut self) {
        self.place();
        if matches!(self.current, PlusEq | MinusEq | StarEq | SlashEq) {
            let error = self.error(format!("an output is set with `=`, not `{}`", self.word(0)));
            self.report(error.help("to update it, write `n += 1` with no `output` before it"));
            self.bump();
            self.last_expression(Context::Value);
        } else {
            self.assigned_value();
        }
    }

    /// Parses what is written to: a name, or a part of one.
    pub(super) fn place(&mut self) {
        let (start, failures) = (self.mark(), self.error_state.failures);
        if self.postfix().is_some_and(|place| !place.is_place) {
            self.not_a_place(start);
        }
        if self.error_state.failures > failures {
            self.wrap(start, ErrorExpr);
        }
    }

    fn statement(&mut self) {
        let start = self.mark();
        let kind = match self.current {
            IfKw => self.if_statement(),
            ForKw => self.for_statement(),
            ElifKw | ElseKw => {
                let message = format!("this `{}` has no `if` before it", self.word(0));
                self.fail(self.error(message).help("it must line up with its `if`"));
                self.unknown_block()
            }
            Ident if self.word(0) == "match" && self.at_statement_word() => self.match_statement(),
            _ if let Some(error) = self.match_as_value() => {
                self.fail_and_skip(error);
                ErrorStmt
            }
            Ident if self.at_seed() => {
                self.fail_and_skip(self.error("`seed:` can only be the first line of a test"));
                ErrorStmt
            }
            _ if self.at_unknown_block() => {
                self.fail(self.unknown_block_error());
                self.unknown_block()
            }
            _ => {
                let kind = self.simple_statement(start);
                self.end_leaf_line();
                kind
            }
        };
        self.wrap(start, kind);
    }

    fn simple_statement(&mut self, start: Marker) -> SyntaxKind {
        if self.at_statement_word() {
            return self.word_statement();
        }
        if let Some(error) = self.destructuring() {
            self.fail(error);
            return ErrorStmt;
        }
        match (self.current, self.nth(1)) {
            (word, Dot | LBracket | Eq) if word.is_reserved() => {
                self.node(ErrorExpr, Self::ident);
                self.error_state.failed = true;
                ErrorStmt
            }
            (Ident, End) if self.word(0) == "pass" => {
                let help = "a `match` block may be empty, and any other needs only a comment";
                let error = self.error("RUNS has no `pass`").help(help);
                self.fail(error.fix("Write a comment", [(self.range(0), "# Nothing to do.")]));
                ErrorStmt
            }
            (Ident, next)
                if self.word(0) == "assert"
                    && starts_expression(next)
                    && !self.at_name_in_statement() =>
            {
                let error = self.error("a test checks with `expect`, and RUNS has no `assert`");
                let help = "a Processor lists what must hold of its inputs under `preconditions:`";
                self.fail(error.help(help).replace_with("expect"));
                ErrorStmt
            }
            (LetKw, _) => self.let_statement(),
            (OutputKw, _) => {
                self.bump();
                self.output();
                OutputStmt
            }
            (BreakKw, _) => {
                self.bump();
                BreakStmt
            }
            (Ident, Ident) if self.line().assigns => {
                if closest_keyword(self.word(0), ["output"]).is_some() {
                    self.misspelt("output");
                    self.bump_as(OutputKw);
                    self.output();
                    return OutputStmt;
                }
                let error = self.error("a new name is introduced with `let`");
                self.report(error.replace_with("let"));
                self.let_statement()
            }
            (Ident, Colon) if !self.is_qualified(0) && self.line().assigns => {
                let at = TextRange::empty(self.range(0).start());
                let error = self.error("a name with a type is introduced with `let`");
                self.report(error.fix("Add `let`", [(at, "let ")]));
                self.binding();
                LetStmt
            }
            (first, _) if starts_expression(first) => self.assignment_or_call(start),
            _ => {
                self.fail(self.expected("a statement"));
                ErrorStmt
            }
        }
    }

    /// Whether the next line starts with a word that is a statement's here, and elsewhere a name.
    /// It is a name in a line that is an assignment or wholly a call.
    pub(super) fn at_statement_word(&self) -> bool {
        let is_word =
            matches!(self.word(0), "return" | "continue" | "match" | "expect" | "advance");
        is_word && !self.at_name_in_statement()
    }

    fn at_name_in_statement(&self) -> bool {
        self.nth(1) == Colon || self.at_assigned_place() || self.at_whole_call()
    }

    /// Whether the next word, with any fields and indices after it, is assigned to.
    fn at_assigned_place(&self) -> bool {
        let mut at = self.pos + 1;
        loop {
            at = match (self.layout.tokens[at].kind, self.closer_of(at)) {
                (Dot, _) if self.layout.tokens[at + 1].kind.is_word() => at + 2,
                (LBracket, Some(closer)) => closer + 1,
                (kind, _) => return kind.is_assignment(),
            };
        }
    }

    fn at_whole_call(&self) -> bool {
        let ends_line = |closer: usize| {
            self.layout.lines.binary_search_by_key(&(closer + 1), |line| line.end).is_ok()
        };
        self.nth(1) == LParen && self.closer_of(self.pos + 1).is_some_and(ends_line)
    }

    /// Parses `return`, `continue`, `expect` or `advance`.
    fn word_statement(&mut self) -> SyntaxKind {
        let word = self.word(0);
        self.bump_as(Keyword);
        match word {
            "continue" => ContinueStmt,
            "return" => {
                if !self.at(End) {
                    self.last_expression(Context::Value);
                }
                if self.at(Comma) && self.nth(1) != End {
                    let help = "assign to each output by its name, and then write `return` alone";
                    self.fail(self.error("`return` takes only one value").help(help));
                }
                ReturnStmt
            }
            "expect" => {
                self.last_expression(Context::Condition);
                ExpectStmt
            }
            _ => {
                self.last_expression(Context::Value);
                AdvanceStmt
            }
        }
    }

    fn let_statement(&mut self) -> SyntaxKind {
        self.bump_as(LetKw);
        if self.at_word("mut") && self.nth(1) == Ident {
            let error = self.error("RUNS has no `mut`: any local can be assigned to");
            let range = TextRange::new(self.range(0).start(), self.range(1).start());
            self.report(error.fix("Remove it", [(range, "")]));
            self.node(Skipped, Self::bump);
        }
        self.binding();
        LetStmt
    }

    fn binding(&mut self) {
        if self.name(Name, "a name after `let`") && self.eat(Colon) {
            self.ty();
        }
        self.assigned_value();
    }

    fn assignment_or_call(&mut self, start: Marker) -> SyntaxKind {
        let Some(target) = self.root_expression(Context::Value, |p| p.current.is_assignment())
        else {
            return ErrorStmt;
        };
        if !self.current.is_assignment() {
            if target.kind == CallExpr {
                return CallStmt;
            }
            let error = SyntaxError::new(self.range_since(start), "this value is not used");
            self.fail(error.help("a statement binds with `let`, assigns with `=` or calls"));
            return ErrorStmt;
        }
        if !target.is_place {
            self.not_a_place(start);
            self.wrap(start, ErrorExpr);
        } else if self.at(OtherEq) {
            let (found, place) = (self.word(0), &self.text[self.range_since(start)]);
            let mut help = format!("write `{place} = {place} {} ...`", found.trim_end_matches('='));
            if found == "++=" {
                help += &format!(", or `list:push({place}, x)` to add one element");
            }
            self.fail(self.error(format!("RUNS has no `{found}`")).help(help));
        }
        let is_whole = !self.at(OtherEq);
        self.bump();
        let value = self.mark();
        self.last_expression(Context::Value);
        if !is_whole {
            self.wrap(value, ErrorExpr);
        }
        AssignStmt
    }

    fn not_a_place(&mut self, start: Marker) {
        let message = "only a name, or a field or element of one, can be written to";
        self.fail(SyntaxError::new(self.range_since(start), message));
    }

    fn if_statement(&mut self) -> SyntaxKind {
        let indents = (self.line_indent, self.indent());
        self.node(Branch, |p| {
            p.bump();
            p.condition_and_block("if");
        });
        self.later_branches(indents);
        IfStmt
    }

    /// Parses the `elif`s and `else` of an `if` that starts in either of two columns.
    fn later_branches(&mut self, (indent, written): (u32, u32)) {
        while self.in_declaration() && self.at_branch() && self.indent() >= indent.min(written) {
            self.enter_line();
            if self.indent() != indent && self.indent() != written {
                self.misaligned(indent);
            }
            self.line_indent = indent;
            if self.node(Branch, Self::later_branch) {
                break;
            }
        }
    }

    /// Parses one branch, and tells whether it was the `else`.
    fn later_branch(&mut self) -> bool {
        if self.at(ElseKw) && self.nth(1) == IfKw {
            let range = self.range(0).cover(self.range(1));
            let error = SyntaxError::new(range, "RUNS writes `elif` instead of `else if`");
            self.report(error.replace_with("elif"));
            self.bump();
        } else if self.at(ElseKw) && self.nth(1) != LBrace && starts_expression(self.nth(1)) {
            let error = self.error("`else` takes no condition");
            self.report(error.replace_with("elif"));
        } else if self.at(ElseKw) || self.nth(1) == Colon {
            self.take_keyword(ElseKw, "else");
            self.colon_and_block("else", false);
            return true;
        } else if self.at(Ident) {
            self.misspelt("elif");
        }
        self.bump_as(if self.at(IfKw) { IfKw } else { ElifKw });
        self.condition_and_block("elif");
        false
    }

    fn take_keyword(&mut self, kind: SyntaxKind, word: &str) {
        if !self.at(kind) {
            self.misspelt(word);
        }
        self.bump_as(kind);
    }

    fn at_branch(&self) -> bool {
        match self.nth(0) {
            ElifKw | ElseKw => true,
            Ident if self.line().ends_with_colon => {
                self.word(0) == "elseif"
                    || closest_keyword(self.word(0), ["elif", "else"]).is_some()
            }
            _ => false,
        }
    }

    fn condition_and_block(&mut self, word: &str) {
        self.root_expression(Context::Condition, Self::at_header_end);
        self.colon_and_block(word, true);
    }

    pub(super) fn at_header_end(&self) -> bool {
        self.at(Colon) || (matches!(self.current, ThenKw | LBrace) && self.nth(1) == End)
    }

    /// Parses `for x in` or `for i, x in`, and tells whether it got to the end of that.
    pub(super) fn loop_variables(&mut self, help: &str) -> bool {
        self.bump();
        for (count, what) in (1..).zip(["a name after `for`", "a name after `,`"]) {
            if self.at(InKw) || !self.current.is_word() {
                let error = self.expected(what);
                let help = "write `for x in xs`, `for i, x in xs` or `for i in range(a, b)`";
                self.fail(if self.at(LParen) { error.help(help) } else { error });
                return self.eat(InKw);
            }
            self.node(Name, Self::ident);
            if count == 2 || !self.eat(Comma) {
                break;
            }
        }
        let has_in = self.eat(InKw);
        if !has_in {
            self.fail(self.expected("`in`").help(help));
        }
        has_in
    }

    fn for_statement(&mut self) -> SyntaxKind {
        let help = "a loop reads `for x in list:`, `for i, x in list:` or `for i in range(n):`";
        if self.loop_variables(help) {
            self.root_expression(Context::Value, |p| p.at(FromKw) || p.at_header_end());
        }
        if self.eat(FromKw) {
            self.node(Carried, Self::carried);
            while self.eat(Comma) && !self.at(Colon) {
                self.node(Carried, Self::carried);
            }
        }
        self.colon_and_block("for", false);
        ForStmt
    }

    fn carried(&mut self) {
        if !self.name(Name, "a name to carry through the loop") {
            return;
        }
        if self.eat(Eq) {
            self.root_expression(Context::Value, |p| p.at(Comma) || p.at_header_end());
        } else {
            self.fail(self.expected("`=` and a first value"));
        }
    }

    /// Parses a block whose first line has been reported, and any `elif` or `else` after it.
    fn unknown_block(&mut self) -> SyntaxKind {
        let indents = (self.line_indent, self.indent());
        self.node(Branch, |p| {
            p.node(ErrorExpr, |p| {
                p.bump();
                if starts_expression(p.current) && !p.at_header_end() {
                    p.root_expression(Context::Condition, Self::at_header_end);
                }
            });
            p.colon_and_block("if", true);
        });
        self.later_branches(indents);
        ErrorStmt
    }

    fn unknown_block_error(&self) -> SyntaxError {
        match self.word(0) {
            word @ ("while" | "loop" | "do" | "repeat") => self
                .error(format!("RUNS has no `{word}`, since every loop has a bound"))
                .help("write `for _ in range(LIMIT):`, and leave it early with `break`"),
            "switch" => self
                .error("RUNS has no `switch`")
                .help("write `match x:` for an enum, and `if`, `elif` and `else` for other values"),
            _ => self.error("only `if`, `elif`, `else`, `for` and `match` can start a block"),
        }
    }

    fn at_unknown_block(&self) -> bool {
        let line = self.line();
        let is_bound = self.layout.tokens[..line.end - 1]
            .last()
            .is_some_and(|last| &self.text[last.range] == "max");
        (line.ends_with_colon && !self.at(LetKw) && !(is_bound && line.assigns)) || self.at_while()
    }

    fn at_while(&self) -> bool {
        let opens_block = !self.line().assigns && self.has_lines_under() && self.nth(1) != LParen;
        let ends_with_brace = self.layout.tokens[self.line().end - 1].kind == LBrace;
        self.at_word("while") && (opens_block || (ends_with_brace && !self.line().assigns))
    }

    /// Parses the end of a header and the block under it. `elif` or `else` may end that block.
    fn colon_and_block(&mut self, word: &str, has_branches: bool) {
        let parent = self.line_indent;
        let is_braced = self.header_colon(&format!("this `{word}` line must end with `:`"));
        if !self.inline_block() && !self.is_under(parent) && !self.has_comment_under(parent) {
            let message = format!("this `{word}` has nothing indented under it");
            self.report(SyntaxError::new(self.gap(), message));
            if self.in_declaration() && self.indent() == 0 && parent > 0 {
                self.suppress_next_line();
            }
        }
        self.block_under(parent, has_branches);
        self.skip_closing_brace(is_braced, parent);
    }

    /// Takes the `:` that ends a header, and tells whether a `{` stood in its place.
    pub(super) fn header_colon(&mut self, message: &str) -> bool {
        let is_braced = self.at(LBrace);
        if self.at(End) {
            self.missing_colon(message);
        } else if self.at(Colon) {
            self.bump();
        } else if self.at_header_end() {
            let range = self.gap().cover(self.range(0));
            let error = self.error(message).help("a block is the lines indented under it");
            self.report(if is_braced { error } else { error.fix("Write `:`", [(range, ":")]) });
            self.bump_as(Colon);
        } else {
            self.fail(self.after_value("`:`"));
            self.node(Skipped, Self::skip_to_line_end);
        }
        is_braced
    }

    /// Reports and parses a statement on its header's line, and tells whether there was one.
    pub(super) fn inline_block(&mut self) -> bool {
        let is_inline = !self.at(End);
        if is_inline {
            self.report(self.error("a block starts on a line of its own, indented"));
            self.node(Block, |p| p.nested(Self::statement));
        }
        is_inline
    }

    /// The braces were reported at the first one. `} else {` and its block go unread.
    pub(super) fn skip_closing_brace(&mut self, is_braced: bool, parent: u32) {
        if is_braced && self.nth(0) == RBrace {
            self.continue_line();
            self.node(Skipped, Self::skip_to_line_end);
            self.skip_lines_under(parent);
        }
    }

    pub(super) fn block_under(&mut self, parent: u32, has_branches: bool) {
        let belongs = |p: &Self| p.indent() > parent && !(has_branches && p.at_branch());
        if self.is_under(parent)
            && self.nested(|p| p.block(BlockIndent::default(), belongs)).is_none()
        {
            self.skip_lines_under(parent);
        }
    }

    /// A comment is enough to show that a block is empty on purpose.
    fn has_comment_under(&self, indent: u32) -> bool {
        let between = &self.text[TextRange::new(self.gap().end(), self.range(0).start())];
        between
            .split(['\n', '\r'])
            .skip(1)
            .any(|line| line.find('#').is_some_and(|column| column > indent as usize))
    }

    fn at_dangling_operator(&self, level: &BlockIndent) -> bool {
        let continues =
            precedence(self.nth(0)).is_some() || matches!(self.nth(0), WithKw | AsKw | Question);
        continues && level.indent.is_some_and(|indent| self.indent() > indent)
    }

    fn dangling_operator(&mut self) {
        self.enter_line();
        let error = self
            .error(format!("a line cannot start with `{}`", self.word(0)))
            .help("to spread an expression over several lines, put it in `(` and `)`");
        self.fail(error);
        let indent = self.indent();
        self.node(ErrorStmt, |p| {
            p.node(Skipped, Self::skip_to_line_end);
            p.skip_lines(|p| p.indent() >= indent && !p.line().starts_statement);
        });
    }
}
