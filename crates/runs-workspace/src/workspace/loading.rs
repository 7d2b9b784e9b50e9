//! Scanning the roots, and bringing the database and the index into line with what is found.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use runs_analysis::{
    Database, Dependency, File, MANIFESTATION_SOURCE, Package, bundled_packages, data_sources,
    is_variant, prepare_file,
};
use tracing::{debug, debug_span};

use super::Workspace;
use crate::scan::{Found, Kept, Scan, Slot};
use crate::snapshot::{FilesByPath, Index};
use crate::variants::refuse_as_dependencies;
use crate::{PackageInfo, Snapshot, bundled, data, disk, scores};

impl Workspace {
    /// Reads the manifests again, but no source or data of a package that is here already.
    pub(super) fn rescan(&mut self) {
        let folders =
            self.packages().filter(|it| it.release.is_none() && it.contents.root().is_some());
        self.load(folders.map(|info| (info.folder.clone(), info.contents.clone())).collect());
    }

    /// Reads everything again.
    pub(super) fn load_all(&mut self) {
        self.shelf.forget_changed();
        self.load(Kept::default());
    }

    fn load(&mut self, kept: Kept) {
        let _span = debug_span!("load", reused_folders = kept.len()).entered();
        let old = self.current.index.clone();
        let (packages, mut found): (Vec<_>, Vec<_>) = self.scan(kept).into_iter().unzip();
        let files = self.load_sources(&found, &packages);
        let scores = scores::library(&found, &self.bundled_root);
        if self.current.scores.shelves() != scores.shelves() {
            (self.current.scores, self.inputs.changed) = (scores.into(), true);
        }
        let infos = packages.iter().copied().zip(self.connect(&mut found, &packages)).collect();
        let bundled_root = self.shows_bundled.then_some(&self.bundled_root);
        let read_only = self.shelf.entries().chain(bundled_root).map(|it| disk::identity(it));
        self.current.index = Arc::new(Index {
            packages: infos,
            files,
            damaged_bundled: bundled_root.map(|root| bundled::damage(root)).unwrap_or_default(),
            read_only_folders: read_only.flat_map(|it| disk::folders_from(&it)).collect(),
            ..Index::default()
        });
        self.inputs.changed |= old.damaged_bundled != self.current.damaged_bundled()
            || !old.packages.values().map(gist).eq(self.current.packages().map(gist));

        for (found, &package) in found.iter().zip(&packages) {
            let is_stale =
                |name: &str| found.sources.is_some() || name.starts_with(MANIFESTATION_SOURCE);
            self.load_data(package, is_stale);
        }
        self.update_variants();
        let Snapshot { db, index, .. } = &mut self.current;
        Arc::get_mut(index).expect("it is new").copies = self.variants.copies_of(db, &packages);
        debug!(packages = packages.len(), changed = self.inputs.changed, "loaded");
        self.follow();
    }

    /// Reads the data that is newly named or stale, and says whether anything differs.
    pub(super) fn load_data(&mut self, package: Package, is_stale: impl Fn(&str) -> bool) -> bool {
        let Snapshot { db, index, .. } = &mut self.current;
        let (info, old) = (&index.packages[&package], package.data(db));
        let load = |written: &String| {
            let kept = old.get(written).filter(|_| !is_stale(written)).cloned();
            Some((written.clone(), kept.or_else(|| data::load(info, written, &self.overlays))?))
        };
        let new: BTreeMap<_, _> = data_sources(db, package).iter().filter_map(load).collect();
        let differs = new != *old;
        if differs {
            debug!(package = %info.folder.display(), files = new.len(), "data changed");
            self.inputs.set(package.set_data(db), new);
            package.renew_allowance(db);
        }
        differs
    }

    fn scan(&mut self, kept: Kept) -> Vec<(Package, Found)> {
        let Snapshot { db, index, .. } = &mut self.current;
        let bundled_root = disk::identity(&self.bundled_root);
        let is_bundled = |path: &Path| disk::identity(path).starts_with(&bundled_root);

        self.meanings.clear();
        self.shelf.start_scan();
        let mut scan = Scan::new(&self.roots, &self.overlays, &mut self.shelf, kept);
        let mut slots = Vec::new();
        for root in &self.roots {
            match index.file(&disk::identity(root)).filter(|_| is_bundled(root)) {
                Some(file) => _ = self.meanings.insert(root.clone(), file.package(db)),
                None => slots.push((root.clone(), scan.open(root))),
            }
        }
        self.overlays.paths().filter(|path| !is_bundled(path)).for_each(|it| scan.adopt(it));
        let named = |(identity, found): (PathBuf, _)| (self.inputs.package(db, &identity), found);
        let found: Vec<_> = scan.packages.into_iter().map(named).collect();
        self.meanings.extend(slots.into_iter().map(|(root, slot)| (root, found[slot].0)));
        found
    }

    fn load_sources(
        &mut self,
        found: &[Found],
        packages: &[Package],
    ) -> IndexMap<Package, Arc<FilesByPath>> {
        let Snapshot { db, index: old, .. } = &mut self.current;
        let mut files: IndexMap<_, _> =
            bundled_packages(db).map(|it| (it, old.files[&it].clone())).collect();
        let mut edited = Vec::new();
        for (Found { manifest, sources, .. }, &package) in found.iter().zip(packages) {
            self.inputs.configure(db, package, manifest.as_ref());
            let Some(sources) = sources else {
                files.insert(package, old.files[&package].clone());
                continue;
            };
            edited.extend(self.inputs.set_sources(db, package, sources));
            files.insert(
                package,
                by_path(db, package, sources.iter().map(|it| it.identity.clone())),
            );
        }
        for &gone in old.packages.keys().filter(|it| !files.contains_key(*it)) {
            self.inputs.set_sources(db, gone, &[]);
        }
        self.parse_ahead(&edited);
        files
    }

    /// Gives the packages their dependencies. A variant's wait for [`Workspace::update_variants`].
    fn connect(&mut self, found: &mut [Found], packages: &[Package]) -> Vec<PackageInfo> {
        let db = &mut self.current.db;
        let is_variant: Vec<_> = packages.iter().map(|&package| is_variant(db, package)).collect();
        found.iter_mut().for_each(|found| refuse_as_dependencies(found, |slot| is_variant[slot]));
        let infos: Vec<_> = (0..found.len()).map(|slot| info(slot, found, packages)).collect();
        self.variants.originals.clear();
        for (slot, &package) in packages.iter().enumerate() {
            let dependencies = found[slot].dependencies.iter().map(|(prefix, slot)| Dependency {
                prefix: prefix.clone(),
                package: slot.filter(|&it| !infos[it].is_nameless()).map(|it| packages[it]),
            });
            match is_variant[slot] {
                true => self.variants.originals.push((package, dependencies.collect())),
                false => self.inputs.depend(db, package, dependencies.collect()),
            }
        }
        infos
    }

    pub(super) fn update_variants(&mut self) {
        for (variant, copies) in self.variants.update(&mut self.current.db) {
            self.inputs.depend(&mut self.current.db, variant, copies);
        }
    }

    /// The first query about a whole package would parse its files one after another.
    fn parse_ahead(&mut self, files: &[File]) {
        if files.len() > 1 {
            self.for_files(files, |snapshot, file| prepare_file(snapshot.db(), file));
        }
        files.iter().for_each(|file| file.settle(&mut self.current.db));
    }
}

/// An index of the bundled packages alone.
pub(super) fn first_index(db: &Database) -> Index {
    let files = |package: Package| {
        let identities = package.files(db).iter().map(|file| disk::identity(&file.source(db).path));
        (package, by_path(db, package, identities))
    };
    Index { files: bundled_packages(db).map(files).collect(), ..Index::default() }
}

fn by_path(
    db: &Database,
    package: Package,
    identities: impl Iterator<Item = PathBuf>,
) -> Arc<FilesByPath> {
    let both =
        |(&file, identity): (&File, _)| [(identity, file), (file.source(db).path.clone(), file)];
    Arc::new(package.files(db).iter().zip(identities).flat_map(both).collect())
}

fn info(slot: Slot, found: &[Found], packages: &[Package]) -> PackageInfo {
    let found = &found[slot];
    PackageInfo {
        package: packages[slot],
        folder: found.folder.clone(),
        manifest: found.manifest.clone(),
        is_opened: found.is_opened,
        release: found.release.clone(),
        is_unusable_release: found.is_unusable_release,
        left_out: found.left_out.clone(),
        manifestations: found.manifestations.clone(),
        problems: found.problems.clone(),
        dependencies: found.dependencies.iter().filter_map(|it| Some(packages[it.1?])).collect(),
        contents: found.contents.clone(),
        watched: found.watched.clone(),
    }
}

/// What can change a diagnostic or a build, as a new empty folder cannot.
fn gist(info: &PackageInfo) -> impl PartialEq {
    (info.package, info.is_opened, &info.manifest, &info.problems, &info.left_out)
}
