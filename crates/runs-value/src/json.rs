//! Values as JSON, which reads back to the same bits.

mod streaming;

use std::fmt;

use num_bigint::BigUint;
use runs_text::truncate;
use serde::{Serialize, Serializer};
use serde_json::Value as Json;

pub use self::streaming::read_whole;
use crate::display::float_name;
use crate::{Bits, Encoding, ListType, Name, RecordType, Repr, Type, Value};

/// Why some JSON is not a value of a type.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// Such as `ships[2].fuel`. It is empty if the whole value is at fault.
    pub path: String,
    pub message: String,
}

/// Fields that are left out take their defaults, and fixed point rounds to nearest, ties to even.
pub fn read(ty: &Type, json: &Json) -> Result<Value, Error> {
    let value = match (ty, json) {
        (Type::Optional(_), Json::Null) => Some(Value::None),
        (Type::Optional(inner), _) => Some(read(inner, json)?),
        (Type::Bool, Json::Bool(b)) => Some(Value::Bool(*b)),
        (Type::String, Json::String(text)) => Some(Value::String(text.as_str().into())),
        (Type::Number(number), Json::String(name)) => named_number(number.repr, name),
        (Type::Number(number), Json::Number(text)) => {
            Some(read_number(ty, number.repr, text.as_str())?)
        }
        (Type::Enum(enumeration), Json::String(name)) => {
            let Some(position) = enumeration.position(name) else {
                let hint = hint(name, enumeration.members.iter());
                return Err(Error::new(format!("`{ty}` has no member `{name}`{hint}")));
            };
            Some(Value::Member(position as u32))
        }
        (Type::List(list), Json::Array(elements)) => Some(read_list(list, elements)?),
        (Type::Record(record), Json::Object(object)) => Some(read_record(record, object)?),
        _ => None,
    };
    value.ok_or_else(|| {
        Error::new(format!("expected {}, found {}", expectation(ty), truncate(json.to_string())))
    })
}

/// The value must be of that type.
pub fn write(ty: &Type, value: &Value) -> Json {
    serde_json::to_value(Written(ty, value)).expect("every key is a string")
}

impl Error {
    /// The same error, seen from the record or list that has the value at `step`: `fuel` or `[2]`.
    pub fn inside(self, step: &str) -> Error {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        Error { path: format!("{step}{dot}{}", self.path), ..self }
    }

    fn new(message: String) -> Error {
        Error { path: String::new(), message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => f.write_str(&self.message),
            path => write!(f, "`{path}`: {}", self.message),
        }
    }
}

struct Written<'a>(&'a Type, &'a Value);

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let ty = self.0.without_optional();
        let float = |x: f64, out: S| match float_name(x) {
            Some(name) => out.serialize_str(name),
            None => out.serialize_f64(x),
        };
        match (self.1, ty) {
            (Value::None, _) => out.serialize_none(),
            (Value::Bool(b), _) => out.serialize_bool(*b),
            (Value::Float(x), _) => float(*x, out),
            // It is widened, so that it is the same number to a reader that has only doubles.
            (Value::Float32(x), _) => float((*x).into(), out),
            (Value::String(text), _) => out.serialize_str(text),
            (Value::Int(raw), _) if let Some(bits) = ty.repr().and_then(Repr::bits) => {
                if bits.is_negative_zero(*raw) {
                    out.serialize_str("-0")
                } else if bits.fraction_bits == 0 {
                    let units = bits.units(*raw);
                    match i64::try_from(units) {
                        Ok(units) => out.serialize_i64(units),
                        Err(_) => out.serialize_i128(units),
                    }
                } else {
                    let number = bits.decimal(*raw).parse::<serde_json::Number>();
                    number.expect("a decimal is a JSON number").serialize(out)
                }
            }
            (Value::Member(position), Type::Enum(enumeration)) => {
                out.serialize_str(&enumeration.members[*position as usize])
            }
            (Value::List(elements), Type::List(list)) => {
                out.collect_seq(elements.iter().map(|element| Written(&list.element, element)))
            }
            (Value::Record(values), Type::Record(record)) => {
                let fields = record.fields().iter().zip(values.iter());
                out.collect_map(fields.map(|(it, value)| (&*it.name, Written(&it.ty, value))))
            }
            _ => panic!("the value is not a `{ty}`"),
        }
    }
}

fn read_list(list: &ListType, elements: &[Json]) -> Result<Value, Error> {
    if !list.bound.admits(elements.len() as u64) {
        return Err(wrong_length(list, elements.len()));
    }
    let element = |(i, json)| read(&list.element, json).map_err(|e| e.inside(&format!("[{i}]")));
    elements.iter().enumerate().map(element).collect::<Result<_, _>>().map(Value::list)
}

fn read_record(
    record: &RecordType,
    object: &serde_json::Map<String, Json>,
) -> Result<Value, Error> {
    if let Some(key) = object.keys().find(|key| record.field(key).is_none()) {
        return Err(unknown_key(record, key));
    }
    let values = record.fields().iter().map(|field| match object.get(field.name.as_str()) {
        Some(json) => read(&field.ty, json).map_err(|error| error.inside(&field.name)),
        None => Ok(field.default_value()),
    });
    values.collect::<Result<_, _>>().map(Value::record)
}

fn wrong_length(list: &ListType, length: usize) -> Error {
    let rule = if list.bound.is_exact() { "exactly" } else { "at most" };
    Error::new(format!("expected a length of {rule} {}, found {length}", list.bound.capacity()))
}

fn unknown_key(record: &RecordType, key: &str) -> Error {
    let hint = hint(key, record.fields().iter().map(|field| &field.name));
    Error::new(format!("unknown key{hint}")).inside(key)
}

fn named_number(repr: Repr, name: &str) -> Option<Value> {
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

fn read_number(ty: &Type, repr: Repr, text: &str) -> Result<Value, Error> {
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
    const REACH: i64 = 40;

    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches(['-', '0']);
    let exponent = exponent.parse::<f64>().ok()?;
    let before_point = (exponent + digits.len() as f64 - fraction.len() as f64) as i64;
    let digits = digits.trim_end_matches('0');
    if digits.is_empty() || before_point < -REACH {
        return Some((0, digits.is_empty()));
    }
    if before_point > REACH {
        return None;
    }
    // Of the digits past the reach, all that matters is whether there are any.
    let kept = (before_point + REACH) as usize;
    let (head, tail) = digits.split_at(kept.min(digits.len()));
    let scaled: BigUint = format!("{head:0<kept$}{}", u8::from(!tail.is_empty())).parse().ok()?;
    let (scaled, one) = (scaled << fraction_bits, BigUint::from(10_u8).pow(REACH as u32 + 1));
    let (floor, twice_rest) = (&scaled / &one, &scaled % &one * 2_u8);
    let up = twice_rest > one || (twice_rest == one && floor.bit(0));
    let units = i128::try_from(floor + u8::from(up)).ok()?;
    Some((if text.starts_with('-') { -units } else { units }, twice_rest == BigUint::ZERO))
}

fn expectation(ty: &Type) -> String {
    match ty {
        Type::Bool => "true or false".into(),
        Type::String => "a string".into(),
        Type::Number(_) => format!("a number (`{ty}`)"),
        Type::Enum(_) => format!("the name of a member of `{ty}`"),
        Type::List(_) => format!("an array (`{ty}`)"),
        Type::Record(_) => format!("an object (`{ty}`)"),
        Type::Optional(_) | Type::Never | Type::Unknown => "null".into(),
    }
}

/// Ends a message about a wrong name with the name that was probably meant, or else all of them.
fn hint<'a>(wrong: &str, names: impl Iterator<Item = &'a Name> + Clone) -> String {
    let wrong = truncate(wrong.to_lowercase());
    let distance = |name: &Name| strsim::osa_distance(&wrong, &name.to_lowercase());
    match names.clone().min_by_key(|name| distance(name)) {
        None => "; none is expected".into(),
        Some(near) if distance(near) <= wrong.len().div_ceil(3) => {
            format!("; did you mean `{near}`?")
        }
        Some(_) => {
            let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
            format!("; the choices are {}", truncate(names.join(", ")))
        }
    }
}
