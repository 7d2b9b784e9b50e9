//! A description of how each type is stored, for whatever reads or declares flat memory.
//!
//! [`Type::storage`] gives one level of it: a scalar's format, or the types and offsets of a
//! composite's children. With [`Type::layout`], that is all that a host needs to find any value.

use indexmap::IndexSet;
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
    /// The member's position as a [tag](EnumType::tag_size), and then at one
    /// [offset](EnumType::payload_offset) the record of that member's [fields](EnumType::payload).
    /// The bytes after that record may hold anything.
    TaggedUnion(&'a EnumType),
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
    /// For a table, the enum whose members name its elements.
    pub keys: Option<&'a EnumType>,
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
            Type::String | Type::Asset(_) => Storage::Scalar(ScalarFormat::String),
            Type::Number(number) => Storage::Scalar(match number.repr {
                Repr::Int => ScalarFormat::Integer(Bits::signed(64)),
                Repr::Bits(bits) => ScalarFormat::Integer(bits),
                Repr::Float32 => ScalarFormat::Float32,
                Repr::Float64 => ScalarFormat::Float64,
            }),
            Type::Enum(enumeration) => Storage::Scalar(ScalarFormat::Enum(enumeration)),
            Type::TaggedUnion(enumeration) => Storage::TaggedUnion(enumeration),
            Type::Parameter(_) | Type::Never | Type::Unknown => {
                Storage::Scalar(ScalarFormat::Never)
            }
            Type::Optional(value) => Storage::Optional { value, offset: self.offset_in_optional() },
            Type::List(list) => Storage::List(ListStorage {
                element: &list.element,
                bound: list.bound,
                keys: list.keys.as_deref(),
                offset: list.elements_offset(),
                stride: list.element.layout().size,
            }),
            Type::Record(record) => Storage::Record(record),
        }
    }

    /// The types directly inside this one. A tagged union has those of all its members' fields.
    /// The enum of a table is not among them, since no value of it is stored.
    pub fn children(&self) -> impl Iterator<Item = &Type> {
        let (only, records) = match self.storage() {
            Storage::Scalar(_) => (None, &[][..]),
            Storage::Optional { value, .. } => (Some(value), &[][..]),
            Storage::List(list) => (Some(list.element), &[][..]),
            Storage::Record(_) => (None, std::slice::from_ref(self)),
            Storage::TaggedUnion(enumeration) => (None, &enumeration.payloads[..]),
        };
        let fields = records.iter().filter_map(Type::as_record).flat_map(RecordType::fields);
        only.into_iter().chain(fields.map(|field| &field.ty))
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

    /// As [`Type::post_order`], with the enum of each table somewhere before it.
    pub fn post_order_with_keys<'a>(roots: impl IntoIterator<Item = &'a Type>) -> IndexSet<Type> {
        let mut types = IndexSet::new();
        for ty in Type::post_order(roots) {
            types.extend(ty.keys());
            types.insert(ty.clone());
        }
        types
    }

    /// Whether a value can hold a string. If not, its bytes mean the same in every memory.
    pub fn holds_strings(&self) -> bool {
        match self.storage() {
            Storage::Scalar(format) => format == ScalarFormat::String,
            Storage::Optional { value, .. } => value.holds_strings(),
            Storage::List(list) => list.bound.capacity() > 0 && list.element.holds_strings(),
            Storage::Record(record) => record.holds_strings,
            Storage::TaggedUnion(enumeration) => enumeration.holds_strings,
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
