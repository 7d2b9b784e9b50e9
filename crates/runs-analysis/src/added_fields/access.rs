//! The access paths of IR places, so that two mentions of one place can be compared.

use runs_ir::{self as ir, Expr, ExprKind, LocalId, Place};

use crate::access_path::{self, AccessPath, IndexTerm};
use crate::shapes::integer_of;

pub(super) type LocalPath = AccessPath<LocalId>;
pub(super) type LocalStep = access_path::Projection<LocalId>;

impl LocalPath {
    pub(super) fn of(place: &Place) -> LocalPath {
        AccessPath { variable: place.local, steps: place.path.iter().map(LocalStep::of).collect() }
    }

    /// The place that an expression reads, if that is all it does.
    pub(super) fn read_by(expr: &Expr) -> Option<LocalPath> {
        match &expr.kind {
            ExprKind::Local(local) => Some((*local).into()),
            ExprKind::Project(whole, projection) => {
                let mut path = LocalPath::read_by(whole)?;
                path.steps.push(LocalStep::of(projection));
                Some(path)
            }
            _ => None,
        }
    }
}

impl LocalStep {
    pub(super) fn of(projection: &ir::Projection) -> LocalStep {
        match projection {
            // Only one member is there at a time, so their fields need not be told apart.
            ir::Projection::Field(field) | ir::Projection::MemberField { field, .. } => {
                LocalStep::Field(*field)
            }
            ir::Projection::Index { index, .. } => LocalStep::Index(index_term(index)),
            ir::Projection::Present => LocalStep::Present,
        }
    }
}

fn index_term(expr: &Expr) -> IndexTerm<LocalId> {
    if let Some(path) = LocalPath::read_by(expr) {
        return IndexTerm::Read(path);
    }
    match &expr.kind {
        ExprKind::Constant(value) if let Some(integer) = integer_of(value, &expr.ty) => {
            IndexTerm::Integer(integer)
        }
        ExprKind::Cast(operand) => IndexTerm::Cast(expr.ty.clone(), Box::new(index_term(operand))),
        ExprKind::Arithmetic(first, rest) => {
            let rest = rest.iter().map(|step| (step.op, index_term(&step.operand)));
            IndexTerm::Arithmetic(Box::new(index_term(first)), rest.collect())
        }
        // This pass only compares paths, so what the index reads does not matter.
        _ => IndexTerm::Opaque(expr.site, Vec::new()),
    }
}
