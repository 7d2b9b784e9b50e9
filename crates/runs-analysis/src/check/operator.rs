//! Arithmetic, bit and comparison operators, and `as`.

use runs_ir::{BinaryOp, Bits, CompareOp, Expr, ExprKind, Operation, Repr, Site, Type, UnaryOp};

use super::Checker;
use super::expr::{Expect, not};
use super::extension::{as_written, zero_where_lacking};
use super::flow::widen;
use super::literal::{Firmness, Literal, is_shift};
use crate::diagnostic::{Code, Problem};
use crate::hir;
use crate::shapes::{is_integer, join, scalar_of};

/// One operand of a chain, before it is checked.
enum Operand<'h> {
    Literal(Literal, Site),
    Written(&'h hir::Expr),
    Checked(Expr),
}

impl Checker<'_> {
    pub(super) fn unary(
        &mut self,
        op: hir::UnaryOp,
        operand: &hir::Expr,
        site: Site,
        expect: Expect<'_>,
    ) -> Expr {
        let (op, rule, test): (_, _, fn(&Type) -> bool) = match op {
            hir::UnaryOp::Not => (UnaryOp::Not, "`not` needs a `bool`", |ty| *ty == Type::Bool),
            hir::UnaryOp::Negate => {
                (UnaryOp::Negate, "`-` needs a number or a vector", is_arithmetic)
            }
            hir::UnaryOp::FlipBits => {
                (UnaryOp::FlipBits, "`~` needs an integer or a fixed-point number", has_bits)
            }
        };
        let operand = self.infer(operand, expect);
        let operand = self.require(operand, rule, test);
        Expr { site, ty: operand.ty.clone(), kind: ExprKind::Unary(op, Box::new(operand)) }
    }

    pub(super) fn cast(&mut self, operand: &hir::Expr, to: &hir::TypeExpr, site: Site) -> Expr {
        let operand = self.infer(operand, Expect::Nothing);
        let ty = self.resolve_type(to);
        let operand = match &ty {
            Type::Unknown => return self.unknown(site),
            _ if is_integer(&ty) => {
                let has_position =
                    |ty: &Type| matches!(ty, Type::Number(_) | Type::Bool | Type::Enum(_));
                self.require(operand, "`as` converts a number, a `bool` or an enum", has_position)
            }
            Type::Number(_) => {
                self.require(operand, &format!("`as {ty}` converts a number"), is_number)
            }
            _ => {
                let message = format!("`as` converts only to number types, and `{ty}` is not one");
                return self.fail(Problem::new(Code::TypeMismatch, to.site, message));
            }
        };
        if operand.ty == ty {
            return Expr { site, ..operand };
        }
        Expr { site, ty, kind: ExprKind::Cast(Box::new(operand)) }
    }

    pub(super) fn compare(
        &mut self,
        op: CompareOp,
        left: &hir::Expr,
        right: &hir::Expr,
        site: Site,
    ) -> Expr {
        let written = [left, right];
        let sides = self.infer_alike(&written, Expect::GLANCE, |this, i, expect| {
            this.infer(written[i], expect)
        });
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        if let Some(none) = written.iter().position(|side| side.kind == hir::ExprKind::None)
            && is_equality
        {
            let optional = sides[1 - none].clone();
            let optional = self.convert(optional.clone(), &optional.ty.optional());
            let present =
                Expr { site, ty: Type::Bool, kind: ExprKind::IsPresent(Box::new(widen(optional))) };
            return if op == CompareOp::Equal { not(present) } else { present };
        }
        let mut sides = if is_equality {
            sides
        } else {
            self.require_all(sides, "only numbers have an order", is_number)
        };
        // Not every `uint64` is an `int`, and comparisons are exact.
        let uint64 = Type::number(Repr::Bits(Bits::unsigned(64)));
        if ![Type::INT, uint64].iter().all(|ty| sides.iter().any(|side| side.ty == *ty)) {
            sides = self.unify(sides, "the two sides of a comparison must have one type").1;
        }
        let (right, left) = (sides.remove(1), sides.remove(0));
        Expr { site, ty: Type::Bool, kind: ExprKind::Compare(op, Box::new(left), Box::new(right)) }
    }

    /// A chain of operators of one precedence. `++` shares its level with `+` and `-`.
    pub(super) fn binary(
        &mut self,
        first: &hir::Expr,
        rest: &[hir::Operation],
        site: Site,
        expect: Expect<'_>,
    ) -> Expr {
        if rest.iter().all(|step| step.op == hir::BinaryOp::Concat) {
            let mut parts = Vec::new();
            std::iter::once(first)
                .chain(rest.iter().map(|step| &step.operand))
                .for_each(|part| flatten(part, &mut parts));
            return self.concat(&parts, site, expect);
        }
        if let Some(step) = rest.iter().find(|step| step.op == hir::BinaryOp::Concat) {
            self.infer_for_errors(
                std::iter::once(first).chain(rest.iter().map(|step| &step.operand)),
            );
            let message = "`++` joins lists, and `+` and `-` do not work on those";
            return self.fail(Problem::new(Code::TypeMismatch, step.site, message));
        }
        let is_mask = matches!(
            rest[0].op,
            hir::BinaryOp::Number(BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
        );
        let in_mask = std::mem::replace(&mut self.in_mask, is_mask);
        let result = self.arithmetic(first, rest, expect);
        self.in_mask = in_mask;
        Expr { site, ..result }
    }

    fn arithmetic(
        &mut self,
        first: &hir::Expr,
        rest: &[hir::Operation],
        expect: Expect<'_>,
    ) -> Expr {
        let (start, rest) = match self.fold_start(first, rest) {
            Some((literal, 0)) => (Operand::Literal(literal, first.site), rest),
            Some((literal, used)) => {
                (Operand::Literal(literal, rest[used - 1].site), &rest[used..])
            }
            None => (Operand::Written(first), rest),
        };
        let mut operands = vec![start];
        operands.extend(rest.iter().map(|step| Operand::Written(&step.operand)));
        let is_shifting = rest.iter().any(|step| is_shift(step.op));
        let typed = if is_shifting { 1 } else { operands.len() };

        // Literals at the start take their type from the first operand that has one of its own.
        let firmest = (0..typed).map(|i| (self.operand_firmness(&operands[i]), i)).min();
        let hint = match (
            firmest,
            expect.hint().filter(|ty| is_arithmetic(ty) || **ty == Type::Unknown),
        ) {
            (Some((Firmness::Firm, position)), _) => {
                let firm = self.operand(operands.remove(position), Expect::Nothing);
                let ty = firm.ty.clone();
                operands.insert(position, Operand::Checked(firm));
                // A record literal that is scaled is still a literal of the expected type.
                expect.hint().filter(|vector| scalar_of(vector) == Some(&ty)).cloned().unwrap_or(ty)
            }
            (Some((Firmness::Fixed | Firmness::Real, _)), Some(hint)) if is_integer(hint) => {
                Type::FLOAT
            }
            (_, Some(hint)) => hint.clone(),
            (firmest, None) => firmest.map_or(Type::INT, |(firmness, _)| firmness.default_type()),
        };

        let mut operands = operands.into_iter();
        let Some(start) = operands.next() else { return self.unknown(first.site) };
        let mut result = self.operand(start, Expect::Beside(&hint));
        for (step, operand) in rest.iter().zip(operands) {
            let hir::BinaryOp::Number(op) = step.op else { continue };
            let expect = if is_shifting { Expect::Nothing } else { Expect::Beside(&result.ty) };
            let operand = self.operand(operand, expect);
            result = self.operate(result, op, operand, step.site);
        }
        result
    }

    fn operand_firmness(&mut self, operand: &Operand<'_>) -> Firmness {
        match operand {
            Operand::Literal(literal, _) => literal.firmness(),
            Operand::Written(expr) => self.firmness(expr),
            Operand::Checked(_) => Firmness::Firm,
        }
    }

    fn operand(&mut self, operand: Operand<'_>, expect: Expect<'_>) -> Expr {
        match operand {
            Operand::Literal(literal, site) => {
                let number = self.number(&literal, site, expect);
                self.note_type(site, &number.ty);
                number
            }
            Operand::Written(expr) => match expect.hint().and_then(|ty| as_written(ty, expr)) {
                Some(ty) => self.infer(expr, Expect::Beside(&ty)),
                None => self.infer(expr, expect),
            },
            Operand::Checked(expr) => expr,
        }
    }

    /// Applies one operator to two checked values.
    pub(super) fn operate(&mut self, left: Expr, op: BinaryOp, right: Expr, site: Site) -> Expr {
        use BinaryOp::*;
        let sign = spelling(op);
        let (needs, test): (_, fn(&Type) -> bool) = match op {
            Add | Subtract | Multiply | Divide => ("numbers or vectors", is_arithmetic),
            Min | Max => ("numbers", is_number),
            Remainder => ("integers", is_integer),
            RotateRight => ("a type with a width", |ty| matches!(ty.repr(), Some(Repr::Bits(_)))),
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight => {
                ("integers or fixed-point numbers", has_bits)
            }
        };
        let rule = format!("`{sign}` needs {needs}");
        if op == Add && left.ty.as_list().is_some() {
            return self.fail(self.misuse(&left, &rule).help("join lists with `++`"));
        }
        let left = self.require(left, &rule, test);
        if left.ty == Type::Unknown {
            return self.unknown(site);
        }
        let is_shifting = is_shift(hir::BinaryOp::Number(op));
        let right = match is_shifting {
            true => self.require(right, "the count of a shift must be an integer", is_integer),
            false => self.require(right, &rule, test),
        };
        let scales = |scalar: &Type, value: &Expr| join(scalar, &value.ty).as_ref() == Some(scalar);
        let (ty, left, right) =
            match (scalar_of(&left.ty).cloned(), scalar_of(&right.ty).cloned(), op) {
                _ if right.ty == Type::Unknown => return self.unknown(site),
                _ if is_shifting => (left.ty.clone(), left, right),
                (Some(scalar), None, Multiply | Divide) if scales(&scalar, &right) => {
                    (left.ty.clone(), left, self.convert(right, &scalar))
                }
                (None, Some(scalar), Multiply) if scales(&scalar, &left) => {
                    (right.ty.clone(), self.convert(left, &scalar), right)
                }
                (Some(_), _, Multiply | Divide) | (_, Some(_), Multiply | Divide) => {
                    let message =
                        format!("`{sign}` does not work on `{}` and `{}`", left.ty, right.ty);
                    let note = "a vector is multiplied or divided by a number of its fields' type";
                    return self.fail(Problem::new(Code::TypeMismatch, site, message).note(note));
                }
                _ => {
                    let rule = format!("the two sides of `{sign}` must have one type");
                    let own = [left.ty.clone(), right.ty.clone()];
                    let (ty, mut sides) = self.unify(vec![left, right], &rule);
                    let [left, right] = own.map(|own| zero_where_lacking(sides.remove(0), &own));
                    (ty, left, right)
                }
            };
        let operation = Operation { op, operand: right, site };
        match left.kind {
            _ if ty == Type::Unknown => self.unknown(site),
            ExprKind::Arithmetic(first, mut rest) if left.ty == ty => {
                rest.push(operation);
                Expr { site, ty, kind: ExprKind::Arithmetic(first, rest) }
            }
            _ => Expr { site, ty, kind: ExprKind::Arithmetic(Box::new(left), vec![operation]) },
        }
    }
}

/// The lists that `expr` joins, through any parentheses.
fn flatten<'h>(expr: &'h hir::Expr, parts: &mut Vec<&'h hir::Expr>) {
    match &expr.kind {
        hir::ExprKind::Binary(_, rest)
            if rest.iter().all(|step| step.op == hir::BinaryOp::Concat) =>
        {
            expr.operands().into_iter().for_each(|part| flatten(part, parts));
        }
        _ => parts.push(expr),
    }
}

pub(super) fn is_number(ty: &Type) -> bool {
    ty.repr().is_some()
}

fn is_arithmetic(ty: &Type) -> bool {
    is_number(ty) || scalar_of(ty).is_some()
}

fn has_bits(ty: &Type) -> bool {
    ty.repr().is_some_and(|repr| !repr.is_float())
}

fn spelling(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Remainder => "%",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
        BinaryOp::RotateRight => ">>>",
        BinaryOp::Min => "min",
        BinaryOp::Max => "max",
    }
}
