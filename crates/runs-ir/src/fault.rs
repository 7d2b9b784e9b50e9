//! Runtime errors, with their stack traces.

use std::fmt;

use runs_value::Bound;
use serde::{Deserialize, Serialize};

use crate::{FunctionId, FunctionKind, Program, Site};

/// The first fault of a run. Every engine reports the same one, except that the frames end at a
/// parallel dispatch if its threads exhausted the budget between them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    /// From the root inwards. The last frame is at the fault, and each other is at a call.
    pub frames: Vec<Frame>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    pub site: Site,
    /// The element that this function was dispatching.
    pub slot: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FaultKind {
    DivisionByZero,
    Overflow,
    IndexOutOfRange { index: i128, length: u32 },
    ListBound { length: u64, bound: Bound },
    BadConversion,
    NegativeShift,
    Precondition,
    Budget,
}

/// The key of the bundled `list:` package.
pub const LIST_PACKAGE: &str = "<bundled>/list";

impl Fault {
    /// The frames that are shown. A bad index or a full list in the bundled `list:` is its caller's
    /// mistake, so they end at that call, as with Rust's `#[track_caller]`.
    pub fn reported_frames(&self, program: &Program) -> &[Frame] {
        let is_in_list = |at: &Frame| program[at.function].code.name.package == LIST_PACKAGE;
        let end = self.frames.iter().position(is_in_list).filter(|&end| end > 0);
        &self.frames[..end.unwrap_or(self.frames.len())]
    }

    /// What went wrong, in one line that quotes the source.
    pub fn message(&self, program: &Program) -> String {
        let quote = |at: &Frame| {
            let source = program[at.function].source.text(at.site);
            source.lines().map(str::trim).collect::<Vec<_>>().join(" ")
        };
        let Some((at, reported)) = self.frames.last().zip(self.reported_frames(program).last())
        else {
            return self.kind.to_string();
        };
        let (own, shown) = (quote(at), runs_text::truncate(quote(reported)));
        match self.kind {
            kind if own.is_empty() || kind == FaultKind::Budget => kind.to_string(),
            FaultKind::Precondition if program[at.function].code.kind == FunctionKind::Test => {
                format!("`{own}` is false")
            }
            FaultKind::Precondition if at == reported => {
                format!("the precondition `{own}` is false")
            }
            FaultKind::Precondition => format!("the precondition `{own}` is false, in `{shown}`"),
            kind => format!("{kind}, in `{shown}`"),
        }
    }
}

impl FaultKind {
    /// The stable name of each kind, in the order of their [numbers](FaultKind::number).
    pub const CODES: [&str; 8] = [
        "division-by-zero",
        "overflow",
        "index-out-of-range",
        "list-bound",
        "bad-conversion",
        "negative-shift",
        "precondition",
        "budget",
    ];

    pub fn code(self) -> &'static str {
        FaultKind::CODES[self.number() - 1]
    }

    /// What a game's library returns for it. These never change.
    pub fn number(self) -> usize {
        match self {
            FaultKind::DivisionByZero => 1,
            FaultKind::Overflow => 2,
            FaultKind::IndexOutOfRange { .. } => 3,
            FaultKind::ListBound { .. } => 4,
            FaultKind::BadConversion => 5,
            FaultKind::NegativeShift => 6,
            FaultKind::Precondition => 7,
            FaultKind::Budget => 8,
        }
    }
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FaultKind::DivisionByZero => f.write_str("division by zero"),
            FaultKind::Overflow => f.write_str("the result does not fit in an `int`"),
            FaultKind::IndexOutOfRange { index, length } => {
                write!(f, "index {index} is outside a list of length {length}")
            }
            FaultKind::ListBound { length, bound } => {
                let rule = if bound.is_exact() { "exactly" } else { "at most" };
                write!(f, "a list of length {length} goes where {rule} {} fit", bound.capacity())
            }
            FaultKind::BadConversion => f.write_str("the number does not fit its new type"),
            FaultKind::NegativeShift => f.write_str("the count of a shift is negative"),
            FaultKind::Precondition => f.write_str("a precondition is false"),
            FaultKind::Budget => f.write_str("the loops ran past their budget of rounds"),
        }
    }
}
