//! Lowers statements.

use runs_ir::{Arm, Call, CompareOp, FunctionKind, Site, Stmt, StmtKind, WriteBack};

use super::Lowerer;
use super::place::Place;
use crate::mir::{Callee, Check, Instr, Label, Part};

impl Lowerer<'_> {
    pub(super) fn function_body(&mut self, body: &[Stmt]) {
        if self.function.code.kind == FunctionKind::Test {
            self.whole_budget = Some(self.save_budget());
        }
        let body = match body {
            [rest @ .., last] if last.kind == StmtKind::Return => rest,
            _ => body,
        };
        if body.iter().any(Stmt::returns) {
            self.labeled_block(|this, end| {
                this.function_end = Some(end);
                this.block(body);
            });
        } else {
            self.block(body);
        }
    }

    pub(super) fn block(&mut self, block: &[Stmt]) {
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
            StmtKind::If { arms, otherwise } => self.if_statement(arms, otherwise),
            StmtKind::Range { variable, start, end, metering, body } => {
                self.range_loop(*variable, (start.as_ref(), end), *metering, body, site);
            }
            StmtKind::Each { variable, index, list, body } => {
                self.each_loop((*index, *variable), list, body, site);
            }
            StmtKind::Break => self.code.extend(self.loops.last().map(|it| Instr::Break(it.end))),
            StmtKind::Continue => {
                self.code.extend(self.loops.last().and_then(|it| it.next).map(Instr::Break));
            }
            StmtKind::Return => {
                self.leave_all_loops();
                self.code.extend(self.function_end.map(Instr::Break));
            }
            StmtKind::CheckIndices(place) => _ = self.ir_place(place),
            StmtKind::Dispatch(dispatch) => self.outline(statement, dispatch),
            StmtKind::Remove => self.set_flag(&self.removal.clone().expect("a dispatch"), true),
        }
    }

    fn if_statement(&mut self, arms: &[Arm], otherwise: &[Stmt]) {
        let lower = |this: &mut Self, end| {
            for arm in arms {
                this.block(&arm.prelude);
                this.arm(&arm.condition, end, |this| this.block(&arm.body));
            }
            this.block(otherwise);
        };
        // Early exits join nothing here. With no block around them, they are the arms of an `if`
        // whose `else` is what follows.
        let exit = |arm: &Arm| match arm.body.last()?.kind {
            StmtKind::Continue => self.loops.last()?.next,
            StmtKind::Return => self.function_end,
            _ => None,
        };
        match arms.iter().map(exit).collect::<Option<Vec<Label>>>().as_deref() {
            Some(&[exit, ..]) => lower(self, exit),
            _ => self.labeled_block(lower),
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
            } else if let Part::MemberField { member, .. } = *part {
                self.break_unless_member(&place, member, end);
            } else if let Part::Payload = part {
                let present = self.is_present(&place);
                self.break_if(present, false, end);
            }
            place = self.part(&place, part.clone());
        }
    }
}
