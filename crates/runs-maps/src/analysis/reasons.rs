//! Why a dead Verb is dead, in a designer's words.

use super::bounds::Bounds;
use super::store::Store;
use crate::guard::{Expr, Level, Op, Span};
use crate::net::Net;
use crate::words::{listing, number};

/// `all` has every configuration, if there is such a store.
pub(super) fn of_dead_verbs(
    net: &Net,
    bounds: &Bounds,
    all: Option<&Store>,
) -> Vec<(usize, String)> {
    let (mut reasons, mut cases) = (Vec::new(), Vec::new());
    for verb in (0..net.verbs.len()).filter(|&verb| !bounds.may_fire[verb]) {
        let conditions = net.verbs[verb].conditions();
        let span = |place: &usize| bounds.spans[*place];
        match conditions.iter().find(|it| it.truth(&span) == Some(false)) {
            Some(unmet) => reasons.push((verb, never(net, unmet, &span))),
            None => cases.push(Case::new(net, verb, conditions)),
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
struct Case {
    verb: usize,
    /// Those on tokens come first.
    conditions: Vec<Expr<usize>>,
    states: Vec<usize>,
    /// Whether each condition was ever true.
    was_met: Vec<bool>,
    spans: Vec<(usize, Option<Span>)>,
    has_had_tokens: bool,
}

impl Case {
    fn new(net: &Net, verb: usize, conditions: Vec<Expr<usize>>) -> Case {
        let needed = net.verbs[verb].needs.iter().map(|&(place, _)| place);
        Case {
            verb,
            states: needed.filter(|place| net.states().contains(place)).collect(),
            was_met: vec![false; conditions.len()],
            spans: conditions.iter().flat_map(Expr::marks).map(|&place| (place, None)).collect(),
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
        for (place, span) in &mut self.spans {
            span.get_or_insert(Span::only(amounts[*place])).include(amounts[*place]);
        }
    }

    fn reason(&self, net: &Net, has_seen_all: bool) -> String {
        let unmet = self.conditions.iter().zip(&self.was_met).find(|(_, was_met)| !**was_met);
        let conditions = match unmet {
            _ if has_seen_all && !self.has_had_tokens => &self.conditions[..self.states.len()],
            Some((unmet, _)) if has_seen_all => {
                let span = |place: &usize| {
                    self.spans
                        .iter()
                        .find_map(|(it, span)| span.filter(|_| it == place))
                        .unwrap_or(Span::at_least(0))
                };
                let at = (!self.states.is_empty())
                    .then(|| format!(" while at {}", net.whereabouts(&self.states)));
                return never(net, unmet, &span) + &at.unwrap_or_default();
            }
            _ => &self.conditions,
        };
        let all = listing(conditions.iter().map(|it| wanted(net, it)), "and");
        match conditions {
            [_] => format!("needs {all}, which is never so"),
            _ => format!("needs {all}, which never come together"),
        }
    }
}

/// For a condition that is false whenever its places are within their spans.
fn never(net: &Net, condition: &Expr<usize>, span: &impl Fn(&usize) -> Span) -> String {
    let needs = format!("needs {}", wanted(net, condition));
    if let Some((place, op, constant)) = simple(condition) {
        let Span { low, high } = span(&place);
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
    let spans = marks.iter().map(|&&mark| match span(&mark) {
        Span { low, high } if low == high => format!("{} is always {}", net.id(mark), number(low)),
        Span { low, high: i64::MAX } => format!("{} is {} or more", net.id(mark), number(low)),
        Span { low, high } => {
            format!("{} stays from {} to {}", net.id(mark), number(low), number(high))
        }
    });
    let spans = (!marks.is_empty()).then(|| format!(": {}", listing(spans, "and")));
    format!("{needs}, which is never true{}", spans.unwrap_or_default())
}

fn wanted(net: &Net, condition: &Expr<usize>) -> String {
    match simple(condition).filter(|(place, ..)| net.states().contains(place)) {
        Some((state, _, 1)) => format!("a token on {}", net.id(state)),
        Some((state, _, tokens)) => format!("{tokens} tokens on {}", net.id(state)),
        None => net.show(condition).at_level(Level::Not),
    }
}

/// A place that is compared with a number.
fn simple(condition: &Expr<usize>) -> Option<(usize, Op, i64)> {
    let Expr::Binary(op, operands) = condition else { return None };
    let [Expr::Mark(place), Expr::Number(constant)] = &**operands else { return None };
    Some((*place, *op, *constant))
}
