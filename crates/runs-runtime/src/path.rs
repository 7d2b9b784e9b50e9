//! Resolves a path such as `ships[2].fuel` against a game's types, to read or edit what it names.

use std::sync::Arc;

use runs_ir::EntryPoint;
use runs_value::{Memory, Region, Repr, Type, Value, json};
use serde_json::Value as Json;

use crate::engine::CodeVersion;
use crate::migration::origins;
use crate::{Runner, former_names};

/// A path, resolved against one version's types.
#[derive(Debug, Clone)]
pub(crate) struct ResolvedPath {
    region: Region,
    /// A field's position or a list's index, for each step. There is at least one.
    steps: Vec<usize>,
    ty: Type,
}

/// A new value for a part of the state.
#[derive(Debug, Clone)]
pub(crate) struct Edit {
    pub path: String,
    target: ResolvedPath,
    value: Value,
}

impl Runner {
    /// The type that the newest code gives a part of the state, such as `ships[2].fuel`.
    pub fn type_in_state(&self, path: &str) -> Result<Type, json::Error> {
        Ok(ResolvedPath::within(&self.newest_game().tick.state, Region::State, path)?.ty)
    }
}

impl ResolvedPath {
    /// Fails unless a plot can show what the path names.
    pub(crate) fn of_number(memory: &Memory, path: &str) -> Result<ResolvedPath, json::Error> {
        ResolvedPath::of_number_among(Region::ALL.map(|region| memory.ty(region)), path)
    }

    /// Where each of these successive versions has one number. The path is that of the last version
    /// that has it.
    pub(crate) fn in_each_version(
        path: &str,
        versions: &[Arc<CodeVersion>],
    ) -> Vec<Option<ResolvedPath>> {
        let named = |entry: &EntryPoint| {
            ResolvedPath::of_number_among(Region::ALL.map(|region| entry.ty(region)), path).ok()
        };
        let mut targets = vec![None::<ResolvedPath>; versions.len()];
        for (i, code) in versions.iter().enumerate().rev() {
            let later = versions.get(i + 1).map(|code| (&code.game.tick, &targets[i + 1]));
            targets[i] = match later {
                Some((later, Some(target))) => target.before_reload(&code.game.tick, later),
                // The later field of this name is another.
                Some((later, None)) if named(later).is_some() => None,
                // A field may be gone for a while, and come back.
                _ => named(&code.game.tick),
            };
        }
        targets
    }

    /// `None` if nothing is there now.
    pub(crate) fn number(&self, memory: &Memory) -> Option<f64> {
        match memory.part(self.region, &self.steps)? {
            Value::Bool(b) => Some(u8::from(b).into()),
            Value::Float(x) => Some(x),
            Value::Float32(x) => Some(x.into()),
            Value::Int(raw) => {
                let bits = self.ty.without_optional().repr().and_then(Repr::bits)?;
                Some(bits.units(raw) as f64 / bits.scale())
            }
            _ => None,
        }
    }

    /// The number that a reload from `old` moves to this path in `new`.
    fn before_reload(&self, old: &EntryPoint, new: &EntryPoint) -> Option<ResolvedPath> {
        let (mut from, mut to) = (old.ty(self.region), new.ty(self.region));
        if from == to {
            return Some(self.clone());
        }
        let mut steps = self.steps.clone();
        for step in &mut steps {
            (from, to) = match (from.without_optional(), to.without_optional()) {
                (Type::List(from), Type::List(to)) => (&from.element, &to.element),
                (Type::Record(from), Type::Record(to)) => {
                    let (position, origin) = (*step, origins(from, to)[*step]?);
                    *step = origin;
                    (&from.fields()[origin].ty, &to.fields()[position].ty)
                }
                _ => return None,
            };
        }
        is_number(from).then(|| ResolvedPath { region: self.region, steps, ty: from.clone() })
    }

    /// Looks in the state, then in what is produced, then in the inputs. `types` has those of
    /// [`Region::ALL`].
    fn of_number_among(types: [&Type; 3], path: &str) -> Result<ResolvedPath, json::Error> {
        let name = path.split(['.', '[']).next().unwrap_or(path);
        let has = |region: &Region| {
            types[*region as usize].as_record().is_some_and(|record| record.field(name).is_some())
        };
        let region = [Region::State, Region::Produces, Region::Requires].into_iter().find(has);
        let region = region.unwrap_or(Region::State);
        let target = ResolvedPath::within(types[region as usize], region, path)?;
        match is_number(&target.ty) {
            true => Ok(target),
            false => {
                Err(error(path, format!("a `{}` is not a number", target.ty.without_optional())))
            }
        }
    }

    /// `whole` is the region's type.
    fn within(whole: &Type, region: Region, path: &str) -> Result<ResolvedPath, json::Error> {
        let malformed = || error(path, "expected a path such as `ships[2].fuel`".into());
        let (mut ty, mut steps) = (whole, Vec::new());
        for segment in path.split('.') {
            let mut pieces = segment.split('[');
            let name = pieces.next().filter(|name| !name.is_empty()).ok_or_else(malformed)?;
            let field = ty.without_optional().as_record().and_then(|record| record.field(name));
            let (position, field) = field.ok_or_else(|| match steps.is_empty() {
                true => error(path, format!("the state has no `{name}`")),
                false => error(path, format!("a `{ty}` has no field `{name}`")),
            })?;
            steps.push(position);
            ty = &field.ty;
            for index in pieces {
                let index = index.strip_suffix(']').and_then(|digits| digits.parse().ok());
                steps.push(index.ok_or_else(malformed)?);
                let list = ty.without_optional().as_list();
                ty = &list.ok_or_else(|| error(path, format!("a `{ty}` is not a list")))?.element;
            }
        }
        Ok(ResolvedPath { region, steps, ty: ty.clone() })
    }
}

impl Edit {
    /// An edit that can be applied to this memory.
    /// A name that a `was:` gives is taken as the new one.
    pub(crate) fn read(memory: &Memory, path: &str, value: &Json) -> Result<Edit, json::Error> {
        let path = &former_names::update_path(memory.ty(Region::State), path);
        let target = ResolvedPath::within(memory.ty(Region::State), Region::State, path)?;
        if target.steps.iter().try_fold(memory.flat(Region::State), |it, &i| it.part(i)).is_none() {
            return Err(error(path, "it is past the end of a list, or inside a `none`".into()));
        }
        let value = former_names::read(&target.ty, value).map_err(|error| error.inside(path))?;
        Ok(Edit { path: path.into(), target, value })
    }

    /// Its path and value under the last of these successive versions, the first being its own.
    pub(crate) fn after_reloads(&self, versions: &[Arc<CodeVersion>]) -> (String, Json) {
        let (mut path, mut value) = (self.path.clone(), self.value_as_json());
        for pair in versions.windows(2) {
            // A field may be gone for a while, and come back under its name.
            let (old, new) = (&pair[0].game.tick.state, &pair[1].game.tick.state);
            if let Some((new_path, ty)) = path_after_reload(&path, old, new) {
                (path, value) = (new_path, former_names::update_json(ty, &value));
            }
        }
        (path, value)
    }

    pub(crate) fn value_as_json(&self) -> Json {
        json::write(&self.target.ty, &self.value)
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Edit>() + self.path.len() + heap_bytes(&self.value)
    }

    pub(crate) fn apply(&self, memory: &mut Memory) {
        let outcome = memory.set_at(Region::State, &self.target.steps, &self.value);
        outcome.expect("the edit was read for this memory");
    }
}

/// Where a reload from one type of state to another moves what the path names, and its type there.
fn path_after_reload<'a>(path: &str, old: &Type, new: &'a Type) -> Option<(String, &'a Type)> {
    let (mut from, mut to, mut new_path) = (old, new, String::new());
    for step in ResolvedPath::within(old, Region::State, path).ok()?.steps {
        (from, to) = match (from.without_optional(), to.without_optional()) {
            (Type::List(from), Type::List(to)) => {
                new_path += &format!("[{step}]");
                (&from.element, &to.element)
            }
            (Type::Record(from), Type::Record(to)) => {
                let position = origins(from, to).iter().position(|it| *it == Some(step))?;
                let (dot, field) =
                    (if new_path.is_empty() { "" } else { "." }, &to.fields()[position]);
                new_path += &format!("{dot}{}", field.name);
                (&from.fields()[step].ty, &field.ty)
            }
            _ => return None,
        };
    }
    Some((new_path, to))
}

fn is_number(ty: &Type) -> bool {
    matches!(ty.without_optional(), Type::Number(_) | Type::Bool)
}

fn error(path: &str, message: String) -> json::Error {
    json::Error { path: path.into(), message }
}

fn heap_bytes(value: &Value) -> usize {
    let text = if let Value::String(text) = value { text.len() } else { 0 };
    size_of::<Value>() + text + value.parts().iter().map(heap_bytes).sum::<usize>()
}
