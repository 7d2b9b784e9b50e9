//! The AST of guards, with their evaluation and printing. A guard is a condition on Marks, and
//! means what the same text means in RUNS, over `int`.

mod interval;
mod parse;

use std::fmt;

pub(crate) use interval::Interval;
pub(crate) use parse::{GuardError, is_keyword, names, parse};

/// `M` names a Mark. The parser sees to it that each operand is a number or a condition as needed.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Expr<M> {
    Number(i64),
    Truth(bool),
    Mark(M),
    Negate(Box<Expr<M>>),
    Not(Box<Expr<M>>),
    Binary(Op, Box<[Expr<M>; 2]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Or,
    And,
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How tightly a form binds, from the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    Atom,
}

/// Why a guard has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("divides by zero")]
    DivisionByZero,
    #[error("overflows 64 bits")]
    Overflow,
}

const OPERATORS: [(Op, &str, Precedence); 13] = [
    (Op::Or, "or", Precedence::Or),
    (Op::And, "and", Precedence::And),
    (Op::Less, "<", Precedence::Comparison),
    (Op::AtMost, "<=", Precedence::Comparison),
    (Op::Equal, "==", Precedence::Comparison),
    (Op::Unequal, "!=", Precedence::Comparison),
    (Op::AtLeast, ">=", Precedence::Comparison),
    (Op::Greater, ">", Precedence::Comparison),
    (Op::Add, "+", Precedence::Sum),
    (Op::Subtract, "-", Precedence::Sum),
    (Op::Multiply, "*", Precedence::Product),
    (Op::Divide, "/", Precedence::Product),
    (Op::Remainder, "%", Precedence::Product),
];

impl<M> Expr<M> {
    pub(crate) fn binary(op: Op, left: Expr<M>, right: Expr<M>) -> Expr<M> {
        Expr::Binary(op, Box::new([left, right]))
    }

    /// A condition is 0 or 1.
    pub(crate) fn value(&self, amount: &impl Fn(&M) -> i64) -> Result<i64, Fault> {
        match self {
            Expr::Number(number) => Ok(*number),
            Expr::Truth(truth) => Ok(i64::from(*truth)),
            Expr::Mark(mark) => Ok(amount(mark)),
            Expr::Negate(operand) => operand.value(amount)?.checked_neg().ok_or(Fault::Overflow),
            Expr::Not(operand) => Ok(1 - operand.value(amount)?),
            Expr::Binary(op, operands) => match (op, operands[0].value(amount)?) {
                (Op::And, settled @ 0) | (Op::Or, settled @ 1) => Ok(settled),
                (_, left) => op.apply(left, operands[1].value(amount)?),
            },
        }
    }

    pub(crate) fn map<N>(&self, rename: &mut impl FnMut(&M) -> N) -> Expr<N> {
        match self {
            Expr::Number(number) => Expr::Number(*number),
            Expr::Truth(truth) => Expr::Truth(*truth),
            Expr::Mark(mark) => Expr::Mark(rename(mark)),
            Expr::Negate(operand) => Expr::Negate(Box::new(operand.map(rename))),
            Expr::Not(operand) => Expr::Not(Box::new(operand.map(rename))),
            Expr::Binary(op, operands) => {
                Expr::binary(*op, operands[0].map(rename), operands[1].map(rename))
            }
        }
    }

    /// Each use of a Mark, in written order.
    pub(crate) fn marks(&self) -> Vec<&M> {
        match self {
            Expr::Number(_) | Expr::Truth(_) => Vec::new(),
            Expr::Mark(mark) => vec![mark],
            Expr::Negate(operand) | Expr::Not(operand) => operand.marks(),
            Expr::Binary(_, operands) => [operands[0].marks(), operands[1].marks()].concat(),
        }
    }

    /// The conditions that `and` joins.
    pub(crate) fn conjuncts(&self) -> Vec<&Expr<M>> {
        match self {
            Expr::Binary(Op::And, operands) => operands.iter().flat_map(Expr::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// As text that can stand where a form of this level is expected.
    pub(crate) fn parenthesized_for(&self, precedence: Precedence) -> String
    where
        M: fmt::Display,
    {
        if self.precedence() < precedence { format!("({self})") } else { self.to_string() }
    }

    fn precedence(&self) -> Precedence {
        match self {
            Expr::Number(_) | Expr::Truth(_) | Expr::Mark(_) => Precedence::Atom,
            Expr::Negate(_) => Precedence::Negation,
            Expr::Not(_) => Precedence::Not,
            Expr::Binary(op, _) => op.precedence(),
        }
    }
}

impl<M: fmt::Display> fmt::Display for Expr<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Number(number) => write!(f, "{number}"),
            Expr::Truth(truth) => write!(f, "{truth}"),
            Expr::Mark(mark) => write!(f, "{mark}"),
            Expr::Negate(operand) => write!(f, "-{}", operand.parenthesized_for(Precedence::Atom)),
            Expr::Not(operand) => write!(f, "not {}", operand.parenthesized_for(Precedence::Atom)),
            Expr::Binary(op, operands) => {
                let (_, word, precedence) = OPERATORS[*op as usize];
                let [left, right] = &**operands;
                write!(
                    f,
                    "{} {word} {}",
                    left.parenthesized_for(precedence),
                    right.parenthesized_for(precedence.tighter())
                )
            }
        }
    }
}

impl Op {
    pub(crate) fn precedence(self) -> Precedence {
        OPERATORS[self as usize].2
    }

    fn apply(self, left: i64, right: i64) -> Result<i64, Fault> {
        let truth = |truth: bool| Some(i64::from(truth));
        let result = match self {
            Op::Or | Op::And => Some(right),
            Op::Less => truth(left < right),
            Op::AtMost => truth(left <= right),
            Op::Equal => truth(left == right),
            Op::Unequal => truth(left != right),
            Op::AtLeast => truth(left >= right),
            Op::Greater => truth(left > right),
            Op::Add => left.checked_add(right),
            Op::Subtract => left.checked_sub(right),
            Op::Multiply => left.checked_mul(right),
            Op::Divide | Op::Remainder if right == 0 => return Err(Fault::DivisionByZero),
            Op::Divide => left.checked_div(right),
            Op::Remainder => Some(left.wrapping_rem(right)),
        };
        result.ok_or(Fault::Overflow)
    }
}

impl Precedence {
    fn tighter(self) -> Precedence {
        match self {
            Precedence::Or => Precedence::And,
            Precedence::And => Precedence::Not,
            Precedence::Not => Precedence::Comparison,
            Precedence::Comparison => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            Precedence::Product => Precedence::Negation,
            Precedence::Negation | Precedence::Atom => Precedence::Atom,
        }
    }
}
