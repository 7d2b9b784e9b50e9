//! Name resolution for declarations: from a written or qualified name to the [`Item`] that it
//! means.

use runs_value::{Bits, DeclName, Name, Repr, Type};
use rustc_hash::FxHashMap;

use crate::bundled;
use crate::db::{Db, Dependency, File, Package};
use crate::hir::ItemKind;
use crate::items::{Item, file_items, qualify};
use crate::outline::{members, namespace};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Resolution<'db> {
    Found(Item<'db>),
    Missing,
    /// The prefix is a dependency that could not be loaded, which the manifest has reported.
    Unavailable,
}

/// The types that need no declaration. The short spellings come last.
pub const BUILT_IN_TYPES: [(&str, Type); 22] = {
    const fn bits(bits: Bits) -> Type {
        Type::number(Repr::Bits(bits))
    }
    [
        ("int", Type::INT),
        ("float", Type::FLOAT),
        ("bool", Type::Bool),
        ("string", Type::String),
        ("float32", Type::number(Repr::Float32)),
        ("fixed16", bits(Bits::FIXED16)),
        ("int8", bits(Bits::signed(8))),
        ("int16", bits(Bits::signed(16))),
        ("int32", bits(Bits::signed(32))),
        ("int64", bits(Bits::signed(64))),
        ("uint8", bits(Bits::unsigned(8))),
        ("uint16", bits(Bits::unsigned(16))),
        ("uint32", bits(Bits::unsigned(32))),
        ("uint64", bits(Bits::unsigned(64))),
        ("i8", bits(Bits::signed(8))),
        ("i16", bits(Bits::signed(16))),
        ("i32", bits(Bits::signed(32))),
        ("i64", bits(Bits::signed(64))),
        ("u8", bits(Bits::unsigned(8))),
        ("u16", bits(Bits::unsigned(16))),
        ("u32", bits(Bits::unsigned(32))),
        ("u64", bits(Bits::unsigned(64))),
    ]
};

/// The declaration that `name` or `prefix:name` means in a package. `a:b:name` is what the
/// dependency `a` means by `b:name`.
pub fn lookup<'db>(db: &'db dyn Db, package: Package, written: &str) -> Option<Item<'db>> {
    resolve_written(db, package, written).found()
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

/// How to write a declaration's name in a package, if that package can name it.
pub fn written_name(db: &dyn Db, package: Package, name: &DeclName) -> Option<Name> {
    let prefixes = package
        .dependencies(db)
        .iter()
        .map(|dependency| format!("{}:{}", dependency.prefix, name.bare()));
    let mut ways = [name.bare().to_owned(), name.qualified.to_string()].into_iter().chain(prefixes);
    ways.find(|way| lookup(db, package, way).is_some_and(|item| item.name(db) == *name))
        .map(Name::from)
}

pub(crate) fn resolve_written<'db>(
    db: &'db dyn Db,
    mut package: Package,
    written: &str,
) -> Resolution<'db> {
    let mut parts: Vec<Name> = written.split(':').map(Name::from).collect();
    let (name, prefix) = (parts.pop().unwrap_or_default(), parts.pop());
    for step in parts {
        match package.dependencies(db).iter().find(|dependency| dependency.prefix == step) {
            Some(Dependency { package: Some(next), .. }) => package = *next,
            Some(_) => return Resolution::Unavailable,
            None => return Resolution::Missing,
        }
    }
    resolve(db, package, prefix.as_ref(), &name)
}

pub(crate) fn resolve<'db>(
    db: &'db dyn Db,
    package: Package,
    prefix: Option<&Name>,
    name: &Name,
) -> Resolution<'db> {
    let first = |package, key| declared_as(db, package, key).first().copied();
    let found = match prefix {
        None => first(package, name.clone())
            .or_else(|| first(bundled::package(db, "runs")?, name.clone())),
        Some(prefix) => {
            let Some(owner) = package_under(db, package, prefix) else {
                return Resolution::Unavailable;
            };
            // A declaration under a prefix that it may not use is reported there, not at each use.
            let misplaced = || {
                let key = if package.prefix(db).is_some() { None } else { Some(prefix) };
                first(package, qualify(key, name)).filter(|i| i.prefix(db).as_ref() == Some(prefix))
            };
            let is_named = owner != package || package.prefix(db).as_ref() == Some(prefix);
            is_named.then(|| first(owner, name.clone())).flatten().or_else(misplaced)
        }
    };
    found.map_or(Resolution::Missing, Resolution::Found)
}

/// The package in which to look for names under a prefix, unless it could not be loaded.
pub(crate) fn package_under(db: &dyn Db, package: Package, prefix: &Name) -> Option<Package> {
    match package.dependencies(db).iter().find(|dependency| dependency.prefix == *prefix) {
        Some(dependency) => dependency.package,
        None if prefix == bundled::LIST_PREFIX && declares_under_list(db, package) => Some(package),
        None => Some(bundled::package(db, prefix).unwrap_or(package)),
    }
}

#[salsa::tracked(returns(copy))]
fn declares_under_list(db: &dyn Db, package: Package) -> bool {
    let written = namespace(db, package).values().flatten().map(|declared| &declared.prefix);
    written.chain([package.prefix(db)]).any(|it| it.as_deref() == Some(bundled::LIST_PREFIX))
}

impl<'db> Resolution<'db> {
    pub(crate) fn found(self) -> Option<Item<'db>> {
        match self {
            Resolution::Found(item) => Some(item),
            Resolution::Missing | Resolution::Unavailable => None,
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
