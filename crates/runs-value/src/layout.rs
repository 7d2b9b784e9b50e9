//! The size and alignment of each type, and the offsets inside it.
//!
//! The rules are C's, so that a header can describe any state:
//!
//! | Type | Held as |
//! |---|---|
//! | `bool` | one byte, 0 or 1 |
//! | `string` | a `u32`, the index of an interned string |
//! | number | its raw bits, in the smallest of 1, 2, 4 and 8 bytes that holds them |
//! | enum | the member's position, in the smallest of 1, 2 and 4 bytes that holds all of them |
//! | enum with fields | `{ tag, union { a record of each member's fields } }`, with the position as its tag |
//! | record | its fields in order |
//! | `T?` | `{ present: bool, value: T }` |
//! | `T[N]` | N elements |
//! | `T[card]` | an element for each member, in their order |
//! | `T[max: N]` | `{ length: u32, elements: T[N] }` |

use crate::{EnumType, ListType, RecordType, Repr, Type};

/// The largest state, and so the largest value, that a program may have.
pub const MAX_STATE_BYTES: u64 = 1 << 30;

/// A size and an alignment in bytes. Sizes saturate, and are at least 1, so a limit on size also
/// limits how long a walk over a value takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

/// Of an enum. With no fields, it is only its tag.
#[derive(Debug)]
pub(crate) struct UnionLayout {
    whole: Layout,
    tag_size: u64,
    payload_offset: u64,
}

impl Type {
    #[inline]
    pub fn layout(&self) -> Layout {
        match self {
            Type::Bool | Type::Parameter(_) | Type::Never | Type::Unknown => Layout::scalar(1),
            Type::String | Type::Asset(_) => Layout::scalar(4),
            Type::Number(number) => Layout::scalar(match number.repr {
                Repr::Int | Repr::Float64 => 8,
                Repr::Float32 => 4,
                Repr::Bits(bits) => bits.width.div_ceil(8).next_power_of_two().into(),
            }),
            Type::Enum(enumeration) | Type::TaggedUnion(enumeration) => enumeration.layout.whole,
            Type::Optional(inner) => Layout::scalar(1).followed_by(inner.layout()).0.padded(),
            Type::List(list) => {
                let element = list.element.layout();
                let size = element.size.saturating_mul(list.bound.capacity().into());
                let elements = Layout { size, ..element };
                if list.bound.is_exact() {
                    elements.padded()
                } else {
                    Layout::scalar(4).followed_by(elements).0.padded()
                }
            }
            Type::Record(record) => record.layout,
        }
    }

    /// Where the value starts in an optional of this type.
    pub fn offset_in_optional(&self) -> u64 {
        self.layout().align
    }
}

impl ListType {
    /// Where the first element starts.
    pub fn elements_offset(&self) -> u64 {
        if self.bound.is_exact() { 0 } else { self.element.layout().align.max(4) }
    }
}

impl EnumType {
    /// The size of the member's position, with which a value starts.
    #[inline]
    pub fn tag_size(&self) -> u64 {
        self.layout.tag_size
    }

    /// Where the record of any member's fields starts.
    #[inline]
    pub fn payload_offset(&self) -> u64 {
        self.layout.payload_offset
    }

    /// Where a member's field starts, from the start of the tagged union.
    pub fn field_offset(&self, member: usize, field: usize) -> u64 {
        self.payload_offset().saturating_add(self.fields(member).offset(field))
    }
}

impl UnionLayout {
    pub(crate) fn new(members: usize, payloads: impl Iterator<Item = Layout>) -> UnionLayout {
        let tag_size = match members {
            ..=0x100 => 1,
            0x101..=0x1_0000 => 2,
            _ => 4,
        };
        let overlay =
            |a: Layout, b: Layout| Layout { size: a.size.max(b.size), align: a.align.max(b.align) };
        let union = payloads.fold(Layout { size: 0, align: 1 }, overlay);
        let (whole, payload_offset) = Layout::scalar(tag_size).followed_by(union);
        UnionLayout { whole: whole.padded(), tag_size, payload_offset }
    }
}

impl RecordType {
    /// Where the field at that position starts.
    #[inline]
    pub fn offset(&self, position: usize) -> u64 {
        self.offsets[position]
    }
}

impl Layout {
    /// The layout of a struct, and the offset of each of its fields.
    pub fn of_fields(fields: impl IntoIterator<Item = Layout>) -> (Layout, Vec<u64>) {
        let mut whole = Layout { size: 0, align: 1 };
        let place = |field| {
            let offset;
            (whole, offset) = whole.followed_by(field);
            offset
        };
        let offsets = fields.into_iter().map(place).collect();
        (whole.padded(), offsets)
    }

    fn scalar(size: u64) -> Layout {
        Layout { size, align: size }
    }

    fn followed_by(self, next: Layout) -> (Layout, u64) {
        let offset = round_up(self.size, next.align);
        (
            Layout { size: offset.saturating_add(next.size), align: self.align.max(next.align) },
            offset,
        )
    }

    fn padded(self) -> Layout {
        Layout { size: round_up(self.size.max(1), self.align), ..self }
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
