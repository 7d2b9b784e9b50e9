//! Loops. A short one that is itself in a loop is written out round by round.

use std::collections::hash_map::Entry;

use cranelift_codegen::ir::{InstBuilder, Value};
use runs_ir::Type;

use super::function::Emitter;
use super::ranges::Range;
use crate::mir::{Body, Label, Rounds, Var};

/// To know that a number is within this saves enough checks to be worth another attempt.
const MODEST: Range = Range::new(-1 << 40, 1 << 40);

/// A scalar that goes from one round to the next.
struct Carried {
    var: Var,
    /// Its range as the first round starts, and as any does.
    first: Range,
    assumed: Range,
}

impl<'p> Emitter<'_, 'p> {
    pub(super) fn rounds(&mut self, rounds: &Rounds, body: &'p Body) {
        let [first, limit] = [rounds.first, rounds.limit].map(|end| self.scalar(end));
        if let Some((first, limit)) = self.known(first).zip(self.known(limit))
            && self.is_worth_unrolling(limit.wrapping_sub(first) as usize, body)
        {
            self.native.unrolled_loops += 1;
            let goes_on = (first..=limit).all(|_| self.code(&body.code));
            return assert!(!goes_on, "the counter is known, and so is its test");
        }
        self.repeat(rounds.label, body);
    }

    /// Nothing is known of the result unless the loop is unrolled. A check in a round could otherwise
    /// prove that the loop never ends, and leave the code after it with no way in.
    pub(super) fn increment(&mut self, counter: Value) -> Value {
        let next = self.ins().iadd_imm_s(counter, 1);
        if self.known(counter).is_none() {
            self.forget_range(next);
        }
        next
    }

    fn is_worth_unrolling(&mut self, rounds: usize, body: &Body) -> bool {
        let (routines, function) = (self.unit.routines, self.activation().id.function);
        let resolve = |callee| routines.resolve(function, callee);
        self.is_hot && self.unit.sizes.unroll(rounds, &body.code, resolve, &mut self.unrolled)
    }

    /// Each variable in memory starts every round where it started the first. One that a round
    /// moves, and that cannot be put back there, is *unstable*: the function is then written again,
    /// and that variable is given a buffer of its own before the loop.
    fn repeat(&mut self, label: Label, body: &'p Body) {
        let routine = self.activation().id;
        for key in self.storage.bindings.clone().into_keys() {
            if self.lessons.unstable.contains(&(routine, label, key)) {
                self.make_receptive(key);
            }
        }
        let (head, at_head) = (self.new_block(), self.storage.bindings.clone());
        let initial = self.values(&body.changed);
        self.jump(head, &initial);
        self.enter_loop();
        let mut carried = Vec::new();
        for (&var, value) in body.changed.iter().zip(initial) {
            let (first, value) = (self.range(value), self.block_parameter(head, value));
            self.set_new_scalar(var, value);
            if let Some(later) = self.lessons.carried.get(&(routine, label, self.key(var))) {
                self.note_range(value, first.union(*later));
            }
            carried.push(Carried { var, first, assumed: self.range(value) });
        }
        self.start(head);

        let was_hot = std::mem::replace(&mut self.is_hot, true);
        let reserved = self.storage.reserved.len();
        self.storage.reserved.extend(at_head.values().map(|binding| binding.at.clone()));
        if self.code(&body.code) {
            carried.into_iter().for_each(|carried| self.review(label, carried));
            let at_end = std::mem::replace(&mut self.storage.bindings, at_head.clone());
            for (&key, binding) in &at_head {
                if at_end[&key].at != binding.at && !self.can_receive(key, binding) {
                    self.lessons.count +=
                        usize::from(self.lessons.unstable.insert((routine, label, key)));
                }
            }
            self.storage.bindings = at_end;
            self.settle(&at_head);
            self.jump(head, &self.values(&body.changed));
        }
        self.storage.reserved.truncate(reserved);
        self.is_hot = was_hot;
        self.leave_loop();
    }

    /// Learns what range a round leaves an `int` in, which the next attempt assumes and this confirms.
    fn review(&mut self, label: Label, Carried { var, first, assumed }: Carried) {
        let (id, later) =
            ((self.activation().id, label, self.key(var)), self.range(self.scalar(var)));
        let is_news = !self.lessons.is_retry
            && *self.type_of(var) == Type::INT
            && first.union(later).is_within(MODEST);
        match self.lessons.carried.entry(id) {
            Entry::Occupied(mut known) if !later.is_within(assumed) => _ = known.insert(Range::ALL),
            Entry::Vacant(unknown) if is_news => _ = unknown.insert(later),
            _ => return,
        }
        self.lessons.count += 1;
    }
}
