//! The declarations of files and packages.
//!
//! An [`Item`]'s header, body and position are tracked apart. So an edit to one body reruns only
//! what read that body, and an edit that only moves text reruns no analysis at all.

use std::ops::Range;
use std::sync::Arc;

use runs_ir::{DeclName, Name, Site, Source};
use runs_syntax::{Parse, SyntaxError, TextRange};
use rustc_hash::FxHashMap;

use crate::bundled;
use crate::db::{Db, File, Package};
use crate::diagnostic::Location;
use crate::hir::{self, Header, Section};
use crate::outline::{members, namespace};
use crate::variants::extensions_of;

/// One declaration.
#[salsa::tracked(debug)]
pub struct Item<'db> {
    #[returns(copy)]
    pub file: File,
    /// As written.
    pub prefix: Option<Name>,
    pub bare_name: Name,
    #[returns(copy)]
    pub kind: ItemKind,
    #[tracked]
    pub(crate) header: Header,
    #[tracked]
    pub(crate) body: hir::Body,
    #[tracked]
    #[returns(copy)]
    pub has_syntax_error: bool,
    #[tracked]
    pub(crate) ranges: Arc<[Range<u32>]>,
    #[tracked]
    #[returns(copy)]
    pub range: TextRange,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ItemKind {
    Number,
    Enum,
    Field,
    Record,
    Const,
    Extend,
    Processor,
    /// A Network with `inputs:` and `outputs:`.
    SubNetwork,
    Network,
}

/// The site of every declaration's name.
pub(crate) const NAME_SITE: Site = Site(0);

#[salsa::tracked]
pub fn parse(db: &dyn Db, file: File) -> Parse {
    runs_syntax::parse(&file.source(db).text)
}

#[salsa::tracked(returns(deref))]
pub fn file_items(db: &dyn Db, file: File) -> Vec<Item<'_>> {
    let parse = parse(db, file);
    let declarations = hir::lower_file(parse);
    let mut broken = vec![false; declarations.len()];
    let starts: Vec<_> = declarations.iter().map(|declaration| declaration.range).collect();
    for error in parse.errors() {
        broken[owners_of(error, &starts)].fill(true);
    }
    let item = |(declaration, broken): (hir::Declaration, bool)| {
        let hir::Declaration { name, header, body, ranges, range } = declaration;
        let kind = ItemKind::of(&header);
        Item::new(
            db,
            file,
            name.prefix,
            name.name,
            kind,
            header,
            body,
            broken,
            ranges.into(),
            range,
        )
    };
    declarations.into_iter().zip(broken).map(item).collect()
}

/// The declaration of that name, as seen from `package` or anything that it depends on.
pub fn find<'db>(db: &'db dyn Db, package: Package, name: &DeclName) -> Option<Item<'db>> {
    declarations_of(db, package, name).first().copied()
}

/// More than one only if the name is declared twice.
pub(crate) fn declarations_of<'db>(
    db: &'db dyn Db,
    package: Package,
    name: &DeclName,
) -> &'db [Item<'db>] {
    let packages = packages_seen_from(db, package);
    let Some(&owner) = packages.iter().find(|owner| *owner.key(db) == name.package) else {
        return &[];
    };
    let key = if owner.prefix(db).is_some() { name.bare().into() } else { name.qualified.clone() };
    declared_as(db, owner, key)
}

/// A query for each name, so that a new declaration disturbs only what asked for its name.
#[salsa::tracked(returns(deref))]
pub(crate) fn declared_as(db: &dyn Db, package: Package, key: Name) -> Vec<Item<'_>> {
    let declared = namespace(db, package).get(&key).into_iter().flatten();
    let files: indexmap::IndexSet<_> = declared.map(|declared| declared.file).collect();
    files
        .into_iter()
        .flat_map(|file| items_by_key(db, file).get(&*key))
        .flatten()
        .copied()
        .collect()
}

/// The enums of a package that have a member of this name.
#[salsa::tracked(returns(deref))]
pub(crate) fn enums_with_member(db: &dyn Db, package: Package, member: Name) -> Vec<Item<'_>> {
    let keys = members(db, package).get(&member).into_iter().flatten();
    keys.map(|key| declared_as(db, package, key.clone())[0]).collect()
}

pub fn package_items(db: &dyn Db, package: Package) -> impl Iterator<Item = Item<'_>> {
    package.files(db).iter().flat_map(move |&file| file_items(db, file)).copied()
}

/// The package itself, its dependencies at any depth, and the bundled packages. A variant's copy
/// of a package sees all that the variant does.
#[salsa::tracked(returns(deref))]
pub fn packages_seen_from(db: &dyn Db, package: Package) -> Vec<Package> {
    let mut seen: indexmap::IndexSet<_> = [package, package.variant(db)].into();
    let mut next = 0;
    while let Some(&package) = seen.get_index(next) {
        seen.extend(package.dependencies(db).iter().filter_map(|dependency| dependency.package));
        next += 1;
    }
    seen.extend(bundled::bundled_packages(db));
    seen.into_iter().collect()
}

/// The declarations that a syntax error keeps from running: the one that it is in or follows, or
/// all of them if the file is of a version that we cannot read.
pub(crate) fn owners_of(error: &SyntaxError, declarations: &[TextRange]) -> Range<usize> {
    match declarations.partition_point(|range| range.start() <= error.range.start()) {
        0 if error.code == runs_syntax::ErrorCode::Unsupported => 0..declarations.len(),
        after => after.saturating_sub(1)..after,
    }
}

impl<'db> Item<'db> {
    pub fn package(self, db: &'db dyn Db) -> Package {
        self.file(db).package(db)
    }

    pub fn name(self, db: &'db dyn Db) -> DeclName {
        let package = self.package(db);
        let prefix = package.prefix(db).as_ref().or(self.prefix(db).as_ref());
        DeclName {
            package: package.key(db).clone(),
            qualified: qualify(prefix, self.bare_name(db)),
        }
    }

    pub fn name_location(self, db: &'db dyn Db) -> Location {
        self.locate(db, NAME_SITE)
    }

    /// Where the field, port or enum member of that name is declared.
    pub fn part_location(self, db: &'db dyn Db, name: &str) -> Option<Location> {
        parts(db, self).get(name).map(|&(declarer, site)| declarer.locate(db, Site(site)))
    }

    /// This, or the extension that gives it a field of that name.
    pub fn part_declarer(self, db: &'db dyn Db, name: &str) -> Option<Item<'db>> {
        parts(db, self).get(name).map(|&(declarer, _)| declarer)
    }

    pub fn locate(self, db: &'db dyn Db, site: Site) -> Location {
        let source = self.source(db);
        Location { range: source.range(site), file: source.file }
    }

    /// Where each of its sites is.
    pub fn source(self, db: &'db dyn Db) -> Source {
        Source { file: self.file(db).source(db).clone(), ranges: self.ranges(db).clone() }
    }

    /// Its name in its package's [`namespace`].
    pub(crate) fn key(self, db: &'db dyn Db) -> Name {
        key_in(db, self.package(db), self.prefix(db).as_ref(), self.bare_name(db))
    }
}

/// What a name that is declared with this prefix is called in a package's [`namespace`].
pub(crate) fn key_in(db: &dyn Db, package: Package, prefix: Option<&Name>, name: &Name) -> Name {
    qualify(prefix.filter(|_| package.prefix(db).is_none()), name)
}

pub(crate) fn qualify(prefix: Option<&Name>, name: &str) -> Name {
    prefix.map_or_else(|| name.into(), |prefix| smol_str::format_smolstr!("{prefix}:{name}"))
}

impl ItemKind {
    pub fn is_type(self) -> bool {
        matches!(self, ItemKind::Number | ItemKind::Enum | ItemKind::Field | ItemKind::Record)
    }

    /// Whether it has a body.
    pub fn is_code(self) -> bool {
        matches!(self, ItemKind::Processor | ItemKind::SubNetwork | ItemKind::Network)
    }

    /// Such as "a record", for a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            ItemKind::Number => "a number type",
            ItemKind::Enum => "an enum",
            ItemKind::Field => "a named Field",
            ItemKind::Record => "a record",
            ItemKind::Const => "a constant",
            ItemKind::Extend => "an extension",
            ItemKind::Processor => "a Processor",
            ItemKind::SubNetwork => "a sub-Network",
            ItemKind::Network => "a top-level Network",
        }
    }

    fn of(header: &Header) -> ItemKind {
        let is_plain =
            |port: &hir::Port| matches!(port.section, Section::Inputs | Section::Outputs);
        match header {
            Header::Number(_) => ItemKind::Number,
            Header::Enum(_) => ItemKind::Enum,
            Header::Alias(_) => ItemKind::Field,
            Header::Record { .. } => ItemKind::Record,
            Header::Const { .. } => ItemKind::Const,
            Header::Extend(_) => ItemKind::Extend,
            Header::Processor(_) => ItemKind::Processor,
            Header::Network(ports) if ports.first().is_some_and(is_plain) => ItemKind::SubNetwork,
            Header::Network(_) => ItemKind::Network,
        }
    }
}

#[salsa::tracked]
fn items_by_key(db: &dyn Db, file: File) -> FxHashMap<String, Vec<Item<'_>>> {
    let mut items = FxHashMap::<_, Vec<_>>::default();
    for &item in file_items(db, file).iter().filter(|item| item.kind(db) != ItemKind::Extend) {
        items.entry(item.key(db).into()).or_default().push(item);
    }
    items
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
