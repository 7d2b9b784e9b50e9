//! Decides what becomes of a record's added fields when one that lacks them is written in its
//! place: they are kept if it is an update of the same record, and otherwise reset or reported as
//! lost.

use runs_ir::{Expr, ExprKind, Function, LocalId, Projection, Site, StmtKind};
use runs_value::{Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Failure;
use super::access::{LocalPath, LocalStep};
use super::expression::{converted, read};
use super::part::Part;
use super::provenance::{Cause, Loss, Provenance};
use super::statement::FunctionRewriter;
use crate::shapes::has_all;

/// An assignment, an update of a `with`, or the write-back of an output.
#[derive(Clone)]
pub(super) struct Overwrite<'a> {
    pub place: Option<LocalPath>,
    /// Whether the place is known to hold a value.
    pub is_set: bool,
    pub is_element: bool,
    pub is_write_back: bool,
    /// What the new value is computed from.
    pub values: &'a [Expr],
    pub site: Site,
}

/// The added fields that stay as they were in the place.
#[derive(Default)]
pub(super) struct PreservedFields {
    fields: Vec<Name>,
    inside: Vec<(Name, PreservedFields)>,
}

/// Whether the new value is the same record as the old.
enum Identity {
    /// It is the old record, changed.
    Same,
    /// It is another, and its provenance says whether anything is lost with that.
    Other,
    Unknown,
}

/// What a value is computed from.
#[derive(Default)]
struct Reads {
    its_place: bool,
    /// Some record with added fields that is not in that place.
    others: bool,
}

impl FunctionRewriter<'_, '_> {
    /// Each side is a provenance and a declared type. The new value's provenance is made to say
    /// what is lost, and to say nothing of what is kept.
    pub(super) fn preserved_fields(
        &self,
        overwrite: &Overwrite<'_>,
        (new, from): (&mut Provenance, &Type),
        (old, to): (&Provenance, &Type),
    ) -> Result<PreservedFields, Failure> {
        let mut kept = PreservedFields::default();
        let records = from.without_optional().as_record().zip(to.without_optional().as_record());
        let Some((source, target)) = records.filter(|(a, b)| a != b || old.hides_anything()) else {
            return Ok(kept);
        };
        self.pass.fuel.take(1)?;
        let inside = Overwrite { is_element: false, ..overwrite.clone() };
        for field in source.fields() {
            let Some((_, own)) = target.field(&field.name) else { continue };
            let part = Part::Field(field.name.clone());
            let mut provenance = new.part(&part);
            let inner = self.preserved_fields(
                &inside,
                (&mut provenance, &field.ty),
                (&old.part(&part), &own.ty),
            )?;
            kept.inside.extend((!inner.is_empty()).then(|| (field.name.clone(), inner)));
            new.set_part(part, provenance);
        }
        if !has_all(source, target) {
            // This only changes some fields of a wider record.
            new.hidden.clear();
            return Ok(kept);
        }

        let is_uncertain = !new.hidden.is_empty() && (new.may_be_new || !new.losses.is_empty());
        let added = target.fields().iter().filter(|field| field.is_added).chain(&old.hidden);
        let lacking = added
            .map(|field| field.name.clone())
            .filter(|name| source.field(name).is_none() && (is_uncertain || !new.hides(name)));
        let lacking: Vec<_> = lacking.collect();
        if lacking.is_empty() || new.is_bottom {
            return Ok(kept);
        }
        let is_derived = lacking.iter().any(|name| new.loss_of(name).is_some());
        let Overwrite { is_set, is_element, is_write_back, .. } = *overwrite;
        let reads = self.reads(overwrite);
        let identity = match () {
            _ if !is_set && !reads.its_place => Identity::Other,
            _ if is_uncertain && reads.its_place && !reads.others => Identity::Same,
            _ if is_uncertain && (is_element || is_write_back) => Identity::Unknown,
            _ if is_uncertain => Identity::Other,
            _ if is_write_back => Identity::Same,
            // Code that names the extended record makes a new one, as a literal of it does.
            _ if !is_derived && old.hidden.is_empty() => Identity::Other,
            _ if reads.its_place => Identity::Same,
            _ if is_element => Identity::Unknown,
            // There may be no record there to be the same as.
            _ if is_derived && matches!(to, Type::Optional(_)) => Identity::Other,
            _ => Identity::Same,
        };
        match identity {
            Identity::Other => {}
            Identity::Unknown => {
                let loss = Loss { cause: Cause::Overwritten, at: self.at(overwrite.site) };
                lacking.into_iter().for_each(|name| _ = new.losses.entry(name).or_insert(loss));
            }
            Identity::Same => {
                new.hidden.retain(|field| !lacking.contains(&field.name));
                new.losses.retain(|name, _| !lacking.contains(name));
                new.may_be_new = false;
                new.set_bottom(true, source);
                kept.fields = lacking;
            }
        }
        Ok(kept)
    }

    /// Looks through each local that is only another name for a value.
    fn reads(&self, overwrite: &Overwrite<'_>) -> Reads {
        let (mut reads, mut seen) = (Reads::default(), FxHashSet::default());
        let mut pending: Vec<&Expr> = overwrite.values.iter().collect();
        while let Some(expr) = pending.pop() {
            let Some(place) = expr.as_place() else {
                pending.extend(expr.operands());
                continue;
            };
            if overwrite.place.as_ref().is_some_and(|it| self.is_inside(&LocalPath::of(&place), it))
            {
                reads.its_place = true;
            } else if let Some(&values) = self.definitions.get(&place.local) {
                pending.extend(seen.insert(place.local).then_some(values).into_iter().flatten());
            } else {
                reads.others |=
                    expr.ty.depth() > 0 && has_added_fields(&self.provenance_at(&place), &expr.ty);
            }
        }
        reads
    }

    /// An input counts as the output of its name.
    fn is_inside(&self, inner: &LocalPath, outer: &LocalPath) -> bool {
        let name = |access: &LocalPath| &self.code.local(access.variable).name;
        let is_its_input = self.code.inputs.contains(&inner.variable)
            && self.code.outputs.contains(&outer.variable)
            && name(inner) == name(outer);
        let [inner_steps, outer_steps] = [inner, outer].map(|access| {
            access.steps.iter().filter(|it| **it != LocalStep::Present).collect::<Vec<_>>()
        });
        (inner.variable == outer.variable || is_its_input) && inner_steps.starts_with(&outer_steps)
    }
}

impl PreservedFields {
    pub(super) fn all_hidden(provenance: &Provenance) -> PreservedFields {
        let fields = provenance.hidden.iter().map(|field| field.name.clone()).collect();
        PreservedFields { fields, inside: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.inside.is_empty()
    }

    /// The new value, with these fields taken from the old one.
    pub(super) fn restore(&self, old: &Expr, new: Expr) -> Expr {
        if self.is_empty() {
            return new;
        }
        let (site, ty) = (new.site, new.ty.clone());
        let expr = |ty: &Type, kind| Expr { site, ty: ty.clone(), kind };
        if !matches!(ty, Type::Optional(_)) {
            let mut updates = Vec::new();
            self.collect_updates(old, &new, &[], &mut updates);
            return expr(&ty, ExprKind::With(Box::new(new), updates));
        }
        let sides = [old.clone(), new.clone()];
        let tests = sides.clone().map(|it| expr(&Type::Bool, ExprKind::IsPresent(Box::new(it))));
        let [old, present] = sides.map(|side| read(side, &[Projection::Present]));
        let arm = (
            expr(&Type::Bool, ExprKind::And(tests.into())),
            converted(self.restore(&old, present), &ty),
        );
        expr(&ty, ExprKind::If(vec![arm], Box::new(new)))
    }

    fn collect_updates(
        &self,
        old: &Expr,
        new: &Expr,
        path: &[Projection],
        updates: &mut Vec<(Vec<Projection>, Expr)>,
    ) {
        let parts = |name: &Name| {
            let [in_old, in_new] = [old, new].map(|side| {
                let found = side.ty.as_record().and_then(|record| record.field(name));
                [Projection::Field(found.expect("both have the field").0)]
            });
            (read(old.clone(), &in_old), read(new.clone(), &in_new), [path, &in_new].concat())
        };
        for (old, new, path) in self.fields.iter().map(parts) {
            updates.push((path, converted(old, &new.ty)));
        }
        for (name, kept) in &self.inside {
            let (old, new, path) = parts(name);
            match new.ty {
                Type::Optional(_) => updates.push((path, kept.restore(&old, new))),
                _ => kept.collect_updates(&old, &new, &path, updates),
            }
        }
    }
}

/// Whether a value is, or holds, records with added fields.
pub(super) fn has_added_fields(provenance: &Provenance, ty: &Type) -> bool {
    let mut fields = ty.innermost().as_record().into_iter().flat_map(|record| record.fields());
    provenance.hides_anything() || fields.any(|field| field.is_added)
}

/// What each local that is written only once, and whole, is computed from: its value, or the
/// arguments of the call in an expression that it is the result of.
pub(super) fn definitions(code: &Function) -> FxHashMap<LocalId, &[Expr]> {
    let mut values: FxHashMap<_, _> = code.inputs.iter().map(|&input| (input, None)).collect();
    for outer in &code.body {
        outer.walk(&mut |statement| {
            for place in statement.operands().0 {
                let value = match &statement.kind {
                    _ if !place.path.is_empty() => None,
                    StmtKind::Assign { value, .. } => Some(std::slice::from_ref(value)),
                    StmtKind::Call { call, .. } if code.local(place.local).name.is_empty() => {
                        Some(&call.arguments[..])
                    }
                    _ => None,
                };
                values.entry(place.local).and_modify(|known| *known = None).or_insert(value);
            }
        });
    }
    values.into_iter().filter_map(|(local, value)| Some((local, value?))).collect()
}
