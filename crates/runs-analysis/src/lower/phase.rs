//! Lowers the phases of a Network to the same statements as a Processor's, and to dispatches.

use runs_ir::{self as ir, Arm, Expr, ExprKind, Role, Site, Step, StepKind, StmtKind};
use runs_value::{Type, Value};

use super::FunctionBuilder;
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
            let arm = Arm {
                site: guard.site,
                step: self.step(StepKind::Guard),
                prelude: Vec::new(),
                condition: self.expr(guard),
                body: self.scoped_block(|this| this.phase(phase)),
            };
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
                let (count, variable) = (self.expr(count), self.temporary(Type::INT));
                let body = self.scoped_block(|this| this.phases(phases));
                self.emit(
                    *site,
                    step,
                    StmtKind::Range {
                        variable,
                        start: None,
                        end: count,
                        metering: ir::Metering::Shared,
                        body,
                    },
                );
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
        let kind = ExprKind::Project(Box::new(list), Box::new(to_element));
        self.element = Some(Expr { site, ty: info.element_type.clone(), kind });
        let order = (dispatch.order.as_ref())
            .map(|order| ir::Order { key: self.expr(&order.key), descending: order.descending });
        let body = self.collect(|this| this.arcs(site, &dispatch.arcs));
        (self.scope, self.element) = (scope, None);

        let dispatch = ir::Dispatch { list: place, slot, order, body };
        self.emit(site, step, StmtKind::Dispatch(Box::new(dispatch)));
        self.effects_of(site);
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
        let arm = |arc: &hir::Arc| Arm {
            site: arc.guard_site(),
            step: arc.guard.as_ref().and(self.step(StepKind::Guard)),
            prelude: Vec::new(),
            condition: match &arc.guard {
                Some(guard) => self.expr(guard),
                None => {
                    let kind = ExprKind::Constant(Value::Bool(true));
                    Expr { site: arc.site, ty: Type::Bool, kind }
                }
            },
            body: self.scoped_block(|this| this.action(&arc.action)),
        };
        let arms = arcs.iter().map(arm).collect();
        self.emit_branches(site, arms, Vec::new());
    }

    fn action(&mut self, action: &hir::Action) {
        let step = self.step(StepKind::Arc);
        match *action {
            hir::Action::Fire(ref firing) => self.firing(firing, step),
            // It does nothing, but a debugger can stop at it.
            hir::Action::Skip(site) => {
                self.emit(site, step, StmtKind::If { arms: Vec::new(), otherwise: Vec::new() })
            }
            hir::Action::Remove(site) if self.tables.statement(site).is_some() => {
                self.emit(site, step, StmtKind::Remove)
            }
            hir::Action::Remove(_) | hir::Action::Error => {}
        }
    }
}
