//! The working memory of native code, and how a fault is read back from it.
//!
//! Every function is passed the context, below which lie 8-byte cells, and its own frame in the
//! scratch area above it. The frames of its callees follow that. A function returns 0, or else the
//! number of the [`FaultPoint`] at which it stopped.

use runs_ir::{Bound, Fault, FaultKind, Frame, Site};

use crate::emit::Artifact;

/// Counts downwards from the context.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Cell(usize);

impl Cell {
    /// How many rounds are left.
    pub(crate) const BUDGET: Cell = Cell(0);
    /// The details of a fault.
    pub(crate) const INDEX: Cell = Cell(1);
    pub(crate) const LENGTH: Cell = Cell(2);
    /// The address of the [`Crew`](crate::crew::Crew), or null.
    pub(crate) const CREW: Cell = Cell(3);

    /// Where the function that has just returned left one of its outputs.
    pub(crate) fn output(position: usize) -> Cell {
        Cell(4 + position)
    }

    pub(crate) fn of(self, context: *mut u64) -> *mut u64 {
        context.wrapping_sub(self.0 + 1)
    }

    pub(crate) fn offset(self) -> i32 {
        -8 * (self.0 as i32 + 1)
    }
}

/// A place at which a native function can stop. A `u64` here is an offset in its frame.
pub(crate) struct FaultPoint {
    /// Those of its activations that are under way, each with where its slot is left.
    pub frames: Vec<(usize, Site, Option<u64>)>,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Plain(FaultKind),
    Index {
        is_unsigned: bool,
    },
    Bound(Bound),
    /// One of its callees stopped, and this is where what that returned is left.
    Callee(usize, u64),
}

pub(crate) struct Context {
    words: Vec<u64>,
    cells: usize,
}

impl Context {
    pub(crate) fn new(artifact: &Artifact) -> Context {
        Context::of_sizes((artifact.cells(), (artifact.root().scratch_bytes / 8) as usize))
    }

    /// From how many cells it has, and how many words of scratch.
    pub(crate) fn of_sizes((cells, scratch): (usize, usize)) -> Context {
        Context { words: vec![0; cells + scratch], cells }
    }

    pub(crate) fn sizes(&self) -> (usize, usize) {
        (self.cells, self.words.len() - self.cells)
    }

    pub(crate) fn budget(&self) -> u64 {
        self.words[self.cells - 1 - Cell::BUDGET.0]
    }

    /// Where a fault leaves its details: the cells, and the frames from that word of scratch on.
    pub(crate) fn notes_from(&self, frame: usize) -> (&[u64], &[u64]) {
        (&self.words[..self.cells], &self.words[self.cells + frame..])
    }

    /// Gives a run its budget, and the pointer for it.
    pub(crate) fn start(&mut self, budget: u64) -> *mut u64 {
        self.words[self.cells - 1 - Cell::BUDGET.0] = budget;
        self.words.as_mut_ptr().wrapping_add(self.cells)
    }

    /// What a run that returned `status` came to. Points are numbered from 1.
    pub(crate) fn outcome(&self, mut status: u64, artifact: &Artifact) -> Result<(), Fault> {
        let (mut placed, mut frame, mut frames) = (artifact.root(), 0, Vec::new());
        while status != 0 {
            let read = move |offset: u64| self.words[self.cells + ((frame + offset) / 8) as usize];
            let point = &placed.native.fault_points[status as usize - 1];
            frames.extend(point.frames.iter().map(|&(activation, site, slot)| Frame {
                function: placed.activations[activation],
                site,
                slot: slot.map(|offset| read(offset) as u32),
            }));
            let [index, length] =
                [Cell::INDEX, Cell::LENGTH].map(|cell| self.words[self.cells - 1 - cell.0]);
            let kind = match point.cause {
                Cause::Plain(kind) => kind,
                Cause::Index { is_unsigned } => FaultKind::IndexOutOfRange {
                    index: if is_unsigned { index.into() } else { (index as i64).into() },
                    length: length as u32,
                },
                Cause::Bound(bound) => FaultKind::ListBound { length, bound },
                Cause::Callee(callee, offset) => {
                    status = read(offset);
                    frame += placed.native.frame_bytes;
                    placed = &artifact.functions[placed.callees[callee]];
                    continue;
                }
            };
            return Err(Fault { kind, frames });
        }
        Ok(())
    }
}

impl Artifact {
    /// How many cells the code uses.
    pub(crate) fn cells(&self) -> usize {
        let outputs = self.functions.iter().map(|placed| placed.native.outputs.len());
        Cell::output(outputs.max().unwrap_or(0)).0
    }
}
