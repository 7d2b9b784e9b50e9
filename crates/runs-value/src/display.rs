//! Formats values as source would spell them.

use runs_text::{MAX_QUOTED_CHARS, truncate};

use crate::{Bits, Node, Scalar, Tree, Type, Value, ValueView};

impl Value {
    /// This value on one line. A long one is cut off with `...`.
    pub fn display(&self, ty: &Type) -> String {
        Tree { ty, value: self }.display()
    }
}

impl Bits {
    /// The exact value of a raw number, in decimal. Fixed point always has a point.
    pub fn decimal(self, raw: i64) -> String {
        let sign = if self.is_negative_zero(raw) || self.units(raw) < 0 { "-" } else { "" };
        let (units, places) = (self.units(raw).unsigned_abs(), self.fraction_bits);
        let whole = units >> places;
        if places == 0 {
            return format!("{sign}{whole}");
        }
        // n / 2^places is n * 5^places / 10^places.
        let fraction = (units - (whole << places)) * 5_u128.pow(places);
        let digits = format!("{fraction:0width$}", width = places as usize);
        format!("{sign}{whole}.{:0<1}", digits.trim_end_matches('0'))
    }

    pub(crate) fn is_negative_zero(self, raw: i64) -> bool {
        raw != 0 && self.units(raw) == 0
    }
}

/// The name of a float that has no digits.
pub(crate) fn float_name(x: f64) -> Option<&'static str> {
    match x {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => x.is_nan().then_some("NaN"),
    }
}

pub(crate) fn one_line<'a>(value: impl ValueView<'a>) -> String {
    let mut line = String::new();
    write_value(value, &mut line);
    truncate(line)
}

fn write_value<'a>(value: impl ValueView<'a>, line: &mut String) {
    match value.node() {
        Node::Scalar(scalar) => line.push_str(&format_scalar(scalar)),
        Node::Optional(None) => line.push_str("none"),
        Node::Optional(Some(value)) => write_value(value, line),
        Node::List(elements) => write_children(["[", "]"], elements.map(|it| (None, it)), line),
        Node::Table(entries) => {
            write_children(["{ ", " }"], entries.iter().map(|(key, it)| (Some(&**key), it)), line);
        }
        Node::Tagged(tagged) => {
            line.push_str(tagged.name());
            if !tagged.fields.is_empty() {
                write_children(["(", ")"], tagged.fields.iter().map(|(_, it)| (None, it)), line);
            }
        }
        Node::Record(fields) if fields.is_empty() => line.push_str("{}"),
        Node::Record(fields) => {
            let named = fields.iter().map(|(field, value)| (Some(&*field.name), value));
            write_children(["{ ", " }"], named, line);
        }
    }
}

fn write_children<'a, V: ValueView<'a>>(
    [open, close]: [&str; 2],
    children: impl Iterator<Item = (Option<&'a str>, V)>,
    line: &mut String,
) {
    line.push_str(open);
    for (i, (name, value)) in children.enumerate() {
        // The rest would be truncated.
        if line.len() > MAX_QUOTED_CHARS * char::MAX_LEN_UTF8 {
            return;
        }
        line.push_str(if i == 0 { "" } else { ", " });
        line.extend(name.into_iter().flat_map(|name| [name, " = "]));
        write_value(value, line);
    }
    line.push_str(close);
}

fn format_scalar(scalar: Scalar<'_>) -> String {
    match scalar {
        Scalar::Bool(b) => b.to_string(),
        Scalar::Integer(bits, raw) => bits.decimal(raw),
        Scalar::Float32(x) => float_name(x.into()).map_or_else(|| format!("{x:?}"), String::from),
        Scalar::Float64(x) => float_name(x).map_or_else(|| format!("{x:?}"), String::from),
        Scalar::String(text) => serde_json::Value::from(&**text).to_string(),
        Scalar::Member(ty, position) => ty.members[position as usize].to_string(),
        Scalar::Never => "none".into(),
    }
}
