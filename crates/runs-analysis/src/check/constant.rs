//! Evaluating at build time: constants, defaults and bounds.

use std::sync::Arc;

use runs_interp::{Effort, call_constant, evaluate_constant};
use runs_ir::{
    Expr, ExprKind, FaultKind, Function, FunctionKind, Local, LocalId, Projection, Site, Source,
    Stmt, StmtKind, Type, Value,
};

use super::Checker;
use super::allowance::{FREE_STEPS, overdrawn};
use super::declaration::Meaning;
use super::expr::Expect;
use super::literal::Literal;
use crate::diagnostic::{Code, Problem, errors_reached};
use crate::hir;
use crate::items::{Item, find};
use crate::link::link;
use crate::notes::{Symbol, Usage};
use crate::shapes::is_integer;

/// How many loop rounds one constant may take, so that none can hang an editor.
const BUDGET: u64 = 1 << 22;
/// And how many operations, with one for each part of a value that they work on.
const STEPS: u64 = 1 << 26;
/// What each Processor that a constant reaches counts against the package.
const STEPS_TO_LINK: u64 = 64;
/// What may be spent on an expression that need not be a constant.
const STEPS_TO_SPARE: u64 = 1 << 16;

/// An untyped constant with more parts than this has its own type inside another constant.
/// Otherwise a few lines that each double the last would fill memory.
const MOST_PARTS_COPIED: u64 = 4096;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Constant {
    /// Its written type and its value. With no written type, what it is where nothing is expected,
    /// which is `None` if a number in it is too large for an `int`.
    pub typed: Option<(Type, Value)>,
    /// The literal that a constant with no written type stands for.
    literal: Option<hir::Expr>,
}

impl<'db> Checker<'db> {
    pub(super) fn declare_constant(
        &mut self,
        ty: Option<&hir::TypeExpr>,
        value: &hir::Initial,
    ) -> Option<Constant> {
        match (ty, value) {
            (Some(ty), _) => {
                let ty = self.resolve_type(ty);
                Some(Constant { typed: Some(self.initial_value(value, &ty)?), literal: None })
            }
            (None, hir::Initial::Value(value)) => self.untyped(value),
            (None, hir::Initial::File { site, .. } | hir::Initial::Reference { site, .. }) => {
                let message = "a constant that is filled from a `source:` needs a type";
                self.report(Problem::new(Code::BadDeclaration, *site, message));
                None
            }
        }
    }

    /// A default or a constant's value. A `T[]` grows to hold it.
    pub(super) fn initial_value(
        &mut self,
        initial: &hir::Initial,
        ty: &Type,
    ) -> Option<(Type, Value)> {
        match initial {
            hir::Initial::Value(value) => {
                let value = self.infer(value, Expect::Into(ty));
                let value = self.coerce_with_room(value, ty);
                Some((value.ty.clone(), self.evaluate(&value)?))
            }
            hir::Initial::File { site, path } => self.read_file(path, ty, *site),
            hir::Initial::Reference { site, text } => self.read_reference(text, ty, *site),
        }
    }

    /// A use of a constant.
    pub(super) fn constant(&mut self, item: Item<'db>, site: Site, expect: Expect<'_>) -> Expr {
        let Meaning::Constant(constant) = self.meaning_of(item, site) else {
            return self.unknown(site);
        };
        let own = constant.typed.as_ref();
        let own = own.filter(|(ty, _)| {
            constant.literal.is_none() || expect.hint().is_none_or(|hint| hint == ty)
        });
        match (own, &constant.literal) {
            (Some((ty, value)), _) => {
                Expr { site, ty: ty.clone(), kind: ExprKind::Constant(value.clone()) }
            }
            (None, Some(literal)) => {
                let value = self.infer(&moved_to(site, literal), expect);
                self.note(site, Usage::Read, || Symbol::Item(item.name(self.db)));
                constant.typed.iter().for_each(|(own, _)| self.tie_shapes(own, &value.ty));
                value
            }
            (None, None) => self.unknown(site),
        }
    }

    /// The literal that a name stands for, if it is a constant with no written type.
    pub(super) fn untyped_constant(&mut self, path: &hir::Path) -> Option<&'db hir::Expr> {
        match self.meaning_of(self.constant_named(path)?, path.site) {
            Meaning::Constant(constant) => constant.literal.as_ref(),
            _ => None,
        }
    }

    /// The value of an expression that has no variable or call in it, and does not fault.
    pub(super) fn value_of(&self, expr: &Expr) -> Option<Value> {
        // It may be a branch that is never taken, whose optional is `none` after all.
        let mut is_tested = false;
        expr.walk(&mut |part| {
            is_tested |=
                matches!(&part.kind, ExprKind::Project(_, step) if **step == Projection::Present)
        });
        (self.is_whole(expr) && !is_tested)
            .then(|| evaluate_constant(expr, &Effort::of(STEPS_TO_SPARE))?.ok())?
    }

    pub(super) fn integer_value(&self, expr: &Expr) -> Option<i128> {
        let bits = expr.ty.repr().filter(|repr| repr.is_integer())?.bits()?;
        let Value::Int(raw) = self.value_of(expr)? else { return None };
        Some(bits.units(raw))
    }

    /// The N of `T[N]` or `[x; N]`.
    pub(super) fn constant_length(&mut self, written: &hir::Expr) -> Option<u32> {
        let length = self.infer(written, Expect::Nothing);
        let length = self.require(length, "a length must be an integer", is_integer);
        let kind = ExprKind::Constant(self.evaluate(&length)?);
        let length = self.integer_value(&Expr { kind, ..length })?;
        let (code, complaint) = match u32::try_from(length) {
            Ok(length) => return Some(length),
            Err(_) if length < 0 => (Code::LiteralOutOfRange, "is negative"),
            Err(_) => (Code::LimitExceeded, "is past the limit of 1 GiB for a value"),
        };
        self.report(Problem::new(code, written.site, format!("a length of {length} {complaint}")));
        None
    }

    /// Evaluates an expression that must need no input. If it cannot, the reason has been reported.
    fn evaluate(&mut self, expr: &Expr) -> Option<Value> {
        let (mut variable, mut calls) = (None, Vec::new());
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Local(_) | ExprKind::Capacity(_) => variable = variable.or(Some(part.site)),
            ExprKind::Call(call) => calls.push(call.callee),
            _ => {}
        });
        if let Some(site) = variable {
            let problem =
                Problem::new(Code::NotConstant, site, "this is known only when the game runs");
            self.report(problem.note("a constant is needed here"));
            return None;
        }
        self.db.unwind_if_revision_cancelled();
        let steps = if self.package.is_overdrawn(self.db) { FREE_STEPS } else { STEPS };
        let effort = Effort::of(steps);
        let outcome = match self.is_whole(expr) {
            true if calls.is_empty() => evaluate_constant(expr, &effort),
            true if steps == FREE_STEPS => Some(Err(FaultKind::Budget)),
            true => self.run(expr, &calls, &effort),
            false => None,
        };
        let is_affordable = self.pay(steps - effort.steps_left());
        match outcome {
            Some(Ok(value)) if is_affordable => return Some(value),
            Some(Err(FaultKind::Budget)) if steps == STEPS => {
                let message = format!(
                    "working this out takes more than {BUDGET} loop rounds, or {STEPS} steps"
                );
                self.report(Problem::new(Code::LimitExceeded, expr.site, message));
            }
            Some(Ok(_) | Err(FaultKind::Budget)) => {
                self.report(Problem::new(Code::LimitExceeded, expr.site, overdrawn()));
            }
            Some(Err(fault)) => {
                let message = format!(
                    "working this out at build time ends in the fault `{}`: {fault}",
                    fault.code()
                );
                self.report(Problem::new(Code::ConstantFault, expr.site, message));
            }
            None => self.report.incomplete = true,
        }
        None
    }

    /// Runs an expression that has calls in it, unless something that they reach has an error.
    fn run(
        &mut self,
        expr: &Expr,
        calls: &[usize],
        effort: &Effort,
    ) -> Option<Result<Value, FaultKind>> {
        let names = || calls.iter().map(|&callee| &self.callees[callee].name);
        let is_cyclic = |name| {
            find(self.db, self.package, name).is_none_or(|item| self.shares_cycle_with(item))
        };
        if names().any(is_cyclic) || !errors_reached(self.db, self.package, names()).is_empty() {
            return None;
        }
        // The function's other callees may have errors, so they must not be linked.
        let stand_in = |position| if calls.contains(&position) { position } else { calls[0] };
        let callees =
            (0..self.callees.len()).map(|position| self.callees[stand_in(position)].clone());
        let kind = StmtKind::Assign { place: LocalId(0).into(), value: expr.clone() };
        let function = Function {
            name: self.name.clone(),
            kind: FunctionKind::Expression,
            locals: vec![Local { name: "value".into(), ty: expr.ty.clone() }],
            inputs: Vec::new(),
            outputs: vec![LocalId(0)],
            callees: callees.collect(),
            bindings: Vec::new(),
            body: vec![Stmt { site: expr.site, step: None, kind }],
        };
        match link(self.db, self.package, Arc::new(function), |_| Source::default()) {
            Ok(program) if self.pay(STEPS_TO_LINK * program.functions.len() as u64) => {
                Some(call_constant(&program, BUDGET, effort))
            }
            Ok(_) => {
                self.report(Problem::new(Code::LimitExceeded, expr.site, overdrawn()));
                None
            }
            Err((_, problem)) => {
                self.report(problem.moved_to(expr.site));
                None
            }
        }
    }

    /// Whether no error has left a hole in an expression, or in a type that it works on.
    fn is_whole(&self, expr: &Expr) -> bool {
        let mut is_whole = true;
        if self.report.incomplete {
            expr.walk(&mut |part| is_whole &= part.ty != Type::Unknown && part.ty.depth() == 0);
        }
        is_whole
    }

    fn untyped(&mut self, value: &hir::Expr) -> Option<Constant> {
        let literal = self.as_literal(value)?;
        let (reported, was_incomplete) = (self.report.problems.len(), self.report.incomplete);
        let own = self.infer(&literal, Expect::Nothing);
        let problems = &self.report.problems[reported..];
        if !problems.is_empty()
            && problems.iter().all(|problem| problem.code == Code::LiteralOutOfRange)
        {
            // Where it is used, it may take a type that does hold it.
            self.report.problems.truncate(reported);
            self.report.incomplete = was_incomplete;
            return Some(Constant { typed: None, literal: Some(literal) });
        }
        let typed = Some((own.ty.clone(), self.evaluate(&own)?));
        let has_own_type = matches!(literal.kind, hir::ExprKind::Known(..));
        Some(Constant { typed, literal: (!has_own_type).then_some(literal) })
    }

    /// An expression with everything in it evaluated that is not a literal.
    fn as_literal(&mut self, expr: &hir::Expr) -> Option<hir::Expr> {
        use hir::ExprKind as Hir;
        let kind = match &expr.kind {
            _ if let Some(number) = self.fold(expr) => number.to_hir(),
            Hir::String(_) | Hir::None => expr.kind.clone(),
            Hir::List(elements) => {
                let elements: Vec<_> =
                    elements.iter().map(|element| self.as_literal(element)).collect();
                Hir::List(elements.into_iter().collect::<Option<_>>()?)
            }
            Hir::Repeat(value, count) => {
                Hir::Repeat(Box::new(self.as_literal(value)?), Box::new(self.as_literal(count)?))
            }
            Hir::Record(fields) => {
                let field =
                    |(name, value): &(hir::Ident, _)| Some((name.clone(), self.as_literal(value)?));
                let fields: Vec<_> = fields.iter().map(field).collect();
                Hir::Record(fields.into_iter().collect::<Option<_>>()?)
            }
            Hir::Path(path)
                if let Some(literal) = self.untyped_constant(path)
                    && count_parts(literal) <= MOST_PARTS_COPIED =>
            {
                return Some(moved_to(expr.site, literal));
            }
            _ => {
                let value = self.infer(expr, Expect::Nothing);
                match (self.evaluate(&value)?, value.ty) {
                    (Value::Int(value), Type::INT) => {
                        Literal::Integer { value: value.into(), decimal: true }.to_hir()
                    }
                    (Value::Float(value), _) => Literal::Real { value, fixed: false }.to_hir(),
                    (value, ty) => Hir::Known(ty, value),
                }
            }
        };
        Some(hir::Expr { site: expr.site, kind })
    }
}

fn count_parts(expr: &hir::Expr) -> u64 {
    1 + expr.operands().into_iter().map(count_parts).sum::<u64>()
}

/// A constant's literal, as if all of it were written at one site.
fn moved_to(site: Site, literal: &hir::Expr) -> hir::Expr {
    use hir::ExprKind as Hir;
    let moved = |part| moved_to(site, part);
    let kind = match &literal.kind {
        Hir::List(elements) => Hir::List(elements.iter().map(moved).collect()),
        Hir::Repeat(value, count) => Hir::Repeat(Box::new(moved(value)), Box::new(moved(count))),
        Hir::Record(fields) => Hir::Record(
            fields
                .iter()
                .map(|(name, value)| (hir::Ident { site, ..name.clone() }, moved(value)))
                .collect(),
        ),
        leaf => leaf.clone(),
    };
    hir::Expr { site, kind }
}
