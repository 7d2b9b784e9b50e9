//! Moves values between trees and flat bytes, laid out as [`Type::layout`] says.

mod buffer;
mod writing;

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub(crate) use self::buffer::zeroed;
pub use self::buffer::{FlatBuf, FlatVec};
pub use self::writing::FlatMut;
use crate::{Encoding, Field, ListType, Repr, Type, Value};

/// Numbers strings, so that flat memory can hold them. The empty string is 0.
#[derive(Debug, Clone)]
pub struct Strings(Arc<IndexSet<Arc<str>, FxBuildHasher>>);

/// A value where it lies in a [`Memory`](crate::Memory), for readers that cannot afford its tree.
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

    pub fn value(self) -> Value {
        load(self.ty, self.bytes, self.strings)
    }

    /// The field at that position, or the element at that index.
    pub fn part(self, i: usize) -> Option<Flat<'a>> {
        part(self.ty, self.bytes, i).map(|(ty, bytes)| Flat { ty, bytes, ..self })
    }

    /// What an optional holds, if anything. Any other value is itself.
    pub fn present(self) -> Option<Flat<'a>> {
        if let Type::Optional(_) = self.ty { self.contents().next() } else { Some(self) }
    }

    /// A record's fields, in order. Other values have none.
    pub fn fields(self) -> impl Iterator<Item = (&'a Field, Flat<'a>)> {
        let record = self.ty.as_record();
        let fields = record.map_or(&[][..], |record| record.fields());
        let offsets = record.map_or(&[][..], |record| &record.offsets);
        fields.iter().zip(offsets).map(move |(field, &offset)| {
            (field, Flat { ty: &field.ty, bytes: &self.bytes[offset as usize..], ..self })
        })
    }

    /// A list's elements, or what an optional holds.
    pub fn contents(self) -> impl ExactSizeIterator<Item = Flat<'a>> {
        let (ty, first, count) = match self.ty {
            Type::List(list) => (&list.element, list.elements_offset(), length(list, self.bytes)),
            Type::Optional(inner) => (&**inner, self.ty.offset_in_optional(), self.bytes[0].into()),
            _ => (self.ty, 0, 0),
        };
        let (first, stride) = (first as usize, ty.layout().size as usize);
        (0..count).map(move |i| Flat { ty, bytes: &self.bytes[first + i * stride..], ..self })
    }
}

impl Default for Strings {
    fn default() -> Strings {
        Strings(Arc::new(std::iter::once("".into()).collect()))
    }
}

impl Strings {
    /// The string's number, which is the next one if the string is new.
    pub fn intern(&mut self, text: &Arc<str>) -> u32 {
        let known = self.0.get_index_of(text);
        known.unwrap_or_else(|| Arc::make_mut(&mut self.0).insert_full(text.clone()).0) as u32
    }

    /// In the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Arc<str>> {
        self.0.iter()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether one is an unchanged clone of the other.
    pub(crate) fn is(&self, other: &Strings) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Value {
    /// Writes this value, which must be of that type, at the start of `bytes`. Padding and spare
    /// capacity stay as they were.
    pub fn store(&self, ty: &Type, bytes: &mut [u8], strings: &mut Strings) {
        let word = match (self, ty) {
            (Value::None, _) => return bytes[0] = 0,
            (_, Type::Optional(inner)) => {
                bytes[0] = 1;
                return self.store(inner, &mut bytes[ty.offset_in_optional() as usize..], strings);
            }
            (Value::Record(values), Type::Record(record)) => {
                for (i, (value, field)) in values.iter().zip(record.fields()).enumerate() {
                    value.store(&field.ty, &mut bytes[record.offset(i) as usize..], strings);
                }
                return;
            }
            (Value::List(elements), Type::List(list)) => {
                if !list.bound.is_exact() {
                    bytes[..4].copy_from_slice(&(elements.len() as u32).to_le_bytes());
                }
                for (element, offset) in elements.iter().zip(offsets(list)) {
                    element.store(&list.element, &mut bytes[offset..], strings);
                }
                return;
            }
            (Value::Bool(b), _) => (*b).into(),
            (Value::Int(raw), _) => *raw as u64,
            (Value::Float(x), _) => x.to_bits(),
            (Value::Float32(x), _) => x.to_bits().into(),
            (Value::String(text), _) => strings.intern(text).into(),
            (Value::Member(position), _) => (*position).into(),
            (Value::Record(_) | Value::List(_), _) => panic!("the value is not a `{ty}`"),
        };
        let size = ty.layout().size as usize;
        bytes[..size].copy_from_slice(&word.to_le_bytes()[..size]);
    }
}

impl Type {
    /// Writes this type's default over bytes that are all zero, and says whether any may have
    /// changed. A long list of zeros takes no time, and its pages are not touched.
    pub fn store_default(&self, bytes: &mut [u8], strings: &mut Strings) -> bool {
        match self {
            Type::Record(record) => {
                let mut changed = false;
                for (i, field) in record.fields().iter().enumerate() {
                    let bytes = &mut bytes[record.offset(i) as usize..];
                    changed |= match &field.default {
                        Some(value) => {
                            value.store(&field.ty, bytes, strings);
                            true
                        }
                        None => field.ty.store_default(bytes, strings),
                    };
                }
                changed
            }
            Type::List(list) if list.bound.is_exact() && list.bound.capacity() > 0 => {
                let changed = list.element.store_default(bytes, strings);
                if changed {
                    let first = ..list.element.layout().size as usize;
                    offsets(list).for_each(|offset| bytes.copy_within(first, offset));
                }
                changed
            }
            _ => false,
        }
    }

    fn holds_strings(&self) -> bool {
        match self {
            Type::String => true,
            Type::Optional(inner) => inner.holds_strings(),
            Type::List(list) => list.bound.capacity() > 0 && list.element.holds_strings(),
            Type::Record(record) => record.fields().iter().any(|field| field.ty.holds_strings()),
            _ => false,
        }
    }
}

pub(crate) fn load(ty: &Type, bytes: &[u8], strings: &Strings) -> Value {
    let word = || word(ty, bytes);
    match ty {
        Type::Bool => Value::Bool(bytes[0] != 0),
        Type::String => Value::String(strings.0[word() as usize].clone()),
        Type::Enum(_) => Value::Member(word() as u32),
        Type::Number(number) => match number.repr {
            Repr::Float64 => Value::Float(f64::from_bits(word())),
            Repr::Float32 => Value::Float32(f32::from_bits(word() as u32)),
            Repr::Bits(bits) if bits.encoding != Encoding::Unsigned => {
                Value::Int(bits.from_pattern(word()))
            }
            Repr::Int | Repr::Bits(_) => Value::Int(word() as i64),
        },
        Type::Optional(inner) if bytes[0] != 0 => {
            load(inner, &bytes[ty.offset_in_optional() as usize..], strings)
        }
        Type::Optional(_) | Type::Never | Type::Unknown => Value::None,
        Type::Record(record) => {
            let fields = record.fields().iter().zip(&record.offsets);
            let fields = fields.map(|(field, &at)| load(&field.ty, &bytes[at as usize..], strings));
            Value::record(fields.collect())
        }
        Type::List(list) => {
            let offsets = offsets(list).take(length(list, bytes));
            Value::list(offsets.map(|at| load(&list.element, &bytes[at..], strings)).collect())
        }
    }
}

/// The field at that position or the element at that index, looking through an optional.
pub(crate) fn part<'t, 'b>(
    ty: &'t Type,
    bytes: &'b [u8],
    i: usize,
) -> Option<(&'t Type, &'b [u8])> {
    match ty {
        Type::Optional(inner) if bytes[0] != 0 => {
            part(inner, &bytes[ty.offset_in_optional() as usize..], i)
        }
        Type::Record(record) => {
            Some((&record.fields().get(i)?.ty, &bytes[record.offset(i) as usize..]))
        }
        Type::List(list) if i < length(list, bytes) => {
            let at = list.elements_offset() as usize + i * list.element.layout().size as usize;
            Some((&list.element, &bytes[at..]))
        }
        _ => None,
    }
}

/// The bits of a scalar.
pub(crate) fn word(ty: &Type, bytes: &[u8]) -> u64 {
    match ty.layout().size {
        1 => bytes[0].into(),
        2 => u16::from_le_bytes(first(bytes)).into(),
        4 => u32::from_le_bytes(first(bytes)).into(),
        _ => u64::from_le_bytes(first(bytes)),
    }
}

/// Gives each string in a value the number that `new` has for it.
pub(crate) fn renumber(ty: &Type, bytes: &mut [u8], old: &Strings, new: &mut Strings) {
    match ty {
        Type::String => load(ty, bytes, old).store(ty, bytes, new),
        Type::Optional(inner) if bytes[0] != 0 => {
            renumber(inner, &mut bytes[ty.offset_in_optional() as usize..], old, new);
        }
        Type::Record(record) => {
            for (field, &offset) in record.fields().iter().zip(&record.offsets) {
                renumber(&field.ty, &mut bytes[offset as usize..], old, new);
            }
        }
        Type::List(list) if ty.holds_strings() => {
            for offset in offsets(list).take(length(list, bytes)) {
                renumber(&list.element, &mut bytes[offset..], old, new);
            }
        }
        _ => {}
    }
}

/// Where each element that the list has room for starts.
fn offsets(list: &ListType) -> impl Iterator<Item = usize> + use<> {
    let (first, stride) = (list.elements_offset() as usize, list.element.layout().size as usize);
    (0..list.bound.capacity() as usize).map(move |i| first + i * stride)
}

fn length(list: &ListType, bytes: &[u8]) -> usize {
    let is_exact = list.bound.is_exact();
    (if is_exact { list.bound.capacity() } else { u32::from_le_bytes(first(bytes)) }) as usize
}

pub(crate) fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("the bytes hold the value")
}
