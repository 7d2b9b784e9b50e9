//! The driver: verifies an entry point's IR, lowers it to MIR, and emits it for a back end.

use std::sync::Arc;

use runs_ir::budget::Charges;
use runs_ir::{EntryPoint, LinkedFunction, Program};
use runs_value::{MAX_STATE_BYTES, Region, Strings};

use crate::compiled::CompiledProgram;
use crate::dump::Dumps;
use crate::error::Error;
use crate::mir::{MirFunction, MirProgram, Routine, Signature};
use crate::stack::with_large_stack;
use crate::target::Backend;
use crate::type_info::TypeInfo;
use crate::{cache, emit, lower, mir_passes};

/// `strings` are those that already have numbers.
pub(crate) fn compile(
    entry: &EntryPoint,
    backend: &dyn Backend,
    strings: Strings,
) -> Result<CompiledProgram, Error> {
    with_large_stack(|| {
        let (type_info, dumps) = (TypeInfo::default(), &mut Dumps::default());
        let mir = build_mir(entry, &type_info, dumps)?;
        emit::program(entry, &mir, &type_info, backend, strings, dumps)
    })
}

/// The only way to get MIR, so nothing is compiled that has not been verified.
pub(crate) fn build_mir<'p>(
    entry: &'p EntryPoint,
    type_info: &TypeInfo,
    dumps: &mut Dumps,
) -> Result<MirProgram<'p>, Error> {
    if Region::ALL.iter().any(|&region| entry.ty(region).layout().size > MAX_STATE_BYTES) {
        return Err(Error::TooLarge);
    }
    cache::prune();
    let (program, mut cached) = (&*entry.program, Vec::new());
    // What is in the cache was verified, against these same signatures, before it was lowered.
    runs_ir::verify_changed(entry, |id| {
        let versions = if dumps.is_enabled() { Vec::new() } else { cache::find_mir(program, id) };
        let is_changed = versions.is_empty();
        cached.push(versions);
        is_changed
    })?;
    let functions = program.functions.iter().zip(Charges::of(program)).zip(cached);
    let functions = functions.map(|((linked, charges), versions)| {
        let known = versions.into_iter().find(|mir| mir.charges == charges);
        known.unwrap_or_else(|| lower_function(program, linked, charges, type_info, dumps))
    });
    Ok(MirProgram { ir: program, functions: functions.collect() })
}

fn lower_function(
    program: &Program,
    LinkedFunction { code, callees, .. }: &LinkedFunction,
    charges: Charges,
    type_info: &TypeInfo,
    dumps: &mut Dumps,
) -> Arc<MirFunction> {
    let callees: Vec<_> = callees.iter().map(|&id| Signature::of(&program[id].code)).collect();
    let mut routines = lower::lower(code, &callees, &charges, type_info);
    for (position, routine) in routines.iter_mut().enumerate() {
        let name = routine.name(code, position);
        let mut dump = |pass, routine: &Routine| dumps.record(&name, pass, &routine.display(code));
        dump("lower", routine);
        mir_passes::run(routine, dump);
    }
    let mir = Arc::new(MirFunction { code: code.clone(), callees, charges, routines });
    cache::insert_mir(&mir);
    mir
}
