//! Parses `match` and its arms.

use rowan::TextRange;

use super::Parser;
use super::expressions::{Context, starts_expression};
use super::lines::BlockIndent;
use crate::SyntaxKind::{self, *};

impl Parser<'_> {
    /// A `match` with no arms is well formed, so that the analyzer can say which it lacks.
    pub(super) fn match_statement(&mut self) -> SyntaxKind {
        let indent = self.line_indent;
        self.bump_as(Keyword);
        self.root_expression(Context::Value, Self::at_header_end);
        let is_braced = self.header_colon("this `match` line must end with `:`");
        if !self.at(End) {
            self.fail(self.error("each member goes on a line of its own, indented"));
            self.node(Skipped, Self::skip_to_line_end);
        }
        if is_braced {
            self.skip_lines_under(indent);
            return MatchStmt;
        }
        let is_flush = self.indent() == indent && self.at_flush_arm();
        if is_flush {
            self.enter_line();
            self.report(self.error("the members of a `match` are indented under it"));
        }
        let (mut level, mut otherwise, mut has_case) = (BlockIndent::default(), None, false);
        while self.is_under(indent) || (is_flush && self.indent() == indent && self.at_flush_arm())
        {
            self.enter_aligned(&mut level);
            if let Some(error) = otherwise.take() {
                self.report(error);
            }
            if self.at(ElseKw) {
                otherwise = Some(self.error("`else:` must be the last block of its `match`"));
            }
            self.arm(&mut has_case);
        }
        MatchStmt
    }

    /// Whether the next line, though not indented under the `match`, can only be one of its arms.
    fn at_flush_arm(&self) -> bool {
        let is_other = matches!(self.word(0), "match" | "while") || self.at_processor_section();
        let starts_so = self.nth(0) == ElseKw || (self.nth(0) == Ident && !is_other);
        starts_so && self.line().ends_with_colon
    }

    fn arm(&mut self, has_case: &mut bool) {
        let line = self.line();
        let has_colon = (line.first..line.end).any(|at| self.layout.tokens[at].kind == Colon);
        let is_statement = self.at(IfKw) || (line.assigns && !has_colon && !self.at_arrow(1));
        if is_statement || !(self.at(ElseKw) || starts_expression(self.current)) {
            let indent = self.line_indent;
            let help = "under `match`, each block starts with a line such as `damage:` or `else:`";
            self.fail_and_skip(self.expected("a member").help(help));
            return self.skip_lines(|p| {
                p.indent() > indent || (p.indent() == indent && !p.line().ends_with_colon)
            });
        }
        self.node(MatchArm, |p| {
            let parent = p.line_indent;
            if p.at_word("case") && matches!(p.nth(1), Ident | Str) {
                p.case(has_case);
            } else if !p.eat(ElseKw) {
                p.arm_members();
            }
            if p.at_arrow(0) {
                let error = p.error("a member is followed by `:`, and its block goes under it");
                p.fail_and_skip(error);
                // The other arms are likely written so too.
                return p.skip_lines(|p| p.indent() >= parent);
            }
            let is_braced = p.header_colon("this member needs a `:` after it");
            p.inline_block();
            p.block_under(parent, false);
            p.skip_closing_brace(is_braced, parent);
        });
    }

    /// Takes the `case` that other languages start an arm with. A `match` gets one such error.
    fn case(&mut self, has_case: &mut bool) {
        let is_wildcard = self.word(1) == "_";
        let edit = match is_wildcard {
            true => (self.range(0).cover(self.range(1)), "else"),
            false => (TextRange::new(self.range(0).start(), self.range(1).start()), ""),
        };
        let error = self.error("RUNS has no `case`: a member stands alone before its `:`");
        let error = error.fix("Remove `case`", [edit]);
        if std::mem::replace(has_case, true) {
            self.join_last_fix(error);
        } else {
            self.report(error);
        }
        if is_wildcard {
            self.bump_joined(ElseKw, 2);
        } else {
            self.bump_as(Keyword);
            self.arm_members();
        }
    }

    fn arm_members(&mut self) {
        loop {
            let (start, failures) = (self.mark(), self.error_state.failures);
            if self.at(Ident) && self.at_arrow(1) {
                self.node(NameExpr, Self::ident);
            } else {
                self.postfix();
            }
            if self.error_state.failures > failures {
                return self.wrap(start, ErrorExpr);
            }
            if matches!(self.current, Pipe | OrKw) {
                let range = self.gap().cover(self.range(0));
                let error = self.error("members that share a block have commas between them");
                self.report(error.fix("Write `,`", [(range, ",")]));
            } else if !self.at(Comma) {
                return;
            }
            self.bump_as(Comma);
        }
    }
}
