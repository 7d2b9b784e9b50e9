//! Estimates of code size, which the inlining heuristics read.

use super::{Callee, Check, Instr};

#[derive(Default)]
pub(crate) struct Size {
    /// The sum of the [`weight`] of every instruction.
    pub weight: usize,
    pub loops: usize,
    /// The target of each call.
    pub callees: Vec<Callee>,
}

impl Size {
    pub(crate) fn of(code: &[Instr]) -> Size {
        let mut size = Size::default();
        for instr in code {
            instr.walk(&mut |inner| {
                size.weight += weight(inner);
                size.loops += usize::from(matches!(inner, Instr::Loop(..)));
                if let Instr::Call { callee, .. } = inner {
                    size.callees.push(*callee);
                }
            });
        }
        size
    }
}

/// Roughly how many machine instructions this takes, not counting its body.
pub(crate) fn weight(instr: &Instr) -> usize {
    match instr {
        Instr::Call { .. } => 4,
        Instr::Check { check: Check::Budget(_), .. } => 0,
        Instr::Read { from, .. } => usize::from(!from.path.is_empty()),
        Instr::Block(..) | Instr::If(..) | Instr::Loop(..) => 1,
        Instr::Write { .. }
        | Instr::Shorten { .. }
        | Instr::Compute { .. }
        | Instr::Check { .. }
        | Instr::Sort { .. } => 1,
        _ => 0,
    }
}
