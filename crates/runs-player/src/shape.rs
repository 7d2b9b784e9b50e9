//! Knowing the records of the `view:` package by their fields, as the language does, so that a
//! game's own wider record serves too.

use runs_ir::{Bits, Repr, Type, Value};

/// Where some leaves are in a record.
pub(crate) struct Leaves<const N: usize>([Vec<usize>; N]);

impl<const N: usize> Leaves<N> {
    /// `None` unless the type has each of these paths, with the type that it has in `view:`.
    pub(crate) fn of(ty: &Type, paths: [&str; N]) -> Option<Leaves<N>> {
        let positions: Option<Vec<_>> = paths.iter().map(|path| locate(ty, path)).collect();
        positions?.try_into().ok().map(Leaves)
    }

    pub(crate) fn read<'a>(&self, record: &'a Value) -> [&'a Value; N] {
        self.0.each_ref().map(|steps| steps.iter().fold(record, |value, &i| &value.parts()[i]))
    }
}

/// Visits what is inside all the lists and optionals of a value.
pub(crate) fn for_each_record(value: &Value, visit: &mut impl FnMut(&Value)) {
    match value {
        Value::List(elements) => elements.iter().for_each(|it| for_each_record(it, visit)),
        Value::Record(_) => visit(value),
        _ => {}
    }
}

/// A leaf that is a number, a `bool` or an enum member, as a float.
pub(crate) fn number(leaf: &Value) -> f64 {
    match *leaf {
        Value::Float(x) => x,
        Value::Int(n) => n as f64,
        Value::Bool(b) => b.into(),
        Value::Member(position) => position.into(),
        _ => f64::NAN,
    }
}

fn locate(mut ty: &Type, path: &str) -> Option<Vec<usize>> {
    let mut steps = Vec::new();
    for name in path.split('.') {
        let (position, field) = ty.as_record()?.field(name)?;
        steps.push(position);
        ty = &field.ty;
    }
    let element = ty.as_list().map(|list| &list.element);
    let is_as_declared = match path {
        "color" | "background" => *ty == Type::number(Repr::Bits(Bits::unsigned(32))),
        "filled" => *ty == Type::Bool,
        "text" => *ty == Type::String,
        "decimals" => *ty == Type::INT,
        "align" | "wave" => ty.to_string() == format!("view:{path}"),
        "numbers" => element == Some(&Type::FLOAT),
        "points" => Leaves::of(element?, ["x", "y"]).is_some(),
        _ => *ty == Type::FLOAT,
    };
    is_as_declared.then_some(steps)
}
