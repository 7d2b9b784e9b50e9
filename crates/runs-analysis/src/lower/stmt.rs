//! Lowers statements, and the calls and branches that phases share with them.

use runs_ir::{
    self as ir, Arm, Block, Expr, ExprKind, Merge, Site, Step, StepKind, StmtKind, WriteBack,
};
use runs_value::Type;

use super::FunctionBuilder;
use super::nodes::{is_position, position_of};
use crate::hir;
use crate::shapes::MergePlanner;
use crate::tables::{
    OutputWrite, PlaceOrigin, StatementResolution, Tables, Wiring, WriteConversion,
};

impl FunctionBuilder<'_> {
    pub(super) fn statements(&mut self, statements: &[hir::Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    /// A call whose outputs are written back. With no `arguments` they are passed by name.
    pub(super) fn call(
        &mut self,
        site: Site,
        step: Option<Step>,
        arguments: Option<&[hir::Expr]>,
        binds: &[hir::Bind],
    ) {
        if let Some(StatementResolution::Call(wiring)) = self.tables.statement(site) {
            self.emit_step(site, step, |this| this.wired_call(wiring, arguments, binds));
        }
        self.effects_of(site);
    }

    pub(super) fn wired_call(
        &mut self,
        wiring: &Wiring,
        arguments: Option<&[hir::Expr]>,
        binds: &[hir::Bind],
    ) -> StmtKind {
        let written_back = |position| {
            let mut writes = wiring.writes.iter();
            writes.find(|it| it.origin == PlaceOrigin::Argument(position)).map(|it| &it.place)
        };
        let values = match arguments {
            Some(arguments) => self.operands_passing(&Vec::from_iter(arguments), written_back),
            None => wiring.arguments.iter().map(|&argument| self.leaf(argument)).collect(),
        };
        let write_back = |write: &OutputWrite| {
            let written = match write.origin {
                PlaceOrigin::Argument(position) => arguments.map(|all| &all[position]),
                PlaceOrigin::Bind(position) => Some(&binds[position].place),
                PlaceOrigin::SameName | PlaceOrigin::NewVariable => None,
            };
            let (place, merge) = (self.place(&write.place, written), merge(self.tables, write));
            WriteBack { output: write.output, place, merge, site: write.site }
        };
        let writes = wiring.writes.iter().map(write_back).collect();
        StmtKind::Call { call: ir::Call { callee: wiring.callee, arguments: values }, writes }
    }

    /// An arm whose condition and body are lowered in that order.
    pub(super) fn arm(
        &mut self,
        site: Site,
        step: Option<Step>,
        condition: &hir::Expr,
        body: impl FnOnce(&mut Self),
    ) -> Arm {
        let (prelude, condition) = self.with_prelude(|this| this.expr(condition));
        Arm { site, step, prelude, condition, body: self.scoped_block(body) }
    }

    /// Emits a choice, with the copies of the join under `site` at the ends of its branches.
    pub(super) fn emit_branches(&mut self, site: Site, mut arms: Vec<Arm>, mut otherwise: Block) {
        if let Some(join) = self.tables.joins.get(&site) {
            for (branch, copy) in &join.copies {
                let block = arms.get_mut(*branch).map_or(&mut otherwise, |arm| &mut arm.body);
                block.push(self.copy(copy));
            }
            self.bind_all(&join.bindings);
        }
        self.emit(site, None, StmtKind::If { arms, otherwise });
    }

    fn statement(&mut self, statement: &hir::Stmt) {
        use {StatementResolution as Resolved, hir::StmtKind as Hir};
        let (site, step) = (statement.site, self.step(StepKind::Statement));
        match (&statement.kind, self.tables.statement(site)) {
            (Hir::Let { value, .. }, _) => self.assignment(site, step, None, value),
            (Hir::Output { target, op, value } | Hir::Assign { target, op, value }, _) => {
                let compound = op.map(|op| hir::Expr::compound(site, target, op, value));
                self.assignment(site, step, Some(target), compound.as_ref().unwrap_or(value));
            }
            (Hir::If { arms, otherwise }, _) => {
                let arm = |arm: &hir::IfArm| {
                    self.arm(arm.site, step, &arm.condition, |this| this.statements(&arm.body))
                };
                let arms = arms.iter().map(arm).collect();
                let body = otherwise.as_ref().map_or(&[][..], |arm| &arm.body);
                let otherwise = self.scoped_block(|this| this.statements(body));
                self.emit_branches(site, arms, otherwise);
            }
            (Hir::Match { subject, .. }, Some(Resolved::Match(members))) => {
                self.match_statement(statement, step, subject, members);
            }
            (Hir::For(for_loop), _) => self.for_loop(site, step, for_loop),
            (Hir::Break, Some(_)) => self.emit(site, step, StmtKind::Break),
            (Hir::Continue, Some(_)) => self.emit(site, step, StmtKind::Continue),
            (_, Some(&Resolved::Return(output))) => match output.zip(statement.sole_operand()) {
                Some((output, value)) => {
                    self.emit_step(site, step, |this| StmtKind::Assign {
                        value: this.expr(value),
                        place: this.local(output).into(),
                    });
                    self.emit(site, None, StmtKind::Return);
                }
                None => self.emit(site, step, StmtKind::Return),
            },
            (_, Some(Resolved::Expect(info))) if let Some(condition) = statement.sole_operand() => {
                self.expect(site, step, condition, info);
            }
            (_, Some(Resolved::Advance(info))) if let Some(count) = statement.sole_operand() => {
                self.advance(site, step, count, info);
            }
            (Hir::Expr(expr), Some(resolution)) => match (&expr.kind, resolution) {
                (hir::ExprKind::Call(_, arguments), Resolved::Call(_)) => {
                    self.call(site, step, Some(arguments), &[]);
                }
                // The value of a built-in goes nowhere, but its arguments may still fault.
                _ => {
                    let value = self.expr(expr);
                    self.spill(value);
                }
            },
            _ => {}
        }
    }

    /// `target` is `None` for a name that the statement binds.
    pub(super) fn assignment(
        &mut self,
        site: Site,
        step: Option<Step>,
        target: Option<&hir::Expr>,
        value: &hir::Expr,
    ) {
        let Some(StatementResolution::Assign(place)) = self.tables.statement(site) else { return };
        self.emit_step(site, step, |this| {
            if let Some(target) = target
                && (this.needs_statements(target) || this.needs_statements(value))
            {
                this.fix_place(place, target);
            }
            StmtKind::Assign { value: this.expr(value), place: this.place(place, target) }
        });
        self.effects_of(site);
    }

    /// A chain of tests of the member's position. The last block needs none.
    fn match_statement(
        &mut self,
        statement: &hir::Stmt,
        step: Option<Step>,
        subject: &hir::Expr,
        members: &[Vec<usize>],
    ) {
        let (site, position) = (statement.site, self.temporary(Type::INT));
        self.emit_step(site, step, |this| StmtKind::Assign {
            value: position_of(this.expr(subject)),
            place: position.into(),
        });
        let mut blocks = statement.blocks();
        let last = blocks.pop().unwrap_or_default();
        let arm = |(body, members): (&[hir::Stmt], &Vec<usize>)| {
            let tests =
                members.iter().map(|&member| is_position(self.read(position, site), member, site));
            let condition = match <[Expr; 1]>::try_from(Vec::from_iter(tests)) {
                Ok([only]) => only,
                Err(several) => Expr { site, ty: Type::Bool, kind: ExprKind::Or(several) },
            };
            let body = self.scoped_block(|this| this.statements(body));
            Arm { site, step: None, prelude: Vec::new(), condition, body }
        };
        let arms = blocks.into_iter().zip(members).map(arm).collect();
        let otherwise = self.scoped_block(|this| this.statements(last));
        self.emit_branches(site, arms, otherwise);
    }
}

fn merge(tables: &Tables, write: &OutputWrite) -> Merge {
    match write.conversion {
        WriteConversion::Merge => {
            let plan =
                MergePlanner::default().plan(&write.value.ty, tables.place_type(&write.place));
            plan.map_or(Merge::Replace, |plan| plan.merge)
        }
        WriteConversion::Integer => Merge::Cast,
        WriteConversion::Error => Merge::Replace,
    }
}
