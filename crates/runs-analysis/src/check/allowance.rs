//! A limit on what all of a package's constants and data take together.
//!
//! No query can add that up, since it would have to work out every constant first. So the package
//! has one counter, and each result holds its share for as long as the database keeps it. Which
//! declarations are refused therefore depends on the order in which they are checked.
//!
//! A counter that is overdrawn stays so, which keeps each refusal true. The package's next edit
//! gives it a new one, and that has everything worked out again.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use salsa::Setter;

use super::Checker;
use crate::db::{Database, Db, Package};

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
        let give_back = |held| (held <= STEPS_IN_ALL).then(|| held - self.steps);
        if let Some(total) = &self.total {
            _ = total.fetch_update(Relaxed, Relaxed, give_back);
        }
    }
}

/// What a result cost is no part of what it means.
impl PartialEq for Share {
    fn eq(&self, _: &Share) -> bool {
        true
    }
}

impl Eq for Share {}

impl Package {
    /// To be called when its sources or data change.
    pub fn renew_allowance(self, db: &mut Database) {
        if self.is_overdrawn(db) {
            self.set_steps_held(db).to(Arc::default());
        }
    }

    pub(super) fn is_overdrawn(self, db: &dyn Db) -> bool {
        self.steps_held(db).load(Relaxed) > STEPS_IN_ALL
    }
}

impl Checker<'_> {
    /// Says whether the package could afford them.
    pub(super) fn pay(&mut self, steps: u64) -> bool {
        if steps <= FREE_STEPS {
            return true;
        }
        let share = &mut self.report.share;
        let total = share.total.get_or_insert_with(|| self.package.steps_held(self.db).clone());
        total.fetch_add(steps, Relaxed);
        share.steps += steps;
        !self.package.is_overdrawn(self.db)
    }
}

pub(super) fn overdrawn() -> String {
    format!("this package's constants and data take more than {STEPS_IN_ALL} steps in all")
}
