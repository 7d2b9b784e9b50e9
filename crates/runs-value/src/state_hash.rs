//! The BLAKE3 hash of a state's canonical encoding. Saves and tests store it, so it never changes.

use crate::{Node, Scalar, ValueView};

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
/// | table | as a record with a field for each member |
/// | member with fields | its name, and then its fields as a record |
pub fn state_hash<'a>(value: impl ValueView<'a>) -> String {
    let mut out = Encoder { hasher: blake3::Hasher::new(), buffer: Vec::new() };
    out.value(value);
    out.hasher.update(&out.buffer).finalize().to_string()
}

struct Encoder {
    hasher: blake3::Hasher,
    buffer: Vec<u8>,
}

impl Encoder {
    fn value<'a>(&mut self, value: impl ValueView<'a>) {
        match value.node() {
            Node::Scalar(scalar) => self.scalar(scalar),
            Node::Optional(None) => self.bytes(&[0]),
            Node::Optional(Some(value)) => {
                self.bytes(&[1]);
                self.value(value);
            }
            Node::List(elements) => {
                self.bytes(&(elements.len() as u64).to_le_bytes());
                elements.for_each(|element| self.value(element));
            }
            Node::Record(fields) => fields.sorted_by_name().for_each(|(_, it)| self.value(it)),
            Node::Table(entries) => entries.sorted_by_name().for_each(|(_, it)| self.value(it)),
            Node::Tagged(tagged) => {
                self.text(tagged.name());
                tagged.fields.sorted_by_name().for_each(|(_, it)| self.value(it));
            }
        }
    }

    #[inline]
    fn scalar(&mut self, scalar: Scalar<'_>) {
        match scalar {
            Scalar::Bool(b) => self.bytes(&[b.into()]),
            Scalar::Integer(_, raw) => self.bytes(&raw.to_le_bytes()),
            Scalar::Float32(x) => self.bytes(&float_bits(x.into()).to_le_bytes()),
            Scalar::Float64(x) => self.bytes(&float_bits(x).to_le_bytes()),
            Scalar::String(text) => self.text(text),
            Scalar::Member(ty, position) => self.text(&ty.members[position as usize]),
            Scalar::Never => self.bytes(&[0]),
        }
    }

    fn text(&mut self, text: &str) {
        self.bytes(&(text.len() as u64).to_le_bytes());
        self.bytes(text.as_bytes());
    }

    #[inline]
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
