//! The typed AST: views of the untyped tree. Any part of a node may be missing from broken text, so
//! accessors give an `Option`, and where one gives `None` for a required part an error has been
//! reported.

mod declarations;
mod docs;
mod expressions;
mod phases;
mod statements;

pub use rowan::ast::{AstChildren, AstNode};
use runs_text::suggest::{TieBreak, closest};

pub use self::declarations::*;
pub use self::docs::Documented;
pub use self::expressions::*;
pub use self::phases::*;
pub use self::statements::*;
use crate::{SyntaxKind, SyntaxNode, SyntaxToken};

/// Defines a view for each kind of node, with accessors for its first child (`-> T`) or all its
/// children (`-> [T]`) of a type.
macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident { $($(#[$part_doc:meta])* $part:ident -> $ty:tt),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) $crate::SyntaxNode);

        impl $crate::ast::AstNode for $name {
            type Language = $crate::RunsLanguage;

            fn can_cast(kind: $crate::SyntaxKind) -> bool {
                kind == $crate::SyntaxKind::$name
            }

            fn cast(node: $crate::SyntaxNode) -> Option<Self> {
                Self::can_cast(node.kind()).then(|| Self(node))
            }

            fn syntax(&self) -> &$crate::SyntaxNode {
                &self.0
            }
        }

        impl $name {
            $($crate::ast::accessor!($(#[$part_doc])* $part -> $ty);)*
        }
    )*};
}

macro_rules! accessor {
    ($(#[$doc:meta])* $part:ident -> [$ty:ty]) => {
        $(#[$doc])*
        pub fn $part(&self) -> $crate::ast::AstChildren<$ty> {
            rowan::ast::support::children(&self.0)
        }
    };
    ($(#[$doc:meta])* $part:ident -> $ty:ty) => {
        $(#[$doc])*
        pub fn $part(&self) -> Option<$ty> {
            rowan::ast::support::child(&self.0)
        }
    };
}

/// Defines a view that is one of several kinds of node.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($variant:ident($node:ident)),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant($node)),* }

        impl $crate::ast::AstNode for $name {
            type Language = $crate::RunsLanguage;

            fn can_cast(kind: $crate::SyntaxKind) -> bool {
                matches!(kind, $($crate::SyntaxKind::$node)|*)
            }

            fn cast(node: $crate::SyntaxNode) -> Option<Self> {
                match node.kind() {
                    $($crate::SyntaxKind::$node => Some(Self::$variant($node(node))),)*
                    _ => None,
                }
            }

            fn syntax(&self) -> &$crate::SyntaxNode {
                match self { $(Self::$variant(node) => &node.0),* }
            }
        }
    };
}

use {accessor, choice, nodes};

nodes! {
    /// A name where it is declared.
    Name {}
    /// The name of a field, where it is used.
    NameRef {}
}

/// A node that is `name` or `prefix:name`.
pub trait Named: AstNode<Language = crate::RunsLanguage> {
    fn prefix(&self) -> Option<SyntaxToken> {
        tokens(self.syntax()).next().filter(|first| *first != self.ident())
    }

    /// The name without its prefix.
    fn ident(&self) -> SyntaxToken {
        self.syntax().last_token().expect("no node is empty")
    }
}

impl Named for Name {}
impl Named for NameRef {}
impl Named for NameExpr {}
impl Named for NamedType {}

/// The tokens directly in `node`, without trivia.
fn tokens(node: &SyntaxNode) -> impl Iterator<Item = SyntaxToken> + use<> {
    let tokens = node.children_with_tokens().filter_map(|child| child.into_token());
    tokens.filter(|token| !token.kind().is_trivia())
}

fn token(node: &SyntaxNode, kind: SyntaxKind) -> Option<SyntaxToken> {
    tokens(node).find(|token| token.kind() == kind)
}

/// The first child of type `N` after `token`.
fn after<N: AstNode<Language = crate::RunsLanguage>>(token: &SyntaxToken) -> Option<N> {
    let siblings = token.siblings_with_tokens(rowan::Direction::Next);
    siblings.filter_map(|sibling| sibling.into_node()).find_map(N::cast)
}

/// The first child of `node`, if it is of type `N`.
fn first<N: AstNode<Language = crate::RunsLanguage>>(node: &SyntaxNode) -> Option<N> {
    N::cast(node.first_child_or_token()?.into_node()?)
}

/// The value for the word that `keyword` is, or that the parser took it as a typo for.
fn keyword_value<T: Copy>(keyword: Option<SyntaxToken>, values: &[(&str, T)]) -> T {
    let found = keyword.map(|token| token.text().to_ascii_lowercase()).unwrap_or_default();
    let words = || values.iter().map(|&(word, _)| word);
    let abbreviated = words().find(|word| word.starts_with(&found));
    let meant = abbreviated.or_else(|| closest(&found, words(), |_| usize::MAX, TieBreak::First));
    values.iter().find(|&&(word, _)| Some(word) == meant).unwrap_or(&values[0]).1
}

/// Whether a branch or an arm starts with `else`, and not with `else if`.
fn is_else(node: &SyntaxNode) -> bool {
    let starts_so = node.first_child_or_token().is_some_and(|t| t.kind() == SyntaxKind::ElseKw);
    starts_so && token(node, SyntaxKind::IfKw).is_none()
}
