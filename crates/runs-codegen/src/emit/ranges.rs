//! What is known of the integers in registers, so that a check which cannot fail is left out.
//!
//! A value's range comes from how it was made, and is narrowed by the tests that lead to the code
//! being emitted. Ranges are of the 64 bits read as signed.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstructionData, Opcode, Value};
use runs_ir::{BinaryOp, Encoding, Repr, Type};

use super::function::Emitter;

/// Older facts than this are not looked at, which keeps long functions quick to compile.
const MAX_LOOK_BACK: usize = 64;

/// Wide enough that sums and products of ends are exact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Range {
    pub low: i128,
    pub high: i128,
}

#[derive(Default)]
pub(super) struct Ranges {
    made: SecondaryMap<Value, Option<Range>>,
    /// What holds here. It is cut back where paths meet.
    pub facts: Vec<Fact>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fact {
    Within(Value, Range),
    Less(Value, Value),
    /// An operation on two `int`s has given this, and no fault.
    Computed(BinaryOp, [Value; 2], Value),
}

impl Range {
    pub(super) const ALL: Range = Range::new(i64::MIN, i64::MAX);
    pub(super) const NATURAL: Range = Range::new(0, i64::MAX);

    pub(super) const fn new(low: i64, high: i64) -> Range {
        Range { low: low as i128, high: high as i128 }
    }

    /// The raw values of a type.
    pub(super) fn of(ty: &Type) -> Range {
        match (ty, ty.repr().and_then(Repr::bits)) {
            (Type::Bool, _) => Range::new(0, 1),
            (_, Some(bits)) if bits.width < 64 => match bits.encoding {
                Encoding::Unsigned => Range::new(0, (1 << bits.width) - 1),
                _ => Range::new(-1 << (bits.width - 1), (1 << (bits.width - 1)) - 1),
            },
            _ => Range::ALL,
        }
    }

    pub(super) fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub(super) fn only(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low as i64)
    }

    pub(super) fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Of an operation that is at its least and greatest where its operands are.
    pub(super) fn combine(self, other: Range, apply: impl Fn(i128, i128) -> i128) -> Range {
        let ends = [self.low, self.high].map(|a| [other.low, other.high].map(|b| apply(a, b)));
        let ends = ends.as_flattened().iter().map(|&end| Range { low: end, high: end });
        ends.reduce(Range::union).expect("there are four")
    }

    /// If the two have nothing in common, the code is never reached, and either will do.
    fn narrowed(self, other: Range) -> Range {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        if low <= high { Range { low, high } } else { self }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn range(&mut self, value: Value) -> Range {
        self.range_as_of(value, self.ranges.facts.len())
    }

    /// Where only that many of the facts held.
    pub(super) fn range_as_of(&mut self, value: Value, facts: usize) -> Range {
        let made = self.ranges.made[value].unwrap_or_else(|| {
            let range = self.derive(value).filter(|it| it.is_within(Range::ALL));
            *self.ranges.made[value].insert(range.unwrap_or(Range::ALL))
        });
        let facts = self.ranges.facts[..facts].iter().rev().take(MAX_LOOK_BACK);
        facts.fold(made, |range, fact| match *fact {
            Fact::Within(other, within) if other == value => range.narrowed(within),
            _ => range,
        })
    }

    /// Settles the range of a value that has just been made, while the facts of its making hold.
    pub(super) fn note_range(&mut self, value: Value, within: Range) {
        let range = self.range_as_of(value, 0).narrowed(within);
        self.ranges.made[value] = Some(range);
    }

    pub(super) fn forget_range(&mut self, value: Value) {
        self.ranges.made[value] = Some(Range::ALL);
    }

    /// Whether `a` is less than `b`, as signed numbers.
    pub(super) fn is_less(&mut self, mut a: Value, b: Value) -> bool {
        if self.range(a).high < self.range(b).low {
            return true;
        }
        // The facts of inner loops come last, so one walk follows a chain outwards.
        self.ranges.facts.iter().rev().take(MAX_LOOK_BACK).any(|fact| match *fact {
            Fact::Less(lesser, greater) if lesser == a && greater == b => true,
            Fact::Less(lesser, greater) if lesser == a => {
                a = greater;
                false
            }
            _ => false,
        })
    }

    /// What a comparison gives, if that is already known.
    pub(super) fn decide(&mut self, how: IntCC, a: Value, b: Value) -> Option<bool> {
        let (of_a, of_b) = (self.range(a), self.range(b));
        match how {
            IntCC::Equal if of_a.high < of_b.low || of_b.high < of_a.low => Some(false),
            IntCC::Equal => of_a.only().and(of_b.only()).map(|_| true),
            IntCC::UnsignedLessThan if of_a.low < 0 || of_b.low < 0 => None,
            IntCC::SignedLessThan | IntCC::UnsignedLessThan => match self.is_less(a, b) {
                true => Some(true),
                false => (of_a.low >= of_b.high).then_some(false),
            },
            IntCC::SignedGreaterThan | IntCC::UnsignedGreaterThan => {
                self.decide(how.swap_args(), b, a)
            }
            _ => self.decide(how.complement(), a, b).map(|opposite| !opposite),
        }
    }

    /// The result of this very operation, if the way here has passed it.
    pub(super) fn computed(&self, op: BinaryOp, [a, b]: [Value; 2]) -> Option<Value> {
        let is_same = |x, y| x == y || self.known(x).is_some_and(|x| self.known(y) == Some(x));
        self.ranges.facts.iter().rev().take(MAX_LOOK_BACK).find_map(|fact| match *fact {
            Fact::Computed(how, [x, y], result) if how == op && is_same(a, x) && is_same(b, y) => {
                Some(result)
            }
            _ => None,
        })
    }

    /// From here on, a `bool` is known to be this.
    pub(super) fn learn_truth(&mut self, condition: Value, holds: bool) {
        self.ranges.facts.push(Fact::Within(condition, Range::new(holds.into(), holds.into())));
        self.learn(condition, holds);
    }

    /// From here on, a condition is known to be this.
    pub(super) fn learn(&mut self, condition: Value, holds: bool) {
        let dfg = &self.cursor.func.dfg;
        match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) => self.learn(arg, holds),
            Some(InstructionData::IntCompare { cond, args: [a, b], .. })
                if dfg.value_type(a) == I64 =>
            {
                self.learn_comparison(if holds { cond } else { cond.complement() }, a, b);
            }
            _ => {}
        }
    }

    pub(super) fn learn_comparison(&mut self, how: IntCC, a: Value, b: Value) {
        let (of_a, of_b) = (self.range(a), self.range(b));
        let (gap, floor) = match how {
            IntCC::SignedLessThan => (1, of_a.low),
            IntCC::SignedLessThanOrEqual => (0, of_a.low),
            IntCC::UnsignedLessThan if of_b.low >= 0 => (1, of_a.low.max(0)),
            IntCC::UnsignedLessThanOrEqual if of_b.low >= 0 => (0, of_a.low.max(0)),
            IntCC::SignedGreaterThan
            | IntCC::SignedGreaterThanOrEqual
            | IntCC::UnsignedGreaterThan
            | IntCC::UnsignedGreaterThanOrEqual => {
                return self.learn_comparison(how.swap_args(), b, a);
            }
            IntCC::Equal => return self.ranges.facts.push(Fact::Within(a, of_b)),
            _ => return,
        };
        let narrowed = [
            (a, of_a, Range { low: floor, high: of_b.high - gap }),
            (b, of_b, Range { low: floor + gap, high: of_b.high }),
        ];
        let news = narrowed.into_iter().filter(|(_, old, new)| !old.is_within(*new));
        self.ranges.facts.extend(news.map(|(value, _, new)| Fact::Within(value, new)));
        self.ranges.facts.extend((gap == 1).then_some(Fact::Less(a, b)));
    }

    /// The exact result, which is right for the register if it fits there.
    fn derive(&mut self, value: Value) -> Option<Range> {
        let dfg = &self.cursor.func.dfg;
        let inst = dfg.value_def(value).inst().filter(|_| dfg.value_type(value) == I64)?;
        let (opcode, operands) = (dfg.insts[inst].opcode(), dfg.inst_args(inst).to_vec());
        let (a, b) = match (opcode, &operands[..]) {
            (Opcode::Iconst, _) => return self.known(value).map(|n| Range::new(n, n)),
            (Opcode::Uextend, &[a]) => return self.known(a).map(|n| Range::new(n, n)),
            (Opcode::Select, &[_, a, b]) => return Some(self.range(a).union(self.range(b))),
            (_, &[a, b]) if !opcode.can_load() && !opcode.is_call() => {
                (self.range(a), self.range(b))
            }
            _ => return None,
        };
        let is_count = b.low == b.high && b.is_within(Range::new(0, 63));
        let is_natural = a.low >= 0 && b.low >= 0;
        Some(match opcode {
            Opcode::Iadd => a.combine(b, |a, b| a + b),
            Opcode::Isub => a.combine(b, |a, b| a - b),
            Opcode::Imul => a.combine(b, |a, b| a * b),
            Opcode::Ishl if is_count => a.combine(b, |a, b| a << b),
            Opcode::Sshr if is_count => a.combine(b, |a, b| a >> b),
            Opcode::Ushr if is_count && is_natural => a.combine(b, |a, b| a >> b),
            Opcode::Ushr if is_count => Range { low: 0, high: i128::from(u64::MAX) >> b.low },
            Opcode::Band if is_natural => Range { low: 0, high: a.high.min(b.high) },
            Opcode::Band if a.low >= 0 => Range { low: 0, ..a },
            Opcode::Band if b.low >= 0 => Range { low: 0, ..b },
            Opcode::Bxor if a.only().and(b.only()).is_some() => a.combine(b, |a, b| a ^ b),
            Opcode::Bor | Opcode::Bxor if is_natural => Range {
                low: 0,
                high: (a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1,
            },
            Opcode::Sdiv if b.low > 0 => a.combine(b, |a, b| a / b),
            Opcode::Udiv if is_natural && b.low > 0 => a.combine(b, |a, b| a / b),
            Opcode::Urem if b.low > 0 => Range { low: 0, high: b.high - 1 },
            Opcode::Srem if b.low > 0 => Range { low: 1 - b.high, high: b.high - 1 },
            _ => return None,
        })
    }
}
