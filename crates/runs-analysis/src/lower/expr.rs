//! Lowers expressions and places, with each coercion spelt out.

use runs_ir::{self as ir, CompareOp, Expr, ExprKind, Site};
use runs_value::{Type, Value};

use super::FunctionBuilder;
use super::defaults::default_of;
use crate::access_path::{AccessPath, Projection};
use crate::definition::BuiltInKind;
use crate::hir::{self, ExprId};
use crate::stack::ensure_stack;
use crate::tables::{Coercion, ExprInfo, ExprResolution};

impl FunctionBuilder<'_> {
    pub(super) fn expr(&mut self, expr: &hir::Expr) -> Expr {
        let Some(info) = self.tables.expr(expr.id()) else { return hole(expr.site) };
        apply_coercions(ensure_stack(|| self.uncoerced(expr, info)), info)
    }

    /// An expression that has no operands, and so needs no HIR.
    pub(super) fn leaf(&mut self, id: ExprId) -> Expr {
        let Some(info) = self.tables.expr(id) else { return hole(id.site) };
        apply_coercions(self.uncoerced_leaf(id.site, info).unwrap_or_else(|| hole(id.site)), info)
    }

    /// `written` is the expression that names the place, unless that is a whole variable.
    pub(super) fn place(&mut self, place: &AccessPath, written: Option<&hir::Expr>) -> ir::Place {
        let mut indices = Vec::new();
        if let Some(written) = written {
            if written.is_in_element() {
                let element = self.element.as_ref().and_then(Expr::as_place);
                let steps = element.into_iter().flat_map(|element| element.path);
                indices.extend(steps.filter(|step| step.index().is_some()));
            }
            indices.extend(written.indices().into_iter().map(|(site, it)| self.index(site, it)));
        }
        ir::Place { local: self.local(place.variable), path: path(&place.steps, indices) }
    }

    fn index(&mut self, site: Site, index: &hir::Expr) -> ir::Projection {
        ir::Projection::Index { index: self.expr(index), site }
    }

    pub(super) fn exprs<'h>(
        &mut self,
        exprs: impl IntoIterator<Item = &'h hir::Expr>,
    ) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn boxed(&mut self, expr: &hir::Expr) -> Box<Expr> {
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
            (Hir::Index(list, index), _) => {
                ExprKind::Project(self.boxed(list), Box::new(self.index(site, index)))
            }
            (Hir::With(base, updates), Resolved::With(paths)) => {
                let base = self.boxed(base);
                let updates = updates.iter().zip(paths).map(|(it, path)| self.update(it, path));
                ExprKind::With(base, updates.collect())
            }
            (Hir::Call(_, arguments), &Resolved::Call(callee)) => {
                ExprKind::Call(ir::Call { callee, arguments: self.exprs(arguments) })
            }
            (Hir::Call(_, arguments), &Resolved::BuiltIn(kind)) => {
                self.built_in(kind, arguments, site, &info.ty)
            }
            (Hir::List(elements), _) => {
                let elements = self.exprs(elements);
                let folded = constants(&elements).map(Value::list);
                folded.map_or(ExprKind::List(elements), ExprKind::Constant)
            }
            (Hir::Repeat(value, _), &Resolved::Repeat(count)) => {
                ExprKind::Repeat(self.boxed(value), count)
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
                    _ => {
                        let is_present = Expr { site, ty: Type::Bool, kind: test };
                        ExprKind::Unary(ir::UnaryOp::Not, Box::new(is_present))
                    }
                }
            }
            (Hir::Compare(op, left, right), _) => {
                ExprKind::Compare(*op, self.boxed(left), self.boxed(right))
            }
            (Hir::And(parts), _) => ExprKind::And(self.exprs(parts)),
            (Hir::Or(parts), _) => ExprKind::Or(self.exprs(parts)),
            (Hir::If(arms, otherwise), _) => {
                let arms = arms.iter().map(|(test, value)| (self.expr(test), self.expr(value)));
                ExprKind::If(arms.collect(), self.boxed(otherwise))
            }
            (kind, resolution) => unreachable!("inference resolved {kind:?} as {resolution:?}"),
        };
        Expr { site, ty: info.ty.clone(), kind }
    }

    fn update(
        &mut self,
        update: &hir::Update,
        steps: &[Projection],
    ) -> (Vec<ir::Projection>, Expr) {
        let indices = update.path.iter().filter_map(|segment| match segment {
            hir::Segment::Index(site, index) => Some(self.index(*site, index)),
            hir::Segment::Field(_) => None,
        });
        (path(steps, indices.collect()), self.expr(&update.value))
    }

    fn built_in(
        &mut self,
        kind: BuiltInKind,
        arguments: &[hir::Expr],
        site: Site,
        ty: &Type,
    ) -> ExprKind {
        let first = self.boxed(&arguments[0]);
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
                let steps = kind.operators().iter().zip(&arguments[1..]);
                let chain = steps.fold(*first, |left, (&op, right)| {
                    append(left, ir::Operation { op, operand: self.expr(right), site }, ty)
                });
                chain.kind
            }
            BuiltInKind::Range => unreachable!("`range` is not a value"),
        }
    }

    /// The fields that are left out come last, with their defaults.
    fn record(&mut self, listed: &[(hir::Ident, hir::Expr)], site: Site, ty: &Type) -> ExprKind {
        let record = ty.as_record().expect("a record literal has a record type");
        let mut left_out: Vec<_> = record.fields().iter().map(Some).collect();
        let mut values = Vec::new();
        for (name, value) in listed {
            let (position, _) = record.field(&name.name).expect("its type has each listed field");
            left_out[position] = None;
            values.push((position, self.expr(value)));
        }
        values.extend(left_out.into_iter().enumerate().filter_map(|(position, field)| {
            let kind = ExprKind::Constant(field?.default_value());
            Some((position, Expr { site, ty: field?.ty.clone(), kind }))
        }));
        if !values.iter().all(|(_, value)| matches!(value.kind, ExprKind::Constant(_))) {
            return ExprKind::Record(values);
        }
        values.sort_by_key(|&(position, _)| position);
        let values = constants(values.iter().map(|(_, value)| value));
        ExprKind::Constant(Value::record(values.unwrap_or_default()))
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
            let operation =
                ir::Operation { op, operand: self.expr(&step.operand), site: step.site };
            chain = apply_coercions(append(chain, operation, &info.ty), info);
        }
        chain
    }
}

/// Stands for an expression that has an error.
pub(super) fn hole(site: Site) -> Expr {
    Expr { site, ty: Type::Unknown, kind: ExprKind::Constant(Value::None) }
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
fn path(steps: &[Projection], indices: Vec<ir::Projection>) -> Vec<ir::Projection> {
    let mut indices = indices.into_iter();
    let step = |step: &Projection| match step {
        Projection::Field(position) => ir::Projection::Field(*position),
        Projection::Index(_) => indices.next().expect("each index of a place is written"),
        Projection::Present => ir::Projection::Present,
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

fn constants<'a>(values: impl IntoIterator<Item = &'a Expr>) -> Option<Vec<Value>> {
    let constant = |value: &Expr| match &value.kind {
        ExprKind::Constant(constant) => Some(constant.clone()),
        _ => None,
    };
    values.into_iter().map(constant).collect()
}
