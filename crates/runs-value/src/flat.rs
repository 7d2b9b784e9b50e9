//! Reading values in place from flat bytes, which are laid out as [`Type::storage`] describes.

mod buffer;
mod store;
mod writing;

pub(crate) use self::buffer::zeroed;
pub use self::buffer::{FlatBuf, FlatVec};
pub(crate) use self::store::reintern;
pub use self::writing::FlatMut;
use crate::view::sealed::Representation;
use crate::{
    Encoding, EnumType, Field, ListStorage, Node, Scalar, ScalarFormat, Storage, Strings, Type,
    Value, ValueView,
};

/// A value where it lies in a [`Memory`](crate::Memory) or a [`FlatBuf`]. Reading it copies nothing.
#[derive(Clone, Copy)]
pub struct Flat<'a> {
    pub(crate) ty: &'a Type,
    pub(crate) bytes: &'a [u8],
    pub(crate) strings: &'a Strings,
}

impl<'a> Flat<'a> {
    pub fn ty(self) -> &'a Type {
        self.ty
    }

    /// They start with the value, and may go on past it.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// A copy as a tree.
    pub fn value(self) -> Value {
        self.to_value()
    }

    /// The field at that position or the element at that index, looking through an optional.
    pub fn part(self, position: usize) -> Option<Flat<'a>> {
        self.child(position)
    }

    /// What an optional holds, if anything. Any other value is itself.
    pub fn present(self) -> Option<Flat<'a>> {
        if let Node::Optional(value) = self.node() { value } else { Some(self) }
    }

    /// The position of the member that an enum holds, whether or not it has fields.
    pub fn member(self) -> Option<usize> {
        self.ty.as_enum().map(|enumeration| tag(enumeration, self.bytes))
    }

    /// A record's or a member's fields, in order. Other values have none.
    pub fn fields(self) -> impl Iterator<Item = (&'a Field, Flat<'a>)> {
        let fields = match self.node() {
            Node::Record(fields) => Some(fields),
            Node::Tagged(tagged) => Some(tagged.fields),
            Node::Scalar(_) | Node::Optional(_) | Node::List(_) | Node::Table(_) => None,
        };
        fields.into_iter().flat_map(|fields| fields.iter())
    }

    /// A list's or a table's elements, or what an optional holds. Other values have none.
    pub fn contents(self) -> impl ExactSizeIterator<Item = Flat<'a>> {
        let (ty, first, stride, count) = match self.ty.storage() {
            Storage::List(list) => (list.element, list.offset, list.stride, self.list_length(list)),
            Storage::Optional { value, offset } => (value, offset, 0, self.bytes[0].into()),
            Storage::Scalar(_) | Storage::Record(_) | Storage::TaggedUnion(_) => (self.ty, 0, 0, 0),
        };
        (0..count).map(move |index| self.child_at(ty, index, first + index as u64 * stride))
    }

    /// The bits of a scalar.
    #[inline]
    pub(crate) fn word(self) -> u64 {
        word(self.ty.layout().size, self.bytes)
    }
}

impl<'a> ValueView<'a> for Flat<'a> {
    #[inline]
    fn ty(self) -> &'a Type {
        self.ty
    }
}

impl<'a> Representation<'a> for Flat<'a> {
    #[inline]
    fn scalar(self, format: ScalarFormat<'a>) -> Scalar<'a> {
        let word = self.word();
        match format {
            ScalarFormat::Bool => Scalar::Bool(word != 0),
            ScalarFormat::Integer(bits) if bits.encoding == Encoding::Unsigned => {
                Scalar::Integer(bits, word as i64)
            }
            ScalarFormat::Integer(bits) => Scalar::Integer(bits, bits.from_pattern(word)),
            ScalarFormat::Float32 => Scalar::Float32(f32::from_bits(word as u32)),
            ScalarFormat::Float64 => Scalar::Float64(f64::from_bits(word)),
            ScalarFormat::String => Scalar::String(self.strings.resolve(word as u32)),
            ScalarFormat::Enum(enumeration) => Scalar::Member(enumeration, word as u32),
            ScalarFormat::Never => Scalar::Never,
        }
    }

    #[inline]
    fn optional_value(self, ty: &'a Type, offset: u64) -> Option<Flat<'a>> {
        (self.bytes[0] != 0).then(|| self.child_at(ty, 0, offset))
    }

    #[inline]
    fn list_length(self, list: ListStorage<'a>) -> usize {
        list_length(list, self.bytes)
    }

    #[inline]
    fn tag(self, enumeration: &EnumType) -> usize {
        tag(enumeration, self.bytes)
    }

    #[inline]
    fn payload(self, ty: &'a Type, offset: u64) -> Flat<'a> {
        self.child_at(ty, 0, offset)
    }

    #[inline]
    fn child_at(self, ty: &'a Type, _: usize, offset: u64) -> Flat<'a> {
        Flat { ty, bytes: &self.bytes[offset as usize..], ..self }
    }
}

#[inline]
fn word(size: u64, bytes: &[u8]) -> u64 {
    match size {
        1 => bytes[0].into(),
        2 => u16::from_le_bytes(first_bytes(bytes)).into(),
        4 => u32::from_le_bytes(first_bytes(bytes)).into(),
        _ => u64::from_le_bytes(first_bytes(bytes)),
    }
}

#[inline]
pub(crate) fn tag(enumeration: &EnumType, bytes: &[u8]) -> usize {
    word(enumeration.tag_size(), bytes) as usize
}

fn set_tag(enumeration: &EnumType, member: usize, bytes: &mut [u8]) {
    let size = enumeration.tag_size() as usize;
    bytes[..size].copy_from_slice(&(member as u32).to_le_bytes()[..size]);
}

#[inline]
fn list_length(list: ListStorage<'_>, bytes: &[u8]) -> usize {
    let stored = || u32::from_le_bytes(first_bytes(bytes));
    (if list.bound.is_exact() { list.bound.capacity() } else { stored() }) as usize
}

#[inline]
pub(crate) fn first_bytes<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("the bytes hold the value")
}
