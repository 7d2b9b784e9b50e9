//! Handlers for code actions and formatting.

use std::path::Path;

use runs_analysis::{Fix, bundled_packages};
use serde_json::json;
use tower_lsp_server::ls_types::*;

use crate::client::ClientFeatures;
use crate::diagnostics::to_lsp;
use crate::fetch;
use crate::snapshot::ServerSnapshot;
use crate::state::path_of;

/// Has the client apply the `WorkspaceEdit` that is its argument. It is how a fix reaches a client
/// whose code actions can only be commands.
pub(crate) const APPLY_FIX: &str = "runs.applyFix";

pub(crate) fn code_actions(
    snapshot: &ServerSnapshot,
    params: CodeActionParams,
) -> Option<CodeActionResponse> {
    // A kind covers those that it is a prefix of, so the empty one stands for all.
    let is_wanted = |kind: CodeActionKind| {
        let covers = |asked: &CodeActionKind| kind.as_str().starts_with(asked.as_str());
        params.context.only.as_ref().is_none_or(|only| only.iter().any(covers))
    };
    let path = path_of(&params.text_document.uri);
    let mut actions = Vec::new();
    if is_wanted(CodeActionKind::QUICKFIX) {
        actions.extend(fixes(snapshot, &path, params.range));
        actions.extend(fetch::action(snapshot, &path));
    }
    if is_wanted(CodeActionKind::REFACTOR_REWRITE) {
        let at = TextDocumentPositionParams::new(params.text_document.clone(), params.range.start);
        actions.extend(refactorings(snapshot, &at));
    }
    let actions = actions.into_iter();
    Some(actions.filter_map(|action| to_supported_form(&snapshot.client, action)).collect())
}

pub(crate) fn formatting(
    snapshot: &ServerSnapshot,
    params: DocumentFormattingParams,
) -> Option<Vec<TextEdit>> {
    let (_, lines) = snapshot.file(&params.text_document.uri)?;
    let old = lines.text();
    let new = runs_syntax::format(old)?;
    let whole = Range::new(Position::default(), lines.end());
    Some(Vec::from_iter((new != old).then(|| TextEdit::new(whole, new))))
}

/// For the diagnostics on the lines of a range.
fn fixes(snapshot: &ServerSnapshot, path: &Path, range: Range) -> Vec<CodeAction> {
    let workspace = &snapshot.workspace;
    let of_package = || Some(workspace.package_diagnostics(workspace.package_at(path)?));
    let found = workspace.diagnostics_at(path).or_else(of_package).unwrap_or_default();
    let is_asked_for = |(uri, converted): &(Uri, Diagnostic)| {
        let Range { start, end } = converted.range;
        path_of(uri) == path && start.line <= range.end.line && range.start.line <= end.line
    };
    let mut actions = Vec::new();
    for diagnostic in &found {
        let Some((_, converted)) = to_lsp(snapshot, diagnostic).filter(is_asked_for) else {
            continue;
        };
        let fixes = workspace.file(path).map_or_else(
            || Vec::from_iter(diagnostic.fix.clone()),
            |file| runs_ide::fixes(snapshot.db(), file, diagnostic),
        );
        let fixes = fixes.into_iter().filter(|fix| is_editable(snapshot, fix));
        actions.extend(fixes.enumerate().map(|(rank, fix)| CodeAction {
            edit: Some(snapshot.edit(fix.edits.iter().map(|(at, text)| (at, &**text)))),
            title: fix.title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![converted.clone()]),
            is_preferred: snapshot.client.has_preferred_actions.then_some(rank == 0),
            ..Default::default()
        }));
    }
    actions
}

fn refactorings(snapshot: &ServerSnapshot, at: &TextDocumentPositionParams) -> Vec<CodeAction> {
    let Some((position, _)) = snapshot.position(at) else { return Vec::new() };
    let db = snapshot.db();
    if bundled_packages(db).any(|bundled| bundled == position.file.package(db)) {
        return Vec::new();
    }
    let action = |fix: Fix| CodeAction {
        edit: Some(snapshot.edit(fix.edits.iter().map(|(at, text)| (at, &**text)))),
        title: fix.title,
        kind: Some(CodeActionKind::REFACTOR_REWRITE),
        ..Default::default()
    };
    let found = runs_ide::refactorings(db, position).into_iter();
    found.filter(|fix| is_editable(snapshot, fix)).map(action).collect()
}

fn is_editable(snapshot: &ServerSnapshot, fix: &Fix) -> bool {
    let mut paths = fix.edits.iter().map(|(at, _)| &at.file.path);
    paths.all(|path| {
        snapshot.workspace.release_at(path).is_none() && snapshot.unshared(path).is_none()
    })
}

fn to_supported_form(client: &ClientFeatures, action: CodeAction) -> Option<CodeActionOrCommand> {
    if client.has_action_literals {
        return Some(action.into());
    }
    let edit = action.edit.filter(|_| client.applies_edits);
    let apply = edit.map(|it| Command::new(action.title, APPLY_FIX.into(), Some(vec![json!(it)])));
    action.command.or(apply).map(Into::into)
}
