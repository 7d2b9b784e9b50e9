//! What an editor wants to know about a declaration: what each name means, and each type.
//!
//! Checking keeps none of this unless it is asked through [`notes_of`], so that a whole package is
//! checked in little memory.

use std::collections::BTreeMap;

use runs_ir::{DeclName, Name, Site, Type};

use crate::check;
use crate::db::Db;
use crate::items::Item;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    pub occurrences: BTreeMap<Site, Occurrence>,
    /// Of each expression, and of each name where it is declared.
    pub types: BTreeMap<Site, Type>,
}

/// A name in the source, and what it means.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Occurrence {
    pub symbol: Symbol,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Declare,
    Read,
    Write,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Symbol {
    Item(DeclName),
    /// A record's field, an enum's member, or a port. An input and an output of one name are one.
    Part(DeclName, Name),
    /// A name bound at that site of that declaration.
    Local(DeclName, Site),
    /// A field of a record that has no declaration.
    ShapeField(Type, Name),
    BuiltIn(Name),
}

#[salsa::tracked]
pub fn notes_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Notes {
    check::take_notes(db, item)
}

impl Symbol {
    pub(crate) fn field(record: &Type, name: &Name) -> Symbol {
        match record.declaration() {
            Some(declaration) => Symbol::Part(declaration.clone(), name.clone()),
            None => Symbol::ShapeField(record.clone(), name.clone()),
        }
    }
}
