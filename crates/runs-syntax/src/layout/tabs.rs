//! Error recovery for tabs. Infers the column that a tab-indented line was meant to start in, so
//! that a run of them costs one error, and its fix leaves a program with the same structure.

use super::Line;
use crate::SyntaxKind::*;
use crate::lexer::Token;
use crate::{MAX_FILE_SIZE, SyntaxError};

/// Sets the indent of every tabbed line, and reports each run of them.
pub(super) fn resolve(
    lines: &mut [Line],
    tokens: &[Token],
    text: &str,
    errors: &mut Vec<SyntaxError>,
) {
    let spaced = lines.iter().find(|line| !line.has_tab && line.indent > 0);
    let resolver = TabResolver { tokens, text, unit: spaced.map_or(2, |line| line.indent.min(8)) };
    let mut open_levels = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let run = lines[at..].iter().take_while(|line| line.has_tab).count();
        if run > 0 {
            let column = match at.checked_sub(1) {
                Some(above) => resolver.first_column(&lines[above..=at + run], &open_levels),
                None => 0,
            };
            errors.push(resolver.indent(&mut lines[at..at + run], column));
        }
        for line in &lines[at..=at + run] {
            while open_levels.pop_if(|level| *level >= line.indent).is_some() {}
            open_levels.push(line.indent);
            if tokens[line.first].kind == Minus {
                open_levels.push(line.indent + 2);
            }
        }
        at += run + 1;
    }
}

struct TabResolver<'a> {
    tokens: &'a [Token],
    text: &'a str,
    /// The width of one level in the lines that use spaces.
    unit: u32,
}

impl TabResolver<'_> {
    /// Where a run starts. `lines` is the run with the line above it and the line below it.
    fn first_column(&self, lines: &[Line], open_levels: &[u32]) -> u32 {
        let (above, first, second) = (&lines[0], &lines[1], &lines[2]);
        let (run, below) = (&lines[1..lines.len() - 1], &lines[lines.len() - 1]);
        let (tabs, spaces) = self.count(first);
        let plain = tabs * self.unit + spaces;
        let is_level = run.iter().all(|line| self.count(line) == (tabs, spaces));
        let opens = run.iter().any(|line| line.ends_with_colon);
        let is_open = open_levels.binary_search(&plain).is_ok();
        let is_header = above.indent == 0 && above.starts_statement && !above.assigns;

        // What is under the first line shows its level, even after a section with nothing in it.
        let heads_spaces = first.ends_with_colon && !second.has_tab && second.indent > self.unit;

        // The arm of a `match` may be empty, and the next is then beside it.
        let is_empty_arm = tabs > 1 && is_open && second.ends_with_colon && second.indent == plain;

        if heads_spaces && is_empty_arm {
            plain
        } else if heads_spaces {
            second.indent - self.unit
        } else if above.ends_with_colon || is_header {
            let may_own_below = opens
                || self.is_field_attribute(below)
                || self.is_item(first) != self.is_item(below);
            let continues = is_level && !may_own_below && below.indent > above.indent;
            if continues { below.indent } else { above.indent + self.unit }
        } else if tabs > 1 && spaces == 0 && (is_open || plain == above.indent + self.unit) {
            plain
        } else if self.is_entry(first) && self.is_item(above) {
            above.indent + 2
        } else if self.is_entry(first) && self.is_entry(above) {
            above.indent + if self.is_field_attribute(first) { self.unit } else { 0 }
        } else if is_open && (opens || below.indent <= plain) {
            plain
        } else if self.is_item(first) && self.is_entry(above) {
            above.indent.saturating_sub(2)
        } else {
            above.indent
        }
    }

    /// Starts the run at `column`, keeping its own shape.
    fn indent(&self, run: &mut [Line], column: u32) -> SyntaxError {
        let (first_tabs, first_spaces) = self.count(&run[0]);
        let by_tabs = column.saturating_sub(first_spaces);
        let divides = by_tabs > 0 && by_tabs.is_multiple_of(first_tabs);
        let tab = if divides { (by_tabs / first_tabs).min(8) } else { self.unit };
        for line in run.iter_mut() {
            let (tabs, spaces) = self.count(line);
            let shifted = column + tabs * tab + spaces;
            line.indent =
                shifted.saturating_sub(first_tabs * tab + first_spaces).min(MAX_FILE_SIZE as u32);
        }
        let edits = run.iter().filter_map(|line| line.reindent(line.indent));
        let edits: Vec<_> = edits.collect();
        let error =
            SyntaxError::new(run[0].indentation, "RUNS is indented with spaces, but this is a tab");
        if edits.is_empty() { error } else { error.fix("Indent with spaces", edits) }
    }

    fn count(&self, line: &Line) -> (u32, u32) {
        let tabs = self.text[line.indentation].matches('\t').count() as u32;
        (tabs, u32::from(line.indentation.len()) - tabs)
    }

    fn is_item(&self, line: &Line) -> bool {
        self.tokens[line.first].kind == Minus
    }

    /// Whether the line is one that stands under a field.
    fn is_field_attribute(&self, line: &Line) -> bool {
        matches!(&self.text[self.tokens[line.first].range], "default" | "source" | "legend")
    }

    /// Whether the line reads `key: value`.
    fn is_entry(&self, line: &Line) -> bool {
        match &self.tokens[line.first..line.end] {
            [key, colon, value, ..] => {
                key.kind == Ident && colon.kind == Colon && colon.range.end() < value.range.start()
            }
            _ => false,
        }
    }
}
