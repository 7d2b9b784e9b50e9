//! Writes a scan's results to the salsa database. Only inputs that differ are set, since setting
//! one cancels running queries and makes salsa revalidate those that read it.

use std::path::{Path, PathBuf};

use runs_analysis::{DEFAULT_LIST_LIMIT, Database, Dependency, File, Package};
use runs_text::SourceFile;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Durability, Setter};
use tracing::debug;

use crate::Manifest;
use crate::scan::ScannedFile;

/// Tracks every input that was created. salsa cannot delete one, so they are reused.
#[derive(Default)]
pub(crate) struct DatabaseSync {
    packages: FxHashMap<PathBuf, Package>,
    files: FxHashMap<(Package, PathBuf), File>,
    /// Whether anything was set since this was last cleared.
    pub changed: bool,
}

impl DatabaseSync {
    pub(crate) fn package(&mut self, db: &mut Database, canonical: &Path) -> Package {
        let make = || db.add_package(&canonical.to_string_lossy(), None);
        *self.packages.entry(canonical.to_owned()).or_insert_with(make)
    }

    /// Sets a package's sources, and returns the files whose text is new.
    pub(crate) fn set_sources(
        &mut self,
        db: &mut Database,
        package: Package,
        sources: &[ScannedFile],
    ) -> Vec<File> {
        let (mut files, mut edited) = (Vec::new(), Vec::new());
        for ScannedFile { canonical, file: SourceFile { path, text } } in sources {
            let mut is_new = false;
            let file = *self.files.entry((package, canonical.clone())).or_insert_with(|| {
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

    /// Sets the inputs that come from a manifest, except the dependencies.
    pub(crate) fn set_manifest(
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
        let game = manifest.map(|it| it.game.clone()).unwrap_or_default();
        if *package.game(db) != game {
            self.set(package.set_game(db), game);
        }
        let variant = manifest.map(|it| it.variant.clone()).unwrap_or_default();
        let game_from = variant.from.map(|(prefix, _)| prefix);
        if *package.game_from(db) != game_from {
            self.set(package.set_game_from(db), game_from);
        }
        if *package.replacements(db) != variant.replacements {
            self.set(package.set_replacements(db), variant.replacements);
        }
    }

    pub(crate) fn set_folder(&mut self, db: &mut Database, package: Package, folder: &Path) {
        if package.folder(db) != folder {
            self.set(package.set_folder(db), folder.to_owned());
        }
    }

    pub(crate) fn set_dependencies(
        &mut self,
        db: &mut Database,
        package: Package,
        dependencies: Vec<Dependency>,
    ) {
        if *package.dependencies(db) != dependencies {
            self.set(package.set_dependencies(db), dependencies);
        }
    }

    pub(crate) fn set<S: Setter>(&mut self, setter: S, value: S::FieldTy) {
        setter.with_durability(Durability::MEDIUM).to(value);
        self.changed = true;
    }
}
