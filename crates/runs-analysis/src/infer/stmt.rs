//! Statements: the walk over them, `let` and `if`.

use runs_ir::{Role, Site};
use runs_value::{Name, Type};

use super::InferenceContext;
use super::assignment::WriteSyntax;
use super::branch::Branches;
use super::control::LoopJump;
use super::expr::Expectation;
use super::operand::Operand;
use super::scope::Binding;
use crate::access_path::VariableId;
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::symbol::{Symbol, Usage};
use crate::tables::StatementResolution;

impl InferenceContext<'_> {
    pub(super) fn statements(&mut self, statements: &[hir::Stmt]) {
        for (position, statement) in statements.iter().enumerate() {
            if self.flow.unreachable {
                return self.dead_code(&statements[position..]);
            }
            self.statement(statement);
        }
    }

    /// What follows a jump is checked as if it ran, with every output set, and then counts for
    /// nothing. Otherwise an early `return` would draw false errors from the rest of the body.
    fn dead_code(&mut self, statements: &[hir::Stmt]) {
        let after = self.fork_flow();
        let jumps = self.loops.last().map(|it| (it.breaks.len(), it.continues.len()));
        for statement in statements {
            self.flow.unreachable = false;
            self.flow.assigned.clear();
            self.statement(statement);
        }
        if let Some((innermost, (breaks, continues))) = self.loops.last_mut().zip(jumps) {
            innermost.breaks.truncate(breaks);
            innermost.continues.truncate(continues);
        }
        self.flow = after;
    }

    /// The binding for a name that the source declares.
    pub(super) fn declare(
        &mut self,
        name: &hir::Ident,
        variable: VariableId,
        role: Role,
    ) -> Binding {
        let symbol = Symbol::Local(self.name.clone(), name.site);
        self.record_name(name.site, Usage::Declare, || symbol.clone());
        self.record_variable_type(name.site, variable);
        if !name.name.starts_with('_') {
            let problem =
                Problem::new(Code::Unused, name.site, format!("nothing reads `{}`", name.name));
            let help = format!("if that is as it should be, call it `_{}`", name.name);
            self.variables[variable].if_unused = Some(problem.help(help));
        }
        self.new_binding(variable, role, symbol)
    }

    /// Binds a name to a new variable that holds `value`.
    pub(super) fn bind_new(
        &mut self,
        name: &hir::Ident,
        ty: &Type,
        value: Operand,
        site: Site,
    ) -> Binding {
        let variable = self.add_initialized_variable(name, ty, value, site);
        let binding = self.declare(name, variable, Role::Local);
        self.bind(&name.name, binding.clone());
        binding
    }

    /// Binds a name of a `from` after its loop, as a `let` there would.
    pub(super) fn bind_after_loop(&mut self, name: &hir::Ident, inner: Binding) {
        if let Some(outer) = self.carried_binding(&name.name) {
            self.variables[inner.variable].is_read = true;
            self.record_match(outer.symbol, inner.symbol);
            return self.copy_variable(outer.variable, inner.variable, name.site);
        }
        self.track_shadowing(name);
        self.bind(&name.name, self.new_binding(inner.variable, Role::Local, inner.symbol));
    }

    fn statement(&mut self, statement: &hir::Stmt) {
        let site = statement.site;
        match &statement.kind {
            hir::StmtKind::Let { name, ty, value } => {
                self.let_statement(site, name, ty.as_ref(), value)
            }
            hir::StmtKind::Output { target, op, value } => {
                self.assignment(site, WriteSyntax::Output, target, *op, value);
            }
            hir::StmtKind::Assign { target, op, value } => {
                self.assignment(site, WriteSyntax::Plain, target, *op, value);
            }
            hir::StmtKind::Expr(expr) => match &expr.kind {
                hir::ExprKind::Call(target, arguments) => {
                    match (self.statement_word(target), &arguments[..]) {
                        (Some("return"), [value]) => self.return_statement(site, Some(value)),
                        (Some("return"), values) => {
                            self.infer_for_errors(values);
                            self.suppress_unassigned_outputs();
                            let message = "`return` takes one value, or none and no brackets";
                            let help =
                                "assign each output by its name, and then write `return` alone";
                            self.report(Problem::new(Code::Syntax, site, message).help(help));
                        }
                        (Some("expect"), [condition]) => self.expect(site, condition),
                        (Some("advance"), [count]) => self.advance(site, count),
                        _ => self.call_statement(site, expr.id(), target, arguments),
                    }
                }
                hir::ExprKind::MemberCall(..) => self.unused_value(site, expr),
                _ => self.infer_for_errors([expr]),
            },
            hir::StmtKind::If { arms, otherwise } => {
                self.if_statement(site, arms, otherwise.as_ref())
            }
            hir::StmtKind::For(for_loop) => self.for_loop(site, for_loop),
            hir::StmtKind::Match { subject, arms, otherwise } => {
                self.match_statement(site, subject, arms, otherwise.as_ref());
            }
            hir::StmtKind::Break => self.loop_jump(site, LoopJump::Break),
            hir::StmtKind::Continue => self.loop_jump(site, LoopJump::Continue),
            hir::StmtKind::Return(value) => self.return_statement(site, value.as_ref()),
            hir::StmtKind::Expect(condition) => self.expect(site, condition),
            hir::StmtKind::Advance(count) => self.advance(site, count),
            hir::StmtKind::Error { names, pieces } => {
                self.infer_silently(pieces);
                self.scope.maybe_bound.extend(names.iter().cloned());
                let named = names.iter().filter_map(|name| self.outputs.by_name.get(name));
                self.outputs.suppressed.extend(named.copied());
                if names.iter().any(|name| name == "return") {
                    self.suppress_unassigned_outputs();
                }
                self.report.incomplete = true;
            }
        }
    }

    /// The word of a statement that is written as a call, such as `return (a + b)`. A Processor of
    /// that name takes the call.
    fn statement_word<'h>(&self, target: &'h hir::Path) -> Option<&'h str> {
        let is_word = ["return", "expect", "advance"].contains(&&*target.name);
        (is_word && target.prefix.is_none() && self.declared_code(target).is_none())
            .then_some(&target.name)
    }

    fn unused_value(&mut self, site: Site, expr: &hir::Expr) {
        if self.infer(expr, Expectation::None).ty != Type::Unknown {
            self.record_statement(site, StatementResolution::AsWritten);
            self.report(Problem::new(Code::Unused, site, "this value goes nowhere"));
        }
    }

    fn let_statement(
        &mut self,
        site: Site,
        name: &hir::Ident,
        written: Option<&hir::TypeExpr>,
        value: &hir::Expr,
    ) {
        let written = written.map(|ty| self.resolve_type(ty));
        let carried = self.carried_binding(&name.name);
        let expected =
            written.clone().or_else(|| Some(self.tables[carried.as_ref()?.variable].ty.clone()));
        let expect = expected.as_ref().map_or(Expectation::None, Expectation::CoerceTo);
        let first_write = self.reference_writes.len();
        let mut inferred = self.infer(value, expect);

        let binding = if let Some(carried) = carried {
            if let Some(written) = &written {
                inferred = self.coerce_growing(inferred, written);
                // The variable may be a sized integer, though the written type is not.
                inferred.integer = self.integer_value(value, &inferred);
            }
            let place = carried.variable.into();
            self.check_overlap(first_write, &place, name.site, || "the `let`".into());
            self.store(&place, inferred, site);
            self.record_name(name.site, Usage::Write, || carried.symbol.clone());
            self.record_variable_type(name.site, carried.variable);
            carried
        } else {
            self.track_shadowing(name);
            let ty = written.unwrap_or_else(|| inferred.ty.clone());
            self.bind_new(name, &ty, inferred, site)
        };
        let (variable, call_output) = (binding.variable, self.sole_output_of(value));
        if call_output != binding.call_output {
            self.bind(&name.name, Binding { call_output, ..binding });
        }
        self.record_statement(site, StatementResolution::Assign(variable.into()));
    }

    /// The binding of this name in the innermost loop's `from`.
    fn carried_binding(&self, name: &Name) -> Option<Binding> {
        let binding = self.scope.binding(name)?;
        (binding.is_carried && binding.depth == self.loops.len()).then(|| binding.clone())
    }

    fn track_shadowing(&mut self, name: &hir::Ident) {
        let depth = self.loops.len();
        if self.scope.binding(&name.name).is_some_and(|shadowed| shadowed.depth < depth) {
            self.loops[depth - 1].shadowed.entry(name.name.clone()).or_insert(name.site);
        }
    }

    fn if_statement(&mut self, site: Site, arms: &[hir::IfArm], otherwise: Option<&hir::ElseArm>) {
        let mut branches = Branches::default();
        for arm in arms {
            self.condition(&arm.condition);
            let body = |this: &mut Self| this.statements(&arm.body);
            self.add_branch(&mut branches, arm.site, Some(&arm.condition), body);
        }
        let (end, body) = match otherwise {
            Some(arm) => ((arm.site, "in this branch"), &arm.body[..]),
            None => ((arms.last().map_or(site, |arm| arm.site), "when this is false"), &[][..]),
        };
        self.join_branches(site, branches, end, |this| this.statements(body));
    }
}
