//! The phases of a Network: guards, groups, dispatch, arcs and iteration.

use runs_ir::{Role, Site};
use runs_value::{Bound, Type, Value};

use super::InferenceContext;
use super::branch::Branches;
use super::expr::Expectation;
use super::loops::Loop;
use super::operand::Operand;
use super::scope::{DeferredError, ScopeEntry};
use crate::access_path::{AccessPath, IndexTerm, Projection};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::{self, ExprId};
use crate::shapes::is_integer;
use crate::symbol::Symbol;
use crate::tables::{DispatchInfo, ExprResolution, ListStorage, StatementResolution, Subject};

/// What is around the phase that is being inferred.
#[derive(Default)]
pub(super) struct PhaseContext {
    pub(super) dispatch: Option<(Site, DispatchInfo)>,
    iterate: Option<Site>,
}

impl InferenceContext<'_> {
    pub(super) fn phases(&mut self, phases: &[hir::Phase]) {
        for phase in phases {
            let Some(guard) = &phase.guard else {
                self.phase(phase);
                continue;
            };
            let is_certain = is_true(&self.condition(guard));
            let mut branches = Branches::default();
            self.add_branch(&mut branches, guard.site, Some(guard), |this| this.phase(phase));
            self.join_guarded(branches, (guard.site, "when this guard is false"), is_certain);
        }
    }

    /// The `.` of a dispatch.
    pub(super) fn element(&mut self, id: ExprId) -> Operand {
        let element = if let Some((_, dispatch)) = &self.phase.dispatch {
            self.reads.extend(dispatch.element.index_variables());
            self.reads.push(dispatch.element.variable);
            let subject = Some(Subject::Place(dispatch.element.clone()));
            let typed = Operand::new(id, dispatch.element_type.clone());
            self.record_operand(
                Operand { subject, may_fault: true, ..typed },
                ExprResolution::Element,
            )
        } else if let Some(binding) = self.scope.binding(".") {
            // A debugger offers the element as a variable.
            self.read_variable(id, binding.variable)
        } else {
            let message = "`.` is the element of a dispatch, and there is none here";
            return self.fail(id, Problem::new(Code::UnknownName, id.site, message));
        };
        self.narrow(element)
    }

    /// The place that `.` stands for here.
    pub(super) fn element_place(&self) -> Option<&AccessPath> {
        self.phase.dispatch.as_ref().map(|(_, dispatch)| &dispatch.element)
    }

    fn phase(&mut self, phase: &hir::Phase) {
        match &phase.kind {
            hir::PhaseKind::Fire(firing) => self.firing(firing),
            hir::PhaseKind::Dispatch(dispatch) => self.dispatch(dispatch),
            hir::PhaseKind::Choice(site, arcs) => self.arcs(*site, arcs),
            hir::PhaseKind::Iterate { site, count, phases } => self.iterate(*site, count, phases),
            hir::PhaseKind::Group(phases) => self.phases(phases),
            hir::PhaseKind::Error => self.report.incomplete = true,
        }
    }

    fn iterate(&mut self, site: Site, written: &hir::Expr, phases: &[hir::Phase]) {
        let outer = self.phase.iterate.replace(site);
        if let Some(outer) = outer {
            let message = "an `iterate:` cannot be directly inside another";
            let problem = Problem::new(Code::NestedIterate, site, message)
                .related(Anchor::Here(outer), "the outer one")
                .help("multiply the counts, or move the inner one to a sub-Network");
            self.report(problem);
        }
        let count = self.infer(written, Expectation::None);
        let count = self.require(count, "`iterate:` needs an integer", is_integer);
        let runs_at_least_once = self.integer_value(written, &count).is_some_and(|count| count > 0);
        let frame = Loop { runs_at_least_once, ..Loop::default() };
        let bound = self.loop_body(site, frame, |this| this.phases(phases));
        self.phase.iterate = outer;
        for (name, entry) in bound {
            let entry = match runs_at_least_once {
                true => entry,
                false => maybe_unbound(entry, site, "when the count is 0"),
            };
            self.bind_entry(name, entry);
        }
        self.record_statement(site, StatementResolution::AsWritten);
    }

    fn dispatch(&mut self, dispatch: &hir::Dispatch) {
        let site = dispatch.site;
        let info = self.dispatched_list(dispatch);
        let mark = self.scope.mark();
        let slot = self.new_binding(info.slot, Role::LoopVariable, Symbol::BuiltIn("slot".into()));
        self.scope.insert("slot".into(), ScopeEntry::Variable(slot));
        self.phase.dispatch = Some((site, info));
        if let Some(order) = &dispatch.order {
            let key = self.infer(&order.key, Expectation::None);
            let has_order = |ty: &Type| matches!(ty, Type::Number(_) | Type::Bool | Type::Enum(_));
            self.require(
                key,
                "`order:` needs a number, a `bool` or an enum with no fields",
                has_order,
            );
        }
        let bound = self.loop_body(site, Loop::default(), |this| this.arcs(site, &dispatch.arcs));
        self.scope.rewind(mark);

        let (_, info) = self.phase.dispatch.take().expect("an arc holds no other dispatch");
        if info.removes {
            self.track_write(&info.list, &self.tables.place_type(&info.list).clone(), site);
        }
        let name = self.tables[info.list.variable].name.clone();
        self.copy_to_output(&hir::Ident { site, name }, info.list.variable);
        for (name, entry) in bound {
            self.bind_entry(name, maybe_unbound(entry, site, "when no element takes that arc"));
        }
        self.record_statement(site, StatementResolution::Dispatch(Box::new(info)));
    }

    fn dispatched_list(&mut self, dispatch: &hir::Dispatch) -> DispatchInfo {
        let (mut found, mut restated) = (None, dispatch.restated_max.as_ref());
        if let hir::ExprKind::Index(whole, length) = &dispatch.list.kind {
            let reported = self.report.problems.len();
            let list = self.infer(whole, Expectation::None);
            // `ships[8]` restates a bound, unless `ships` holds lists.
            let list_type = list.ty.as_list().filter(|it| it.keys.is_none());
            if list_type.is_some_and(|it| it.element.without_optional().as_list().is_none()) {
                (found, restated) = (Some((&**whole, list)), Some(&**length));
            } else {
                self.report.problems.truncate(reported);
            }
        }
        let (written, value) = found
            .unwrap_or_else(|| (&dispatch.list, self.infer(&dispatch.list, Expectation::None)));
        let value = self.require(value, "`dispatch:` needs a list", |ty| ty.as_list().is_some());
        let (list, storage) = match value.place() {
            Some(place) => self.pin_indices(place.clone(), written),
            None => (self.add_variable("", value.ty.clone()).into(), ListStorage::Temporary),
        };
        let checked_type = restated.and_then(|it| self.check_restated_bound(&value.ty, it));
        let slot = self.add_variable("slot", Type::INT);
        let mut element = list.clone();
        element.steps.push(Projection::Index(IndexTerm::Read(slot.into())));
        DispatchInfo {
            source: value.id,
            list,
            storage,
            bound: value.ty.as_list().map(|list| list.bound),
            checked_type,
            slot,
            element,
            element_type: self.element_type(&value),
            removes: false,
        }
    }

    /// Gives each index that is not a constant a variable, so that no arc can change it.
    fn pin_indices(
        &mut self,
        mut place: AccessPath,
        written: &hir::Expr,
    ) -> (AccessPath, ListStorage) {
        let terms = place.steps.iter_mut().filter_map(|step| match step {
            Projection::Index(term) => Some(term),
            _ => None,
        });
        let pin = |(term, (_, index)): (&mut IndexTerm, (Site, &hir::Expr))| {
            (!matches!(term, IndexTerm::Integer(_))).then(|| {
                let ty = match self.tables.expr_type(index.id()) {
                    Type::Enum(_) => Type::INT,
                    integer => integer.clone(),
                };
                let variable = self.add_variable("", ty);
                *term = IndexTerm::Read(variable.into());
                variable
            })
        };
        let pinned = terms.zip(written.indices()).map(pin).collect();
        (place, ListStorage::InPlace(pinned))
    }

    /// Gives the type that the list must meet when the game runs, if only running can tell.
    fn check_restated_bound(&mut self, list: &Type, restated: &hir::Expr) -> Option<Type> {
        let (own, stated) = list.as_list().zip(self.constant_length(restated))?;
        if matches!(own.bound, Bound::Open(_)) {
            return Some(Type::list(own.element.clone(), Bound::AtMost(stated)));
        }
        if own.bound.capacity() != stated {
            let message =
                format!("this says that the list's bound is {stated}, but it is `{list}`");
            let problem = Problem::new(Code::ShapeMismatch, restated.site, message);
            self.report(problem.suggest(Some(own.bound.capacity())));
        }
        None
    }

    fn arcs(&mut self, site: Site, arcs: &[hir::Arc]) {
        let (mut branches, mut is_certain) = (Branches::default(), false);
        for arc in arcs {
            let guard = arc.guard.as_ref();
            is_certain |= guard.is_none_or(|guard| is_true(&self.condition(guard)));
            self.add_branch(&mut branches, arc.guard_site(), guard, |this| {
                this.action(&arc.action)
            });
        }
        self.join_guarded(branches, (site, "when no arc is taken"), is_certain);
    }

    /// `is_certain` says that one of the guards is `true`.
    fn join_guarded(&mut self, branches: Branches, end: (Site, &'static str), is_certain: bool) {
        self.join_branches(end.0, branches, end, |this| this.flow.unreachable |= is_certain);
    }

    fn action(&mut self, action: &hir::Action) {
        match *action {
            hir::Action::Fire(ref firing) => self.firing(firing),
            hir::Action::Skip(_) => {}
            hir::Action::Remove(site) => {
                let complaint = match &mut self.phase.dispatch {
                    None => {
                        "`remove:` takes an element out of a dispatched list, and there is none here"
                    }
                    Some((_, DispatchInfo { bound: Some(Bound::Exactly(_)), .. })) => {
                        "`remove:` needs a list of variable length, such as `T[max: N]`"
                    }
                    Some((_, dispatch)) => {
                        dispatch.removes = true;
                        return self.record_statement(site, StatementResolution::AsWritten);
                    }
                };
                self.report(Problem::new(Code::TypeMismatch, site, complaint));
            }
            hir::Action::Error => self.report.incomplete = true,
        }
    }
}

fn is_true(condition: &Operand) -> bool {
    condition.constant() == Some(&Value::Bool(true))
}

/// What a name means after a loop that may not have run its writer.
fn maybe_unbound(entry: ScopeEntry, site: Site, when: &str) -> ScopeEntry {
    match entry {
        ScopeEntry::Variable(binding) => {
            ScopeEntry::Error(DeferredError::unbound(site, when, vec![binding.variable]))
        }
        error @ ScopeEntry::Error(_) => error,
    }
}
