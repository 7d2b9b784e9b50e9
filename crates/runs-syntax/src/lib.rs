//! The syntax of RUNS: text in, a lossless concrete syntax tree (rowan) and its errors out.
//!
//! [`parse`] accepts any text, and the tree prints back as that text byte for byte. It takes linear
//! time, and a tree's depth is bounded by [`MAX_NESTING`], however long its chains of operators or
//! `elif`s are. One mistake gives one error.
//!
//! A node starts and ends with a token that is not trivia, so comments and line breaks between two
//! nodes belong to their parent. No node but the root is empty: a missing part is absent.
//!
//! | Module | Job |
//! |---|---|
//! | `lexer`, `layout`, `parser` | Text to tokens, tokens to lines, lines to a tree. |
//! | [`ast`] | Typed accessors over the tree. |
//! | [`edit`] | Building nodes, and editing a file with them. |
//! | `fixup` | Making a half-typed line parse, for completion. |
//! | `format` | The formatter. |
//! | `kind`, `error` | The kinds of token and node, and syntax errors. |
//! | `literal`, `lines` | Decoding literals, and finding the line around an offset. |
//! | `foreign` | Recognizing files that are not RUNS 1.0. |

pub mod ast;
pub mod edit;
pub mod lines;

mod error;
mod fixup;
mod foreign;
mod format;
mod kind;
mod layout;
mod lexer;
mod literal;
mod parser;

use std::sync::Arc;

use rowan::{GreenNode, GreenToken};
pub use rowan::{TextRange, TextSize};

pub use crate::error::{ErrorCode, Fix, SyntaxError, TextEdit};
pub use crate::fixup::parse_with_placeholder;
pub use crate::format::format;
pub use crate::kind::{RunsLanguage, SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken};
use crate::parser::EntryPoint;

/// The longest text that is parsed, in bytes.
pub const MAX_FILE_SIZE: usize = 16 << 20;

/// How deep blocks, phases, expressions and types may nest, all counted together.
pub const MAX_NESTING: u32 = 256;

/// The tree of one text, and what is wrong with it. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Parse {
    green: GreenNode,
    errors: Arc<[SyntaxError]>,
}

pub fn parse(text: &str) -> Parse {
    parse_as(text, EntryPoint::File)
}

/// Parses a text that holds one expression, which [`ast::SourceFile::expression`] then gives.
pub fn parse_expression(text: &str) -> Parse {
    parse_as(text, EntryPoint::Expression)
}

fn parse_as(text: &str, entry_point: EntryPoint) -> Parse {
    if text.len() > MAX_FILE_SIZE {
        let error = SyntaxError::new(TextRange::default(), "this file is larger than 16 MiB")
            .code(ErrorCode::LimitExceeded)
            .help("split it, or move its data to a file that a `source:` line names");
        return Parse::unparsed(text, error);
    }
    let mut errors = Vec::new();
    let mut layout = layout::Layout::new(text, &mut errors);
    let (green, free_text_ranges) = parser::parse(text, entry_point, &mut layout, &mut errors);
    if !errors.is_empty()
        && let Some(error) = foreign::check_experimental_dialect(text, &layout, &free_text_ranges)
    {
        return Parse::unparsed(text, error);
    }
    foreign::check_comments(text, &layout, &free_text_ranges, &mut errors);
    errors.extend(foreign::check_version(text));
    errors.sort_by_key(|error| error.range.start());
    Parse { green, errors: errors.into() }
}

impl Parse {
    pub fn tree(&self) -> ast::SourceFile {
        ast::SourceFile(self.syntax())
    }

    pub fn syntax(&self) -> SyntaxNode {
        SyntaxNode::new_root(self.green.clone())
    }

    /// The errors, in the order of the text.
    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }

    /// A tree that holds the text as one token, and so declares nothing.
    fn unparsed(text: &str, error: SyntaxError) -> Self {
        let all = GreenToken::new(SyntaxKind::Unknown.into(), text);
        let green = GreenNode::new(SyntaxKind::SourceFile.into(), [all.into()]);
        Self { green, errors: [error].into() }
    }
}

/// Compares texts rather than trees, which would recurse as deep as they nest.
impl PartialEq for Parse {
    fn eq(&self, other: &Self) -> bool {
        self.errors == other.errors && self.syntax().text() == other.syntax().text()
    }
}

impl Eq for Parse {}
