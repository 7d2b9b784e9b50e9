//! Finding where two outcomes part, though their types may differ.

use runs_ir::{Region, Type, Value, json};
use serde_json::Value as Json;

use crate::migration::{exactly, origins};
use crate::moment::Moment;

/// Fields are paired as in a reload, and one that only one side has is not compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    /// How many ticks were complete.
    pub tick: u64,
    /// In the state, or else in what is produced, by the new names. For lists that differ only in
    /// length, it is such as `len(ships)`.
    pub path: String,
    pub old: Json,
    pub new: Json,
}

/// A value with its type.
type Typed<'a> = (&'a Type, &'a Value);

impl Difference {
    pub(super) fn between(old: &Moment, new: &Moment) -> Option<Difference> {
        let found = [Region::State, Region::Produces].into_iter().find_map(|region| {
            let (old, new) = (&old.memory, &new.memory);
            compare((old.ty(region), &old.get(region)), (new.ty(region), &new.get(region)), "")
        });
        let tick = new.at.tick;
        found.map(|(path, old, new)| Difference { tick, path, old, new })
    }
}

fn compare((old_ty, old): Typed, (new_ty, new): Typed, path: &str) -> Option<(String, Json, Json)> {
    if old_ty == new_ty && old == new {
        return None;
    }
    let is_present = !matches!((old, new), (Value::None, _) | (_, Value::None));
    match (old_ty.without_optional(), new_ty.without_optional()) {
        (Type::Record(before), Type::Record(after)) if is_present => {
            let fields = after.fields().iter().zip(new.parts());
            fields.zip(origins(before, after)).find_map(|((field, value), position)| {
                let (position, origin) = (position?, &before.fields()[position?]);
                let path =
                    format!("{path}{}{}", if path.is_empty() { "" } else { "." }, field.name);
                compare((&origin.ty, &old.parts()[position]), (&field.ty, value), &path)
            })
        }
        (Type::List(before), Type::List(after)) if is_present => {
            let mut pairs = old.parts().iter().zip(new.parts()).enumerate();
            let element = pairs.find_map(|(i, (old, new))| {
                compare((&before.element, old), (&after.element, new), &format!("{path}[{i}]"))
            });
            let [old, new] = [old, new].map(|list| list.parts().len());
            element
                .or_else(|| (old != new).then(|| (format!("len({path})"), old.into(), new.into())))
        }
        (from, to) => {
            let both = [json::write(old_ty, old), json::write(new_ty, new)];
            let is_same = match from.repr().zip(to.repr()).filter(|_| is_present) {
                Some((from, to)) => exactly(old, from, to).as_ref() == Some(new),
                None => both[0] == both[1],
            };
            let [old, new] = both;
            (!is_same).then(|| (path.into(), old, new))
        }
    }
}
