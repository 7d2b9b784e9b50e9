//! What Cranelift's own optimiser leaves undone, done to a function just before it.

mod back_edges;
mod pairs;
mod selects;
mod sweep;
mod tables;

use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::TargetIsa;

#[derive(Default)]
pub(crate) struct Polished {
    pub jump_tables: usize,
    pub float_pairs: usize,
}

pub(crate) fn polish(function: &mut Function, isa: &dyn TargetIsa) -> Polished {
    sweep::sweep(function);
    tables::make_tables(function);
    selects::make_selects(function);
    // Every processor of these kinds has vectors.
    let has_vectors = matches!(isa.name(), "x64" | "aarch64");
    let float_pairs = if has_vectors { pairs::join_pairs(function) } else { 0 };
    if float_pairs > 0 {
        sweep::sweep(function);
    }
    back_edges::shorten_back_edges(function);
    Polished { jump_tables: function.dfg.jump_tables.len(), float_pairs }
}
