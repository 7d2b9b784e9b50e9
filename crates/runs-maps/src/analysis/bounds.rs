//! Proves bounds and dead Verbs when not every configuration can be visited: by exploring the net
//! without its unbounded places, and by a worklist interval analysis.
//!
//! Both over-approximate what can happen, so what they rule out is truly impossible.

use super::explore;
use crate::guard::Interval;
use crate::net::Net;

#[derive(Clone)]
pub(super) struct Bounds {
    /// What each place stays within.
    pub intervals: Vec<Interval>,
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
    propagate_intervals(net, searched.flatten().as_ref())
}

/// Explores the net with some places removed, so that no condition on them ever fails.
fn search_without(
    net: &Net,
    removed: &[usize],
    limit: u32,
    progress: &mut dyn FnMut(u32),
) -> Option<Bounds> {
    let is_removed = |place: &usize| removed.binary_search(place).is_ok();
    let mut relaxed = net.clone();
    for verb in &mut relaxed.verbs {
        verb.needs.retain(|(place, _)| !is_removed(place));
        verb.changes.retain(|(place, _)| !is_removed(place));
        verb.guards.iter_mut().for_each(|guard| *guard = guard.without(&is_removed, true));
    }
    let mut bounds =
        explore::run(&relaxed, limit, progress).ok().filter(|it| it.is_complete)?.bounds;
    removed.iter().for_each(|&place| bounds.intervals[place] = Interval::at_least(0));
    Some(bounds)
}

/// Lets each Verb that might be enabled fire without end, but within bounds that are known already.
pub(super) fn propagate_intervals(net: &Net, known: Option<&Bounds>) -> Bounds {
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
                .any(|it| it.truth(&|&place| bounds.intervals[place]) == Some(false))
        {
            continue;
        }
        bounds.may_fire[verb] = true;
        for &(place, change) in &net.verbs[verb].changes {
            let (most, before) = (
                known.map_or(Interval::at_least(0), |it| it.intervals[place]),
                bounds.intervals[place],
            );
            bounds.intervals[place].include(if change > 0 { most.high } else { most.low });
            if bounds.intervals[place] != before {
                pending.extend(&readers[place]);
            }
        }
    }
    bounds
}

impl Bounds {
    pub(super) fn of_start(net: &Net) -> Bounds {
        Bounds {
            intervals: net.start.iter().copied().map(Interval::only).collect(),
            may_fire: vec![false; net.verbs.len()],
        }
    }
}
