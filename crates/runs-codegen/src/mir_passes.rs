//! The passes over MIR, which run on each routine after lowering.
//!
//! To add one, list it in `PASSES`. An optimization that needs the constants, ranges or locations
//! of one particular call belongs in `emit`, and one on SSA values belongs in `clif_passes`.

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
