//! The completion context: what kind of name belongs at the cursor.
//!
//! The word at the cursor is replaced by a placeholder in a copy of its declaration, and the
//! analyzer reports where it met that. The database is left as it is.

use std::ops::Range;

use runs_analysis::{CURSOR, Cursor, Db, File, file_items, probe};
use runs_syntax::ast::{self, AstNode};
use runs_syntax::{SyntaxKind, SyntaxNode, parse_with_placeholder};

use crate::locate::{FilePosition, identifier_in, item_at, text_size};

pub(super) struct Context {
    pub(super) cursor: Cursor,
    pub(super) surroundings: Surroundings,
    pub(super) type_parameters: Vec<String>,
}

/// What the syntax around the cursor says of how a name is written there.
pub(super) enum Surroundings {
    /// A member after `is`, which is written without its fields.
    MemberTest {
        is_negated: bool,
    },
    /// The same in a `match`, which has blocks for these members already.
    MatchArm {
        listed: Vec<String>,
    },
    /// An expression of a statement, where a call updates only what is passed with `&`.
    Operand,
    /// The place after `&`.
    Reference,
    Other,
}

pub(super) fn analyze(db: &dyn Db, file: File, word: Range<usize>) -> Option<Context> {
    let text = &file.source(db).text;
    let item = item_at(db, FilePosition { file, offset: word.start })?;
    // The item's own range may stop short of a line that does not parse.
    let mut starts = file_items(db, file).iter().map(|it| usize::from(it.range(db).start()));
    let end = starts.find(|&next| next > word.end).unwrap_or(text.len());
    let before = &text[item.range(db).start().into()..word.start];
    let declaration = [before, CURSOR, &text[word.end..end]].concat();
    let parse = parse_with_placeholder(&declaration, before.len()..before.len() + CURSOR.len())?;
    let placeholder = parse.syntax().token_at_offset(text_size(before.len())).right_biased()?;
    let params = parse.tree().declarations().next()?.type_params();
    let names = params.iter().flat_map(|list| list.params()).filter_map(|param| param.name());
    Some(Context {
        cursor: probe(db, item, &parse)?,
        surroundings: surroundings(&placeholder.parent_ancestors().find_map(ast::Expr::cast)),
        type_parameters: names.map(|name| name.syntax().to_string()).collect(),
    })
}

fn surroundings(expr: &Option<ast::Expr>) -> Surroundings {
    let Some(parent) = expr.as_ref().and_then(|expr| expr.syntax().parent()) else {
        return Surroundings::Other;
    };
    let is_in_body = || parent.ancestors().any(|node| node.kind() == SyntaxKind::Block);
    let is_first = || expr.as_ref().map(|it| it.syntax()) == parent.first_child().as_ref();
    match parent.kind() {
        SyntaxKind::MatchArm => Surroundings::MatchArm { listed: listed_members(&parent) },
        SyntaxKind::IsExpr if !is_first() => Surroundings::MemberTest {
            is_negated: ast::IsExpr::cast(parent.clone()).is_some_and(|it| it.is_negated()),
        },
        SyntaxKind::RefExpr => Surroundings::Reference,
        // A word that starts a line is fixed up as what is assigned to.
        SyntaxKind::AssignStmt if is_first() => Surroundings::Other,
        _ if is_in_body() => Surroundings::Operand,
        _ => Surroundings::Other,
    }
}

fn listed_members(arm: &SyntaxNode) -> Vec<String> {
    let arms = arm.parent().and_then(ast::MatchStmt::cast).into_iter().flat_map(|it| it.arms());
    let written = arms.flat_map(|arm| arm.members()).map(|member| member.syntax().to_string());
    written.map(|text| text[identifier_in(&text, 0..text.len())].to_owned()).collect()
}
