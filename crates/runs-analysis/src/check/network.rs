//! Phases: guards, groups, dispatch, arcs and iteration.

use runs_ir::{
    Bound, Dispatch, Expr, ExprKind, LocalId, Name, Order, Projection, Role, Site, StepKind,
    StmtKind, Type, Value,
};

use super::Checker;
use super::access::Access;
use super::branch::Choice;
use super::expr::Expect;
use super::loops::Loop;
use super::scope::{Dispute, Entry};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir;
use crate::notes::Symbol;
use crate::shapes::is_integer;

/// What is around the phase that is being checked.
#[derive(Default)]
pub(super) struct Wiring {
    pub(super) dispatching: Option<Dispatching>,
    /// The guards of the phases around it.
    pub(super) guards: Vec<Expr>,
    iterate: Option<Site>,
}

pub(super) struct Dispatching {
    pub(super) site: Site,
    pub(super) list: Access,
    pub(super) bound: Option<Bound>,
    pub(super) slot: LocalId,
    pub(super) element: Expr,
    removes: bool,
}

impl Checker<'_> {
    pub(super) fn phases(&mut self, phases: &[hir::Phase]) {
        for phase in phases {
            let Some(guard) = &phase.guard else {
                self.phase(phase);
                continue;
            };
            let (step, condition) = (self.step(StepKind::Guard), self.condition(guard));
            let is_certain = is_true(&condition);
            self.wiring.guards.push(condition.clone());
            let mut choice = Choice::default();
            self.add_arm(&mut choice, (guard.site, step, condition), |this| this.phase(phase));
            self.wiring.guards.pop();
            self.finish_guards(choice, (guard.site, "when this guard is false"), is_certain);
        }
    }

    /// The `.` of a dispatch.
    pub(super) fn element(&mut self, site: Site) -> Expr {
        if let Some(dispatching) = &self.wiring.dispatching {
            return self.narrow(Expr { site, ..dispatching.element.clone() });
        }
        // A debugger offers the element as a variable.
        if let Some(variable) = self.scope.variable(".") {
            return self.narrow(self.locals.read(variable.local, site));
        }
        self.fail(Problem::new(
            Code::UnknownName,
            site,
            "`.` is the element of a dispatch, and there is none here",
        ))
    }

    /// A place as the source here would spell it.
    pub(super) fn spell(&self, place: &Access) -> String {
        let text = place.spell(&self.locals.declared);
        let element = self.wiring.dispatching.as_ref().and_then(|d| Access::read_by(&d.element));
        match element.and_then(|element| text.strip_prefix(&element.spell(&self.locals.declared))) {
            Some(fields) if fields.starts_with('.') => fields.to_owned(),
            Some(rest) => format!(".{rest}"),
            None => text,
        }
    }

    fn phase(&mut self, phase: &hir::Phase) {
        match &phase.kind {
            hir::PhaseKind::Fire(firing) => self.firing(firing, self.step(StepKind::Phase)),
            hir::PhaseKind::Dispatch(dispatch) => self.dispatch(dispatch),
            hir::PhaseKind::Choice(site, arcs) => self.arcs(*site, arcs),
            hir::PhaseKind::Iterate { site, count, phases } => self.iterate(*site, count, phases),
            hir::PhaseKind::Group(phases) => self.phases(phases),
            hir::PhaseKind::Error => self.report.incomplete = true,
        }
    }

    fn iterate(&mut self, site: Site, count: &hir::Expr, phases: &[hir::Phase]) {
        let step = self.step(StepKind::Phase);
        let outer = self.wiring.iterate.replace(site);
        if let Some(outer) = outer {
            let problem = Problem::new(
                Code::NestedIterate,
                site,
                "an `iterate:` cannot be directly inside another",
            )
            .related(Anchor::Here(outer), "the outer one");
            self.report(
                problem.help("multiply the counts, or move the inner one to a sub-Network"),
            );
        }
        let count = self.infer(count, Expect::Nothing);
        let count = self.require(count, "`iterate:` needs an integer", is_integer);
        let runs_at_least_once = self.integer_value(&count).is_some_and(|count| count > 0);
        let variable = self.locals.add("", Type::INT);
        let frame = Loop { runs_at_least_once, ..Loop::default() };
        let (body, bound) = self.loop_body(site, frame, |this| this.phases(phases));
        self.wiring.iterate = outer;
        self.emit(site, step, StmtKind::Range { variable, count, body });
        for (name, entry) in bound {
            self.scope.bind(
                name,
                if runs_at_least_once {
                    entry
                } else {
                    skipped(entry, site, "when the count is 0")
                },
            );
        }
    }

    fn dispatch(&mut self, dispatch: &hir::Dispatch) {
        let (site, step) = (dispatch.site, self.step(StepKind::Phase));
        let list = self.dispatched_list(dispatch);
        let place = list.as_place().unwrap_or_else(|| self.locals.add("", Type::Unknown).into());
        let slot = self.locals.add("slot", Type::INT);
        let index = Projection::Index { index: self.locals.read(slot, site), site };
        let (ty, bound) = (self.element_type(&list), list.ty.as_list().map(|list| list.bound));
        let element = Expr { site, ty, kind: ExprKind::Project(Box::new(list), Box::new(index)) };

        let mark = self.scope.mark();
        let variable = self.variable(slot, Role::LoopVariable, Symbol::BuiltIn("slot".into()));
        self.scope.bind("slot".into(), Entry::Variable(variable));
        if let Some(element) = element.as_place() {
            self.scope.show(".".into(), Role::Element, element);
        }
        let list = Access::of(&place);
        self.wiring.dispatching =
            Some(Dispatching { site, list, bound, slot, element, removes: false });
        let order = dispatch.order.as_ref().map(|order| self.order(order));
        let (body, bound) =
            self.loop_body(site, Loop::default(), |this| this.arcs(site, &dispatch.arcs));
        self.scope.rewind(mark);

        if self.wiring.dispatching.take().is_some_and(|dispatching| dispatching.removes) {
            self.wrote(&place, &self.type_of(&place).clone(), site);
        }
        let (root, name): (_, Name) = (place.local, self.locals[place.local].name.clone());
        self.emit(
            site,
            step,
            StmtKind::Dispatch(Box::new(Dispatch { list: place, slot, order, body })),
        );
        self.pass_to_output(&hir::Ident { site, name }, root);
        for (name, entry) in bound {
            self.scope.bind(name, skipped(entry, site, "when no element takes that arc"));
        }
    }

    /// A read of a place that holds the list, and that no arc can move.
    fn dispatched_list(&mut self, dispatch: &hir::Dispatch) -> Expr {
        let (mut list, mut restated) = (None, dispatch.restated_max.as_ref());
        if let hir::ExprKind::Index(whole, length) = &dispatch.list.kind {
            let reported = self.report.problems.len();
            let whole = self.infer(whole, Expect::Nothing);
            // `ships[8]` restates a bound, unless `ships` holds lists.
            if whole
                .ty
                .as_list()
                .is_some_and(|list| list.element.without_optional().as_list().is_none())
            {
                (list, restated) = (Some(whole), Some(&**length));
            } else {
                self.report.problems.truncate(reported);
            }
        }
        let list = list.unwrap_or_else(|| self.infer(&dispatch.list, Expect::Nothing));
        let list = self.require(list, "`dispatch:` needs a list", |ty| ty.as_list().is_some());
        let list =
            if list.as_place().is_some() { self.pin_indices(list) } else { self.spill(list) };
        if let Some(restated) = restated {
            self.check_restated_bound(&list, restated);
        }
        list
    }

    fn pin_indices(&mut self, place: Expr) -> Expr {
        let ExprKind::Project(whole, step) = place.kind else { return place };
        let whole = Box::new(self.pin_indices(*whole));
        let step = match *step {
            Projection::Index { index, site } if !matches!(index.kind, ExprKind::Constant(_)) => {
                Projection::Index { index: self.spill(index), site }
            }
            other => other,
        };
        Expr { kind: ExprKind::Project(whole, Box::new(step)), ..place }
    }

    fn check_restated_bound(&mut self, list: &Expr, restated: &hir::Expr) {
        let (Some(own), Some(stated)) = (list.ty.as_list(), self.constant_length(restated)) else {
            return;
        };
        if matches!(own.bound, Bound::Open(_)) {
            let checked =
                self.convert(list.clone(), &Type::list(own.element.clone(), Bound::AtMost(stated)));
            self.spill(checked);
        } else if own.bound.capacity() != stated {
            let message =
                format!("this says that the list's bound is {stated}, but it is `{}`", list.ty);
            self.report(
                Problem::new(Code::ShapeMismatch, restated.site, message)
                    .suggest(Some(own.bound.capacity())),
            );
        }
    }

    fn order(&mut self, order: &hir::Order) -> Order {
        let key = self.infer(&order.key, Expect::Nothing);
        let has_order = |ty: &Type| matches!(ty, Type::Number(_) | Type::Bool | Type::Enum(_));
        let key = self.require(key, "`order:` needs a number, a `bool` or an enum", has_order);
        Order { key, descending: order.descending }
    }

    fn arcs(&mut self, site: Site, arcs: &[hir::Arc]) {
        let mut choice = Choice::default();
        for arc in arcs {
            let step = arc.guard.as_ref().and(self.step(StepKind::Guard));
            let condition = match &arc.guard {
                Some(guard) => self.condition(guard),
                None => Expr {
                    site: arc.site,
                    ty: Type::Bool,
                    kind: ExprKind::Constant(Value::Bool(true)),
                },
            };
            self.add_arm(&mut choice, (condition.site, step, condition), |this| {
                this.action(&arc.action)
            });
        }
        let guards: Vec<_> = choice.conditions().collect();
        let is_certain = guards.iter().any(|guard| is_true(guard));
        if !self.item.is_some_and(|item| item.has_syntax_error(self.db)) {
            self.analyse_guards(site, &guards);
        }
        self.finish_guards(choice, (site, "when no arc is taken"), is_certain);
    }

    fn finish_guards(
        &mut self,
        choice: Choice,
        (site, label): (Site, &'static str),
        is_certain: bool,
    ) {
        let kind =
            self.finish_choice(choice, (site, label), |this| this.flow.unreachable |= is_certain);
        self.emit(site, None, kind);
    }

    fn action(&mut self, action: &hir::Action) {
        let step = self.step(StepKind::Arc);
        match *action {
            hir::Action::Fire(ref firing) => self.firing(firing, step),
            hir::Action::Skip(site) => {
                self.emit(site, step, StmtKind::If { arms: Vec::new(), otherwise: Vec::new() })
            }
            hir::Action::Remove(site) => {
                let complaint = match &mut self.wiring.dispatching {
                    None => {
                        "`remove:` takes an element out of a dispatched list, and there is none here"
                    }
                    Some(Dispatching { bound: Some(Bound::Exactly(_)), .. }) => {
                        "`remove:` needs a list of variable length, such as `T[max: N]`"
                    }
                    Some(dispatching) => {
                        dispatching.removes = true;
                        return self.emit(site, step, StmtKind::Remove);
                    }
                };
                self.report(Problem::new(Code::TypeMismatch, site, complaint));
            }
            hir::Action::Error => self.report.incomplete = true,
        }
    }
}

fn is_true(condition: &Expr) -> bool {
    condition.kind == ExprKind::Constant(Value::Bool(true))
}

/// What a name means after a loop that may not have run its writer.
fn skipped(entry: Entry, site: Site, when: &str) -> Entry {
    match entry {
        Entry::Variable(variable) => {
            Entry::Disputed(Dispute::unbound(site, when, vec![variable.local]))
        }
        disputed @ Entry::Disputed(_) => disputed,
    }
}
