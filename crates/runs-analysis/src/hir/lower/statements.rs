//! Lowers the body of a Processor, and a bundle's wiring to the same statements.

use runs_syntax::ast::{self, Assignment, AstNode};
use runs_syntax::{SyntaxKind, SyntaxNode, TextRange};

use super::Lowerer;
use super::expressions::binary_op;
use crate::hir::{BinaryOp, ElseArm, Expr, ExprKind, For, IfArm, Stmt, StmtKind};
use crate::stack::ensure_stack;

impl Lowerer {
    pub(super) fn statements(&mut self, nodes: impl Iterator<Item = ast::Stmt>) -> Vec<Stmt> {
        ensure_stack(|| nodes.map(|node| self.statement(&node)).collect())
    }

    pub(super) fn wiring(&mut self, bundle: &ast::BundleDecl) -> Vec<Stmt> {
        let wires = bundle.wires().flat_map(|section| section.wires());
        let mut statements: Vec<_> = wires.map(|wire| self.wire(&wire)).collect();
        let outputs = bundle.outputs().flat_map(|section| section.statements());
        statements.extend(self.statements(outputs.map(ast::Stmt::Output)));
        statements
    }

    fn wire(&mut self, node: &ast::Wire) -> Stmt {
        let kind = match node.name() {
            Some(name) => StmtKind::Let {
                name: self.ident(&name),
                ty: None,
                value: self.required(node.value(), node.syntax()),
            },
            None => self.unreadable(node.syntax()),
        };
        Stmt { site: self.site_of(node), kind }
    }

    fn statement(&mut self, node: &ast::Stmt) -> Stmt {
        let site = self.site(match node {
            ast::Stmt::If(node) => {
                header(&node.syntax().first_child().unwrap_or(node.syntax().clone()))
            }
            ast::Stmt::For(node) => header(node.syntax()),
            _ => node.syntax().text_range(),
        });
        Stmt {
            site,
            kind: self.statement_kind(node).unwrap_or_else(|| self.unreadable(node.syntax())),
        }
    }

    fn statement_kind(&mut self, node: &ast::Stmt) -> Option<StmtKind> {
        Some(match node {
            ast::Stmt::Let(node) => StmtKind::Let {
                name: self.ident(&node.name()?),
                ty: node.ty().map(|ty| self.ty(&ty)),
                value: self.required(node.value(), node.syntax()),
            },
            ast::Stmt::Output(node) => {
                let (target, op, value) = self.assignment(node)?;
                StmtKind::Output { target, op, value }
            }
            ast::Stmt::Assign(node) => {
                let (target, op, value) = self.assignment(node)?;
                StmtKind::Assign { target, op, value }
            }
            ast::Stmt::Call(node) => StmtKind::Expr(self.expr(&ast::Expr::Call(node.call()?))),
            ast::Stmt::If(node) => self.if_statement(node),
            ast::Stmt::For(node) => StmtKind::For(Box::new(self.for_statement(node)?)),
            ast::Stmt::Break(_) => StmtKind::Break,
            _ => return None,
        })
    }

    fn assignment(&mut self, node: &impl Assignment) -> Option<(Expr, Option<BinaryOp>, Expr)> {
        let target =
            Some(self.expr(&node.place()?)).filter(|it| !matches!(it.kind, ExprKind::Error(_)))?;
        let op = binary_op(node.operator()?.kind());
        Some((target, op, self.required(node.value(), node.syntax())))
    }

    fn if_statement(&mut self, node: &ast::IfStmt) -> StmtKind {
        let (mut arms, mut otherwise) = (Vec::new(), None);
        for branch in node.branches() {
            let word = branch.syntax().first_token().map(|token| token.text_range());
            let word = word.unwrap_or_default();
            if branch.is_else() {
                otherwise =
                    Some(ElseArm { site: self.site(word), body: self.block(branch.block()) });
            } else {
                let condition = branch.condition();
                let end = condition.as_ref().map_or(word, |it| it.syntax().text_range());
                arms.push(IfArm {
                    site: self.site(word.cover(end)),
                    condition: self.required(condition, branch.syntax()),
                    body: self.block(branch.block()),
                });
            }
        }
        StmtKind::If { arms, otherwise }
    }

    fn for_statement(&mut self, node: &ast::ForStmt) -> Option<For> {
        // Part of its first line went unread, and may have bound any name.
        let mut header = node.syntax().children().take_while(|it| it.kind() != SyntaxKind::Block);
        if header.any(|child| child.kind() == SyntaxKind::Skipped) {
            return None;
        }
        let variable = node.variables().last().map(|name| self.ident(&name));
        let source = self.required(node.source(), node.syntax());
        let carried = node.carried().map(|carried| {
            Some((self.ident(&carried.name()?), self.required(carried.value(), carried.syntax())))
        });
        let carried = carried.collect::<Option<_>>()?;
        Some(For { variable, source, carried, body: self.block(node.block()) })
    }

    fn block(&mut self, node: Option<ast::Block>) -> Vec<Stmt> {
        node.map(|block| self.statements(block.statements())).unwrap_or_default()
    }

    fn unreadable(&mut self, node: &SyntaxNode) -> StmtKind {
        let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
        let names = tokens.filter(|token| token.kind() == SyntaxKind::Ident);
        let names = names.map(|token| token.text().into()).collect();
        StmtKind::Error { names, pieces: self.pieces(node) }
    }
}

/// All of a branch or loop that comes before its block.
fn header(node: &SyntaxNode) -> TextRange {
    let before = node.children_with_tokens().take_while(|it| it.kind() != SyntaxKind::Block);
    let ranges = before.filter(|it| !it.kind().is_trivia()).map(|it| it.text_range());
    ranges.reduce(TextRange::cover).unwrap_or(node.text_range())
}
