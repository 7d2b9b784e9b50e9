//! Finds the names in a manifest: under `[game]`, `[replace]` and `[input]`.

use std::ops::Range;

use runs_analysis::{Db, Location, Replacement, Symbol, lookup};
use runs_value::Type;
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
            ["tick", "init", "reload", "view"].into_iter().filter_map(|key| string(game.get(key)?))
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
        let (table, signature) = (document.get("input")?.as_table_like()?, signature_of(db, tick)?);
        let input = |name: &str| {
            let (_, port) = signature.input(name)?;
            Some((Symbol::Part(tick.name(db), port.name.clone()), &port.ty))
        };
        let mut names = Vec::new();
        input_names(&file.text, table, &input, None, &mut names);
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

/// Follows each key, such as `"pads[0].turn"`, from the tick's inputs or from a part of one.
fn input_names<'t>(
    text: &str,
    table: &dyn TableLike,
    input: &dyn Fn(&str) -> Option<(Symbol, &'t Type)>,
    within: Option<&'t Type>,
    names: &mut Vec<(Symbol, Range<usize>)>,
) {
    for ((_, at), value) in entries(table) {
        let (mut start, mut within) = (at.start, within);
        for word in text[at].split(|letter| !is_name_char(letter)) {
            let range = start..start + word.len();
            start = range.end + 1;
            if let Some((symbol, ty)) = within.map_or_else(|| input(word), |ty| part_of(ty, word)) {
                names.push((symbol, range));
                within = Some(ty);
            }
        }
        // With no quotes around it, `pad.fire` is a table to TOML.
        if let Some(inner) = value.as_table_like().filter(|it| it.is_dotted() && within.is_some()) {
            input_names(text, inner, input, within, names);
        }
    }
}

/// A record's field or a table's member, past any lists and optionals.
fn part_of<'t>(ty: &'t Type, name: &str) -> Option<(Symbol, &'t Type)> {
    match ty.without_optional() {
        Type::List(list) => match &list.keys {
            Some(keys) => {
                let member = keys.members[keys.position(name)?].clone();
                Some((Symbol::Part(keys.name.clone(), member), &list.element))
            }
            None => part_of(&list.element, name),
        },
        record => {
            let (_, field) = record.as_record()?.field(name)?;
            Some((Symbol::field(record, &field.name), &field.ty))
        }
    }
}
