//! Reads the records of the `view:` package from flat memory. They are matched structurally, as the
//! language does, so that a game's own wider record serves too.

use runs_value::{Bits, Flat, Repr, Type};

/// The byte offsets of some numbers in a record. A `bool` and an enum member count as numbers.
pub(crate) struct FieldOffsets<const N: usize>([(usize, Encoding); N]);

#[derive(Clone, Copy)]
enum Encoding {
    Float,
    Int,
    Color,
    Byte,
}

impl<const N: usize> FieldOffsets<N> {
    /// `None` unless the type has each of these paths, with the type that it has in `view:`.
    pub(crate) fn of(ty: &Type, paths: [&str; N]) -> Option<FieldOffsets<N>> {
        let offsets: Option<Vec<_>> = paths.iter().map(|path| locate(ty, path)).collect();
        offsets?.try_into().ok().map(FieldOffsets)
    }

    pub(crate) fn read(&self, record: Flat) -> [f64; N] {
        let bytes = record.bytes();
        self.0.map(|(at, encoding)| match encoding {
            Encoding::Float => f64::from_le_bytes(bytes_at(bytes, at)),
            Encoding::Int => i64::from_le_bytes(bytes_at(bytes, at)) as f64,
            Encoding::Color => u32::from_le_bytes(bytes_at(bytes, at)).into(),
            Encoding::Byte => bytes[at].into(),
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

fn locate(mut ty: &Type, path: &str) -> Option<(usize, Encoding)> {
    let mut offset = 0;
    for name in path.split('.') {
        let (position, inner) = field(ty, name)?;
        offset += ty.as_record()?.offset(position) as usize;
        ty = inner;
    }
    let (encoding, is_as_declared) = match path {
        "color" | "background" => {
            (Encoding::Color, *ty == Type::number(Repr::Bits(Bits::unsigned(32))))
        }
        "filled" => (Encoding::Byte, *ty == Type::Bool),
        "decimals" => (Encoding::Int, *ty == Type::INT),
        "align" | "wave" => (Encoding::Byte, ty.to_string() == format!("view:{path}")),
        _ => (Encoding::Float, *ty == Type::FLOAT),
    };
    is_as_declared.then_some((offset, encoding))
}

fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("the offsets are of this record's type")
}
