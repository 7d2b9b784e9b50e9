//! Handlers for hover, signature help, inlay hints and semantic tokens.

use runs_analysis::{ItemKind, Usage};
use runs_ide::{HintKind, SemanticKind};
use tower_lsp_server::ls_types::*;

use super::scores::ScoreDocument;
use crate::client::ClientFeatures;
use crate::snapshot::ServerSnapshot;

const TOKEN_TYPES: [SemanticTokenType; 14] = [
    SemanticTokenType::TYPE,
    SemanticTokenType::STRUCT,
    SemanticTokenType::ENUM,
    SemanticTokenType::ENUM_MEMBER,
    SemanticTokenType::FUNCTION,
    SemanticTokenType::PROPERTY,
    SemanticTokenType::PARAMETER,
    SemanticTokenType::VARIABLE,
    SemanticTokenType::NAMESPACE,
    SemanticTokenType::KEYWORD,
    SemanticTokenType::NUMBER,
    SemanticTokenType::STRING,
    SemanticTokenType::COMMENT,
    SemanticTokenType::TYPE_PARAMETER,
];

type Applies = fn(&runs_ide::Token) -> bool;

const TOKEN_MODIFIERS: [(SemanticTokenModifier, Applies); 4] = [
    (SemanticTokenModifier::DECLARATION, |token| token.usage == Some(Usage::Declare)),
    (SemanticTokenModifier::MODIFICATION, |token| token.usage == Some(Usage::Write)),
    (SemanticTokenModifier::READONLY, |token| token.kind == SemanticKind::Item(ItemKind::Const)),
    (SemanticTokenModifier::DEFAULT_LIBRARY, |token| {
        matches!(token.kind, SemanticKind::BuiltInType | SemanticKind::BuiltInFunction)
    }),
];

pub(crate) fn hover(snapshot: &ServerSnapshot, params: HoverParams) -> Option<Hover> {
    if let Some(score) =
        ScoreDocument::of(snapshot, &params.text_document_position_params.text_document)
    {
        return score.hover(&params.text_document_position_params);
    }
    let (position, lines) = snapshot.position(&params.text_document_position_params)?;
    let mut hover = runs_ide::hover(snapshot.db(), position)?;
    hover.facts.extend(crate::fetch::provenance(snapshot, position));
    let paragraphs = hover.documentation.iter().chain(&hover.facts).map(String::as_str);
    Some(Hover {
        contents: snapshot.client.hover_markup.hover(Some(&hover.code), paragraphs),
        range: Some(lines.range(&hover.range)),
    })
}

pub(crate) fn signature_help(
    snapshot: &ServerSnapshot,
    params: SignatureHelpParams,
) -> Option<SignatureHelp> {
    let (position, _) = snapshot.position(&params.text_document_position_params)?;
    let help = runs_ide::signature_help(snapshot.db(), position)?;
    let markup = snapshot.client.signature_markup;
    let input = |(range, comment): (std::ops::Range<usize>, _)| ParameterInformation {
        label: match snapshot.client.has_label_offsets {
            true => ParameterLabel::LabelOffsets([range.start, range.end].map(|end| {
                // A default may be a string of any characters.
                help.label[..end].encode_utf16().count() as u32
            })),
            false => ParameterLabel::Simple(help.label[range].to_owned()),
        },
        documentation: markup.documentation(comment),
    };
    let signature = SignatureInformation {
        parameters: Some(help.inputs.into_iter().map(input).collect()),
        label: help.label,
        documentation: markup.documentation(help.documentation),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(help.active as u32),
    })
}

pub(crate) fn inlay_hints(
    snapshot: &ServerSnapshot,
    params: InlayHintParams,
) -> Option<Vec<InlayHint>> {
    let (file, lines) = snapshot.file(&params.text_document.uri)?;
    let hint = |hint: runs_ide::Hint| InlayHint {
        position: lines.position(hint.offset),
        label: hint.label.into(),
        kind: Some(if hint.kind == HintKind::Input {
            InlayHintKind::PARAMETER
        } else {
            InlayHintKind::TYPE
        }),
        padding_left: Some(hint.kind == HintKind::WriteTargets),
        padding_right: Some(hint.kind == HintKind::Input),
        text_edits: None,
        tooltip: None,
        data: None,
    };
    Some(
        runs_ide::inlay_hints(snapshot.db(), file, lines.offsets(params.range))
            .into_iter()
            .map(hint)
            .collect(),
    )
}

/// The server's legend, less what the client does not know.
pub(crate) fn semantic_legend(client: &ClientFeatures) -> SemanticTokensLegend {
    let mut legend = SemanticTokensLegend {
        token_types: TOKEN_TYPES.into(),
        token_modifiers: TOKEN_MODIFIERS.map(|(name, _)| name).into(),
    };
    if let Some(known) = &client.tokens {
        legend.token_types.retain(|it| known.token_types.contains(it));
        legend.token_modifiers.retain(|it| known.token_modifiers.contains(it));
    }
    legend
}

pub(crate) fn semantic_tokens(
    snapshot: &ServerSnapshot,
    params: SemanticTokensParams,
) -> Option<SemanticTokensResult> {
    let (file, lines) = snapshot.file(&params.text_document.uri)?;
    let legend = semantic_legend(&snapshot.client);
    let mut modifiers = Vec::from(TOKEN_MODIFIERS);
    modifiers.retain(|(name, _)| legend.token_modifiers.contains(name));
    let mut previous = Position::default();
    let encode = |token: runs_ide::Token| {
        let token_type = legend.token_types.iter().position(|it| *it == token_type(token.kind))?;
        let Range { start, end } = lines.range(&token.range);
        let length = end.character.checked_sub(start.character)?;
        let previous = std::mem::replace(&mut previous, start);
        let bits =
            modifiers.iter().zip(0..).map(|((_, applies), bit)| u32::from(applies(&token)) << bit);
        Some(SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character
                - if start.line == previous.line { previous.character } else { 0 },
            length,
            token_type: token_type as u32,
            token_modifiers_bitset: bits.sum(),
        })
    };
    let data =
        runs_ide::semantic_tokens(snapshot.db(), file).into_iter().filter_map(encode).collect();
    Some(SemanticTokens { result_id: None, data }.into())
}

fn token_type(kind: SemanticKind) -> SemanticTokenType {
    match kind {
        SemanticKind::Item(ItemKind::Record | ItemKind::Extend) => SemanticTokenType::STRUCT,
        SemanticKind::Item(ItemKind::Enum) => SemanticTokenType::ENUM,
        SemanticKind::Item(ItemKind::Number | ItemKind::Field) | SemanticKind::BuiltInType => {
            SemanticTokenType::TYPE
        }
        SemanticKind::Item(ItemKind::Const) | SemanticKind::Local => SemanticTokenType::VARIABLE,
        SemanticKind::Item(_) | SemanticKind::BuiltInFunction => SemanticTokenType::FUNCTION,
        SemanticKind::TypeParameter => SemanticTokenType::TYPE_PARAMETER,
        SemanticKind::Field => SemanticTokenType::PROPERTY,
        SemanticKind::Member => SemanticTokenType::ENUM_MEMBER,
        SemanticKind::Port => SemanticTokenType::PARAMETER,
        SemanticKind::Prefix => SemanticTokenType::NAMESPACE,
        SemanticKind::Keyword | SemanticKind::Snippet => SemanticTokenType::KEYWORD,
        SemanticKind::Number => SemanticTokenType::NUMBER,
        SemanticKind::String => SemanticTokenType::STRING,
        SemanticKind::Comment => SemanticTokenType::COMMENT,
    }
}
