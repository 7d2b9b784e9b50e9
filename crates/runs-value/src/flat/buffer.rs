//! Flat values that own their bytes. Allocation is fallible, since a state can be large.

use crate::{Flat, FlatMut, MemoryError, Strings, Type};

/// A value with its type, in as many bytes as native code gives it.
#[derive(Debug, Clone)]
pub struct FlatBuf {
    ty: Type,
    bytes: Vec<u8>,
    strings: Strings,
}

impl FlatBuf {
    /// Every number is 0, and whatever can be empty is. The type must be within the limit on size.
    pub fn zeroed(ty: Type) -> Result<FlatBuf, MemoryError> {
        Ok(FlatBuf { bytes: zeroed(ty.layout().size as usize)?, ty, strings: Strings::default() })
    }

    pub fn flat(&self) -> Flat<'_> {
        Flat { ty: &self.ty, bytes: &self.bytes, strings: &self.strings }
    }

    pub fn flat_mut(&mut self) -> FlatMut<'_> {
        FlatMut { ty: &self.ty, bytes: &mut self.bytes, strings: &mut self.strings }
    }
}

impl From<Flat<'_>> for FlatBuf {
    fn from(Flat { ty, bytes, strings }: Flat<'_>) -> FlatBuf {
        let bytes = bytes[..ty.layout().size as usize].to_vec();
        FlatBuf { ty: ty.clone(), bytes, strings: strings.clone() }
    }
}

/// Any number of values of one type, side by side.
#[derive(Debug)]
pub struct FlatVec {
    ty: Type,
    bytes: Vec<u8>,
    strings: Strings,
}

impl FlatVec {
    pub fn new(ty: Type) -> FlatVec {
        FlatVec { ty, bytes: Vec::new(), strings: Strings::default() }
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The value must have exactly the type of the others.
    pub fn push(&mut self, value: Flat<'_>) -> Result<(), MemoryError> {
        let (start, size) = (self.bytes.len(), self.ty.layout().size as usize);
        self.bytes.try_reserve(size).or(Err(MemoryError::Exhausted(start + size)))?;
        self.bytes.resize(start + size, 0);
        let bytes = &mut self.bytes[start..];
        FlatMut { ty: &self.ty, bytes, strings: &mut self.strings }.copy_from(value);
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = Flat<'_>> {
        let values = self.bytes.chunks(self.ty.layout().size as usize);
        values.map(|bytes| Flat { ty: &self.ty, bytes, strings: &self.strings })
    }
}

/// Pages that are never written take no memory.
pub(crate) fn zeroed(size: usize) -> Result<Vec<u8>, MemoryError> {
    bytemuck::try_zeroed_vec(size).or(Err(MemoryError::Exhausted(size)))
}
