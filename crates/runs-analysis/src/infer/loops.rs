//! `for`, and what all loops share: a scope, a back edge, and the checks for lost writes.

use indexmap::IndexMap;
use runs_ir::{Role, Site};
use runs_value::{Bound, Name, Type};
use rustc_hash::FxHashMap;

use super::InferenceContext;
use super::coercion::operand_problem;
use super::expr::Expectation;
use super::flow::FlowState;
use super::literal::LiteralKind;
use super::narrowing::is_among;
use super::operand::Operand;
use super::scope::{Binding, ScopeEntry};
use crate::access_path::{AccessPath, Projection, VariableId};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir;
use crate::shapes::is_integer;
use crate::stack::ensure_stack;
use crate::tables::StatementResolution;

/// A loop whose body is being inferred.
#[derive(Default)]
pub(super) struct Loop {
    pub(super) variable: Option<VariableId>,
    /// The count of a `range`, if it is a constant.
    pub(super) trip_count: Option<i128>,
    pub(super) runs_at_least_once: bool,
    /// The flow state at each `break`.
    pub(super) breaks: Vec<FlowState>,
    /// Names from outside the loop that a `let` inside it shadows.
    pub(super) shadowed: IndexMap<Name, Site>,
    pub(super) assigned: FxHashMap<Name, Site>,
    /// Elements of inputs that the loop reads, and the same elements of outputs that it writes.
    pub(super) input_reads: IndexMap<AccessPath, Site>,
    pub(super) output_writes: FxHashMap<AccessPath, Site>,
}

/// What a `for` goes over.
enum LoopSource {
    /// With its count, if that is a constant.
    Range(Option<i128>),
    List(Operand),
}

impl InferenceContext<'_> {
    pub(super) fn for_loop(&mut self, site: Site, for_loop: &hir::For) {
        let source = self.loop_source(&for_loop.source);
        let mark = self.scope.mark();
        for (name, value) in &for_loop.carried {
            self.bind_carried(name, value);
        }

        let (element, trip_count, runs_at_least_once) = match &source {
            LoopSource::Range(count) => (Type::INT, *count, count.is_some_and(|count| count > 0)),
            LoopSource::List(list) => {
                let bound = list.ty.as_list().map(|list| list.bound);
                (self.element_type(list), None, matches!(bound, Some(Bound::Exactly(1..))))
            }
        };
        let variable = self.bind_loop_variable(for_loop.variable.as_ref(), element);
        let carried: Vec<_> = (for_loop.carried.iter())
            .filter_map(|(name, _)| Some((name, self.scope.binding(&name.name)?.clone())))
            .filter(|(_, carried)| carried.variable != variable)
            .collect();
        for (_, carried) in &carried {
            self.variables[carried.variable].varies_with.push(variable);
        }
        let frame =
            Loop { variable: Some(variable), trip_count, runs_at_least_once, ..Loop::default() };
        self.loop_body(site, frame, |this| this.statements(&for_loop.body));
        self.scope.rewind(mark);
        self.variables[variable].varies_with.clear();

        for (name, binding) in carried {
            self.bind_after_loop(name, binding);
        }
        let is_range = matches!(source, LoopSource::Range(_));
        self.record_statement(site, StatementResolution::For { variable, is_range });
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

        let end = std::mem::take(&mut self.flow);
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

    pub(super) fn break_statement(&mut self, site: Site) {
        let flow = self.fork_flow();
        let Some(innermost) = self.loops.last_mut() else {
            let message = "`break` must be inside a `for` loop";
            return self.report(Problem::new(Code::Syntax, site, message));
        };
        innermost.breaks.push(flow);
        self.flow.unreachable = true;
        self.record_statement(site, StatementResolution::AsWritten);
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
        let mut variables = self.loops.iter().filter_map(|frame| frame.variable);
        variables.any(|variable| !varies_with.contains(&variable)).then_some(place)
    }

    fn loop_source(&mut self, source: &hir::Expr) -> LoopSource {
        if let Some(arguments) = self.as_range_call(source) {
            let [written] = arguments else {
                let message =
                    format!("`range` takes 1 argument, but this gives {}", arguments.len());
                let problem = Problem::new(Code::ArgumentCount, source.site, message);
                self.infer_for_errors(arguments);
                self.report(problem.help("`range(n)` counts from 0 up to `n - 1`"));
                return LoopSource::Range(None);
            };
            let count = self.infer(written, Expectation::None);
            let count = self.require(count, "`range` counts to an integer", is_integer);
            return LoopSource::Range(self.integer_value(written, &count));
        }
        let (list, rule) = (self.infer(source, Expectation::INSPECTED), "`for` goes over a list");
        if is_integer(&list.ty) {
            let problem =
                operand_problem(&list, rule).help("to count, write `range(...)` around it");
            return LoopSource::List(self.fail(list.id, problem));
        }
        LoopSource::List(self.require(list, rule, |ty| ty.as_list().is_some()))
    }

    fn bind_loop_variable(&mut self, name: Option<&hir::Ident>, ty: Type) -> VariableId {
        let variable = self.add_variable(name.map_or("", |name| &name.name), ty);
        self.variables[variable].varies_with.push(variable);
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
        let list = inferred.ty.as_list();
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
        if let Some(variable) = frame.variable {
            for assigned in after.assigned.values_mut() {
                *assigned = assigned.after_loop(variable, frame.breaks.is_empty());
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
