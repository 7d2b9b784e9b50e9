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

use crate::collect_diagnostics::errors_reached;
use crate::cycles::in_one_cycle;
use crate::db::{Db, Package};
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::items::Item;
use crate::link::link;
use crate::lower::lower_expr;
use crate::resolve::find;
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
    let expr = lower_expr(tables, expr);
    // It may be a branch that is never taken, whose optional is `none` after all.
    let mut is_narrowed = false;
    expr.walk(&mut |part| {
        is_narrowed |=
            matches!(&part.kind, ExprKind::Project(_, it) if **it == ir::Projection::Present)
    });
    if is_narrowed || (has_errors && may_have_hole(&expr)) {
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
        expr: Expr,
        fuel: &Fuel,
        linked: &mut u64,
    ) -> Result<Value, EvaluationError> {
        let (site, mut variable, mut calls) = (expr.site, None, Vec::new());
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Local(_) | ExprKind::Capacity(_) => variable = variable.or(Some(part.site)),
            ExprKind::Call(call) => calls.push(call.callee),
            _ => {}
        });
        if let Some(site) = variable {
            let problem =
                Problem::new(Code::NotConstant, site, "this is known only when the game runs");
            return Err(Some(problem.note("a constant is needed here").into()));
        }
        self.db.unwind_if_revision_cancelled();
        if self.has_errors && may_have_hole(&expr) {
            return Err(None);
        }
        let outcome = if calls.is_empty() {
            evaluate_constant(&expr, fuel).ok_or(None)?
        } else {
            let program = self.link(expr, &calls)?;
            *linked = program.functions.len() as u64;
            call_constant(&program, MAX_ITERATIONS, fuel)
        };
        outcome.map_err(|fault| Some(fault_problem(fault, site).into()))
    }

    /// A program for an expression with these calls, unless something that they reach has an error.
    fn link(&self, value: Expr, calls: &[usize]) -> Result<ir::Program, EvaluationError> {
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
        let stand_in = |position| if calls.contains(&position) { position } else { calls[0] };
        let function = Function {
            name: self.name.clone(),
            kind: FunctionKind::Expression,
            locals: vec![Local { name: "value".into(), ty: value.ty.clone() }],
            inputs: Vec::new(),
            outputs: vec![LocalId(0)],
            callees: (0..callees.len()).map(|it| callees[stand_in(it)].clone()).collect(),
            bindings: Vec::new(),
            body: vec![Stmt {
                site,
                step: None,
                kind: StmtKind::Assign { place: LocalId(0).into(), value },
            }],
        };
        link(db, self.package, Arc::new(function), |_| SourceMap::default())
            .map_err(|(_, problem)| Some(problem.moved_to(site).into()))
    }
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
