//! Does like arithmetic on two neighbouring floats, such as a `vec2`'s, with one instruction. Each
//! half of the result has the bits that it would have had alone.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::{F64, F64X2};
use cranelift_codegen::ir::{
    Block, DataFlowGraph, Function, Inst, InstBuilder, InstructionData, Opcode, Value,
};

use crate::emit::ACCESS;

/// How far apart two instructions can be and still be joined.
const MAX_LOOK_BACK: usize = 24;

/// Enough for an element of a list in a list in a list.
const MAX_ADDRESS_DEPTH: usize = 4;

struct Joiner<'f> {
    cursor: FuncCursor<'f>,
    /// By their high halves.
    pairs: SecondaryMap<Value, Option<Pair>>,
    /// The block's arithmetic that is still single.
    singles: Vec<Inst>,
    /// The block's loads since it last wrote to memory, and its last use of memory if that was a store.
    loads: Vec<Inst>,
    store: Option<Inst>,
    joined: usize,
}

#[derive(Clone, Copy)]
struct Pair {
    low: Value,
    /// Two loads have none until it is wanted.
    vector: Option<Value>,
}

/// Says how many it joined, which may leave loads that nothing needs.
pub(super) fn join_pairs(function: &mut Function) -> usize {
    let mut joiner = Joiner {
        cursor: FuncCursor::new(function),
        pairs: SecondaryMap::new(),
        singles: Vec::new(),
        loads: Vec::new(),
        store: None,
        joined: 0,
    };
    let blocks: Vec<Block> = joiner.cursor.func.layout.blocks().collect();
    for block in blocks {
        (joiner.singles, joiner.loads, joiner.store) = (Vec::new(), Vec::new(), None);
        let instructions: Vec<Inst> = joiner.cursor.func.layout.block_insts(block).collect();
        instructions.into_iter().for_each(|inst| joiner.visit(inst));
    }
    joiner.joined
}

impl Joiner<'_> {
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
        if let Some(&low) = earlier.find(|&&low| are_neighbours(dfg, low, high)) {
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
        if are_neighbours(dfg, low, high) && self.is_pair(halves) {
            let vector = self.vector(halves, low);
            self.cursor.func.dfg.inst_args_mut(low)[0] = vector;
            self.cursor.func.layout.remove_inst(high);
            self.store = None;
            self.joined += 1;
        }
    }

    fn arithmetic(&mut self, high: Inst) {
        let dfg = &self.cursor.func.dfg;
        let opcode = dfg.insts[high].opcode();
        let operands = |low| [0, 1].map(|side| [low, high].map(|it| dfg.inst_args(it)[side]));
        let gains = |&low: &Inst| {
            dfg.insts[low].opcode() == opcode
                && operands(low).iter().any(|&halves| self.is_pair(halves))
                && operands(low).iter().all(|&it| self.is_pair(it) || self.is_at_hand(it, high))
        };
        let Some(back) = self.singles.iter().rev().take(MAX_LOOK_BACK).position(gains) else {
            return self.singles.push(high);
        };
        let low = self.singles.remove(self.singles.len() - 1 - back);
        let [a, b] = operands(low).map(|halves| self.vector(halves, low));
        self.cursor.goto_inst(low);
        let (joined, dfg) = self.cursor.ins().Binary(opcode, F64X2, a, b);
        let vector = dfg.first_result(joined);
        let [low, high] = [(low, 0), (high, 1)]
            .map(|(inst, lane)| self.cursor.func.replace(inst).extractlane(vector, lane));
        self.pairs[high] = Some(Pair { low, vector: Some(vector) });
        self.joined += 1;
    }

    fn is_pair(&self, [low, high]: [Value; 2]) -> bool {
        self.pairs[high].is_some_and(|pair| pair.low == low)
    }

    /// Whether two floats are known before either is used here. They may well be before any loop.
    fn is_at_hand(&self, halves: [Value; 2], here: Inst) -> bool {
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

    /// Two floats as one value, which is there before the instruction that uses the first.
    fn vector(&mut self, halves @ [low, high]: [Value; 2], before: Inst) -> Value {
        let dfg = &self.cursor.func.dfg;
        match (self.pairs[high].filter(|pair| pair.low == low), halves.map(|it| constant(dfg, it)))
        {
            (Some(Pair { vector: Some(vector), .. }), _) => vector,
            (Some(Pair { vector: None, .. }), _) => {
                let load = dfg.value_def(low).unwrap_inst();
                let (base, offset) = address(dfg, load);
                self.cursor.goto_inst(load);
                let vector = self.cursor.ins().load(F64X2, ACCESS, base, offset);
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

fn are_neighbours(dfg: &DataFlowGraph, low: Inst, high: Inst) -> bool {
    let [(low_base, low), (high_base, high)] = [low, high].map(|access| address(dfg, access));
    low.checked_add(8) == Some(high) && are_alike(dfg, [low_base, high_base], 0)
}

/// Whether two addresses are worked out in the same way, as each access has its own arithmetic.
fn are_alike(dfg: &DataFlowGraph, values: [Value; 2], depth: usize) -> bool {
    use InstructionData::{Binary, UnaryImm};
    let made = values.map(|value| dfg.value_def(value).inst().map(|inst| dfg.insts[inst]));
    values[0] == values[1]
        || match made {
            [Some(a @ UnaryImm { .. }), Some(b)] => a == b,
            [Some(Binary { opcode, args: a }), Some(Binary { opcode: other, args: b })] => {
                matches!(opcode, Opcode::Iadd | Opcode::Imul)
                    && opcode == other
                    && depth < MAX_ADDRESS_DEPTH
                    && (0..2).all(|side| are_alike(dfg, [a[side], b[side]], depth + 1))
            }
            _ => false,
        }
}
