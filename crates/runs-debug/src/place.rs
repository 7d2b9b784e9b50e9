//! Resolves a place that the user names in a frame, and traces it through arguments and outputs to
//! the part of the state that it stands for.

use runs_ir::{Expr, ExprKind, Function, LocalId, Place, Projection, Role, StmtKind};
use runs_value::{Type, Value, json};
use serde_json::Value as Json;

use crate::frames::Frame;
use crate::path::{self, Key, StatePath, follow, format_path, index_key, is_in_name, may_have};
use crate::sources::Sources;
use crate::stop::Stop;
use crate::tick_replay::InvocationKind;
use crate::variable::Variable;

const OLD_VALUE: &str = "__old_";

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
        let old = stop.state(path).map(|old| Variable { name: OLD_VALUE.into(), ..old });
        let members = old.as_ref().and_then(|old| old.ty.without_optional().as_enum());
        if members.is_some_and(|it| it.position(text.trim()).is_some()) {
            return Ok(text.trim().into());
        }
        // Members and tables need a type to be expected, and the other arm gives them one.
        let with_hint = format!("if false then {OLD_VALUE} else ({text})");
        let hinted = old.filter(|old| old.ty.repr().is_none()).and_then(|old| {
            self.evaluate_with(stop, frame.call, &with_hint, std::slice::from_ref(&old)).ok()
        });
        let value = hinted.map_or_else(|| self.evaluate(stop, frame, text), Ok);
        let Variable { ty, value, .. } = value.map_err(|it| it.to_string())?;
        Ok(json::write(&ty, &value.expect("an expression has a value")))
    }

    pub(crate) fn resolve_place(
        &self,
        stop: &Stop,
        frame: &Frame,
        text: &str,
    ) -> Result<LocalPlace, String> {
        let call = stop.calls.get(frame.call).ok_or("the game has moved since")?;
        let keys = path::parse(text, |index| self.key_for(stop, frame, index))?;
        let [Key::Field(name), keys @ ..] = &keys[..] else {
            unreachable!("a place starts with a name")
        };
        let whole = match call.binding(name) {
            Some((binding, _)) => stop.local_place(frame.call, &binding.place),
            None => (stop.code.tick_names().map(|(local, _)| local))
                .find(|&local| stop.code.root().local(local).name == *name)
                .map(|local| stop.tick_name(local)),
        };
        let mut place = whole.ok_or_else(|| format!("there is no `{name}` here"))?;
        place.keys.extend_from_slice(keys);
        let ty = &stop.function_of(&stop.calls[place.call]).local(place.local).ty;
        may_have(ty, &place.keys)
            .then_some(place)
            .ok_or_else(|| format!("there is no `{}`", text.trim()))
    }

    /// Evaluates what is between the brackets of a place.
    fn key_for(&self, stop: &Stop, frame: &Frame, text: &str) -> Result<Key, String> {
        let index = match self.evaluate(stop, frame, text) {
            Ok(index) => index,
            // Several enums may have a member of this name, and the table will decide.
            Err(_) if text.starts_with(char::is_alphabetic) && text.chars().all(is_in_name) => {
                return Ok(Key::Entry(text.into()));
            }
            Err(error) => return Err(error.to_string()),
        };
        match (index.ty.without_optional(), index.value) {
            (_, Some(Value::Int(index @ 0..))) => Ok(Key::Index(index as usize)),
            (Type::Enum(keys), Some(Value::Member(member))) => {
                Ok(Key::Entry(keys.members[member as usize].clone()))
            }
            (_, Some(Value::String(member))) => Ok(Key::Entry((*member).into())),
            _ => Err(format!("`{text}` is not an index")),
        }
    }
}

impl Stop {
    /// A part of the state, as far as this tick has got.
    pub(crate) fn state(&self, path: &StatePath) -> Option<Variable> {
        let LocalPlace { call, local, .. } = self.tick_name(self.code.state_local(path)?);
        let (call, ty) = (&self.calls[call], &self.function_of(&self.calls[call]).local(local).ty);
        let (ty, value) = follow(ty, call.local(local)?, &path.0[1..])?;
        let variable = Variable::new(&path.to_string(), ty.clone(), Some(value.clone()));
        Some(Variable { state_path: Some(path.clone()), expression: None, ..variable })
    }

    /// Where a local of the root that is one of the tick's names has its latest value. While a test
    /// is in the tick, that is the tick's own port.
    pub(crate) fn tick_name(&self, local: LocalId) -> LocalPlace {
        let in_tick = self.code.port_in_tick(local).and_then(|(tick, port)| {
            Some((self.calls.iter().position(|call| call.function == tick)?, port))
        });
        let (call, local) = in_tick.unwrap_or((0, local));
        LocalPlace { call, local, keys: Vec::new() }
    }

    pub(crate) fn local_place(&self, call: usize, place: &Place) -> Option<LocalPlace> {
        let owner = &self.calls[call];
        let (mut keys, mut ty) = (Vec::new(), &self.function_of(owner).local(place.local).ty);
        for projection in &place.path {
            keys.extend(match *projection {
                Projection::Field(at) => {
                    Some(Key::Field(ty.as_record()?.fields()[at].name.clone()))
                }
                Projection::Index { ref index, .. } => match self.value_of(owner, index)? {
                    Value::Int(index) => {
                        let capacity = ty.as_list()?.bound.capacity() as usize;
                        Some(index_key(ty, index.try_into().ok().filter(|&it| it < capacity)?))
                    }
                    _ => return None,
                },
                Projection::Present => None,
                Projection::MemberField { member, field } => {
                    Some(Key::Field(ty.as_enum()?.fields(member).fields()[field].name.clone()))
                }
            });
            ty = projection.part_of(ty);
        }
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
        let argument =
            place_read_by(self.function_of(caller), found_call?.arguments.get(position)?);
        let mut passed = self.local_place(place.call - 1, &argument?)?;
        passed.keys.extend_from_slice(&place.keys);
        Some(passed)
    }

    /// Explains a place in a variable that only a loop sets.
    pub(crate) fn describe_loop_variable(&self, place: &LocalPlace) -> Option<String> {
        let function = self.function_of(&self.calls[place.call]);
        let mut is_set_by_loop = (function.bindings.iter())
            .any(|it| it.role == Role::LoopVariable && it.place.local == place.local);
        for outer in &function.body {
            outer
                .walk(&mut |inner| is_set_by_loop |= inner.loop_variables().contains(&place.local));
        }
        let text = format_path(&function.local(place.local).name, &place.keys);
        is_set_by_loop.then(|| format!("`{text}` is as its loop set it for this iteration"))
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

/// The place that an argument is, which may have been copied to a temporary before a later `&`.
fn place_read_by(function: &Function, argument: &Expr) -> Option<Place> {
    match &argument.kind {
        ExprKind::Convert(inner) | ExprKind::Cast(inner) => place_read_by(function, inner),
        &ExprKind::Local(local) if function.local(local).name.is_empty() => {
            let mut values = Vec::new();
            for outer in &function.body {
                outer.walk(&mut |statement| match &statement.kind {
                    StmtKind::Assign { place, value } if place.local == local => values.push(value),
                    _ => {}
                });
            }
            let [only] = values[..] else { return None };
            place_read_by(function, only)
        }
        _ => argument.as_place(),
    }
}
