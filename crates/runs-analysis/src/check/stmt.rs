//! Statements, and `let`.

use runs_ir::{Expr, LocalId, Name, Role, Site, Step, StepKind, Type};

use super::Checker;
use super::assign::Spelling;
use super::branch::Choice;
use super::expr::Expect;
use super::scope::{Entry, Variable};
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::notes::{Symbol, Usage};

impl Checker<'_> {
    pub(super) fn statements(&mut self, statements: &[hir::Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    /// Makes a local known by a name that the source declares.
    pub(super) fn declare(&mut self, name: &hir::Ident, local: LocalId, role: Role) -> Variable {
        let symbol = Symbol::Local(self.name.clone(), name.site);
        self.note(name.site, Usage::Declare, || symbol.clone());
        self.note_type(name.site, &self.locals[local].ty.clone());
        if !name.name.starts_with('_') {
            let problem =
                Problem::new(Code::Unused, name.site, format!("nothing reads `{}`", name.name));
            let help = format!("if that is as it should be, call it `_{}`", name.name);
            self.locals.traits(local).if_unused = Some(problem.help(help));
        }
        self.variable(local, role, symbol)
    }

    /// Binds a name to a new local that holds `value`.
    pub(super) fn bind_new(
        &mut self,
        name: &hir::Ident,
        ty: &Type,
        value: Expr,
        at: (Site, Option<Step>),
    ) -> Variable {
        let local = self.start_local(name, ty, value, at);
        let variable = self.declare(name, local, Role::Local);
        self.scope.bind(name.name.clone(), Entry::Variable(variable.clone()));
        variable
    }

    /// Binds a name of a `from` after its loop, as a `let` there would.
    pub(super) fn carry_out(&mut self, name: &hir::Ident, variable: Variable) {
        if let Some(outer) = self.carried_here(&name.name) {
            self.locals.traits(variable.local).is_read = true;
            self.tie(outer.symbol, variable.symbol);
            let value = self.locals.read(variable.local, name.site);
            return self.store(outer.local.into(), value, name.site, None);
        }
        self.note_hiding(name);
        let variable = self.variable(variable.local, Role::Local, variable.symbol);
        self.scope.bind(name.name.clone(), Entry::Variable(variable));
    }

    fn statement(&mut self, statement: &hir::Stmt) {
        let site = statement.site;
        match &statement.kind {
            hir::StmtKind::Let { name, ty, value } => {
                self.let_binding(site, name, ty.as_ref(), value)
            }
            hir::StmtKind::Output { target, op, value } => {
                self.assignment(site, Spelling::Output, target, *op, value);
            }
            hir::StmtKind::Assign { target, op, value } => {
                self.assignment(site, Spelling::Plain, target, *op, value);
            }
            hir::StmtKind::Expr(hir::Expr {
                kind: hir::ExprKind::Call(target, arguments), ..
            }) => {
                self.call_statement(site, target, arguments);
            }
            hir::StmtKind::Expr(unreadable) => self.infer_for_errors([unreadable]),
            hir::StmtKind::If { arms, otherwise } => {
                self.if_statement(site, arms, otherwise.as_ref())
            }
            hir::StmtKind::For(repeat) => self.for_loop(site, repeat),
            hir::StmtKind::Break => self.break_out(site),
            hir::StmtKind::Error { names, pieces } => {
                self.salvage(pieces);
                self.scope.doubtful.extend(names.iter().cloned());
                let named = names.iter().filter_map(|name| self.outputs.by_name.get(name));
                self.outputs.excused.extend(named.copied());
                self.report.incomplete = true;
            }
        }
    }

    fn let_binding(
        &mut self,
        site: Site,
        name: &hir::Ident,
        written: Option<&hir::TypeExpr>,
        value: &hir::Expr,
    ) {
        let step = self.step(StepKind::Statement);
        let written = written.map(|ty| self.resolve_type(ty));
        let carried = self.carried_here(&name.name);
        let expected =
            written.clone().or_else(|| Some(self.locals[carried.as_ref()?.local].ty.clone()));
        let inferred = self.infer(value, expected.as_ref().map_or(Expect::Nothing, Expect::Into));

        let variable = if let Some(carried) = carried {
            let inferred = match &written {
                Some(written) => self.coerce_with_room(inferred, written),
                None => inferred,
            };
            self.store(carried.local.into(), inferred, site, step);
            self.note(name.site, Usage::Write, || carried.symbol.clone());
            self.note_type(name.site, &self.locals[carried.local].ty.clone());
            carried
        } else {
            self.note_hiding(name);
            let ty = written.unwrap_or_else(|| inferred.ty.clone());
            self.bind_new(name, &ty, inferred, (site, step))
        };
        let call_output = self.sole_output_of(value);
        if call_output != variable.call_output {
            self.scope
                .bind(name.name.clone(), Entry::Variable(Variable { call_output, ..variable }));
        }
    }

    /// The variable of this name in the innermost loop's `from`.
    fn carried_here(&self, name: &Name) -> Option<Variable> {
        let variable = self.scope.variable(name)?;
        (variable.is_carried && variable.depth == self.loops.len()).then(|| variable.clone())
    }

    fn note_hiding(&mut self, name: &hir::Ident) {
        let depth = self.loops.len();
        if self.scope.variable(&name.name).is_some_and(|hidden| hidden.depth < depth) {
            self.loops[depth - 1].hidden.entry(name.name.clone()).or_insert(name.site);
        }
    }

    fn if_statement(&mut self, site: Site, arms: &[hir::IfArm], otherwise: Option<&hir::ElseArm>) {
        let mut choice = Choice::default();
        for arm in arms {
            let test = (arm.site, self.step(StepKind::Statement), self.condition(&arm.condition));
            self.add_arm(&mut choice, test, |this| this.statements(&arm.body));
        }
        let (end, body) = match otherwise {
            Some(arm) => ((arm.site, "in this branch"), &arm.body[..]),
            None => ((arms.last().map_or(site, |arm| arm.site), "when this is false"), &[][..]),
        };
        let kind = self.finish_choice(choice, end, |this| this.statements(body));
        self.emit(site, None, kind);
    }
}
