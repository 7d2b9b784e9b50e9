//! Redundant load elimination, store-to-load forwarding, and loop-invariant code motion (LICM) of
//! loads.
//!
//! What a loop writes is known only after it is emitted, so LICM is optimistic: each read first
//! assumes that the enclosing loops do not write its location. If one does, that becomes a retry
//! fact, and the function is emitted again. A hoisted load may run where the original would not
//! have, so its indices must be known to be within their lists' capacities.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{Inst, Value};

use super::emitter::Emitter;
use crate::analysis::alias::{Location, Root};
use crate::analysis::range::Range;
use crate::mir::Instr;

/// For each loop. More would not stay in registers anyway.
const MAX_HOISTED: usize = 12;

/// A loop with more writes than this is taken to write everywhere.
const MAX_WRITES: usize = 512;

/// An instruction of one activation.
pub(super) type ReadId = (usize, *const Instr);

/// A loop that is being emitted.
pub(super) struct LoopState {
    /// The jump into it. Hoisted loads go just before this.
    entry_jump: Inst,
    /// How many values, facts and writes came before it.
    values: usize,
    facts: usize,
    writes: usize,
    hoisted: usize,
    /// The reads that assume that it does not write their location.
    speculated_reads: Vec<(ReadId, Location)>,
}

impl Emitter<'_, '_> {
    /// The scalar at a location, which is known to be within that range.
    pub(super) fn read_scalar(&mut self, instr: &Instr, at: &Location, within: Range) -> Value {
        if let Some(constant) = self.constant_at(at) {
            return self.int(constant);
        }
        let id = (self.activation().number, std::ptr::from_ref(instr));
        let min_depth = self.retry_facts.min_depth.get(&id).copied().unwrap_or(0);
        let available = self.available.find(at, min_depth);
        let (value, depth) = available.unwrap_or_else(|| {
            let depths = min_depth..self.loops.len();
            let depth = depths.rev().take_while(|&depth| self.can_hoist(at, depth)).last();
            let value = match depth {
                Some(depth) => self.hoist_load(at, depth),
                None => self.load(at),
            };
            self.ranges().set_range(value, within);
            let depth = depth.unwrap_or(self.loops.len());
            self.available.add(at, value, depth);
            (value, depth)
        });
        self.loops[depth..]
            .iter_mut()
            .for_each(|state| state.speculated_reads.push((id, at.clone())));
        value
    }

    /// Stores a scalar, and makes it available to later reads.
    pub(super) fn write_scalar(&mut self, at: &Location, value: Value) {
        self.store(at, value);
        self.available.add(at, value, self.loops.len());
    }

    pub(super) fn record_write(&mut self, at: &Location) {
        self.accesses.record_write(at);
        self.available.kill(at);
    }

    /// To be called just after the jump into a loop.
    pub(super) fn enter_loop(&mut self) {
        let function = &self.cursor.func;
        let block = self.cursor.current_block().expect("there is always one");
        self.loops.push(LoopState {
            entry_jump: function.layout.last_inst(block).expect("it has jumped"),
            values: function.dfg.num_values(),
            facts: self.ranges.facts.len(),
            writes: self.accesses.writes().len(),
            hoisted: 0,
            speculated_reads: Vec::new(),
        });
        self.accesses.forget_loads();
    }

    pub(super) fn leave_loop(&mut self) {
        let state = self.loops.pop().expect("it was entered");
        let (depth, writes) = (self.loops.len(), &self.accesses.writes()[state.writes..]);
        let is_written = |at: &Location| may_change(writes, at);
        for (id, _) in state.speculated_reads.iter().filter(|(_, at)| is_written(at)) {
            let min_depth = self.retry_facts.min_depth.entry(*id).or_default();
            *min_depth = (depth + 1).max(*min_depth);
            self.retry_facts.revision += 1;
        }
        // An exit may be taken in a later iteration, after writes that come later in the body.
        for available in self.scopes.iter_mut().flat_map(|scope| scope.available_on_edges()) {
            available.retain(|at, loaded_at| loaded_at <= depth && !is_written(at));
        }
    }

    /// Whether a location can be loaded speculatively, before the loop at that depth.
    fn can_hoist(&mut self, at: &Location, depth: usize) -> bool {
        let LoopState { values, facts, writes, hoisted, .. } = self.loops[depth];
        let is_safe = |(index, capacity): (Value, u32)| {
            (index.as_u32() as usize) < values
                && self
                    .ranges()
                    .range_as_of(index, facts)
                    .is_within(Range::new(0, i64::from(capacity) - 1))
        };
        hoisted < MAX_HOISTED
            && !matches!(at.root, Root::Spillable(_))
            && at.indices().all(is_safe)
            && !may_change(&self.accesses.writes()[writes..], at)
    }

    fn hoist_load(&mut self, at: &Location, depth: usize) -> Value {
        let here = self.cursor.position();
        self.loops[depth].hoisted += 1;
        self.cursor.goto_inst(self.loops[depth].entry_jump);
        let value = self.load_unrecorded(at);
        self.cursor.set_position(here);
        value
    }
}

fn may_change(writes: &[Location], at: &Location) -> bool {
    writes.len() > MAX_WRITES || writes.iter().any(|written| written.may_overlap(at))
}
