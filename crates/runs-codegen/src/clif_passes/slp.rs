//! Superword-level parallelism (SLP): packs two like operations on `f64`s, such as those on a
//! `vec2`, into one SIMD instruction.
//!
//! It works forwards through each block. Adjacent loads with no store between them seed a pair,
//! arithmetic on a pair extends it, and adjacent stores end it. Nothing is reassociated or fused,
//! so each lane has the bits that the scalar operation would have given.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::{F64, F64X2};
use cranelift_codegen::ir::{
    Block, DataFlowGraph, Function, Inst, InstBuilder, InstructionData, Opcode, Value,
};

use crate::clif::MEM_FLAGS;

/// How far apart two instructions can be and still be packed.
const MAX_LOOK_BACK: usize = 24;

/// Enough for an element of a list in a list in a list.
const MAX_ADDRESS_DEPTH: usize = 4;

struct Vectorizer<'f> {
    cursor: FuncCursor<'f>,
    /// Keyed by the high lane.
    pairs: SecondaryMap<Value, Option<Pair>>,
    /// The block's arithmetic that is still scalar.
    scalars: Vec<Inst>,
    /// The block's loads since it last wrote to memory, and its last use of memory if that was a
    /// store.
    loads: Vec<Inst>,
    store: Option<Inst>,
    packed: usize,
}

#[derive(Clone, Copy)]
struct Pair {
    low: Value,
    /// For two loads, `None` until the vector is needed.
    vector: Option<Value>,
}

/// Returns how many pairs it packed. It may leave dead loads.
pub(super) fn run(function: &mut Function) -> usize {
    let mut vectorizer = Vectorizer {
        cursor: FuncCursor::new(function),
        pairs: SecondaryMap::new(),
        scalars: Vec::new(),
        loads: Vec::new(),
        store: None,
        packed: 0,
    };
    let blocks: Vec<Block> = vectorizer.cursor.func.layout.blocks().collect();
    for block in blocks {
        (vectorizer.scalars, vectorizer.loads, vectorizer.store) = (Vec::new(), Vec::new(), None);
        let instructions: Vec<Inst> = vectorizer.cursor.func.layout.block_insts(block).collect();
        instructions.into_iter().for_each(|inst| vectorizer.visit(inst));
    }
    vectorizer.packed
}

impl Vectorizer<'_> {
    fn visit(&mut self, inst: Inst) {
        let dfg = &self.cursor.func.dfg;
        let (opcode, is_float) = (dfg.insts[inst].opcode(), dfg.ctrl_typevar(inst) == F64);
        match opcode {
            Opcode::Load if is_float => self.load(inst),
            Opcode::Store if is_float => self.store(inst),
            Opcode::Fadd | Opcode::Fsub | Opcode::Fmul | Opcode::Fdiv if is_float => {
                self.arithmetic(inst);
            }
            _ if opcode.can_store() || opcode.is_call() => {
                (self.loads, self.store) = (Vec::new(), None);
            }
            _ if opcode.can_load() => self.store = None,
            _ => {}
        }
    }

    fn load(&mut self, high: Inst) {
        let dfg = &self.cursor.func.dfg;
        let mut earlier = self.loads.iter().rev().take(MAX_LOOK_BACK);
        if let Some(&low) = earlier.find(|&&low| are_adjacent(dfg, low, high)) {
            let pair = Pair { low: dfg.first_result(low), vector: None };
            self.pairs[dfg.first_result(high)] = Some(pair);
        }
        self.loads.push(high);
        self.store = None;
    }

    fn store(&mut self, high: Inst) {
        self.loads.clear();
        let Some(low) = self.store.replace(high) else { return };
        let dfg = &self.cursor.func.dfg;
        let halves = [low, high].map(|store| dfg.inst_args(store)[0]);
        if are_adjacent(dfg, low, high) && self.is_pair(halves) {
            let vector = self.vector(halves, low);
            self.cursor.func.dfg.inst_args_mut(low)[0] = vector;
            self.cursor.func.layout.remove_inst(high);
            self.store = None;
            self.packed += 1;
        }
    }

    fn arithmetic(&mut self, high: Inst) {
        let dfg = &self.cursor.func.dfg;
        let opcode = dfg.insts[high].opcode();
        let operands = |low| [0, 1].map(|side| [low, high].map(|it| dfg.inst_args(it)[side]));
        let is_profitable = |&low: &Inst| {
            dfg.insts[low].opcode() == opcode
                && operands(low).iter().any(|&halves| self.is_pair(halves))
                && operands(low).iter().all(|&it| self.is_pair(it) || self.is_available(it, high))
        };
        let Some(back) = self.scalars.iter().rev().take(MAX_LOOK_BACK).position(is_profitable)
        else {
            return self.scalars.push(high);
        };
        let low = self.scalars.remove(self.scalars.len() - 1 - back);
        let [a, b] = operands(low).map(|halves| self.vector(halves, low));
        self.cursor.goto_inst(low);
        let (joined, dfg) = self.cursor.ins().Binary(opcode, F64X2, a, b);
        let vector = dfg.first_result(joined);
        let [low, high] = [(low, 0), (high, 1)]
            .map(|(inst, lane)| self.cursor.func.replace(inst).extractlane(vector, lane));
        self.pairs[high] = Some(Pair { low, vector: Some(vector) });
        self.packed += 1;
    }

    fn is_pair(&self, [low, high]: [Value; 2]) -> bool {
        self.pairs[high].is_some_and(|pair| pair.low == low)
    }

    /// Whether two floats are cheap to pack here: equal, constant, or defined in an earlier block.
    fn is_available(&self, halves: [Value; 2], here: Inst) -> bool {
        let Function { stencil, .. } = &*self.cursor.func;
        let block = stencil.layout.inst_block(here);
        let is_earlier = |half| match stencil.dfg.value_def(half).inst() {
            Some(inst) => stencil.layout.inst_block(inst) != block,
            None => block.is_some_and(|block| !stencil.dfg.block_params(block).contains(&half)),
        };
        halves[0] == halves[1]
            || halves.iter().all(|&half| constant(&stencil.dfg, half).is_some())
            || halves.into_iter().all(is_earlier)
    }

    /// Two floats as a vector, defined no later than `before`.
    fn vector(&mut self, halves @ [low, high]: [Value; 2], before: Inst) -> Value {
        let dfg = &self.cursor.func.dfg;
        match (self.pairs[high].filter(|pair| pair.low == low), halves.map(|it| constant(dfg, it)))
        {
            (Some(Pair { vector: Some(vector), .. }), _) => vector,
            (Some(Pair { vector: None, .. }), _) => {
                let load = dfg.value_def(low).unwrap_inst();
                let (base, offset) = address(dfg, load);
                self.cursor.goto_inst(load);
                let vector = self.cursor.ins().load(F64X2, MEM_FLAGS, base, offset);
                self.pairs[high] = Some(Pair { low, vector: Some(vector) });
                vector
            }
            (None, [Some(low), Some(high)]) => {
                let bytes = [low, high].map(u64::to_le_bytes);
                let pooled = self.cursor.func.dfg.constants.insert(bytes.as_flattened().into());
                self.cursor.goto_inst(before);
                self.cursor.ins().vconst(F64X2, pooled)
            }
            (None, _) => {
                self.cursor.goto_inst(before);
                let both = self.cursor.ins().splat(F64X2, low);
                if low == high { both } else { self.cursor.ins().insertlane(both, high, 1) }
            }
        }
    }
}

fn constant(dfg: &DataFlowGraph, value: Value) -> Option<u64> {
    match dfg.insts[dfg.value_def(value).inst()?] {
        InstructionData::UnaryIeee64 { imm, .. } => Some(imm.bits()),
        _ => None,
    }
}

/// Of a load or a store.
fn address(dfg: &DataFlowGraph, access: Inst) -> (Value, i32) {
    let base = *dfg.inst_args(access).last().expect("it has an address");
    (base, dfg.insts[access].load_store_offset().expect("it has an offset"))
}

fn are_adjacent(dfg: &DataFlowGraph, low: Inst, high: Inst) -> bool {
    let [(low_base, low), (high_base, high)] = [low, high].map(|access| address(dfg, access));
    low.checked_add(8) == Some(high) && are_equivalent(dfg, [low_base, high_base], 0)
}

/// Whether two addresses are computed by the same expression. Each access has its own copy of it.
fn are_equivalent(dfg: &DataFlowGraph, values: [Value; 2], depth: usize) -> bool {
    use InstructionData::{Binary, UnaryImm};
    let definitions = values.map(|value| dfg.value_def(value).inst().map(|inst| dfg.insts[inst]));
    values[0] == values[1]
        || match definitions {
            [Some(a @ UnaryImm { .. }), Some(b)] => a == b,
            [Some(Binary { opcode, args: a }), Some(Binary { opcode: other, args: b })] => {
                matches!(opcode, Opcode::Iadd | Opcode::Imul)
                    && opcode == other
                    && depth < MAX_ADDRESS_DEPTH
                    && (0..2).all(|side| are_equivalent(dfg, [a[side], b[side]], depth + 1))
            }
            _ => false,
        }
}
