//! Resolves a place that the user names in a frame, and traces it through arguments and outputs to
//! the part of the state that it stands for.

use runs_ir::{ExprKind, LocalId, Place, Projection, StmtKind};
use runs_value::{Type, Value, json};
use serde_json::Value as Json;

use crate::frames::Frame;
use crate::path::{self, Key, StatePath, format_path, part, positions};
use crate::sources::Sources;
use crate::stop::Stop;
use crate::tick_replay::InvocationKind;
use crate::variable::Variable;

/// A part of a local of one of a stop's calls.
#[derive(Clone)]
pub(crate) struct LocalPlace {
    pub(crate) call: usize,
    pub(crate) local: LocalId,
    pub(crate) keys: Vec<Key>,
}

impl Sources {
    /// The part of the state that a place is, or that it was passed from or goes to.
    pub fn state_path(&self, stop: &Stop, frame: &Frame, text: &str) -> Result<StatePath, String> {
        let path = stop.trace_to_state(self.resolve_place(stop, frame, text)?);
        path.ok_or_else(|| format!("`{}` is not a part of the state", text.trim()))
    }

    /// Evaluates an expression to JSON, to be assigned to the state at `path`.
    pub fn value_for(
        &self,
        stop: &Stop,
        frame: &Frame,
        path: &StatePath,
        text: &str,
    ) -> Result<Json, String> {
        let ty = positions(stop.code.state(), &path.0).map(|(_, ty)| ty.without_optional());
        if matches!(ty, Some(Type::Enum(it)) if it.members.iter().any(|member| member == text.trim()))
        {
            return Ok(text.trim().into());
        }
        let Variable { ty, value, .. } =
            self.evaluate(stop, frame, text).map_err(|it| it.to_string())?;
        Ok(json::write(&ty, &value.expect("an expression has a value")))
    }

    pub(crate) fn resolve_place(
        &self,
        stop: &Stop,
        frame: &Frame,
        text: &str,
    ) -> Result<LocalPlace, String> {
        let call = stop.calls.get(frame.call).ok_or("the game has moved since")?;
        let index =
            |text: &str| match self.evaluate(stop, frame, text).map_err(|it| it.to_string())?.value
            {
                Some(Value::Int(index @ 0..)) => Ok(index as usize),
                _ => Err(format!("`{text}` is not an index")),
            };
        let keys = path::parse(text, index)?;
        let [Key::Field(name), keys @ ..] = &keys[..] else {
            unreachable!("a place starts with a name")
        };
        let root = stop.code.root();
        let whole = match call.binding(name) {
            Some((binding, _)) => stop.local_place(frame.call, &binding.place),
            None => (root.outputs.iter().chain(&root.inputs).copied())
                .find(|&id| root.local(id).name == *name)
                .map(|local| LocalPlace { call: 0, local, keys: Vec::new() }),
        };
        let mut place = whole.ok_or_else(|| format!("there is no `{name}` here"))?;
        place.keys.extend_from_slice(keys);
        let ty = &stop.function_of(&stop.calls[place.call]).local(place.local).ty;
        positions(ty, &place.keys).ok_or_else(|| format!("there is no `{}`", text.trim()))?;
        Ok(place)
    }
}

impl Stop {
    /// A part of the state, as far as this tick has got.
    pub(crate) fn state(&self, path: &StatePath) -> Option<Variable> {
        let local = self.code.state_local(path)?;
        let (at, ty) = positions(&self.code.root().local(local).ty, &path.0[1..])?;
        let value = part(self.calls[0].local(local)?, &at)?.clone();
        let variable = Variable::new(&path.to_string(), ty.clone(), Some(value));
        Some(Variable { state_path: Some(path.clone()), expression: None, ..variable })
    }

    pub(crate) fn local_place(&self, call: usize, place: &Place) -> Option<LocalPlace> {
        let owner = &self.calls[call];
        let mut at = Vec::new();
        for projection in &place.path {
            match projection {
                Projection::Field(position) => at.push(*position),
                Projection::Index { index, .. } => match self.value_of(owner, index)? {
                    Value::Int(index) => at.push(index.try_into().ok()?),
                    _ => return None,
                },
                Projection::Present => {}
                Projection::MemberField { .. } => return None,
            }
        }
        let (keys, _) = path::keys(&self.function_of(owner).local(place.local).ty, &at);
        Some(LocalPlace { call, local: place.local, keys })
    }

    pub(crate) fn trace_to_state(&self, place: LocalPlace) -> Option<StatePath> {
        let outwards = |it: &LocalPlace| self.argument(it).or_else(|| self.destination(it));
        std::iter::successors(Some(place), outwards).find_map(|it| self.in_state(&it))
    }

    pub(crate) fn in_state(&self, place: &LocalPlace) -> Option<StatePath> {
        let root = self.code.root();
        let is_port =
            place.call == 0 && root.inputs.iter().chain(&root.outputs).any(|&it| it == place.local);
        let name = Key::Field(is_port.then(|| root.local(place.local).name.clone())?);
        let path = StatePath([&[name], &place.keys[..]].concat());
        self.code.state_local(&path).map(|_| path)
    }

    /// The caller's place that was passed for an input, or for the output of the same name.
    pub(crate) fn argument(&self, place: &LocalPlace) -> Option<LocalPlace> {
        let (position, caller) =
            (self.input_position(place)?, &self.calls[place.call.checked_sub(1)?]);
        let mut found_call = None;
        for outer in &self.function_of(caller).body {
            outer.walk(&mut |statement| match &statement.kind {
                StmtKind::Call { call, .. } if statement.site == caller.site => {
                    found_call = Some(call)
                }
                _ => statement.exprs().into_iter().for_each(|expr| {
                    expr.walk(&mut |part| match &part.kind {
                        ExprKind::Call(call) if part.site == caller.site => found_call = Some(call),
                        _ => {}
                    });
                }),
            });
        }
        let mut argument = found_call?.arguments.get(position)?;
        while let ExprKind::Convert(inner) | ExprKind::Cast(inner) = &argument.kind {
            argument = inner;
        }
        let mut passed = self.local_place(place.call - 1, &argument.as_place()?)?;
        passed.keys.extend_from_slice(&place.keys);
        Some(passed)
    }

    /// Explains a place that no statement has changed and that was not passed from another place.
    pub(crate) fn describe_unwritten(&self, place: &LocalPlace) -> String {
        let function = self.function_of(&self.calls[place.call]);
        let text = format_path(&function.local(place.local).name, &place.keys);
        match (self.input_position(place), place.call.checked_sub(1).map(|it| &self.calls[it])) {
            (Some(_), None) if self.invocation.kind() == InvocationKind::View => {
                format!("`{text}` is as the last tick produced it")
            }
            (Some(_), None) => {
                format!("`{text}` is an input, which the host gave before this tick")
            }
            (Some(_), Some(caller)) => {
                format!("`{text}` is as it was passed by `{}`", self.quote(caller, caller.site))
            }
            (None, None) => format!("no statement of this tick has changed `{text}`"),
            (None, Some(_)) => {
                format!("no statement of this call of {} has changed `{text}`", function.name)
            }
        }
    }

    /// The caller's place that an output will be written to.
    fn destination(&self, place: &LocalPlace) -> Option<LocalPlace> {
        let outputs = &self.function_of(&self.calls[place.call]).outputs;
        let output = outputs.iter().position(|&it| it == place.local)?;
        let (caller, mut destination) = (&self.calls[place.call.checked_sub(1)?], None);
        for outer in &self.function_of(caller).body {
            outer.walk(&mut |statement| match &statement.kind {
                StmtKind::Call { writes, .. } if statement.site == caller.site => {
                    destination = writes.iter().find(|it| it.output == output).map(|it| &it.place);
                }
                _ => {}
            });
        }
        let mut written = self.local_place(place.call - 1, destination?)?;
        written.keys.extend_from_slice(&place.keys);
        Some(written)
    }

    fn input_position(&self, place: &LocalPlace) -> Option<usize> {
        let function = self.function_of(&self.calls[place.call]);
        let name = &function.local(place.local).name;
        let is_output = function.outputs.contains(&place.local);
        function
            .inputs
            .iter()
            .position(|&it| it == place.local || is_output && function.local(it).name == *name)
    }
}
