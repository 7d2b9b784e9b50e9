//! Handlers for rename. They also decide which files are edited by the client, and which are
//! [deferred](crate::deferred_renames).

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_ide::{Edit, NonSourceFiles, RecordedRename};
use runs_text::SourceFile;
use runs_workspace::{MANIFEST_NAME, PackageInfo};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use super::scores::ScoreDocument;
use crate::deferred_renames::{DeferredRename, Delivery};
use crate::lines::Lines;
use crate::snapshot::ServerSnapshot;

/// The protocol's `RequestFailed`.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

#[derive(Default)]
pub(crate) struct RenameOutcome {
    pub(crate) edit: Option<WorkspaceEdit>,
    /// What is left to do in files that the editor does not share.
    pub(crate) deferred: Option<DeferredRename>,
    /// What to tell the user of that.
    pub(crate) notice: Option<String>,
}

pub(crate) fn prepare_rename(
    snapshot: &ServerSnapshot,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    if let Some(score) = ScoreDocument::of(snapshot, &params.text_document) {
        return score.prepare_rename(&params).map(Some);
    }
    let Some((position, lines)) = snapshot.position(&params) else { return Ok(None) };
    let range = runs_ide::prepare_rename(snapshot.db(), position).map_err(request_failed)?;
    check_is_editable(snapshot, &runs_ide::definition(snapshot.db(), position))?;
    Ok(Some(PrepareRenameResponse::Range(lines.range(&range))))
}

pub(crate) fn rename(snapshot: &ServerSnapshot, params: RenameParams) -> Result<RenameOutcome> {
    if let Some(score) = ScoreDocument::of(snapshot, &params.text_document_position.text_document) {
        return Ok(RenameOutcome {
            edit: Some(score.rename(&params)?),
            ..RenameOutcome::default()
        });
    }
    let Some((position, _)) = snapshot.position(&params.text_document_position) else {
        return Ok(RenameOutcome::default());
    };
    let (db, new) = (snapshot.db(), &params.new_name);
    let packages: Vec<_> =
        snapshot.workspace.packages().map(|info| non_source_files(snapshot, info)).collect();
    let edits = runs_ide::rename(db, &packages, position, new).map_err(request_failed)?;
    check_is_editable(snapshot, edits.iter().map(|(at, _)| at))?;
    Ok(match RecordedRename::new(db, &packages, position, new, &edits) {
        Some(recorded) => deliver(snapshot, recorded, &edits),
        None => RenameOutcome { edit: Some(snapshot.edit([])), ..RenameOutcome::default() },
    })
}

pub(super) fn request_failed(reason: String) -> Error {
    Error { code: REQUEST_FAILED, message: reason.into(), data: None }
}

fn deliver(snapshot: &ServerSnapshot, recorded: RecordedRename, edits: &[Edit]) -> RenameOutcome {
    let (mut sent, mut dependents, mut waiting) = (Vec::new(), Vec::new(), 0);
    for edits in edits.chunk_by(|(a, _), (b, _)| a.file.path == b.file.path) {
        let (file, path) = (&edits[0].0.file, &edits[0].0.file.path);
        let Some((uri, lines)) = snapshot.uri_and_lines(file) else { continue };
        let edit = |(at, text): &Edit| TextEdit::new(lines.range(&at.range), text.clone());
        if path == recorded.origin() || snapshot.document(path).is_some() {
            sent.push((uri, edits.iter().map(edit).collect()));
        } else if must_wait(snapshot, path) {
            dependents.push((path.clone(), Delivery::OnSave));
            waiting += 1;
        } else {
            let renamed = recorded.redo(path, lines.text());
            let earlier_end = snapshot.unshared(path).and_then(|it| it.sent_end);
            let end = Lines::of_file(renamed.as_str().into(), snapshot.client.encoding)
                .end()
                .max(lines.end());
            let on_disk = runs_workspace::read_text(path).unwrap_or_default().into();
            dependents.push((path.clone(), Delivery::Sent { on_disk, end }));
            sent.push(match earlier_end {
                None => (uri, edits.iter().map(edit).collect()),
                // The client may or may not still have an earlier rename there.
                Some(end) => {
                    (uri, vec![TextEdit::new(Range::new(Position::default(), end), renamed)])
                }
            });
        }
    }
    // Unsaved text could have the name where the disk's has not.
    let is_unseen = |path: &&Path| {
        snapshot.document(path).is_none()
            && snapshot.workspace.release_at(path).is_none()
            && must_wait(snapshot, path)
    };
    dependents.extend(
        recorded.non_source_paths().filter(is_unseen).map(|it| (it.into(), Delivery::OnSave)),
    );
    let origin = recorded.origin().file_name().unwrap_or_default().display();
    let notice = match waiting {
        0 => None,
        1 => Some(format!("1 more file will change when {origin} is saved")),
        _ => Some(format!("{waiting} more files will change when {origin} is saved")),
    };
    RenameOutcome {
        edit: Some(snapshot.workspace_edit(sent)),
        deferred: DeferredRename::new(recorded, dependents),
        notice,
    }
}

/// Whether the editor could be holding a text of this file that it has not shared.
fn must_wait(snapshot: &ServerSnapshot, path: &Path) -> bool {
    if let Some(earlier) = snapshot.unshared(path) {
        return earlier.sent_end.is_none();
    }
    let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let would_be_shared = match snapshot.workspace.file(path) {
        // Neovim starts another server for each package.
        Some(file) => {
            snapshot.client.has_dynamic_sync
                || snapshot.has_open_source(file.package(snapshot.db()))
        }
        None => snapshot.client.has_dynamic_sync && (is_json || path.ends_with(MANIFEST_NAME)),
    };
    snapshot.client.is_editor && !would_be_shared
}

fn non_source_files(snapshot: &ServerSnapshot, info: &PackageInfo) -> NonSourceFiles {
    let read = |path: PathBuf| {
        let open = snapshot.document(&path).map(|document| document.lines.text().into());
        let expected = || Some(snapshot.unshared(&path)?.text.clone());
        let on_disk = || Some(runs_workspace::read_text(&path).ok()?.into());
        let text = open.or_else(expected).or_else(on_disk)?;
        Some(Arc::new(SourceFile { path, text }))
    };
    NonSourceFiles {
        package: info.package,
        folder: info.folder.clone(),
        manifest: info.manifest.as_ref().map(|manifest| manifest.file.clone()),
        tests: info.test_files().into_iter().flatten().filter_map(read).collect(),
    }
}

fn check_is_editable<'a>(
    snapshot: &ServerSnapshot,
    places: impl IntoIterator<Item = &'a runs_analysis::Location>,
) -> Result<()> {
    match places.into_iter().find_map(|place| snapshot.workspace.release_at(&place.file.path)) {
        Some(release) => Err(request_failed(format!(
            "this name is part of {}, and a release cannot change; `runs fork` makes a copy that can",
            release.pin()
        ))),
        None => Ok(()),
    }
}
