//! Sends `workspace/*/refresh` requests when a change to one file may have outdated the inlay
//! hints, semantic tokens or code lenses of another.

use std::collections::HashSet;

use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::Uri;

use crate::diagnostics::Change;
use crate::snapshot::ServerSnapshot;

/// What has changed since the last refresh.
#[derive(Default)]
pub(crate) struct ChangesSinceRefresh {
    documents: HashSet<Uri>,
    anything: bool,
}

impl ChangesSinceRefresh {
    pub(crate) fn add(&mut self, change: &Change) {
        match change {
            Change::Edited(uri) => _ = self.documents.insert(uri.clone()),
            Change::Workspace => self.anything = true,
            Change::Saved => {}
        }
    }

    /// An editor asks again by itself about the document that is edited. No answer is waited for.
    pub(crate) fn refresh(self, snapshot: &ServerSnapshot, client: &Client, runtime: &Handle) {
        let is_outdated = |own: &Uri| self.anything || self.documents.iter().any(|it| it != own);
        if !snapshot.open_sources().any(|(document, _)| is_outdated(&document.uri)) {
            return;
        }
        let [hints, tokens, lenses] = [(); 3].map(|()| client.clone());
        if snapshot.client.refreshes_hints {
            runtime.spawn(async move { hints.inlay_hint_refresh().await });
        }
        if snapshot.client.refreshes_tokens {
            runtime.spawn(async move { tokens.semantic_tokens_refresh().await });
        }
        if snapshot.client.refreshes_lenses && snapshot.client.has_commands {
            runtime.spawn(async move { lenses.code_lens_refresh().await });
        }
    }
}
