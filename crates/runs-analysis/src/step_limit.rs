//! The limit on what the constants, defaults, bounds and data of one file take together.
//!
//! Each header records its own cost. This adds those up in a fixed order and stops at the limit, so
//! the same source is always refused at the same declaration, and the rest is never evaluated.
//! Whatever goes through a file's declarations asks here first. Inference itself never does.
//!
//! The limit is for a file, since one for a package would make every keystroke look at every file.

use rustc_hash::FxHashSet;

use crate::db::{Db, File};
use crate::diagnostic::{Code, Problem};
use crate::infer::{MAX_EVALUATION_STEPS, infer_header};
use crate::items::{Item, NAME_SITE, file_items};
use crate::name_references::header_references;

/// The declaration at which a file passes the limit, if it does.
#[salsa::tracked(returns(copy))]
pub(crate) fn item_past_step_limit(db: &dyn Db, file: File) -> Option<Item<'_>> {
    // A depth-first postorder, so that no header has many others evaluated before they are counted.
    let mut pending: Vec<_> = file_items(db, file).iter().rev().map(|&it| (it, false)).collect();
    let (mut seen, mut steps) = (FxHashSet::default(), 0);
    while let Some((item, is_ready)) = pending.pop() {
        if is_ready {
            steps += infer_header(db, item).report.evaluation_steps;
            if steps > MAX_EVALUATION_STEPS {
                return Some(item);
            }
        } else if seen.insert(item) {
            pending.push((item, true));
            let references = header_references(item.header(db)).into_iter().rev();
            let named = references.filter_map(|(_, it)| it.resolve(db, file.package(db)));
            pending.extend(named.filter(|it| it.file(db) == file).map(|it| (it, false)));
        }
    }
    None
}

/// Whether a declaration is in a file that passes the limit.
pub(crate) fn is_past_step_limit<'db>(db: &'db dyn Db, item: Item<'db>) -> bool {
    item_past_step_limit(db, item.file(db)).is_some()
}

/// The error for the declaration at which a file passes the limit.
pub(crate) fn step_limit_problem() -> Problem {
    let message = format!(
        "this file's constants and data take more than {MAX_EVALUATION_STEPS} steps in all"
    );
    Problem::new(Code::LimitExceeded, NAME_SITE, message)
        .label("the limit is passed here")
        .note("nothing else in the file is checked until they take fewer")
}
