//! Interval arithmetic: evaluates a guard in three-valued logic when each Mark is only known to lie
//! in an interval.

use super::{Expr, Op, Precedence};

/// Both ends are included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub(crate) fn only(value: i64) -> Interval {
        Interval { low: value, high: value }
    }

    pub(crate) fn at_least(low: i64) -> Interval {
        Interval { low, high: i64::MAX }
    }

    pub(crate) fn include(&mut self, value: i64) {
        *self = Interval { low: self.low.min(value), high: self.high.max(value) };
    }

    /// Values that are past 64 bits must not all look like one value.
    fn around(values: [i128; 4]) -> Interval {
        let low = values.into_iter().fold(i128::from(i64::MAX / 2), i128::min);
        let high = values.into_iter().fold(i128::from(i64::MIN / 2), i128::max);
        Interval { low: low.max(i64::MIN.into()) as i64, high: high.min(i64::MAX.into()) as i64 }
    }
}

impl<M> Expr<M> {
    /// The truth of a condition, if it is the same throughout the intervals.
    pub(crate) fn truth(&self, interval: &impl Fn(&M) -> Interval) -> Option<bool> {
        match self {
            Expr::Truth(truth) => Some(*truth),
            Expr::Not(operand) => operand.truth(interval).map(|truth| !truth),
            Expr::Binary(op @ (Op::And | Op::Or), operands) => {
                let (settles, [left, right]) =
                    (*op == Op::Or, operands.each_ref().map(|it| it.truth(interval)));
                if [left, right].contains(&Some(settles)) { Some(settles) } else { left.and(right) }
            }
            Expr::Binary(op, operands) => {
                compare(*op, operands[0].interval(interval)?, operands[1].interval(interval)?)
            }
            _ => None,
        }
    }

    /// A condition that names no removed Mark, and is `kept` wherever this one could be.
    pub(crate) fn without(&self, is_removed: &impl Fn(&M) -> bool, kept: bool) -> Expr<M>
    where
        M: Clone,
    {
        match self {
            Expr::Not(operand) => Expr::Not(Box::new(operand.without(is_removed, !kept))),
            Expr::Binary(op, operands) if op.precedence() <= Precedence::And => Expr::Binary(
                *op,
                Box::new(operands.each_ref().map(|it| it.without(is_removed, kept))),
            ),
            _ if self.marks().into_iter().any(is_removed) => Expr::Truth(kept),
            _ => self.clone(),
        }
    }

    /// Gives `None` for a division by what may be zero.
    fn interval(&self, interval: &impl Fn(&M) -> Interval) -> Option<Interval> {
        match self {
            Expr::Number(number) => Some(Interval::only(*number)),
            Expr::Mark(mark) => Some(interval(mark)),
            Expr::Negate(operand) => {
                arithmetic(Op::Subtract, Interval::only(0), operand.interval(interval)?)
            }
            Expr::Binary(op, operands) => {
                arithmetic(*op, operands[0].interval(interval)?, operands[1].interval(interval)?)
            }
            Expr::Truth(_) | Expr::Not(_) => None,
        }
    }
}

fn compare(op: Op, left: Interval, right: Interval) -> Option<bool> {
    let is_less = |left: Interval, right: Interval| {
        (left.high < right.low || left.low >= right.high).then_some(left.high < right.low)
    };
    let (less, greater) = (is_less(left, right), is_less(right, left));
    let unequal =
        if [less, greater].contains(&Some(true)) { Some(true) } else { less.and(greater) };
    match op {
        Op::Less => less,
        Op::Greater => greater,
        Op::AtLeast => less.map(|it| !it),
        Op::AtMost => greater.map(|it| !it),
        Op::Unequal => unequal,
        _ => unequal.map(|it| !it),
    }
}

fn arithmetic(op: Op, left: Interval, right: Interval) -> Option<Interval> {
    if left.low == left.high && right.low == right.high {
        return op.apply(left.low, right.low).ok().map(Interval::only);
    }
    let corners = [
        (left.low, right.low),
        (left.low, right.high),
        (left.high, right.low),
        (left.high, right.high),
    ];
    let over_corners = |apply: fn(i128, i128) -> i128| {
        Some(Interval::around(corners.map(|(left, right)| apply(left.into(), right.into()))))
    };
    match op {
        Op::Add => over_corners(|left, right| left + right),
        Op::Subtract => over_corners(|left, right| left - right),
        Op::Multiply => over_corners(|left, right| left * right),
        _ if (right.low..=right.high).contains(&0) => None,
        Op::Divide => over_corners(|left, right| left / right),
        _ => {
            let most = (right.low.unsigned_abs().max(right.high.unsigned_abs()) - 1) as i64;
            Some(Interval { low: left.low.clamp(-most, 0), high: left.high.clamp(0, most) })
        }
    }
}
