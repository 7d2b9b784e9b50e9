//! The watchdog, which counts rounds and calls so that no tick runs for ever.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::FaultKind;
use runs_native::Cell;

use super::function::Emitter;
use super::ranges::Range;

/// A loop that cannot run longer than this is looked at only when it ends.
const SOON_OVER: Range = Range::new(0, 1 << 20);

impl Emitter<'_, '_> {
    /// Takes rounds from the budget.
    pub(super) fn spend(&mut self, rounds: Value) {
        let left = self.afford(rounds);
        let left = self.ins().isub(left, rounds);
        self.store_cell(Cell::BUDGET, left);
    }

    /// Stops a loop that has already run more rounds than it will be able to pay for.
    pub(super) fn watch(&mut self, rounds: Value) {
        if !self.range(rounds).is_within(SOON_OVER) {
            self.afford(rounds);
        }
    }

    /// Gives what is left of the budget.
    fn afford(&mut self, rounds: Value) -> Value {
        let left = self.load_cell(Cell::BUDGET, I64);
        let is_spent = self.ins().icmp(IntCC::UnsignedLessThan, left, rounds);
        self.fault(is_spent, FaultKind::Budget);
        left
    }
}
