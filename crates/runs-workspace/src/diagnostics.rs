//! Collects diagnostics: all of an opened package's, and only the errors of a dependency.

use runs_analysis::{
    Code, CompileError, Diagnostic, File, GameSettings, Package, compile_game, compile_view,
    file_diagnostics, replacement_diagnostics, tick_of,
};
use rustc_hash::FxHashSet;

use crate::{Manifest, PackageInfo, Snapshot};

impl Snapshot {
    /// All diagnostics, computed in parallel and sorted by path and offset.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = self.for_files(&self.files(), Snapshot::file_diagnostics).concat();
        all.extend(self.packages().flat_map(|info| self.package_diagnostics(info.package)));
        sort(&mut all);
        all
    }

    /// The errors that are left once the game has been built, sorted. Each reload asks for them, so
    /// this does not build the game again, nor wake other threads for results that are cached.
    pub fn errors_beside_game(&self) -> Vec<Diagnostic> {
        let of_files = self.files().into_iter().flat_map(|file| self.file_diagnostics(file));
        let of_packages = self.packages().flat_map(|info| self.diagnostics_without_entries(info));
        let mut errors = of_files.chain(of_packages).filter(Diagnostic::is_error).collect();
        sort(&mut errors);
        errors
    }

    /// The diagnostics of the source or Score at a path, if there is one.
    pub fn diagnostics_at(&self, path: &std::path::Path) -> Option<Vec<Diagnostic>> {
        let Some(score) = self.score(path) else {
            let file = self.file(path)?;
            let mut found = self.file_diagnostics(file);
            found.retain(|it| it.location.file.path == file.source(&self.db).path);
            return Some(found);
        };
        let mut found = self.scores.diagnostics(score);
        found.retain(|it| it.location.file.path == self.scores.file(score).path);
        if let Some(package) = self.package_at(path) {
            found.iter_mut().for_each(|it| self.add_ignore_note(package, it));
        }
        Some(found)
    }

    /// The diagnostics of one source and of its data, and the errors that a variant causes in it.
    pub fn file_diagnostics(&self, file: File) -> Vec<Diagnostic> {
        let Some(info) = self.info(file.package(&self.db)) else { return Vec::new() };
        // With no prefix and no dependencies, one mistake in the manifest would show at every name.
        let is_meaningful = |found: &Diagnostic| !info.lacks_prefix() || found.code == Code::Syntax;
        let found = file_diagnostics(&self.db, file).iter();
        let mut found: Vec<_> =
            found.filter(|found| info.shows(found) && is_meaningful(found)).cloned().collect();
        let own: FxHashSet<_> =
            found.iter().map(|it| (it.code, it.location.range.clone())).collect();
        let is_new = |it: &&Diagnostic| !own.contains(&(it.code, it.location.range.clone()));
        let copies = self.index.copies.get(&file).into_iter().flatten();
        let varied = copies.flat_map(|&copy| file_diagnostics(&self.db, copy));
        found.extend(varied.filter(|it| it.is_error()).filter(is_new).cloned());
        found.iter_mut().for_each(|it| self.add_ignore_note(info.package, it));
        found
    }

    /// The diagnostics that belong to no one source: those of the manifest and of Scores,
    /// unreadable files, and an unusable entry point in `[game]`. The last takes a build to find,
    /// and may be located in a source.
    pub fn package_diagnostics(&self, package: Package) -> Vec<Diagnostic> {
        let Some(info) = self.info(package) else { return Vec::new() };
        let of_entries =
            info.checked_manifest().map(|it| self.entry_point_diagnostics(package, it));
        let mut of_entries = of_entries.unwrap_or_default();
        of_entries.iter_mut().for_each(|it| self.add_ignore_note(package, it));
        [self.diagnostics_without_entries(info), of_entries].concat()
    }

    fn diagnostics_without_entries(&self, info: &PackageInfo) -> Vec<Diagnostic> {
        let mut found: Vec<_> = info.problems.iter().filter(|it| info.shows(it)).cloned().collect();
        found.extend(self.score_diagnostics(info.package));
        if let Some(manifest) = info.checked_manifest() {
            found.extend(self.replacement_diagnostics(info));
            found.extend(manifest.input_problems.iter().cloned());
            let of_assets = self.assets(info.package).err();
            found.extend(of_assets.into_iter().flat_map(|it| it.diagnostics));
        }
        found.iter_mut().for_each(|it| self.add_ignore_note(info.package, it));
        found
    }

    pub(crate) fn replacement_diagnostics(&self, info: &PackageInfo) -> Vec<Diagnostic> {
        let places = info.manifest.as_ref().map_or(&[][..], |it| &it.variant.places);
        replacement_diagnostics(&self.db, info.package, places)
    }

    fn entry_point_diagnostics(&self, package: Package, manifest: &Manifest) -> Vec<Diagnostic> {
        let GameSettings { tick, init, reload, view, .. } = &manifest.game;
        let names: Vec<_> = [tick, init, reload, view].into_iter().flatten().collect();
        let lookups = names.iter().map(|name| tick_of(&self.db, package, Some(name)));
        let mut errors: Vec<_> = lookups.filter_map(Result::err).collect();
        let mut unbound = Vec::new();
        if errors.is_empty() && !(names.is_empty() && manifest.input.is_empty()) {
            let game = compile_game(&self.db, package, &manifest.game);
            unbound.extend(game.iter().flat_map(|game| manifest.bind_input(game).1));
            let view = manifest.game.view.as_deref();
            let view = game.and_then(|game| {
                view.map(|view| compile_view(&self.db, package, &game.tick, view)).transpose()
            });
            errors.extend(view.err());
        }
        let is_unreported = |error: &Diagnostic| {
            let is_same =
                |it: &Diagnostic| (it.code, &it.location) == (error.code, &error.location);
            let file = self.file(&error.location.file.path);
            !file.is_some_and(|file| self.file_diagnostics(file).iter().any(is_same))
        };
        let diagnostics = errors.into_iter().flat_map(|error| match error {
            CompileError::Source(errors) => errors.into_iter().filter(is_unreported).collect(),
            CompileError::BadEntry { name: Some(name), .. } if self.is_unloaded(package, &name) => {
                Vec::new()
            }
            CompileError::BadEntry { name, reason } => {
                Vec::from_iter(manifest.entry_point_error(name.as_deref(), &reason))
            }
        });
        diagnostics.chain(unbound).collect()
    }

    /// Whether a name is under a dependency that could not be loaded, which has been reported.
    fn is_unloaded(&self, package: Package, name: &str) -> bool {
        let prefix = name.split_once(':').map(|(prefix, _)| prefix);
        let mut dependencies = package.dependencies(&self.db).iter();
        dependencies.any(|it| it.package.is_none() && Some(&*it.prefix) == prefix)
    }
}

impl Manifest {
    /// A diagnostic at the key of `[game]` that has this name. With no name, no tick was found,
    /// which is the manifest's mistake only if it has an `init` or a `reload` to wire to one.
    pub(crate) fn entry_point_error(&self, name: Option<&str>, reason: &str) -> Option<Diagnostic> {
        let at = match name {
            Some(_) if name == self.game.tick.as_deref() => &self.tick_at,
            Some(_) if name == self.game.view.as_deref() => &self.view_at,
            Some(_) if name == self.game.init.as_deref() => &self.init_at,
            Some(_) if name == self.game.reload.as_deref() => &self.reload_at,
            Some(_) => return None,
            None if self.game.init.is_none() && self.game.reload.is_some() => &self.reload_at,
            None => &self.init_at,
        };
        Some(Diagnostic::new(Code::BadManifest, at.clone()?, reason))
    }
}

impl PackageInfo {
    /// Its manifest, if what that names is worth checking.
    fn checked_manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref().filter(|_| self.is_opened && !self.lacks_prefix())
    }

    fn shows(&self, diagnostic: &Diagnostic) -> bool {
        self.is_opened || diagnostic.is_error()
    }
}

pub(crate) fn sort(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_by(|Diagnostic { location: a, .. }, Diagnostic { location: b, .. }| {
        (&a.file.path, a.range.start).cmp(&(&b.file.path, b.range.start))
    });
    remove_repeats(diagnostics);
}

/// Several `source:` lines may meet one mistake in a data file, which is then shown once.
pub fn remove_repeats(diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = FxHashSet::default();
    diagnostics.retain(|Diagnostic { code, message, location: at, notes, .. }| {
        seen.insert((*code, message.clone(), notes.clone(), at.file.path.clone(), at.range.clone()))
    });
}
