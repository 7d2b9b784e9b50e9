//! Rename. An id that comes from a Pattern that the user cannot edit is renamed in the import.

use std::ops::Range;

use indexmap::IndexMap;
use runs_analysis::{Diagnostic, Location};
use runs_syntax::lines::line_ending;

use super::{DocumentPosition, ForeignImport, RenameSet, Symbol, symbol_at};
use crate::ast::{InsertionPoint, check_id};
use crate::library::{DocumentId, Library};
use crate::link::Linker;

/// The id that would be renamed, or why none can be.
pub fn prepare_rename(library: &Library, at: DocumentPosition) -> Result<Range<usize>, String> {
    renameable(library, at).map(|(range, _)| range)
}

pub fn rename(
    library: &Library,
    at: DocumentPosition,
    new_name: &str,
) -> Result<Vec<(Location, String)>, String> {
    let (_, symbol) = renameable(library, at)?;
    let (kind, old_name) = symbol.key.clone();
    check_id(kind, new_name).map_err(|(_, reason)| reason)?;
    if old_name == new_name {
        return Ok(Vec::new());
    }
    if Linker::new(library).link(symbol.document).rules.contains_key(&(kind, new_name.into())) {
        return Err(format!("there is already a {kind} `{new_name}`"));
    }
    let RenameSet { references, foreign_imports, members } = RenameSet::of(library, symbol);
    if let Some(&broken) = members.iter().find(|&&id| library.ast(id).is_incomplete) {
        return Err(format!(
            "{} has errors that could hide a use of the id",
            name_of(library, broken)
        ));
    }
    let entry = format!("{old_name}: {new_name}");
    let mut edits: Vec<_> =
        references.into_iter().map(|it| (it.location, new_name.to_owned())).collect();
    edits.extend(
        foreign_imports.iter().map(|foreign_import| add_renaming(library, foreign_import, &entry)),
    );
    edits.sort_by_key(|(location, _)| location.range.start);
    check_meaning_is_kept(library, &edits)?;
    Ok(edits)
}

fn renameable(library: &Library, at: DocumentPosition) -> Result<(Range<usize>, Symbol), String> {
    let (range, symbol) =
        symbol_at(library, at).ok_or("only a State, a Mark or a Verb can be renamed")?;
    if !library.package(symbol.document).is_opened {
        let owner =
            if library.is_bundled(symbol.document) { "a bundled Pattern" } else { "a dependency" };
        return Err(format!("`{}` belongs to {owner}", symbol.key.1));
    }
    Ok((range, symbol))
}

fn add_renaming(
    library: &Library,
    ForeignImport { importer, import, .. }: &ForeignImport,
    entry: &str,
) -> (Location, String) {
    let file = library.file(*importer).clone();
    let text = &file.text;
    let before = |key: usize, is_flow: bool, new: &str| {
        let key = text[..key].trim_end_matches(['"', '\'']).len();
        let column = text[..key].chars().rev().take_while(|it| !matches!(it, '\n' | '\r')).count();
        let line_end = line_ending(text);
        (
            key..key,
            if is_flow { format!("{new}, ") } else { format!("{new}{line_end}{:column$}", "") },
        )
    };
    let (range, new) = match import.insertion_point {
        InsertionPoint::InRenames(key, is_flow) => before(key, is_flow, entry),
        InsertionPoint::InImport(key, is_flow) => {
            before(key, is_flow, &format!("rename: {{ {entry} }}"))
        }
        InsertionPoint::BareName => {
            let Range { start, end } = import.written.range;
            let quote = usize::from(text[..start].ends_with(['"', '\'']));
            (
                start - quote..end + quote,
                format!("{{ pattern: {}, rename: {{ {entry} }} }}", import.written.name),
            )
        }
    };
    (Location { file: file.clone(), range }, new)
}

/// Tries the edits, which are in order. No file may gain an error, nor gain or lose a definition.
fn check_meaning_is_kept(library: &Library, edits: &[(Location, String)]) -> Result<(), String> {
    let mut texts = IndexMap::new();
    for (Location { file, range }, new) in edits.iter().rev() {
        texts
            .entry(&file.path)
            .or_insert_with(|| file.text.to_string())
            .replace_range(range.clone(), new);
    }
    let own = || library.all().filter(|&id| library.package(id).is_opened);
    let mut after = library.clone();
    for id in own() {
        texts
            .get(&library.file(id).path)
            .inspect(|text| after.set_text(library.identity(id), text));
    }
    for id in own() {
        let [(definitions, errors), (new_definitions, new_errors)] =
            [library, &after].map(|library| {
                let errors: Vec<_> =
                    library.diagnostics(id).into_iter().filter(|it| it.is_error()).collect();
                (Linker::new(library).link(id).rules.len(), errors)
            });
        let name = name_of(library, id);
        if new_errors.len() > errors.len() {
            let is_new = |it: &&Diagnostic| errors.iter().all(|old| old.message != it.message);
            let error = new_errors.iter().find(is_new).unwrap_or(&new_errors[0]);
            return Err(format!("that would break {name}: {}", error.message));
        }
        if new_definitions != definitions {
            return Err(format!("that would change which ids are one and the same in {name}"));
        }
    }
    Ok(())
}

fn name_of(library: &Library, id: DocumentId) -> impl std::fmt::Display {
    library.file(id).path.file_name().unwrap_or_default().display()
}
