//! The state of the forward dataflow analyses that run with inference, and their budget.
//!
//! There are two, [`narrowing`](super::narrowing) and
//! [`definite_assignment`](super::definite_assignment). Neither can be a later pass, since the
//! first decides types, and the second what an output's name means after a branch.
//!
//! Their work is a body's paths times what is known on them. Past the budget nothing more is
//! learnt, and the body is refused.

use std::collections::BTreeMap;

use runs_ir::Site;
use runs_value::Type;

use super::InferenceContext;
use super::definite_assignment::Assigned;
use super::narrowing::{Fact, is_among, kill_facts};
use crate::access_path::{AccessPath, VariableId};
use crate::diagnostic::{Code, Problem};
use crate::items::NAME_SITE;

const MAX_FLOW_STEPS: usize = 1 << 23;

/// What is known at one point of a body.
#[derive(Debug, Clone, Default)]
pub(super) struct FlowState {
    /// After a `break`, a `continue` or a `return`.
    pub(super) unreachable: bool,
    pub(super) facts: Vec<Fact>,
    /// Only the outputs that must be assigned before they are read.
    pub(super) assigned: BTreeMap<VariableId, Assigned>,
}

impl FlowState {
    /// What holds whichever of two paths was taken.
    pub(super) fn meet(mut self, other: &FlowState) -> FlowState {
        if self.unreachable || other.unreachable {
            return if other.unreachable { self } else { other.clone() };
        }
        for (output, own) in &mut self.assigned {
            if let Some(theirs) = other.assigned.get(output) {
                *own = own.intersect(theirs);
            }
        }
        self.facts.retain(is_among(&other.facts));
        self
    }
}

impl InferenceContext<'_> {
    /// The transfer function of a write of a `ty`.
    pub(super) fn track_write(&mut self, place: &AccessPath, ty: &Type, site: Site) {
        if self.spend_flow_steps(self.flow.facts.len()) {
            kill_facts(&mut self.flow.facts, place, ty);
        }
        self.outputs.written.insert(place.variable);
        self.mark_assigned(place, site);
    }

    /// A copy of the state, for another path.
    pub(super) fn fork_flow(&mut self) -> FlowState {
        if !self.spend_flow_steps(self.flow.facts.len() + self.flow.assigned.len()) {
            self.flow = FlowState { unreachable: self.flow.unreachable, ..FlowState::default() };
        }
        self.flow.clone()
    }

    /// Counts that many more steps, and says whether they are within the budget.
    pub(super) fn spend_flow_steps(&self, steps: usize) -> bool {
        self.flow_steps.update(|taken| taken + steps);
        self.is_within_flow_budget()
    }

    pub(super) fn is_within_flow_budget(&self) -> bool {
        self.flow_steps.get() <= MAX_FLOW_STEPS
    }

    pub(super) fn check_flow_budget(&mut self) {
        if !self.is_within_flow_budget() {
            let message = format!(
                "following this body's outputs and optionals along its paths takes more than \
                 {MAX_FLOW_STEPS} steps"
            );
            let problem = Problem::new(Code::LimitExceeded, NAME_SITE, message);
            self.report(problem.help("split it into smaller Processors"));
        }
    }
}
