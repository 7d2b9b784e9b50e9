//! AST nodes for expressions.

use super::*;
use crate::literal;

choice! {
    Expr {
        Literal(Literal), Name(NameExpr), Dot(DotExpr), Paren(ParenExpr), List(ListExpr),
        Repeat(RepeatExpr), Record(RecordExpr), Field(FieldExpr), Index(IndexExpr), Call(CallExpr),
        With(WithExpr), Unary(UnaryExpr), Cast(CastExpr), Binary(BinaryExpr), If(IfExpr),
        Ref(RefExpr), Is(IsExpr), Comprehension(ComprehensionExpr), Error(ErrorExpr),
    }
}

choice! {
    /// One step of the path that an [`Entry`] sets.
    PathStep { Field(NameRef), Index(IndexStep) }
}

nodes! {
    Literal {}
    NameExpr {}
    /// The `.` or `.field` of a dispatch.
    DotExpr { field -> NameRef }
    ParenExpr { inner -> Expr }
    ListExpr { items -> [Expr] }
    /// `[value; count]`
    RepeatExpr {}
    RecordExpr { entries -> [Entry] }
    /// `x = 1` between braces. Only after `with` can its path have more than one step.
    Entry { path -> [PathStep], value -> Expr }
    IndexStep { index -> Expr }
    FieldExpr { base -> Expr, field -> NameRef }
    IndexExpr { base -> Expr }
    CallExpr { arguments -> ArgList }
    ArgList { items -> [Expr] }
    WithExpr { base -> Expr, entries -> [Entry] }
    UnaryExpr { operand -> Expr }
    /// `&place`
    RefExpr { operand -> Expr }
    /// `operand is member` or `operand is not member`
    IsExpr { operand -> Expr }
    /// `[element for variables in source if condition]`
    ComprehensionExpr { variables -> [Name] }
    CastExpr { operand -> Expr, ty -> Type }
    /// Operands with operators of one level of precedence between them.
    BinaryExpr { first -> Expr }
    IfExpr { arms -> [IfArm] }
    /// `if a then b`, `elif a then b`, `else if a then b` or `else b`.
    IfArm {}
    /// The whole of an expression that has an error in it. What could be parsed is inside, for
    /// an editor's use; outside of one, every expression has all its parts.
    ErrorExpr { partial -> Expr }
}

#[derive(Clone, Debug, PartialEq)]
pub enum LiteralValue {
    /// The digits have no prefix and no `_`.
    Integer {
        digits: String,
        radix: u32,
    },
    Float(f64),
    Fixed(f64),
    String(String),
    Bool(bool),
    None,
}

impl Literal {
    /// What it says, unless it is a malformed string.
    pub fn value(&self) -> Option<LiteralValue> {
        let token = self.0.first_token()?;
        let real = || token.text().trim_end_matches("fx").replace('_', "").parse().ok();
        Some(match token.kind() {
            SyntaxKind::IntNumber => {
                let (digits, radix) = literal::split_radix(token.text());
                LiteralValue::Integer { digits: digits.replace('_', ""), radix }
            }
            SyntaxKind::FloatNumber => LiteralValue::Float(real()?),
            SyntaxKind::FixedNumber => LiteralValue::Fixed(real()?),
            SyntaxKind::Str => LiteralValue::String(literal::unescape(token.text()).ok()?),
            SyntaxKind::NoneKw => LiteralValue::None,
            kind => LiteralValue::Bool(kind == SyntaxKind::TrueKw),
        })
    }
}

impl RepeatExpr {
    pub fn value(&self) -> Option<Expr> {
        let count = self.count();
        self.0.children().find_map(Expr::cast).filter(|first| Some(first) != count.as_ref())
    }

    pub fn count(&self) -> Option<Expr> {
        after(&token(&self.0, SyntaxKind::Semicolon)?)
    }
}

impl IndexExpr {
    pub fn index(&self) -> Option<Expr> {
        after(&token(&self.0, SyntaxKind::LBracket)?)
    }
}

impl CallExpr {
    pub fn callee(&self) -> Option<NameExpr> {
        first(&self.0)
    }

    /// The `effect.damage` of `effect.damage(6)`.
    pub fn member_callee(&self) -> Option<FieldExpr> {
        first::<FieldExpr>(&self.0).filter(|field| matches!(field.base(), Some(Expr::Name(_))))
    }
}

impl IsExpr {
    pub fn member(&self) -> Option<Expr> {
        after(&token(&self.0, SyntaxKind::Keyword)?)
    }

    pub fn is_negated(&self) -> bool {
        token(&self.0, SyntaxKind::NotKw).is_some()
    }
}

impl ComprehensionExpr {
    pub fn element(&self) -> Option<Expr> {
        let start = token(&self.0, SyntaxKind::ForKw)?.text_range().start();
        self.0.first_child().filter(|it| it.text_range().end() <= start).and_then(Expr::cast)
    }

    pub fn source(&self) -> Option<Expr> {
        let condition = self.condition();
        after(&token(&self.0, SyntaxKind::InKw)?).filter(|it| Some(it) != condition.as_ref())
    }

    pub fn condition(&self) -> Option<Expr> {
        after(&token(&self.0, SyntaxKind::IfKw)?)
    }
}

impl UnaryExpr {
    pub fn operator(&self) -> Option<SyntaxToken> {
        tokens(&self.0).next()
    }
}

impl BinaryExpr {
    /// Each operator, with the operand after it.
    pub fn rest(&self) -> impl Iterator<Item = (SyntaxToken, Option<Expr>)> + use<> {
        tokens(&self.0).map(|operator| {
            let mut later = operator.siblings_with_tokens(rowan::Direction::Next).skip(1);
            let next = later.find(|sibling| !sibling.kind().is_trivia());
            (operator, next.and_then(|next| Expr::cast(next.into_node()?)))
        })
    }
}

impl IfArm {
    pub fn is_else(&self) -> bool {
        is_else(&self.0)
    }

    pub fn condition(&self) -> Option<Expr> {
        let value = self.value();
        self.0.children().find_map(Expr::cast).filter(|first| Some(first) != value.as_ref())
    }

    pub fn value(&self) -> Option<Expr> {
        let keyword = if self.is_else() { SyntaxKind::ElseKw } else { SyntaxKind::ThenKw };
        after(&token(&self.0, keyword)?)
    }
}
