//! The variables of a frame, grouped into scopes.

use std::ops::ControlFlow::{Break, Continue};

use runs_ir::{Function, FunctionKind, LocalId, Role};
use runs_value::{Region, Tree};

use crate::frames::Frame;
use crate::path::{Key, StatePath, differences, follow, keys};
use crate::place::LocalPlace;
use crate::stop::{CallSnapshot, Stop, type_of_binding};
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
        let function = self.function_of(call);
        let is_network = function.kind == FunctionKind::Network;
        let ports =
            |ids: &[_]| ids.iter().map(|&id| self.port(frame.call, frame.call, id)).collect();
        let tick_ports = |wanted| {
            let names = self.code.tick_names().filter(|&(_, region)| region == wanted);
            let places = names.map(|(id, _)| self.tick_name(id));
            places.map(|place| self.port(frame.call, place.call, place.local)).collect()
        };
        // The ports of a test, and of the Network that is the tick, are the tick's own scopes.
        let has_no_ports = function.kind == FunctionKind::Test
            || is_network && (frame.call == 0 || self.is_tick_of_test(frame.call));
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
            ScopeKind::Inputs | ScopeKind::Outputs if has_no_ports => Vec::new(),
            ScopeKind::Inputs => ports(&function.inputs),
            ScopeKind::Outputs => ports(&function.outputs),
            ScopeKind::Changed => self.changed(),
            ScopeKind::State => tick_ports(Region::State),
            ScopeKind::Requires => tick_ports(Region::Requires),
            ScopeKind::Produces => tick_ports(Region::Produces),
        }
    }

    /// The variables that a call's source has bound.
    fn bound_variables(&self, position: usize, is_wanted: impl Fn(Role) -> bool) -> Vec<Variable> {
        let call = &self.calls[position];
        let wanted = call.names.iter().filter(|(binding, _)| is_wanted(binding.role));
        let variables = wanted.map(|(binding, value)| {
            let ty = type_of_binding(self.function_of(call), binding);
            let place = self.local_place(position, &binding.place);
            let place = place.filter(|_| binding.role != Role::LoopVariable);
            let state_path = place.and_then(|place| self.trace_to_state(place));
            Variable { state_path, ..Variable::new(&binding.name, ty, value.clone()) }
        });
        variables.collect()
    }

    fn changed(&self) -> Vec<Variable> {
        let (state, mut changes) = (&self.code.entry.state, Vec::new());
        let mut names = self.code.tick_names().filter(|&(_, region)| region == Region::State);
        let outcome = names.try_for_each(|(id, _)| {
            let path = StatePath(vec![Key::Field(self.code.root().local(id).name.clone())]);
            let (old, now) = (follow(state, &self.state_at_start, &path.0), self.state(&path));
            let (Some((ty, value)), Some(now)) = (old, now.and_then(|it| it.value)) else {
                return Continue(());
            };
            differences(value, &now, &mut Vec::new(), &mut |at, old, _| {
                if changes.len() == MAX_CHANGES {
                    return Break(());
                }
                let part = StatePath([path.0.clone(), keys(Tree { ty, value }, at).0].concat());
                changes.extend(self.state(&part).map(|new| Variable {
                    display_text: Some(format!("{} (was {})", new.summary(), old.display(&new.ty))),
                    ..new
                }));
                Continue(())
            })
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
