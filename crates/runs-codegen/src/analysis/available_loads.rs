//! Available loads: the locations whose contents are in an SSA value on every path to here.
//!
//! A load or a store makes its location available. A write kills every location that it may alias,
//! and a join keeps the intersection of its predecessors.

use cranelift_codegen::ir::Value;

use super::alias::{Location, Root};

/// More would not stay in registers anyway.
const MAX_AVAILABLE: usize = 32;

/// What is known to be in memory on the way to the code being emitted.
#[derive(Clone, Default)]
pub(crate) struct AvailableLoads(Vec<AvailableLoad>);

#[derive(Clone, PartialEq)]
struct AvailableLoad {
    at: Location,
    value: Value,
    /// How many loops were around the load or the store.
    depth: usize,
}

impl AvailableLoads {
    pub(crate) fn kill(&mut self, written: &Location) {
        self.0.retain(|entry| !entry.at.may_overlap(written));
    }

    pub(crate) fn intersect(&mut self, other: &AvailableLoads) {
        self.0.retain(|entry| other.0.contains(entry));
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&Location, usize) -> bool) {
        self.0.retain(|entry| keep(&entry.at, entry.depth));
    }

    /// The value at a location and its loop depth, if that is at least `min_depth`.
    pub(crate) fn find(&self, at: &Location, min_depth: usize) -> Option<(Value, usize)> {
        let entry = self.0.iter().find(|entry| entry.at == *at && entry.depth >= min_depth)?;
        Some((entry.value, entry.depth))
    }

    pub(crate) fn add(&mut self, at: &Location, value: Value, depth: usize) {
        self.0.retain(|entry| entry.at != *at);
        if self.0.len() == MAX_AVAILABLE {
            // What outer loops loaded is the more likely to be wanted again.
            let deepest = self.0.iter().position(|entry| entry.depth >= depth);
            self.0.remove(deepest.unwrap_or(0));
        }
        // A spillable list's address can change with no write to it.
        if !matches!(at.root, Root::Spillable(_)) {
            self.0.push(AvailableLoad { at: at.clone(), value, depth });
        }
    }
}
