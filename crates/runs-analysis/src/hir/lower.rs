//! Lowers the syntax tree to plain data, numbering each node's site on the way.

mod expressions;
mod phases;
mod statements;

use std::ops::Range;

use runs_syntax::ast::{self, AstNode, FieldLike, FieldListKind, LiteralValue, Named};
use runs_syntax::{Parse, SyntaxError, SyntaxKind, SyntaxNode, TextRange};

use super::{
    Annotation, Body, BoundExpr, Declaration, Expr, Field, Header, Ident, Initial, ItemKind,
    LegendEntry, Member, Path, Port, Section, Site, TypeExpr, TypeKind, TypeParameter,
};
use crate::stack::ensure_stack;

pub(crate) fn lower_file(parse: &Parse) -> Vec<Declaration> {
    parse.tree().declarations().filter_map(|node| Lowerer::default().declaration(&node)).collect()
}

pub(crate) fn lower_expression(text: &str) -> Result<(Expr, Vec<Range<u32>>), SyntaxError> {
    let parse = runs_syntax::parse_expression(text);
    if let Some(error) = parse.errors().first() {
        return Err(error.clone());
    }
    let (tree, mut lowerer) = (parse.tree(), Lowerer::default());
    let expr = lowerer.required(tree.expression(), tree.syntax());
    Ok((expr, lowerer.ranges))
}

/// Lowers one declaration.
#[derive(Default)]
struct Lowerer {
    ranges: Vec<Range<u32>>,
    has_references: bool,
}

impl Lowerer {
    fn declaration(mut self, node: &ast::Declaration) -> Option<Declaration> {
        let name = match node {
            ast::Declaration::Test(test) => self.title(&test.title()?)?,
            _ => self.path(&node.name()?),
        };
        let type_parameters = self.type_parameters(node);
        let header = self.header(node, &name);
        let kind = ItemKind::of(&header, node.param_list().is_some());
        let body = self.body(node);
        let range = node.syntax().text_range();
        Some(Declaration { name, kind, type_parameters, header, body, ranges: self.ranges, range })
    }

    fn title(&mut self, literal: &ast::Literal) -> Option<Path> {
        let LiteralValue::String(title) = literal.value()? else { return None };
        Some(Path {
            site: self.site_of(literal),
            prefix: None,
            name: format!("\"{title}\"").into(),
        })
    }

    fn type_parameters(&mut self, node: &ast::Declaration) -> Vec<TypeParameter> {
        let nodes = node.type_params().into_iter().flat_map(|list| list.params());
        let parameters = nodes.filter_map(|node| {
            let name = self.ident(&node.name()?);
            Some(TypeParameter { name, bound: node.bound().map(|bound| self.ident(&bound)) })
        });
        parameters.collect()
    }

    fn header(&mut self, node: &ast::Declaration, name: &Path) -> Header {
        match node {
            ast::Declaration::Type(_) => Header::Number(self.annotations(node.annotations())),
            ast::Declaration::Enum(node) => {
                let members = node.members().filter_map(|member| {
                    let name = self.ident(&member.name()?);
                    let fields = member.param_list().into_iter().flat_map(|list| list.fields());
                    let fields = self.fields(fields);
                    Some(Member {
                        name,
                        fields,
                        annotations: self.annotations(member.annotations()),
                    })
                });
                Header::Enum(members.collect())
            }
            ast::Declaration::Field(node) => {
                Header::Alias(self.field(Ident { site: name.site, name: name.name.clone() }, node))
            }
            ast::Declaration::Record(_) => Header::Record {
                fields: self.fields(node.fields()),
                annotations: self.annotations(node.annotations()),
            },
            ast::Declaration::Const(node) => {
                let ty = node.ty().map(|ty| self.ty(&ty));
                let value = self.initial(node);
                let value = value.unwrap_or_else(|| Initial::Value(self.error(node.syntax())));
                Header::Const { ty, value }
            }
            ast::Declaration::Extend(_) => Header::Extend(self.fields(node.fields())),
            ast::Declaration::Processor(_) | ast::Declaration::Bundle(_) => {
                Header::Processor(self.ports(node))
            }
            ast::Declaration::Network(_) => Header::Network(self.ports(node)),
            ast::Declaration::Test(_) => Header::Test,
        }
    }

    fn body(&mut self, node: &ast::Declaration) -> Body {
        let preconditions = node.preconditions().map(|condition| self.expr(&condition)).collect();
        let mut body = Body { preconditions, ..Body::default() };
        match node {
            ast::Declaration::Processor(node) => {
                body.statements = self.statements(node.statements());
            }
            ast::Declaration::Bundle(node) => body.statements = self.wiring(node),
            ast::Declaration::Network(node) => body.phases = self.network(node),
            ast::Declaration::Test(node) => {
                body.seed =
                    node.seed().map(|seed| Box::new(self.required(seed.value(), seed.syntax())));
                body.statements = self.statements(node.statements());
            }
            _ => {}
        }
        Body { has_references: self.has_references, ..body }
    }

    fn ports(&mut self, node: &ast::Declaration) -> Vec<Port> {
        let mut ports = self.bracketed_ports(node);
        for list in node.field_lists() {
            let section = match list.kind() {
                FieldListKind::Inputs => Section::Inputs,
                FieldListKind::Outputs => Section::Outputs,
                FieldListKind::Requires => Section::Requires,
                FieldListKind::Produces => Section::Produces,
                FieldListKind::State => Section::State,
                FieldListKind::Fields => continue,
            };
            let fields = self.fields(list.fields());
            ports.extend(fields.into_iter().map(|field| Port { section, field }));
        }
        exact(ports)
    }

    /// The inputs, then the `inout` ones again as outputs, and then those after `->`.
    fn bracketed_ports(&mut self, node: &ast::Declaration) -> Vec<Port> {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for port in node.param_list().into_iter().flat_map(|list| list.fields()) {
            let Some(name) = port.name().map(|name| self.ident(&name)) else { continue };
            let field = self.field(name, &port);
            outputs.extend(port.inout().map(|_| field.clone()));
            inputs.push(field);
        }
        for port in node.result_list().into_iter().flat_map(|list| list.fields()) {
            let name = match port.name() {
                Some(name) => self.ident(&name),
                // The name is not written, so its site is the empty range where it would be.
                None => {
                    let site = self.site(TextRange::empty(port.syntax().text_range().start()));
                    Ident { site, name: "result".into() }
                }
            };
            outputs.push(self.field(name, &port));
        }
        let inputs = inputs.into_iter().map(|field| Port { section: Section::Inputs, field });
        let outputs = outputs.into_iter().map(|field| Port { section: Section::Outputs, field });
        inputs.chain(outputs).collect()
    }

    fn fields(&mut self, nodes: impl Iterator<Item = ast::Field>) -> Vec<Field> {
        let fields = nodes.filter_map(|node| {
            let name = self.ident(&node.name()?);
            Some(self.field(name, &node))
        });
        exact(fields.collect())
    }

    fn field(&mut self, name: Ident, node: &impl FieldLike) -> Field {
        let ty = match node.ty() {
            Some(ty) => self.ty(&ty),
            None => TypeExpr { site: name.site, kind: TypeKind::Error },
        };
        let initial = self.initial(node);
        Field { name, ty, initial, annotations: self.annotations(node.annotations()) }
    }

    fn initial(&mut self, node: &impl FieldLike) -> Option<Initial> {
        if node.equals().is_some() {
            return Some(Initial::Value(self.required(node.value(), node.syntax())));
        }
        if let Some(default) = node.default() {
            return Some(Initial::Value(self.required(default.value(), default.syntax())));
        }
        let source = node.source()?;
        if let Some(literal) = source.path()
            && let Some(LiteralValue::String(path)) = literal.value()
        {
            let site = self.site_of(&literal);
            let entries = node.legends().flat_map(|legend| legend.entries());
            let legend = entries.filter_map(|entry| self.legend_entry(&entry)).collect();
            return Some(Initial::File { site, path, legend });
        }
        Some(match source.reference() {
            Some(token) => Initial::Reference {
                site: self.site(token.text_range()),
                text: uncommented(token.text()).to_owned(),
            },
            None => Initial::Value(self.error(source.syntax())),
        })
    }

    fn legend_entry(&mut self, node: &ast::LegendEntry) -> Option<LegendEntry> {
        let literal = node.key()?;
        let LiteralValue::String(text) = literal.value()? else { return None };
        let key = Ident { site: self.site_of(&literal), name: text.into() };
        Some(LegendEntry { key, value: self.required(node.value(), node.syntax()) })
    }

    fn annotations(&mut self, nodes: impl Iterator<Item = ast::Annotation>) -> Vec<Annotation> {
        let annotations = nodes.filter_map(|node| {
            let key = self.ident(&node.key()?);
            let (site, text) = match node.text() {
                Some(token) => (self.site(token.text_range()), uncommented(token.text()).into()),
                None => (key.site, "".into()),
            };
            Some(Annotation { key, text, site })
        });
        annotations.collect()
    }

    fn ty(&mut self, node: &ast::Type) -> TypeExpr {
        let kind =
            if is_cut_short(node.syntax()) { None } else { ensure_stack(|| self.ty_kind(node)) };
        TypeExpr { site: self.site_of(node), kind: kind.unwrap_or(TypeKind::Error) }
    }

    fn ty_kind(&mut self, node: &ast::Type) -> Option<TypeKind> {
        Some(match node {
            ast::Type::Named(name) => TypeKind::Named(self.path(name)),
            ast::Type::Optional(node) => TypeKind::Optional(Box::new(self.ty(&node.inner()?))),
            ast::Type::List(node) => {
                let mut bounds: Vec<_> = node.bounds().collect();
                let mut element = self.ty(&node.element()?);
                // The last bracket is the innermost list.
                loop {
                    let kind = TypeKind::List(Box::new(element), self.bound(&bounds.pop()?)?);
                    if bounds.is_empty() {
                        break kind;
                    }
                    element = TypeExpr { site: self.site_of(node), kind };
                }
            }
        })
    }

    fn bound(&mut self, node: &ast::Bound) -> Option<BoundExpr> {
        if node.is_open() {
            return Some(BoundExpr::Open);
        }
        let length = Box::new(self.expr(&node.length()?));
        Some(if node.is_max() { BoundExpr::AtMost(length) } else { BoundExpr::Exactly(length) })
    }

    fn path(&mut self, node: &impl Named) -> Path {
        let prefix = node.prefix().map(|prefix| prefix.text().into());
        Path { site: self.site_of(node), prefix, name: node.ident().text().into() }
    }

    fn ident(&mut self, node: &impl Named) -> Ident {
        Ident { site: self.site_of(node), name: node.ident().text().into() }
    }

    fn site_of(&mut self, node: &impl AstNode<Language = runs_syntax::RunsLanguage>) -> Site {
        self.site(node.syntax().text_range())
    }

    fn site(&mut self, range: TextRange) -> Site {
        self.ranges.push(range.start().into()..range.end().into());
        Site(self.ranges.len() as u32 - 1)
    }
}

/// The HIR of every declaration is kept, and most of its lists are shorter than a `Vec` first grows.
fn exact<T>(mut list: Vec<T>) -> Vec<T> {
    list.shrink_to_fit();
    list
}

/// Whether the parser gave up right after `node`, as it does after `list` in `list<int>`.
fn is_cut_short(node: &SyntaxNode) -> bool {
    let mut later =
        std::iter::successors(node.next_sibling_or_token(), |n| n.next_sibling_or_token());
    let next = later.find(|sibling| sibling.kind() != SyntaxKind::Whitespace);
    next.and_then(|next| next.into_node()).is_some_and(|next| {
        next.kind() == SyntaxKind::Skipped && next.text() != "," && next.text() != ":"
    })
}

/// Free text with an unclosed quote runs to the end of its line, comment and spaces included.
fn uncommented(text: &str) -> &str {
    let is_open = text.matches('"').count() % 2 == 1;
    let comment =
        text.rfind('"').filter(|_| is_open).and_then(|at| Some(at + text[at..].find('#')?));
    text[..comment.unwrap_or(text.len())].trim_end()
}

/// The range of the tokens on `node`'s first line.
fn first_line(node: &SyntaxNode) -> TextRange {
    let whole = node.text_range();
    let tokens = std::iter::successors(node.first_token(), |token| token.next_token());
    let last = tokens
        .take_while(|token| token.kind() != SyntaxKind::Newline)
        .take_while(|token| whole.contains_range(token.text_range()))
        .filter(|token| !token.kind().is_trivia())
        .last();
    last.map_or(whole, |last| TextRange::new(whole.start(), last.text_range().end()))
}
