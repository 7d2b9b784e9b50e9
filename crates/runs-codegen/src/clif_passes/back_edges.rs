//! Jump threading of back edges: makes the test at the bottom of a loop branch straight to its
//! header. Given a block in between, Cranelift sinks much of the iteration's work into it, out of
//! line.
//!
//! The block that is removed holds only a jump, and has no other predecessor.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Block, Function, InstructionData};

pub(super) fn run(function: &mut Function) {
    let blocks: Vec<Block> = function.layout.blocks().collect();
    let (dfg, layout) = (&mut function.stencil.dfg, &mut function.stencil.layout);
    let mut seen = EntitySet::new();
    for block in blocks {
        seen.insert(block);
        let Some(branch) = layout.last_inst(block) else { continue };
        let InstructionData::Brif { blocks: mut successors, .. } = dfg.insts[branch] else {
            continue;
        };
        // The successor for a true condition has no other predecessor.
        let between = successors[0].block(&dfg.value_lists);
        let jump = layout.first_inst(between).expect("it ends somehow");
        if let InstructionData::Jump { destination, .. } = dfg.insts[jump]
            && seen.contains(destination.block(&dfg.value_lists))
        {
            successors[0] = destination;
            let (tables, exceptions) = (&mut dfg.jump_tables, &mut dfg.exception_tables);
            dfg.insts[branch]
                .branch_destination_mut(tables, exceptions)
                .copy_from_slice(&successors);
            layout.remove_inst(jump);
            layout.remove_block(between);
        }
    }
}
