//! Lowers loops, all of which are counted, with their metering. A loop is rotated so that its test
//! is at the bottom, unless its body ends in a branch.

use runs_ir::{BinaryOp, Block, CompareOp, LocalId, Site, Stmt};
use runs_value::Type;

use super::place::Place;
use super::{COUNTER, Lowerer};
use crate::mir::{Charge, Check, Instr, Label, LoopBounds, Op, Var};

impl Lowerer<'_> {
    /// A `for` loop. One with no `break` is charged up front, and any other at intervals and at its
    /// end.
    pub(super) fn source_loop(
        &mut self,
        count: Var,
        variable: LocalId,
        value: impl FnOnce(&Self, Var) -> Place,
        body: &Block,
        site: Site,
    ) {
        let (breaks, free) =
            (body.iter().any(Stmt::breaks), self.function.charges.free_iterations(site));
        if !breaks {
            self.charge(count, site);
        }
        let first = self.counter(0);
        let finished = self.counted_loop_between([first, count], |this, index, end| {
            if breaks {
                this.check(Check::Budget(Charge::Periodic), &[index], site);
            }
            this.write(&this.local(variable), &value(this, index));
            let outer = this.loop_exit.replace(end);
            this.block(body);
            this.loop_exit = outer;
        });
        if breaks {
            self.check(Check::Budget(Charge::Remainder { free }), &[finished, count], site);
        }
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

    /// Returns the index at which the loop ends.
    pub(super) fn counted_loop_between(
        &mut self,
        [first, limit]: [Var; 2],
        write: impl FnOnce(&mut Self, Var, Label),
    ) -> Var {
        let [index, limit] = [first, limit].map(|end| {
            let to = self.variable(&COUNTER);
            self.code.push(Instr::Read { to, from: end.into() });
            to
        });
        self.labeled_block(|this, end| {
            let mut code = this.nested(|this| {
                this.check(Check::AssumeLess, &[index, limit], Site(0));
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
