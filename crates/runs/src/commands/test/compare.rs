//! Structural comparison of a value with the JSON that a test expects.
//!
//! The JSON is read as the value's type, so `0.1` matches the `fixed16` or `float32` that an input
//! of `0.1` would be. There is no other tolerance.

use runs_text::suggest::did_you_mean;
use runs_value::{ListStorage, Name, Storage, Type, Value, json};
use serde_json::{Map, Value as Json};

const MAX_SHOWN: usize = 20;

/// A line for each path at which they differ. An expected object may leave out keys.
pub(super) fn differences(name: &str, ty: &Type, expected: &Json, got: &Value) -> Vec<String> {
    let mut found = Vec::new();
    compare(name, ty, expected, got, &mut found);
    if found.len() > MAX_SHOWN {
        let more = found.drain(MAX_SHOWN..).count();
        found.push(format!("and {more} more"));
    }
    found
}

fn compare(path: &str, ty: &Type, expected: &Json, got: &Value, found: &mut Vec<String>) {
    match (ty.without_optional().storage(), expected, got) {
        (
            Storage::Record(record),
            Json::Object(object),
            Value::Record(values) | Value::Tagged(_, values),
        ) => {
            let fields =
                Vec::from_iter(record.fields().iter().map(|field| (&field.name, &field.ty)));
            compare_keys(path, &fields, object, values, found);
        }
        (
            Storage::List(ListStorage { element, keys: Some(keys), .. }),
            Json::Object(object),
            Value::List(values),
        ) => {
            let entries = Vec::from_iter(keys.members.iter().map(|member| (member, element)));
            compare_keys(path, &entries, object, values, found);
        }
        (Storage::TaggedUnion(enumeration), _, Value::Tagged(member, _))
            if let Some((name, fields @ (None | Some(Json::Object(_))))) =
                json::split_member(expected)
                && enumeration.members[*member as usize] == name =>
        {
            // A bare name leaves out every field.
            if let Some(fields) = fields {
                let payload = enumeration.payload(*member as usize);
                compare(&format!("{path}.{name}"), payload, fields, got, found);
            }
        }
        (
            Storage::List(list @ ListStorage { keys: None, .. }),
            Json::Array(expected),
            Value::List(got),
        ) => {
            if expected.len() != got.len() {
                let (expected, got) = (expected.len(), got.len());
                found.push(format!("{path}: expected a length of {expected}, got {got}"));
            }
            for (i, (expected, got)) in expected.iter().zip(got.iter()).enumerate() {
                compare(&format!("{path}[{i}]"), list.element, expected, got, found);
            }
        }
        _ => {
            let why = match json::read(ty, expected) {
                Ok(value) if value == *got || is_either_zero(expected, got) => return,
                Ok(_) => String::new(),
                Err(error) => format!(" (the test cannot be right: {error})"),
            };
            found.push(format!("{path}: expected {expected}, got {}{why}", json::write(ty, got)));
        }
    }
}

/// `children` has the name and the type of each of the values.
fn compare_keys(
    path: &str,
    children: &[(&Name, &Type)],
    expected: &Map<String, Json>,
    got: &[Value],
    found: &mut Vec<String>,
) {
    for (key, expected) in expected {
        let path = format!("{path}.{key}");
        if let Some(i) = children.iter().position(|(name, _)| *name == key) {
            compare(&path, children[i].1, expected, &got[i], found);
        } else {
            let meant = did_you_mean(key, children.iter().map(|(name, _)| *name));
            let hint = meant.map_or(String::new(), |it| format!("; did you mean `{it}`?"));
            found.push(format!("{path}: there is no such key{hint}"));
        }
    }
}

/// A plain `0` stands for both zeros of a float, while `0.0` and `-0.0` tell them apart.
fn is_either_zero(expected: &Json, got: &Value) -> bool {
    expected.as_u64() == Some(0) && matches!(*got, Value::Float(0.0) | Value::Float32(0.0))
}
