//! Selects the files that a release carries. None may be ignored by git or be outside the package.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{MANIFESTATION_SOURCE, normalized_path};
use runs_release::FileError;

use crate::ignores::{Ignored, Rules, Unreadable};
use crate::listing::Listing;
use crate::{MANIFEST_NAME, PackageInfo, Snapshot, disk, is_test};

#[derive(Debug, thiserror::Error)]
pub enum PublishError {
    #[error(
        "the release needs a file that git ignores: {0}\n  if it may be public, stop ignoring it"
    )]
    Ignored(Ignored),
    #[error(
        "git ignores this package: {0}\n  if it may be public, stop ignoring it, or give it a \
         repository of its own with `git init`"
    )]
    IgnoredPackage(Ignored),
    #[error("there is no telling what git ignores: {0}")]
    Unreadable(String),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Snapshot {
    /// What a release of the package would carry, by path: its sources, the files that they reach,
    /// its Scores and tests, and a README or licence beside the manifest.
    pub fn files_to_publish(
        &self,
        info: &PackageInfo,
    ) -> Result<BTreeMap<String, Arc<[u8]>>, PublishError> {
        let filter = PublishFilter::of(&info.folder)?;
        filter.check(&info.folder.join(MANIFEST_NAME)).map_err(|error| match error {
            PublishError::Ignored(manifest) => PublishError::IgnoredPackage(manifest),
            other => other,
        })?;
        let mut files = BTreeMap::new();
        let sources = info.package.files(&self.db).iter().map(|file| file.source(&self.db));
        let scores = self.scores_of(info.package).map(|score| self.scores.file(score));
        for file in sources.chain(scores) {
            filter.check(&file.path)?;
            files.insert(name_in(&info.folder, &file.path)?, file.text.clone().into());
        }

        // A file that cannot be read is an error unless nothing needs it, as a map's unused tileset.
        let data = info.package.data(&self.db).iter();
        let data = data.filter(|(path, it)| it.is_ok() && !path.starts_with(MANIFESTATION_SOURCE));
        let data = data.filter_map(|(path, _)| normalized_path(path));
        let mut others = Vec::from_iter(data.map(|path| info.folder.join(path)));
        others.iter().try_for_each(|path| filter.check(path))?;
        let is_published =
            |path: &PathBuf| path.strip_prefix(&info.folder).is_ok_and(is_test_or_document);
        for path in Listing::of(&info.folder).others.into_iter().filter(is_published) {
            match filter.check(&path) {
                Ok(()) => others.push(path),
                Err(PublishError::Ignored(_)) => {}
                Err(error) => return Err(error),
            }
        }
        for path in others {
            let bytes = disk::read_bytes(&path).map_err(FileError::at("publish", &path))?;
            files.insert(name_in(&info.folder, &path)?, bytes.into());
        }
        Ok(files)
    }
}

/// Rejects the files of a package that must stay private.
struct PublishFilter<'a> {
    folder: &'a Path,
    real: PathBuf,
    rules: Rules,
}

impl PublishFilter<'_> {
    fn of(folder: &Path) -> Result<PublishFilter<'_>, PublishError> {
        let real = disk::canonical(folder);
        Ok(PublishFilter { folder, rules: Rules::git_only(&real)?, real })
    }

    /// A link could make public what its author never meant to, so both of its ends are checked.
    fn check(&self, path: &Path) -> Result<(), PublishError> {
        let target = path.canonicalize().map_err(FileError::at("publish", path))?;
        if !target.starts_with(&self.real) {
            return Err(FileError::at("publish", path)("it is a link out of the package").into());
        }
        let written = self.real.join(path.strip_prefix(self.folder).unwrap_or(path));
        let other_end = (target != written).then_some(target);
        for path in [written].into_iter().chain(other_end) {
            if let Some(rule) = self.rules.rule_ignoring_descendant(&self.real, &path)? {
                let package = self.real.clone();
                return Err(PublishError::Ignored(Ignored { path, rule, package }));
            }
        }
        Ok(())
    }
}

impl From<Unreadable> for PublishError {
    fn from(problem: Unreadable) -> PublishError {
        PublishError::Unreadable(problem.message)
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

/// Whether a file is a test, or a README or licence beside the manifest.
fn is_test_or_document(path: &Path) -> bool {
    let upper = path.to_string_lossy().to_uppercase();
    let stem = upper.strip_suffix(".MD").or(upper.strip_suffix(".TXT")).unwrap_or(&upper);
    let is_document =
        matches!(stem.split('-').next(), Some("README" | "LICENSE" | "LICENCE" | "COPYING"));
    is_test(path) || is_document && !stem.contains(['.', '/', '\\'])
}
