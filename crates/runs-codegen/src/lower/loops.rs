//! Lowers loops, all of which are counted, with their metering. A loop is rotated so that its test
//! is at the bottom, unless its body ends in a branch.

use runs_ir::{BinaryOp, Block, CompareOp, Expr, LocalId, Metering, Site, Stmt};
use runs_value::{Bits, Repr, Type, Value};

use super::{COUNTER, Lowerer};
use crate::mir::{Charge, Check, Instr, Label, LoopBounds, Op, Var};

/// The counter of a `range` that may start anywhere.
const SIGNED_COUNTER: Type = Type::number(Repr::Bits(Bits::signed(64)));

/// A loop of the source, while its body is lowered.
#[derive(Clone, Copy)]
pub(super) struct SourceLoop {
    /// Where `break` goes.
    pub end: Label,
    /// Where `continue` goes, if the body has one.
    pub next: Option<Label>,
    counter: Var,
    settlement: Settlement,
}

/// What a loop counts through.
#[derive(Clone, Copy)]
struct Iterations {
    /// `None` for 0, and then the counter is unsigned.
    start: Option<Var>,
    limit: Var,
    count: Var,
}

/// What is done to the budget when a loop ends.
#[derive(Clone, Copy)]
enum Settlement {
    /// It was charged up front.
    Nothing,
    Remainder(Iterations, Site),
    Restore(Var),
}

impl Lowerer<'_> {
    pub(super) fn range_loop(
        &mut self,
        variable: LocalId,
        (start, end): (Option<&Expr>, &Expr),
        metering: Metering,
        body: &Block,
        site: Site,
    ) {
        let (start, end) = (start.map(|start| self.operand(start)), self.operand(end));
        let end = self.widen(end);
        let iterations = if let Some(start) = start {
            let start = self.widen(start);
            let count = self.pure(&COUNTER, Op::Distance, &[start, end]);
            Iterations { start: Some(start), limit: end, count }
        } else {
            let ty = self.variables[end.0].clone();
            let zero = self.scalar(&ty, Value::Int(0));
            let count = self.pure(&ty, Op::Binary(BinaryOp::Max), &[end, zero]);
            Iterations { start: None, limit: count, count }
        };
        self.source_loop(iterations, metering, body, site, |this, counter| {
            this.write(&this.local(variable), &this.place_of(counter));
        });
    }

    pub(super) fn each_loop(
        &mut self,
        (index, variable): (Option<LocalId>, LocalId),
        list: &Expr,
        body: &Block,
        site: Site,
    ) {
        let list = self.expr(list);
        let list = self.snapshot(&list);
        let count = self.length(&list);
        let iterations = Iterations { start: None, limit: count, count };
        self.source_loop(iterations, Metering::Shared, body, site, |this, counter| {
            this.write(&this.local(variable), &this.element(&list, counter));
            if let Some(index) = index {
                this.write(&this.local(index), &this.place_of(counter));
            }
        });
    }

    /// Settles the budget as a `break` of each loop would, for a `return`.
    pub(super) fn leave_all_loops(&mut self) {
        for SourceLoop { counter, settlement, .. } in self.loops.clone().into_iter().rev() {
            self.settle(settlement, counter);
        }
    }

    pub(super) fn save_budget(&mut self) -> Var {
        let to = self.variable(&COUNTER);
        self.code.push(Instr::SaveBudget { to });
        to
    }

    /// A `for` loop, whose variables `enter` sets from the counter. One with no `break` is charged
    /// up front, and any other at intervals and at its end.
    fn source_loop(
        &mut self,
        iterations: Iterations,
        metering: Metering,
        body: &Block,
        site: Site,
        enter: impl FnOnce(&mut Self, Var),
    ) {
        let Iterations { start, limit, count } = iterations;
        let settlement = match metering {
            Metering::PerIteration => Settlement::Restore(self.save_budget()),
            Metering::Shared if body.iter().any(Stmt::breaks) => {
                Settlement::Remainder(iterations, site)
            }
            Metering::Shared => {
                self.charge(count, site);
                Settlement::Nothing
            }
        };
        let (ty, first) = match start {
            Some(start) => (SIGNED_COUNTER, start),
            None => (COUNTER, self.counter(0)),
        };
        let counter = self.loop_with_counter(&ty, [first, limit], |this, counter, end| {
            match settlement {
                Settlement::Nothing => {}
                Settlement::Remainder(..) => {
                    let index = this.finished(iterations, counter);
                    if start.is_some() {
                        this.check(Check::AssumeLess, &[index, count], site);
                    }
                    this.check(Check::Budget(Charge::Periodic), &[index], site);
                }
                Settlement::Restore(_) => {
                    this.code.push(Instr::RestoreBudget(this.whole_budget.expect("it is a test")));
                }
            }
            enter(this, counter);
            let lower_body = |this: &mut Self, next| {
                this.loops.push(SourceLoop { end, next, counter, settlement });
                this.block(body);
                this.loops.pop();
            };
            if body.iter().any(Stmt::continues) {
                this.labeled_block(|this, next| lower_body(this, Some(next)));
            } else {
                lower_body(this, None);
            }
        });
        self.settle(settlement, counter);
    }

    fn settle(&mut self, settlement: Settlement, counter: Var) {
        match settlement {
            Settlement::Nothing => {}
            Settlement::Remainder(iterations, site) => {
                let free = self.function.charges.free_iterations(site);
                let operands = [self.finished(iterations, counter), iterations.count];
                self.check(Check::Budget(Charge::Remainder { free }), &operands, site);
            }
            Settlement::Restore(before) => self.code.push(Instr::RestoreBudget(before)),
        }
    }

    /// How many iterations come before the one that has this counter.
    fn finished(&mut self, iterations: Iterations, counter: Var) -> Var {
        let subtract = Op::Binary(BinaryOp::Subtract);
        iterations.start.map_or(counter, |start| self.pure(&COUNTER, subtract, &[counter, start]))
    }

    /// Charges all the iterations of the loop or the dispatch at a site.
    pub(super) fn charge(&mut self, count: Var, site: Site) {
        let free = self.function.charges.free_iterations(site);
        self.check(Check::Budget(Charge::Upfront { free }), &[count], site);
    }

    /// Runs some code for each index below `count`, which is not negative. The code is also given
    /// the label that ends the loop.
    pub(super) fn counted_loop(&mut self, count: Var, write: impl FnOnce(&mut Self, Var, Label)) {
        let first = self.counter(0);
        self.counted_loop_between([first, count], write);
    }

    pub(super) fn counted_loop_between(
        &mut self,
        ends: [Var; 2],
        write: impl FnOnce(&mut Self, Var, Label),
    ) {
        self.loop_with_counter(&COUNTER, ends, write);
    }

    /// Returns the counter, which afterwards has the value at which the loop ended.
    fn loop_with_counter(
        &mut self,
        ty: &Type,
        [first, limit]: [Var; 2],
        write: impl FnOnce(&mut Self, Var, Label),
    ) -> Var {
        let [index, limit] = [first, limit].map(|end| {
            let to = self.variable(ty);
            self.code.push(Instr::Read { to, from: end.into() });
            to
        });
        self.labeled_block(|this, end| {
            let mut code = this.nested(|this| {
                match *ty == SIGNED_COUNTER {
                    true => this.check(Check::AssumeBetween, &[index, first, limit], Site(0)),
                    false => this.check(Check::AssumeLess, &[index, limit], Site(0)),
                }
                write(this, index, end);
            });
            // Either way an iteration takes one jump: from its last test, or from the arm that it
            // ends in.
            if let Some(Instr::Block(..)) = code.last() {
                let one = this.counter(1);
                let from =
                    this.pure(&COUNTER, Op::Binary(BinaryOp::Subtract), &[index, one]).into();
                this.code.push(Instr::Read { to: index, from });
                let step = this.nested(|this| {
                    this.increment(index);
                    // Cranelift lays out first the successor for a false condition.
                    let has_ended = Op::Compare(CompareOp::GreaterOrEqual);
                    let has_ended = this.pure(&Type::Bool, has_ended, &[index, limit]);
                    this.break_if(has_ended, true, end);
                });
                code.splice(..0, step);
            } else {
                this.break_unless(index, CompareOp::Less, limit, end);
                code.extend(this.nested(|this| {
                    this.increment(index);
                    this.break_unless(index, CompareOp::Less, limit, end);
                }));
            }
            this.code.push(Instr::Loop(LoopBounds { label: end, first, limit }, code.into()));
        });
        index
    }
}
