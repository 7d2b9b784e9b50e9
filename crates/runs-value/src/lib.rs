//! The types and values of RUNS, with their layout in memory, their JSON and their hashes.
//!
//! | To | Use |
//! |---|---|
//! | Describe data | [`Type`], and [`TypeTable`] to store one |
//! | Find a value's offsets, strides and scalar formats | [`Type::layout`], [`Type::storage`] |
//! | Hold a value | [`Value`] as a tree; [`Memory`] or [`FlatBuf`] as bytes |
//! | Walk a value, held either way | [`ValueView::node`], on a [`Tree`] or a [`Flat`] |
//! | Walk types | [`Type::children`], [`Type::post_order`] |
//! | Serialize or hash a value | [`json`], [`state_hash()`], [`QuickHasher`] |
//!
//! A new kind of type starts as a variant of [`Type`], [`Storage`] and [`Node`]. The matches on
//! those are exhaustive, so the compiler lists what else must learn of it.
//!
//! | Module | Job |
//! |---|---|
//! | `types`, `enums`, `number`, `asset`, `name`, `digest` | Types, their names and fingerprints. |
//! | `layout`, `storage` | How each type lies in memory. |
//! | `value` | Values as trees. |
//! | `flat`, `memory`, `strings`, `extra_input` | Values as bytes, and the memory of a game. |
//! | `view` | The traversal of both. |
//! | `json`, `display`, `type_table` | Values as text, and types as they are saved. |
//! | `state_hash`, `quick_hash` | The two hashes of a state. |

mod asset;
mod digest;
mod display;
mod enums;
mod extra_input;
mod flat;
pub mod json;
mod layout;
mod memory;
mod name;
mod number;
mod quick_hash;
mod state_hash;
mod storage;
mod strings;
mod type_table;
mod types;
mod value;
mod view;

pub use asset::AssetKind;
pub use enums::{EnumMember, EnumType};
pub use extra_input::ExtraInput;
pub use flat::{Flat, FlatBuf, FlatMut, FlatVec};
pub use layout::{Layout, MAX_STATE_BYTES};
pub use memory::{Memory, MemoryError, Region, RegionTypes};
pub use name::{DeclName, Name};
pub use number::{Bits, Encoding, Number, Repr};
pub use quick_hash::{OmittedFields, QuickHasher};
pub use state_hash::state_hash;
pub use storage::{ListStorage, ScalarFormat, Storage};
pub use strings::Strings;
pub use type_table::TypeTable;
pub use types::{Bound, Field, ListType, RecordType, Type, TypeParameter, display_type_parameters};
pub use value::Value;
pub use view::{Elements, Entries, Fields, Node, Scalar, Tagged, Tree, ValueView};
