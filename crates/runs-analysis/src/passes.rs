//! The checks that run over a body after inference. Each reads the HIR and the tables, and only
//! reports: none changes a type or the code.

mod exhaustiveness;
mod lost_writes;
mod write_back_aliasing;

use crate::db::{Db, Package};
use crate::diagnostic::Problem;
use crate::infer::{infer_body, infer_instance};
use crate::items::Item;
use crate::tables::Inference;

/// Everything that is wrong with a body, with a capacity for each `T[]` as for [`infer_instance`].
pub(crate) fn body_problems<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    capacities: &[Option<u32>],
) -> impl Iterator<Item = &'db Problem> + use<'db> {
    #[salsa::tracked]
    fn check_body<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Problem> {
        run_passes(db, item.package(db), Some(item), infer_body(db, item))
    }
    #[salsa::tracked]
    fn check_instance<'db>(
        db: &'db dyn Db,
        item: Item<'db>,
        capacities: Vec<Option<u32>>,
    ) -> Vec<Problem> {
        run_passes(db, item.package(db), Some(item), infer_instance(db, item, &capacities))
    }
    let found = match capacities.iter().all(Option::is_none) {
        true => check_body(db, item),
        false => check_instance(db, item, capacities.to_vec()),
    };
    infer_instance(db, item, capacities).report.problems.iter().chain(found)
}

/// `item` is `None` for code that the toolchain makes up.
pub(crate) fn run_passes<'db>(
    db: &'db dyn Db,
    package: Package,
    item: Option<Item<'db>>,
    inference: &Inference,
) -> Vec<Problem> {
    let mut problems = write_back_aliasing::check(db, package, item, &inference.tables);
    // Code with a hole in it may have meant to read more than it does.
    let is_whole = !inference.report.incomplete && problems.is_empty();
    let network = item.filter(|item| !item.kind(db).has_statements());
    if let Some(network) = network.filter(|item| !item.has_syntax_error(db)) {
        problems.extend(exhaustiveness::check(&network.body(db).phases, inference));
    }
    if let Some(item) = item.filter(|_| is_whole) {
        problems.extend(lost_writes::check(&item.body(db).statements, &inference.tables));
    }
    problems.extend(inference.unused.iter().filter(|_| is_whole).cloned());
    problems
}
