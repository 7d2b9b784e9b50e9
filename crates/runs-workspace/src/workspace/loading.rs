//! Runs a scan from the roots, and updates the database and the index to match it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use runs_analysis::{
    Database, Dependency, File, MANIFESTATION_SOURCE, Package, bundled_packages, is_variant,
    prepare_file,
};
use tracing::{debug, debug_span};

use super::Workspace;
use crate::scan::{PackageIndex, ReusableFolders, Scan, ScannedPackage};
use crate::snapshot::{FilesByPath, Index};
use crate::variants::refuse_as_dependencies;
use crate::{PackageInfo, Snapshot, bundled, disk, scores};

impl Workspace {
    /// Reads the manifests again, but no source or data of a package that is here already.
    pub(super) fn rescan(&mut self) {
        let folders =
            self.packages().filter(|it| it.release.is_none() && it.contents.root().is_some());
        self.load(folders.map(|info| (info.folder.clone(), info.contents.clone())).collect());
    }

    /// Reads everything again.
    pub(super) fn load_all(&mut self) {
        self.releases.forget_changed();
        self.load(ReusableFolders::default());
    }

    fn load(&mut self, reusable: ReusableFolders) {
        let _span = debug_span!("load", reused_folders = reusable.len()).entered();
        let old = self.current.index.clone();
        let (packages, mut scanned): (Vec<_>, Vec<_>) = self.scan(reusable).into_iter().unzip();
        let files = self.load_sources(&scanned, &packages);
        for (scanned, &package) in scanned.iter().zip(&packages) {
            self.sync.set_folder(&mut self.current.db, package, &scanned.folder);
        }
        let scores = scores::library(&scanned, &self.bundled_root);
        if self.current.scores.packages() != scores.packages() {
            (self.current.scores, self.sync.changed) = (scores.into(), true);
        }
        let infos =
            packages.iter().copied().zip(self.link_dependencies(&mut scanned, &packages)).collect();
        let bundled_root = self.watches_bundled.then_some(&self.bundled_root);
        let read_only = self.releases.roots().chain(bundled_root).map(|it| disk::canonical(it));
        self.current.index = Arc::new(Index {
            packages: infos,
            files,
            damaged_bundled: bundled_root.map(|root| bundled::damage(root)).unwrap_or_default(),
            read_only_folders: read_only.flat_map(|it| disk::folders_from(&it)).collect(),
            ..Index::default()
        });
        self.sync.changed |= old.damaged_bundled != self.current.damaged_bundled()
            || !old
                .packages
                .values()
                .map(significant_fields)
                .eq(self.current.packages().map(significant_fields));

        Arc::make_mut(&mut self.current.data).retain(|package, _| packages.contains(package));
        for (scanned, &package) in scanned.iter().zip(&packages) {
            let is_stale =
                |name: &str| scanned.sources.is_some() || name.starts_with(MANIFESTATION_SOURCE);
            self.load_data(package, is_stale);
        }
        self.update_variants();
        self.load_named_assets();
        let Snapshot { db, index, .. } = &mut self.current;
        Arc::get_mut(index).expect("it is new").copies = self.variants.copies_of(db, &packages);
        debug!(packages = packages.len(), changed = self.sync.changed, "loaded");
        self.update_watches();
    }

    fn scan(&mut self, reusable: ReusableFolders) -> Vec<(Package, ScannedPackage)> {
        let Snapshot { db, index, .. } = &mut self.current;
        let bundled_root = disk::canonical(&self.bundled_root);
        let is_bundled = |path: &Path| disk::canonical(path).starts_with(&bundled_root);

        self.root_packages.clear();
        self.releases.start_scan();
        let mut scan = Scan::new(&self.roots, &self.overlays, &mut self.releases, reusable);
        let mut root_indices = Vec::new();
        for root in &self.roots {
            match index.file(&disk::canonical(root)).filter(|_| is_bundled(root)) {
                Some(file) => _ = self.root_packages.insert(root.clone(), file.package(db)),
                None => root_indices.push((root.clone(), scan.open(root))),
            }
        }
        self.overlays
            .paths()
            .filter(|path| !is_bundled(path))
            .for_each(|it| scan.open_for_overlay(it));
        let named =
            |(canonical, scanned): (PathBuf, _)| (self.sync.package(db, &canonical), scanned);
        let scanned: Vec<_> = scan.packages.into_iter().map(named).collect();
        self.root_packages.extend(
            root_indices.into_iter().map(|(root, package_index)| (root, scanned[package_index].0)),
        );
        scanned
    }

    fn load_sources(
        &mut self,
        scanned: &[ScannedPackage],
        packages: &[Package],
    ) -> IndexMap<Package, Arc<FilesByPath>> {
        let Snapshot { db, index: old, .. } = &mut self.current;
        let mut files: IndexMap<_, _> =
            bundled_packages(db).map(|it| (it, old.files[&it].clone())).collect();
        let mut edited = Vec::new();
        for (ScannedPackage { manifest, sources, .. }, &package) in scanned.iter().zip(packages) {
            self.sync.set_manifest(db, package, manifest.as_ref());
            let Some(sources) = sources else {
                files.insert(package, old.files[&package].clone());
                continue;
            };
            edited.extend(self.sync.set_sources(db, package, sources));
            files.insert(
                package,
                by_path(db, package, sources.iter().map(|it| it.canonical.clone())),
            );
        }
        for &gone in old.packages.keys().filter(|it| !files.contains_key(*it)) {
            self.sync.set_sources(db, gone, &[]);
        }
        self.parse_ahead(&edited);
        files
    }

    /// Sets each package's dependencies. A variant's are set by [`Workspace::update_variants`].
    fn link_dependencies(
        &mut self,
        scanned: &mut [ScannedPackage],
        packages: &[Package],
    ) -> Vec<PackageInfo> {
        let db = &mut self.current.db;
        let is_variant: Vec<_> = packages.iter().map(|&package| is_variant(db, package)).collect();
        scanned.iter_mut().for_each(|scanned| {
            refuse_as_dependencies(scanned, |package_index| is_variant[package_index])
        });
        let infos: Vec<_> = (0..scanned.len())
            .map(|package_index| info(package_index, scanned, packages))
            .collect();
        self.variants.originals.clear();
        for (package_index, &package) in packages.iter().enumerate() {
            let dependencies =
                scanned[package_index].dependencies.iter().map(|(prefix, package_index)| {
                    Dependency {
                        prefix: prefix.clone(),
                        package: package_index
                            .filter(|&it| !infos[it].lacks_prefix())
                            .map(|it| packages[it]),
                    }
                });
            match is_variant[package_index] {
                true => self.variants.originals.push((package, dependencies.collect())),
                false => self.sync.set_dependencies(db, package, dependencies.collect()),
            }
        }
        infos
    }

    pub(super) fn update_variants(&mut self) {
        for (variant, copies) in self.variants.update(&mut self.current.db) {
            self.sync.set_dependencies(&mut self.current.db, variant, copies);
        }
    }

    /// The first query about a whole package would parse its files one after another.
    fn parse_ahead(&mut self, files: &[File]) {
        if files.len() > 1 {
            self.for_files(files, |snapshot, file| prepare_file(snapshot.db(), file));
        }
        files.iter().for_each(|file| file.mark_durable(&mut self.current.db));
    }
}

/// An index of the bundled packages alone.
pub(super) fn bundled_index(db: &Database) -> Index {
    let files = |package: Package| {
        let canonical_paths =
            package.files(db).iter().map(|file| disk::canonical(&file.source(db).path));
        (package, by_path(db, package, canonical_paths))
    };
    Index { files: bundled_packages(db).map(files).collect(), ..Index::default() }
}

fn by_path(
    db: &Database,
    package: Package,
    canonical_paths: impl Iterator<Item = PathBuf>,
) -> Arc<FilesByPath> {
    let both =
        |(&file, canonical): (&File, _)| [(canonical, file), (file.source(db).path.clone(), file)];
    Arc::new(package.files(db).iter().zip(canonical_paths).flat_map(both).collect())
}

fn info(
    package_index: PackageIndex,
    scanned: &[ScannedPackage],
    packages: &[Package],
) -> PackageInfo {
    let scanned = &scanned[package_index];
    PackageInfo {
        package: packages[package_index],
        folder: scanned.folder.clone(),
        manifest: scanned.manifest.clone(),
        is_opened: scanned.is_opened,
        release: scanned.release.clone(),
        is_unusable_release: scanned.is_unusable_release,
        ignored_by: scanned.ignored_by.clone(),
        manifestations: scanned.manifestations.clone(),
        problems: scanned.problems.clone(),
        dependencies: scanned.dependencies.iter().filter_map(|it| Some(packages[it.1?])).collect(),
        contents: scanned.contents.clone(),
        watched: scanned.watched.clone(),
    }
}

/// The fields that can change a diagnostic or a build. A new empty folder, for one, cannot.
fn significant_fields(info: &PackageInfo) -> impl PartialEq {
    (info.package, info.is_opened, &info.manifest, &info.problems, &info.ignored_by)
}
