//! Exits for faults. There is no unwinding: a check branches to a cold block, which returns the
//! number of a `FaultPoint`, and each caller tests the status and does the same.

use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::FaultKind;
use runs_native::{Cause, Cell, FaultPoint};

use super::emitter::{Activation, Emitter};
use crate::clif::MEM_FLAGS;
use crate::mir::{FaultOrigin, RoutineKind};

impl Emitter<'_, '_> {
    /// Sets the source position that later faults report.
    pub(super) fn set_fault_origin(&mut self, origin: Option<FaultOrigin>) {
        let at =
            origin.map(|FaultOrigin { site, slot }| (site, slot.map(|slot| self.scalar(slot))));
        self.activations.last_mut().expect("a routine is being emitted").at = at;
    }

    pub(super) fn fault(&mut self, condition: Value, kind: FaultKind) {
        self.fault_if(condition, Cause::Plain(kind), &[]);
    }

    /// Faults if the condition is not zero, and stores the details in their cells.
    pub(super) fn fault_if(&mut self, condition: Value, cause: Cause, details: &[(Cell, Value)]) {
        self.exit_if(condition, |this| {
            details.iter().for_each(|&(cell, value)| this.store_cell(cell, value));
            if let Some(kind) = cause.kind(0, 0).filter(|_| !this.unit.target.has_runtime) {
                let number = this.int(kind.number() as i64);
                this.store_cell(Cell::KIND, number);
            }
            cause
        });
    }

    /// Faults if the most recent callee did.
    pub(super) fn propagate_fault(&mut self, status: Value) {
        let callee = self.dependencies.callees.len() - 1;
        self.exit_if(status, |this| Cause::Callee(callee, this.save_to_frame(0, status)));
    }

    fn exit_if(&mut self, condition: Value, explain: impl FnOnce(&mut Self) -> Cause) {
        let [failed, passed] = self.branch(condition);
        self.switch_to(failed);
        self.cursor.func.layout.set_cold(failed);
        let mut frames = Vec::new();
        for depth in 0..self.activations.len() {
            let Activation { routine, number, at, .. } = self.activations[depth];
            if let Some((site, slot)) = at.filter(|_| routine.kind != RoutineKind::Helper) {
                frames.push((number, site, slot.map(|slot| self.save_to_frame(1 + depth, slot))));
            }
        }
        let cause = explain(self);
        self.fault_points.push(FaultPoint { frames, cause });
        let status = self.int(self.fault_points.len() as i64);
        self.ins().return_(&[status]);
        self.switch_to(passed);
        self.ranges().assume(condition, false);
    }

    /// Returns the offset in the frame at which the value is saved.
    fn save_to_frame(&mut self, number: usize, value: Value) -> u64 {
        let offset = *self.fault_slots.entry(number).or_insert_with(|| self.storage.extend(8));
        self.cursor.ins().store(MEM_FLAGS, value, self.frame, offset as i32);
        offset
    }
}
