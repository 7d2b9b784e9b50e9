//! The typed intermediate representation (IR) of RUNS programs.
//!
//! Processors in either notation, bundles and Networks all lower to a [`Function`], so nothing that
//! runs a program knows about surface syntax. The IR is strictly typed: every conversion is
//! explicit, and every list has a known capacity.
//!
//! | Module | Has |
//! |---|---|
//! | `function` | Statements and expressions, each with its typing rule |
//! | `program`, `machine` | Linked programs, entry points, and the interface of an engine |
//! | `visit` | Traversals, for reading and for rewriting |
//! | `verify` | The verifier, which runs before any native code is generated |
//! | `print` | The text form, for `runs build --emit ir` |
//! | `budget`, `fault` | Metering and runtime errors, which all engines share |

pub mod budget;
mod fault;
mod function;
mod machine;
mod print;
mod program;
mod verify;
mod visit;

pub use fault::{Fault, FaultKind, Frame, LIST_PACKAGE};
pub use function::*;
pub use machine::Machine;
pub use program::{EntryPoint, FunctionId, Game, HostValue, LinkedFunction, Program, SourceMap};
pub use verify::{VerifyError, verify, verify_changed};
