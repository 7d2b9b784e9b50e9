//! Reads JSON numbers from their decimal text, exactly, with no detour through a float.

use num_bigint::BigUint;
use runs_text::truncate;

use super::Error;
use crate::display::float_name;
use crate::{Bits, Encoding, Repr, Type, Value};

/// A number that JSON can hold only as a string.
pub(super) fn named_number(repr: Repr, name: &str) -> Option<Value> {
    let mut floats = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter();
    let float = floats.find(|&x| float_name(x) == Some(name));
    match repr {
        Repr::Float64 => float.map(Value::Float),
        Repr::Float32 => float.map(|x| Value::Float32(x as f32)),
        Repr::Bits(Bits { encoding: Encoding::OnesComplement, .. }) if name == "-0" => {
            Some(Value::Int(-1))
        }
        Repr::Int | Repr::Bits(_) => None,
    }
}

pub(super) fn read_number(ty: &Type, repr: Repr, text: &str) -> Result<Value, Error> {
    let refuse = |why: String| Error::new(format!("{} {why}", truncate(text.into())));
    let Some(bits) = repr.bits() else {
        let value = match repr {
            Repr::Float32 => text.parse().ok().filter(|x: &f32| x.is_finite()).map(Value::Float32),
            _ => text.parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float),
        };
        return value.ok_or_else(|| refuse(format!("is out of range for `{ty}`")));
    };
    match nearest_units(text, bits.fraction_bits) {
        Some((_, false)) if repr.is_integer() => {
            Err(refuse(format!("is not a whole number, which `{ty}` needs")))
        }
        Some((units, _)) if bits.range().contains(&units) => Ok(Value::Int(bits.wrap(units))),
        _ => {
            let (low, high) = bits.range().into_inner();
            let [low, high] = [low, high].map(|units| bits.decimal(bits.wrap(units)));
            Err(refuse(format!("is out of range for `{ty}`, which holds {low} to {high}")))
        }
    }
}

/// A JSON number times `2^fraction_bits`, rounded to nearest even, and whether that is exact.
/// `None` if it is far too large for any type.
fn nearest_units(text: &str, fraction_bits: u32) -> Option<(i128, bool)> {
    /// No type holds this many digits before the point, or has a tie this far after it.
    const MAX_DIGITS: i64 = 40;

    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches(['-', '0']);
    let exponent = exponent.parse::<f64>().ok()?;
    let before_point = (exponent + digits.len() as f64 - fraction.len() as f64) as i64;
    let digits = digits.trim_end_matches('0');
    if digits.is_empty() || before_point < -MAX_DIGITS {
        return Some((0, digits.is_empty()));
    }
    if before_point > MAX_DIGITS {
        return None;
    }
    // Of the digits past that, all that matters is whether there are any.
    let kept = (before_point + MAX_DIGITS) as usize;
    let (head, tail) = digits.split_at(kept.min(digits.len()));
    let scaled: BigUint = format!("{head:0<kept$}{}", u8::from(!tail.is_empty())).parse().ok()?;
    let (scaled, one) = (scaled << fraction_bits, BigUint::from(10_u8).pow(MAX_DIGITS as u32 + 1));
    let (floor, twice_rest) = (&scaled / &one, &scaled % &one * 2_u8);
    let up = twice_rest > one || (twice_rest == one && floor.bit(0));
    let units = i128::try_from(floor + u8::from(up)).ok()?;
    Some((if text.starts_with('-') { -units } else { units }, twice_rest == BigUint::ZERO))
}
