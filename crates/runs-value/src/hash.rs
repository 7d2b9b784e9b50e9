//! The hash of a game's state. Saves and tests store it, so it never changes.

use crate::{Flat, Type, Value};

/// BLAKE3 is quickest when it is given many chunks at once.
const BUFFER_BYTES: usize = 64 << 10;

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
pub fn state_hash(value: Flat<'_>) -> String {
    let mut out = Digester { hasher: blake3::Hasher::new(), buffer: Vec::new() };
    out.value(value);
    out.hasher.update(&out.buffer).finalize().to_string()
}

struct Digester {
    hasher: blake3::Hasher,
    buffer: Vec<u8>,
}

impl Digester {
    fn value(&mut self, value: Flat<'_>) {
        match value.ty() {
            Type::Optional(_) => {
                self.bytes(&[value.contents().len() as u8]);
                value.contents().for_each(|inner| self.value(inner));
            }
            Type::List(_) => {
                self.bytes(&(value.contents().len() as u64).to_le_bytes());
                value.contents().for_each(|element| self.value(element));
            }
            Type::Record(record) => {
                let fields = record.by_name.iter().filter_map(|&position| value.part(position));
                fields.for_each(|field| self.value(field));
            }
            ty => match (value.value(), ty) {
                (Value::Bool(b), _) => self.bytes(&[b.into()]),
                (Value::Int(raw), _) => self.bytes(&raw.to_le_bytes()),
                (Value::Float(x), _) => self.bytes(&float_bits(x).to_le_bytes()),
                (Value::Float32(x), _) => self.bytes(&float_bits(x.into()).to_le_bytes()),
                (Value::String(text), _) => self.text(&text),
                (Value::Member(at), Type::Enum(it)) => self.text(&it.members[at as usize]),
                _ => self.bytes(&[0]),
            },
        }
    }

    fn text(&mut self, text: &str) {
        self.bytes(&(text.len() as u64).to_le_bytes());
        self.bytes(text.as_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES {
            self.hasher.update(&self.buffer);
            self.buffer.clear();
        }
    }
}

pub(crate) fn float_bits(x: f64) -> u64 {
    if x.is_nan() { 0x7ff8_0000_0000_0000 } else { x.to_bits() }
}
