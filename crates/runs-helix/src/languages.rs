//! Merges the RUNS settings into a user's `languages.toml`, keeping its formatting.

use std::path::Path;

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike, TomlError, Value};

const RUNS_SETTINGS: &str = include_str!("../../../editors/helix/languages.toml");

#[derive(Debug, thiserror::Error)]
pub enum LanguagesError {
    #[error(transparent)]
    NotToml(#[from] TomlError),
    #[error("`language` must be a list of tables, each under a `[[language]]` line")]
    NotLanguages,
}

/// The user's text, with each of our settings that it lacks. `command` starts the binary.
///
/// What the user has stays, but for the full path of another `runs`, which an earlier setup left.
pub fn with_runs(text: &str, command: &str) -> Result<String, LanguagesError> {
    let mut theirs: DocumentMut = text.parse()?;
    let before = theirs.to_string();
    let mut ours: DocumentMut = RUNS_SETTINGS.parse().expect("our own settings are TOML");
    PrepareForMerge { command }.visit_document_mut(&mut ours);

    let languages = ours.remove("language").and_then(|it| it.into_array_of_tables().ok());
    add_missing_keys(theirs.as_table_mut(), ours.as_table());
    for language in languages.into_iter().flatten() {
        add_language(theirs.entry("language").or_insert(ArrayOfTables::new().into()), language)?;
    }

    let after = theirs.to_string();
    if after == before {
        return Ok(text.to_owned());
    }
    // The editing library writes neither a byte order mark nor CRLF.
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(mark.to_owned() + &after.replace("\r\n", "\n").replace('\n', line_end))
}

fn add_language(list: &mut Item, ours: Table) -> Result<(), LanguagesError> {
    let name_of = |it: &dyn TableLike| it.get("name").and_then(Item::as_str).map(str::to_owned);
    let mut entries = (0..).map_while(|index| list.get(index)?.as_table_like());
    let known = entries.position(|entry| name_of(entry) == name_of(&ours));
    if let Some(theirs) = known.and_then(|index| list.get_mut(index)?.as_table_like_mut()) {
        add_missing_keys(theirs, &ours);
        return Ok(());
    }
    match list {
        Item::ArrayOfTables(tables) => tables.push(ours),
        Item::Value(Value::Array(values)) => values.push(ours.into_inline_table()),
        _ => return Err(LanguagesError::NotLanguages),
    }
    Ok(())
}

fn add_missing_keys(theirs: &mut dyn TableLike, ours: &dyn TableLike) {
    for (key, item) in ours.iter() {
        let Some(known) = theirs.get_mut(key) else {
            theirs.insert(key, item.clone());
            continue;
        };
        if let (Some(known), Some(table)) = (known.as_table_like_mut(), item.as_table_like()) {
            add_missing_keys(known, table);
        } else if let (Item::Value(known), Some(command)) = (known, item.as_str())
            && key == "command"
            && known.as_str().is_some_and(|known| known != command && is_path_of_runs(known))
        {
            set_text(known, command);
        }
    }
}

fn is_path_of_runs(command: &str) -> bool {
    let path = Path::new(command);
    path.is_absolute() && path.file_stem().is_some_and(|stem| stem == "runs")
}

/// Keeps the comment beside it.
fn set_text(value: &mut Value, text: &str) {
    let decor = value.decor().clone();
    *value = text.into();
    *value.decor_mut() = decor;
}

/// Readies our settings to be moved into another document.
struct PrepareForMerge<'a> {
    command: &'a str,
}

impl VisitMut for PrepareForMerge<'_> {
    fn visit_table_mut(&mut self, table: &mut Table) {
        table.set_position(None);
        table.decor_mut().clear();
        if let Some(Item::Value(command)) = table.get_mut("command") {
            set_text(command, self.command);
        }
        visit_mut::visit_table_mut(self, table);
    }
}
