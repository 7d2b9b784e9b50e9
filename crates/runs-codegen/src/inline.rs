//! Chooses which calls to inline, and which loops to unroll.
//!
//! Sizes count what is inlined in turn, so no chain or tree of calls can make a function grow past
//! the caps, and so no edit can take long to compile.

use runs_ir::FunctionId;

use crate::lowered::{RoutineId, Routines};
use crate::mir::{Callee, Check, Instr};

/// A routine up to this size is inlined.
const SMALL: usize = 300;

/// How much one function may grow by inlining what loops call.
const MAX_GROWTH: usize = 2000;

/// What runs only once a tick is inlined only while its caller stays this small, and never if it
/// has a loop or calls something large. A call costs little beside those, and an edit to it then
/// leaves its neighbours alone.
const MAX_COLD_SIZE: usize = 400;

/// A loop is unrolled if it has no more rounds than this, and is then no larger than `SMALL`.
const FEW_ROUNDS: usize = 8;

/// How much one function may grow by unrolling.
const MAX_UNROLLED: usize = 400;

/// A dispatch that cannot run this many instructions is not worth timing.
const LIGHT: usize = 200_000;

pub(crate) struct Sizes(Vec<Vec<Size>>);

#[derive(Clone, Copy)]
struct Size {
    own: usize,
    /// With its small callees.
    whole: usize,
    /// Its loops and those of its small callees, and its other calls.
    unknowns: usize,
}

impl Sizes {
    pub(crate) fn of(routines: &Routines<'_>) -> Sizes {
        let mut sizes = Sizes(Vec::new());
        for (lowered, function) in routines.functions.iter().zip((0..).map(FunctionId)) {
            sizes.0.push(Vec::new());
            for routine in &lowered.routines {
                let mut size =
                    Size { own: routine.size, whole: routine.size, unknowns: routine.loops };
                for &callee in &routine.callees {
                    let callee = sizes.get(routines.resolve(function, callee));
                    let is_small = callee.whole <= SMALL;
                    size.whole += if is_small { callee.whole } else { 0 };
                    size.unknowns += if is_small { callee.unknowns } else { 1 };
                }
                sizes.0[function.0 as usize].push(size);
            }
        }
        sizes
    }

    pub(crate) fn is_small(&self, routine: RoutineId) -> bool {
        self.get(routine).whole <= SMALL
    }

    /// Whether a dispatch over up to that many elements could take long.
    pub(crate) fn may_be_heavy(&self, dispatch: RoutineId, elements: u32) -> bool {
        let Size { whole, unknowns, .. } = self.get(dispatch);
        elements > 1 && (unknowns > 1 || whole * elements as usize > LIGHT)
    }

    /// Whether a function that has grown so much already is to inline a call. If so, it grows.
    pub(crate) fn admit(
        &self,
        [caller, callee]: [RoutineId; 2],
        is_hot: bool,
        growth: &mut usize,
    ) -> bool {
        let grown = *growth + self.get(callee).whole;
        let has_room = if is_hot {
            grown <= MAX_GROWTH
        } else {
            self.get(callee).unknowns == 0 && self.get(caller).own + grown <= MAX_COLD_SIZE
        };
        let is_admitted = has_room && self.is_small(callee);
        if is_admitted {
            *growth = grown;
        }
        is_admitted
    }

    /// Whether a function that has grown so much by unrolling is to unroll a loop. If so, it grows.
    pub(crate) fn unroll(
        &self,
        rounds: usize,
        body: &[Instr],
        resolve: impl Fn(Callee) -> RoutineId,
        growth: &mut usize,
    ) -> bool {
        if rounds > FEW_ROUNDS {
            return false;
        }
        let mut size = 0;
        for instr in body {
            instr.walk(&mut |inner| {
                size += weight(inner);
                if let Instr::Call { callee, .. } = inner {
                    size += self.get(resolve(*callee)).whole.min(SMALL);
                }
            });
        }
        let grown = *growth + size * rounds.saturating_sub(1);
        let is_admitted = size * rounds <= SMALL && grown <= MAX_UNROLLED;
        if is_admitted {
            *growth = grown;
        }
        is_admitted
    }

    fn get(&self, id: RoutineId) -> Size {
        self.0[id.function.0 as usize][id.position]
    }
}

/// Roughly how many machine instructions one is, its body aside.
pub(crate) fn weight(instr: &Instr) -> usize {
    match instr {
        Instr::Call { .. } => 4,
        Instr::Check { check: Check::Budget(_), .. } => 0,
        Instr::Read { from, .. } => usize::from(!from.path.is_empty()),
        Instr::Block(..) | Instr::When(..) | Instr::Loop(..) => 1,
        Instr::Write { .. } | Instr::Compute { .. } | Instr::Check { .. } | Instr::Sort { .. } => 1,
        _ => 0,
    }
}
