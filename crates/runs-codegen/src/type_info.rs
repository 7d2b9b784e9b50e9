//! Memoized facts about types: how scalar replacement splits a value into variables, and how two
//! layouts relate.
//!
//! A value in memory has a *logical* type, which is its variable's, and a *physical* type, which
//! lays out the memory. The physical type may have more fields and other bounds. That is how a wide
//! record is passed as a narrow one without a copy.
//!
//! A small tagged union splits into its tag and the *words* that its members share. So it is copied
//! with no test of its tag, and to all that follows lowering it is a record of those.
//!
//! Record types are DAGs, so a walk that is not memoized can take exponential time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use runs_value::{Bound, EnumType, Repr, Type};
use rustc_hash::FxHashMap;

use crate::mir::{Part, is_scalar, part_offset, part_type, unsigned};

/// A record with more leaves than this is not split.
const MAX_LEAVES: usize = 128;

/// Code that traverses a record or a tagged union with more parts than this is outlined.
const MAX_INLINE_PARTS: u64 = 256;

/// Up to this size, copying spare capacity costs less than finding out what is spare.
const MAX_BYTEWISE_COPY_BYTES: u64 = 128;

/// A part of a value that has a variable to itself: a scalar, a list, or what is too large to
/// split.
pub(crate) struct Leaf {
    pub path: Vec<Part>,
    /// From the start of the value.
    pub offset: u64,
    pub ty: Type,
}

#[derive(Default)]
pub(crate) struct TypeInfo {
    leaves: RefCell<FxHashMap<Type, Rc<[Leaf]>>>,
    measures: RefCell<FxHashMap<Type, TypeMetrics>>,
    relations: RefCell<FxHashMap<(Relation, Type, Type), bool>>,
}

#[derive(Clone, Copy)]
struct TypeMetrics {
    parts: u64,
    has_spare_capacity: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    View,
    SameLayout,
    Overwrite,
}

/// Whether every length that meets `inner` meets `outer`.
pub(crate) fn bound_implies(inner: Bound, outer: Bound) -> bool {
    outer.admits(inner.capacity().into()) && (inner.is_exact() || !outer.is_exact())
}

/// The fields of one member of a tagged union.
pub(crate) fn member_fields(union: &EnumType, member: usize) -> impl Iterator<Item = Part> + use<> {
    (0..union.fields(member).fields().len()).map(move |field| Part::MemberField { member, field })
}

/// The type of a word that holds just this scalar. A word may also hold what another member left
/// there, so every pattern of its bits must be a value of its type.
fn word_type(scalar: &Type) -> Type {
    match scalar.repr() {
        Some(repr) if Repr::is_float(repr) => Type::number(repr),
        _ => integer_word(scalar.layout().size),
    }
}

fn integer_word(size: u64) -> Type {
    if size == 8 { Type::INT } else { unsigned(size) }
}

impl TypeInfo {
    /// In the order of the type. An optional's flag comes before its payload.
    pub(crate) fn leaves(&self, ty: &Type) -> Rc<[Leaf]> {
        let whole = || Rc::from([Leaf { path: Vec::new(), offset: 0, ty: ty.clone() }]);
        if !matches!(ty, Type::Record(_) | Type::Optional(_) | Type::TaggedUnion(_)) {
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
    pub(crate) fn is_unsplit(&self, ty: &Type) -> bool {
        !is_scalar(ty) && matches!(&*self.leaves(ty), [only] if only.path.is_empty())
    }

    /// Whether code that traverses this type is too long to repeat at each use.
    pub(crate) fn is_large(&self, ty: &Type) -> bool {
        matches!(ty, Type::Record(_) | Type::TaggedUnion(_))
            && self.measure(ty).parts > MAX_INLINE_PARTS
    }

    /// Whether the best way to copy this type is to copy all of its bytes.
    pub(crate) fn is_bytewise_copyable(&self, ty: &Type) -> bool {
        ty.layout().size <= MAX_BYTEWISE_COPY_BYTES || !self.measure(ty).has_spare_capacity
    }

    /// Whether every value of `physical` can be read, where it is, as a `logical`.
    pub(crate) fn can_view(&self, logical: &Type, physical: &Type) -> bool {
        self.relates(Relation::View, logical, physical)
    }

    /// Whether the two have the same parts at the same offsets.
    pub(crate) fn have_same_layout(&self, a: &Type, b: &Type) -> bool {
        self.relates(Relation::SameLayout, a, b)
    }

    /// Whether any `logical` can be written over a `physical` that is viewed as one. It must fit,
    /// and must not create an element or a payload whose other physical fields would be
    /// uninitialized.
    pub(crate) fn can_overwrite(&self, logical: &Type, physical: &Type) -> bool {
        self.relates(Relation::Overwrite, logical, physical)
    }

    fn split(&self, ty: &Type) -> Option<Vec<Leaf>> {
        let parts = match ty {
            Type::Record(record) => {
                record.fields().iter().map(|field| Part::Field(field.name.clone())).collect()
            }
            Type::TaggedUnion(union) => [vec![Part::Tag], self.words(ty, union)?].concat(),
            _ => vec![Part::Flag, Part::Payload],
        };
        let mut leaves = Vec::new();
        for part in parts {
            for leaf in self.leaves(&part_type(ty, &part)).iter() {
                // The payload of `none` is uninitialized: harmless in a register, but not as a
                // list.
                let is_uninitialized = matches!(part, Part::Payload) && !is_scalar(&leaf.ty);
                if is_uninitialized || leaves.len() == MAX_LEAVES {
                    return None;
                }
                let path = [std::slice::from_ref(&part), &leaf.path].concat();
                let offset = part_offset(ty, &part).saturating_add(leaf.offset);
                leaves.push(Leaf { path, offset, ty: leaf.ty.clone() });
            }
        }
        Some(leaves)
    }

    /// The words of a tagged union, such that each scalar of each member lies within one. `None` if
    /// a member has a leaf that is not a scalar.
    fn words(&self, ty: &Type, union: &EnumType) -> Option<Vec<Part>> {
        let mut scalars = Vec::new();
        for part in (0..union.members.len()).flat_map(|member| member_fields(union, member)) {
            for leaf in self.leaves(&part_type(ty, &part)).iter() {
                is_scalar(&leaf.ty).then_some(())?;
                scalars.push((part_offset(ty, &part) + leaf.offset, word_type(&leaf.ty)));
            }
        }
        // Scalars are aligned to their sizes, so of two that overlap, the larger holds the other.
        scalars.sort_by_key(|(_, scalar)| std::cmp::Reverse(scalar.layout().size));
        let mut words = BTreeMap::<u64, Type>::new();
        for (offset, scalar) in scalars {
            match words.range_mut(..=offset).next_back() {
                Some((start, word)) if offset < start + word.layout().size => {
                    if *word != scalar {
                        *word = integer_word(word.layout().size);
                    }
                }
                _ => _ = words.insert(offset, scalar),
            }
        }
        Some(words.into_iter().map(|(offset, word)| Part::Word(offset, word)).collect())
    }

    fn measure(&self, ty: &Type) -> TypeMetrics {
        let mut whole = TypeMetrics { parts: 1, has_spare_capacity: false };
        let mut add = |part: &Type, is_spare: bool| {
            let part = self.measure(part);
            whole.parts = whole.parts.saturating_add(part.parts);
            whole.has_spare_capacity |= is_spare || part.has_spare_capacity;
        };
        match ty {
            Type::Optional(inner) => add(inner, false),
            Type::List(list) => add(&list.element, !list.bound.is_exact()),
            Type::Record(_) | Type::TaggedUnion(_) => {
                if let Some(&known) = self.measures.borrow().get(ty) {
                    return known;
                }
                // A member may be far smaller than its union.
                ty.children().for_each(|field| add(field, matches!(ty, Type::TaggedUnion(_))));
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
                Relation::SameLayout | Relation::Overwrite => self.have_same_layout(a, b),
            },
            (Type::List(a), Type::List(b)) => {
                let (a_in_b, b_in_a) =
                    (bound_implies(a.bound, b.bound), bound_implies(b.bound, a.bound));
                match relation {
                    Relation::View => b_in_a && self.can_view(&a.element, &b.element),
                    Relation::Overwrite if b.bound.is_exact() => {
                        a_in_b && self.can_overwrite(&a.element, &b.element)
                    }
                    Relation::Overwrite => a_in_b && self.have_same_layout(&a.element, &b.element),
                    Relation::SameLayout => {
                        a_in_b && b_in_a && self.have_same_layout(&a.element, &b.element)
                    }
                }
            }
            (Type::Record(first), Type::Record(second)) => {
                let key = (relation, a.clone(), b.clone());
                if let Some(&known) = self.relations.borrow().get(&key) {
                    return known;
                }
                let any_order = relation != Relation::SameLayout;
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
