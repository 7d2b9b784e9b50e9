//! The native functions of one program. Each is taken from an earlier program if it can be.

use std::sync::Arc;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_module::{FuncId, ModuleReloc};
use runs_ir::{FunctionId, MAX_STATE_BYTES, Strings, Type, Value};
use rustc_hash::FxHashMap;

use super::function::{Emitter, Lessons};
use super::native::{Assumption, MachineCode, Manner, Native, Placed, Returned, Usage};
use crate::inline::Sizes;
use crate::lowered::{RoutineId, Routines};
use crate::polish::polish;
use crate::shapes::Shapes;
use crate::target::Target;
use crate::{Error, with_room};

pub(super) struct Unit<'p> {
    pub routines: &'p Routines<'p>,
    pub shapes: &'p Shapes,
    pub sizes: Sizes,
    pub isa: OwnedTargetIsa,
    pub functions: Vec<Placed>,
    pub strings: Strings,
    pub reused: usize,
    /// After the first error, emission runs to its end but compiles nothing.
    pub error: Option<Error>,
    pub target: Target,
    /// For each routine, the positions of the functions that have been made of it.
    variants: FxHashMap<RoutineId, Vec<(Usage, usize)>>,
    copiers: FxHashMap<[Type; 3], usize>,
    /// By type, and by the address of the value's parts, which the routines keep alive.
    constants: FxHashMap<(Type, Option<usize>), Arc<[u8]>>,
}

/// What a function's assumptions come to in this program. See [`Placed`].
#[derive(Default)]
pub(super) struct Links {
    pub activations: Vec<FunctionId>,
    pub callees: Vec<usize>,
}

impl<'p> Unit<'p> {
    pub(super) fn new(
        routines: &'p Routines<'p>,
        shapes: &'p Shapes,
        target: Target,
        strings: Strings,
    ) -> Result<Unit<'p>, Error> {
        Ok(Unit {
            routines,
            shapes,
            sizes: Sizes::of(routines),
            isa: target.isa()?,
            functions: Vec::new(),
            strings,
            reused: 0,
            error: None,
            target,
            variants: FxHashMap::default(),
            copiers: FxHashMap::default(),
            constants: FxHashMap::default(),
        })
    }

    /// The position of the function for a routine that is used so.
    pub(super) fn function(&mut self, routine: RoutineId, usage: &Usage) -> usize {
        if let Some(known) = self.known(routine, usage) {
            return known;
        }
        let lowered = self.routines.lowered(routine.function);
        let manner = Manner { target: self.target, usage: usage.clone() };
        let mut earlier = lowered.natives(routine.position, &manner).into_iter();
        let earlier = earlier.find_map(|native| {
            Some((with_room(|| self.confirm(&native, routine.function))?, native))
        });
        self.reused += usize::from(earlier.is_some());
        let (links, native) = earlier.unwrap_or_else(|| {
            let (links, native) = self.define(|emitter| match usage {
                Usage::Root(regions) => emitter.root(routine, regions),
                Usage::Call { inputs, is_hot } => emitter.function(routine, inputs, *is_hot),
                Usage::Divisible(inputs) => emitter.divisible_function(routine, inputs),
            });
            if self.error.is_none() {
                lowered.remember(routine.position, manner, &native);
            }
            (links, native)
        });
        let position = self.place(native, links);
        self.variants.entry(routine).or_default().push((usage.clone(), position));
        position
    }

    pub(super) fn known(&self, routine: RoutineId, usage: &Usage) -> Option<usize> {
        let variants = self.variants.get(&routine)?;
        variants.iter().find(|(known, _)| known == usage).map(|&(_, position)| position)
    }

    pub(super) fn variant_count(&self, routine: RoutineId) -> usize {
        self.variants.get(&routine).map_or(0, Vec::len)
    }

    /// The position of the function that copies a heavy record: see [`Assumption::Copier`].
    pub(super) fn copier(&mut self, types: &[Type; 3]) -> usize {
        self.copiers.get(types).copied().unwrap_or_else(|| {
            let (links, native) = self.define(|copier| copier.copier(types));
            let position = self.place(native, links);
            *self.copiers.entry(types.clone()).or_insert(position)
        })
    }

    pub(super) fn constant(&mut self, ty: &Type, value: &Value) -> Arc<[u8]> {
        let key = (ty.clone(), (*value != Value::None).then(|| value.parts().as_ptr().addr()));
        self.constants.get(&key).cloned().unwrap_or_else(|| {
            let mut bytes = Vec::new();
            if self.has_room_for(ty.layout().size) {
                bytes.resize(ty.layout().size as usize, 0);
                value.store(ty, &mut bytes, &mut self.strings);
            }
            self.constants.entry(key).or_insert(bytes.into()).clone()
        })
    }

    /// Says whether the assumptions of a function made for another program hold in this one.
    fn confirm(&mut self, native: &Native, function: FunctionId) -> Option<Links> {
        let mut links = Links { activations: vec![function], callees: Vec::new() };
        for assumption in &native.assumptions {
            match assumption {
                Assumption::Inlined { caller, callee, code } => {
                    let id = self.routines.resolve(links.activations[*caller], *callee);
                    Arc::ptr_eq(self.routines.lowered(id.function), code).then_some(())?;
                    links.activations.push(id.function);
                }
                Assumption::Called { caller, callee, usage, outputs } => {
                    let id = self.routines.resolve(links.activations[*caller], *callee);
                    // With its ports as they were, the callee can be asked for in the same way.
                    let position = self.function(id, usage);
                    (self.functions[position].native.outputs == *outputs).then_some(())?;
                    links.callees.push(position);
                }
                Assumption::Copier(types) => links.callees.push(self.copier(types)),
                Assumption::String(text, number) => {
                    (self.strings.intern(text) == *number).then_some(())?;
                }
            }
        }
        Some(links)
    }

    /// Makes a function. It is written again for as long as that teaches something.
    fn define(
        &mut self,
        write: impl Fn(&mut Emitter<'_, 'p>) -> Vec<Returned>,
    ) -> (Links, Arc<Native>) {
        let mut lessons = Lessons::default();
        loop {
            let (mut context, known) = (Context::new(), lessons.count);
            let mut emitter = Emitter::new(self, &mut context.func, &mut lessons);
            let outputs = with_room(|| write(&mut emitter));
            let (links, mut native) = emitter.finish();
            if lessons.count > known {
                lessons.is_retry = true;
                continue;
            }
            native.outputs = outputs;
            if self.has_room_for(native.frame_bytes) {
                match self.assemble(context) {
                    Ok(code) => native.code = code,
                    Err(error) => self.error = Some(error),
                }
            }
            return (links, Arc::new(native));
        }
    }

    fn assemble(&self, mut context: Context) -> Result<MachineCode, Error> {
        let polished = polish(&mut context.func, &*self.isa);
        context.compile(&*self.isa, &mut ControlPlane::default()).map_err(Error::backend)?;
        let (function, code) = (&context.func, context.compiled_code().expect("it is compiled"));
        let frame = code.buffer.frame_layout().expect("it has a frame").frame_to_fp_offset;
        let relocation = |it| ModuleReloc::from_mach_reloc(it, function, FuncId::from_u32(0));
        Ok(MachineCode {
            bytes: code.code_buffer().into(),
            alignment: code.buffer.alignment.max(self.isa.function_alignment().preferred).into(),
            relocations: code.buffer.relocs().iter().map(relocation).collect(),
            // A return address, a frame pointer and the arguments lie beside the frame.
            stack_bytes: frame as usize + 16 * (2 + function.signature.params.len()),
            polished,
        })
    }

    fn place(&mut self, native: Arc<Native>, Links { activations, callees }: Links) -> usize {
        let called = || callees.iter().map(|&callee| &self.functions[callee]);
        let scratch_bytes = called().map(|callee| callee.scratch_bytes).max().unwrap_or(0);
        let stack_bytes = called().map(|callee| callee.stack_bytes).max().unwrap_or(0);
        let scratch_bytes = scratch_bytes.saturating_add(native.frame_bytes);
        let stack_bytes = stack_bytes + native.code.stack_bytes;
        self.has_room_for(scratch_bytes);
        self.functions.push(Placed { native, activations, callees, scratch_bytes, stack_bytes });
        self.functions.len() - 1
    }

    /// Whether something that needs that much memory is still worth making. If it is too much, that
    /// is the error.
    fn has_room_for(&mut self, bytes: u64) -> bool {
        if bytes > MAX_STATE_BYTES {
            self.error.get_or_insert(Error::TooLarge);
        }
        self.error.is_none()
    }
}
