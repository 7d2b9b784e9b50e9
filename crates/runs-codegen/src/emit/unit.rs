//! A compilation unit: the native functions of one program, made on demand as calls reach them.
//!
//! Each is taken from the cache if its assumptions still hold. Otherwise it is emitted, optimized
//! by `clif_passes`, and assembled by the back end.

use std::sync::Arc;

use cranelift_codegen::ir::Function;
use runs_ir::FunctionId;
use runs_value::{MAX_STATE_BYTES, Strings, Type, Value};
use rustc_hash::FxHashMap;

use super::emitter::{Emitter, RetryFacts};
use crate::analysis::inline_cost::InlineCosts;
use crate::compiled::{
    Assumption, CompiledFunction, ProgramFunction, ReturnMode, Specialization, SpecializationKey,
};
use crate::dump::Dumps;
use crate::error::Error;
use crate::mir::{MirProgram, RoutineId};
use crate::stack::with_large_stack;
use crate::target::{Backend, Target};
use crate::type_info::TypeInfo;
use crate::{cache, clif_passes};

pub(super) struct CompilationUnit<'p> {
    pub mir: &'p MirProgram<'p>,
    pub type_info: &'p TypeInfo,
    pub costs: InlineCosts,
    pub functions: Vec<ProgramFunction>,
    pub strings: Strings,
    pub reused: usize,
    /// After the first error, emission runs to its end but compiles nothing.
    pub error: Option<Error>,
    pub target: Target,
    backend: &'p dyn Backend,
    dumps: &'p mut Dumps,
    /// For each routine, the positions of the functions that have been made of it.
    specializations: FxHashMap<RoutineId, Vec<(Specialization, usize)>>,
    copy_functions: FxHashMap<[Type; 3], usize>,
    /// By type, by the address of the value's parts, which the routines keep alive, and by its
    /// member if it is of a tagged union.
    constants: FxHashMap<(Type, Option<usize>, u32), Arc<[u8]>>,
}

/// The functions of this program that satisfy a compiled function's assumptions. See
/// [`ProgramFunction`].
#[derive(Default)]
pub(super) struct Dependencies {
    pub activations: Vec<FunctionId>,
    pub callees: Vec<usize>,
}

impl<'p> CompilationUnit<'p> {
    pub(super) fn new(
        mir: &'p MirProgram<'p>,
        type_info: &'p TypeInfo,
        backend: &'p dyn Backend,
        strings: Strings,
        dumps: &'p mut Dumps,
    ) -> CompilationUnit<'p> {
        CompilationUnit {
            mir,
            type_info,
            costs: InlineCosts::of(mir),
            functions: Vec::new(),
            strings,
            reused: 0,
            error: None,
            target: backend.target(),
            backend,
            dumps,
            specializations: FxHashMap::default(),
            copy_functions: FxHashMap::default(),
            constants: FxHashMap::default(),
        }
    }

    /// The position of the function for a specialization of a routine, which is made if it is new.
    pub(super) fn function(
        &mut self,
        routine: RoutineId,
        specialization: &Specialization,
    ) -> usize {
        if let Some(known) = self.find(routine, specialization) {
            return known;
        }
        let key = SpecializationKey {
            routine: routine.position,
            target: self.target,
            specialization: specialization.clone(),
        };
        let (dependencies, compiled) =
            self.reuse(routine, &key).unwrap_or_else(|| self.compile(routine, key));
        let position = self.add_function(compiled, dependencies);
        self.specializations.entry(routine).or_default().push((specialization.clone(), position));
        position
    }

    pub(super) fn find(
        &self,
        routine: RoutineId,
        specialization: &Specialization,
    ) -> Option<usize> {
        let specializations = self.specializations.get(&routine)?;
        specializations
            .iter()
            .find(|(known, _)| known == specialization)
            .map(|&(_, position)| position)
    }

    pub(super) fn specialization_count(&self, routine: RoutineId) -> usize {
        self.specializations.get(&routine).map_or(0, Vec::len)
    }

    /// The position of the function that copies a large record: see [`Assumption::CopyFunction`].
    pub(super) fn copy_function(&mut self, types: &[Type; 3]) -> usize {
        self.copy_functions.get(types).copied().unwrap_or_else(|| {
            let (dependencies, compiled) =
                self.define("<copy>", |emitter| emitter.copy_function(types));
            let position = self.add_function(compiled, dependencies);
            *self.copy_functions.entry(types.clone()).or_insert(position)
        })
    }

    pub(super) fn constant(&mut self, ty: &Type, value: &Value) -> Arc<[u8]> {
        let parts = (*value != Value::None).then(|| value.parts().as_ptr().addr());
        let key =
            (ty.clone(), parts, if let Value::Tagged(member, _) = value { *member } else { 0 });
        self.constants.get(&key).cloned().unwrap_or_else(|| {
            let mut bytes = Vec::new();
            if self.check_size(ty.layout().size) {
                bytes.resize(ty.layout().size as usize, 0);
                value.store(ty, &mut bytes, &mut self.strings);
            }
            self.constants.entry(key).or_insert(bytes.into()).clone()
        })
    }

    /// A cached function whose assumptions hold in this program.
    fn reuse(
        &mut self,
        routine: RoutineId,
        key: &SpecializationKey,
    ) -> Option<(Dependencies, Arc<CompiledFunction>)> {
        if self.dumps.is_enabled() {
            return None;
        }
        let mut cached = cache::find_compiled(self.mir.function(routine.function), key).into_iter();
        let found = cached.find_map(|compiled| {
            Some((
                with_large_stack(|| self.check_assumptions(&compiled, routine.function))?,
                compiled,
            ))
        })?;
        self.reused += 1;
        Some(found)
    }

    fn compile(
        &mut self,
        routine: RoutineId,
        key: SpecializationKey,
    ) -> (Dependencies, Arc<CompiledFunction>) {
        let mir = self.mir.function(routine.function);
        let name = self.mir.routine(routine).name(&mir.code, routine.position);
        let (dependencies, compiled) = self.define(&name, |emitter| match &key.specialization {
            Specialization::Root(regions) => emitter.root_function(routine, regions),
            Specialization::Call { inputs, is_hot } => emitter.function(routine, inputs, *is_hot),
            Specialization::Parallel(inputs) => emitter.parallel_function(routine, inputs),
        });
        if self.error.is_none() {
            cache::insert_compiled(mir, key, &compiled);
        }
        (dependencies, compiled)
    }

    /// `None` unless the assumptions of a function that was made for another program hold in this
    /// one.
    fn check_assumptions(
        &mut self,
        compiled: &CompiledFunction,
        function: FunctionId,
    ) -> Option<Dependencies> {
        let mut dependencies = Dependencies { activations: vec![function], callees: Vec::new() };
        for assumption in &compiled.assumptions {
            match assumption {
                Assumption::Inlined { caller, callee, code } => {
                    let id = self.mir.resolve(dependencies.activations[*caller], *callee);
                    Arc::ptr_eq(self.mir.function(id.function), code).then_some(())?;
                    dependencies.activations.push(id.function);
                }
                Assumption::Called { caller, callee, specialization, outputs } => {
                    let id = self.mir.resolve(dependencies.activations[*caller], *callee);
                    // The callee's signature is unchanged, so the same specialization applies.
                    let position = self.function(id, specialization);
                    (self.functions[position].compiled.outputs == *outputs).then_some(())?;
                    dependencies.callees.push(position);
                }
                Assumption::CopyFunction(types) => {
                    dependencies.callees.push(self.copy_function(types))
                }
                Assumption::String(text, number) => {
                    (self.strings.intern(text) == *number).then_some(())?;
                }
            }
        }
        Some(dependencies)
    }

    /// Re-emits a function until its retry facts reach a fixpoint, and then optimizes and assembles
    /// it.
    fn define(
        &mut self,
        name: &str,
        write: impl Fn(&mut Emitter<'_, 'p>) -> Vec<ReturnMode>,
    ) -> (Dependencies, Arc<CompiledFunction>) {
        let mut retry_facts = RetryFacts::default();
        loop {
            let (mut function, revision) = (Function::new(), retry_facts.revision);
            let mut emitter = Emitter::new(self, &mut function, &mut retry_facts);
            let outputs = with_large_stack(|| write(&mut emitter));
            let (dependencies, mut compiled) = emitter.finish();
            if retry_facts.revision > revision {
                retry_facts.is_retry = true;
                continue;
            }
            compiled.outputs = outputs;
            if self.check_size(compiled.frame_bytes) {
                self.dumps.record(name, "emit", &function);
                let dump = |pass, function: &Function| self.dumps.record(name, pass, function);
                compiled.passes = clif_passes::run(&mut function, self.target.has_vectors, dump);
                match self.backend.assemble(function) {
                    Ok(code) => compiled.code = code,
                    Err(error) => self.error = Some(error),
                }
            }
            return (dependencies, Arc::new(compiled));
        }
    }

    fn add_function(
        &mut self,
        compiled: Arc<CompiledFunction>,
        Dependencies { activations, callees }: Dependencies,
    ) -> usize {
        let called = || callees.iter().map(|&callee| &self.functions[callee]);
        let scratch_bytes = called().map(|callee| callee.scratch_bytes).max().unwrap_or(0);
        let stack_bytes = called().map(|callee| callee.stack_bytes).max().unwrap_or(0);
        let scratch_bytes = scratch_bytes.saturating_add(compiled.frame_bytes);
        let stack_bytes = stack_bytes + compiled.code.stack_bytes;
        self.check_size(scratch_bytes);
        self.functions.push(ProgramFunction {
            compiled,
            activations,
            callees,
            scratch_bytes,
            stack_bytes,
        });
        self.functions.len() - 1
    }

    /// Records an error if that is too much memory. Returns whether compilation goes on.
    fn check_size(&mut self, bytes: u64) -> bool {
        if bytes > MAX_STATE_BYTES {
            self.error.get_or_insert(Error::TooLarge);
        }
        self.error.is_none()
    }
}
