//! What an editor wants to know about a declaration, read from inference's tables: what each name
//! means, each type, where outputs go, and which names must be renamed together.
//!
//! Nothing here lowers any code.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use runs_ir::Site;
use runs_value::{Name, Type, Value};

use crate::db::Db;
use crate::hir;
use crate::infer::infer_for_editor;
use crate::items::Item;
use crate::step_limit::item_past_step_limit;
use crate::symbol::{Cursor, DataRead, Occurrence, Symbol};
use crate::tables::{NameMatch, OutputWrite, PlaceOrigin, SourceTables, Tables, Wiring};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SemanticInfo {
    pub occurrences: BTreeMap<Site, Occurrence>,
    /// Of each expression and written type, and of each name where it is declared.
    pub types: BTreeMap<Site, Type>,
    /// Of each number literal, in its type.
    pub values: BTreeMap<Site, Value>,
    /// By the name of each generic Processor where it is called, in the order of its parameters.
    pub type_arguments: BTreeMap<Site, Vec<Type>>,
    /// For each phase or arc that runs something: its outputs, and the places that they go to.
    pub write_targets: BTreeMap<Site, Vec<(Name, String)>>,
    /// Pairs that must keep one name, since a shape or by-name wiring matches them by it.
    pub linked_names: IndexSet<(Symbol, Symbol)>,
}

#[salsa::tracked(lru = 256)]
pub fn semantic_info_of<'db>(db: &'db dyn Db, item: Item<'db>) -> SemanticInfo {
    let (source, tables) = tables_of(db, item, item.header(db), item.body(db));
    let SourceTables { occurrences, types, values, type_arguments, name_matches, .. } = source;
    // The calls of a Processor are statements, whose arguments show where the outputs go.
    let firings = tables.wirings().filter(|_| !item.kind(db).has_statements());
    let write_targets =
        firings.map(|(site, wiring)| (site, write_targets(&tables, wiring))).collect();
    SemanticInfo {
        occurrences,
        types,
        values,
        type_arguments,
        write_targets,
        linked_names: symbol_pairs(name_matches),
    }
}

/// The [`SemanticInfo::linked_names`] alone. They are small enough to keep for a whole package.
#[salsa::tracked(returns(deref))]
pub fn linked_names_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<(Symbol, Symbol)> {
    let (source, _) = tables_of(db, item, item.header(db), item.body(db));
    symbol_pairs(source.name_matches).into_iter().collect()
}

/// Reads each `source:` of a declaration again, to find the names in its data.
pub fn data_reads_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<DataRead> {
    let header = item.header(db);
    match header.initials().iter().all(|it| matches!(it, hir::Initial::Value(_))) {
        true => Vec::new(),
        false => tables_of(db, item, header, item.body(db)).0.data_reads,
    }
}

/// Infers another text of a declaration, with [`CURSOR`](crate::CURSOR) in it, and leaves the
/// database as it is.
pub fn probe<'db>(db: &'db dyn Db, item: Item<'db>, text: &runs_syntax::Parse) -> Option<Cursor> {
    let declaration = hir::lower_file(text).into_iter().next()?;
    tables_of(db, item, &declaration.header, &declaration.body).0.cursor
}

impl SemanticInfo {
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

/// They are empty in a file that is past the limit on evaluation.
fn tables_of<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    header: &hir::Header,
    body: &hir::Body,
) -> (SourceTables, Tables) {
    match item_past_step_limit(db, item.file(db)) {
        Some(_) => Default::default(),
        None => infer_for_editor(db, item, header, body),
    }
}

fn write_targets(tables: &Tables, wiring: &Wiring) -> Vec<(Name, String)> {
    let target = |OutputWrite { value, place, origin, .. }: &OutputWrite| {
        let text = match origin {
            PlaceOrigin::NewVariable => format!("new {}", tables[place.variable].name),
            _ => place.display_in(&tables.variables, wiring.element.as_ref()),
        };
        (value.name.clone(), text)
    };
    wiring.writes.iter().map(target).collect()
}

fn symbol_pairs(matches: Vec<NameMatch>) -> IndexSet<(Symbol, Symbol)> {
    let pairs = matches.into_iter().flat_map(|found| match found {
        NameMatch::Symbols(a, b) => vec![(a, b)],
        NameMatch::Fields(a, b) => Symbol::shared_fields(&a, &b),
    });
    pairs.collect()
}
