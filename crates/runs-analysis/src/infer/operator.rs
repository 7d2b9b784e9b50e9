//! Arithmetic, bit and comparison operators, and `as`.

use runs_ir::{BinaryOp, CompareOp};
use runs_value::{Repr, Type};

use super::InferenceContext;
use super::coercion::operand_problem;
use super::expr::Expectation;
use super::extension::without_unlisted_fields;
use super::generics::is_generic_number;
use super::literal::{Literal, LiteralKind, is_shift};
use super::operand::Operand;
use crate::diagnostic::{Code, Problem};
use crate::hir::{self, ExprId};
use crate::shapes::{UINT64, is_integer, join, scalar_of};
use crate::tables::ExprResolution;

/// One operand of a chain, which may not have been inferred yet.
enum ChainOperand<'h> {
    Literal(Literal, ExprId),
    Written(&'h hir::Expr),
    Inferred(Operand),
}

impl InferenceContext<'_> {
    pub(super) fn unary(
        &mut self,
        op: hir::UnaryOp,
        operand: &hir::Expr,
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let (rule, test): (_, fn(&Type) -> bool) = match op {
            hir::UnaryOp::Not => ("`not` needs a `bool`", |ty| *ty == Type::Bool),
            hir::UnaryOp::Negate => ("`-` needs a number or a vector", is_arithmetic),
            hir::UnaryOp::FlipBits => ("`~` needs an integer or a fixed-point number", has_bits),
        };
        let operand = self.infer(operand, expect);
        let operand = self.require(operand, rule, test);
        self.record_expr(id, operand.ty, ExprResolution::AsWritten)
    }

    pub(super) fn cast(&mut self, operand: &hir::Expr, to: &hir::TypeExpr, id: ExprId) -> Operand {
        let ty = self.resolve_type(to);
        let expect =
            if is_generic_number(&ty) { Expectation::Like(&ty) } else { Expectation::None };
        let operand = self.infer(operand, expect);
        let operand = match &ty {
            Type::Unknown => return self.error(id),
            Type::Parameter(_) if operand.ty == ty => operand,
            Type::Enum(_) => {
                let rule = format!("`as {ty}` converts an integer, which is a member's position");
                self.require(operand, &rule, |own| is_integer(own) || *own == ty)
            }
            Type::String => {
                let rule = "`as string` gives the name of an enum's member";
                self.require(operand, rule, |own| own.as_enum().is_some() || *own == ty)
            }
            Type::TaggedUnion(_) => {
                self.enumerable(&ty, to.site);
                return self.error(id);
            }
            _ if is_integer(&ty) => {
                let has_position = |ty: &Type| {
                    matches!(ty, Type::Number(_) | Type::Bool) || ty.as_enum().is_some()
                };
                self.require(operand, "`as` converts a number, a `bool` or an enum", has_position)
            }
            Type::Number(_) => {
                self.require(operand, &format!("`as {ty}` converts a number"), |ty| {
                    ty.repr().is_some()
                })
            }
            _ => {
                let message = format!(
                    "`as` converts to a number type, an enum or `string`, and `{ty}` is none of those"
                );
                return self.fail(id, Problem::new(Code::TypeMismatch, to.site, message));
            }
        };
        if operand.ty == ty {
            return self.record_alias(id, operand, ExprResolution::Identity);
        }
        self.record_expr(id, ty, ExprResolution::AsWritten)
    }

    pub(super) fn compare(
        &mut self,
        op: CompareOp,
        left: &hir::Expr,
        right: &hir::Expr,
        id: ExprId,
    ) -> Operand {
        let written = [left, right];
        let mut sides = self.infer_together(&written, Expectation::INSPECTED, |this, i, expect| {
            this.infer(written[i], expect)
        });
        if !matches!(op, CompareOp::Equal | CompareOp::NotEqual) {
            sides = self.require_all(sides, "only numbers have an order", is_number);
        } else if let Some(none) = written.iter().position(|it| it.kind == hir::ExprKind::None) {
            let tested = sides.swap_remove(1 - none);
            let optional = tested.ty.clone().optional();
            let subject = self.convert(tested, &optional).subject.map(Box::new);
            let test = ExprResolution::NoneTest { is_none_first: none == 0, subject };
            return self.record_expr(id, Type::Bool, test);
        }
        // Not every `uint64` is an `int`, and comparisons are exact.
        if ![Type::INT, UINT64].iter().all(|ty| sides.iter().any(|side| side.ty == *ty)) {
            self.unify(sides, "the two sides of a comparison must have one type");
        }
        self.record_expr(id, Type::Bool, ExprResolution::AsWritten)
    }

    /// A chain of operators of one precedence. `++` shares its level with `+` and `-`.
    pub(super) fn binary(
        &mut self,
        first: &hir::Expr,
        rest: &[hir::Operation],
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        if let Some(step) = rest.iter().find(|step| step.op == hir::BinaryOp::Concat) {
            self.infer_for_errors(
                std::iter::once(first).chain(rest.iter().map(|step| &step.operand)),
            );
            let message = "`++` joins lists, and `+` and `-` do not work on those";
            return self.fail(id, Problem::new(Code::TypeMismatch, step.site, message));
        }
        let is_mask = matches!(
            rest[0].op,
            hir::BinaryOp::Number(BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor)
        );
        let in_mask = std::mem::replace(&mut self.in_mask, is_mask);
        let result = self.arithmetic(first, rest, expect);
        self.in_mask = in_mask;
        match result.ty {
            Type::Unknown => self.error(id),
            ty => self.record_expr(id, ty, ExprResolution::AsWritten),
        }
    }

    fn arithmetic(
        &mut self,
        first: &hir::Expr,
        rest: &[hir::Operation],
        expect: Expectation<'_>,
    ) -> Operand {
        let (start, rest) = match self.fold_prefix(first, rest) {
            Some((literal, 0)) => (ChainOperand::Literal(literal, first.id()), rest),
            Some((literal, used)) => {
                (ChainOperand::Literal(literal, rest[used - 1].id()), &rest[used..])
            }
            None => (ChainOperand::Written(first), rest),
        };
        let mut operands = vec![start];
        operands.extend(rest.iter().map(|step| ChainOperand::Written(&step.operand)));
        let is_shifting = rest.iter().any(|step| is_shift(step.op));
        let typed = if is_shifting { 1 } else { operands.len() };

        // Literals at the start take their type from the first operand that has one of its own.
        let strongest = (0..typed).map(|i| (self.operand_literal_kind(&operands[i]), i)).min();
        let hint = match (
            strongest,
            expect.hint().filter(|ty| is_arithmetic(ty) || **ty == Type::Unknown),
        ) {
            (Some((LiteralKind::Typed, position)), _) => {
                for earlier in
                    std::iter::once(first).chain(rest.iter().map(|it| &it.operand)).take(position)
                {
                    self.forget_referenced(earlier);
                }
                let typed_operand = self.operand(operands.remove(position), Expectation::None);
                let ty = typed_operand.ty.clone();
                operands.insert(position, ChainOperand::Inferred(typed_operand));
                // A record literal that is scaled is still a literal of the expected type.
                expect.hint().filter(|vector| scalar_of(vector) == Some(&ty)).cloned().unwrap_or(ty)
            }
            (Some((LiteralKind::Fixed | LiteralKind::Real, _)), Some(hint)) if is_integer(hint) => {
                Type::FLOAT
            }
            (_, Some(hint)) => hint.clone(),
            (strongest, None) => strongest.map_or(Type::INT, |(kind, _)| kind.default_type()),
        };

        let mut operands = operands.into_iter();
        let Some(start) = operands.next() else { return self.error(first.id()) };
        let mut result = self.operand(start, Expectation::Like(&hint));
        for (step, operand) in rest.iter().zip(operands) {
            let hir::BinaryOp::Number(op) = step.op else { continue };
            let expect =
                if is_shifting { Expectation::None } else { Expectation::Like(&result.ty) };
            let operand = self.operand(operand, expect);
            result = self.operate(result, op, operand, step.id());
        }
        result
    }

    fn operand_literal_kind(&mut self, operand: &ChainOperand<'_>) -> LiteralKind {
        match operand {
            ChainOperand::Literal(literal, _) => literal.literal_kind(),
            ChainOperand::Written(expr) => self.literal_kind(expr),
            ChainOperand::Inferred(_) => LiteralKind::Typed,
        }
    }

    fn operand(&mut self, operand: ChainOperand<'_>, expect: Expectation<'_>) -> Operand {
        match operand {
            ChainOperand::Literal(literal, id) => {
                let number = self.number(&literal, id, expect);
                self.record_type(id.site, &number.ty);
                number
            }
            ChainOperand::Written(expr) => {
                match expect.hint().and_then(|ty| without_unlisted_fields(ty, expr)) {
                    Some(ty) => self.infer(expr, Expectation::Like(&ty)),
                    None => self.infer(expr, expect),
                }
            }
            ChainOperand::Inferred(expr) => expr,
        }
    }

    /// Applies one operator to two inferred values.
    fn operate(&mut self, left: Operand, op: BinaryOp, right: Operand, id: ExprId) -> Operand {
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
            return self.fail(
                id,
                operand_problem(&left, &rule)
                    .help("join lists with `++`, or add one element with `list:push`"),
            );
        }
        let left = self.require(left, &rule, test);
        if left.ty == Type::Unknown {
            return self.error(id);
        }
        let is_shifting = is_shift(hir::BinaryOp::Number(op));
        let right = match is_shifting {
            true => self.require(right, "the count of a shift must be an integer", is_integer),
            false => self.require(right, &rule, test),
        };
        let scales =
            |scalar: &Type, value: &Operand| join(scalar, &value.ty).as_ref() == Some(scalar);
        let ty = match (scalar_of(&left.ty).cloned(), scalar_of(&right.ty).cloned(), op) {
            _ if right.ty == Type::Unknown => Type::Unknown,
            _ if is_shifting => left.ty,
            (Some(scalar), None, Multiply | Divide) if scales(&scalar, &right) => {
                self.convert(right, &scalar);
                left.ty
            }
            (None, Some(scalar), Multiply) if scales(&scalar, &left) => {
                self.convert(left, &scalar);
                right.ty
            }
            (Some(_), _, Multiply | Divide) | (_, Some(_), Multiply | Divide) => {
                let message = format!("`{sign}` does not work on `{}` and `{}`", left.ty, right.ty);
                let note = "a vector is multiplied or divided by a number of its fields' type";
                return self
                    .fail(id, Problem::new(Code::TypeMismatch, id.site, message).note(note));
            }
            _ => {
                let rule = format!("the two sides of `{sign}` must have one type");
                let own = [left.ty.clone(), right.ty.clone()];
                let (ty, sides) = self.unify(vec![left, right], &rule);
                for (side, own) in sides.into_iter().zip(&own) {
                    self.zero_added_fields(side, own);
                }
                ty
            }
        };
        match ty {
            Type::Unknown => self.error(id),
            ty => self.record_expr(id, ty, ExprResolution::AsWritten),
        }
    }
}

pub(super) fn is_number(ty: &Type) -> bool {
    ty.repr().is_some() || is_generic_number(ty)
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
