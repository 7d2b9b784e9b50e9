//! Evaluates expressions.

use std::cmp::Ordering;

use runs_ir::{BinaryOp, CompareOp, Expr, ExprKind, FaultKind, Projection, UnaryOp};
use runs_value::{Type, Value};

use crate::aggregate::{self, Path, PathStep};
use crate::fuel::Fuel;
use crate::number;
use crate::stack::{Evaluator, Stop, at, with_stack};

impl Evaluator<'_, '_> {
    pub(crate) fn evaluate(&mut self, expr: &Expr) -> Result<Value, Stop> {
        self.fuel.spend(1).map_err(at(expr.site))?;
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Local(id)
                if self.top().moves.is_last_read(expr)
                    && let Some(value) = self.local(*id).take() =>
            {
                Ok(value)
            }
            ExprKind::Local(id) => self.local_or_default(*id).cloned(),
            _ => with_stack(|| self.compute(expr)),
        }
    }

    pub(crate) fn evaluate_all(&mut self, exprs: &[Expr]) -> Result<Vec<Value>, Stop> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    pub(crate) fn test(&mut self, condition: &Expr) -> Result<bool, Stop> {
        Ok(matches!(self.evaluate(condition)?, Value::Bool(true)))
    }

    pub(crate) fn integer(&mut self, expr: &Expr) -> Result<i128, Stop> {
        Ok(number::units(&self.evaluate(expr)?, &expr.ty))
    }

    /// Evaluates and checks the indices of a path into `whole`.
    pub(crate) fn resolve(&mut self, mut whole: &Value, path: &[Projection]) -> Result<Path, Stop> {
        let mut resolved = Path::default();
        for projection in path {
            let step = self.path_step(whole, projection)?;
            whole = known_part(whole, step);
            resolved.0.push(step);
        }
        Ok(resolved)
    }

    fn path_step(&mut self, whole: &Value, projection: &Projection) -> Result<PathStep, Stop> {
        match projection {
            Projection::Field(position) => Ok(PathStep::Part(*position)),
            Projection::Present => Ok(PathStep::Present),
            &Projection::MemberField { member, field } => {
                Ok(PathStep::MemberField { member, field })
            }
            Projection::Index { index, site } => {
                let index = self.integer(index)?;
                let length = whole.parts().len() as u32;
                if (0..length.into()).contains(&index) {
                    Ok(PathStep::Part(index as usize))
                } else {
                    Err(Stop::Fault(FaultKind::IndexOutOfRange { index, length }, *site))
                }
            }
        }
    }

    fn compute(&mut self, expr: &Expr) -> Result<Value, Stop> {
        let (ty, here, fuel) = (&expr.ty, at(expr.site), self.fuel);
        Ok(match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) => self.evaluate(expr)?,
            ExprKind::Project(whole, projection) => {
                let whole = self.evaluate(whole)?;
                known_part(&whole, self.path_step(&whole, projection)?).clone()
            }
            ExprKind::Record(fields) => {
                let mut values = vec![Value::None; fields.len()];
                for (position, value) in fields {
                    values[*position] = self.evaluate(value)?;
                }
                Value::record(values)
            }
            ExprKind::Member(member, fields) => Value::tagged(*member, self.evaluate_all(fields)?),
            ExprKind::Truncate(list, length) => {
                let (list, length) = (self.evaluate(list)?, self.integer(length)?);
                aggregate::truncate(list, length, fuel).map_err(here)?
            }
            ExprKind::List(elements) => Value::list(self.evaluate_all(elements)?),
            ExprKind::Repeat(element, count) => {
                fuel.spend(*count as usize).map_err(here)?;
                Value::list(vec![self.evaluate(element)?; *count as usize])
            }
            ExprKind::With(base, updates) => self.with(base, updates)?,
            ExprKind::Concat(lists) => {
                aggregate::concat(self.evaluate_all(lists)?, ty, fuel).map_err(here)?
            }
            ExprKind::Call(call) => {
                let arguments = self.evaluate_all(&call.arguments)?;
                let outputs = self.call(call.callee, arguments, expr.site)?;
                <[Value; 1]>::try_from(outputs).map_or_else(Value::record, |[only]| only)
            }
            ExprKind::If(arms, otherwise) => {
                for (condition, value) in arms {
                    if self.test(condition)? {
                        return self.evaluate(value);
                    }
                }
                self.evaluate(otherwise)?
            }
            ExprKind::And(conditions) => Value::Bool(!self.any_is(false, conditions)?),
            ExprKind::Or(conditions) => Value::Bool(self.any_is(true, conditions)?),
            ExprKind::Unary(UnaryOp::Not, operand) => Value::Bool(!self.test(operand)?),
            ExprKind::Unary(op, operand) => {
                let operand = self.evaluate(operand)?;
                fuel.spend(operand.parts().len())
                    .and_then(|()| unary(*op, &operand, ty))
                    .map_err(here)?
            }
            ExprKind::Arithmetic(first, operations) => {
                let mut result = self.evaluate(first)?;
                for step in operations {
                    let operand = self.evaluate(&step.operand)?;
                    fuel.spend(result.parts().len().max(operand.parts().len())).map_err(&here)?;
                    result = binary(step.op, &result, ty, &operand, &step.operand.ty)
                        .map_err(at(step.site))?;
                }
                result
            }
            ExprKind::Compare(op, left, right) => {
                let (a, b) = (self.evaluate(left)?, self.evaluate(right)?);
                Value::Bool(compare(*op, &a, &left.ty, &b, &right.ty, fuel).map_err(here)?)
            }
            ExprKind::IsPresent(optional) => {
                Value::Bool(!matches!(self.evaluate(optional)?, Value::None))
            }
            ExprKind::Length(list) => Value::Int(self.evaluate(list)?.parts().len() as i64),
            ExprKind::Capacity(list) => {
                self.evaluate(list)?;
                Value::Int(list.ty.as_list().map_or(0, |list| list.bound.capacity().into()))
            }
            ExprKind::Cast(from) => {
                number::cast(&self.evaluate(from)?, &from.ty, ty).map_err(here)?
            }
            ExprKind::Convert(from) => {
                aggregate::convert(self.evaluate(from)?, &from.ty, ty, fuel).map_err(here)?
            }
        })
    }

    fn any_is(&mut self, wanted: bool, conditions: &[Expr]) -> Result<bool, Stop> {
        for condition in conditions {
            if self.test(condition)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Writes are deferred, since by then the base may no longer be shared. Only a write at a
    /// shorter path can change how a later path resolves.
    fn with(&mut self, base: &Expr, updates: &[(Vec<Projection>, Expr)]) -> Result<Value, Stop> {
        let fuel = self.fuel;
        let apply = |whole: &mut Value, deferred: &mut Vec<(Path, Value)>| {
            let mut writes = deferred.drain(..);
            writes.try_for_each(|(path, value)| path.set(whole, value, fuel)).map_err(at(base.site))
        };
        let mut whole = self.evaluate(base)?;
        let mut deferred: Vec<(Path, Value)> = Vec::new();
        for (path, value) in updates {
            if deferred.last().is_some_and(|(shortest, _)| shortest.0.len() < path.len()) {
                apply(&mut whole, &mut deferred)?;
            }
            deferred.push((self.resolve(&whole, path)?, self.evaluate(value)?));
        }
        apply(&mut whole, &mut deferred)?;
        Ok(whole)
    }
}

/// The part that a resolved step leads to. An optional that is present is just its value.
fn known_part(whole: &Value, step: PathStep) -> &Value {
    match step {
        PathStep::Present => whole,
        _ => step.get(whole).expect("the analyzer knew it to be there"),
    }
}

fn unary(op: UnaryOp, operand: &Value, ty: &Type) -> Result<Value, FaultKind> {
    let Type::Record(vector) = ty else { return number::unary(op, operand, ty) };
    let fields = vector.fields().iter().zip(operand.parts());
    fields.map(|(field, x)| unary(op, x, &field.ty)).collect::<Result<_, _>>().map(Value::record)
}

fn binary(op: BinaryOp, a: &Value, ty: &Type, b: &Value, b_ty: &Type) -> Result<Value, FaultKind> {
    let Type::Record(vector) = ty else { return number::binary(op, a, ty, b, b_ty) };
    let fields = vector.fields().iter().enumerate().map(|(i, field)| {
        // A scalar has no parts, and stands beside every field.
        let [a, b] = [a, b].map(|side| side.parts().get(i).unwrap_or(side));
        number::binary(op, a, &field.ty, b, &field.ty)
    });
    fields.collect::<Result<_, _>>().map(Value::record)
}

fn compare(
    op: CompareOp,
    a: &Value,
    a_ty: &Type,
    b: &Value,
    b_ty: &Type,
    fuel: &Fuel,
) -> Result<bool, FaultKind> {
    let is = |test: fn(Ordering) -> bool| number::compare(a, a_ty, b, b_ty).is_some_and(test);
    Ok(match op {
        CompareOp::Equal if a_ty.repr().is_some() => is(Ordering::is_eq),
        CompareOp::Equal => aggregate::equal(a, b, a_ty, fuel)?,
        CompareOp::NotEqual => !compare(CompareOp::Equal, a, a_ty, b, b_ty, fuel)?,
        CompareOp::Less => is(Ordering::is_lt),
        CompareOp::LessOrEqual => is(Ordering::is_le),
        CompareOp::Greater => is(Ordering::is_gt),
        CompareOp::GreaterOrEqual => is(Ordering::is_ge),
    })
}
