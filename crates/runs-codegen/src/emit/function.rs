//! One native function in the making: its blocks, its frame, and the ways out of it.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, ExtFuncData, ExternalName, Function, InsertBuilder, InstBuilder,
    InstructionData, LibCall, MemFlagsData, Opcode, Signature, Value,
};
use cranelift_module::FuncId;
use runs_ir::{Repr, Site, Type};
use rustc_hash::FxHashSet;

use super::Unit;
use super::control::Scope;
use super::location::History;
use super::ownership::Storage;
use crate::context::{Cause, Cell, FaultPoint};
use crate::mir::{Label, Origin, Routine, Var};
use crate::with_room;

/// Nothing is assumed to be aligned.
pub(super) const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

/// A function that has been defined. It takes the context first, and returns a status.
#[derive(Clone, Copy)]
pub(super) struct Native {
    pub id: FuncId,
    /// It and its callees use the scratch area up to here.
    pub scratch_end: u64,
    pub stack_bytes: usize,
}

pub(super) struct Emitter<'e, 'p> {
    pub unit: &'e mut Unit<'p>,
    pub cursor: FuncCursor<'e>,
    pub context: Value,
    /// Where this function's part of the scratch area starts, which is above those of its callees.
    pub frame: Value,
    /// The routine being emitted, under those that it is inlined into.
    pub activations: Vec<Activation<'p>>,
    /// By [`Key`].
    pub scalars: Vec<Option<Value>>,
    pub storage: Storage,
    pub history: History,
    pub scopes: Vec<Scope<'p>>,
    /// Variables that must have memory of their own as a loop starts: see `control`.
    pub unstable: &'e mut FxHashSet<(usize, Label, Key)>,
    pub largest_copy: u64,
    callees: Vec<Native>,
}

/// A variable of some activation.
pub(super) type Key = usize;

pub(super) struct Activation<'p> {
    pub id: usize,
    pub routine: &'p Routine,
    /// The key of its first variable.
    pub base: Key,
    /// The call or the check that it is at, and the element that it is dispatching.
    pub at: (Site, Option<Value>),
}

impl<'p> Unit<'p> {
    /// Defines a function. It is written again for as long as that finds more unstable variables.
    pub(super) fn define<T>(&mut self, write: impl Fn(&mut Emitter<'_, 'p>) -> T) -> (Native, T) {
        let mut unstable = FxHashSet::default();
        loop {
            let (mut context, known) = (self.module.make_context(), unstable.len());
            let mut emitter = Emitter::new(self, &mut context.func, &mut unstable);
            let result = with_room(|| write(&mut emitter));
            let (scratch_end, callee_stack, largest_copy) = emitter.finish();
            if unstable.len() > known {
                continue;
            }
            let signature = &context.func.signature;
            let id =
                self.module.declare_anonymous_function(signature).expect("it has no name to clash");
            let mut native = Native { id, scratch_end, stack_bytes: callee_stack };
            self.attempt(scratch_end, |unit| {
                unit.module.define_function(id, &mut context)?;
                let code = &context.compiled_code().expect("it was just compiled").buffer;
                let frame = code.frame_layout().expect("it has a frame").frame_to_fp_offset;
                // A return address, a frame pointer and the arguments lie beside the frame.
                native.stack_bytes +=
                    frame as usize + 16 * (2 + context.func.signature.params.len());
                unit.statistics.functions += 1;
                unit.statistics.code_bytes += u64::from(code.total_size());
                unit.statistics.largest_copy = unit.statistics.largest_copy.max(largest_copy);
                Ok(())
            });
            return (native, result);
        }
    }
}

/// Every scalar but a float is held in 64 bits, in its raw form. So is an address.
pub(super) fn register_type(ty: &Type) -> ir::Type {
    match ty.repr() {
        Some(Repr::Float64) => F64,
        Some(Repr::Float32) => F32,
        _ => I64,
    }
}

impl<'e, 'p> Emitter<'e, 'p> {
    fn new(
        unit: &'e mut Unit<'p>,
        function: &'e mut Function,
        unstable: &'e mut FxHashSet<(usize, Label, Key)>,
    ) -> Self {
        let entry = function.dfg.make_block();
        function.layout.append_block(entry);
        function.signature.params.push(AbiParam::new(I64));
        function.signature.returns.push(AbiParam::new(I64));
        let context = function.dfg.append_block_param(entry, I64);
        let mut cursor = FuncCursor::new(function).at_bottom(entry);
        // `finish` replaces this, when the callees are known.
        let frame = cursor.ins().iadd(context, context);
        Emitter {
            unit,
            cursor,
            context,
            frame,
            activations: Vec::new(),
            scalars: Vec::new(),
            storage: Storage::default(),
            history: History::default(),
            scopes: Vec::new(),
            unstable,
            largest_copy: 0,
            callees: Vec::new(),
        }
    }

    /// Gives the end of the scratch area, the stack of the deepest callee, and the largest copy.
    fn finish(mut self) -> (u64, usize, u64) {
        let success = self.int(0);
        self.ins().return_(&[success]);
        let start = self.callees.iter().map(|callee| callee.scratch_end).max().unwrap_or(0);
        let placeholder = self.cursor.func.dfg.value_def(self.frame).unwrap_inst();
        self.cursor.goto_inst(placeholder);
        let offset = self.int(start as i64);
        self.cursor.func.replace(placeholder).iadd(self.context, offset);
        let stack = self.callees.iter().map(|callee| callee.stack_bytes).max().unwrap_or(0);
        (start.saturating_add(self.storage.size), stack, self.largest_copy)
    }

    pub(super) fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'e>> {
        self.cursor.ins()
    }

    pub(super) fn int(&mut self, value: i64) -> Value {
        self.ins().iconst(I64, value)
    }

    /// The integer that a value is, if it is a constant.
    pub(super) fn known(&self, value: Value) -> Option<i64> {
        let dfg = &self.cursor.func.dfg;
        match dfg.insts[dfg.value_def(value).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        }
    }

    pub(super) fn parameter(&mut self, ty: ir::Type) -> Value {
        let function = &mut *self.cursor.func;
        function.signature.params.push(AbiParam::new(ty));
        let entry = function.layout.entry_block().expect("it has one");
        function.dfg.append_block_param(entry, ty)
    }

    pub(super) fn new_block(&mut self) -> Block {
        self.cursor.func.dfg.make_block()
    }

    pub(super) fn block_parameter(&mut self, block: Block, like: Value) -> Value {
        let dfg = &mut self.cursor.func.dfg;
        dfg.append_block_param(block, dfg.value_type(like))
    }

    /// Goes on in a block that is not yet in the function.
    pub(super) fn start(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
    }

    /// Branches, and gives the blocks for a condition that is not zero and for one that is.
    pub(super) fn fork(&mut self, condition: Value) -> [Block; 2] {
        let [yes, no] = [self.new_block(), self.new_block()];
        self.ins().brif(condition, yes, &[], no, &[]);
        [yes, no]
    }

    pub(super) fn jump(&mut self, block: Block, arguments: &[Value]) {
        let arguments: Vec<ir::BlockArg> = arguments.iter().map(|&value| value.into()).collect();
        self.ins().jump(block, &arguments);
    }

    pub(super) fn activation(&self) -> &Activation<'p> {
        self.activations.last().expect("a routine is being emitted")
    }

    pub(super) fn key(&self, var: Var) -> Key {
        self.activation().base + var.0
    }

    pub(super) fn type_of(&self, var: Var) -> &'p Type {
        &self.activation().routine.variables[var.0]
    }

    pub(super) fn scalar(&self, var: Var) -> Value {
        self.scalars[self.key(var)].expect("a live variable is set")
    }

    pub(super) fn set_scalar(&mut self, var: Var, value: Value) {
        let key = self.key(var);
        self.scalars[key] = Some(value);
    }

    pub(super) fn load_cell(&mut self, cell: Cell, ty: ir::Type) -> Value {
        self.cursor.ins().load(ty, ACCESS, self.context, cell.offset())
    }

    pub(super) fn store_cell(&mut self, cell: Cell, value: Value) {
        self.cursor.ins().store(ACCESS, value, self.context, cell.offset());
    }

    /// Says where the faults that follow are.
    pub(super) fn reach(&mut self, origin: Origin) {
        let slot = origin.slot.map(|slot| self.scalar(slot));
        self.activations.last_mut().expect("a routine is being emitted").at = (origin.site, slot);
    }

    /// Stops the function if the condition is not zero, leaving the details in their cells.
    pub(super) fn fault_if(&mut self, condition: Value, cause: Cause, details: &[(Cell, Value)]) {
        let [failed, passed] = self.fork(condition);
        self.start(failed);
        self.cursor.func.layout.set_cold(failed);
        let mut details = details.to_vec();
        let frames = self.activations.iter().filter_map(|Activation { routine, at, .. }| {
            let slot = at.1.map(|slot| (self.unit.cell(), slot));
            details.extend(slot);
            Some((routine.function?, at.0, slot.map(|(cell, _)| cell)))
        });
        let point = FaultPoint { frames: frames.collect(), cause };
        self.unit.fault_points.push(point);
        details.into_iter().for_each(|(cell, value)| self.store_cell(cell, value));
        let status = self.int(self.unit.fault_points.len() as i64);
        self.ins().return_(&[status]);
        self.start(passed);
    }

    /// Calls a function of this module, and gives its status.
    pub(super) fn call_native(&mut self, callee: Native, arguments: &[Value]) -> Value {
        self.callees.push(callee);
        let call = self.call_declared(callee.id, &[&[self.context], arguments].concat());
        self.cursor.func.dfg.first_result(call)
    }

    pub(super) fn call_declared(&mut self, id: FuncId, arguments: &[Value]) -> ir::Inst {
        let callee = self.unit.module.declare_func_in_func(id, self.cursor.func);
        self.cursor.func.dfg.ext_funcs[callee].colocated &= self.is_linked_closely();
        self.ins().call(callee, arguments)
    }

    /// Calls `memmove` or `memset`.
    pub(super) fn call_library(&mut self, routine: LibCall, arguments: [Value; 3]) {
        let mut signature = self.signature_of(&arguments);
        signature.returns.push(AbiParam::new(I64));
        let (name, signature) =
            (ExternalName::LibCall(routine), self.cursor.func.import_signature(signature));
        let callee = ExtFuncData { name, signature, colocated: false, patchable: false };
        let callee = self.cursor.func.import_function(callee);
        self.ins().call(callee, &arguments);
    }

    pub(super) fn signature_of(&self, arguments: &[Value]) -> Signature {
        let mut signature = self.unit.module.make_signature();
        let types = arguments.iter().map(|&argument| self.cursor.func.dfg.value_type(argument));
        signature.params.extend(types.map(AbiParam::new));
        signature
    }

    /// A linker keeps a module together. The JIT's pieces may lie more than 2 GB apart.
    pub(super) fn is_linked_closely(&self) -> bool {
        self.unit.module.isa().flags().is_pic()
    }
}
