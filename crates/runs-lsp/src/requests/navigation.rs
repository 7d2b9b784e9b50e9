//! Handlers for definitions, references, highlights, the call hierarchy, and folding and selection
//! ranges.

use runs_analysis::Usage;
use runs_ide::OutlineEntry;
use tower_lsp_server::ls_types::*;

use super::scores::ScoreDocument;
use super::symbols::symbol_kind;
use crate::snapshot::ServerSnapshot;

pub(crate) fn definition(
    snapshot: &ServerSnapshot,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    if let Some(score) =
        ScoreDocument::of(snapshot, &params.text_document_position_params.text_document)
    {
        return Some(score.definition(&params.text_document_position_params));
    }
    let (position, _) = snapshot.position(&params.text_document_position_params)?;
    Some(snapshot.locations(&runs_ide::definition(snapshot.db(), position)).into())
}

pub(crate) fn type_definition(
    snapshot: &ServerSnapshot,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (position, _) = snapshot.position(&params.text_document_position_params)?;
    Some(snapshot.locations(&runs_ide::type_definition(snapshot.db(), position)).into())
}

pub(crate) fn implementations(
    snapshot: &ServerSnapshot,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (position, _) = snapshot.position(&params.text_document_position_params)?;
    Some(
        snapshot
            .locations(&runs_ide::implementations(snapshot.db(), &snapshot.packages(), position))
            .into(),
    )
}

pub(crate) fn references(
    snapshot: &ServerSnapshot,
    params: ReferenceParams,
) -> Option<Vec<Location>> {
    if let Some(score) = ScoreDocument::of(snapshot, &params.text_document_position.text_document) {
        return Some(score.references(&params));
    }
    let (position, _) = snapshot.position(&params.text_document_position)?;
    let mut found = runs_ide::references(snapshot.db(), &snapshot.packages(), position);
    found.retain(|reference| {
        params.context.include_declaration || reference.usage != Usage::Declare
    });
    Some(snapshot.locations(found.iter().map(|reference| &reference.location)))
}

pub(crate) fn highlights(
    snapshot: &ServerSnapshot,
    params: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    if let Some(score) =
        ScoreDocument::of(snapshot, &params.text_document_position_params.text_document)
    {
        return Some(score.highlights(&params.text_document_position_params));
    }
    let (position, lines) = snapshot.position(&params.text_document_position_params)?;
    let highlight = |reference: runs_ide::Reference| DocumentHighlight {
        range: lines.range(&reference.location.range),
        kind: Some(match reference.usage {
            Usage::Declare => DocumentHighlightKind::TEXT,
            Usage::Read => DocumentHighlightKind::READ,
            Usage::Write => DocumentHighlightKind::WRITE,
        }),
    };
    Some(runs_ide::highlights(snapshot.db(), position).into_iter().map(highlight).collect())
}

pub(crate) fn prepare_call_hierarchy(
    snapshot: &ServerSnapshot,
    params: CallHierarchyPrepareParams,
) -> Option<Vec<CallHierarchyItem>> {
    let (position, _) = snapshot.position(&params.text_document_position_params)?;
    Some(vec![hierarchy_item(snapshot, runs_ide::callable_at(snapshot.db(), position)?)?])
}

pub(crate) fn incoming_calls(
    snapshot: &ServerSnapshot,
    params: CallHierarchyIncomingCallsParams,
) -> Option<Vec<CallHierarchyIncomingCall>> {
    let found = runs_ide::incoming_calls(
        snapshot.db(),
        &snapshot.packages(),
        name_of(snapshot, params.item)?,
    );
    Some(
        calls(snapshot, found)
            .map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges })
            .collect(),
    )
}

pub(crate) fn outgoing_calls(
    snapshot: &ServerSnapshot,
    params: CallHierarchyOutgoingCallsParams,
) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let found = runs_ide::outgoing_calls(snapshot.db(), name_of(snapshot, params.item)?);
    Some(
        calls(snapshot, found)
            .map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges })
            .collect(),
    )
}

pub(crate) fn folding_ranges(
    snapshot: &ServerSnapshot,
    params: FoldingRangeParams,
) -> Option<Vec<FoldingRange>> {
    let (file, lines) = snapshot.file(&params.text_document.uri)?;
    let fold = |fold: runs_ide::Fold| {
        let Range { start, end } = lines.range(&fold.range);
        let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
        FoldingRange { start_line: start.line, end_line: end.line, kind, ..Default::default() }
    };
    let folds = runs_ide::folds(snapshot.db(), file).into_iter();
    Some(folds.take(snapshot.client.max_folds.unwrap_or(usize::MAX)).map(fold).collect())
}

pub(crate) fn selection_ranges(
    snapshot: &ServerSnapshot,
    params: SelectionRangeParams,
) -> Option<Vec<SelectionRange>> {
    let around = |position: Position| {
        let (at, lines) = snapshot
            .position(&TextDocumentPositionParams::new(params.text_document.clone(), position))?;
        let inside = |parent: Option<SelectionRange>, range| {
            Some(SelectionRange { range: lines.range(&range), parent: parent.map(Box::new) })
        };
        let ranges = runs_ide::selection_ranges(snapshot.db(), at);
        ranges.into_iter().rev().fold(None, inside).or_else(|| inside(None, at.offset..at.offset))
    };
    params.positions.iter().copied().map(around).collect()
}

fn name_of(snapshot: &ServerSnapshot, item: CallHierarchyItem) -> Option<runs_ide::FilePosition> {
    let at = TextDocumentPositionParams::new(
        TextDocumentIdentifier::new(item.uri),
        item.selection_range.start,
    );
    Some(snapshot.position(&at)?.0)
}

fn calls(
    snapshot: &ServerSnapshot,
    found: Vec<runs_ide::CallSites>,
) -> impl Iterator<Item = (CallHierarchyItem, Vec<Range>)> {
    found.into_iter().filter_map(|calls| {
        let sites = snapshot.locations(&calls.sites).into_iter().map(|site| site.range);
        Some((hierarchy_item(snapshot, calls.other)?, sites.collect()))
    })
}

fn hierarchy_item(snapshot: &ServerSnapshot, entry: OutlineEntry) -> Option<CallHierarchyItem> {
    let (uri, lines) = snapshot.uri_and_lines(&entry.name_location.file)?;
    Some(CallHierarchyItem {
        name: entry.name,
        kind: symbol_kind(entry.kind),
        uri,
        range: lines.range(&entry.range),
        selection_range: lines.range(&entry.name_location.range),
        detail: None,
        tags: None,
        data: None,
    })
}
