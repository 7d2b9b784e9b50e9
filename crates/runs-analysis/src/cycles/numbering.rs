//! Dense node numbers for the declarations that one cycle could run through.

use runs_value::Name;
use rustc_hash::FxHashMap;

use crate::db::{Db, Declared, NameReference, Package};
use crate::items::{Item, key_in};
use crate::outline::{ByName, members, namespace};
use crate::resolve::packages_seen_from;
use crate::variants::replacements;

/// A declaration's package, and its name in that package's namespace.
pub(super) type Key = (Package, Name);

/// Covers a package, and then its copies of others if it is a variant.
pub(super) struct Numbering<'db> {
    db: &'db dyn Db,
    ranges: Vec<PackageRange<'db>>,
    replacements: FxHashMap<u32, u32>,
}

struct PackageRange<'db> {
    package: Package,
    first: u32,
    names: &'db ByName<Declared>,
    members: &'db ByName<Name>,
}

impl<'db> Numbering<'db> {
    pub(super) fn of(db: &'db dyn Db, variant: Package) -> Numbering<'db> {
        let mut numbering = Numbering { db, ranges: Vec::new(), replacements: <_>::default() };
        let mut first = 0;
        for &package in packages_seen_from(db, variant) {
            if package.variant(db) == variant {
                let (names, members) = (namespace(db, package), members(db, package));
                numbering.ranges.push(PackageRange { package, first, names, members });
                first += names.len() as u32;
            }
        }
        let numbered = |(&old, &new)| numbering.of_item(old).zip(numbering.of_item(new));
        numbering.replacements = replacements(db, variant).iter().filter_map(numbered).collect();
        numbering
    }

    pub(super) fn packages(&self) -> impl Iterator<Item = Package> {
        self.ranges.iter().map(|range| range.package)
    }

    pub(super) fn of_item(&self, item: Item<'db>) -> Option<u32> {
        let db = self.db;
        self.of_declared(item.package(db), item.prefix(db).as_ref(), item.bare_name(db))
    }

    pub(super) fn of_declared(
        &self,
        package: Package,
        prefix: Option<&Name>,
        name: &Name,
    ) -> Option<u32> {
        let (range, key) = (self.range(package)?, key_in(self.db, package, prefix, name));
        Some(range.first + range.names.get_index_of(&key)? as u32)
    }

    pub(super) fn key(&self, number: u32) -> Key {
        let range = &self.ranges[self.ranges.partition_point(|it| it.first <= number) - 1];
        (range.package, range.names.keys()[(number - range.first) as usize].clone())
    }

    /// What a reference resolves to, when it is written in `package` for the declaration `from`.
    pub(super) fn target(
        &self,
        package: Package,
        from: u32,
        reference: &NameReference,
    ) -> Option<u32> {
        let position_in = |package, prefix| {
            let range = self.range(package)?;
            let of_member = || reference.enum_target(prefix, range.names, range.members);
            Some(range.first + reference.target(prefix, range.names).or_else(of_member)? as u32)
        };
        let dependencies = package.dependencies(self.db).iter();
        let named = dependencies
            .filter(|dependency| Some(&dependency.prefix) == reference.prefix())
            .find_map(|dependency| position_in(dependency.package?, Some(&dependency.prefix)))
            .or_else(|| position_in(package, package.prefix(self.db).as_ref()))?;
        Some(self.replacements.get(&named).copied().filter(|&new| new != from).unwrap_or(named))
    }

    fn range(&self, package: Package) -> Option<&PackageRange<'db>> {
        self.ranges.iter().find(|range| range.package == package)
    }
}
