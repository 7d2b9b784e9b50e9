//! What a variant changes in its dependencies: `extend`, and the manifest's `[replace]`.
//!
//! A variant sees [`Copies`] of its dependencies, which are checked with its changes in force. So a
//! game and its variants can be open side by side, and each means what it would alone.

mod copies;

use indexmap::IndexMap;
use runs_ir::Site;
use runs_text::suggest::did_you_mean;
use rustc_hash::FxHashMap;

pub use self::copies::Copies;
use crate::db::{Db, Package, Replacement};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::hir::{Header, ItemKind};
use crate::items::{Item, file_items};
use crate::outline::extending_files;
use crate::resolve::{Resolution, resolve, resolve_written};
use crate::symbol_index::names_near;

/// Whether a package has any `extend` or `[replace]`.
pub fn is_variant(db: &dyn Db, package: Package) -> bool {
    !package.replacements(db).is_empty() || !extending_files(db, package).is_empty()
}

/// What is used wherever this is named.
pub fn replacement_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Item<'db>> {
    replacements(db, item.package(db).variant(db)).get(&item).copied()
}

/// The `extend` declarations that add to a record, in written order.
#[salsa::tracked(returns(deref))]
pub fn extensions_of<'db>(db: &'db dyn Db, record: Item<'db>) -> Vec<Item<'db>> {
    extensions(db, record.package(db).variant(db)).get(&record).cloned().unwrap_or_default()
}

/// What is wrong with the lines of `[replace]`. `places` has where each one's two names are.
pub fn replacement_diagnostics(
    db: &dyn Db,
    package: Package,
    places: &[[Location; 2]],
) -> Vec<Diagnostic> {
    let diagnostic = |(outcome, places): (Result<_, ReplacementError>, &[Location; 2])| {
        let ReplacementError { side, message, help } = outcome.err()?;
        let at = places[side as usize].clone();
        Some(Diagnostic { help, ..Diagnostic::new(Code::BadVariant, at, message?) })
    };
    check_replacements(db, package).into_iter().zip(places).filter_map(diagnostic).collect()
}

/// Each replaced declaration, with what replaces it.
#[salsa::tracked]
pub(crate) fn replacements<'db>(
    db: &'db dyn Db,
    variant: Package,
) -> FxHashMap<Item<'db>, Item<'db>> {
    check_replacements(db, variant).into_iter().flatten().collect()
}

/// Each extended record, with its extensions.
#[salsa::tracked]
pub(crate) fn extensions<'db>(
    db: &'db dyn Db,
    variant: Package,
) -> IndexMap<Item<'db>, Vec<Item<'db>>> {
    let mut extensions = IndexMap::<_, Vec<_>>::new();
    let items = extending_files(db, variant).iter().flat_map(|&file| file_items(db, file));
    for &extension in items.filter(|item| item.kind(db) == ItemKind::Extend) {
        if let Some(record) = extended_by(db, extension) {
            extensions.entry(record).or_default().push(extension);
        }
    }
    extensions
}

/// The record that an `extend` names, if it may be extended.
pub(crate) fn extended_by<'db>(db: &'db dyn Db, extension: Item<'db>) -> Option<Item<'db>> {
    let package = extension.package(db);
    let named = resolve(db, package, extension.prefix(db).as_ref(), extension.bare_name(db));
    named.found().filter(|&item| item.kind(db) == ItemKind::Record && may_vary(db, package, item))
}

/// All that a variant can name is its own or a copy, but for the bundled packages.
pub(crate) fn may_vary<'db>(db: &'db dyn Db, variant: Package, item: Item<'db>) -> bool {
    item.package(db).variant(db) == variant
}

#[derive(Clone, Copy)]
enum Side {
    Old,
    New,
}

struct ReplacementError {
    side: Side,
    /// `None` if the cause is a dependency that could not be loaded, which has been reported.
    message: Option<String>,
    help: Option<String>,
}

fn check_replacements(
    db: &dyn Db,
    variant: Package,
) -> Vec<Result<(Item<'_>, Item<'_>), ReplacementError>> {
    let lines = variant.replacements(db);
    let replaced: Vec<_> =
        lines.iter().map(|line| resolve_written(db, variant, &line.old).found()).collect();
    let check = |(position, line): (usize, &Replacement)| {
        let old = named(db, variant, &line.old, Side::Old, position)?;
        let new = named(db, variant, &line.new, Side::New, position)?;
        let [was, is] = [old, new].map(|item| item.kind(db));
        let is_callable = |kind| matches!(kind, ItemKind::Processor | ItemKind::SubNetwork);
        let (side, message) = if !was.is_code() && was != ItemKind::Const {
            let only = "only a Processor, a Network or a constant can be replaced";
            (Side::Old, format!("`{}` is {}, and {only}", line.old, was.describe()))
        } else if !may_vary(db, variant, old) {
            (Side::Old, format!("`{}` is bundled, and cannot be replaced", line.old))
        } else if replaced[..position].contains(&Some(old)) {
            (Side::Old, format!("`{}` is already replaced by an earlier line", line.old))
        } else if was != is && !(is_callable(was) && is_callable(is)) {
            let (was, is) = (was.describe(), is.describe());
            (Side::New, format!("`{}` is {is}, so it cannot replace {was}", line.new))
        } else if replaced.contains(&Some(new)) {
            (Side::New, format!("`{}` is itself replaced", line.new))
        } else {
            return Ok((old, new));
        };
        Err(ReplacementError { side, message: Some(message), help: None })
    };
    lines.iter().enumerate().map(check).collect()
}

fn named<'db>(
    db: &'db dyn Db,
    variant: Package,
    written: &str,
    side: Side,
    line: usize,
) -> Result<Item<'db>, ReplacementError> {
    // Each suggestion reads every name, and a manifest has room for thousands of lines.
    const LINES_WITH_SUGGESTIONS: usize = 200;
    match resolve_written(db, variant, written) {
        Resolution::Found(item) => Ok(item),
        Resolution::Unavailable => Err(ReplacementError { side, message: None, help: None }),
        Resolution::Missing => {
            let own = variant.prefix(db).as_ref().map(|own| format!("{own}:"));
            let own = own.filter(|own| written.starts_with(own)).unwrap_or_default();
            let meant = (line < LINES_WITH_SUGGESTIONS).then(|| {
                let others = names_near(db, variant, |_| true, written).into_iter();
                did_you_mean(&written[own.len()..], others.map(|it| it.written))
            });
            Err(ReplacementError {
                side,
                message: Some(format!("there is nothing called `{written}`")),
                help: meant.flatten().map(|meant| format!("did you mean `{meant}`?")),
            })
        }
    }
}

impl<'db> Item<'db> {
    /// Where the field, port or enum member of that name is declared.
    pub fn part_location(self, db: &'db dyn Db, name: &str) -> Option<Location> {
        parts(db, self).get(name).map(|&(declarer, site)| declarer.locate(db, Site(site)))
    }

    /// Where a field of an enum's member is declared.
    pub fn member_field_location(
        self,
        db: &'db dyn Db,
        member: &str,
        field: &str,
    ) -> Option<Location> {
        let Header::Enum(members) = self.header(db) else { return None };
        let member = members.iter().find(|it| it.name.name == member)?;
        let field = member.fields.iter().find(|it| it.name.name == field)?;
        Some(self.locate(db, field.name.site))
    }

    /// This, or the extension that gives it a field of that name.
    pub fn part_declarer(self, db: &'db dyn Db, name: &str) -> Option<Item<'db>> {
        parts(db, self).get(name).map(|&(declarer, _)| declarer)
    }
}

/// Where each field, port or member is first declared, here or in an extension.
#[salsa::tracked]
fn parts<'db>(db: &'db dyn Db, item: Item<'db>) -> FxHashMap<String, (Item<'db>, u32)> {
    let mut parts = FxHashMap::default();
    for &declarer in [item].iter().chain(extensions_of(db, item)) {
        let names: Vec<_> = match declarer.header(db) {
            Header::Enum(members) => members.iter().map(|member| &member.name).collect(),
            header => header.fields().into_iter().map(|field| &field.name).collect(),
        };
        for ident in names {
            parts.entry(ident.name.to_string()).or_insert((declarer, ident.site.0));
        }
    }
    parts
}
