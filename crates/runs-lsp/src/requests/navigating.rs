//! Requests whose answers are places.

use runs_analysis::Usage;
use runs_ide::Heading;
use tower_lsp_server::ls_types::*;

use super::scores::Score;
use super::symbols::symbol_kind;
use crate::view::View;

pub(crate) fn definition(
    view: &View,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    if let Some(score) = Score::of(view, &params.text_document_position_params.text_document) {
        return Some(score.definition(&params.text_document_position_params));
    }
    let (position, _) = view.position(&params.text_document_position_params)?;
    Some(view.locations(&runs_ide::definition(view.db(), position)).into())
}

pub(crate) fn type_definition(
    view: &View,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (position, _) = view.position(&params.text_document_position_params)?;
    Some(view.locations(&runs_ide::type_definition(view.db(), position)).into())
}

pub(crate) fn implementations(
    view: &View,
    params: GotoDefinitionParams,
) -> Option<GotoDefinitionResponse> {
    let (position, _) = view.position(&params.text_document_position_params)?;
    Some(view.locations(&runs_ide::implementations(view.db(), &view.packages(), position)).into())
}

pub(crate) fn references(view: &View, params: ReferenceParams) -> Option<Vec<Location>> {
    if let Some(score) = Score::of(view, &params.text_document_position.text_document) {
        return Some(score.references(&params));
    }
    let (position, _) = view.position(&params.text_document_position)?;
    let mut found = runs_ide::references(view.db(), &view.packages(), position);
    found.retain(|reference| {
        params.context.include_declaration || reference.usage != Usage::Declare
    });
    Some(view.locations(found.iter().map(|reference| &reference.location)))
}

pub(crate) fn highlights(
    view: &View,
    params: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    if let Some(score) = Score::of(view, &params.text_document_position_params.text_document) {
        return Some(score.highlights(&params.text_document_position_params));
    }
    let (position, lines) = view.position(&params.text_document_position_params)?;
    let highlight = |reference: runs_ide::Reference| DocumentHighlight {
        range: lines.range(&reference.location.range),
        kind: Some(match reference.usage {
            Usage::Declare => DocumentHighlightKind::TEXT,
            Usage::Read => DocumentHighlightKind::READ,
            Usage::Write => DocumentHighlightKind::WRITE,
        }),
    };
    Some(runs_ide::highlights(view.db(), position).into_iter().map(highlight).collect())
}

pub(crate) fn prepare_call_hierarchy(
    view: &View,
    params: CallHierarchyPrepareParams,
) -> Option<Vec<CallHierarchyItem>> {
    let (position, _) = view.position(&params.text_document_position_params)?;
    Some(vec![hierarchy_item(view, runs_ide::callable_at(view.db(), position)?)?])
}

pub(crate) fn incoming_calls(
    view: &View,
    params: CallHierarchyIncomingCallsParams,
) -> Option<Vec<CallHierarchyIncomingCall>> {
    let found = runs_ide::incoming_calls(view.db(), &view.packages(), name_of(view, params.item)?);
    Some(
        calls(view, found)
            .map(|(from, from_ranges)| CallHierarchyIncomingCall { from, from_ranges })
            .collect(),
    )
}

pub(crate) fn outgoing_calls(
    view: &View,
    params: CallHierarchyOutgoingCallsParams,
) -> Option<Vec<CallHierarchyOutgoingCall>> {
    let found = runs_ide::outgoing_calls(view.db(), name_of(view, params.item)?);
    Some(
        calls(view, found)
            .map(|(to, from_ranges)| CallHierarchyOutgoingCall { to, from_ranges })
            .collect(),
    )
}

pub(crate) fn folding_ranges(view: &View, params: FoldingRangeParams) -> Option<Vec<FoldingRange>> {
    let (file, lines) = view.file(&params.text_document.uri)?;
    let fold = |fold: runs_ide::Fold| {
        let Range { start, end } = lines.range(&fold.range);
        let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
        FoldingRange { start_line: start.line, end_line: end.line, kind, ..Default::default() }
    };
    let folds = runs_ide::folds(view.db(), file).into_iter();
    Some(folds.take(view.client.most_folds.unwrap_or(usize::MAX)).map(fold).collect())
}

pub(crate) fn selection_ranges(
    view: &View,
    params: SelectionRangeParams,
) -> Option<Vec<SelectionRange>> {
    let around = |position: Position| {
        let (at, lines) = view
            .position(&TextDocumentPositionParams::new(params.text_document.clone(), position))?;
        let inside = |parent: Option<SelectionRange>, range| {
            Some(SelectionRange { range: lines.range(&range), parent: parent.map(Box::new) })
        };
        let ranges = runs_ide::selection_ranges(view.db(), at);
        ranges.into_iter().rev().fold(None, inside).or_else(|| inside(None, at.offset..at.offset))
    };
    params.positions.iter().copied().map(around).collect()
}

fn name_of(view: &View, item: CallHierarchyItem) -> Option<runs_ide::Position> {
    let at = TextDocumentPositionParams::new(
        TextDocumentIdentifier::new(item.uri),
        item.selection_range.start,
    );
    Some(view.position(&at)?.0)
}

fn calls(
    view: &View,
    found: Vec<runs_ide::CallSites>,
) -> impl Iterator<Item = (CallHierarchyItem, Vec<Range>)> {
    found.into_iter().filter_map(|calls| {
        let sites = view.locations(&calls.sites).into_iter().map(|site| site.range);
        Some((hierarchy_item(view, calls.other)?, sites.collect()))
    })
}

fn hierarchy_item(view: &View, heading: Heading) -> Option<CallHierarchyItem> {
    let (uri, lines) = view.shown(&heading.name_location.file)?;
    Some(CallHierarchyItem {
        name: heading.name,
        kind: symbol_kind(heading.kind),
        uri,
        range: lines.range(&heading.range),
        selection_range: lines.range(&heading.name_location.range),
        detail: None,
        tags: None,
        data: None,
    })
}
