//! Counts the configurations of one of the benchmark's nets, as a programmer would for that net
//! alone.

use std::collections::{HashSet, VecDeque};

fn main() {
    let count = match std::env::args().nth(1).as_deref() {
        Some("counters") => search::<3>(|all, at| (all[at] < 99).then_some(all[at] + 1)),
        Some("switches") => search::<20>(|all, at| Some(1 - all[at])),
        // A philosopher holds no fork, the left one, or both.
        _ => search::<16>(|all, at| match all[at] {
            0 => (all[(at + 15) % 16] != 2).then_some(1),
            1 => (all[(at + 1) % 16] == 0).then_some(2),
            _ => Some(0),
        }),
    };
    println!(r#"{{"configurations": {count}, "complete": true}}"#);
}

/// `step` gives the next value of one part, if that part can move.
fn search<const PARTS: usize>(step: impl Fn(&[u8; PARTS], usize) -> Option<u8>) -> usize {
    let mut seen = HashSet::from([[0; PARTS]]);
    let mut pending = VecDeque::from([[0; PARTS]]);
    while let Some(current) = pending.pop_front() {
        for at in 0..PARTS {
            let Some(value) = step(&current, at) else { continue };
            let mut next = current;
            next[at] = value;
            if seen.insert(next) {
                pending.push_back(next);
            }
        }
    }
    seen.len()
}
