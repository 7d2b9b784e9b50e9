//! Facts about types: how a value splits into variables, and how two layouts relate.
//!
//! A value in memory has a *logical* type, which its variable has, and a *physical* one, by which
//! the memory is laid out. The physical type may have more fields and other bounds.
//!
//! Records share their parts, so every answer about one is remembered.

use std::cell::RefCell;
use std::rc::Rc;

use runs_ir::{Bound, Type};
use rustc_hash::FxHashMap;

use crate::mir::Part;

/// A record with more leaves than this stays whole, in memory.
const MAX_LEAVES: usize = 128;

/// Code that walks a record with more parts than this is a function of its own.
const MAX_INLINE_PARTS: u64 = 256;

/// Up to this size, copying spare capacity costs less than finding out what is spare.
const SMALL_BYTES: u64 = 128;

/// A part of a value that has a variable to itself: a scalar, a list, or what is too large to split.
pub(crate) struct Leaf {
    pub path: Vec<Part>,
    pub ty: Type,
}

#[derive(Default)]
pub(crate) struct Shapes {
    leaves: RefCell<FxHashMap<Type, Rc<[Leaf]>>>,
    measures: RefCell<FxHashMap<Type, Measure>>,
    relations: RefCell<FxHashMap<(Relation, Type, Type), bool>>,
}

#[derive(Clone, Copy)]
struct Measure {
    parts: u64,
    has_spare_room: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    View,
    Congruent,
    Overwrite,
}

pub(crate) fn is_scalar(ty: &Type) -> bool {
    !matches!(ty, Type::Optional(_) | Type::List(_) | Type::Record(_))
}

/// Whether every length that meets `inner` meets `outer`.
pub(crate) fn is_within(inner: Bound, outer: Bound) -> bool {
    outer.admits(inner.capacity().into()) && (inner.is_exact() || !outer.is_exact())
}

/// The type of a part of a `whole`.
pub(crate) fn type_of(whole: &Type, part: &Part) -> Type {
    match (whole, part) {
        (_, Part::Length) => Type::INT,
        (_, Part::Flag) => Type::Bool,
        (Type::Optional(inner), Part::Payload) => (**inner).clone(),
        (Type::List(list), Part::Element(_)) => list.element.clone(),
        (Type::Record(record), Part::Field(name)) if let Some((_, field)) = record.field(name) => {
            field.ty.clone()
        }
        _ => panic!("a `{whole}` has no {part:?}"),
    }
}

impl Shapes {
    /// In the order of the type. An optional's flag comes before its payload.
    pub(crate) fn leaves(&self, ty: &Type) -> Rc<[Leaf]> {
        let whole = || Rc::from([Leaf { path: Vec::new(), ty: ty.clone() }]);
        if !matches!(ty, Type::Record(_) | Type::Optional(_)) {
            return whole();
        }
        if let Some(known) = self.leaves.borrow().get(ty) {
            return known.clone();
        }
        let leaves = self.split(ty).map_or_else(whole, Rc::from);
        self.leaves.borrow_mut().insert(ty.clone(), leaves.clone());
        leaves
    }

    /// Whether a value of this type is one variable in memory.
    pub(crate) fn stays_whole(&self, ty: &Type) -> bool {
        !is_scalar(ty) && matches!(&*self.leaves(ty), [only] if only.path.is_empty())
    }

    /// Whether code that walks this type is too long to repeat at each use.
    pub(crate) fn is_heavy(&self, ty: &Type) -> bool {
        matches!(ty, Type::Record(_)) && self.measure(ty).parts > MAX_INLINE_PARTS
    }

    /// Whether the best way to copy this type is to copy all of its bytes.
    pub(crate) fn is_dense(&self, ty: &Type) -> bool {
        ty.layout().size <= SMALL_BYTES || !self.measure(ty).has_spare_room
    }

    /// Whether every value of `physical` can be read, where it is, as a `logical`.
    pub(crate) fn can_view(&self, logical: &Type, physical: &Type) -> bool {
        self.relates(Relation::View, logical, physical)
    }

    /// Whether the two have the same parts at the same offsets.
    pub(crate) fn are_congruent(&self, a: &Type, b: &Type) -> bool {
        self.relates(Relation::Congruent, a, b)
    }

    /// Whether any `logical` can be written over a `physical` that is viewed as one, with room for
    /// all of it, and with no element or payload coming into being that lacks its other fields.
    pub(crate) fn can_overwrite(&self, logical: &Type, physical: &Type) -> bool {
        self.relates(Relation::Overwrite, logical, physical)
    }

    fn split(&self, ty: &Type) -> Option<Vec<Leaf>> {
        let parts = match ty {
            Type::Record(record) => {
                record.fields().iter().map(|field| Part::Field(field.name.clone())).collect()
            }
            _ => vec![Part::Flag, Part::Payload],
        };
        let mut leaves = Vec::new();
        for part in parts {
            for leaf in self.leaves(&type_of(ty, &part)).iter() {
                // The payload of `none` is junk: harmless in a register, but not as a list.
                let is_junk = matches!(part, Part::Payload) && !is_scalar(&leaf.ty);
                if is_junk || leaves.len() == MAX_LEAVES {
                    return None;
                }
                let path = [std::slice::from_ref(&part), &leaf.path].concat();
                leaves.push(Leaf { path, ty: leaf.ty.clone() });
            }
        }
        Some(leaves)
    }

    fn measure(&self, ty: &Type) -> Measure {
        let mut whole = Measure { parts: 1, has_spare_room: false };
        let mut add = |part: &Type, is_spare: bool| {
            let part = self.measure(part);
            whole.parts = whole.parts.saturating_add(part.parts);
            whole.has_spare_room |= is_spare || part.has_spare_room;
        };
        match ty {
            Type::Optional(inner) => add(inner, false),
            Type::List(list) => add(&list.element, !list.bound.is_exact()),
            Type::Record(record) => {
                if let Some(&known) = self.measures.borrow().get(ty) {
                    return known;
                }
                record.fields().iter().for_each(|field| add(&field.ty, false));
                self.measures.borrow_mut().insert(ty.clone(), whole);
            }
            _ => {}
        }
        whole
    }

    fn relates(&self, relation: Relation, a: &Type, b: &Type) -> bool {
        match (a, b) {
            _ if a == b => true,
            (Type::Optional(a), Type::Optional(b)) => match relation {
                Relation::View => self.can_view(a, b),
                Relation::Congruent | Relation::Overwrite => self.are_congruent(a, b),
            },
            (Type::List(a), Type::List(b)) => {
                let (a_in_b, b_in_a) = (is_within(a.bound, b.bound), is_within(b.bound, a.bound));
                match relation {
                    Relation::View => b_in_a && self.can_view(&a.element, &b.element),
                    Relation::Overwrite if b.bound.is_exact() => {
                        a_in_b && self.can_overwrite(&a.element, &b.element)
                    }
                    Relation::Overwrite => a_in_b && self.are_congruent(&a.element, &b.element),
                    Relation::Congruent => {
                        a_in_b && b_in_a && self.are_congruent(&a.element, &b.element)
                    }
                }
            }
            (Type::Record(first), Type::Record(second)) => {
                let key = (relation, a.clone(), b.clone());
                if let Some(&known) = self.relations.borrow().get(&key) {
                    return known;
                }
                let any_order = relation != Relation::Congruent;
                let holds = (any_order || first.fields().len() == second.fields().len())
                    && first.fields().iter().enumerate().all(|(i, field)| {
                        second.field(&field.name).is_some_and(|(j, other)| {
                            (any_order || i == j) && self.relates(relation, &field.ty, &other.ty)
                        })
                    });
                self.relations.borrow_mut().insert(key, holds);
                holds
            }
            _ => false,
        }
    }
}
