//! The string interner of a flat memory, which holds each string as an index into it.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// The empty string is 0. Clones share the table until one of them adds to it.
#[derive(Debug, Clone)]
pub struct Strings(Arc<IndexSet<Arc<str>, FxBuildHasher>>);

impl Default for Strings {
    fn default() -> Strings {
        Strings(Arc::new(std::iter::once("".into()).collect()))
    }
}

impl Strings {
    /// The string's index, which is the next one if the string is new.
    pub fn intern(&mut self, text: &Arc<str>) -> u32 {
        let known = self.0.get_index_of(text);
        known.unwrap_or_else(|| Arc::make_mut(&mut self.0).insert_full(text.clone()).0) as u32
    }

    /// In the order of their indices.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Arc<str>> {
        self.0.iter()
    }

    pub(crate) fn resolve(&self, index: u32) -> &Arc<str> {
        &self.0[index as usize]
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether one is an unchanged clone of the other.
    pub(crate) fn ptr_eq(&self, other: &Strings) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
