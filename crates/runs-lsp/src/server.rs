//! Dispatches each protocol message: notifications change the state, and requests run on a
//! snapshot.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use runs_workspace::{WatchError, Workspace};
use tokio::runtime::Handle;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::request::{GotoImplementationParams, GotoTypeDefinitionParams};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use crate::client::ClientFeatures;
use crate::diagnostics::{self, Change};
use crate::snapshot::{ServerSnapshot, catch_panic_or_cancel};
use crate::state::{ServerState, SharedState, path_of};
use crate::{capabilities, fetch, requests};

/// Neovim holds back a buffer's edits for up to 150 ms after its last ones, even past a request.
const MAX_EDIT_DELAY: Duration = Duration::from_millis(250);

pub(crate) struct Server {
    client: Client,
    state: SharedState,
    workers: Handle,
    changes: Sender<Change>,
    home: PathBuf,
    roots: OnceLock<Vec<PathBuf>>,
    was_shut_down: Arc<AtomicBool>,
}

impl Server {
    pub(crate) fn new(
        client: Client,
        state: SharedState,
        workers: Handle,
        home: &Path,
        was_shut_down: Arc<AtomicBool>,
    ) -> Server {
        let changes = diagnostics::start(state.clone(), client.clone());
        let (home, roots) = (home.into(), OnceLock::new());
        Server { client, state, workers, changes, home, roots, was_shut_down }
    }

    pub(crate) async fn graph(
        &self,
        params: requests::GraphParams,
    ) -> Result<requests::GraphResponse> {
        let graph = self.read(params, requests::graph).await?;
        self.run_on_worker(|| Ok(requests::lay_out(graph))).await
    }

    /// Changes the state, and shows the user any warnings.
    async fn try_write(&self, change: Change, apply: impl FnOnce(&mut ServerState) -> Vec<String>) {
        let warnings = catch_panic_or_cancel(|| {
            let state = &mut *self.state.lock();
            let mut warnings = apply(state);
            warnings.extend(state.workspace.take_watch_error().map(|error| error.to_string()));
            Ok(warnings)
        });
        _ = self.changes.send(change);
        for warning in warnings.unwrap_or_else(|error| vec![error.message.into()]) {
            self.client.show_message(MessageType::WARNING, warning).await;
        }
    }

    async fn write(&self, change: Change, apply: impl FnOnce(&mut ServerState)) {
        let apply = |state: &mut ServerState| {
            apply(state);
            Vec::new()
        };
        self.try_write(change, apply).await;
    }

    async fn refresh(&self) {
        self.write(Change::Workspace, |state| _ = state.workspace.refresh()).await;
    }

    async fn try_read<P, T>(
        &self,
        params: P,
        answer: fn(&ServerSnapshot, P) -> Result<T>,
    ) -> Result<T>
    where
        P: Send + 'static,
        T: Send + 'static,
    {
        let snapshot = self.state.lock().snapshot();
        self.run_on_worker(move || answer(&snapshot, params)).await
    }

    async fn read<P, T>(&self, params: P, answer: fn(&ServerSnapshot, P) -> T) -> Result<T>
    where
        P: Send + 'static,
        T: Send + 'static,
    {
        self.try_read((params, answer), |snapshot, (params, answer)| Ok(answer(snapshot, params)))
            .await
    }

    /// Not every editor reports what other programs do to files, so the server watches for itself.
    fn watch(&self, workspace: &mut Workspace) -> std::result::Result<(), WatchError> {
        let (state, changes) = (self.state.clone(), self.changes.clone());
        workspace.watch(move || {
            if catch_panic_or_cancel(|| Ok(state.lock().workspace.catch_up())) != Ok(false) {
                _ = changes.send(Change::Workspace);
            }
            notify_saved(&state, &changes);
        })
    }

    /// Does the work on another thread.
    async fn run_on_worker<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let work = self.workers.spawn_blocking(|| catch_panic_or_cancel(work));
        work.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }

    /// A rename that did not see an edit of another file would garble that file.
    async fn wait_for_late_edits(&self, uri: &Uri) -> Result<()> {
        let (version, last_edit) = {
            let state = self.state.lock();
            (state.version(uri), state.last_edit.filter(|_| state.client.is_editor))
        };
        if let Some(left) = last_edit.and_then(|it| MAX_EDIT_DELAY.checked_sub(it.elapsed())) {
            tokio::time::sleep(left).await;
        }
        match self.state.lock().version(uri) == version {
            true => Ok(()),
            false => Err(Error::content_modified()),
        }
    }

    async fn apply_fix(&self, params: ExecuteCommandParams) -> Result<()> {
        let edit = serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default());
        let edit = edit.map_err(|why| Error::invalid_params(format!("this is no edit: {why}")))?;
        self.client.apply_edit(edit).await.map(drop)
    }
}

fn notify_saved(state: &SharedState, changes: &Sender<Change>) {
    if !state.lock().renames.is_empty() {
        _ = changes.send(Change::Saved);
    }
}

/// Gives the warnings to show.
fn open_roots(state: &mut ServerState, roots: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let failures = roots.into_iter().filter_map(|root| state.workspace.open(&root).err());
    failures.map(|error| error.to_string()).collect()
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let client = Arc::new(ClientFeatures::of(&params));
        self.state.lock().client = client.clone();
        #[expect(deprecated, reason = "some clients send no folders")]
        let lone_root = params.root_uri;
        let folders = params
            .workspace_folders
            .map(|folders| folders.into_iter().map(|folder| folder.uri).collect());
        let roots: Vec<_> = folders.unwrap_or_else(|| Vec::from_iter(lone_root));
        self.roots.get_or_init(|| roots.iter().map(path_of).collect());
        let info = ServerInfo {
            name: "runs".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        };
        Ok(InitializeResult {
            capabilities: capabilities::server_capabilities(&client),
            server_info: Some(info),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let start = |state: &mut ServerState| {
            let mut warnings = match state.workspace.write_and_watch_bundled() {
                Ok(rescued) => rescued.iter().map(ToString::to_string).collect(),
                Err(error) => vec![format!("cannot put the bundled packages on disk: {error}")],
            };
            warnings.extend(self.watch(&mut state.workspace).err().map(|it| it.to_string()));
            [warnings, open_roots(state, self.roots.get().cloned().unwrap_or_default())].concat()
        };
        self.try_write(Change::Workspace, start).await;
        let has_dynamic_sync = self.state.lock().client.has_dynamic_sync;
        if has_dynamic_sync {
            let (client, state) = (self.client.clone(), self.state.clone());
            // The server could not end while a handler was waiting for the answer.
            tokio::spawn(async move {
                if client
                    .register_capability(capabilities::json_sync_registrations())
                    .await
                    .is_err()
                {
                    Arc::make_mut(&mut state.lock().client).has_dynamic_sync = false;
                }
            });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.was_shut_down.store(true, Ordering::Relaxed);
        // Helix ends the process as soon as it has the answer.
        catch_panic_or_cancel(|| {
            self.state.lock().save_renames();
            Ok(())
        })
    }

    async fn did_change_workspace_folders(
        &self,
        DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams,
    ) {
        let change = |state: &mut ServerState| {
            event
                .removed
                .iter()
                .for_each(|folder| state.workspace.remove_root(&path_of(&folder.uri)));
            open_roots(state, event.added.iter().map(|folder| path_of(&folder.uri)))
        };
        self.try_write(Change::Workspace, change).await;
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.refresh().await;
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let change = Change::Edited(params.text_document.uri.clone());
        let mut pending_edit = None;
        self.write(change, |state| pending_edit = state.open(params.text_document)).await;
        if let Some(edit) = pending_edit {
            let client = self.client.clone();
            tokio::spawn(async move { client.apply_edit(edit).await });
        }
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let edit = |state: &mut ServerState| state.change(&uri, version, &params.content_changes);
        self.write(Change::Edited(uri.clone()), edit).await;
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        notify_saved(&self.state, &self.changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.write(Change::Workspace, |state| state.close(&params.text_document.uri)).await;
    }

    /// This one makes the next keystroke wait. If that cancelled it, an editor would not ask again
    /// for the rest of the word.
    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let snapshot = self.state.lock().snapshot();
        catch_panic_or_cancel(|| Ok(requests::completion(&snapshot, params)))
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        self.read(item, requests::resolve_completion).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.read(params, requests::signature_help).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.read(params, requests::hover).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.read(params, requests::inlay_hints).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.read(params, requests::code_lenses).await
    }

    async fn inline_value(&self, params: InlineValueParams) -> Result<Option<Vec<InlineValue>>> {
        self.read(params, requests::inline_values).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.read(params, requests::semantic_tokens).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.read(params, requests::definition).await
    }

    async fn goto_type_definition(
        &self,
        params: GotoTypeDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.read(params, requests::type_definition).await
    }

    async fn goto_implementation(
        &self,
        params: GotoImplementationParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.read(params, requests::implementations).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.read(params, requests::references).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.read(params, requests::highlights).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.read(params, requests::document_symbols).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<WorkspaceSymbolResponse>> {
        self.read(params, requests::workspace_symbols).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.read(params, requests::prepare_call_hierarchy).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.read(params, requests::incoming_calls).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.read(params, requests::outgoing_calls).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.read(params, requests::folding_ranges).await
    }

    async fn selection_range(
        &self,
        params: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        self.read(params, requests::selection_ranges).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.try_read(params, requests::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.wait_for_late_edits(&params.text_document_position.text_document.uri).await?;
        if catch_panic_or_cancel(|| Ok(self.state.lock().sync_renames()))? {
            _ = self.changes.send(Change::Workspace);
        }
        let requests::RenameOutcome { edit, deferred, notice } =
            self.try_read(params, requests::rename).await?;
        if let Some(deferred) = deferred {
            self.state.lock().renames.push(deferred);
        }
        if let Some(notice) = notice {
            self.client.show_message(MessageType::INFO, notice).await;
        }
        Ok(edit)
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.read(params, requests::code_actions).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        if params.command == requests::APPLY_FIX {
            return self.apply_fix(params).await.map(|()| None);
        }
        let job = catch_panic_or_cancel(|| fetch::FetchJob::new(&mut self.state.lock(), params));
        _ = self.changes.send(Change::Workspace);
        job?.run(&self.client, &self.home).await;
        self.refresh().await;
        Ok(None)
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.read(params, requests::formatting).await
    }
}
