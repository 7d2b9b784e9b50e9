//! The typing and nesting rules of statements.

use runs_value::{Type, Value};

use super::expression::{condition, project};
use super::types::{as_list, is_integer, is_numeric};
use super::{Checked, Verifier, ensure, expect};
use crate::{Dispatch, Expr, ExprKind, Place, Projection, Stmt, StmtKind};

/// The innermost loop or dispatch around a statement.
#[derive(Clone, Copy)]
pub(super) enum Enclosing<'p> {
    Function,
    Loop,
    Dispatch(&'p Dispatch),
}

impl<'p> Verifier<'_, 'p> {
    pub(super) fn block(&mut self, block: &[Stmt], enclosing: Enclosing<'_>) -> Checked {
        block.iter().try_for_each(|statement| self.statement(statement, enclosing))
    }

    fn statement(&mut self, statement: &Stmt, enclosing: Enclosing<'_>) -> Checked {
        statement.exprs().into_iter().try_for_each(|expr| self.expr(expr))?;
        let inner = match &statement.kind {
            StmtKind::Range { .. } | StmtKind::Each { .. } => Some(Enclosing::Loop),
            StmtKind::Dispatch(dispatch) => Some(Enclosing::Dispatch(dispatch)),
            _ => None,
        };
        if let Enclosing::Dispatch(dispatch) = enclosing {
            ensure!(inner.is_none(), "a dispatch holds a loop or a dispatch");
            let is_moved = statement.operands().0.iter().any(|place| may_move(dispatch, place));
            ensure!(!is_moved, "a dispatch writes its own list, an index of that, or its slot");
        }
        self.statement_rule(statement, enclosing)?;
        let inner = inner.unwrap_or(enclosing);
        statement.blocks().into_iter().try_for_each(|block| self.block(block, inner))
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
            StmtKind::Range { variable, count, .. } => {
                ensure!(is_integer(&count.ty), "a count is a `{}`", count.ty);
                expect("a loop variable", self.local(*variable)?, &Type::INT)
            }
            StmtKind::Each { variable, list, .. } => {
                expect("a loop variable", self.local(*variable)?, &as_list(&list.ty)?.element)
            }
            StmtKind::Break => match enclosing {
                Enclosing::Loop => Ok(()),
                _ => Err("a `break` is outside any loop".into()),
            },
            StmtKind::Dispatch(dispatch) => self.dispatch(dispatch),
            StmtKind::Remove => {
                let Enclosing::Dispatch(dispatch) = enclosing else {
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
        (Projection::Field(a), Projection::Field(b)) => a != b,
        (a, b) => constant(a).zip(constant(b)).is_some_and(|(a, b)| a != b),
    }
}
