//! The call hierarchy: incoming and outgoing calls, counting phases and arcs as calls.

use indexmap::IndexMap;
use runs_analysis::{Db, Item, Location, Package, Symbol, Usage, semantic_info_of};

use crate::locate::{FilePosition, named_at, owner};
use crate::outline::OutlineEntry;
use crate::references::{distinct_files, uses};

/// The other end of some calls, and where the calls are written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallSites {
    pub other: OutlineEntry,
    pub sites: Vec<Location>,
}

/// The Processor, Network or test that is named at a position.
pub fn callable_at(db: &dyn Db, position: FilePosition) -> Option<OutlineEntry> {
    Some(OutlineEntry::of(db, callable(db, position)?))
}

pub fn incoming_calls(db: &dyn Db, packages: &[Package], position: FilePosition) -> Vec<CallSites> {
    let Some(named) = callable(db, position).and(named_at(db, position)) else { return Vec::new() };
    let calls = uses(db, &distinct_files(db, packages), &named).into_iter();
    grouped(
        db,
        calls
            .filter(|(_, call)| call.usage != Usage::Declare)
            .map(|(item, call)| (item, call.location)),
    )
}

pub fn outgoing_calls(db: &dyn Db, position: FilePosition) -> Vec<CallSites> {
    let Some(caller) = callable(db, position) else { return Vec::new() };
    let calls = semantic_info_of(db, caller)
        .occurrences
        .iter()
        .filter(|(_, found)| found.usage != Usage::Declare);
    let calls = calls.filter_map(|(&site, found)| {
        Some((as_callable(db, caller.package(db), &found.symbol)?, caller.locate(db, site)))
    });
    grouped(db, calls)
}

fn callable(db: &dyn Db, position: FilePosition) -> Option<Item<'_>> {
    as_callable(db, position.file.package(db), named_at(db, position)?.symbol)
}

fn as_callable<'db>(db: &'db dyn Db, package: Package, symbol: &Symbol) -> Option<Item<'db>> {
    owner(db, package, symbol)
        .filter(|item| matches!(symbol, Symbol::Item(_)) && item.kind(db).has_body())
}

fn grouped<'db>(
    db: &'db dyn Db,
    calls: impl Iterator<Item = (Item<'db>, Location)>,
) -> Vec<CallSites> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    calls.for_each(|(item, site)| groups.entry(item).or_default().push(site));
    groups
        .into_iter()
        .map(|(item, sites)| CallSites { other: OutlineEntry::of(db, item), sites })
        .collect()
}
