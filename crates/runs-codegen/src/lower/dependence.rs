//! Dependence analysis for a dispatch: whether its iterations can run in parallel.
//!
//! They can if there is no loop-carried dependence: each iteration writes only its own element and
//! locals that are private to the dispatch, and reads no field of another element that any
//! iteration writes. Writes are tracked by top-level field. An order or a removal rules it out.

use runs_ir::{Dispatch, Expr, ExprKind, LocalId, Merge, Place, Projection, StmtKind};
use runs_value::Type;

/// `is_private` says whether a local is used only in the dispatch.
pub(super) fn is_independent(
    dispatch: &Dispatch,
    element: &Type,
    is_private: impl Fn(LocalId) -> bool,
) -> bool {
    let fields = element.as_record().map_or(1, |record| record.fields().len());
    let mut check = DependenceCheck { dispatch, element, written: vec![false; fields] };
    let (mut holds, mut reads) = (dispatch.order.is_none(), Vec::new());
    for outer in &dispatch.body {
        outer.walk(&mut |statement| {
            let (places, exprs) = statement.operands();
            let merges = match &statement.kind {
                StmtKind::Call { writes, .. } => writes.iter().map(|write| &write.merge).collect(),
                _ => vec![&Merge::Replace],
            };
            holds &= statement.kind != StmtKind::Remove;
            holds &= statement.loop_variables().into_iter().all(&is_private);
            for (place, merge) in places.iter().zip(merges) {
                holds &= is_private(place.local) || check.record_write(place, merge);
                reads.extend(place.path.iter().filter_map(Projection::index));
            }
            reads.extend(exprs);
        });
    }
    holds && reads.into_iter().all(|expr| check.has_no_dependence(expr, None))
}

struct DependenceCheck<'a> {
    dispatch: &'a Dispatch,
    element: &'a Type,
    /// For each field of the element, or for all of it if it has none.
    written: Vec<bool>,
}

/// How a place relates to the dispatched list.
enum Overlap<'a> {
    Disjoint,
    MayContainList,
    List,
    /// In the element being visited, by this path.
    OwnElement(&'a [Projection]),
    OtherElement(&'a [Projection]),
}

impl DependenceCheck<'_> {
    /// Returns whether the place is in the element being visited.
    fn record_write(&mut self, place: &Place, merge: &Merge) -> bool {
        let Overlap::OwnElement(path) = self.overlap(place) else { return false };
        match (path.first(), merge) {
            (Some(Projection::Field(field)), _) => self.written[*field] = true,
            (None, Merge::Fields(fields)) if self.element.as_record().is_some() => {
                fields.iter().for_each(|(_, field, _)| self.written[*field] = true);
            }
            _ => self.written.fill(true),
        }
        true
    }

    /// Whether no other iteration can change an expression's value. `seen_as` is what it is
    /// converted to.
    fn has_no_dependence(&self, expr: &Expr, seen_as: Option<&Type>) -> bool {
        let Some(place) = expr.as_place() else {
            let operands = expr.operands();
            return match &expr.kind {
                ExprKind::Convert(inner) => self.has_no_dependence(inner, Some(&expr.ty)),
                ExprKind::Length(list) | ExprKind::Capacity(list)
                    if let Some(list) = list.as_place()
                        && let Overlap::List = self.overlap(&list) =>
                {
                    true
                }
                _ => operands.into_iter().all(|operand| self.has_no_dependence(operand, None)),
            };
        };
        let is_safe = match self.overlap(&place) {
            Overlap::Disjoint | Overlap::OwnElement(_) => true,
            Overlap::OtherElement([Projection::Field(field), ..]) => !self.written[*field],
            Overlap::OtherElement([]) => self.hides_writes(seen_as),
            Overlap::List => {
                self.hides_writes(seen_as.and_then(Type::as_list).map(|list| &list.element))
            }
            Overlap::MayContainList | Overlap::OtherElement(_) => self.hides_writes(None),
        };
        let mut indices = place.path.iter().filter_map(Projection::index);
        is_safe && indices.all(|index| self.has_no_dependence(index, None))
    }

    /// Whether an element that is seen as this type shows nothing that is written.
    fn hides_writes(&self, seen_as: Option<&Type>) -> bool {
        let Some((whole, seen)) = self.element.as_record().zip(seen_as.and_then(Type::as_record))
        else {
            return !self.written.contains(&true);
        };
        let mut fields = whole.fields().iter().zip(&self.written);
        fields.all(|(field, is_written)| !is_written || seen.field(&field.name).is_none())
    }

    fn overlap<'a>(&self, place: &'a Place) -> Overlap<'a> {
        let Dispatch { list, slot, .. } = self.dispatch;
        if place.local != list.local {
            return Overlap::Disjoint;
        }
        for steps in place.path.iter().zip(&list.path) {
            match steps {
                (Projection::Field(a), Projection::Field(b)) if a != b => return Overlap::Disjoint,
                (Projection::MemberField { .. }, _) if steps.0 != steps.1 => {
                    return Overlap::MayContainList;
                }
                // The list's own indices are constants, or locals that do not change.
                (Projection::Index { index: a, .. }, Projection::Index { index: b, .. })
                    if a.kind != b.kind =>
                {
                    return Overlap::MayContainList;
                }
                _ => {}
            }
        }
        match place.path.get(list.path.len()..) {
            None => Overlap::MayContainList,
            Some([]) => Overlap::List,
            Some([step, rest @ ..]) => match step.index().map(|index| &index.kind) {
                Some(ExprKind::Local(index)) if index == slot => Overlap::OwnElement(rest),
                _ => Overlap::OtherElement(rest),
            },
        }
    }
}
