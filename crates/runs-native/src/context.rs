//! The working memory of native code, and the decoding of a fault's stack trace from it.

use runs_ir::{Fault, Frame};

use crate::{Cause, Tables};

/// An 8-byte word at a fixed negative offset from the context pointer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cell(usize);

impl Cell {
    /// How many iterations are left.
    pub const BUDGET: Cell = Cell(0);
    /// The details of a fault.
    pub const INDEX: Cell = Cell(1);
    pub const LENGTH: Cell = Cell(2);
    /// In a library, the [number](runs_ir::FaultKind::number) of the fault's kind.
    pub const KIND: Cell = Cell(4);
    /// The address of the [`WorkerPool`](crate::worker_pool::WorkerPool), or null.
    pub(crate) const WORKER_POOL: Cell = Cell(3);

    /// Where the function that has just returned left one of its outputs.
    pub fn output(position: usize) -> Cell {
        Cell(5 + position)
    }

    pub(crate) fn address(self, context: *mut u64) -> *mut u64 {
        context.wrapping_sub(self.0 + 1)
    }

    /// How many cells come before this one.
    pub fn position(self) -> usize {
        self.0
    }

    pub fn offset(self) -> i32 {
        -8 * (self.0 as i32 + 1)
    }
}

pub(crate) struct Context {
    words: Vec<u64>,
    cells: usize,
}

impl Context {
    /// Takes the numbers of cells and of scratch words. `None` if there is no memory for it.
    pub(crate) fn new((cells, scratch): (usize, usize)) -> Option<Context> {
        Some(Context { words: bytemuck::try_zeroed_vec(cells + scratch).ok()?, cells })
    }

    /// Where a fault leaves its details: the cells, and the frames from that word of scratch on.
    pub(crate) fn fault_details(&self, frame: usize) -> (&[u64], &[u64]) {
        (&self.words[..self.cells], &self.words[self.cells + frame..])
    }

    /// Sets the budget for a run, and returns the context pointer.
    pub(crate) fn start(&mut self, budget: u64) -> *mut u64 {
        self.words[self.cells - 1 - Cell::BUDGET.0] = budget;
        self.words.as_mut_ptr().wrapping_add(self.cells)
    }

    /// Decodes the status that the root returned. Fault points are numbered from 1.
    pub(crate) fn outcome(&self, mut status: u64, tables: &Tables) -> Result<(), Fault> {
        let mut function = tables.functions.last().expect("there is a root");
        let (mut frame, mut frames) = (0, Vec::new());
        while status != 0 {
            let read = move |offset: u64| self.words[self.cells + ((frame + offset) / 8) as usize];
            let point = &function.fault_points[status as usize - 1];
            frames.extend(point.frames.iter().map(|&(activation, site, slot)| Frame {
                function: function.activations[activation],
                site,
                slot: slot.map(|offset| read(offset) as u32),
            }));
            let Cause::Callee(callee, offset) = point.cause else {
                let [index, length] =
                    [Cell::INDEX, Cell::LENGTH].map(|cell| self.words[self.cells - 1 - cell.0]);
                let kind = point.cause.kind(index, length).expect("it is the function's own");
                return Err(Fault { kind, frames });
            };
            (status, frame) = (read(offset), frame + function.frame_bytes);
            function = &tables.functions[function.callees[callee]];
        }
        Ok(())
    }
}
