//! A limit on the work of following a [`Flow`] through one body, which is its paths times what is
//! known on them. Past it nothing more is learnt, and the body is refused.

use runs_ir::Expr;

use super::Checker;
use super::flow::{self, Fact, Flow};
use crate::diagnostic::{Code, Problem};
use crate::items::NAME_SITE;

const MOST_STEPS: usize = 1 << 23;

impl Checker<'_> {
    /// Counts that many more steps, and says whether they are within the limit.
    pub(super) fn can_track(&self, steps: usize) -> bool {
        self.tracking_steps.update(|taken| taken + steps);
        self.is_tracking()
    }

    pub(super) fn is_tracking(&self) -> bool {
        self.tracking_steps.get() <= MOST_STEPS
    }

    /// A copy of the flow, for another path.
    pub(super) fn fork_flow(&mut self) -> Flow {
        if !self.can_track(self.flow.facts.len() + self.flow.assigned.len()) {
            self.flow = Flow { unreachable: self.flow.unreachable, ..Flow::default() };
        }
        self.flow.clone()
    }

    /// What is known if `condition` turns out to be `outcome`.
    pub(super) fn facts_if(&self, condition: &Expr, outcome: bool) -> Vec<Fact> {
        if self.is_tracking() { flow::facts_if(condition, outcome) } else { Vec::new() }
    }

    pub(super) fn report_if_untracked(&mut self) {
        if !self.is_tracking() {
            let message = format!(
                "following this body's outputs and optionals along its paths takes more than \
                 {MOST_STEPS} steps"
            );
            let problem = Problem::new(Code::LimitExceeded, NAME_SITE, message);
            self.report(problem.help("split it into smaller Processors"));
        }
    }
}
