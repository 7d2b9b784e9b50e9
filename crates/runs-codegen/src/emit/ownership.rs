//! Copy on write, decided at compile time.
//!
//! Reading a variable in memory, or a part of one, binds the new variable to the same location.
//! Only live variables are bound. A write goes ahead in place if it would disturb no other
//! binding; otherwise the writer or the others, whichever is smaller, first move to new buffers.

use std::collections::BTreeMap;
use std::rc::Rc;

use runs_ir::Type;
use rustc_hash::FxHashSet;

use super::function::{Emitter, Key};
use super::location::{Location, Root};
use crate::mir::{Address, Part};
use crate::shapes::type_of;

pub(super) type Bindings = BTreeMap<Key, Rc<Binding>>;

#[derive(Debug)]
pub(super) struct Binding {
    pub at: Location,
    /// The logical type.
    pub ty: Type,
}

#[derive(Default)]
pub(super) struct Storage {
    pub bindings: Bindings,
    /// Buffers that are not to be reused, though nothing may be bound to them just now.
    pub reserved: Vec<Location>,
    /// Every elastic list so far. One with the same home is used again, so that paths agree on it.
    pub elastics: Vec<Location>,
    /// Of the frame.
    pub size: u64,
    /// Parts of a variable's memory that it does not mind being written.
    vacancies: Vec<(Key, Location)>,
    /// The offset and size of each buffer that can be reused.
    buffers: Vec<(u64, u64)>,
    generations: usize,
}

impl Storage {
    pub(super) fn bind(&mut self, key: Key, at: Location, ty: &Type) {
        self.bindings.insert(key, Rc::new(Binding { at: at.narrowed_to(ty), ty: ty.clone() }));
    }

    /// A buffer that nothing is bound to.
    pub(super) fn allocate(&mut self, ty: &Type) -> Location {
        let in_use = self.bindings.values().map(|binding| &binding.at).chain(&self.reserved);
        let busy: FxHashSet<u64> = in_use.filter_map(Location::buffer).collect();
        let suits =
            |&(offset, size): &(u64, u64)| size >= ty.layout().size && !busy.contains(&offset);
        if let Some((offset, _)) =
            self.buffers.iter().copied().filter(suits).min_by_key(|&(_, size)| size)
        {
            self.generations += 1;
            return Location::new(Root::Scratch { offset, generation: self.generations }, ty);
        }
        self.buffers.push((self.size, ty.layout().size));
        self.allocate_for_good(ty)
    }

    /// A new buffer, which is not reused.
    pub(super) fn allocate_for_good(&mut self, ty: &Type) -> Location {
        Location::new(Root::Scratch { offset: self.extend(ty.layout().size), generation: 0 }, ty)
    }

    /// Adds to the frame, and gives the offset of what is new.
    pub(super) fn extend(&mut self, bytes: u64) -> u64 {
        let offset = self.size;
        self.size = offset.saturating_add(bytes.div_ceil(8).saturating_mul(8));
        offset
    }

    /// The variables, other than the writer, that a write to `region` could change.
    pub(super) fn disturbed(&self, writer: Key, region: &Location) -> impl Iterator<Item = Key> {
        let is_vacant = move |key| {
            self.vacancies.iter().any(|(owner, vacant)| *owner == key && vacant.contains(region))
        };
        let overlapping =
            self.bindings.iter().filter(|(_, binding)| binding.at.may_overlap(region));
        overlapping.map(|(&key, _)| key).filter(move |&key| key != writer && !is_vacant(key))
    }

    /// Whether a variable may change its memory without being seen to.
    pub(super) fn owns(&self, key: Key, at: &Location) -> bool {
        at.is_writable() && self.disturbed(key, at).next().is_none()
    }

    pub(super) fn reclaim(&mut self, owner: Key) {
        self.vacancies.retain(|(key, _)| *key != owner);
    }
}

impl Emitter<'_, '_> {
    pub(super) fn binding(&self, key: Key) -> Rc<Binding> {
        self.storage.bindings[&key].clone()
    }

    pub(super) fn locate(&self, address: &Address) -> Location {
        self.follow(&self.binding(self.key(address.var)).at, &address.path)
    }

    /// Whether a variable could be given any new value at that location.
    pub(super) fn can_receive(&self, key: Key, Binding { at, ty }: &Binding) -> bool {
        at.is_always_there()
            && self.unit.shapes.can_overwrite(ty, &at.ty)
            && self.storage.owns(key, at)
    }

    /// Sees to it that a variable could be given any new value where it is.
    pub(super) fn make_receptive(&mut self, key: Key) {
        let binding = self.binding(key);
        if self.can_stretch(&binding.at, &binding.ty) && self.storage.owns(key, &binding.at) {
            let elastic = self.stretch(&binding.at, &binding.ty);
            self.storage.bind(key, elastic, &binding.ty);
        } else if !self.can_receive(key, &binding) {
            self.relocate(key);
        }
    }

    /// Moves what has to move before a write, and gives the location to write.
    pub(super) fn prepare_write(&mut self, to: &Address) -> Location {
        // A length or a flag decides what the rest of its list or optional means.
        let path = match to.path.split_last() {
            Some((Part::Length | Part::Flag, container)) => container,
            _ => &to.path,
        };
        let key = self.key(to.var);
        let writer = self.binding(key);
        let region = self.follow(&writer.at, path);
        let others: Vec<Key> = self.storage.disturbed(key, &region).collect();
        let sizes = others.iter().map(|&other| self.binding(other).ty.layout().size);
        let others_are_smaller = sizes.fold(0, u64::saturating_add) < writer.ty.layout().size;
        let fits = self.unit.shapes.can_overwrite(&logical_type(&writer, path), &region.ty);
        let can_stay = fits || (path.is_empty() && self.can_stretch(&region, &writer.ty));
        if region.is_writable() && can_stay && others_are_smaller {
            others.into_iter().for_each(|other| self.relocate(other));
            if !fits {
                self.make_receptive(key);
            }
        } else {
            self.relocate(key);
        }
        self.locate(to)
    }

    /// If only some fields will be refilled, whatever shares the place must see no others, for
    /// it could write them. Callers that are waiting for this routine write nothing.
    pub(super) fn vacate(&mut self, place: &Address, refill: &Type) {
        let (owner, region) = (self.key(place.var), self.locate(place));
        let sees_only_refill = |key| {
            let other = self.binding(key);
            key < self.activation().base
                || other.at == region && self.unit.shapes.can_view(&other.ty, refill)
        };
        if logical_type(&self.binding(owner), &place.path) == *refill
            || self.storage.disturbed(owner, &region).all(sees_only_refill)
        {
            self.storage.vacancies.push((owner, region));
        }
    }

    /// Gives a variable a buffer of its own, laid out by its logical type.
    pub(super) fn relocate(&mut self, key: Key) {
        let buffer = self.storage.allocate(&self.storage.bindings[&key].ty.clone());
        self.move_to(key, &buffer);
    }

    /// Moves variables to their targets, as if all at once. The target of one that has to move must
    /// be clear of every other target, and of every variable that has none.
    pub(super) fn settle(&mut self, targets: &Bindings) {
        for (&key, target) in targets {
            if target.at.has_home(&self.binding(key).at) {
                self.mark_at_home(&target.at);
                self.storage.bindings.insert(key, target.clone());
            }
        }
        let moves = targets.iter().filter(|(key, target)| self.binding(**key).at != target.at);
        let moves: Vec<(Key, &Location)> = moves.map(|(&key, target)| (key, &target.at)).collect();
        let reserved = self.storage.reserved.len();
        self.storage.reserved.extend(moves.iter().map(|&(_, target)| target.clone()));
        for (i, &(key, _)) in moves.iter().enumerate() {
            if moves[..=i].iter().any(|(_, target)| target.may_overlap(&self.binding(key).at)) {
                self.relocate(key);
            }
        }
        moves.into_iter().for_each(|(key, target)| self.move_to(key, target));
        self.storage.reserved.truncate(reserved);
    }

    fn move_to(&mut self, key: Key, target: &Location) {
        let binding = self.binding(key);
        self.copy(target, &binding.at, &binding.ty);
        self.storage.bind(key, target.clone(), &binding.ty);
    }
}

fn logical_type(binding: &Binding, path: &[Part]) -> Type {
    path.iter().fold(binding.ty.clone(), |whole, part| type_of(&whole, part))
}
