//! The typing rules of expressions.

use runs_value::{Bits, Repr, Type};

use super::types::{as_list, as_record, field_type, is_integer, is_numeric, member_fields};
use super::{Checked, Verifier, ensure, expect};
use crate::{BinaryOp, Call, CompareOp, Expr, ExprKind, Operation, Projection, UnaryOp};

impl<'p> Verifier<'_, 'p> {
    /// Verifies an expression and everything inside it.
    pub(super) fn expr(&mut self, expr: &Expr) -> Checked {
        expr.operands().into_iter().try_for_each(|operand| self.expr(operand))?;
        self.types.well_formed(&expr.ty)?;
        self.typing_rule(expr)
    }

    /// Checks the arguments' types, and returns those of the outputs.
    pub(super) fn call(&self, Call { callee, arguments }: &Call) -> Checked<Vec<&'p Type>> {
        let id = self.linked.callees.get(*callee);
        let code = &self.program[*id.ok_or_else(|| format!("there is no callee {callee}"))?].code;
        let (given, taken) = (arguments.len(), code.inputs.len());
        ensure!(given == taken, "`{}` takes {taken} arguments, not {given}", code.name);
        for (argument, &input) in arguments.iter().zip(&code.inputs) {
            expect("an argument", &argument.ty, &code.local(input).ty)?;
        }
        Ok(code.outputs.iter().map(|&output| &code.local(output).ty).collect())
    }

    /// Checks an expression's type against those of its operands.
    fn typing_rule(&mut self, Expr { ty, kind, .. }: &Expr) -> Checked {
        let result_is = |expected: &Type| expect("an expression", ty, expected);
        match kind {
            ExprKind::Constant(value) => self.types.constant(value, ty),
            ExprKind::Local(local) => result_is(self.local(*local)?),
            ExprKind::Project(whole, projection) => result_is(project(&whole.ty, projection)?),
            ExprKind::Record(fields) => {
                let mut positions: Vec<usize> = fields.iter().map(|field| field.0).collect();
                positions.sort_unstable();
                let is_complete = positions.into_iter().eq(0..as_record(ty)?.fields().len());
                ensure!(is_complete, "a `{ty}` is not given each field once");
                fields.iter().try_for_each(|(i, it)| expect("a field", &it.ty, field_type(ty, *i)?))
            }
            ExprKind::Member(member, values) => {
                let fields = member_fields(ty, *member as usize)?;
                let (given, taken) = (values.len(), fields.len());
                ensure!(given == taken, "a member of `{ty}` has {taken} fields, not {given}");
                values
                    .iter()
                    .zip(fields)
                    .try_for_each(|(it, field)| expect("a field", &it.ty, &field.ty))
            }
            ExprKind::Truncate(list, length) => {
                ensure!(!as_list(ty)?.bound.is_exact(), "a `{ty}` is truncated");
                expect("a length", &length.ty, &Type::INT).and_then(|()| result_is(&list.ty))
            }
            ExprKind::List(elements) => list_literal(ty, elements.len() as u64, elements),
            ExprKind::Repeat(element, count) => {
                list_literal(ty, (*count).into(), std::slice::from_ref(element))
            }
            ExprKind::With(base, updates) => {
                result_is(&base.ty)?;
                updates.iter().try_for_each(|(path, value)| {
                    expect("a new part", &value.ty, path.iter().try_fold(ty, project)?)
                })
            }
            ExprKind::Concat(lists) => {
                let element = &as_list(ty)?.element;
                lists
                    .iter()
                    .try_for_each(|it| expect("an element", &as_list(&it.ty)?.element, element))
            }
            ExprKind::Call(call) => match &self.call(call)?[..] {
                [only] => result_is(only),
                outputs => {
                    let fields = as_record(ty)?.fields().iter().map(|field| &field.ty);
                    ensure!(fields.eq(outputs.iter().copied()), "a call does not give a `{ty}`");
                    Ok(())
                }
            },
            ExprKind::If(arms, otherwise) => {
                for (test, value) in arms {
                    condition(test)?;
                    result_is(&value.ty)?;
                }
                result_is(&otherwise.ty)
            }
            ExprKind::And(conditions) | ExprKind::Or(conditions) => {
                ensure!(!conditions.is_empty(), "an `and` or an `or` has no operands");
                conditions.iter().try_for_each(condition)?;
                result_is(&Type::Bool)
            }
            ExprKind::Unary(op, operand) => result_is(&operand.ty).and_then(|()| unary(*op, ty)),
            ExprKind::Arithmetic(first, operations) => {
                let mut left = &first.ty;
                for Operation { op, operand, .. } in operations {
                    binary(*op, left, &operand.ty, ty)?;
                    left = ty;
                }
                result_is(left)
            }
            ExprKind::Compare(op, left, right) => {
                compare(*op, &left.ty, &right.ty).and_then(|()| result_is(&Type::Bool))
            }
            ExprKind::IsPresent(optional) => {
                project(&optional.ty, &Projection::Present).and_then(|_| result_is(&Type::Bool))
            }
            ExprKind::Length(list) | ExprKind::Capacity(list) => {
                as_list(&list.ty).and_then(|_| result_is(&Type::INT))
            }
            ExprKind::Cast(operand) => {
                let from = &operand.ty;
                let is_defined = match (from, ty) {
                    _ if from == ty => true,
                    (Type::TaggedUnion(_), _) => is_integer(ty),
                    (_, Type::Enum(_)) => is_integer(from),
                    _ => is_numeric(from) && ty.repr().is_some(),
                };
                ensure!(is_defined, "a `{from}` is cast to a `{ty}`");
                Ok(())
            }
            ExprKind::Convert(operand) => self.types.conversion(&operand.ty, ty),
        }
    }
}

pub(super) fn condition(expr: &Expr) -> Checked {
    expect("a condition", &expr.ty, &Type::Bool)
}

/// The type of a part of a `whole`.
pub(super) fn project<'t>(whole: &'t Type, projection: &Projection) -> Checked<&'t Type> {
    match (projection, whole) {
        (Projection::Field(position), _) => field_type(whole, *position),
        (Projection::Index { index, .. }, _) => {
            ensure!(is_integer(&index.ty), "an index is a `{}`", index.ty);
            Ok(&as_list(whole)?.element)
        }
        (Projection::Present, Type::Optional(inner)) => Ok(inner),
        (Projection::Present, _) => Err(format!("a `{whole}` is not optional")),
        (&Projection::MemberField { member, field }, _) => {
            let found = member_fields(whole, member)?.get(field).map(|field| &field.ty);
            found.ok_or_else(|| format!("member {member} of `{whole}` has no field {field}"))
        }
    }
}

fn list_literal(ty: &Type, length: u64, elements: &[Expr]) -> Checked {
    let list = as_list(ty)?;
    ensure!(list.bound.admits(length), "a `{ty}` is given {length} elements");
    elements.iter().try_for_each(|element| expect("an element", &element.ty, &list.element))
}

fn unary(op: UnaryOp, ty: &Type) -> Checked {
    let is_defined = match op {
        UnaryOp::Not => *ty == Type::Bool,
        UnaryOp::Negate => vector_element(ty).unwrap_or(ty).repr().is_some(),
        UnaryOp::Abs => ty.repr().is_some(),
        UnaryOp::FlipBits => has_bits(ty),
        UnaryOp::Sqrt | UnaryOp::Floor => ty.repr().is_some_and(Repr::is_float),
    };
    ensure!(is_defined, "{op:?} is not defined on a `{ty}`");
    Ok(())
}

fn binary(op: BinaryOp, left: &Type, right: &Type, result: &Type) -> Checked {
    use BinaryOp::*;
    let is_uniform = left == result && right == result;
    let is_defined = match (op, vector_element(result)) {
        (Add | Subtract, Some(_)) => is_uniform,
        (Multiply, Some(scalar)) if left == scalar => right == result,
        (Multiply | Divide, Some(scalar)) => left == result && right == scalar,
        (Add | Subtract | Multiply | Divide | Min | Max, _) => {
            is_uniform && result.repr().is_some()
        }
        (Remainder | BitAnd | BitOr | BitXor, _) => is_uniform && has_bits(result),
        (ShiftLeft | ShiftRight | RotateRight, _) => {
            left == result && has_bits(result) && is_integer(right)
        }
    };
    ensure!(is_defined, "{op:?} of a `{left}` and a `{right}` does not give a `{result}`");
    Ok(())
}

fn compare(op: CompareOp, left: &Type, right: &Type) -> Checked {
    const UINT64: Repr = Repr::Bits(Bits::unsigned(64));
    let is_mixed = matches!(
        (left.repr(), right.repr()),
        (Some(Repr::Int), Some(UINT64)) | (Some(UINT64), Some(Repr::Int))
    );
    let is_defined = matches!(op, CompareOp::Equal | CompareOp::NotEqual) || left.repr().is_some();
    ensure!(
        is_defined && (left == right || is_mixed),
        "{op:?} does not compare a `{left}` with a `{right}`"
    );
    Ok(())
}

/// Whether this is an integer or a fixed-point number.
fn has_bits(ty: &Type) -> bool {
    ty.repr().and_then(Repr::bits).is_some()
}

/// The number type of all the fields, if this is a vector.
fn vector_element(ty: &Type) -> Option<&Type> {
    let (first, others) = ty.as_record()?.fields().split_first()?;
    let is_vector = first.ty.repr().is_some() && others.iter().all(|field| field.ty == first.ty);
    is_vector.then_some(&first.ty)
}
