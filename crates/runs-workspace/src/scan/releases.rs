//! Loads dependencies from the commons as the lock pins them, from the cache or `vendor/`. This
//! never uses the network.

use std::path::Path;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Location};
use runs_release::{
    Event, EventId, FileError, LOCK_NAME, LoadError, Lock, ReleaseRequirement, Store,
    StoredPackage, aems,
};
use runs_text::SourceFile;
use rustc_hash::FxHashMap;

use super::{FolderContents, PackageIndex, Scan, ScannedFile, ScannedPackage};
use crate::disk::{self, MANIFEST_NAME};
use crate::manifest::Manifest;

/// The lock and the store that one package and all its dependencies are resolved with.
pub(super) struct Resolution {
    store: Store,
    /// `None` if the package is itself a release, which uses the releases that its author built
    /// with.
    lock: Option<Lock>,
    loaded: FxHashMap<EventId, Result<PackageIndex, String>>,
}

impl Scan<'_> {
    /// Any failure, at any depth, becomes one diagnostic at the dependency's line.
    pub(super) fn published_dependency(
        &mut self,
        dependent: PackageIndex,
        key: &str,
        requirement: &ReleaseRequirement,
        at: Location,
    ) -> Option<PackageIndex> {
        let mut resolution = self.take_resolution(dependent, &at)?;
        let loaded = self.load_required(&mut resolution, requirement, None);
        self.resolution = Some(resolution);
        loaded.map_err(|why| self.packages[dependent].problems.push(missing(at, key, &why))).ok()
    }

    /// Reads the package's `[aems]` from the lock.
    pub(super) fn pin_manifestations(&mut self, index: PackageIndex) {
        let manifest = self.packages[index].manifest.iter();
        let lines = Vec::from_iter(manifest.flat_map(|it| it.commons.manifestations.clone()));
        for (name, address, at) in lines {
            let mut pinned = None;
            if let Some(address) = address
                && let Some(resolution) = self.take_resolution(index, &at)
            {
                pinned = resolution
                    .lock
                    .as_ref()
                    .and_then(|it| it.manifestations.get(&address))
                    .map(as_json);
                if pinned.is_none() {
                    self.packages[index].problems.push(missing(at, &name, "has not been fetched"));
                }
                self.resolution = Some(resolution);
            }
            self.packages[index].manifestations.insert(name, pinned);
        }
    }

    /// If a folder is one that a release was unpacked in, loads it as that release. If that fails,
    /// it is a package with no sources, and with the reason as an error in `opened`.
    pub(super) fn unpacked_release(
        &mut self,
        folder: &Path,
        opened: &Path,
    ) -> Option<PackageIndex> {
        let (id, store) = Store::containing(&self.releases.home, folder)?;
        let mut resolution = Resolution { store, lock: None, loaded: FxHashMap::default() };
        let why = match self.release(&mut resolution, id) {
            Ok(index) => return Some(index),
            Err(why) => why,
        };
        let real = disk::canonical(folder);
        let entry = self.packages.entry(real.clone());
        let index = entry.index();
        let scanned = entry.or_insert_with(|| ScannedPackage {
            folder: folder.into(),
            is_unusable_release: true,
            sources: Some(Vec::new()),
            contents: FolderContents { folders: vec![real], ..FolderContents::default() }.into(),
            ..ScannedPackage::default()
        });
        let file = if opened.is_dir() { folder.join(MANIFEST_NAME) } else { opened.into() };
        let problem =
            missing(disk::file_start(&file), &folder.file_name()?.to_string_lossy(), &why);
        if scanned.is_unusable_release && !scanned.problems.contains(&problem) {
            scanned.problems.push(problem);
        }
        Some(index)
    }

    /// The lock is that of the outermost package being loaded. It is read when first needed.
    fn take_resolution(&mut self, dependent: PackageIndex, at: &Location) -> Option<Resolution> {
        self.resolution.take().or_else(|| {
            let root = &mut self.packages[self.stack[0]];
            let (real, path) = (disk::canonical(&root.folder), root.folder.join(LOCK_NAME));
            let inside = disk::check_inside(&real, &real.join(LOCK_NAME));
            let inside = inside.map_err(FileError::at("read", &path));
            root.watched.push(path);
            let store = Store::new(&self.releases.home, Some(&root.folder));
            let lock = inside.and_then(|()| Lock::read(&root.folder)).map_err(|error| {
                let mut problem =
                    Diagnostic::new(Code::UnreadableFile, at.clone(), error.to_string());
                problem.help = Some("restore the file, or remove it and run `runs fetch`".into());
                self.packages[dependent].problems.push(problem);
            });
            Some(Resolution { store, lock: Some(lock.ok()?), loaded: FxHashMap::default() })
        })
    }

    fn load_required(
        &mut self,
        resolution: &mut Resolution,
        requirement: &ReleaseRequirement,
        built_with: Option<EventId>,
    ) -> Result<PackageIndex, String> {
        let pin = resolution.lock.as_ref().map(|lock| lock.find(requirement).cloned());
        let id = pin.as_ref().map_or(built_with, |pin| pin.as_ref().map(|pin| pin.id));
        let index = self.release(resolution, id.ok_or(LoadError::Missing.to_string())?)?;
        let real = self.packages[index].release.as_ref().map(|package| package.release().pin());
        match pin {
            Some(pin) if pin.as_ref() != real => {
                Err(format!("is not what {LOCK_NAME} says that it is"))
            }
            _ => Ok(index),
        }
    }

    fn release(
        &mut self,
        resolution: &mut Resolution,
        id: EventId,
    ) -> Result<PackageIndex, String> {
        if !resolution.loaded.contains_key(&id) {
            resolution.loaded.insert(id, Err("depends on itself".into()));
            let loaded = self.load_release(resolution, id);
            resolution.loaded.insert(id, loaded);
        }
        resolution.loaded[&id].clone()
    }

    fn load_release(
        &mut self,
        resolution: &mut Resolution,
        id: EventId,
    ) -> Result<PackageIndex, String> {
        let StoredPackage { package, folder } =
            self.releases.load(&resolution.store, id).map_err(|it| it.to_string())?;
        let release = package.release();
        let mut dependencies = Vec::new();
        for (key, requirement, built_with) in release.contents().dependency_requirements() {
            let loaded = self.load_required(resolution, &requirement, Some(built_with));
            let index = loaded.map_err(|why| format!("needs `{key}`, which {why}"))?;
            dependencies.push((key.into(), Some(index)));
        }
        // Two locks may give one release different dependencies, and then it is two packages.
        let is_same = |scanned: &ScannedPackage| {
            scanned.release.as_ref().is_some_and(|it| it.release().pin().id == id)
        };
        let instances =
            Vec::from_iter((0..self.packages.len()).filter(|&it| is_same(&self.packages[it])));
        if let Some(&index) =
            instances.iter().find(|&&it| self.packages[it].dependencies == dependencies)
        {
            return Ok(index);
        }

        let (real, folder) = (disk::canonical(&folder), self.prefer_root_spelling(folder));
        let file = |path: &str, text: Arc<str>| SourceFile { path: folder.join(path), text };
        let manifest = file(MANIFEST_NAME, release.manifest().to_string().into());
        let (manifest, mut problems) = Manifest::parse(manifest.into());
        let mut files_of_kind = |is_of_kind: fn(&Path) -> bool| {
            let files = package.files().iter().filter(|(path, _)| is_of_kind(path.as_ref()));
            Vec::from_iter(files.filter_map(|(path, bytes)| {
                let text = runs_release::text_of(bytes.to_vec());
                let text =
                    text.map_err(|it| problems.push(disk::unreadable(&folder.join(path), &it)));
                Some(ScannedFile {
                    canonical: real.join(path),
                    file: file(path, text.ok()?.into()),
                })
            }))
        };
        let (sources, scores) =
            (files_of_kind(disk::is_source), files_of_kind(runs_maps::is_score));
        let pinned = release.contents().aems.iter();
        let paths = package.files().keys().map(String::as_str).chain([MANIFEST_NAME]);
        let members = paths.map(|path| real.join(path)).collect();
        let scanned = ScannedPackage {
            manifest: Some(manifest),
            sources: Some(sources),
            scores,
            contents: FolderContents {
                folders: vec![real.clone()],
                members,
                ..FolderContents::default()
            }
            .into(),
            dependencies,
            problems,
            manifestations: pinned.map(|(name, it)| (name.clone(), Some(as_json(it)))).collect(),
            release: Some(package.clone()),
            folder,
            ..ScannedPackage::default()
        };
        let key =
            if instances.is_empty() { real } else { real.join(format!("#{}", instances.len())) };
        let (index, _) = self.packages.insert_full(key, scanned);
        self.inherit(index);
        Ok(index)
    }
}

fn missing(at: Location, name: &str, why: &str) -> Diagnostic {
    let problem = Diagnostic::new(Code::MissingDependency, at, format!("`{name}` {why}"));
    Diagnostic { help: Some("run `runs fetch`".into()), ..problem }
}

fn as_json(manifestation: &Event) -> Arc<str> {
    let properties = aems::properties(manifestation).expect("it was checked when it was read");
    serde_json::Value::from(properties).to_string().into()
}
