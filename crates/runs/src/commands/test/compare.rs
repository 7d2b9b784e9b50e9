//! Structural comparison of a value with the JSON that a test expects.
//!
//! The JSON is read as the value's type, so `0.1` matches the `fixed16` or `float32` that an input
//! of `0.1` would be. There is no other tolerance.

use runs_text::suggest::did_you_mean;
use runs_value::{Type, Value, json};
use serde_json::Value as Json;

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
    match (ty.without_optional(), expected, got) {
        (Type::Record(record), Json::Object(object), Value::Record(values)) => {
            for (key, expected) in object {
                let path = format!("{path}.{key}");
                if let Some((i, field)) = record.field(key) {
                    compare(&path, &field.ty, expected, &values[i], found);
                } else {
                    let meant = did_you_mean(key, record.fields().iter().map(|field| &field.name));
                    let hint = meant.map_or(String::new(), |it| format!("; did you mean `{it}`?"));
                    found.push(format!("{path}: there is no such key{hint}"));
                }
            }
        }
        (Type::List(list), Json::Array(expected), Value::List(got)) => {
            if expected.len() != got.len() {
                let (expected, got) = (expected.len(), got.len());
                found.push(format!("{path}: expected a length of {expected}, got {got}"));
            }
            for (i, (expected, got)) in expected.iter().zip(got.iter()).enumerate() {
                compare(&format!("{path}[{i}]"), &list.element, expected, got, found);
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

/// A plain `0` stands for both zeros of a float, while `0.0` and `-0.0` tell them apart.
fn is_either_zero(expected: &Json, got: &Value) -> bool {
    expected.as_u64() == Some(0) && matches!(*got, Value::Float(0.0) | Value::Float32(0.0))
}
