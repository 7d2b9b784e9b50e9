//! Lowers expressions.

use runs_ir::{CompareOp, Expr, ExprKind, Operation, Projection, Site, UnaryOp};
use runs_value::{Bound, Type, Value};

use super::Lowerer;
use super::place::{Place, PlaceKind};
use crate::mir::{Callee, Check, Instr, Label, Op, Part, Var, is_scalar};

/// An operand of `++`. A literal's elements go straight into the result.
enum Piece {
    List(Place),
    Elements(Vec<Place>),
}

impl Lowerer<'_> {
    /// The value is in variables of its own, or in those of a local.
    pub(super) fn expr(&mut self, expr: &Expr) -> Place {
        let place = self.locate(expr);
        match &place.kind {
            PlaceKind::Memory(address) if !address.path.is_empty() => self.snapshot(&place),
            PlaceKind::Packed(_) => self.snapshot(&place),
            _ => place,
        }
    }

    pub(super) fn operand(&mut self, scalar: &Expr) -> Var {
        let place = self.locate(scalar);
        self.read(&place)
    }

    /// If the condition holds, runs some code and breaks to `end`.
    pub(super) fn arm(&mut self, condition: &Expr, end: Label, write: impl FnOnce(&mut Self)) {
        if let ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Unary(UnaryOp::Not, _) =
            condition.kind
        {
            self.labeled_block(|this, next| {
                this.break_when(condition, false, next);
                write(this);
                this.code.push(Instr::Break(end));
            });
        } else {
            let condition = self.operand(condition);
            self.branch(condition, true, end, write);
        }
    }

    /// Each operand of a condition gets its own branch, so that range analysis learns from each.
    fn break_when(&mut self, condition: &Expr, is: bool, end: Label) {
        match (&condition.kind, is) {
            (ExprKind::Unary(UnaryOp::Not, inner), _) => self.break_when(inner, !is, end),
            (ExprKind::And(parts), false) | (ExprKind::Or(parts), true) => {
                parts.iter().for_each(|part| self.break_when(part, is, end));
            }
            (ExprKind::And(parts) | ExprKind::Or(parts), _) => self.labeled_block(|this, stay| {
                parts.iter().for_each(|part| this.break_when(part, !is, stay));
                this.code.push(Instr::Break(end));
            }),
            _ => {
                let condition = self.operand(condition);
                self.break_if(condition, is, end);
            }
        }
    }

    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Vec<Place> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// As `expr`, but a part of something in memory is not yet read.
    fn locate(&mut self, expr: &Expr) -> Place {
        let (ty, site) = (&expr.ty, expr.site);
        match &expr.kind {
            ExprKind::Constant(value) => self.constant(ty, value),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Project(whole, projection) => {
                let whole = self.locate(whole);
                self.project(&whole, std::slice::from_ref(projection))
            }
            ExprKind::Record(fields) if fields.is_sorted_by_key(|(position, _)| position) => {
                self.record(ty, |this, i| this.expr(&fields[i].1))
            }
            ExprKind::Record(fields) => {
                let mut values: Vec<_> = fields.iter().map(|(i, e)| (i, self.expr(e))).collect();
                values.sort_by_key(|(position, _)| *position);
                self.record(ty, |_, i| values[i].1.clone())
            }
            ExprKind::Member(member, fields) => {
                let fields = self.exprs(fields);
                self.member(ty, *member as usize, &fields)
            }
            ExprKind::Truncate(list, kept) => {
                let (list, length) = self.prefix(list, kept, site);
                let truncated = self.view(&list, ty);
                let list = self.read(&truncated);
                self.code.push(Instr::Shorten { list, length });
                truncated
            }
            ExprKind::List(elements) => {
                let elements = self.exprs(elements);
                let (list, length) = (self.alloc(ty, false), self.counter(elements.len()));
                self.set_length(&list, length);
                for (i, element) in elements.iter().enumerate() {
                    let index = self.counter(i);
                    self.write(&self.element(&list, index), element);
                }
                list
            }
            ExprKind::Repeat(element, count) => {
                let (element, count) = (self.expr(element), self.counter(*count as usize));
                self.list(ty, count, |_, _| element)
            }
            ExprKind::With(base, updates) => self.with(base, updates),
            ExprKind::Concat(lists) => self.concat(lists, &[(ty, site)]),
            ExprKind::Call(call) => {
                let arguments = self.exprs(&call.arguments);
                let types = &self.function.callees[call.callee].outputs;
                match &self.call(Callee::Function(call.callee), &arguments, types, site)[..] {
                    [only] => only.clone(),
                    outputs => self.record(ty, |_, i| outputs[i].clone()),
                }
            }
            ExprKind::If(arms, otherwise) => self.if_expression(arms, otherwise, ty, Self::expr),
            ExprKind::And(conditions) => self.short_circuit(conditions, false),
            ExprKind::Or(conditions) => self.short_circuit(conditions, true),
            ExprKind::Unary(op, operand) => {
                let operand = self.expr(operand);
                self.fieldwise(ty, Op::Unary(*op), &[operand], site)
            }
            ExprKind::Arithmetic(first, operations) => {
                let first = self.expr(first);
                operations.iter().fold(first, |result, Operation { op, operand, site }| {
                    let operand = self.expr(operand);
                    self.fieldwise(ty, Op::Binary(*op), &[result, operand], *site)
                })
            }
            ExprKind::Compare(op, left, right) => {
                let sides = [self.expr(left), self.expr(right)];
                if left.ty.repr().is_some() {
                    return self.fieldwise(ty, Op::Compare(*op), &sides, site);
                }
                let equal = self.equal(&sides[0], &sides[1]);
                match op {
                    CompareOp::Equal => equal,
                    _ => self.fieldwise(ty, Op::Unary(UnaryOp::Not), &[equal], site),
                }
            }
            ExprKind::IsPresent(optional) => {
                let optional = self.locate(optional);
                let flag = self.is_present(&optional);
                self.place_of(flag)
            }
            ExprKind::Length(list) if let ExprKind::Truncate(whole, kept) = &list.kind => {
                let (_, length) = self.prefix(whole, kept, list.site);
                self.place_of(length)
            }
            ExprKind::Length(list) => {
                let list = self.locate(list);
                let length = self.length(&list);
                self.place_of(length)
            }
            ExprKind::Capacity(list) => {
                let bound = self.locate(list).ty.as_list().expect("a list").bound;
                self.constant(ty, &Value::Int(bound.capacity().into()))
            }
            ExprKind::Cast(operand) if operand.ty == *ty && !is_scalar(ty) => self.locate(operand),
            ExprKind::Cast(union) if matches!(union.ty, Type::TaggedUnion(_)) => {
                let union = self.locate(union);
                self.fieldwise(ty, Op::Cast, &[self.part(&union, Part::Tag)], site)
            }
            ExprKind::Cast(operand) => {
                let operand = self.expr(operand);
                self.fieldwise(ty, Op::Cast, &[operand], site)
            }
            ExprKind::Convert(operand) => self.converted(operand, ty, site),
        }
    }

    /// A list whose elements are made from their indices.
    pub(super) fn list(
        &mut self,
        ty: &Type,
        length: Var,
        make: impl FnOnce(&mut Self, Var) -> Place,
    ) -> Place {
        let list = self.alloc(ty, false);
        self.set_length(&list, length);
        self.counted_loop(length, |this, index, _| {
            let element = make(this, index);
            this.write(&this.element(&list, index), &element);
        });
        list
    }

    /// Applies an operation to scalars, or to each field of vectors and the scalars beside them.
    pub(super) fn fieldwise(&mut self, ty: &Type, op: Op, operands: &[Place], site: Site) -> Place {
        let Type::Record(vector) = ty else {
            let operands: Vec<Var> = operands.iter().map(|operand| self.read(operand)).collect();
            let result = self.compute(ty, op, &operands, site);
            return self.place_of(result);
        };
        self.record(ty, |this, i| {
            let field = |operand: &Place| match operand.ty {
                Type::Record(_) => this.field(operand, i),
                _ => operand.clone(),
            };
            let fields: Vec<Place> = operands.iter().map(field).collect();
            this.fieldwise(&vector.fields()[i].ty, op, &fields, site)
        })
    }

    /// A list, and the checked length that it is to be truncated to. Nothing is written yet.
    fn prefix(&mut self, list: &Expr, kept: &Expr, site: Site) -> (Place, Var) {
        let (list, length) = match &list.kind {
            ExprKind::Truncate(whole, first_kept) => self.prefix(whole, first_kept, list.site),
            _ => {
                let list = self.expr(list);
                (list.clone(), self.length(&list))
            }
        };
        let kept = self.operand(kept);
        self.check(Check::Prefix, &[kept, length], site);
        (list, kept)
    }

    /// A concatenation is made at the bound that it is converted to, so its first list can grow in
    /// place.
    fn converted(&mut self, expr: &Expr, to: &Type, site: Site) -> Place {
        let lists = expr.ty.as_list().zip(to.as_list());
        let only_bound_changes = lists.is_some_and(|(from, to)| from.element == to.element);
        match &expr.kind {
            ExprKind::Concat(lists) if only_bound_changes => {
                self.concat(lists, &[(&expr.ty, expr.site), (to, site)])
            }
            ExprKind::If(arms, otherwise) if only_bound_changes => {
                self.if_expression(arms, otherwise, to, |this, arm| this.converted(arm, to, site))
            }
            _ => {
                let value = self.locate(expr);
                self.convert(&value, to, site)
            }
        }
    }

    /// The length is checked against each of `types` in turn, and the result has the last.
    fn concat(&mut self, lists: &[Expr], types: &[(&Type, Site)]) -> Place {
        let pieces = lists.iter().enumerate().map(|(i, list)| match &list.kind {
            ExprKind::List(elements) if i > 0 => Piece::Elements(self.exprs(elements)),
            _ => Piece::List(self.expr(list)),
        });
        let pieces: Vec<Piece> = pieces.collect();
        let (mut total, mut starts) = (self.counter(0), Vec::new());
        for piece in &pieces {
            starts.push(total);
            let length = match piece {
                Piece::List(list) => self.length(list),
                Piece::Elements(elements) => self.counter(elements.len()),
            };
            total = self.add(total, length);
        }
        types.iter().for_each(|&(ty, site)| self.check_bound(total, ty, site));

        let (ty, _) = types[types.len() - 1];
        let list = ty.as_list().expect("a list");
        let growing = Type::list(list.element.clone(), Bound::AtMost(list.bound.capacity()));
        let joined = match pieces.first() {
            Some(Piece::List(first)) => self.view(first, &growing),
            _ => self.alloc(&growing, true),
        };
        self.set_length(&joined, total);
        for (piece, start) in pieces.iter().zip(starts).skip(1) {
            let put = |this: &mut Self, index, element: &Place| {
                let index = this.add(start, index);
                this.write(&this.element(&joined, index), element);
            };
            match piece {
                Piece::List(list) => {
                    let length = self.length(list);
                    self.counted_loop(length, |this, index, _| {
                        put(this, index, &this.element(list, index))
                    });
                }
                Piece::Elements(elements) => {
                    elements.iter().enumerate().for_each(|(i, element)| {
                        let index = self.counter(i);
                        put(self, index, element);
                    })
                }
            }
        }
        self.view(&joined, ty)
    }

    /// Writes are deferred, since by then the base may be dead and can be updated in place. Only a
    /// write at a shorter path can change how a later path resolves.
    fn with(&mut self, base: &Expr, updates: &[(Vec<Projection>, Expr)]) -> Place {
        let base = self.locate(base);
        let copy = self.snapshot(&base);
        for batch in updates.chunk_by(|(earlier, _), (later, _)| later.len() <= earlier.len()) {
            let writes = batch.iter().map(|(path, value)| {
                let target = self.project(&copy, path);
                let value = self.replacement(&target, |this| this.expr(value));
                (target, value)
            });
            for (target, value) in writes.collect::<Vec<_>>() {
                self.replace(&target, &value);
            }
        }
        copy
    }

    fn if_expression(
        &mut self,
        arms: &[(Expr, Expr)],
        otherwise: &Expr,
        ty: &Type,
        lower: impl Fn(&mut Self, &Expr) -> Place,
    ) -> Place {
        let result = self.declare(ty);
        let take = |this: &mut Self, arm| {
            let value = lower(this, arm);
            this.write(&result, &value);
        };
        self.labeled_block(|this, end| {
            for (condition, arm) in arms {
                this.arm(condition, end, |this| take(this, arm));
            }
            take(this, otherwise);
        });
        result
    }

    /// `and` or `or`: the first condition that is `decisive` gives the result.
    fn short_circuit(&mut self, conditions: &[Expr], decisive: bool) -> Place {
        let result = self.constant(&Type::Bool, &Value::Bool(decisive));
        self.labeled_block(|this, end| {
            let (last, others) = conditions.split_last().expect("there are two or more");
            others.iter().for_each(|condition| this.break_when(condition, decisive, end));
            let last = this.expr(last);
            this.write(&result, &last);
        });
        result
    }
}
