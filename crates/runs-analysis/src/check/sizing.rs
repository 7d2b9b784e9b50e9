//! Learning the sizes of a callee's lists, by checking it again at the capacities of its arguments.
//!
//! That callee may do the same with its own, so a few lines could ask for exponentially many checks.

use runs_ir::{Instance, Site, Type};
use rustc_hash::FxHashSet;

use super::call::Callee;
use super::{Checker, instance};
use crate::db::Db;
use crate::diagnostic::{Code, Problem};
use crate::items::Item;

/// How many sizes of its lists one Processor is checked or compiled for.
pub(crate) const MOST_SIZES: usize = 1024;

/// The checks that a body has asked for.
#[derive(Default)]
pub(super) struct Sizing {
    asked: FxHashSet<Instance>,
    /// How many chains of such checks start here. It is `usize::MAX` once one has been refused.
    pub(super) chains: usize,
}

impl<'db> Checker<'db> {
    /// The types of the outputs, unless it would take too long to learn them.
    pub(super) fn sized_outputs(
        &mut self,
        callee: &Callee<'db>,
        wanted: &Instance,
        site: Site,
    ) -> Option<Vec<Type>> {
        let (plain_types, plain_chains) = outputs(self.db, callee.item, Vec::new());
        if wanted.capacities.iter().all(Option::is_none) {
            return Some(plain_types.clone());
        }
        if ![*plain_chains, self.sizing.chains].contains(&usize::MAX) {
            let (types, chains) = outputs(self.db, callee.item, wanted.capacities.clone());
            if *chains <= MOST_SIZES {
                let is_new = self.sizing.asked.insert(wanted.clone());
                self.sizing.chains += if is_new { (*chains).max(1) } else { 0 };
                return Some(types.clone());
            }
            self.report(too_many_sizes(site, &format!("what `{}` calls", callee.name)));
        }
        (self.sizing.chains, self.report.incomplete) = (usize::MAX, true);
        None
    }
}

pub(crate) fn too_many_sizes(site: Site, subject: &str) -> Problem {
    let message = format!("{subject} is given lists of more than {MOST_SIZES} different sizes");
    Problem::new(Code::LimitExceeded, site, message)
        .help("write `T[max: N]` in place of some `T[]`")
}

/// A query of its own, so that a caller is rechecked only if an edit changes these.
#[salsa::tracked]
fn outputs<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: Vec<Option<u32>>,
) -> (Vec<Type>, usize) {
    let body = instance(db, item, &capacities);
    let types = body.function.outputs.iter().map(|&output| body.function.local(output).ty.clone());
    (types.collect(), body.chains)
}
