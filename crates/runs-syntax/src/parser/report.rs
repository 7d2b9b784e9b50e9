//! Reports errors and suppresses cascading ones. `report` is for a mistake whose meaning is clear,
//! and `fail` enters panic mode until the next line.

use rowan::TextRange;
use runs_text::suggest::{TieBreak, closest};

use super::Parser;
use crate::SyntaxKind::*;
use crate::{ErrorCode, SyntaxError};

pub(super) struct ErrorState<'a> {
    errors: &'a mut Vec<SyntaxError>,
    /// Whether the parser is recovering from an error in the current statement or entry (panic mode).
    pub failed: bool,
    /// How often it has failed, reported or not. A change tells that something in between was broken.
    pub failures: usize,
    /// Whether the current declaration has been reported as too deep.
    pub too_deep: bool,
    /// Whether a line of it has lost all its indentation, which misplaces every line after it.
    pub lost_indentation: bool,
    /// The fix so far for an `a ? b : c` and those within it.
    pub ternary_edits: Vec<(TextRange, &'static str)>,
    last_line: Option<usize>,
}

impl<'a> ErrorState<'a> {
    pub(super) fn new(errors: &'a mut Vec<SyntaxError>) -> Self {
        Self {
            errors,
            failed: false,
            failures: 0,
            too_deep: false,
            lost_indentation: false,
            ternary_edits: Vec::new(),
            last_line: None,
        }
    }
}

impl Parser<'_> {
    /// Reports a mistake whose meaning is clear, so that parsing goes on as if it were corrected.
    /// A line gets one error; more of the same mistake join its fix.
    pub(super) fn report(&mut self, error: SyntaxError) {
        if self.error_state.failed || self.error_state.lost_indentation {
            return;
        }
        let start = error.range.start();
        let line = self.layout.lines.partition_point(|line| line.indentation.start() <= start);
        let is_limit = error.code == ErrorCode::LimitExceeded;
        if is_limit && std::mem::replace(&mut self.error_state.too_deep, true) {
            return;
        }
        if self.error_state.last_line.replace(line) != Some(line) || is_limit {
            self.error_state.errors.push(error);
        } else {
            self.join_last_fix(error);
        }
    }

    /// Suppresses errors on the next line, whose mistake has just been reported on this one.
    pub(super) fn suppress_next_line(&mut self) {
        self.error_state.last_line = Some(self.line + 1);
    }

    /// Lets the last error's fix correct `error` too, if they are the same mistake.
    pub(super) fn join_last_fix(&mut self, error: SyntaxError) {
        if let Some(last) = self.error_state.errors.last_mut()
            && last.message == error.message
            && let (Some(fix), Some(more)) = (&mut last.fix, error.fix)
            && let (Some(last_edit), Some(next_edit)) = (fix.edits.last(), more.edits.first())
            && last_edit.range.end() <= next_edit.range.start()
        {
            fix.edits.extend(more.edits);
        }
    }

    /// Reports a mistake after which the rest of the statement or entry cannot be trusted.
    pub(super) fn fail(&mut self, error: SyntaxError) {
        let error = self.blame_open_bracket(&error).unwrap_or(error);
        self.report(error);
        self.error_state.failed = true;
        self.error_state.failures += 1;
    }

    /// An error that points at the next token, or at the end of the line.
    pub(super) fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(if self.at(End) { self.gap() } else { self.range(0) }, message)
    }

    /// An error that says what should have come next.
    pub(super) fn expected(&self, what: &str) -> SyntaxError {
        if let Some(error) = self.stray_token() {
            return error;
        }
        if self.at(End) {
            self.error(format!("expected {what}, but the line ends here"))
        } else {
            self.error(format!("expected {what}, but found {}", quote(self.word(0))))
        }
    }

    /// The text of the last token taken, in backquotes.
    pub(super) fn previous(&self) -> String {
        quote(self.layout.tokens[..self.pos].last().map_or("", |token| &self.text[token.range]))
    }

    /// Reports a `:` left out, and offers to add it.
    pub(super) fn missing_colon(&mut self, message: impl Into<String>) {
        let gap = self.gap();
        self.report(SyntaxError::new(gap, message).fix("Add `:`", [(gap, ":")]));
    }

    /// Reports the next word as a typo for `meant`.
    pub(super) fn misspelt(&mut self, meant: &str) {
        let message = format!("RUNS has no {} here; did you mean `{meant}`?", quote(self.word(0)));
        self.report(self.error(message).replace_with(meant));
    }

    /// Reports the next token as another language's way to write `meant`.
    pub(super) fn foreign_spelling(&mut self, meant: &str) {
        let (found, range) = (self.word(0), self.range(0));
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let touches = |gap: Option<char>| meant.starts_with(is_word) && gap.is_some_and(is_word);
        let before = self.text[TextRange::up_to(range.start())].chars().next_back();
        let after = self.text[usize::from(range.end())..].chars().next();
        let spaced_after = touches(after) || (meant == "not" && after != Some(' '));
        let pad = |needed| if needed { " " } else { "" };
        let new = format!("{}{meant}{}", pad(touches(before)), pad(spaced_after));
        let message = format!("RUNS writes `{meant}` instead of `{found}`");
        self.report(self.error(message).replace_with(&new));
    }

    /// Says what is wrong with a token that is wrong wherever it stands.
    pub(super) fn stray_token(&self) -> Option<SyntaxError> {
        let found = self.word(0);
        Some(match (self.current, found.chars().next()?) {
            (DotDot, _) => self
                .error("RUNS has no `..`")
                .help("`for i in range(n):` counts from 0 up to n - 1"),
            (Unknown, '0'..='9') => self.error(format!("{} is not a number", quote(found))).help(
                "numbers look like `42`, `1_000`, `0xFF`, `0o17`, `0b101`, `2e-3` or `1.5fx`",
            ),
            (Unknown, '\'' | '`' | '‘' | '’' | '“' | '”') => {
                self.error("a string goes between plain double quotes, as in `\"text\"`")
            }
            (Unknown, c) if c.is_ascii_graphic() => {
                self.error(format!("`{c}` has no meaning in RUNS"))
            }
            (Unknown, c) => self.error(format!(
                "the character U+{:04X} can stand only in a string or a comment",
                u32::from(c)
            )),
            _ => return None,
        })
    }
}

/// Puts source text in backquotes, shortened if it is long.
pub(super) fn quote(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

/// The one of `words` that `found` is most likely a typo for.
pub(super) fn closest_keyword<'w>(
    found: &str,
    words: impl IntoIterator<Item = &'w str>,
) -> Option<&'w str> {
    let found = Some(found).filter(|found| found.len() <= 16)?;
    closest(found, words, |word| word.len().div_ceil(4), TieBreak::Alphabetical)
}
