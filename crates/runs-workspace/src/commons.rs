//! What a package needs from the commons, and what it has from there.

use std::path::Path;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Package};
use runs_release::{Ask, Needs, Release};

use crate::build::BAD_MANIFEST;
use crate::{BuildError, CommonsSettings, PackageInfo, Snapshot};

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
        // A release that cannot be loaded is fetched by whoever depends on it.
        let through = through.filter(|&it| self.info(it).is_none_or(|it| !it.is_unusable_release));
        let lacks = |info: &&PackageInfo| {
            info.problems.iter().any(|problem| problem.code == Code::MissingDependency)
        };
        let is_meant = |package: &Package| {
            let mut lacking = self.with_dependencies(*package).into_iter().filter(lacks);
            lacking.any(|info| through.is_none_or(|it| it == *package || it == info.package))
        };
        let opened = self.packages().filter(|it| it.is_opened && !it.is_unusable_release);
        opened.map(|it| it.package).filter(is_meant).collect()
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
