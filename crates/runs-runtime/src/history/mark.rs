//! Markers for a timeline: reloads, faults and edits.

use crate::snapshot::Timestamp;
use crate::{Change, FaultReport, Migration};

/// Something that happened between two ticks.
#[derive(Debug, Clone)]
pub struct Mark {
    /// How many ticks were complete.
    pub tick: u64,
    pub kind: MarkKind,
    /// How many events came before it.
    pub(super) events: usize,
}

#[derive(Debug, Clone)]
pub enum MarkKind {
    Reload(Migration),
    /// The next tick faulted, and was undone.
    Fault(FaultReport),
    /// The path of the state that was edited.
    Edit(String),
}

impl Mark {
    /// The timestamp just before it.
    pub(super) fn timestamp(&self) -> Timestamp {
        Timestamp { tick: self.tick, events: self.events }
    }

    pub(super) fn bytes(&self) -> usize {
        let change = |it: &Change| size_of::<Change>() + it.path.len() + it.detail.len();
        let held = match &self.kind {
            MarkKind::Reload(Migration { state, inputs, .. }) => {
                state.iter().chain(inputs).map(change).sum()
            }
            MarkKind::Fault(report) => size_of_val(&*report.fault.frames),
            MarkKind::Edit(path) => path.len(),
        };
        size_of::<Mark>() + held
    }
}
