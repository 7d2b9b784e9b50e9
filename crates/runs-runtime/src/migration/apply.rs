//! Carrying out a plan on a value.

use runs_ir::Value;

use super::plan::{ChangeId, FieldPlan, Plan};
use super::{Change, number};

impl Plan {
    /// The new value, or `None` if its place must take its default. `default` is what an enclosing
    /// field's default says of this place, which outranks the defaults of the place's own type.
    pub(super) fn apply(
        &self,
        old: &Value,
        default: Option<&Value>,
        changes: &mut [Change],
    ) -> Option<Value> {
        let default_part = |i: usize| default.and_then(|default| default.parts().get(i));
        match (self, old) {
            (Plan::Keep, _) => Some(old.clone()),
            (Plan::Drop(change), _) => lose(changes, *change),
            (Plan::Number { from, to, change }, _) => {
                number::exactly(old, *from, *to).or_else(|| lose(changes, *change))
            }
            (Plan::Members(positions), Value::Member(old)) => match positions[*old as usize] {
                Ok(position) => Some(Value::Member(position)),
                Err(change) => lose(changes, change),
            },
            (Plan::Members(_), _) => unreachable!("an enum's value is a member"),
            (Plan::Optional { unwrapped, .. }, Value::None) => {
                unwrapped.map_or(Some(Value::None), |change| lose(changes, change))
            }
            (Plan::Optional { inner, .. }, _) => inner.apply(old, default, changes),
            (Plan::List { element, blank, bound, resized }, _) => {
                let (old, capacity) = (old.parts(), bound.capacity() as usize);
                if let Some(change) = resized.filter(|_| old.len() > capacity) {
                    lose(changes, change);
                }
                let length = if bound.is_exact() { capacity } else { old.len().min(capacity) };
                let elements = (0..length).map(|i| {
                    let kept =
                        old.get(i).and_then(|it| element.apply(it, default_part(i), changes));
                    kept.unwrap_or_else(|| default_part(i).unwrap_or(blank).clone())
                });
                Some(Value::list(elements.collect()))
            }
            (Plan::Record { fields, removed }, _) => {
                removed.iter().for_each(|&change| _ = lose(changes, change));
                let values = fields.iter().enumerate().map(|(i, FieldPlan { origin, field })| {
                    let default = default_part(i).or(field.default.as_ref());
                    let kept = (origin.as_ref())
                        .and_then(|(at, plan)| plan.apply(&old.parts()[*at], default, changes));
                    kept.or_else(|| default.cloned()).unwrap_or_else(|| field.ty.default_value())
                });
                Some(Value::record(values.collect()))
            }
        }
    }
}

fn lose(changes: &mut [Change], change: ChangeId) -> Option<Value> {
    changes[change].lost = true;
    None
}
