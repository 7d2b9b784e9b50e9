//! Lowers loops, all of which count.

use runs_ir::{BinaryOp, Block, CompareOp, LocalId, Site, Stmt, Type};

use super::spot::Spot;
use super::{COUNTER, Lowerer};
use crate::mir::{Check, Instr, Label, Op, Payment, Rounds, Var};

impl Lowerer<'_> {
    /// A loop with no `break` pays for all of its rounds as it starts, and any other as it ends.
    pub(super) fn rounds(
        &mut self,
        count: Var,
        variable: LocalId,
        value: impl FnOnce(&Self, Var) -> Spot,
        body: &Block,
        site: Site,
    ) {
        let (breaks, free) =
            (body.iter().any(Stmt::breaks), self.function.charges.free_rounds(site));
        if !breaks {
            self.charge(count, site);
        }
        let first = self.counter(0);
        let finished = self.repeat_between([first, count], |this, index, end| {
            if breaks {
                this.check(Check::Budget(Payment::Instalment), &[index], site);
            }
            this.write(&this.local(variable), &value(this, index));
            let outer = this.loop_exit.replace(end);
            this.block(body);
            this.loop_exit = outer;
        });
        if breaks {
            self.check(Check::Budget(Payment::Balance { free }), &[finished, count], site);
        }
    }

    /// Pays for all the rounds of the loop or the dispatch at a site.
    pub(super) fn charge(&mut self, count: Var, site: Site) {
        let free = self.function.charges.free_rounds(site);
        self.check(Check::Budget(Payment::Whole { free }), &[count], site);
    }

    /// Runs some code for each index below `count`, which is not negative. The code is also given
    /// the label that ends the loop.
    pub(super) fn repeat(&mut self, count: Var, write: impl FnOnce(&mut Self, Var, Label)) {
        let first = self.counter(0);
        self.repeat_between([first, count], write);
    }

    /// Gives the index at which the loop ends.
    pub(super) fn repeat_between(
        &mut self,
        [first, limit]: [Var; 2],
        write: impl FnOnce(&mut Self, Var, Label),
    ) -> Var {
        let [index, limit] = [first, limit].map(|end| {
            let to = self.variable(&COUNTER);
            self.code.push(Instr::Read { to, from: end.into() });
            to
        });
        self.scope(|this, end| {
            let mut code = this.nested(|this| {
                this.check(Check::Counting, &[index, limit], Site(0));
                write(this, index, end);
            });
            // Either way a round takes one jump: from its last test, or from whichever arm it ends in.
            if let Some(Instr::Block(..)) = code.last() {
                let one = this.counter(1);
                let from =
                    this.pure(&COUNTER, Op::Binary(BinaryOp::Subtract), &[index, one]).into();
                this.code.push(Instr::Read { to: index, from });
                let step = this.nested(|this| {
                    this.increment(index);
                    // Cranelift lays out first the way that is taken if a condition fails.
                    let has_ended = Op::Compare(CompareOp::GreaterOrEqual);
                    let has_ended = this.pure(&Type::Bool, has_ended, &[index, limit]);
                    this.leave_if(has_ended, true, end);
                });
                code.splice(..0, step);
            } else {
                this.leave_unless(index, CompareOp::Less, limit, end);
                code.extend(this.nested(|this| {
                    this.increment(index);
                    this.leave_unless(index, CompareOp::Less, limit, end);
                }));
            }
            this.code.push(Instr::Loop(Rounds { label: end, first, limit }, code.into()));
        });
        index
    }
}
