//! Paths into values, such as `ships[2].fuel`. They name fields, so they mean the same in any shape
//! and any program version.

use std::fmt;
use std::ops::ControlFlow;

use runs_value::{Name, Type, Value};

/// A part of the state, such as `ships[2].fuel`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StatePath(pub(crate) Vec<Key>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Key {
    Field(Name),
    Index(usize),
}

/// Parses a name and the fields and indices after it. The element of a dispatch has the name `.`.
pub(crate) fn parse(
    text: &str,
    mut index: impl FnMut(&str) -> Result<usize, String>,
) -> Result<Vec<Key>, String> {
    let malformed = || format!("`{}` is not a place, such as `ships[2].fuel`", text.trim());
    let (mut rest, mut keys) = (text.trim(), Vec::new());
    if rest.starts_with('.') {
        keys.push(Key::Field(".".into()));
        rest = rest
            .strip_prefix('.')
            .filter(|it| it.is_empty() || it.starts_with('['))
            .unwrap_or(rest);
    }
    while !rest.is_empty() || keys.is_empty() {
        if rest.starts_with('[') && !keys.is_empty() {
            let mut depth = 0;
            let end = rest.find(|c| {
                depth += i32::from(c == '[') - i32::from(c == ']');
                depth == 0
            });
            let end = end.ok_or_else(malformed)?;
            keys.push(Key::Index(index(&rest[1..end])?));
            rest = &rest[end + 1..];
            continue;
        }
        let name =
            if keys.is_empty() { rest } else { rest.strip_prefix('.').ok_or_else(malformed)? };
        let (name, after) = name.split_at(name.find(|c| !is_in_name(c)).unwrap_or(name.len()));
        if name.is_empty() {
            return Err(malformed());
        }
        keys.push(Key::Field(name.into()));
        rest = after;
    }
    Ok(keys)
}

pub(crate) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Resolves keys against a type, to field and element positions and the type at the end.
pub(crate) fn positions<'a>(mut ty: &'a Type, keys: &[Key]) -> Option<(Vec<usize>, &'a Type)> {
    let mut found = Vec::new();
    for key in keys {
        let position = match (key, ty.without_optional()) {
            (Key::Field(name), Type::Record(record)) => record.field(name)?.0,
            (Key::Index(index), Type::List(list)) if *index < list.bound.capacity() as usize => {
                *index
            }
            _ => return None,
        };
        found.push(position);
        ty = key_at(ty, position).1;
    }
    Some((found, ty))
}

/// The inverse of [`positions`].
pub(crate) fn keys<'a>(mut ty: &'a Type, positions: &[usize]) -> (Vec<Key>, &'a Type) {
    let step = |&position: &usize| {
        let key;
        (key, ty) = key_at(ty, position);
        key
    };
    (positions.iter().map(step).collect(), ty)
}

pub(crate) fn key_at(ty: &Type, position: usize) -> (Key, &Type) {
    match ty.without_optional() {
        Type::List(list) => (Key::Index(position), &list.element),
        other => {
            let field =
                &other.as_record().expect("only records and lists have parts").fields()[position];
            (Key::Field(field.name.clone()), &field.ty)
        }
    }
}

pub(crate) fn part<'a>(whole: &'a Value, positions: &[usize]) -> Option<&'a Value> {
    positions.iter().try_fold(whole, |whole, &position| whole.parts().get(position))
}

/// A structural diff: visits the smallest parts that differ, until the visitor breaks. `at` is then
/// left at that part.
pub(crate) fn differences(
    old: &Value,
    new: &Value,
    at: &mut Vec<usize>,
    visit: &mut impl FnMut(&[usize], &Value, &Value) -> ControlFlow<()>,
) -> ControlFlow<()> {
    match (old, new) {
        // Instrumented code compares as RUNS does, where 0.0 equals -0.0.
        (Value::Float(a), Value::Float(b)) if a == b => ControlFlow::Continue(()),
        (Value::Float32(a), Value::Float32(b)) if a == b => ControlFlow::Continue(()),
        _ if old == new => ControlFlow::Continue(()),
        // No path leads into a tagged union.
        (Value::Tagged(..), _) => visit(at, old, new),
        _ if old.parts().is_empty() || old.parts().len() != new.parts().len() => {
            visit(at, old, new)
        }
        _ => old.parts().iter().zip(new.parts()).enumerate().try_for_each(|(position, (a, b))| {
            at.push(position);
            differences(a, b, at, visit)?;
            at.pop();
            ControlFlow::Continue(())
        }),
    }
}

pub(crate) fn format_path(name: &str, keys: &[Key]) -> String {
    keys.iter().fold(name.to_owned(), |text, key| match key {
        Key::Field(name) if text.is_empty() => name.to_string(),
        Key::Field(name) => format!("{text}.{name}"),
        Key::Index(index) => format!("{text}[{index}]"),
    })
}

impl StatePath {
    pub(crate) fn join(&self, key: Key) -> StatePath {
        StatePath([&self.0[..], &[key]].concat())
    }
}

impl std::str::FromStr for StatePath {
    type Err = String;

    fn from_str(text: &str) -> Result<StatePath, String> {
        let index =
            |digits: &str| digits.parse().map_err(|_| format!("`{digits}` is not an index"));
        parse(text, index).map(StatePath)
    }
}

impl fmt::Display for StatePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format_path("", &self.0))
    }
}
