//! Lowers what only a test has: the start of its game, `advance` and `expect`.

use runs_ir::{self as ir, Expr, ExprKind, Metering, Site, Step, StmtKind};
use runs_value::{Type, Value};

use super::FunctionBuilder;
use super::nodes::{constant, integer, no_op, wrap};
use crate::access_path::VariableId;
use crate::hir::{self, ExprId};
use crate::items::NAME_SITE;
use crate::tables::{AdvanceInfo, ExpectInfo};

impl<'t> FunctionBuilder<'t> {
    /// Clears the outputs, and runs `init`.
    pub(super) fn start_test(&mut self) {
        self.tables.outputs.iter().for_each(|&output| self.clear(output, NAME_SITE));
        if self.tables.statement(NAME_SITE).is_some() {
            let init = |this: &mut Self| this.call(NAME_SITE, None, None, &[]);
            let once = self.with_own_budgets(integer(NAME_SITE, 1), init);
            self.emit(NAME_SITE, None, once);
        }
    }

    pub(super) fn advance(
        &mut self,
        site: Site,
        step: Option<Step>,
        count: &hir::Expr,
        info: &AdvanceInfo,
    ) {
        self.emit_step(site, step, |this| {
            let count = this.expr(count);
            this.with_own_budgets(count, |this| {
                let tick = this.wired_call(&info.wiring, None, &[]);
                this.emit(site, None, tick);
                for &frame_number in &info.frame_numbers {
                    let local = this.local(frame_number);
                    let before = this.read(local, site);
                    let (ty, operand) =
                        (before.ty.clone(), constant(site, before.ty.clone(), Value::Int(1)));
                    let plus_one = ir::Operation { op: ir::BinaryOp::Add, operand, site };
                    let kind = ExprKind::Arithmetic(Box::new(before), vec![plus_one]);
                    this.assign(local, Expr { site, ty, kind });
                }
            })
        });
    }

    /// The step is at the statement, and a failure is at the condition.
    pub(super) fn expect(
        &mut self,
        site: Site,
        step: Option<Step>,
        condition: &hir::Expr,
        info: &'t ExpectInfo,
    ) {
        self.emit(site, step, no_op());
        // In a loop, an operand that is not evaluated must not show what it was before.
        info.operands.iter().for_each(|&(_, output)| self.clear(output, site));
        self.shown_operands = &info.operands;
        let condition = self.expr(condition);
        self.shown_operands = &[];
        self.emit(info.condition, None, StmtKind::Require(condition));
    }

    /// Copies an operand of the present `expect` to its output.
    pub(super) fn keep_if_shown(&mut self, id: ExprId, value: Expr) -> Expr {
        let Some(&(_, output)) = self.shown_operands.iter().find(|(shown, _)| *shown == id) else {
            return value;
        };
        let (value, ty) = (self.evaluate_now(value), &self.tables[output].ty);
        let as_record = |value: Box<Expr>| ExprKind::Record(vec![(0, *value)]);
        let record = wrap(as_record, value.clone(), ty.without_optional().clone());
        let output = self.local(output);
        self.assign(output, wrap(ExprKind::Convert, record, ty.clone()));
        value
    }

    fn clear(&mut self, optional: VariableId, site: Site) {
        let local = self.local(optional);
        self.assign(local, constant(site, self.tables[optional].ty.clone(), Value::None));
    }

    /// A loop in which each iteration has the budget of one tick.
    fn with_own_budgets(&mut self, count: Expr, body: impl FnOnce(&mut Self)) -> StmtKind {
        let (variable, body) = (self.temporary(Type::INT), self.collect(body));
        StmtKind::Range {
            variable,
            start: None,
            end: count,
            metering: Metering::PerIteration,
            body,
        }
    }
}
