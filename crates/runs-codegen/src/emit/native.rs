//! A finished function. It holds nothing that depends on the rest of its program but for what it
//! lists as its assumptions, so any program in which those hold can use it.

use std::sync::Arc;

use cranelift_codegen::ir::UserExternalName;
use cranelift_module::ModuleReloc;
use runs_ir::{FunctionId, Type};
use runs_native::FaultPoint;

use crate::lowered::Lowered;
use crate::mir::Callee;
use crate::polish::Polished;
use crate::target::Target;

/// It takes the context and its frame first, and returns a status.
#[derive(Default)]
pub(crate) struct Native {
    pub code: MachineCode,
    pub constants: Vec<Arc<[u8]>>,
    pub fault_points: Arc<[FaultPoint]>,
    pub outputs: Vec<Returned>,
    /// Its part of the scratch area.
    pub frame_bytes: u64,
    pub largest_copy: u64,
    pub unrolled_loops: usize,
    pub assumptions: Vec<Assumption>,
}

#[derive(Default)]
pub(crate) struct MachineCode {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    /// What is not a library routine is named by a [`Reference`].
    pub relocations: Vec<ModuleReloc>,
    pub stack_bytes: usize,
    pub polished: Polished,
}

/// A function's activations are numbered in the order in which they were inlined, after its own.
/// Its callees are numbered in the order of their assumptions too.
pub(crate) enum Assumption {
    Inlined {
        caller: usize,
        callee: Callee,
        code: Arc<Lowered>,
    },
    Called {
        caller: usize,
        callee: Callee,
        usage: Usage,
        outputs: Vec<Returned>,
    },
    /// A callee that copies a heavy record, by its logical type and the two physical ones.
    Copier([Type; 3]),
    /// The number of a string.
    String(Arc<str>, u32),
}

/// All that a function is made from, besides its routine.
#[derive(Clone, PartialEq)]
pub(crate) struct Manner {
    pub target: Target,
    pub usage: Usage,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Usage {
    /// The host calls it, with the addresses of these three records after its frame.
    Root([Type; 3]),
    /// After its frame come a value or addresses for each input, and an address for each output that
    /// is `Returned::Buffer`. It is hot if a loop may call it.
    Call { inputs: Vec<Passed>, is_hot: bool },
    /// Threads may share it: see [`super::spread`].
    Divisible(Vec<Passed>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Passed {
    Scalar,
    /// With the physical type of each of its buffers. The callee may change it if no one else can see it.
    Memory {
        types: Vec<Type>,
        writable: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Returned {
    Cell,
    /// Where that input was.
    Input(usize),
    Buffer,
}

/// A function as a part of one program.
pub(crate) struct Placed {
    pub native: Arc<Native>,
    /// The function of each activation.
    pub activations: Vec<FunctionId>,
    /// Positions among the program's functions.
    pub callees: Vec<usize>,
    /// What it and its deepest chain of calls take.
    pub scratch_bytes: u64,
    pub stack_bytes: usize,
}

/// Something outside a function's code, by its position among the function's own.
#[derive(Clone, Copy)]
pub(crate) enum Reference {
    Callee(usize),
    Constant(usize),
    Sort,
    Spread,
}

impl Reference {
    pub(crate) fn from_name(namespace: u32, index: u32) -> Reference {
        match namespace {
            0 => Reference::Callee(index as usize),
            1 => Reference::Constant(index as usize),
            2 => Reference::Sort,
            _ => Reference::Spread,
        }
    }

    pub(super) fn name(self) -> UserExternalName {
        match self {
            Reference::Callee(index) => UserExternalName::new(0, index as u32),
            Reference::Constant(index) => UserExternalName::new(1, index as u32),
            Reference::Sort => UserExternalName::new(2, 0),
            Reference::Spread => UserExternalName::new(3, 0),
        }
    }
}
