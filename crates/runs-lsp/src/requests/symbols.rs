//! The outline of a document, and the search for a declaration.

use runs_analysis::ItemKind;
use runs_ide::{Heading, Kind};
use tower_lsp_server::ls_types::*;

use super::scores::Score;
use crate::lines::Lines;
use crate::view::View;

pub(crate) fn document_symbols(
    view: &View,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let knows_all = view.client.has_all_document_symbol_kinds;
    let tree = match Score::of(view, &params.text_document) {
        Some(score) => score.symbols(),
        None => {
            let (file, lines) = view.file(&params.text_document.uri)?;
            nested(runs_ide::document_outline(view.db(), file), &lines, knows_all)
        }
    };
    Some(match view.client.has_nested_symbols {
        true => tree.into(),
        false => flat(tree, &params.text_document.uri, None).into(),
    })
}

pub(crate) fn workspace_symbols(
    view: &View,
    params: WorkspaceSymbolParams,
) -> Option<WorkspaceSymbolResponse> {
    let knows_all = view.client.has_all_workspace_symbol_kinds;
    let symbol = |heading: Heading| {
        Some(WorkspaceSymbol {
            location: OneOf::Left(view.location(&heading.name_location)?),
            kind: known_symbol_kind(symbol_kind(heading.kind), knows_all),
            name: heading.name,
            tags: None,
            container_name: None,
            data: None,
        })
    };
    let found = runs_ide::workspace_symbols(view.db(), &view.packages(), &params.query);
    Some(WorkspaceSymbolResponse::Nested(found.into_iter().filter_map(symbol).collect()))
}

/// The kind, or the nearest one in the protocol's first version.
pub(super) fn known_symbol_kind(kind: SymbolKind, knows_all: bool) -> SymbolKind {
    match kind {
        _ if knows_all => kind,
        SymbolKind::STRUCT | SymbolKind::TYPE_PARAMETER => SymbolKind::CLASS,
        SymbolKind::ENUM_MEMBER => SymbolKind::CONSTANT,
        _ => kind,
    }
}

pub(super) fn symbol_kind(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Item(ItemKind::Enum) => SymbolKind::ENUM,
        Kind::Item(ItemKind::Const) => SymbolKind::CONSTANT,
        Kind::Item(ItemKind::Processor) => SymbolKind::FUNCTION,
        Kind::Item(ItemKind::Network | ItemKind::SubNetwork) => SymbolKind::MODULE,
        Kind::Item(ItemKind::Number | ItemKind::Field) => SymbolKind::TYPE_PARAMETER,
        Kind::Item(_) => SymbolKind::STRUCT,
        Kind::Member => SymbolKind::ENUM_MEMBER,
        Kind::Field => SymbolKind::FIELD,
        _ => SymbolKind::VARIABLE,
    }
}

fn nested(headings: Vec<Heading>, lines: &Lines, knows_all: bool) -> Vec<DocumentSymbol> {
    #[expect(deprecated, reason = "the field must be given")]
    let symbol = |heading: Heading| DocumentSymbol {
        name: heading.name,
        detail: heading.detail,
        kind: known_symbol_kind(symbol_kind(heading.kind), knows_all),
        range: lines.range(&heading.range),
        selection_range: lines.range(&heading.name_location.range),
        children: Some(nested(heading.parts, lines, knows_all)),
        tags: None,
        deprecated: None,
    };
    headings.into_iter().map(symbol).collect()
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
