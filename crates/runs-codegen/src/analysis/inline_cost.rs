//! The cost model for inlining, loop unrolling and parallel dispatch.
//!
//! Costs are computed bottom-up over the call graph, and include the callees that would be inlined
//! in turn. So no chain or tree of calls can grow a function past the limits, and no edit can take
//! long to compile.

use runs_ir::FunctionId;

use crate::mir::{Callee, Instr, MirProgram, RoutineId, weight};

/// A routine up to this size is inlined.
const MAX_INLINE_SIZE: usize = 300;

/// How much one function may grow by inlining what loops call.
const MAX_INLINE_GROWTH: usize = 2000;

/// A cold callee, which runs once a tick, is inlined only while its caller stays this small, and
/// never if it has a loop or calls something large. A call costs little beside those, and an edit
/// to the callee then recompiles it alone.
const MAX_COLD_SIZE: usize = 400;

/// A loop is unrolled if it has no more iterations than this, and is then no larger than
/// `MAX_INLINE_SIZE`.
const MAX_UNROLLED_ITERATIONS: usize = 8;

/// How much one function may grow by unrolling.
const MAX_UNROLL_GROWTH: usize = 400;

/// A dispatch with no inner loop or large callee is parallel only if it can run more instructions
/// than this.
const MIN_PARALLEL_WORK: usize = 200_000;

pub(crate) struct InlineCosts(Vec<Vec<Cost>>);

#[derive(Clone, Copy)]
struct Cost {
    own: usize,
    /// With its small callees.
    inlined: usize,
    /// Its loops and those of its small callees, and its other calls.
    loops_and_calls: usize,
}

impl InlineCosts {
    pub(crate) fn of(program: &MirProgram<'_>) -> InlineCosts {
        let mut costs = InlineCosts(Vec::new());
        for (mir, function) in program.functions.iter().zip((0..).map(FunctionId)) {
            costs.0.push(Vec::new());
            for routine in &mir.routines {
                let (weight, loops) = (routine.size.weight, routine.size.loops);
                let mut cost = Cost { own: weight, inlined: weight, loops_and_calls: loops };
                for &callee in &routine.size.callees {
                    let callee = costs.get(program.resolve(function, callee));
                    let is_small = callee.inlined <= MAX_INLINE_SIZE;
                    cost.inlined += if is_small { callee.inlined } else { 0 };
                    cost.loops_and_calls += if is_small { callee.loops_and_calls } else { 1 };
                }
                costs.0[function.0 as usize].push(cost);
            }
        }
        costs
    }

    pub(crate) fn is_small(&self, routine: RoutineId) -> bool {
        self.get(routine).inlined <= MAX_INLINE_SIZE
    }

    /// Whether a dispatch over up to that many elements could take long.
    pub(crate) fn may_be_expensive(&self, dispatch: RoutineId, elements: u32) -> bool {
        let Cost { inlined, loops_and_calls, .. } = self.get(dispatch);
        elements > 1 && (loops_and_calls > 1 || inlined * elements as usize > MIN_PARALLEL_WORK)
    }

    /// Whether to inline a call into a function that has grown by `growth`. If so, adds to
    /// `growth`.
    pub(crate) fn should_inline(
        &self,
        [caller, callee]: [RoutineId; 2],
        is_hot: bool,
        growth: &mut usize,
    ) -> bool {
        let grown = *growth + self.get(callee).inlined;
        let has_room = if is_hot {
            grown <= MAX_INLINE_GROWTH
        } else {
            self.get(callee).loops_and_calls == 0 && self.get(caller).own + grown <= MAX_COLD_SIZE
        };
        let is_allowed = has_room && self.is_small(callee);
        if is_allowed {
            *growth = grown;
        }
        is_allowed
    }

    /// Whether to unroll a loop in a function that has grown by `growth`. If so, adds to `growth`.
    pub(crate) fn should_unroll(
        &self,
        iterations: usize,
        body: &[Instr],
        resolve: impl Fn(Callee) -> RoutineId,
        growth: &mut usize,
    ) -> bool {
        if iterations > MAX_UNROLLED_ITERATIONS {
            return false;
        }
        let mut size = 0;
        for instr in body {
            instr.walk(&mut |inner| {
                size += weight(inner);
                if let Instr::Call { callee, .. } = inner {
                    size += self.get(resolve(*callee)).inlined.min(MAX_INLINE_SIZE);
                }
            });
        }
        let grown = *growth + size * iterations.saturating_sub(1);
        let is_allowed = size * iterations <= MAX_INLINE_SIZE && grown <= MAX_UNROLL_GROWTH;
        if is_allowed {
            *growth = grown;
        }
        is_allowed
    }

    fn get(&self, id: RoutineId) -> Cost {
        self.0[id.function.0 as usize][id.position]
    }
}
