//! Whether two adjacent tokens on a line have a space between them.

use crate::SyntaxKind::{self, *};
use crate::SyntaxToken;

/// The kind of a token, and of the node that it is directly in.
pub(super) type TokenInParent = (SyntaxKind, SyntaxKind);

pub(super) fn has_space(left: TokenInParent, right: TokenInParent) -> bool {
    match (left, right) {
        ((LParen | LBracket, _), _) | ((LBrace, _), (RBrace, _)) => false,
        (_, (Comma | Semicolon | Colon | Question | RParen | RBracket, _)) => false,
        ((LBrace | Comma, _), _) => true,
        // Joined, these would be `..`, `&&`, and look like a decrement.
        ((Dot, _), (Dot, _)) | ((Amp, _), (Amp, _)) | ((Minus, _), (Minus, _)) => true,
        ((Minus | Tilde, UnaryExpr) | (Amp, RefExpr), _) => false,
        ((Colon, Name | NameExpr | NamedType), _) => false,
        ((Dot, _), (_, NameRef)) | (_, (Dot, FieldExpr | Entry)) => false,
        (_, (LParen, ArgList | ParamList)) => false,
        (_, (LBracket, Bound | IndexExpr | IndexStep | TypeParamList)) => false,
        _ => true,
    }
}

/// Whether `token` is the `(` of `return (a + b)`. Only the analyzer can tell that from a call.
pub(super) fn keeps_space(token: &SyntaxToken) -> bool {
    if token.kind() != LParen {
        return false;
    }
    let around = token.parent_ancestors().map(|node| node.kind()).take(3);
    let space = token.prev_token().filter(|before| before.kind() == Whitespace);
    let callee = space.and_then(|space| space.prev_sibling_or_token());
    around.eq([ArgList, CallExpr, CallStmt])
        && callee.is_some_and(|it| matches!(&*it.to_string(), "return" | "expect" | "advance"))
}
