//! Writing whole values into flat bytes: a tree, a type's default, or new indices for its strings.

use super::{first_bytes, list_length, set_tag, tag};
use crate::{ScalarFormat, Storage, Strings, Type, Value};

impl Value {
    /// Writes this value, which must be of that type, at the start of `bytes`. Padding, spare
    /// capacity and the room that only other members need stay as they were.
    pub fn store(&self, ty: &Type, bytes: &mut [u8], strings: &mut Strings) {
        match ty.storage() {
            Storage::Scalar(_) => {
                let size = ty.layout().size as usize;
                bytes[..size].copy_from_slice(&self.word(strings).to_le_bytes()[..size]);
            }
            Storage::Optional { .. } if matches!(self, Value::None) => bytes[0] = 0,
            Storage::Optional { value, offset } => {
                bytes[0] = 1;
                self.store(value, &mut bytes[offset as usize..], strings);
            }
            Storage::List(list) => {
                if !list.bound.is_exact() {
                    bytes[..4].copy_from_slice(&(self.parts().len() as u32).to_le_bytes());
                }
                for (index, element) in (0..list.bound.capacity() as usize).zip(self.parts()) {
                    let bytes = &mut bytes[list.element_offset(index) as usize..];
                    element.store(list.element, bytes, strings);
                }
            }
            Storage::Record(record) => {
                for ((field, offset), value) in record.fields_with_offsets().zip(self.parts()) {
                    value.store(&field.ty, &mut bytes[offset as usize..], strings);
                }
            }
            Storage::TaggedUnion(enumeration) => {
                let member = self.member().expect("the value is of its type");
                set_tag(enumeration, member, bytes);
                let payload = &mut bytes[enumeration.payload_offset() as usize..];
                self.store(enumeration.payload(member), payload, strings);
            }
        }
    }

    fn word(&self, strings: &mut Strings) -> u64 {
        match self {
            Value::None => 0,
            Value::Bool(b) => (*b).into(),
            Value::Int(raw) => *raw as u64,
            Value::Float(x) => x.to_bits(),
            Value::Float32(x) => x.to_bits().into(),
            Value::String(text) => strings.intern(text).into(),
            Value::Member(position) => (*position).into(),
            Value::Record(_) | Value::List(_) | Value::Tagged(..) => {
                panic!("the value is not a scalar")
            }
        }
    }
}

impl Type {
    /// Writes this type's default over bytes that are all zero, and says whether any may have
    /// changed. A long list of zeros takes no time, and its pages are not touched.
    pub fn store_default(&self, bytes: &mut [u8], strings: &mut Strings) -> bool {
        match self.storage() {
            Storage::Record(record) => {
                let mut changed = false;
                for (field, offset) in record.fields_with_offsets() {
                    let bytes = &mut bytes[offset as usize..];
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
            Storage::TaggedUnion(enumeration) => {
                let payload = &mut bytes[enumeration.payload_offset() as usize..];
                enumeration.payload(0).store_default(payload, strings)
            }
            Storage::List(list) if list.bound.is_exact() && list.bound.capacity() > 0 => {
                let changed = list.element.store_default(bytes, strings);
                if changed {
                    for index in 1..list.bound.capacity() as usize {
                        let offset = list.element_offset(index) as usize;
                        bytes.copy_within(..list.stride as usize, offset);
                    }
                }
                changed
            }
            Storage::Scalar(_) | Storage::Optional { .. } | Storage::List(_) => false,
        }
    }
}

/// Moves each string in a value from the interner `old` to `new`.
pub(crate) fn reintern(ty: &Type, bytes: &mut [u8], old: &Strings, new: &mut Strings) {
    match ty.storage() {
        Storage::Scalar(ScalarFormat::String) => {
            let index = new.intern(old.resolve(u32::from_le_bytes(first_bytes(bytes))));
            bytes[..4].copy_from_slice(&index.to_le_bytes());
        }
        Storage::Optional { value, offset } if bytes[0] != 0 => {
            reintern(value, &mut bytes[offset as usize..], old, new);
        }
        Storage::List(list) if ty.holds_strings() => {
            for index in 0..list_length(list, bytes) {
                reintern(list.element, &mut bytes[list.element_offset(index) as usize..], old, new);
            }
        }
        Storage::Record(record) => {
            for (field, offset) in record.fields_with_offsets() {
                reintern(&field.ty, &mut bytes[offset as usize..], old, new);
            }
        }
        Storage::TaggedUnion(enumeration) => {
            let payload = enumeration.payload(tag(enumeration, bytes));
            reintern(payload, &mut bytes[enumeration.payload_offset() as usize..], old, new);
        }
        Storage::Scalar(_) | Storage::Optional { .. } | Storage::List(_) => {}
    }
}
