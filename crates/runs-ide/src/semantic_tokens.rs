//! Semantic highlighting: classifies each token by the symbol that it resolves to.

use std::ops::Range;

use runs_analysis::{Db, File, ItemKind, Usage, file_items, semantic_info_of};
use runs_syntax::SyntaxKind;
use rustc_hash::FxHashMap;

use crate::locate::{SemanticKind, identifier_in, kind_of, root};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    /// Within one line.
    pub range: Range<usize>,
    pub kind: SemanticKind,
    pub usage: Option<Usage>,
}

/// In written order, and never overlapping.
pub fn semantic_tokens(db: &dyn Db, file: File) -> Vec<Token> {
    let (text, package) = (&file.source(db).text, file.package(db));
    // By where the token starts. For a member in quotes, that is the quote.
    let mut meanings = FxHashMap::default();
    for &item in file_items(db, file) {
        let source = item.source(db);
        for (&site, found) in &semantic_info_of(db, item).occurrences {
            let (range, Some(kind)) = (source.range(site), kind_of(db, package, &found.symbol))
            else {
                continue;
            };
            // The output of `-> T` has no name to colour, and a test's title is a string.
            if range.is_empty() || kind == SemanticKind::Item(ItemKind::Test) {
                continue;
            }
            let is_quoted = text[range.clone()].starts_with('"');
            let start =
                if is_quoted { range.start } else { identifier_in(text, range.clone()).start };
            meanings.insert(range.start, (SemanticKind::Prefix, None));
            meanings.insert(start, (kind, Some(found.usage)));
        }
    }
    let tokens =
        root(db, file).descendants_with_tokens().filter_map(|element| element.into_token());
    let classify = |token: runs_syntax::SyntaxToken| {
        let range: Range<usize> = token.text_range().into();
        let (kind, usage) = match (token.kind(), meanings.get(&range.start)) {
            (SyntaxKind::Ident | SyntaxKind::Str, Some(&meaning)) => meaning,
            (SyntaxKind::Ident, None) if is_contextual_keyword(&token) => {
                (SemanticKind::Keyword, None)
            }
            (SyntaxKind::Comment, _) => (SemanticKind::Comment, None),
            (SyntaxKind::Str | SyntaxKind::Text, _) => (SemanticKind::String, None),
            (SyntaxKind::IntNumber | SyntaxKind::FloatNumber | SyntaxKind::FixedNumber, _) => {
                (SemanticKind::Number, None)
            }
            (kind, _) if kind == SyntaxKind::Keyword || kind.is_reserved() => {
                (SemanticKind::Keyword, None)
            }
            _ => return None,
        };
        Some(Token { range, kind, usage })
    };
    tokens.filter_map(classify).collect()
}

/// Whether a word that names nothing is the `return` of `return (a + b)`, or the bound of `[N: number]`.
fn is_contextual_keyword(word: &runs_syntax::SyntaxToken) -> bool {
    use SyntaxKind::{CallExpr, CallStmt, NameExpr, NameRef, TypeParam};
    let around = || word.parent_ancestors().map(|node| node.kind());
    match word.text() {
        "return" | "expect" | "advance" => around().take(3).eq([NameExpr, CallExpr, CallStmt]),
        "number" => around().take(2).eq([NameRef, TypeParam]),
        _ => false,
    }
}
