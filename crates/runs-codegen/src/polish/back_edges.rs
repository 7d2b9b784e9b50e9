//! Makes the test at the end of a loop branch straight to its start. Given a block in between,
//! Cranelift moves much of the round's work there, out of line.

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Block, Function, InstructionData};

pub(super) fn shorten_back_edges(function: &mut Function) {
    let blocks: Vec<Block> = function.layout.blocks().collect();
    let (dfg, layout) = (&mut function.stencil.dfg, &mut function.stencil.layout);
    let mut seen = EntitySet::new();
    for block in blocks {
        seen.insert(block);
        let Some(branch) = layout.last_inst(block) else { continue };
        let InstructionData::Brif { blocks: mut ways, .. } = dfg.insts[branch] else { continue };
        // Only this branch leads to the block that goes on when its condition holds.
        let between = ways[0].block(&dfg.value_lists);
        let jump = layout.first_inst(between).expect("it ends somehow");
        if let InstructionData::Jump { destination, .. } = dfg.insts[jump]
            && seen.contains(destination.block(&dfg.value_lists))
        {
            ways[0] = destination;
            let (tables, exceptions) = (&mut dfg.jump_tables, &mut dfg.exception_tables);
            dfg.insts[branch].branch_destination_mut(tables, exceptions).copy_from_slice(&ways);
            layout.remove_inst(jump);
            layout.remove_block(between);
        }
    }
}
