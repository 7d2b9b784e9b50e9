//! What can happen in a Score, found by visiting its configurations.
//!
//! If there are too many to visit, what was seen is still true, and the rest must be proved another
//! way. [`growth`] proves that a Mark has no bound, and [`bounds`] that something never happens.

mod bounds;
mod explore;
mod growth;
mod reasons;
mod report;
mod store;

use self::explore::Exploration;
use crate::net::{GuardFault, Net};

/// It prints as a report for people.
pub struct Analysis<'a> {
    net: &'a Net,
    seen: Exploration,
    /// The places that are proved to have no bound.
    unbounded: Vec<usize>,
    /// The States that are proved never to hold a token.
    unreachable: Vec<usize>,
    /// The Verbs that are proved never to be enabled, and why.
    dead: Vec<(usize, String)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub configurations: u32,
    /// Whether this is the second search, which leaves out the Marks that have no bound.
    pub is_proving: bool,
}

impl Net {
    /// Visits up to `limit` configurations, nearest first, and tells `progress` now and then.
    pub fn analyze(
        &self,
        limit: u32,
        mut progress: impl FnMut(Progress),
    ) -> Result<Analysis<'_>, GuardFault> {
        let seen = explore::run(self, limit, &mut |configurations| {
            progress(Progress { configurations, is_proving: false });
        })?;
        let (unbounded, bounds) = if seen.is_complete {
            (Vec::new(), seen.bounds.clone())
        } else {
            let unbounded = growth::unbounded(self, &seen);
            let bounds = bounds::prove(self, &unbounded, limit, &mut |configurations| {
                progress(Progress { configurations, is_proving: true });
            });
            (unbounded, bounds)
        };
        let unreachable = self.states().filter(|&state| bounds.spans[state].high == 0).collect();
        let dead = reasons::of_dead_verbs(self, &bounds, seen.is_complete.then_some(&seen.store));
        Ok(Analysis { net: self, seen, unbounded, unreachable, dead })
    }
}
