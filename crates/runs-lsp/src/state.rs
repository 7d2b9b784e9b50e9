//! The server's mutable state: the workspace, and the documents that the editor has open.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use runs_workspace::{MANIFEST_NAME, Workspace};
use rustc_hash::FxHashMap;
use tower_lsp_server::ls_types::{
    Position, Range, TextDocumentContentChangeEvent, TextDocumentItem, TextEdit, Uri, WorkspaceEdit,
};

use crate::client::ClientFeatures;
use crate::deferred_renames::{DeferredRenames, UnsharedFiles};
use crate::document::Document;
use crate::snapshot::ServerSnapshot;

/// A change waits for every [`ServerSnapshot`] to be dropped, so no thread may ask for the lock
/// while it has one.
#[derive(Clone)]
pub(crate) struct SharedState(Arc<Mutex<ServerState>>);

pub(crate) struct ServerState {
    pub(crate) workspace: Workspace,
    pub(crate) client: Arc<ClientFeatures>,
    pub(crate) renames: DeferredRenames,
    pub(crate) last_edit: Option<Instant>,
    /// Messages that are still to be shown to the user.
    pub(crate) warnings: Vec<String>,
    documents: Arc<Documents>,
    unshared: Arc<UnsharedFiles>,
}

pub(crate) type Documents = FxHashMap<PathBuf, Document>;

impl SharedState {
    pub(crate) fn new(home: &Path) -> SharedState {
        SharedState(Arc::new(Mutex::new(ServerState {
            workspace: Workspace::new(home),
            client: Arc::default(),
            renames: DeferredRenames::default(),
            last_edit: None,
            warnings: Vec::new(),
            documents: Arc::default(),
            unshared: Arc::default(),
        })))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, ServerState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ServerState {
    pub(crate) fn snapshot(&self) -> ServerSnapshot {
        let (documents, unshared) = (self.documents.clone(), self.unshared.clone());
        ServerSnapshot::new(self.workspace.snapshot(), documents, unshared, self.client.clone())
    }

    pub(crate) fn version(&self, uri: &Uri) -> Option<i32> {
        Some(self.documents.get(&path_of(uri))?.version)
    }

    /// Gives the edit that the document still needs, if a rename was waiting to change it on disk.
    pub(crate) fn open(
        &mut self,
        TextDocumentItem { uri, version, text, .. }: TextDocumentItem,
    ) -> Option<WorkspaceEdit> {
        let path = path_of(&uri);
        let renamed = self.transfer_to_editor(&path, &text).filter(|renamed| *renamed != text);
        let document = Document::new(uri.clone(), version, &text, self.client.encoding);
        let whole = Range::new(Position::default(), document.lines.end());
        let edit = renamed.map(|it| TextEdit::new(whole, it));
        Arc::make_mut(&mut self.documents).insert(path.clone(), document);
        self.workspace.set_overlay(&path, &text);
        edit.map(|edit| self.snapshot().workspace_edit(vec![(uri, vec![edit])]))
    }

    pub(crate) fn change(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
    ) {
        let path = path_of(uri);
        let Some(document) = Arc::make_mut(&mut self.documents).get_mut(&path) else { return };
        document.apply(version, changes);
        self.workspace.set_overlay(&path, document.lines.text());
        self.last_edit = Some(Instant::now());
        self.renames
            .record_edit(|origin| self.workspace.file(origin) == self.workspace.file(&path));
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        let path = path_of(uri);
        Arc::make_mut(&mut self.documents).remove(&path);
        self.workspace.close(&path);
    }

    /// Brings [deferred renames](crate::deferred_renames) up to date. Says whether the workspace changed.
    pub(crate) fn sync_renames(&mut self) -> bool {
        if self.renames.is_empty() {
            return false;
        }
        self.save_renames();
        let mut new = self.renames.unshared_files(&self.unshared);
        new.retain(|path, _| !self.documents.keys().any(|open| is_same_file(open, path)));

        let gone =
            self.unshared.keys().filter(|path| !new.contains_key(*path)).map(|it| (it, None));
        let differing = new.iter().map(|(path, file)| (path, Some(&file.text)));
        let differing =
            differing.filter(|(path, text)| self.unshared.get(*path).map(|it| &it.text) != *text);
        let changes: Vec<_> = gone.chain(differing).filter(|(path, _)| self.reads(path)).collect();
        for (path, text) in &changes {
            match text {
                Some(text) => self.workspace.set_overlay(path, text),
                None => self.workspace.close(path),
            }
        }
        let has_changed = !changes.is_empty();
        self.unshared = Arc::new(new);
        has_changed
    }

    /// The part of [`Self::sync_renames`] that writes to the disk.
    pub(crate) fn save_renames(&mut self) {
        let workspace = &self.workspace;
        let source =
            |path: &Path| Some(workspace.file(path)?.source(workspace.db()).text.to_string());
        self.warnings.extend(self.renames.sync_to_disk(source));
    }

    fn transfer_to_editor(&mut self, opened: &Path, text: &str) -> Option<String> {
        let path =
            self.renames.dependents().into_iter().find(|it| is_same_file(it, opened))?.to_owned();
        self.sync_renames();
        Arc::make_mut(&mut self.unshared).remove(&path);
        Some(self.renames.transfer_to_editor(&path, text))
    }

    /// Whether the workspace is made from this file, as it is not from a test.
    fn reads(&self, path: &Path) -> bool {
        let workspace = &self.workspace;
        let mut data = workspace.packages().flat_map(|it| it.package.data(workspace.db()).keys());
        workspace.file(path).is_some()
            || path.ends_with(MANIFEST_NAME)
            || data.any(|name| Path::new(name).file_name() == path.file_name())
    }
}

/// A buffer that is no file, such as `untitled:1`, has its URI for a path.
pub(crate) fn path_of(uri: &Uri) -> PathBuf {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    uri.to_file_path().filter(|_| is_file).map_or_else(|| uri.as_str().into(), Into::into)
}

/// An editor may reach a folder through a link.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let is_same_target = || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b));
    a == b || (a.file_name() == b.file_name() && is_same_target())
}
