//! An immutable snapshot of the server's state for a request to read, with conversion of locations
//! and edits to their LSP forms.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{Database, File, Location, Package};
use runs_text::SourceFile;
use runs_workspace::Snapshot;
use rustc_hash::FxHashMap;
use tower_lsp_server::jsonrpc::{Error, ErrorCode};
use tower_lsp_server::ls_types::{self as lsp, Uri};

use crate::client::ClientFeatures;
use crate::deferred_renames::{UnsharedFile, UnsharedFiles};
use crate::document::Document;
use crate::lines::Lines;
use crate::state::{Documents, is_same_file, path_of};

pub(crate) struct ServerSnapshot {
    pub(crate) workspace: Snapshot,
    pub(crate) client: Arc<ClientFeatures>,
    documents: Arc<Documents>,
    unshared: Arc<UnsharedFiles>,
    line_cache: RefCell<FxHashMap<PathBuf, Option<(Uri, Lines)>>>,
}

/// Runs queries, and turns their cancellation by an edit, or a panic, into an error response.
pub(crate) fn catch_panic_or_cancel<T>(
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    match std::panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(cause) if cause.is::<salsa::Cancelled>() => Err(Error::new(ErrorCode::ContentModified)),
        Err(cause) => {
            let message = cause
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(cause.downcast_ref::<&str>().copied());
            let message =
                format!("a bug in the RUNS language server: {}", message.unwrap_or("see its log"));
            Err(Error { message: message.into(), ..Error::internal_error() })
        }
    }
}

impl ServerSnapshot {
    pub(crate) fn new(
        workspace: Snapshot,
        documents: Arc<Documents>,
        unshared: Arc<UnsharedFiles>,
        client: Arc<ClientFeatures>,
    ) -> ServerSnapshot {
        ServerSnapshot { workspace, client, documents, unshared, line_cache: RefCell::default() }
    }

    pub(crate) fn db(&self) -> &Database {
        self.workspace.db()
    }

    /// The packages that the user works on, and their dependencies.
    pub(crate) fn packages(&self) -> Vec<Package> {
        self.workspace.packages().map(|info| info.package).collect()
    }

    /// The source that a URI names, and its lines.
    pub(crate) fn file(&self, uri: &Uri) -> Option<(File, Lines)> {
        let file = self.workspace.file(&path_of(uri))?;
        Some((file, self.uri_and_lines(file.source(self.db()))?.1))
    }

    pub(crate) fn position(
        &self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Option<(runs_ide::FilePosition, Lines)> {
        let (file, lines) = self.file(&at.text_document.uri)?;
        // A bundled file keeps its text, whatever an editor makes of it.
        let offset = file.source(self.db()).text.floor_char_boundary(lines.offset(at.position));
        Some((runs_ide::FilePosition { file, offset }, lines))
    }

    pub(crate) fn location(&self, location: &Location) -> Option<lsp::Location> {
        let (uri, lines) = self.uri_and_lines(&location.file)?;
        Some(lsp::Location::new(uri, lines.range(&location.range)))
    }

    pub(crate) fn locations<'a>(
        &self,
        locations: impl IntoIterator<Item = &'a Location>,
    ) -> Vec<lsp::Location> {
        locations.into_iter().filter_map(|location| self.location(location)).collect()
    }

    pub(crate) fn edit<'a>(
        &self,
        edits: impl IntoIterator<Item = (&'a Location, &'a str)>,
    ) -> lsp::WorkspaceEdit {
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for (at, text) in
            edits.into_iter().filter_map(|(at, text)| Some((self.location(at)?, text)))
        {
            changes.entry(at.uri).or_default().push(lsp::TextEdit::new(at.range, text.to_owned()));
        }
        self.workspace_edit(changes.into_iter().collect())
    }

    /// With each document's version, where the client can then refuse an edit that comes too late.
    pub(crate) fn workspace_edit(
        &self,
        changes: Vec<(Uri, Vec<lsp::TextEdit>)>,
    ) -> lsp::WorkspaceEdit {
        if !self.client.has_versioned_edits {
            return lsp::WorkspaceEdit::new(changes.into_iter().collect());
        }
        let versioned = |(uri, edits): (Uri, Vec<_>)| lsp::TextDocumentEdit {
            edits: edits.into_iter().map(lsp::OneOf::Left).collect(),
            text_document: lsp::OptionalVersionedTextDocumentIdentifier {
                version: self.documents.get(&path_of(&uri)).map(|document| document.version),
                uri,
            },
        };
        let edits = lsp::DocumentChanges::Edits(changes.into_iter().map(versioned).collect());
        lsp::WorkspaceEdit { document_changes: Some(edits), ..Default::default() }
    }

    /// The open document of a file, under whatever spelling the editor opened it.
    pub(crate) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path).or_else(|| {
            let known = |path: &Path| (self.workspace.file(path), self.workspace.score(path));
            let own = known(path);
            let is_it = |other: &Path| match own {
                (None, None) => is_same_file(path, other),
                _ => known(other) == own,
            };
            self.documents.iter().find(|(other, _)| is_it(other)).map(|(_, found)| found)
        })
    }

    pub(crate) fn open_sources(&self) -> impl Iterator<Item = (&Document, File)> {
        self.documents.iter().filter_map(|(path, open)| Some((open, self.workspace.file(path)?)))
    }

    pub(crate) fn has_open_source(&self, package: Package) -> bool {
        self.open_sources().any(|(_, file)| file.package(self.db()) == package)
    }

    pub(crate) fn unshared(&self, path: &Path) -> Option<&UnsharedFile> {
        self.unshared.get(path)
    }

    /// How the editor names a file, and sees its lines.
    pub(crate) fn uri_and_lines(&self, file: &SourceFile) -> Option<(Uri, Lines)> {
        let compute = || match self.document(&file.path) {
            Some(document) => Some((document.uri.clone(), document.lines.clone())),
            None => Some((
                Uri::from_file_path(&file.path)?,
                Lines::of_file(file.text.clone(), self.client.encoding),
            )),
        };
        self.line_cache.borrow_mut().entry(file.path.clone()).or_insert_with(compute).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_answer() {
        let error = catch_panic_or_cancel::<()>(|| panic!("index {} is wrong", 3)).unwrap_err();
        assert_eq!(error.code, ErrorCode::InternalError);
        assert_eq!(error.message, "a bug in the RUNS language server: index 3 is wrong");
    }

    #[test]
    fn an_edit_cancels_work_on_the_old_text() {
        let mut db = Database::default();
        let file = db.add_lone_file("a.runs", "const A = 1\n");
        let reader = db.clone();
        let endless = move || loop {
            runs_analysis::file_diagnostics(&reader, file);
        };
        let worker = std::thread::spawn(|| catch_panic_or_cancel::<()>(endless));
        file.set_text(&mut db, "const A = 2\n");
        assert_eq!(worker.join().unwrap().unwrap_err().code, ErrorCode::ContentModified);
    }
}
