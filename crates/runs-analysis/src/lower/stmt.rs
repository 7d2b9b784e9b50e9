//! Lowers statements, and the calls and branches that phases share with them.

use runs_ir::{
    self as ir, Arm, Block, Expr, ExprKind, Merge, Site, Step, StepKind, StmtKind, WriteBack,
};

use super::FunctionBuilder;
use super::expr::hole;
use crate::hir;
use crate::shapes::MergePlanner;
use crate::tables::{OutputWrite, PlaceOrigin, StatementResolution, Tables, WriteConversion};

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
        let tables = self.tables;
        if let Some(StatementResolution::Call(wiring)) = tables.statement(site) {
            let values = match arguments {
                Some(arguments) => self.exprs(arguments),
                None => wiring.arguments.iter().map(|&argument| self.leaf(argument)).collect(),
            };
            let write_back = |write: &OutputWrite| {
                let written = match write.origin {
                    PlaceOrigin::Argument(position) => arguments.map(|all| &all[position]),
                    PlaceOrigin::Bind(position) => Some(&binds[position].place),
                    PlaceOrigin::SameName | PlaceOrigin::NewVariable => None,
                };
                let (place, merge) = (self.place(&write.place, written), merge(tables, write));
                WriteBack { output: write.output, place, merge, site: write.site }
            };
            let writes = wiring.writes.iter().map(write_back).collect();
            let call = ir::Call { callee: wiring.callee, arguments: values };
            self.emit(site, step, StmtKind::Call { call, writes });
        }
        self.effects_of(site);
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
        use hir::StmtKind as Hir;
        let (site, step) = (statement.site, self.step(StepKind::Statement));
        let is_resolved = self.tables.statement(site).is_some();
        match &statement.kind {
            Hir::Let { value, .. } => self.assignment(site, step, None, value),
            Hir::Output { target, op, value } | Hir::Assign { target, op, value } => {
                let compound = op.map(|op| hir::Expr::compound(site, target, op, value));
                self.assignment(site, step, Some(target), compound.as_ref().unwrap_or(value));
            }
            Hir::Expr(expr) => match (&expr.kind, self.tables.statement(site)) {
                (hir::ExprKind::Call(_, arguments), Some(StatementResolution::Call(_))) => {
                    self.call(site, step, Some(arguments), &[]);
                }
                // The value of a built-in goes nowhere, but its arguments may still fault.
                (_, Some(_)) => {
                    let value = self.expr(expr);
                    self.spill(value);
                }
                (_, None) => {}
            },
            Hir::If { arms, otherwise } => {
                let arm = |arm: &hir::IfArm| Arm {
                    site: arm.site,
                    step,
                    prelude: Vec::new(),
                    condition: self.expr(&arm.condition),
                    body: self.scoped_block(|this| this.statements(&arm.body)),
                };
                let arms = arms.iter().map(arm).collect();
                let body = otherwise.as_ref().map_or(&[][..], |arm| &arm.body);
                let otherwise = self.scoped_block(|this| this.statements(body));
                self.emit_branches(site, arms, otherwise);
            }
            Hir::For(for_loop) => self.for_loop(site, step, for_loop),
            Hir::Break if is_resolved => self.emit(site, step, StmtKind::Break),
            Hir::Break | Hir::Error { .. } => {}
        }
    }

    /// `target` is `None` for a name that the statement binds.
    fn assignment(
        &mut self,
        site: Site,
        step: Option<Step>,
        target: Option<&hir::Expr>,
        value: &hir::Expr,
    ) {
        if let Some(StatementResolution::Assign(place)) = self.tables.statement(site) {
            let kind =
                StmtKind::Assign { value: self.expr(value), place: self.place(place, target) };
            self.emit(site, step, kind);
            self.effects_of(site);
        }
    }

    fn for_loop(&mut self, site: Site, step: Option<Step>, for_loop: &hir::For) {
        let Some(&StatementResolution::For { variable, is_range }) = self.tables.statement(site)
        else {
            return;
        };
        let mut source = match (&for_loop.source.kind, is_range) {
            (hir::ExprKind::Call(_, arguments), true) => match &arguments[..] {
                [count] => self.expr(count),
                _ => hole(for_loop.source.site),
            },
            _ => self.expr(&for_loop.source),
        };
        let (start, scope) = (self.block.len(), self.scope);
        let initializers = self.collect(|this| {
            for (name, value) in &for_loop.carried {
                this.assignment(name.site, None, None, value);
            }
        });
        // The source is written first, so its fault must come first.
        if !initializers.is_empty() && !is_trivial(&source) {
            source = self.spill(source);
        }
        self.block.extend(initializers);

        let variable = self.local(variable);
        for_loop.variable.iter().for_each(|name| self.effects_of(name.site));
        let body = self.collect(|this| this.statements(&for_loop.body));
        self.scope = scope;
        let kind = match is_range {
            true => StmtKind::Range {
                variable,
                start: None,
                end: source,
                metering: runs_ir::Metering::Shared,
                body,
            },
            false => StmtKind::Each { variable, index: None, list: source, body },
        };
        self.emit(site, None, kind);
        (self.block[start].site, self.block[start].step) = (site, step);
        self.effects_of(site);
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

/// Whether evaluating it can neither fault nor take time.
fn is_trivial(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Local(_) => true,
        ExprKind::Project(whole, step) => step.index().is_none() && is_trivial(whole),
        _ => false,
    }
}
