//! Lowers the phases of a Network to the same statements as a Processor's, and to dispatches.

use runs_ir::{
    self as ir, Arm, Expr, ExprKind, LocalId, Metering, Role, Site, Step, StepKind, StmtKind,
};
use runs_value::{Bound, Type, Value};

use super::FunctionBuilder;
use super::nodes::{constant, no_op, wrap};
use crate::access_path::VariableId;
use crate::hir;
use crate::tables::{DispatchInfo, ListStorage, StatementResolution};

impl FunctionBuilder<'_> {
    pub(super) fn phases(&mut self, phases: &[hir::Phase]) {
        for phase in phases {
            let Some(guard) = &phase.guard else {
                self.phase(phase);
                continue;
            };
            let step = self.step(StepKind::Guard);
            let arm = self.arm(guard.site, step, guard, |this| this.phase(phase));
            self.emit_branches(guard.site, vec![arm], Vec::new());
        }
    }

    fn phase(&mut self, phase: &hir::Phase) {
        let step = self.step(StepKind::Phase);
        match &phase.kind {
            hir::PhaseKind::Fire(firing) => self.firing(firing, step),
            hir::PhaseKind::Dispatch(dispatch) => self.dispatch(dispatch, step),
            hir::PhaseKind::Choice(site, arcs) => self.arcs(*site, arcs),
            hir::PhaseKind::Iterate { site, count, phases } => {
                self.emit_step(*site, step, |this| {
                    let (end, variable) = (this.expr(count), this.temporary(Type::INT));
                    let body = this.scoped_block(|this| this.phases(phases));
                    StmtKind::Range { variable, start: None, end, metering: Metering::Shared, body }
                });
                self.effects_of(*site);
            }
            hir::PhaseKind::Group(phases) => self.phases(phases),
            hir::PhaseKind::Error => {}
        }
    }

    fn firing(&mut self, firing: &hir::Firing, step: Option<Step>) {
        self.call(firing.site, step, firing.arguments.as_deref(), &firing.binds);
    }

    fn dispatch(&mut self, dispatch: &hir::Dispatch, step: Option<Step>) {
        let site = dispatch.site;
        let Some(StatementResolution::Dispatch(info)) = self.tables.statement(site) else { return };
        let list = self.dispatched_list(dispatch, info);
        let slot = self.local(info.slot);
        let index = Expr { site, ty: Type::INT, kind: ExprKind::Local(slot) };
        let to_element = ir::Projection::Index { index, site };
        let place = list.as_place().expect("the list has been put in a place");
        let mut element = place.clone();
        element.path.push(to_element.clone());

        let scope = self.scope;
        self.bind("slot".into(), Role::LoopVariable, slot.into());
        self.bind(".".into(), Role::Element, element);
        let kind = ExprKind::Project(Box::new(list.clone()), Box::new(to_element));
        self.element = Some(Expr { site, ty: info.element_type.clone(), kind });
        let order = dispatch.order.as_ref().map(|order| ir::Order {
            key: self.order_key(&order.key, list, slot),
            descending: order.descending,
        });
        let body = self.collect(|this| this.arcs(site, &dispatch.arcs));
        (self.scope, self.element) = (scope, None);

        let dispatch = ir::Dispatch { list: place, slot, order, body };
        self.emit(site, step, StmtKind::Dispatch(Box::new(dispatch)));
        self.effects_of(site);
    }

    /// The IR's key is an expression. One that needs statements is worked out for each slot by a
    /// loop of its own.
    fn order_key(&mut self, written: &hir::Expr, list: Expr, slot: LocalId) -> Expr {
        let (prelude, key) = self.with_prelude(|this| this.expr(written));
        let Some(bound) = list.ty.as_list().map(|it| it.bound).filter(|_| !prelude.is_empty())
        else {
            return key;
        };
        let (site, ty) = (key.site, key.ty.clone());
        let keys = self.empty_list(&Type::list(ty.clone(), Bound::AtMost(bound.capacity())), site);
        let body = [prelude, self.collect(|this| this.append(keys, key, site))].concat();
        let (end, metering) = (wrap(ExprKind::Length, list, Type::INT), Metering::Shared);
        self.emit(site, None, StmtKind::Range { variable: slot, start: None, end, metering, body });
        let step = ir::Projection::Index { index: self.read(slot, site), site };
        Expr { site, ty, kind: ExprKind::Project(Box::new(self.read(keys, site)), Box::new(step)) }
    }

    /// A read of a place that holds the list, and that no arc can move.
    fn dispatched_list(&mut self, dispatch: &hir::Dispatch, info: &DispatchInfo) -> Expr {
        let list = match &dispatch.list.kind {
            hir::ExprKind::Index(list, _) if list.id() == info.source => self.expr(list),
            _ => self.expr(&dispatch.list),
        };
        let list = match &info.storage {
            ListStorage::InPlace(pinned) => self.pin_indices(list, &mut pinned.iter().copied()),
            ListStorage::Temporary => {
                let local = self.local(info.list.variable);
                self.spill_into(local, list)
            }
        };
        if let Some(ty) = info.checked_type.clone() {
            self.spill(Expr {
                site: list.site,
                ty,
                kind: ExprKind::Convert(Box::new(list.clone())),
            });
        }
        list
    }

    /// Evaluates each index into its variable, if it has one.
    fn pin_indices(
        &mut self,
        place: Expr,
        variables: &mut impl Iterator<Item = Option<VariableId>>,
    ) -> Expr {
        let ExprKind::Project(whole, step) = place.kind else { return place };
        let whole = Box::new(self.pin_indices(*whole, variables));
        let step = match *step {
            ir::Projection::Index { mut index, site } => {
                if let Some(variable) = variables.next().flatten() {
                    let local = self.local(variable);
                    index = self.spill_into(local, index);
                }
                ir::Projection::Index { index, site }
            }
            other => other,
        };
        Expr { kind: ExprKind::Project(whole, Box::new(step)), ..place }
    }

    fn arcs(&mut self, site: Site, arcs: &[hir::Arc]) {
        let arm = |arc: &hir::Arc| {
            let action = |this: &mut Self| this.action(&arc.action);
            match &arc.guard {
                Some(guard) => self.arm(guard.site, self.step(StepKind::Guard), guard, action),
                None => Arm {
                    site: arc.site,
                    step: None,
                    prelude: Vec::new(),
                    condition: constant(arc.site, Type::Bool, Value::Bool(true)),
                    body: self.scoped_block(action),
                },
            }
        };
        let arms = arcs.iter().map(arm).collect();
        self.emit_branches(site, arms, Vec::new());
    }

    fn action(&mut self, action: &hir::Action) {
        let step = self.step(StepKind::Arc);
        match *action {
            hir::Action::Fire(ref firing) => self.firing(firing, step),
            hir::Action::Skip(site) => self.emit(site, step, no_op()),
            hir::Action::Remove(site) if self.tables.statement(site).is_some() => {
                self.emit(site, step, StmtKind::Remove)
            }
            hir::Action::Remove(_) | hir::Action::Error => {}
        }
    }
}
