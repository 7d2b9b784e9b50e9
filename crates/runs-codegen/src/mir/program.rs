//! The MIR of whole functions and programs.

use std::sync::Arc;

use runs_ir::budget::Charges;
use runs_ir::{Function, FunctionId, LocalId, Program};
use runs_value::Type;

use super::{Callee, Routine};

/// One IR function, lowered. The first three fields are all that it was made from, so it can be
/// part of any program in which they are the same.
pub(crate) struct MirFunction {
    pub code: Arc<Function>,
    pub callees: Vec<Signature>,
    pub charges: Charges,
    /// The function's own routine is last.
    pub routines: Vec<Routine>,
}

/// The types of a function's ports.
pub(crate) struct Signature {
    pub inputs: Vec<Type>,
    pub outputs: Vec<Type>,
}

pub(crate) struct MirProgram<'p> {
    pub ir: &'p Program,
    /// By [`FunctionId`].
    pub functions: Vec<Arc<MirFunction>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RoutineId {
    pub function: FunctionId,
    /// In [`MirFunction::routines`].
    pub position: usize,
}

impl Signature {
    pub(crate) fn of(code: &Function) -> Signature {
        let [inputs, outputs] =
            [&code.inputs, &code.outputs].map(|ports| port_types(code, ports).cloned().collect());
        Signature { inputs, outputs }
    }

    pub(crate) fn matches(&self, code: &Function) -> bool {
        port_types(code, &code.inputs).eq(&self.inputs)
            && port_types(code, &code.outputs).eq(&self.outputs)
    }
}

impl MirProgram<'_> {
    pub(crate) fn function(&self, id: FunctionId) -> &Arc<MirFunction> {
        &self.functions[id.0 as usize]
    }

    pub(crate) fn routine(&self, id: RoutineId) -> &Routine {
        &self.function(id.function).routines[id.position]
    }

    pub(crate) fn main_routine(&self, function: FunctionId) -> RoutineId {
        RoutineId { function, position: self.function(function).routines.len() - 1 }
    }

    /// The target of a call in `caller`.
    pub(crate) fn resolve(&self, caller: FunctionId, callee: Callee) -> RoutineId {
        match callee {
            Callee::Function(position) => self.main_routine(self.ir[caller].callees[position]),
            Callee::Sibling(position) => RoutineId { function: caller, position },
        }
    }
}

fn port_types<'f>(code: &'f Function, ports: &'f [LocalId]) -> impl Iterator<Item = &'f Type> {
    ports.iter().map(|&port| &code.local(port).ty)
}
