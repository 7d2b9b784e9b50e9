//! What the server knows: the workspace, and the documents that the editor has open.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use runs_workspace::Workspace;
use rustc_hash::FxHashMap;
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use crate::capabilities::ClientTraits;
use crate::lines::Lines;
use crate::view::View;

/// A change waits for every [`View`] to be dropped, so no thread may ask for the lock while it has one.
#[derive(Clone)]
pub(crate) struct SharedWorld(Arc<Mutex<World>>);

pub(crate) struct World {
    pub(crate) workspace: Workspace,
    pub(crate) client: ClientTraits,
    documents: Arc<Documents>,
}

pub(crate) type Documents = FxHashMap<PathBuf, Document>;

#[derive(Clone)]
pub(crate) struct Document {
    /// In the client's own spelling.
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    pub(crate) lines: Lines,
}

impl SharedWorld {
    pub(crate) fn new(home: &Path) -> SharedWorld {
        let (workspace, client, documents) =
            (Workspace::new(home), Default::default(), Default::default());
        SharedWorld(Arc::new(Mutex::new(World { workspace, client, documents })))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl World {
    pub(crate) fn view(&self) -> View {
        View::new(self.workspace.snapshot(), self.documents.clone(), self.client)
    }

    pub(crate) fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let path = path_of(&uri);
        let document =
            Document { uri, version, lines: Lines::of_buffer(&text, self.client.encoding) };
        Arc::make_mut(&mut self.documents).insert(path.clone(), document);
        self.workspace.set_overlay(&path, &text);
    }

    pub(crate) fn change(
        &mut self,
        uri: &Uri,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
    ) {
        let path = path_of(uri);
        let Some(document) = Arc::make_mut(&mut self.documents).get_mut(&path) else { return };
        changes.iter().for_each(|change| document.lines.apply(change));
        document.version = version;
        self.workspace.set_overlay(&path, &document.lines.text());
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        let path = path_of(uri);
        Arc::make_mut(&mut self.documents).remove(&path);
        self.workspace.close(&path);
    }
}

/// A buffer that is no file, such as `untitled:1`, has its URI for a path.
pub(crate) fn path_of(uri: &Uri) -> PathBuf {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    uri.to_file_path().filter(|_| is_file).map_or_else(|| uri.as_str().into(), Into::into)
}
