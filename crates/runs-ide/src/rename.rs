//! Renaming, with everything that must keep the same name.
//!
//! Shapes and by-name wiring tie names together, so a rename follows those ties to their end. It
//! is then tried on a copy, and refused unless everything means there what it meant before.

mod companions;
mod manifest;
mod trial;

use std::ops::Range;

use indexmap::IndexSet;
use runs_analysis::{Db, File, Location, Package, Symbol, bundled_packages, file_items, ties_of};
use runs_ir::Name;
use runs_syntax::SyntaxKind;

pub use self::companions::Companions;
use crate::locate::{Named, Position, connected, identifier_in, is_in_name, named_at, owner};
use crate::references::{files_seen_from, items_spelling, occurrences};

/// The places at which to write the new name, or why that must not be done.
pub type Renaming = Result<Vec<Location>, String>;

/// The name that a rename at this position would change.
pub fn prepare_rename(db: &dyn Db, position: Position) -> Result<Range<usize>, String> {
    Ok(renameable(db, position)?.identifier(db).1)
}

/// `packages` are those that may be edited, each with its files that are not source.
pub fn rename(db: &dyn Db, packages: &[Companions], position: Position, new: &str) -> Renaming {
    let named = renameable(db, position)?;
    let (old, _) = named.identifier(db);
    check_spelling(new)?;
    if old == new {
        return Ok(Vec::new());
    }
    let editable: Vec<Package> = packages.iter().map(|companions| companions.package).collect();
    let files = files_seen_from(db, &editable);
    let group = tied_to(db, packages, &files, &named);
    for symbol in &group {
        check_is_editable(db, &editable, symbol, &old)?;
    }

    let items = items_spelling(db, &files, &old).into_iter();
    let in_source =
        items.flat_map(|item| occurrences(db, item, &group)).map(|reference| reference.location);
    let in_source = in_source
        .map(|at| Location { range: identifier_in(&at.file.text, at.range), file: at.file });
    let mut places: Vec<_> =
        in_source.filter(|at| at.file.text[at.range.clone()] == *old).collect();
    places.extend(packages.iter().flat_map(|companions| companions.mentions(db, &group)));
    places.sort_by(|a, b| (&a.file.path, a.range.start).cmp(&(&b.file.path, b.range.start)));
    places.dedup();
    trial::run(db, packages, &places, [&old, new])
        .map_err(|reason| format!("`{old}` cannot become `{new}`: {reason}"))?;
    Ok(places)
}

fn renameable(db: &dyn Db, position: Position) -> Result<Named<'_>, String> {
    let named = named_at(db, position).ok_or("there is no name here")?;
    check_is_editable(db, &[position.file.package(db)], named.symbol, &named.identifier(db).0)?;
    Ok(named)
}

fn check_spelling(name: &str) -> Result<(), String> {
    if !name.chars().all(is_in_name) || !name.starts_with(|first: char| !first.is_ascii_digit()) {
        return Err(format!(
            "`{name}` is not a name, which has letters, digits and `_`, and no digit first"
        ));
    }
    match SyntaxKind::of_word(name).is_reserved() {
        true => Err(format!("`{name}` is a reserved word")),
        false => Ok(()),
    }
}

fn check_is_editable(
    db: &dyn Db,
    packages: &[Package],
    symbol: &Symbol,
    name: &Name,
) -> Result<(), String> {
    let owner = packages.iter().find_map(|&package| owner(db, package, symbol));
    match (
        symbol,
        owner.filter(|owner| bundled_packages(db).any(|bundled| bundled == owner.package(db))),
    ) {
        (Symbol::BuiltIn(_), _) => {
            Err(format!("`{name}` is built in, or is wired by name to something that is"))
        }
        (Symbol::Item(_), Some(owner)) => {
            Err(format!("`{}` is bundled with the toolchain", owner.name(db)))
        }
        (_, Some(owner)) => Err(format!(
            "`{name}` must keep its name to match `{name}` of `{}`, which is bundled with the toolchain",
            owner.name(db)
        )),
        _ => Ok(()),
    }
}

fn tied_to(
    db: &dyn Db,
    packages: &[Companions],
    files: &[File],
    named: &Named<'_>,
) -> IndexSet<Symbol> {
    let nearby = connected(named.symbol, named.notes.ties.iter());
    if nearby.iter().all(|symbol| matches!(symbol, Symbol::Item(_) | Symbol::Local(..))) {
        return nearby;
    }
    // A tie can be made where the name is not even written, such as where a record is passed.
    let in_source =
        files.iter().flat_map(|&file| file_items(db, file)).flat_map(|&item| ties_of(db, item));
    let in_manifests: Vec<_> = packages.iter().flat_map(|companions| companions.ties(db)).collect();
    connected(named.symbol, in_source.chain(&in_manifests))
}
