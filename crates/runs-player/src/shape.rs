//! Knowing the records of the `view:` package by their fields, as the language does, so that a
//! game's own wider record serves too.

use runs_ir::{Bits, Flat, Repr, Type};

/// Where some numbers are in a record's bytes. A `bool` and an enum member count as numbers.
pub(crate) struct Leaves<const N: usize>([(usize, Held); N]);

#[derive(Clone, Copy)]
enum Held {
    Float,
    Int,
    Color,
    Byte,
}

impl<const N: usize> Leaves<N> {
    /// `None` unless the type has each of these paths, with the type that it has in `view:`.
    pub(crate) fn of(ty: &Type, paths: [&str; N]) -> Option<Leaves<N>> {
        let places: Option<Vec<_>> = paths.iter().map(|path| locate(ty, path)).collect();
        places?.try_into().ok().map(Leaves)
    }

    pub(crate) fn read(&self, record: Flat) -> [f64; N] {
        let bytes = record.bytes();
        self.0.map(|(at, held)| match held {
            Held::Float => f64::from_le_bytes(take(bytes, at)),
            Held::Int => i64::from_le_bytes(take(bytes, at)) as f64,
            Held::Color => u32::from_le_bytes(take(bytes, at)).into(),
            Held::Byte => bytes[at].into(),
        })
    }
}

/// Visits what is inside all the lists and optionals of a value.
pub(crate) fn for_each_record(value: Flat, visit: &mut impl FnMut(Flat)) {
    match value.ty() {
        Type::Record(_) => visit(value),
        _ => value.contents().for_each(|it| for_each_record(it, visit)),
    }
}

/// The position and the type of a record's field.
pub(crate) fn field<'a>(ty: &'a Type, name: &str) -> Option<(usize, &'a Type)> {
    ty.as_record()?.field(name).map(|(position, field)| (position, &field.ty))
}

fn locate(mut ty: &Type, path: &str) -> Option<(usize, Held)> {
    let mut offset = 0;
    for name in path.split('.') {
        let (position, inner) = field(ty, name)?;
        offset += ty.as_record()?.offset(position) as usize;
        ty = inner;
    }
    let (held, is_as_declared) = match path {
        "color" | "background" => {
            (Held::Color, *ty == Type::number(Repr::Bits(Bits::unsigned(32))))
        }
        "filled" => (Held::Byte, *ty == Type::Bool),
        "decimals" => (Held::Int, *ty == Type::INT),
        "align" | "wave" => (Held::Byte, ty.to_string() == format!("view:{path}")),
        _ => (Held::Float, *ty == Type::FLOAT),
    };
    is_as_declared.then_some((offset, held))
}

fn take<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("the leaves are of this record's type")
}
