//! `runs.lock`, which pins one release of each package in a build and embeds each Manifestation.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use nostr::JsonUtil;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::release::is_prefix;
use crate::{
    Coordinate, Event, EventId, FileError, MAX_FILE_BYTES, PackageId, Pin, PublicKey,
    ReleaseRequirement, aems, npub, read_text, write_text,
};

pub const LOCK_NAME: &str = "runs.lock";

const VERSION: i64 = 1;
const HEADING: &str =
    "# Written by `runs`. Keep it with the source, so that everyone builds the same game.\n";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lock {
    pub releases: BTreeMap<PackageId, Pin>,
    /// Whole events, since relays drop an addressable event once it is replaced.
    pub manifestations: BTreeMap<Coordinate, Event>,
}

impl Lock {
    /// The lock of the package in a folder. With no file, nothing is pinned.
    pub fn read(folder: &Path) -> Result<Lock, FileError> {
        let path = folder.join(LOCK_NAME);
        match read_text(&path, MAX_FILE_BYTES) {
            Ok(text) => Lock::parse(&text).map_err(FileError::at("read", &path)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Lock::default()),
            Err(error) => Err(FileError::at("read", &path)(error)),
        }
    }

    pub fn write(&self, folder: &Path) -> Result<(), FileError> {
        let release = |pin: &Pin| {
            Table::from_iter([
                ("prefix", pin.package.prefix.clone()),
                ("version", pin.version.to_string()),
                ("author", npub(&pin.package.author)),
                ("id", pin.id.to_hex()),
            ])
        };
        let manifestation = |event: &Event| Table::from_iter([("event", event.as_json())]);
        let mut document = DocumentMut::new();
        document["version"] = value(VERSION);
        document["release"] = Item::ArrayOfTables(self.releases.values().map(release).collect());
        document["manifestation"] =
            Item::ArrayOfTables(self.manifestations.values().map(manifestation).collect());
        write_text(&folder.join(LOCK_NAME), &format!("{HEADING}{document}"))
    }

    /// The pinned release that meets a requirement.
    pub fn find(&self, requirement: &ReleaseRequirement) -> Option<&Pin> {
        self.releases.values().find(|pin| requirement.matches(pin))
    }

    fn parse(text: &str) -> Result<Lock, String> {
        let document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            let before = &text[..text.floor_char_boundary(error.span().unwrap_or_default().start)];
            format!("line {} is not valid TOML", before.matches('\n').count() + 1)
        })?;
        match document.get("version").and_then(Item::as_integer) {
            Some(VERSION) => {}
            Some(later @ 2..) => {
                return Err(format!(
                    "it is of version {later}, and this `runs` reads 1; update `runs`"
                ));
            }
            _ => return Err("it has no `version`".into()),
        }
        let tables = |key| {
            document
                .get(key)
                .and_then(Item::as_array_of_tables)
                .into_iter()
                .flat_map(ArrayOfTables::iter)
        };
        let mut lock = Lock::default();
        for table in tables("release") {
            let prefix = field(table, "prefix", |it| is_prefix(it).then(|| it.to_owned()))?;
            let author = field(table, "author", |it| PublicKey::parse(it).ok())?;
            let version = field(table, "version", |it| it.parse().ok())?;
            let id = field(table, "id", |it| EventId::from_hex(it).ok())?;
            let pin = Pin { package: PackageId { prefix, author }, version, id };
            if let Some(other) = lock.releases.insert(pin.package.clone(), pin) {
                return Err(format!("it has two releases of `{}`", other.package.prefix));
            }
        }
        for table in tables("manifestation") {
            let event = field(table, "event", |it| runs_files::json::from_str::<Event>(it).ok())?;
            aems::check_manifestation(&event)
                .map_err(|why| format!("a Manifestation in it is unsound: {why}"))?;
            lock.manifestations.insert(aems::address(&event), event);
        }
        Ok(lock)
    }
}

fn field<T>(table: &Table, key: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T, String> {
    let found = table.get(key).and_then(Item::as_str).and_then(read);
    found.ok_or_else(|| format!("an entry's `{key}` is missing or malformed"))
}
