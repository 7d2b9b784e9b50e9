//! The server capabilities, static and dynamically registered.

use serde_json::json;
use tower_lsp_server::ls_types::*;

use crate::client::ClientFeatures;
use crate::fetch;
use crate::lines::Encoding;
use crate::requests::{APPLY_FIX, semantic_legend};

/// Asks a client to share tests and data files too, so that a rename can edit them as any other.
pub(crate) fn json_sync_registrations() -> Vec<Registration> {
    let selector = json!([{ "scheme": "file", "pattern": "**/*.[jJ][sS][oO][nN]" }]);
    let registration = |event: &str| {
        let mut options = json!({ "documentSelector": selector });
        if event == "didChange" {
            options["syncKind"] = json!(TextDocumentSyncKind::INCREMENTAL);
        }
        Registration {
            id: format!("runs/json/{event}"),
            method: format!("textDocument/{event}"),
            register_options: Some(options),
        }
    };
    ["didOpen", "didChange", "didClose"].map(registration).into()
}

pub(crate) fn server_capabilities(client: &ClientFeatures) -> ServerCapabilities {
    let on = |characters: &str| Some(characters.chars().map(String::from).collect());
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let tokens = SemanticTokensOptions {
        legend: semantic_legend(client),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE]),
        ..Default::default()
    };
    let renames = RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(match client.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: on(".:"),
            resolve_provider: Some(true),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: on("(,"),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        type_definition_provider: Some(true.into()),
        implementation_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        rename_provider: Some(match client.prepares_renames {
            true => OneOf::Right(renames),
            false => OneOf::Left(true),
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        inline_value_provider: Some(OneOf::Left(true)),
        code_lens_provider: client
            .has_commands
            .then_some(CodeLensOptions { resolve_provider: None }),
        semantic_tokens_provider: Some(tokens.into()),
        code_action_provider: Some(match client.has_action_literals {
            true => actions.into(),
            false => true.into(),
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![fetch::COMMAND.to_owned(), APPLY_FIX.to_owned()],
            ..Default::default()
        }),
        document_formatting_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}
