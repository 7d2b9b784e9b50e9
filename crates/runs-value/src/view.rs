//! The one traversal of values, whether they are trees or lie in flat memory.
//!
//! [`ValueView::node`] opens a value by one level. JSON, the state's hash, display and conversion
//! to a tree are recursive matches on the [`Node`], so each is written once for both
//! representations.

use std::ops::Range;
use std::sync::Arc;

use self::sealed::Representation;
use crate::{
    Bits, EnumType, Field, ListStorage, Name, RecordType, ScalarFormat, Storage, Type, Value,
    display,
};

/// A borrowed value with its type: a [`Flat`](crate::Flat) or a [`Tree`].
pub trait ValueView<'a>: Representation<'a> {
    fn ty(self) -> &'a Type;

    #[inline]
    fn node(self) -> Node<'a, Self> {
        match self.ty().storage() {
            Storage::Scalar(format) => Node::Scalar(self.scalar(format)),
            Storage::Optional { value, offset } => {
                Node::Optional(self.optional_value(value, offset))
            }
            Storage::List(list @ ListStorage { keys: Some(keys), .. }) => {
                Node::Table(Entries { parent: self, list, keys })
            }
            Storage::List(list) => {
                Node::List(Elements { parent: self, list, indices: 0..self.list_length(list) })
            }
            Storage::Record(record) => Node::Record(Fields { parent: self, record }),
            Storage::TaggedUnion(enumeration) => {
                let member = self.tag(enumeration);
                let payload =
                    self.payload(enumeration.payload(member), enumeration.payload_offset());
                let fields = Fields { parent: payload, record: enumeration.fields(member) };
                Node::Tagged(Tagged { enumeration, member, fields })
            }
        }
    }

    /// The field at that position or the element at that index, looking through an optional.
    /// A tagged union has the fields of the member that it holds.
    #[inline]
    fn child(self, position: usize) -> Option<Self> {
        match self.node() {
            Node::Scalar(_) => None,
            Node::Optional(value) => value?.child(position),
            Node::List(mut elements) => elements.nth(position),
            Node::Table(entries) => entries.get(position),
            Node::Record(fields) | Node::Tagged(Tagged { fields, .. }) => fields.get(position),
        }
    }

    /// A copy as a tree.
    fn to_value(self) -> Value {
        match self.node() {
            Node::Scalar(scalar) => scalar.to_value(),
            Node::Optional(value) => value.map_or(Value::None, Self::to_value),
            Node::List(elements) => Value::list(elements.map(Self::to_value).collect()),
            Node::Table(entries) => {
                Value::list(entries.iter().map(|(_, value)| value.to_value()).collect())
            }
            Node::Record(fields) => Value::record(fields.to_values()),
            Node::Tagged(tagged) => Value::tagged(tagged.member as u32, tagged.fields.to_values()),
        }
    }

    /// The value on one line, as source would spell it. A long one is cut off with `...`.
    fn display(self) -> String {
        display::one_line(self)
    }
}

/// The top level of a value. Its children are views of the same representation, `V`.
pub enum Node<'a, V> {
    Scalar(Scalar<'a>),
    Optional(Option<V>),
    List(Elements<'a, V>),
    Table(Entries<'a, V>),
    Record(Fields<'a, V>),
    Tagged(Tagged<'a, V>),
}

#[derive(Debug, Clone, Copy)]
pub enum Scalar<'a> {
    Bool(bool),
    /// An integer or a fixed-point number, in the raw form that [`Bits`] describes.
    Integer(Bits, i64),
    Float32(f32),
    Float64(f64),
    String(&'a Arc<str>),
    /// With the member's position.
    Member(&'a EnumType, u32),
    /// What stands in for a value of a type that has none.
    Never,
}

/// A list's elements. Skipping any number of them takes constant time.
#[derive(Clone)]
pub struct Elements<'a, V> {
    parent: V,
    list: ListStorage<'a>,
    indices: Range<usize>,
}

/// A table's elements, each with the name of its member.
#[derive(Clone, Copy)]
pub struct Entries<'a, V> {
    parent: V,
    list: ListStorage<'a>,
    keys: &'a EnumType,
}

/// The member that a tagged union holds.
#[derive(Clone, Copy)]
pub struct Tagged<'a, V> {
    pub enumeration: &'a EnumType,
    /// Its position.
    pub member: usize,
    pub fields: Fields<'a, V>,
}

/// A record's or a member's fields.
#[derive(Clone, Copy)]
pub struct Fields<'a, V> {
    parent: V,
    record: &'a RecordType,
}

/// A [`Value`] with its type. It must be of that type.
#[derive(Debug, Clone, Copy)]
pub struct Tree<'a> {
    pub ty: &'a Type,
    pub value: &'a Value,
}

pub(crate) mod sealed {
    use crate::{EnumType, ListStorage, Scalar, ScalarFormat, Type};

    /// The primitive reads that a traversal needs. Each is called only on a value that it suits.
    pub trait Representation<'a>: Copy {
        fn scalar(self, format: ScalarFormat<'a>) -> Scalar<'a>;
        fn optional_value(self, ty: &'a Type, offset: u64) -> Option<Self>;
        fn list_length(self, list: ListStorage<'a>) -> usize;
        fn tag(self, enumeration: &EnumType) -> usize;
        /// The record of a member's fields, of which only the children are read.
        fn payload(self, ty: &'a Type, offset: u64) -> Self;
        /// A tree finds a field or an element by its position, and flat memory by its offset.
        fn child_at(self, ty: &'a Type, position: usize, offset: u64) -> Self;
    }
}

impl Scalar<'_> {
    #[inline]
    pub fn to_value(self) -> Value {
        match self {
            Scalar::Bool(b) => Value::Bool(b),
            Scalar::Integer(_, raw) => Value::Int(raw),
            Scalar::Float32(x) => Value::Float32(x),
            Scalar::Float64(x) => Value::Float(x),
            Scalar::String(text) => Value::String(text.clone()),
            Scalar::Member(_, position) => Value::Member(position),
            Scalar::Never => Value::None,
        }
    }
}

impl<'a, V: ValueView<'a>> Iterator for Elements<'a, V> {
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        self.indices.next().map(|index| self.element(index))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<V> {
        self.indices.nth(n).map(|index| self.element(index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<'a, V: ValueView<'a>> ExactSizeIterator for Elements<'a, V> {}

impl<'a, V: ValueView<'a>> Elements<'a, V> {
    #[inline]
    fn element(&self, index: usize) -> V {
        self.parent.child_at(self.list.element, index, self.list.element_offset(index))
    }
}

impl<'a, V: ValueView<'a>> Entries<'a, V> {
    #[inline]
    pub fn get(self, member: usize) -> Option<V> {
        (member < self.keys.members.len()).then(|| self.entry(member).1)
    }

    /// In the order of the members' declaration.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'a Name, V)> {
        (0..self.keys.members.len()).map(move |member| self.entry(member))
    }

    /// In the byte order of the members' names.
    pub fn sorted_by_name(self) -> impl ExactSizeIterator<Item = (&'a Name, V)> {
        self.keys.by_name.iter().map(move |&member| self.entry(member))
    }

    #[inline]
    fn entry(self, member: usize) -> (&'a Name, V) {
        let offset = self.list.element_offset(member);
        (&self.keys.members[member], self.parent.child_at(self.list.element, member, offset))
    }
}

impl<'a, V> Tagged<'a, V> {
    pub fn name(&self) -> &'a Name {
        &self.enumeration.members[self.member]
    }
}

impl<'a, V: ValueView<'a>> Fields<'a, V> {
    pub fn is_empty(self) -> bool {
        self.record.fields().is_empty()
    }

    #[inline]
    pub fn get(self, position: usize) -> Option<V> {
        (position < self.record.fields().len()).then(|| self.field(position).1)
    }

    /// In the order of their declaration.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'a Field, V)> {
        (0..self.record.fields().len()).map(move |position| self.field(position))
    }

    /// In the byte order of their names.
    pub fn sorted_by_name(self) -> impl ExactSizeIterator<Item = (&'a Field, V)> {
        self.record.by_name.iter().map(move |&position| self.field(position))
    }

    fn to_values(self) -> Vec<Value> {
        self.iter().map(|(_, value)| value.to_value()).collect()
    }

    #[inline]
    fn field(self, position: usize) -> (&'a Field, V) {
        let field = &self.record.fields()[position];
        (field, self.parent.child_at(&field.ty, position, self.record.offset(position)))
    }
}

impl<'a> ValueView<'a> for Tree<'a> {
    fn ty(self) -> &'a Type {
        self.ty
    }
}

impl<'a> Representation<'a> for Tree<'a> {
    /// It goes by the value where it can, since a program with errors may have no type for it.
    fn scalar(self, format: ScalarFormat<'a>) -> Scalar<'a> {
        match (self.value, format) {
            (Value::Bool(b), _) => Scalar::Bool(*b),
            (Value::Int(raw), ScalarFormat::Integer(bits)) => Scalar::Integer(bits, *raw),
            (Value::Int(raw), _) => Scalar::Integer(Bits::signed(64), *raw),
            (Value::Float32(x), _) => Scalar::Float32(*x),
            (Value::Float(x), _) => Scalar::Float64(*x),
            (Value::String(text), _) => Scalar::String(text),
            (Value::Member(position), ScalarFormat::Enum(ty)) => Scalar::Member(ty, *position),
            (
                Value::Member(_)
                | Value::Tagged(..)
                | Value::None
                | Value::Record(_)
                | Value::List(_),
                _,
            ) => Scalar::Never,
        }
    }

    fn optional_value(self, ty: &'a Type, _: u64) -> Option<Tree<'a>> {
        (!matches!(self.value, Value::None)).then_some(Tree { ty, ..self })
    }

    fn list_length(self, _: ListStorage<'a>) -> usize {
        self.value.parts().len()
    }

    fn tag(self, _: &EnumType) -> usize {
        self.value.member().expect("the value is of its type")
    }

    fn payload(self, ty: &'a Type, _: u64) -> Tree<'a> {
        Tree { ty, ..self }
    }

    fn child_at(self, ty: &'a Type, position: usize, _: u64) -> Tree<'a> {
        Tree { ty, value: &self.value.parts()[position] }
    }
}
