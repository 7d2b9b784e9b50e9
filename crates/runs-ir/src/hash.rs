//! The hash of a game's state. Saves and tests store it, so it never changes.

use crate::{Type, Value};

/// The BLAKE3 digest, in hex, of the value written as below, with numbers little-endian.
///
/// | Value | Bytes |
/// |---|---|
/// | `bool` | 0 or 1 |
/// | integer or fixed point | its raw form, as an `i64` |
/// | float of either size | its bits as a binary64; every NaN is `0x7ff8_0000_0000_0000` |
/// | string, or an enum member's name | its length in bytes as a `u64`, then its UTF-8 |
/// | optional | 0 for `none`; else 1, then the value |
/// | list | its length as a `u64`, then the elements |
/// | record | its fields' values, in the byte order of their names |
pub fn state_hash(ty: &Type, value: &Value) -> String {
    let mut bytes = Vec::new();
    write(ty, value, &mut bytes);
    blake3::hash(&bytes).to_string()
}

fn write(ty: &Type, value: &Value, out: &mut Vec<u8>) {
    match (ty, value) {
        (_, Value::None) => out.push(0),
        (Type::Optional(inner), _) => {
            out.push(1);
            write(inner, value, out);
        }
        (_, Value::Bool(b)) => out.push((*b).into()),
        (_, Value::Int(raw)) => out.extend(raw.to_le_bytes()),
        (_, Value::Float(x)) => out.extend(float_bits(*x).to_le_bytes()),
        (_, Value::Float32(x)) => out.extend(float_bits((*x).into()).to_le_bytes()),
        (_, Value::String(text)) => write_text(text, out),
        (Type::Enum(enumeration), Value::Member(position)) => {
            write_text(&enumeration.members[*position as usize], out);
        }
        (Type::List(list), Value::List(elements)) => {
            out.extend((elements.len() as u64).to_le_bytes());
            elements.iter().for_each(|element| write(&list.element, element, out));
        }
        (Type::Record(record), Value::Record(values)) => {
            record.by_name.iter().for_each(|&at| write(&record.fields()[at].ty, &values[at], out));
        }
        _ => panic!("the value is not a `{ty}`"),
    }
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    out.extend((text.len() as u64).to_le_bytes());
    out.extend(text.as_bytes());
}

pub(crate) fn float_bits(x: f64) -> u64 {
    if x.is_nan() { 0x7ff8_0000_0000_0000 } else { x.to_bits() }
}
