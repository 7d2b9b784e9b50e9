//! Constant evaluation: lowers an inferred expression, links what it calls, and interprets it.
//!
//! Bounds, defaults and constants may call Processors, and types depend on their values. So this is
//! the one module through which inference reaches the stages after it. That never forms a cycle of
//! queries, since nothing in the caller's own [cycle](crate::cycles) is run.

use std::sync::Arc;

use runs_interp::{Fuel, call_constant, evaluate_constant};
use runs_ir::{
    self as ir, Expr, ExprKind, FaultKind, Function, FunctionKind, Local, LocalId, Site, SourceMap,
    Stmt, StmtKind,
};
use runs_value::{DeclName, Type, Value};
use rustc_hash::FxHashSet;

use crate::collect_diagnostics::errors_reached;
use crate::cycles::in_one_cycle;
use crate::db::{Db, Package};
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::items::Item;
use crate::link::link;
use crate::lower::{LoweredExpr, lower_expr};
use crate::resolve::find;
use crate::shapes::parameter_in;
use crate::tables::{ExprResolution, Tables};

/// How many loop iterations one constant may take, so that none can hang an editor.
const MAX_ITERATIONS: u64 = 1 << 22;
/// And how many operations, with one for each part of a value that they work on.
const MAX_STEPS: u64 = 1 << 26;
/// What each Processor that a constant reaches adds to its cost.
const STEPS_TO_LINK: u64 = 64;
/// What may be spent on an expression that need not be a constant.
const STEPS_TO_FOLD: u64 = 1 << 16;

/// Constant folding: the value of an expression that has no variable or call, and does not fault.
///
/// `has_errors` says that the tables may have holes.
pub(crate) fn fold_constant(tables: &Tables, has_errors: bool, expr: &hir::Expr) -> Option<Value> {
    let info = tables.expr(expr.id()).filter(|info| info.place.is_none())?;
    // Most indices and counts are plain numbers, which need no interpreter.
    if let (ExprResolution::Constant(value), Type::Number(_)) = (&info.resolution, &info.ty)
        && info.coercions.is_empty()
    {
        return Some(value.clone());
    }
    let LoweredExpr { prelude, value: expr, .. } = lower_expr(tables, expr);
    // It may be a branch that is never taken, whose optional is `none` after all.
    let mut is_unsure = !prelude.is_empty();
    expr.walk(&mut |part| is_unsure |= is_narrowed(part) || is_generic(part));
    if is_unsure || (has_errors && may_have_hole(&expr)) {
        return None;
    }
    evaluate_constant(&expr, &Fuel::new(STEPS_TO_FOLD))?.ok()
}

/// Evaluates expressions that must be constants, for the declaration that is being inferred.
pub(crate) struct Evaluator<'a, 'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) package: Package,
    /// `None` for code that the toolchain makes up.
    pub(crate) item: Option<Item<'db>>,
    pub(crate) name: &'a DeclName,
    pub(crate) tables: &'a Tables,
    /// Whether the tables may have holes.
    pub(crate) has_errors: bool,
}

/// Why there is no value. It is `None` if the cause has been reported elsewhere.
pub(crate) type EvaluationError = Option<Box<Problem>>;

impl Evaluator<'_, '_> {
    /// The value, and how many steps were spent on it.
    pub(crate) fn evaluate(&self, expr: &hir::Expr) -> (Result<Value, EvaluationError>, u64) {
        let (fuel, mut linked) = (Fuel::new(MAX_STEPS), 0);
        let value = self.interpret(lower_expr(self.tables, expr), &fuel, &mut linked);
        (value, MAX_STEPS - fuel.steps_left() + STEPS_TO_LINK * linked)
    }

    fn interpret(
        &self,
        expr: LoweredExpr,
        fuel: &Fuel,
        linked: &mut u64,
    ) -> Result<Value, EvaluationError> {
        let (site, mut variable, mut calls) = (expr.value.site, None, Vec::new());
        let (own, exprs) = locals_and_exprs(&expr);
        for outer in &exprs {
            outer.walk(&mut |part| match &part.kind {
                ExprKind::Local(local) if own.contains(local) => {}
                ExprKind::Call(call) if !is_generic(part) => calls.push(call.callee),
                ExprKind::Local(_) | ExprKind::Capacity(_) => _ = variable.get_or_insert(part.site),
                _ if is_generic(part) => _ = variable.get_or_insert(part.site),
                _ => {}
            });
        }
        if let Some(site) = variable {
            let problem =
                Problem::new(Code::NotConstant, site, "this is known only when the game runs");
            return Err(Some(problem.note("a constant is needed here").into()));
        }
        self.db.unwind_if_revision_cancelled();
        if self.has_errors && exprs.into_iter().any(may_have_hole) {
            return Err(None);
        }
        let outcome = if calls.is_empty() && expr.prelude.is_empty() {
            evaluate_constant(&expr.value, fuel).ok_or(None)?
        } else {
            let program = self.link(expr, &calls)?;
            *linked = program.functions.len() as u64;
            call_constant(&program, MAX_ITERATIONS, fuel)
        };
        outcome.map_err(|fault| Some(fault_problem(fault, site).into()))
    }

    /// A program for an expression with these calls, unless something that they reach has an error.
    fn link(&self, expr: LoweredExpr, calls: &[usize]) -> Result<ir::Program, EvaluationError> {
        let LoweredExpr { mut locals, prelude: mut body, value } = expr;
        let (db, site, callees) = (self.db, value.site, &self.tables.callees);
        let names = || calls.iter().map(|&callee| &callees[callee].name);
        let is_cyclic = |name| {
            find(db, self.package, name)
                .is_none_or(|callee| self.item.is_some_and(|item| in_one_cycle(db, item, callee)))
        };
        if names().any(is_cyclic)
            || !errors_reached(db, self.package, names(), |_| false).is_empty()
        {
            return Err(None);
        }
        // The declaration's other callees may have errors, so they must not be linked.
        let stand_in = |position| calls.iter().find(|&&it| it == position).or(calls.first());
        let output = LocalId(locals.len() as u32);
        locals.push(Local { name: "value".into(), ty: value.ty.clone() });
        body.push(Stmt {
            site,
            step: None,
            kind: StmtKind::Assign { place: output.into(), value },
        });
        let function = Function {
            name: self.name.clone(),
            kind: FunctionKind::Expression,
            locals,
            inputs: Vec::new(),
            outputs: vec![output],
            callees: (0..callees.len())
                .filter_map(stand_in)
                .map(|&it| callees[it].clone())
                .collect(),
            bindings: Vec::new(),
            body,
        };
        link(db, self.package, Arc::new(function), |_| SourceMap::default())
            .map_err(|(_, problem)| Some(problem.moved_to(site).into()))
    }
}

/// The locals that an expression's prelude sets, and everything that the two evaluate.
fn locals_and_exprs(expr: &LoweredExpr) -> (FxHashSet<LocalId>, Vec<&Expr>) {
    let (mut locals, mut exprs) = (FxHashSet::default(), Vec::new());
    for outer in &expr.prelude {
        outer.walk(&mut |statement| {
            exprs.extend(statement.exprs());
            match statement.kind {
                StmtKind::Assign { ref place, .. } => locals.extend([place.local]),
                StmtKind::Range { variable, .. } => locals.extend([variable]),
                StmtKind::Each { variable, index, .. } => {
                    locals.extend(index.into_iter().chain([variable]))
                }
                _ => {}
            }
        });
    }
    exprs.push(&expr.value);
    (locals, exprs)
}

fn is_narrowed(expr: &Expr) -> bool {
    use ir::Projection::{MemberField, Present};
    matches!(&expr.kind, ExprKind::Project(_, step) if matches!(**step, Present | MemberField { .. }))
}

/// Only an instance of the Processor that it is in can tell its value.
fn is_generic(expr: &Expr) -> bool {
    parameter_in(&expr.ty).is_some()
}

/// Whether an error may have left a hole in an expression, or in a type that it works on.
fn may_have_hole(expr: &Expr) -> bool {
    let mut may_have = false;
    expr.walk(&mut |part| may_have |= part.ty == Type::Unknown || part.ty.depth() > 0);
    may_have
}

fn fault_problem(fault: FaultKind, site: Site) -> Problem {
    if matches!(fault, FaultKind::Budget) {
        let message = format!(
            "working this out takes more than {MAX_ITERATIONS} loop rounds, or {MAX_STEPS} steps"
        );
        return Problem::new(Code::LimitExceeded, site, message);
    }
    let message =
        format!("working this out at build time ends in the fault `{}`: {fault}", fault.code());
    Problem::new(Code::ConstantFault, site, message)
}
