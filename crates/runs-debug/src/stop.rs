//! A stop: a snapshot of the interpreter's stack at one step, and the reason for stopping.

use std::sync::Arc;

use runs_analysis::Location;
use runs_interp::Activation;
use runs_ir::{Binding, BindingId, Function, FunctionId, FunctionKind, LocalId, Role, Site};
use runs_value::{Type, Value};
use rustc_hash::FxHashSet;

use crate::breakpoints::{BreakpointId, BreakpointTarget};
use crate::step_table::DebugCode;
use crate::tick_replay::{Invocation, InvocationKind};

/// Where a game is stopped, just before a step.
pub struct Stop {
    pub reason: Reason,
    pub(crate) invocation: Invocation,
    /// How many steps of this tick, `init` or view have run.
    pub(crate) step: u64,
    pub(crate) code: Arc<DebugCode>,
    pub(crate) state_at_start: Value,
    /// From the root inwards. There is at least one.
    pub(crate) calls: Vec<CallSnapshot>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    /// The first step of the game, or of what history has of it.
    Entry,
    Step,
    Pause,
    Goto,
    Restart,
    /// The tick has run again with another state.
    Edit,
    /// The tick has run again under new code.
    Reload,
    /// `target` is that of one of the breakpoints. `note` describes a write, or a fault in a
    /// condition.
    Breakpoint {
        ids: Vec<BreakpointId>,
        target: BreakpointTarget,
        note: Option<String>,
    },
    /// The step has run and failed.
    Fault {
        code: &'static str,
        message: String,
    },
}

#[derive(Clone)]
pub(crate) struct CallSnapshot {
    pub(crate) function: FunctionId,
    pub(crate) site: Site,
    pub(crate) slot: Option<u32>,
    pub(crate) scope: Option<BindingId>,
    /// How many steps had run when it began.
    pub(crate) first_step: u64,
    /// Empty if the values are not known.
    pub(crate) locals: Vec<Option<Value>>,
    /// The value of each name in scope, oldest first.
    pub(crate) names: Vec<(Binding, Option<Value>)>,
}

impl Reason {
    /// The code of the fault that ends a test at an `expect`.
    pub const FAILED_EXPECT: &str = "expect";
}

impl Stop {
    /// The site of every declaration's name.
    pub(crate) const NAME: Site = Site(0);

    /// How many ticks are complete.
    pub fn tick(&self) -> u64 {
        self.invocation.tick()
    }

    /// The tick that starts after this one, or after `init` or the view.
    pub fn next_tick(&self) -> u64 {
        self.tick() + u64::from(self.invocation.kind() == InvocationKind::Tick)
    }

    pub(crate) fn location(&self) -> Location {
        let call = &self.calls[self.calls.len() - 1];
        self.code.locate(call.function, call.site)
    }

    /// The slot of the nearest dispatch, from that call outwards.
    pub(crate) fn slot(&self, call: usize) -> Option<u32> {
        self.calls[..=call].iter().rev().find_map(|call| call.slot)
    }

    /// Whether this is in a test's own statements or in what they call, and not in an `advance`.
    pub(crate) fn is_outside_ticks(&self) -> bool {
        self.code.is_test() && !(self.calls.len() > 1 && self.is_tick_of_test(1))
    }

    /// Such as `arcade:steer`, `list:push[int]` or `test "a jump"`.
    pub(crate) fn name_of_call(&self, position: usize) -> String {
        let call = &self.calls[position];
        let Function { name, kind, .. } = self.function_of(call);
        if *kind == FunctionKind::Test {
            return format!("test {}", self.quote(call, Stop::NAME));
        }
        let caller = self.calls[..position].last().map(|it| self.code.function(it.function));
        let instance = caller.and_then(|caller| {
            Some(&caller.code.callees[caller.callees.iter().position(|&it| it == call.function)?])
        });
        let types = instance.into_iter().flat_map(|it| &it.type_arguments).map(Type::to_string);
        match Vec::from_iter(types).join(", ") {
            types if types.is_empty() => name.to_string(),
            types => format!("{name}[{types}]"),
        }
    }

    /// A piece of a call's source, on one line.
    pub(crate) fn quote(&self, call: &CallSnapshot, site: Site) -> String {
        let text = self.code.function(call.function).source.text(site);
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn depth(&self) -> usize {
        self.code.depth(self.calls.iter().map(|call| (call.function, call.site)))
    }
}

impl CallSnapshot {
    pub(crate) fn copy(call: &Activation, code: &DebugCode) -> CallSnapshot {
        let ids = (0..call.code.locals.len() as u32).map(LocalId);
        let locals = ids.map(|id| call.local(id).cloned()).collect();
        let mut seen = FxHashSet::default();
        // A test that has been resumed inside an `advance` has reached no step since.
        let of_site = || code.step_at(call.function, call.site)?.scope;
        let scope = call.step.map_or_else(of_site, |step| step.scope);
        let mut names: Vec<_> = (call.code.scope(scope))
            .filter(|binding| seen.insert(&binding.name))
            .map(|binding| (binding.clone(), read_binding(call, binding)))
            .collect();
        names.reverse();
        let Activation { function, site, slot, first_step, .. } = *call;
        CallSnapshot { function, site, slot, scope, first_step, locals, names }
    }

    /// A call whose values are not known.
    pub(crate) fn without_values(
        function: FunctionId,
        site: Site,
        slot: Option<u32>,
    ) -> CallSnapshot {
        CallSnapshot {
            function,
            site,
            slot,
            scope: None,
            first_step: 0,
            locals: Vec::new(),
            names: Vec::new(),
        }
    }

    pub(crate) fn local(&self, id: LocalId) -> Option<&Value> {
        self.locals.get(id.0 as usize)?.as_ref()
    }

    pub(crate) fn binding(&self, name: &str) -> Option<&(Binding, Option<Value>)> {
        self.names.iter().find(|(binding, _)| binding.name == name)
    }
}

/// The type that a name has in the source. Over a table, `slot` is a member there and an `int` in
/// the IR.
pub(crate) fn type_of_binding(function: &Function, binding: &Binding) -> Type {
    keys_of_slot(function, binding).unwrap_or_else(|| function.type_at(&binding.place).clone())
}

/// A value of the type that [`type_of_binding`] gives.
pub(crate) fn read_binding(call: &Activation, binding: &Binding) -> Option<Value> {
    Some(match call.read(&binding.place)? {
        &Value::Int(slot) if keys_of_slot(call.code, binding).is_some() => {
            Value::Member(slot as u32)
        }
        value => value.clone(),
    })
}

fn keys_of_slot(function: &Function, slot: &Binding) -> Option<Type> {
    if function.kind != FunctionKind::Network || slot.role != Role::LoopVariable {
        return None;
    }
    function.bindings.iter().filter(|it| it.role == Role::Element).find_map(|element| {
        let mut list = element.place.clone();
        let is_its_slot = list.path.pop()?.index()?.as_place()? == slot.place;
        is_its_slot.then(|| function.type_at(&list).keys())?
    })
}
