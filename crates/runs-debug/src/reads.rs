//! Explains a guard or a statement by the values that it reads, following short-circuit evaluation.

use runs_ir::{Arm, Expr, ExprKind, Projection, StepKind, Stmt, StmtKind, UnaryOp};
use runs_value::{Type, Value};

use crate::stop::{CallSnapshot, Stop};
use crate::variable::Variable;

const MAX_READS: usize = 12;

impl Stop {
    /// The guards that a call has tested to reach its current step, and the one that it is about to
    /// test.
    pub(crate) fn guards(&self, call: &CallSnapshot) -> Vec<Variable> {
        let Some(step_info) = self.code.step_at(call.function, call.site) else {
            return Vec::new();
        };
        let is_here = |arm: &Arm| {
            arm.site == step_info.site
                || arm.body.iter().any(|it| it.step.is_some() && it.site == step_info.site)
        };
        let mut tested: &[Arm] = &[];
        for outer in &self.function_of(call).body {
            outer.walk(&mut |statement| {
                if let StmtKind::If { arms, .. } = &statement.kind
                    && let Some(position) = arms.iter().position(is_here)
                {
                    tested = &arms[..=position];
                }
            });
        }
        // The guard of a group or a dispatch was tested on values that its phases may have changed
        // since.
        let is_fresh = |arm: &&Arm| match (step_info.kind, arm.step.map(|step| step.kind)) {
            (_, kind) if kind != Some(StepKind::Guard) => false,
            (StepKind::Phase, _) => arm
                .body
                .iter()
                .find(|it| it.step.is_some())
                .is_some_and(|it| it.site == step_info.site),
            _ => true,
        };
        tested.iter().filter(is_fresh).map(|arm| self.guard(call, arm)).collect()
    }

    /// Such as `left = 7, cost = 3`.
    pub(crate) fn reads_of_step(&self, call: &CallSnapshot) -> String {
        // The analyzer may have split the step into several statements.
        let (function, mut statements) = (self.function_of(call), Vec::new());
        for outer in &function.body {
            outer.walk(&mut |statement| {
                let step = self.code.step_at(call.function, statement.site);
                if step.is_some_and(|step_info| step_info.site == call.site) {
                    statements.push(statement);
                }
            });
        }
        // What those compute for each other is left from an earlier time, if it is set at all.
        let mut call = call.clone();
        for statement in &statements {
            let written = statement.operands().0.into_iter().map(|place| place.local);
            let temporaries = written.filter(|&local| function.local(local).name.is_empty());
            for local in temporaries.chain(statement.loop_variables()) {
                call.locals.get_mut(local.0 as usize).map(Option::take);
            }
        }
        let mut reads = Vec::new();
        for statement in statements.into_iter().filter(|it| it.blocks().is_empty()) {
            // A call that is the whole value would only repeat what was written.
            let parts = read_exprs(statement).into_iter().flat_map(|it| match it.kind {
                ExprKind::Call(_) => it.operands(),
                _ => vec![it],
            });
            parts.for_each(|it| self.collect_reads(&call, it, &mut reads));
        }
        reads.join(", ")
    }

    pub(crate) fn value_of(&self, call: &CallSnapshot, expr: &Expr) -> Option<Value> {
        let mut is_known = true;
        expr.walk(&mut |part| {
            is_known &= !matches!(part.kind, ExprKind::Local(id) if call.local(id).is_none())
        });
        is_known
            .then(|| self.code.interpreter.evaluate(call.function, call.locals.clone(), expr))?
    }

    fn guard(&self, call: &CallSnapshot, Arm { prelude, condition, .. }: &Arm) -> Variable {
        // If the prelude faults, nothing is known of what the condition would read.
        let locals = self.code.interpreter.execute(call.function, call.locals.clone(), prelude);
        let locals = locals.unwrap_or_else(|| vec![None; call.locals.len()]);
        let call = &CallSnapshot { locals, ..call.clone() };
        let (text, value) = (self.quote(call, condition.site), self.value_of(call, condition));
        let deciding_operand = self.deciding_operand(call, condition);
        let mut reads = Vec::new();
        self.collect_reads(call, deciding_operand, &mut reads);
        let outcome =
            |expr| self.value_of(call, expr).map_or("a fault".into(), |it| it.display(&Type::Bool));
        let mut line = outcome(condition);
        if deciding_operand.site != condition.site && deciding_operand.as_place().is_none() {
            line += &format!(
                ", as `{}` is {}",
                self.quote(call, deciding_operand.site),
                outcome(deciding_operand)
            );
        }
        if !reads.is_empty() {
            line += &format!(": {}", reads.join(", "));
        }
        Variable {
            display_text: Some(line),
            expression: None,
            ..Variable::new(&text, Type::Bool, value)
        }
    }

    /// The operand at which an `and` or an `or` short-circuited, or else the whole condition.
    fn deciding_operand<'a>(&self, call: &CallSnapshot, condition: &'a Expr) -> &'a Expr {
        let found = match &condition.kind {
            ExprKind::And(parts) => parts.iter().find(|it| !self.evaluates_to(true, call, it)),
            ExprKind::Or(parts) => parts.iter().find(|it| !self.evaluates_to(false, call, it)),
            ExprKind::Unary(UnaryOp::Not, inner) => Some(&**inner),
            _ => None,
        };
        found.map_or(condition, |part| self.deciding_operand(call, part))
    }

    fn evaluates_to(&self, wanted: bool, call: &CallSnapshot, condition: &Expr) -> bool {
        self.value_of(call, condition) == Some(Value::Bool(wanted))
    }

    /// Collects the places, calls and named numbers that evaluating the expression reads.
    fn collect_reads(&self, call: &CallSnapshot, expr: &Expr, reads: &mut Vec<String>) {
        let place = expr.as_place();
        let is_named = match &expr.kind {
            ExprKind::Constant(value) => {
                matches!(value, Value::Int(_) | Value::Float(_) | Value::Float32(_))
                    && self.quote(call, expr.site).starts_with(char::is_alphabetic)
            }
            kind => place.is_some() || matches!(kind, ExprKind::Call(_)),
        };
        if reads.len() >= MAX_READS {
            return;
        } else if is_named && let Some(value) = self.value_of(call, expr) {
            let read = format!("{} = {}", self.quote(call, expr.site), value.display(&expr.ty));
            reads.extend((!reads.contains(&read)).then_some(read));
        }
        let up_to = |ends: bool, parts: &[Expr]| {
            parts
                .iter()
                .position(|part| self.evaluates_to(ends, call, part))
                .map_or(parts.len(), |last| last + 1)
        };
        let inner: Vec<&Expr> = match (&expr.kind, &place) {
            // The index of `.` is not in the source.
            (_, Some(_)) if self.quote(call, expr.site).starts_with('.') => Vec::new(),
            (_, Some(place)) => place.path.iter().filter_map(Projection::index).collect(),
            (ExprKind::And(parts), _) => parts[..up_to(false, parts)].iter().collect(),
            (ExprKind::Or(parts), _) => parts[..up_to(true, parts)].iter().collect(),
            (ExprKind::If(arms, otherwise), _) => {
                let taken = arms.iter().position(|(test, _)| self.evaluates_to(true, call, test));
                let tests =
                    arms[..taken.map_or(arms.len(), |it| it + 1)].iter().map(|(test, _)| test);
                tests.chain([taken.map_or(&**otherwise, |it| &arms[it].1)]).collect()
            }
            _ => expr.operands(),
        };
        inner.into_iter().for_each(|part| self.collect_reads(call, part, reads));
    }
}

/// What a statement evaluates, with an assignment's value before the indices of its place.
fn read_exprs(statement: &Stmt) -> Vec<&Expr> {
    let (_, mut exprs) = statement.operands();
    if let StmtKind::Assign { place, .. } = &statement.kind {
        exprs.extend(place.path.iter().filter_map(Projection::index));
    }
    exprs
}
