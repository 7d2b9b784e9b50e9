//! The typing and nesting rules of statements.

use runs_value::{Type, Value};

use super::expression::{condition, project};
use super::types::{as_list, is_integer, is_numeric};
use super::{Checked, Verifier, ensure, expect};
use crate::{
    Arm, Dispatch, Expr, ExprKind, FunctionKind, Metering, Place, Projection, Stmt, StmtKind,
};

/// What is around a statement.
#[derive(Clone, Copy, Default)]
pub(super) struct Enclosing<'p> {
    dispatch: Option<&'p Dispatch>,
    is_in_prelude: bool,
    /// Whether there is a loop, with no dispatch or prelude between it and the statement.
    is_in_loop: bool,
}

impl<'p> Verifier<'_, 'p> {
    pub(super) fn block(&mut self, block: &[Stmt], enclosing: Enclosing<'_>) -> Checked {
        block.iter().try_for_each(|statement| self.statement(statement, enclosing))
    }

    fn statement(&mut self, statement: &Stmt, enclosing: Enclosing<'_>) -> Checked {
        statement.exprs().into_iter().try_for_each(|expr| self.expr(expr))?;
        ensure!(!enclosing.is_in_prelude || statement.step.is_none(), "a prelude has a step");
        if let Some(dispatch) = enclosing.dispatch {
            ensure!(
                !matches!(statement.kind, StmtKind::Dispatch(_)),
                "a dispatch holds a dispatch"
            );
            let is_moved = statement.operands().0.iter().any(|place| may_move(dispatch, place))
                || statement.loop_variables().into_iter().any(|it| may_move(dispatch, &it.into()));
            ensure!(!is_moved, "a dispatch writes its own list, an index of that, or its slot");
        }
        self.statement_rule(statement, enclosing)?;
        match &statement.kind {
            StmtKind::If { arms, otherwise } => {
                for Arm { step, prelude, body, .. } in arms {
                    ensure!(!enclosing.is_in_prelude || step.is_none(), "a prelude has a step");
                    let in_prelude =
                        Enclosing { is_in_prelude: true, is_in_loop: false, ..enclosing };
                    self.block(prelude, in_prelude)?;
                    self.block(body, enclosing)?;
                }
                self.block(otherwise, enclosing)
            }
            StmtKind::Range { body, .. } | StmtKind::Each { body, .. } => {
                self.block(body, Enclosing { is_in_loop: true, ..enclosing })
            }
            StmtKind::Dispatch(dispatch) => {
                let inner = Enclosing { dispatch: Some(dispatch), is_in_loop: false, ..enclosing };
                self.block(&dispatch.body, inner)
            }
            _ => Ok(()),
        }
    }

    /// Checks a statement apart from the expressions and the blocks inside it.
    fn statement_rule(&mut self, statement: &Stmt, enclosing: Enclosing<'_>) -> Checked {
        match &statement.kind {
            StmtKind::Assign { place, value } => {
                expect("an assigned value", &value.ty, self.place(place)?)
            }
            StmtKind::Call { call, writes } => {
                let outputs = self.call(call)?;
                writes.iter().try_for_each(|write| {
                    let missing = || format!("a callee has no output {}", write.output);
                    let from = outputs.get(write.output).ok_or_else(missing)?;
                    let to = self.place(&write.place)?;
                    self.types.merge(&write.merge, from, to)
                })
            }
            StmtKind::Require(test) => condition(test),
            StmtKind::If { arms, .. } => arms.iter().try_for_each(|arm| condition(&arm.condition)),
            StmtKind::Range { variable, start, end, metering, .. } => {
                ensure!(is_integer(&end.ty), "a count is a `{}`", end.ty);
                if let Some(start) = start {
                    expect("the start of a range", &start.ty, &Type::INT)?;
                    expect("the end of a range", &end.ty, &Type::INT)?;
                }
                let is_in_test =
                    self.linked.code.kind == FunctionKind::Test && enclosing.dispatch.is_none();
                ensure!(
                    is_in_test || *metering == Metering::Shared,
                    "a loop outside a test has a budget for each iteration"
                );
                expect("a loop variable", self.local(*variable)?, &Type::INT)
            }
            StmtKind::Each { variable, index, list, .. } => {
                if let Some(index) = index {
                    expect("a loop's index", self.local(*index)?, &Type::INT)?;
                }
                expect("a loop variable", self.local(*variable)?, &as_list(&list.ty)?.element)
            }
            StmtKind::Break => {
                ensure!(enclosing.is_in_loop, "a `break` is outside any loop");
                Ok(())
            }
            StmtKind::Continue => {
                ensure!(enclosing.is_in_loop, "a `continue` is outside any loop");
                Ok(())
            }
            StmtKind::Return => {
                let can_return = enclosing.dispatch.is_none() && !enclosing.is_in_prelude;
                ensure!(can_return, "a `return` is in a dispatch or a prelude");
                Ok(())
            }
            StmtKind::CheckIndices(place) => self.place(place).map(drop),
            StmtKind::Dispatch(dispatch) => self.dispatch(dispatch),
            StmtKind::Remove => {
                let Some(dispatch) = enclosing.dispatch else {
                    return Err("a `remove` is outside any dispatch".into());
                };
                let list = self.place(&dispatch.list)?;
                ensure!(!as_list(list)?.bound.is_exact(), "an element is removed from a `{list}`");
                Ok(())
            }
        }
    }

    fn dispatch(&self, Dispatch { list, slot, order, .. }: &Dispatch) -> Checked {
        as_list(self.place(list)?)?;
        let is_pinned = |it: &Expr| matches!(it.kind, ExprKind::Constant(_) | ExprKind::Local(_));
        let are_pinned = list.path.iter().filter_map(Projection::index).all(is_pinned);
        ensure!(are_pinned, "an index of a dispatched list is not a constant or a local");
        if let Some(order) = order {
            ensure!(is_numeric(&order.key.ty), "a dispatch is ordered by a `{}`", order.key.ty);
        }
        expect("a slot", self.local(*slot)?, &Type::INT)
    }

    fn place(&self, place: &Place) -> Checked<&'p Type> {
        place.path.iter().try_fold(self.local(place.local)?, project)
    }
}

/// Whether a write to `place` could replace the dispatched list, or change which list or element
/// is meant.
fn may_move(Dispatch { list, slot, .. }: &Dispatch, place: &Place) -> bool {
    let mut indices = list.path.iter().filter_map(Projection::index);
    let may_contain_list = place.local == list.local
        && place.path.len() <= list.path.len()
        && !place.path.iter().zip(&list.path).any(are_disjoint);
    may_contain_list
        || place.local == *slot
        || indices.any(|index| index.kind == ExprKind::Local(place.local))
}

fn are_disjoint(projections: (&Projection, &Projection)) -> bool {
    let constant = |projection: &Projection| {
        let Expr { ty, kind: ExprKind::Constant(Value::Int(raw)), .. } = projection.index()? else {
            return None;
        };
        Some(ty.repr()?.bits()?.units(*raw))
    };
    match projections {
        (Projection::Field(a), Projection::Field(b))
        | (Projection::MemberField { field: a, .. }, Projection::MemberField { field: b, .. }) => {
            a != b
        }
        (a, b) => constant(a).zip(constant(b)).is_some_and(|(a, b)| a != b),
    }
}
