//! Explains why each dead Verb is never enabled.

use super::bounds::Bounds;
use super::store::ConfigurationStore;
use crate::formatting::{join_list, number};
use crate::guard::{Expr, Interval, Op, Precedence};
use crate::net::Net;

/// `all` has every configuration, if there is such a store.
pub(super) fn explain(
    net: &Net,
    bounds: &Bounds,
    all: Option<&ConfigurationStore>,
) -> Vec<(usize, String)> {
    let (mut reasons, mut cases) = (Vec::new(), Vec::new());
    for verb in (0..net.verbs.len()).filter(|&verb| !bounds.may_fire[verb]) {
        let conditions = net.verbs[verb].conditions();
        let interval = |place: &usize| bounds.intervals[*place];
        match conditions.iter().find(|it| it.truth(&interval) == Some(false)) {
            Some(unmet) => reasons.push((verb, never(net, unmet, &interval))),
            None => cases.push(DeadVerb::new(net, verb, conditions)),
        }
    }
    if let Some(store) = all.filter(|_| !cases.is_empty()) {
        let (mut sparse, mut amounts) = (Vec::new(), vec![0; net.places.len()]);
        for id in 0..store.len() {
            store.load(id, &mut sparse, &mut amounts);
            cases.iter_mut().for_each(|case| case.observe(&amounts));
        }
    }
    reasons.extend(cases.iter().map(|case| (case.verb, case.reason(net, all.is_some()))));
    reasons.sort();
    reasons
}

/// A dead Verb whose conditions each look possible, and what holds while its tokens are there.
struct DeadVerb {
    verb: usize,
    /// Those on tokens come first.
    conditions: Vec<Expr<usize>>,
    states: Vec<usize>,
    /// Whether each condition was ever true.
    was_met: Vec<bool>,
    intervals: Vec<(usize, Option<Interval>)>,
    has_had_tokens: bool,
}

impl DeadVerb {
    fn new(net: &Net, verb: usize, conditions: Vec<Expr<usize>>) -> DeadVerb {
        let needed = net.verbs[verb].needs.iter().map(|&(place, _)| place);
        DeadVerb {
            verb,
            states: needed.filter(|place| net.states().contains(place)).collect(),
            was_met: vec![false; conditions.len()],
            intervals: conditions
                .iter()
                .flat_map(Expr::marks)
                .map(|&place| (place, None))
                .collect(),
            has_had_tokens: false,
            conditions,
        }
    }

    fn observe(&mut self, amounts: &[i64]) {
        let holds = |condition: &Expr<usize>| condition.value(&|&place| amounts[place]) == Ok(1);
        if !self.conditions[..self.states.len()].iter().all(holds) {
            return;
        }
        self.has_had_tokens = true;
        for (condition, was_met) in self.conditions.iter().zip(&mut self.was_met) {
            *was_met = *was_met || holds(condition);
        }
        for (place, interval) in &mut self.intervals {
            interval.get_or_insert(Interval::only(amounts[*place])).include(amounts[*place]);
        }
    }

    fn reason(&self, net: &Net, has_seen_all: bool) -> String {
        let unmet = self.conditions.iter().zip(&self.was_met).find(|(_, was_met)| !**was_met);
        let conditions = match unmet {
            _ if has_seen_all && !self.has_had_tokens => &self.conditions[..self.states.len()],
            Some((unmet, _)) if has_seen_all => {
                let interval = |place: &usize| {
                    self.intervals
                        .iter()
                        .find_map(|(it, interval)| interval.filter(|_| it == place))
                        .unwrap_or(Interval::at_least(0))
                };
                let at = (!self.states.is_empty())
                    .then(|| format!(" while at {}", net.describe_states(&self.states)));
                return never(net, unmet, &interval) + &at.unwrap_or_default();
            }
            _ => &self.conditions,
        };
        let all = join_list(conditions.iter().map(|it| wanted(net, it)), "and");
        match conditions {
            [_] => format!("needs {all}, which is never so"),
            _ => format!("needs {all}, which never come together"),
        }
    }
}

/// For a condition that is false whenever its places are within their intervals.
fn never(net: &Net, condition: &Expr<usize>, interval: &impl Fn(&usize) -> Interval) -> String {
    let needs = format!("needs {}", wanted(net, condition));
    if let Some((place, op, constant)) = simple(condition) {
        let Interval { low, high } = interval(&place);
        let is_state = net.states().contains(&place);
        match op {
            _ if is_state && high == 0 => return format!("{needs}, which is never reached"),
            Op::AtLeast | Op::Greater => {
                return format!("{needs}, and it never passes {}", number(high));
            }
            Op::Equal if constant > high => {
                return format!("{needs}, and it never passes {}", number(high));
            }
            Op::AtMost | Op::Less => {
                return format!("{needs}, and it never falls below {}", number(low));
            }
            _ => {}
        }
    }
    let marks: indexmap::IndexSet<_> = condition.marks().into_iter().collect();
    let intervals = marks.iter().map(|&&mark| match interval(&mark) {
        Interval { low, high } if low == high => {
            format!("{} is always {}", net.id(mark), number(low))
        }
        Interval { low, high: i64::MAX } => format!("{} is {} or more", net.id(mark), number(low)),
        Interval { low, high } => {
            format!("{} stays from {} to {}", net.id(mark), number(low), number(high))
        }
    });
    let intervals = (!marks.is_empty()).then(|| format!(": {}", join_list(intervals, "and")));
    format!("{needs}, which is never true{}", intervals.unwrap_or_default())
}

fn wanted(net: &Net, condition: &Expr<usize>) -> String {
    match simple(condition).filter(|(place, ..)| net.states().contains(place)) {
        Some((state, _, 1)) => format!("a token on {}", net.id(state)),
        Some((state, _, tokens)) => format!("{tokens} tokens on {}", net.id(state)),
        None => net.show(condition).parenthesized_for(Precedence::Not),
    }
}

/// A place that is compared with a number.
fn simple(condition: &Expr<usize>) -> Option<(usize, Op, i64)> {
    let Expr::Binary(op, operands) = condition else { return None };
    let [Expr::Mark(place), Expr::Number(constant)] = &**operands else { return None };
    Some((*place, *op, *constant))
}
