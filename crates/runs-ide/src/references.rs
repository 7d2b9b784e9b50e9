//! Find references and document highlights. A text search narrows down the declarations, and their
//! resolved names decide.

use indexmap::IndexSet;
use runs_analysis::{
    Db, File, Item, Location, Package, Symbol, Usage, file_items, packages_seen_from,
    semantic_info_of,
};
use rustc_hash::FxHashSet;

use crate::locate::{FilePosition, ResolvedName, aliases, named_at, owner};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub location: Location,
    pub usage: Usage,
}

pub fn references(db: &dyn Db, packages: &[Package], position: FilePosition) -> Vec<Reference> {
    let Some(named) = named_at(db, position) else { return Vec::new() };
    let files = distinct_files(db, packages);
    uses(db, &files, &named).into_iter().map(|(_, reference)| reference).collect()
}

/// The references in the position's own file.
pub fn highlights(db: &dyn Db, position: FilePosition) -> Vec<Reference> {
    let Some(named) = named_at(db, position) else { return Vec::new() };
    uses(db, &[position.file], &named).into_iter().map(|(_, reference)| reference).collect()
}

/// Each use of a name, with the declaration that it is in.
pub(crate) fn uses<'db>(
    db: &'db dyn Db,
    files: &[File],
    named: &ResolvedName<'db>,
) -> Vec<(Item<'db>, Reference)> {
    let wanted = aliases(db, named.item.package(db), named.info, named.symbol);
    let symbol =
        wanted.iter().find(|symbol| matches!(symbol, Symbol::Part(..))).unwrap_or(named.symbol);
    let items = match symbol {
        Symbol::Local(..) | Symbol::ShapeField(..) => vec![named.item],
        _ => {
            let mut items = items_containing(db, files, &named.identifier(db).0);
            // `-> T` declares `result` without spelling it.
            let declarer = owner(db, named.item.package(db), symbol);
            items.extend(declarer.filter(|it| files.contains(&it.file(db)) && !items.contains(it)));
            items
        }
    };
    let in_item = |item: Item<'db>| {
        let wanted = aliases(db, item.package(db), semantic_info_of(db, item), symbol);
        occurrences(db, item, &wanted).into_iter().map(move |reference| (item, reference))
    };
    items.into_iter().flat_map(in_item).collect()
}

/// The uses of some symbols in one declaration, in written order.
fn occurrences(db: &dyn Db, item: Item<'_>, symbols: &IndexSet<Symbol>) -> Vec<Reference> {
    let found = semantic_info_of(db, item)
        .occurrences
        .iter()
        .filter(|(_, found)| symbols.contains(&found.symbol));
    let mut found: Vec<_> = found
        .map(|(&site, found)| Reference { location: item.locate(db, site), usage: found.usage })
        .collect();
    found.sort_by_key(|reference| reference.location.range.start);
    found.dedup_by_key(|reference| reference.location.range.clone());
    found
}

/// The declarations in whose text a name stands. No other can use it.
pub(crate) fn items_containing<'db>(db: &'db dyn Db, files: &[File], name: &str) -> Vec<Item<'db>> {
    let in_file = |&file: &File| {
        let text = &file.source(db).text;
        let items = if text.contains(name) { file_items(db, file) } else { &[] };
        items.iter().filter(move |item| text[item.range(db)].contains(name))
    };
    files.iter().flat_map(in_file).copied().collect()
}

/// As [`files_seen_from`], but a file that variants have copies of comes only once.
pub(crate) fn distinct_files(db: &dyn Db, packages: &[Package]) -> Vec<File> {
    let mut paths = FxHashSet::default();
    let files = files_seen_from(db, packages).into_iter();
    files.filter(|file| paths.insert(&file.source(db).path)).collect()
}

pub(crate) fn files_seen_from(db: &dyn Db, packages: &[Package]) -> Vec<File> {
    let packages: IndexSet<_> =
        packages.iter().flat_map(|&package| packages_seen_from(db, package)).collect();
    packages.into_iter().flat_map(|package| package.files(db)).copied().collect()
}
