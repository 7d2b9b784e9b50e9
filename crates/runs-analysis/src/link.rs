//! Gathering a function and everything that it calls into a program.

use std::sync::Arc;

use runs_ir::{Function, FunctionId, Instance, Linked, Program, Source};
use rustc_hash::FxHashMap;

use crate::check::{MOST_SIZES, carry_added_fields, instance, too_many_sizes};
use crate::db::{Db, Package};
use crate::diagnostic::{Problem, Severity};
use crate::items::{Item, NAME_SITE, find};
use crate::outline::extending_files;

/// Links a function whose reach is known to be free of errors, and so of recursion. It can still
/// fail, where callers give a list a capacity that is too large, or too many different ones, or where a
/// field that an `extend` added would be lost. The problem is of a declaration, or else of the root.
///
/// `source_of` places each declaration, and the root as `None`. Positions change with every
/// keystroke, so a query must not ask for them.
pub(crate) fn link<'db>(
    db: &'db dyn Db,
    package: Package,
    root: Arc<Function>,
    source_of: impl Fn(Option<Item<'db>>) -> Source,
) -> Result<Program, (Option<Item<'db>>, Box<Problem>)> {
    let mut functions = Vec::new();
    let mut linked: FxHashMap<Instance, FunctionId> = FxHashMap::default();
    let mut sizes: FxHashMap<Item<'db>, usize> = FxHashMap::default();
    let mut pending =
        vec![(None, Linked { code: root, callees: Vec::new(), source: source_of(None) })];
    while let Some((key, mut caller)) = pending.pop() {
        let unlinked = &caller.code.callees[caller.callees.len()..];
        caller.callees.extend(unlinked.iter().map_while(|callee| linked.get(callee)));
        let Some(callee) = caller.code.callees.get(caller.callees.len()).cloned() else {
            linked.extend(key.map(|key| (key, FunctionId(functions.len() as u32))));
            functions.push(caller);
            continue;
        };
        let item = find(db, package, &callee.name).expect("a checked call has a target");
        if *sizes.entry(item).and_modify(|count| *count += 1).or_insert(1) > MOST_SIZES {
            return Err((
                Some(item),
                too_many_sizes(NAME_SITE, &format!("`{}`", callee.name)).into(),
            ));
        }
        let body = instance(db, item, &callee.capacities);
        if let Some(error) =
            body.report.problems.iter().find(|p| p.code.severity() == Severity::Error)
        {
            return Err((Some(item), error.clone().into()));
        }
        let code = body.function.clone();
        pending.push((key, caller));
        pending.push((
            Some(callee),
            Linked { code, callees: Vec::new(), source: source_of(Some(item)) },
        ));
    }
    let program = Program { functions };
    if extending_files(db, package.variant(db)).is_empty() {
        return Ok(program);
    }
    carry_added_fields(program).map_err(|problem| (None, problem))
}
