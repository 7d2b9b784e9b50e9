//! Values as JSON, which reads back to the same bits.
//!
//! [`read`] makes a tree from a JSON tree, and [`read_whole`] streams into flat memory.

mod number;
mod streaming;
mod writing;

use std::fmt;

use runs_text::suggest::{TieBreak, closest};
use runs_text::truncate;
use serde_json::Value as Json;

use self::number::{named_number, read_number};
pub use self::streaming::read_whole;
pub use self::writing::write;
use crate::{Bound, EnumType, ListStorage, Name, RecordType, ScalarFormat, Storage, Type, Value};

/// Why some JSON is not a value of a type.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// Such as `ships[2].fuel`. It is empty if the whole value is at fault.
    pub path: String,
    pub message: String,
}

type Object = serde_json::Map<String, Json>;

/// Fields and a table's members that are left out take their defaults, and fixed point rounds to
/// nearest, ties to even.
pub fn read(ty: &Type, json: &Json) -> Result<Value, Error> {
    let value = match ty.storage() {
        Storage::Scalar(format) => read_scalar(ty, format, json)?,
        Storage::Optional { .. } if json.is_null() => Some(Value::None),
        Storage::Optional { value, .. } => Some(read(value, json)?),
        Storage::List(ListStorage { element, keys: Some(keys), .. }) => {
            json.as_object().map(|object| read_table(element, keys, object)).transpose()?
        }
        Storage::List(list) => json.as_array().map(|array| read_list(list, array)).transpose()?,
        Storage::Record(record) => {
            let fields = json.as_object().map(|object| read_fields(record, object));
            fields.transpose()?.map(Value::record)
        }
        Storage::TaggedUnion(enumeration) => read_tagged(enumeration, json)?,
    };
    value.ok_or_else(|| unexpected(ty, &truncate(json.to_string())))
}

/// The name in `"damage"` or `{"damage": {"amount": 6}}`, and what stands for the fields.
pub fn split_member(json: &Json) -> Option<(&str, Option<&Json>)> {
    match json {
        Json::String(name) => Some((name, None)),
        Json::Object(object) if object.len() == 1 => {
            object.iter().next().map(|(name, fields)| (name.as_str(), Some(fields)))
        }
        _ => None,
    }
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

/// `None` if the JSON is of another kind.
fn read_scalar(ty: &Type, format: ScalarFormat<'_>, json: &Json) -> Result<Option<Value>, Error> {
    Ok(match (format, json) {
        (ScalarFormat::Bool, _) => json.as_bool().map(Value::Bool),
        (ScalarFormat::String, _) => json.as_str().map(|text| Value::String(text.into())),
        (ScalarFormat::Enum(enumeration), Json::String(name)) => {
            Some(Value::Member(find_member(enumeration, name)? as u32))
        }
        (ScalarFormat::Integer(_) | ScalarFormat::Float32 | ScalarFormat::Float64, _) => {
            let repr = ty.repr().expect("the type is a number");
            match json {
                Json::String(name) => named_number(repr, name),
                Json::Number(text) => Some(read_number(ty, repr, text.as_str())?),
                _ => None,
            }
        }
        (ScalarFormat::Enum(_) | ScalarFormat::Never, _) => None,
    })
}

fn read_list(list: ListStorage<'_>, elements: &[Json]) -> Result<Value, Error> {
    if !list.bound.admits(elements.len() as u64) {
        return Err(wrong_length(list.bound, elements.len()));
    }
    let element = |(i, json)| read(list.element, json).map_err(|e| e.inside(&format!("[{i}]")));
    elements.iter().enumerate().map(element).collect::<Result<_, _>>().map(Value::list)
}

fn read_table(element: &Type, keys: &EnumType, object: &Object) -> Result<Value, Error> {
    object.keys().try_for_each(|key| find_member(keys, key).map(drop))?;
    let values = keys.members.iter().map(|member| match object.get(member.as_str()) {
        Some(json) => read(element, json).map_err(|error| error.inside(member)),
        None => Ok(element.default_value()),
    });
    values.collect::<Result<_, _>>().map(Value::list)
}

fn read_fields(record: &RecordType, object: &Object) -> Result<Vec<Value>, Error> {
    object.keys().try_for_each(|key| find_field(record, key).map(drop))?;
    let values = record.fields().iter().map(|field| match object.get(field.name.as_str()) {
        Some(json) => read(&field.ty, json).map_err(|error| error.inside(&field.name)),
        None => Ok(field.default_value()),
    });
    values.collect()
}

/// `None` if the JSON has neither form of a member.
fn read_tagged(enumeration: &EnumType, json: &Json) -> Result<Option<Value>, Error> {
    let Some((name, fields)) = split_member(json) else { return Ok(None) };
    let member = find_member(enumeration, name)?;
    let values = match fields {
        None => Ok(enumeration.fields(member).default_values()),
        Some(Json::Object(object)) => read_fields(enumeration.fields(member), object),
        Some(other) => Err(unexpected(enumeration.payload(member), &truncate(other.to_string()))),
    };
    Ok(Some(Value::tagged(member as u32, values.map_err(|error| error.inside(name))?)))
}

fn wrong_length(bound: Bound, length: usize) -> Error {
    let rule = if bound.is_exact() { "exactly" } else { "at most" };
    Error::new(format!("expected a length of {rule} {}, found {length}", bound.capacity()))
}

fn find_field(record: &RecordType, key: &str) -> Result<usize, Error> {
    record.field(key).map(|(position, _)| position).ok_or_else(|| {
        let hint = hint(key, record.fields().iter().map(|field| &field.name));
        Error::new(format!("unknown key{hint}")).inside(key)
    })
}

/// The position of a member, or an error that says which there are.
pub fn find_member(enumeration: &EnumType, name: &str) -> Result<usize, Error> {
    enumeration.position(name).ok_or_else(|| {
        let hint = hint(name, enumeration.members.iter());
        Error::new(format!("`{}` has no member `{name}`{hint}", enumeration.name))
    })
}

/// The error for JSON of the wrong kind.
pub fn unexpected(ty: &Type, found: &str) -> Error {
    let expected = match ty.storage() {
        Storage::Scalar(ScalarFormat::Bool) => "true or false".into(),
        Storage::Scalar(ScalarFormat::String) => "a string".into(),
        Storage::Scalar(ScalarFormat::Enum(_)) => format!("the name of a member of `{ty}`"),
        Storage::Scalar(ScalarFormat::Never) | Storage::Optional { .. } => "null".into(),
        Storage::Scalar(_) => format!("a number (`{ty}`)"),
        Storage::List(ListStorage { keys: None, .. }) => format!("an array (`{ty}`)"),
        Storage::List(_) | Storage::Record(_) => format!("an object (`{ty}`)"),
        Storage::TaggedUnion(_) => {
            format!("the name of a member of `{ty}`, or an object with that one key")
        }
    };
    Error::new(format!("expected {expected}, found {found}"))
}

/// Ends a message about a wrong name with the name that was probably meant, or else all of them.
fn hint<'a>(wrong: &str, names: impl Iterator<Item = &'a Name> + Clone) -> String {
    let wrong = truncate(wrong.to_lowercase());
    let max_distance = |_: &str| wrong.len().div_ceil(3);
    if let Some(meant) = closest(&wrong, names.clone(), max_distance, TieBreak::First) {
        return format!("; did you mean `{meant}`?");
    }
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if names.is_empty() {
        return "; none is expected".into();
    }
    format!("; the choices are {}", truncate(names.join(", ")))
}
