//! Proves that a place is unbounded, by finding a cycle of Verbs that can be repeated for ever.
//!
//! This is Karp and Miller's coverability search, with one more condition. In a plain Petri net, a
//! firing sequence that decreases no place can always be repeated. A guard such as `gold < 10` can
//! stop it, so each guard on the way must also stay true however much the cycle adds.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::bounds;
use super::explore::Exploration;
use crate::guard::Interval;
use crate::net::{Net, Verb};

/// Karp and Miller's ω: an amount that can be made as large as is wanted.
const OMEGA: i64 = i64::MAX;
/// An ω place can be filled to this before it is used.
const OMEGA_LOWER_BOUND: i64 = i64::MAX / 4;
/// Roughly how many amounts one search may read. It grows with the search that came before.
const BUDGET: RangeInclusive<usize> = 20_000..=10_000_000;

/// The places that were proved to have no bound, in order. There may be others.
pub(super) fn unbounded(net: &Net, explored: &Exploration) -> Vec<usize> {
    let intervals = bounds::propagate_intervals(net, None).intervals;
    let mut open: Vec<_> = intervals.iter().map(|interval| interval.high == i64::MAX).collect();
    let candidates: Vec<_> = (0..open.len()).filter(|&place| open[place]).collect();
    // A cycle may only become possible far from the start.
    let mut farthest = vec![0; net.places.len()];
    explored.store.load(explored.store.len() - 1, &mut Vec::new(), &mut farthest);
    let budget =
        (explored.store.len() as usize).saturating_mul(20).clamp(*BUDGET.start(), *BUDGET.end());
    for start in [net.start.clone(), farthest] {
        let found = IndexSet::from_iter([start]);
        Search { net, found, steps: vec![None], work: 0, budget }.run(&mut open);
    }
    candidates.into_iter().filter(|&place| !open[place]).collect()
}

struct Search<'a> {
    net: &'a Net,
    found: IndexSet<Vec<i64>, FxBuildHasher>,
    /// The configuration before each, and the Verb between them. There is none before the start,
    /// nor before one that made a place ω, since no cycle is sought across such an acceleration.
    steps: Vec<Option<(usize, &'a Verb)>>,
    work: usize,
    budget: usize,
}

impl<'a> Search<'a> {
    /// Clears `open` for each place that it makes ω.
    fn run(mut self, open: &mut [bool]) {
        let (net, mut pending) = (self.net, VecDeque::from([0]));
        while let Some(id) = pending.pop_front().filter(|_| open.contains(&true)) {
            for verb in &net.verbs {
                self.work += 1 + verb.needs.len();
                if self.work > self.budget {
                    return;
                }
                if !stays_enabled(verb, &self.found[id], &[]) {
                    continue;
                }
                let mut next = self.found[id].clone();
                for &(place, change) in &verb.changes {
                    next[place] += if next[place] == OMEGA { 0 } else { change };
                }
                self.work += next.len();
                if self.found.contains(&next) {
                    continue;
                }
                let grown = self.pumpable_places(id, verb, &next);
                grown.iter().for_each(|&place| (next[place], open[place]) = (OMEGA, false));
                let (new, is_new) = self.found.insert_full(next);
                if is_new && grown.is_empty() {
                    self.steps.push(Some((id, verb)));
                    pending.push_back(new);
                } else if is_new {
                    // An ω place may enable more, so this goes first.
                    self.steps.push(None);
                    pending.push_front(new);
                }
            }
        }
    }

    /// The places that gain from a repeatable cycle, if one ends with `last` firing in `from`.
    fn pumpable_places(&mut self, from: usize, last: &'a Verb, end: &[i64]) -> Vec<usize> {
        let Search { found, steps, work, budget, .. } = self;
        let back = || std::iter::successors(Some((from, last)), |&(id, _)| steps[id]);
        for (length, (start, _)) in (1..).zip(back()) {
            let start = &found[start];
            let decreased = start.iter().zip(end).position(|(before, after)| before > after);
            *work += 1 + decreased.unwrap_or(end.len());
            if work > budget {
                break;
            }
            if decreased.is_some() {
                continue;
            }
            let grown: Vec<_> = (0..end.len()).filter(|&place| end[place] > start[place]).collect();
            let mut cycle = back().take(length).inspect(|_| *work += 1);
            if cycle.all(|(id, verb)| stays_enabled(verb, &found[id], &grown)) {
                return grown;
            }
        }
        Vec::new()
    }
}

/// Whether a Verb is enabled, and would be with any more of the `growing` places.
fn stays_enabled(verb: &Verb, amounts: &[i64], growing: &[usize]) -> bool {
    let interval = |place: &usize| match amounts[*place] {
        OMEGA => Interval::at_least(OMEGA_LOWER_BOUND),
        amount if growing.contains(place) => Interval::at_least(amount),
        amount => Interval::only(amount),
    };
    verb.needs.iter().all(|&(place, least)| amounts[place] >= least)
        && verb.guards.iter().all(|guard| guard.truth(&interval) == Some(true))
}
