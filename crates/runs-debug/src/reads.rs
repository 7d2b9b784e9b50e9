//! The values that a statement or a guard goes by.

use runs_ir::{Arm, Expr, ExprKind, Projection, StepKind, StmtKind, Type, UnaryOp, Value};

use crate::outline::expressions;
use crate::stop::{Call, Stop};
use crate::variable::Variable;

const MOST_READS: usize = 12;

impl Stop {
    /// The guards that a call has tried for what it is doing now, and the one that it is about to.
    pub(crate) fn guards(&self, call: &Call) -> Vec<Variable> {
        let Some(point) = self.code.point(call.function, call.site) else { return Vec::new() };
        let is_here = |arm: &Arm| {
            arm.site == point.site
                || arm.body.iter().any(|it| it.step.is_some() && it.site == point.site)
        };
        let mut tried: &[Arm] = &[];
        for outer in &self.function_of(call).body {
            outer.walk(&mut |statement| {
                if let StmtKind::If { arms, .. } = &statement.kind
                    && let Some(position) = arms.iter().position(is_here)
                {
                    tried = &arms[..=position];
                }
            });
        }
        // A group's or a dispatch's guard was tried on values that its phases may have changed since.
        let is_fresh = |arm: &&Arm| match (point.kind, arm.step.map(|step| step.kind)) {
            (_, kind) if kind != Some(StepKind::Guard) => false,
            (StepKind::Phase, _) => {
                arm.body.iter().find(|it| it.step.is_some()).is_some_and(|it| it.site == point.site)
            }
            _ => true,
        };
        tried.iter().filter(is_fresh).map(|arm| self.guard(call, &arm.condition)).collect()
    }

    /// Such as `left = 7, cost = 3`.
    pub(crate) fn reads_of_step(&self, call: &Call) -> String {
        let mut reads = Vec::new();
        for outer in &self.function_of(call).body {
            outer.walk(&mut |statement| {
                // The analyzer may have split the step into several statements.
                let step = self.code.point(call.function, statement.site).map(|point| point.site);
                if step == Some(call.site) && statement.blocks().is_empty() {
                    // A call that is the whole value would only repeat what was written.
                    let parts = expressions(statement).into_iter().flat_map(|it| match it.kind {
                        ExprKind::Call(_) => it.operands(),
                        _ => vec![it],
                    });
                    parts.for_each(|it| self.reads(call, it, &mut reads));
                }
            });
        }
        reads.join(", ")
    }

    pub(crate) fn value_of(&self, call: &Call, expr: &Expr) -> Option<Value> {
        let mut is_known = true;
        expr.walk(&mut |part| {
            is_known &= !matches!(part.kind, ExprKind::Local(id) if call.local(id).is_none())
        });
        is_known
            .then(|| self.code.interpreter.evaluate(call.function, call.locals.clone(), expr))?
    }

    fn guard(&self, call: &Call, condition: &Expr) -> Variable {
        let (text, value) = (self.quote(call, condition.site), self.value_of(call, condition));
        let decisive = self.decisive(call, condition);
        let mut reads = Vec::new();
        self.reads(call, decisive, &mut reads);
        let outcome =
            |expr| self.value_of(call, expr).map_or("a fault".into(), |it| it.display(&Type::Bool));
        let mut line = outcome(condition);
        if decisive.site != condition.site && decisive.as_place().is_none() {
            line += &format!(", as `{}` is {}", self.quote(call, decisive.site), outcome(decisive));
        }
        if !reads.is_empty() {
            line += &format!(": {}", reads.join(", "));
        }
        Variable { line: Some(line), expression: None, ..Variable::named(&text, Type::Bool, value) }
    }

    /// The operand at which an `and` or an `or` gave up, or else the whole.
    fn decisive<'a>(&self, call: &Call, condition: &'a Expr) -> &'a Expr {
        let found = match &condition.kind {
            ExprKind::And(parts) => parts.iter().find(|it| !self.is(true, call, it)),
            ExprKind::Or(parts) => parts.iter().find(|it| !self.is(false, call, it)),
            ExprKind::Unary(UnaryOp::Not, inner) => Some(&**inner),
            _ => None,
        };
        found.map_or(condition, |part| self.decisive(call, part))
    }

    fn is(&self, wanted: bool, call: &Call, condition: &Expr) -> bool {
        self.value_of(call, condition) == Some(Value::Bool(wanted))
    }

    /// Adds the places, calls and named numbers that evaluating this comes to.
    fn reads(&self, call: &Call, expr: &Expr, reads: &mut Vec<String>) {
        let place = expr.as_place();
        let is_named = match &expr.kind {
            ExprKind::Constant(value) => {
                matches!(value, Value::Int(_) | Value::Float(_) | Value::Float32(_))
                    && self.quote(call, expr.site).starts_with(char::is_alphabetic)
            }
            kind => place.is_some() || matches!(kind, ExprKind::Call(_)),
        };
        if reads.len() >= MOST_READS {
            return;
        } else if is_named && let Some(value) = self.value_of(call, expr) {
            let read = format!("{} = {}", self.quote(call, expr.site), value.display(&expr.ty));
            reads.extend((!reads.contains(&read)).then_some(read));
        }
        let up_to = |ends: bool, parts: &[Expr]| {
            parts
                .iter()
                .position(|part| self.is(ends, call, part))
                .map_or(parts.len(), |last| last + 1)
        };
        let inner: Vec<&Expr> = match (&expr.kind, &place) {
            // The index of `.` is not in the source.
            (_, Some(_)) if self.quote(call, expr.site).starts_with('.') => Vec::new(),
            (_, Some(place)) => place.path.iter().filter_map(Projection::index).collect(),
            (ExprKind::And(parts), _) => parts[..up_to(false, parts)].iter().collect(),
            (ExprKind::Or(parts), _) => parts[..up_to(true, parts)].iter().collect(),
            (ExprKind::If(arms, otherwise), _) => {
                let taken = arms.iter().position(|(test, _)| self.is(true, call, test));
                let tests =
                    arms[..taken.map_or(arms.len(), |it| it + 1)].iter().map(|(test, _)| test);
                tests.chain([taken.map_or(&**otherwise, |it| &arms[it].1)]).collect()
            }
            _ => expr.operands(),
        };
        inner.into_iter().for_each(|part| self.reads(call, part, reads));
    }
}
