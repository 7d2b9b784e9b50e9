//! Lowers expressions. One that lacks a part becomes an `Error` as a whole.

use num_bigint::BigInt;
use rowan::WalkEvent;
use runs_ir::BinaryOp as NumberOp;
use runs_syntax::ast::{self, AstNode, LiteralValue};
use runs_syntax::{SyntaxKind, SyntaxNode, TextRange};

use super::{Lowerer, exact};
use crate::hir::{
    BinaryOp, CompareOp, Comprehension, Expr, ExprKind, Operation, Segment, UnaryOp, Update,
};
use crate::stack::ensure_stack;

/// Reading digits takes time in proportion to their square.
const MAX_DIGITS: usize = 1000;

impl Lowerer {
    pub(super) fn expr(&mut self, node: &ast::Expr) -> Expr {
        let mut node = node.clone();
        while let ast::Expr::Paren(outer) = &node
            && let Some(inner) = outer.inner()
        {
            node = inner;
        }
        let kind = match &node {
            ast::Expr::Error(broken) => ExprKind::Error(self.pieces(broken.syntax())),
            _ => ensure_stack(|| self.expr_kind(&node)).unwrap_or(ExprKind::Error(Vec::new())),
        };
        Expr::new(self.site_of(&node), kind)
    }

    /// Lowers an expression that `parent` must have, and may lack after a syntax error.
    pub(super) fn required(&mut self, node: Option<ast::Expr>, parent: &SyntaxNode) -> Expr {
        match node {
            Some(node) => self.expr(&node),
            None => self.error(parent),
        }
    }

    pub(super) fn error(&mut self, node: &SyntaxNode) -> Expr {
        Expr::new(self.site(super::first_line(node)), ExprKind::Error(Vec::new()))
    }

    pub(super) fn exprs(&mut self, nodes: impl Iterator<Item = ast::Expr>) -> Vec<Expr> {
        exact(nodes.map(|node| self.expr(&node)).collect())
    }

    /// The names and field paths in text that could not be read. A callee is a call of nothing.
    pub(super) fn pieces(&mut self, broken: &SyntaxNode) -> Vec<Expr> {
        let mut pieces = Vec::new();
        let mut nodes = broken.preorder();
        while let Some(event) = nodes.next() {
            let WalkEvent::Enter(node) = event else { continue };
            let Some(piece) = ast::Expr::cast(node).filter(is_path) else { continue };
            nodes.skip_subtree();
            let is_called =
                piece.syntax().parent().is_some_and(|it| it.kind() == SyntaxKind::CallExpr);
            pieces.push(match self.expr(&piece) {
                Expr { site, kind: ExprKind::Path(callee), .. } if is_called => {
                    Expr::new(site, ExprKind::Call(callee, Vec::new()))
                }
                piece => piece,
            });
        }
        pieces
    }

    fn boxed(&mut self, node: Option<ast::Expr>) -> Option<Box<Expr>> {
        Some(Box::new(self.expr(&node?)))
    }

    fn expr_kind(&mut self, node: &ast::Expr) -> Option<ExprKind> {
        Some(match node {
            ast::Expr::Literal(node) => literal(node.value()?)?,
            ast::Expr::Name(node) => ExprKind::Path(self.path(node)),
            ast::Expr::Dot(node) => match node.field() {
                Some(field) => {
                    let site = self.site(node.syntax().first_token()?.text_range());
                    let element = Expr::new(site, ExprKind::Element);
                    ExprKind::Field(Box::new(element), self.ident(&field))
                }
                None => ExprKind::Element,
            },
            ast::Expr::List(node) => ExprKind::List(self.exprs(node.items())),
            ast::Expr::Repeat(node) => {
                ExprKind::Repeat(self.boxed(node.value())?, self.boxed(node.count())?)
            }
            ast::Expr::Record(node) => {
                let entries = node.entries().map(|entry| {
                    let ast::PathStep::Field(name) = entry.path().next()? else { return None };
                    Some((self.ident(&name), self.expr(&entry.value()?)))
                });
                ExprKind::Record(entries.collect::<Option<_>>()?)
            }
            ast::Expr::Field(node) => {
                ExprKind::Field(self.boxed(node.base())?, self.ident(&node.field()?))
            }
            ast::Expr::Index(node) => {
                ExprKind::Index(self.boxed(node.base())?, self.boxed(node.index())?)
            }
            ast::Expr::Call(node) if let Some(member) = node.member_callee() => {
                let member = self.boxed(Some(ast::Expr::Field(member)))?;
                ExprKind::MemberCall(member, self.exprs(node.arguments()?.items()))
            }
            ast::Expr::Ref(node) => {
                self.has_references = true;
                ExprKind::Reference(self.boxed(node.operand())?)
            }
            ast::Expr::Is(node) => ExprKind::Is {
                operand: self.boxed(node.operand())?,
                member: self.boxed(node.member())?,
                is_negated: node.is_negated(),
            },
            ast::Expr::Comprehension(node) => {
                let (element, source) = (self.expr(&node.element()?), node.source()?);
                let head = self.loop_head(node.variables(), Some(source), node.syntax());
                let condition = node.condition().map(|condition| self.expr(&condition));
                ExprKind::Comprehension(Box::new(Comprehension { head, condition, element }))
            }
            ast::Expr::Call(node) => {
                ExprKind::Call(self.path(&node.callee()?), self.exprs(node.arguments()?.items()))
            }
            ast::Expr::With(node) => {
                let base = self.boxed(node.base())?;
                let updates = node.entries().map(|entry| self.update(&entry));
                ExprKind::With(base, updates.collect::<Option<_>>()?)
            }
            ast::Expr::Unary(node) => {
                let op = match node.operator()?.kind() {
                    SyntaxKind::Minus => UnaryOp::Negate,
                    SyntaxKind::Tilde => UnaryOp::FlipBits,
                    _ => UnaryOp::Not,
                };
                ExprKind::Unary(op, self.boxed(node.operand())?)
            }
            ast::Expr::Cast(node) => {
                ExprKind::Cast(self.boxed(node.operand())?, self.ty(&node.ty()?))
            }
            ast::Expr::Binary(node) => self.binary(node)?,
            ast::Expr::If(node) => self.inline_if(node)?,
            _ => return None,
        })
    }

    fn update(&mut self, entry: &ast::Entry) -> Option<Update> {
        let path = entry.path().map(|step| match step {
            ast::PathStep::Field(name) => Some(Segment::Field(self.ident(&name))),
            ast::PathStep::Index(step) => {
                Some(Segment::Index(self.site_of(&step), self.expr(&step.index()?)))
            }
        });
        Some(Update { path: path.collect::<Option<_>>()?, value: self.expr(&entry.value()?) })
    }

    fn binary(&mut self, node: &ast::BinaryExpr) -> Option<ExprKind> {
        let first = self.expr(&node.first()?);
        let rest = node.rest().map(|(operator, operand)| Some((operator.kind(), operand?)));
        let rest: Vec<_> = rest.collect::<Option<_>>()?;
        let (operator, second) = rest.first()?;

        if let Some(op) = comparison(*operator) {
            let compare = ExprKind::Compare(op, Box::new(first), Box::new(self.expr(second)));
            return (rest.len() == 1).then_some(compare);
        }
        if let Some(join) = short_circuit(*operator) {
            let later = rest.iter().map(|(_, operand)| self.expr(operand));
            return Some(join(std::iter::once(first).chain(later).collect()));
        }
        let start = node.syntax().text_range().start();
        let mut operations = Vec::with_capacity(rest.len());
        for (operator, operand) in &rest {
            let site = self.site(TextRange::new(start, operand.syntax().text_range().end()));
            operations.push(Operation {
                site,
                op: binary_op(*operator)?,
                operand: self.expr(operand),
            });
        }
        Some(ExprKind::Binary(Box::new(first), operations))
    }

    fn inline_if(&mut self, node: &ast::IfExpr) -> Option<ExprKind> {
        let mut arms = Vec::new();
        for arm in node.arms() {
            if arm.is_else() {
                return Some(ExprKind::If(arms, self.boxed(arm.value())?));
            }
            arms.push((self.expr(&arm.condition()?), self.expr(&arm.value()?)));
        }
        None
    }
}

fn is_path(expr: &ast::Expr) -> bool {
    match expr {
        ast::Expr::Name(_) | ast::Expr::Dot(_) => true,
        ast::Expr::Field(node) => {
            node.field().is_some() && node.base().is_some_and(|base| is_path(&base))
        }
        _ => false,
    }
}

/// What an operator works out, alone or as part of `+=` and the like.
pub(super) fn binary_op(operator: SyntaxKind) -> Option<BinaryOp> {
    Some(BinaryOp::Number(match operator {
        SyntaxKind::PlusPlus => return Some(BinaryOp::Concat),
        SyntaxKind::Plus | SyntaxKind::PlusEq => NumberOp::Add,
        SyntaxKind::Minus | SyntaxKind::MinusEq => NumberOp::Subtract,
        SyntaxKind::Star | SyntaxKind::StarEq => NumberOp::Multiply,
        SyntaxKind::Slash | SyntaxKind::SlashEq => NumberOp::Divide,
        SyntaxKind::Percent => NumberOp::Remainder,
        SyntaxKind::Amp => NumberOp::BitAnd,
        SyntaxKind::Pipe => NumberOp::BitOr,
        SyntaxKind::Caret => NumberOp::BitXor,
        SyntaxKind::Shl => NumberOp::ShiftLeft,
        SyntaxKind::Shr => NumberOp::ShiftRight,
        SyntaxKind::Rotr => NumberOp::RotateRight,
        _ => return None,
    }))
}

fn short_circuit(operator: SyntaxKind) -> Option<fn(Vec<Expr>) -> ExprKind> {
    Some(match operator {
        SyntaxKind::AndKw => ExprKind::And,
        SyntaxKind::OrKw => ExprKind::Or,
        SyntaxKind::QuestionQuestion => ExprKind::Coalesce,
        _ => return None,
    })
}

fn comparison(operator: SyntaxKind) -> Option<CompareOp> {
    Some(match operator {
        SyntaxKind::EqEq => CompareOp::Equal,
        SyntaxKind::NotEq => CompareOp::NotEqual,
        SyntaxKind::Lt => CompareOp::Less,
        SyntaxKind::LtEq => CompareOp::LessOrEqual,
        SyntaxKind::Gt => CompareOp::Greater,
        SyntaxKind::GtEq => CompareOp::GreaterOrEqual,
        _ => return None,
    })
}

fn literal(value: LiteralValue) -> Option<ExprKind> {
    Some(match value {
        LiteralValue::Integer { digits, radix } => {
            let value = if digits.trim_start_matches('0').len() > MAX_DIGITS {
                BigInt::from(1) << 4096
            } else {
                let significant = &digits[digits.len().saturating_sub(MAX_DIGITS)..];
                BigInt::parse_bytes(significant.as_bytes(), radix)?
            };
            ExprKind::Integer { value, decimal: radix == 10 }
        }
        LiteralValue::Float(value) => ExprKind::Real { bits: value.to_bits(), fixed: false },
        LiteralValue::Fixed(value) => ExprKind::Real { bits: value.to_bits(), fixed: true },
        LiteralValue::String(text) => ExprKind::String(text.into()),
        LiteralValue::Bool(value) => ExprKind::Bool(value),
        LiteralValue::None => ExprKind::None,
    })
}
