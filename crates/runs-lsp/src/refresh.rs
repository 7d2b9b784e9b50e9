//! Asking the editor to fetch its hints, tokens and lenses again, when another file has changed them.

use std::collections::HashSet;

use tokio::runtime::Handle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::Uri;

use crate::diagnostics::Change;
use crate::view::View;

/// What has changed since the last refresh.
#[derive(Default)]
pub(crate) struct Changed {
    documents: HashSet<Uri>,
    anything: bool,
}

impl Changed {
    pub(crate) fn add(&mut self, change: &Change) {
        match change {
            Change::Edited(uri) => _ = self.documents.insert(uri.clone()),
            Change::Elsewhere => self.anything = true,
            Change::Saved => {}
        }
    }

    /// An editor asks again by itself about the document that is edited. No answer is waited for.
    pub(crate) fn refresh(self, view: &View, client: &Client, runtime: &Handle) {
        let is_outdated = |own: &Uri| self.anything || self.documents.iter().any(|it| it != own);
        if !view.open_sources().any(|(document, _)| is_outdated(&document.uri)) {
            return;
        }
        let [hints, tokens, lenses] = [(); 3].map(|()| client.clone());
        if view.client.refreshes_hints {
            runtime.spawn(async move { hints.inlay_hint_refresh().await });
        }
        if view.client.refreshes_tokens {
            runtime.spawn(async move { tokens.semantic_tokens_refresh().await });
        }
        if view.client.refreshes_lenses && view.client.has_commands {
            runtime.spawn(async move { lenses.code_lens_refresh().await });
        }
    }
}
