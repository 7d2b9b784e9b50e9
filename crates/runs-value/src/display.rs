//! Values as source would spell them.

use runs_text::{MAX_QUOTED_CHARS, truncate};

use crate::{Bits, Repr, Type, Value};

impl Value {
    /// This value on one line. A long one is cut off with `...`.
    pub fn display(&self, ty: &Type) -> String {
        let mut line = String::new();
        show(self, ty, &mut line);
        truncate(line)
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

fn show(value: &Value, ty: &Type, line: &mut String) {
    let ty = ty.without_optional();
    let text = match (value, ty) {
        (Value::None, _) => "none".into(),
        (Value::Bool(b), _) => b.to_string(),
        (Value::Int(raw), _) => {
            ty.repr().and_then(Repr::bits).unwrap_or(Bits::signed(64)).decimal(*raw)
        }
        (Value::Float(x), _) => float_name(*x).map_or_else(|| format!("{x:?}"), String::from),
        (Value::Float32(x), _) => {
            float_name((*x).into()).map_or_else(|| format!("{x:?}"), String::from)
        }
        (Value::String(text), _) => serde_json::Value::from(&**text).to_string(),
        (Value::Member(position), Type::Enum(enumeration)) => {
            enumeration.members[*position as usize].to_string()
        }
        (Value::List(elements), Type::List(list)) => {
            let parts = elements.iter().map(|element| (None, element, &list.element));
            return show_parts(["[", "]"], parts, line);
        }
        (Value::Record(values), _) if values.is_empty() => "{}".into(),
        (Value::Record(values), Type::Record(record)) => {
            let fields = record.fields().iter().zip(values.iter());
            let parts = fields.map(|(field, value)| (Some(&*field.name), value, &field.ty));
            return show_parts(["{ ", " }"], parts, line);
        }
        _ => "_".into(),
    };
    line.push_str(&text);
}

fn show_parts<'a>(
    [open, close]: [&str; 2],
    parts: impl Iterator<Item = (Option<&'a str>, &'a Value, &'a Type)>,
    line: &mut String,
) {
    line.push_str(open);
    for (i, (name, value, ty)) in parts.enumerate() {
        if line.len() > MAX_QUOTED_CHARS * char::MAX_LEN_UTF8 {
            return;
        }
        line.push_str(if i == 0 { "" } else { ", " });
        line.extend(name.into_iter().flat_map(|name| [name, " = "]));
        show(value, ty, line);
    }
    line.push_str(close);
}
