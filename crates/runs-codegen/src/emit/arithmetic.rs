//! Arithmetic, bits and comparisons, on raw numbers in 64-bit registers. A fixed-point or ones'
//! complement number has at most 32 bits, so its products fit.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::{BinaryOp, CompareOp, FaultKind, UnaryOp};
use runs_value::{Bits, Encoding, Repr, Type};

use super::emitter::Emitter;
use super::encoding::mask;
use crate::analysis::range::{Fact, Range};

/// A `bool`, an enum or a string is an integer that is never negative.
pub(super) fn bits_of(ty: &Type) -> Bits {
    ty.repr().and_then(Repr::bits).unwrap_or(Bits::unsigned(32))
}

pub(super) fn is_uint64(bits: Bits) -> bool {
    bits == Bits::unsigned(64)
}

pub(super) fn is_float(ty: &Type) -> bool {
    ty.repr().is_some_and(Repr::is_float)
}

fn is_int(ty: &Type) -> bool {
    ty.repr() == Some(Repr::Int)
}

impl Emitter<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, a: Value, ty: &Type) -> Value {
        let bits = bits_of(ty);
        match op {
            UnaryOp::Not => self.ins().bxor_imm_s(a, 1),
            UnaryOp::Sqrt => self.ins().sqrt(a),
            UnaryOp::Floor => self.ins().floor(a),
            UnaryOp::Negate if is_float(ty) => self.ins().fneg(a),
            UnaryOp::Abs if is_float(ty) => self.ins().fabs(a),
            UnaryOp::FlipBits => {
                let flipped = self.ins().bnot(a);
                self.keep_low_bits(flipped, bits)
            }
            UnaryOp::Negate if bits.encoding == Encoding::OnesComplement => self.ins().bnot(a),
            UnaryOp::Negate => {
                let zero = self.int(0);
                self.binary(BinaryOp::Subtract, zero, ty, a, ty)
            }
            UnaryOp::Abs => {
                let (negated, zero) = (self.unary(UnaryOp::Negate, a, ty), self.int(0));
                let is_negative = self.compare(CompareOp::Less, a, ty, zero, ty);
                self.ins().select(is_negative, negated, a)
            }
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        a: Value,
        ty: &Type,
        b: Value,
        b_ty: &Type,
    ) -> Value {
        if !(is_int(ty) && is_int(b_ty)) {
            return self.binary_uncached(op, a, ty, b, b_ty);
        }
        // Common subexpression elimination. Cranelift would do it too, but too late to remove the
        // checks and the loads that depend on the result.
        self.ranges().computed(op, [a, b]).unwrap_or_else(|| {
            let result = self.binary_uncached(op, a, ty, b, b_ty);
            self.ranges.facts.push(Fact::Computed(op, [a, b], result));
            result
        })
    }

    fn binary_uncached(
        &mut self,
        op: BinaryOp,
        a: Value,
        ty: &Type,
        b: Value,
        b_ty: &Type,
    ) -> Value {
        match op {
            BinaryOp::Min | BinaryOp::Max => {
                let beats = if op == BinaryOp::Min { CompareOp::Less } else { CompareOp::Greater };
                let (a_range, b_range) = (self.range(a), self.range(b));
                if is_int(ty) && op == BinaryOp::Max && a_range.low >= b_range.high {
                    return a;
                }
                let b_wins = self.compare(beats, b, ty, a, ty);
                let chosen = self.ins().select(b_wins, b, a);
                if is_int(ty) {
                    let choose = if op == BinaryOp::Min { i128::min } else { i128::max };
                    self.ranges().set_range(chosen, a_range.combine(b_range, choose));
                }
                chosen
            }
            BinaryOp::Add if is_float(ty) => self.ins().fadd(a, b),
            BinaryOp::Subtract if is_float(ty) => self.ins().fsub(a, b),
            BinaryOp::Multiply if is_float(ty) => self.ins().fmul(a, b),
            BinaryOp::Divide if is_float(ty) => self.ins().fdiv(a, b),
            BinaryOp::BitAnd => self.ins().band(a, b),
            BinaryOp::BitOr => self.ins().bor(a, b),
            BinaryOp::BitXor => self.ins().bxor(a, b),
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::RotateRight => {
                let count = self.shift_count(b, bits_of(b_ty));
                self.shift(op, a, ty, count)
            }
            BinaryOp::Divide | BinaryOp::Remainder => self.divide(op, a, b, ty),
            _ if is_int(ty) => self.checked_arithmetic(op, a, b),
            _ => self.wrapping(op, a, b, bits_of(ty)),
        }
    }

    /// Returns an `i8` that is 0 or 1.
    pub(super) fn compare(
        &mut self,
        op: CompareOp,
        a: Value,
        a_ty: &Type,
        b: Value,
        b_ty: &Type,
    ) -> Value {
        let (float, signed) = match op {
            CompareOp::Equal => (FloatCC::Equal, IntCC::Equal),
            CompareOp::NotEqual => (FloatCC::NotEqual, IntCC::NotEqual),
            CompareOp::Less => (FloatCC::LessThan, IntCC::SignedLessThan),
            CompareOp::LessOrEqual => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
            CompareOp::Greater => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            CompareOp::GreaterOrEqual => {
                (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual)
            }
        };
        if is_float(a_ty) {
            return self.ins().fcmp(float, a, b);
        }
        let (a_bits, b_bits) = (bits_of(a_ty), bits_of(b_ty));
        let (a, b) = (self.units(a, a_bits), self.units(b, b_bits));
        let (unsigned, [if_a, if_b]) = match (is_uint64(a_bits), is_uint64(b_bits)) {
            (true, true) => return self.integer_compare(signed.unsigned(), a, b),
            (false, false) => return self.integer_compare(signed, a, b),
            (true, false) => (a, [1, 0]),
            (false, true) => (b, [0, 1]),
        };
        // A `uint64` with its top bit set is above every `int`.
        let has_top_bit = self.ins().icmp_imm_s(IntCC::SignedLessThan, unsigned, 0);
        let [if_a, if_b] = [if_a, if_b].map(|rank| self.ins().iconst(I8, rank));
        let (if_top_bit, plainly) =
            (self.ins().icmp(signed, if_a, if_b), self.ins().icmp(signed, a, b));
        self.ins().select(has_top_bit, if_top_bit, plainly)
    }

    fn integer_compare(&mut self, cond: IntCC, a: Value, b: Value) -> Value {
        match self.ranges().fold_comparison(cond, a, b) {
            Some(holds) => self.ins().iconst(I8, i64::from(holds)),
            None => self.ins().icmp(cond, a, b),
        }
    }

    fn wrapping(&mut self, op: BinaryOp, a: Value, b: Value, bits: Bits) -> Value {
        // A chain of operations whose low bits depend on low bits alone wraps once, at its end.
        let is_modular = bits.encoding != Encoding::OnesComplement
            && (op != BinaryOp::Multiply || bits.fraction_bits == 0);
        let any = Range::of(&Type::number(Repr::Bits(bits)));
        let [a, b] = [a, b].map(|raw| match is_modular && self.range(raw) == any {
            true => self.before_wrapping(raw, bits.width),
            false => self.units(raw, bits),
        });
        let units = match op {
            BinaryOp::Add => self.ins().iadd(a, b),
            BinaryOp::Subtract => self.ins().isub(a, b),
            _ => {
                let product = self.ins().imul(a, b);
                self.ins().sshr_imm_s(product, i64::from(bits.fraction_bits))
            }
        };
        self.wrap(units, bits, op != BinaryOp::Multiply)
    }

    fn divide(&mut self, op: BinaryOp, a: Value, b: Value, ty: &Type) -> Value {
        let bits = bits_of(ty);
        let is_positive_divisor = self.range(b).low > 0;
        let (a, b) = (self.units(a, bits), self.units(b, bits));
        if !is_positive_divisor {
            let is_zero = self.ins().icmp_imm_s(IntCC::Equal, b, 0);
            self.fault(is_zero, FaultKind::DivisionByZero);
        }
        let scaled = self.ins().ishl_imm_s(a, i64::from(bits.fraction_bits));
        let dividends = self.range(a);
        let is_non_negative = is_positive_divisor && dividends.is_within(Range::NON_NEGATIVE);
        let units = match (op, bits.encoding) {
            // This is how an index wraps around.
            (BinaryOp::Remainder, _)
                if is_non_negative
                    && dividends.high < 2 * self.range(b).low
                    && self.as_constant(b).is_none_or(|divisor| divisor.count_ones() > 1) =>
            {
                let is_past = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, a, b);
                let wrapped = self.ins().isub(a, b);
                let remainder = self.ins().select(is_past, wrapped, a);
                let high = self.range(b).high - 1;
                self.ranges().set_range(remainder, Range { low: 0, high });
                remainder
            }
            (BinaryOp::Remainder, _) if is_non_negative => self.ins().urem(a, b),
            (BinaryOp::Remainder, Encoding::Unsigned) => self.ins().urem(a, b),
            (BinaryOp::Remainder, _) => self.ins().srem(a, b),
            (_, Encoding::Unsigned) => self.ins().udiv(scaled, b),
            _ if is_non_negative => self.ins().udiv(scaled, b),
            _ if is_positive_divisor || bits.width + bits.fraction_bits < 64 => {
                self.ins().sdiv(scaled, b)
            }
            _ => {
                // The lowest number over -1 would trap. Over 1, it gives the wrapped answer.
                let is_lowest = self.ins().icmp_imm_s(IntCC::Equal, scaled, i64::MIN);
                let is_minus_one = self.ins().icmp_imm_s(IntCC::Equal, b, -1);
                let overflows = self.ins().band(is_lowest, is_minus_one);
                if is_int(ty) {
                    self.fault(overflows, FaultKind::Overflow);
                }
                let one = self.int(1);
                let divisor = self.ins().select(overflows, one, b);
                self.ins().sdiv(scaled, divisor)
            }
        };
        self.wrap(units, bits, bits.fraction_bits == 0)
    }

    fn shift_count(&mut self, raw: Value, bits: Bits) -> Value {
        let count = self.units(raw, bits);
        if bits.encoding != Encoding::Unsigned && self.range(raw).low < 0 {
            let is_negative = self.ins().icmp_imm_s(IntCC::SignedLessThan, count, 0);
            self.fault(is_negative, FaultKind::NegativeShift);
        }
        count
    }

    /// The machine takes a count modulo 64, so a larger count needs a `select`.
    fn shift(&mut self, op: BinaryOp, a: Value, ty: &Type, count: Value) -> Value {
        let bits = bits_of(ty);
        let (zero, most) = (self.int(0), self.int(63));
        let is_past = (!self.range(count).is_within(Range::new(0, 63)))
            .then(|| self.ins().icmp(IntCC::UnsignedGreaterThan, count, most));
        let or_if_past = |this: &mut Self, value, instead| {
            is_past.map_or(value, |is_past| this.ins().select(is_past, instead, value))
        };
        let capped = or_if_past(self, count, most);
        match op {
            BinaryOp::ShiftRight if bits.encoding != Encoding::Unsigned => {
                self.ins().sshr(a, capped)
            }
            BinaryOp::ShiftRight => {
                let shifted = self.ins().ushr(a, count);
                or_if_past(self, shifted, zero)
            }
            BinaryOp::ShiftLeft => {
                let shifted = self.ins().ishl(a, count);
                let shifted = or_if_past(self, shifted, zero);
                let is_exact = is_past.is_none() && self.range(shifted) != Range::ALL;
                if is_int(ty) && !is_exact {
                    let restored = self.ins().sshr(shifted, capped);
                    let loses_bits = self.ins().icmp(IntCC::NotEqual, restored, a);
                    self.fault(loses_bits, FaultKind::Overflow);
                }
                self.keep_low_bits(shifted, bits)
            }
            _ if bits.width == 64 => self.ins().rotr(a, count),
            _ => {
                let pattern = self.ins().band_imm_s(a, mask(bits));
                let above = self.ins().ishl_imm_s(pattern, i64::from(bits.width));
                let twice = self.ins().bor(above, pattern);
                let count = self.ins().urem_imm_s(count, i64::from(bits.width));
                let rotated = self.ins().ushr(twice, count);
                self.keep_low_bits(rotated, bits)
            }
        }
    }
}
