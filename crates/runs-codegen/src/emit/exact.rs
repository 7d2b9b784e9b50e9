//! Adding, subtracting and multiplying `int`s, each with the cheapest test for overflow that will do.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::{BinaryOp, FaultKind};

use super::function::Emitter;
use super::ranges::Range;

impl Emitter<'_, '_> {
    pub(super) fn exact(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (of_a, of_b) = (self.range(a), self.range(b));
        let (wrapped, unbounded) = match op {
            BinaryOp::Add => (self.ins().iadd(a, b), of_a.combine(of_b, |a, b| a + b)),
            BinaryOp::Subtract => (self.ins().isub(a, b), of_a.combine(of_b, |a, b| a - b)),
            _ => (self.ins().imul(a, b), of_a.combine(of_b, |a, b| a * b)),
        };
        if unbounded.is_within(Range::ALL) {
            return wrapped;
        }
        // Cranelift cannot branch on the processor's own flag, so a comparison is quicker.
        let (result, overflows) = match op {
            BinaryOp::Add if of_b.low >= 0 => (wrapped, self.are_swapped(a, wrapped)),
            BinaryOp::Add if of_b.high <= 0 => (wrapped, self.are_swapped(wrapped, a)),
            BinaryOp::Add if of_a.low >= 0 => (wrapped, self.are_swapped(b, wrapped)),
            BinaryOp::Add => self.ins().sadd_overflow(a, b),
            BinaryOp::Subtract if of_b.low >= 0 => (wrapped, self.are_swapped(wrapped, a)),
            BinaryOp::Subtract => self.ins().ssub_overflow(a, b),
            _ => self.ins().smul_overflow(a, b),
        };
        self.fault(overflows, FaultKind::Overflow);
        self.note_range(result, unbounded);
        result
    }

    /// Whether what should be the greater of two numbers has come out as the less.
    fn are_swapped(&mut self, less: Value, greater: Value) -> Value {
        self.ins().icmp(IntCC::SignedLessThan, greater, less)
    }
}
