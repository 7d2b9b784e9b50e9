//! Gives each variant its own copies of its dependencies in the database, so that its `extend` and
//! `[replace]` do not affect the originals.

use runs_analysis::{Code, Copies, Database, Dependency, Diagnostic, File, Package, is_variant};
use rustc_hash::FxHashMap;

use crate::scan::{PackageIndex, ScannedPackage};

#[derive(Default)]
pub(crate) struct Variants {
    copies: Copies,
    /// Each variant, with the dependencies that its copies are of.
    pub originals: Vec<(Package, Vec<Dependency>)>,
}

impl Variants {
    /// Brings the copies up to date, and returns what each variant should depend on.
    pub(crate) fn update(&mut self, db: &mut Database) -> Vec<(Package, Vec<Dependency>)> {
        let update = |(variant, originals): &(Package, Vec<Dependency>)| {
            (*variant, self.copies.update(db, *variant, originals))
        };
        self.originals.iter().map(update).collect()
    }

    /// Whether a package has become a variant or has stopped being one.
    pub(crate) fn is_outdated_for(&self, db: &Database, package: Package) -> bool {
        is_variant(db, package) != self.originals.iter().any(|(variant, _)| *variant == package)
    }

    /// The copies that variants see of each source of these packages.
    pub(crate) fn copies_of(
        &self,
        db: &Database,
        packages: &[Package],
    ) -> FxHashMap<File, Vec<File>> {
        let mut copies = FxHashMap::<_, Vec<_>>::default();
        for &(variant, _) in &self.originals {
            let seen = runs_analysis::packages_seen_from(db, variant);
            for &file in packages.iter().flat_map(|package| package.files(db)) {
                let copy = self.copies.of_file(variant, file);
                if let Some(copy) = copy.filter(|copy| seen.contains(&copy.package(db))) {
                    copies.entry(file).or_default().push(copy);
                }
            }
        }
        copies
    }
}

/// Reports and removes each dependency on a variant, since only the package being run may be one.
pub(crate) fn refuse_as_dependencies(
    scanned: &mut ScannedPackage,
    is_variant: impl Fn(PackageIndex) -> bool,
) {
    let Some(manifest) = &scanned.manifest else { return };
    for (prefix, index) in &mut scanned.dependencies {
        if index.take_if(|index| is_variant(*index)).is_some()
            && let Some(line) = manifest.dependencies.iter().find(|line| line.prefix == *prefix)
        {
            let message = format!(
                "`{prefix}` has `extend` or `[replace]`, which only the package being run may"
            );
            scanned.problems.push(Diagnostic {
                help: Some("depend on what it varies, or change a copy of it".into()),
                ..Diagnostic::new(Code::BadVariant, line.prefix_at.clone(), message)
            });
        }
    }
}
