//! Blaming a whole literal for the errors that it causes elsewhere.
//!
//! In `let eye = { x = f, y = 6 }` the `6` is an `int`, which is right for a count and wrong for a
//! vector. Only the uses can tell. So a body with errors is inferred again with such a literal as
//! the other kind of number, and if that mends any, the literal gets the one error in their place.

use runs_ir::Site;
use runs_value::{Field, Type};
use rustc_hash::FxHashMap;

use super::InferenceContext;
use super::expr::Expectation;
use super::literal::Literal;
use super::operand::Operand;
use crate::diagnostic::{Code, FixKind, Problem};
use crate::hir;
use crate::shapes::is_integer;

/// Each costs another inference of the body.
const MAX_RECORDS_TRIED: usize = 8;

/// A record literal that would be a vector of `ty`, but for these whole literals.
pub(super) struct MixedRecord {
    ty: Type,
    literals: Vec<Site>,
}

/// `infer` is given the literals to retype.
pub(super) fn with_fewest_errors<'db>(
    infer: impl Fn(FxHashMap<Site, Type>) -> InferenceContext<'db>,
) -> InferenceContext<'db> {
    let mut best = infer(FxHashMap::default());
    for record in std::mem::take(&mut best.mixed_records).into_iter().take(MAX_RECORDS_TRIED) {
        if best.mismatch_count() == 0 {
            break;
        }
        let mut retyped = best.fixpoint.retyped_literals.clone();
        retyped.extend(record.literals.iter().map(|&site| (site, record.ty.clone())));
        let other = infer(retyped);
        if other.mismatch_count() < best.mismatch_count() {
            best = other;
        }
    }
    best
}

impl InferenceContext<'_> {
    /// Infers a field of a record literal for which no type is expected.
    pub(super) fn infer_unhinted_field(&mut self, value: &hir::Expr) -> Operand {
        let retyped = self.fixpoint.retyped_literals.get(&value.site).cloned();
        let Some((ty, literal)) = retyped.and_then(|ty| Some((ty, self.fold_literal(value)?)))
        else {
            return self.infer(value, Expectation::None);
        };
        let message = format!("this is `int`, but the record is used as a vector of `{ty}`");
        let unsigned =
            if let hir::ExprKind::Unary(_, operand) = &value.kind { operand } else { value };
        let is_plain = matches!(unsigned.kind, hir::ExprKind::Integer { .. });
        let problem = Problem::new(Code::TypeMismatch, value.site, message)
            .note("with no type on the record, a whole literal in it is an `int`");
        self.report(match is_plain && ty == Type::FLOAT {
            true => problem.suggest(Some(format!("{literal}.0"))),
            false => problem
                .help(format!("convert it with `as {ty}`"))
                .fix_kind(FixKind::Cast { to: ty.clone(), is_related: false }),
        });
        self.infer(value, Expectation::CoerceTo(&ty))
    }

    /// Remembers a record literal with these fields, if only whole literals keep it from being a
    /// vector.
    pub(super) fn note_mixed_record(&mut self, written: &[(hir::Ident, hir::Expr)], own: &[Field]) {
        let mut types = own.iter().map(|field| &field.ty);
        let Some(ty) = types.find(|ty| ty.repr().is_some() && !is_integer(ty)) else { return };
        let others = written.iter().zip(own).filter(|(_, field)| field.ty != *ty);
        let literals: Option<Vec<_>> = others
            .map(|((_, value), _)| {
                matches!(self.fold_literal(value), Some(Literal::Integer { .. }))
                    .then_some(value.site)
            })
            .collect();
        let literals = literals.filter(|sites| !sites.is_empty());
        self.mixed_records
            .extend(literals.map(|literals| MixedRecord { ty: ty.clone(), literals }));
    }

    /// The errors of type and shape, besides those of the retyped literals themselves.
    fn mismatch_count(&self) -> usize {
        let is_counted = |problem: &&Problem| {
            matches!(problem.code, Code::TypeMismatch | Code::ShapeMismatch)
                && !self.fixpoint.retyped_literals.contains_key(&problem.site)
        };
        self.report.problems.iter().filter(is_counted).count()
    }
}
