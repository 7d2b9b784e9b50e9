//! A backtracking search for a witness: values of the subjects that make some guards true and
//! others false. Formulas are evaluated in three-valued logic, and the search splits on an
//! undecided subject.
//!
//! The constants that a subject is tested against cut its values into intervals, and no guard can
//! tell two values of one interval apart. So it is enough to try one sample from each.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::Arc;

use runs_ir::CompareOp;
use runs_value::{Repr, Type, Value};

use crate::stack::ensure_stack;

/// How many formula nodes one set of arcs may cost. Past this the analysis stays quiet.
const FUEL: u64 = 20_000_000;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Formula {
    Constant(bool),
    Opaque,
    Test {
        subject: usize,
        op: CompareOp,
        constant: Sample,
    },
    /// The second means nothing unless the first holds, as a test inside an optional does not.
    Given(Box<Formula>, Box<Formula>),
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub(super) enum Sample {
    /// An integer, a fixed-point number's units, a member's position, or 0 or 1.
    Units(i128),
    Real(f64),
    Text(Arc<str>),
}

pub(super) struct Domain {
    values: Values,
    pub(super) constants: Vec<Sample>,
}

enum Values {
    /// `step` is how far apart the values are that make good examples.
    Integers {
        range: RangeInclusive<i128>,
        step: i128,
    },
    Reals {
        single: bool,
    },
    Texts,
}

pub(super) enum Goal<'f> {
    /// The formula comes out as `wanted`. Its opaque parts count for that if `optimistic`, else
    /// against.
    Is {
        formula: &'f Formula,
        wanted: bool,
        optimistic: bool,
    },
    All(Vec<Goal<'f>>),
    Any(Vec<Goal<'f>>),
}

/// A sample for each subject that matters.
pub(super) type Witness = Vec<(usize, Sample)>;

#[derive(PartialEq)]
pub(super) enum Outcome {
    Found(Witness),
    Impossible,
    GaveUp,
}

pub(super) struct Search {
    samples: Vec<Vec<Sample>>,
    chosen: Vec<Option<Sample>>,
    fuel: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Truth {
    Known(bool),
    DependsOn(usize),
}

impl Search {
    pub(super) fn new<'d>(domains: impl Iterator<Item = &'d Domain>) -> Search {
        let samples: Vec<_> = domains.map(Domain::samples).collect();
        Search { chosen: vec![None; samples.len()], samples, fuel: FUEL }
    }

    /// Looks for a witness with no NaN.
    pub(super) fn find(&mut self, goal: &Goal<'_>) -> Outcome {
        self.explore(goal, false)
    }

    /// Looks for any way at all, even if it takes a NaN.
    pub(super) fn find_with_nan(&mut self, goal: &Goal<'_>) -> Outcome {
        // Making the goal took time, however soon it is decided.
        if let Goal::All(goals) = goal {
            self.fuel = self.fuel.saturating_sub(goals.len() as u64);
        }
        self.explore(goal, true)
    }

    pub(super) fn holds(&mut self, formula: &Formula, witness: &Witness) -> bool {
        witness.iter().for_each(|(subject, sample)| self.chosen[*subject] = Some(sample.clone()));
        let truth = self.evaluate(formula, true, false);
        witness.iter().for_each(|(subject, _)| self.chosen[*subject] = None);
        truth == Truth::Known(true)
    }

    fn explore(&mut self, goal: &Goal<'_>, with_nan: bool) -> Outcome {
        let subject = match self.evaluate_goal(goal) {
            _ if self.fuel == 0 => return Outcome::GaveUp,
            Truth::Known(false) => return Outcome::Impossible,
            Truth::Known(true) => return Outcome::Found(Vec::new()),
            Truth::DependsOn(subject) => subject,
        };
        for position in 0..self.samples[subject].len() {
            let sample = self.samples[subject][position].clone();
            if !with_nan && matches!(sample, Sample::Real(x) if x.is_nan()) {
                continue;
            }
            self.chosen[subject] = Some(sample.clone());
            let outcome = ensure_stack(|| self.explore(goal, with_nan));
            self.chosen[subject] = None;
            match outcome {
                Outcome::Impossible => {}
                Outcome::Found(rest) => {
                    return Outcome::Found([vec![(subject, sample)], rest].concat());
                }
                Outcome::GaveUp => return Outcome::GaveUp,
            }
        }
        Outcome::Impossible
    }

    fn evaluate_goal(&mut self, goal: &Goal<'_>) -> Truth {
        match goal {
            Goal::Is { formula, wanted, optimistic } => {
                self.evaluate(formula, *wanted, *optimistic)
            }
            Goal::All(goals) => combine(goals.iter().map(|goal| self.evaluate_goal(goal)), true),
            Goal::Any(goals) => combine(goals.iter().map(|goal| self.evaluate_goal(goal)), false),
        }
    }

    /// Whether the formula comes out as `wanted`.
    fn evaluate(&mut self, formula: &Formula, wanted: bool, optimistic: bool) -> Truth {
        self.fuel = self.fuel.saturating_sub(1);
        match formula {
            Formula::Constant(value) => Truth::Known(*value == wanted),
            Formula::Opaque => Truth::Known(optimistic),
            Formula::Test { subject, op, constant } => match &self.chosen[*subject] {
                Some(sample) => Truth::Known(passes(*op, sample.partial_cmp(constant)) == wanted),
                None => Truth::DependsOn(*subject),
            },
            Formula::Given(condition, inner) => match self.evaluate(condition, true, optimistic) {
                Truth::Known(true) => self.evaluate(inner, wanted, optimistic),
                Truth::Known(false) => Truth::Known(optimistic),
                open @ Truth::DependsOn(_) => open,
            },
            Formula::Not(inner) => self.evaluate(inner, !wanted, optimistic),
            Formula::All(parts) | Formula::Any(parts) => {
                let needs_all = matches!(formula, Formula::All(_)) == wanted;
                combine(parts.iter().map(|part| self.evaluate(part, wanted, optimistic)), needs_all)
            }
        }
    }
}

fn combine(truths: impl Iterator<Item = Truth>, needs_all: bool) -> Truth {
    let mut combined = Truth::Known(needs_all);
    for truth in truths {
        match (truth, combined) {
            (Truth::Known(value), _) if value != needs_all => return truth,
            (Truth::DependsOn(_), Truth::Known(_)) => combined = truth,
            _ => {}
        }
    }
    combined
}

fn passes(op: CompareOp, order: Option<Ordering>) -> bool {
    match op {
        CompareOp::Equal => order == Some(Ordering::Equal),
        CompareOp::NotEqual => order != Some(Ordering::Equal),
        CompareOp::Less => order.is_some_and(Ordering::is_lt),
        CompareOp::LessOrEqual => order.is_some_and(Ordering::is_le),
        CompareOp::Greater => order.is_some_and(Ordering::is_gt),
        CompareOp::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    }
}

impl Formula {
    pub(super) fn negated(self) -> Formula {
        Formula::Not(Box::new(self))
    }
}

impl Goal<'_> {
    pub(super) fn certainly(formula: &Formula) -> Goal<'_> {
        Goal::Is { formula, wanted: true, optimistic: false }
    }

    pub(super) fn certainly_not(formula: &Formula) -> Goal<'_> {
        Goal::Is { formula, wanted: false, optimistic: false }
    }

    pub(super) fn possibly(formula: &Formula) -> Goal<'_> {
        Goal::Is { formula, wanted: true, optimistic: true }
    }

    pub(super) fn possibly_not(formula: &Formula) -> Goal<'_> {
        Goal::Is { formula, wanted: false, optimistic: true }
    }
}

impl Sample {
    pub(super) fn of(value: &Value, ty: &Type) -> Option<Sample> {
        Some(match value {
            Value::Bool(value) => Sample::Units((*value).into()),
            Value::Member(position) => Sample::Units((*position).into()),
            Value::Tagged(position, fields) if fields.is_empty() => {
                Sample::Units((*position).into())
            }
            Value::Int(raw) => Sample::Units(ty.repr()?.bits()?.units(*raw)),
            Value::Float(x) if x.is_finite() => Sample::Real(*x),
            Value::Float32(x) if x.is_finite() => Sample::Real((*x).into()),
            Value::String(text) => Sample::Text(text.clone()),
            _ => return None,
        })
    }

    pub(super) fn value(&self, ty: &Type) -> Value {
        match (self, ty) {
            (Sample::Units(units), Type::Bool) => Value::Bool(*units != 0),
            (Sample::Units(units), _) => match ty.repr().and_then(Repr::bits) {
                Some(bits) => Value::Int(bits.wrap(*units)),
                None => Value::Member(*units as u32),
            },
            (Sample::Real(x), _) if ty.repr() == Some(Repr::Float32) => Value::Float32(*x as f32),
            (Sample::Real(x), _) => Value::Float(*x),
            (Sample::Text(text), _) => Value::String(text.clone()),
        }
    }
}

impl Domain {
    pub(super) fn integers(range: RangeInclusive<i128>, step: i128) -> Domain {
        Domain { values: Values::Integers { range, step }, constants: Vec::new() }
    }

    pub(super) fn reals(single: bool) -> Domain {
        Domain { values: Values::Reals { single }, constants: Vec::new() }
    }

    pub(super) fn texts() -> Domain {
        Domain { values: Values::Texts, constants: Vec::new() }
    }

    /// Each constant, and one value from each interval around them. The plainest come first.
    fn samples(&self) -> Vec<Sample> {
        let mut cuts = self.constants.clone();
        cuts.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        cuts.dedup();
        let lows = std::iter::once(None).chain(cuts.iter().map(Some));
        let intervals = lows.zip(cuts.iter().map(Some).chain([None]));
        let between = intervals.filter_map(|(low, high)| {
            let is_between =
                |x: &Sample| low.is_none_or(|low| low < x) && high.is_none_or(|high| x < high);
            self.candidates(low, high).into_iter().find(|x| is_between(x) && self.contains(x))
        });
        let mut samples: Vec<_> =
            cuts.iter().filter(|cut| self.contains(cut)).cloned().chain(between).collect();
        let size = |sample: &Sample| match *sample {
            Sample::Units(units) => units as f64,
            Sample::Real(x) => x,
            Sample::Text(_) => 0.0,
        };
        samples.sort_by(|a, b| {
            size(a).abs().total_cmp(&size(b).abs()).then(size(b).total_cmp(&size(a)))
        });
        samples
            .extend(matches!(self.values, Values::Reals { .. }).then_some(Sample::Real(f64::NAN)));
        samples
    }

    /// Values that may lie between two cuts, best first. One of them does, if any value does.
    fn candidates(&self, low: Option<&Sample>, high: Option<&Sample>) -> Vec<Sample> {
        let beside = |cut: Option<&Sample>, sign: i8| match (&self.values, cut) {
            (Values::Integers { step, .. }, Some(Sample::Units(n))) => {
                [step, &1].map(|step| Sample::Units(n + i128::from(sign) * step)).into()
            }
            (&Values::Reals { single }, Some(&Sample::Real(x))) => {
                let next = match (single, sign > 0) {
                    (true, true) => (x as f32).next_up().into(),
                    (true, false) => (x as f32).next_down().into(),
                    (false, true) => x.next_up(),
                    (false, false) => x.next_down(),
                };
                let near = [1.0, 0.5, 0.25, 0.125].map(|step| x + f64::from(sign) * step);
                near.into_iter().chain([next]).map(Sample::Real).collect()
            }
            // Strings have no order, so one that is past them all is enough.
            (Values::Texts, Some(Sample::Text(text))) if high.is_none() => {
                vec![Sample::Text(format!("{text}?").into())]
            }
            _ => Vec::new(),
        };
        let zero = match self.values {
            Values::Integers { .. } => vec![Sample::Units(0)],
            Values::Reals { .. } => vec![Sample::Real(0.0)],
            Values::Texts => Vec::new(),
        };
        [zero, beside(low, 1), beside(high, -1)].concat()
    }

    fn contains(&self, sample: &Sample) -> bool {
        match (&self.values, sample) {
            (Values::Integers { range, .. }, Sample::Units(units)) => range.contains(units),
            (Values::Reals { single: true }, Sample::Real(x)) => f64::from(*x as f32) == *x,
            _ => true,
        }
    }
}
