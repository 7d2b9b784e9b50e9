//! Handlers for document symbols and workspace symbols.

use runs_analysis::ItemKind;
use runs_ide::{OutlineEntry, SemanticKind};
use tower_lsp_server::ls_types::*;

use super::scores::ScoreDocument;
use crate::lines::Lines;
use crate::snapshot::ServerSnapshot;

pub(crate) fn document_symbols(
    snapshot: &ServerSnapshot,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let knows_all = snapshot.client.has_all_document_symbol_kinds;
    let tree = match ScoreDocument::of(snapshot, &params.text_document) {
        Some(score) => score.symbols(),
        None => {
            let (file, lines) = snapshot.file(&params.text_document.uri)?;
            nested(runs_ide::document_outline(snapshot.db(), file), &lines, knows_all)
        }
    };
    Some(match snapshot.client.has_nested_symbols {
        true => tree.into(),
        false => flat(tree, &params.text_document.uri, None).into(),
    })
}

pub(crate) fn workspace_symbols(
    snapshot: &ServerSnapshot,
    params: WorkspaceSymbolParams,
) -> Option<WorkspaceSymbolResponse> {
    let knows_all = snapshot.client.has_all_workspace_symbol_kinds;
    let symbol = |entry: OutlineEntry| {
        Some(WorkspaceSymbol {
            location: OneOf::Left(snapshot.location(&entry.name_location)?),
            kind: supported_symbol_kind(symbol_kind(entry.kind), knows_all),
            name: entry.name,
            tags: None,
            container_name: None,
            data: None,
        })
    };
    let found = runs_ide::workspace_symbols(snapshot.db(), &snapshot.packages(), &params.query);
    Some(WorkspaceSymbolResponse::Nested(found.into_iter().filter_map(symbol).collect()))
}

/// The kind, or the nearest one in the protocol's first version.
pub(super) fn supported_symbol_kind(kind: SymbolKind, knows_all: bool) -> SymbolKind {
    match kind {
        _ if knows_all => kind,
        SymbolKind::STRUCT | SymbolKind::TYPE_PARAMETER => SymbolKind::CLASS,
        SymbolKind::ENUM_MEMBER => SymbolKind::CONSTANT,
        _ => kind,
    }
}

pub(super) fn symbol_kind(kind: SemanticKind) -> SymbolKind {
    match kind {
        SemanticKind::Item(ItemKind::Enum) => SymbolKind::ENUM,
        SemanticKind::Item(ItemKind::Const) => SymbolKind::CONSTANT,
        SemanticKind::Item(ItemKind::Processor | ItemKind::Test) => SymbolKind::FUNCTION,
        SemanticKind::Item(ItemKind::Network | ItemKind::SubNetwork) => SymbolKind::MODULE,
        SemanticKind::Item(ItemKind::Number | ItemKind::Field) => SymbolKind::TYPE_PARAMETER,
        SemanticKind::Item(_) => SymbolKind::STRUCT,
        SemanticKind::Member => SymbolKind::ENUM_MEMBER,
        SemanticKind::Field => SymbolKind::FIELD,
        _ => SymbolKind::VARIABLE,
    }
}

fn nested(entries: Vec<OutlineEntry>, lines: &Lines, knows_all: bool) -> Vec<DocumentSymbol> {
    #[expect(deprecated, reason = "the field must be given")]
    let symbol = |entry: OutlineEntry| DocumentSymbol {
        name: entry.name,
        detail: entry.detail,
        kind: supported_symbol_kind(symbol_kind(entry.kind), knows_all),
        range: lines.range(&entry.range),
        selection_range: lines.range(&entry.name_location.range),
        children: Some(nested(entry.parts, lines, knows_all)),
        tags: None,
        deprecated: None,
    };
    entries.into_iter().map(symbol).collect()
}

fn flat(tree: Vec<DocumentSymbol>, uri: &Uri, container: Option<&str>) -> Vec<SymbolInformation> {
    let mut list = Vec::new();
    for DocumentSymbol { name, kind, range, children, .. } in tree {
        let parts = flat(children.unwrap_or_default(), uri, Some(&name));
        #[expect(deprecated, reason = "the field must be given")]
        let symbol = SymbolInformation {
            name,
            kind,
            location: Location::new(uri.clone(), range),
            container_name: container.map(String::from),
            tags: None,
            deprecated: None,
        };
        list.extend([symbol].into_iter().chain(parts));
    }
    list
}
