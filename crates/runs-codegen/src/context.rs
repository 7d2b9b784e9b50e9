//! The working memory of native code, and how a fault is read back from it.
//!
//! Every function is passed one pointer. The scratch area lies above it, and 8-byte cells lie below
//! it. A function returns 0, or else the number of the [`FaultPoint`] at which it stopped.

use runs_ir::{Bound, Fault, FaultKind, Frame, FunctionId, Site};

/// Counts downwards from the pointer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell(pub usize);

impl Cell {
    /// How many rounds are left.
    pub(crate) const BUDGET: Cell = Cell(0);
    /// The details of a fault.
    pub(crate) const INDEX: Cell = Cell(1);
    pub(crate) const LENGTH: Cell = Cell(2);
    pub(crate) const RESERVED: usize = 3;

    pub(crate) fn offset(self) -> i32 {
        -8 * (self.0 as i32 + 1)
    }
}

/// A place at which a native function can stop.
pub(crate) struct FaultPoint {
    /// The function and those inlined into it, each with the cell that holds its slot.
    pub frames: Vec<(FunctionId, Site, Option<Cell>)>,
    pub cause: Cause,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Plain(FaultKind),
    Index {
        is_unsigned: bool,
    },
    Bound(Bound),
    /// The cell holds what a callee returned.
    Callee(Cell),
}

pub(crate) struct Context {
    words: Vec<u64>,
    cells: usize,
}

impl Context {
    pub(crate) fn new(cells: usize, scratch_bytes: u64) -> Context {
        Context { words: vec![0; cells + scratch_bytes.div_ceil(8) as usize], cells }
    }

    /// Gives a run its budget, and the pointer for it.
    pub(crate) fn start(&mut self, budget: u64) -> *mut u64 {
        self.words[self.cells - 1 - Cell::BUDGET.0] = budget;
        self.words.as_mut_ptr().wrapping_add(self.cells)
    }

    /// What a run that returned `status` came to. Points are numbered from 1.
    pub(crate) fn outcome(&self, status: u64, points: &[FaultPoint]) -> Result<(), Fault> {
        let read = |cell: Cell| self.words[self.cells - 1 - cell.0];
        let (mut status, mut frames) = (status, Vec::new());
        while status != 0 {
            let point = &points[status as usize - 1];
            frames.extend(point.frames.iter().map(|&(function, site, slot)| Frame {
                function,
                site,
                slot: slot.map(|cell| read(cell) as u32),
            }));
            let (index, length) = (read(Cell::INDEX), read(Cell::LENGTH));
            let kind = match point.cause {
                Cause::Plain(kind) => kind,
                Cause::Index { is_unsigned } => FaultKind::IndexOutOfRange {
                    index: if is_unsigned { index.into() } else { (index as i64).into() },
                    length: length as u32,
                },
                Cause::Bound(bound) => FaultKind::ListBound { length, bound },
                Cause::Callee(cell) => {
                    status = read(cell);
                    continue;
                }
            };
            return Err(Fault { kind, frames });
        }
        Ok(())
    }
}
