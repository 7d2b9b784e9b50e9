//! Expressions that need statements, and keeping the order of evaluation around them.
//!
//! The IR's expressions are pure and have no loops. So a call with `&`, a comprehension and some
//! `??`s are emitted as statements before the one that they are in, and leave a temporary behind.
//! This is A-normal form, applied only where it is needed: the operands before such an expression
//! are evaluated into temporaries first, and a choice that has one becomes an `if` statement.
//!
//! ```text
//! x = gold + spend(&gold, 3)   →   t0 = gold;  (gold, t1) = spend(gold, 3);  x = t0 + t1
//! ```

use runs_ir::{self as ir, Arm, Block, Expr, ExprKind, LocalId, Site, StmtKind};
use runs_value::{Type, Value};

use super::FunctionBuilder;
use super::defaults::default_of;
use super::expr::path;
use super::nodes::{constant, not, position_of, wrap};
use crate::access_path::{AccessPath, Projection, VariableId};
use crate::hir;
use crate::shapes::is_integer;
use crate::stack::ensure_stack;
use crate::tables::ExprResolution;

/// A condition and the value that it chooses, each after its statements.
type Choice = ((Block, Expr), (Block, Expr));

impl FunctionBuilder<'_> {
    /// Whether lowering an expression emits statements.
    pub(super) fn needs_statements(&self, expr: &hir::Expr) -> bool {
        if !self.tables.has_compound_exprs || self.evaluated.contains_key(&expr.id()) {
            return false;
        }
        let is_compound = match (&expr.kind, self.tables.resolution(expr.id())) {
            (hir::ExprKind::Comprehension(_), _) | (_, Some(ExprResolution::UpdatingCall(_))) => {
                true
            }
            (hir::ExprKind::Coalesce(parts), _) => !parts.iter().rev().skip(1).all(is_plain_read),
            _ => false,
        };
        is_compound
            || self.shown_operands.iter().any(|&(shown, _)| shown == expr.id())
            || ensure_stack(|| expr.operands().into_iter().any(|it| self.needs_statements(it)))
    }

    /// Operands that are all evaluated, from left to right.
    pub(super) fn exprs<'h>(
        &mut self,
        exprs: impl IntoIterator<Item = &'h hir::Expr>,
    ) -> Vec<Expr> {
        self.operands_passing(&Vec::from_iter(exprs), |_| None)
    }

    pub(super) fn pair(&mut self, first: &hir::Expr, second: &hir::Expr) -> [Box<Expr>; 2] {
        let pair: [Expr; 2] = self.exprs([first, second]).try_into().expect("there are two");
        pair.map(Box::new)
    }

    /// As [`FunctionBuilder::exprs`], where `written_back` gives the place that an output goes back
    /// to from the argument at a position. That place is fixed as its argument is read.
    pub(super) fn operands_passing<'p>(
        &mut self,
        operands: &[&hir::Expr],
        written_back: impl Fn(usize) -> Option<&'p AccessPath>,
    ) -> Vec<Expr> {
        let Some(last) = operands.iter().rposition(|it| self.needs_statements(it)) else {
            return operands.iter().map(|operand| self.expr(operand)).collect();
        };
        let tables = self.tables;
        let written: Vec<_> = operands.iter().flat_map(|it| tables.places_written_by(it)).collect();
        let lower = |(position, operand): (usize, &&hir::Expr)| {
            let operand = operand.without_reference();
            if let Some(place) = written_back(position).filter(|_| position <= last) {
                self.fix_place(place, operand);
            }
            let value = self.expr(operand);
            let read = tables.expr(operand.id()).and_then(|info| info.place.as_ref());
            let is_unchanged = |read| written.iter().all(|(place, _)| !place.may_alias(read));
            if position >= last || is_trivial(&value) && read.is_some_and(is_unchanged) {
                return value;
            }
            self.evaluate_now(value)
        };
        operands.iter().enumerate().map(lower).collect()
    }

    /// A value that no later statement can change, and whose fault comes before theirs.
    pub(super) fn evaluate_now(&mut self, value: Expr) -> Expr {
        match value.kind {
            ExprKind::Constant(_) => value,
            _ => self.spill(value),
        }
    }

    /// Evaluates and checks the indices of the place that `written` names. Whatever lowers them
    /// afterwards gets those values.
    pub(super) fn fix_place(&mut self, place: &AccessPath, written: &hir::Expr) {
        if !written.is_in_element() {
            let local = self.local(place.variable);
            self.resolve_now(local, &place.steps, &written.indices());
        }
    }

    /// The same, for some steps into a local, whose indices are these.
    pub(super) fn resolve_now(
        &mut self,
        local: LocalId,
        steps: &[Projection],
        indices: &[(Site, &hir::Expr)],
    ) -> ir::Place {
        let ends = (1..=steps.len()).filter(|end| matches!(steps[end - 1], Projection::Index(_)));
        let mut lowered = Vec::new();
        for (&(site, written), end) in indices.iter().zip(ends) {
            let value = self.expr(written);
            let value = self.evaluate_now(value);
            self.evaluated.insert(written.id(), value.clone());
            lowered.push(ir::Projection::Index { index: position_of(value), site });
            let place = ir::Place { local, path: path(&steps[..end], lowered.clone()) };
            self.emit(site, None, StmtKind::CheckIndices(place));
        }
        ir::Place { local, path: path(steps, lowered) }
    }

    /// `remaining` are the variables that take the outputs which are not written back.
    pub(super) fn updating_call(
        &mut self,
        site: Site,
        arguments: &[hir::Expr],
        remaining: &[VariableId],
    ) -> ExprKind {
        self.call(site, None, Some(arguments), &[]);
        let locals: Vec<_> = remaining.iter().map(|&variable| self.local(variable)).collect();
        match locals[..] {
            [only] => ExprKind::Local(only),
            _ => {
                ExprKind::Record(locals.iter().map(|&it| self.read(it, site)).enumerate().collect())
            }
        }
    }

    /// `or` if an operand that is true `decides` it, and `and` if one that is false does.
    pub(super) fn short_circuit(
        &mut self,
        parts: &[hir::Expr],
        decides: bool,
        site: Site,
    ) -> ExprKind {
        let (last, earlier) = parts.split_last().expect("a chain has operands");
        if !parts[1..].iter().any(|part| self.needs_statements(part)) {
            let join = if decides { ExprKind::Or } else { ExprKind::And };
            return join(parts.iter().map(|part| self.expr(part)).collect());
        }
        let choice = |part| {
            let test =
                self.with_prelude(|it| if decides { it.expr(part) } else { not(it.expr(part)) });
            (test, (Block::new(), constant(site, Type::Bool, Value::Bool(decides))))
        };
        let choices = earlier.iter().map(choice).collect();
        self.choose(choices, last, site, &Type::Bool)
    }

    /// `whole` is the `if` itself.
    pub(super) fn if_expression(
        &mut self,
        whole: &hir::Expr,
        arms: &[(hir::Expr, hir::Expr)],
        otherwise: &hir::Expr,
        ty: &Type,
    ) -> ExprKind {
        let choice = |(test, value): &(hir::Expr, hir::Expr)| {
            (self.with_prelude(|it| it.expr(test)), self.with_prelude(|it| it.expr(value)))
        };
        let choices = arms.iter().map(choice).collect();
        self.choose(choices, otherwise, whole.site, ty)
    }

    pub(super) fn coalesce(&mut self, parts: &[hir::Expr], site: Site, ty: &Type) -> ExprKind {
        let (last, optionals) = parts.split_last().expect("a chain has operands");
        let choice = |written: &hir::Expr| {
            let (prelude, optional) = self.with_prelude(|this| match this.expr(written) {
                read if is_plain_read(written) => read,
                value => this.spill(value),
            });
            let inner = optional.ty.without_optional().clone();
            let test = wrap(ExprKind::IsPresent, optional.clone(), Type::Bool);
            let present = |whole| ExprKind::Project(whole, Box::new(ir::Projection::Present));
            let value = match inner {
                // It is always `none`, so this arm is never taken.
                Type::Never => default_of(ty, site),
                inner => converted(wrap(present, optional, inner), ty),
            };
            ((prelude, test), (Block::new(), value))
        };
        let choices = optionals.iter().map(choice).collect();
        self.choose(choices, last, site, ty)
    }

    /// The value of the first choice whose condition holds. It is an expression if it can be.
    fn choose(
        &mut self,
        choices: Vec<Choice>,
        otherwise: &hir::Expr,
        site: Site,
        ty: &Type,
    ) -> ExprKind {
        let otherwise = self.with_prelude(|this| this.expr(otherwise));
        let is_pure = |((test, _), (value, _)): &Choice| test.is_empty() && value.is_empty();
        if choices.iter().all(is_pure) && otherwise.0.is_empty() {
            let arms = choices.into_iter().map(|((_, test), (_, value))| (test, value));
            return ExprKind::If(arms.collect(), Box::new(otherwise.1));
        }
        let result = self.temporary(ty.clone());
        let storing = |(mut block, value): (Block, Expr)| {
            let kind = StmtKind::Assign { place: result.into(), value };
            block.push(ir::Stmt { site, step: None, kind });
            block
        };
        let arm = |((prelude, condition), value): Choice| Arm {
            site: condition.site,
            step: None,
            prelude,
            condition,
            body: storing(value),
        };
        let arms = choices.into_iter().map(arm).collect();
        self.emit(site, None, StmtKind::If { arms, otherwise: storing(otherwise) });
        ExprKind::Local(result)
    }
}

/// Whether evaluating it can neither fault nor take time.
pub(super) fn is_trivial(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Local(_) => true,
        ExprKind::Project(whole, step) => step.index().is_none() && is_trivial(whole),
        _ => false,
    }
}

/// Whether it is cheap, and means the same, to evaluate it twice.
fn is_plain_read(expr: &hir::Expr) -> bool {
    match &expr.kind {
        hir::ExprKind::Path(_) | hir::ExprKind::Element | hir::ExprKind::Integer { .. } => true,
        hir::ExprKind::Field(whole, _) => is_plain_read(whole),
        hir::ExprKind::Index(list, index) => is_plain_read(list) && is_plain_read(index),
        _ => false,
    }
}

/// The implicit conversion that inference found to exist.
fn converted(mut value: Expr, to: &Type) -> Expr {
    let target = to.without_optional();
    if value.ty != *target && is_integer(&value.ty) && is_integer(target) {
        value = wrap(ExprKind::Cast, value, target.clone());
    }
    if value.ty == *to { value } else { wrap(ExprKind::Convert, value, to.clone()) }
}
