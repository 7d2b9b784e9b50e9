//! Requests whose answers are shown over or beside the text.

use runs_analysis::{ItemKind, Usage};
use runs_ide::{HintKind, Kind};
use tower_lsp_server::ls_types::*;

use super::scores::Score;
use super::{documentation, markdown, prose};
use crate::view::View;

const TOKEN_TYPES: [SemanticTokenType; 13] = [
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
];

type Applies = fn(&runs_ide::Token) -> bool;

const TOKEN_MODIFIERS: [(SemanticTokenModifier, Applies); 4] = [
    (SemanticTokenModifier::DECLARATION, |token| token.usage == Some(Usage::Declare)),
    (SemanticTokenModifier::MODIFICATION, |token| token.usage == Some(Usage::Write)),
    (SemanticTokenModifier::READONLY, |token| token.kind == Kind::Item(ItemKind::Const)),
    (SemanticTokenModifier::DEFAULT_LIBRARY, |token| {
        matches!(token.kind, Kind::BuiltInType | Kind::BuiltInFunction)
    }),
];

pub(crate) fn hover(view: &View, params: HoverParams) -> Option<Hover> {
    if let Some(score) = Score::of(view, &params.text_document_position_params.text_document) {
        return score.hover(&params.text_document_position_params);
    }
    let (position, lines) = view.position(&params.text_document_position_params)?;
    let mut hover = runs_ide::hover(view.db(), position)?;
    hover.facts.extend(crate::fetch::provenance(view, position));
    // No string in the code can then close the block early.
    let longest_run = hover.code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let paragraphs =
        hover.documentation.iter().chain(&hover.facts).map(|text| format!("\n\n{}", prose(text)));
    let text = format!("{fence}runs\n{}\n{fence}{}", hover.code, paragraphs.collect::<String>());
    Some(Hover {
        contents: HoverContents::Markup(markdown(text)),
        range: Some(lines.range(&hover.range)),
    })
}

pub(crate) fn signature_help(view: &View, params: SignatureHelpParams) -> Option<SignatureHelp> {
    let (position, _) = view.position(&params.text_document_position_params)?;
    let help = runs_ide::signature_help(view.db(), position)?;
    let input = |(range, comment): (std::ops::Range<usize>, _)| ParameterInformation {
        label: ParameterLabel::LabelOffsets([range.start as u32, range.end as u32]),
        documentation: documentation(comment),
    };
    let signature = SignatureInformation {
        label: help.label,
        documentation: documentation(help.documentation),
        parameters: Some(help.inputs.into_iter().map(input).collect()),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(help.active as u32),
    })
}

pub(crate) fn inlay_hints(view: &View, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let (file, lines) = view.file(&params.text_document.uri)?;
    let hint = |hint: runs_ide::Hint| InlayHint {
        position: lines.position(hint.offset),
        label: hint.label.into(),
        kind: Some(if hint.kind == HintKind::Input {
            InlayHintKind::PARAMETER
        } else {
            InlayHintKind::TYPE
        }),
        padding_left: Some(hint.kind == HintKind::Landing),
        padding_right: Some(hint.kind == HintKind::Input),
        text_edits: None,
        tooltip: None,
        data: None,
    };
    Some(
        runs_ide::inlay_hints(view.db(), file, lines.offsets(params.range))
            .into_iter()
            .map(hint)
            .collect(),
    )
}

pub(crate) fn semantic_legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.into(),
        token_modifiers: TOKEN_MODIFIERS.map(|(name, _)| name).into(),
    }
}

pub(crate) fn semantic_tokens(
    view: &View,
    params: SemanticTokensParams,
) -> Option<SemanticTokensResult> {
    let (file, lines) = view.file(&params.text_document.uri)?;
    let mut previous = Position::default();
    let encode = |token: runs_ide::Token| {
        let Range { start, end } = lines.range(&token.range);
        let previous = std::mem::replace(&mut previous, start);
        let modifiers = TOKEN_MODIFIERS
            .into_iter()
            .zip(0..)
            .map(|((_, applies), bit)| u32::from(applies(&token)) << bit);
        Some(SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character
                - if start.line == previous.line { previous.character } else { 0 },
            length: end.character.checked_sub(start.character)?,
            token_type: TOKEN_TYPES.iter().position(|known| *known == token_type(token.kind))?
                as u32,
            token_modifiers_bitset: modifiers.sum(),
        })
    };
    let data = runs_ide::semantic_tokens(view.db(), file)
        .into_iter()
        .map(encode)
        .collect::<Option<_>>()?;
    Some(SemanticTokens { result_id: None, data }.into())
}

fn token_type(kind: Kind) -> SemanticTokenType {
    match kind {
        Kind::Item(ItemKind::Record | ItemKind::Extend) => SemanticTokenType::STRUCT,
        Kind::Item(ItemKind::Enum) => SemanticTokenType::ENUM,
        Kind::Item(ItemKind::Number | ItemKind::Field) | Kind::BuiltInType => {
            SemanticTokenType::TYPE
        }
        Kind::Item(ItemKind::Const) | Kind::Local => SemanticTokenType::VARIABLE,
        Kind::Item(_) | Kind::BuiltInFunction => SemanticTokenType::FUNCTION,
        Kind::Field => SemanticTokenType::PROPERTY,
        Kind::Member => SemanticTokenType::ENUM_MEMBER,
        Kind::Port => SemanticTokenType::PARAMETER,
        Kind::Prefix => SemanticTokenType::NAMESPACE,
        Kind::Keyword | Kind::Snippet => SemanticTokenType::KEYWORD,
        Kind::Number => SemanticTokenType::NUMBER,
        Kind::String => SemanticTokenType::STRING,
        Kind::Comment => SemanticTokenType::COMMENT,
    }
}
