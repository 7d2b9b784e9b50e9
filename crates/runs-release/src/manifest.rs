//! Conversion between a manifest and a release. A release carries the manifest's tables as JSON and
//! has no `runs.toml`, so the two cannot disagree.

use serde_json::Value as Json;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::{ManifestTable, RelayUrl, Release, ReleaseRequirement, aems, naddr, nevent, npub};

pub const MANIFEST_NAME: &str = "runs.toml";

impl Release {
    /// Generates the release's manifest. Vendored copies are compared with it, so its text must
    /// stay the same from one version of the toolchain to the next.
    pub fn manifest(&self) -> DocumentMut {
        let contents = self.contents();
        let package = [
            ("prefix", Some(contents.umbrella.clone())),
            ("version", Some(contents.version.to_string())),
            ("description", contents.description.clone()),
            ("license", contents.license.clone()),
            ("language", contents.language.clone()),
            ("forked_from", contents.forked_from.map(|id| nevent(id, None, &[]))),
        ];
        let package = package.into_iter().filter_map(|(key, text)| Some((key, text?)));
        let dependencies = contents
            .dependency_requirements()
            .map(|(key, requirement, _)| (key, requirement.to_toml(key, &[])));
        let pinned = contents.aems.iter().map(|(name, it)| (name, naddr(&aems::address(it), &[])));
        let tables: [(&str, Table); 6] = [
            ("package", package.collect()),
            ("dependencies", dependencies.collect()),
            ("game", toml_pairs(&contents.game).collect()),
            ("replace", toml_pairs(&contents.replace).collect()),
            ("aems", pinned.collect()),
            ("input", toml_pairs(&contents.input).collect()),
        ];
        let tables = tables.into_iter().filter(|(_, table)| !table.is_empty());
        Table::from_iter(tables.map(|(name, table)| (name, Item::Table(table)))).into()
    }
}

impl ReleaseRequirement {
    /// The value of its line in `[dependencies]`.
    pub fn to_toml(&self, key: &str, relays: &[RelayUrl]) -> Value {
        let (package, versions) = match self {
            ReleaseRequirement::Exact { id, author } => return nevent(*id, *author, relays).into(),
            ReleaseRequirement::Range { package, versions } => (package, versions.to_string()),
        };
        let mut line = InlineTable::from_iter([("author", npub(&package.author))]);
        if package.prefix != key {
            line.insert("prefix", package.prefix.as_str().into());
        }
        line.insert("version", versions.trim_start_matches('^').into());
        if !relays.is_empty() {
            line.insert("relays", relays.iter().map(RelayUrl::as_str).collect());
        }
        line.into()
    }
}

/// A table of a manifest as a release carries it.
pub fn table_as_json(table: &dyn TableLike) -> ManifestTable {
    let pair = |(key, item): (&str, &Item)| {
        Some((key.to_owned(), to_json(&item.clone().into_value().ok()?)))
    };
    table.iter().filter_map(pair).collect()
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(time) => time.value().to_string().into(),
        Value::Array(elements) => elements.iter().map(to_json).collect(),
        Value::InlineTable(table) => table_as_json(table).into(),
    }
}

fn toml_pairs(table: &ManifestTable) -> impl Iterator<Item = (&str, Value)> {
    table.iter().filter_map(|(key, json)| Some((&**key, to_toml(json)?)))
}

fn to_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?
        }
        Json::String(text) => text.into(),
        Json::Array(elements) => elements.iter().filter_map(to_toml).collect(),
        Json::Object(object) => toml_pairs(object).collect(),
    })
}
