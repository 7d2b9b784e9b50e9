//! A diagnostic that is located by [`Site`], and not yet by a range of a file.
//!
//! Inference reports these, so that its results stay the same when text only moves.

use std::fmt::Display;

use runs_ir::Site;
use runs_value::{DeclName, Name};

use super::{Code, Diagnostic, FixKind, Location, Severity};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Problem {
    pub(crate) code: Code,
    pub(crate) site: Site,
    /// Its place in a data file, if it is in one. The site is then the `source:` that reads it.
    pub(crate) in_data: Option<Box<Location>>,
    message: String,
    label: String,
    pub(crate) related: Vec<(Anchor, String)>,
    notes: Vec<String>,
    help: Option<String>,
    /// What to write at the site instead.
    pub(crate) replacement: Option<String>,
    pub(crate) fix_kind: Option<FixKind>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Anchor {
    Here(Site),
    Declaration(DeclName),
    /// A site of another declaration.
    Within(DeclName, Site),
    /// A field, a port or an enum member.
    Part(DeclName, Name),
}

impl Problem {
    pub(crate) fn new(code: Code, site: Site, message: impl Into<String>) -> Problem {
        Problem {
            code,
            site,
            in_data: None,
            message: message.into(),
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            replacement: None,
            fix_kind: None,
        }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    pub(crate) fn in_data(self, location: Location) -> Problem {
        let anchor = Anchor::Here(self.site);
        Problem { in_data: Some(location.into()), ..self.related(anchor, "read here") }
    }

    pub(crate) fn label(self, label: impl Into<String>) -> Problem {
        Problem { label: label.into(), ..self }
    }

    pub(crate) fn related(mut self, anchor: Anchor, label: impl Into<String>) -> Problem {
        self.related.push((anchor, label.into()));
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Problem {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    pub(crate) fn fix_kind(self, fix_kind: FixKind) -> Problem {
        Problem { fix_kind: Some(fix_kind), ..self }
    }

    /// Offers what was probably meant in place of the text at the site.
    pub(crate) fn suggest(self, meant: Option<impl Display>) -> Problem {
        match meant {
            Some(meant) => Problem {
                replacement: Some(meant.to_string()),
                ..self.help(format!("did you mean `{meant}`?"))
            },
            None => self,
        }
    }

    /// The same, as a problem of the declaration that has `site`.
    pub(crate) fn moved_to(self, site: Site) -> Problem {
        Problem { help: self.help, ..Problem::new(self.code, site, self.message) }
    }

    /// Gives it a place, and leaves out everything that points elsewhere.
    pub(crate) fn at(&self, location: Location) -> Diagnostic {
        Diagnostic {
            label: self.label.clone(),
            notes: self.notes.clone(),
            help: self.help.clone(),
            ..Diagnostic::new(self.code, location, self.message.clone())
        }
    }
}

/// Such as "1 input" or "2 inputs".
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Such as "`a`, `b` and `c`". A long list is cut short.
pub(crate) fn listing(items: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| format!("`{item}`")).collect();
    let more = items.count();
    shown.extend((more > 0).then(|| format!("{more} more")));
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => "nothing".to_owned(),
    }
}
