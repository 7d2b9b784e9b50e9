//! Rename.
//!
//! Structural typing and by-name wiring link names that must stay equal, so a rename covers a
//! connected component of those links. [`conflicts`] then applies it to a copy of the workspace,
//! and it is refused unless everything means there what it meant before.

mod conflicts;
mod data;
mod detect;
mod former_names;
mod game;
mod manifest;
mod non_source;
mod recorded;
mod workspace_copy;

use std::ops::Range;

use indexmap::IndexSet;
use runs_analysis::{
    Db, File, Item, ItemKind, Location, Package, Symbol, bundled_packages, file_items,
    linked_names_of, lookup, semantic_info_of,
};
use runs_syntax::SyntaxKind;
use runs_syntax::ast::FieldLike;
use runs_value::Name;
use rustc_hash::FxHashMap;

use self::data::DataNames;
pub use self::detect::detect_renames;
use self::game::Game;
pub use self::non_source::NonSourceFiles;
pub use self::recorded::RecordedRename;
use crate::edit::Edit;
use crate::locate::{
    FilePosition, ResolvedName, connected, identifier_in, is_name_char, named_at, owner, range_of,
    syntax_of,
};
use crate::references::{files_seen_from, items_containing};

/// The edits, in order of their places, or why they must not be made.
pub type RenameResult = Result<Vec<Edit>, String>;

/// A name where it is written, and what it means there.
type NameUse = (Symbol, Location);

/// A rename that has not been checked for conflicts yet.
struct RenamePlan {
    old: Name,
    /// All that gets the new name.
    symbols: IndexSet<Symbol>,
    edits: Vec<Edit>,
}

/// The name that a rename at this position would change.
pub fn prepare_rename(db: &dyn Db, position: FilePosition) -> Result<Range<usize>, String> {
    Ok(renameable(db, position)?.identifier(db).1)
}

/// `packages` are those that may be edited, each with its files that are not source.
pub fn rename(
    db: &dyn Db,
    packages: &[NonSourceFiles],
    position: FilePosition,
    new: &str,
) -> RenameResult {
    let plan = plan(db, packages, position, new)?;
    if plan.old == new {
        return Ok(Vec::new());
    }
    conflicts::check(db, packages, &plan, new)
        .map_err(|reason| format!("`{}` cannot become `{new}`: {reason}", plan.old))?;
    Ok(plan.edits)
}

fn plan(
    db: &dyn Db,
    packages: &[NonSourceFiles],
    position: FilePosition,
    new: &str,
) -> Result<RenamePlan, String> {
    let named = renameable(db, position)?;
    let (old, _) = named.identifier(db);
    check_identifier(new)?;
    let editable: Vec<Package> = packages.iter().map(|non_source| non_source.package).collect();
    let games: Vec<_> = packages.iter().map(|it| Game::of(db, packages, it)).collect();
    let files = files_seen_from(db, &editable);

    let items = items_containing(db, &files, &old).into_iter();
    let mut name_uses: Vec<_> = items.flat_map(|item| name_uses_in(db, item)).collect();
    name_uses.extend(games.iter().flat_map(|game| game.non_source.name_uses(db, game, &old)));
    let data = DataNames::of(db, &editable);
    name_uses.extend(data.editable);
    name_uses.retain(|(_, at)| at.file.text[at.range.clone()] == *old);

    let symbols = rename_set(db, &games, &files, &name_uses, &named);
    for symbol in &symbols {
        check_is_editable(db, &editable, symbol, &old)?;
    }
    games.iter().try_for_each(|game| game.check_keeps_seed(db, &symbols))?;

    let places = name_uses.into_iter().filter(|(symbol, _)| symbols.contains(symbol));
    let mut edits: Vec<_> = places.map(|(_, at)| (at, new.to_owned())).collect();
    edits.extend(symbols.iter().filter_map(|symbol| name_result(db, &editable, symbol, new)));
    edits.extend(former_names::edits(db, &games, &data.kept, &symbols, new));
    edits.sort_by(|(a, _), (b, _)| {
        (&a.file.path, a.range.start).cmp(&(&b.file.path, b.range.start))
    });
    edits.dedup();
    Ok(RenamePlan { old, symbols, edits })
}

/// Makes `-> T` into `-> new: T`, if the symbol is that output.
fn name_result(db: &dyn Db, packages: &[Package], symbol: &Symbol, new: &str) -> Option<Edit> {
    matches!(symbol, Symbol::Part(_, name) if name == "result").then_some(())?;
    let owner = packages.iter().find_map(|&package| owner(db, package, symbol))?;
    let output = syntax_of(db, owner)?.result_list()?.fields().find(|it| it.name().is_none())?;
    let start = range_of(&output).start;
    Some((
        Location { file: owner.file(db).source(db).clone(), range: start..start },
        format!("{new}: "),
    ))
}

fn name_uses_in(db: &dyn Db, item: Item<'_>) -> Vec<NameUse> {
    let name_uses = semantic_info_of(db, item).occurrences.iter().map(|(&site, found)| {
        let Location { file, range } = item.locate(db, site);
        let symbol = as_written(db, item, &found.symbol, range.clone());
        (symbol, Location { range: identifier_in(&file.text, range), file })
    });
    name_uses.collect()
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

fn renameable(db: &dyn Db, position: FilePosition) -> Result<ResolvedName<'_>, String> {
    let is_title = |named: &ResolvedName<'_>| {
        named.item.kind(db) == ItemKind::Test && *named.symbol == Symbol::Item(named.item.name(db))
    };
    let named = named_at(db, position).filter(|it| !is_title(it)).ok_or("there is no name here")?;
    check_is_editable(db, &[position.file.package(db)], named.symbol, &named.identifier(db).0)?;
    Ok(named)
}

fn check_identifier(name: &str) -> Result<(), String> {
    if !name.chars().all(is_name_char) || !name.starts_with(|first: char| !first.is_ascii_digit()) {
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

fn rename_set(
    db: &dyn Db,
    games: &[Game<'_>],
    files: &[File],
    name_uses: &[NameUse],
    named: &ResolvedName<'_>,
) -> IndexSet<Symbol> {
    let symbol = as_written(db, named.item, named.symbol, named.range.clone());
    let nearby = connected(&symbol, named.info.linked_names.iter());
    if nearby.iter().all(|symbol| matches!(symbol, Symbol::Item(_) | Symbol::Local(..))) {
        return nearby;
    }
    // A link can arise where the name is not even written, such as where a record is passed.
    let in_source = files
        .iter()
        .flat_map(|&file| file_items(db, file))
        .flat_map(|&item| linked_names_of(db, item));
    let mut others: Vec<_> = games.iter().flat_map(|game| game.name_links(db)).collect();
    others.extend(links_by_location(name_uses));
    connected(&symbol, in_source.chain(&others))
}

/// One word can mean two things: a port of a Processor and that of its replacement, or fields of two
/// types that one data file is read as.
fn links_by_location(name_uses: &[NameUse]) -> Vec<(Symbol, Symbol)> {
    let mut first_at = FxHashMap::default();
    let parts = name_uses.iter().filter(|(symbol, _)| !matches!(symbol, Symbol::Item(_)));
    let links = parts.filter_map(|(symbol, at)| {
        let first = *first_at.entry((&at.file.path, at.range.start)).or_insert(symbol);
        (first != symbol).then(|| (first.clone(), symbol.clone()))
    });
    links.collect()
}
