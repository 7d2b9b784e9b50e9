//! Metering: what a run is charged against its budget. Charges depend on the IR alone, not on what
//! an engine inlines or unrolls, so every engine runs out at the same point.
//!
//! A loop or a dispatch is charged for its iterations, unless it runs no more than
//! [`FREE_ITERATIONS`]. Calls are free. So the code that is worth unrolling and inlining has no
//! metering in it. Short loops and calls can be nested to take any time, though, so a bottom-up
//! pass over the call graph bounds the free work in each, and charges those that could hide too
//! much.
//!
//! | What | Is charged |
//! |---|---|
//! | A loop with no `break`, or a dispatch | For all of its iterations, before the first |
//! | A loop with a `break` | [`CHARGE_INTERVAL`] at the start of each iteration whose number is a multiple of it, and the [`uncharged_iterations`] at its end |
//! | A call that could hide much work | 1, after its arguments are evaluated |
//!
//! A `return` counts as a `break` of every loop around it. A test's `advance` has
//! [a rule of its own](Metering::PerIteration).

use runs_value::{Type, Value};

use crate::{Expr, ExprKind, Function, LinkedFunction, Metering, Program, Site, Stmt, StmtKind};

pub const FREE_ITERATIONS: u64 = 8;

/// How often a loop with a `break` is charged while it runs. A power of two.
pub const CHARGE_INTERVAL: u64 = 1 << 20;

/// The most uncharged iterations and calls that one free loop or call may contain.
const MAX_FREE_WORK: u64 = 256;

/// The short loops and the calls of one function that are charged.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Charges {
    /// Sorted.
    loops: Vec<Site>,
    /// Positions in [`Function::callees`], sorted.
    calls: Vec<usize>,
    /// The calls that are free whatever their callees are.
    exempt_calls: Vec<Site>,
}

impl Charges {
    /// For each function of a program.
    pub fn of(program: &Program) -> Vec<Charges> {
        let (mut all, mut free_work) = (Vec::new(), Vec::new());
        for LinkedFunction { code, callees, .. } in &program.functions {
            let callees: Vec<u64> = callees.iter().map(|it| free_work[it.0 as usize]).collect();
            let mut analysis = FreeWork { code, callees: &callees, charges: Charges::default() };
            free_work.push(analysis.block(&code.body));
            let mut charges = analysis.charges;
            charges.loops.sort_unstable();
            charges.calls = (0..callees.len()).filter(|&it| callees[it] > MAX_FREE_WORK).collect();
            all.push(charges);
        }
        all
    }

    /// The loop or the dispatch at this site is free if it runs no more iterations than this.
    pub fn free_iterations(&self, site: Site) -> u64 {
        if self.loops.binary_search(&site).is_ok() { 0 } else { FREE_ITERATIONS }
    }

    /// Whether the call of that callee at this site is charged.
    pub fn is_charged(&self, callee: usize, site: Site) -> bool {
        self.calls.binary_search(&callee).is_ok() && !self.exempt_calls.contains(&site)
    }
}

/// The iterations that a loop with a `break` has finished, less those charged at intervals.
pub fn uncharged_iterations(finished: u64, count: u64) -> u64 {
    let begun = count.min(finished + 1);
    finished.saturating_sub(begun - begun % CHARGE_INTERVAL)
}

/// Each method returns an upper bound on the iterations and calls that some code runs for free.
struct FreeWork<'a> {
    code: &'a Function,
    /// That bound for each callee.
    callees: &'a [u64],
    charges: Charges,
}

impl FreeWork<'_> {
    fn block(&mut self, block: &[Stmt]) -> u64 {
        block.iter().map(|statement| self.statement(statement)).sum()
    }

    fn statement(&mut self, statement: &Stmt) -> u64 {
        let operands: u64 = statement.exprs().into_iter().map(|expr| self.expr(expr)).sum();
        let site = statement.site;
        let inside = match &statement.kind {
            StmtKind::Call { call, .. } => self.call(call.callee),
            StmtKind::Range { metering: Metering::PerIteration, body, .. } => {
                let calls = body.iter().filter(|it| matches!(it.kind, StmtKind::Call { .. }));
                self.charges.exempt_calls.extend(calls.map(|call| call.site));
                self.block(body);
                1
            }
            StmtKind::Range { start, end, body, .. } => {
                self.counted_loop(site, count_bounds(start.as_ref(), end), body, 0)
            }
            StmtKind::Each { list, body, .. } => {
                self.counted_loop(site, length_bounds(&list.ty), body, 0)
            }
            StmtKind::Dispatch(dispatch) => {
                // Its key is evaluated for each element.
                let length_bounds = length_bounds(self.code.type_at(&dispatch.list));
                self.counted_loop(site, length_bounds, &dispatch.body, operands)
            }
            _ => statement.blocks().into_iter().map(|block| self.block(block)).sum(),
        };
        operands + inside
    }

    fn counted_loop(&mut self, site: Site, [min, max]: [u64; 2], body: &[Stmt], key: u64) -> u64 {
        let (iteration, breaks) = (1 + key + self.block(body), body.iter().any(Stmt::breaks));
        let free_work = max.min(FREE_ITERATIONS) * iteration;
        if free_work <= MAX_FREE_WORK && (breaks || min <= FREE_ITERATIONS) {
            return free_work;
        }
        self.charges.loops.push(site);
        // The iteration that breaks is not charged.
        if breaks { iteration } else { 1 }
    }

    fn expr(&self, expr: &Expr) -> u64 {
        let mut work = 0;
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Call(call) if part.site != Site::DEBUGGER => work += self.call(call.callee),
            _ => {}
        });
        work
    }

    fn call(&self, callee: usize) -> u64 {
        let work = self.callees[callee];
        if work > MAX_FREE_WORK { 1 } else { 1 + work }
    }
}

/// The minimum and maximum count of a `range`.
fn count_bounds(start: Option<&Expr>, end: &Expr) -> [u64; 2] {
    let [min, max] = match &end.kind {
        &ExprKind::Constant(Value::Int(end @ 0..)) => [end as u64; 2],
        ExprKind::Length(list) => length_bounds(&list.ty),
        _ => return [0, u64::MAX],
    };
    match start.map(|start| &start.kind) {
        None => [min, max],
        Some(&ExprKind::Constant(Value::Int(start))) => {
            [min, max].map(|end| end.saturating_sub_signed(start))
        }
        _ => [0, u64::MAX],
    }
}

/// The minimum and maximum length of a list.
fn length_bounds(list: &Type) -> [u64; 2] {
    let bound = list.as_list().expect("a list").bound;
    let max = u64::from(bound.capacity());
    [if bound.is_exact() { max } else { 0 }, max]
}
