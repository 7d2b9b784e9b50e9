//! How far a `test` has got. A test is debugged as the game that [`Test::as_game`] makes of it, whose
//! tick `n` is the test's statements since the last tick and then the real tick `n`.

use std::ops::Range;

use runs_analysis::Test;
use runs_ir::{FunctionKind, Game};
use runs_runtime::Runner;

pub(crate) fn is_test(Game { tick, .. }: &Game) -> bool {
    tick.program[tick.program.root()].code.kind == FunctionKind::Test
}

/// The ticks of the `advance` that the test is in, at the runner's current snapshot.
pub(crate) fn current_advance(runner: &Runner) -> Option<Range<u64>> {
    is_test(runner.game()).then(|| Test::current_advance(runner.memory(), runner.ticks()))?
}

/// Whether the next tick has none of the test's own steps.
pub(crate) fn is_mid_advance(runner: &Runner) -> bool {
    current_advance(runner).is_some_and(|ticks| ticks.contains(&runner.ticks()))
}

pub(crate) fn has_ended(runner: &Runner) -> bool {
    is_test(runner.game()) && runner.ticks() > 0 && current_advance(runner).is_none()
}
