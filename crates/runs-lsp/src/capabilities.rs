//! What the server offers, and what it needs to know of the client.

use tower_lsp_server::ls_types::*;

use crate::fetch;
use crate::lines::Encoding;
use crate::requests::semantic_legend;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ClientTraits {
    pub(crate) encoding: Encoding,
    pub(crate) has_snippets: bool,
    /// Whether it carries out the commands of our code lenses.
    has_commands: bool,
    pub(crate) shows_progress: bool,
}

impl ClientTraits {
    pub(crate) fn of(client: &ClientCapabilities) -> ClientTraits {
        let encodings =
            client.general.iter().flat_map(|general| &general.position_encodings).flatten();
        let has_utf8 =
            encodings.into_iter().any(|encoding| *encoding == PositionEncodingKind::UTF8);
        let has_snippets = || {
            client
                .text_document
                .as_ref()?
                .completion
                .as_ref()?
                .completion_item
                .as_ref()?
                .snippet_support
        };
        ClientTraits {
            encoding: if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            has_snippets: has_snippets().unwrap_or(false),
            has_commands: client.experimental.as_ref().is_some_and(|it| it["runsCommands"] == true),
            shows_progress: client.window.as_ref().and_then(|it| it.work_done_progress)
                == Some(true),
        }
    }
}

pub(crate) fn offered(client: ClientTraits) -> ServerCapabilities {
    let on = |characters: &str| Some(characters.chars().map(String::from).collect());
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let tokens = SemanticTokensOptions {
        legend: semantic_legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(match client.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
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
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        inlay_hint_provider: Some(OneOf::Left(true)),
        inline_value_provider: Some(OneOf::Left(true)),
        code_lens_provider: client
            .has_commands
            .then_some(CodeLensOptions { resolve_provider: None }),
        semantic_tokens_provider: Some(tokens.into()),
        code_action_provider: Some(actions.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![fetch::COMMAND.to_owned()],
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
