//! Handlers for completion and for resolving a completion item.

use runs_analysis::ItemKind;
use runs_ide::SemanticKind;
use tower_lsp_server::ls_types::*;

use super::scores::ScoreDocument;
use crate::client::ClientFeatures;
use crate::snapshot::ServerSnapshot;
use crate::state::path_of;

pub(crate) fn completion(
    snapshot: &ServerSnapshot,
    params: CompletionParams,
) -> Option<CompletionResponse> {
    if let Some(score) = ScoreDocument::of(snapshot, &params.text_document_position.text_document) {
        return score.completion(&params);
    }
    let (position, lines) = snapshot.position(&params.text_document_position)?;
    let found = runs_ide::completions(snapshot.db(), position);
    // A colon that ends a key or starts a block does not trigger completion.
    let is_after_colon =
        params.context.is_some_and(|context| context.trigger_character.as_deref() == Some(":"));
    if is_after_colon && found.range.start == position.offset {
        return None;
    }
    let (uri, range) = (params.text_document_position.text_document.uri, lines.range(&found.range));
    let (client, new_line) =
        (&snapshot.client, format!("\n{}", lines.indentation(range.start.line)));
    let item = |(rank, item): (usize, runs_ide::Completion)| {
        let is_snippet = client.has_snippets && item.snippet.contains('$');
        // Every editor indents a snippet, but plain text goes in as it is.
        let text = match is_snippet {
            true => item.snippet.clone(),
            false if client.indents_completions => item.plain_text(),
            false => item.plain_text().replace('\n', &new_line),
        };
        CompletionItem {
            kind: Some(supported_completion_kind(client, completion_kind(item.kind))),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(TextEdit::new(range, text).into()),
            insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
            insert_text_mode: client
                .indents_completions
                .then_some(InsertTextMode::ADJUST_INDENTATION),
            documentation: client.completion_markup.documentation(item.documentation),
            detail: item.detail,
            data: matches!(item.kind, SemanticKind::Item(_)).then(|| uri.as_str().into()),
            label: item.label,
            ..Default::default()
        }
    };
    let items = found.items.into_iter().enumerate().map(item).collect();
    Some(CompletionList { is_incomplete: found.is_incomplete, items }.into())
}

/// A declaration's `data` is the URI of the document in which it was offered.
pub(crate) fn resolve_completion(
    snapshot: &ServerSnapshot,
    mut item: CompletionItem,
) -> CompletionItem {
    let describe = || {
        let file =
            snapshot.workspace.file(&path_of(&item.data.as_ref()?.as_str()?.parse().ok()?))?;
        runs_ide::describe_completion(snapshot.db(), file, &item.label)
    };
    if let Some(found) = describe() {
        item.detail = found.detail;
        item.documentation = snapshot.client.completion_markup.documentation(found.documentation);
    }
    item
}

/// The kind, or the nearest one that the client knows.
pub(super) fn supported_completion_kind(
    client: &ClientFeatures,
    kind: CompletionItemKind,
) -> CompletionItemKind {
    match kind {
        _ if client.has_all_completion_kinds => kind,
        CompletionItemKind::STRUCT | CompletionItemKind::TYPE_PARAMETER => {
            CompletionItemKind::CLASS
        }
        CompletionItemKind::CONSTANT | CompletionItemKind::ENUM_MEMBER => CompletionItemKind::VALUE,
        _ => kind,
    }
}

fn completion_kind(kind: SemanticKind) -> CompletionItemKind {
    match kind {
        SemanticKind::Item(ItemKind::Enum) => CompletionItemKind::ENUM,
        SemanticKind::Item(ItemKind::Const) => CompletionItemKind::CONSTANT,
        SemanticKind::Item(kind) if kind.is_code() => CompletionItemKind::FUNCTION,
        SemanticKind::Item(_) | SemanticKind::BuiltInType => CompletionItemKind::STRUCT,
        SemanticKind::BuiltInFunction => CompletionItemKind::FUNCTION,
        SemanticKind::TypeParameter => CompletionItemKind::TYPE_PARAMETER,
        SemanticKind::Field => CompletionItemKind::FIELD,
        SemanticKind::Member => CompletionItemKind::ENUM_MEMBER,
        SemanticKind::Port | SemanticKind::Local => CompletionItemKind::VARIABLE,
        SemanticKind::Snippet => CompletionItemKind::SNIPPET,
        _ => CompletionItemKind::KEYWORD,
    }
}
