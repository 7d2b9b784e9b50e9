//! Checked addition, subtraction and multiplication of `int`s. Range analysis removes the overflow
//! check, or picks a cheaper one.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::{BinaryOp, FaultKind};

use super::emitter::Emitter;
use crate::analysis::range::{Fact, Range};

impl Emitter<'_, '_> {
    pub(super) fn checked_arithmetic(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (a_range, b_range) = (self.range(a), self.range(b));
        let (wrapped, unbounded) = match op {
            BinaryOp::Add => (self.ins().iadd(a, b), a_range.combine(b_range, |a, b| a + b)),
            BinaryOp::Subtract => (self.ins().isub(a, b), a_range.combine(b_range, |a, b| a - b)),
            _ => (self.ins().imul(a, b), a_range.combine(b_range, |a, b| a * b)),
        };
        if unbounded.is_within(Range::ALL) {
            // This is how the last index of a list is found.
            let is_smaller = op == BinaryOp::Subtract && b_range.low > 0;
            self.ranges.facts.extend(is_smaller.then_some(Fact::Less(wrapped, a)));
            return wrapped;
        }
        // Cranelift cannot branch on the processor's own flag, so a comparison is quicker.
        let (result, overflows) = match op {
            BinaryOp::Add if b_range.low >= 0 => (wrapped, self.are_swapped(a, wrapped)),
            BinaryOp::Add if b_range.high <= 0 => (wrapped, self.are_swapped(wrapped, a)),
            BinaryOp::Add if a_range.low >= 0 => (wrapped, self.are_swapped(b, wrapped)),
            BinaryOp::Add => self.ins().sadd_overflow(a, b),
            BinaryOp::Subtract if b_range.low >= 0 => (wrapped, self.are_swapped(wrapped, a)),
            BinaryOp::Subtract => self.ins().ssub_overflow(a, b),
            _ => self.ins().smul_overflow(a, b),
        };
        self.fault(overflows, FaultKind::Overflow);
        self.ranges().set_range(result, unbounded);
        result
    }

    /// Whether two numbers are out of order, which shows that one has wrapped.
    fn are_swapped(&mut self, less: Value, greater: Value) -> Value {
        self.ins().icmp(IntCC::SignedLessThan, greater, less)
    }
}
