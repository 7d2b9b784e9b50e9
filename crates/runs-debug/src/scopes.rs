//! The variables of a frame, in groups.

use runs_ir::{Function, FunctionKind, LocalId, Region, Role};

use crate::frames::Frame;
use crate::stop::{Call, Stop};
use crate::variable::Variable;

#[derive(Debug, Clone)]
pub struct Scope {
    pub kind: ScopeKind,
    pub variables: Vec<Variable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    Locals,
    /// `.` and `slot`.
    Element,
    /// As they were passed.
    Inputs,
    /// As written so far.
    Outputs,
    State,
    Requires,
    Produces,
}

impl Stop {
    /// The frame's own scopes and then the tick's, less those that are empty.
    pub fn scopes(&self, frame: &Frame) -> Vec<Scope> {
        let call = &self.calls[frame.call];
        let function = self.function_of(call);
        let (element, locals) = (self.named(call))
            .filter(|(role, _)| matches!(role, Role::Local | Role::LoopVariable | Role::Element))
            .partition::<Vec<_>, _>(|(role, _)| {
                function.kind == FunctionKind::Network && *role != Role::Local
            });
        let variables = |named: Vec<(Role, _)>| named.into_iter().map(|(_, it)| it).collect();
        let mut scopes = vec![
            Scope { kind: ScopeKind::Locals, variables: variables(locals) },
            Scope { kind: ScopeKind::Element, variables: variables(element) },
        ];
        // The ports of the Network that is the tick are the tick's own scopes.
        if frame.call > 0 || function.kind != FunctionKind::Network {
            let ports = |ids: &[_]| ids.iter().map(|&id| self.port(call, call, id)).collect();
            scopes.push(Scope { kind: ScopeKind::Inputs, variables: ports(&function.inputs) });
            scopes.push(Scope { kind: ScopeKind::Outputs, variables: ports(&function.outputs) });
        }
        scopes.extend(self.tick_scopes(call));
        scopes.retain(|scope| !scope.variables.is_empty() && !call.locals.is_empty());
        scopes
    }

    /// What the names in a call's source stand for.
    pub(crate) fn named<'a>(&'a self, call: &'a Call) -> impl Iterator<Item = (Role, Variable)> {
        call.names.iter().map(move |(binding, value)| {
            let ty = self.function_of(call).type_at(&binding.place);
            (binding.role, Variable::named(&binding.name, ty.clone(), value.clone()))
        })
    }

    /// State as this tick has left it so far, `requires` and `produces`.
    pub(crate) fn tick_scopes(&self, seen_from: &Call) -> [Scope; 3] {
        let root = &self.calls[0];
        let function = self.function_of(root);
        let scope = |kind, region, ports: &[LocalId], otherwise| {
            let home = |id| self.code.entry.home(&function.local(id).name, otherwise).0;
            let ports = ports.iter().filter(|&&id| home(id) == region);
            Scope { kind, variables: ports.map(|&id| self.port(seen_from, root, id)).collect() }
        };
        [
            scope(ScopeKind::State, Region::State, &function.outputs, Region::Produces),
            scope(ScopeKind::Requires, Region::Requires, &function.inputs, Region::Requires),
            scope(ScopeKind::Produces, Region::Produces, &function.outputs, Region::Produces),
        ]
    }

    pub(crate) fn function_of(&self, call: &Call) -> &Function {
        &self.code.function(call.function).code
    }

    /// An input or output of `owner`. It has no expression if its name means something else.
    fn port(&self, seen_from: &Call, owner: &Call, id: LocalId) -> Variable {
        let local = self.function_of(owner).local(id);
        let mut variable = Variable::named(&local.name, local.ty.clone(), owner.local(id).cloned());
        if let Some((binding, _)) = seen_from.named(&local.name)
            && !(std::ptr::eq(seen_from, owner) && binding.place == id.into())
        {
            variable.expression = None;
        }
        variable
    }
}
