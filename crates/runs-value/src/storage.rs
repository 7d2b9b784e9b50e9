//! A description of how each type is stored, for whatever reads or declares flat memory.
//!
//! [`Type::storage`] gives one level of it: a scalar's format, or the types and offsets of a
//! composite's children. With [`Type::layout`], that is all that a host needs to find any value.

use rustc_hash::FxHashSet;

use crate::{Bits, Bound, EnumType, Field, RecordType, Repr, Type};

/// Offsets are in bytes, from the start of the value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage<'a> {
    /// A little-endian word, of the size that [`Type::layout`] gives.
    Scalar(ScalarFormat<'a>),
    /// A byte that is 1 if there is a value, and the value at `offset`.
    Optional {
        value: &'a Type,
        offset: u64,
    },
    List(ListStorage<'a>),
    /// The fields, each at its [offset](RecordType::fields_with_offsets).
    Record(&'a RecordType),
}

/// What a scalar's word stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScalarFormat<'a> {
    /// 0 or 1.
    Bool,
    /// An integer or a fixed-point number.
    Integer(Bits),
    Float32,
    Float64,
    /// An index into the memory's [`Strings`](crate::Strings).
    String,
    /// The member's position.
    Enum(&'a EnumType),
    /// A byte that is never read, for a type that has no values.
    Never,
}

/// Unless the bound is exact, the list starts with its length as a `u32`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ListStorage<'a> {
    pub element: &'a Type,
    pub bound: Bound,
    /// Of the first element.
    pub offset: u64,
    /// From one element to the next.
    pub stride: u64,
}

impl Type {
    #[inline]
    pub fn storage(&self) -> Storage<'_> {
        match self {
            Type::Bool => Storage::Scalar(ScalarFormat::Bool),
            Type::String => Storage::Scalar(ScalarFormat::String),
            Type::Number(number) => Storage::Scalar(match number.repr {
                Repr::Int => ScalarFormat::Integer(Bits::signed(64)),
                Repr::Bits(bits) => ScalarFormat::Integer(bits),
                Repr::Float32 => ScalarFormat::Float32,
                Repr::Float64 => ScalarFormat::Float64,
            }),
            Type::Enum(enumeration) => Storage::Scalar(ScalarFormat::Enum(enumeration)),
            Type::Never | Type::Unknown => Storage::Scalar(ScalarFormat::Never),
            Type::Optional(value) => Storage::Optional { value, offset: self.offset_in_optional() },
            Type::List(list) => Storage::List(ListStorage {
                element: &list.element,
                bound: list.bound,
                offset: list.elements_offset(),
                stride: list.element.layout().size,
            }),
            Type::Record(record) => Storage::Record(record),
        }
    }

    /// The types directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Type> {
        let (only, fields) = match self.storage() {
            Storage::Scalar(_) => (None, &[][..]),
            Storage::Optional { value, .. } => (Some(value), &[][..]),
            Storage::List(list) => (Some(list.element), &[][..]),
            Storage::Record(record) => (None, record.fields()),
        };
        only.into_iter().chain(fields.iter().map(|field| &field.ty))
    }

    /// Every distinct type in these, each after its children. Records share their children, so a
    /// walk that does not skip repeats can take exponential time.
    pub fn post_order<'a>(roots: impl IntoIterator<Item = &'a Type>) -> Vec<&'a Type> {
        fn visit<'a>(ty: &'a Type, seen: &mut FxHashSet<&'a Type>, order: &mut Vec<&'a Type>) {
            if seen.insert(ty) {
                ty.children().for_each(|child| visit(child, seen, order));
                order.push(ty);
            }
        }
        let (mut seen, mut order) = Default::default();
        roots.into_iter().for_each(|root| visit(root, &mut seen, &mut order));
        order
    }

    /// Whether a value can hold a string. If not, its bytes mean the same in every memory.
    pub fn holds_strings(&self) -> bool {
        match self.storage() {
            Storage::Scalar(format) => format == ScalarFormat::String,
            Storage::List(list) if list.bound.capacity() == 0 => false,
            _ => self.children().any(Type::holds_strings),
        }
    }
}

impl RecordType {
    pub fn fields_with_offsets(&self) -> impl ExactSizeIterator<Item = (&Field, u64)> {
        self.fields().iter().zip(self.offsets.iter().copied())
    }
}

impl ListStorage<'_> {
    #[inline]
    pub fn element_offset(&self, index: usize) -> u64 {
        self.offset + index as u64 * self.stride
    }
}
