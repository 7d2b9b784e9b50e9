//! Loading dependencies from the commons, as the lock pins them. Only the disk is read.

use std::path::Path;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Location};
use runs_ir::SourceFile;
use runs_release::{
    Event, EventId, FileError, LOCK_NAME, LoadError, Lock, Store, Stored, Want, aems,
};
use rustc_hash::FxHashMap;

use super::{Contents, Found, Scan, Slot, Source};
use crate::disk::{self, MANIFEST_NAME};
use crate::manifest::Manifest;

/// What decides the releases for one package and all that it depends on.
pub(super) struct Build {
    store: Store,
    /// `None` if the package is itself a release, which has what its author built it with.
    lock: Option<Lock>,
    loaded: FxHashMap<EventId, Result<Slot, String>>,
}

impl Scan<'_> {
    /// Whatever is wrong with it, at any depth, is one diagnostic at its line.
    pub(super) fn published_dependency(
        &mut self,
        user: Slot,
        key: &str,
        want: &Want,
        at: Location,
    ) -> Option<Slot> {
        let mut build = self.take_build(user, &at)?;
        let loaded = self.wanted(&mut build, want, None);
        self.build = Some(build);
        loaded.map_err(|why| self.packages[user].problems.push(missing(at, key, &why))).ok()
    }

    /// Reads the package's `[aems]` from the lock.
    pub(super) fn pin_manifestations(&mut self, slot: Slot) {
        let manifest = self.packages[slot].manifest.iter();
        let lines = Vec::from_iter(manifest.flat_map(|it| it.commons.manifestations.clone()));
        for (name, address, at) in lines {
            let mut pinned = None;
            if let Some(address) = address
                && let Some(build) = self.take_build(slot, &at)
            {
                pinned =
                    build.lock.as_ref().and_then(|it| it.manifestations.get(&address)).map(as_json);
                if pinned.is_none() {
                    self.packages[slot].problems.push(missing(at, &name, "has not been fetched"));
                }
                self.build = Some(build);
            }
            self.packages[slot].manifestations.insert(name, pinned);
        }
    }

    /// If a folder is one that a release was unpacked in, loads it as that release. If that fails,
    /// it is a package with no sources, and with the reason as an error in `opened`.
    pub(super) fn unpacked_release(&mut self, folder: &Path, opened: &Path) -> Option<Slot> {
        let (id, store) = Store::around(&self.shelf.home, folder)?;
        let mut build = Build { store, lock: None, loaded: FxHashMap::default() };
        let why = match self.release(&mut build, id) {
            Ok(slot) => return Some(slot),
            Err(why) => why,
        };
        let real = disk::identity(folder);
        let entry = self.packages.entry(real.clone());
        let slot = entry.index();
        let found = entry.or_insert_with(|| Found {
            folder: folder.into(),
            is_unusable_release: true,
            sources: Some(Vec::new()),
            contents: Contents { folders: vec![real], ..Contents::default() }.into(),
            ..Found::default()
        });
        let file = if opened.is_dir() { folder.join(MANIFEST_NAME) } else { opened.into() };
        let problem = missing(disk::start_of(&file), &folder.file_name()?.to_string_lossy(), &why);
        if found.is_unusable_release && !found.problems.contains(&problem) {
            found.problems.push(problem);
        }
        Some(slot)
    }

    /// The lock is that of the outermost package being loaded. It is read when first needed.
    fn take_build(&mut self, user: Slot, at: &Location) -> Option<Build> {
        self.build.take().or_else(|| {
            let root = &mut self.packages[self.chain[0]];
            let (real, path) = (disk::identity(&root.folder), root.folder.join(LOCK_NAME));
            let inside = disk::confine(&real, &real.join(LOCK_NAME));
            let inside = inside.map_err(FileError::at("read", &path));
            root.watched.push(path);
            let store = Store::new(&self.shelf.home, Some(&root.folder));
            let lock = inside.and_then(|()| Lock::read(&root.folder)).map_err(|error| {
                let mut problem =
                    Diagnostic::new(Code::UnreadableFile, at.clone(), error.to_string());
                problem.help = Some("restore the file, or remove it and run `runs fetch`".into());
                self.packages[user].problems.push(problem);
            });
            Some(Build { store, lock: Some(lock.ok()?), loaded: FxHashMap::default() })
        })
    }

    fn wanted(
        &mut self,
        build: &mut Build,
        want: &Want,
        built_with: Option<EventId>,
    ) -> Result<Slot, String> {
        let pin = build.lock.as_ref().map(|lock| lock.find(want).cloned());
        let id = pin.as_ref().map_or(built_with, |pin| pin.as_ref().map(|pin| pin.id));
        let slot = self.release(build, id.ok_or(LoadError::Missing.to_string())?)?;
        let real = self.packages[slot].release.as_ref().map(|package| package.release().pin());
        match pin {
            Some(pin) if pin.as_ref() != real => {
                Err(format!("is not what {LOCK_NAME} says that it is"))
            }
            _ => Ok(slot),
        }
    }

    fn release(&mut self, build: &mut Build, id: EventId) -> Result<Slot, String> {
        if !build.loaded.contains_key(&id) {
            build.loaded.insert(id, Err("depends on itself".into()));
            let loaded = self.load_release(build, id);
            build.loaded.insert(id, loaded);
        }
        build.loaded[&id].clone()
    }

    fn load_release(&mut self, build: &mut Build, id: EventId) -> Result<Slot, String> {
        let Stored { package, folder } =
            self.shelf.load(&build.store, id).map_err(|it| it.to_string())?;
        let release = package.release();
        let mut dependencies = Vec::new();
        for (key, want, built_with) in release.contents().wants() {
            let loaded = self.wanted(build, &want, Some(built_with));
            let slot = loaded.map_err(|why| format!("needs `{key}`, which {why}"))?;
            dependencies.push((key.into(), Some(slot)));
        }
        // Two locks may give one release different dependencies, and then it is two packages.
        let is_same =
            |found: &Found| found.release.as_ref().is_some_and(|it| it.release().pin().id == id);
        let twins =
            Vec::from_iter((0..self.packages.len()).filter(|&it| is_same(&self.packages[it])));
        if let Some(&slot) =
            twins.iter().find(|&&it| self.packages[it].dependencies == dependencies)
        {
            return Ok(slot);
        }

        let (real, folder) = (disk::identity(&folder), self.respell(folder));
        let file = |path: &str, text: Arc<str>| SourceFile { path: folder.join(path), text };
        let manifest = file(MANIFEST_NAME, release.manifest().to_string().into());
        let (manifest, problems) = Manifest::parse(manifest.into());
        let those = |is_of_kind: fn(&Path) -> bool| {
            package.files().iter().filter(move |(path, _)| is_of_kind(path.as_ref()))
        };
        let source = |(path, text): (&String, &Arc<str>)| Source {
            identity: real.join(path),
            file: file(path, text.clone()),
        };
        let pinned = release.contents().aems.iter();
        let paths = package.files().keys().map(String::as_str).chain([MANIFEST_NAME]);
        let members = paths.map(|path| real.join(path)).collect();
        let found = Found {
            manifest: Some(manifest),
            sources: Some(those(disk::is_source).map(source).collect()),
            scores: those(runs_maps::is_score).map(source).collect(),
            contents: Contents { folders: vec![real.clone()], members, ..Contents::default() }
                .into(),
            dependencies,
            problems,
            manifestations: pinned.map(|(name, it)| (name.clone(), Some(as_json(it)))).collect(),
            release: Some(package.clone()),
            folder,
            ..Found::default()
        };
        let key = if twins.is_empty() { real } else { real.join(format!("#{}", twins.len())) };
        let (slot, _) = self.packages.insert_full(key, found);
        self.inherit(slot);
        Ok(slot)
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
