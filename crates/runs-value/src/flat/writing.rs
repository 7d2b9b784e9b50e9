//! Writing a value in place, one part at a time.

use super::{length, renumber};
use crate::{Flat, Strings, Type, Value};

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

    /// The source must have the very type of the place.
    pub fn copy_from(&mut self, source: Flat<'_>) {
        assert!(source.ty == self.ty, "a `{}` is not a `{}`", source.ty, self.ty);
        let size = self.ty.layout().size as usize;
        self.bytes[..size].copy_from_slice(&source.bytes[..size]);
        renumber(self.ty, self.bytes, source.strings, self.strings);
    }

    /// As [`Flat::part`].
    pub fn part(self, i: usize) -> Option<FlatMut<'a>> {
        let (ty, rest) = super::part(self.ty, self.bytes, i)?;
        let offset = self.bytes.len() - rest.len();
        Some(self.inside(ty, offset))
    }

    /// The inside of an optional, which is all zeros if it was `none`. Any other place is itself.
    pub fn make_present(mut self) -> FlatMut<'a> {
        let Type::Optional(inner) = self.ty else { return self };
        if self.bytes[0] == 0 {
            self.clear();
            self.bytes[0] = 1;
        }
        let offset = self.ty.offset_in_optional() as usize;
        self.inside(inner, offset)
    }

    /// Gives a list a length that its bound admits. New elements are all zeros.
    pub fn resize(&mut self, new_length: usize) {
        let list = self.ty.as_list().expect("the place is a list");
        assert!(list.bound.admits(new_length as u64), "a `{}` has no such length", self.ty);
        let old_length = length(list, self.bytes);
        if new_length != old_length {
            let stride = list.element.layout().size as usize;
            let elements = &mut self.bytes[list.elements_offset() as usize..];
            elements[old_length.min(new_length) * stride..new_length * stride].fill(0);
            self.bytes[..4].copy_from_slice(&(new_length as u32).to_le_bytes());
        }
    }

    /// All zeros is a value of every type.
    fn clear(&mut self) {
        self.bytes[..self.ty.layout().size as usize].fill(0);
    }

    fn inside(self, ty: &'a Type, offset: usize) -> FlatMut<'a> {
        FlatMut { ty, bytes: &mut self.bytes[offset..], strings: self.strings }
    }
}
