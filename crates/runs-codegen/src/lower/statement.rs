//! Lowers statements.

use runs_ir::{BinaryOp, Block, Call, CompareOp, Site, Stmt, StmtKind, WriteBack};
use runs_value::Value;

use super::Lowerer;
use super::place::Place;
use crate::mir::{Callee, Check, Instr, Label, Op, Part};

impl Lowerer<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        let site = statement.site;
        match &statement.kind {
            StmtKind::Assign { place, value } => {
                let target = self.ir_place(place);
                let value = self.replacement(&target, |this| this.expr(value));
                self.replace(&target, &value);
            }
            StmtKind::Call { call, writes } => self.call_and_write_back(call, writes, site),
            StmtKind::Require(condition) => {
                let condition = self.operand(condition);
                self.check(Check::Precondition, &[condition], site);
            }
            StmtKind::If { arms, otherwise } => self.labeled_block(|this, end| {
                for arm in arms {
                    this.arm(&arm.condition, end, |this| this.block(&arm.body));
                }
                this.block(otherwise);
            }),
            StmtKind::Range { variable, count, body } => {
                let count = self.operand(count);
                let count = self.widen(count);
                let ty = self.variables[count.0].clone();
                let zero = self.scalar(&ty, Value::Int(0));
                let count = self.pure(&ty, Op::Binary(BinaryOp::Max), &[count, zero]);
                self.source_loop(count, *variable, |this, index| this.place_of(index), body, site);
            }
            StmtKind::Each { variable, list, body } => {
                let list = self.expr(list);
                let list = self.snapshot(&list);
                let count = self.length(&list);
                self.source_loop(
                    count,
                    *variable,
                    |this, index| this.element(&list, index),
                    body,
                    site,
                );
            }
            StmtKind::Break => self.code.extend(self.loop_exit.map(Instr::Break)),
            StmtKind::Dispatch(dispatch) => self.outline(statement, dispatch),
            StmtKind::Remove => self.set_flag(&self.removal.clone().expect("a dispatch"), true),
        }
    }

    fn call_and_write_back(&mut self, call: &Call, writes: &[WriteBack], site: Site) {
        let (arguments, types) =
            (self.exprs(&call.arguments), &self.function.callees[call.callee].outputs);
        let (mut paths, mut targets, mut overwritten) = (Vec::new(), Vec::new(), Vec::new());
        for WriteBack { place, .. } in writes {
            let local = self.local(place.local);
            let path = self.resolve(&local, &place.path);
            targets.push(self.follow(&local, &path));
            paths.push(path);
        }
        let arguments: Vec<Place> = arguments.iter().map(|value| self.snapshot(value)).collect();
        for (write, target) in writes.iter().zip(&targets) {
            overwritten.extend(self.begin_overwrite(&write.merge, &types[write.output], target));
        }
        let outputs = self.call(Callee::Function(call.callee), &arguments, types, site);
        for (i, write) in writes.iter().enumerate() {
            let merge = |this: &mut Self| {
                this.merge(&write.merge, &outputs[write.output], &targets[i], write.site);
            };
            let may_take_place_away = |earlier: &WriteBack| {
                earlier.place.local == write.place.local
                    && earlier.place.path.len() < paths[i].len()
            };
            if !paths[i].is_empty() && writes[..i].iter().any(may_take_place_away) {
                self.labeled_block(|this, end| {
                    this.break_if_gone(this.local(write.place.local), &paths[i], end);
                    merge(this);
                });
            } else {
                merge(self);
            }
        }
        self.code.extend(overwritten.into_iter().map(Instr::EndOverwrite));
    }

    fn break_if_gone(&mut self, mut place: Place, path: &[Part], end: Label) {
        for part in path {
            if let Part::Element(index) = part {
                let length = self.length(&place);
                self.break_unless(*index, CompareOp::Less, length, end);
            } else if let Part::Payload = part {
                let present = self.is_present(&place);
                self.break_if(present, false, end);
            }
            place = self.part(&place, part.clone());
        }
    }
}
