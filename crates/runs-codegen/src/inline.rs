//! Chooses which calls to inline. Sizes count what is inlined in turn, so no chain or tree of calls
//! can make a function grow past the caps.

use crate::mir::{Instr, Routine};

/// A routine up to this size is inlined.
const SMALL: usize = 300;

/// How much one routine may grow by inlining.
const MAX_GROWTH: usize = 6000;

pub(crate) fn choose(routines: &mut [Routine]) {
    let mut sizes = Vec::new();
    for routine in routines {
        let mut growth = 0;
        let own = visit(&mut routine.body, &sizes, &mut growth);
        sizes.push(own + growth);
    }
}

/// Marks the calls in some code, and gives its own size.
fn visit(code: &mut [Instr], sizes: &[usize], growth: &mut usize) -> usize {
    let size = |instr: &mut Instr| match instr {
        Instr::Call { routine, inline, .. } => {
            let size = sizes[*routine];
            *inline = size <= SMALL && *growth + size <= MAX_GROWTH;
            *growth += if *inline { size } else { 0 };
            4
        }
        Instr::Block(_, body) | Instr::When(_, _, body) | Instr::Loop(_, body) => {
            1 + visit(&mut body.code, sizes, growth)
        }
        Instr::Read { from, .. } => usize::from(!from.path.is_empty()),
        Instr::Write { .. } | Instr::Compute { .. } | Instr::Check { .. } | Instr::Sort { .. } => 1,
        _ => 0,
    };
    code.iter_mut().map(size).sum()
}
