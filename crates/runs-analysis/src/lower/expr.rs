//! Lowers expressions and places, with each coercion spelt out.

use runs_ir::{self as ir, CompareOp, Expr, ExprKind, Site};
use runs_value::{Bound, Type, Value};

use super::FunctionBuilder;
use super::defaults::default_of;
use super::nodes::{constant, hole, is_position, not, position_of};
use crate::access_path::{AccessPath, Projection};
use crate::definition::BuiltInKind;
use crate::hir::{self, ExprId};
use crate::stack::ensure_stack;
use crate::tables::{Coercion, ExprInfo, ExprResolution};

impl FunctionBuilder<'_> {
    pub(super) fn expr(&mut self, expr: &hir::Expr) -> Expr {
        let expr = expr.without_reference();
        if let Some(read) = self.evaluated.get(&expr.id()) {
            return read.clone();
        }
        let Some(info) = self.tables.expr(expr.id()) else { return hole(expr.site) };
        let value = apply_coercions(ensure_stack(|| self.uncoerced(expr, info)), info);
        self.keep_if_shown(expr.id(), value)
    }

    /// An expression that has no operands, and so needs no HIR.
    pub(super) fn leaf(&mut self, id: ExprId) -> Expr {
        let Some(info) = self.tables.expr(id) else { return hole(id.site) };
        apply_coercions(self.uncoerced_leaf(id.site, info).unwrap_or_else(|| hole(id.site)), info)
    }

    /// `written` is the expression that names the place, unless that is a whole variable.
    pub(super) fn place(&mut self, place: &AccessPath, written: Option<&hir::Expr>) -> ir::Place {
        let mut indices = Vec::new();
        if let Some(written) = written.map(hir::Expr::without_reference) {
            if written.is_in_element() {
                let element = self.element.as_ref().and_then(Expr::as_place);
                let steps = element.into_iter().flat_map(|element| element.path);
                indices.extend(steps.filter(|step| step.index().is_some()));
            }
            indices.extend(written.indices().into_iter().map(|(site, it)| self.index(site, it)));
        }
        ir::Place { local: self.local(place.variable), path: path(&place.steps, indices) }
    }

    pub(super) fn index(&mut self, site: Site, index: &hir::Expr) -> ir::Projection {
        ir::Projection::Index { index: position_of(self.expr(index)), site }
    }

    pub(super) fn boxed(&mut self, expr: &hir::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn uncoerced_leaf(&mut self, site: Site, info: &ExprInfo) -> Option<Expr> {
        let kind = match &info.resolution {
            ExprResolution::Constant(value) => ExprKind::Constant(value.clone()),
            ExprResolution::Default => return Some(default_of(&info.ty, site)),
            ExprResolution::Variable(variable) => ExprKind::Local(self.local(*variable)),
            ExprResolution::Element => match &self.element {
                Some(element) => element.kind.clone(),
                // Constant evaluation lowers it apart from its dispatch, to learn that it varies.
                None => ExprKind::Local(self.local(info.place.as_ref()?.variable)),
            },
            _ => return None,
        };
        Some(Expr { site, ty: info.ty.clone(), kind })
    }

    fn uncoerced(&mut self, expr: &hir::Expr, info: &ExprInfo) -> Expr {
        use {ExprResolution as Resolved, hir::ExprKind as Hir};
        let site = expr.site;
        if let Some(leaf) = self.uncoerced_leaf(site, info) {
            return leaf;
        }
        let kind = match (&expr.kind, &info.resolution) {
            (_, Resolved::Expansion(literal)) => self.expr(literal).kind,
            (Hir::Field(operand, _) | Hir::Cast(operand, _), Resolved::Identity) => {
                self.expr(operand).kind
            }
            (Hir::Field(whole, _), &Resolved::Field(position)) => {
                ExprKind::Project(self.boxed(whole), Box::new(ir::Projection::Field(position)))
            }
            (Hir::Field(whole, _), &Resolved::MemberField { member, field }) => {
                let step = ir::Projection::MemberField { member, field };
                ExprKind::Project(self.boxed(whole), Box::new(step))
            }
            (Hir::Index(list, index), _) => {
                let [list, index] = self.pair(list, index);
                let step = ir::Projection::Index { index: position_of(*index), site };
                ExprKind::Project(list, Box::new(step))
            }
            (Hir::With(base, updates), Resolved::With(paths)) => {
                self.with(expr, base, updates, paths)
            }
            (
                Hir::Call(_, arguments) | Hir::MemberCall(_, arguments),
                &Resolved::Member(member),
            ) => self.member(member, arguments, site, &info.ty),
            (Hir::Call(_, arguments), Resolved::UpdatingCall(remaining)) => {
                self.updating_call(site, arguments, remaining)
            }
            (Hir::Comprehension(comprehension), _) => {
                self.comprehension(comprehension, site, &info.ty)
            }
            (Hir::Is { operand, is_negated, .. }, &Resolved::MemberTest { member, .. }) => {
                let test = is_position(position_of(self.expr(operand)), member, site);
                if *is_negated { not(test).kind } else { test.kind }
            }
            (Hir::Coalesce(parts), _) => self.coalesce(parts, site, &info.ty),
            (Hir::Call(_, arguments), &Resolved::Call(callee)) => {
                ExprKind::Call(ir::Call { callee, arguments: self.exprs(arguments) })
            }
            (Hir::Call(_, arguments), &Resolved::BuiltIn(kind)) => {
                self.built_in(kind, arguments, site, &info.ty)
            }
            (Hir::List(elements), _) => self.list(elements),
            (Hir::Repeat(value, _), &Resolved::Repeat(count)) => {
                ExprKind::Repeat(self.boxed(value), count)
            }
            (Hir::Record(entries), _) if let Some(table) = info.ty.as_list() => {
                self.table(entries, table, site)
            }
            (Hir::Record(fields), _) => self.record(fields, site, &info.ty),
            (Hir::Unary(op, operand), _) => {
                let op = match op {
                    hir::UnaryOp::Negate => ir::UnaryOp::Negate,
                    hir::UnaryOp::Not => ir::UnaryOp::Not,
                    hir::UnaryOp::FlipBits => ir::UnaryOp::FlipBits,
                };
                ExprKind::Unary(op, self.boxed(operand))
            }
            (Hir::Cast(operand, _), _) if info.ty == Type::String => {
                self.member_name(operand, site)
            }
            (Hir::Cast(operand, _), _) => ExprKind::Cast(self.boxed(operand)),
            (Hir::Binary(..), _) if let Some(parts) = expr.concatenated() => {
                ExprKind::Concat(self.exprs(parts))
            }
            (Hir::Binary(first, rest), _) => self.arithmetic(first, rest).kind,
            (Hir::Compare(op, left, right), &Resolved::NoneTest { is_none_first, .. }) => {
                let test =
                    ExprKind::IsPresent(self.boxed(if is_none_first { right } else { left }));
                match op {
                    CompareOp::NotEqual => test,
                    _ => not(Expr { site, ty: Type::Bool, kind: test }).kind,
                }
            }
            (Hir::Compare(op, left, right), _) => {
                let [left, right] = self.pair(left, right);
                ExprKind::Compare(*op, left, right)
            }
            (Hir::And(parts), _) => self.short_circuit(parts, false, site),
            (Hir::Or(parts), _) => self.short_circuit(parts, true, site),
            (Hir::If(arms, otherwise), _) => self.if_expression(expr, arms, otherwise, &info.ty),
            (kind, resolution) => unreachable!("inference resolved {kind:?} as {resolution:?}"),
        };
        Expr { site, ty: info.ty.clone(), kind }
    }

    /// `x as string`, which looks the name up in a list of them all.
    fn member_name(&mut self, operand: &hir::Expr, site: Site) -> ExprKind {
        let operand = self.expr(operand);
        let Some(enumeration) = operand.ty.as_enum() else { return hole(site).kind };
        let names: Vec<_> =
            enumeration.members.iter().map(|it| Value::String((&**it).into())).collect();
        let ty = Type::list(Type::String, Bound::Exactly(names.len() as u32));
        let step = ir::Projection::Index { index: position_of(operand), site };
        ExprKind::Project(Box::new(constant(site, ty, Value::list(names))), Box::new(step))
    }

    fn built_in(
        &mut self,
        kind: BuiltInKind,
        arguments: &[hir::Expr],
        site: Site,
        ty: &Type,
    ) -> ExprKind {
        let mut arguments = self.exprs(arguments).into_iter();
        let mut next = || Box::new(arguments.next().expect("inference counted the arguments"));
        let first = next();
        match kind {
            BuiltInKind::Len | BuiltInKind::Capacity
                if let Some(size) =
                    first.ty.as_list().and_then(|it| kind.static_size(it.bound))
                    && is_in_literal(&first) =>
            {
                ExprKind::Constant(Value::Int(size.into()))
            }
            BuiltInKind::Len => ExprKind::Length(first),
            BuiltInKind::Capacity => ExprKind::Capacity(first),
            BuiltInKind::Abs => ExprKind::Unary(ir::UnaryOp::Abs, first),
            BuiltInKind::Sqrt => ExprKind::Unary(ir::UnaryOp::Sqrt, first),
            BuiltInKind::Floor => ExprKind::Unary(ir::UnaryOp::Floor, first),
            BuiltInKind::Min | BuiltInKind::Max | BuiltInKind::Clamp => {
                let chain = kind.operators().iter().fold(*first, |left, &op| {
                    append(left, ir::Operation { op, operand: *next(), site }, ty)
                });
                chain.kind
            }
            BuiltInKind::Truncate => ExprKind::Truncate(first, next()),
            BuiltInKind::Range => unreachable!("`range` is not a value"),
        }
    }

    fn arithmetic(&mut self, first: &hir::Expr, rest: &[hir::Operation]) -> Expr {
        let (mut chain, rest) = match self.tables.folded_prefix(rest) {
            Some((literal, rest)) => (self.leaf(literal), rest),
            None => (self.expr(first), rest),
        };
        for step in rest {
            let (hir::BinaryOp::Number(op), Some(info)) = (step.op, self.tables.expr(step.id()))
            else {
                return hole(step.site);
            };
            if self.needs_statements(&step.operand) {
                chain = self.evaluate_now(chain);
            }
            let operation =
                ir::Operation { op, operand: self.expr(&step.operand), site: step.site };
            chain = apply_coercions(append(chain, operation, &info.ty), info);
        }
        chain
    }
}

/// Applies one more operation, whose result is a `ty`. A chain of one type stays one flat node.
fn append(left: Expr, operation: ir::Operation, ty: &Type) -> Expr {
    let site = operation.site;
    let kind = match left.kind {
        ExprKind::Arithmetic(first, mut rest) if left.ty == *ty => {
            rest.push(operation);
            ExprKind::Arithmetic(first, rest)
        }
        _ => ExprKind::Arithmetic(Box::new(left), vec![operation]),
    };
    Expr { site, ty: ty.clone(), kind }
}

fn apply_coercions(value: Expr, info: &ExprInfo) -> Expr {
    info.coercions.iter().fold(value, |value, (coercion, ty)| {
        let site = value.site;
        let kind = match coercion {
            Coercion::Narrow => {
                ExprKind::Project(Box::new(value), Box::new(ir::Projection::Present))
            }
            Coercion::Widen => match value.kind {
                ExprKind::Project(optional, _) => return *optional,
                _ => unreachable!("only what was narrowed is widened"),
            },
            Coercion::Integer => ExprKind::Cast(Box::new(value)),
            Coercion::Structural => ExprKind::Convert(Box::new(value)),
            Coercion::ZeroFields(positions) => {
                let zero = |&position: &usize| {
                    let step = ir::Projection::Field(position);
                    let ty = step.part_of(ty).clone();
                    (vec![step], Expr { site, kind: ExprKind::Constant(ty.default_value()), ty })
                };
                ExprKind::With(Box::new(value), positions.iter().map(zero).collect())
            }
        };
        Expr { site, ty: ty.clone(), kind }
    })
}

/// The steps of an access path, with each symbolic index replaced by the next of `indices`.
pub(super) fn path(steps: &[Projection], indices: Vec<ir::Projection>) -> Vec<ir::Projection> {
    let mut indices = indices.into_iter();
    let step = |step: &Projection| match step {
        Projection::Field(position) => ir::Projection::Field(*position),
        Projection::Index(_) => indices.next().expect("each index of a place is written"),
        Projection::Present => ir::Projection::Present,
        &Projection::MemberField { member, field } => ir::Projection::MemberField { member, field },
    };
    steps.iter().map(step).collect()
}

/// Whether it is a folded literal, or a part of one that cannot be missing.
fn is_in_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) => true,
        ExprKind::Project(whole, step) => {
            let is_exact = whole.ty.as_list().is_some_and(|list| list.bound.is_exact());
            step.index().is_none_or(|index| is_exact && matches!(index.kind, ExprKind::Constant(_)))
                && is_in_literal(whole)
        }
        _ => false,
    }
}
