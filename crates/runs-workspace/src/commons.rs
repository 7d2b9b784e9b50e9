//! What a package needs from the commons, and what it would give to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, MANIFESTATION_SOURCE, Package};
use runs_release::{Ask, FileError, Needs, Release};

use crate::build::BAD_MANIFEST;
use crate::listing::Listing;
use crate::{BuildError, CommonsSettings, PackageInfo, Snapshot, data, disk};

impl Snapshot {
    /// It fails if a manifest has errors that fetching would not mend.
    pub fn needs(&self, package: Package) -> Result<Needs, BuildError> {
        let lasting = |info: &&PackageInfo| {
            let is_in_manifest =
                |it: &Diagnostic| info.manifest.iter().any(|m| m.file == it.location.file);
            let errors = info.problems.iter().filter(|it| it.is_error() && is_in_manifest(it));
            Vec::from_iter(errors.filter(|it| it.code != Code::MissingDependency).cloned())
        };
        let diagnostics = Vec::from_iter(self.editable_for(package).iter().flat_map(lasting));
        match diagnostics.is_empty() {
            true => Ok(self.legible_needs(package)),
            false => Err(BuildError { message: BAD_MANIFEST.into(), diagnostics }),
        }
    }

    /// What the manifests ask for, leaving out their lines that have mistakes.
    pub fn legible_needs(&self, package: Package) -> Needs {
        let mut needs = Needs::default();
        for info in self.editable_for(package) {
            let Some(manifest) = &info.manifest else { continue };
            let CommonsSettings { relays, hints, manifestations, .. } = &manifest.commons;
            if info.package == package {
                (needs.folder, needs.own_relays) = (info.folder.clone(), relays.clone());
            }
            needs.asks.extend(manifest.dependencies.iter().filter_map(|line| {
                let (by, key) = (manifest.prefix.as_deref()?.into(), line.prefix.to_string());
                Some(Ask { by, key, want: line.want.clone()?.0 })
            }));
            let addresses =
                manifestations.iter().filter_map(|(name, it, _)| Some((name.clone(), it.clone()?)));
            needs.manifestations.extend(addresses);
            needs.relays.extend(relays.iter().chain(hints).cloned());
        }
        needs
    }

    /// The opened packages that lack something from the commons, themselves or through a path
    /// dependency. With `through`, only those that lack it through that package.
    pub fn unfetched(&self, through: Option<Package>) -> Vec<Package> {
        let lacks = |info: &&PackageInfo| {
            info.problems.iter().any(|problem| problem.code == Code::MissingDependency)
        };
        let is_meant = |package: &Package| {
            let mut lacking = self.with_dependencies(*package).into_iter().filter(lacks);
            lacking.any(|info| through.is_none_or(|it| it == *package || it == info.package))
        };
        self.packages().filter(|it| it.is_opened).map(|it| it.package).filter(is_meant).collect()
    }

    /// The release that a package was loaded from. Such a package cannot be edited.
    pub fn release_of(&self, package: Package) -> Option<&Arc<Release>> {
        Some(self.info(package)?.release.as_ref()?.release())
    }

    /// At any depth.
    pub fn releases_used_by(&self, package: Package) -> Vec<Arc<runs_release::Package>> {
        self.with_dependencies(package).iter().filter_map(|info| info.release.clone()).collect()
    }

    /// The release that a file is part of.
    pub fn release_at(&self, path: &Path) -> Option<&Arc<Release>> {
        self.release_of(self.package_at(path)?)
    }

    /// What a release of the package would carry, by path: its sources, the data that they name,
    /// its Scores and tests, and a README or licence beside the manifest.
    pub fn files_to_publish(
        &self,
        info: &PackageInfo,
    ) -> Result<BTreeMap<String, Arc<str>>, FileError> {
        let sources = info.package.files(&self.db).iter().map(|file| file.source(&self.db));
        let data =
            info.package.data(&self.db).keys().filter(|it| !it.starts_with(MANIFESTATION_SOURCE));
        let mut files = BTreeMap::new();
        for source in sources {
            files.insert(name_in(&info.folder, &source.path)?, source.text.clone());
        }
        let mut others = Vec::from_iter(data.map(|written| info.folder.join(data::plain(written))));
        let is_kept =
            |path: &PathBuf| name_in(&info.folder, path).is_ok_and(|it| is_companion(&it));
        let listing = Listing::of(&info.folder);
        others.extend(listing.others.into_iter().filter(is_kept).chain(listing.scores));
        for path in others {
            let text = disk::read_text(&path).map_err(FileError::at("publish", &path))?;
            files.insert(name_in(&info.folder, &path)?, text.into());
        }
        // A link could make public what its author never thought of as part of the package.
        let root = disk::identity(&info.folder);
        let leads_out = |path: &PathBuf| disk::confine(&root, &disk::identity(path)).is_err();
        match files.keys().map(|name| info.folder.join(name)).find(leads_out) {
            Some(path) => Err(FileError::at("publish", &path)("it is a link out of the package")),
            None => Ok(files),
        }
    }

    /// The package, and its path dependencies at any depth.
    fn editable_for(&self, package: Package) -> Vec<&PackageInfo> {
        self.with_dependencies(package).into_iter().filter(|info| info.release.is_none()).collect()
    }
}

impl PackageInfo {
    /// Where each of its dependencies on a folder is written.
    pub fn path_dependencies(&self) -> impl Iterator<Item = &runs_analysis::Location> {
        let lines = self.manifest.iter().flat_map(|manifest| &manifest.dependencies);
        lines.filter_map(|line| Some(&line.path.as_ref()?.1))
    }
}

/// A path below a folder, with `/` between its parts.
fn name_in(folder: &Path, path: &Path) -> Result<String, FileError> {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_str());
    let parts: Option<Vec<_>> = parts.collect();
    parts
        .map(|it| it.join("/"))
        .ok_or_else(|| FileError::at("publish", path)("its name is not Unicode"))
}

fn is_companion(name: &str) -> bool {
    let upper = name.to_uppercase();
    let stem = upper.strip_suffix(".MD").or(upper.strip_suffix(".TXT")).unwrap_or(&upper);
    match name.split_once('/') {
        Some((folder, rest)) => folder == "tests" && rest.ends_with(".json") && !rest.contains('/'),
        None => {
            matches!(stem.split('-').next(), Some("README" | "LICENSE" | "LICENCE" | "COPYING"))
                && !stem.contains('.')
        }
    }
}
