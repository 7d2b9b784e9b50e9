//! Typed, resolved RUNS programs, and the values that they work on.
//!
//! Processors in either notation, bundles and Networks all lower to a [`Function`], so nothing
//! that runs a program knows about surface syntax. The IR is strictly typed: every conversion is
//! spelt out, and every list has a known capacity.

pub mod budget;
mod code;
mod digest;
mod display;
mod extra_input;
mod fault;
mod flat;
mod hash;
pub mod json;
mod layout;
mod memory;
mod name;
mod number;
mod position;
mod program;
mod quick_hash;
mod types;
mod value;

pub use code::*;
pub use extra_input::ExtraInput;
pub use fault::{Fault, FaultKind, Frame};
pub use flat::{Flat, FlatBuf, FlatMut, FlatVec, Strings};
pub use hash::state_hash;
pub use layout::{Layout, MAX_STATE_BYTES};
pub use memory::{Machine, Memory, MemoryError, Region};
pub use name::{DeclName, Name};
pub use number::{Bits, Encoding, Number, Repr};
pub use position::{LineIndex, Position};
pub use program::{Entry, FunctionId, Game, HostValue, Linked, Program, Source, SourceFile};
pub use quick_hash::QuickHasher;
pub use types::{Bound, EnumType, Field, ListType, RecordType, Type};
pub use value::Value;
