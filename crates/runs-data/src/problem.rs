//! Errors and warnings, and their places.

use std::ops::Range;

use runs_text::suggest::did_you_mean;
use runs_text::truncate;

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// Some bytes of one of the files that were read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    file: u32,
    start: u32,
    end: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    /// `None` if it is at the `source:` itself.
    pub span: Option<Span>,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind {
    BadData,
    LimitExceeded,
    /// The only warning: a field takes its default, which was probably not meant.
    UnknownKey,
}

impl Span {
    pub(crate) fn new(file: u32, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    /// An index of [`Outcome::files`](crate::Outcome::files).
    pub fn file(self) -> usize {
        self.file as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// A part of this span, measured from its start.
    pub(crate) fn part(self, range: Range<usize>) -> Span {
        Span::new(self.file, self.start as usize + range.start..self.start as usize + range.end)
    }
}

impl Problem {
    pub(crate) fn new(span: impl Into<Option<Span>>, message: impl Into<String>) -> Problem {
        Problem {
            kind: ProblemKind::BadData,
            span: span.into(),
            message: message.into(),
            help: None,
        }
    }

    pub(crate) fn limit(span: impl Into<Option<Span>>, message: impl Into<String>) -> Problem {
        Problem { kind: ProblemKind::LimitExceeded, ..Problem::new(span, message) }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    /// Offers the name that was probably meant, or else all of them.
    pub(crate) fn choices<'a>(
        self,
        wrong: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Problem {
        match did_you_mean(wrong, names.clone()) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None if names.clone().next().is_none() => self,
            None => self.help(format!("the choices are {}", listing(names))),
        }
    }

    pub fn is_error(&self) -> bool {
        self.kind != ProblemKind::UnknownKey
    }
}

/// Text from a file, in backticks and on one line.
pub(crate) fn quote(text: &str) -> String {
    format!("`{}`", truncate(text.to_owned()).replace(char::is_control, " "))
}

pub(crate) fn listing<'a>(names: impl Iterator<Item = &'a str>) -> String {
    truncate(names.take(100).map(quote).collect::<Vec<_>>().join(", "))
}

/// Such as "1 row" or "2 rows".
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}
