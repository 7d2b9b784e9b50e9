//! Branches, and SSA construction for structured control flow.
//!
//! At a join, each scalar that differs between the incoming edges becomes a block parameter, and
//! each variable in memory is moved to one agreed location. The analyses keep what holds on every
//! edge.

use std::rc::Rc;

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{Block, Value};

use super::emitter::Emitter;
use crate::analysis::available_loads::AvailableLoads;
use crate::analysis::range::{Fact, Range};
use crate::analysis::storage::{Binding, Bindings};
use crate::mir::{Body, Label, Var};

/// How many range facts can survive the join at the end of a block.
const MAX_KEPT_FACTS: usize = 16;

/// A MIR `Block` that is being emitted.
pub(super) struct Scope<'p> {
    label: Label,
    changed: &'p [Var],
    /// How many facts came before it.
    facts: usize,
    edges: Vec<Edge>,
}

/// An edge to the end of a scope. Its block stays open until the moves that it needs are known.
struct Edge {
    block: Block,
    scalars: Vec<Value>,
    ranges: Vec<Range>,
    /// The first few of those that were added inside the scope.
    facts: Vec<Fact>,
    bindings: Bindings,
    available: AvailableLoads,
}

/// Whether the code after something can be reached.
pub(super) type Reachable = bool;

impl Scope<'_> {
    pub(super) fn available_on_edges(&mut self) -> impl Iterator<Item = &mut AvailableLoads> {
        self.edges.iter_mut().map(|edge| &mut edge.available)
    }
}

impl<'p> Emitter<'_, 'p> {
    pub(super) fn block(&mut self, label: Label, body: &'p Body) -> Reachable {
        let (before, facts) = (self.storage.bindings.clone(), self.ranges.facts.len());
        self.scopes.push(Scope { label, changed: &body.changed, facts, edges: Vec::new() });
        if self.instructions(&body.code) {
            self.break_to(label);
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
            ranges
                .filter(|_| differs)
                .into_iter()
                .for_each(|range| self.ranges().set_range(value, range));
            self.set_scalar(var, value);
        }
        let (targets, mut common) = (self.join_locations(&edges, &before), first.available.clone());
        let lengths = self.lengths_to_join(&Vec::from_iter(edges.iter().map(|it| &it.available)));
        for Edge { block, scalars, bindings, available, .. } in edges {
            self.cursor.goto_bottom(block);
            (self.storage.bindings, self.available) = (bindings, available);
            self.parallel_move(&targets);
            common.intersect(&self.available);
            let arguments =
                differing.iter().map(|&i| scalars[i]).chain(self.current_lengths(&lengths));
            self.jump(end, &arguments.collect::<Vec<_>>());
        }
        self.available = common;
        self.receive_lengths(end, &lengths);
        self.switch_to(end);
        true
    }

    pub(super) fn break_to(&mut self, label: Label) {
        let scope = self.scopes.iter().rposition(|scope| scope.label == label).expect("it is open");
        let Scope { changed, facts, .. } = self.scopes[scope];
        let scalars = self.values(changed);
        let edge = Edge {
            block: self.cursor.current_block().expect("there is always one"),
            ranges: scalars.iter().map(|&value| self.range(value)).collect(),
            scalars,
            facts: self.ranges.facts[facts..].iter().copied().take(MAX_KEPT_FACTS).collect(),
            available: self.available.clone(),
            bindings: self.storage.bindings.clone(),
        };
        self.scopes[scope].edges.push(edge);
    }

    pub(super) fn conditional(&mut self, condition: Var, is: bool, body: &'p Body) -> Reachable {
        let condition = self.scalar(condition);
        if let Some(known) = self.range(condition).as_constant() {
            return (known != 0) != is || self.instructions(&body.code);
        }
        let [yes, no] = self.branch(condition);
        let (scalars, bindings) = (self.values(&body.changed), self.storage.bindings.clone());
        let (available, facts) = (self.available.clone(), self.ranges.facts.len());
        self.switch_to(if is { yes } else { no });
        self.ranges().assume_bool(condition, is);
        self.instructions(&body.code);
        self.switch_to(if is { no } else { yes });
        self.ranges.facts.truncate(facts);
        self.ranges().assume_bool(condition, !is);
        (self.storage.bindings, self.available) = (bindings, available);
        body.changed.iter().zip(scalars).for_each(|(&var, value)| self.set_scalar(var, value));
        true
    }

    pub(super) fn values(&self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|&var| self.scalar(var)).collect()
    }

    /// Chooses the location of each variable after a join. Where the edges disagree, it prefers
    /// memory that was in use before they split, so that an edge that left the variable alone, or
    /// updated it in place, copies nothing.
    fn join_locations(&mut self, edges: &[Edge], before: &Bindings) -> Bindings {
        let (agreed, conflicting): (Bindings, Bindings) =
            edges[0].bindings.clone().into_iter().partition(|(key, binding)| {
                edges.iter().all(|edge| edge.bindings[key].at == binding.at)
            });
        self.storage.bindings = agreed;
        for (key, Binding { ty, .. }) in conflicting.iter().map(|(&key, binding)| (key, &**binding))
        {
            let candidates = || edges.iter().rev().map(|edge| &edge.bindings[&key]);
            let is_old = |binding: &&Rc<Binding>| {
                before.values().any(|old| old.at == binding.at || binding.at.has_home(&old.at))
            };
            let chosen = (candidates().filter(is_old))
                .chain(candidates().filter(|binding| binding.at.is_static()))
                .find(|binding| self.can_overwrite_in_place(key, binding));
            let at = chosen.map_or_else(|| self.storage.allocate(ty), |binding| binding.at.clone());
            self.storage.bind(key, at, ty);
        }
        self.storage.bindings.clone()
    }
}
