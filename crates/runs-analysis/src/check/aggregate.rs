//! Making lists and records: their literals, and `++`.

use runs_ir::{Bound, Expr, ExprKind, Field, Site, Type, Value};
use rustc_hash::FxHashMap;

use super::Checker;
use super::convert::misfit;
use super::expr::Expect;
use crate::diagnostic::{Anchor, Code, Problem, Remedy, listing};
use crate::hir;
use crate::notes::{Cursor, Symbol, Usage};
use crate::shapes::{grow, join};

impl Checker<'_> {
    pub(super) fn list(&mut self, elements: &[hir::Expr], site: Site, expect: Expect<'_>) -> Expr {
        let (element, values) = self.elements(&elements.iter().collect::<Vec<_>>(), expect);
        let ty = Type::list(element, literal_bound(values.len() as u32, expect));
        let kind = constants(&values)
            .map_or(ExprKind::List(values), |all| ExprKind::Constant(Value::list(all)));
        self.within_limits(Expr { site, ty, kind })
    }

    pub(super) fn repeat(
        &mut self,
        value: &hir::Expr,
        count: &hir::Expr,
        site: Site,
        expect: Expect<'_>,
    ) -> Expr {
        let (element, mut values) = self.elements(&[value], expect);
        let Some(count) = self.constant_length(count) else { return self.unknown(site) };
        let ty = Type::list(element, literal_bound(count, expect));
        self.within_limits(Expr {
            site,
            ty,
            kind: ExprKind::Repeat(Box::new(values.remove(0)), count),
        })
    }

    pub(super) fn concat(&mut self, parts: &[&hir::Expr], site: Site, expect: Expect<'_>) -> Expr {
        let stored_as = match expect {
            Expect::Into(ty) => ty.without_optional().as_list(),
            _ => None,
        };
        let wanted = element_hint(expect).map(|element| self.open_list(element.clone()));
        let part_expect = wanted.as_ref().map_or(Expect::Nothing, Expect::Into);
        let parts = match stored_as.and(wanted.as_ref()) {
            Some(_) => parts.iter().map(|part| self.infer(part, part_expect)).collect(),
            None => {
                self.infer_alike(parts, part_expect, |this, i, expect| this.infer(parts[i], expect))
            }
        };
        let is_list = |ty: &Type| ty.as_list().is_some();
        let parts = self.require_all(parts, "`++` joins lists", is_list);
        let lists: Option<Vec<_>> = parts.iter().map(|part| part.ty.as_list()).collect();
        let Some(lists) = lists else { return self.unknown(site) };
        let bounds: Vec<_> = lists.iter().map(|list| list.bound).collect();

        let mut element = stored_as.map_or(Type::Never, |list| list.element.clone());
        let is_given = element != Type::Never;
        for (list, part) in lists.iter().zip(&parts) {
            element = match join(&element, &list.element) {
                _ if is_given => grow(&element, &list.element),
                Some(joined) => joined,
                None => {
                    let first = (parts[0].site, &parts[0].ty);
                    return self.fail(self.disagreement(
                        first,
                        part,
                        "`++` joins lists of one type",
                    ));
                }
            };
        }
        let Some(bound) = self.joined_bound(&bounds, &element, site, expect) else {
            return self.unknown(site);
        };
        let of_element = |(part, bound)| self.coerce(part, &Type::list(element.clone(), bound));
        let parts = parts.into_iter().zip(bounds).map(of_element).collect();
        self.within_limits(Expr {
            site,
            ty: Type::list(element, bound),
            kind: ExprKind::Concat(parts),
        })
    }

    pub(super) fn record(
        &mut self,
        fields: &[(hir::Ident, hir::Expr)],
        site: Site,
        expect: Expect<'_>,
    ) -> Expr {
        let mut first_mention = FxHashMap::default();
        for (name, _) in fields {
            if let Some(&first) = first_mention.get(&name.name) {
                self.infer_for_errors(fields.iter().map(|(_, value)| value));
                return self.fail(super::declaration::duplicate(name, first, "this record"));
            }
            first_mention.insert(&name.name, name.site);
        }
        let made = match expect.hint() {
            Some(ty @ Type::Record(_)) => self.record_as(ty, fields, site),
            other => Some(self.record_as_listed(fields, other)),
        };
        let Some((ty, mut values)) = made else { return self.unknown(site) };
        for (name, _) in fields {
            self.note(name.site, Usage::Write, || Symbol::field(&ty, &name.name));
        }
        let kind = if values.iter().all(|(_, value)| matches!(value.kind, ExprKind::Constant(_))) {
            values.sort_by_key(|&(position, _)| position);
            let values = constants(values.iter().map(|(_, value)| value));
            ExprKind::Constant(Value::record(values.unwrap_or_default()))
        } else {
            ExprKind::Record(values)
        };
        self.within_limits(Expr { site, ty, kind })
    }

    /// A literal's elements, all of one type.
    fn elements(&mut self, elements: &[&hir::Expr], expect: Expect<'_>) -> (Type, Vec<Expr>) {
        let hint = element_hint(expect);
        if let (Some(element), Expect::Into(_)) = (hint, expect) {
            let values: Vec<_> =
                elements.iter().map(|value| self.infer(value, Expect::Into(element))).collect();
            let element =
                values.iter().fold(element.clone(), |element, value| grow(&element, &value.ty));
            let values = values.into_iter().map(|value| self.coerce(value, &element)).collect();
            return (element, values);
        }
        let expect = hint.map_or(Expect::Nothing, Expect::Beside);
        let values =
            self.infer_alike(elements, expect, |this, i, expect| this.infer(elements[i], expect));
        self.unify(values, "a list's elements must have one type")
    }

    /// The bound of the lists of these bounds, joined. `None` if it cannot meet the expected one.
    fn joined_bound(
        &mut self,
        parts: &[Bound],
        element: &Type,
        site: Site,
        expect: Expect<'_>,
    ) -> Option<Bound> {
        let total = |parts: &mut dyn Iterator<Item = &Bound>| {
            parts.fold(0_u32, |total, part| total.saturating_add(part.capacity()))
        };
        let (least, most) =
            (total(&mut parts.iter().filter(|part| part.is_exact())), total(&mut parts.iter()));
        let is_open = parts.iter().any(|part| matches!(part, Bound::Open(_)));
        let largest = parts.iter().map(|part| part.capacity()).fold(least, u32::max);
        let target = match expect {
            Expect::Beside(_) => {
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
        self.report(misfit(site, &Type::list(element.clone(), own), target));
        None
    }

    fn record_as(
        &mut self,
        ty: &Type,
        fields: &[(hir::Ident, hir::Expr)],
        site: Site,
    ) -> Option<(Type, Vec<(usize, Expr)>)> {
        let record = ty.as_record()?;
        let mut listed = Vec::new();
        for (name, value) in fields {
            let keys = || fields.iter().map(|(key, _)| key.name.clone()).collect();
            self.note_cursor(&name.name, |_| Cursor::Key { record: ty.clone(), listed: keys() });
            if let Some((_, field)) = record.field(&name.name) {
                self.note(name.site, Usage::Write, || Symbol::field(ty, &name.name));
                self.note_type(name.site, &field.ty);
            }
            match record.field(&name.name) {
                Some((position, field)) => {
                    listed.push((position, self.infer(value, Expect::Into(&field.ty))))
                }
                None => {
                    self.report_unknown_field(ty, name);
                    self.infer_for_errors([value]);
                }
            }
        }
        let shape = |&(position, ref value): &(usize, Expr)| {
            Field::new(record.fields()[position].name.clone(), value.ty.clone())
        };
        let ty = match record.name() {
            Some(_) => ty.clone(),
            None => grow(ty, &Type::shape(listed.iter().map(shape).collect())),
        };
        let record = ty.as_record()?;
        let mut left_out: Vec<_> = record.fields().iter().map(Some).collect();
        let mut values = Vec::new();
        for (position, value) in listed {
            left_out[position] = None;
            values.push((position, self.coerce(value, &record.fields()[position].ty)));
        }
        // A field that it does not know is most likely the one that it seems to lack.
        if values.len() < fields.len() {
            return None;
        }
        let lacking: Vec<_> =
            left_out.iter().flatten().filter(|field| !field.may_be_left_out()).collect();
        if !lacking.is_empty() {
            let names = listing(lacking.iter().map(|field| &field.name));
            let problem = Problem::new(Code::ShapeMismatch, site, format!("this `{ty}` lacks {names}"))
                .note("only a field that has a default, is optional or is a list of variable length may be left out");
            let problem = problem.remedy(Remedy::FillLiteral(
                lacking.into_iter().map(|&field| field.clone()).collect(),
            ));
            self.report(record.name().into_iter().fold(problem, |problem, name| {
                problem.related(Anchor::Declaration(name.clone()), "the shape that is needed")
            }));
            return None;
        }
        values.extend(left_out.into_iter().enumerate().filter_map(|(position, field)| {
            let kind = ExprKind::Constant(field?.default_value());
            Some((position, Expr { site, ty: field?.ty.clone(), kind }))
        }));
        Some((ty.clone(), values))
    }

    /// Beside a number, a literal is a vector of such numbers.
    fn record_as_listed(
        &mut self,
        fields: &[(hir::Ident, hir::Expr)],
        beside: Option<&Type>,
    ) -> (Type, Vec<(usize, Expr)>) {
        let beside = beside.filter(|ty| matches!(ty, Type::Number(_) | Type::Unknown));
        let expect = beside.map_or(Expect::Nothing, Expect::Into);
        let values: Vec<_> = fields.iter().map(|(_, value)| self.infer(value, expect)).collect();
        let shape = fields
            .iter()
            .zip(&values)
            .map(|((name, _), value)| Field::new(name.name.clone(), value.ty.clone()));
        (Type::shape(shape.collect()), values.into_iter().enumerate().collect())
    }

    fn within_limits(&mut self, value: Expr) -> Expr {
        if self.check_size(&value.ty, value.site) { value } else { self.unknown(value.site) }
    }
}

fn element_hint(expect: Expect<'_>) -> Option<&Type> {
    match expect.hint()? {
        unknown @ Type::Unknown => Some(unknown),
        ty => ty.as_list().map(|list| &list.element).filter(|element| **element != Type::Never),
    }
}

fn literal_bound(length: u32, expect: Expect<'_>) -> Bound {
    let stored_as = expect.hint().filter(|_| matches!(expect, Expect::Into(_)));
    match stored_as.and_then(Type::as_list).map(|list| list.bound) {
        Some(Bound::Open(_)) | None if length == 0 => Bound::Open(0),
        Some(bound @ Bound::AtMost(_)) if bound.admits(length.into()) => bound,
        _ => Bound::Exactly(length),
    }
}

fn constants<'a>(values: impl IntoIterator<Item = &'a Expr>) -> Option<Vec<Value>> {
    let constant = |value: &Expr| match &value.kind {
        ExprKind::Constant(constant) => Some(constant.clone()),
        _ => None,
    };
    values.into_iter().map(constant).collect()
}
