//! An owned copy of every input that a rename reads. It can be edited, kept, and loaded into a
//! database of its own.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use runs_analysis::{Copies, Database, Db, Dependency, File, GameSettings, Package, is_variant};
use runs_text::SourceFile;
use runs_value::Name;
use rustc_hash::FxHashMap;
use salsa::Setter;

use super::manifest::replacements;
use super::{Edit, NonSourceFiles};

#[derive(Clone)]
pub(super) struct WorkspaceCopy(Vec<PackageCopy>);

#[derive(Clone)]
struct PackageCopy {
    key: Name,
    prefix: Option<Name>,
    /// Each one's prefix, and its key if it could be loaded.
    dependencies: Vec<(Name, Option<Name>)>,
    list_limit: u32,
    game_from: Option<Name>,
    game: GameSettings,
    sources: Vec<Arc<SourceFile>>,
    data: BTreeMap<String, Result<Arc<SourceFile>, String>>,
    /// Its `package` is of the database that this was taken from.
    non_source: NonSourceFiles,
}

impl WorkspaceCopy {
    pub(super) fn of(db: &dyn Db, packages: &[NonSourceFiles]) -> WorkspaceCopy {
        WorkspaceCopy(packages.iter().map(|non_source| PackageCopy::of(db, non_source)).collect())
    }

    /// The edits must be in order of their places.
    pub(super) fn edited(&self, edits: &[Edit]) -> WorkspaceCopy {
        let mut by_path = FxHashMap::<_, Vec<_>>::default();
        edits.iter().for_each(|edit| by_path.entry(&*edit.0.file.path).or_default().push(edit));
        self.with_texts(|file| Some(apply(&file.text, by_path.get(&*file.path)?.iter().copied())))
    }

    /// Where `new_text` gives nothing, a file stays as it is.
    pub(super) fn with_texts(
        &self,
        new_text: impl Fn(&SourceFile) -> Option<String>,
    ) -> WorkspaceCopy {
        let mut changed = self.clone();
        for file in changed.0.iter_mut().flat_map(PackageCopy::files_mut) {
            if let Some(text) = new_text(file) {
                *file = Arc::new(SourceFile { path: file.path.clone(), text: text.into() });
            }
        }
        changed
    }

    pub(super) fn text(&self, path: &Path) -> Option<&str> {
        let mut files = self.0.iter().flat_map(|it| it.sources.iter().chain(it.others()));
        files.find(|file| file.path == path).map(|file| &*file.text)
    }

    /// The manifests, data files and tests.
    pub(super) fn non_source_files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.0.iter().flat_map(PackageCopy::others)
    }

    /// A database of its own, and the packages there, in the order that they were given.
    pub(super) fn load(&self) -> (Database, Vec<NonSourceFiles>) {
        let mut db = Database::default();
        let add = |it: &PackageCopy| db.add_package(&it.key, it.prefix.as_deref());
        let packages: Vec<_> = self.0.iter().map(add).collect();
        let by_key = self.0.iter().map(|it| &it.key).zip(packages.iter().copied()).collect();
        for (contents, &package) in self.0.iter().zip(&packages) {
            contents.fill(&mut db, package, &by_key);
        }
        let non_source = self.0.iter().zip(&packages);
        let non_source =
            non_source.map(|(it, &package)| NonSourceFiles { package, ..it.non_source.clone() });
        let non_source = Vec::from_iter(non_source);
        // A test's variables come from the game that the manifest names, which may have been edited.
        for (contents, own) in self.0.iter().zip(&non_source) {
            let [tick, init, reload, view] =
                ["tick", "init", "reload", "view"].map(|key| own.game_key(&db, &non_source, key));
            own.package.set_game(&mut db).to(GameSettings {
                tick,
                init,
                reload,
                view,
                ..contents.game.clone()
            });
        }
        // This comes last, since a variant's copies take everything above from their originals.
        let mut copies = Copies::default();
        for &package in &packages {
            if is_variant(&db, package) {
                let originals = package.dependencies(&db).clone();
                let varied = copies.update(&mut db, package, &originals);
                package.set_dependencies(&mut db).to(varied);
            }
        }
        (db, non_source)
    }
}

/// A text with some edits of it, which are in order.
pub(super) fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let (mut edited, mut copied) = (String::new(), 0);
    for (at, new) in edits {
        edited.extend([&text[copied..at.range.start], new]);
        copied = at.range.end;
    }
    edited + &text[copied..]
}

impl PackageCopy {
    fn of(db: &dyn Db, non_source: &NonSourceFiles) -> PackageCopy {
        let package = non_source.package;
        let dependency =
            |it: &Dependency| (it.prefix.clone(), it.package.map(|other| other.key(db).clone()));
        let data = package.data(db).iter().map(|(name, text)| {
            (name.clone(), text.clone().map(|text| non_source.data_file(name, text)))
        });
        PackageCopy {
            key: package.key(db).clone(),
            prefix: package.prefix(db).clone(),
            dependencies: package.dependencies(db).iter().map(dependency).collect(),
            list_limit: package.list_limit(db),
            game_from: package.game_from(db).clone(),
            game: package.game(db).clone(),
            sources: package.files(db).iter().map(|file| file.source(db).clone()).collect(),
            data: data.collect(),
            non_source: non_source.clone(),
        }
    }

    fn others(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        let NonSourceFiles { manifest, tests, .. } = &self.non_source;
        manifest.iter().chain(self.data.values().flatten()).chain(tests)
    }

    fn files_mut(&mut self) -> impl Iterator<Item = &mut Arc<SourceFile>> {
        let NonSourceFiles { manifest, tests, .. } = &mut self.non_source;
        self.sources.iter_mut().chain(manifest).chain(self.data.values_mut().flatten()).chain(tests)
    }

    fn fill(&self, db: &mut Database, package: Package, by_key: &FxHashMap<&Name, Package>) {
        let create = |it: &Arc<SourceFile>| File::create(db, package, it.path.clone(), &it.text);
        let files = self.sources.iter().map(create).collect();
        let dependencies = self.dependencies.iter().map(|(prefix, key)| Dependency {
            prefix: prefix.clone(),
            package: key.as_ref().and_then(|key| by_key.get(key).copied()),
        });
        let data = (self.data.iter())
            .map(|(name, file)| (name.clone(), file.clone().map(|file| file.text.clone())));
        let manifest = self.non_source.manifest.as_ref().map_or("", |file| &file.text);
        package.set_files(db).to(files);
        package.set_dependencies(db).to(dependencies.collect());
        package.set_list_limit(db).to(self.list_limit);
        package.set_data(db).to(data.collect());
        package.set_folder(db).to(self.non_source.folder.clone());
        package.set_game_from(db).to(self.game_from.clone());
        package.set_replacements(db).to(replacements(manifest));
    }
}
