//! Serializes any [`ValueView`] as JSON, with no tree in between.

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use crate::display::float_name;
use crate::{Bits, Fields, Flat, FlatBuf, Node, Scalar, Tree, Type, Value, ValueView};

/// The value must be of that type.
pub fn write(ty: &Type, value: &Value) -> Json {
    serde_json::to_value(AsJson(Tree { ty, value })).expect("every key is a string")
}

impl FlatBuf {
    /// As [`write()`].
    pub fn to_json(&self) -> Json {
        serde_json::to_value(self.flat()).expect("every key is a string")
    }
}

impl Serialize for Flat<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        AsJson(*self).serialize(out)
    }
}

struct AsJson<V>(V);

impl<'a, V: ValueView<'a>> Serialize for AsJson<V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.node() {
            Node::Scalar(scalar) => write_scalar(scalar, out),
            Node::Optional(value) => value.map(AsJson).serialize(out),
            Node::List(elements) => out.collect_seq(elements.map(AsJson)),
            Node::Table(entries) => {
                out.collect_map(entries.iter().map(|(key, value)| (&**key, AsJson(value))))
            }
            Node::Record(fields) => fields.serialize(out),
            Node::Tagged(tagged) if tagged.fields.is_empty() => out.serialize_str(tagged.name()),
            Node::Tagged(tagged) => out.collect_map([(&**tagged.name(), tagged.fields)]),
        }
    }
}

impl<'a, V: ValueView<'a>> Serialize for Fields<'a, V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter().map(|(field, value)| (&*field.name, AsJson(value))))
    }
}

fn write_scalar<S: Serializer>(scalar: Scalar<'_>, out: S) -> Result<S::Ok, S::Error> {
    match scalar {
        Scalar::Bool(b) => out.serialize_bool(b),
        Scalar::Integer(bits, raw) => write_integer(bits, raw, out),
        // It is widened, so that it is the same number to a reader that has only doubles.
        Scalar::Float32(x) => write_float(x.into(), out),
        Scalar::Float64(x) => write_float(x, out),
        Scalar::String(text) => out.serialize_str(text),
        Scalar::Member(ty, position) => out.serialize_str(&ty.members[position as usize]),
        Scalar::Never => out.serialize_none(),
    }
}

fn write_float<S: Serializer>(x: f64, out: S) -> Result<S::Ok, S::Error> {
    match float_name(x) {
        Some(name) => out.serialize_str(name),
        None => out.serialize_f64(x),
    }
}

fn write_integer<S: Serializer>(bits: Bits, raw: i64, out: S) -> Result<S::Ok, S::Error> {
    if bits.is_negative_zero(raw) {
        return out.serialize_str("-0");
    }
    if bits.fraction_bits > 0 {
        let number = bits.decimal(raw).parse::<serde_json::Number>();
        return number.expect("a decimal is a JSON number").serialize(out);
    }
    let units = bits.units(raw);
    match i64::try_from(units) {
        Ok(units) => out.serialize_i64(units),
        Err(_) => out.serialize_i128(units),
    }
}
