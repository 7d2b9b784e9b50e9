//! Lowers a dispatch, with its order and its removals.

use runs_ir::{CompareOp, Dispatch, Order, Site, StmtKind};
use runs_value::{Bound, Field, Type};

use super::place::Place;
use super::{COUNTER, Lowerer};
use crate::mir::{Check, Instr, Op, Var};

/// The fields of a pair in the sorted order.
const KEY: usize = 0;
const SLOT: usize = 1;

impl Lowerer<'_> {
    pub(super) fn dispatch(&mut self, dispatch: &Dispatch, site: Site) {
        let list = self.ir_place(&dispatch.list);
        let each_slot = Bound::Exactly(list.ty.as_list().expect("a list").bound.capacity());
        let count = self.length(&list);
        self.charge(count, site);

        let pairs =
            dispatch.order.as_ref().map(|order| self.sort(dispatch, order, count, each_slot));
        let mut removes = false;
        for statement in &dispatch.body {
            statement.walk(&mut |inner| removes |= inner.kind == StmtKind::Remove);
        }
        let marks = removes.then(|| self.alloc(&Type::list(Type::Bool, each_slot), false));

        self.counted_loop(count, |this, index, _| {
            let slot = match &pairs {
                Some(pairs) => this.read(&this.field(&this.element(pairs, index), SLOT)),
                None => index,
            };
            this.removal = marks.as_ref().map(|marks| this.element(marks, slot));
            if let Some(mark) = this.removal.clone() {
                this.set_flag(&mark, false);
            }
            this.with_slot(dispatch, slot, |this| this.block(&dispatch.body));
        });
        if let Some(marks) = marks {
            self.remove_marked(&list, &marks, count);
        }
    }

    /// Visits a range of the elements of a dispatch that has no order or removals, and is already
    /// charged.
    pub(super) fn dispatch_between(&mut self, dispatch: &Dispatch, ends: [Var; 2], site: Site) {
        let list = self.ir_place(&dispatch.list);
        let length = self.length(&list);
        self.counted_loop_between(ends, |this, slot, _| {
            this.check(Check::AssumeLess, &[slot, length], site);
            this.with_slot(dispatch, slot, |this| this.block(&dispatch.body));
        });
    }

    fn with_slot(&mut self, dispatch: &Dispatch, slot: Var, write: impl FnOnce(&mut Self)) {
        self.write(&self.local(dispatch.slot), &self.place_of(slot));
        self.slot = Some(slot);
        write(self);
        self.slot = None;
    }

    /// Pairs of a key and a slot, in the order of their visits.
    fn sort(&mut self, dispatch: &Dispatch, order: &Order, count: Var, bound: Bound) -> Place {
        let pair = Type::shape(["key", "slot"].map(|name| Field::new(name.into(), COUNTER)).into());
        let pairs = self.alloc(&Type::list(pair, bound), false);
        self.counted_loop(count, |this, slot, _| {
            this.with_slot(dispatch, slot, |this| {
                let key = this.operand(&order.key);
                let key = this.pure(&COUNTER, Op::SortKey { descending: order.descending }, &[key]);
                let pair = this.element(&pairs, slot);
                this.write(&this.field(&pair, KEY), &this.place_of(key));
                this.write(&this.field(&pair, SLOT), &this.place_of(slot));
            });
        });
        let sort = Instr::Sort { pairs: self.read(&pairs), count };
        self.code.push(sort);
        pairs
    }

    fn remove_marked(&mut self, list: &Place, marks: &Place, count: Var) {
        let kept = self.counter(0);
        self.counted_loop(count, |this, slot, _| {
            let marked = this.read(&this.element(marks, slot));
            this.conditional(marked, false, |this| {
                this.labeled_block(|this, in_place| {
                    this.break_unless(kept, CompareOp::NotEqual, slot, in_place);
                    this.write(&this.element(list, kept), &this.element(list, slot));
                });
                this.increment(kept);
            });
        });
        self.set_length(list, kept);
    }
}
