//! Lossless conversion between number types.

use runs_value::{Bits, Encoding, Repr, Value};

pub(crate) fn exactly(value: &Value, from: Repr, to: Repr) -> Option<Value> {
    match (value, from.bits()) {
        (Value::Float(x), _) => from_float(*x, to),
        (Value::Float32(x), _) => from_float((*x).into(), to),
        (Value::Int(raw), Some(bits)) => from_bits(*raw, bits, to),
        _ => unreachable!("the value is a number of that type"),
    }
}

fn from_float(x: f64, to: Repr) -> Option<Value> {
    match to.bits() {
        Some(bits) => {
            let raw = bits.nearest(x).filter(|_| (x * bits.scale()).fract() == 0.0)?;
            Some(Value::Int(raw))
        }
        None if to == Repr::Float64 => Some(Value::Float(x)),
        None => (x.is_nan() || f64::from(x as f32) == x).then_some(Value::Float32(x as f32)),
    }
}

fn from_bits(raw: i64, from: Bits, to: Repr) -> Option<Value> {
    let units = from.units(raw);
    let Some(to) = to.bits() else {
        let is_exact = units as f64 as i128 == units;
        return from_float(units as f64 / from.scale(), to).filter(|_| is_exact);
    };
    if units == 0 && [from.encoding, to.encoding] == [Encoding::OnesComplement; 2] {
        // -0 is a value of its own, and has one raw form in every width.
        return Some(Value::Int(raw));
    }
    let scaled = units << to.fraction_bits;
    let units = scaled >> from.fraction_bits;
    let is_exact = units << from.fraction_bits == scaled && to.range().contains(&units);
    is_exact.then(|| Value::Int(to.wrap(units)))
}
