//! Switch lowering: turns a long, dense chain of equality tests of one value, such as a dispatch's
//! guards on an enum, into a jump table.
//!
//! The tests after the first have no effects, so they can be skipped. Where a number is tested
//! twice, the table takes the first match.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    Block, Function, Inst, InstBuilder, InstructionData, JumpTableData, Opcode, Value,
};

/// Tests are predicted better than a table's jump. A chain of 32 was measured to be no slower.
const MIN_CASES: usize = 40;

/// How many entries a table may have for each case.
const MAX_SPARSENESS: usize = 4;

/// A block's last branch, which goes to `matched` if the scrutinee is that number.
#[derive(Clone, Copy)]
struct Case {
    block: Block,
    branch: Inst,
    scrutinee: Value,
    number: usize,
    matched: Block,
    otherwise: Block,
}

pub(super) fn run(function: &mut Function) {
    let mut next = function.layout.entry_block();
    while let Some(block) = next {
        // Each successor of a case has no other predecessor.
        let follower = |earlier: &Case| {
            case(function, earlier.otherwise)
                .filter(|it| it.scrutinee == earlier.scrutinee && only_tests(function, it))
        };
        let chain: Vec<Case> = std::iter::successors(case(function, block), follower).collect();
        let size = chain.iter().map(|case| case.number + 1).max().unwrap_or(0);
        let is_dense = chain.len() >= MIN_CASES && size <= MAX_SPARSENESS * chain.len();
        if is_dense {
            replace(function, &chain, size);
        }
        let last = chain.last().filter(|_| !is_dense).map_or(block, |case| case.block);
        next = function.layout.next_block(last);
    }
}

fn case(function: &Function, block: Block) -> Option<Case> {
    use InstructionData::{Brif, IntCompare, Unary, UnaryImm};
    let (branch, dfg) = (function.layout.last_inst(block)?, &function.dfg);
    let definition = |value| Some(dfg.insts[dfg.value_def(value).inst()?]);
    let Brif { arg: condition, blocks, .. } = dfg.insts[branch] else { return None };
    let Unary { opcode: Opcode::Uextend, arg: holds } = definition(condition)? else { return None };
    let IntCompare { cond: IntCC::Equal, args: [scrutinee, number], .. } = definition(holds)?
    else {
        return None;
    };
    let UnaryImm { imm: number, .. } = definition(number)? else { return None };
    let number = u16::try_from(number.bits()).ok().filter(|_| dfg.value_type(scrutinee) == I64)?;
    let [matched, otherwise] = blocks.map(|call| call.block(&dfg.value_lists));
    Some(Case { block, branch, scrutinee, number: number.into(), matched, otherwise })
}

fn only_tests(function: &Function, case: &Case) -> bool {
    use Opcode::{Brif, Icmp, Iconst, Uextend};
    let mut opcodes =
        function.layout.block_insts(case.block).map(|inst| function.dfg.insts[inst].opcode());
    opcodes.all(|opcode| matches!(opcode, Iconst | Icmp | Uextend | Brif))
}

fn replace(function: &mut Function, chain: &[Case], size: usize) {
    let (first, last) = (chain[0], chain[chain.len() - 1]);
    // An arm may use a value that was computed for a test. Cranelift drops the rest.
    for case in &chain[1..] {
        function.layout.remove_inst(case.branch);
        while let Some(inst) = function.layout.first_inst(case.block) {
            function.layout.remove_inst(inst);
            function.layout.insert_inst(inst, first.branch);
        }
        function.layout.remove_block(case.block);
    }
    let mut targets = vec![last.otherwise; size];
    chain.iter().rev().for_each(|case| targets[case.number] = case.matched);
    let mut call = |block| function.dfg.block_call(block, &[]);
    let (default, calls) = (call(last.otherwise), Vec::from_iter(targets.into_iter().map(call)));
    let table = function.create_jump_table(JumpTableData::new(default, &calls));

    let mut cursor = FuncCursor::new(function).at_inst(first.branch);
    let past = cursor.ins().iconst(I64, size as i64);
    let entry = cursor.ins().umin(first.scrutinee, past);
    let entry = cursor.ins().ireduce(I32, entry);
    function.replace(first.branch).br_table(entry, table);
}
