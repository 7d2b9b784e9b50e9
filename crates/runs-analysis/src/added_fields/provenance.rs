//! The abstract domain: which added fields a value hides, and which it was computed from or lost.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use runs_ir::{FunctionId, Site};
use runs_value::{Field, Name, RecordType, Type, Value};

use super::part::Part;
use super::{Failure, Fuel};
use crate::shapes::has_all;

/// A tree that follows a declared type, and that holds for every path through the code. The default
/// is a value that hides nothing, and is not computed from one that does.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Provenance {
    /// The added fields that follow a record's own.
    pub hidden: Vec<Field>,
    /// The lattice's bottom: no value comes from here, nor from any part that is not listed. Such
    /// are `none` and `[]`.
    pub is_bottom: bool,
    /// The record may be a new one, whose hidden fields are only their defaults.
    pub may_be_new: bool,
    /// The list may have been begun afresh, and so lack elements of the one that it stands for.
    pub may_be_rebuilt: bool,
    /// The added fields that the record should have kept, and may not have.
    pub losses: BTreeMap<Name, Loss>,
    /// It is computed from records that hide these fields. Each comes with a place where one is
    /// read.
    pub sources: BTreeMap<Name, ProgramPoint>,
    parts: BTreeMap<Part, Rc<Provenance>>,
}

/// A site in the original program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ProgramPoint {
    pub function: FunctionId,
    pub site: Site,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Loss {
    pub cause: Cause,
    pub at: ProgramPoint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cause {
    /// The record was made from the fields of others, so it may be meant as one of them.
    Rebuilt,
    /// It took the place of a list's element, as a change to that or as a successor.
    Overwritten,
    /// It went through the state or a member's field, whose layouts have no room to hide anything.
    Stored,
}

impl Provenance {
    pub(super) fn bottom() -> Provenance {
        Provenance { is_bottom: true, ..Provenance::default() }
    }

    /// A list that is written out.
    pub(super) fn of_list(element: Provenance) -> Provenance {
        let mut list = Provenance { may_be_rebuilt: true, ..Provenance::default() };
        list.set_part(Part::Element, element);
        list
    }

    /// A record that has all of its parts still to come.
    pub(super) fn of_unset_record(record: &RecordType) -> Provenance {
        let mut provenance = Provenance::bottom();
        provenance.set_bottom(false, record);
        provenance
    }

    pub(super) fn part(&self, part: &Part) -> Provenance {
        self.parts
            .get(part)
            .map_or_else(|| self.unlisted_part(), |provenance| (**provenance).clone())
    }

    pub(super) fn set_part(&mut self, part: Part, mut provenance: Provenance) {
        if part == Part::Element {
            // From here on it is an element like any other, and the defaults are its own.
            provenance.for_each(&mut |inner| inner.may_be_new = false);
        }
        if provenance == self.unlisted_part() {
            self.parts.remove(&part);
        } else {
            self.parts.insert(part, Rc::new(provenance));
        }
    }

    /// As `set_part`, for a value that is written there by the code at a point.
    pub(super) fn write_part(&mut self, part: Part, mut provenance: Provenance, at: ProgramPoint) {
        if let Part::MemberField { .. } = part {
            provenance.drop_hidden(at);
        }
        self.set_part(part, provenance);
    }

    /// Notes that the value is stored in its declared type, and so loses all that it hides.
    pub(super) fn drop_hidden(&mut self, at: ProgramPoint) {
        let loss = Loss { cause: Cause::Stored, at };
        self.for_each(&mut |inner| {
            let dropped = std::mem::take(&mut inner.hidden).into_iter();
            inner.losses.extend(dropped.map(|field| (field.name, loss)));
        });
    }

    /// Changes this for a record, and not for its fields.
    pub(super) fn set_bottom(&mut self, is_bottom: bool, record: &RecordType) {
        let parts = record.fields().iter().map(|field| Part::Field(field.name.clone()));
        let parts: Vec<_> = parts.map(|part| (self.part(&part), part)).collect();
        self.is_bottom = is_bottom;
        parts.into_iter().for_each(|(provenance, part)| self.set_part(part, provenance));
    }

    /// Changes this and each part that is listed, at any depth.
    pub(super) fn for_each(&mut self, change: &mut impl FnMut(&mut Provenance)) {
        change(self);
        self.parts.values_mut().for_each(|part| Rc::make_mut(part).for_each(change));
    }

    pub(super) fn size(&self) -> usize {
        1 + self.parts.values().map(|part| part.size()).sum::<usize>()
    }

    pub(super) fn hides_anything(&self) -> bool {
        !self.hidden.is_empty() || self.parts.values().any(|part| part.hides_anything())
    }

    pub(super) fn hides(&self, name: &Name) -> bool {
        self.hidden.iter().any(|field| field.name == *name)
    }

    /// Notes that this is computed from `other`, all of which is read there.
    pub(super) fn derive_from(&mut self, other: &Provenance, at: ProgramPoint) {
        self.derive_from_own(other, at);
        other.parts.values().for_each(|part| self.derive_from(part, at));
    }

    /// The same, where nothing is read of `other` but this part of it.
    pub(super) fn derive_from_own(&mut self, other: &Provenance, at: ProgramPoint) {
        let hidden = other.hidden.iter().map(|field| (&field.name, &at));
        for (name, at) in other.sources.iter().chain(hidden) {
            self.sources.entry(name.clone()).or_insert(*at);
        }
    }

    /// What it means if this record, which lacks an added field, is given its default.
    pub(super) fn loss_of(&self, field: &Name) -> Option<Loss> {
        self.losses.get(field).copied().or_else(|| {
            let at = self.source_of(field)?;
            Some(Loss { cause: Cause::Rebuilt, at })
        })
    }

    /// A loss of a field that the declared type has.
    pub(super) fn visible_loss(&self, ty: &Type) -> Option<(Name, Loss)> {
        let record = ty.without_optional().as_record();
        let is_visible = |name: &Name| {
            record.and_then(|record| record.field(name)).is_some_and(|(_, field)| field.is_added)
        };
        let own = self.losses.iter().find(|(name, _)| is_visible(name));
        own.map(|(name, loss)| (name.clone(), *loss)).or_else(|| {
            self.parts.iter().find_map(|(part, provenance)| provenance.visible_loss(part.of(ty)?))
        })
    }

    /// Makes this hold for the values of `other` too.
    pub(super) fn join(&mut self, other: &Provenance) -> Result<(), Failure> {
        if *other == Provenance::bottom() || self == other {
            return Ok(());
        }
        if !self.is_bottom && !other.is_bottom {
            let gaps = [(&*self, other), (other, &*self)].into_iter().flat_map(|(bare, full)| {
                let lacking = full.hidden.iter().filter(move |field| !bare.hides(&field.name));
                lacking.map(move |field| (field.name.clone(), bare.loss_of(&field.name)))
            });
            for (name, loss) in gaps.collect::<Vec<_>>() {
                self.may_be_new = true;
                self.losses
                    .extend(loss.filter(|_| !self.losses.contains_key(&name)).map(|it| (name, it)));
            }
        }
        for field in &other.hidden {
            match self.hidden.iter().find(|own| own.name == field.name) {
                Some(own) if own.ty != field.ty => return Err(Failure::Clash(field.name.clone())),
                Some(_) => {}
                None => self.hidden.push(field.clone()),
            }
        }
        other
            .losses
            .iter()
            .for_each(|(name, it)| _ = self.losses.entry(name.clone()).or_insert(*it));
        other
            .sources
            .iter()
            .for_each(|(name, it)| _ = self.sources.entry(name.clone()).or_insert(*it));
        self.may_be_new |= other.may_be_new;
        self.may_be_rebuilt |= other.may_be_rebuilt;

        let mut parts = BTreeMap::new();
        for part in self.parts.keys().chain(other.parts.keys()) {
            parts.entry(part.clone()).or_insert_with(|| self.part(part));
        }
        self.is_bottom &= other.is_bottom;
        for (part, mut provenance) in parts {
            provenance.join(&other.part(&part))?;
            self.set_part(part, provenance);
        }
        Ok(())
    }

    /// The provenance of this value once it is converted to another type, or written back over one.
    pub(super) fn convert(
        &self,
        from: &Type,
        to: &Type,
        fuel: &Fuel,
    ) -> Result<Provenance, Failure> {
        fuel.take(1)?;
        match (from.without_optional(), to.without_optional()) {
            (from, to) if from == to => Ok(self.clone()),
            (Type::List(from), Type::List(to)) => {
                let element =
                    self.part(&Part::Element).convert(&from.element, &to.element, fuel)?;
                let mut list = self.clone();
                list.set_part(Part::Element, element);
                Ok(list)
            }
            (Type::Record(from), Type::Record(to)) => self.convert_record(from, to, fuel),
            _ => Ok(self.clone()),
        }
    }

    /// The type that a value of this declared type has in the rewritten code.
    pub(super) fn widen(&self, ty: &Type) -> Type {
        match ty {
            _ if !self.hides_anything() => ty.clone(),
            Type::Optional(inner) => self.widen(inner).optional(),
            Type::List(list) => list.with_element(self.part(&Part::Element).widen(&list.element)),
            Type::Record(record) => {
                let widened = |field: &Field| {
                    let provenance = self.part(&Part::Field(field.name.clone()));
                    let default =
                        field.default.as_ref().map(|it| provenance.widen_value(it, &field.ty));
                    Field { ty: provenance.widen(&field.ty), default, ..field.clone() }
                };
                let fields = record.fields().iter().map(widened).chain(self.hidden.iter().cloned());
                Type::Record(Arc::new(RecordType::new(record.name().cloned(), fields.collect())))
            }
            _ => ty.clone(),
        }
    }

    fn widen_value(&self, value: &Value, ty: &Type) -> Value {
        match (value, ty.without_optional()) {
            _ if !self.hides_anything() => value.clone(),
            (Value::List(elements), Type::List(list)) => {
                let provenance = self.part(&Part::Element);
                Value::list(
                    elements.iter().map(|it| provenance.widen_value(it, &list.element)).collect(),
                )
            }
            (Value::Record(values), Type::Record(record)) => {
                let own = values.iter().zip(record.fields()).map(|(value, field)| {
                    self.part(&Part::Field(field.name.clone())).widen_value(value, &field.ty)
                });
                Value::record(own.chain(self.hidden.iter().map(Field::default_value)).collect())
            }
            _ => value.clone(),
        }
    }

    fn convert_record(
        &self,
        from: &RecordType,
        to: &RecordType,
        fuel: &Fuel,
    ) -> Result<Provenance, Failure> {
        let differs = |it: &&Field| to.field(&it.name).is_some_and(|(_, own)| own.ty != it.ty);
        if let Some(field) = self.hidden.iter().find(differs) {
            return Err(Failure::Clash(field.name.clone()));
        }
        let mut provenance = Provenance {
            // A wider record that is written back over stays the record that it was.
            is_bottom: self.is_bottom || !has_all(from, to),
            sources: self.sources.clone(),
            ..Provenance::default()
        };
        // No narrower shape than this can become such a record again.
        if has_all(to, from) && has_all(from, to) {
            let added = from.fields().iter().filter(|field| field.is_added).chain(&self.hidden);
            provenance.hidden =
                added.filter(|field| to.field(&field.name).is_none()).cloned().collect();
            provenance.may_be_new = self.may_be_new && !provenance.hidden.is_empty();
            provenance.losses = self.losses.clone();
        }
        for field in to.fields() {
            let (name, part) = (&field.name, Part::Field(field.name.clone()));
            match from.field(name) {
                Some((_, own)) => {
                    let converted = self.part(&part).convert(&own.ty, &field.ty, fuel)?;
                    provenance.set_part(part, converted);
                }
                None if provenance.is_bottom || self.hides(name) => {}
                None => {
                    provenance.losses.extend(self.loss_of(name).map(|loss| (name.clone(), loss)))
                }
            }
        }
        Ok(provenance)
    }

    fn source_of(&self, field: &Name) -> Option<ProgramPoint> {
        let inside = || self.parts.values().find_map(|part| part.source_of(field));
        self.sources.get(field).copied().or_else(inside)
    }

    fn unlisted_part(&self) -> Provenance {
        Provenance { is_bottom: self.is_bottom, ..Provenance::default() }
    }
}
