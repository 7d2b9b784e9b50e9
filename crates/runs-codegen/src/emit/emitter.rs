//! The state of one function while it is emitted, and the primitives for blocks, variables and
//! calls.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self, AbiParam, Block, ExtFuncData, ExternalName, Function, InsertBuilder, InstBuilder,
    LibCall, Signature, Value,
};
use runs_ir::Site;
use runs_native::{Cell, FaultPoint};
use runs_value::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::carried_lengths::CarriedLength;
use super::control::Scope;
use super::loads::{LoopState, ReadId};
use super::parallel::PackedArguments;
use super::unit::{CompilationUnit, Dependencies};
use crate::analysis::alias::AccessLog;
use crate::analysis::available_loads::AvailableLoads;
use crate::analysis::range::{Range, RangeAnalysis, RangeQuery};
use crate::analysis::storage::{Storage, VarKey};
use crate::clif::{MEM_FLAGS, Symbol, integer_constant};
use crate::compiled::{Assumption, CompiledFunction};
use crate::mir::{Label, Routine, RoutineId, Var};

pub(super) struct Emitter<'e, 'p> {
    pub unit: &'e mut CompilationUnit<'p>,
    pub cursor: FuncCursor<'e>,
    pub context: Value,
    /// Where this function's part of the scratch area starts.
    pub frame: Value,
    /// Where it ends, and those of its callees start.
    pub frame_end: Value,
    /// The stack of inlined routines. The last is being emitted.
    pub activations: Vec<Activation<'p>>,
    /// By [`VarKey`].
    pub scalars: Vec<Option<Value>>,
    pub storage: Storage,
    pub accesses: AccessLog,
    pub scopes: Vec<Scope<'p>>,
    /// The loops around the code being emitted.
    pub loops: Vec<LoopState>,
    /// How many loops have been begun, and the lengths that the innermost one carries.
    pub loops_begun: usize,
    pub carried_lengths: Vec<CarriedLength>,
    pub available: AvailableLoads,
    pub ranges: RangeAnalysis,
    pub retry_facts: &'e mut RetryFacts,
    pub compiled: CompiledFunction,
    pub dependencies: Dependencies,
    /// How much has been inlined, and how much unrolled.
    pub inline_growth: usize,
    pub unroll_growth: usize,
    /// Whether this may run many times in a tick.
    pub is_hot: bool,
    /// The counter of the first loop, which in a dispatch with no order is the slot.
    pub slot: Option<Value>,
    pub packed_arguments: Option<PackedArguments>,
    /// Frame offsets where a fault saves its details: a callee's status, and then each activation's
    /// slot.
    pub fault_slots: FxHashMap<usize, u64>,
    pub fault_points: Vec<FaultPoint>,
}

/// What earlier attempts at a function learned too late to use. Each fact only grows more
/// conservative once it is recorded, so the attempts reach a fixpoint.
#[derive(Default)]
pub(super) struct RetryFacts {
    /// Variables that must have memory of their own as a loop starts: see `loops`.
    pub unstable: FxHashSet<(RoutineId, Label, VarKey)>,
    /// For some reads, the least loop depth to which they may be hoisted: see `loads`.
    pub min_depth: FxHashMap<ReadId, usize>,
    /// The ranges of some variables at the end of an iteration: see `loops`.
    pub carried: FxHashMap<(RoutineId, Label, VarKey), Range>,
    /// The lists whose lengths a loop changes: see `carried_lengths`.
    pub resized: FxHashSet<(RoutineId, Label, VarKey)>,
    /// Incremented whenever the current attempt must be discarded.
    pub revision: usize,
    pub is_retry: bool,
}

pub(super) struct Activation<'p> {
    pub id: RoutineId,
    pub routine: &'p Routine,
    /// How many came before it in this function.
    pub number: usize,
    /// The key of its first variable.
    pub base: VarKey,
    /// Its current call or check, and the element that it is dispatching. `None` while it is inside
    /// an outlined dispatch, whose frame stands for it.
    pub at: Option<(Site, Option<Value>)>,
}

impl<'e, 'p> Emitter<'e, 'p> {
    pub(super) fn new(
        unit: &'e mut CompilationUnit<'p>,
        function: &'e mut Function,
        retry_facts: &'e mut RetryFacts,
    ) -> Self {
        let entry = function.dfg.make_block();
        function.layout.append_block(entry);
        function.signature.call_conv = unit.target.call_conv;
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
            accesses: AccessLog::default(),
            scopes: Vec::new(),
            loops: Vec::new(),
            loops_begun: 0,
            carried_lengths: Vec::new(),
            available: AvailableLoads::default(),
            ranges: RangeAnalysis::default(),
            retry_facts,
            compiled: CompiledFunction::default(),
            dependencies: Dependencies::default(),
            inline_growth: 0,
            unroll_growth: 0,
            is_hot: false,
            slot: None,
            packed_arguments: None,
            fault_slots: FxHashMap::default(),
            fault_points: Vec::new(),
        }
    }

    pub(super) fn finish(mut self) -> (Dependencies, CompiledFunction) {
        let success = self.int(0);
        self.ins().return_(&[success]);
        let placeholder = self.cursor.func.dfg.value_def(self.frame_end).unwrap_inst();
        self.cursor.goto_inst(placeholder);
        let size = self.int(self.storage.size as i64);
        self.cursor.func.replace(placeholder).iadd(self.frame, size);
        let (frame_bytes, fault_points) = (self.storage.size, self.fault_points.into());
        (self.dependencies, CompiledFunction { frame_bytes, fault_points, ..self.compiled })
    }

    pub(super) fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'e>> {
        self.cursor.ins()
    }

    pub(super) fn int(&mut self, value: i64) -> Value {
        self.ins().iconst(I64, value)
    }

    /// The value of an integer constant.
    pub(super) fn as_constant(&self, value: Value) -> Option<i64> {
        integer_constant(&self.cursor.func.dfg, value)
    }

    pub(super) fn ranges(&mut self) -> RangeQuery<'_> {
        self.ranges.query(&self.cursor.func.dfg)
    }

    pub(super) fn range(&mut self, value: Value) -> Range {
        self.ranges().range(value)
    }

    pub(super) fn parameter(&mut self, ty: ir::Type) -> Value {
        if let Some(next) = self.packed_arguments.as_mut().map(PackedArguments::take) {
            return next
                .unwrap_or_else(|(base, offset)| self.ins().load(ty, MEM_FLAGS, base, offset));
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

    /// Appends a block to the function, and continues there.
    pub(super) fn switch_to(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
    }

    /// Branches, and returns the blocks for a condition that is not zero and for one that is.
    pub(super) fn branch(&mut self, condition: Value) -> [Block; 2] {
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

    pub(super) fn key(&self, var: Var) -> VarKey {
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
        let range = Range::of(self.type_of(var));
        self.ranges().set_range(value, range);
        self.set_scalar(var, value);
    }

    pub(super) fn load_cell(&mut self, cell: Cell, ty: ir::Type) -> Value {
        self.cursor.ins().load(ty, MEM_FLAGS, self.context, cell.offset())
    }

    pub(super) fn store_cell(&mut self, cell: Cell, value: Value) {
        self.cursor.ins().store(MEM_FLAGS, value, self.context, cell.offset());
    }

    /// Calls the function at a position in the unit, as the assumption says. Returns its status.
    pub(super) fn call_compiled(
        &mut self,
        position: usize,
        assumption: Assumption,
        arguments: &[Value],
    ) -> Value {
        let callee = self.add_callee(position, assumption);
        let arguments = [&[self.context, self.frame_end], arguments].concat();
        // A linker keeps a module together. The JIT's pieces may lie more than 2 GB apart.
        self.call_named(callee, self.unit.target.is_pic, &arguments)
    }

    pub(super) fn add_callee(&mut self, position: usize, assumption: Assumption) -> ExternalName {
        self.dependencies.callees.push(position);
        self.compiled.assumptions.push(assumption);
        self.symbol_name(Symbol::Callee(self.dependencies.callees.len() - 1))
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

    pub(super) fn symbol_name(&mut self, symbol: Symbol) -> ExternalName {
        ExternalName::user(self.cursor.func.declare_imported_user_function(symbol.name()))
    }
}
