//! Constructors of syntax nodes, in the canonical style.
//!
//! Each writes its construct inside the smallest declaration that can hold it, parses that, and
//! picks the node out. One that takes text gives `None` if the result has a syntax error, so an
//! edit never inserts what does not parse.

use crate::ast::{self, AstNode, FieldListKind};
use crate::{Parse, RunsLanguage, SyntaxNode, parse, parse_expression};

pub fn expr(text: &str) -> Option<ast::Expr> {
    first_node(&without_errors(parse_expression(text))?)
}

pub fn ty(text: &str) -> Option<ast::Type> {
    from_text(&format!("field f: {text}"))
}

/// `name: ty`, or `name: ty = default`.
pub fn field(name: &str, ty: &ast::Type, default: Option<&ast::Expr>) -> Option<ast::Field> {
    let default = default.map_or(String::new(), |it| format!(" = {}", it.syntax()));
    from_text(&format!("record r\n{name}: {}{default}", ty.syntax()))
}

/// `inout name: ty`, for the brackets of a signature.
pub fn inout(port: &ast::Field) -> Option<ast::Field> {
    from_text(&format!("processor p(inout {})", port.syntax()))
}

/// `inputs:` or another section, with its fields under it.
pub fn field_list(kind: FieldListKind, fields: &[ast::Field]) -> ast::FieldList {
    let owner = if kind == FieldListKind::Fields { "record" } else { "network" };
    let fields = indented(fields.iter().map(AstNode::syntax));
    from_nodes(&format!("{owner} x\n{}:{fields}", kind.keyword()))
}

/// `key: text`
pub fn annotation(key: &str, text: &str) -> Option<ast::Annotation> {
    from_text(&format!("type t\n{key}: {text}"))
}

/// The `name = value` of a record literal.
pub fn entry(name: &str, value: &ast::Expr) -> Option<ast::Entry> {
    from_text(&format!("const C = {{ {name} = {} }}", value.syntax()))
}

pub fn record_expr(entries: &[ast::Entry]) -> ast::RecordExpr {
    let entries: Vec<_> = entries.iter().map(|it| it.syntax().to_string()).collect();
    let padding = if entries.is_empty() { "" } else { " " };
    from_nodes(&format!("const C = {{{padding}{}{padding}}}", entries.join(", ")))
}

/// `place = value`, which is also how a line of a bundle's `output:` section reads.
pub fn assignment(place: &ast::Expr, value: &ast::Expr) -> Option<ast::Stmt> {
    from_text(&format!("processor p\n{} = {}", place.syntax(), value.syntax()))
}

/// `output place = value`
pub fn output_stmt(place: &ast::Expr, value: &ast::Expr) -> Option<ast::Stmt> {
    from_text(&format!("processor p\noutput {} = {}", place.syntax(), value.syntax()))
}

/// `member:`, with an empty block.
pub fn match_arm(member: &str) -> Option<ast::MatchArm> {
    from_text(&format!("processor p\nmatch x:\n  {member}:"))
}

/// An arc that does nothing when its guard holds.
pub fn skip_arc(guard: &ast::Expr) -> Option<ast::Step> {
    from_text(&format!("network n\narcs:\n- guard: {}\n  skip: true", guard.syntax()))
}

pub fn processor(
    name: &str,
    sections: &[ast::FieldList],
    body: &[ast::Stmt],
) -> Option<ast::ProcessorDecl> {
    let parts = sections.iter().map(AstNode::syntax).chain(body.iter().map(AstNode::syntax));
    from_text(&format!("processor {name}{}", indented(parts)))
}

/// `processor name(inputs) -> outputs`, and its body.
pub fn short_processor(
    name: &str,
    inputs: &[ast::Field],
    outputs: &[ast::Field],
    body: &[ast::Stmt],
) -> Option<ast::ProcessorDecl> {
    let list = |ports: &[ast::Field]| {
        Vec::from_iter(ports.iter().map(|port| port.syntax().to_string())).join(", ")
    };
    let outputs = match (outputs, list(outputs)) {
        ([], _) => String::new(),
        ([_], only) => format!(" -> {}", only.strip_prefix("result: ").unwrap_or(&only)),
        (_, all) => format!(" -> {all}"),
    };
    let body = indented(body.iter().map(AstNode::syntax));
    from_text(&format!("processor {name}({}){outputs}{body}", list(inputs)))
}

/// `return value`
pub fn return_stmt(value: &ast::Expr) -> Option<ast::Stmt> {
    from_text(&format!("processor p\nreturn {}", value.syntax()))
}

/// Each node on new lines, one level in.
fn indented<'a>(nodes: impl Iterator<Item = &'a SyntaxNode>) -> String {
    let editor = super::SyntaxEditor::new("");
    nodes.map(|it| ["\n", super::INDENT, &editor.reindented(it, super::INDENT)].concat()).collect()
}

fn from_text<N: AstNode<Language = RunsLanguage>>(text: &str) -> Option<N> {
    first_node(&without_errors(parse(text))?)
}

/// For a construct whose only variable parts are nodes already.
fn from_nodes<N: AstNode<Language = RunsLanguage>>(text: &str) -> N {
    first_node(&parse(text)).expect("the parser recovers from errors within the parts")
}

fn without_errors(parse: Parse) -> Option<Parse> {
    parse.errors().is_empty().then_some(parse)
}

fn first_node<N: AstNode<Language = RunsLanguage>>(parse: &Parse) -> Option<N> {
    parse.syntax().descendants().find_map(N::cast)
}
