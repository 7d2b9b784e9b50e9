//! The MAPS files of the packages that were found.

use std::path::Path;

use runs_analysis::{Diagnostic, Package};
use runs_maps::{Document, DocumentId, Library, Shelf};

use crate::scan::{Found, Source};
use crate::{Snapshot, disk};

impl Snapshot {
    /// Its shelves are in the order of [`Snapshot::packages`].
    pub fn scores(&self) -> &Library {
        &self.scores
    }

    /// The Score, Pattern or Content Instance at a path, in any spelling.
    pub fn score(&self, path: &Path) -> Option<DocumentId> {
        runs_maps::is_score(path).then(|| self.scores.find(&disk::identity(path)))?
    }

    pub fn scores_of(&self, package: Package) -> impl Iterator<Item = DocumentId> {
        let shelf = self.index.packages.get_index_of(&package);
        shelf.into_iter().flat_map(|shelf| self.scores.documents(shelf))
    }

    /// What may have kept a package's dependencies or Patterns from being read.
    pub fn loading_errors(&self, package: Package) -> Vec<Diagnostic> {
        let problems = self.info(package).into_iter().flat_map(|info| &info.problems);
        problems.filter(|problem| problem.is_error()).cloned().collect()
    }

    pub(crate) fn score_diagnostics(&self, package: Package) -> Vec<Diagnostic> {
        self.scores_of(package).flat_map(|score| self.scores.diagnostics(score)).collect()
    }
}

pub(crate) fn library(found: &[Found], bundled_root: &Path) -> Library {
    let document = |Source { identity, file }: &Source| {
        let file = runs_ir::SourceFile { path: file.path.clone(), text: file.text.clone() };
        Document::new(file, identity.clone())
    };
    let shelf = |found: &Found| {
        let neighbours = found.neighbours.iter().map(document).map(Document::into_neighbour);
        Shelf {
            prefix: found.manifest.as_ref().and_then(|manifest| manifest.prefix.clone()),
            is_opened: found.is_opened,
            documents: found.scores.iter().map(document).chain(neighbours).collect(),
            dependencies: found.dependencies.clone(),
        }
    };
    Library::new(found.iter().map(shelf).collect(), bundled_root)
}
