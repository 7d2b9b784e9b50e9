//! The world at one moment, and turning its places into the protocol's.

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_analysis::{Database, File, Location, Package};
use runs_ir::SourceFile;
use runs_workspace::Snapshot;
use rustc_hash::FxHashMap;
use tower_lsp_server::jsonrpc::{Error, ErrorCode};
use tower_lsp_server::ls_types::{self as lsp, Uri};

use crate::capabilities::ClientTraits;
use crate::lines::Lines;
use crate::world::{Document, Documents, path_of};

pub(crate) struct View {
    pub(crate) snapshot: Snapshot,
    pub(crate) client: ClientTraits,
    documents: Arc<Documents>,
    shown: RefCell<FxHashMap<PathBuf, Option<(Uri, Lines)>>>,
}

/// Runs queries. If an edit cancels them or they panic, that is the answer.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    match std::panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(cause) if cause.is::<salsa::Cancelled>() => Err(Error::new(ErrorCode::ContentModified)),
        Err(cause) => {
            let said = cause
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(cause.downcast_ref::<&str>().copied());
            let message =
                format!("a bug in the RUNS language server: {}", said.unwrap_or("see its log"));
            Err(Error { message: message.into(), ..Error::internal_error() })
        }
    }
}

impl View {
    pub(crate) fn new(snapshot: Snapshot, documents: Arc<Documents>, client: ClientTraits) -> View {
        View { snapshot, client, documents, shown: RefCell::default() }
    }

    pub(crate) fn db(&self) -> &Database {
        self.snapshot.db()
    }

    /// The packages that the user works on, and their dependencies.
    pub(crate) fn packages(&self) -> Vec<Package> {
        self.snapshot.packages().map(|info| info.package).collect()
    }

    /// The source that a URI names, and its lines.
    pub(crate) fn file(&self, uri: &Uri) -> Option<(File, Lines)> {
        let file = self.snapshot.file(&path_of(uri))?;
        Some((file, self.shown(file.source(self.db()))?.1))
    }

    pub(crate) fn position(
        &self,
        at: &lsp::TextDocumentPositionParams,
    ) -> Option<(runs_ide::Position, Lines)> {
        let (file, lines) = self.file(&at.text_document.uri)?;
        // A bundled file keeps its text, whatever an editor makes of it.
        let offset = file.source(self.db()).text.floor_char_boundary(lines.offset(at.position));
        Some((runs_ide::Position { file, offset }, lines))
    }

    pub(crate) fn location(&self, location: &Location) -> Option<lsp::Location> {
        let (uri, lines) = self.shown(&location.file)?;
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
        let mut changes = std::collections::HashMap::<_, Vec<_>>::new();
        for (at, text) in
            edits.into_iter().filter_map(|(at, text)| Some((self.location(at)?, text)))
        {
            changes.entry(at.uri).or_default().push(lsp::TextEdit::new(at.range, text.to_owned()));
        }
        lsp::WorkspaceEdit::new(changes)
    }

    /// The open document of a file, under whatever spelling the editor opened it.
    pub(crate) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path).or_else(|| {
            let known = |path: &Path| (self.snapshot.file(path), self.snapshot.score(path));
            let own = Some(known(path)).filter(|own| *own != (None, None))?;
            self.documents.iter().find(|(other, _)| known(other) == own).map(|(_, found)| found)
        })
    }

    /// How the editor names a file, and sees its lines.
    pub(crate) fn shown(&self, file: &SourceFile) -> Option<(Uri, Lines)> {
        let work_out = || match self.document(&file.path) {
            Some(document) => Some((document.uri.clone(), document.lines.clone())),
            None => Some((
                Uri::from_file_path(&file.path)?,
                Lines::of_file(&file.text, self.client.encoding),
            )),
        };
        self.shown.borrow_mut().entry(file.path.clone()).or_insert_with(work_out).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_answer() {
        let error = guarded::<()>(|| panic!("index {} is wrong", 3)).unwrap_err();
        assert_eq!(error.code, ErrorCode::InternalError);
        assert_eq!(error.message, "a bug in the RUNS language server: index 3 is wrong");
    }

    #[test]
    fn an_edit_cancels_work_on_the_old_text() {
        let mut db = Database::default();
        let file = db.add_lone_file("a.runs", "const A = 1\n");
        let snapshot = db.clone();
        let endless = move || loop {
            runs_analysis::file_diagnostics(&snapshot, file);
        };
        let worker = std::thread::spawn(|| guarded::<()>(endless));
        file.set_text(&mut db, "const A = 2\n");
        assert_eq!(worker.join().unwrap().unwrap_err().code, ErrorCode::ContentModified);
    }
}
