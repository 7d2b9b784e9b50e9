//! Constructors for the small pieces of IR that lowering adds.

use runs_ir::{CompareOp, Expr, ExprKind, Site, StmtKind, UnaryOp};
use runs_value::{Type, Value};

/// Stands for an expression that has an error.
pub(super) fn hole(site: Site) -> Expr {
    constant(site, Type::Unknown, Value::None)
}

/// It does nothing, but a debugger can stop at it.
pub(super) fn no_op() -> StmtKind {
    StmtKind::If { arms: Vec::new(), otherwise: Vec::new() }
}

pub(super) fn constant(site: Site, ty: Type, value: Value) -> Expr {
    Expr { site, ty, kind: ExprKind::Constant(value) }
}

pub(super) fn integer(site: Site, value: i64) -> Expr {
    constant(site, Type::INT, Value::Int(value))
}

/// An expression of one operand, at that operand's site.
pub(super) fn wrap(kind: fn(Box<Expr>) -> ExprKind, operand: Expr, ty: Type) -> Expr {
    Expr { site: operand.site, ty, kind: kind(Box::new(operand)) }
}

pub(super) fn not(condition: Expr) -> Expr {
    wrap(|operand| ExprKind::Unary(UnaryOp::Not, operand), condition, Type::Bool)
}

/// The position of an enum's member, as an `int`. An integer is left as it is.
pub(super) fn position_of(value: Expr) -> Expr {
    match value.kind {
        ExprKind::Constant(Value::Member(position)) => integer(value.site, position.into()),
        _ if value.ty.as_enum().is_some() => wrap(ExprKind::Cast, value, Type::INT),
        _ => value,
    }
}

/// Whether an `int` is the position of this member.
pub(super) fn is_position(position: Expr, member: usize, site: Site) -> Expr {
    let member = Box::new(integer(site, member as i64));
    let kind = ExprKind::Compare(CompareOp::Equal, Box::new(position), member);
    Expr { site, ty: Type::Bool, kind }
}
