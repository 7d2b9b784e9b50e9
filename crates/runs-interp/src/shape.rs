//! Records, lists and optionals: reaching into them, comparing them and changing their shape.

use std::sync::Arc;

use runs_ir::{FaultKind, Merge, Type, Value};

use crate::number;

/// A path whose indices are known. Each step is a part's position, or `None` to enter an optional.
#[derive(Default)]
pub(crate) struct Path(pub(crate) Vec<Option<usize>>);

impl Path {
    pub(crate) fn get<'v>(&self, whole: &'v Value) -> Option<&'v Value> {
        self.0.iter().flatten().try_fold(whole, |whole, &position| whole.parts().get(position))
    }

    /// `None` if the place is no longer there.
    pub(crate) fn get_mut<'v>(&self, whole: &'v mut Value) -> Option<&'v mut Value> {
        self.0.iter().try_fold(whole, |whole, step| match step {
            Some(position) => parts_mut(whole).get_mut(*position),
            None => (!matches!(whole, Value::None)).then_some(whole),
        })
    }
}

/// The `==` of RUNS.
pub(crate) fn equal(a: &Value, b: &Value, ty: &Type) -> bool {
    let pairs = a.parts().iter().zip(b.parts());
    match ty {
        _ if matches!(a, Value::None) || matches!(b, Value::None) => a == b,
        Type::Optional(inner) => equal(a, b, inner),
        Type::Number(_) => number::compare(a, ty, b, ty).is_some_and(|order| order.is_eq()),
        Type::Record(record) => {
            pairs.zip(record.fields()).all(|((a, b), field)| equal(a, b, &field.ty))
        }
        Type::List(list) => {
            pairs.len() == a.parts().len().max(b.parts().len())
                && pairs.into_iter().all(|(a, b)| equal(a, b, &list.element))
        }
        _ => a == b,
    }
}

pub(crate) fn concat(lists: Vec<Value>, ty: &Type) -> Result<Value, FaultKind> {
    check_bound(lists.iter().map(|list| list.parts().len()).sum(), ty)?;
    let mut lists = lists.into_iter();
    let Some(Value::List(mut joined)) = lists.next() else { return Ok(Value::list(Vec::new())) };
    lists.for_each(|list| Arc::make_mut(&mut joined).extend_from_slice(list.parts()));
    Ok(Value::List(joined))
}

pub(crate) fn convert(value: Value, from: &Type, to: &Type) -> Result<Value, FaultKind> {
    match (from.without_optional(), to.without_optional()) {
        (from, to) if from == to || matches!(value, Value::None) => Ok(value),
        (Type::Record(from), Type::Record(to)) => {
            let fields = to.fields().iter().map(|field| match from.field(&field.name) {
                Some((i, source)) => convert(value.parts()[i].clone(), &source.ty, &field.ty),
                None => Ok(field.default_value()),
            });
            fields.collect::<Result<_, _>>().map(Value::record)
        }
        (Type::List(from), ty @ Type::List(to)) => {
            check_bound(value.parts().len(), ty)?;
            if from.element == to.element {
                return Ok(value);
            }
            let element = |element: &Value| convert(element.clone(), &from.element, &to.element);
            value.parts().iter().map(element).collect::<Result<_, _>>().map(Value::list)
        }
        _ => Ok(value),
    }
}

/// Writes `value` over `target`.
pub(crate) fn merge(
    how: &Merge,
    value: Value,
    from: &Type,
    target: &mut Value,
    to: &Type,
) -> Result<(), FaultKind> {
    let (from, to) = (from.without_optional(), to.without_optional());
    match (how, from, to) {
        _ if matches!(value, Value::None) => *target = value,
        (Merge::Replace, ..) => *target = convert(value, from, to)?,
        (Merge::Cast, ..) => *target = number::cast(&value, from, to)?,
        (Merge::Present(how), ..) => {
            if matches!(target, Value::None) {
                *target = to.default_value();
            }
            merge(how, value, from, target, to)?;
        }
        (Merge::Fields(fields), Type::Record(from), Type::Record(to)) => {
            for (i, j, how) in fields.iter() {
                let (value, target) = (value.parts()[*i].clone(), &mut parts_mut(target)[*j]);
                merge(how, value, &from.fields()[*i].ty, target, &to.fields()[*j].ty)?;
            }
        }
        (Merge::Elements(how), Type::List(from), Type::List(to)) => {
            for (value, target) in value.parts().iter().zip(parts_mut(target)) {
                merge(how, value.clone(), &from.element, target, &to.element)?;
            }
        }
        _ => panic!("{how:?} cannot merge a `{from}` into a `{to}`"),
    }
    Ok(())
}

fn check_bound(length: usize, ty: &Type) -> Result<(), FaultKind> {
    let (length, bound) = (length as u64, ty.as_list().expect("a list").bound);
    if bound.admits(length) { Ok(()) } else { Err(FaultKind::ListBound { length, bound }) }
}

fn parts_mut(whole: &mut Value) -> &mut [Value] {
    match whole {
        Value::Record(parts) | Value::List(parts) => Arc::make_mut(parts).as_mut_slice(),
        _ => &mut [],
    }
}
