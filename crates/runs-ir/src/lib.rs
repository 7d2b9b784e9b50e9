//! Typed, resolved RUNS programs.
//!
//! Processors in either notation, bundles and Networks all lower to a [`Function`], so nothing
//! that runs a program knows about surface syntax. The IR is strictly typed: every conversion is
//! spelt out, and every list has a known capacity.

pub mod budget;
mod code;
mod fault;
mod machine;
mod program;

pub use code::*;
pub use fault::{Fault, FaultKind, Frame};
pub use machine::Machine;
pub use program::{Entry, FunctionId, Game, HostValue, Linked, Program, Source};
// TEMPORARY: until every import names its own crate.
pub use runs_text::{LineIndex, Position, SourceFile};
pub use runs_value::*;
