//! Constants, defaults and bounds, whose values come from [`const_eval`](crate::const_eval).
//!
//! A constant with no written type stands for its literal, which takes a type at each use.

use runs_ir::Site;
use runs_value::{Type, Value};

use super::InferenceContext;
use super::asset::is_asset_source;
use super::expr::Expectation;
use super::literal::Literal;
use super::narrowing::{Fact, Predicate};
use super::operand::Operand;
use crate::const_eval::{Evaluator, fold_constant};
use crate::definition::{Constant, ItemType};
use crate::diagnostic::{Code, Problem};
use crate::hir::{self, ExprId};
use crate::items::Item;
use crate::shapes::{integer_of, is_integer, parameter_in};
use crate::symbol::{Symbol, Usage};
use crate::tables::{ExprResolution, Subject};

/// What the constants and data of one body, or of all the headers of one file, may take together.
pub(crate) const MAX_EVALUATION_STEPS: u64 = 1 << 28;
/// So few steps cost no more than the text that asks for them, and are never counted.
const FREE_STEPS: u64 = 256;

/// An untyped constant with more parts than this has its own type inside another constant.
/// Otherwise a few lines that each double the last would fill memory.
const MAX_PARTS_COPIED: u64 = 4096;

impl<'db> InferenceContext<'db> {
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
            hir::Initial::Value(written) if parameter_in(ty).is_some() => {
                Some((ty.clone(), self.generic_default(written, ty)?))
            }
            hir::Initial::File { site, .. } | hir::Initial::Reference { site, .. }
                if parameter_in(ty).is_some() =>
            {
                let message = "a generic port cannot be filled from a `source:`";
                self.report(Problem::new(Code::BadDeclaration, *site, message));
                None
            }
            hir::Initial::Value(written) => {
                let value = self.infer(written, Expectation::CoerceTo(ty));
                Some((self.coerce_growing(value, ty).ty, self.evaluate(written)?))
            }
            hir::Initial::File { site, path, .. } if is_asset_source(path, ty) => {
                self.read_asset(path, ty, *site)
            }
            hir::Initial::File { site, path, legend } => self.read_file(path, legend, ty, *site),
            hir::Initial::Reference { site, text } => self.read_reference(text, ty, *site),
        }
    }

    /// A use of a constant, whose name is at `site`.
    pub(super) fn constant(
        &mut self,
        item: Item<'db>,
        (id, site): (ExprId, Site),
        expect: Expectation<'_>,
    ) -> Operand {
        let ItemType::Constant(constant) = self.item_type_of(item, site) else {
            return self.error(id);
        };
        let own = constant.typed.as_ref();
        let own = own.filter(|(ty, _)| {
            constant.literal.is_none() || expect.hint().is_none_or(|hint| hint == ty)
        });
        match (own, &constant.literal) {
            (Some((ty, value)), _) => self.record_constant(id, ty.clone(), value.clone()),
            (None, Some(literal)) => {
                let literal = literal.expand_at(site, &mut self.synthetic_ids);
                let value = self.infer(&literal, expect);
                self.record_name(site, Usage::Read, || Symbol::Item(item.name(self.db)));
                constant
                    .typed
                    .iter()
                    .for_each(|(own, _)| self.record_field_matches(own, &value.ty));
                self.record_alias(id, value, ExprResolution::Expansion(Box::new(literal)))
            }
            (None, None) => self.error(id),
        }
    }

    /// The literal that a name stands for, if it is a constant with no written type.
    pub(super) fn untyped_constant(&mut self, path: &hir::Path) -> Option<&'db hir::Expr> {
        match self.named_item_type(self.constant_named(path)?, path) {
            ItemType::Constant(constant) => constant.literal.as_ref(),
            _ => None,
        }
    }

    /// The value of `written`, which was inferred as `operand`, if it folds to an integer.
    pub(super) fn integer_value(&self, written: &hir::Expr, operand: &Operand) -> Option<i128> {
        if !is_integer(&operand.ty) || !operand.reads.is_empty() {
            return None;
        }
        integer_of(&fold_constant(&self.tables, self.report.incomplete, written)?, &operand.ty)
    }

    /// The N of `T[N]` or `[x; N]`.
    pub(super) fn constant_length(&mut self, written: &hir::Expr) -> Option<u32> {
        // It is evaluated even if its branch never runs, where a constant may be another member.
        let is_of_constant =
            |it: &mut Fact| matches!(it.predicate, Predicate::IsMember(Subject::Constant(..), _));
        let set_aside: Vec<_> = self.flow.facts.extract_if(.., is_of_constant).collect();
        let length = self.infer(written, Expectation::None);
        self.flow.facts.extend(set_aside);
        let length = self.require(length, "a length must be an integer", is_integer);
        let length = integer_of(&self.evaluate(written)?, &length.ty)?;
        let (code, complaint) = match u32::try_from(length) {
            Ok(length) => return Some(length),
            Err(_) if length < 0 => (Code::LiteralOutOfRange, "is negative"),
            Err(_) => (Code::LimitExceeded, "is past the limit of 1 GiB for a value"),
        };
        self.report(Problem::new(code, written.site, format!("a length of {length} {complaint}")));
        None
    }

    /// Adds to the declaration's cost, and says whether that is still within the limit.
    pub(super) fn charge(&mut self, steps: u64, site: Site) -> bool {
        let was_within = self.report.evaluation_steps <= MAX_EVALUATION_STEPS;
        self.report.evaluation_steps += if steps > FREE_STEPS { steps } else { 0 };
        let is_within = self.report.evaluation_steps <= MAX_EVALUATION_STEPS;
        if was_within && !is_within {
            let message = format!(
                "this declaration's constants and data take more than {MAX_EVALUATION_STEPS} steps in all"
            );
            self.report(Problem::new(Code::LimitExceeded, site, message));
        }
        self.report.incomplete |= !is_within;
        is_within
    }

    /// Evaluates an inferred expression that must need no input. If it cannot, the reason has been
    /// reported.
    pub(super) fn evaluate(&mut self, expr: &hir::Expr) -> Option<Value> {
        self.charge(0, expr.site).then_some(())?;
        let evaluator = Evaluator {
            db: self.db,
            package: self.package,
            item: self.item,
            name: &self.name,
            tables: &self.tables,
            has_errors: self.report.incomplete,
        };
        let (outcome, steps) = evaluator.evaluate(expr);
        let value = outcome.map_err(|error| match error {
            Some(problem) => self.report(*problem),
            None => self.report.incomplete = true,
        });
        let is_within = self.charge(steps, expr.site);
        value.ok().filter(|_| is_within)
    }

    fn untyped(&mut self, value: &hir::Expr) -> Option<Constant> {
        let literal = self.as_literal(value)?;
        let (reported, was_incomplete) = (self.report.problems.len(), self.report.incomplete);
        let own = self.infer(&literal, Expectation::None);
        let problems = &self.report.problems[reported..];
        if !problems.is_empty()
            && problems.iter().all(|problem| problem.code == Code::LiteralOutOfRange)
        {
            // Where it is used, it may take a type that does hold it.
            self.report.problems.truncate(reported);
            self.report.incomplete = was_incomplete;
            return Some(Constant { typed: None, literal: Some(literal) });
        }
        let typed = Some((own.ty, self.evaluate(&literal)?));
        let has_own_type = matches!(literal.kind, hir::ExprKind::Known(..));
        Some(Constant { typed, literal: (!has_own_type).then_some(literal) })
    }

    /// An expression with everything in it evaluated that is not a literal.
    fn as_literal(&mut self, expr: &hir::Expr) -> Option<hir::Expr> {
        use hir::ExprKind as Hir;
        let kind = match &expr.kind {
            _ if let Some(number) = self.fold_literal(expr) => number.to_hir(),
            Hir::String(_) | Hir::None => expr.kind.clone(),
            Hir::List(elements) => {
                let elements: Vec<_> =
                    elements.iter().map(|element| self.as_literal(element)).collect();
                Hir::List(elements.into_iter().collect::<Option<_>>()?)
            }
            Hir::Repeat(value, count) => {
                let count = match self.enum_operand(count) {
                    Some(keys) => hir::Expr::new(count.site, Hir::Enum(keys)),
                    None => self.as_literal(count)?,
                };
                Hir::Repeat(Box::new(self.as_literal(value)?), Box::new(count))
            }
            Hir::Record(fields) => {
                let field =
                    |(name, value): &(hir::Ident, _)| Some((name.clone(), self.as_literal(value)?));
                let fields: Vec<_> = fields.iter().map(field).collect();
                Hir::Record(fields.into_iter().collect::<Option<_>>()?)
            }
            Hir::Path(path)
                if let Some(literal) = self.untyped_constant(path)
                    && count_parts(literal) <= MAX_PARTS_COPIED =>
            {
                return Some(literal.expand_at(expr.site, &mut self.synthetic_ids));
            }
            _ => {
                let value = self.infer(expr, Expectation::None);
                match (self.evaluate(expr)?, value.ty) {
                    (Value::Int(value), Type::INT) => {
                        Literal::Integer { value: value.into(), decimal: true }.to_hir()
                    }
                    (Value::Float(value), _) => Literal::Real { value, fixed: false }.to_hir(),
                    (value, ty) => Hir::Known(ty, value),
                }
            }
        };
        Some(hir::Expr::new(expr.site, kind))
    }
}

fn count_parts(expr: &hir::Expr) -> u64 {
    1 + expr.operands().into_iter().map(count_parts).sum::<u64>()
}
