//! The flat memory that a host and an engine share.

use crate::{Flat, FlatMut, MAX_STATE_BYTES, Name, Strings, Type, Value, flat};

/// Gives the type of each region, as a program's entry point does.
pub trait RegionTypes {
    fn region_type(&self, region: Region) -> &Type;
}

/// The three records of an entry point. They always hold values of their types, and native code
/// relies on that. A clone is a snapshot, and `clone_from` reuses the buffers.
#[derive(Debug)]
pub struct Memory {
    types: [Type; 3],
    buffers: [Vec<u8>; 3],
    strings: Strings,
    /// The string constants of native code, which `strings` starts with.
    pinned: Strings,
    /// With more strings than this, those that no value holds are garbage-collected.
    string_limit: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Region {
    Requires,
    State,
    Produces,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    #[error("the {0} would take more than 1 GiB")]
    TooLarge(&'static str),
    #[error("there is not enough memory: {} MiB more could not be had", .0.div_ceil(1 << 20))]
    Exhausted(usize),
    #[error("there is no `{0}`")]
    UnknownField(Name),
    #[error("it is past the end of a list, or inside a `none`")]
    NoSuchPart,
    #[error("the value is not a `{0}`")]
    WrongType(Type),
}

impl Region {
    pub const ALL: [Region; 3] = [Region::Requires, Region::State, Region::Produces];
}

impl RegionTypes for [Type; 3] {
    fn region_type(&self, region: Region) -> &Type {
        &self[region as usize]
    }
}

impl Memory {
    /// Everything starts at its default.
    pub fn new(entry: &impl RegionTypes) -> Result<Memory, MemoryError> {
        Memory::size_for(entry)?;
        let types = Region::ALL.map(|region| entry.region_type(region).clone());
        let (mut buffers, mut strings) = (<[Vec<u8>; 3]>::default(), Strings::default());
        for (ty, bytes) in types.iter().zip(&mut buffers) {
            *bytes = flat::zeroed(ty.layout().size as usize)?;
            ty.store_default(bytes, &mut strings);
        }
        let string_limit = string_limit(&strings);
        Ok(Memory { types, buffers, strings, pinned: Strings::default(), string_limit })
    }

    /// How many bytes the memory for an entry takes, if that is within the limit.
    pub fn size_for(entry: &impl RegionTypes) -> Result<usize, MemoryError> {
        let sizes = Region::ALL.map(|region| entry.region_type(region).layout().size);
        match sizes.iter().position(|&size| size > MAX_STATE_BYTES) {
            Some(i) => Err(MemoryError::TooLarge(["inputs", "state", "outputs"][i])),
            None => Ok(sizes.iter().sum::<u64>() as usize),
        }
    }

    pub fn try_clone(&self) -> Result<Memory, MemoryError> {
        let mut buffers = <[Vec<u8>; 3]>::default();
        for (copy, bytes) in buffers.iter_mut().zip(&self.buffers) {
            copy.try_reserve_exact(bytes.len()).or(Err(MemoryError::Exhausted(self.size())))?;
            copy.extend_from_slice(bytes);
        }
        Ok(self.with_buffers(buffers))
    }

    pub fn ty(&self, region: Region) -> &Type {
        &self.types[region as usize]
    }

    /// Whether this has exactly the types of that entry, so that its machines can run on it.
    pub fn suits(&self, entry: &impl RegionTypes) -> bool {
        Region::ALL.into_iter().all(|region| self.ty(region) == entry.region_type(region))
    }

    /// How many bytes a snapshot takes.
    pub fn size(&self) -> usize {
        self.buffers.iter().map(Vec::len).sum()
    }

    pub fn get(&self, region: Region) -> Value {
        self.flat(region).value()
    }

    pub fn flat(&self, region: Region) -> Flat<'_> {
        Flat { ty: self.ty(region), bytes: &self.buffers[region as usize], strings: &self.strings }
    }

    pub fn flat_mut(&mut self, region: Region) -> FlatMut<'_> {
        self.drop_unused_strings();
        let (ty, bytes) = (&self.types[region as usize], &mut self.buffers[region as usize]);
        FlatMut { ty, bytes, strings: &mut self.strings }
    }

    pub fn field(&self, region: Region, name: &str) -> Option<Value> {
        let (position, _) = self.ty(region).as_record()?.field(name)?;
        self.part(region, &[position])
    }

    /// A part of a region, read without the rest. Each step is a field's position or a list's index.
    /// There is none past a list's length or inside a `none`.
    pub fn part(&self, region: Region, steps: &[usize]) -> Option<Value> {
        steps.iter().try_fold(self.flat(region), |value, &step| value.part(step)).map(Flat::value)
    }

    /// Overwrites what [`Memory::part`] reads. On an error, nothing changes.
    pub fn set_at(
        &mut self,
        region: Region,
        steps: &[usize],
        value: &Value,
    ) -> Result<(), MemoryError> {
        let place = steps.iter().try_fold(self.flat_mut(region), |place, &i| place.part(i));
        let mut place = place.ok_or(MemoryError::NoSuchPart)?;
        if !value.is_of(place.ty()) {
            return Err(MemoryError::WrongType(place.ty().clone()));
        }
        place.set(value);
        Ok(())
    }

    /// Overwrites a field with the one of that name and that exact type in another memory.
    /// On an error, nothing changes.
    pub fn copy_field(
        &mut self,
        region: Region,
        name: &str,
        source: &Memory,
        source_region: Region,
    ) -> Result<(), MemoryError> {
        let unknown = || MemoryError::UnknownField(name.into());
        let (ty, from) = source.locate(source_region, name).ok_or_else(unknown)?;
        let (own, to) = self.locate(region, name).ok_or_else(unknown)?;
        if own != ty {
            return Err(MemoryError::WrongType(own.clone()));
        }
        let size = ty.layout().size as usize;
        let bytes = &mut self.buffers[region as usize][to..][..size];
        bytes.copy_from_slice(&source.buffers[source_region as usize][from..][..size]);
        flat::reintern(ty, bytes, &source.strings, &mut self.strings);
        self.drop_unused_strings();
        Ok(())
    }

    /// On an error, nothing changes.
    pub fn set(&mut self, region: Region, value: &Value) -> Result<(), MemoryError> {
        self.store(region, None, value)
    }

    /// On an error, nothing changes.
    pub fn set_field(
        &mut self,
        region: Region,
        name: &str,
        value: &Value,
    ) -> Result<(), MemoryError> {
        let field = self.ty(region).as_record().and_then(|record| record.field(name));
        let (position, _) = field.ok_or_else(|| MemoryError::UnknownField(name.into()))?;
        self.set_part(region, position, value)
    }

    /// As [`Memory::set_field`], for the field at that position.
    pub fn set_part(
        &mut self,
        region: Region,
        position: usize,
        value: &Value,
    ) -> Result<(), MemoryError> {
        self.store(region, Some(position), value)
    }

    /// Where each of [`Region::ALL`] starts, for native code in which strings have the indices that
    /// `constants` gives them. The addresses need not be aligned. Whoever writes through them must
    /// leave values of the right types.
    pub fn addresses(&mut self, constants: &Strings) -> [*mut u8; 3] {
        if !self.pinned.ptr_eq(constants) {
            self.pinned = constants.clone();
            self.reintern_strings();
        }
        self.buffers.each_mut().map(Vec::as_mut_ptr)
    }

    /// One of the types must have the fields of the other, and then one for the caller to fill.
    pub(crate) fn retype_requires(&mut self, from: &Type, to: &Type) -> &mut [u8] {
        let region = Region::Requires as usize;
        assert!(self.types[region] == *from, "the memory is for another entry");
        self.types[region] = to.clone();
        self.buffers[region].resize(to.layout().size as usize, 0);
        &mut self.buffers[region]
    }

    fn with_buffers(&self, buffers: [Vec<u8>; 3]) -> Memory {
        Memory {
            types: self.types.clone(),
            buffers,
            strings: self.strings.clone(),
            pinned: self.pinned.clone(),
            string_limit: self.string_limit,
        }
    }

    fn locate(&self, region: Region, name: &str) -> Option<(&Type, usize)> {
        let record = self.ty(region).as_record()?;
        let (position, field) = record.field(name)?;
        Some((&field.ty, record.offset(position) as usize))
    }

    fn store(
        &mut self,
        region: Region,
        field: Option<usize>,
        value: &Value,
    ) -> Result<(), MemoryError> {
        let whole = &self.types[region as usize];
        let (ty, at) = match whole.as_record().zip(field) {
            Some((record, i)) => (&record.fields()[i].ty, record.offset(i) as usize),
            None => (whole, 0),
        };
        if !value.is_of(ty) {
            return Err(MemoryError::WrongType(ty.clone()));
        }
        value.store(ty, &mut self.buffers[region as usize][at..], &mut self.strings);
        self.drop_unused_strings();
        Ok(())
    }

    fn drop_unused_strings(&mut self) {
        if self.strings.count() > self.string_limit {
            self.reintern_strings();
        }
    }

    fn reintern_strings(&mut self) {
        let old = std::mem::replace(&mut self.strings, self.pinned.clone());
        for (ty, bytes) in self.types.iter().zip(&mut self.buffers) {
            flat::reintern(ty, bytes, &old, &mut self.strings);
        }
        self.string_limit = string_limit(&self.strings);
    }
}

impl Clone for Memory {
    fn clone(&self) -> Memory {
        self.with_buffers(self.buffers.clone())
    }

    fn clone_from(&mut self, source: &Memory) {
        self.types.clone_from(&source.types);
        self.buffers.clone_from(&source.buffers);
        self.strings.clone_from(&source.strings);
        self.pinned.clone_from(&source.pinned);
        self.string_limit = source.string_limit;
    }
}

fn string_limit(held: &Strings) -> usize {
    2 * held.count() + 256
}
