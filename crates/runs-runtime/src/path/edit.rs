//! Edits of the state, which name their place by a path.

use std::sync::Arc;

use runs_value::{Flat, ListStorage, Memory, Region, Storage, Type, Value, json};
use serde_json::Value as Json;

use super::{Key, Step, error, parse};
use crate::engine::CodeVersion;
use crate::former_names;
use crate::migration::{child_origins, successors};

/// A new value for a part of the state.
#[derive(Debug, Clone)]
pub(crate) struct Edit {
    /// By the current names.
    pub path: String,
    steps: Vec<Step>,
    ty: Type,
    value: Value,
}

/// A part of the state that is there now.
struct Target<'a> {
    path: String,
    steps: Vec<Step>,
    value: Flat<'a>,
}

/// The type of what an edit with this path would replace.
pub(crate) fn type_at(memory: &Memory, path: &str) -> Result<Type, json::Error> {
    Ok(Target::find(memory, path)?.value.ty().clone())
}

impl Edit {
    /// An edit that can be applied to this memory.
    /// A name that a `was:` gives is taken as the new one.
    pub(crate) fn read(memory: &Memory, path: &str, value: &Json) -> Result<Edit, json::Error> {
        let Target { path, steps, value: old } = Target::find(memory, path)?;
        let value = former_names::read(old.ty(), value).map_err(|error| error.inside(&path))?;
        Ok(Edit { path, steps, ty: old.ty().clone(), value })
    }

    /// An edit that gives an entry of a state of this type its default.
    pub(crate) fn to_default(state: &Type, name: &str) -> Result<Edit, json::Error> {
        let found = state.as_record().and_then(|state| state.field(name));
        let (position, entry) =
            found.ok_or_else(|| error(name, format!("the state has no `{name}`")))?;
        let (steps, value) = (vec![Step::to(position)], entry.default_value());
        Ok(Edit { path: name.into(), steps, ty: entry.ty.clone(), value })
    }

    /// Its path and value under the last of these successive versions, the first being its own.
    pub(crate) fn after_reloads(&self, versions: &[Arc<CodeVersion>]) -> (String, Json) {
        let (mut path, mut value) = (self.path.clone(), self.value_as_json());
        let (mut steps, mut state) = (self.steps.clone(), &versions[0].game.tick.state);
        for new in versions[1..].iter().map(|code| &code.game.tick.state) {
            // A field may be gone for a while, and come back under its name.
            if let Some(moved) = steps_after_reload(&steps, state, new) {
                path.clear();
                let ty = moved.iter().fold(new, |ty, step| step.write(ty, &mut path));
                (steps, state, value) = (moved, new, former_names::update_json(ty, &value));
            }
        }
        (path, value)
    }

    pub(crate) fn value_as_json(&self) -> Json {
        json::write(&self.ty, &self.value)
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Edit>() + self.path.len() + heap_bytes(&self.value)
    }

    pub(crate) fn apply(&self, memory: &mut Memory) {
        let positions = Vec::from_iter(self.steps.iter().map(|step| step.position));
        let outcome = memory.set_at(Region::State, &positions, &self.value);
        outcome.expect("the edit was read for this memory");
    }
}

impl<'a> Target<'a> {
    fn find(memory: &'a Memory, written: &str) -> Result<Target<'a>, json::Error> {
        let (mut path, mut steps) = (String::new(), Vec::new());
        let mut value = memory.flat(Region::State);
        for key in parse(written)? {
            let choices = current_name(key, value).steps(value.ty(), steps.is_empty());
            let mut choices = choices.map_err(|message| error(written, message))?.into_iter();
            let found = choices.find_map(|step| Some((step, step.read(value)?)));
            let (step, child) = found.ok_or_else(|| error(written, why_absent(value)))?;
            step.write(value.ty(), &mut path);
            steps.push(step);
            value = child;
        }
        Ok(Target { path, steps, value })
    }
}

/// The key, or the one that has replaced it if it is a former name.
fn current_name<'a>(key: Key<'a>, parent: Flat<'a>) -> Key<'a> {
    let ty = parent.ty().without_optional();
    let member = parent.present().and_then(Flat::member);
    let renamed = match (key, Step { member, position: 0 }.container(ty).storage()) {
        (Key::Name(name), Storage::Record(record)) => {
            former_names::find_field(record, name).map(|field| &field.name)
        }
        (
            Key::Name(name) | Key::Index(name),
            Storage::List(ListStorage { keys: Some(keys), .. }),
        ) => former_names::find_member(keys, name).map(|member| &keys.members[member]),
        _ => None,
    };
    renamed.map_or(key, |name| Key::Name(name))
}

/// Why a value lacks a child that its type allows.
fn why_absent(parent: Flat<'_>) -> String {
    match parent.present().and_then(|it| it.ty().as_enum().zip(it.member())) {
        Some((enumeration, member)) => {
            format!("the member is now `{}`, which has no such field", enumeration.members[member])
        }
        None => "it is past the end of a list, or inside a `none`".into(),
    }
}

/// Where a reload from one type of state to another moves what the steps lead to.
fn steps_after_reload(steps: &[Step], old: &Type, new: &Type) -> Option<Vec<Step>> {
    let (mut from, mut to) = (old, new);
    let moved = steps.iter().map(|&step| {
        let member = match step.member {
            Some(member) => {
                let [from, to] = [from, to].map(|ty| ty.without_optional().as_enum());
                Some(successors(from?, to?)[member]?)
            }
            None => None,
        };
        let mut moved = Step { member, ..step };
        let origins = child_origins(step.container(from), moved.container(to))?;
        moved.position = origins.successor(step.position)?;
        (from, to) = (step.child(from).0, moved.child(to).0);
        Some(moved)
    });
    moved.collect()
}

fn heap_bytes(value: &Value) -> usize {
    let text = if let Value::String(text) = value { text.len() } else { 0 };
    size_of::<Value>() + text + value.parts().iter().map(heap_bytes).sum::<usize>()
}
