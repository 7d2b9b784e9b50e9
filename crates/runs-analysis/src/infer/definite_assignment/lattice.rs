//! The lattice of definite assignment: a tree of the parts of an output that have been assigned.

use std::collections::BTreeMap;
use std::rc::Rc;

use runs_value::{Bound, RecordType, Type};
use rustc_hash::FxHashSet;

use crate::access_path::{VariableId, index_text};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::infer) enum Assigned {
    Whole,
    Parts(Rc<BTreeMap<Key, Assigned>>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::infer) enum Key {
    Field(usize),
    Element(u32),
    /// The element at a loop's variable. `covers` says that the loop counts through the whole list.
    AtVariable {
        variable: VariableId,
        covers: bool,
    },
    EveryElement,
}

impl Assigned {
    pub(in crate::infer) fn nothing() -> Assigned {
        Assigned::Parts(Rc::default())
    }

    /// Says how many parts were shared with another path, and so had to be copied.
    pub(super) fn set(&mut self, path: &[Key]) -> usize {
        let (Some((key, rest)), Assigned::Parts(parts)) = (path.split_first(), &mut *self) else {
            *self = Assigned::Whole;
            return 0;
        };
        let copied = if Rc::strong_count(parts) > 1 { parts.len() } else { 0 };
        copied + Rc::make_mut(parts).entry(*key).or_insert_with(Assigned::nothing).set(rest)
    }

    /// What is set in both.
    pub(in crate::infer) fn intersect(&self, other: &Assigned) -> Assigned {
        match (self, other) {
            (Assigned::Whole, rest) | (rest, Assigned::Whole) => rest.clone(),
            (Assigned::Parts(a), Assigned::Parts(b)) if Rc::ptr_eq(a, b) => self.clone(),
            (Assigned::Parts(a), Assigned::Parts(b)) => {
                // An element that one sets alone may be among those that the other sets all at
                // once.
                let keys = a.keys().chain(b.keys().filter(|key| !a.contains_key(key)));
                let shared = keys.map(|&key| (key, self.part(key).intersect(&other.part(key))));
                let shared = shared.filter(|(_, part)| *part != Assigned::nothing());
                Assigned::Parts(Rc::new(shared.collect()))
            }
        }
    }

    /// What stays set when a loop ends. If it ran to its end, what each round set at one of
    /// its variables is now set in every element.
    pub(in crate::infer) fn after_loop(&self, ended: &[VariableId], ran_to_end: bool) -> Assigned {
        let Assigned::Parts(parts) = self else { return Assigned::Whole };
        let mut after = BTreeMap::new();
        for (&key, part) in parts.iter() {
            let (key, part) = match key {
                Key::AtVariable { variable, covers } if ended.contains(&variable) => {
                    if !(covers && ran_to_end) {
                        continue;
                    }
                    (Key::EveryElement, part.after_loop(ended, false))
                }
                _ => (key, part.after_loop(ended, ran_to_end)),
            };
            let united = after.get(&key).map_or_else(|| part.clone(), |other| part.unite(other));
            after.insert(key, united);
        }
        Assigned::Parts(Rc::new(after))
    }

    /// What is set of one part.
    pub(super) fn part(&self, key: Key) -> Assigned {
        let Assigned::Parts(parts) = self else { return Assigned::Whole };
        match (parts.get(&key), parts.get(&Key::EveryElement)) {
            (Some(own), Some(every)) => own.unite(every),
            (Some(part), None) | (None, Some(part)) => part.clone(),
            (None, None) => Assigned::nothing(),
        }
    }

    /// The path to the first part of a `ty` that is not set. It stops where nothing at all is.
    pub(in crate::infer) fn first_gap(&self, ty: &Type) -> Option<Vec<Key>> {
        let Assigned::Parts(parts) = self else { return None };
        if parts.is_empty() {
            return has_leaf(ty, &mut FxHashSet::default()).then(Vec::new);
        }
        let inside = |key, ty| Some([vec![key], self.part(key).first_gap(ty)?].concat());
        match ty {
            Type::Unknown => None,
            Type::Record(record) => {
                let mut fields = record.fields().iter().enumerate();
                fields.find_map(|(position, field)| inside(Key::Field(position), &field.ty))
            }
            Type::List(list) if matches!(list.bound, Bound::Exactly(_)) => {
                // Elements that are not named alone are all alike, so one of them tells for all.
                let distinct = (parts.len() as u32 + 1).min(list.bound.capacity());
                (0..distinct).find_map(|index| inside(Key::Element(index), &list.element))
            }
            _ => Some(Vec::new()),
        }
    }

    fn unite(&self, other: &Assigned) -> Assigned {
        let (Assigned::Parts(a), Assigned::Parts(b)) = (self, other) else {
            return Assigned::Whole;
        };
        let mut united = (**a).clone();
        for (key, part) in b.iter() {
            united.entry(*key).and_modify(|own| *own = own.unite(part)).or_insert(part.clone());
        }
        Assigned::Parts(Rc::new(united))
    }
}

/// Such as `.position.z`, and the type of that part.
pub(super) fn display_path<'a>(path: &[Key], mut ty: &'a Type) -> (String, &'a Type) {
    let mut text = String::new();
    for key in path {
        match (key, ty) {
            (Key::Field(position), Type::Record(record)) => {
                text = format!("{text}.{}", record.fields()[*position].name);
                ty = &record.fields()[*position].ty;
            }
            (_, Type::List(list)) => {
                text += &if let Key::Element(index) = key {
                    format!("[{}]", index_text(list, (*index).into()))
                } else {
                    "[_]".into()
                };
                ty = &list.element;
            }
            _ => break,
        }
    }
    (text, ty)
}

/// Whether there is anything to set in it, outside the records that have been `seen`.
fn has_leaf<'t>(ty: &'t Type, seen: &mut FxHashSet<&'t RecordType>) -> bool {
    match ty {
        Type::Unknown => false,
        Type::Record(record) => {
            seen.insert(record) && record.fields().iter().any(|field| has_leaf(&field.ty, seen))
        }
        Type::List(list) if list.bound.is_exact() => {
            list.bound.capacity() > 0 && has_leaf(&list.element, seen)
        }
        _ => true,
    }
}
