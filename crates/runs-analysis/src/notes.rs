//! What an editor wants to know about a declaration: what each name means, and each type.
//!
//! Checking keeps none of this unless it is asked through this module, so that a whole package is
//! checked in little memory.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use runs_ir::{DeclName, Field, Name, Role, Site, Type, Value};
use rustc_hash::FxHashSet;

use crate::db::Db;
use crate::items::Item;
use crate::{check, hir};

/// A name that no source has. [`probe`] tells what could stand in its place.
pub const CURSOR: &str = "runs__cursor";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    pub occurrences: BTreeMap<Site, Occurrence>,
    /// Of each expression and written type, and of each name where it is declared.
    pub types: BTreeMap<Site, Type>,
    /// Of each number literal, in its type.
    pub values: BTreeMap<Site, Value>,
    /// For each phase or arc that runs something: its outputs, and the places where they land.
    pub landings: BTreeMap<Site, Vec<(Name, String)>>,
    /// Pairs that must keep one name, since a shape or by-name wiring matches them by it.
    pub ties: IndexSet<(Symbol, Symbol)>,
    pub(crate) cursor: Option<Cursor>,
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

/// What kind of name belongs where [`CURSOR`] stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cursor {
    Value {
        expected: Option<Type>,
        scope: Vec<Visible>,
    },
    /// What a call or a phase runs.
    Callee {
        scope: Vec<Visible>,
    },
    /// After a `.`: a field of this record, or a member of this enum.
    Part(Type),
    /// A key of a literal of this record, which has these keys already.
    Key {
        record: Type,
        listed: Vec<Name>,
    },
    /// A string that is a member of this enum.
    QuotedMember(Type),
    /// One of these outputs.
    Output(Vec<Field>),
    Type,
}

/// A variable in scope. The element of a dispatch is called `.`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Visible {
    pub name: Name,
    pub ty: Type,
    pub role: Role,
}

#[salsa::tracked(lru = 256)]
pub fn notes_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Notes {
    check::take_notes(db, item, item.header(db), item.body(db))
}

/// The [`Notes::ties`] alone. They are small enough to keep for a whole package.
#[salsa::tracked(returns(deref))]
pub fn ties_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<(Symbol, Symbol)> {
    check::take_notes(db, item, item.header(db), item.body(db)).ties.into_iter().collect()
}

/// Checks another text of a declaration, with [`CURSOR`] in it, and leaves the database as it is.
pub fn probe<'db>(db: &'db dyn Db, item: Item<'db>, text: &runs_syntax::Parse) -> Option<Cursor> {
    let declaration = hir::lower_file(text).into_iter().next()?;
    check::take_notes(db, item, &declaration.header, &declaration.body).cursor
}

impl Notes {
    /// The narrowest of `sites` that covers an offset of the item's file, or ends there.
    pub fn site_at<'db, T>(
        db: &'db dyn Db,
        item: Item<'db>,
        sites: &BTreeMap<Site, T>,
        offset: usize,
    ) -> Option<(Site, Range<usize>)> {
        let source = item.source(db);
        let ranges = sites.keys().map(|&site| (site, source.range(site)));
        let around = ranges.filter(|(_, range)| (range.start..=range.end).contains(&offset));
        around.min_by_key(|(_, range)| (range.end == offset, range.len()))
    }
}

impl Symbol {
    /// The fields that two types match by name, at any depth.
    pub fn shared_fields(a: &Type, b: &Type) -> Vec<(Symbol, Symbol)> {
        let (mut shared, mut pending, mut seen) = (Vec::new(), vec![(a, b)], FxHashSet::default());
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (a.innermost(), b.innermost());
            let (Some(x), Some(y)) = (a.as_record(), b.as_record()) else { continue };
            if x != y && seen.insert((x, y)) {
                for (field, other) in
                    x.fields().iter().filter_map(|f| Some((f, y.field(&f.name)?.1)))
                {
                    shared.push((Symbol::field(a, &field.name), Symbol::field(b, &field.name)));
                    pending.push((&field.ty, &other.ty));
                }
            }
        }
        shared
    }

    /// The field of that name in a record.
    pub fn field(record: &Type, name: &Name) -> Symbol {
        match record.declaration() {
            Some(declaration) => Symbol::Part(declaration.clone(), name.clone()),
            None => Symbol::ShapeField(record.clone(), name.clone()),
        }
    }
}
