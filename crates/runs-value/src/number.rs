//! Number types, and what their bits stand for.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::DeclName;

/// A number type. Two game-defined numbers are the same type only if they are one declaration.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Number {
    pub repr: Repr,
    pub declared: Option<Arc<DeclName>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Repr {
    /// Exact: a result outside 64 bits is a fault.
    Int,
    /// A sized integer or a fixed-point number. These wrap.
    Bits(Bits),
    Float64,
    Float32,
}

/// The format of a sized integer or a fixed-point number.
///
/// Such a number is held *raw*: its bits in an `i64`, with the sign bit copied upwards unless the
/// type is unsigned. So -0 in ones' complement is held as -1. The integer that the bits stand for
/// is the number's *units*, and its value is `units / 2^fraction_bits`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bits {
    pub width: u32,
    pub encoding: Encoding,
    pub fraction_bits: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Encoding {
    Unsigned,
    TwosComplement,
    OnesComplement,
}

impl Repr {
    pub fn is_integer(self) -> bool {
        matches!(self, Repr::Int | Repr::Bits(Bits { fraction_bits: 0, .. }))
    }

    pub fn is_fixed(self) -> bool {
        matches!(self, Repr::Bits(bits) if bits.fraction_bits > 0)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Repr::Float64 | Repr::Float32)
    }

    /// How an integer or fixed-point number is held. An `int` is held as an `int64` is.
    pub fn bits(self) -> Option<Bits> {
        match self {
            Repr::Int => Some(Bits::signed(64)),
            Repr::Bits(bits) => Some(bits),
            Repr::Float64 | Repr::Float32 => None,
        }
    }
}

impl Bits {
    pub const FIXED16: Bits = Bits { fraction_bits: 16, ..Bits::signed(32) };

    pub const fn signed(width: u32) -> Bits {
        Bits { width, encoding: Encoding::TwosComplement, fraction_bits: 0 }
    }

    pub const fn unsigned(width: u32) -> Bits {
        Bits { width, encoding: Encoding::Unsigned, fraction_bits: 0 }
    }

    /// The units that this format can hold.
    pub fn range(self) -> RangeInclusive<i128> {
        let half = 1_i128 << (self.width - 1);
        match self.encoding {
            Encoding::Unsigned => 0..=2 * half - 1,
            Encoding::TwosComplement => -half..=half - 1,
            Encoding::OnesComplement => 1 - half..=half - 1,
        }
    }

    /// The units that `raw` stands for. Both zeros of ones' complement give 0.
    pub fn units(self, raw: i64) -> i128 {
        match self.encoding {
            Encoding::Unsigned => (raw as u64).into(),
            Encoding::TwosComplement => raw.into(),
            Encoding::OnesComplement => i128::from(raw) + i128::from(raw < 0),
        }
    }

    /// The raw number whose bits are the low `width` bits of `pattern`.
    pub fn from_pattern(self, pattern: u64) -> i64 {
        let spare = 64 - self.width;
        match self.encoding {
            Encoding::Unsigned => (pattern << spare >> spare) as i64,
            _ => (pattern << spare) as i64 >> spare,
        }
    }

    /// The raw result of arithmetic that came to `units`. It is never -0.
    pub fn wrap(self, units: i128) -> i64 {
        match self.encoding {
            Encoding::OnesComplement => {
                self.from_pattern(units.rem_euclid((1 << self.width) - 1) as u64)
            }
            _ => self.from_pattern(units as u64),
        }
    }

    /// The raw result of converting an integer to this sized integer type. It differs from
    /// [`Bits::wrap`] in ones' complement, where an integer that is a bit pattern is taken as one.
    pub fn from_integer(self, integer: i128) -> i64 {
        if (0..1 << self.width).contains(&integer) {
            self.from_pattern(integer as u64)
        } else {
            self.wrap(integer)
        }
    }

    /// The raw number nearest to `value`, ties to even, unless that is NaN or out of range.
    pub fn nearest(self, value: f64) -> Option<i64> {
        let units = (value * self.scale()).round_ties_even();
        (units.is_finite() && self.range().contains(&(units as i128)))
            .then(|| self.wrap(units as i128))
    }

    /// How many units make 1.
    pub fn scale(self) -> f64 {
        (1_u64 << self.fraction_bits) as f64
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.declared, self.repr) {
            (Some(name), _) => name.fmt(f),
            (None, Repr::Int) => f.write_str("int"),
            (None, Repr::Float64) => f.write_str("float"),
            (None, Repr::Float32) => f.write_str("float32"),
            (None, Repr::Bits(bits)) => match (bits.encoding, bits.fraction_bits) {
                (Encoding::Unsigned, _) => write!(f, "uint{}", bits.width),
                (_, 0) => write!(f, "int{}", bits.width),
                (_, fraction_bits) => write!(f, "fixed{fraction_bits}"),
            },
        }
    }
}
