//! The names in a manifest: under `[game]`, `[replace]` and `[input]`.

use std::ops::Range;

use runs_analysis::{Db, Item, Location, Replacement, Symbol, lookup, replacement_of, tick_of};
use runs_ir::{Field, Type};
use toml_edit::{Document, TableLike};

use super::Companions;
use crate::locate::{identifier_in, is_in_name};
use crate::spelling::signature_of;

impl Companions {
    /// Each name, and where it is.
    pub(super) fn manifest_names(&self, db: &dyn Db) -> Vec<(Symbol, Location)> {
        let (Some(file), Some(document)) = (&self.manifest, self.document()) else {
            return Vec::new();
        };
        let table = |name| document.get(name).and_then(toml_edit::Item::as_table_like);
        let game = table("game").into_iter().flat_map(|game| {
            ["tick", "init", "view"].into_iter().filter_map(|key| string(game.get(key)?))
        });
        let replaced = table("replace").into_iter().flat_map(entries);
        let replaced = replaced.flat_map(|(key, value)| [Some(key), string(value)]).flatten();
        let declaration = |(written, at)| {
            let item = lookup(db, self.package, written)?;
            Some((Symbol::Item(item.name(db)), identifier_in(&file.text, at)))
        };
        let mut names: Vec<_> = game.chain(replaced).filter_map(declaration).collect();
        if let (Some(input), Some(tick)) = (table("input"), self.tick(db)) {
            let ports = signature_of(db, tick).map_or(&[][..], |signature| &signature.inputs);
            let symbol = |port: &Field| Symbol::Part(tick.name(db), port.name.clone());
            input_names(&file.text, input, ports, &symbol, &mut names);
        }
        let locate = |(symbol, range)| (symbol, Location { file: file.clone(), range });
        names.into_iter().map(locate).collect()
    }

    pub(super) fn tick<'db>(&self, db: &'db dyn Db) -> Option<Item<'db>> {
        self.game_key(db, "tick").or_else(|| tick_of(db, self.package, None).ok())
    }

    /// What runs for a key of `[game]`.
    pub(super) fn game_key<'db>(&self, db: &'db dyn Db, key: &str) -> Option<Item<'db>> {
        let named = lookup(db, self.package, self.document()?.get("game")?.get(key)?.as_str()?)?;
        Some(replacement_of(db, named).unwrap_or(named))
    }

    fn document(&self) -> Option<Document<&str>> {
        Document::parse(&*self.manifest.as_ref()?.text).ok()
    }
}

/// The lines under `[replace]` in a manifest's text.
pub(super) fn replacements(manifest: &str) -> Vec<Replacement> {
    let Ok(document) = Document::parse(manifest) else { return Vec::new() };
    let lines = document.get("replace").and_then(toml_edit::Item::as_table_like);
    let line = |(old, new): (&str, &toml_edit::Item)| {
        Some(Replacement { old: old.into(), new: new.as_str()?.into() })
    };
    lines.into_iter().flat_map(|lines| lines.iter()).filter_map(line).collect()
}

/// Some text of a manifest, and where it is with its quotes.
type Written<'a> = (&'a str, Range<usize>);

fn string(value: &toml_edit::Item) -> Option<Written<'_>> {
    value.as_str().zip(value.span())
}

fn entries(table: &dyn TableLike) -> impl Iterator<Item = (Written<'_>, &toml_edit::Item)> {
    table.iter().filter_map(|(key, value)| Some(((key, table.key(key)?.span()?), value)))
}

/// Follows each key, such as `"pads[0].turn"`, through some fields.
fn input_names(
    text: &str,
    table: &dyn TableLike,
    fields: &[Field],
    symbol: &dyn Fn(&Field) -> Symbol,
    names: &mut Vec<(Symbol, Range<usize>)>,
) {
    for ((_, at), value) in entries(table) {
        let (mut start, mut record) = (at.start, None::<&Type>);
        for word in text[at].split(|letter| !is_in_name(letter)) {
            let range = start..start + word.len();
            start = range.end + 1;
            let field = match record {
                None => fields.iter().find(|field| field.name == word),
                Some(record) => record.as_record().and_then(|it| Some(it.field(word)?.1)),
            };
            if let Some(field) = field {
                names.push((
                    record.map_or_else(|| symbol(field), |it| Symbol::field(it, &field.name)),
                    range,
                ));
                record = Some(field.ty.innermost());
            }
        }
        // With no quotes around it, `pad.fire` is a table to TOML.
        if let Some(inner) = value.as_table_like().filter(|inner| inner.is_dotted())
            && let Some(ty @ Type::Record(record)) = record
        {
            input_names(text, inner, record.fields(), &|it| Symbol::field(ty, &it.name), names);
        }
    }
}
