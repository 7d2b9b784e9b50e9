//! If-conversion: turns a short diamond that only chooses between integers into `select`s, which
//! cannot be mispredicted.
//!
//! Both arms then run on every path. That is safe because they hold only integer arithmetic that
//! cannot trap or touch memory.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{
    Block, BlockArg, Function, Inst, InstBuilder, InstructionData, Opcode, Value,
};

/// The most instructions that an arm may run speculatively.
const MAX_SPECULATED: usize = 6;
const MAX_SELECTS: usize = 2;
/// A longer block stays where it is, or a run of branches would move the same code again and again.
const MAX_MOVED: usize = 256;

/// A block that does a little arithmetic and jumps on.
struct Arm {
    block: Block,
    work: Vec<Inst>,
    target: Block,
    arguments: Vec<Value>,
}

pub(super) fn run(function: &mut Function) {
    let blocks: Vec<Block> = function.layout.blocks().collect();
    let mut predecessors = SecondaryMap::<Block, usize>::new();
    let dfg = &function.dfg;
    for last in blocks.iter().filter_map(|&block| function.layout.last_inst(block)) {
        for call in dfg.insts[last].branch_destination(&dfg.jump_tables, &dfg.exception_tables) {
            predecessors[call.block(&dfg.value_lists)] += 1;
        }
    }
    // An inner branch comes later, and must be gone before the one around it is short.
    for &block in blocks.iter().rev() {
        if function.layout.is_block_inserted(block) {
            convert(function, block, &mut predecessors);
        }
    }
    function.dfg.resolve_all_aliases();
}

/// Converts the branch that ends `block`, if it can.
fn convert(
    function: &mut Function,
    block: Block,
    predecessors: &mut SecondaryMap<Block, usize>,
) -> Option<()> {
    let (branch, dfg) = (function.layout.last_inst(block)?, &function.dfg);
    let InstructionData::Brif { arg: condition, blocks, .. } = dfg.insts[branch] else {
        return None;
    };
    let blocks = blocks.map(|call| call.block(&dfg.value_lists));
    let [yes, no] = blocks.map(|block| arm(function, block).filter(|_| predecessors[block] == 1));
    let (yes, no) = (yes?, no?);
    let pairs = || yes.arguments.iter().copied().zip(no.arguments.iter().copied());
    let differing: Vec<_> = pairs().filter(|(a, b)| a != b).collect();
    let are_integers = differing.iter().all(|&(a, _)| dfg.value_type(a).is_int());
    (yes.target == no.target && are_integers && differing.len() <= MAX_SELECTS).then_some(())?;

    function.layout.remove_inst(branch);
    for arm in [&yes, &no] {
        merge_block(function, block, arm.block, &arm.work);
    }
    let mut cursor = FuncCursor::new(function).at_bottom(block);
    let choose = |(a, b)| if a == b { a } else { cursor.ins().select(condition, a, b) };
    let chosen: Vec<Value> = pairs().map(choose).collect();
    predecessors[yes.target] -= 1;
    if predecessors[yes.target] > 1
        || cursor.func.layout.block_insts(yes.target).count() > MAX_MOVED
    {
        cursor.ins().jump(yes.target, &chosen.into_iter().map(BlockArg::from).collect::<Vec<_>>());
        return Some(());
    }
    let parameters = function.dfg.detach_block_params(yes.target);
    for (parameter, value) in
        parameters.as_slice(&function.dfg.value_lists).to_vec().into_iter().zip(chosen)
    {
        function.dfg.change_to_alias(parameter, value);
    }
    let rest: Vec<Inst> = function.layout.block_insts(yes.target).collect();
    merge_block(function, block, yes.target, &rest);
    Some(())
}

fn arm(function: &Function, block: Block) -> Option<Arm> {
    let (last, dfg) = (function.layout.last_inst(block)?, &function.dfg);
    let InstructionData::Jump { destination, .. } = dfg.insts[last] else { return None };
    let target = destination.block(&dfg.value_lists);
    let arguments = destination.args(&dfg.value_lists).filter_map(|it| it.as_value()).collect();
    let (mut work, mut cost) = (Vec::new(), 0);
    for inst in function.layout.block_insts(block) {
        use Opcode::*;
        match function.dfg.insts[inst].opcode() {
            Jump => break,
            Iconst | Uextend | Ireduce => {}
            Iadd | Isub | Band | Bor | Bxor | Bnot | Ishl | Sshr | Ushr | Sextend | Icmp
            | Select => {
                cost += 1;
            }
            _ => return None,
        }
        work.push(inst);
    }
    (cost <= MAX_SPECULATED).then_some(Arm { block, work, target, arguments })
}

/// Removes a block, and puts some of its instructions at the end of another.
fn merge_block(function: &mut Function, into: Block, block: Block, kept: &[Inst]) {
    while let Some(inst) = function.layout.first_inst(block) {
        function.layout.remove_inst(inst);
    }
    function.layout.remove_block(block);
    kept.iter().for_each(|&inst| function.layout.append_inst(inst, into));
}
