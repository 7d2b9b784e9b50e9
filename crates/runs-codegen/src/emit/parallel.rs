//! Parallel dispatch: calls an independent dispatch through [`runs_native::parallel_dispatch`].
//!
//! The routine's first two inputs are the range of elements to visit, which the runtime supplies.
//! The other arguments are packed in the caller's frame.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{ExtFuncData, InstBuilder, Signature, Value};
use runs_ir::FaultKind;
use runs_native::OUT_OF_BUDGET;

use super::emitter::Emitter;
use crate::analysis::alias::Root;
use crate::clif::{MEM_FLAGS, Symbol};
use crate::compiled::{ArgumentMode, Assumption, ReturnMode};
use crate::mir::{FaultOrigin, RoutineId};

impl Emitter<'_, '_> {
    /// The body of a parallel dispatch. The dependence check has shown that the elements are
    /// independent, but the code must also update them in place. If it does not, this returns no
    /// outputs, and the caller falls back to a plain call.
    pub(super) fn parallel_function(
        &mut self,
        id: RoutineId,
        inputs: &[ArgumentMode],
    ) -> Vec<ReturnMode> {
        let [first, end, arguments] = [(); 3].map(|()| self.parameter(I64));
        self.packed_arguments =
            Some(PackedArguments { arguments, in_registers: vec![end, first], taken: 0 });
        let outputs = self.function(id, inputs, true);
        let is_in_place = outputs.iter().all(|output| matches!(output, ReturnMode::Input(_)));
        let is_confined = self.accesses.writes().iter().all(|at| match at.root {
            Root::Scratch { .. } => true,
            Root::Parameter { .. } => at.indices().any(|(index, _)| Some(index) == self.slot),
            Root::Constant(_) | Root::Spillable(_) => false,
        });
        if is_in_place && is_confined { outputs } else { Vec::new() }
    }

    /// As [`Emitter::call_compiled`].
    pub(super) fn call_parallel(
        &mut self,
        position: usize,
        assumption: Assumption,
        arguments: &[Value],
        origin: FaultOrigin,
    ) -> Value {
        let (count, others) = (arguments[1], &arguments[2..]);
        let offset = self.storage.extend(8 * others.len() as u64);
        let block = self.cursor.ins().iadd_imm_s(self.frame, offset as i64);
        for (&argument, at) in others.iter().zip((0..).step_by(8)) {
            self.ins().store(MEM_FLAGS, argument, block, at);
        }
        let name = self.add_callee(position, assumption);
        let function = &mut *self.cursor.func;
        let signature = Signature::new(function.signature.call_conv);
        let signature = function.import_signature(signature);
        let callee = ExtFuncData { name, signature, colocated: false, patchable: false };
        let callee = function.import_function(callee);
        let (callee, parallel_dispatch) =
            (self.ins().func_addr(I64, callee), self.symbol_name(Symbol::ParallelDispatch));
        let status = self.call_named(
            parallel_dispatch,
            false,
            &[self.context, self.frame_end, callee, count, block],
        );
        let is_out_of_budget = self.ins().icmp_imm_s(IntCC::Equal, status, OUT_OF_BUDGET as i64);
        self.set_fault_origin(Some(origin));
        self.fault(is_out_of_budget, FaultKind::Budget);
        self.set_fault_origin(None);
        status
    }
}

/// The parameters of a parallel dispatch that it has yet to read.
pub(super) struct PackedArguments {
    arguments: Value,
    in_registers: Vec<Value>,
    taken: i32,
}

impl PackedArguments {
    /// The next one, or else its address and offset.
    pub(super) fn take(&mut self) -> Result<Value, (Value, i32)> {
        self.in_registers.pop().ok_or_else(|| {
            self.taken += 1;
            (self.arguments, 8 * (self.taken - 1))
        })
    }
}
