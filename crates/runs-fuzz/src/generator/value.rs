//! Values of a given type, with the edges of each number among them.

use fastrand::Rng;
use runs_value::{Repr, Type, Value};

pub fn value(rng: &mut Rng, ty: &Type) -> Value {
    match ty {
        Type::Bool => Value::Bool(rng.bool()),
        Type::String | Type::Asset(_) => {
            Value::String(rng.choice(["", "a", "thé", "from the host"]).unwrap().into())
        }
        Type::Enum(enumeration) => Value::Member(rng.u32(..enumeration.members.len() as u32)),
        Type::Number(number) if rng.u32(..32) == 0 => rng.choice(edges(number.repr)).unwrap(),
        Type::Number(number) => match number.repr.bits() {
            Some(bits) => Value::Int(bits.from_pattern((rng.i64(..) >> rng.u32(..64)) as u64)),
            None => float(number.repr, f64::from(rng.i8(..)) / 10.0),
        },
        Type::Optional(inner) if rng.u32(..3) > 0 => value(rng, inner),
        Type::TaggedUnion(enumeration) => {
            let member = rng.u32(..enumeration.members.len() as u32);
            let fields = enumeration.fields(member as usize).fields();
            Value::tagged(member, fields.iter().map(|field| value(rng, &field.ty)).collect())
        }
        Type::Optional(_) | Type::Parameter(_) | Type::Never | Type::Unknown => Value::None,
        Type::List(list) => {
            let most = list.bound.capacity();
            let length = if list.bound.is_exact() { most } else { rng.u32(..=most.min(5)) };
            Value::list((0..length).map(|_| value(rng, &list.element)).collect())
        }
        Type::Record(record) => {
            Value::record(record.fields().iter().map(|field| value(rng, &field.ty)).collect())
        }
    }
}

/// The values at and around which arithmetic on a number changes its ways.
pub fn edges(repr: Repr) -> Vec<Value> {
    let Some(bits) = repr.bits() else {
        let powers = [2, 7, 8, 15, 17, 31, 32, 63, 64].map(|power| 2_f64.powi(power));
        let around = powers.into_iter().flat_map(|x| [x, x - 0.5, x + 1.0, x.next_down()]);
        let small = [0.0, 0.1, 0.5, 1.0, 2.5, 0.5 / 65536.0, 1.5 / 65536.0, 1e-40, 5e-324];
        let all = around.chain(small).chain([f64::MAX, f64::INFINITY, f64::NAN]);
        return all.flat_map(|x| [x, -x]).map(|x| float(repr, x)).collect();
    };
    let (width, one) = (i128::from(bits.width), 1 << bits.fraction_bits);
    let top = 1 << (width - 1);
    let patterns =
        [0, 1, 2, 3, 7, 63, 64, 262_143, width - 1, width, one, one * 3 / 2, top / 3, top - 1, top];
    // The last rounds one way to `float32` directly, and the other way through `float`.
    let all =
        patterns.into_iter().chain([u32::MAX.into(), 3_037_000_500, (1 << 60) + (1 << 36) + 1]);
    let mut raws: Vec<_> = all.flat_map(|x| [x, -x]).map(|x| bits.from_pattern(x as u64)).collect();
    raws.sort_unstable();
    raws.dedup();
    raws.into_iter().map(Value::Int).collect()
}

fn float(repr: Repr, x: f64) -> Value {
    if repr == Repr::Float32 { Value::Float32(x as f32) } else { Value::Float(x) }
}
