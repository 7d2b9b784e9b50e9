//! The names that files and packages declare.
//!
//! Everything that looks a name up depends on these, so a keystroke must not disturb them. Salsa
//! skips whatever read only durable inputs, and a file's text is not durable. So a file that has
//! been [marked durable](File::mark_durable) or edited carries a copy of its [`Outline`] as a
//! durable input, set only when it changes. That keeps the cost of a keystroke from growing with
//! the package.

use std::sync::Arc;

use indexmap::IndexMap;
use runs_value::Name;
use rustc_hash::FxBuildHasher;

use crate::db::{Db, Declared, File, Outline, Package};
use crate::hir::{Header, Initial, ItemKind};
use crate::items::{file_items, key_in};

/// What a Manifestation's `source:` starts with. The whole of it is a key of the package's `data`,
/// whose text is the properties as a JSON object.
pub const MANIFESTATION_SOURCE: &str = "aems:manifestation/";

pub(crate) type ByName<T> = IndexMap<Name, Vec<T>, FxBuildHasher>;

/// The `source:` paths that a package's declarations name, which its `data` must hold.
#[salsa::tracked(returns(deref))]
pub fn data_sources(db: &dyn Db, package: Package) -> Vec<String> {
    let mut paths: Vec<_> =
        outlines(db, package).flat_map(|outline| outline.data_sources.clone()).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// The files that have a `source:`.
#[salsa::tracked(returns(deref))]
pub(crate) fn files_with_sources(db: &dyn Db, package: Package) -> Vec<File> {
    let files = package.files(db).iter().zip(outlines(db, package));
    files.filter(|(_, outline)| !outline.data_sources.is_empty()).map(|(&file, _)| file).collect()
}

/// The files that have an `extend`.
#[salsa::tracked(returns(deref))]
pub(crate) fn extending_files(db: &dyn Db, package: Package) -> Vec<File> {
    let files = package.files(db).iter().zip(outlines(db, package));
    files.filter(|(_, outline)| outline.extends).map(|(&file, _)| file).collect()
}

/// The declarations under each key. There is more than one only if a name is declared twice.
#[salsa::tracked]
pub(crate) fn namespace(db: &dyn Db, package: Package) -> ByName<Declared> {
    let mut names = ByName::default();
    for declared in outlines(db, package).flat_map(|outline| &outline.declared) {
        let key = key_in(db, package, declared.prefix.as_ref(), &declared.bare_name);
        names.entry(key).or_default().push(declared.clone());
    }
    names
}

/// The keys of the enums that have each member.
#[salsa::tracked]
pub(crate) fn members(db: &dyn Db, package: Package) -> ByName<Name> {
    let mut members = ByName::default();
    for (key, declared) in namespace(db, package) {
        for member in &declared[0].members {
            let enums: &mut Vec<_> = members.entry(member.clone()).or_default();
            enums.extend((enums.last() != Some(key)).then(|| key.clone()));
        }
    }
    members
}

/// The outline of a file's present text.
#[salsa::tracked]
pub(crate) fn read_outline(db: &dyn Db, file: File) -> Arc<Outline> {
    let mut outline = Outline::default();
    for item in file_items(db, file) {
        let (header, kind) = (item.header(db), item.kind(db));
        let members = match header {
            Header::Enum(members) => members.iter().map(|it| it.name.name.clone()).collect(),
            _ => Vec::new(),
        };
        if kind == ItemKind::Extend {
            outline.extends = true;
        } else {
            let (bare_name, prefix) = (item.bare_name(db).clone(), item.prefix(db).clone());
            outline.declared.push(Declared { file, bare_name, prefix, kind, members });
        }
        for initial in header.initials() {
            match initial {
                Initial::File { path, .. } => {
                    outline.data_sources.push(runs_data::file_of(path).to_owned())
                }
                Initial::Reference { text, .. } if text.starts_with(MANIFESTATION_SOURCE) => {
                    outline.data_sources.push(text.clone());
                }
                _ => {}
            }
        }
    }
    Arc::new(outline)
}

fn outlines(db: &dyn Db, package: Package) -> impl Iterator<Item = &Arc<Outline>> {
    let outline = move |&file: &File| {
        file.durable_outline(db).as_ref().unwrap_or_else(|| read_outline(db, file))
    };
    package.files(db).iter().map(outline)
}
