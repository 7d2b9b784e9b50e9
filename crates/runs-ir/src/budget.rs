//! What a run takes from its budget. This depends on the program alone, and not on what an engine
//! inlines or unrolls, so every engine runs out at the same point.
//!
//! A loop or a dispatch is charged for its rounds, unless it runs no more than [`FREE_ROUNDS`].
//! Calls are free. So the code that is worth unrolling and inlining counts nothing. Short loops and
//! calls can be stacked to take any time, though, so those that could hide much work are charged too.
//!
//! | What | Pays |
//! |---|---|
//! | A loop with no `break`, or a dispatch | For all of its rounds, before the first |
//! | A loop with a `break` | An [`INSTALMENT`] as each round of that number begins, and the [`balance`] as it ends |
//! | A call that is charged | 1, when its arguments have been evaluated |

use crate::{
    Expr, ExprKind, Function, Linked, Program, Projection, Site, Stmt, StmtKind, Type, Value,
};

pub const FREE_ROUNDS: u64 = 8;

/// A power of two.
pub const INSTALMENT: u64 = 1 << 20;

/// The most rounds and calls that one free loop or call may hold, besides those that are charged.
const MOST_FREE_WORK: u64 = 256;

/// The short loops and the calls of one function that are charged.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Charges {
    /// In order.
    loops: Vec<Site>,
    /// Positions in [`Function::callees`], in order.
    calls: Vec<usize>,
}

impl Charges {
    /// For each function of a program.
    pub fn of(program: &Program) -> Vec<Charges> {
        let (mut all, mut free_work) = (Vec::new(), Vec::new());
        for Linked { code, callees, .. } in &program.functions {
            let callees: Vec<u64> = callees.iter().map(|it| free_work[it.0 as usize]).collect();
            let mut survey = Survey { code, callees: &callees, loops: Vec::new() };
            free_work.push(survey.block(&code.body));
            survey.loops.sort_unstable();
            let calls = (0..callees.len()).filter(|&it| callees[it] > MOST_FREE_WORK).collect();
            all.push(Charges { loops: survey.loops, calls });
        }
        all
    }

    /// The loop or the dispatch at this site pays nothing if it runs no more rounds than this.
    pub fn free_rounds(&self, site: Site) -> u64 {
        if self.loops.binary_search(&site).is_ok() { 0 } else { FREE_ROUNDS }
    }

    pub fn is_charged(&self, callee: usize) -> bool {
        self.calls.binary_search(&callee).is_ok()
    }
}

/// The rounds that a loop with a `break` has finished, and that no instalment has paid for.
pub fn balance(finished: u64, count: u64) -> u64 {
    let begun = count.min(finished + 1);
    finished.saturating_sub(begun - begun % INSTALMENT)
}

/// Each method gives the most rounds and calls that some code can run for free.
struct Survey<'a> {
    code: &'a Function,
    /// The same for each callee.
    callees: &'a [u64],
    loops: Vec<Site>,
}

impl Survey<'_> {
    fn block(&mut self, block: &[Stmt]) -> u64 {
        block.iter().map(|statement| self.statement(statement)).sum()
    }

    fn statement(&mut self, statement: &Stmt) -> u64 {
        let (places, exprs) = statement.operands();
        let indices = places.iter().flat_map(|place| &place.path).filter_map(Projection::index);
        let operands: u64 = indices.chain(exprs).map(|expr| self.expr(expr)).sum();
        let site = statement.site;
        let inside = match &statement.kind {
            StmtKind::Call { call, .. } => self.call(call.callee),
            StmtKind::Range { count, body, .. } => self.repeat(site, counts(count), body, 0),
            StmtKind::Each { list, body, .. } => self.repeat(site, lengths(&list.ty), body, 0),
            StmtKind::Dispatch(dispatch) => {
                // Its key is evaluated for each element.
                let lengths = lengths(self.code.type_at(&dispatch.list));
                self.repeat(site, lengths, &dispatch.body, operands)
            }
            _ => statement.blocks().into_iter().map(|block| self.block(block)).sum(),
        };
        operands + inside
    }

    fn repeat(&mut self, site: Site, [least, most]: [u64; 2], body: &[Stmt], key: u64) -> u64 {
        let (round, breaks) = (1 + key + self.block(body), body.iter().any(Stmt::breaks));
        let free_work = most.min(FREE_ROUNDS) * round;
        if free_work <= MOST_FREE_WORK && (breaks || least <= FREE_ROUNDS) {
            return free_work;
        }
        self.loops.push(site);
        // The round that breaks is not paid for.
        if breaks { round } else { 1 }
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
        if work > MOST_FREE_WORK { 1 } else { 1 + work }
    }
}

/// The least and the most that a `range` counts to.
fn counts(count: &Expr) -> [u64; 2] {
    match &count.kind {
        &ExprKind::Constant(Value::Int(count @ 0..)) => [count as u64; 2],
        ExprKind::Length(list) => lengths(&list.ty),
        _ => [0, u64::MAX],
    }
}

/// The least and the most elements that a list has.
fn lengths(list: &Type) -> [u64; 2] {
    let bound = list.as_list().expect("a list").bound;
    let most = u64::from(bound.capacity());
    [if bound.is_exact() { most } else { 0 }, most]
}
