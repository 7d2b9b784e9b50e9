//! Number literals: folding arithmetic on them exactly, and giving the result the expected type.

use std::fmt;

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
use runs_ir::{BinaryOp, Site};
use runs_value::{Bits, Encoding, Repr, Type, Value};

use super::InferenceContext;
use super::expr::Expectation;
use super::generics::is_generic_number;
use super::operand::Operand;
use crate::diagnostic::{Code, Problem};
use crate::hir::{self, ExprId};
use crate::shapes::scalar_of;
use crate::tables::Coercion;

/// Integers larger than this are not worked on. No type holds them anyway.
const MAX_BITS: u64 = 4096;

/// A number that has no type yet.
#[derive(Debug, Clone)]
pub(super) enum Literal {
    Integer { value: BigInt, decimal: bool },
    Real { value: f64, fixed: bool },
}

/// How much an expression says about its own type, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LiteralKind {
    /// It is no literal, and has a type of its own.
    Typed,
    /// Only literals, one of them with `fx`.
    Fixed,
    /// Only literals, one of them with a point.
    Real,
    /// Only other literals.
    Untyped,
    /// An enum member or a string, which may be of several types.
    Contextual,
}

impl InferenceContext<'_> {
    /// The value of an expression that counts as one number literal.
    pub(super) fn fold_literal(&mut self, expr: &hir::Expr) -> Option<Literal> {
        match &expr.kind {
            hir::ExprKind::Integer { value, decimal } => {
                Some(Literal::Integer { value: value.clone(), decimal: *decimal })
            }
            hir::ExprKind::Real { bits, fixed } => {
                let value = f64::from_bits(*bits);
                value.is_finite().then_some(Literal::Real { value, fixed: *fixed })
            }
            hir::ExprKind::Path(path) => match self.untyped_constant(path)? {
                number @ hir::Expr {
                    kind: hir::ExprKind::Integer { .. } | hir::ExprKind::Real { .. },
                    ..
                } => self.fold_literal(number),
                _ => None,
            },
            hir::ExprKind::Unary(hir::UnaryOp::Negate, operand) => {
                Some(match self.fold_literal(operand)? {
                    Literal::Integer { value, decimal } => {
                        Literal::Integer { value: -value, decimal }
                    }
                    Literal::Real { value, fixed } => Literal::Real { value: -value, fixed },
                })
            }
            hir::ExprKind::Binary(first, rest) => self
                .fold_prefix(first, rest)
                .filter(|(_, used)| *used == rest.len())
                .map(|(all, _)| all),
            _ => None,
        }
    }

    /// The literal with which a chain starts, and how many of its operations went into that.
    pub(super) fn fold_prefix(
        &mut self,
        first: &hir::Expr,
        rest: &[hir::Operation],
    ) -> Option<(Literal, usize)> {
        let mut literal = self.fold_literal(first)?;
        for (used, operation) in rest.iter().enumerate() {
            match self
                .fold_literal(&operation.operand)
                .and_then(|right| literal.apply(operation.op, &right))
            {
                Some(result) => literal = result,
                None => return Some((literal, used)),
            }
        }
        Some((literal, rest.len()))
    }

    pub(super) fn literal_kind(&mut self, expr: &hir::Expr) -> LiteralKind {
        use hir::ExprKind as Hir;
        let mut strongest = |parts: &mut dyn Iterator<Item = &hir::Expr>| {
            let mut strongest = LiteralKind::Contextual;
            while let Some(part) = parts.next().filter(|_| strongest != LiteralKind::Typed) {
                strongest = strongest.min(self.literal_kind(part));
            }
            strongest
        };
        match &expr.kind {
            Hir::Real { fixed: true, .. } => LiteralKind::Fixed,
            Hir::Real { .. } => LiteralKind::Real,
            Hir::Integer { .. } | Hir::None | Hir::Record(_) => LiteralKind::Untyped,
            Hir::String(_) => LiteralKind::Contextual,
            Hir::Unary(hir::UnaryOp::Negate | hir::UnaryOp::FlipBits, operand) => {
                self.literal_kind(operand)
            }
            Hir::List(elements) => strongest(&mut elements.iter()).max(LiteralKind::Fixed),
            Hir::Repeat(value, _) => self.literal_kind(value).max(LiteralKind::Fixed),
            Hir::Binary(first, rest) if rest.iter().all(|step| is_shift(step.op)) => {
                self.literal_kind(first)
            }
            Hir::Binary(..) => strongest(&mut expr.operands().into_iter()),
            Hir::If(arms, otherwise) => {
                strongest(&mut arms.iter().map(|(_, value)| value).chain([&**otherwise]))
            }
            Hir::Call(target, arguments) => self.call_literal_kind(target, arguments),
            Hir::Path(path) => match self.untyped_constant(path) {
                Some(literal) => self.literal_kind(literal),
                None if self.names_a_value(path) => LiteralKind::Typed,
                None => LiteralKind::Contextual,
            },
            _ => LiteralKind::Typed,
        }
    }

    /// Gives a literal the expected type if it can take it, and else its own.
    pub(super) fn number(
        &mut self,
        literal: &Literal,
        id: ExprId,
        expect: Expectation<'_>,
    ) -> Operand {
        let site = id.site;
        let hint = expect.hint().map(|hint| scalar_of(hint).unwrap_or(hint));
        let is_real = matches!(literal, Literal::Real { .. });
        let ty = match hint {
            Some(Type::Unknown) => return self.error(id),
            // Each instance converts it, as `as` would.
            Some(generic) if is_generic_number(generic) && !is_real => {
                let whole = self.number(literal, id, Expectation::None);
                return self.record_coercion(whole, Coercion::Integer, generic.clone());
            }
            Some(hint) if hint.repr().is_some_and(|repr| !(is_real && repr.is_integer())) => {
                hint.clone()
            }
            _ => literal.own_type(),
        };
        let Some(value) = ty.repr().and_then(|repr| literal.value_as(repr)) else {
            return self.fail(id, out_of_range(literal, &ty, site));
        };
        if let (Literal::Integer { value: written, decimal: true }, Some(Repr::Bits(bits))) =
            (literal, ty.repr())
            && *written > BigInt::from(*bits.range().end())
            && !self.in_mask
        {
            let message =
                format!("{written} is more than `{ty}` holds, and wraps to {}", value.display(&ty));
            let problem = Problem::new(Code::LiteralWraps, site, message);
            self.report(
                problem.help(format!("if you mean the bit pattern, write it as {written:#x}")),
            );
        }
        if let Some(source) = &mut self.source {
            source.values.insert(site, value.clone());
        }
        self.record_constant(id, ty, value)
    }
}

pub(super) fn is_shift(op: hir::BinaryOp) -> bool {
    use BinaryOp::{RotateRight, ShiftLeft, ShiftRight};
    matches!(op, hir::BinaryOp::Number(ShiftLeft | ShiftRight | RotateRight))
}

impl Literal {
    pub(super) fn to_hir(&self) -> hir::ExprKind {
        match *self {
            Literal::Integer { ref value, decimal } => {
                hir::ExprKind::Integer { value: value.clone(), decimal }
            }
            Literal::Real { value, fixed } if value.is_finite() => {
                hir::ExprKind::Real { bits: value.to_bits(), fixed }
            }
            Literal::Real { value, .. } => hir::ExprKind::Known(Type::FLOAT, Value::Float(value)),
        }
    }

    pub(super) fn literal_kind(&self) -> LiteralKind {
        match self {
            Literal::Integer { .. } => LiteralKind::Untyped,
            Literal::Real { fixed: false, .. } => LiteralKind::Real,
            Literal::Real { fixed: true, .. } => LiteralKind::Fixed,
        }
    }

    fn own_type(&self) -> Type {
        self.literal_kind().default_type()
    }

    /// `None` where only typed values can tell the result, or it is a fault.
    fn apply(&self, op: hir::BinaryOp, right: &Literal) -> Option<Literal> {
        let hir::BinaryOp::Number(op) = op else { return None };
        let (Literal::Integer { value: a, decimal }, Literal::Integer { value: b, decimal: too }) =
            (self, right)
        else {
            let (a, b) = (self.to_float(), right.to_float());
            let value = match op {
                BinaryOp::Add => a + b,
                BinaryOp::Subtract => a - b,
                BinaryOp::Multiply => a * b,
                BinaryOp::Divide => a / b,
                _ => return None,
            };
            let fixed = self.literal_kind().min(right.literal_kind()) == LiteralKind::Fixed;
            return Some(Literal::Real { value, fixed });
        };
        let count = b.to_u64().filter(|&count| count <= MAX_BITS);
        let value = match op {
            _ if a.bits().max(b.bits()) > MAX_BITS => return None,
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide if !b.is_zero() => a / b,
            BinaryOp::Remainder if !b.is_zero() => a % b,
            BinaryOp::BitAnd => a & b,
            BinaryOp::BitOr => a | b,
            BinaryOp::BitXor => a ^ b,
            BinaryOp::ShiftLeft => a << count?,
            BinaryOp::ShiftRight => a >> count?,
            _ => return None,
        };
        let is_arithmetic = !matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
        Some(Literal::Integer { value, decimal: *decimal && *too && is_arithmetic })
    }

    fn to_float(&self) -> f64 {
        match self {
            Literal::Integer { value, .. } => value.to_f64().unwrap_or(f64::INFINITY),
            Literal::Real { value, .. } => *value,
        }
    }

    fn value_as(&self, repr: Repr) -> Option<Value> {
        // Arithmetic may come to an infinity, but rounding to the type may not.
        let was_infinite = matches!(self, Literal::Real { value, .. } if !value.is_finite());
        match (self, repr) {
            (Literal::Integer { value, .. }, Repr::Int) => value.to_i64().map(Value::Int),
            (Literal::Integer { value, .. }, Repr::Bits(bits)) if repr.is_integer() => {
                let value = value.to_i128()?;
                let is_pattern = (0..1 << bits.width).contains(&value);
                (is_pattern || bits.range().contains(&value))
                    .then(|| Value::Int(bits.from_integer(value)))
            }
            (_, Repr::Bits(bits)) => bits.nearest(self.to_float()).map(Value::Int),
            (_, Repr::Float64) => {
                Some(self.to_float()).filter(|x| x.is_finite() || was_infinite).map(Value::Float)
            }
            (_, Repr::Float32) => {
                let single = match self {
                    Literal::Integer { value, .. } => value.to_f32()?,
                    Literal::Real { value, .. } => *value as f32,
                };
                (single.is_finite() || was_infinite).then_some(Value::Float32(single))
            }
            (Literal::Real { .. }, Repr::Int) => None,
        }
    }
}

impl LiteralKind {
    /// The type that literals of this kind have when nothing says otherwise.
    pub(super) fn default_type(self) -> Type {
        match self {
            LiteralKind::Fixed => Type::number(Repr::Bits(Bits::FIXED16)),
            LiteralKind::Real => Type::FLOAT,
            _ => Type::INT,
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Literal::Integer { value, .. } if value.bits() > 128 => f.write_str("this number"),
            Literal::Integer { value, .. } => write!(f, "{value}"),
            Literal::Real { value, .. } => write!(f, "{value:?}"),
        }
    }
}

fn out_of_range(literal: &Literal, ty: &Type, site: Site) -> Problem {
    let problem =
        Problem::new(Code::LiteralOutOfRange, site, format!("{literal} does not fit in `{ty}`"));
    let Some(bits) = ty.repr().and_then(Repr::bits) else { return problem };
    let end = |units: &i128| match bits.encoding {
        Encoding::Unsigned => units.to_string(),
        _ => Value::Int(bits.wrap(*units)).display(ty).to_string(),
    };
    problem.note(format!(
        "`{ty}` holds {} to {}",
        end(bits.range().start()),
        end(bits.range().end())
    ))
}
