//! Whether two adjacent tokens on a line have a space between them.

use crate::SyntaxKind::{self, *};

/// The kind of a token, and of the node that it is directly in.
pub(super) type TokenInParent = (SyntaxKind, SyntaxKind);

pub(super) fn has_space(left: TokenInParent, right: TokenInParent) -> bool {
    match (left, right) {
        ((LParen | LBracket, _), _) | ((LBrace, _), (RBrace, _)) => false,
        (_, (Comma | Semicolon | Colon | Question | RParen | RBracket, _)) => false,
        ((LBrace | Comma, _), _) => true,
        // Joined, these would be `..` and look like a decrement.
        ((Dot, _), (Dot, _)) | ((Minus, _), (Minus, _)) => true,
        ((Minus | Tilde, UnaryExpr) | (Colon, Name | NameExpr | NamedType), _) => false,
        ((Dot, _), (_, NameRef)) | (_, (Dot, FieldExpr | Entry)) => false,
        (_, (LParen, ArgList) | (LBracket, Bound | IndexExpr | IndexStep)) => false,
        _ => true,
    }
}
