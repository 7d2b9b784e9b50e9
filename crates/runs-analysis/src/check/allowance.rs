//! A limit on what all of a package's constants and data take together.
//!
//! No query can add that up, since it would have to work out every constant first. So the package
//! has one counter, and each result holds its share for as long as the database keeps it. Which
//! declarations are refused therefore depends on the order in which they are checked.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Checker;

const STEPS_IN_ALL: u64 = 1 << 28;
/// So few steps cost no more than the text that asks for them, and are never counted.
pub(super) const FREE_STEPS: u64 = 256;

/// Steps that count against a package until this is dropped.
#[derive(Debug, Default)]
pub(crate) struct Share {
    steps: u64,
    total: Option<Arc<AtomicU64>>,
}

impl Drop for Share {
    fn drop(&mut self) {
        self.total.iter().for_each(|total| _ = total.fetch_sub(self.steps, Ordering::Relaxed));
    }
}

/// What a result cost is no part of what it means.
impl PartialEq for Share {
    fn eq(&self, _: &Share) -> bool {
        true
    }
}

impl Eq for Share {}

impl Checker<'_> {
    /// If so, that can change with no input that this query has read, so it will be run again.
    pub(super) fn is_overdrawn(&self) -> bool {
        let is_overdrawn = self.package.steps_held(self.db).load(Ordering::Relaxed) > STEPS_IN_ALL;
        if is_overdrawn {
            self.db.report_untracked_read();
        }
        is_overdrawn
    }

    /// Says whether the package could afford them.
    pub(super) fn pay(&mut self, steps: u64) -> bool {
        if steps <= FREE_STEPS {
            return true;
        }
        let share = &mut self.report.share;
        let total = share.total.get_or_insert_with(|| self.package.steps_held(self.db).clone());
        total.fetch_add(steps, Ordering::Relaxed);
        share.steps += steps;
        !self.is_overdrawn()
    }
}

pub(super) fn overdrawn() -> String {
    format!("this package's constants and data take more than {STEPS_IN_ALL} steps in all")
}
