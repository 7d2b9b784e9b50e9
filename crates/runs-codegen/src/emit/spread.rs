//! Calling an independent dispatch so that its elements can be shared among threads.
//!
//! Its first two inputs are the first element and the end, which [`runs_native::spread`] gives. The
//! other arguments wait in the caller's frame.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{ExtFuncData, InstBuilder, Signature, Value};
use runs_ir::FaultKind;
use runs_native::OVERDRAWN;

use super::function::{ACCESS, Emitter};
use super::location::Root;
use super::native::{Assumption, Passed, Reference, Returned};
use crate::lowered::RoutineId;
use crate::mir::Origin;

impl Emitter<'_, '_> {
    /// The body of a dispatch whose elements may be shared. The lowering has shown that they are
    /// independent, but the code must also change them where they are. If not, it has no outputs.
    pub(super) fn divisible_function(&mut self, id: RoutineId, inputs: &[Passed]) -> Vec<Returned> {
        let [first, end, arguments] = [(); 3].map(|()| self.parameter(I64));
        self.waiting = Some(Waiting { arguments, at_hand: vec![end, first], taken: 0 });
        let outputs = self.function(id, inputs, true);
        let is_in_place = outputs.iter().all(|output| matches!(output, Returned::Input(_)));
        let is_confined = self.history.writes().iter().all(|at| match at.root {
            Root::Scratch { .. } => true,
            Root::Parameter { .. } => at.indices().any(|(index, _)| Some(index) == self.slot),
            Root::Constant(_) | Root::Elastic(_) => false,
        });
        if is_in_place && is_confined { outputs } else { Vec::new() }
    }

    /// As [`Emitter::call_native`].
    pub(super) fn call_divisible(
        &mut self,
        position: usize,
        assumption: Assumption,
        arguments: &[Value],
        origin: Origin,
    ) -> Value {
        let (count, others) = (arguments[1], &arguments[2..]);
        let offset = self.storage.extend(8 * others.len() as u64);
        let block = self.cursor.ins().iadd_imm_s(self.frame, offset as i64);
        for (&argument, at) in others.iter().zip((0..).step_by(8)) {
            self.ins().store(ACCESS, argument, block, at);
        }
        let name = self.add_callee(position, assumption);
        let function = &mut *self.cursor.func;
        let signature = Signature::new(function.signature.call_conv);
        let signature = function.import_signature(signature);
        let callee = ExtFuncData { name, signature, colocated: false, patchable: false };
        let callee = function.import_function(callee);
        let (callee, spread) =
            (self.ins().func_addr(I64, callee), self.refer_to(Reference::Spread));
        let status =
            self.call_named(spread, false, &[self.context, self.frame_end, callee, count, block]);
        let is_overdrawn = self.ins().icmp_imm_s(IntCC::Equal, status, OVERDRAWN as i64);
        self.reach(Some(origin));
        self.fault(is_overdrawn, FaultKind::Budget);
        self.reach(None);
        status
    }
}

/// The parameters of a divisible function that it has yet to take.
pub(super) struct Waiting {
    arguments: Value,
    at_hand: Vec<Value>,
    taken: i32,
}

impl Waiting {
    /// The next one, or else where it is.
    pub(super) fn take(&mut self) -> Result<Value, (Value, i32)> {
        self.at_hand.pop().ok_or_else(|| {
            self.taken += 1;
            (self.arguments, 8 * (self.taken - 1))
        })
    }
}
