//! The copies of dependencies that variants see.

use indexmap::IndexSet;
use runs_text::SourceFile;
use rustc_hash::FxHashMap;
use salsa::Setter;

use crate::db::{Database, Dependency, File, Package};

/// Every copy that was ever made, by variant and original. salsa cannot delete an input, so they
/// are used again. A copy has the key of its original, and so gives its declarations the same
/// names.
#[derive(Default)]
pub struct Copies {
    packages: FxHashMap<(Package, Package), Package>,
    files: FxHashMap<(Package, File), File>,
}

impl Copies {
    /// Brings a variant's copies of some dependencies, and of theirs, up to date. Gives what the
    /// variant should depend on in their place.
    pub fn update(
        &mut self,
        db: &mut Database,
        variant: Package,
        dependencies: &[Dependency],
    ) -> Vec<Dependency> {
        let mut originals: IndexSet<_> = dependencies.iter().filter_map(|it| it.package).collect();
        let mut next = 0;
        while let Some(&original) = originals.get_index(next) {
            originals.extend(original.dependencies(db).iter().filter_map(|it| it.package));
            self.copy(db, variant, original);
            next += 1;
        }
        self.redirect(db, variant, dependencies)
    }

    /// A variant's copy of a file, if it has one.
    pub fn of_file(&self, variant: Package, original: File) -> Option<File> {
        self.files.get(&(variant, original)).copied()
    }

    fn copy(&mut self, db: &mut Database, variant: Package, original: Package) {
        let copy = self.package(db, variant, original);
        let files: Vec<_> = (original.files(db).clone().into_iter())
            .map(|file| self.file(db, variant, copy, file))
            .collect();
        let dependencies = original.dependencies(db).clone();
        let dependencies = self.redirect(db, variant, &dependencies);
        // Setting an input cancels running queries, even when its value is the same.
        macro_rules! follow {
            ($($get:ident, $set:ident: $value:expr;)*) => {$(
                let value = $value;
                if *copy.$get(db) != value {
                    copy.$set(db).to(value);
                }
            )*};
        }
        follow! {
            files, set_files: files;
            dependencies, set_dependencies: dependencies;
            prefix, set_prefix: original.prefix(db).clone();
            data, set_data: original.data(db).clone();
            folder, set_folder: original.folder(db).clone();
            game_from, set_game_from: original.game_from(db).clone();
            game, set_game: original.game(db).clone();
        }
        let list_limit = original.list_limit(db);
        if copy.list_limit(db) != list_limit {
            copy.set_list_limit(db).to(list_limit);
        }
    }

    fn redirect(
        &mut self,
        db: &mut Database,
        variant: Package,
        dependencies: &[Dependency],
    ) -> Vec<Dependency> {
        let redirected = |dependency: &Dependency| Dependency {
            package: dependency.package.map(|original| self.package(db, variant, original)),
            ..dependency.clone()
        };
        dependencies.iter().map(redirected).collect()
    }

    fn package(&mut self, db: &mut Database, variant: Package, original: Package) -> Package {
        *self.packages.entry((variant, original)).or_insert_with(|| {
            let copy = db.add_package(&original.key(db).clone(), None);
            copy.set_copied_for(db).to(Some(variant));
            copy
        })
    }

    fn file(
        &mut self,
        db: &mut Database,
        variant: Package,
        owner: Package,
        original: File,
    ) -> File {
        let SourceFile { path, text } = &**original.source(db);
        let (path, text) = (path.clone(), text.clone());
        let create = || File::create(db, owner, path.clone(), &text);
        let copy = *self.files.entry((variant, original)).or_insert_with(create);
        copy.set_source(db, SourceFile { path, text });
        copy.mark_durable(db);
        copy
    }
}
