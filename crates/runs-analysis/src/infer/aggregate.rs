//! Aggregates: list and record literals, and `++`.

use runs_ir::Site;
use runs_value::{Bound, Field, Type};
use rustc_hash::FxHashMap;

use super::InferenceContext;
use super::coercion::{mismatch_problem, unification_problem};
use super::expr::Expectation;
use super::header::duplicate;
use super::operand::Operand;
use crate::diagnostic::{Anchor, Code, FixKind, Problem, listing};
use crate::hir::{self, ExprId};
use crate::shapes::{grow, join};
use crate::symbol::{Cursor, Symbol, Usage};
use crate::tables::ExprResolution;

impl InferenceContext<'_> {
    pub(super) fn list_literal(
        &mut self,
        elements: &[hir::Expr],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let element = self.elements(&elements.iter().collect::<Vec<_>>(), expect);
        let ty = Type::list(element, literal_bound(elements.len() as u32, expect));
        self.record_aggregate(id, ty, ExprResolution::AsWritten)
    }

    pub(super) fn repeat(
        &mut self,
        value: &hir::Expr,
        count: &hir::Expr,
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let element = self.elements(&[value], expect);
        if let Some(ty) = self.enum_operand(count) {
            let Some(keys) = self.enumerable(&ty, count.site) else { return self.error(id) };
            let resolution = ExprResolution::Repeat(keys.members.len() as u32);
            return self.record_aggregate(id, Type::table(element, keys), resolution);
        }
        let Some(count) = self.constant_length(count) else { return self.error(id) };
        let ty = Type::list(element, literal_bound(count, expect));
        self.record_aggregate(id, ty, ExprResolution::Repeat(count))
    }

    pub(super) fn concat(
        &mut self,
        parts: &[&hir::Expr],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let stored_as = match expect {
            Expectation::CoerceTo(ty) => ty.without_optional().as_list(),
            _ => None,
        };
        let wanted = element_hint(expect).map(|element| self.open_list(element.clone()));
        let part_expect = wanted.as_ref().map_or(Expectation::None, Expectation::CoerceTo);
        let parts = match stored_as.and(wanted.as_ref()) {
            Some(_) => parts.iter().map(|part| self.infer(part, part_expect)).collect(),
            None => self
                .infer_together(parts, part_expect, |this, i, expect| this.infer(parts[i], expect)),
        };
        let is_list = |ty: &Type| ty.as_list().is_some_and(|list| list.keys.is_none());
        let parts = self.require_all(parts, "`++` joins lists", is_list);
        let lists: Option<Vec<_>> = parts.iter().map(|part| part.ty.as_list()).collect();
        let Some(lists) = lists else { return self.error(id) };
        let bounds: Vec<_> = lists.iter().map(|list| list.bound).collect();

        let mut element = stored_as.map_or(Type::Never, |list| list.element.clone());
        let is_given = element != Type::Never;
        for (list, part) in lists.iter().zip(&parts) {
            element = match join(&element, &list.element) {
                _ if is_given => grow(&element, &list.element),
                Some(joined) => joined,
                None => {
                    let first = (parts[0].site(), &parts[0].ty);
                    return self.fail(
                        id,
                        unification_problem(first, part, "`++` joins lists of one type"),
                    );
                }
            };
        }
        let Some(bound) = self.joined_bound(&bounds, &element, id.site, expect) else {
            return self.error(id);
        };
        for (part, bound) in parts.into_iter().zip(bounds) {
            self.coerce(part, &Type::list(element.clone(), bound));
        }
        self.record_aggregate(id, Type::list(element, bound), ExprResolution::AsWritten)
    }

    pub(super) fn record_literal(
        &mut self,
        fields: &[(hir::Ident, hir::Expr)],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let mut first_mention = FxHashMap::default();
        for (name, _) in fields {
            if let Some(&first) = first_mention.get(&name.name) {
                self.infer_for_errors(fields.iter().map(|(_, value)| value));
                return self.fail(id, duplicate(name, first, "this record"));
            }
            first_mention.insert(&name.name, name.site);
        }
        let ty = match expect.hint() {
            Some(Type::List(table)) if let Some(keys) = &table.keys => {
                return match self.check_table_literal(&table.element, keys, fields, id.site) {
                    Some(ty) => self.record_aggregate(id, ty, ExprResolution::AsWritten),
                    None => self.error(id),
                };
            }
            Some(ty @ Type::Record(_)) => self.check_record_literal(ty, fields, id.site),
            // A record with a hole in it would draw errors of its own.
            other => Some(self.infer_record_literal(fields, other))
                .filter(|ty| ty.children().all(|field| *field != Type::Unknown)),
        };
        let Some(ty) = ty else { return self.error(id) };
        for (name, _) in fields {
            self.record_name(name.site, Usage::Write, || Symbol::field(&ty, &name.name));
        }
        self.record_aggregate(id, ty, ExprResolution::AsWritten)
    }

    /// Brings a literal's elements to one type, and gives that.
    pub(super) fn elements(&mut self, elements: &[&hir::Expr], expect: Expectation<'_>) -> Type {
        let hint = element_hint(expect);
        if let (Some(element), Expectation::CoerceTo(_)) = (hint, expect) {
            let values: Vec<_> = elements
                .iter()
                .map(|value| self.infer(value, Expectation::CoerceTo(element)))
                .collect();
            let element =
                values.iter().fold(element.clone(), |element, value| grow(&element, &value.ty));
            for value in values {
                self.coerce(value, &element);
            }
            return element;
        }
        let expect = hint.map_or(Expectation::None, Expectation::Like);
        let values = self
            .infer_together(elements, expect, |this, i, expect| this.infer(elements[i], expect));
        self.unify(values, "a list's elements must have one type").0
    }

    /// The bound of the lists of these bounds, joined. `None` if it cannot meet the expected one.
    fn joined_bound(
        &mut self,
        parts: &[Bound],
        element: &Type,
        site: Site,
        expect: Expectation<'_>,
    ) -> Option<Bound> {
        let total = |parts: &mut dyn Iterator<Item = &Bound>| {
            parts.fold(0_u32, |total, part| total.saturating_add(part.capacity()))
        };
        let (least, most) =
            (total(&mut parts.iter().filter(|part| part.is_exact())), total(&mut parts.iter()));
        let is_open = parts.iter().any(|part| matches!(part, Bound::Open(_)));
        let largest = parts.iter().map(|part| part.capacity()).fold(least, u32::max);
        let target = match expect {
            Expectation::Like(_) => {
                return Some(if is_open { Bound::Open(most) } else { Bound::AtMost(most) });
            }
            _ => expect.hint().filter(|ty| ty.as_list().is_some()),
        };
        let (target, bound) = match target.and_then(|ty| Some((ty, ty.as_list()?.bound))) {
            None => return Some(Bound::Open(largest.max(self.list_limit()))),
            Some((_, Bound::Open(capacity))) => return Some(Bound::Open(largest.max(capacity))),
            Some(written) => written,
        };
        let too_short = bound.is_exact() && !is_open && most < bound.capacity();
        if least <= bound.capacity() && !too_short {
            return Some(bound);
        }
        let own =
            if too_short && least < most { Bound::AtMost(most) } else { Bound::Exactly(least) };
        self.report(mismatch_problem(site, &Type::list(element.clone(), own), target));
        None
    }

    /// Checks a literal against the type that is expected, and gives that type as it has grown.
    fn check_record_literal(
        &mut self,
        ty: &Type,
        fields: &[(hir::Ident, hir::Expr)],
        site: Site,
    ) -> Option<Type> {
        let record = ty.as_record()?;
        let mut listed = Vec::new();
        for (name, value) in fields {
            let keys = || fields.iter().map(|(key, _)| key.name.clone()).collect();
            self.record_cursor(&name.name, |_| Cursor::Key { record: ty.clone(), listed: keys() });
            if let Some((_, field)) = record.field(&name.name) {
                self.record_name(name.site, Usage::Write, || Symbol::field(ty, &name.name));
                self.record_type(name.site, &field.ty);
            }
            match record.field(&name.name) {
                Some((position, field)) => {
                    listed.push((position, self.infer_field(ty, &field.name, value, &field.ty)))
                }
                None => {
                    self.report_unknown_field(ty, name);
                    self.infer_for_errors([value]);
                }
            }
        }
        let shape = |&(position, ref value): &(usize, Operand)| {
            Field::new(record.fields()[position].name.clone(), value.ty.clone())
        };
        let ty = match record.name() {
            Some(_) => ty.clone(),
            None => grow(ty, &Type::shape(listed.iter().map(shape).collect())),
        };
        let record = ty.as_record()?;
        let mut left_out: Vec<_> = record.fields().iter().map(Some).collect();
        let has_unknown_field = listed.len() < fields.len();
        for (position, value) in listed {
            left_out[position] = None;
            self.coerce(value, &record.fields()[position].ty);
        }
        // A field that it does not know is most likely the one that it seems to lack.
        if has_unknown_field {
            return None;
        }
        let lacking: Vec<_> =
            left_out.iter().flatten().filter(|field| !field.may_be_left_out()).collect();
        if !lacking.is_empty() {
            let names = listing(lacking.iter().map(|field| &field.name));
            let problem = Problem::new(Code::ShapeMismatch, site, format!("this `{ty}` lacks {names}"))
                .note("only a field that has a default, is optional or is a list of variable length may be left out");
            let problem = problem.fix_kind(FixKind::FillLiteral(
                lacking.into_iter().map(|&field| field.clone()).collect(),
            ));
            self.report(record.name().into_iter().fold(problem, |problem, name| {
                problem.related(Anchor::Declaration(name.clone()), "the shape that is needed")
            }));
            return None;
        }
        Some(ty.clone())
    }

    /// A literal's own type. Beside a number, it is a vector of such numbers.
    fn infer_record_literal(
        &mut self,
        fields: &[(hir::Ident, hir::Expr)],
        beside: Option<&Type>,
    ) -> Type {
        let beside = beside.filter(|ty| matches!(ty, Type::Number(_) | Type::Unknown));
        let field = |(name, value): &(hir::Ident, hir::Expr)| {
            let value = match beside {
                Some(number) => self.infer(value, Expectation::CoerceTo(number)),
                None => self.infer_unhinted_field(value),
            };
            Field::new(name.name.clone(), value.ty)
        };
        let own: Vec<_> = fields.iter().map(field).collect();
        self.note_mixed_record(fields, &own);
        Type::shape(own)
    }

    /// As `record_expr`, for a type that may be past a limit.
    pub(super) fn record_aggregate(
        &mut self,
        id: ExprId,
        ty: Type,
        resolution: ExprResolution,
    ) -> Operand {
        if self.check_size(&ty, id.site) {
            self.record_expr(id, ty, resolution)
        } else {
            self.error(id)
        }
    }
}

fn element_hint(expect: Expectation<'_>) -> Option<&Type> {
    match expect.hint()? {
        unknown @ Type::Unknown => Some(unknown),
        ty => ty.as_list().map(|list| &list.element).filter(|element| **element != Type::Never),
    }
}

fn literal_bound(length: u32, expect: Expectation<'_>) -> Bound {
    let stored_as = expect.hint().filter(|_| matches!(expect, Expectation::CoerceTo(_)));
    match stored_as.and_then(Type::as_list).map(|list| list.bound) {
        Some(Bound::Open(_)) | None if length == 0 => Bound::Open(0),
        Some(bound @ Bound::AtMost(_)) if bound.admits(length.into()) => bound,
        _ => Bound::Exactly(length),
    }
}
