//! Traversals of statements and expressions, for reading and for rewriting.
//!
//! An analysis or a rewrite that gets the children of a node from here needs no change when a kind
//! of node is added.

use std::iter::once;

use crate::{Block, Call, Expr, ExprKind, LocalId, Place, Projection, Stmt, StmtKind};

impl Projection {
    pub fn index(&self) -> Option<&Expr> {
        match self {
            Projection::Index { index, .. } => Some(index),
            Projection::Field(_) | Projection::Present | Projection::MemberField { .. } => None,
        }
    }

    pub fn index_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Projection::Index { index, .. } => Some(index),
            Projection::Field(_) | Projection::Present | Projection::MemberField { .. } => None,
        }
    }
}

impl Expr {
    /// The expressions directly inside this one, in evaluation order.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) => Vec::new(),
            ExprKind::Project(whole, projection) => {
                once(&**whole).chain(projection.index()).collect()
            }
            ExprKind::Record(fields) => fields.iter().map(|(_, value)| value).collect(),
            ExprKind::List(parts)
            | ExprKind::Member(_, parts)
            | ExprKind::Concat(parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts)
            | ExprKind::Call(Call { arguments: parts, .. }) => parts.iter().collect(),
            ExprKind::With(base, updates) => {
                let updates = updates.iter().flat_map(|(path, value)| {
                    path.iter().filter_map(Projection::index).chain([value])
                });
                once(&**base).chain(updates).collect()
            }
            ExprKind::If(arms, otherwise) => {
                arms.iter().flat_map(|(test, value)| [test, value]).chain([&**otherwise]).collect()
            }
            ExprKind::Arithmetic(first, rest) => {
                once(&**first).chain(rest.iter().map(|step| &step.operand)).collect()
            }
            ExprKind::Compare(_, left, right) | ExprKind::Truncate(left, right) => {
                vec![left, right]
            }
            ExprKind::Repeat(operand, _)
            | ExprKind::Unary(_, operand)
            | ExprKind::IsPresent(operand)
            | ExprKind::Length(operand)
            | ExprKind::Capacity(operand)
            | ExprKind::Cast(operand)
            | ExprKind::Convert(operand) => vec![operand],
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            ExprKind::Constant(_) | ExprKind::Local(_) => Vec::new(),
            ExprKind::Project(whole, projection) => {
                once(&mut **whole).chain(projection.index_mut()).collect()
            }
            ExprKind::Record(fields) => fields.iter_mut().map(|(_, value)| value).collect(),
            ExprKind::List(parts)
            | ExprKind::Member(_, parts)
            | ExprKind::Concat(parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts)
            | ExprKind::Call(Call { arguments: parts, .. }) => parts.iter_mut().collect(),
            ExprKind::With(base, updates) => {
                let updates = updates.iter_mut().flat_map(|(path, value)| {
                    path.iter_mut().filter_map(Projection::index_mut).chain([value])
                });
                once(&mut **base).chain(updates).collect()
            }
            ExprKind::If(arms, otherwise) => {
                let arms = arms.iter_mut().flat_map(|(test, value)| [test, value]);
                arms.chain([&mut **otherwise]).collect()
            }
            ExprKind::Arithmetic(first, rest) => {
                once(&mut **first).chain(rest.iter_mut().map(|step| &mut step.operand)).collect()
            }
            ExprKind::Compare(_, left, right) | ExprKind::Truncate(left, right) => {
                vec![left, right]
            }
            ExprKind::Repeat(operand, _)
            | ExprKind::Unary(_, operand)
            | ExprKind::IsPresent(operand)
            | ExprKind::Length(operand)
            | ExprKind::Capacity(operand)
            | ExprKind::Cast(operand)
            | ExprKind::Convert(operand) => vec![operand],
        }
    }

    /// Visits this expression and everything inside it, in pre-order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.walk(visit));
    }

    /// Visits in post-order, so that what `visit` adds is not itself visited.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.operands_mut().into_iter().for_each(|operand| operand.walk_mut(visit));
        visit(self);
    }
}

impl Stmt {
    /// The places that this statement itself writes, checks or dispatches over, and what else it
    /// evaluates.
    pub fn operands(&self) -> (Vec<&Place>, Vec<&Expr>) {
        match &self.kind {
            StmtKind::Assign { place, value } => (vec![place], vec![value]),
            StmtKind::Call { call, writes } => {
                (writes.iter().map(|it| &it.place).collect(), call.arguments.iter().collect())
            }
            StmtKind::CheckIndices(place) => (vec![place], Vec::new()),
            StmtKind::Require(expr) | StmtKind::Each { list: expr, .. } => (Vec::new(), vec![expr]),
            StmtKind::Range { start, end, .. } => (Vec::new(), start.iter().chain([end]).collect()),
            StmtKind::If { arms, .. } => {
                (Vec::new(), arms.iter().map(|arm| &arm.condition).collect())
            }
            StmtKind::Dispatch(dispatch) => {
                (vec![&dispatch.list], dispatch.order.iter().map(|order| &order.key).collect())
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return | StmtKind::Remove => {
                Default::default()
            }
        }
    }

    pub fn operands_mut(&mut self) -> (Vec<&mut Place>, Vec<&mut Expr>) {
        match &mut self.kind {
            StmtKind::Assign { place, value } => (vec![place], vec![value]),
            StmtKind::Call { call, writes } => {
                let places = writes.iter_mut().map(|it| &mut it.place);
                (places.collect(), call.arguments.iter_mut().collect())
            }
            StmtKind::CheckIndices(place) => (vec![place], Vec::new()),
            StmtKind::Require(expr) | StmtKind::Each { list: expr, .. } => (Vec::new(), vec![expr]),
            StmtKind::Range { start, end, .. } => {
                (Vec::new(), start.iter_mut().chain([end]).collect())
            }
            StmtKind::If { arms, .. } => {
                (Vec::new(), arms.iter_mut().map(|arm| &mut arm.condition).collect())
            }
            StmtKind::Dispatch(dispatch) => {
                let key = dispatch.order.iter_mut().map(|order| &mut order.key);
                (vec![&mut dispatch.list], key.collect())
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Return | StmtKind::Remove => {
                Default::default()
            }
        }
    }

    /// Every expression that this statement itself evaluates: the indices of its places, and then
    /// the rest.
    pub fn exprs(&self) -> Vec<&Expr> {
        let (places, exprs) = self.operands();
        let projections = places.into_iter().flat_map(|place| &place.path);
        projections.filter_map(Projection::index).chain(exprs).collect()
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        let (places, exprs) = self.operands_mut();
        let projections = places.into_iter().flat_map(|place| &mut place.path);
        projections.filter_map(Projection::index_mut).chain(exprs).collect()
    }

    /// The locals that this loop or dispatch sets for each iteration.
    pub fn loop_variables(&self) -> Vec<LocalId> {
        match &self.kind {
            StmtKind::Range { variable, .. } => vec![*variable],
            StmtKind::Each { variable, index, .. } => once(*variable).chain(*index).collect(),
            StmtKind::Dispatch(dispatch) => vec![dispatch.slot],
            _ => Vec::new(),
        }
    }

    /// The blocks directly inside this statement. An arm's prelude comes before its body.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StmtKind::If { arms, otherwise } => {
                arms.iter().flat_map(|arm| [&arm.prelude, &arm.body]).chain([otherwise]).collect()
            }
            StmtKind::Range { body, .. } | StmtKind::Each { body, .. } => vec![body],
            StmtKind::Dispatch(dispatch) => vec![&dispatch.body],
            StmtKind::Assign { .. }
            | StmtKind::Call { .. }
            | StmtKind::Require(_)
            | StmtKind::CheckIndices(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return
            | StmtKind::Remove => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match &mut self.kind {
            StmtKind::If { arms, otherwise } => arms
                .iter_mut()
                .flat_map(|arm| [&mut arm.prelude, &mut arm.body])
                .chain([otherwise])
                .collect(),
            StmtKind::Range { body, .. } | StmtKind::Each { body, .. } => vec![body],
            StmtKind::Dispatch(dispatch) => vec![&mut dispatch.body],
            StmtKind::Assign { .. }
            | StmtKind::Call { .. }
            | StmtKind::Require(_)
            | StmtKind::CheckIndices(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return
            | StmtKind::Remove => Vec::new(),
        }
    }

    /// Visits this statement and every statement inside it, in pre-order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        visit(self);
        self.blocks().into_iter().flatten().for_each(|inner| inner.walk(visit));
    }

    /// Visits in post-order, so that what `visit` adds is not itself visited.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Stmt)) {
        self.blocks_mut().into_iter().flatten().for_each(|inner| inner.walk_mut(visit));
        visit(self);
    }
}
