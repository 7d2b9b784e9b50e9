//! The client capabilities that the server acts on. A client is sent nothing that it has not
//! declared.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::*;

use crate::lines::Encoding;

#[derive(Debug, Clone, Default)]
pub(crate) struct ClientFeatures {
    pub(crate) encoding: Encoding,
    /// It is an editor, which may hold unsaved text of any file, and not a tool that takes an edit
    /// and ends.
    pub(crate) is_editor: bool,
    /// It can be asked to share more kinds of file than it was set up to.
    pub(crate) has_dynamic_sync: bool,
    pub(crate) applies_edits: bool,
    pub(crate) has_versioned_edits: bool,
    pub(crate) prepares_renames: bool,
    pub(crate) shows_progress: bool,
    /// Whether it carries out the commands of our code lenses.
    pub(crate) has_commands: bool,

    pub(crate) has_action_literals: bool,
    pub(crate) has_preferred_actions: bool,

    pub(crate) has_snippets: bool,
    pub(crate) indents_completions: bool,
    /// It knows more kinds than those of the protocol's first version.
    pub(crate) has_all_completion_kinds: bool,
    pub(crate) has_all_document_symbol_kinds: bool,
    pub(crate) has_all_workspace_symbol_kinds: bool,
    pub(crate) has_nested_symbols: bool,
    pub(crate) has_label_offsets: bool,
    pub(crate) max_folds: Option<usize>,

    pub(crate) completion_markup: Markup,
    pub(crate) hover_markup: Markup,
    pub(crate) signature_markup: Markup,

    pub(crate) has_related_information: bool,
    pub(crate) has_unnecessary_tag: bool,
    pub(crate) refuses_diagnostic_versions: bool,

    /// The types and modifiers that it knows, if it lists them.
    pub(crate) tokens: Option<SemanticTokensLegend>,
    pub(crate) refreshes_hints: bool,
    pub(crate) refreshes_tokens: bool,
    pub(crate) refreshes_lenses: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Markup {
    #[default]
    Plain,
    Markdown,
}

impl ClientFeatures {
    pub(crate) fn of(params: &InitializeParams) -> ClientFeatures {
        // As JSON, a capability has the path that the specification gives it.
        let declared = json!(params.capabilities);
        let at = |path: &str| path.split('.').fold(&declared, |value, key| &value[key]);
        let is_on = |path: &str| *at(path) == true;
        let is_given = |path: &str| !at(path).is_null();
        let lists =
            |path: &str, item: Value| at(path).as_array().is_some_and(|it| it.contains(&item));
        let preferred = |path: &str| match at(path)[0] == "markdown" {
            true => Markup::Markdown,
            false => Markup::Plain,
        };
        let tokens = params.capabilities.text_document.as_ref();
        let tokens = tokens.and_then(|it| it.semantic_tokens.clone());
        ClientFeatures {
            encoding: match lists("general.positionEncodings", json!(PositionEncodingKind::UTF8)) {
                true => Encoding::Utf8,
                false => Encoding::Utf16,
            },
            is_editor: params.client_info.is_some() && is_on("workspace.applyEdit"),
            has_dynamic_sync: is_on("textDocument.synchronization.dynamicRegistration"),
            applies_edits: is_on("workspace.applyEdit"),
            has_versioned_edits: is_on("workspace.workspaceEdit.documentChanges"),
            prepares_renames: is_on("textDocument.rename.prepareSupport"),
            shows_progress: is_on("window.workDoneProgress"),
            has_commands: is_on("experimental.runsCommands"),

            has_action_literals: is_given("textDocument.codeAction.codeActionLiteralSupport"),
            has_preferred_actions: is_on("textDocument.codeAction.isPreferredSupport"),

            has_snippets: is_on("textDocument.completion.completionItem.snippetSupport"),
            indents_completions: lists(
                "textDocument.completion.completionItem.insertTextModeSupport.valueSet",
                json!(InsertTextMode::ADJUST_INDENTATION),
            ),
            has_all_completion_kinds: is_given(
                "textDocument.completion.completionItemKind.valueSet",
            ),
            has_all_document_symbol_kinds: is_given(
                "textDocument.documentSymbol.symbolKind.valueSet",
            ),
            has_all_workspace_symbol_kinds: is_given("workspace.symbol.symbolKind.valueSet"),
            has_nested_symbols: is_on(
                "textDocument.documentSymbol.hierarchicalDocumentSymbolSupport",
            ),
            has_label_offsets: is_on(
                "textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport",
            ),
            max_folds: at("textDocument.foldingRange.rangeLimit").as_u64().map(|it| it as usize),

            completion_markup: preferred(
                "textDocument.completion.completionItem.documentationFormat",
            ),
            hover_markup: preferred("textDocument.hover.contentFormat"),
            signature_markup: preferred(
                "textDocument.signatureHelp.signatureInformation.documentationFormat",
            ),

            has_related_information: is_on("textDocument.publishDiagnostics.relatedInformation"),
            has_unnecessary_tag: lists(
                "textDocument.publishDiagnostics.tagSupport.valueSet",
                json!(DiagnosticTag::UNNECESSARY),
            ),
            refuses_diagnostic_versions: *at("textDocument.publishDiagnostics.versionSupport")
                == false,

            tokens: tokens.filter(|it| !it.token_types.is_empty()).map(|it| SemanticTokensLegend {
                token_types: it.token_types,
                token_modifiers: it.token_modifiers,
            }),
            refreshes_hints: is_on("workspace.inlayHint.refreshSupport"),
            refreshes_tokens: is_on("workspace.semanticTokens.refreshSupport"),
            refreshes_lenses: is_on("workspace.codeLens.refreshSupport"),
        }
    }
}
