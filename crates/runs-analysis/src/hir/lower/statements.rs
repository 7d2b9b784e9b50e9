//! Lowers the body of a Processor, and a bundle's wiring to the same statements.

use runs_syntax::ast::{self, Assignment, AstNode};
use runs_syntax::{SyntaxKind, SyntaxNode, TextRange};

use super::expressions::binary_op;
use super::{Lowerer, exact};
use crate::hir::{
    BinaryOp, ElseArm, Expr, ExprKind, For, IfArm, LoopHead, MatchArm, Stmt, StmtKind,
};
use crate::stack::ensure_stack;

impl Lowerer {
    pub(super) fn statements(&mut self, nodes: impl Iterator<Item = ast::Stmt>) -> Vec<Stmt> {
        ensure_stack(|| exact(nodes.map(|node| self.statement(&node)).collect()))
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
            ast::Stmt::For(_) | ast::Stmt::Match(_) => header(node.syntax()),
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
            ast::Stmt::Match(node) => self.match_statement(node),
            ast::Stmt::Break(_) => StmtKind::Break,
            ast::Stmt::Continue(_) => StmtKind::Continue,
            ast::Stmt::Return(node) => StmtKind::Return(node.value().map(|it| self.expr(&it))),
            ast::Stmt::Expect(node) => {
                StmtKind::Expect(self.required(node.condition(), node.syntax()))
            }
            ast::Stmt::Advance(node) => {
                StmtKind::Advance(self.required(node.count(), node.syntax()))
            }
            ast::Stmt::Error(_) => return None,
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
        StmtKind::If { arms: exact(arms), otherwise }
    }

    fn match_statement(&mut self, node: &ast::MatchStmt) -> StmtKind {
        let subject = self.required(node.subject(), node.syntax());
        let (mut arms, mut otherwise) = (Vec::new(), None);
        for arm in node.arms() {
            let (site, members) = (self.site(header(arm.syntax())), self.exprs(arm.members()));
            let body = self.block(arm.block());
            match arm.is_else() {
                true => otherwise = Some(ElseArm { site, body }),
                false => arms.push(MatchArm { site, members, body }),
            }
        }
        StmtKind::Match { subject, arms, otherwise }
    }

    /// `names` is the variable, or the index and then the variable.
    pub(super) fn loop_head(
        &mut self,
        names: impl Iterator<Item = ast::Name>,
        source: Option<ast::Expr>,
        parent: &SyntaxNode,
    ) -> LoopHead {
        let mut names: Vec<_> = names.map(|name| self.ident(&name)).collect();
        let (variable, index) = (names.pop(), names.pop());
        LoopHead { index, variable, source: self.required(source, parent) }
    }

    fn for_statement(&mut self, node: &ast::ForStmt) -> Option<For> {
        // Part of its first line went unread, and may have bound any name.
        let mut header = node.syntax().children().take_while(|it| it.kind() != SyntaxKind::Block);
        if header.any(|child| child.kind() == SyntaxKind::Skipped) {
            return None;
        }
        let head = self.loop_head(node.variables(), node.source(), node.syntax());
        let carried = node.carried().map(|carried| {
            Some((self.ident(&carried.name()?), self.required(carried.value(), carried.syntax())))
        });
        let carried = carried.collect::<Option<_>>()?;
        Some(For { head, carried, body: self.block(node.block()) })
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

/// All of a branch, a loop or a `match` that comes before its block or its arms.
fn header(node: &SyntaxNode) -> TextRange {
    let is_inside = |kind| matches!(kind, SyntaxKind::Block | SyntaxKind::MatchArm);
    let before = node.children_with_tokens().take_while(|it| !is_inside(it.kind()));
    let ranges = before.filter(|it| !it.kind().is_trivia()).map(|it| it.text_range());
    ranges.reduce(TextRange::cover).unwrap_or(node.text_range())
}
