//! Loops: full unrolling of short hot ones, and what is carried from one iteration to the next.
//!
//! The ranges of loop-carried integers are proved by induction. One attempt observes the range at
//! the end of the body, and the next assumes it at the header and checks that the body preserves
//! it. A range that is not preserved widens to everything, so the retries end.

use std::collections::hash_map::Entry;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use runs_value::Type;

use super::emitter::Emitter;
use crate::analysis::range::Range;
use crate::mir::{Body, Label, LoopBounds, Var};

/// A range within this removes enough checks to be worth another attempt.
const USEFUL_RANGE: Range = Range::new(-1 << 40, 1 << 40);

/// A loop-carried scalar.
struct LoopCarried {
    var: Var,
    /// Its range on entry, and the range that is assumed at the header.
    first: Range,
    assumed: Range,
}

impl<'p> Emitter<'_, 'p> {
    pub(super) fn counted_loop(&mut self, bounds: &LoopBounds, body: &'p Body) {
        let [first, limit] = [bounds.first, bounds.limit].map(|end| self.scalar(end));
        if let Some((first, limit)) = self.as_constant(first).zip(self.as_constant(limit))
            // A counter may start one below `first`, and is not a known constant once it has wrapped.
            && first > i64::MIN
            && first <= limit
            && self.is_worth_unrolling(limit.abs_diff(first) as usize, body)
        {
            self.compiled.unrolled_loops += 1;
            let continues = (first..=limit).all(|_| self.instructions(&body.code));
            return assert!(!continues, "the counter is known, and so is its test");
        }
        self.rolled_loop(bounds.label, body);
    }

    /// The result has no range unless the loop is unrolled. A check in the body could otherwise
    /// prove that the loop never ends, and leave the code after it unreachable.
    pub(super) fn increment(&mut self, counter: Value) -> Value {
        let next = self.ins().iadd_imm_s(counter, 1);
        if self.as_constant(counter).is_none() {
            self.ranges().forget_range(next);
        }
        next
    }

    /// See [`Op::Distance`](crate::mir::Op::Distance).
    pub(super) fn distance(&mut self, start: Value, end: Value) -> Value {
        let steps = self.range(end).combine(self.range(start), |end, start| (end - start).max(0));
        let (difference, zero) = (self.ins().isub(end, start), self.int(0));
        let is_ahead = self.ins().icmp(IntCC::SignedLessThan, start, end);
        let distance = self.ins().select(is_ahead, difference, zero);
        if steps.is_within(Range::ALL) {
            self.ranges().set_range(distance, steps);
        }
        distance
    }

    fn is_worth_unrolling(&mut self, iterations: usize, body: &Body) -> bool {
        let (mir, function) = (self.unit.mir, self.activation().id.function);
        let resolve = |callee| mir.resolve(function, callee);
        self.is_hot
            && self.unit.costs.should_unroll(
                iterations,
                &body.code,
                resolve,
                &mut self.unroll_growth,
            )
    }

    /// Each variable in memory starts every iteration at the same location. One that the body
    /// moves, and that cannot be moved back, is *unstable*: the function is emitted again, and that
    /// variable gets a buffer of its own before the loop.
    fn rolled_loop(&mut self, label: Label, body: &'p Body) {
        let routine = self.activation().id;
        for key in self.storage.bindings.clone().into_keys() {
            if self.retry_facts.unstable.contains(&(routine, label, key)) {
                self.make_overwritable(key);
            }
        }
        let (head, at_head) = (self.new_block(), self.storage.bindings.clone());
        let (initial, lengths) = (self.values(&body.changed), self.lengths_to_carry(label));
        let arguments = [initial.clone(), self.current_lengths(&lengths)].concat();
        self.jump(head, &arguments);
        self.enter_loop();
        self.loops_begun += 1;
        let (number, first_write) = (self.loops_begun, self.accesses.writes().len());
        let mut carried = Vec::new();
        for (&var, value) in body.changed.iter().zip(initial) {
            let (first, value) = (self.range(value), self.block_parameter(head, value));
            self.set_new_scalar(var, value);
            if let Some(&later) = self.retry_facts.carried.get(&(routine, label, self.key(var))) {
                self.ranges().set_range(value, first.union(later));
            }
            carried.push(LoopCarried { var, first, assumed: self.range(value) });
        }
        self.receive_lengths(head, &lengths);
        let outer_lengths = std::mem::replace(&mut self.carried_lengths, lengths.clone());
        self.switch_to(head);

        let was_hot = std::mem::replace(&mut self.is_hot, true);
        let reserved = self.storage.reserved.len();
        self.storage.reserved.extend(at_head.values().map(|binding| binding.at.clone()));
        if self.instructions(&body.code) {
            carried.into_iter().for_each(|carried| self.check_carried_range(label, carried));
            let at_end = std::mem::replace(&mut self.storage.bindings, at_head.clone());
            for (&key, binding) in &at_head {
                if at_end[&key].at != binding.at && !self.can_overwrite_in_place(key, binding) {
                    self.retry_facts.revision +=
                        usize::from(self.retry_facts.unstable.insert((routine, label, key)));
                }
            }
            self.storage.bindings = at_end;
            self.parallel_move(&at_head);
            let arguments = [self.values(&body.changed), self.current_lengths(&lengths)].concat();
            self.jump(head, &arguments);
            if self.loops_begun == number {
                self.note_resized_lists(label, &at_head, first_write);
            }
        }
        self.carried_lengths = outer_lengths;
        self.storage.reserved.truncate(reserved);
        self.is_hot = was_hot;
        self.leave_loop();
    }

    /// Records the range of an `int` at the end of the body, or checks the one that was assumed.
    fn check_carried_range(
        &mut self,
        label: Label,
        LoopCarried { var, first, assumed }: LoopCarried,
    ) {
        let (id, later) =
            ((self.activation().id, label, self.key(var)), self.range(self.scalar(var)));
        let is_new_fact = !self.retry_facts.is_retry
            && *self.type_of(var) == Type::INT
            && first.union(later).is_within(USEFUL_RANGE);
        match self.retry_facts.carried.entry(id) {
            Entry::Occupied(mut known) if !later.is_within(assumed) => _ = known.insert(Range::ALL),
            Entry::Vacant(unknown) if is_new_fact => _ = unknown.insert(later),
            _ => return,
        }
        self.retry_facts.revision += 1;
    }
}
