//! Queries about dependencies from the commons: which ones the manifests request, which are
//! missing, and which releases are loaded.

use std::path::Path;
use std::sync::Arc;

use runs_analysis::{Code, Diagnostic, Package};
use runs_release::{DependencyRequest, Release, RemoteDependencies};

use crate::build::BAD_MANIFEST;
use crate::{BuildError, CommonsSettings, PackageInfo, Snapshot};

impl Snapshot {
    /// What the manifests request. Fails if one has errors that fetching would not fix.
    pub fn remote_dependencies(&self, package: Package) -> Result<RemoteDependencies, BuildError> {
        let manifest_errors = |info: &&PackageInfo| {
            let is_in_manifest =
                |it: &Diagnostic| info.manifest.iter().any(|m| m.file == it.location.file);
            let errors = info.problems.iter().filter(|it| it.is_error() && is_in_manifest(it));
            Vec::from_iter(errors.filter(|it| it.code != Code::MissingDependency).cloned())
        };
        let diagnostics =
            Vec::from_iter(self.local_packages(package).iter().flat_map(manifest_errors));
        match diagnostics.is_empty() {
            true => Ok(self.remote_dependencies_lossy(package)),
            false => Err(BuildError { message: BAD_MANIFEST.into(), diagnostics }),
        }
    }

    /// What the manifests request, skipping the lines that have errors.
    pub fn remote_dependencies_lossy(&self, package: Package) -> RemoteDependencies {
        let mut dependencies = RemoteDependencies::default();
        for info in self.local_packages(package) {
            let Some(manifest) = &info.manifest else { continue };
            let CommonsSettings { relays, hints, manifestations, .. } = &manifest.commons;
            if info.package == package {
                (dependencies.folder, dependencies.own_relays) =
                    (info.folder.clone(), relays.clone());
            }
            dependencies.requests.extend(manifest.dependencies.iter().filter_map(|line| {
                let (dependent, key) =
                    (manifest.prefix.as_deref()?.into(), line.prefix.to_string());
                Some(DependencyRequest { dependent, key, requirement: line.requirement.clone()?.0 })
            }));
            let addresses =
                manifestations.iter().filter_map(|(name, it, _)| Some((name.clone(), it.clone()?)));
            dependencies.manifestations.extend(addresses);
            dependencies.relays.extend(relays.iter().chain(hints).cloned());
        }
        dependencies
    }

    /// The opened packages that lack something from the commons, themselves or through a path
    /// dependency. With `through`, only those that lack it through that package.
    pub fn packages_to_fetch(&self, through: Option<Package>) -> Vec<Package> {
        // A release that cannot be loaded is fetched by whoever depends on it.
        let through = through.filter(|&it| self.info(it).is_none_or(|it| !it.is_unusable_release));
        let lacks = |info: &&PackageInfo| {
            info.problems.iter().any(|problem| problem.code == Code::MissingDependency)
        };
        let is_selected = |package: &Package| {
            let mut lacking = self.with_dependencies(*package).into_iter().filter(lacks);
            lacking.any(|info| through.is_none_or(|it| it == *package || it == info.package))
        };
        let opened = self.packages().filter(|it| it.is_opened && !it.is_unusable_release);
        opened.map(|it| it.package).filter(is_selected).collect()
    }

    /// The release that a package was loaded from. Such a package cannot be edited.
    pub fn release_of(&self, package: Package) -> Option<&Arc<Release>> {
        Some(self.info(package)?.release.as_ref()?.release())
    }

    /// The releases among a package's transitive dependencies.
    pub fn releases_used_by(&self, package: Package) -> Vec<Arc<runs_release::VerifiedPackage>> {
        self.with_dependencies(package).iter().filter_map(|info| info.release.clone()).collect()
    }

    /// The release that a file is part of.
    pub fn release_at(&self, path: &Path) -> Option<&Arc<Release>> {
        self.release_of(self.package_at(path)?)
    }

    /// The package, and its path dependencies at any depth.
    fn local_packages(&self, package: Package) -> Vec<&PackageInfo> {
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
