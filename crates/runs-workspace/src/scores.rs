//! Builds the MAPS library from the scanned packages, and looks up Scores in it.

use std::path::Path;

use runs_analysis::{Diagnostic, Package};
use runs_maps::{Document, DocumentId, Library, PackageDocuments};

use crate::scan::{ScannedFile, ScannedPackage};
use crate::{Snapshot, disk};

impl Snapshot {
    /// Its packages are in the order of [`Snapshot::packages`].
    pub fn scores(&self) -> &Library {
        &self.scores
    }

    /// The Score, Pattern or Content Instance at a path, which need not be canonical.
    pub fn score(&self, path: &Path) -> Option<DocumentId> {
        runs_maps::is_score(path).then(|| self.scores.find(&disk::canonical(path)))?
    }

    pub fn scores_of(&self, package: Package) -> impl Iterator<Item = DocumentId> {
        let position = self.index.packages.get_index_of(&package);
        position.into_iter().flat_map(|position| self.scores.documents(position))
    }

    /// The errors from loading a package: in its manifest, or in reading its files.
    pub fn loading_errors(&self, package: Package) -> Vec<Diagnostic> {
        let problems = self.info(package).into_iter().flat_map(|info| &info.problems);
        problems.filter(|problem| problem.is_error()).cloned().collect()
    }

    pub(crate) fn score_diagnostics(&self, package: Package) -> Vec<Diagnostic> {
        self.scores_of(package).flat_map(|score| self.scores.diagnostics(score)).collect()
    }
}

pub(crate) fn library(scanned: &[ScannedPackage], bundled_root: &Path) -> Library {
    let document = |ScannedFile { canonical, file }: &ScannedFile| {
        let file = runs_text::SourceFile { path: file.path.clone(), text: file.text.clone() };
        Document::new(file, canonical.clone())
    };
    let package = |scanned: &ScannedPackage| {
        let neighbours = scanned.neighbours.iter().map(document).map(Document::into_neighbour);
        PackageDocuments {
            prefix: scanned.manifest.as_ref().and_then(|manifest| manifest.prefix.clone()),
            is_opened: scanned.is_opened,
            documents: scanned.scores.iter().map(document).chain(neighbours).collect(),
            dependencies: scanned.dependencies.clone(),
        }
    };
    Library::new(scanned.iter().map(package).collect(), bundled_root)
}
