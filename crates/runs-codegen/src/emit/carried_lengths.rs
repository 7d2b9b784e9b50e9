//! Keeps the length of a list in a register through a loop that changes it.
//!
//! Each iteration of a loop that appends would otherwise wait to load the length that the last one
//! stored. The stores stay, so memory is always right: this only carries an available load round
//! the loop, as a block parameter. The lists are found by an earlier attempt at the function.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, Value};

use super::emitter::Emitter;
use crate::analysis::alias::Location;
use crate::analysis::available_loads::AvailableLoads;
use crate::analysis::range::Range;
use crate::analysis::storage::Bindings;
use crate::mir::{Label, Part};

/// For each loop. More would not stay in registers anyway.
const MAX_CARRIED: usize = 2;

#[derive(Clone)]
pub(super) struct CarriedLength {
    at: Location,
    capacity: u32,
}

impl CarriedLength {
    /// `None` unless a list of variable length is there, and stays there as it grows.
    fn of(list: &Location) -> Option<CarriedLength> {
        let bound = list.ty.as_list()?.bound;
        let can_carry =
            !bound.is_exact() && list.is_always_valid() && list.as_spillable().is_none();
        can_carry
            .then(|| CarriedLength { at: list.part(&Part::Length), capacity: bound.capacity() })
    }
}

impl Emitter<'_, '_> {
    /// The lengths to carry through the loop that is about to start.
    pub(super) fn lengths_to_carry(&self, label: Label) -> Vec<CarriedLength> {
        let (routine, resized) = (self.activation().id, &self.retry_facts.resized);
        let lists = self
            .storage
            .bindings
            .iter()
            .filter(|&(&key, _)| resized.contains(&(routine, label, key)));
        lists.filter_map(|(_, list)| CarriedLength::of(&list.at)).take(MAX_CARRIED).collect()
    }

    /// At the end of an innermost loop, notes the lists that it did nothing to but set their
    /// elements and their lengths.
    pub(super) fn note_resized_lists(
        &mut self,
        label: Label,
        at_head: &Bindings,
        first_write: usize,
    ) {
        let (routine, writes) = (self.activation().id, &self.accesses.writes()[first_write..]);
        for (&key, list) in at_head {
            let Some(CarriedLength { at, .. }) = CarriedLength::of(&list.at) else { continue };
            let mut changes = writes.iter().filter(|written| written.may_overlap(&at)).peekable();
            if changes.peek().is_some() && changes.all(|written| *written == at) {
                let is_new = self.retry_facts.resized.insert((routine, label, key));
                self.retry_facts.revision += usize::from(is_new);
            }
        }
    }

    /// The carried lengths that are in registers on all the edges to a join, but not in the same.
    pub(super) fn lengths_to_join(&self, edges: &[&AvailableLoads]) -> Vec<CarriedLength> {
        let differs = |length: &&CarriedLength| {
            let values = edges.iter().map(|edge| edge.find(&length.at, self.loops.len()));
            values.collect::<Option<Vec<_>>>().is_some_and(|all| all.iter().any(|it| *it != all[0]))
        };
        self.carried_lengths.iter().filter(differs).cloned().collect()
    }

    /// The arguments for a jump to a block that [receives](Emitter::receive_lengths) them.
    pub(super) fn current_lengths(&mut self, lengths: &[CarriedLength]) -> Vec<Value> {
        // What was loaded outside this loop may have been overwritten by an earlier iteration.
        let depth = self.loops.len();
        let current =
            |CarriedLength { at, .. }: &CarriedLength| match self.available.find(at, depth) {
                Some((value, _)) => value,
                None => self.load_unrecorded(at),
            };
        lengths.iter().map(current).collect()
    }

    /// Adds a parameter for each length to a block, at whose start they are then available.
    pub(super) fn receive_lengths(&mut self, block: Block, lengths: &[CarriedLength]) {
        for CarriedLength { at, capacity } in lengths {
            let value = self.cursor.func.dfg.append_block_param(block, I64);
            self.ranges().set_range(value, Range::new(0, (*capacity).into()));
            self.available.add(at, value, self.loops.len());
        }
    }
}
