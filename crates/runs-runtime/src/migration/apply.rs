//! Applies a migration plan, from one flat value to another.

use runs_value::{Flat, FlatMut, Value};

use super::dropped::Losses;
use super::number;
use super::plan::{ChangeId, FieldPlan, MemberPlan, Plan};

impl Plan {
    /// Writes the new value, or else leaves its place as it was and names the change that loses it.
    /// `default` is what an enclosing field's default says of this place, which outranks the
    /// defaults of the place's own type.
    pub(super) fn apply(
        &self,
        old: Flat<'_>,
        mut new: FlatMut<'_>,
        default: Option<&Value>,
        losses: &mut Losses<'_>,
    ) -> Result<(), ChangeId> {
        let default_part = |i: usize| default.and_then(|default| default.parts().get(i));
        match self {
            Plan::Keep if old.ty() == new.ty() => new.copy_from(old),
            Plan::Keep => new.make_present().copy_from(old),
            Plan::Drop(change) => return Err(*change),
            Plan::SameNumber => new.set(&old.value()),
            Plan::Number { from, to, change } => {
                new.set(&number::exactly(&old.value(), *from, *to).ok_or(*change)?);
            }
            Plan::Members(members) => {
                let member = members[old.member().expect("it is an enum")].as_ref();
                let MemberPlan { position, fields } = member.map_err(|change| *change)?;
                let mut new = new.make_present();
                new.reborrow().set_member(*position);
                if let Some(fields) = fields {
                    let default = default.filter(|it| it.member() == Some(*position));
                    losses.planner.member_fields(fields).apply(old, new, default, losses)?;
                }
            }
            Plan::Optional { inner, unwrapped } => match (old.present(), unwrapped) {
                (Some(old), _) => inner.apply(old, new, default, losses)?,
                (None, Some(change)) => return Err(*change),
                (None, None) => new.set(&Value::None),
            },
            Plan::List { element, bound, resized } => {
                let (mut olds, capacity) = (old.contents(), bound.capacity() as usize);
                let length = if bound.is_exact() { capacity } else { olds.len().min(capacity) };
                let mut new = new.make_present();
                new.resize(length);
                for i in 0..length {
                    let place = new.reborrow().part(i).expect("the list is that long");
                    match olds.next() {
                        Some(old) => losses.in_element(i, old, |losses| {
                            element.apply_or_default(old, place, default_part(i), losses);
                        }),
                        None => write_default(place, default_part(i)),
                    }
                }
                for (i, old) in (length..).zip(olds) {
                    let change = resized.expect("only a list that has shrunk has elements left");
                    losses.in_element(i, old, |losses| losses.add(change, old));
                }
            }
            Plan::Record { fields, removed } => {
                let old_part = |position| old.part(position).expect("the record has the field");
                removed
                    .iter()
                    .for_each(|&(position, change)| losses.add(change, old_part(position)));
                let mut new = new.make_present();
                for (i, FieldPlan { origin, default }) in fields.iter().enumerate() {
                    let default = default_part(i).or(default.as_ref());
                    let place = new.reborrow().part(i).expect("the record has the field");
                    match origin {
                        Some((at, plan)) => {
                            plan.apply_or_default(old_part(*at), place, default, losses)
                        }
                        None => write_default(place, default),
                    }
                }
            }
        }
        Ok(())
    }

    fn apply_or_default(
        &self,
        old: Flat<'_>,
        mut new: FlatMut<'_>,
        default: Option<&Value>,
        losses: &mut Losses<'_>,
    ) {
        if let Err(change) = self.apply(old, new.reborrow(), default, losses) {
            losses.add(change, old);
            write_default(new, default);
        }
    }
}

fn write_default(mut place: FlatMut<'_>, default: Option<&Value>) {
    match default {
        Some(default) => place.set(default),
        None => place.reset(),
    }
}
