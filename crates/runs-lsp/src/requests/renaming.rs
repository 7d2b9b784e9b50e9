//! Renaming, and choosing how each file gets its part of a rename.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runs_ide::{Companions, Edit, Replay};
use runs_ir::SourceFile;
use runs_workspace::{MANIFEST_NAME, PackageInfo};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;

use super::scores::Score;
use crate::lines::Lines;
use crate::unshared::{Delivery, Rename};
use crate::view::View;

/// The protocol's `RequestFailed`.
const REFUSED: ErrorCode = ErrorCode::ServerError(-32803);

#[derive(Default)]
pub(crate) struct Renamed {
    pub(crate) edit: Option<WorkspaceEdit>,
    /// What is left to do in files that the editor does not share.
    pub(crate) rest: Option<Rename>,
    /// What to tell the user of that.
    pub(crate) notice: Option<String>,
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

pub(crate) fn rename(view: &View, params: RenameParams) -> Result<Renamed> {
    if let Some(score) = Score::of(view, &params.text_document_position.text_document) {
        return Ok(Renamed { edit: Some(score.rename(&params)?), ..Renamed::default() });
    }
    let Some((position, _)) = view.position(&params.text_document_position) else {
        return Ok(Renamed::default());
    };
    let (db, new) = (view.db(), &params.new_name);
    let packages: Vec<_> = view.snapshot.packages().map(|info| companions(view, info)).collect();
    let edits = runs_ide::rename(db, &packages, position, new).map_err(refusal)?;
    check_is_editable(view, edits.iter().map(|(at, _)| at))?;
    Ok(match Replay::new(db, &packages, position, new, &edits) {
        Some(replay) => deliver(view, replay, &edits),
        None => Renamed { edit: Some(view.edit([])), ..Renamed::default() },
    })
}

pub(super) fn refusal(reason: String) -> Error {
    Error { code: REFUSED, message: reason.into(), data: None }
}

fn deliver(view: &View, replay: Replay, edits: &[Edit]) -> Renamed {
    let (mut sent, mut followers, mut waiting) = (Vec::new(), Vec::new(), 0);
    for edits in edits.chunk_by(|(a, _), (b, _)| a.file.path == b.file.path) {
        let (file, path) = (&edits[0].0.file, &edits[0].0.file.path);
        let Some((uri, lines)) = view.shown(file) else { continue };
        let edit = |(at, text): &Edit| TextEdit::new(lines.range(&at.range), text.clone());
        if path == replay.origin() || view.document(path).is_some() {
            sent.push((uri, edits.iter().map(edit).collect()));
        } else if must_wait(view, path) {
            followers.push((path.clone(), Delivery::OnSave));
            waiting += 1;
        } else {
            let renamed = replay.redo(path, &lines.text());
            let earlier_end = view.unshared(path).and_then(|it| it.sent_end);
            let end = Lines::of_file(&renamed, view.client.encoding).end().max(lines.end());
            let on_disk = runs_workspace::read_text(path).unwrap_or_default().into();
            followers.push((path.clone(), Delivery::Sent { on_disk, end }));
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
        view.document(path).is_none()
            && view.snapshot.release_at(path).is_none()
            && must_wait(view, path)
    };
    followers
        .extend(replay.companion_paths().filter(is_unseen).map(|it| (it.into(), Delivery::OnSave)));
    let origin = replay.origin().file_name().unwrap_or_default().display();
    let notice = match waiting {
        0 => None,
        1 => Some(format!("1 more file will change when {origin} is saved")),
        _ => Some(format!("{waiting} more files will change when {origin} is saved")),
    };
    Renamed { edit: Some(view.workspace_edit(sent)), rest: Rename::new(replay, followers), notice }
}

/// Whether the editor could be holding a text of this file that it has not shared.
fn must_wait(view: &View, path: &Path) -> bool {
    if let Some(earlier) = view.unshared(path) {
        return earlier.sent_end.is_none();
    }
    let is_json = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    let would_be_shared = match view.snapshot.file(path) {
        // Neovim starts another server for each package.
        Some(file) => {
            view.client.shares_on_request || view.has_open_source(file.package(view.db()))
        }
        None => view.client.shares_on_request && (is_json || path.ends_with(MANIFEST_NAME)),
    };
    view.client.is_editor && !would_be_shared
}

fn companions(view: &View, info: &PackageInfo) -> Companions {
    let read = |path: PathBuf| {
        let open = view.document(&path).map(|document| document.lines.text().into());
        let expected = || Some(view.unshared(&path)?.text.clone());
        let on_disk = || Some(runs_workspace::read_text(&path).ok()?.into());
        let text = open.or_else(expected).or_else(on_disk)?;
        Some(Arc::new(SourceFile { path, text }))
    };
    Companions {
        package: info.package,
        folder: info.folder.clone(),
        manifest: info.manifest.as_ref().map(|manifest| manifest.file.clone()),
        tests: info.test_files().into_iter().flatten().filter_map(read).collect(),
    }
}

fn check_is_editable<'a>(
    view: &View,
    places: impl IntoIterator<Item = &'a runs_analysis::Location>,
) -> Result<()> {
    match places.into_iter().find_map(|place| view.snapshot.release_at(&place.file.path)) {
        Some(release) => Err(refusal(format!(
            "this name is part of {}, and a release cannot change; `runs fork` makes a copy that can",
            release.pin()
        ))),
        None => Ok(()),
    }
}
