//! Alias analysis, on access paths that are known at compile time.
//!
//! A [`Location`] is a root and a path of offsets and indices. Different roots never alias: a
//! writable parameter is exclusive to its callee, and frame buffers are disjoint. Under one root,
//! two paths are disjoint if they diverge at constant offsets. A dynamic index may alias any
//! element of its list, and a field of a tagged union any field of its other members.

use std::rc::Rc;

use cranelift_codegen::ir::Value;
use runs_value::Type;
use rustc_hash::FxHashMap;

use crate::mir::{Part, part_offset, part_type, unsigned};

/// Looking back over more writes than this is not worth the one store that it could save.
const MAX_LOOK_BACK: usize = 256;

/// An access path. Two that are equal have the same address at run time.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Location {
    pub root: Root,
    pub path: Vec<PathStep>,
    /// The physical type.
    pub ty: Type,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Root {
    /// A writable parameter aliases no other root.
    Parameter {
        pointer: Value,
        writable: bool,
    },
    /// A buffer in this function's frame. Each use of it is a new generation.
    Scratch {
        offset: u64,
        generation: usize,
    },
    /// A position among the function's constants.
    Constant(usize),
    Spillable(Rc<Spillable>),
}

/// A list that is at its home while it fits there, and in its spill buffer while it does not.
#[derive(Debug, PartialEq)]
pub(crate) struct Spillable {
    pub home: Location,
    /// No other value is ever put here.
    pub spill: Location,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum PathStep {
    Offset(u64),
    Element {
        first: u64,
        index: Value,
        stride: u64,
        capacity: u32,
    },
    /// Into a field of that member of a tagged union.
    MemberField {
        member: usize,
        offset: u64,
    },
}

/// The loads and the writes so far. They show what a loop writes, and when a store is redundant.
#[derive(Default)]
pub(crate) struct AccessLog {
    writes: Vec<Location>,
    /// Where each value was loaded from, and after how many writes.
    loads: FxHashMap<Value, (Location, usize)>,
}

impl Location {
    pub(crate) fn new(root: Root, ty: &Type) -> Location {
        Location { root, path: Vec::new(), ty: ty.clone() }
    }

    pub(crate) fn spillable(home: Location, spill: Location) -> Location {
        let ty = spill.ty.clone();
        Location::new(Root::Spillable(Rc::new(Spillable { home, spill })), &ty)
    }

    /// The home of a spillable list if every value of that logical type fits there, or else this.
    pub(crate) fn narrowed_to(self, ty: &Type) -> Location {
        match self.as_spillable() {
            Some(Spillable { home, .. }) if capacity(ty) <= capacity(&home.ty) => home.clone(),
            _ => self,
        }
    }

    pub(crate) fn has_home(&self, at: &Location) -> bool {
        self.as_spillable().is_some_and(|spillable| spillable.home == *at)
    }

    pub(crate) fn is_writable(&self) -> bool {
        match &self.root {
            Root::Parameter { writable, .. } => *writable,
            Root::Scratch { .. } => true,
            Root::Constant(_) => false,
            Root::Spillable(spillable) => spillable.home.is_writable(),
        }
    }

    /// The list that this is, if it is a spillable one.
    pub(crate) fn as_spillable(&self) -> Option<&Spillable> {
        match &self.root {
            Root::Spillable(spillable) if self.path.is_empty() => Some(spillable),
            _ => None,
        }
    }

    /// Whether this is valid on every path. A part of a spillable list is not, since the list may
    /// move. Nor is a member's field, since another member may be there.
    pub(crate) fn is_always_valid(&self) -> bool {
        !self.path.iter().any(|step| matches!(step, PathStep::MemberField { .. }))
            && self.home().is_none_or(|home| self.path.is_empty() && home.is_always_valid())
    }

    /// The offset of the reusable buffer that this is in.
    pub(crate) fn buffer(&self) -> Option<u64> {
        match self.root {
            Root::Scratch { offset, .. } => Some(offset),
            _ => self.home()?.buffer(),
        }
    }

    /// Whether the address has no dynamic index, and so can be computed anywhere in the function.
    pub(crate) fn is_static(&self) -> bool {
        self.indices().next().is_none() && self.home().is_none_or(Location::is_static)
    }

    /// Each index on the way here, with the capacity of its list.
    pub(crate) fn indices(&self) -> impl Iterator<Item = (Value, u32)> {
        self.path.iter().filter_map(|step| match *step {
            PathStep::Element { index, capacity, .. } => Some((index, capacity)),
            PathStep::Offset(_) | PathStep::MemberField { .. } => None,
        })
    }

    pub(crate) fn contains(&self, inner: &Location) -> bool {
        (self.root == inner.root && inner.path.starts_with(&self.path))
            || inner.home().is_some_and(|home| self.contains(home))
    }

    pub(crate) fn may_overlap(&self, other: &Location) -> bool {
        match (&self.root, &other.root) {
            (a, b) if a == b => !are_disjoint(&self.path, &other.path),
            (Root::Scratch { offset: a, .. }, Root::Scratch { offset: b, .. }) => a == b,
            // One spillable list may be inside an element of another, so the deeper is resolved
            // first.
            _ if self.depth() < other.depth() => other.may_overlap(self),
            _ => self.home().is_some_and(|home| home.may_overlap(other)),
        }
    }

    /// Any part but an element.
    pub(crate) fn part(&self, part: &Part) -> Location {
        let (offset, ty) = (part_offset(&self.ty, part), part_type(&self.ty, part));
        match *part {
            Part::Length => self.step(PathStep::Offset(offset), unsigned(4)),
            Part::MemberField { member, .. } => {
                self.step(PathStep::MemberField { member, offset }, ty)
            }
            _ => self.step(PathStep::Offset(offset), ty),
        }
    }

    /// An element of this list. `constant` is the value of the index, if that is known.
    pub(crate) fn element(&self, index: Value, constant: Option<i64>) -> Location {
        let ty = self.ty.as_list().expect("a list");
        let (first, stride) = (ty.elements_offset(), ty.element.layout().size);
        // A constant index past the end is only on a path that faults, and must not become a static
        // location.
        let is_in_bounds = |index: &i64| (0..ty.bound.capacity().into()).contains(index);
        let step = match constant.filter(is_in_bounds) {
            Some(index) => {
                PathStep::Offset(first.saturating_add(stride.saturating_mul(index as u64)))
            }
            None => PathStep::Element { first, index, stride, capacity: ty.bound.capacity() },
        };
        self.step(step, ty.element.clone())
    }

    /// The home of the spillable list that this is in.
    fn home(&self) -> Option<&Location> {
        match &self.root {
            Root::Spillable(spillable) => Some(&spillable.home),
            _ => None,
        }
    }

    fn depth(&self) -> usize {
        self.home().map_or(0, |home| 1 + home.depth())
    }

    fn step(&self, step: PathStep, ty: Type) -> Location {
        Location { root: self.root.clone(), path: [&self.path[..], &[step]].concat(), ty }
    }
}

impl AccessLog {
    pub(crate) fn writes(&self) -> &[Location] {
        &self.writes
    }

    pub(crate) fn record_write(&mut self, at: &Location) {
        self.writes.push(at.clone());
    }

    pub(crate) fn record_load(&mut self, at: &Location, value: Value) {
        self.loads.insert(value, (at.clone(), self.writes.len()));
    }

    /// Whether the value was loaded from there, and is still there.
    pub(crate) fn still_holds(&self, at: &Location, value: Value) -> bool {
        self.loads.get(&value).is_some_and(|(source, time)| {
            let since = &self.writes[*time..];
            source == at
                && since.len() <= MAX_LOOK_BACK
                && !since.iter().any(|to| to.may_overlap(at))
        })
    }

    /// At the start of a loop, writes that are not yet emitted may already have run.
    pub(crate) fn forget_loads(&mut self) {
        self.loads = FxHashMap::default();
    }
}

/// Whether two paths from one root lead to memory that cannot overlap.
fn are_disjoint(a: &[PathStep], b: &[PathStep]) -> bool {
    use PathStep::{Element, MemberField, Offset};
    for steps in a.iter().zip(b) {
        let diverge = match steps {
            (Offset(a), Offset(b)) => a != b,
            // A list's length comes before its elements.
            (Offset(at), Element { first, .. }) | (Element { first, .. }, Offset(at)) => at < first,
            // The rest of the paths are through different types.
            (MemberField { member: a, .. }, MemberField { member: b, .. }) if a != b => {
                return false;
            }
            (MemberField { offset: a, .. }, MemberField { offset: b, .. }) => a != b,
            // The other is the tag.
            (MemberField { .. }, _) | (_, MemberField { .. }) => true,
            (Element { .. }, Element { .. }) => false,
        };
        if diverge {
            return true;
        }
    }
    false
}

pub(crate) fn capacity(list: &Type) -> u32 {
    list.as_list().expect("a list").bound.capacity()
}
