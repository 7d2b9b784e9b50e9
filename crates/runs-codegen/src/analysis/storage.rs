//! Where each live variable in memory is, and the allocation of buffers in a function's frame.
//!
//! Any number of variables may be bound to one location. A buffer is free when no binding is inside
//! it, and allocation takes the smallest free buffer that fits (best fit).

use std::collections::BTreeMap;
use std::rc::Rc;

use runs_value::Type;
use rustc_hash::FxHashSet;

use super::alias::{Location, Root};

/// A variable of one activation: its number, offset by the activation's base.
pub(crate) type VarKey = usize;

pub(crate) type Bindings = BTreeMap<VarKey, Rc<Binding>>;

#[derive(Debug)]
pub(crate) struct Binding {
    pub at: Location,
    /// The logical type.
    pub ty: Type,
}

#[derive(Default)]
pub(crate) struct Storage {
    pub bindings: Bindings,
    /// Buffers that are not to be reused, though nothing may be bound to them just now.
    pub reserved: Vec<Location>,
    /// Every spillable list so far. One with the same home is used again, so that paths agree on
    /// it.
    pub spillable_lists: Vec<Location>,
    /// The size of the frame, in bytes.
    pub size: u64,
    /// Regions of a variable's memory that it is about to overwrite, so that others may write them.
    dead_regions: Vec<(VarKey, Location)>,
    /// The offset and size of each buffer that can be reused.
    buffers: Vec<(u64, u64)>,
    generations: usize,
}

impl Storage {
    pub(crate) fn bind(&mut self, key: VarKey, at: Location, ty: &Type) {
        self.bindings.insert(key, Rc::new(Binding { at: at.narrowed_to(ty), ty: ty.clone() }));
    }

    /// A buffer that nothing is bound to.
    pub(crate) fn allocate(&mut self, ty: &Type) -> Location {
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
        self.allocate_permanent(ty)
    }

    /// A new buffer, which is not reused.
    pub(crate) fn allocate_permanent(&mut self, ty: &Type) -> Location {
        Location::new(Root::Scratch { offset: self.extend(ty.layout().size), generation: 0 }, ty)
    }

    /// Adds to the frame, and returns the offset of what is new.
    pub(crate) fn extend(&mut self, bytes: u64) -> u64 {
        let offset = self.size;
        self.size = offset.saturating_add(bytes.div_ceil(8).saturating_mul(8));
        offset
    }

    /// The variables, other than the writer, that a write to `region` could change.
    pub(crate) fn aliases(
        &self,
        writer: VarKey,
        region: &Location,
    ) -> impl Iterator<Item = VarKey> {
        let is_dead = move |key| {
            self.dead_regions.iter().any(|(owner, dead)| *owner == key && dead.contains(region))
        };
        let overlapping =
            self.bindings.iter().filter(|(_, binding)| binding.at.may_overlap(region));
        overlapping.map(|(&key, _)| key).filter(move |&key| key != writer && !is_dead(key))
    }

    /// Whether a variable can write its memory without changing any other.
    pub(crate) fn owns(&self, key: VarKey, at: &Location) -> bool {
        at.is_writable() && self.aliases(key, at).next().is_none()
    }

    /// Lets others write a region of the owner's memory, which the owner is about to overwrite.
    pub(crate) fn begin_overwrite(&mut self, owner: VarKey, region: Location) {
        self.dead_regions.push((owner, region));
    }

    pub(crate) fn end_overwrite(&mut self, owner: VarKey) {
        self.dead_regions.retain(|(key, _)| *key != owner);
    }
}
