//! Desugaring: the expressions that stand for what the source abbreviates.

use super::*;

impl Expr {
    /// The value of the statement `target op= value`, which is `target op value`. An index that
    /// writes through `&` is still evaluated once, which lowering sees to.
    pub(crate) fn compound(site: Site, target: &Expr, op: BinaryOp, value: &Expr) -> Expr {
        let operation = Operation { site, op, operand: value.clone() };
        Expr::new(site, ExprKind::Binary(Box::new(target.clone()), vec![operation]))
    }

    /// A constant's literal, as if all of it were written at one site.
    pub(crate) fn expand_at(&self, site: Site, ids: &mut SyntheticIds) -> Expr {
        let kind = match &self.kind {
            ExprKind::List(elements) => {
                ExprKind::List(elements.iter().map(|it| it.expand_at(site, ids)).collect())
            }
            ExprKind::Repeat(value, count) => ExprKind::Repeat(
                Box::new(value.expand_at(site, ids)),
                Box::new(count.expand_at(site, ids)),
            ),
            ExprKind::Record(fields) => {
                let field = |(name, value): &(Ident, Expr)| {
                    (Ident { site, ..name.clone() }, value.expand_at(site, ids))
                };
                ExprKind::Record(fields.iter().map(field).collect())
            }
            leaf => leaf.clone(),
        };
        ids.expr(site, kind)
    }
}

/// The key of an expression in inference's tables. Desugaring can put several at one site.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ExprId {
    pub(crate) site: Site,
    serial: u32,
}

/// The serial of an expression that the source writes.
const WRITTEN: u32 = 0;
/// The serial of the result so far of a chain of operators.
const PARTIAL_RESULT: u32 = 1;
const UNRECORDED: u32 = u32::MAX;

impl ExprId {
    /// That of the expression which the source writes at a site.
    pub(crate) fn written(site: Site) -> ExprId {
        ExprId { site, serial: WRITTEN }
    }

    /// For a part of a place, which is inferred like an expression but gets no entry.
    pub(crate) fn unrecorded(site: Site) -> ExprId {
        ExprId { site, serial: UNRECORDED }
    }

    pub(crate) fn is_recorded(self) -> bool {
        self.serial != UNRECORDED
    }
}

impl Expr {
    pub(crate) fn new(site: Site, kind: ExprKind) -> Expr {
        Expr { site, serial: WRITTEN, kind }
    }

    pub(crate) fn id(&self) -> ExprId {
        ExprId { site: self.site, serial: self.serial }
    }
}

impl Operation {
    /// Stands for the chain up to and including this operation.
    pub(crate) fn id(&self) -> ExprId {
        ExprId { site: self.site, serial: PARTIAL_RESULT }
    }
}

/// Numbers the expressions of one declaration that the source does not write.
#[derive(Default)]
pub(crate) struct SyntheticIds {
    issued: u32,
}

impl SyntheticIds {
    pub(crate) fn next_at(&mut self, site: Site) -> ExprId {
        self.issued += 1;
        ExprId { site, serial: PARTIAL_RESULT + self.issued }
    }

    pub(crate) fn expr(&mut self, site: Site, kind: ExprKind) -> Expr {
        Expr { site, serial: self.next_at(site).serial, kind }
    }
}
