//! Tells the statements that are a Network's phases from those that the analyzer added, such as the
//! loop of a comprehension in an argument.

use runs_ir::{Block, Stmt, StmtKind};

/// Whether the author wrote this statement of `block` as a phase or as what an arc does.
pub(crate) fn is_phase(statement: &Stmt, block: &Block) -> bool {
    // Where a phase has values to work out first, its step is on an empty statement before those.
    let holds_step_of = |phase: &Stmt| phase.site == statement.site && has_earlier_step(phase);
    let only_holds_step = is_empty(statement) && block.iter().any(holds_step_of);
    !only_holds_step && !is_computation(statement)
}

/// Whether a phase is a firing or an `iterate:` that has no step of its own.
pub(crate) fn has_earlier_step(phase: &Stmt) -> bool {
    phase.step.is_none() && matches!(phase.kind, StmtKind::Call { .. } | StmtKind::Range { .. })
}

/// Whether it does nothing but work out or check a value.
pub(crate) fn is_computation(statement: &Stmt) -> bool {
    let is_plain = match &statement.kind {
        StmtKind::Assign { .. } | StmtKind::Require(_) | StmtKind::CheckIndices(_) => return true,
        StmtKind::If { arms, .. } => !arms.is_empty() && arms.iter().all(|arm| arm.step.is_none()),
        StmtKind::Range { body, .. } | StmtKind::Each { body, .. } => !body.is_empty(),
        _ => false,
    };
    is_plain
        && statement.step.is_none()
        && stacker::maybe_grow(128 << 10, 2 << 20, || {
            statement.blocks().into_iter().flatten().all(is_computation)
        })
}

fn is_empty(statement: &Stmt) -> bool {
    matches!(&statement.kind, StmtKind::If { arms, .. } if arms.is_empty())
}
