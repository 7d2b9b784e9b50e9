//! Executes statements.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use runs_ir::budget::{CHARGE_INTERVAL, uncharged_iterations};
use runs_ir::{
    Block, Call, Dispatch, FaultKind, Metering, Order, Place, Site, Stmt, StmtKind, WriteBack,
};
use runs_value::Value;

use crate::aggregate::{self, Path};
use crate::number;
use crate::stack::{Evaluator, Stop, at, with_stack};

/// A jump that is on its way out to the innermost loop, or to the end of the function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Jump {
    Break,
    Continue,
    Return,
}

type Flow = Result<ControlFlow<Jump>, Stop>;

impl Evaluator<'_, '_> {
    pub(crate) fn block(&mut self, block: &Block) -> Flow {
        for &dead in self.top().moves.dead_at_start(block) {
            *self.local(dead) = None;
        }
        with_stack(|| {
            for statement in block {
                self.notify_step(statement.step, statement.site)?;
                if let ControlFlow::Break(jump) = self.statement(statement)? {
                    return Ok(ControlFlow::Break(jump));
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
                    if !arm.prelude.is_empty() {
                        let _ = self.block(&arm.prelude)?;
                    }
                    if self.test(&arm.condition)? {
                        return self.block(&arm.body);
                    }
                }
                return self.block(otherwise);
            }
            StmtKind::Range { variable, start, end, metering, body } => {
                let start = start.as_ref().map_or(Ok(0), |start| self.integer(start))?;
                let count = (self.integer(end)? - start).max(0) as u64;
                let enter = |this: &mut Self, i| {
                    *this.local(*variable) = Some(Value::Int((start + i128::from(i)) as i64));
                };
                return match metering {
                    Metering::Shared => self.counted_loop(count, enter, body, site),
                    Metering::PerIteration => self.loop_with_own_budgets(count, enter, body),
                };
            }
            StmtKind::Each { variable, index, list, body } => {
                let list = self.evaluate(list)?;
                let enter = |this: &mut Self, i| {
                    *this.local(*variable) = Some(list.parts()[i as usize].clone());
                    if let Some(index) = index {
                        *this.local(*index) = Some(Value::Int(i as i64));
                    }
                };
                return self.counted_loop(list.parts().len() as u64, enter, body, site);
            }
            StmtKind::Break => return Ok(ControlFlow::Break(Jump::Break)),
            StmtKind::Continue => return Ok(ControlFlow::Break(Jump::Continue)),
            StmtKind::Return => return Ok(ControlFlow::Break(Jump::Return)),
            StmtKind::CheckIndices(place) => _ = self.resolve_place(place)?,
            StmtKind::Dispatch(dispatch) => self.dispatch(dispatch, statement)?,
            StmtKind::Remove => {
                let top = self.top();
                top.removed.extend(top.slot);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// `enter` sets the loop's variables for the iteration with that index.
    fn counted_loop(
        &mut self,
        count: u64,
        enter: impl Fn(&mut Self, u64),
        body: &Block,
        site: Site,
    ) -> Flow {
        let breaks = body.iter().any(Stmt::breaks);
        if !breaks {
            self.charge(count, site)?;
        }
        let (finished, flow) = self.iterate(count, body, |this, index| {
            if breaks && (index + 1).is_multiple_of(CHARGE_INTERVAL) {
                this.charge(CHARGE_INTERVAL, site)?;
            }
            enter(this, index);
            Ok(())
        })?;
        if breaks {
            self.charge(uncharged_iterations(finished, count), site)?;
        }
        Ok(flow)
    }

    fn loop_with_own_budgets(
        &mut self,
        count: u64,
        enter: impl Fn(&mut Self, u64),
        body: &Block,
    ) -> Flow {
        let before = self.budget;
        let (_, flow) = self.iterate(count, body, |this, index| {
            this.budget = this.whole_budget;
            enter(this, index);
            Ok(())
        })?;
        self.budget = before;
        Ok(flow)
    }

    /// Gives how many iterations finished, and the `Return` if one ended the loop.
    fn iterate(
        &mut self,
        count: u64,
        body: &Block,
        enter: impl Fn(&mut Self, u64) -> Result<(), Stop>,
    ) -> Result<(u64, ControlFlow<Jump>), Stop> {
        for index in 0..count {
            enter(self, index)?;
            match self.block(body)?.break_value() {
                None | Some(Jump::Continue) => {}
                Some(Jump::Break) => return Ok((index, ControlFlow::Continue(()))),
                Some(Jump::Return) => return Ok((index, ControlFlow::Break(Jump::Return))),
            }
        }
        Ok((count, ControlFlow::Continue(())))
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
