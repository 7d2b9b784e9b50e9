//! A temporary extra input, through which a debugger passes a number to instrumented code.

use crate::{Field, Memory, Name, Type};

/// An `int` that follows the fields of `requires`.
#[derive(Clone)]
pub struct ExtraInput {
    pub(crate) original: Type,
    pub(crate) extended: Type,
    pub(crate) offset: usize,
}

impl ExtraInput {
    pub fn new(requires: &Type, name: Name) -> ExtraInput {
        let fields = requires.as_record().expect("a region is a record").fields();
        let extended = Type::shape([fields, &[Field::new(name, Type::INT)]].concat());
        let offset =
            extended.as_record().expect("a shape is a record").offset(fields.len()) as usize;
        ExtraInput { original: requires.clone(), extended, offset }
    }

    /// The `requires` of the entry that reads it.
    pub fn requires(&self) -> &Type {
        &self.extended
    }

    /// Gives the memory this input for as long as `work` takes. Nothing is copied.
    ///
    /// # Panics
    ///
    /// If the memory has another `requires` than this was made for.
    pub fn with_value<T>(
        &self,
        memory: &mut Memory,
        n: i64,
        work: impl FnOnce(&mut Memory) -> T,
    ) -> T {
        memory.retype_requires(&self.original, &self.extended)[self.offset..][..8]
            .copy_from_slice(&n.to_le_bytes());
        let result = work(memory);
        memory.retype_requires(&self.extended, &self.original);
        result
    }
}
