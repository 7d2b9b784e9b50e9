//! What is wrong, where, and what to do about it.

mod code;
mod collect;
mod problem;
mod render;

use std::ops::Range;
use std::sync::Arc;

pub use code::{Code, Severity, explain};
pub use collect::file_diagnostics;
pub(crate) use collect::{errors_reached, item_diagnostics};
pub(crate) use problem::{Anchor, Problem, count, listing};
use runs_ir::SourceFile;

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
}

/// A range of bytes in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

/// Edits that mend a mistake.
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
        }
    }

    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }
}
