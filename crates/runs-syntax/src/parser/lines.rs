//! Line-level parsing: indentation, line ends, and skipping lines to recover from an error.

use rowan::TextRange;

use super::Parser;
use crate::SyntaxError;
use crate::SyntaxKind::*;

/// The column in which the lines of one block start.
#[derive(Default)]
pub(super) struct BlockIndent {
    pub indent: Option<u32>,
    /// Another column that has been reported, and is accepted from then on.
    stray: Option<u32>,
}

impl BlockIndent {
    pub(super) fn at(indent: Option<u32>) -> Self {
        Self { indent, stray: None }
    }
}

impl Parser<'_> {
    /// The indent of the next line.
    pub(super) fn indent(&self) -> u32 {
        self.line().indent
    }

    /// The indent of the line after that.
    pub(super) fn indent_below(&self) -> u32 {
        self.layout.lines.get(self.line + 1).map_or(0, |line| line.indent)
    }

    /// Whether the next line has lines indented under it.
    pub(super) fn has_lines_under(&self) -> bool {
        self.indent_below() > self.indent()
    }

    /// Whether there is a next line, and it belongs to the current declaration.
    pub(super) fn in_declaration(&self) -> bool {
        self.nth(0) != End && !self.at_declaration()
    }

    pub(super) fn is_under(&self, indent: u32) -> bool {
        self.indent() > indent && self.in_declaration()
    }

    /// Starts a new statement or entry on the next line.
    pub(super) fn enter_line(&mut self) {
        self.error_state.failed = false;
        self.line_indent = self.indent();
        self.continue_line();
    }

    /// Takes the next line as more of the current one.
    pub(super) fn continue_line(&mut self) {
        self.current = self.nth(0);
    }

    /// Enters the next line as one of `level`'s.
    pub(super) fn enter_aligned(&mut self, level: &mut BlockIndent) {
        self.enter_line();
        let found = self.indent();
        let wanted = *level.indent.get_or_insert(found);
        if found == wanted {
            return;
        }
        if level.stray.replace(found) == Some(found) {
            self.join_last_fix(self.misalignment(wanted));
        } else {
            self.misaligned(wanted);
        }
        // Whichever of the two columns its own block was measured from is the one to go by.
        let (low, high) = (found.min(wanted), found.max(wanted));
        let has_block = self.line().ends_with_colon || self.at(Minus);
        self.line_indent = if has_block && self.indent_below() <= high { low } else { high };
    }

    /// Reports that the line just entered should start in column `wanted`.
    pub(super) fn misaligned(&mut self, wanted: u32) {
        if !self.line().has_tab {
            self.report(self.misalignment(wanted));
            self.error_state.lost_indentation |= self.indent() == 0;
        }
    }

    fn misalignment(&self, wanted: u32) -> SyntaxError {
        let line = self.line();
        let spaces = if line.indent == 1 { "space" } else { "spaces" };
        let error = self.error(format!(
            "this line is indented by {} {spaces}, but its place calls for {wanted}",
            line.indent
        ));
        match line.reindent(wanted) {
            Some(edit) => error.fix("Line it up", [edit]),
            None => error,
        }
    }

    /// Parses each line that is indented further than the current one.
    pub(super) fn lines_under(&mut self, mut each: impl FnMut(&mut Self)) {
        let (parent, mut level) = (self.line_indent, BlockIndent::default());
        while self.is_under(parent) {
            self.enter_aligned(&mut level);
            each(self);
        }
    }

    /// Ends a line that may have others under it.
    pub(super) fn end_line(&mut self) {
        if self.at(End) {
            return;
        }
        let found = self.word(0);
        if matches!(self.current, Comma | Colon | Semicolon) && self.nth(1) == End {
            self.report(self.error(format!("this line needs no `{found}` at its end")).remove());
        } else {
            self.fail(self.after_value("the end of the line"));
        }
        self.node(Skipped, Self::skip_to_line_end);
    }

    /// Ends a line that has none under it. If it was broken, any that look like its rest go too.
    pub(super) fn end_leaf_line(&mut self) {
        self.end_line();
        if self.error_state.failed {
            self.skip_lines(|p| {
                let is_tail = p.nth(0).is_closer() || p.nth(0) == ThenKw || p.at_inline_arm();
                let is_deeper = p.indent() > p.line_indent && !p.line().starts_statement;
                is_deeper || (is_tail && p.indent() >= p.line_indent)
            });
        }
    }

    /// Gives up on the current line and all that is under it.
    pub(super) fn fail_and_skip(&mut self, error: SyntaxError) {
        self.fail(error);
        self.node(Skipped, Self::skip_to_line_end);
        self.skip_lines_under(self.line_indent);
    }

    pub(super) fn skip_lines_under(&mut self, indent: u32) {
        self.skip_lines(|p| p.indent() > indent || p.nth(0).is_closer());
    }

    pub(super) fn skip_lines(&mut self, belongs: impl Fn(&Self) -> bool) {
        let continues = |p: &Self| p.in_declaration() && belongs(p);
        if continues(self) {
            self.continue_line();
            self.node(Skipped, |p| {
                p.skip_to_line_end();
                while continues(p) {
                    p.continue_line();
                    p.skip_to_line_end();
                }
            });
        }
    }

    pub(super) fn skip_to_line_end(&mut self) {
        while !self.at(End) {
            self.skip_token();
        }
    }

    /// Takes the rest of the line, up to a `#` comment, as one token of free text.
    pub(super) fn free_text(&mut self) {
        if self.at(End) {
            return;
        }
        let count = self.line().end - self.pos;
        let mut range = self.range(0).cover(self.range(count - 1));
        // What looked like another language's comment is more of the text: `https://...`.
        let mut after = self.layout.trivia[self.next_trivia..].iter();
        let last = after.find(|t| t.range.start() >= range.end() && t.kind != Whitespace);
        if let Some(last) = last.filter(|token| token.kind == Comment)
            && !self.text[last.range].starts_with('#')
        {
            range = TextRange::new(range.start(), last.range.end());
        }
        self.free_text_ranges.0.push(range);
        self.emit(Text, range);
        self.advance(count);
    }
}
