//! Taking rounds and calls from the budget, as [`runs_ir::budget`] says.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::FaultKind;
use runs_ir::budget::INSTALMENT;
use runs_native::Cell;

use super::function::Emitter;
use super::ranges::Range;

/// The low bits of a count of rounds, which say how far it is past an instalment.
const SINCE_INSTALMENT: i64 = INSTALMENT as i64 - 1;

impl Emitter<'_, '_> {
    /// Pays for some rounds, unless there are no more than `free`.
    pub(super) fn charge(&mut self, rounds: Value, free: u64) {
        let (range, free) = (self.range(rounds), free as i64);
        if range.is_within(Range::new(0, free)) {
            return;
        }
        if free == 0 || range.low > free.into() {
            return self.spend(rounds);
        }
        let is_long = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, rounds, free);
        let nothing = self.int(0);
        let due = self.ins().select(is_long, rounds, nothing);
        self.spend(due);
    }

    /// Pays an instalment, if the round with this index begins one.
    pub(super) fn charge_instalment(&mut self, index: Value) {
        if self.range(index).is_within(Range::new(0, SINCE_INSTALMENT - 1)) {
            return;
        }
        let (number, mask) = (self.ins().iadd_imm_s(index, 1), self.int(SINCE_INSTALMENT));
        let since = self.ins().band(number, mask);
        let ([paid, due], facts) = (self.fork(since), self.ranges.facts.len());
        self.start(due);
        self.cursor.func.layout.set_cold(due);
        let instalment = self.int(INSTALMENT as i64);
        self.spend(instalment);
        let rest = self.cursor.current_block().expect("there is always one");
        self.cursor.func.layout.set_cold(rest);
        self.jump(paid, &[]);
        self.start(paid);
        self.ranges.facts.truncate(facts);
    }

    /// Pays the [`balance`](runs_ir::budget::balance) of a loop.
    pub(super) fn charge_balance(&mut self, finished: Value, count: Value, free: u64) {
        let counts = self.range(count);
        if counts.is_within(Range::new(0, free as i64)) {
            return;
        }
        if counts.is_within(Range::new(0, SINCE_INSTALMENT)) {
            return self.charge(finished, free);
        }
        let (next, mask) = (self.ins().iadd_imm_s(finished, 1), self.int(!SINCE_INSTALMENT));
        let begun = self.ins().umin(next, count);
        let paid = self.ins().band(begun, mask);
        let paid = self.ins().umin(paid, finished);
        let balance = self.ins().isub(finished, paid);
        self.charge(balance, free);
    }

    fn spend(&mut self, rounds: Value) {
        let left = self.load_cell(Cell::BUDGET, I64);
        let is_spent = self.ins().icmp(IntCC::UnsignedLessThan, left, rounds);
        self.fault(is_spent, FaultKind::Budget);
        let left = self.ins().isub(left, rounds);
        self.store_cell(Cell::BUDGET, left);
    }
}
