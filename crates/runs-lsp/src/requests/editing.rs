//! Requests whose answers change text.

use std::sync::Arc;

use runs_analysis::ItemKind;
use runs_ide::{Companions, Kind};
use runs_ir::SourceFile;
use runs_workspace::PackageInfo;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use super::documentation;
use super::scores::Score;
use crate::diagnostics::to_lsp;
use crate::fetch;
use crate::view::View;
use crate::world::path_of;

/// The protocol's `RequestFailed`.
const REFUSED: ErrorCode = ErrorCode::ServerError(-32803);

pub(crate) fn completion(view: &View, params: CompletionParams) -> Option<CompletionResponse> {
    if let Some(score) = Score::of(view, &params.text_document_position.text_document) {
        return score.completion(&params);
    }
    let (position, lines) = view.position(&params.text_document_position)?;
    let found = runs_ide::completions(view.db(), position);
    // A colon that ends a key or starts a block is no invitation.
    let is_after_colon =
        params.context.is_some_and(|context| context.trigger_character.as_deref() == Some(":"));
    if is_after_colon && found.range.start == position.offset {
        return None;
    }
    let (uri, range) = (params.text_document_position.text_document.uri, lines.range(&found.range));
    let item = |(rank, item): (usize, runs_ide::Completion)| {
        let is_snippet = view.client.has_snippets && item.snippet.contains('$');
        let text = if is_snippet { item.snippet.clone() } else { item.plain_text() };
        CompletionItem {
            kind: Some(completion_kind(item.kind)),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(TextEdit::new(range, text).into()),
            insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
            insert_text_mode: Some(InsertTextMode::ADJUST_INDENTATION),
            documentation: documentation(item.documentation),
            detail: item.detail,
            data: matches!(item.kind, Kind::Item(_)).then(|| uri.as_str().into()),
            label: item.label,
            ..Default::default()
        }
    };
    let items = found.items.into_iter().enumerate().map(item).collect();
    Some(CompletionList { is_incomplete: found.is_incomplete, items }.into())
}

/// A declaration's `data` is the URI of the document in which it was offered.
pub(crate) fn resolve_completion(view: &View, mut item: CompletionItem) -> CompletionItem {
    let describe = || {
        let file = view.snapshot.file(&path_of(&item.data.as_ref()?.as_str()?.parse().ok()?))?;
        runs_ide::describe_completion(view.db(), file, &item.label)
    };
    if let Some(found) = describe() {
        (item.detail, item.documentation) = (found.detail, documentation(found.documentation));
    }
    item
}

pub(crate) fn prepare_rename(
    view: &View,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    if let Some(score) = Score::of(view, &params.text_document) {
        return score.prepare_rename(&params).map(Some);
    }
    let Some((position, lines)) = view.position(&params) else { return Ok(None) };
    let range = runs_ide::prepare_rename(view.db(), position).map_err(refusal)?;
    check_is_editable(view, &runs_ide::definition(view.db(), position))?;
    Ok(Some(PrepareRenameResponse::Range(lines.range(&range))))
}

pub(crate) fn rename(view: &View, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    if let Some(score) = Score::of(view, &params.text_document_position.text_document) {
        return score.rename(&params).map(Some);
    }
    let Some((position, _)) = view.position(&params.text_document_position) else {
        return Ok(None);
    };
    let packages: Vec<_> = view.snapshot.packages().map(|info| companions(view, info)).collect();
    let places =
        runs_ide::rename(view.db(), &packages, position, &params.new_name).map_err(refusal)?;
    check_is_editable(view, &places)?;
    Ok(Some(view.edit(places.iter().map(|place| (place, &*params.new_name)))))
}

pub(crate) fn code_actions(view: &View, params: CodeActionParams) -> Option<CodeActionResponse> {
    let path = path_of(&params.text_document.uri);
    let file = view.snapshot.file(&path);
    let found = match view.snapshot.diagnostics_at(&path) {
        Some(found) => found,
        None => view.snapshot.package_diagnostics(view.snapshot.package_at(&path)?),
    };
    let mut actions = Vec::new();
    let lines = params.range.start.line..=params.range.end.line;
    let is_asked_for = |uri: &Uri, shown: &Range| {
        path_of(uri) == path && shown.start.line <= *lines.end() && *lines.start() <= shown.end.line
    };
    for diagnostic in &found {
        let Some((_, shown)) =
            to_lsp(view, diagnostic).filter(|(uri, shown)| is_asked_for(uri, &shown.range))
        else {
            continue;
        };
        let fixes = file.map_or_else(
            || Vec::from_iter(diagnostic.fix.clone()),
            |file| runs_ide::fixes(view.db(), file, diagnostic),
        );
        let is_editable = |fix: &runs_analysis::Fix| {
            !fix.edits.iter().any(|(at, _)| view.snapshot.release_at(&at.file.path).is_some())
        };
        actions.extend(fixes.into_iter().filter(is_editable).enumerate().map(|(rank, fix)| {
            CodeActionOrCommand::CodeAction(CodeAction {
                edit: Some(view.edit(fix.edits.iter().map(|(at, text)| (at, &**text)))),
                title: fix.title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![shown.clone()]),
                is_preferred: Some(rank == 0),
                ..Default::default()
            })
        }));
    }
    actions.extend(fetch::action(view, &path).map(CodeActionOrCommand::CodeAction));
    Some(actions)
}

pub(crate) fn formatting(view: &View, params: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let (_, lines) = view.file(&params.text_document.uri)?;
    let old = lines.text();
    let new = runs_syntax::format(&old)?;
    let whole = Range::new(Position::default(), lines.position(usize::MAX));
    Some(Vec::from_iter((new != old).then(|| TextEdit::new(whole, new))))
}

fn companions(view: &View, info: &PackageInfo) -> Companions {
    let read = |path: std::path::PathBuf| {
        let open = view.document(&path).map(|document| document.lines.text());
        let text = open.or_else(|| runs_workspace::read_text(&path).ok())?;
        Some(Arc::new(SourceFile { path, text: text.into() }))
    };
    Companions {
        package: info.package,
        folder: info.folder.clone(),
        manifest: info.manifest.as_ref().map(|manifest| manifest.file.clone()),
        tests: info.test_files().into_iter().flatten().filter_map(read).collect(),
    }
}

fn check_is_editable(view: &View, places: &[runs_analysis::Location]) -> Result<()> {
    match places.iter().find_map(|place| view.snapshot.release_at(&place.file.path)) {
        Some(release) => Err(refusal(format!(
            "this name is part of {}, and a release cannot change; `runs fork` makes a copy that can",
            release.pin()
        ))),
        None => Ok(()),
    }
}

pub(super) fn refusal(reason: String) -> Error {
    Error { code: REFUSED, message: reason.into(), data: None }
}

fn completion_kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Item(ItemKind::Enum) => CompletionItemKind::ENUM,
        Kind::Item(ItemKind::Const) => CompletionItemKind::CONSTANT,
        Kind::Item(kind) if kind.is_code() => CompletionItemKind::FUNCTION,
        Kind::Item(_) | Kind::BuiltInType => CompletionItemKind::STRUCT,
        Kind::BuiltInFunction => CompletionItemKind::FUNCTION,
        Kind::Field => CompletionItemKind::FIELD,
        Kind::Member => CompletionItemKind::ENUM_MEMBER,
        Kind::Port | Kind::Local => CompletionItemKind::VARIABLE,
        Kind::Snippet => CompletionItemKind::SNIPPET,
        _ => CompletionItemKind::KEYWORD,
    }
}
