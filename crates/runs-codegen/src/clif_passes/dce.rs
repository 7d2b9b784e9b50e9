//! Dead code elimination (DCE), by mark and sweep from the instructions that have effects. It also
//! removes unused block parameters.
//!
//! Cranelift keeps every load, and scalar replacement loads a whole record however little of it is
//! used. Removing a load or a division is safe here because neither can trap: a check comes first.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{
    Block, BlockArg, BlockCall, DataFlowGraph, Function, Inst, Opcode, Value, ValueDef,
};

pub(super) fn run(function: &mut Function) {
    let blocks: Vec<Block> = function.layout.blocks().collect();
    let instructions: Vec<Inst> =
        blocks.iter().flat_map(|&block| function.layout.block_insts(block)).collect();
    let live = live_values(function, &instructions);
    let (dfg, layout) = (&mut function.stencil.dfg, &mut function.stencil.layout);
    for inst in instructions {
        let opcode = dfg.insts[inst].opcode();
        if !has_effect(opcode) && !dfg.inst_results(inst).iter().any(|&it| live.contains(it)) {
            layout.remove_inst(inst);
        } else if opcode == Opcode::Jump {
            let mut call = destination(dfg, inst);
            let parameters = dfg.block_params(call.block(&dfg.value_lists)).to_vec();
            let passed = parameters.into_iter().zip(call.args(&dfg.value_lists));
            let kept: Vec<BlockArg> =
                passed.filter(|&(to, _)| live.contains(to)).map(|(_, it)| it).collect();
            call.clear(&mut dfg.value_lists);
            call.extend(kept, &mut dfg.value_lists);
            dfg.insts[inst]
                .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)[0] = call;
        }
    }
    for &block in &blocks[1..] {
        for parameter in dfg.block_params(block).to_vec().into_iter().rev() {
            if !live.contains(parameter) {
                dfg.remove_block_param(parameter);
            }
        }
    }
}

/// Only a jump passes arguments to a block.
fn live_values(function: &Function, instructions: &[Inst]) -> EntitySet<Value> {
    let dfg = &function.dfg;
    let (mut passed, mut worklist) = (SecondaryMap::<Value, Vec<Value>>::new(), Vec::new());
    for &inst in instructions.iter().filter(|&&inst| has_effect(dfg.insts[inst].opcode())) {
        worklist.extend(dfg.inst_args(inst));
        if dfg.insts[inst].opcode() == Opcode::Jump {
            let call = destination(dfg, inst);
            let parameters = dfg.block_params(call.block(&dfg.value_lists));
            for (&parameter, argument) in parameters.iter().zip(call.args(&dfg.value_lists)) {
                passed[parameter].extend(argument.as_value());
            }
        }
    }
    let mut live = EntitySet::new();
    while let Some(value) = worklist.pop() {
        if live.insert(value) {
            match dfg.value_def(value) {
                ValueDef::Result(inst, _) => worklist.extend(dfg.inst_args(inst)),
                _ => worklist.extend(&passed[value]),
            }
        }
    }
    live
}

fn destination(dfg: &DataFlowGraph, jump: Inst) -> BlockCall {
    dfg.insts[jump].branch_destination(&dfg.jump_tables, &dfg.exception_tables)[0]
}

/// No load or division here can trap, since whatever would is checked first.
fn has_effect(opcode: Opcode) -> bool {
    opcode.is_terminator() || opcode.is_call() || opcode.can_store()
}
