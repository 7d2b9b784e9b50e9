//! Range analysis: an interval for each 64-bit SSA value, read as signed. `emit` uses it to remove
//! bounds checks, overflow checks and comparisons.
//!
//! A value's interval comes from its definition, by interval arithmetic. A stack of facts from the
//! dominating branches and checks narrows it, and also holds relations (`a < b`) and available
//! expressions. This is sound because a fact is pushed only where its test has passed, and popped
//! where a path that lacks it joins.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{DataFlowGraph, InstructionData, Opcode, Value};
use runs_ir::BinaryOp;
use runs_value::{Encoding, Repr, Type};

use crate::clif::integer_constant;

/// Older facts than this are not looked at, which keeps long functions quick to compile.
const MAX_LOOK_BACK: usize = 64;

/// An inclusive interval. Sums and products of its bounds are exact in 128 bits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

#[derive(Default)]
pub(crate) struct RangeAnalysis {
    by_definition: SecondaryMap<Value, Option<Range>>,
    /// What holds at the current point. It is truncated at joins.
    pub facts: Vec<Fact>,
}

/// The analysis, with the function that it is about.
pub(crate) struct RangeQuery<'a> {
    analysis: &'a mut RangeAnalysis,
    dfg: &'a DataFlowGraph,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fact {
    Within(Value, Range),
    Less(Value, Value),
    /// An available expression: this operation on two `int`s has given this result without a fault.
    Computed(BinaryOp, [Value; 2], Value),
}

impl Range {
    pub(crate) const ALL: Range = Range::new(i64::MIN, i64::MAX);
    pub(crate) const NON_NEGATIVE: Range = Range::new(0, i64::MAX);

    pub(crate) const fn new(low: i64, high: i64) -> Range {
        Range { low: low as i128, high: high as i128 }
    }

    /// The raw values of a type.
    pub(crate) fn of(ty: &Type) -> Range {
        match (ty, ty.repr().and_then(Repr::bits)) {
            (Type::Bool, _) => Range::new(0, 1),
            (_, Some(bits)) if bits.width < 64 => match bits.encoding {
                Encoding::Unsigned => Range::new(0, (1 << bits.width) - 1),
                _ => Range::new(-1 << (bits.width - 1), (1 << (bits.width - 1)) - 1),
            },
            _ => Range::ALL,
        }
    }

    pub(crate) fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub(crate) fn as_constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low as i64)
    }

    pub(crate) fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The range of an operation whose extremes are at the bounds of its operands.
    pub(crate) fn combine(self, other: Range, apply: impl Fn(i128, i128) -> i128) -> Range {
        let ends = [self.low, self.high].map(|a| [other.low, other.high].map(|b| apply(a, b)));
        let ends = ends.as_flattened().iter().map(|&end| Range { low: end, high: end });
        ends.reduce(Range::union).expect("there are four")
    }

    /// If the intersection is empty, the code is unreachable, and any range will do.
    fn intersect(self, other: Range) -> Range {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        if low <= high { Range { low, high } } else { self }
    }
}

impl RangeAnalysis {
    pub(crate) fn query<'a>(&'a mut self, dfg: &'a DataFlowGraph) -> RangeQuery<'a> {
        RangeQuery { analysis: self, dfg }
    }
}

impl RangeQuery<'_> {
    pub(crate) fn range(&mut self, value: Value) -> Range {
        self.range_as_of(value, self.analysis.facts.len())
    }

    /// The range at an earlier point, where only the first `facts` held.
    pub(crate) fn range_as_of(&mut self, value: Value, facts: usize) -> Range {
        let by_definition = self.analysis.by_definition[value].unwrap_or_else(|| {
            let range = self.transfer(value).filter(|it| it.is_within(Range::ALL));
            *self.analysis.by_definition[value].insert(range.unwrap_or(Range::ALL))
        });
        let facts = self.analysis.facts[..facts].iter().rev().take(MAX_LOOK_BACK);
        facts.fold(by_definition, |range, fact| match *fact {
            Fact::Within(other, within) if other == value => range.intersect(within),
            _ => range,
        })
    }

    /// Narrows the range of a value that has just been defined, for all of its uses.
    pub(crate) fn set_range(&mut self, value: Value, within: Range) {
        let range = self.range_as_of(value, 0).intersect(within);
        self.analysis.by_definition[value] = Some(range);
    }

    pub(crate) fn forget_range(&mut self, value: Value) {
        self.analysis.by_definition[value] = Some(Range::ALL);
    }

    /// Whether `a` is less than `b`, as signed numbers.
    pub(crate) fn is_less(&mut self, mut a: Value, b: Value) -> bool {
        if self.range(a).high < self.range(b).low {
            return true;
        }
        // The facts of inner loops come last, so one walk follows a chain outwards.
        self.analysis.facts.iter().rev().take(MAX_LOOK_BACK).any(|fact| match *fact {
            Fact::Less(lesser, greater) if lesser == a && greater == b => true,
            Fact::Less(lesser, greater) if lesser == a => {
                a = greater;
                false
            }
            _ => false,
        })
    }

    /// What a comparison gives, if that is already known.
    pub(crate) fn fold_comparison(&mut self, cond: IntCC, a: Value, b: Value) -> Option<bool> {
        let (a_range, b_range) = (self.range(a), self.range(b));
        match cond {
            IntCC::Equal if a_range.high < b_range.low || b_range.high < a_range.low => Some(false),
            IntCC::Equal => a_range.as_constant().and(b_range.as_constant()).map(|_| true),
            IntCC::UnsignedLessThan if a_range.low < 0 || b_range.low < 0 => None,
            IntCC::SignedLessThan | IntCC::UnsignedLessThan => match self.is_less(a, b) {
                true => Some(true),
                false => (a_range.low >= b_range.high).then_some(false),
            },
            IntCC::SignedGreaterThan | IntCC::UnsignedGreaterThan => {
                self.fold_comparison(cond.swap_args(), b, a)
            }
            _ => self.fold_comparison(cond.complement(), a, b).map(|opposite| !opposite),
        }
    }

    /// The result of this same operation, if one dominates the current point.
    pub(crate) fn computed(&self, op: BinaryOp, [a, b]: [Value; 2]) -> Option<Value> {
        let is_same = |x, y| {
            x == y
                || integer_constant(self.dfg, x)
                    .is_some_and(|x| integer_constant(self.dfg, y) == Some(x))
        };
        self.analysis.facts.iter().rev().take(MAX_LOOK_BACK).find_map(|fact| match *fact {
            Fact::Computed(other, [x, y], result)
                if other == op && is_same(a, x) && is_same(b, y) =>
            {
                Some(result)
            }
            _ => None,
        })
    }

    /// From here on, a `bool` is known to be this.
    pub(crate) fn assume_bool(&mut self, condition: Value, holds: bool) {
        self.analysis.facts.push(Fact::Within(condition, Range::new(holds.into(), holds.into())));
        self.assume(condition, holds);
    }

    /// From here on, a condition is known to be this.
    pub(crate) fn assume(&mut self, condition: Value, holds: bool) {
        let dfg = self.dfg;
        match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) => {
                self.assume(arg, holds)
            }
            Some(InstructionData::IntCompare { cond, args: [a, b], .. })
                if dfg.value_type(a) == I64 =>
            {
                self.assume_comparison(if holds { cond } else { cond.complement() }, a, b);
            }
            _ => {}
        }
    }

    pub(crate) fn assume_comparison(&mut self, cond: IntCC, a: Value, b: Value) {
        let (a_range, b_range) = (self.range(a), self.range(b));
        let (gap, floor) = match cond {
            IntCC::SignedLessThan => (1, a_range.low),
            IntCC::SignedLessThanOrEqual => (0, a_range.low),
            IntCC::UnsignedLessThan if b_range.low >= 0 => (1, a_range.low.max(0)),
            IntCC::UnsignedLessThanOrEqual if b_range.low >= 0 => (0, a_range.low.max(0)),
            IntCC::SignedGreaterThan
            | IntCC::SignedGreaterThanOrEqual
            | IntCC::UnsignedGreaterThan
            | IntCC::UnsignedGreaterThanOrEqual => {
                return self.assume_comparison(cond.swap_args(), b, a);
            }
            IntCC::Equal => return self.analysis.facts.push(Fact::Within(a, b_range)),
            _ => return,
        };
        let narrowed = [
            (a, a_range, Range { low: floor, high: b_range.high - gap }),
            (b, b_range, Range { low: floor + gap, high: b_range.high }),
        ];
        let tighter = narrowed.into_iter().filter(|(_, old, new)| !old.is_within(*new));
        self.analysis.facts.extend(tighter.map(|(value, _, new)| Fact::Within(value, new)));
        self.analysis.facts.extend((gap == 1).then_some(Fact::Less(a, b)));
    }

    /// The transfer function. The result is unwrapped, so it is valid only if it fits in 64 bits.
    fn transfer(&mut self, value: Value) -> Option<Range> {
        let dfg = self.dfg;
        let inst = dfg.value_def(value).inst().filter(|_| dfg.value_type(value) == I64)?;
        let (opcode, operands) = (dfg.insts[inst].opcode(), dfg.inst_args(inst).to_vec());
        let (a, b) = match (opcode, &operands[..]) {
            (Opcode::Iconst, _) => {
                return integer_constant(self.dfg, value).map(|n| Range::new(n, n));
            }
            (Opcode::Uextend, &[a]) => {
                return integer_constant(self.dfg, a).map(|n| Range::new(n, n));
            }
            (Opcode::Select, &[_, a, b]) => return Some(self.range(a).union(self.range(b))),
            (_, &[a, b]) if !opcode.can_load() && !opcode.is_call() => {
                (self.range(a), self.range(b))
            }
            _ => return None,
        };
        let is_count = b.low == b.high && b.is_within(Range::new(0, 63));
        let is_non_negative = a.low >= 0 && b.low >= 0;
        Some(match opcode {
            Opcode::Iadd => a.combine(b, |a, b| a + b),
            Opcode::Isub => a.combine(b, |a, b| a - b),
            Opcode::Imul => a.combine(b, |a, b| a * b),
            Opcode::Ishl if is_count => a.combine(b, |a, b| a << b),
            Opcode::Sshr if is_count => a.combine(b, |a, b| a >> b),
            Opcode::Ushr if is_count && is_non_negative => a.combine(b, |a, b| a >> b),
            Opcode::Ushr if is_count => Range { low: 0, high: i128::from(u64::MAX) >> b.low },
            Opcode::Band if is_non_negative => Range { low: 0, high: a.high.min(b.high) },
            Opcode::Band if a.low >= 0 => Range { low: 0, ..a },
            Opcode::Band if b.low >= 0 => Range { low: 0, ..b },
            Opcode::Bxor if a.as_constant().and(b.as_constant()).is_some() => {
                a.combine(b, |a, b| a ^ b)
            }
            Opcode::Bor | Opcode::Bxor if is_non_negative => Range {
                low: 0,
                high: (a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1,
            },
            Opcode::Sdiv if b.low > 0 => a.combine(b, |a, b| a / b),
            Opcode::Udiv if is_non_negative && b.low > 0 => a.combine(b, |a, b| a / b),
            Opcode::Urem if b.low > 0 => Range { low: 0, high: b.high - 1 },
            Opcode::Srem if b.low > 0 => Range { low: 1 - b.high, high: b.high - 1 },
            _ => return None,
        })
    }
}
