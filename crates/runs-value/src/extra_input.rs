//! One more input than a game's memory has, for code that was instrumented to read it.

use crate::{Field, Memory, Name, Type};

/// An `int` that follows the fields of `requires`.
#[derive(Clone)]
pub struct ExtraInput {
    pub(crate) narrow: Type,
    pub(crate) wide: Type,
    pub(crate) offset: usize,
}

impl ExtraInput {
    pub fn new(requires: &Type, name: Name) -> ExtraInput {
        let fields = requires.as_record().expect("a region is a record").fields();
        let wide = Type::shape([fields, &[Field::new(name, Type::INT)]].concat());
        let offset = wide.as_record().expect("a shape is a record").offset(fields.len()) as usize;
        ExtraInput { narrow: requires.clone(), wide, offset }
    }

    /// The `requires` of the entry that reads it.
    pub fn requires(&self) -> &Type {
        &self.wide
    }

    /// Gives the memory this input for as long as `work` takes. Nothing is copied.
    ///
    /// # Panics
    ///
    /// If the memory has another `requires` than this was made for.
    pub fn lend<T>(&self, memory: &mut Memory, n: i64, work: impl FnOnce(&mut Memory) -> T) -> T {
        memory.retype_requires(&self.narrow, &self.wide)[self.offset..][..8]
            .copy_from_slice(&n.to_le_bytes());
        let result = work(memory);
        memory.retype_requires(&self.wide, &self.narrow);
        result
    }
}
