//! Explains a guard or a statement by the values that it reads, following short-circuit evaluation.

use runs_ir::{Arm, Block, Expr, ExprKind, Projection, Site, StepKind, Stmt, StmtKind, UnaryOp};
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
        let mut reads = Vec::new();
        if let Some(step_info) = self.code.step_at(call.function, call.site)
            && !call.locals.is_empty()
        {
            let statements = self.statements_of_step(call, step_info.site);
            self.run_for_reads(&mut call.clone(), &statements, true, &mut reads);
        }
        reads.join(", ")
    }

    /// The analyzer may have split a step into several statements, as for `&` or a comprehension.
    fn statements_of_step(&self, call: &CallSnapshot, site: Site) -> Block {
        let is_part = |it: &&Stmt| {
            it.step.is_none()
                && self.code.step_at(call.function, it.site).is_some_and(|it| it.site == site)
        };
        let mut pending = vec![&self.function_of(call).body];
        while let Some(block) = pending.pop() {
            for (position, statement) in block.iter().enumerate() {
                if statement.step.is_some() && statement.site == site {
                    let rest = block[position + 1..].iter().take_while(is_part);
                    return [statement].into_iter().chain(rest).cloned().collect();
                } else if let StmtKind::If { arms, .. } = &statement.kind
                    && let Some(arm) = arms.iter().find(|it| it.step.is_some() && it.site == site)
                {
                    let kind = StmtKind::Require(arm.condition.clone());
                    return [arm.prelude.clone(), vec![Stmt { site, step: None, kind }]].concat();
                }
                pending.extend(statement.blocks());
            }
        }
        Vec::new()
    }

    /// Runs statements on a copy of a call, and collects what each reads as it is reached. It gives
    /// up at a fault or at another step.
    fn run_for_reads(
        &self,
        call: &mut CallSnapshot,
        block: &[Stmt],
        ends_step: bool,
        reads: &mut Vec<String>,
    ) -> Option<()> {
        for (position, statement) in block.iter().enumerate() {
            let mut has_steps = false;
            for inner in statement.blocks().into_iter().flatten() {
                inner.walk(&mut |inner| has_steps |= inner.step.is_some());
            }
            if has_steps {
                return None;
            } else if let StmtKind::If { arms, otherwise } = &statement.kind {
                let mut taken = otherwise;
                for arm in arms {
                    self.run_for_reads(call, &arm.prelude, false, reads)?;
                    self.collect_reads(call, &arm.condition, reads);
                    if self.value_of(call, &arm.condition)? == Value::Bool(true) {
                        taken = &arm.body;
                        break;
                    }
                }
                self.run_for_reads(call, taken, false, reads)?;
                continue;
            }
            let read = self.read_exprs(call, statement);
            read.into_iter().for_each(|it| self.collect_reads(call, it, reads));
            if !ends_step || position + 1 < block.len() {
                let (locals, alone) = (call.locals.clone(), vec![statement.clone()]);
                call.locals = self.code.interpreter.execute(call.function, locals, &alone)?;
            }
        }
        Some(())
    }

    /// What a statement evaluates, with an assignment's value before the indices of its place.
    fn read_exprs<'a>(&self, call: &CallSnapshot, statement: &'a Stmt) -> Vec<&'a Expr> {
        let StmtKind::Assign { place, value } = &statement.kind else {
            return statement.operands().1;
        };
        let function = self.function_of(call);
        // A call or a temporary that is the whole value would only repeat what was written.
        let mut exprs = match value.kind {
            ExprKind::Call(_) => value.operands(),
            ExprKind::Local(id) if function.local(id).name != self.quote(call, value.site) => {
                vec![]
            }
            _ => vec![value],
        };
        let mut whole = &function.local(place.local).ty;
        for projection in &place.path {
            exprs.extend(shown_index(whole, projection));
            whole = projection.part_of(whole);
        }
        exprs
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
        let (mut call, mut reads) = (call.clone(), Vec::new());
        // If the prelude faults, nothing is known of what the condition would read.
        if self.run_for_reads(&mut call, prelude, false, &mut reads).is_none() {
            call.locals.fill(None);
        }
        let call = &call;
        let (text, value) = (self.quote(call, condition.site), self.value_of(call, condition));
        let deciding_operand = self.deciding_operand(call, condition);
        // The prelude may have worked out the whole condition.
        if prelude.is_empty() || !matches!(condition.kind, ExprKind::Local(_)) {
            self.collect_reads(call, deciding_operand, &mut reads);
        }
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
        let is_named = match &expr.kind {
            ExprKind::Constant(value) => {
                matches!(value, Value::Int(_) | Value::Float(_) | Value::Float32(_))
                    && self.quote(call, expr.site).starts_with(char::is_alphabetic)
            }
            kind => matches!(kind, ExprKind::Local(_) | ExprKind::Project(..) | ExprKind::Call(_)),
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
        let inner: Vec<&Expr> = match &expr.kind {
            // The index of `.` is not in the source.
            ExprKind::Project(..) if self.quote(call, expr.site).starts_with('.') => Vec::new(),
            ExprKind::Project(..) => operands_of_path(expr),
            ExprKind::And(parts) => parts[..up_to(false, parts)].iter().collect(),
            ExprKind::Or(parts) => parts[..up_to(true, parts)].iter().collect(),
            ExprKind::If(arms, otherwise) => {
                let taken = arms.iter().position(|(test, _)| self.evaluates_to(true, call, test));
                let tests =
                    arms[..taken.map_or(arms.len(), |it| it + 1)].iter().map(|(test, _)| test);
                tests.chain([taken.map_or(&**otherwise, |it| &arms[it].1)]).collect()
            }
            _ => expr.operands(),
        };
        // A constant with no source of its own is such as the member's position in an `is`.
        let is_made_up =
            |it: &Expr| it.site == expr.site && matches!(it.kind, ExprKind::Constant(_));
        let written = inner.into_iter().filter(|it| !is_made_up(it));
        written.for_each(|part| self.collect_reads(call, part, reads));
    }
}

/// The indices of a chain of fields and indices, after what it starts from if that is no variable.
fn operands_of_path(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Project(whole, projection) => {
            let mut operands = operands_of_path(whole);
            operands.extend(shown_index(&whole.ty, projection));
            operands
        }
        ExprKind::Local(_) => Vec::new(),
        _ => vec![expr],
    }
}

/// A member that indexes a table has become its position, which is not worth showing.
fn shown_index<'a>(whole: &Type, projection: &'a Projection) -> Option<&'a Expr> {
    let is_table = whole.as_list().is_some_and(|list| list.keys.is_some());
    projection.index().filter(|index| !(is_table && matches!(index.kind, ExprKind::Constant(_))))
}
