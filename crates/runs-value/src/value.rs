//! Values as trees. A value means something only beside its [`Type`](crate::Type).

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{RecordType, Repr, Type};

/// Cheap to clone: records and lists are shared until they are written.
///
/// `==` means "cannot be told apart": all NaNs are equal, and the two zeros are not. That is not
/// the `==` of RUNS.
#[derive(Debug, Clone)]
pub enum Value {
    Bool(bool),
    /// An `int`, or the raw form of a sized integer or fixed-point number: see [`Bits`](crate::Bits).
    Int(i64),
    Float(f64),
    Float32(f32),
    String(Arc<str>),
    /// A member's position, in an enum with no fields.
    Member(u32),
    /// Any value of a tagged union: its member's position, and that member's fields in order.
    Tagged(u32, Arc<Vec<Value>>),
    /// An optional that is present is just its value.
    None,
    /// Fields, in the order of the type.
    Record(Arc<Vec<Value>>),
    /// A table is a list in the order of its enum's members.
    List(Arc<Vec<Value>>),
}

impl Value {
    pub fn record(fields: Vec<Value>) -> Value {
        Value::Record(Arc::new(fields))
    }

    pub fn list(elements: Vec<Value>) -> Value {
        Value::List(Arc::new(elements))
    }

    pub fn tagged(member: u32, fields: Vec<Value>) -> Value {
        Value::Tagged(member, Arc::new(fields))
    }

    /// The position of an enum's member, whether or not the enum has fields.
    pub fn member(&self) -> Option<usize> {
        match self {
            Value::Member(position) | Value::Tagged(position, _) => Some(*position as usize),
            _ => None,
        }
    }

    /// A record's or a member's fields, or a list's elements. Other values have none.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::Record(parts) | Value::List(parts) | Value::Tagged(_, parts) => parts,
            _ => &[],
        }
    }

    /// Whether this is one of the values of `ty`.
    pub fn is_of(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Value::None, Type::Optional(_))
            | (Value::Bool(_), Type::Bool)
            | (Value::String(_), Type::String | Type::Asset(_)) => true,
            (_, Type::Optional(inner)) => self.is_of(inner),
            (Value::Int(raw), Type::Number(number)) => {
                number.repr.bits().is_some_and(|bits| bits.from_pattern(*raw as u64) == *raw)
            }
            (Value::Float(_), _) => ty.repr() == Some(Repr::Float64),
            (Value::Float32(_), _) => ty.repr() == Some(Repr::Float32),
            (Value::Member(position), Type::Enum(enumeration)) => {
                (*position as usize) < enumeration.members.len()
            }
            (Value::Tagged(position, values), Type::TaggedUnion(enumeration)) => {
                let position = *position as usize;
                position < enumeration.members.len()
                    && are_fields_of(values, enumeration.fields(position))
            }
            (Value::Record(values), Type::Record(record)) => are_fields_of(values, record),
            (Value::List(elements), Type::List(list)) => {
                list.bound.admits(elements.len() as u64)
                    && elements.iter().all(|element| element.is_of(&list.element))
            }
            _ => false,
        }
    }

    fn identity(&self) -> Identity<'_> {
        let float = |x: f64| Identity::Float((!x.is_nan()).then(|| x.to_bits()));
        match self {
            Value::Bool(b) => Identity::Bool(*b),
            Value::Int(raw) => Identity::Int(*raw),
            Value::Float(x) => float(*x),
            Value::Float32(x) => float((*x).into()),
            Value::String(text) => Identity::String(text),
            Value::Member(position) => Identity::Member(*position),
            Value::Tagged(position, fields) => Identity::Tagged(*position, fields),
            Value::None => Identity::None,
            Value::Record(parts) | Value::List(parts) => Identity::Children(parts),
        }
    }
}

fn are_fields_of(values: &[Value], record: &RecordType) -> bool {
    values.len() == record.fields().len()
        && values.iter().zip(record.fields()).all(|(value, field)| value.is_of(&field.ty))
}

/// What equality and hashing compare.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Bool(bool),
    Int(i64),
    Float(Option<u64>),
    String(&'a str),
    Member(u32),
    None,
    Children(&'a Arc<Vec<Value>>),
    Tagged(u32, &'a Arc<Vec<Value>>),
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
