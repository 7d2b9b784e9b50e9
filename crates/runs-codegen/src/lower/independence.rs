//! Whether the visits of a dispatch could run in any order, or at once, and come to the same.

use runs_ir::{Dispatch, Expr, ExprKind, LocalId, Merge, Place, Projection, StmtKind, Type};

/// `is_private` says whether a local is mentioned in the dispatch alone.
pub(super) fn is_independent(
    dispatch: &Dispatch,
    element: &Type,
    is_private: impl Fn(LocalId) -> bool,
) -> bool {
    let fields = element.as_record().map_or(1, |record| record.fields().len());
    let mut survey = Survey { dispatch, element, written: vec![false; fields] };
    let (mut holds, mut reads) = (dispatch.order.is_none(), Vec::new());
    for outer in &dispatch.body {
        outer.walk(&mut |statement| {
            let (places, exprs) = statement.operands();
            let merges = match &statement.kind {
                StmtKind::Call { writes, .. } => writes.iter().map(|write| &write.merge).collect(),
                _ => vec![&Merge::Replace],
            };
            holds &= statement.kind != StmtKind::Remove;
            for (place, merge) in places.iter().zip(merges) {
                holds &= is_private(place.local) || survey.note_write(place, merge);
                reads.extend(place.path.iter().filter_map(Projection::index));
            }
            reads.extend(exprs);
        });
    }
    holds && reads.into_iter().all(|expr| survey.is_undisturbed(expr, None))
}

struct Survey<'a> {
    dispatch: &'a Dispatch,
    element: &'a Type,
    /// For each field of the element, or for all of it if it has none.
    written: Vec<bool>,
}

/// Where a place is, seen from the dispatched list.
enum Position<'a> {
    Apart,
    /// It may hold the list.
    Around,
    List,
    /// In the element being visited, by this path.
    Own(&'a [Projection]),
    Other(&'a [Projection]),
}

impl Survey<'_> {
    /// Says whether the place is in the element being visited.
    fn note_write(&mut self, place: &Place, merge: &Merge) -> bool {
        let Position::Own(path) = self.position(place) else { return false };
        match (path.first(), merge) {
            (Some(Projection::Field(field)), _) => self.written[*field] = true,
            (None, Merge::Fields(fields)) if self.element.as_record().is_some() => {
                fields.iter().for_each(|(_, field, _)| self.written[*field] = true);
            }
            _ => self.written.fill(true),
        }
        true
    }

    /// Whether no other visit can change an expression's value. `seen_as` is what it is converted to.
    fn is_undisturbed(&self, expr: &Expr, seen_as: Option<&Type>) -> bool {
        let Some(place) = expr.as_place() else {
            let operands = expr.operands();
            return match &expr.kind {
                ExprKind::Convert(inner) => self.is_undisturbed(inner, Some(&expr.ty)),
                ExprKind::Length(list) | ExprKind::Capacity(list)
                    if let Some(list) = list.as_place()
                        && let Position::List = self.position(&list) =>
                {
                    true
                }
                _ => operands.into_iter().all(|operand| self.is_undisturbed(operand, None)),
            };
        };
        let is_safe = match self.position(&place) {
            Position::Apart | Position::Own(_) => true,
            Position::Other([Projection::Field(field), ..]) => !self.written[*field],
            Position::Other([]) => self.hides_writes(seen_as),
            Position::List => {
                self.hides_writes(seen_as.and_then(Type::as_list).map(|list| &list.element))
            }
            Position::Around | Position::Other(_) => self.hides_writes(None),
        };
        let mut indices = place.path.iter().filter_map(Projection::index);
        is_safe && indices.all(|index| self.is_undisturbed(index, None))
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

    fn position<'a>(&self, place: &'a Place) -> Position<'a> {
        let Dispatch { list, slot, .. } = self.dispatch;
        if place.local != list.local {
            return Position::Apart;
        }
        for steps in place.path.iter().zip(&list.path) {
            match steps {
                (Projection::Field(a), Projection::Field(b)) if a != b => return Position::Apart,
                // The list's own indices are constants, or locals that do not change.
                (Projection::Index { index: a, .. }, Projection::Index { index: b, .. })
                    if a.kind != b.kind =>
                {
                    return Position::Around;
                }
                _ => {}
            }
        }
        match place.path.get(list.path.len()..) {
            None => Position::Around,
            Some([]) => Position::List,
            Some([step, rest @ ..]) => match step.index().map(|index| &index.kind) {
                Some(ExprKind::Local(index)) if index == slot => Position::Own(rest),
                _ => Position::Other(rest),
            },
        }
    }
}
