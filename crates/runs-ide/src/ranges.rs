//! Folding ranges and selection ranges, both read off the syntax tree.

use std::ops::Range;

use runs_analysis::{Db, File};
use runs_syntax::SyntaxKind::{self, *};
use runs_syntax::ast::{self, AstNode};
use runs_syntax::lines::line_at;

use crate::locate::{FilePosition, root, text_size};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fold {
    /// It starts on the line that stays in sight, and ends on a later one.
    pub range: Range<usize>,
    pub is_comment: bool,
}

pub fn folds(db: &dyn Db, file: File) -> Vec<Fold> {
    let text = &file.source(db).text;
    let mut folds: Vec<Fold> = Vec::new();
    for element in root(db, file).descendants_with_tokens() {
        let range: Range<usize> = element.text_range().into();
        if element.kind() == Comment
            && text[line_at(text, range.start).start..range.start].trim().is_empty()
        {
            let follows = |above: &&mut Fold| {
                above.is_comment
                    && text[above.range.end..range.start].trim_matches([' ', '\t', '\r']) == "\n"
            };
            match folds.last_mut().filter(follows) {
                Some(above) => above.range.end = range.end,
                None => folds.push(Fold { range, is_comment: true }),
            }
        } else if can_fold(element.kind()) {
            folds.push(Fold { range, is_comment: false });
        }
    }
    folds.retain(|fold| line_at(text, fold.range.start).end < fold.range.end);
    // An editor has one handle a line, and the outermost is the useful one.
    folds.dedup_by_key(|fold| line_at(text, fold.range.start).start);
    folds
}

/// From the token at a position outwards, each larger than the last.
pub fn selection_ranges(db: &dyn Db, position: FilePosition) -> Vec<Range<usize>> {
    let tokens = root(db, position.file).token_at_offset(text_size(position.offset));
    let Some(token) = tokens.max_by_key(|token| {
        (!token.kind().is_trivia(), token.text().ends_with(crate::locate::is_name_char))
    }) else {
        return Vec::new();
    };
    let own = (token.kind() != Newline).then(|| token.text_range());
    let ranges = own.into_iter().chain(token.parent_ancestors().map(|node| node.text_range()));
    let mut ranges: Vec<_> = ranges.map(Range::from).collect();
    ranges.dedup();
    ranges
}

fn can_fold(kind: SyntaxKind) -> bool {
    ast::Declaration::can_cast(kind)
        || matches!(
            kind,
            FieldList | Field | Annotation | Preconditions | Core | Wires | BundleOutput
        )
        || matches!(kind, Branch | ForStmt | Phases | Arcs | Step | Binds | Legend)
        || matches!(kind, MatchStmt | MatchArm | Member | ParamList | ComprehensionExpr)
        || matches!(kind, ListExpr | RecordExpr | WithExpr | ArgList | IfExpr)
}
