//! What Cranelift's own optimiser leaves undone, done to a function just before it.

mod back_edges;
mod pairs;
mod selects;
mod sweep;
mod tables;

use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::TargetIsa;

pub(crate) fn polish(function: &mut Function, isa: &dyn TargetIsa) {
    sweep::sweep(function);
    tables::make_tables(function);
    selects::make_selects(function);
    // Every processor of these kinds has vectors.
    if matches!(isa.name(), "x64" | "aarch64") && pairs::join_pairs(function) {
        sweep::sweep(function);
    }
    back_edges::shorten_back_edges(function);
}
