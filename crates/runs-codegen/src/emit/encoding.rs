//! Wraps a number in a 64-bit register to the width and the encoding of its type.

use cranelift_codegen::ir::{self, InstBuilder, Opcode, Value};
use runs_value::{Bits, Encoding, Repr, Type};

use super::emitter::Emitter;
use crate::analysis::range::Range;

/// All the bits of a format, which in ones' complement is also the modulus.
pub(super) fn mask(bits: Bits) -> i64 {
    (u64::MAX >> (64 - bits.width)) as i64
}

impl Emitter<'_, '_> {
    /// As [`Bits::units`].
    pub(super) fn units(&mut self, raw: Value, bits: Bits) -> Value {
        if bits.encoding != Encoding::OnesComplement {
            return raw;
        }
        let sign = self.ins().ushr_imm_s(raw, 63);
        self.ins().iadd(raw, sign)
    }

    /// The raw number for units that are in range.
    pub(super) fn encode(&mut self, units: Value, bits: Bits) -> Value {
        if bits.encoding != Encoding::OnesComplement {
            return units;
        }
        let sign = self.ins().ushr_imm_s(units, 63);
        self.ins().isub(units, sign)
    }

    /// As [`Bits::from_pattern`].
    pub(super) fn keep_low_bits(&mut self, pattern: Value, bits: Bits) -> Value {
        match (bits.width, bits.encoding) {
            _ if self.range(pattern).is_within(Range::of(&Type::number(Repr::Bits(bits)))) => {
                pattern
            }
            (_, Encoding::Unsigned) => self.ins().band_imm_s(pattern, mask(bits)),
            (width @ (8 | 16 | 32), _) => {
                let narrow = ir::Type::int(width as u16).expect("there is such a type");
                let low = self.ins().ireduce(narrow, pattern);
                self.ins().sextend(ir::types::I64, low)
            }
            (width, _) => {
                let high = self.ins().ishl_imm_s(pattern, i64::from(64 - width));
                self.ins().sshr_imm_s(high, i64::from(64 - width))
            }
        }
    }

    /// A value with the same low bits. It skips the wrapping that `keep_low_bits` added, if there
    /// is any.
    pub(super) fn before_wrapping(&self, value: Value, width: u32) -> Value {
        let dfg = &self.cursor.func.dfg;
        let operands = |value, opcode| {
            let inst = dfg.value_def(value).inst()?;
            (dfg.insts[inst].opcode() == opcode).then(|| dfg.inst_args(inst))
        };
        if let Some(&[pattern, mask]) = operands(value, Opcode::Band)
            && self.as_constant(mask).is_some_and(|mask| mask.trailing_ones() >= width)
        {
            pattern
        } else if let Some(&[low]) = operands(value, Opcode::Sextend)
            && let Some(&[pattern]) = operands(low, Opcode::Ireduce)
            && dfg.value_type(low).bits() >= width
        {
            pattern
        } else {
            value
        }
    }

    /// The bits in ones' complement, never those of -0, for units that are nearer to zero than the
    /// modulus is.
    pub(super) fn ones_pattern(&mut self, units: Value, bits: Bits) -> Value {
        let sign = self.ins().sshr_imm_s(units, 63);
        let modulus_if_negative = self.ins().band_imm_s(sign, mask(bits));
        self.ins().iadd(units, modulus_if_negative)
    }

    /// As [`Bits::wrap`]. `is_near` says that the units are nearer to zero than `2^width - 1`.
    pub(super) fn wrap(&mut self, mut units: Value, bits: Bits, is_near: bool) -> Value {
        if bits.encoding == Encoding::OnesComplement {
            if !is_near {
                units = self.ins().srem_imm_s(units, mask(bits));
            }
            units = self.ones_pattern(units, bits);
        }
        self.keep_low_bits(units, bits)
    }
}
