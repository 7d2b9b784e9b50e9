//! Lowers `for` and comprehensions.

use runs_ir::{
    self as ir, Arm, CompareOp, Expr, ExprKind, LocalId, Metering, Site, Step, StmtKind,
};
use runs_value::{Bound, Type, Value};

use super::FunctionBuilder;
use super::nodes::{constant, hole, integer, wrap};
use super::sequencing::is_trivial;
use crate::hir;
use crate::shapes::UINT64;
use crate::tables::{LoopInfo, LoopKind, StatementResolution};

/// What a loop evaluates before its first iteration.
struct Source {
    /// That of `range(a, b)`.
    start: Option<Expr>,
    /// The end of a range, the number of an enum's members, or a list.
    value: Expr,
}

impl FunctionBuilder<'_> {
    pub(super) fn for_loop(&mut self, site: Site, step: Option<Step>, for_loop: &hir::For) {
        let Some(&StatementResolution::Loop(info)) = self.tables.statement(site) else { return };
        let scope = self.scope;
        self.emit_step(site, step, |this| {
            let mut source = this.loop_source(&for_loop.head.source, info);
            let initializers = this.collect(|this| {
                for (name, value) in &for_loop.carried {
                    this.assignment(name.site, None, None, value);
                }
            });
            // The source is written first, so its fault must come first, and it sees no `&` write.
            let may_write = for_loop.carried.iter().any(|(_, it)| this.needs_statements(it));
            for part in source.start.iter_mut().chain([&mut source.value]) {
                if may_write || !initializers.is_empty() && !is_trivial(part) {
                    *part = this.evaluate_now(part.clone());
                }
            }
            this.block.extend(initializers);
            this.counted_loop(site, source, info, |this| {
                for_loop.head.names().for_each(|name| this.effects_of(name.site));
                this.statements(&for_loop.body);
            })
        });
        self.scope = scope;
        self.effects_of(site);
    }

    pub(super) fn comprehension(
        &mut self,
        hir::Comprehension { head, condition, element }: &hir::Comprehension,
        site: Site,
        ty: &Type,
    ) -> ExprKind {
        let Some(&StatementResolution::Loop(info)) = self.tables.statement(site) else {
            return hole(site).kind;
        };
        let source = self.loop_source(&head.source, info);
        let list = self.empty_list(ty, site);
        let append = |this: &mut Self| {
            let element = this.expr(element);
            this.append(list, element, site);
        };
        let kind = self.counted_loop(site, source, info, |this| match condition {
            None => append(this),
            Some(condition) => {
                let (condition, body) = (this.expr(condition), this.collect(append));
                let arm = Arm { site, step: None, prelude: Vec::new(), condition, body };
                this.emit(site, None, StmtKind::If { arms: vec![arm], otherwise: Vec::new() });
            }
        });
        self.emit(site, None, kind);
        ExprKind::Local(list)
    }

    /// A temporary that [`FunctionBuilder::append`] fills.
    pub(super) fn empty_list(&mut self, ty: &Type, site: Site) -> LocalId {
        let list = self.temporary(ty.clone());
        self.assign(list, constant(site, ty.clone(), Value::list(Vec::new())));
        list
    }

    pub(super) fn append(&mut self, list: LocalId, element: Expr, site: Site) {
        let (so_far, ty) =
            (self.read(list, site), Type::list(element.ty.clone(), Bound::Exactly(1)));
        let last = Expr { site, ty, kind: ExprKind::List(vec![element]) };
        let ty = so_far.ty.clone();
        self.assign(list, Expr { site, ty, kind: ExprKind::Concat(vec![so_far, last]) });
    }

    fn loop_source(&mut self, written: &hir::Expr, info: LoopInfo) -> Source {
        let value = match (info.kind, &written.kind) {
            (LoopKind::Range, hir::ExprKind::Call(_, limits))
                if (1..=2).contains(&limits.len()) =>
            {
                let mut limits = self.exprs(limits);
                if limits.len() == 2 && limits.iter().any(|limit| limit.ty == UINT64) {
                    limits = self.limits_as_ints(limits);
                }
                let (value, start) = (limits.pop().expect("there is one"), limits.pop());
                // Each index is worked out from it.
                let start =
                    start.map(|it| if info.index.is_some() { self.evaluate_now(it) } else { it });
                return Source { start, value };
            }
            (LoopKind::Enum, _) if let Some(members) = self.tables[info.variable].ty.as_enum() => {
                integer(written.site, members.members.len() as i64)
            }
            (LoopKind::List, _) => self.expr(written),
            _ => hole(written.site),
        };
        Source { start: None, value }
    }

    /// Not every `uint64` is an `int`, which matters only if the range is not empty.
    fn limits_as_ints(&mut self, limits: Vec<Expr>) -> Vec<Expr> {
        let limits: Vec<_> = limits.into_iter().map(|limit| self.evaluate_now(limit)).collect();
        let [start, end] = [0, 1].map(|at| Box::new(limits[at].clone()));
        let site = start.site;
        let has_any =
            Expr { site, ty: Type::Bool, kind: ExprKind::Compare(CompareOp::Less, start, end) };
        let as_int = |limit| {
            let arm = (has_any.clone(), wrap(ExprKind::Cast, limit, Type::INT));
            Expr { site, ty: Type::INT, kind: ExprKind::If(vec![arm], Box::new(integer(site, 0))) }
        };
        limits.into_iter().map(as_int).collect()
    }

    fn counted_loop(
        &mut self,
        site: Site,
        Source { start, value }: Source,
        info: LoopInfo,
        body: impl FnOnce(&mut Self),
    ) -> StmtKind {
        let (variable, index) = (self.local(info.variable), info.index.map(|it| self.local(it)));
        // The IR counts in `int`s, so a variable that is a member is made from a counter.
        let member = match info.kind {
            LoopKind::Enum => Some(variable),
            _ => index.filter(|&index| self.read(index, site).ty != Type::INT),
        };
        let counter = match info.kind {
            LoopKind::Range => Some(variable),
            _ if member.is_some() && (index.is_none() || index == member) => {
                Some(self.temporary(Type::INT))
            }
            LoopKind::Enum | LoopKind::List => index,
        };
        let body = self.collect(|this| {
            if let Some((member, counter)) = member.zip(counter) {
                let ty = this.read(member, site).ty;
                this.assign(member, wrap(ExprKind::Cast, this.read(counter, site), ty));
            }
            if let Some(index) = index.filter(|_| info.kind == LoopKind::Range) {
                let operand = start.clone().unwrap_or(integer(site, 0));
                let less_start = ir::Operation { op: ir::BinaryOp::Subtract, operand, site };
                let kind =
                    ExprKind::Arithmetic(Box::new(this.read(variable, site)), vec![less_start]);
                this.assign(index, Expr { site, ty: Type::INT, kind });
            }
            body(this);
        });
        match (info.kind, counter) {
            (LoopKind::Range | LoopKind::Enum, Some(variable)) => {
                StmtKind::Range { variable, start, end: value, metering: Metering::Shared, body }
            }
            _ => StmtKind::Each { variable, index: counter, list: value, body },
        }
    }
}
