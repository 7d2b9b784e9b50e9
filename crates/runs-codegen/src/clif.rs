//! The conventions of the Cranelift IR (CLIF) that this crate makes, which emission, the passes and
//! the back ends share.

use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{
    self, DataFlowGraph, InstructionData, MemFlagsData, Opcode, UserExternalName, Value,
};
use runs_value::{Repr, Type};

/// Nothing is assumed to be aligned.
pub(crate) const MEM_FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

/// Every scalar but a float is held in 64 bits, in its raw form. So is an address.
pub(crate) fn register_type(ty: &Type) -> ir::Type {
    match ty.repr() {
        Some(Repr::Float64) => F64,
        Some(Repr::Float32) => F32,
        _ => I64,
    }
}

/// The value of an `iconst`.
pub(crate) fn integer_constant(dfg: &DataFlowGraph, value: Value) -> Option<i64> {
    match dfg.insts[dfg.value_def(value).inst()?] {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
        _ => None,
    }
}

/// Something that a function's code refers to. Callees and constants are numbered within that
/// function.
#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    Callee(usize),
    Constant(usize),
    Sort,
    ParallelDispatch,
}

impl Symbol {
    pub(crate) fn from_name(namespace: u32, index: u32) -> Symbol {
        match namespace {
            0 => Symbol::Callee(index as usize),
            1 => Symbol::Constant(index as usize),
            2 => Symbol::Sort,
            _ => Symbol::ParallelDispatch,
        }
    }

    pub(crate) fn name(self) -> UserExternalName {
        match self {
            Symbol::Callee(index) => UserExternalName::new(0, index as u32),
            Symbol::Constant(index) => UserExternalName::new(1, index as u32),
            Symbol::Sort => UserExternalName::new(2, 0),
            Symbol::ParallelDispatch => UserExternalName::new(3, 0),
        }
    }
}
