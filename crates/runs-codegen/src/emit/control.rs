//! Branches. Where paths meet, each scalar that differs becomes a block parameter, and
//! each variable in memory must be at one location.

use std::rc::Rc;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{Block, Value};

use super::function::Emitter;
use super::loads::Held;
use super::ownership::{Binding, Bindings};
use super::ranges::{Fact, Range};
use crate::mir::{Body, Label, Var};

/// How many facts can outlast the scope in which they were learnt.
const MAX_KEPT_FACTS: usize = 16;

/// A `Block` of the middle IR that has not yet ended.
pub(super) struct Scope<'p> {
    label: Label,
    changed: &'p [Var],
    /// How many facts came before it.
    facts: usize,
    edges: Vec<Edge>,
}

/// A path to the end of a scope. Its block stays open until it is known what must move on the way.
struct Edge {
    block: Block,
    scalars: Vec<Value>,
    ranges: Vec<Range>,
    /// The first of those that were learnt inside the scope.
    facts: Vec<Fact>,
    bindings: Bindings,
    held: Held,
}

/// Whether the code after something can be reached.
pub(super) type Reached = bool;

impl Scope<'_> {
    pub(super) fn held_on_edges(&mut self) -> impl Iterator<Item = &mut Held> {
        self.edges.iter_mut().map(|edge| &mut edge.held)
    }
}

impl<'p> Emitter<'_, 'p> {
    pub(super) fn scope(&mut self, label: Label, body: &'p Body) -> Reached {
        let (before, facts) = (self.storage.bindings.clone(), self.ranges.facts.len());
        self.scopes.push(Scope { label, changed: &body.changed, facts, edges: Vec::new() });
        if self.code(&body.code) {
            self.leave(label);
        }
        let Scope { edges, .. } = self.scopes.pop().expect("it was pushed");
        self.ranges.facts.truncate(facts);
        let Some(first) = edges.first() else { return false };
        let is_agreed =
            |&(i, fact): &(_, &Fact)| edges.iter().all(|it| it.facts.get(i) == Some(fact));
        let agreed = first.facts.iter().enumerate().take_while(is_agreed);
        self.ranges.facts.extend(agreed.map(|(_, &fact)| fact));

        let (end, mut differing) = (self.new_block(), Vec::new());
        for (i, (&var, &value)) in body.changed.iter().zip(&first.scalars).enumerate() {
            let differs = edges.iter().any(|edge| edge.scalars[i] != value);
            differing.extend(differs.then_some(i));
            let value = if differs { self.block_parameter(end, value) } else { value };
            let ranges = edges.iter().map(|edge| edge.ranges[i]).reduce(Range::union);
            ranges.filter(|_| differs).into_iter().for_each(|range| self.note_range(value, range));
            self.set_scalar(var, value);
        }
        let (targets, mut common) = (self.meeting_places(&edges, &before), first.held.clone());
        for Edge { block, scalars, bindings, held, .. } in edges {
            self.cursor.goto_bottom(block);
            (self.storage.bindings, self.held) = (bindings, held);
            self.settle(&targets);
            common.keep_common(&self.held);
            self.jump(end, &differing.iter().map(|&i| scalars[i]).collect::<Vec<_>>());
        }
        self.held = common;
        self.start(end);
        true
    }

    pub(super) fn leave(&mut self, label: Label) {
        let scope = self.scopes.iter().rposition(|scope| scope.label == label).expect("it is open");
        let Scope { changed, facts, .. } = self.scopes[scope];
        let scalars = self.values(changed);
        let edge = Edge {
            block: self.cursor.current_block().expect("there is always one"),
            ranges: scalars.iter().map(|&value| self.range(value)).collect(),
            scalars,
            facts: self.ranges.facts[facts..].iter().copied().take(MAX_KEPT_FACTS).collect(),
            held: self.held.clone(),
            bindings: self.storage.bindings.clone(),
        };
        self.scopes[scope].edges.push(edge);
    }

    pub(super) fn when(&mut self, condition: Var, is: bool, body: &'p Body) -> Reached {
        let condition = self.scalar(condition);
        if let Some(known) = self.range(condition).only() {
            return (known != 0) != is || self.code(&body.code);
        }
        let [yes, no] = self.fork(condition);
        let (scalars, bindings) = (self.values(&body.changed), self.storage.bindings.clone());
        let (held, facts) = (self.held.clone(), self.ranges.facts.len());
        self.start(if is { yes } else { no });
        self.learn_truth(condition, is);
        self.code(&body.code);
        self.start(if is { no } else { yes });
        self.ranges.facts.truncate(facts);
        self.learn_truth(condition, !is);
        (self.storage.bindings, self.held) = (bindings, held);
        body.changed.iter().zip(scalars).for_each(|(&var, value)| self.set_scalar(var, value));
        true
    }

    pub(super) fn values(&self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|&var| self.scalar(var)).collect()
    }

    /// Where each variable is to be when the edges have met. One that they disagree on goes, if it
    /// can, to memory that was in use before they parted, so that an edge that left it alone, or
    /// changed it in place, copies nothing.
    fn meeting_places(&mut self, edges: &[Edge], before: &Bindings) -> Bindings {
        let (agreed, disputed): (Bindings, Bindings) =
            edges[0].bindings.clone().into_iter().partition(|(key, binding)| {
                edges.iter().all(|edge| edge.bindings[key].at == binding.at)
            });
        self.storage.bindings = agreed;
        for (key, Binding { ty, .. }) in disputed.iter().map(|(&key, binding)| (key, &**binding)) {
            let candidates = || edges.iter().rev().map(|edge| &edge.bindings[&key]);
            let is_old = |binding: &&Rc<Binding>| {
                before.values().any(|old| old.at == binding.at || binding.at.has_home(&old.at))
            };
            let chosen = (candidates().filter(is_old))
                .chain(candidates().filter(|binding| binding.at.is_static()))
                .find(|binding| self.can_receive(key, binding));
            let at = chosen.map_or_else(|| self.storage.allocate(ty), |binding| binding.at.clone());
            self.storage.bind(key, at, ty);
        }
        self.storage.bindings.clone()
    }
}
