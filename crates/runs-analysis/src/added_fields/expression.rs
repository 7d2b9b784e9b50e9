//! Rewrites expressions. Each comes with its declared type, and leaves with that type widened by
//! the fields that its value hides.

use runs_ir::{Expr, ExprKind, Projection, Site};
use runs_value::{Type, Value};

use super::Failure;
use super::access::{LocalPath, LocalStep};
use super::overwrite::{Overwrite, PreservedFields, has_added_fields};
use super::part::Part;
use super::provenance::{Cause, Provenance};
use super::statement::{FunctionRewriter, is_element, provenance_at};
use crate::stack::ensure_query_stack;

impl FunctionRewriter<'_, '_> {
    pub(super) fn expr(&mut self, expr: &mut Expr) -> Result<Provenance, Failure> {
        self.pass.fuel.take(1)?;
        let declared = expr.ty.clone();
        let provenance = ensure_query_stack(|| self.expr_kind(expr))?;
        self.pass.hides_anything |= provenance.hides_anything();
        expr.ty = provenance.widen(&declared);
        Ok(provenance)
    }

    /// Rewrites a value that is about to be stored, less its conversion to the type of its place.
    /// Gives its declared type as well.
    pub(super) fn before_conversion(
        &mut self,
        value: &mut Expr,
    ) -> Result<(Type, Provenance), Failure> {
        if let ExprKind::Convert(inner) = &mut value.kind {
            let (from, provenance) = (inner.ty.clone(), self.expr(inner)?);
            let converted = provenance.convert(&from, &value.ty, &self.pass.fuel)?;
            self.pass.hides_anything |= converted.hides_anything();
            value.ty = converted.widen(&value.ty);
            return Ok((from, provenance));
        }
        Ok((value.ty.clone(), self.expr(value)?))
    }

    pub(super) fn path(&mut self, path: &mut [Projection]) -> Result<(), Failure> {
        for step in path {
            if let Projection::Index { index, .. } = step {
                self.expr(index)?;
            }
        }
        Ok(())
    }

    fn expr_kind(&mut self, expr: &mut Expr) -> Result<Provenance, Failure> {
        let (ty, at) = (expr.ty.clone(), self.at(expr.site));
        let mut provenance = Provenance::default();
        match &mut expr.kind {
            ExprKind::Constant(value) => {
                provenance.may_be_rebuilt = matches!(value, Value::List(_));
                provenance.is_bottom =
                    *value == Value::None || provenance.may_be_rebuilt && value.parts().is_empty();
            }
            ExprKind::Local(local) => provenance = self.provenance(*local).clone(),
            ExprKind::Project(whole, step) => {
                let part = Part::at(step, &whole.ty);
                provenance = self.expr(whole)?;
                self.path(std::slice::from_mut(step))?;
                if let Some(part) = part {
                    let whole = std::mem::take(&mut provenance);
                    provenance = whole.part(&part);
                    provenance.derive_from_own(&whole, at);
                }
            }
            ExprKind::Record(fields) => {
                for (position, value) in fields {
                    let part = Part::at(&Projection::Field(*position), &ty).expect("a field");
                    provenance.set_part(part, self.expr(value)?);
                }
                self.pass.fuel.take(provenance.size())?;
            }
            ExprKind::Member(member, fields) => {
                for (field, value) in fields.iter_mut().enumerate() {
                    let part = Part::MemberField { member: *member as usize, field };
                    provenance.write_part(part, self.as_declared(value)?, at);
                }
                self.pass.fuel.take(provenance.size())?;
            }
            ExprKind::Truncate(list, length) => {
                provenance = self.expr(list)?;
                self.expr(length)?;
            }
            ExprKind::List(elements) => {
                provenance = Provenance::of_list(self.unified(elements.iter_mut().collect())?)
            }
            ExprKind::Repeat(element, _) => provenance = Provenance::of_list(self.expr(element)?),
            ExprKind::With(base, updates) => provenance = self.with(base, updates, at.site)?,
            ExprKind::Concat(lists) => provenance = self.concat(lists)?,
            ExprKind::Call(call) => match self.call(call)? {
                (callee, _) if callee.outputs.len() == 1 => provenance = callee.outputs[0].clone(),
                (callee, original) => {
                    for (&output, own) in original.outputs.iter().zip(&callee.outputs) {
                        provenance.set_part(
                            Part::Field(original.local(output).name.clone()),
                            own.clone(),
                        );
                    }
                }
            },
            ExprKind::If(arms, otherwise) => {
                arms.iter_mut().try_for_each(|(test, _)| self.expr(test).map(drop))?;
                let values = arms.iter_mut().map(|(_, value)| value).chain([&mut **otherwise]);
                provenance = self.unified(values.collect())?;
            }
            ExprKind::And(conditions) | ExprKind::Or(conditions) => {
                for condition in conditions {
                    provenance.derive_from(&self.expr(condition)?, at);
                }
            }
            ExprKind::Unary(..) | ExprKind::Arithmetic(..) => provenance = self.arithmetic(expr)?,
            ExprKind::Compare(_, left, right) => {
                provenance.derive_from(&self.as_declared(left)?, at);
                provenance.derive_from(&self.as_declared(right)?, at);
            }
            ExprKind::IsPresent(whole) | ExprKind::Length(whole) | ExprKind::Capacity(whole) => {
                self.expr(whole)?;
            }
            ExprKind::Cast(operand) => provenance.derive_from(&self.expr(operand)?, at),
            ExprKind::Convert(inner) => {
                let from = inner.ty.clone();
                provenance = self.expr(inner)?.convert(&from, &ty, &self.pass.fuel)?;
            }
        }
        Ok(provenance)
    }

    /// Rewrites an operand, which must not show what it hides.
    fn as_declared(&mut self, operand: &mut Expr) -> Result<Provenance, Failure> {
        let declared = operand.ty.clone();
        let provenance = self.expr(operand)?;
        convert(operand, &declared);
        Ok(provenance)
    }

    /// Rewrites values of one type, so that they still have one.
    fn unified(&mut self, mut values: Vec<&mut Expr>) -> Result<Provenance, Failure> {
        let Some(declared) = values.first().map(|it| it.ty.clone()) else {
            return Ok(Provenance::bottom());
        };
        let mut provenance = Provenance::bottom();
        for value in &mut values {
            provenance.join(&self.expr(value)?)?;
        }
        let ty = provenance.widen(&declared);
        values.into_iter().for_each(|value| convert(value, &ty));
        Ok(provenance)
    }

    /// What is joined to a whole list is new, whatever it was made from: no element has gone that
    /// it could stand for.
    fn concat(&mut self, lists: &mut [Expr]) -> Result<Provenance, Failure> {
        let mut parts = Vec::new();
        for list in lists.iter_mut() {
            let (declared, own) = (list.ty.clone(), self.expr(list)?);
            let is_whole =
                !own.may_be_rebuilt && !own.is_bottom && has_added_fields(&own, &declared);
            parts.push((declared, own, is_whole));
        }
        let (mut provenance, has_whole) =
            (Provenance::bottom(), parts.iter().any(|(.., is_whole)| *is_whole));
        for (_, own, is_whole) in &mut parts {
            if has_whole && !*is_whole {
                own.may_be_rebuilt = false;
                own.for_each(&mut |inner| {
                    inner.sources.clear();
                    inner.losses.retain(|_, loss| loss.cause != Cause::Rebuilt);
                });
            }
            provenance.join(own)?;
        }
        for (list, (declared, ..)) in lists.iter_mut().zip(&parts) {
            convert(list, &provenance.widen(declared));
        }
        Ok(provenance)
    }

    fn with(
        &mut self,
        base: &mut Expr,
        updates: &mut [(Vec<Projection>, Expr)],
        site: Site,
    ) -> Result<Provenance, Failure> {
        let declared = base.ty.clone();
        let original = self.expr(base)?;
        let (mut provenance, mut kept) = (original.clone(), Vec::new());
        for (path, value) in updates.iter_mut() {
            self.path(path)?;
            let (from, mut new) = self.before_conversion(value)?;
            let to = path.iter().fold(&declared, |ty, step| step.part_of(ty));
            let mut place = LocalPath::read_by(base);
            place.iter_mut().for_each(|place| place.steps.extend(path.iter().map(LocalStep::of)));
            let overwrite = Overwrite {
                place,
                is_set: true,
                is_element: is_element(path),
                is_write_back: false,
                values: std::slice::from_ref(value),
                site,
            };
            let old = provenance_at(&original, &declared, path);
            kept.push((self.preserved_fields(&overwrite, (&mut new, &from), (&old, to))?, to));
            let mut new = new.convert(&from, to, &self.pass.fuel)?;
            for (depth, step) in path.iter().enumerate().rev() {
                let whole = path[..depth].iter().fold(&declared, |ty, step| step.part_of(ty));
                if let Some(part) = Part::at(step, whole) {
                    let inner = std::mem::replace(&mut new, Provenance::bottom());
                    new.write_part(part, inner, self.at(site));
                }
            }
            provenance.join(&new)?;
            if let [step] = &path[..]
                && let Some(Part::Field(name)) = Part::at(step, &declared)
            {
                provenance.losses.remove(&name);
            }
        }
        for ((path, value), (kept, to)) in updates.iter_mut().zip(kept) {
            convert(value, &provenance_at(&provenance, &declared, path).widen(to));
            if !kept.is_empty() {
                *value = kept.restore(&read(base.clone(), path), value.clone());
            }
        }
        convert(base, &provenance.widen(&declared));
        Ok(provenance)
    }

    /// Works on the declared fields alone. If one operand hides any, the result is a change of it.
    fn arithmetic(&mut self, expr: &mut Expr) -> Result<Provenance, Failure> {
        let (mut provenance, mut operands) = (Provenance::default(), Vec::new());
        self.operands(expr, &mut operands)?;
        for (own, _) in &operands {
            provenance.derive_from(own, self.at(expr.site));
        }
        if expr.ty.as_record().is_none() {
            return Ok(provenance);
        }
        for (own, _) in &operands {
            provenance.losses.extend(own.losses.clone());
        }
        operands.retain(|(own, place)| !own.hidden.is_empty() || own.is_bottom && place.is_some());
        match &operands[..] {
            [(own, Some(place))] => {
                let widened = converted(expr.clone(), &own.widen(&expr.ty));
                *expr = PreservedFields::all_hidden(own).restore(place, widened);
                let mut changed = own.clone();
                changed.derive_from(&provenance, self.at(expr.site));
                Ok(changed)
            }
            _ => Ok(provenance),
        }
    }

    /// Each operand of some arithmetic, with the vector itself if it can be read again for nothing.
    fn operands(
        &mut self,
        expr: &mut Expr,
        found: &mut Vec<(Provenance, Option<Expr>)>,
    ) -> Result<(), Failure> {
        match &mut expr.kind {
            ExprKind::Unary(_, operand) => self.operands(operand, found),
            ExprKind::Arithmetic(first, rest) => {
                self.operands(first, found)?;
                rest.iter_mut().try_for_each(|step| self.operands(&mut step.operand, found))
            }
            _ => {
                let (declared, provenance) = (expr.ty.clone(), self.expr(expr)?);
                let inner = if let ExprKind::Convert(inner) = &expr.kind { inner } else { &*expr };
                let is_place =
                    declared.as_record().is_some() && LocalPath::read_by(inner).is_some();
                found.push((provenance, is_place.then(|| expr.clone())));
                convert(expr, &declared);
                Ok(())
            }
        }
    }
}

pub(super) fn converted(value: Expr, ty: &Type) -> Expr {
    if value.ty == *ty {
        return value;
    }
    Expr { site: value.site, ty: ty.clone(), kind: ExprKind::Convert(Box::new(value)) }
}

pub(super) fn convert(value: &mut Expr, ty: &Type) {
    let kind = std::mem::replace(&mut value.kind, ExprKind::Constant(Value::None));
    *value = converted(Expr { site: value.site, ty: value.ty.clone(), kind }, ty);
}

/// A part of a value.
pub(super) fn read(whole: Expr, path: &[Projection]) -> Expr {
    path.iter().fold(whole, |whole, step| Expr {
        site: whole.site,
        ty: step.part_of(&whole.ty).clone(),
        kind: ExprKind::Project(Box::new(whole), Box::new(step.clone())),
    })
}
