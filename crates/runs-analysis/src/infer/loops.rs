//! `for` and comprehensions, and what all loops share: a scope, a back edge, and the checks for
//! lost writes.

use indexmap::IndexMap;
use runs_ir::{Role, Site};
use runs_value::{Bound, Name, Type};
use rustc_hash::FxHashMap;

use super::InferenceContext;
use super::expr::Expectation;
use super::flow::FlowState;
use super::header::duplicate;
use super::literal::LiteralKind;
use super::loop_source::LoopSource;
use super::narrowing::is_among;
use super::operand::Operand;
use super::scope::{Binding, ScopeEntry};
use crate::access_path::{AccessPath, Projection, VariableId};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ExprId};
use crate::stack::ensure_stack;
use crate::tables::{ExprResolution, LoopInfo, StatementResolution};

/// A loop whose body is being inferred.
#[derive(Default)]
pub(super) struct Loop {
    /// Its variable, and then its index if it has one.
    pub(super) counters: Vec<Counter>,
    pub(super) runs_at_least_once: bool,
    /// The flow state at each `break`, and at each `continue`.
    pub(super) breaks: Vec<FlowState>,
    pub(super) continues: Vec<FlowState>,
    /// Names from outside the loop that a `let` inside it shadows.
    pub(super) shadowed: IndexMap<Name, Site>,
    pub(super) assigned: FxHashMap<Name, Site>,
    /// Elements of inputs that the loop reads, and the same elements of outputs that it writes.
    pub(super) input_reads: IndexMap<AccessPath, Site>,
    pub(super) output_writes: FxHashMap<AccessPath, Site>,
}

pub(super) struct Counter {
    pub(super) variable: VariableId,
    /// The constant up to which it takes every position from 0, if it does.
    pub(super) counts_to: Option<i128>,
}

impl InferenceContext<'_> {
    pub(super) fn for_loop(&mut self, site: Site, for_loop: &hir::For) {
        let source = self.loop_source(&for_loop.head.source);
        let mark = self.scope.mark();
        for (name, value) in &for_loop.carried {
            self.bind_carried(name, value);
        }
        let (info, frame) = self.bind_loop_head(&for_loop.head, &source);
        let carried: Vec<_> = (for_loop.carried.iter())
            .filter_map(|(name, _)| Some((name, self.scope.binding(&name.name)?.clone())))
            .filter(|(_, carried)| carried.role != Role::LoopVariable)
            .collect();
        for (_, carried) in &carried {
            self.variables[carried.variable].varies_with.push(info.variable);
        }
        self.loop_body(site, frame, |this| this.statements(&for_loop.body));
        self.scope.rewind(mark);
        self.variables[info.variable].varies_with.clear();

        for (name, binding) in carried {
            self.bind_after_loop(name, binding);
        }
        self.record_statement(site, StatementResolution::Loop(info));
    }

    pub(super) fn comprehension(
        &mut self,
        hir::Comprehension { head, condition, element }: &hir::Comprehension,
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let source = self.loop_source(&head.source);
        let mark = self.scope.mark();
        let (info, frame) = self.bind_loop_head(head, &source);
        let (mut element_type, in_mask) = (Type::Unknown, std::mem::take(&mut self.in_mask));
        self.loop_body(id.site, frame, |this| {
            if let Some(condition) = condition {
                this.condition(condition);
                this.flow.facts.extend(this.facts_if(condition, true));
            }
            element_type = this.elements(&[element], expect);
        });
        self.scope.rewind(mark);
        self.in_mask = in_mask;
        self.variables[info.variable].varies_with.clear();
        self.record_statement(id.site, StatementResolution::Loop(info));
        self.tables.has_compound_exprs = true;

        let bound = match (source.count, source.bound) {
            (Some(count), _) => Bound::AtMost(count.try_into().unwrap_or(u32::MAX)),
            (None, Some(bound)) => bound,
            (None, None) => Bound::Open(self.list_limit()),
        };
        if element_type == Type::Unknown || source.element == Type::Unknown {
            return self.error(id);
        }
        self.record_aggregate(id, Type::list(element_type, bound), ExprResolution::AsWritten)
    }

    /// Infers a body that may run many times, and gives the names that it bound.
    pub(super) fn loop_body(
        &mut self,
        site: Site,
        frame: Loop,
        body: impl FnOnce(&mut Self),
    ) -> IndexMap<Name, ScopeEntry> {
        let invalidated = &self.fixpoint.invalidated_tests;
        self.flow.facts.retain(|fact| !invalidated.contains(&(site, fact.site)));
        let before = self.fork_flow();
        let mark = self.scope.mark();
        self.loops.push(frame);
        ensure_stack(|| body(self));
        let frame = self.loops.pop().unwrap_or_default();
        let bound = self.scope.rewind(mark);

        let end = frame.continues.iter().fold(std::mem::take(&mut self.flow), FlowState::meet);
        if !end.unreachable && self.is_within_flow_budget() {
            let mut still_holds = is_among(&end.facts);
            for fact in before.facts.iter().filter(|fact| !still_holds(fact)) {
                self.fixpoint_changed |= self.fixpoint.invalidated_tests.insert((site, fact.site));
            }
        }
        self.flow = self.flow_after(site, &frame, &before, end);
        self.check_for_lost_writes(frame);
        bound
    }

    /// Notes a read of an input that is also an output, which a loop may have written since.
    pub(super) fn track_input_read(&mut self, read: &Operand) {
        if let Some(place) = read.place().filter(|_| !self.loops.is_empty())
            && let Some(&variable) = self.outputs.of_input.get(&place.variable)
            && let Some(element) = self.revisited_element(AccessPath { variable, ..place.clone() })
        {
            for frame in &mut self.loops {
                frame.input_reads.entry(element.clone()).or_insert(read.site());
            }
        }
    }

    pub(super) fn track_output_write(&mut self, written: AccessPath, site: Site) {
        if let Some(element) = self.revisited_element(written) {
            for frame in &mut self.loops {
                frame.output_writes.entry(element.clone()).or_insert(site);
            }
        }
    }

    /// The element that a place is in, if its indices are invariant in a loop around it, so that
    /// two iterations can reach the same one.
    fn revisited_element(&self, mut place: AccessPath) -> Option<AccessPath> {
        let last_index = place.steps.iter().rposition(|it| matches!(it, Projection::Index(_)))?;
        place.steps.truncate(last_index + 1);
        let varies_with = self.variables.loop_dependencies(place.index_variables());
        let mut variables =
            self.loops.iter().filter_map(|frame| Some(frame.counters.first()?.variable));
        variables.any(|variable| !varies_with.contains(&variable)).then_some(place)
    }

    fn bind_loop_head(&mut self, head: &hir::LoopHead, source: &LoopSource) -> (LoopInfo, Loop) {
        let variable = self.bind_loop_variable(head.variable.as_ref(), source.element.clone());
        self.variables[variable].varies_with.push(variable);
        let counts_to = source.count.filter(|_| source.counts_from_zero);
        let mut counters = vec![Counter { variable, counts_to }];
        let index = head.index.as_ref().map(|name| {
            let same = head.variable.as_ref().filter(|it| it.name == name.name && it.name != "_");
            same.into_iter().for_each(|it| self.report(duplicate(it, name.site, "this loop")));
            let index = self.bind_loop_variable(Some(name), source.index.clone());
            self.variables[index].varies_with.push(variable);
            counters.push(Counter { variable: index, counts_to: source.count });
            index
        });
        let runs_at_least_once = source.count.is_some_and(|count| count > 0);
        let frame = Loop { counters, runs_at_least_once, ..Loop::default() };
        (LoopInfo { kind: source.kind, variable, index }, frame)
    }

    fn bind_loop_variable(&mut self, name: Option<&hir::Ident>, ty: Type) -> VariableId {
        let variable = self.add_variable(name.map_or("", |name| &name.name), ty);
        if let Some(name) = name {
            let binding = self.declare(name, variable, Role::LoopVariable);
            self.bind(&name.name, Binding { depth: self.loops.len() + 1, ..binding });
            self.record_statement(name.site, StatementResolution::AsWritten);
        }
        variable
    }

    /// Starts one loop-carried variable, which is a name of a `from`.
    fn bind_carried(&mut self, name: &hir::Ident, value: &hir::Expr) {
        let inferred = self.infer(value, Expectation::None);
        let list = inferred.ty.as_list().filter(|list| list.keys.is_none());
        let ty = match list.filter(|_| self.literal_kind(value) != LiteralKind::Typed) {
            Some(list) => Type::list(list.element.clone(), Bound::Open(list.bound.capacity())),
            None => inferred.ty.clone(),
        };
        let variable = self.add_initialized_variable(name, &ty, inferred, name.site);
        let binding = self.declare(name, variable, Role::Local);
        self.bind(&name.name, Binding { depth: self.loops.len() + 1, is_carried: true, ..binding });
        self.record_statement(name.site, StatementResolution::Assign(variable.into()));
    }

    fn flow_after(
        &mut self,
        site: Site,
        frame: &Loop,
        before: &FlowState,
        end: FlowState,
    ) -> FlowState {
        let mut after = frame.breaks.iter().fold(end, FlowState::meet);
        let counters: Vec<_> = frame.counters.iter().map(|counter| counter.variable).collect();
        if !counters.is_empty() {
            for assigned in after.assigned.values_mut() {
                *assigned = assigned.after_loop(&counters, frame.breaks.is_empty());
            }
        }
        if frame.runs_at_least_once {
            // A fact from inside may be about an index that the loop has since moved on.
            after.facts.retain(is_among(&before.facts));
            return after;
        }
        self.track_unassigned_paths(before, &after, (site, "when this loop does not run"));
        before.clone().meet(&after)
    }

    fn check_for_lost_writes(&mut self, frame: Loop) {
        for (name, &shadowing) in &frame.shadowed {
            let Some(&assignment) = frame.assigned.get(name) else { continue };
            let message = format!("this loop both binds `{name}` with `let` and assigns to it");
            let problem = Problem::new(Code::MixedWrites, assignment.max(shadowing), message)
                .related(Anchor::Here(assignment.min(shadowing)), "the other write")
                .note(
                    "a `let` lasts only until the round ends, and takes later assignments with it",
                )
                .help("assign in both places, or give the `let` a name of its own");
            self.report(problem);
        }
        if !self.loops.is_empty() {
            return;
        }
        for (element, read) in frame.input_reads {
            let Some(&write) = frame.output_writes.get(&element) else { continue };
            let place = element.display(&self.tables.variables);
            let message =
                format!("this reads the input's `{place}`, and misses what earlier rounds wrote");
            let problem = Problem::new(Code::StaleRead, read, message)
                .related(Anchor::Here(write), "`output` leaves the input as it was")
                .help(format!("assign with `{place} = ...`, which later reads see"));
            self.report(problem);
        }
    }
}
