//! Linking: a depth-first walk of the call graph that gathers a function and every instance that it
//! calls into a program, callees first.

use std::sync::Arc;

use runs_ir::{Function, FunctionId, Instance, LinkedFunction, Program, SourceMap};
use rustc_hash::FxHashMap;

use crate::added_fields::propagate_added_fields;
use crate::db::{Db, Package};
use crate::diagnostic::{Code, Problem, listing};
use crate::infer::{MAX_INSTANCES, too_many_instances};
use crate::items::{Item, NAME_SITE};
use crate::lower::{lower_instance, monomorphize};
use crate::outline::extending_files;
use crate::passes::body_problems;
use crate::resolve::find;

/// Links a function whose reach is known to be free of errors, and so of recursion. It can still
/// fail, where callers give a list a capacity that is too large, or too many different ones, or
/// where a field that an `extend` added would be lost. The problem is of a declaration, or else of
/// the root.
///
/// `source_of` places each declaration, and the root as `None`. Positions change with every
/// keystroke, so a query must not ask for them.
pub(crate) fn link<'db>(
    db: &'db dyn Db,
    package: Package,
    root: Arc<Function>,
    source_of: impl Fn(Option<Item<'db>>) -> SourceMap,
) -> Result<Program, (Option<Item<'db>>, Box<Problem>)> {
    let mut functions = Vec::new();
    let mut linked: FxHashMap<Instance, FunctionId> = FxHashMap::default();
    let mut instances: FxHashMap<Item<'db>, usize> = FxHashMap::default();
    let mut pending =
        vec![(None, LinkedFunction { code: root, callees: Vec::new(), source: source_of(None) })];
    while let Some((key, mut caller)) = pending.pop() {
        let unlinked = &caller.code.callees[caller.callees.len()..];
        caller.callees.extend(unlinked.iter().map_while(|callee| linked.get(callee)));
        let Some(callee) = caller.code.callees.get(caller.callees.len()).cloned() else {
            linked.extend(key.map(|key| (key, FunctionId(functions.len() as u32))));
            functions.push(caller);
            continue;
        };
        let item = find(db, package, &callee.name).expect("a checked call has a target");
        if *instances.entry(item).and_modify(|count| *count += 1).or_insert(1) > MAX_INSTANCES {
            return Err((
                Some(item),
                too_many_instances(NAME_SITE, &format!("`{}`", callee.name)).into(),
            ));
        }
        if let Some(error) = body_problems(db, item, &callee.capacities).find(|it| it.is_error()) {
            return Err((Some(item), error.clone().into()));
        }
        let code = match callee.type_arguments[..] {
            [] => lower_instance(db, item, &callee.capacities).clone(),
            _ => instance_of_generic(db, item, &callee).map_err(|it| (Some(item), it))?,
        };
        pending.push((key, caller));
        pending.push((
            Some(callee),
            LinkedFunction { code, callees: Vec::new(), source: source_of(Some(item)) },
        ));
    }
    let program = Program { functions };
    if extending_files(db, package.variant(db)).is_empty() {
        return Ok(program);
    }
    propagate_added_fields(program).map_err(|problem| (None, problem))
}

fn instance_of_generic<'db>(
    db: &'db dyn Db,
    item: Item<'db>,
    Instance { capacities, type_arguments, .. }: &Instance,
) -> Result<Arc<Function>, Box<Problem>> {
    monomorphize(db, item, capacities.clone(), type_arguments.clone()).clone().map_err(|excess| {
        let message = format!(
            "a value in it comes to this when it is called with {}",
            listing(type_arguments)
        );
        Problem::new(Code::LimitExceeded, NAME_SITE, excess).note(message).into()
    })
}
