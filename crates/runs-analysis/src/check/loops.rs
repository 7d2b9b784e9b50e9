//! `for`, and what all loops share: a scope, and a flow that comes round again.

use indexmap::IndexMap;
use runs_ir::{
    Block, Bound, Expr, ExprKind, LocalId, Name, Projection, Role, Site, StepKind, StmtKind, Type,
};
use rustc_hash::FxHashMap;

use super::Checker;
use super::access::Access;
use super::expr::Expect;
use super::flow::{Flow, Shortfall, is_among};
use super::literal::Firmness;
use super::scope::{Entry, Variable};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir;
use crate::shapes::is_integer;

/// A loop whose body is being checked.
#[derive(Default)]
pub(super) struct Loop {
    pub(super) variable: Option<LocalId>,
    /// The count of a `range`, if it is a constant.
    pub(super) counts_to: Option<i128>,
    pub(super) runs_at_least_once: bool,
    /// The flow at each `break`.
    pub(super) breaks: Vec<Flow>,
    /// Names from outside the loop that a `let` inside it hides.
    pub(super) hidden: IndexMap<Name, Site>,
    pub(super) assigned: FxHashMap<Name, Site>,
    /// Elements of inputs that the loop reads, and the same elements of outputs that it writes.
    pub(super) input_reads: IndexMap<Access, Site>,
    pub(super) output_writes: FxHashMap<Access, Site>,
}

enum Source {
    Range(Expr),
    List(Expr),
}

impl Checker<'_> {
    pub(super) fn for_loop(&mut self, site: Site, repeat: &hir::For) {
        let step = self.step(StepKind::Statement);
        let mut source = self.loop_source(&repeat.source);
        let (Source::Range(evaluated) | Source::List(evaluated)) = &mut source;
        let start = self.block.len();

        let mark = self.scope.mark();
        let depth = self.loops.len() + 1;
        let starts = self.collect(|this| {
            for (name, value) in &repeat.carried {
                let variable = this.carry(name, value);
                let carried = Variable { depth, is_carried: true, ..variable };
                this.scope.bind(name.name.clone(), Entry::Variable(carried));
            }
        });
        // The source is written first, so its fault must come first.
        if !starts.is_empty() && !is_plain(evaluated) {
            *evaluated = self.spill(evaluated.clone());
        }
        self.block.extend(starts);

        let (element, mut frame) = self.describe_loop(&source);
        let variable = self.loop_variable(repeat, element);
        frame.variable = Some(variable);
        let carried: Vec<_> = (repeat.carried.iter())
            .filter_map(|(name, _)| Some((name, self.scope.variable(&name.name)?.clone())))
            .filter(|(_, carried)| carried.local != variable)
            .collect();
        for (_, carried) in &carried {
            self.locals.traits(carried.local).varies_with.push(variable);
        }
        let (body, _) = self.loop_body(site, frame, |this| this.statements(&repeat.body));
        self.scope.rewind(mark);
        self.locals.traits(variable).varies_with.clear();

        let kind = match source {
            Source::Range(count) => StmtKind::Range { variable, count, body },
            Source::List(list) => StmtKind::Each { variable, list, body },
        };
        self.emit(site, None, kind);
        self.block[start].step = step;
        self.block[start].site = site;
        for (name, variable) in carried {
            self.carry_out(name, variable);
        }
    }

    /// Checks a body that may run many times. Gives it, and the names that it bound.
    pub(super) fn loop_body(
        &mut self,
        site: Site,
        frame: Loop,
        check: impl FnOnce(&mut Self),
    ) -> (Block, IndexMap<Name, Entry>) {
        let undone = &self.hindsight.undone_tests;
        self.flow.facts.retain(|fact| !undone.contains(&(site, fact.site)));
        let before = self.fork_flow();
        let mark = self.scope.mark();
        self.loops.push(frame);
        let block = self.collect(check);
        let frame = self.loops.pop().unwrap_or_default();
        let bound = self.scope.rewind(mark);

        let end = std::mem::take(&mut self.flow);
        if !end.unreachable && self.is_tracking() {
            let mut still_holds = is_among(&end.facts);
            for fact in before.facts.iter().filter(|fact| !still_holds(fact)) {
                self.learnt |= self.hindsight.undone_tests.insert((site, fact.site));
            }
        }
        self.flow = self.flow_after(site, &frame, &before, end);
        self.check_for_lost_writes(frame);
        (block, bound)
    }

    pub(super) fn break_out(&mut self, site: Site) {
        let flow = self.fork_flow();
        let Some(innermost) = self.loops.last_mut() else {
            return self.report(Problem::new(
                Code::Syntax,
                site,
                "`break` must be inside a `for` loop",
            ));
        };
        innermost.breaks.push(flow);
        self.flow.unreachable = true;
        self.emit(site, self.step(StepKind::Statement), StmtKind::Break);
    }

    /// Notes a read of an input that is also an output, which a loop may have written since.
    pub(super) fn note_input_read(&mut self, read: &Expr) {
        if let Some(access) = Access::read_by(read).filter(|_| !self.loops.is_empty())
            && let Some(&output) = self.outputs.twins.get(&access.local)
            && let Some(element) = self.revisited_element(Access { local: output, ..access })
        {
            for frame in &mut self.loops {
                frame.input_reads.entry(element.clone()).or_insert(read.site);
            }
        }
    }

    pub(super) fn note_output_write(&mut self, written: Access, site: Site) {
        if let Some(element) = self.revisited_element(written) {
            for frame in &mut self.loops {
                frame.output_writes.entry(element.clone()).or_insert(site);
            }
        }
    }

    /// The element that a place is in, if two rounds of the loops around it can reach the same one.
    fn revisited_element(&self, mut access: Access) -> Option<Access> {
        let last_index =
            access.steps.iter().rposition(|hop| matches!(hop, super::access::Hop::Index(_)))?;
        access.steps.truncate(last_index + 1);
        let varies_with = self.locals.variation(access.index_locals());
        let mut variables = self.loops.iter().filter_map(|frame| frame.variable);
        variables.any(|variable| !varies_with.contains(&variable)).then_some(access)
    }

    fn loop_source(&mut self, source: &hir::Expr) -> Source {
        if let Some(arguments) = self.as_range_call(source) {
            let [count] = arguments else {
                let message =
                    format!("`range` takes 1 argument, but this gives {}", arguments.len());
                let problem = Problem::new(Code::ArgumentCount, source.site, message);
                self.infer_for_errors(arguments);
                return Source::Range(
                    self.fail(problem.help("`range(n)` counts from 0 up to `n - 1`")),
                );
            };
            let count = self.infer(count, Expect::Nothing);
            return Source::Range(self.require(count, "`range` counts to an integer", is_integer));
        }
        let list = self.infer(source, Expect::GLANCE);
        if is_integer(&list.ty) {
            let problem = self.misuse(&list, "`for` goes over a list");
            return Source::List(self.fail(problem.help("to count, write `range(...)` around it")));
        }
        Source::List(self.require(list, "`for` goes over a list", |ty| ty.as_list().is_some()))
    }

    /// The type of the loop's variable, and what is known of its rounds.
    fn describe_loop(&mut self, source: &Source) -> (Type, Loop) {
        let (element, counts_to, runs_at_least_once) = match source {
            Source::Range(count) => {
                let constant = self.integer_value(count);
                (Type::INT, constant, constant.is_some_and(|count| count > 0))
            }
            Source::List(list) => {
                let bound = list.ty.as_list().map(|list| list.bound);
                (self.element_type(list), None, matches!(bound, Some(Bound::Exactly(1..))))
            }
        };
        (element, Loop { counts_to, runs_at_least_once, ..Loop::default() })
    }

    fn loop_variable(&mut self, repeat: &hir::For, ty: Type) -> LocalId {
        let name = repeat.variable.as_ref();
        let local = self.locals.add(name.map_or("", |name| &name.name), ty);
        self.locals.traits(local).varies_with.push(local);
        if let Some(name) = name {
            let variable = self.declare(name, local, Role::LoopVariable);
            let variable = Variable { depth: self.loops.len() + 1, ..variable };
            self.scope.bind(name.name.clone(), Entry::Variable(variable));
        }
        local
    }

    /// Starts one name of a `from`.
    fn carry(&mut self, name: &hir::Ident, value: &hir::Expr) -> Variable {
        let inferred = self.infer(value, Expect::Nothing);
        let ty = match inferred.ty.as_list().filter(|_| self.firmness(value) != Firmness::Firm) {
            Some(list) => Type::list(list.element.clone(), Bound::Open(list.bound.capacity())),
            None => inferred.ty.clone(),
        };
        let local = self.start_local(name, &ty, inferred, (name.site, None));
        self.declare(name, local, Role::Local)
    }

    fn flow_after(&mut self, site: Site, frame: &Loop, before: &Flow, end: Flow) -> Flow {
        let mut after = frame.breaks.iter().fold(end, Flow::meet);
        for assigned in after.assigned.values_mut() {
            if let Some(variable) = frame.variable {
                *assigned = assigned.after_loop(variable, frame.breaks.is_empty());
            }
        }
        if frame.runs_at_least_once {
            // A fact from inside may be about an index that the loop has since moved on.
            after.facts.retain(is_among(&before.facts));
            return after;
        }
        for (&output, assigned) in &before.assigned {
            let elsewhere = after.assigned.get(&output).filter(|&looped| looped != assigned);
            self.outputs.shortfalls.extend(elsewhere.map(|elsewhere| Shortfall {
                output,
                assigned: assigned.clone(),
                elsewhere: elsewhere.clone(),
                site,
                label: "when this loop does not run",
            }));
        }
        before.clone().meet(&after)
    }

    fn check_for_lost_writes(&mut self, frame: Loop) {
        for (name, &hiding) in &frame.hidden {
            let Some(&assignment) = frame.assigned.get(name) else { continue };
            let message = format!("this loop both binds `{name}` with `let` and assigns to it");
            let problem = Problem::new(Code::MixedWrites, assignment.max(hiding), message)
                .related(Anchor::Here(assignment.min(hiding)), "the other write")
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
            let place = element.spell(&self.locals.declared);
            let message =
                format!("this reads the input's `{place}`, and misses what earlier rounds wrote");
            let problem = Problem::new(Code::StaleRead, read, message)
                .related(Anchor::Here(write), "`output` leaves the input as it was")
                .help(format!("assign with `{place} = ...`, which later reads see"));
            self.report(problem);
        }
    }
}

/// Whether evaluating it can neither fault nor take time.
fn is_plain(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Local(_) => true,
        ExprKind::Project(whole, step) => {
            !matches!(**step, Projection::Index { .. }) && is_plain(whole)
        }
        _ => false,
    }
}
