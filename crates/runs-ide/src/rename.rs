//! Renaming, with everything that must keep the same name.
//!
//! Shapes and by-name wiring tie names together, so a rename follows those ties to their end. It
//! is then tried on a copy, and refused unless everything means there what it meant before.

mod companions;
mod contents;
mod former_names;
mod game;
mod manifest;
mod progress;
mod replay;
mod trial;

use std::ops::Range;

use indexmap::IndexSet;
use runs_analysis::{
    Db, File, Item, Location, Package, Symbol, bundled_packages, file_items, lookup, notes_of,
    ties_of,
};
use runs_ir::Name;
use runs_syntax::SyntaxKind;
use rustc_hash::FxHashMap;

pub use self::companions::Companions;
use self::game::Game;
pub use self::progress::renames_made;
pub use self::replay::Replay;
use crate::edit::Edit;
use crate::locate::{Named, Position, connected, identifier_in, is_in_name, named_at, owner};
use crate::references::{files_seen_from, items_spelling};

/// The edits, in order of their places, or why they must not be made.
pub type Renaming = Result<Vec<Edit>, String>;

/// A name where it is written, and what it means there.
type Mention = (Symbol, Location);

/// A rename that has not been tried yet.
struct Plan {
    old: Name,
    /// All that gets the new name.
    group: IndexSet<Symbol>,
    edits: Vec<Edit>,
}

/// The name that a rename at this position would change.
pub fn prepare_rename(db: &dyn Db, position: Position) -> Result<Range<usize>, String> {
    Ok(renameable(db, position)?.identifier(db).1)
}

/// `packages` are those that may be edited, each with its files that are not source.
pub fn rename(db: &dyn Db, packages: &[Companions], position: Position, new: &str) -> Renaming {
    let plan = plan(db, packages, position, new)?;
    if plan.old == new {
        return Ok(Vec::new());
    }
    trial::run(db, packages, &plan, new)
        .map_err(|reason| format!("`{}` cannot become `{new}`: {reason}", plan.old))?;
    Ok(plan.edits)
}

fn plan(
    db: &dyn Db,
    packages: &[Companions],
    position: Position,
    new: &str,
) -> Result<Plan, String> {
    let named = renameable(db, position)?;
    let (old, _) = named.identifier(db);
    check_spelling(new)?;
    let editable: Vec<Package> = packages.iter().map(|companions| companions.package).collect();
    let games: Vec<_> = packages.iter().map(|it| Game::of(db, packages, it)).collect();
    let files = files_seen_from(db, &editable);

    let items = items_spelling(db, &files, &old).into_iter();
    let mut mentions: Vec<_> = items.flat_map(|item| mentions_in(db, item)).collect();
    mentions.extend(games.iter().flat_map(|game| game.companions.mentions(db, game, &old)));
    mentions.retain(|(_, at)| at.file.text[at.range.clone()] == *old);

    let group = tied_to(db, &games, &files, &mentions, &named);
    for symbol in &group {
        check_is_editable(db, &editable, symbol, &old)?;
    }
    games.iter().try_for_each(|game| game.check_keeps_seed(db, &group))?;

    let places = mentions.into_iter().filter(|(symbol, _)| group.contains(symbol));
    let mut edits: Vec<_> = places.map(|(_, at)| (at, new.to_owned())).collect();
    edits.extend(former_names::edits(db, &games, &group, new));
    edits.sort_by(|(a, _), (b, _)| {
        (&a.file.path, a.range.start).cmp(&(&b.file.path, b.range.start))
    });
    edits.dedup();
    Ok(Plan { old, group, edits })
}

fn mentions_in(db: &dyn Db, item: Item<'_>) -> Vec<Mention> {
    let mentions = notes_of(db, item).occurrences.iter().map(|(&site, found)| {
        let Location { file, range } = item.locate(db, site);
        let symbol = as_written(db, item, &found.symbol, range.clone());
        (symbol, Location { range: identifier_in(&file.text, range), file })
    });
    mentions.collect()
}

/// In a variant, a phase that names a Processor means its replacement. But the name is the original's.
fn as_written(db: &dyn Db, item: Item<'_>, meant: &Symbol, range: Range<usize>) -> Symbol {
    let is_use = item.name_location(db).range != range;
    let written = &item.file(db).source(db).text[range];
    match meant {
        Symbol::Item(_) if is_use && let Some(named) = lookup(db, item.package(db), written) => {
            Symbol::Item(named.name(db))
        }
        _ => meant.clone(),
    }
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
    games: &[Game<'_>],
    files: &[File],
    mentions: &[Mention],
    named: &Named<'_>,
) -> IndexSet<Symbol> {
    let symbol = as_written(db, named.item, named.symbol, named.range.clone());
    let nearby = connected(&symbol, named.notes.ties.iter());
    if nearby.iter().all(|symbol| matches!(symbol, Symbol::Item(_) | Symbol::Local(..))) {
        return nearby;
    }
    // A tie can be made where the name is not even written, such as where a record is passed.
    let in_source =
        files.iter().flat_map(|&file| file_items(db, file)).flat_map(|&item| ties_of(db, item));
    let mut others: Vec<_> = games.iter().flat_map(|game| game.ties(db)).collect();
    others.extend(sharing_a_place(mentions));
    connected(&symbol, in_source.chain(&others))
}

/// One word can mean two things: a port of a Processor and that of its replacement, or fields of two
/// types that one data file is read as.
fn sharing_a_place(mentions: &[Mention]) -> Vec<(Symbol, Symbol)> {
    let mut first_at = FxHashMap::default();
    let parts = mentions.iter().filter(|(symbol, _)| !matches!(symbol, Symbol::Item(_)));
    let ties = parts.filter_map(|(symbol, at)| {
        let first = *first_at.entry((&at.file.path, at.range.start)).or_insert(symbol);
        (first != symbol).then(|| (first.clone(), symbol.clone()))
    });
    ties.collect()
}
