//! Expressions: the walk over them, and those that choose or combine conditions.

use runs_ir::{Expr, ExprKind, Site, Type, UnaryOp, Value};

use super::Checker;
use super::flow::Fact;
use super::literal::Firmness;
use crate::hir;
use crate::shapes::join;

/// What is known of where a value goes. Literals take their type from it.
#[derive(Debug, Clone, Copy)]
pub(super) enum Expect<'t> {
    /// It is kept, with whatever type it has.
    Nothing,
    /// It is stored or passed as this type.
    Into(&'t Type),
    /// It is only looked at, beside a value of this type. No bound is put on it.
    Beside(&'t Type),
}

impl<'t> Expect<'t> {
    /// It is only looked at.
    pub(super) const GLANCE: Expect<'static> = Expect::Beside(&Type::Never);

    /// The type that a literal should take.
    pub(super) fn hint(self) -> Option<&'t Type> {
        match self {
            Expect::Into(ty) | Expect::Beside(ty) => {
                Some(ty.without_optional()).filter(|ty| **ty != Type::Never)
            }
            Expect::Nothing => None,
        }
    }
}

impl Checker<'_> {
    pub(super) fn infer(&mut self, expr: &hir::Expr, expect: Expect<'_>) -> Expr {
        let inferred = self.infer_unread(expr, expect);
        if matches!(expr.root().kind, hir::ExprKind::Path(_)) {
            self.check_read(&inferred);
            self.note_input_read(&inferred);
        }
        inferred
    }

    /// Infers an expression of which only a part may be read, such as the `a` of `a.b`.
    pub(super) fn infer_unread(&mut self, expr: &hir::Expr, expect: Expect<'_>) -> Expr {
        let inferred = stacker::maybe_grow(128 << 10, 4 << 20, || self.infer_kind(expr, expect));
        self.note_type(expr.site, &inferred.ty);
        inferred
    }

    pub(super) fn check(&mut self, expr: &hir::Expr, ty: &Type) -> Expr {
        let inferred = self.infer(expr, Expect::Into(ty));
        self.coerce(inferred, ty)
    }

    pub(super) fn condition(&mut self, expr: &hir::Expr) -> Expr {
        let inferred = self.infer(expr, Expect::Nothing);
        self.require(inferred, "a condition must be a `bool`", |ty| *ty == Type::Bool)
    }

    /// Reports the mistakes inside expressions that have nowhere to go.
    pub(super) fn infer_for_errors<'a>(&mut self, exprs: impl IntoIterator<Item = &'a hir::Expr>) {
        for expr in exprs {
            self.infer(expr, Expect::Into(&Type::Unknown));
        }
    }

    /// Infers expressions that must come to one type. Those with a type of their own go first, and
    /// the literals take it. `infer_one` is given a position in `exprs`.
    pub(super) fn infer_alike(
        &mut self,
        exprs: &[&hir::Expr],
        expect: Expect<'_>,
        mut infer_one: impl FnMut(&mut Self, usize, Expect<'_>) -> Expr,
    ) -> Vec<Expr> {
        let mut order: Vec<_> = exprs.iter().map(|expr| self.firmness(expr)).zip(0..).collect();
        order.sort();
        let has_firm = order.first().is_some_and(|&(firmness, _)| firmness == Firmness::Firm);
        let mut shared: Option<Type> = None;
        let mut inferred = Vec::new();
        for (firmness, position) in order {
            let expect = match (&shared, expect) {
                (Some(_), _) if firmness == Firmness::Firm && expect.hint().is_some() => expect,
                (Some(shared), _) if has_firm || expect.hint().is_none() => match expect {
                    Expect::Beside(_) => Expect::Beside(shared),
                    Expect::Nothing | Expect::Into(_) => Expect::Into(&self.unbounded(shared)),
                },
                _ => expect,
            };
            let expr = infer_one(self, position, expect);
            shared = Some(shared.map_or(expr.ty.clone(), |ty| join(&ty, &expr.ty).unwrap_or(ty)));
            inferred.push((position, expr));
        }
        inferred.sort_by_key(|&(position, _)| position);
        inferred.into_iter().map(|(_, expr)| expr).collect()
    }

    /// Converts values to the one type that they share. `rule` says why they must share one.
    pub(super) fn unify(&mut self, values: Vec<Expr>, rule: &str) -> (Type, Vec<Expr>) {
        let mut ty = Type::Never;
        for value in &values {
            ty = join(&ty, &value.ty).unwrap_or_else(|| {
                let problem = self.disagreement((values[0].site, &ty), value, rule);
                self.fail(problem).ty
            });
        }
        let values = values.into_iter().map(|value| self.convert(value, &ty)).collect();
        (ty, values)
    }

    /// A list in one arm does not hold the other arms to its length.
    fn unbounded(&self, ty: &Type) -> Type {
        let list = ty.without_optional().as_list();
        list.map_or_else(|| ty.clone(), |list| self.open_list(list.element.clone()))
    }

    fn infer_kind(&mut self, expr: &hir::Expr, expect: Expect<'_>) -> Expr {
        use hir::ExprKind as Hir;
        let site = expr.site;
        if let Some(literal) = self.fold(expr) {
            return self.number(&literal, site, expect);
        }
        let constant = |ty, value| Expr { site, ty, kind: ExprKind::Constant(value) };
        match &expr.kind {
            Hir::Integer { .. } | Hir::Real { .. } => self.report_endless_literal(site),
            Hir::Bool(value) => constant(Type::Bool, Value::Bool(*value)),
            Hir::None => constant(Type::Never.optional(), Value::None),
            Hir::Known(ty, value) => constant(ty.clone(), value.clone()),
            Hir::String(text) => self.string(text, site, expect),
            Hir::Path(path) => Expr { site, ..self.infer_name(path, expect) },
            Hir::Element => self.element(site),
            Hir::Field(whole, field) => self.field(whole, field, site),
            Hir::Index(list, index) => self.index(list, index, site),
            Hir::With(base, updates) => self.with(base, updates, site, expect),
            Hir::Call(target, arguments) => self.call(target, arguments, site, expect),
            Hir::List(elements) => self.list(elements, site, expect),
            Hir::Repeat(value, count) => self.repeat(value, count, site, expect),
            Hir::Record(fields) => self.record(fields, site, expect),
            Hir::Unary(op, operand) => self.unary(*op, operand, site, expect),
            Hir::Cast(operand, ty) => self.cast(operand, ty, site),
            Hir::Binary(first, rest) => self.binary(first, rest, site, expect),
            Hir::Compare(op, left, right) => self.compare(*op, left, right, site),
            Hir::And(parts) => self.short_circuit(parts, true, site),
            Hir::Or(parts) => self.short_circuit(parts, false, site),
            Hir::If(arms, otherwise) => self.inline_if(arms, otherwise, site, expect),
            Hir::Error(pieces) => {
                self.salvage(pieces);
                self.unknown(site)
            }
        }
    }

    /// `and` if it `goes_on_if` an operand is true, and `or` if it does so when one is false.
    fn short_circuit(&mut self, parts: &[hir::Expr], goes_on_if: bool, site: Site) -> Expr {
        let parts = self.assuming(&[], |this| {
            let operand = |part| {
                let part = this.condition(part);
                this.flow.facts.extend(this.facts_if(&part, goes_on_if));
                part
            };
            parts.iter().map(operand).collect()
        });
        let kind = if goes_on_if { ExprKind::And(parts) } else { ExprKind::Or(parts) };
        Expr { site, ty: Type::Bool, kind }
    }

    fn inline_if(
        &mut self,
        arms: &[(hir::Expr, hir::Expr)],
        otherwise: &hir::Expr,
        site: Site,
        expect: Expect<'_>,
    ) -> Expr {
        let (mut conditions, mut known) = (Vec::new(), Vec::<Vec<Fact>>::new());
        let mut all_false = Vec::new();
        for (condition, _) in arms {
            let condition = self.assuming(&all_false, |this| this.condition(condition));
            known.push([all_false.clone(), self.facts_if(&condition, true)].concat());
            all_false.extend(self.facts_if(&condition, false));
            conditions.push(condition);
        }
        known.push(all_false);

        let values: Vec<_> = arms.iter().map(|(_, value)| value).chain([otherwise]).collect();
        let values = self.infer_alike(&values, expect, |this, position, expect| {
            this.assuming(&known[position], |this| this.infer(values[position], expect))
        });
        let (ty, mut values) = self.unify(values, "the arms of an `if` must have one type");
        let otherwise = Box::new(values.remove(arms.len()));
        Expr {
            site,
            ty,
            kind: ExprKind::If(conditions.into_iter().zip(values).collect(), otherwise),
        }
    }
}

pub(super) fn not(operand: Expr) -> Expr {
    Expr {
        site: operand.site,
        ty: Type::Bool,
        kind: ExprKind::Unary(UnaryOp::Not, Box::new(operand)),
    }
}
