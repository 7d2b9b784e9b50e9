//! The variables of a frame, grouped into scopes.

use std::ops::ControlFlow::{Break, Continue};

use runs_ir::{Function, FunctionKind, LocalId, Role};
use runs_value::{Region, Value};

use crate::frames::Frame;
use crate::path::{StatePath, differences, keys};
use crate::place::LocalPlace;
use crate::stop::{CallSnapshot, Stop};
use crate::tick_replay::InvocationKind;
use crate::variable::Variable;

const MAX_CHANGES: usize = 200;

#[derive(Debug, Clone)]
pub struct Scope {
    pub kind: ScopeKind,
    pub variables: Vec<Variable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// Each says why it is true or false.
    Guards,
    Locals,
    /// `.` and `slot`.
    Element,
    /// As they were passed.
    Inputs,
    /// As written so far.
    Outputs,
    /// The parts of the state that differ from when this tick began.
    Changed,
    /// As this tick has left it so far.
    State,
    Requires,
    Produces,
}

impl Stop {
    /// The frame's own scopes and then the tick's, less those that are empty.
    pub fn scopes(&self, frame: &Frame) -> Vec<Scope> {
        use ScopeKind::*;
        let kinds = [Guards, Locals, Element, Inputs, Outputs, Changed, State, Requires, Produces];
        let scopes =
            kinds.into_iter().map(|kind| Scope { kind, variables: self.scope(frame, kind) });
        scopes.filter(|scope| !scope.variables.is_empty()).collect()
    }

    pub fn scope(&self, frame: &Frame, kind: ScopeKind) -> Vec<Variable> {
        let call = &self.calls[frame.call];
        let (function, root) = (self.function_of(call), self.code.root());
        let is_network = function.kind == FunctionKind::Network;
        let ports =
            |ids: &[_]| ids.iter().map(|&id| self.port(frame.call, frame.call, id)).collect();
        let tick_ports = |region, ports: &[LocalId], otherwise| {
            let region_of = |id| self.code.entry.home(&root.local(id).name, otherwise).0;
            let ports = ports.iter().filter(|&&id| region_of(id) == region);
            ports.map(|&id| self.port(frame.call, 0, id)).collect()
        };
        match kind {
            _ if call.locals.is_empty() => Vec::new(),
            // No tick is under way, and the view's own ports are all that it sees of the game.
            ScopeKind::Requires | ScopeKind::Produces
                if self.invocation.kind() == InvocationKind::View =>
            {
                Vec::new()
            }
            ScopeKind::Guards => self.guards(call),
            ScopeKind::Locals | ScopeKind::Element => {
                self.bound_variables(frame.call, |role| match role {
                    Role::LoopVariable | Role::Element => {
                        is_network == (kind == ScopeKind::Element)
                    }
                    _ => role == Role::Local && kind == ScopeKind::Locals,
                })
            }
            // The ports of the Network that is the tick are the tick's own scopes.
            ScopeKind::Inputs | ScopeKind::Outputs if frame.call == 0 && is_network => Vec::new(),
            ScopeKind::Inputs => ports(&function.inputs),
            ScopeKind::Outputs => ports(&function.outputs),
            ScopeKind::Changed => self.changed(),
            ScopeKind::State => tick_ports(Region::State, &root.outputs, Region::Produces),
            ScopeKind::Requires => tick_ports(Region::Requires, &root.inputs, Region::Requires),
            ScopeKind::Produces => tick_ports(Region::Produces, &root.outputs, Region::Produces),
        }
    }

    /// The variables that a call's source has bound.
    fn bound_variables(&self, position: usize, is_wanted: impl Fn(Role) -> bool) -> Vec<Variable> {
        let call = &self.calls[position];
        let wanted = call.names.iter().filter(|(binding, _)| is_wanted(binding.role));
        let variables = wanted.map(|(binding, value)| {
            let ty = self.function_of(call).type_at(&binding.place);
            let state_path = self
                .local_place(position, &binding.place)
                .and_then(|place| self.trace_to_state(place));
            Variable { state_path, ..Variable::new(&binding.name, ty.clone(), value.clone()) }
        });
        variables.collect()
    }

    fn changed(&self) -> Vec<Variable> {
        let state = &self.code.entry.state;
        let entries = self.state_at_start.parts().iter().enumerate().map(|(position, old)| {
            let now = self.state(&StatePath(keys(state, &[position]).0));
            now.and_then(|it| it.value).unwrap_or_else(|| old.clone())
        });
        let (now, mut changes) = (Value::record(entries.collect()), Vec::new());
        let outcome =
            differences(&self.state_at_start, &now, &mut Vec::new(), &mut |at, old, _| {
                if changes.len() == MAX_CHANGES {
                    return Break(());
                }
                changes.extend(self.state(&StatePath(keys(state, at).0)).map(|new| Variable {
                    display_text: Some(format!("{} (was {})", new.summary(), old.display(&new.ty))),
                    ..new
                }));
                Continue(())
            });
        let more = Variable {
            display_text: Some("and more".into()),
            ..Variable::new("...", state.clone(), None)
        };
        changes.extend(outcome.is_break().then_some(more));
        changes
    }

    pub(crate) fn function_of(&self, call: &CallSnapshot) -> &Function {
        &self.code.function(call.function).code
    }

    /// An input or output of `owner`. It has no expression if its name is shadowed.
    fn port(&self, seen_from: usize, owner: usize, id: LocalId) -> Variable {
        let state_path =
            self.trace_to_state(LocalPlace { call: owner, local: id, keys: Vec::new() });
        let (seen_from, owner) = (&self.calls[seen_from], &self.calls[owner]);
        let local = self.function_of(owner).local(id);
        let mut variable = Variable::new(&local.name, local.ty.clone(), owner.local(id).cloned());
        if let Some((binding, _)) = seen_from.binding(&local.name)
            && !(std::ptr::eq(seen_from, owner) && binding.place == id.into())
        {
            variable.expression = None;
        }
        Variable { state_path, ..variable }
    }
}
