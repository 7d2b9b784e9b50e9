//! The passes over Cranelift IR. They run between emission and the back end, and do what
//! Cranelift's own optimizer does not.
//!
//! They rely on two properties of what `emit` makes: only a `jump` passes block arguments, and the
//! block that a `brif` takes when its condition holds has no other predecessor. `back_edges` breaks
//! both, so it is last.

mod back_edges;
mod dce;
mod if_conversion;
mod jump_tables;
mod slp;

use cranelift_codegen::ir::Function;

#[derive(Default)]
pub(crate) struct PassStatistics {
    pub jump_tables: usize,
    pub float_pairs: usize,
}

/// Calls `after` with each pass's name and its result.
pub(crate) fn run(
    function: &mut Function,
    has_vectors: bool,
    mut after: impl FnMut(&'static str, &Function),
) -> PassStatistics {
    let mut apply = |name, pass: &mut dyn FnMut(&mut Function)| {
        pass(function);
        after(name, function);
    };
    apply("dce", &mut dce::run);
    apply("jump_tables", &mut jump_tables::run);
    apply("if_conversion", &mut if_conversion::run);
    let mut float_pairs = 0;
    if has_vectors {
        apply("slp", &mut |function| float_pairs = slp::run(function));
    }
    if float_pairs > 0 {
        apply("dce", &mut dce::run);
    }
    apply("back_edges", &mut back_edges::run);
    PassStatistics { jump_tables: function.dfg.jump_tables.len(), float_pairs }
}
