//! A number for each declaration that one cycle could run through.

use runs_ir::Name;
use rustc_hash::FxHashMap;

use crate::db::{Db, Package};
use crate::items::{Item, key_in, packages_seen_from};
use crate::mentions::Mention;
use crate::outline::{ByName, Declared, namespace};
use crate::variants::swaps;

/// A declaration's package, and its name in that package's namespace.
pub(super) type Key = (Package, Name);

/// Covers a package, and then its copies of others if it is a variant.
pub(super) struct Numbering<'db> {
    db: &'db dyn Db,
    stretches: Vec<Stretch<'db>>,
    replacements: FxHashMap<u32, u32>,
}

struct Stretch<'db> {
    package: Package,
    first: u32,
    names: &'db ByName<Declared>,
}

impl<'db> Numbering<'db> {
    pub(super) fn of(db: &'db dyn Db, variant: Package) -> Numbering<'db> {
        let mut numbering = Numbering { db, stretches: Vec::new(), replacements: <_>::default() };
        let mut first = 0;
        for &package in packages_seen_from(db, variant) {
            if package.variant(db) == variant {
                let names = namespace(db, package);
                numbering.stretches.push(Stretch { package, first, names });
                first += names.len() as u32;
            }
        }
        let numbered = |(&old, &new)| numbering.of_item(old).zip(numbering.of_item(new));
        numbering.replacements = swaps(db, variant).iter().filter_map(numbered).collect();
        numbering
    }

    pub(super) fn packages(&self) -> impl Iterator<Item = Package> {
        self.stretches.iter().map(|stretch| stretch.package)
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
        let (stretch, key) = (self.stretch(package)?, key_in(self.db, package, prefix, name));
        Some(stretch.first + stretch.names.get_index_of(&key)? as u32)
    }

    pub(super) fn key(&self, number: u32) -> Key {
        let stretch = &self.stretches[self.stretches.partition_point(|it| it.first <= number) - 1];
        (stretch.package, stretch.names.keys()[(number - stretch.first) as usize].clone())
    }

    /// What a mention comes to, when it is written in `package` for the declaration `from`.
    pub(super) fn target(&self, package: Package, from: u32, mention: &Mention) -> Option<u32> {
        let position_in = |package, prefix| {
            let stretch = self.stretch(package)?;
            Some(stretch.first + mention.target(prefix, stretch.names)? as u32)
        };
        let dependencies = package.dependencies(self.db).iter();
        let named = dependencies
            .filter(|dependency| Some(&dependency.prefix) == mention.prefix())
            .find_map(|dependency| position_in(dependency.package?, Some(&dependency.prefix)))
            .or_else(|| position_in(package, package.prefix(self.db).as_ref()))?;
        Some(self.replacements.get(&named).copied().filter(|&new| new != from).unwrap_or(named))
    }

    fn stretch(&self, package: Package) -> Option<&Stretch<'db>> {
        self.stretches.iter().find(|stretch| stretch.package == package)
    }
}
