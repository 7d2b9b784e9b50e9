//! Metering: charges iterations and calls as [`runs_ir::budget`] specifies. Range analysis removes
//! the charges that are always zero.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::FaultKind;
use runs_ir::budget::CHARGE_INTERVAL;
use runs_native::Cell;

use super::emitter::Emitter;
use crate::analysis::range::Range;

/// Masks a count of iterations to those since the last periodic charge.
const INTERVAL_MASK: i64 = CHARGE_INTERVAL as i64 - 1;

impl Emitter<'_, '_> {
    /// Charges some iterations, unless there are no more than `free`.
    pub(super) fn charge(&mut self, iterations: Value, free: u64) {
        let (range, free) = (self.range(iterations), free as i64);
        if range.is_within(Range::new(0, free)) {
            return;
        }
        if free == 0 || range.low > free.into() {
            return self.deduct(iterations);
        }
        let is_long = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, iterations, free);
        let nothing = self.int(0);
        let due = self.ins().select(is_long, iterations, nothing);
        self.deduct(due);
    }

    /// Charges an interval, if the iteration with this index ends one.
    pub(super) fn charge_periodically(&mut self, index: Value) {
        if self.range(index).is_within(Range::new(0, INTERVAL_MASK - 1)) {
            return;
        }
        let (number, mask) = (self.ins().iadd_imm_s(index, 1), self.int(INTERVAL_MASK));
        let since = self.ins().band(number, mask);
        let ([charged, due], facts) = (self.branch(since), self.ranges.facts.len());
        self.switch_to(due);
        self.cursor.func.layout.set_cold(due);
        let interval = self.int(CHARGE_INTERVAL as i64);
        self.deduct(interval);
        let rest = self.cursor.current_block().expect("there is always one");
        self.cursor.func.layout.set_cold(rest);
        self.jump(charged, &[]);
        self.switch_to(charged);
        self.ranges.facts.truncate(facts);
    }

    /// Charges the [rest](runs_ir::budget::uncharged_iterations) of a loop that has ended.
    pub(super) fn charge_remainder(&mut self, finished: Value, count: Value, free: u64) {
        let counts = self.range(count);
        if counts.is_within(Range::new(0, free as i64)) {
            return;
        }
        if counts.is_within(Range::new(0, INTERVAL_MASK)) {
            return self.charge(finished, free);
        }
        let (next, mask) = (self.ins().iadd_imm_s(finished, 1), self.int(!INTERVAL_MASK));
        let begun = self.ins().umin(next, count);
        let charged = self.ins().band(begun, mask);
        let charged = self.ins().umin(charged, finished);
        let remainder = self.ins().isub(finished, charged);
        self.charge(remainder, free);
    }

    fn deduct(&mut self, iterations: Value) {
        let left = self.load_cell(Cell::BUDGET, I64);
        let is_spent = self.ins().icmp(IntCC::UnsignedLessThan, left, iterations);
        self.fault(is_spent, FaultKind::Budget);
        let left = self.ins().isub(left, iterations);
        self.store_cell(Cell::BUDGET, left);
    }
}
