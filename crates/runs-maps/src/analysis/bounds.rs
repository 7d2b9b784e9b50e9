//! Proving that something never happens, when not every configuration can be visited.
//!
//! Both methods let more happen than really can, so what they rule out is ruled out for good.

use super::explore;
use crate::guard::Span;
use crate::net::Net;

#[derive(Clone)]
pub(super) struct Bounds {
    /// What each place stays within.
    pub spans: Vec<Span>,
    /// False for a Verb that is never enabled.
    pub may_fire: Vec<bool>,
}

pub(super) fn prove(
    net: &Net,
    unbounded: &[usize],
    limit: u32,
    progress: &mut dyn FnMut(u32),
) -> Bounds {
    let searched = (!unbounded.is_empty()).then(|| search_without(net, unbounded, limit, progress));
    spread(net, searched.flatten().as_ref())
}

/// Searches the net that has as much or as little of some places as each Verb wants.
fn search_without(
    net: &Net,
    forgotten: &[usize],
    limit: u32,
    progress: &mut dyn FnMut(u32),
) -> Option<Bounds> {
    let is_forgotten = |place: &usize| forgotten.binary_search(place).is_ok();
    let mut smaller = net.clone();
    for verb in &mut smaller.verbs {
        verb.needs.retain(|(place, _)| !is_forgotten(place));
        verb.changes.retain(|(place, _)| !is_forgotten(place));
        verb.guards.iter_mut().for_each(|guard| *guard = guard.without(&is_forgotten, true));
    }
    let mut bounds =
        explore::run(&smaller, limit, progress).ok().filter(|it| it.is_complete)?.bounds;
    forgotten.iter().for_each(|&place| bounds.spans[place] = Span::at_least(0));
    Some(bounds)
}

/// Lets each Verb that might be enabled fire without end, but within bounds that are known already.
pub(super) fn spread(net: &Net, known: Option<&Bounds>) -> Bounds {
    let mut bounds = Bounds::of_start(net);
    let mut readers = vec![Vec::new(); net.places.len()];
    let conditions: Vec<_> = net.verbs.iter().map(|verb| verb.conditions()).collect();
    for (verb, conditions) in conditions.iter().enumerate() {
        conditions.iter().flat_map(|it| it.marks()).for_each(|&place| readers[place].push(verb));
    }
    let mut pending: Vec<_> = (0..net.verbs.len()).collect();
    while let Some(verb) = pending.pop() {
        if bounds.may_fire[verb]
            || known.is_some_and(|known| !known.may_fire[verb])
            || conditions[verb]
                .iter()
                .any(|it| it.truth(&|&place| bounds.spans[place]) == Some(false))
        {
            continue;
        }
        bounds.may_fire[verb] = true;
        for &(place, change) in &net.verbs[verb].changes {
            let (most, before) =
                (known.map_or(Span::at_least(0), |it| it.spans[place]), bounds.spans[place]);
            bounds.spans[place].include(if change > 0 { most.high } else { most.low });
            if bounds.spans[place] != before {
                pending.extend(&readers[place]);
            }
        }
    }
    bounds
}

impl Bounds {
    pub(super) fn of_start(net: &Net) -> Bounds {
        Bounds {
            spans: net.start.iter().copied().map(Span::only).collect(),
            may_fire: vec![false; net.verbs.len()],
        }
    }
}
