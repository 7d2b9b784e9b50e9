//! Giving the database what a scan found. Only an input that differs is set, since setting one
//! cancels running queries and makes salsa verify what read it.

use std::path::{Path, PathBuf};

use runs_analysis::{DEFAULT_LIST_LIMIT, Database, Dependency, File, Package};
use runs_ir::SourceFile;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Durability, Setter};
use tracing::debug;

use crate::Manifest;
use crate::scan::Source;

/// Every input that was ever made. salsa cannot delete one, so they are used again.
#[derive(Default)]
pub(crate) struct Inputs {
    packages: FxHashMap<PathBuf, Package>,
    files: FxHashMap<(Package, PathBuf), File>,
    /// Whether anything was set since this was last cleared.
    pub changed: bool,
}

impl Inputs {
    pub(crate) fn package(&mut self, db: &mut Database, identity: &Path) -> Package {
        let make = || db.add_package(&identity.to_string_lossy(), None);
        *self.packages.entry(identity.to_owned()).or_insert_with(make)
    }

    /// Makes these the sources of a package, and gives the files that have new text.
    pub(crate) fn set_sources(
        &mut self,
        db: &mut Database,
        package: Package,
        sources: &[Source],
    ) -> Vec<File> {
        let (mut files, mut edited) = (Vec::new(), Vec::new());
        for Source { identity, file: SourceFile { path, text } } in sources {
            let mut is_new = false;
            let file = *self.files.entry((package, identity.clone())).or_insert_with(|| {
                is_new = true;
                File::create(db, package, path.clone(), text)
            });
            if is_new || file.set_source(db, SourceFile { path: path.clone(), text: text.clone() })
            {
                debug!(path = %path.display(), is_new, "source changed");
                edited.push(file);
            }
            files.push(file);
        }
        self.changed |= !edited.is_empty();
        if *package.files(db) != files {
            let staying = FxHashSet::from_iter(&files);
            let gone = package.files(db).iter().filter(|file| !staying.contains(file));
            for file in Vec::from_iter(gone.copied()) {
                debug!(path = %file.source(db).path.display(), "source removed");
                // salsa cannot delete the input, but this frees its text.
                file.set_text(db, "");
            }
            self.set(package.set_files(db), files);
        }
        edited
    }

    /// Sets what the analyzer needs of a manifest, but for the dependencies.
    pub(crate) fn configure(
        &mut self,
        db: &mut Database,
        package: Package,
        manifest: Option<&Manifest>,
    ) {
        let prefix = manifest.and_then(|manifest| manifest.prefix.clone());
        let list_limit = manifest.map_or(DEFAULT_LIST_LIMIT, |it| it.list_limit);
        if *package.prefix(db) != prefix {
            self.set(package.set_prefix(db), prefix);
        }
        if package.list_limit(db) != list_limit {
            self.set(package.set_list_limit(db), list_limit);
        }
        let variation = manifest.map(|it| it.variation.clone()).unwrap_or_default();
        let game_from = variation.from.map(|(prefix, _)| prefix);
        if *package.game_from(db) != game_from {
            self.set(package.set_game_from(db), game_from);
        }
        if *package.replacements(db) != variation.replacements {
            self.set(package.set_replacements(db), variation.replacements);
        }
    }

    pub(crate) fn depend(&mut self, db: &mut Database, package: Package, on: Vec<Dependency>) {
        if *package.dependencies(db) != on {
            self.set(package.set_dependencies(db), on);
        }
    }

    pub(crate) fn set<S: Setter>(&mut self, setter: S, value: S::FieldTy) {
        setter.with_durability(Durability::MEDIUM).to(value);
        self.changed = true;
    }
}
