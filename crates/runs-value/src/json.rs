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
use crate::{ListType, Name, RecordType, Type, Value};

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
