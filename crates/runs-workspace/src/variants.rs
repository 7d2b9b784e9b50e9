//! Giving each variant copies of its dependencies, and keeping those up to date.

use runs_analysis::{Code, Copies, Database, Dependency, Diagnostic, File, Package, is_variant};
use rustc_hash::FxHashMap;

use crate::scan::{Found, Slot};

#[derive(Default)]
pub(crate) struct Variants {
    copies: Copies,
    /// Each variant, with the dependencies that its copies are of.
    pub originals: Vec<(Package, Vec<Dependency>)>,
}

impl Variants {
    /// Brings the copies up to date, and gives what each variant should depend on.
    pub(crate) fn update(&mut self, db: &mut Database) -> Vec<(Package, Vec<Dependency>)> {
        let update = |(variant, originals): &(Package, Vec<Dependency>)| {
            (*variant, self.copies.update(db, *variant, originals))
        };
        self.originals.iter().map(update).collect()
    }

    /// Whether a package has become a variant or has stopped being one.
    pub(crate) fn is_mistaken_about(&self, db: &Database, package: Package) -> bool {
        is_variant(db, package) != self.originals.iter().any(|(variant, _)| *variant == package)
    }

    /// The copies that variants see of each source of these packages.
    pub(crate) fn copies_of(
        &self,
        db: &Database,
        packages: &[Package],
    ) -> FxHashMap<File, Vec<File>> {
        let mut found = FxHashMap::<_, Vec<_>>::default();
        for &(variant, _) in &self.originals {
            let seen = runs_analysis::packages_seen_from(db, variant);
            for &file in packages.iter().flat_map(|package| package.files(db)) {
                let copy = self.copies.of_file(variant, file);
                if let Some(copy) = copy.filter(|copy| seen.contains(&copy.package(db))) {
                    found.entry(file).or_default().push(copy);
                }
            }
        }
        found
    }
}

/// Only the package being run may be a variant, so this takes each away from those that depend on it.
pub(crate) fn refuse_as_dependencies(found: &mut Found, is_variant: impl Fn(Slot) -> bool) {
    let Some(manifest) = &found.manifest else { return };
    for (prefix, slot) in &mut found.dependencies {
        if slot.take_if(|slot| is_variant(*slot)).is_some()
            && let Some(line) = manifest.dependencies.iter().find(|line| line.prefix == *prefix)
        {
            let message = format!(
                "`{prefix}` has `extend` or `[replace]`, which only the package being run may"
            );
            found.problems.push(Diagnostic {
                help: Some("depend on what it varies, or change a copy of it".into()),
                ..Diagnostic::new(Code::BadVariant, line.prefix_at.clone(), message)
            });
        }
    }
}
