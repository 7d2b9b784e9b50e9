//! Flattens a tree into lines by one preorder walk, spacing their tokens and indenting their code.

use rowan::{NodeOrToken, WalkEvent};

use super::INDENT_WIDTH;
use super::spacing::{TokenInParent, has_space, keeps_space};
use crate::SyntaxKind::{self, *};
use crate::lexer::BOM;
use crate::{SyntaxNode, SyntaxToken};

/// A line that is not blank.
pub(super) struct Line {
    pub role: Role,
    pub follows_blank: bool,
    pub indent: Column,
    pub text: String,
    pub trailing_comment: Option<TrailingComment>,
    /// The indent of the field, member or constant that the line is part of. Comments that are
    /// indented further document it.
    pub owner: Option<Column>,
    /// Whether a comment may stand indented under it.
    pub is_parent: bool,
    /// Whether it has the `)` after some ports or fields.
    pub ends_params: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Declaration(SyntaxKind),
    /// The start of a field or a member.
    FieldOrMember,
    /// The start of anything else: a statement, a key, a line of an annotation's text.
    Code,
    /// More of an expression.
    Continuation,
    /// A continuation that starts with a closing bracket.
    Closer,
    Comment,
    /// A comment that continues the trailing comment above it.
    TrailingContinuation,
}

/// The comment at the end of a line of code.
pub(super) struct TrailingComment {
    pub column: Column,
    pub text: String,
}

/// Where something was written, and where it will be.
#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    pub old: usize,
    pub new: usize,
}

impl Line {
    /// The column in which its text ends.
    pub(super) fn width(&self) -> usize {
        self.indent.new + self.text.chars().count()
    }
}

pub(super) fn from_tree(root: &SyntaxNode) -> Vec<Line> {
    let file = Frame { kind: SourceFile, inner: 0, in_expression: false, owner: None, margin: 0 };
    let mut builder = LineBuilder {
        lines: Vec::new(),
        frames: vec![file],
        left: None,
        breaks: 1,
        column: 0,
        base: 0,
    };
    for event in root.preorder_with_tokens().skip(1) {
        match event {
            WalkEvent::Enter(NodeOrToken::Node(node)) => builder.enter(&node),
            WalkEvent::Enter(NodeOrToken::Token(token)) => builder.token(&token),
            WalkEvent::Leave(NodeOrToken::Node(_)) => drop(builder.frames.pop()),
            WalkEvent::Leave(NodeOrToken::Token(_)) => {}
        }
    }
    builder.lines
}

struct LineBuilder {
    lines: Vec<Line>,
    /// The nodes around the next token, outermost first.
    frames: Vec<Frame>,
    /// The last token on this line.
    left: Option<TokenInParent>,
    /// The line breaks since the last token or comment.
    breaks: usize,
    /// The column of the next token, as written.
    column: usize,
    /// The new indent of this line, with any `- ` counted in.
    base: usize,
}

#[derive(Clone, Copy)]
struct Frame {
    kind: SyntaxKind,
    /// The indent of a line that starts directly in the node.
    inner: usize,
    /// Whether such a line is in the middle of an expression.
    in_expression: bool,
    owner: Option<Column>,
    /// In an annotation, the column of the leftmost line of its text.
    margin: usize,
}

impl LineBuilder {
    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the file's frame outlasts its tokens")
    }

    fn line(&mut self) -> &mut Line {
        self.lines.last_mut().expect("a line is started before anything is added to it")
    }

    fn enter(&mut self, node: &SyntaxNode) {
        let kind = node.kind();
        self.start_code_line(kind);
        let (base, mut frame) = (self.base, Frame { kind, ..*self.frame() });
        match kind {
            Block | IfStmt => frame.inner = base,
            // Items may stand right under a `guard:`, with no key of their own.
            Phases | Arcs if node.first_token().is_some_and(|it| it.kind() == Minus) => {}
            Field | Member | FieldList | Preconditions | Core | Wires | BundleOutput | Branch
            | ForStmt | MatchStmt | MatchArm | Phases | Arcs | Step | Binds | IfArm | Legend => {
                frame.inner = base + INDENT_WIDTH;
            }
            // One level further than the body, to stand apart from it.
            ResultList => (frame.inner, frame.in_expression) = (base + 2 * INDENT_WIDTH, true),
            Annotation => (frame.inner, frame.margin) = (base + INDENT_WIDTH, margin(node)),
            IfExpr => {
                let is_flush = self.left.is_none() || breaks_after_then(node);
                (frame.inner, frame.in_expression) =
                    (if is_flush { base } else { base + INDENT_WIDTH }, true);
            }
            _ if is_declaration(kind) => frame.inner = INDENT_WIDTH,
            _ => {}
        }
        if matches!(kind, Field | Member | FieldDecl | ConstDecl)
            && self.left.is_none()
            && self.frame().kind != ResultList
        {
            frame.owner = Some(self.line().indent);
            self.line().owner = frame.owner;
        }
        self.line().is_parent |= matches!(kind, Annotation | Step);
        self.frames.push(frame);
    }

    fn token(&mut self, token: &SyntaxToken) {
        let text = token.text().trim_end_matches([' ', '\t']);
        match token.kind() {
            Newline => {
                (self.breaks, self.column, self.left) = (self.breaks + 1, 0, None);
                return;
            }
            Whitespace if text == BOM => return,
            Whitespace => {}
            Comment => self.comment(token, text),
            _ => self.code(token, text),
        }
        self.column += token.text().chars().count();
    }

    fn comment(&mut self, token: &SyntaxToken, text: &str) {
        if self.breaks > 0 {
            self.start_line(Role::Comment, 0);
        } else if text.starts_with('#') {
            let column = Column { old: self.column, new: 0 };
            self.line().trailing_comment = Some(TrailingComment { column, text: text.to_owned() });
            return;
        } else if token.prev_token().is_some_and(|before| before.kind() == Whitespace) {
            // What starts with `//` or `;` is an annotation's text.
            self.line().text.push(' ');
        }
        self.line().text.push_str(text);
    }

    fn code(&mut self, token: &SyntaxToken, text: &str) {
        let kind = token.kind();
        self.start_code_line(kind);
        let placed = (kind, self.frame().kind);
        let left = self.left.replace(placed);
        if left.is_some_and(|left| has_space(left, placed) || keeps_space(token)) {
            self.line().text.push(' ');
        }
        self.line().text.push_str(text);
        match placed {
            // What follows a member's fields is the member's again.
            (RParen, ParamList) => {
                let owner = self.frame().owner;
                (self.line().owner, self.line().ends_params) = (owner, true);
            }
            (Minus, Step | Wire) => self.base += INDENT_WIDTH,
            (LParen | LBracket | LBrace, _) => {
                *self.frame() =
                    Frame { inner: self.base + INDENT_WIDTH, in_expression: true, ..*self.frame() };
            }
            (Colon, Branch | ForStmt | FieldList | Preconditions | Core | Wires | BundleOutput)
            | (Colon, MatchStmt | MatchArm | Phases | Arcs | Binds | Legend)
            | (Text, _) => self.line().is_parent = true,
            _ => {}
        }
    }

    /// Starts a line for the node or token that comes next, if it is the first on one.
    fn start_code_line(&mut self, first: SyntaxKind) {
        if self.breaks == 0 {
            return;
        }
        let frame = *self.frame();
        let role = match first {
            _ if first.is_closer() => Role::Closer,
            Field | Member if frame.kind != ResultList => Role::FieldOrMember,
            _ if frame.in_expression => Role::Continuation,
            _ if is_declaration(first) => Role::Declaration(first),
            _ => Role::Code,
        };
        self.base = match frame.kind {
            _ if role == Role::Closer => frame.inner - INDENT_WIDTH,
            Annotation => frame.inner + self.column - frame.margin,
            kind if is_declaration(kind) && self.column == 0 => 0,
            _ => frame.inner,
        };
        self.start_line(role, self.base);
    }

    fn start_line(&mut self, role: Role, indent: usize) {
        let line = Line {
            role,
            follows_blank: self.breaks > 1,
            indent: Column { old: self.column, new: indent },
            text: String::new(),
            trailing_comment: None,
            owner: self.frame().owner,
            ends_params: false,
            is_parent: matches!(role, Role::Declaration(_) | Role::FieldOrMember),
        };
        self.lines.push(line);
        self.breaks = 0;
    }
}

fn is_declaration(kind: SyntaxKind) -> bool {
    (TypeDecl..=TestDecl).contains(&kind)
}

/// Whether an inline `if` is written like a statement, with its first value on a line of its own.
fn breaks_after_then(inline_if: &SyntaxNode) -> bool {
    let parts = inline_if.first_child().into_iter().flat_map(|arm| arm.children_with_tokens());
    parts.skip_while(|part| part.kind() != ThenKw).any(|part| part.kind() == Newline)
}

/// The least indent of the lines of text under an annotation's key.
fn margin(annotation: &SyntaxNode) -> usize {
    let parts = annotation.children_with_tokens().skip_while(|part| part.kind() != Newline);
    let indents =
        parts.filter(|part| part.kind() == Text).filter_map(|it| it.prev_sibling_or_token());
    indents.map(|indent| indent.text_range().len().into()).min().unwrap_or(0)
}
