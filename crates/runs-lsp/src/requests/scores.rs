//! Handlers for `*.maps.yaml` files, which the other handlers delegate to.

use runs_maps::ide::{self, OutlineEntry};
use runs_maps::{DocumentId, IdKind, Library};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::*;

use super::completion::supported_completion_kind;
use super::rename::request_failed;
use super::symbols::supported_symbol_kind;
use crate::lines::Lines;
use crate::snapshot::ServerSnapshot;
use crate::state::path_of;

pub(super) struct ScoreDocument<'a> {
    snapshot: &'a ServerSnapshot,
    library: &'a Library,
    document: DocumentId,
    lines: Lines,
}

impl<'a> ScoreDocument<'a> {
    pub(super) fn of(
        snapshot: &'a ServerSnapshot,
        document: &TextDocumentIdentifier,
    ) -> Option<ScoreDocument<'a>> {
        let (library, document) =
            (snapshot.workspace.scores(), snapshot.workspace.score(&path_of(&document.uri))?);
        Some(ScoreDocument {
            snapshot,
            library,
            document,
            lines: snapshot.uri_and_lines(library.file(document))?.1,
        })
    }

    pub(super) fn completion(&self, params: &CompletionParams) -> Option<CompletionResponse> {
        let at = self.at(&params.text_document_position);
        let found = ide::completions(self.library, at);
        // The colon of a key does not trigger completion.
        let is_triggered = params.context.as_ref().is_some_and(|it| it.trigger_character.is_some());
        if is_triggered && found.range.start == at.offset {
            return None;
        }
        let (range, client) = (self.lines.range(&found.range), &self.snapshot.client);
        let item_kind = |kind| supported_completion_kind(client, lsp_kinds(kind).0);
        let item = |(rank, item): (usize, ide::Completion)| CompletionItem {
            kind: Some(item.kind.map_or(CompletionItemKind::KEYWORD, item_kind)),
            detail: item.kind.map(|kind| kind.to_string()),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(TextEdit::new(range, item.text).into()),
            documentation: client
                .completion_markup
                .documentation(item.documentation.map(String::from)),
            label: item.label,
            ..Default::default()
        };
        Some(found.items.into_iter().enumerate().map(item).collect::<Vec<_>>().into())
    }

    pub(super) fn hover(&self, at: &TextDocumentPositionParams) -> Option<Hover> {
        let hover = ide::hover(self.library, self.at(at))?;
        let paragraphs = [&hover.title].into_iter().chain(&hover.paragraphs).map(|it| &**it);
        let contents = self.snapshot.client.hover_markup.hover(None, paragraphs);
        Some(Hover { contents, range: Some(self.lines.range(&hover.range)) })
    }

    pub(super) fn definition(&self, at: &TextDocumentPositionParams) -> GotoDefinitionResponse {
        self.snapshot.locations(&ide::definition(self.library, self.at(at))).into()
    }

    pub(super) fn references(&self, params: &ReferenceParams) -> Vec<Location> {
        let mut found = ide::references(self.library, self.at(&params.text_document_position));
        found.retain(|it| params.context.include_declaration || !it.is_definition);
        self.snapshot.locations(found.iter().map(|it| &it.location))
    }

    pub(super) fn highlights(&self, at: &TextDocumentPositionParams) -> Vec<DocumentHighlight> {
        let found = ide::references(self.library, self.at(at)).into_iter().map(|it| it.location);
        let own = found.filter(|it| it.file.path == self.library.file(self.document).path);
        own.map(|it| DocumentHighlight { range: self.lines.range(&it.range), kind: None }).collect()
    }

    pub(super) fn symbols(&self) -> Vec<DocumentSymbol> {
        let knows_all = self.snapshot.client.has_all_document_symbol_kinds;
        #[expect(deprecated, reason = "the field must be given")]
        let symbol = |OutlineEntry { kind, name, range }| DocumentSymbol {
            name: name.into(),
            detail: Some(kind.to_string()),
            kind: supported_symbol_kind(lsp_kinds(kind).1, knows_all),
            range: self.lines.range(&range),
            selection_range: self.lines.range(&range),
            children: None,
            tags: None,
            deprecated: None,
        };
        ide::outline(self.library, self.document).into_iter().map(symbol).collect()
    }

    pub(super) fn prepare_rename(
        &self,
        at: &TextDocumentPositionParams,
    ) -> Result<PrepareRenameResponse> {
        let range = ide::prepare_rename(self.library, self.at(at)).map_err(request_failed)?;
        Ok(PrepareRenameResponse::Range(self.lines.range(&range)))
    }

    pub(super) fn rename(&self, params: &RenameParams) -> Result<WorkspaceEdit> {
        let at = self.at(&params.text_document_position);
        let edits = ide::rename(self.library, at, &params.new_name).map_err(request_failed)?;
        Ok(self.snapshot.edit(edits.iter().map(|(at, text)| (at, &**text))))
    }

    fn at(&self, at: &TextDocumentPositionParams) -> ide::DocumentPosition {
        ide::DocumentPosition { document: self.document, offset: self.lines.offset(at.position) }
    }
}

fn lsp_kinds(kind: IdKind) -> (CompletionItemKind, SymbolKind) {
    match kind {
        IdKind::State => (CompletionItemKind::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        IdKind::Mark => (CompletionItemKind::VARIABLE, SymbolKind::VARIABLE),
        IdKind::Verb => (CompletionItemKind::FUNCTION, SymbolKind::FUNCTION),
    }
}
