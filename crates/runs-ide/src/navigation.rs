//! Go to definition, type definition and implementation.

use runs_analysis::{
    Db, ItemKind, Location, Package, SemanticInfo, Symbol, Usage, file_items, find, fits,
    replacement_of, semantic_info_of,
};
use runs_value::Type;

use crate::display::{declared_type, signature_of};
use crate::hover::type_at;
use crate::locate::{FilePosition, ResolvedName, aliases, declaration, item_at, named_at, owner};
use crate::references::distinct_files;

/// Where a name is declared. One that several branches bind has a place in each.
pub fn definition(db: &dyn Db, position: FilePosition) -> Vec<Location> {
    let package = position.file.package(db);
    let Some(named) = named_at(db, position) else { return Vec::new() };
    let aliases = aliases(db, package, named.info, named.symbol);
    let mut found: Vec<_> =
        aliases.iter().filter_map(|symbol| declaration(db, package, symbol)).collect();
    if found.is_empty() {
        // A record that has no declaration gets its fields from a literal.
        let mut occurrences = named.info.occurrences.iter();
        let key = occurrences
            .find(|(_, other)| other.symbol == *named.symbol && other.usage == Usage::Write);
        found.extend(key.map(|(&site, _)| named.item.locate(db, site)));
    }
    found.sort_by_key(|location| location.range.start);
    found
}

/// The declaration of the type of what is at a position, or of its elements.
pub fn type_definition(db: &dyn Db, position: FilePosition) -> Option<Location> {
    let package = position.file.package(db);
    let ty = match named_at(db, position) {
        Some(named) => {
            let callee = owner(db, package, named.symbol)
                .filter(|_| matches!(named.symbol, Symbol::Item(_)));
            match callee.and_then(|callee| signature_of(db, callee)) {
                Some(signature) => &signature.outputs.first()?.ty,
                None => type_at(db, &named)?,
            }
        }
        None => {
            let item = item_at(db, position)?;
            let types = &semantic_info_of(db, item).types;
            &types[&SemanticInfo::site_at(db, item, types, position.offset)?.0]
        }
    };
    Some(find(db, package, ty.innermost().declaration()?)?.name_location(db))
}

/// The other records that fit the one at a position, or what variants replace a declaration with.
pub fn implementations(db: &dyn Db, packages: &[Package], position: FilePosition) -> Vec<Location> {
    let named = named_at(db, position).filter(|named| matches!(named.symbol, Symbol::Item(_)));
    let Some(ResolvedName { symbol, .. }) = named else { return Vec::new() };
    let item = owner(db, position.file.package(db), symbol);
    let Some(shape @ Type::Record(_)) = item.and_then(|item| declared_type(db, item)) else {
        let replacement = |&package: &Package| replacement_of(db, owner(db, package, symbol)?);
        return packages.iter().filter_map(replacement).map(|new| new.name_location(db)).collect();
    };
    let records = distinct_files(db, packages).into_iter().flat_map(|file| file_items(db, file));
    records
        .filter(|record| {
            record.kind(db) == ItemKind::Record && Symbol::Item(record.name(db)) != *symbol
        })
        .filter(|&&record| declared_type(db, record).is_some_and(|ty| fits(ty, shape)))
        .map(|record| record.name_location(db))
        .collect()
}
