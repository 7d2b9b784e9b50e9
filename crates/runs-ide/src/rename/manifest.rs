//! Finds the names in a manifest: under `[game]`, `[replace]` and `[input]`.

use std::ops::Range;

use runs_analysis::{Db, Location, Replacement, Symbol, lookup};
use runs_value::{Field, Type};
use toml_edit::{Document, TableLike};

use super::{Game, NameUse, NonSourceFiles};
use crate::display::signature_of;
use crate::locate::{identifier_in, is_name_char};

impl NonSourceFiles {
    /// The names in its own manifest, and in each `[input]` that its game takes from another.
    pub(super) fn manifest_names(&self, db: &dyn Db, game: &Game<'_>) -> Vec<NameUse> {
        let owners = [self].into_iter().chain(game.bases.iter().copied());
        let inputs = owners.filter_map(|owner| owner.bound_inputs(db, game));
        self.named_declarations(db).into_iter().chain(inputs).flatten().collect()
    }

    /// What a key of `[game]` names, here or in the package that the game is `from`.
    pub(super) fn game_key(
        &self,
        db: &dyn Db,
        packages: &[NonSourceFiles],
        key: &str,
    ) -> Option<String> {
        let own = || Some(self.document()?.get("game")?.get(key)?.as_str()?.to_owned());
        own().or_else(|| {
            let (from, base) = (self.package.game_from(db).as_ref()?, self.base(db, packages)?);
            let name = base.game_key(db, packages, key)?;
            let prefix = format!("{}:", base.package.prefix(db).as_ref()?);
            Some(format!("{from}:{}", name.strip_prefix(&prefix).unwrap_or(&name)))
        })
    }

    /// The package that the game is `from`.
    pub(super) fn base<'a>(
        &self,
        db: &dyn Db,
        packages: &'a [NonSourceFiles],
    ) -> Option<&'a NonSourceFiles> {
        let from = self.package.game_from(db).as_ref()?;
        let base = self.package.dependencies(db).iter().find(|it| it.prefix == *from)?.package?;
        packages.iter().find(|it| it.package.key(db) == base.key(db))
    }

    fn named_declarations(&self, db: &dyn Db) -> Option<Vec<NameUse>> {
        let (file, document) = (self.manifest.as_ref()?, self.document()?);
        let table = |name| document.get(name).and_then(toml_edit::Item::as_table_like);
        let game = table("game").into_iter().flat_map(|game| {
            ["tick", "init", "view"].into_iter().filter_map(|key| string(game.get(key)?))
        });
        let replaced = table("replace").into_iter().flat_map(entries);
        let replaced = replaced.flat_map(|(key, value)| [Some(key), string(value)]).flatten();
        let declaration = |(written, at)| {
            let item = lookup(db, self.package, written)?;
            let at = Location { file: file.clone(), range: identifier_in(&file.text, at) };
            Some((Symbol::Item(item.name(db)), at))
        };
        Some(game.chain(replaced).filter_map(declaration).collect())
    }

    /// The names under `[input]`, as a game's tick has them.
    fn bound_inputs(&self, db: &dyn Db, game: &Game<'_>) -> Option<Vec<NameUse>> {
        let (file, document, tick) = (self.manifest.as_ref()?, self.document()?, game.tick?);
        let (input, ports) =
            (document.get("input")?.as_table_like()?, &signature_of(db, tick)?.inputs);
        let symbol = |port: &Field| Symbol::Part(tick.name(db), port.name.clone());
        let mut names = Vec::new();
        input_names(&file.text, input, ports, &symbol, &mut names);
        let locate = |(symbol, range)| (symbol, Location { file: file.clone(), range });
        Some(names.into_iter().map(locate).collect())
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
type Spanned<'a> = (&'a str, Range<usize>);

fn string(value: &toml_edit::Item) -> Option<Spanned<'_>> {
    value.as_str().zip(value.span())
}

fn entries(table: &dyn TableLike) -> impl Iterator<Item = (Spanned<'_>, &toml_edit::Item)> {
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
        for word in text[at].split(|letter| !is_name_char(letter)) {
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
