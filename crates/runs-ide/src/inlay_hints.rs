//! Inlay hints: the types of locals, the names of inputs, and where a firing's outputs are written.

use std::ops::Range;

use runs_analysis::{Db, File, Item, Symbol, Usage, file_items, semantic_info_of};
use runs_syntax::ast::{self, AstNode};
use runs_value::Type;

use crate::callee::callee_of;
use crate::display::display_type;
use crate::locate::{SemanticKind, identifier_in, kind_of, range_of, syntax_of};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hint {
    pub offset: usize,
    pub label: String,
    pub kind: HintKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HintKind {
    /// After a name that is bound with no type.
    Type,
    /// Before an argument.
    Input,
    /// After what a phase or an arc runs: where its outputs are written.
    WriteTargets,
}

pub fn inlay_hints(db: &dyn Db, file: File, shown: Range<usize>) -> Vec<Hint> {
    let is_shown = |item: &&Item<'_>| {
        let range: Range<usize> = item.range(db).into();
        range.start <= shown.end && shown.start <= range.end
    };
    let items = file_items(db, file).iter().filter(is_shown);
    let mut hints: Vec<_> = items
        .flat_map(|&item| [types(db, item), inputs(db, item), write_targets(db, item)])
        .flatten()
        .collect();
    hints.retain(|hint| (shown.start..=shown.end).contains(&hint.offset));
    hints.sort_by_key(|hint| hint.offset);
    hints
}

fn types(db: &dyn Db, item: Item<'_>) -> Vec<Hint> {
    let (info, source) = (semantic_info_of(db, item), item.source(db));
    let locals = info.occurrences.iter().filter(|(_, found)| {
        found.usage == Usage::Declare
            && matches!(found.symbol, Symbol::Local(..))
            && kind_of(db, item.package(db), &found.symbol) != Some(SemanticKind::TypeParameter)
    });
    let hint = |(site, _): (&runs_ir::Site, _)| {
        let offset = source.range(*site).end;
        let has_colon = source.file.text[offset..].trim_start_matches(' ').starts_with(':');
        let ty = info.types.get(site).filter(|ty| **ty != Type::Unknown && !has_colon)?;
        Some(Hint {
            offset,
            label: format!(": {}", display_type(db, item.package(db), ty)),
            kind: HintKind::Type,
        })
    };
    locals.filter_map(hint).collect()
}

fn inputs(db: &dyn Db, item: Item<'_>) -> Vec<Hint> {
    let text = &item.file(db).source(db).text;
    let mut hints = Vec::new();
    let nodes = syntax_of(db, item).into_iter().flat_map(|syntax| syntax.syntax().descendants());
    for call in nodes.filter_map(ast::CallExpr::cast) {
        let callee = callee_of(db, item, &call);
        let (Some(callee), Some(arguments)) = (callee, call.arguments()) else { continue };
        for (input, argument) in callee.inputs(db).iter().zip(arguments.items()) {
            let range = range_of(&argument);
            if text[identifier_in(text, range.clone())] != *input.name {
                hints.push(Hint {
                    offset: range.start,
                    label: format!("{}:", input.name),
                    kind: HintKind::Input,
                });
            }
        }
    }
    hints
}

fn write_targets(db: &dyn Db, item: Item<'_>) -> Vec<Hint> {
    let source = item.source(db);
    let firings =
        semantic_info_of(db, item).write_targets.iter().filter(|(_, targets)| !targets.is_empty());
    let hint = |(&site, targets): (_, &Vec<(runs_value::Name, String)>)| {
        let each = targets.iter().map(|(output, place)| {
            match place.strip_prefix("new ").unwrap_or(place) == output {
                true => place.clone(),
                false => format!("{output} into {place}"),
            }
        });
        let label = format!("-> {}", each.collect::<Vec<_>>().join(", "));
        Hint { offset: source.range(site).end, label, kind: HintKind::WriteTargets }
    };
    firings.map(hint).collect()
}
