//! Reading memory no more than is needed: a value that is in a register is not loaded again, and
//! one that a loop does not change is loaded before it.
//!
//! What a loop writes is known only when it has been emitted. So each read first trusts the loops
//! around it. If one of them turns out to write there, the function is written again.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{Inst, Value};

use super::function::Emitter;
use super::location::{Location, Root};
use super::ranges::Range;
use crate::mir::Instr;

/// More would not stay in registers anyway.
const MAX_HELD: usize = 32;
const MAX_HOISTED: usize = 12;

/// A loop with more writes than this is taken to write everywhere.
const MAX_WRITES: usize = 512;

/// What is known to be in memory on the way to the code being emitted.
#[derive(Clone, Default)]
pub(super) struct Held(Vec<Entry>);

#[derive(Clone, PartialEq)]
struct Entry {
    at: Location,
    value: Value,
    /// How many loops were around the load or the store.
    depth: usize,
}

/// An instruction of one activation.
pub(super) type ReadId = (usize, *const Instr);

/// A loop that is being emitted.
pub(super) struct Round {
    /// The jump into it.
    entrance: Inst,
    /// How many values, facts and writes came before it.
    values: usize,
    facts: usize,
    writes: usize,
    hoisted: usize,
    /// The reads that count on it to leave a location alone.
    trusting: Vec<(ReadId, Location)>,
}

impl Held {
    pub(super) fn forget(&mut self, written: &Location) {
        self.0.retain(|entry| !entry.at.may_overlap(written));
    }

    pub(super) fn keep_common(&mut self, other: &Held) {
        self.0.retain(|entry| other.0.contains(entry));
    }

    fn add(&mut self, at: &Location, value: Value, depth: usize) {
        self.0.retain(|entry| entry.at != *at);
        if self.0.len() == MAX_HELD {
            // What outer loops loaded is the more likely to be wanted again.
            let deepest = self.0.iter().position(|entry| entry.depth >= depth);
            self.0.remove(deepest.unwrap_or(0));
        }
        // An elastic list's address can change with no write to it.
        if !matches!(at.root, Root::Elastic(_)) {
            self.0.push(Entry { at: at.clone(), value, depth });
        }
    }
}

impl Emitter<'_, '_> {
    /// The scalar at a location, which is known to be within that range.
    pub(super) fn fetch(&mut self, instr: &Instr, at: &Location, within: Range) -> Value {
        if let Some(constant) = self.constant_at(at) {
            return self.int(constant);
        }
        let id = (self.activation().number, std::ptr::from_ref(instr));
        let outermost = self.lessons.outermost.get(&id).copied().unwrap_or(0);
        let held = self.held.0.iter().find(|entry| entry.at == *at && entry.depth >= outermost);
        let (value, depth) = held.map(|entry| (entry.value, entry.depth)).unwrap_or_else(|| {
            let depths = outermost..self.rounds.len();
            let depth = depths.rev().take_while(|&depth| self.can_hoist(at, depth)).last();
            let value = match depth {
                Some(depth) => self.load_before(at, depth),
                None => self.load(at),
            };
            self.note_range(value, within);
            let depth = depth.unwrap_or(self.rounds.len());
            self.held.add(at, value, depth);
            (value, depth)
        });
        self.rounds[depth..].iter_mut().for_each(|round| round.trusting.push((id, at.clone())));
        value
    }

    /// Stores a scalar, which later reads then have at hand.
    pub(super) fn put(&mut self, at: &Location, value: Value) {
        self.store(at, value);
        self.held.add(at, value, self.rounds.len());
    }

    pub(super) fn note_write(&mut self, at: &Location) {
        self.history.note_write(at);
        self.held.forget(at);
    }

    /// To be called just after the jump into a loop.
    pub(super) fn enter_loop(&mut self) {
        let function = &self.cursor.func;
        let block = self.cursor.current_block().expect("there is always one");
        self.rounds.push(Round {
            entrance: function.layout.last_inst(block).expect("it has jumped"),
            values: function.dfg.num_values(),
            facts: self.ranges.facts.len(),
            writes: self.history.writes().len(),
            hoisted: 0,
            trusting: Vec::new(),
        });
        self.history.forget();
    }

    pub(super) fn leave_loop(&mut self) {
        let round = self.rounds.pop().expect("it was entered");
        let (depth, writes) = (self.rounds.len(), &self.history.writes()[round.writes..]);
        let is_written = |at: &Location| may_change(writes, at);
        for (id, _) in round.trusting.iter().filter(|(_, at)| is_written(at)) {
            let outermost = self.lessons.outermost.entry(*id).or_default();
            *outermost = (depth + 1).max(*outermost);
            self.lessons.count += 1;
        }
        // A way out may be taken after rounds that wrote more than was seen on the way to it.
        for Held(entries) in self.scopes.iter_mut().flat_map(|scope| scope.held_on_edges()) {
            entries.retain(|entry| entry.depth <= depth && !is_written(&entry.at));
        }
    }

    /// Whether a location can be loaded before the loop at that depth, even if nothing would have.
    fn can_hoist(&mut self, at: &Location, depth: usize) -> bool {
        let Round { values, facts, writes, hoisted, .. } = self.rounds[depth];
        let is_safe = |(index, capacity): (Value, u32)| {
            (index.as_u32() as usize) < values
                && self.range_as_of(index, facts).is_within(Range::new(0, i64::from(capacity) - 1))
        };
        hoisted < MAX_HOISTED
            && !matches!(at.root, Root::Elastic(_))
            && at.indices().all(is_safe)
            && !may_change(&self.history.writes()[writes..], at)
    }

    fn load_before(&mut self, at: &Location, depth: usize) -> Value {
        let here = self.cursor.position();
        self.rounds[depth].hoisted += 1;
        self.cursor.goto_inst(self.rounds[depth].entrance);
        let value = self.load_unnoted(at);
        self.cursor.set_position(here);
        value
    }
}

fn may_change(writes: &[Location], at: &Location) -> bool {
    writes.len() > MAX_WRITES || writes.iter().any(|written| written.may_overlap(at))
}
