//! Reachability analysis of a Score, which is a Petri net with guards.
//!
//! [`explore`] visits its configurations (markings). If there are too many, what was seen is still
//! true, and the rest must be proved another way: [`coverability`] proves that a Mark is unbounded,
//! and [`bounds`] that something never happens.

mod bounds;
mod coverability;
mod dead_verbs;
mod explore;
mod report;
mod store;

use self::explore::Exploration;
use crate::net::{GuardFault, Net};

/// It prints as a report for people.
pub struct Analysis<'a> {
    net: &'a Net,
    explored: Exploration,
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
        let explored = explore::run(self, limit, &mut |configurations| {
            progress(Progress { configurations, is_proving: false });
        })?;
        let (unbounded, bounds) = if explored.is_complete {
            (Vec::new(), explored.bounds.clone())
        } else {
            let unbounded = coverability::unbounded(self, &explored);
            let bounds = bounds::prove(self, &unbounded, limit, &mut |configurations| {
                progress(Progress { configurations, is_proving: true });
            });
            (unbounded, bounds)
        };
        let unreachable =
            self.states().filter(|&state| bounds.intervals[state].high == 0).collect();
        let dead =
            dead_verbs::explain(self, &bounds, explored.is_complete.then_some(&explored.store));
        Ok(Analysis { net: self, explored, unbounded, unreachable, dead })
    }
}
