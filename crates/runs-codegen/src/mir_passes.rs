//! The passes over MIR, which run on each routine after lowering.

mod liveness;

use crate::mir::Routine;

type Pass = fn(&mut Routine);

/// In order. `liveness` must be last, since `emit` relies on its annotations.
const PASSES: &[(&str, Pass)] = &[("liveness", liveness::run)];

/// Calls `after` with each pass's name and its result.
pub(crate) fn run(routine: &mut Routine, mut after: impl FnMut(&'static str, &Routine)) {
    for (name, pass) in PASSES {
        pass(routine);
        after(name, routine);
    }
}
