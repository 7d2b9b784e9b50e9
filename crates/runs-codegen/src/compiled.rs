//! Compiled functions and programs, before they have an address.
//!
//! A compiled function depends on the rest of its program only through the assumptions that it
//! lists, so any program in which those hold can reuse it.

use std::sync::Arc;

use runs_ir::FunctionId;
use runs_native::{Cell, FaultPoint, FunctionTable, Tables};
use runs_value::{Strings, Type};

use crate::clif_passes::PassStatistics;
use crate::mir::{Callee, MirFunction};
use crate::target::{MachineCode, Target};

/// A native function. It takes the context and its frame first, and returns a status.
#[derive(Default)]
pub(crate) struct CompiledFunction {
    pub code: MachineCode,
    pub constants: Vec<Arc<[u8]>>,
    pub fault_points: Arc<[FaultPoint]>,
    pub outputs: Vec<ReturnMode>,
    /// Its part of the scratch area.
    pub frame_bytes: u64,
    pub largest_copy: u64,
    pub unrolled_loops: usize,
    pub passes: PassStatistics,
    pub assumptions: Vec<Assumption>,
}

/// Something that a function's code takes for granted about its program.
///
/// Activations are numbered in the order of the `Inlined` assumptions, after the function's own.
/// Callees are numbered in the order of their assumptions too.
pub(crate) enum Assumption {
    Inlined {
        caller: usize,
        callee: Callee,
        code: Arc<MirFunction>,
    },
    Called {
        caller: usize,
        callee: Callee,
        specialization: Specialization,
        outputs: Vec<ReturnMode>,
    },
    /// A callee that copies a large record: the logical type, then the physical destination and
    /// source.
    CopyFunction([Type; 3]),
    /// The number of a string.
    String(Arc<str>, u32),
}

/// All that a compiled function is made from, besides its MIR and its assumptions.
#[derive(Clone, PartialEq)]
pub(crate) struct SpecializationKey {
    /// A position in [`MirFunction::routines`].
    pub routine: usize,
    pub target: Target,
    pub specialization: Specialization,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Specialization {
    /// The host calls it, with the addresses of these three records after its frame.
    Root([Type; 3]),
    /// After its frame come a value or addresses for each input, and an address for each output
    /// that is `ReturnMode::Buffer`. It is hot if a loop may call it.
    Call { inputs: Vec<ArgumentMode>, is_hot: bool },
    /// A dispatch that is called through [`runs_native::parallel_dispatch`].
    Parallel(Vec<ArgumentMode>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum ArgumentMode {
    Scalar,
    /// With the physical type of each of its buffers. The callee may change it if no one else can
    /// see it.
    Memory {
        types: Vec<Type>,
        writable: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReturnMode {
    Cell,
    /// In place, in the memory of that input.
    Input(usize),
    Buffer,
}

/// A function as a part of one program.
pub(crate) struct ProgramFunction {
    pub compiled: Arc<CompiledFunction>,
    /// The function of each activation.
    pub activations: Vec<FunctionId>,
    /// Positions among the program's functions.
    pub callees: Vec<usize>,
    /// What it needs together with its deepest chain of calls.
    pub scratch_bytes: u64,
    pub stack_bytes: usize,
}

/// A whole program's native code, before it has an address.
pub(crate) struct CompiledProgram {
    /// Callees come before their callers, and the root is last.
    pub functions: Vec<ProgramFunction>,
    /// The numbers that the code has for its strings.
    pub strings: Strings,
    pub reused: usize,
    /// Keeps the MIR in the cache for the next version of the program.
    pub _mir: Vec<Arc<MirFunction>>,
}

/// What a program was compiled to. The figures do not depend on timing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Native functions. An inlined Processor has none.
    pub functions: usize,
    /// Those that were taken from a program that was still loaded, and not compiled again.
    pub reused_functions: usize,
    pub code_bytes: u64,
    /// The room for lists and large records that are not in the state.
    pub scratch_bytes: u64,
    /// The size of the largest list or large record that the code copies anywhere.
    pub largest_copy: u64,
    pub unrolled_loops: usize,
    pub jump_tables: usize,
    /// Operations and stores that each take two floats at once.
    pub float_pairs: usize,
}

impl CompiledProgram {
    fn root(&self) -> &ProgramFunction {
        self.functions.last().expect("there is a root")
    }

    pub(crate) fn tables(&self) -> Tables {
        let table = |ProgramFunction { compiled, activations, callees, .. }: &ProgramFunction| {
            FunctionTable {
                fault_points: compiled.fault_points.clone(),
                activations: activations.clone(),
                callees: callees.clone(),
                frame_bytes: compiled.frame_bytes,
            }
        };
        let outputs = self.functions.iter().map(|function| function.compiled.outputs.len());
        Tables {
            functions: self.functions.iter().map(table).collect(),
            strings: self.strings.iter().cloned().collect(),
            cells: Cell::output(outputs.max().unwrap_or(0)).position(),
            scratch_bytes: self.root().scratch_bytes,
            stack_bytes: self.root().stack_bytes,
        }
    }

    pub(crate) fn statistics(&self) -> Statistics {
        let functions = || self.functions.iter().map(|function| &function.compiled);
        Statistics {
            functions: self.functions.len(),
            reused_functions: self.reused,
            code_bytes: functions().map(|it| it.code.bytes.len() as u64).sum(),
            scratch_bytes: self.root().scratch_bytes,
            largest_copy: functions().map(|it| it.largest_copy).max().unwrap_or(0),
            unrolled_loops: functions().map(|it| it.unrolled_loops).sum(),
            jump_tables: functions().map(|it| it.passes.jump_tables).sum(),
            float_pairs: functions().map(|it| it.passes.float_pairs).sum(),
        }
    }
}
