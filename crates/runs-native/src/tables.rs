//! The side tables of native code: what it needs to run, and where each of its faults is in the
//! source.

use std::sync::Arc;

use runs_ir::{FaultKind, FunctionId, Site};
use runs_value::Bound;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Tables {
    /// The root is last.
    pub functions: Vec<FunctionTable>,
    /// In the order of the numbers that the code has for them.
    pub strings: Vec<Arc<str>>,
    pub cells: usize,
    pub scratch_bytes: u64,
    /// What the deepest chain of calls takes.
    pub stack_bytes: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FunctionTable {
    pub fault_points: Arc<[FaultPoint]>,
    /// The function that it was made of, and then each that is inlined into it.
    pub activations: Vec<FunctionId>,
    /// Positions in [`Tables::functions`].
    pub callees: Vec<usize>,
    pub frame_bytes: u64,
}

/// A point at which a native function can fault. A `u64` here is an offset in its frame.
#[derive(Serialize, Deserialize)]
pub struct FaultPoint {
    /// Each activation on the inline stack, with its site and the offset of its saved slot.
    pub frames: Vec<(usize, Site, Option<u64>)>,
    pub cause: Cause,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Cause {
    Plain(FaultKind),
    Index {
        is_unsigned: bool,
    },
    Bound(Bound),
    /// A callee faulted. This has its position, and the offset of its saved status.
    Callee(usize, u64),
}

impl Cause {
    /// With the details that were left in their cells. `None` for a callee's fault.
    pub fn kind(self, index: u64, length: u64) -> Option<FaultKind> {
        Some(match self {
            Cause::Plain(kind) => kind,
            Cause::Index { is_unsigned } => FaultKind::IndexOutOfRange {
                index: if is_unsigned { index.into() } else { (index as i64).into() },
                length: length as u32,
            },
            Cause::Bound(bound) => FaultKind::ListBound { length, bound },
            Cause::Callee(..) => return None,
        })
    }
}
