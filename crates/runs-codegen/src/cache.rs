//! A weak cache of lowered and compiled functions, so that after an edit only what changed is
//! verified and compiled again.
//!
//! It keeps nothing alive: an entry lasts as long as some loaded program uses it. It never affects
//! what a program does.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use runs_ir::{FunctionId, LinkedFunction, Program};
use runs_value::DeclName;
use rustc_hash::FxHashMap;

use crate::compiled::{CompiledFunction, SpecializationKey};
use crate::mir::MirFunction;

/// For each declaration, its versions from the oldest to the newest.
type Cache = FxHashMap<DeclName, Vec<Version>>;

struct Version {
    mir: Weak<MirFunction>,
    compiled: Vec<(SpecializationKey, Weak<CompiledFunction>)>,
}

/// Forgets the functions that no program uses any more.
pub(crate) fn prune() {
    lock().retain(|_, versions| {
        versions.retain(|version| version.mir.strong_count() > 0);
        !versions.is_empty()
    });
}

/// The MIR that was lowered from the same IR, with callees of the same signatures, newest first.
/// These differ only in their charges.
pub(crate) fn find_mir(program: &Program, id: FunctionId) -> Vec<Arc<MirFunction>> {
    let LinkedFunction { code, callees, .. } = &program[id];
    let is_same = |mir: &Arc<MirFunction>| {
        let mut callees = mir.callees.iter().zip(callees);
        mir.code == *code && callees.all(|(signature, &id)| signature.matches(&program[id].code))
    };
    let cache = lock();
    let versions = cache.get(&code.name).into_iter().flatten().rev();
    versions.filter_map(|version| version.mir.upgrade()).filter(is_same).collect()
}

pub(crate) fn insert_mir(mir: &Arc<MirFunction>) {
    let version = Version { mir: Arc::downgrade(mir), compiled: Vec::new() };
    lock().entry(mir.code.name.clone()).or_default().push(version);
}

/// What has been compiled for that key, newest first. Each has assumptions of its own.
pub(crate) fn find_compiled(
    mir: &Arc<MirFunction>,
    key: &SpecializationKey,
) -> Vec<Arc<CompiledFunction>> {
    let mut cache = lock();
    let all = version_of(&mut cache, mir).compiled.iter().rev();
    all.filter(|(known, _)| known == key).filter_map(|(_, function)| function.upgrade()).collect()
}

pub(crate) fn insert_compiled(
    mir: &Arc<MirFunction>,
    key: SpecializationKey,
    function: &Arc<CompiledFunction>,
) {
    let mut cache = lock();
    let compiled = &mut version_of(&mut cache, mir).compiled;
    compiled.retain(|(_, known)| known.strong_count() > 0);
    compiled.push((key, Arc::downgrade(function)));
}

fn version_of<'c>(cache: &'c mut Cache, mir: &Arc<MirFunction>) -> &'c mut Version {
    let mut versions = cache.get_mut(&mir.code.name).into_iter().flatten();
    let found = versions.find(|version| version.mir.as_ptr() == Arc::as_ptr(mir));
    found.expect("MIR stays in the cache while it is alive")
}

fn lock() -> MutexGuard<'static, Cache> {
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}
