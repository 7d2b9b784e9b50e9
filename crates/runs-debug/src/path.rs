//! Paths into values, such as `ships[2].fuel` or `costs[strike]`. They name fields and members, so
//! they mean the same in any shape and any program version.
//!
//! A member's field is named as in source, without its member. So past an enum with fields, what a
//! path leads to depends on the value.

use std::fmt;
use std::ops::ControlFlow;

use runs_value::{ListType, Name, RecordType, Tree, Type, Value, ValueView};

/// A part of the state, such as `ships[2].fuel`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StatePath(pub(crate) Vec<Key>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Key {
    Field(Name),
    Index(usize),
    /// The member that indexes a table.
    Entry(Name),
}

/// Parses a name and the fields and indices after it. The element of a dispatch has the name `.`.
pub(crate) fn parse(
    text: &str,
    mut index: impl FnMut(&str) -> Result<Key, String>,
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
            keys.push(index(rest[1..end].trim())?);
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

/// Whether some value of a type has a part at these keys.
pub(crate) fn may_have(ty: &Type, keys: &[Key]) -> bool {
    let Some((found, ty)) = positions(ty, keys) else { return false };
    match (ty.without_optional(), &keys[found.len()..]) {
        (_, []) => true,
        (Type::TaggedUnion(union), rest) => {
            (0..union.members.len()).any(|member| may_have(union.payload(member), rest))
        }
        _ => unreachable!("only an enum with fields ends the positions early"),
    }
}

/// Resolves keys against a type, to field and element positions and the type at the end. It goes no
/// further than the first enum with fields.
pub(crate) fn positions<'a>(mut ty: &'a Type, keys: &[Key]) -> Option<(Vec<usize>, &'a Type)> {
    let mut found = Vec::new();
    for key in keys {
        let position;
        (position, ty) = match ty.without_optional() {
            Type::TaggedUnion(_) => break,
            Type::List(list) => (index_in(list, key)?, &list.element),
            other => field_in(other.as_record()?, key)?,
        };
        found.push(position);
    }
    Some((found, ty))
}

/// The type and the value of the part at these keys, if it is there.
pub(crate) fn follow<'t, 'v>(
    ty: &'t Type,
    value: &'v Value,
    keys: &[Key],
) -> Option<(&'t Type, &'v Value)> {
    keys.iter().try_fold((ty, value), |(ty, value), key| {
        let (position, ty) = match ty.without_optional() {
            Type::List(list) => (index_in(list, key)?, &list.element),
            _ => field_in(fields_of(ty, value)?, key)?,
        };
        Some((ty, value.parts().get(position)?))
    })
}

/// The keys of a part that is there, and that part.
pub(crate) fn keys<'a>(mut whole: Tree<'a>, positions: &[usize]) -> (Vec<Key>, Tree<'a>) {
    let step = |&position: &usize| {
        let key = key_at(whole, position);
        whole = whole.child(position).expect("the part is there");
        key
    };
    (positions.iter().map(step).collect(), whole)
}

pub(crate) fn key_at(whole: Tree, position: usize) -> Key {
    match fields_of(whole.ty, whole.value) {
        Some(record) => Key::Field(record.fields()[position].name.clone()),
        None => index_key(whole.ty, position),
    }
}

/// The key of an element of a list or a table.
pub(crate) fn index_key(list: &Type, position: usize) -> Key {
    match list.without_optional().as_list().and_then(|list| list.keys.as_ref()) {
        Some(keys) => Key::Entry(keys.members[position].clone()),
        None => Key::Index(position),
    }
}

/// Those of a record, or of the member that an enum holds.
pub(crate) fn fields_of<'a>(ty: &'a Type, value: &Value) -> Option<&'a RecordType> {
    match (ty.without_optional(), value) {
        (Type::TaggedUnion(union), Value::Tagged(member, _)) => {
            Some(union.fields(*member as usize))
        }
        (other, _) => other.as_record(),
    }
}

fn field_in<'a>(record: &'a RecordType, key: &Key) -> Option<(usize, &'a Type)> {
    let Key::Field(name) = key else { return None };
    record.field(name).map(|(position, field)| (position, &field.ty))
}

fn index_in(list: &ListType, key: &Key) -> Option<usize> {
    match (key, &list.keys) {
        (&Key::Index(index), None) => (index < list.bound.capacity() as usize).then_some(index),
        (Key::Entry(member), Some(keys)) => keys.position(member),
        _ => None,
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
        _ if old.member() != new.member() => visit(at, old, new),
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
        Key::Entry(member) => format!("{text}[{member}]"),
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
            |text: &str| Ok(text.parse().map_or_else(|_| Key::Entry(text.into()), Key::Index));
        parse(text, index).map(StatePath)
    }
}

impl fmt::Display for StatePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format_path("", &self.0))
    }
}
