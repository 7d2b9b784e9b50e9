//! One native function in the making: its blocks, its frame, and the ways out of it.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, ExtFuncData, ExternalName, Function, InsertBuilder, InstBuilder,
    InstructionData, LibCall, MemFlagsData, Opcode, Signature, Value,
};
use runs_ir::{FaultKind, Repr, Site, Type};
use runs_native::{Cause, Cell, FaultPoint};
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::Scope;
use super::loads::{Held, ReadId, Round};
use super::location::History;
use super::native::{Assumption, Native, Reference};
use super::ownership::Storage;
use super::ranges::{Range, Ranges};
use super::spread::Waiting;
use super::unit::{Links, Unit};
use crate::lowered::RoutineId;
use crate::mir::{Kind, Label, Origin, Routine, Var};
use crate::target::Target;

/// Nothing is assumed to be aligned.
pub(crate) const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

pub(super) struct Emitter<'e, 'p> {
    pub unit: &'e mut Unit<'p>,
    pub cursor: FuncCursor<'e>,
    pub context: Value,
    /// Where this function's part of the scratch area starts.
    pub frame: Value,
    /// Where it ends, and those of its callees start.
    pub frame_end: Value,
    /// The routine being emitted, under those that it is inlined into.
    pub activations: Vec<Activation<'p>>,
    /// By [`Key`].
    pub scalars: Vec<Option<Value>>,
    pub storage: Storage,
    pub history: History,
    pub scopes: Vec<Scope<'p>>,
    /// The loops around the code being emitted.
    pub rounds: Vec<Round>,
    pub held: Held,
    pub ranges: Ranges,
    pub lessons: &'e mut Lessons,
    pub native: Native,
    pub links: Links,
    /// How much has been inlined, and how much unrolled.
    pub growth: usize,
    pub unrolled: usize,
    /// Whether this may run many times in a tick.
    pub is_hot: bool,
    /// The counter of the first loop, which in a dispatch with no order is the slot.
    pub slot: Option<Value>,
    pub waiting: Option<Waiting>,
    /// Where in the frame a fault leaves its notes: a callee's status, and then each activation's slot.
    notes: FxHashMap<usize, u64>,
    fault_points: Vec<FaultPoint>,
}

/// What earlier attempts at a function have found out too late.
#[derive(Default)]
pub(super) struct Lessons {
    /// Variables that must have memory of their own as a loop starts: see `loops`.
    pub unstable: FxHashSet<(RoutineId, Label, Key)>,
    /// For some reads, how many of the loops around them they must stay inside: see `loads`.
    pub outermost: FxHashMap<ReadId, usize>,
    /// The ranges in which rounds leave some variables: see `loops`.
    pub carried: FxHashMap<(RoutineId, Label, Key), Range>,
    /// It goes up whenever an attempt is spoilt.
    pub count: usize,
    pub is_retry: bool,
}

/// A variable of some activation.
pub(super) type Key = usize;

pub(super) struct Activation<'p> {
    pub id: RoutineId,
    pub routine: &'p Routine,
    /// How many came before it in this function.
    pub number: usize,
    /// The key of its first variable.
    pub base: Key,
    /// The call or the check that it is at, and the element that it is dispatching. `None` while a
    /// part of it stands in for it.
    pub at: Option<(Site, Option<Value>)>,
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
    pub(super) fn new(
        unit: &'e mut Unit<'p>,
        function: &'e mut Function,
        lessons: &'e mut Lessons,
    ) -> Self {
        let entry = function.dfg.make_block();
        function.layout.append_block(entry);
        function.signature.call_conv = unit.isa.default_call_conv();
        function.signature.params.extend([AbiParam::new(I64); 2]);
        function.signature.returns.push(AbiParam::new(I64));
        let [context, frame] = [(); 2].map(|()| function.dfg.append_block_param(entry, I64));
        let mut cursor = FuncCursor::new(function).at_bottom(entry);
        // `finish` replaces this, when the frame's size is known.
        let frame_end = cursor.ins().iadd(frame, frame);
        Emitter {
            unit,
            cursor,
            context,
            frame,
            frame_end,
            activations: Vec::new(),
            scalars: Vec::new(),
            storage: Storage::default(),
            history: History::default(),
            scopes: Vec::new(),
            rounds: Vec::new(),
            held: Held::default(),
            ranges: Ranges::default(),
            lessons,
            native: Native::default(),
            links: Links::default(),
            growth: 0,
            unrolled: 0,
            is_hot: false,
            slot: None,
            waiting: None,
            notes: FxHashMap::default(),
            fault_points: Vec::new(),
        }
    }

    pub(super) fn finish(mut self) -> (Links, Native) {
        let success = self.int(0);
        self.ins().return_(&[success]);
        let placeholder = self.cursor.func.dfg.value_def(self.frame_end).unwrap_inst();
        self.cursor.goto_inst(placeholder);
        let size = self.int(self.storage.size as i64);
        self.cursor.func.replace(placeholder).iadd(self.frame, size);
        let (frame_bytes, fault_points) = (self.storage.size, self.fault_points.into());
        (self.links, Native { frame_bytes, fault_points, ..self.native })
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
        if let Some(next) = self.waiting.as_mut().map(Waiting::take) {
            return next.unwrap_or_else(|(base, offset)| self.ins().load(ty, ACCESS, base, offset));
        }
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

    /// As `set_scalar`, for a value that has just been made.
    pub(super) fn set_new_scalar(&mut self, var: Var, value: Value) {
        self.note_range(value, Range::of(self.type_of(var)));
        self.set_scalar(var, value);
    }

    pub(super) fn load_cell(&mut self, cell: Cell, ty: ir::Type) -> Value {
        self.cursor.ins().load(ty, ACCESS, self.context, cell.offset())
    }

    pub(super) fn store_cell(&mut self, cell: Cell, value: Value) {
        self.cursor.ins().store(ACCESS, value, self.context, cell.offset());
    }

    /// Says where the faults that follow are.
    pub(super) fn reach(&mut self, origin: Option<Origin>) {
        let at = origin.map(|Origin { site, slot }| (site, slot.map(|slot| self.scalar(slot))));
        self.activations.last_mut().expect("a routine is being emitted").at = at;
    }

    pub(super) fn fault(&mut self, condition: Value, kind: FaultKind) {
        self.fault_if(condition, Cause::Plain(kind), &[]);
    }

    /// Stops the function if the condition is not zero, leaving the details in their cells.
    pub(super) fn fault_if(&mut self, condition: Value, cause: Cause, details: &[(Cell, Value)]) {
        self.stop_if(condition, |this| {
            details.iter().for_each(|&(cell, value)| this.store_cell(cell, value));
            if let Some(kind) = cause.kind(0, 0).filter(|_| this.unit.target == Target::Library) {
                let number = this.int(kind.number() as i64);
                this.store_cell(Cell::KIND, number);
            }
            cause
        });
    }

    /// Calls the function at a position in the unit, as the assumption says. Gives its status.
    pub(super) fn call_native(
        &mut self,
        position: usize,
        assumption: Assumption,
        arguments: &[Value],
    ) -> Value {
        let callee = self.add_callee(position, assumption);
        let arguments = [&[self.context, self.frame_end], arguments].concat();
        // A linker keeps a module together. The JIT's pieces may lie more than 2 GB apart.
        self.call_named(callee, self.unit.isa.flags().is_pic(), &arguments)
    }

    pub(super) fn add_callee(&mut self, position: usize, assumption: Assumption) -> ExternalName {
        self.links.callees.push(position);
        self.native.assumptions.push(assumption);
        self.refer_to(Reference::Callee(self.links.callees.len() - 1))
    }

    /// Stops the function if the last one that it called has stopped.
    pub(super) fn pass_on_fault(&mut self, status: Value) {
        let callee = self.links.callees.len() - 1;
        self.stop_if(status, |this| Cause::Callee(callee, this.leave_note(0, status)));
    }

    /// Calls `memmove` or `memset`.
    pub(super) fn call_library(&mut self, routine: LibCall, arguments: [Value; 3]) {
        self.call_named(ExternalName::LibCall(routine), false, &arguments);
    }

    /// Calls a function in C's convention. The result means something only if that returns one.
    pub(super) fn call_named(
        &mut self,
        name: ExternalName,
        colocated: bool,
        arguments: &[Value],
    ) -> Value {
        let function = &mut *self.cursor.func;
        let mut signature = Signature::new(function.signature.call_conv);
        let types = arguments.iter().map(|&argument| function.dfg.value_type(argument));
        signature.params.extend(types.map(AbiParam::new));
        signature.returns.push(AbiParam::new(I64));
        let signature = function.import_signature(signature);
        let callee =
            function.import_function(ExtFuncData { name, signature, colocated, patchable: false });
        let call = self.ins().call(callee, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    pub(super) fn refer_to(&mut self, reference: Reference) -> ExternalName {
        ExternalName::user(self.cursor.func.declare_imported_user_function(reference.name()))
    }

    fn stop_if(&mut self, condition: Value, explain: impl FnOnce(&mut Self) -> Cause) {
        let [failed, passed] = self.fork(condition);
        self.start(failed);
        self.cursor.func.layout.set_cold(failed);
        let mut frames = Vec::new();
        for depth in 0..self.activations.len() {
            let Activation { routine, number, at, .. } = self.activations[depth];
            if let Some((site, slot)) = at.filter(|_| routine.kind != Kind::Helper) {
                frames.push((number, site, slot.map(|slot| self.leave_note(1 + depth, slot))));
            }
        }
        let cause = explain(self);
        self.fault_points.push(FaultPoint { frames, cause });
        let status = self.int(self.fault_points.len() as i64);
        self.ins().return_(&[status]);
        self.start(passed);
        self.learn(condition, false);
    }

    /// Gives the offset in the frame at which the value is left.
    fn leave_note(&mut self, number: usize, value: Value) -> u64 {
        let offset = *self.notes.entry(number).or_insert_with(|| self.storage.extend(8));
        self.cursor.ins().store(ACCESS, value, self.frame, offset as i32);
        offset
    }
}
