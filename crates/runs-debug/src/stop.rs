//! A copy of the interpreter's stack at one step.

use std::sync::Arc;

use runs_interp::Activation;
use runs_ir::{Binding, FunctionId, LocalId, Site, Value};
use rustc_hash::FxHashSet;

use crate::breakpoints::BreakpointId;
use crate::outline::Code;

/// Where a game is at rest, just before a step.
pub struct Stop {
    /// How many ticks are complete.
    pub tick: u64,
    /// How many steps of this tick, or of `init`, have run.
    pub step: u64,
    pub reason: Reason,
    pub(crate) code: Arc<Code>,
    /// From the root inwards. There is at least one.
    pub(crate) calls: Vec<Call>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    Entry,
    Step,
    Pause,
    Breakpoint(Vec<BreakpointId>),
    /// The step has run and failed. Going on from here ends the game.
    Fault {
        code: &'static str,
        message: String,
    },
}

pub(crate) struct Call {
    pub(crate) function: FunctionId,
    pub(crate) site: Site,
    pub(crate) slot: Option<u32>,
    /// Empty if the values are not known.
    pub(crate) locals: Vec<Option<Value>>,
    /// What each name in scope stands for, oldest first.
    pub(crate) names: Vec<(Binding, Option<Value>)>,
}

impl Stop {
    /// The site of every declaration's name.
    pub(crate) const NAME: Site = Site(0);

    pub(crate) fn depth(&self) -> usize {
        self.code.depth(self.calls.iter().map(|call| (call.function, call.site)))
    }
}

impl Call {
    pub(crate) fn copy(call: &Activation) -> Call {
        let ids = (0..call.code.locals.len() as u32).map(LocalId);
        let locals = ids.map(|id| call.local(id).cloned()).collect();
        let mut taken = FxHashSet::default();
        let mut names: Vec<_> = (call.code.scope(call.step.and_then(|step| step.scope)))
            .filter(|binding| taken.insert(&binding.name))
            .map(|binding| (binding.clone(), call.read(&binding.place).cloned()))
            .collect();
        names.reverse();
        Call { function: call.function, site: call.site, slot: call.slot, locals, names }
    }

    /// A call whose values are not known.
    pub(crate) fn unseen(function: FunctionId, site: Site, slot: Option<u32>) -> Call {
        Call { function, site, slot, locals: Vec::new(), names: Vec::new() }
    }

    pub(crate) fn local(&self, id: LocalId) -> Option<&Value> {
        self.locals.get(id.0 as usize)?.as_ref()
    }

    pub(crate) fn named(&self, name: &str) -> Option<&(Binding, Option<Value>)> {
        self.names.iter().find(|(binding, _)| binding.name == name)
    }
}
