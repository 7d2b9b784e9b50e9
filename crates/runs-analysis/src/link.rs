//! Gathering a function and everything that it calls into a program.

use std::sync::Arc;

use runs_ir::{Function, FunctionId, Instance, Linked, Program, Source};
use rustc_hash::FxHashMap;

use crate::check::instance;
use crate::db::{Db, Package};
use crate::diagnostic::{Problem, Severity};
use crate::items::{Item, find};

/// Links a function whose reach is known to be free of errors, and so of recursion. It can still
/// fail, where a list is too large at the capacity that a caller gives it.
///
/// `source_of` places each declaration, and the root as `None`. Positions change with every
/// keystroke, so a query must not ask for them.
pub(crate) fn link<'db>(
    db: &'db dyn Db,
    package: Package,
    root: Arc<Function>,
    source_of: impl Fn(Option<Item<'db>>) -> Source,
) -> Result<Program, (Item<'db>, &'db Problem)> {
    let mut functions = Vec::new();
    let mut linked: FxHashMap<Instance, FunctionId> = FxHashMap::default();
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
        let body = instance(db, item, &callee.capacities);
        if let Some(error) =
            body.report.problems.iter().find(|p| p.code.severity() == Severity::Error)
        {
            return Err((item, error));
        }
        let code = body.function.clone();
        pending.push((key, caller));
        pending.push((
            Some(callee),
            Linked { code, callees: Vec::new(), source: source_of(Some(item)) },
        ));
    }
    Ok(Program { functions })
}
