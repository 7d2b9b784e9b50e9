//! Traversals of the HIR, and questions about the form of a node.

use super::*;
use crate::stack::ensure_stack;

impl Header {
    /// Its fields or ports, or the fields of its members.
    pub(crate) fn fields(&self) -> Vec<&Field> {
        match self {
            Header::Number(_) | Header::Const { .. } | Header::Test => Vec::new(),
            Header::Enum(members) => members.iter().flat_map(|member| &member.fields).collect(),
            Header::Alias(field) => vec![field],
            Header::Record { fields, .. } | Header::Extend(fields) => fields.iter().collect(),
            Header::Processor(ports) | Header::Network(ports) => {
                ports.iter().map(|port| &port.field).collect()
            }
        }
    }

    pub(crate) fn initials(&self) -> Vec<&Initial> {
        match self {
            Header::Const { value, .. } => vec![value],
            _ => self.fields().into_iter().filter_map(|field| field.initial.as_ref()).collect(),
        }
    }
}

impl Stmt {
    /// Visits this statement and every statement inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.walk(visit));
    }

    /// What follows the word of a `return`, an `expect` or an `advance`, in brackets or not.
    pub(crate) fn sole_operand(&self) -> Option<&Expr> {
        match &self.kind {
            StmtKind::Return(value) => value.as_ref(),
            StmtKind::Expect(operand) | StmtKind::Advance(operand) => Some(operand),
            StmtKind::Expr(Expr { kind: ExprKind::Call(_, arguments), .. }) => arguments.first(),
            _ => None,
        }
    }

    /// The blocks directly inside this statement.
    pub(crate) fn blocks(&self) -> Vec<&[Stmt]> {
        let (arms, otherwise): (Vec<&[Stmt]>, _) = match &self.kind {
            StmtKind::If { arms, otherwise } => {
                (arms.iter().map(|arm| &*arm.body).collect(), otherwise)
            }
            StmtKind::Match { arms, otherwise, .. } => {
                (arms.iter().map(|arm| &*arm.body).collect(), otherwise)
            }
            StmtKind::For(for_loop) => return vec![&for_loop.body],
            _ => return Vec::new(),
        };
        arms.into_iter().chain(otherwise.iter().map(|arm| &*arm.body)).collect()
    }
}

impl LoopHead {
    pub(crate) fn names(&self) -> impl Iterator<Item = &Ident> + Clone {
        self.index.iter().chain(&self.variable)
    }
}

impl Expr {
    /// The expressions directly inside this one. Those in a cast's type are not among them.
    pub(crate) fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Integer { .. }
            | ExprKind::Real { .. }
            | ExprKind::Bool(_)
            | ExprKind::String(_)
            | ExprKind::None
            | ExprKind::Path(_)
            | ExprKind::Element
            | ExprKind::Enum(_)
            | ExprKind::Known(..) => Vec::new(),
            ExprKind::Field(operand, _)
            | ExprKind::Reference(operand)
            | ExprKind::Unary(_, operand)
            | ExprKind::Cast(operand, _) => {
                vec![operand]
            }
            ExprKind::Index(a, b)
            | ExprKind::Repeat(a, b)
            | ExprKind::Compare(_, a, b)
            | ExprKind::Is { operand: a, member: b, .. } => vec![a, b],
            ExprKind::MemberCall(member, arguments) => {
                std::iter::once(&**member).chain(arguments).collect()
            }
            ExprKind::Comprehension(it) => {
                std::iter::once(&it.head.source).chain(&it.condition).chain([&it.element]).collect()
            }
            ExprKind::Call(_, parts)
            | ExprKind::Error(parts)
            | ExprKind::List(parts)
            | ExprKind::Coalesce(parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts) => parts.iter().collect(),
            ExprKind::Record(fields) => fields.iter().map(|(_, value)| value).collect(),
            ExprKind::With(base, updates) => {
                let parts = updates.iter().flat_map(|update| {
                    let indices = update.path.iter().filter_map(Segment::index);
                    indices.map(|(_, index)| index).chain([&update.value])
                });
                std::iter::once(&**base).chain(parts).collect()
            }
            ExprKind::Binary(first, rest) => {
                std::iter::once(&**first).chain(rest.iter().map(|step| &step.operand)).collect()
            }
            ExprKind::If(arms, otherwise) => {
                arms.iter().flat_map(|(test, value)| [test, value]).chain([&**otherwise]).collect()
            }
        }
    }

    /// Visits this expression and every expression inside it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| ensure_stack(|| operand.walk(visit)));
    }

    /// The place of `&place`, if this is one.
    pub(crate) fn referent(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Reference(place) => Some(place),
            _ => None,
        }
    }

    /// The value that this passes as an argument.
    pub(crate) fn without_reference(&self) -> &Expr {
        self.referent().unwrap_or(self)
    }

    /// What is left when the fields and indices are taken off the end.
    pub(crate) fn root(&self) -> &Expr {
        match &self.kind {
            ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => whole.root(),
            _ => self,
        }
    }

    /// Whether the place that this names is in the element of a dispatch.
    pub(crate) fn is_in_element(&self) -> bool {
        match &self.root().kind {
            ExprKind::Cast(operand, _) => operand.is_in_element(),
            root => *root == ExprKind::Element,
        }
    }

    /// The name at its root, if that has no prefix.
    pub(crate) fn root_name(&self) -> Option<Ident> {
        let root = self.root();
        root.bare_name().map(|name| Ident { site: root.site, name: name.clone() })
    }

    /// The indices of the place that this names, from the root on, each with its projection's site.
    pub(crate) fn indices(&self) -> Vec<(Site, &Expr)> {
        match &self.kind {
            // A cast of a place to its own type is still that place.
            ExprKind::Field(whole, _) | ExprKind::Cast(whole, _) => whole.indices(),
            ExprKind::Index(list, index) => [list.indices(), vec![(self.site, &**index)]].concat(),
            _ => Vec::new(),
        }
    }

    /// The lists that this joins, through any parentheses, if it is a chain of `++`.
    pub(crate) fn concatenated(&self) -> Option<Vec<&Expr>> {
        let ExprKind::Binary(_, rest) = &self.kind else { return None };
        rest.iter().all(|step| step.op == BinaryOp::Concat).then(|| {
            let parts = self.operands().into_iter();
            parts.flat_map(|part| part.concatenated().unwrap_or_else(|| vec![part])).collect()
        })
    }

    /// The name that this is, if it is one with no prefix.
    pub(crate) fn bare_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Path(Path { prefix: None, name, .. }) => Some(name),
            _ => None,
        }
    }
}

impl Arc {
    /// The site of its guard, or its own if it has none.
    pub(crate) fn guard_site(&self) -> Site {
        self.guard.as_ref().map_or(self.site, |guard| guard.site)
    }
}

impl Segment {
    /// With the site of its brackets.
    pub(crate) fn index(&self) -> Option<(Site, &Expr)> {
        match self {
            Segment::Index(site, index) => Some((*site, index)),
            Segment::Field(_) => None,
        }
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.prefix {
            Some(prefix) => write!(f, "{prefix}:{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
