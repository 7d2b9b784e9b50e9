//! Expressions: the bidirectional walk over them, and those that choose or combine conditions.

use runs_value::{Type, Value};

use super::InferenceContext;
use super::coercion::unification_problem;
use super::literal::LiteralKind;
use super::narrowing::Fact;
use super::operand::Operand;
use crate::diagnostic::{Code, Problem};
use crate::hir::{self, ExprId};
use crate::shapes::{is_sized_integer, join};
use crate::stack::ensure_stack;
use crate::tables::ExprResolution;

/// What is known of where a value goes. Literals take their type from it.
#[derive(Debug, Clone, Copy)]
pub(super) enum Expectation<'t> {
    /// It is stored, with whatever type it has.
    None,
    /// It is stored or passed as this type.
    CoerceTo(&'t Type),
    /// It is only inspected, beside a value of this type. No bound is put on it.
    Like(&'t Type),
}

impl<'t> Expectation<'t> {
    /// It is only inspected.
    pub(super) const INSPECTED: Expectation<'static> = Expectation::Like(&Type::Never);

    /// The type that a literal should take.
    pub(super) fn hint(self) -> Option<&'t Type> {
        match self {
            Expectation::CoerceTo(ty) | Expectation::Like(ty) => {
                Some(ty.without_optional()).filter(|ty| **ty != Type::Never)
            }
            Expectation::None => None,
        }
    }
}

impl InferenceContext<'_> {
    pub(super) fn infer(&mut self, expr: &hir::Expr, expect: Expectation<'_>) -> Operand {
        let mut inferred = self.infer_unread(expr, expect);
        if matches!(expr.root().kind, hir::ExprKind::Path(_)) {
            self.check_assigned(&inferred);
            self.track_input_read(&inferred);
        }
        if inferred.ty == Type::INT && expect.hint().is_some_and(is_sized_integer) {
            inferred.integer = self.integer_value(expr, &inferred);
        }
        inferred
    }

    /// Infers an expression of which only a part may be read, such as the `a` of `a.b`.
    pub(super) fn infer_unread(&mut self, expr: &hir::Expr, expect: Expectation<'_>) -> Operand {
        let first_read = self.reads.len();
        let inferred = ensure_stack(|| self.infer_kind(expr, expect));
        self.record_type(expr.site, &inferred.ty);
        Operand { reads: first_read..self.reads.len(), ..inferred }
    }

    pub(super) fn check(&mut self, expr: &hir::Expr, ty: &Type) -> Operand {
        let inferred = self.infer(expr, Expectation::CoerceTo(ty));
        self.coerce(inferred, ty)
    }

    pub(super) fn condition(&mut self, expr: &hir::Expr) -> Operand {
        let inferred = self.infer(expr, Expectation::None);
        self.require(inferred, "a condition must be a `bool`", |ty| *ty == Type::Bool)
    }

    /// Reports the mistakes inside expressions that have nowhere to go.
    pub(super) fn infer_for_errors<'a>(&mut self, exprs: impl IntoIterator<Item = &'a hir::Expr>) {
        for expr in exprs {
            self.infer(expr, Expectation::CoerceTo(&Type::Unknown));
        }
    }

    /// Resolves the names in what is left of a line with a syntax error, and reports nothing.
    pub(super) fn infer_silently(&mut self, pieces: &[hir::Expr]) {
        let reported = self.report.problems.len();
        self.infer_for_errors(pieces);
        self.report.problems.truncate(reported);
    }

    /// Infers expressions that must come to one type. Those with a type of their own go first, and
    /// the literals take it. `infer_one` is given a position in `exprs`.
    pub(super) fn infer_together(
        &mut self,
        exprs: &[&hir::Expr],
        expect: Expectation<'_>,
        mut infer_one: impl FnMut(&mut Self, usize, Expectation<'_>) -> Operand,
    ) -> Vec<Operand> {
        let order = self.inference_order(exprs);
        let has_typed = order.first().is_some_and(|&(kind, _)| kind == LiteralKind::Typed);
        let mut shared: Option<Type> = None;
        let mut inferred = Vec::new();
        for (kind, position) in order {
            let expect = match (&shared, expect) {
                (Some(_), _) if kind == LiteralKind::Typed && expect.hint().is_some() => expect,
                (Some(shared), _) if has_typed || expect.hint().is_none() => match expect {
                    Expectation::Like(_) => Expectation::Like(shared),
                    Expectation::None | Expectation::CoerceTo(_) => {
                        Expectation::CoerceTo(&self.unbounded(shared))
                    }
                },
                _ => expect,
            };
            let value = infer_one(self, position, expect);
            shared = Some(shared.map_or(value.ty.clone(), |ty| join(&ty, &value.ty).unwrap_or(ty)));
            inferred.push((position, value));
        }
        inferred.sort_by_key(|&(position, _)| position);
        inferred.into_iter().map(|(_, value)| value).collect()
    }

    /// The positions of some operands, those that say the most of their type first.
    pub(super) fn inference_order(&mut self, exprs: &[&hir::Expr]) -> Vec<(LiteralKind, usize)> {
        let mut order: Vec<_> = exprs.iter().map(|expr| self.literal_kind(expr)).zip(0..).collect();
        if !order.is_sorted() {
            let literals = order.iter().filter(|(kind, _)| *kind != LiteralKind::Typed);
            literals.for_each(|&(_, position)| self.forget_referenced(exprs[position]));
            order.sort();
        }
        order
    }

    /// Converts values to their least common supertype. `rule` says why they must have one.
    pub(super) fn unify(&mut self, values: Vec<Operand>, rule: &str) -> (Type, Vec<Operand>) {
        let mut ty = Type::Never;
        for value in &values {
            ty = join(&ty, &value.ty).unwrap_or_else(|| {
                self.report(unification_problem((values[0].site(), &ty), value, rule));
                self.error_type()
            });
        }
        let values = values.into_iter().map(|value| self.convert(value, &ty)).collect();
        (ty, values)
    }

    /// A list in one arm does not hold the other arms to its length.
    fn unbounded(&self, ty: &Type) -> Type {
        let list = ty.without_optional().as_list().filter(|list| list.keys.is_none());
        list.map_or_else(|| ty.clone(), |list| self.open_list(list.element.clone()))
    }

    fn infer_kind(&mut self, expr: &hir::Expr, expect: Expectation<'_>) -> Operand {
        use hir::ExprKind as Hir;
        let id = expr.id();
        if let Some(literal) = self.fold_literal(expr) {
            return self.number(&literal, id, expect);
        }
        match &expr.kind {
            Hir::Integer { .. } | Hir::Real { .. } => {
                let message = "this number is too large for a `float`";
                self.fail(id, Problem::new(Code::LiteralOutOfRange, id.site, message))
            }
            Hir::Bool(value) => self.record_constant(id, Type::Bool, Value::Bool(*value)),
            Hir::None => self.record_constant(id, Type::Never.optional(), Value::None),
            Hir::Known(ty, value) => self.record_constant(id, ty.clone(), value.clone()),
            Hir::String(text) => self.string(text, id, expect),
            Hir::Path(path) => self.infer_name(path, id, expect),
            Hir::Element => self.element(id),
            Hir::Field(whole, field) => self.field(whole, field, id),
            Hir::Index(list, index) => self.index(list, index, id),
            Hir::With(base, updates) => self.with(base, updates, id, expect),
            Hir::Call(target, arguments) => self.call(target, arguments, id, expect),
            Hir::MemberCall(member, arguments) => self.qualified_member_call(member, arguments, id),
            Hir::Reference(place) => self.stray_reference(place, id, expect),
            Hir::Comprehension(comprehension) => self.comprehension(comprehension, id, expect),
            Hir::Is { operand, member, .. } => self.member_test(operand, member, id),
            Hir::Coalesce(parts) => self.coalesce(parts, id, expect),
            Hir::Enum(_) => self.error(id),
            Hir::List(elements) => self.list_literal(elements, id, expect),
            Hir::Repeat(value, count) => self.repeat(value, count, id, expect),
            Hir::Record(fields) => self.record_literal(fields, id, expect),
            Hir::Unary(op, operand) => self.unary(*op, operand, id, expect),
            Hir::Cast(operand, ty) => self.cast(operand, ty, id),
            Hir::Binary(..) if let Some(parts) = expr.concatenated() => {
                self.concat(&parts, id, expect)
            }
            Hir::Binary(first, rest) => self.binary(first, rest, id, expect),
            Hir::Compare(op, left, right) => self.compare(*op, left, right, id),
            Hir::And(parts) => self.short_circuit(parts, true, id),
            Hir::Or(parts) => self.short_circuit(parts, false, id),
            Hir::If(arms, otherwise) => self.if_expression(arms, otherwise, id, expect),
            Hir::Error(pieces) => {
                self.infer_silently(pieces);
                self.error(id)
            }
        }
    }

    /// `and` if it `goes_on_if` an operand is true, and `or` if it does so when one is false.
    fn short_circuit(&mut self, parts: &[hir::Expr], goes_on_if: bool, id: ExprId) -> Operand {
        self.assuming(&[], |this| {
            for part in parts {
                this.condition(part);
                this.flow.facts.extend(this.facts_if(part, goes_on_if));
            }
        });
        self.record_expr(id, Type::Bool, ExprResolution::AsWritten)
    }

    /// `a ?? b`. It is optional only if the last operand is.
    fn coalesce(&mut self, parts: &[hir::Expr], id: ExprId, expect: Expectation<'_>) -> Operand {
        let Some((last, optionals)) = parts.split_last() else { return self.error(id) };
        let mut values = Vec::new();
        for optional in optionals {
            let value = self.infer(optional, Expectation::None);
            let value = self.widen(value);
            let rule = "the left side of `??` must be optional";
            let value = self.require(value, rule, |ty| matches!(ty, Type::Optional(_)));
            // Lowering converts what is inside, once it has been found present.
            let inside = ExprId::unrecorded(value.site());
            values.push(Operand::new(inside, value.ty.without_optional().clone()));
        }
        let own = values.iter().find(|it| it.ty != Type::Never).map(|it| self.unbounded(&it.ty));
        values.push(self.infer(last, own.as_ref().map_or(expect, Expectation::CoerceTo)));
        self.tables.has_compound_exprs = true;
        match self.unify(values, "the two sides of `??` must have one type") {
            (Type::Unknown, _) => self.error(id),
            (ty, _) => self.record_expr(id, ty, ExprResolution::AsWritten),
        }
    }

    fn if_expression(
        &mut self,
        arms: &[(hir::Expr, hir::Expr)],
        otherwise: &hir::Expr,
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let (mut known, mut all_false) = (Vec::<Vec<Fact>>::new(), Vec::new());
        for (condition, _) in arms {
            self.assuming(&all_false, |this| this.condition(condition));
            self.forget_written_by(condition, &mut all_false);
            known.push(
                [self.facts_now(), all_false.clone(), self.facts_if(condition, true)].concat(),
            );
            all_false.extend(self.facts_if(condition, false));
        }
        known.push([self.facts_now(), all_false].concat());

        let values: Vec<_> = arms.iter().map(|(_, value)| value).chain([otherwise]).collect();
        let values = self.infer_together(&values, expect, |this, position, expect| {
            this.assuming(&known[position], |this| this.infer(values[position], expect))
        });
        let (ty, _) = self.unify(values, "the arms of an `if` must have one type");
        self.record_expr(id, ty, ExprResolution::AsWritten)
    }
}
