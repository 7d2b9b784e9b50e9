//! The types and values of RUNS, with their layout in memory, their JSON and their hashes.

mod digest;
mod display;
mod extra_input;
mod flat;
mod hash;
pub mod json;
mod layout;
mod memory;
mod name;
mod number;
mod quick_hash;
mod types;
mod value;

pub use extra_input::ExtraInput;
pub use flat::{Flat, FlatBuf, FlatMut, FlatVec, Strings};
pub use hash::state_hash;
pub use layout::{Layout, MAX_STATE_BYTES};
pub use memory::{Memory, MemoryError, Region, RegionTypes};
pub use name::{DeclName, Name};
pub use number::{Bits, Encoding, Number, Repr};
pub use quick_hash::QuickHasher;
pub use types::{Bound, EnumType, Field, ListType, RecordType, Type};
pub use value::Value;
