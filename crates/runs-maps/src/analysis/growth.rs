//! Proving that a place has no bound, by finding a round of Verbs that can be repeated for ever.
//!
//! This is Karp and Miller's search, with one more condition. In a plain Petri net, a round that
//! leaves no place poorer can always be repeated. A guard such as `gold < 10` can stop it, so each
//! guard on the way must also stay true however much the round adds.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::bounds;
use super::explore::Exploration;
use crate::guard::Span;
use crate::net::{Net, Verb};

/// An amount that stands for "as much as is wanted".
const ENDLESS: i64 = i64::MAX;
/// An endless place can be filled to this before it is used.
const PLENTY: i64 = i64::MAX / 4;
/// Roughly how many amounts one search may read. It grows with the search that came before.
const EFFORT: RangeInclusive<usize> = 20_000..=10_000_000;

/// The places that were proved to have no bound, in order. There may be others.
pub(super) fn unbounded(net: &Net, seen: &Exploration) -> Vec<usize> {
    let spans = bounds::spread(net, None).spans;
    let mut open: Vec<_> = spans.iter().map(|span| span.high == i64::MAX).collect();
    let candidates: Vec<_> = (0..open.len()).filter(|&place| open[place]).collect();
    // A round may only become possible far from the start.
    let mut farthest = vec![0; net.places.len()];
    seen.store.load(seen.store.len() - 1, &mut Vec::new(), &mut farthest);
    let budget =
        (seen.store.len() as usize).saturating_mul(20).clamp(*EFFORT.start(), *EFFORT.end());
    for start in [net.start.clone(), farthest] {
        let found = IndexSet::from_iter([start]);
        Search { net, found, steps: vec![None], effort: 0, budget }.run(&mut open);
    }
    candidates.into_iter().filter(|&place| !open[place]).collect()
}

struct Search<'a> {
    net: &'a Net,
    found: IndexSet<Vec<i64>, FxBuildHasher>,
    /// The configuration before each, and the Verb between them. There is none before the start,
    /// nor before one that made a place endless, since no round is sought across such a leap.
    steps: Vec<Option<(usize, &'a Verb)>>,
    effort: usize,
    budget: usize,
}

impl<'a> Search<'a> {
    /// Clears `open` for each place that it makes endless.
    fn run(mut self, open: &mut [bool]) {
        let (net, mut pending) = (self.net, VecDeque::from([0]));
        while let Some(id) = pending.pop_front().filter(|_| open.contains(&true)) {
            for verb in &net.verbs {
                self.effort += 1 + verb.needs.len();
                if self.effort > self.budget {
                    return;
                }
                if !stays_enabled(verb, &self.found[id], &[]) {
                    continue;
                }
                let mut next = self.found[id].clone();
                for &(place, change) in &verb.changes {
                    next[place] += if next[place] == ENDLESS { 0 } else { change };
                }
                self.effort += next.len();
                if self.found.contains(&next) {
                    continue;
                }
                let grown = self.grown_by_a_round(id, verb, &next);
                grown.iter().for_each(|&place| (next[place], open[place]) = (ENDLESS, false));
                let (new, is_new) = self.found.insert_full(next);
                if is_new && grown.is_empty() {
                    self.steps.push(Some((id, verb)));
                    pending.push_back(new);
                } else if is_new {
                    // What is endless may pay for more, so this goes first.
                    self.steps.push(None);
                    pending.push_front(new);
                }
            }
        }
    }

    /// The places that gain from a repeatable round, if one ends with `last` firing in `from`.
    fn grown_by_a_round(&mut self, from: usize, last: &'a Verb, end: &[i64]) -> Vec<usize> {
        let Search { found, steps, effort, budget, .. } = self;
        let back = || std::iter::successors(Some((from, last)), |&(id, _)| steps[id]);
        for (length, (start, _)) in (1..).zip(back()) {
            let start = &found[start];
            let poorer = start.iter().zip(end).position(|(before, after)| before > after);
            *effort += 1 + poorer.unwrap_or(end.len());
            if effort > budget {
                break;
            }
            if poorer.is_some() {
                continue;
            }
            let grown: Vec<_> = (0..end.len()).filter(|&place| end[place] > start[place]).collect();
            let mut round = back().take(length).inspect(|_| *effort += 1);
            if round.all(|(id, verb)| stays_enabled(verb, &found[id], &grown)) {
                return grown;
            }
        }
        Vec::new()
    }
}

/// Whether a Verb is enabled, and would be with any more of the `growing` places.
fn stays_enabled(verb: &Verb, amounts: &[i64], growing: &[usize]) -> bool {
    let span = |place: &usize| match amounts[*place] {
        ENDLESS => Span::at_least(PLENTY),
        amount if growing.contains(place) => Span::at_least(amount),
        amount => Span::only(amount),
    };
    verb.needs.iter().all(|&(place, least)| amounts[place] >= least)
        && verb.guards.iter().all(|guard| guard.truth(&span) == Some(true))
}
