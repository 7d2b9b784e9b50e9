//! Records, lists, optionals and tagged unions: paths into them, equality, conversion and merging.
//! Writes are copy-on-write.

use std::sync::Arc;

use runs_ir::{FaultKind, Merge};
use runs_value::{Type, Value};

use crate::fuel::Fuel;
use crate::number;

/// A path whose indices are known.
#[derive(Default)]
pub(crate) struct Path(pub(crate) Vec<PathStep>);

#[derive(Clone, Copy)]
pub(crate) enum PathStep {
    /// A field or an element.
    Part(usize),
    Present,
    MemberField {
        member: usize,
        field: usize,
    },
}

impl PathStep {
    /// `None` if the part is not there.
    pub(crate) fn get(self, whole: &Value) -> Option<&Value> {
        match self {
            PathStep::Part(position) => whole.parts().get(position),
            PathStep::Present => (!matches!(whole, Value::None)).then_some(whole),
            PathStep::MemberField { member, field } => match whole {
                Value::Tagged(held, fields) if *held as usize == member => fields.get(field),
                _ => None,
            },
        }
    }
}

impl Path {
    pub(crate) fn get<'v>(&self, whole: &'v Value) -> Option<&'v Value> {
        self.0.iter().try_fold(whole, |whole, step| step.get(whole))
    }

    /// `None` if the place is no longer there.
    pub(crate) fn get_mut<'v>(
        &self,
        mut whole: &'v mut Value,
        fuel: &Fuel,
    ) -> Result<Option<&'v mut Value>, FaultKind> {
        for step in &self.0 {
            if step.get(whole).is_none() {
                return Ok(None);
            }
            if let PathStep::Part(position) | PathStep::MemberField { field: position, .. } = *step
            {
                whole = &mut parts_mut(whole, fuel)?[position];
            }
        }
        Ok(Some(whole))
    }

    /// Writes to a place that is still there.
    pub(crate) fn set(&self, whole: &mut Value, part: Value, fuel: &Fuel) -> Result<(), FaultKind> {
        *self.get_mut(whole, fuel)?.expect("the path was resolved") = part;
        Ok(())
    }
}

/// The `==` of RUNS.
pub(crate) fn equal(a: &Value, b: &Value, ty: &Type, fuel: &Fuel) -> Result<bool, FaultKind> {
    let ty = ty.without_optional();
    let type_of = |position: usize| match ty {
        Type::Record(record) => &record.fields()[position].ty,
        Type::TaggedUnion(union) => {
            &union.fields(number::units(a, ty) as usize).fields()[position].ty
        }
        _ => &ty.as_list().expect("a list").element,
    };
    Ok(match ty {
        _ if matches!(a, Value::None) || matches!(b, Value::None) => a == b,
        Type::Number(_) => number::compare(a, ty, b, ty).is_some_and(|order| order.is_eq()),
        Type::TaggedUnion(_) if number::units(a, ty) != number::units(b, ty) => false,
        Type::Record(_) | Type::List(_) | Type::TaggedUnion(_)
            if a.parts().len() == b.parts().len() =>
        {
            for (position, (a, b)) in a.parts().iter().zip(b.parts()).enumerate() {
                fuel.spend(1)?;
                if !equal(a, b, type_of(position), fuel)? {
                    return Ok(false);
                }
            }
            true
        }
        Type::List(_) => false,
        _ => a == b,
    })
}

pub(crate) fn concat(lists: Vec<Value>, ty: &Type, fuel: &Fuel) -> Result<Value, FaultKind> {
    check_bound(lists.iter().map(|list| list.parts().len()).sum(), ty)?;
    let mut lists = lists.into_iter();
    let Some(Value::List(mut joined)) = lists.next() else { return Ok(Value::list(Vec::new())) };
    for list in lists {
        fuel.spend(list.parts().len())?;
        make_unique(&mut joined, fuel)?.extend_from_slice(list.parts());
    }
    Ok(Value::List(joined))
}

/// The first `length` elements.
pub(crate) fn truncate(mut list: Value, length: i128, fuel: &Fuel) -> Result<Value, FaultKind> {
    let Value::List(elements) = &mut list else { panic!("{list:?} is not a list") };
    let present = elements.len() as u32;
    if !(0..=present.into()).contains(&length) {
        return Err(FaultKind::IndexOutOfRange { index: length, length: present });
    }
    make_unique(elements, fuel)?.truncate(length as usize);
    Ok(list)
}

pub(crate) fn convert(
    value: Value,
    from: &Type,
    to: &Type,
    fuel: &Fuel,
) -> Result<Value, FaultKind> {
    match (from.without_optional(), to.without_optional()) {
        (from, to) if from == to || matches!(value, Value::None) => Ok(value),
        (Type::Record(from), Type::Record(to)) => {
            fuel.spend(to.fields().len())?;
            let fields = to.fields().iter().map(|field| match from.field(&field.name) {
                Some((i, source)) => convert(value.parts()[i].clone(), &source.ty, &field.ty, fuel),
                None => Ok(field.default_value()),
            });
            fields.collect::<Result<_, _>>().map(Value::record)
        }
        (Type::List(from), ty @ Type::List(to)) => {
            check_bound(value.parts().len(), ty)?;
            if from.element == to.element {
                return Ok(value);
            }
            fuel.spend(value.parts().len())?;
            let element =
                |element: &Value| convert(element.clone(), &from.element, &to.element, fuel);
            value.parts().iter().map(element).collect::<Result<_, _>>().map(Value::list)
        }
        _ => Ok(value),
    }
}

/// Writes `value` over `target`.
pub(crate) fn merge(
    merge_kind: &Merge,
    value: Value,
    from: &Type,
    target: &mut Value,
    to: &Type,
    fuel: &Fuel,
) -> Result<(), FaultKind> {
    fuel.spend(1)?;
    let (from, to) = (from.without_optional(), to.without_optional());
    match (merge_kind, from, to) {
        _ if matches!(value, Value::None) => *target = value,
        (Merge::Replace, ..) => *target = convert(value, from, to, fuel)?,
        (Merge::Cast, ..) => *target = number::cast(&value, from, to)?,
        (Merge::Present(merge_kind), ..) => {
            if matches!(target, Value::None) {
                *target = fuel.default_value(to)?;
            }
            merge(merge_kind, value, from, target, to, fuel)?;
        }
        (Merge::Fields(fields), Type::Record(from), Type::Record(to)) => {
            for (i, j, merge_kind) in fields.iter() {
                let (value, target) =
                    (value.parts()[*i].clone(), &mut parts_mut(target, fuel)?[*j]);
                merge(merge_kind, value, &from.fields()[*i].ty, target, &to.fields()[*j].ty, fuel)?;
            }
        }
        (Merge::Elements(merge_kind), Type::List(from), Type::List(to)) => {
            for (value, target) in value.parts().iter().zip(parts_mut(target, fuel)?) {
                merge(merge_kind, value.clone(), &from.element, target, &to.element, fuel)?;
            }
        }
        _ => panic!("{merge_kind:?} cannot merge a `{from}` into a `{to}`"),
    }
    Ok(())
}

fn check_bound(length: usize, ty: &Type) -> Result<(), FaultKind> {
    let (length, bound) = (length as u64, ty.as_list().expect("a list").bound);
    if bound.admits(length) { Ok(()) } else { Err(FaultKind::ListBound { length, bound }) }
}

fn parts_mut<'v>(whole: &'v mut Value, fuel: &Fuel) -> Result<&'v mut [Value], FaultKind> {
    Ok(match whole {
        Value::Record(parts) | Value::List(parts) | Value::Tagged(_, parts) => {
            make_unique(parts, fuel)?.as_mut_slice()
        }
        _ => &mut [],
    })
}

fn make_unique<'v>(
    parts: &'v mut Arc<Vec<Value>>,
    fuel: &Fuel,
) -> Result<&'v mut Vec<Value>, FaultKind> {
    fuel.spend(if Arc::strong_count(parts) > 1 { parts.len() } else { 0 })?;
    Ok(Arc::make_mut(parts))
}
