//! Arithmetic, bits and casts. Integers are worked out exactly, in 128 bits, and then made to fit.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Sub};

use runs_ir::{BinaryOp, FaultKind, UnaryOp};
use runs_value::{Bits, Encoding, Repr, Type, Value};

/// The integer that a value stands for, or for fixed point its count of the smallest step.
pub(crate) fn units(value: &Value, ty: &Type) -> i128 {
    match *value {
        Value::Bool(b) => b.into(),
        Value::Member(position) | Value::Tagged(position, _) => position.into(),
        Value::Int(raw) => bits(ty).units(raw),
        _ => panic!("{value:?} is not an integer"),
    }
}

/// `None` if either is NaN.
pub(crate) fn compare(a: &Value, a_ty: &Type, b: &Value, b_ty: &Type) -> Option<Ordering> {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Float32(a), Value::Float32(b)) => a.partial_cmp(b),
        _ => Some(units(a, a_ty).cmp(&units(b, b_ty))),
    }
}

pub(crate) fn unary(op: UnaryOp, value: &Value, ty: &Type) -> Result<Value, FaultKind> {
    let bits = bits(ty);
    Ok(match (op, value) {
        (UnaryOp::Negate, Value::Float(x)) => Value::Float(-x),
        (UnaryOp::Abs, Value::Float(x)) => Value::Float(x.abs()),
        (UnaryOp::Sqrt, Value::Float(x)) => Value::Float(x.sqrt()),
        (UnaryOp::Floor, Value::Float(x)) => Value::Float(x.floor()),
        (UnaryOp::Negate, Value::Float32(x)) => Value::Float32(-x),
        (UnaryOp::Abs, Value::Float32(x)) => Value::Float32(x.abs()),
        (UnaryOp::Sqrt, Value::Float32(x)) => Value::Float32(x.sqrt()),
        (UnaryOp::Floor, Value::Float32(x)) => Value::Float32(x.floor()),
        (UnaryOp::FlipBits, Value::Int(raw)) => Value::Int(bits.from_pattern(!raw as u64)),
        (UnaryOp::Negate, _) if bits.encoding == Encoding::OnesComplement => {
            unary(UnaryOp::FlipBits, value, ty)?
        }
        (UnaryOp::Negate, _) => check_or_wrap(-units(value, ty), ty)?,
        (UnaryOp::Abs, _) if units(value, ty) < 0 => unary(UnaryOp::Negate, value, ty)?,
        (UnaryOp::Abs, _) => value.clone(),
        _ => panic!("a `{ty}` has no {op:?}"),
    })
}

pub(crate) fn binary(
    op: BinaryOp,
    a: &Value,
    ty: &Type,
    b: &Value,
    b_ty: &Type,
) -> Result<Value, FaultKind> {
    let b_if = |order| if compare(b, ty, a, ty) == Some(order) { b } else { a }.clone();
    match (op, a, b) {
        (BinaryOp::Min, ..) => Ok(b_if(Ordering::Less)),
        (BinaryOp::Max, ..) => Ok(b_if(Ordering::Greater)),
        (_, Value::Float(a), Value::Float(b)) => Ok(Value::Float(float(op, *a, *b))),
        (_, Value::Float32(a), Value::Float32(b)) => Ok(Value::Float32(float(op, *a, *b))),
        (BinaryOp::BitAnd, Value::Int(a), Value::Int(b)) => Ok(Value::Int(a & b)),
        (BinaryOp::BitOr, Value::Int(a), Value::Int(b)) => Ok(Value::Int(a | b)),
        (BinaryOp::BitXor, Value::Int(a), Value::Int(b)) => Ok(Value::Int(a ^ b)),
        (
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::RotateRight,
            Value::Int(raw),
            _,
        ) => shift(op, *raw, ty, units(b, b_ty)),
        _ => check_or_wrap(exact(op, units(a, ty), units(b, ty), bits(ty).fraction_bits)?, ty),
    }
}

pub(crate) fn cast(value: &Value, from: &Type, to: &Type) -> Result<Value, FaultKind> {
    if from == to {
        return Ok(value.clone());
    }
    if let Type::Enum(enumeration) = to {
        let position = u32::try_from(units(value, from)).ok();
        let position = position.filter(|&it| (it as usize) < enumeration.members.len());
        return position.map(Value::Member).ok_or(FaultKind::BadConversion);
    }
    let (repr, bits) = (to.repr().expect("a cast is to a number"), bits(to));
    let in_range = |units: i128| bits.range().contains(&units).then(|| bits.wrap(units));
    // Every float and fixed-point number is exactly a binary64.
    let real = match value {
        Value::Float(x) => Some(*x),
        Value::Float32(x) => Some((*x).into()),
        _ => (from.repr().is_some_and(Repr::is_fixed))
            .then(|| units(value, from) as f64 / self::bits(from).scale()),
    };
    let raw = match (real, repr) {
        (Some(x), Repr::Float64) => return Ok(Value::Float(x)),
        (Some(x), Repr::Float32) => return Ok(Value::Float32(x as f32)),
        (None, Repr::Float64) => return Ok(Value::Float(units(value, from) as f64)),
        (None, Repr::Float32) => return Ok(Value::Float32(units(value, from) as f32)),
        (Some(x), _) if repr.is_fixed() => bits.nearest(x),
        (Some(x), _) => in_range(x as i128).filter(|_| !x.is_nan()),
        (None, Repr::Int) => in_range(units(value, from)),
        (None, _) if repr.is_fixed() => Some(bits.wrap(units(value, from) << bits.fraction_bits)),
        (None, _) => Some(bits.from_integer(units(value, from))),
    };
    raw.map(Value::Int).ok_or(FaultKind::BadConversion)
}

fn float<F>(op: BinaryOp, a: F, b: F) -> F
where
    F: Add<Output = F> + Sub<Output = F> + Mul<Output = F> + Div<Output = F>,
{
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ => panic!("a float has no {op:?}"),
    }
}

fn exact(op: BinaryOp, a: i128, b: i128, fraction_bits: u32) -> Result<i128, FaultKind> {
    match op {
        BinaryOp::Add => Ok(a + b),
        BinaryOp::Subtract => Ok(a - b),
        // Only two `uint64`s can pass 127 bits, and they wrap anyway.
        BinaryOp::Multiply => Ok(a.wrapping_mul(b) >> fraction_bits),
        BinaryOp::Divide => (a << fraction_bits).checked_div(b).ok_or(FaultKind::DivisionByZero),
        BinaryOp::Remainder => a.checked_rem(b).ok_or(FaultKind::DivisionByZero),
        _ => unreachable!("{op:?} is not arithmetic"),
    }
}

fn shift(op: BinaryOp, raw: i64, ty: &Type, count: i128) -> Result<Value, FaultKind> {
    if count < 0 {
        return Err(FaultKind::NegativeShift);
    }
    let bits = bits(ty);
    let unsigned = Bits::unsigned(bits.width);
    let pattern = unsigned.units(unsigned.from_pattern(raw as u64));
    let signed = if bits.encoding == Encoding::Unsigned { pattern } else { raw.into() };
    let shifted = match op {
        BinaryOp::ShiftLeft if ty.repr() == Some(Repr::Int) => {
            return check_or_wrap(signed << count.min(64), ty);
        }
        BinaryOp::ShiftLeft => signed << count.min(64),
        BinaryOp::ShiftRight => signed >> count.min(64),
        _ => {
            let width = i128::from(bits.width);
            pattern >> (count % width) | pattern << (width - count % width)
        }
    };
    Ok(Value::Int(bits.from_pattern(shifted as u64)))
}

/// An `int` must hold the result, and any other type wraps it.
fn check_or_wrap(units: i128, ty: &Type) -> Result<Value, FaultKind> {
    match ty.repr() {
        Some(Repr::Int) => units.try_into().map(Value::Int).map_err(|_| FaultKind::Overflow),
        _ => Ok(Value::Int(bits(ty).wrap(units))),
    }
}

fn bits(ty: &Type) -> Bits {
    ty.repr().and_then(Repr::bits).unwrap_or(Bits::signed(64))
}
