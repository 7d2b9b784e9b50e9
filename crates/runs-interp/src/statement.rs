//! Executes statements.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use runs_ir::budget::{CHARGE_INTERVAL, uncharged_iterations};
use runs_ir::{
    Block, Call, Dispatch, FaultKind, LocalId, Order, Place, Site, Stmt, StmtKind, WriteBack,
};
use runs_value::Value;

use crate::aggregate::{self, Path};
use crate::number;
use crate::stack::{Evaluator, Stop, at, with_stack};

/// `Break` is on its way out to the innermost loop.
type Flow = Result<ControlFlow<()>, Stop>;

impl Evaluator<'_, '_> {
    pub(crate) fn block(&mut self, block: &Block) -> Flow {
        for &dead in self.top().moves.dead_at_start(block) {
            *self.local(dead) = None;
        }
        with_stack(|| {
            for statement in block {
                self.notify_step(statement.step, statement.site)?;
                if self.statement(statement)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Flow {
        let (site, fuel) = (statement.site, self.fuel);
        fuel.spend(1).map_err(at(site))?;
        match &statement.kind {
            StmtKind::Assign { place, value } if place.path.is_empty() => {
                let (value, is_dead) =
                    (self.evaluate(value)?, self.top().moves.is_dead_store(statement));
                *self.local(place.local) = (!is_dead).then_some(value);
                self.notify_write(statement, place, &Path::default(), None);
            }
            StmtKind::Assign { place, value } => {
                let path = self.resolve_place(place)?;
                let value = self.evaluate(value)?;
                path.set(self.local_or_default(place.local)?, value, fuel).map_err(at(site))?;
                self.notify_write(statement, place, &path, None);
            }
            StmtKind::Call { call, writes } => self.call_and_write_back(call, writes, statement)?,
            StmtKind::Require(condition) => {
                if !self.test(condition)? {
                    return Err(Stop::Fault(FaultKind::Precondition, site));
                }
            }
            StmtKind::If { arms, otherwise } => {
                for arm in arms {
                    self.notify_step(arm.step, arm.site)?;
                    if self.test(&arm.condition)? {
                        return self.block(&arm.body);
                    }
                }
                return self.block(otherwise);
            }
            StmtKind::Range { variable, count, body } => {
                let count = number::units(&self.evaluate(count)?, &count.ty).max(0) as u64;
                self.counted_loop(count, *variable, |i| Value::Int(i as i64), body, site)?;
            }
            StmtKind::Each { variable, list, body } => {
                let list = self.evaluate(list)?;
                let element = |i| list.parts()[i as usize].clone();
                self.counted_loop(list.parts().len() as u64, *variable, element, body, site)?;
            }
            StmtKind::Break => return Ok(ControlFlow::Break(())),
            StmtKind::Dispatch(dispatch) => self.dispatch(dispatch, statement)?,
            StmtKind::Remove => {
                let top = self.top();
                top.removed.extend(top.slot);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn counted_loop(
        &mut self,
        count: u64,
        variable: LocalId,
        value: impl Fn(u64) -> Value,
        body: &Block,
        site: Site,
    ) -> Result<(), Stop> {
        let breaks = body.iter().any(Stmt::breaks);
        if !breaks {
            self.charge(count, site)?;
        }
        let mut finished = 0;
        while finished < count {
            if breaks && (finished + 1).is_multiple_of(CHARGE_INTERVAL) {
                self.charge(CHARGE_INTERVAL, site)?;
            }
            *self.local(variable) = Some(value(finished));
            if self.block(body)?.is_break() {
                break;
            }
            finished += 1;
        }
        if breaks { self.charge(uncharged_iterations(finished, count), site) } else { Ok(()) }
    }

    fn call_and_write_back(
        &mut self,
        call: &Call,
        writes: &[WriteBack],
        statement: &Stmt,
    ) -> Result<(), Stop> {
        let arguments = self.evaluate_all(&call.arguments)?;
        let paths = writes.iter().map(|write| self.resolve_place(&write.place));
        let paths = paths.collect::<Result<Vec<_>, _>>()?;
        let (_, callee) = self.callee(call.callee);
        let (outputs, fuel) = (self.call(call.callee, arguments, statement.site)?, self.fuel);
        for (write, path) in writes.iter().zip(paths) {
            let from = &callee.local(callee.outputs[write.output]).ty;
            let to = self.top().code.type_at(&write.place);
            let (value, here) = (outputs[write.output].clone(), at(write.site));
            if write.replaces_local() {
                let value = aggregate::convert(value, from, to, fuel).map_err(here)?;
                *self.local(write.place.local) = Some(value);
            } else if let Some(target) =
                path.get_mut(self.local_or_default(write.place.local)?, fuel).map_err(&here)?
            {
                aggregate::merge(&write.merge, value, from, target, to, fuel).map_err(here)?;
            }
            self.notify_write(statement, &write.place, &path, Some(write.output));
        }
        Ok(())
    }

    fn dispatch(&mut self, dispatch: &Dispatch, statement: &Stmt) -> Result<(), Stop> {
        let path = self.resolve_place(&dispatch.list)?;
        let list =
            path.get(self.local_or_default(dispatch.list.local)?).expect("the place was resolved");
        let mut slots: Vec<u32> = (0..list.parts().len() as u32).collect();
        self.charge(slots.len() as u64, statement.site)?;
        if let Some(order) = &dispatch.order {
            let keys = slots.iter().map(|&slot| {
                self.visit(dispatch, slot);
                self.evaluate(&order.key)
            });
            let keys = keys.collect::<Result<Vec<_>, _>>()?;
            slots.sort_by(|&a, &b| compare_keys(order, &keys[a as usize], &keys[b as usize]));
        }
        for slot in slots {
            self.visit(dispatch, slot);
            let _ = self.block(&dispatch.body)?;
        }
        self.top().slot = None;
        let mut removed = std::mem::take(&mut self.top().removed);
        if !removed.is_empty() {
            removed.sort_unstable();
            let (fuel, whole) = (self.fuel, self.local_or_default(dispatch.list.local)?);
            let list = path.get(whole).expect("the list stays");
            let kept =
                (0..).zip(list.parts()).filter(|(slot, _)| removed.binary_search(slot).is_err());
            let kept = Value::list(kept.map(|(_, element)| element.clone()).collect());
            path.set(whole, kept, fuel).map_err(at(statement.site))?;
            self.notify_write(statement, &dispatch.list, &path, None);
        }
        Ok(())
    }

    fn visit(&mut self, dispatch: &Dispatch, slot: u32) {
        self.top().slot = Some(slot);
        *self.local(dispatch.slot) = Some(Value::Int(slot.into()));
    }

    fn resolve_place(&mut self, place: &Place) -> Result<Path, Stop> {
        if place.path.is_empty() {
            return Ok(Path::default());
        }
        let whole = self.local_or_default(place.local)?.clone();
        self.resolve(&whole, &place.path)
    }
}

fn compare_keys(order: &Order, a: &Value, b: &Value) -> Ordering {
    let ty = &order.key.ty;
    let is_nan = |key| number::compare(key, ty, key, ty).is_none();
    match number::compare(a, ty, b, ty) {
        Some(ordering) if order.descending => ordering.reverse(),
        Some(ordering) => ordering,
        None => is_nan(a).cmp(&is_nan(b)),
    }
}
