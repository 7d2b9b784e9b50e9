//! Conversions between numbers and enums, to the keys that a dispatch sorts, and to and from the
//! words of a tagged union.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use runs_ir::FaultKind;
use runs_value::{Bits, Encoding, Repr, Type};

use super::arithmetic::{bits_of, is_float, is_uint64};
use super::emitter::Emitter;
use super::encoding::mask;
use super::memory::is_signed;
use crate::analysis::range::{Fact, Range};
use crate::clif::register_type;

impl Emitter<'_, '_> {
    pub(super) fn cast(&mut self, value: Value, from: &Type, to: &Type) -> Value {
        if from == to {
            return value;
        }
        if let Some(real) = self.widen_to_f64(value, from) {
            return match register_type(to) {
                F64 => real,
                F32 => self.ins().fdemote(F32, real),
                _ => self.round(real, bits_of(to)),
            };
        }
        let (integer, is_unsigned) = (self.units(value, bits_of(from)), is_uint64(bits_of(from)));
        // This is a fact and not the value's range, since the payload of `none` may be anything.
        self.ranges.facts.extend(positions(from).map(|all| Fact::Within(integer, all)));
        if let Some(all) = positions(to) {
            if !self.range(integer).is_within(all) {
                let is_outside =
                    self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, integer, all.high as i64);
                self.fault(is_outside, FaultKind::BadConversion);
            }
            return integer;
        }
        match to.repr().expect("a cast is to a number") {
            Repr::Bits(bits) => self.wrap_integer(integer, is_unsigned, bits),
            Repr::Int if is_unsigned => {
                if self.range(integer).low < 0 {
                    let has_top_bit = self.ins().icmp_imm_s(IntCC::SignedLessThan, integer, 0);
                    self.fault(has_top_bit, FaultKind::BadConversion);
                }
                integer
            }
            Repr::Int => integer,
            _ if is_unsigned => self.ins().fcvt_from_uint(register_type(to), integer),
            _ => self.ins().fcvt_from_sint(register_type(to), integer),
        }
    }

    /// An unsigned word that is lower for what is to be visited sooner.
    pub(super) fn sort_key(&mut self, value: Value, ty: &Type, descending: bool) -> Value {
        let direction = if descending { -1 } else { 0 };
        let Some(real) = is_float(ty).then(|| self.widen_to_f64(value, ty)).flatten() else {
            let units = self.units(value, bits_of(ty));
            let sign = if is_uint64(bits_of(ty)) { 0 } else { i64::MIN };
            return self.ins().bxor_imm_s(units, sign ^ direction);
        };
        // Sign and magnitude become two's complement, where the two zeros are one.
        let pattern = self.ins().bitcast(I64, MemFlagsData::new(), real);
        let sign = self.ins().sshr_imm_s(pattern, 63);
        let magnitude = self.ins().band_imm_s(pattern, i64::MAX);
        let flipped = self.ins().bxor(magnitude, sign);
        let signed = self.ins().isub(flipped, sign);
        let key = self.ins().bxor_imm_s(signed, i64::MIN ^ direction);
        let (is_nan, last) = (self.ins().fcmp(FloatCC::Unordered, real, real), self.int(-1));
        self.ins().select(is_nan, last, key)
    }

    /// The scalar of that type at an offset in a word. Its bits are as a load would give them.
    pub(super) fn extract(&mut self, word: Value, offset: u64, ty: &Type) -> Value {
        if self.cursor.func.dfg.value_type(word) != I64 {
            return word;
        }
        let shifted =
            if offset == 0 { word } else { self.ins().ushr_imm_s(word, 8 * offset as i64) };
        let width = 8 * ty.layout().size as u32;
        match register_type(ty) {
            F64 => self.ins().bitcast(F64, MemFlagsData::new(), shifted),
            F32 => {
                let low = self.ins().ireduce(I32, shifted);
                self.ins().bitcast(F32, MemFlagsData::new(), low)
            }
            _ if is_signed(ty) => self.keep_low_bits(shifted, Bits::signed(width)),
            _ => self.keep_low_bits(shifted, Bits::unsigned(width)),
        }
    }

    /// An integer word with a scalar at an offset in it, and the rest of its bits from `old`.
    pub(super) fn insert(
        &mut self,
        old: Option<Value>,
        offset: u64,
        scalar: Value,
        ty: &Type,
    ) -> Value {
        let (bits, shift) = (Bits::unsigned(8 * ty.layout().size as u32), 8 * offset as i64);
        let pattern = match register_type(ty) {
            F64 => self.ins().bitcast(I64, MemFlagsData::new(), scalar),
            F32 => {
                let low = self.ins().bitcast(I32, MemFlagsData::new(), scalar);
                self.ins().uextend(I64, low)
            }
            _ if is_signed(ty) => self.keep_low_bits(scalar, bits),
            _ => scalar,
        };
        let Some(old) = old else { return pattern };
        let others = self.ins().band_imm_s(old, !(mask(bits) << shift));
        let shifted = self.ins().ishl_imm_s(pattern, shift);
        self.ins().bor(others, shifted)
    }

    /// A float or a fixed-point number as a binary64, which holds it exactly.
    fn widen_to_f64(&mut self, value: Value, ty: &Type) -> Option<Value> {
        match ty.repr()? {
            Repr::Float64 => Some(value),
            Repr::Float32 => Some(self.ins().fpromote(F64, value)),
            Repr::Bits(bits) if bits.fraction_bits > 0 => {
                let units = self.units(value, bits);
                let units = self.ins().fcvt_from_sint(F64, units);
                let step = self.ins().f64const(1.0 / bits.scale());
                Some(self.ins().fmul(units, step))
            }
            Repr::Int | Repr::Bits(_) => None,
        }
    }

    /// To an integer toward zero, or to the nearest fixed-point number.
    fn round(&mut self, real: Value, bits: Bits) -> Value {
        let units = if bits.fraction_bits == 0 {
            real
        } else {
            let scale = self.ins().f64const(bits.scale());
            let scaled = self.ins().fmul(real, scale);
            self.ins().nearest(scaled)
        };
        // The nearest floats that are outside, once their fractions are cut off.
        let (lowest, highest) = bits.range().into_inner();
        let below = ((lowest - 1) as f64).min((lowest as f64).next_down());
        for (cond, end) in [
            (FloatCC::UnorderedOrLessThanOrEqual, below),
            (FloatCC::UnorderedOrGreaterThanOrEqual, (highest + 1) as f64),
        ] {
            let end = self.ins().f64const(end);
            let is_outside = self.ins().fcmp(cond, units, end);
            self.fault(is_outside, FaultKind::BadConversion);
        }
        if is_uint64(bits) {
            return self.ins().fcvt_to_uint_sat(I64, units);
        }
        let units = self.ins().fcvt_to_sint_sat(I64, units);
        self.encode(units, bits)
    }

    /// `is_unsigned` says that the integer is a `uint64`.
    fn wrap_integer(&mut self, integer: Value, is_unsigned: bool, bits: Bits) -> Value {
        let fraction_bits = i64::from(bits.fraction_bits);
        if bits.encoding != Encoding::OnesComplement {
            let units = self.ins().ishl_imm_s(integer, fraction_bits);
            return self.keep_low_bits(units, bits);
        }
        let wrapped = if is_unsigned {
            self.ins().urem_imm_s(integer, mask(bits))
        } else {
            let near = self.ins().srem_imm_s(integer, mask(bits));
            self.ones_pattern(near, bits)
        };
        let pattern = if fraction_bits == 0 {
            // Wrapping leaves every bit pattern as it is, except for that of -0.
            let is_negative_zero = self.ins().icmp_imm_s(IntCC::Equal, integer, mask(bits));
            self.ins().select(is_negative_zero, integer, wrapped)
        } else {
            let units = self.ins().ishl_imm_s(wrapped, fraction_bits);
            self.ins().urem_imm_s(units, mask(bits))
        };
        self.keep_low_bits(pattern, bits)
    }
}

/// The positions of the members, if this is an enum.
fn positions(ty: &Type) -> Option<Range> {
    ty.as_enum().map(|enumeration| Range::new(0, enumeration.members.len() as i64 - 1))
}
