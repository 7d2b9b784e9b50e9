//! Diagnostics as data: what is wrong, where, and what to do about it.

mod code;
mod problem;
mod render;

use std::ops::Range;
use std::sync::Arc;

use runs_text::SourceFile;
use runs_value::{DeclName, Field, Name, Type};

pub use code::{Code, Severity, explain};
pub(crate) use problem::{Anchor, Problem, count, listing};
pub use render::Printer;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    /// One plain sentence that makes sense alone.
    pub message: String,
    pub location: Location,
    /// A few words to show at the location. It may be empty.
    pub label: String,
    pub related: Vec<(Location, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    pub fix_kind: Option<FixKind>,
}

/// A kind of quick fix whose text an editor must work out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum FixKind {
    /// `as`, after the expression at the diagnostic or else at its first related location.
    Cast { to: Type, is_related: bool },
    /// More fields in each of these records.
    AddFields(Vec<(DeclName, Field)>),
    /// More fields, or more keys of a table, in the literal at the diagnostic.
    FillLiteral(Vec<Field>),
    /// Arcs with these guards, after the last.
    AddArcs(Vec<String>),
    /// Blocks for these members, in the `match` whose first line is at the diagnostic.
    AddCases(Vec<Name>),
    /// `&`, before the argument at the first related location. The call there may then give another
    /// value: `remaining` are the outputs that it is left with.
    AddReference { remaining: Vec<Name> },
    /// The input of this name becomes an output too.
    MakeOutput(Name),
    /// A Processor with the name at the diagnostic.
    CreateProcessor { inputs: Vec<Field>, outputs: Vec<Field> },
    /// A first value for an output, or for a part of one.
    SetOutput { place: String, ty: Type },
}

/// A range of bytes in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

/// Edits that fix a mistake.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<(Location, String)>,
}

impl Diagnostic {
    pub fn new(code: Code, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            message: message.into(),
            location,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
            fix_kind: None,
        }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}
