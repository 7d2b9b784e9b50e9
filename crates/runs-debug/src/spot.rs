//! From a place that a user names in a frame to the part of the state that it came from.

use runs_ir::{ExprKind, LocalId, Place, Projection, StmtKind, Type, Value, json};
use serde_json::Value as Json;

use crate::frames::Frame;
use crate::outline::expressions;
use crate::path::{self, Key, StatePath, part, positions, spell};
use crate::sources::Sources;
use crate::stop::Stop;
use crate::take::Part;
use crate::variable::Variable;

/// A part of a local of one of a stop's calls.
#[derive(Clone)]
pub(crate) struct Spot {
    pub(crate) call: usize,
    pub(crate) local: LocalId,
    pub(crate) keys: Vec<Key>,
}

impl Sources {
    /// The part of the state that a place is, or that it was passed from or goes to.
    pub fn state_path(&self, stop: &Stop, frame: &Frame, place: &str) -> Result<StatePath, String> {
        let home = stop.home(self.spot(stop, frame, place)?);
        home.ok_or_else(|| format!("`{}` is not a part of the state", place.trim()))
    }

    /// An expression's value as JSON, which then takes the type of the place that it is for.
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

    pub(crate) fn spot(&self, stop: &Stop, frame: &Frame, text: &str) -> Result<Spot, String> {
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
        let whole = match call.named(name) {
            Some((binding, _)) => stop.spot(frame.call, &binding.place),
            None => (root.outputs.iter().chain(&root.inputs).copied())
                .find(|&id| root.local(id).name == *name)
                .map(|local| Spot { call: 0, local, keys: Vec::new() }),
        };
        let mut spot = whole.ok_or_else(|| format!("there is no `{name}` here"))?;
        spot.keys.extend_from_slice(keys);
        let ty = &stop.function_of(&stop.calls[spot.call]).local(spot.local).ty;
        positions(ty, &spot.keys).ok_or_else(|| format!("there is no `{}`", text.trim()))?;
        Ok(spot)
    }
}

impl Stop {
    /// A part of the state, as far as this tick has got.
    pub(crate) fn state(&self, path: &StatePath) -> Option<Variable> {
        let local = self.code.state_local(path)?;
        let (at, ty) = positions(&self.code.root().local(local).ty, &path.0[1..])?;
        let value = part(self.calls[0].local(local)?, &at)?.clone();
        let variable = Variable::named(&path.to_string(), ty.clone(), Some(value));
        Some(Variable { home: Some(path.clone()), expression: None, ..variable })
    }

    pub(crate) fn spot(&self, call: usize, place: &Place) -> Option<Spot> {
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
            }
        }
        let (keys, _) = path::keys(&self.function_of(owner).local(place.local).ty, &at);
        Some(Spot { call, local: place.local, keys })
    }

    pub(crate) fn home(&self, spot: Spot) -> Option<StatePath> {
        let outwards = |it: &Spot| self.argument(it).or_else(|| self.destination(it));
        std::iter::successors(Some(spot), outwards).find_map(|it| self.in_state(&it))
    }

    pub(crate) fn in_state(&self, spot: &Spot) -> Option<StatePath> {
        let root = self.code.root();
        let is_port =
            spot.call == 0 && root.inputs.iter().chain(&root.outputs).any(|&it| it == spot.local);
        let name = Key::Field(is_port.then(|| root.local(spot.local).name.clone())?);
        let path = StatePath([&[name], &spot.keys[..]].concat());
        self.code.state_local(&path).map(|_| path)
    }

    /// The caller's place that was passed for an input, or for the output of the same name.
    pub(crate) fn argument(&self, spot: &Spot) -> Option<Spot> {
        let (position, caller) =
            (self.input_position(spot)?, &self.calls[spot.call.checked_sub(1)?]);
        let mut made = None;
        for outer in &self.function_of(caller).body {
            outer.walk(&mut |statement| match &statement.kind {
                StmtKind::Call { call, .. } if statement.site == caller.site => made = Some(call),
                _ => expressions(statement).into_iter().for_each(|expr| {
                    expr.walk(&mut |part| match &part.kind {
                        ExprKind::Call(call) if part.site == caller.site => made = Some(call),
                        _ => {}
                    });
                }),
            });
        }
        let mut argument = made?.arguments.get(position)?;
        while let ExprKind::Convert(inner) | ExprKind::Cast(inner) = &argument.kind {
            argument = inner;
        }
        let mut passed = self.spot(spot.call - 1, &argument.as_place()?)?;
        passed.keys.extend_from_slice(&spot.keys);
        Some(passed)
    }

    /// What to say of a spot that no statement has changed and that was not passed from a place.
    pub(crate) fn describe_unwritten(&self, spot: &Spot) -> String {
        let function = self.function_of(&self.calls[spot.call]);
        let place = spell(&function.local(spot.local).name, &spot.keys);
        match (self.input_position(spot), spot.call.checked_sub(1).map(|it| &self.calls[it])) {
            (Some(_), None) if self.when.part() == Part::View => {
                format!("`{place}` is as the last tick produced it")
            }
            (Some(_), None) => {
                format!("`{place}` is an input, which the host gave before this tick")
            }
            (Some(_), Some(caller)) => {
                format!("`{place}` is as it was passed by `{}`", self.quote(caller, caller.site))
            }
            (None, None) => format!("no statement of this tick has changed `{place}`"),
            (None, Some(_)) => {
                format!("no statement of this call of {} has changed `{place}`", function.name)
            }
        }
    }

    /// The caller's place that an output will be written to.
    fn destination(&self, spot: &Spot) -> Option<Spot> {
        let outputs = &self.function_of(&self.calls[spot.call]).outputs;
        let output = outputs.iter().position(|&it| it == spot.local)?;
        let (caller, mut place) = (&self.calls[spot.call.checked_sub(1)?], None);
        for outer in &self.function_of(caller).body {
            outer.walk(&mut |statement| match &statement.kind {
                StmtKind::Call { writes, .. } if statement.site == caller.site => {
                    place = writes.iter().find(|it| it.output == output).map(|it| &it.place);
                }
                _ => {}
            });
        }
        let mut written = self.spot(spot.call - 1, place?)?;
        written.keys.extend_from_slice(&spot.keys);
        Some(written)
    }

    fn input_position(&self, spot: &Spot) -> Option<usize> {
        let function = self.function_of(&self.calls[spot.call]);
        let name = &function.local(spot.local).name;
        let is_output = function.outputs.contains(&spot.local);
        function
            .inputs
            .iter()
            .position(|&it| it == spot.local || is_output && function.local(it).name == *name)
    }
}
