//! Writing a value in place, one part at a time.

use super::{list_length, reintern, set_tag, tag};
use crate::{Flat, Storage, Strings, Type, Value};

/// A place in flat memory. Whatever is done through it, the place holds a value of its type. Each
/// method panics if the type does not suit it.
pub struct FlatMut<'a> {
    pub(crate) ty: &'a Type,
    pub(crate) bytes: &'a mut [u8],
    pub(crate) strings: &'a mut Strings,
}

impl<'a> FlatMut<'a> {
    pub fn ty(&self) -> &'a Type {
        self.ty
    }

    pub fn flat(&self) -> Flat<'_> {
        Flat { ty: self.ty, bytes: self.bytes, strings: self.strings }
    }

    pub fn reborrow(&mut self) -> FlatMut<'_> {
        FlatMut { ty: self.ty, bytes: self.bytes, strings: self.strings }
    }

    pub fn set(&mut self, value: &Value) {
        assert!(value.is_of(self.ty), "the value is not a `{}`", self.ty);
        value.store(self.ty, self.bytes, self.strings);
    }

    /// Writes the default of the place's type.
    pub fn reset(&mut self) {
        self.clear();
        self.ty.store_default(self.bytes, self.strings);
    }

    /// The source must have exactly the type of the place.
    pub fn copy_from(&mut self, source: Flat<'_>) {
        assert!(source.ty == self.ty, "a `{}` is not a `{}`", source.ty, self.ty);
        let size = self.ty.layout().size as usize;
        self.bytes[..size].copy_from_slice(&source.bytes[..size]);
        reintern(self.ty, self.bytes, source.strings, self.strings);
    }

    /// As [`Flat::part`].
    pub fn part(self, position: usize) -> Option<FlatMut<'a>> {
        let (ty, offset) = match self.ty.storage() {
            Storage::Scalar(_) => return None,
            Storage::Optional { .. } if self.bytes[0] == 0 => return None,
            Storage::Optional { value, offset } => {
                return self.into_child(value, offset).part(position);
            }
            Storage::List(list) if position >= list_length(list, self.bytes) => return None,
            Storage::List(list) => (list.element, list.element_offset(position)),
            Storage::Record(record) => {
                (&record.fields().get(position)?.ty, record.offset(position))
            }
            Storage::TaggedUnion(enumeration) => {
                let payload = enumeration.payload(tag(enumeration, self.bytes));
                return self.into_child(payload, enumeration.payload_offset()).part(position);
            }
        };
        Some(self.into_child(ty, offset))
    }

    /// The inside of an optional, which is all zeros if it was `none`. Any other place is itself.
    pub fn make_present(mut self) -> FlatMut<'a> {
        let Storage::Optional { value, offset } = self.ty.storage() else { return self };
        if self.bytes[0] == 0 {
            self.clear();
            self.bytes[0] = 1;
        }
        self.into_child(value, offset)
    }

    /// Makes an enum hold the member at that position. If the member has fields, they are all
    /// zeros, and the record of them is returned.
    pub fn set_member(self, member: usize) -> Option<FlatMut<'a>> {
        let enumeration = self.ty.as_enum().expect("the place is an enum");
        assert!(member < enumeration.members.len(), "`{}` has no such member", self.ty);
        set_tag(enumeration, member, self.bytes);
        if enumeration.fields(member).fields().is_empty() {
            return None;
        }
        let mut payload =
            self.into_child(enumeration.payload(member), enumeration.payload_offset());
        payload.clear();
        Some(payload)
    }

    /// Gives a list a length that its bound admits. New elements are all zeros.
    pub fn resize(&mut self, new_length: usize) {
        let Storage::List(list) = self.ty.storage() else { panic!("the place is not a list") };
        assert!(list.bound.admits(new_length as u64), "a `{}` has no such length", self.ty);
        let old_length = list_length(list, self.bytes);
        if new_length != old_length {
            let stride = list.stride as usize;
            let elements = &mut self.bytes[list.offset as usize..];
            elements[old_length.min(new_length) * stride..new_length * stride].fill(0);
            self.bytes[..4].copy_from_slice(&(new_length as u32).to_le_bytes());
        }
    }

    /// All zeros is a value of every type.
    fn clear(&mut self) {
        self.bytes[..self.ty.layout().size as usize].fill(0);
    }

    fn into_child(self, ty: &'a Type, offset: u64) -> FlatMut<'a> {
        FlatMut { ty, bytes: &mut self.bytes[offset as usize..], strings: self.strings }
    }
}
