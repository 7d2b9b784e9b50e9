//! Input mapping: from the state of the keys, the pointer and the gamepads to a tick's inputs.

use std::collections::{HashMap, HashSet};

use runs_ir::Game;
use runs_runtime::Runner;
use runs_value::{Type, json};
use runs_workspace::{InputBinding, InputSource};
use serde_json::Value as Json;

#[derive(Default)]
pub(crate) struct Controls {
    bindings: Vec<InputBinding>,
    /// The position of each bound control. It is 1 for a button that is down.
    positions: HashMap<String, f64>,
    /// The buttons that have gone down since inputs were last applied, even if they are up again.
    pressed: HashSet<String>,
    /// The presses that the tick of that number consumed. They are kept until it completes, so that
    /// a tick that faults is retried with the same inputs.
    consumed: (u64, HashSet<String>),
    pointer: [f64; 2],
    /// What the game holds for each binding, if that is known. History grows only when it changes.
    last_applied: Option<Vec<Json>>,
}

impl Controls {
    pub(crate) fn bindings(&self) -> &[InputBinding] {
        &self.bindings
    }

    pub(crate) fn bind(&mut self, bindings: Vec<InputBinding>) {
        self.bindings = bindings;
        self.positions.retain(|name, _| is_bound(&self.bindings, name));
    }

    pub(crate) fn button(&mut self, name: String, is_down: bool) {
        if is_down && self.position(&name) == 0.0 && is_bound(&self.bindings, &name) {
            self.pressed.insert(name.clone());
        }
        self.analog(name, is_down.into());
    }

    pub(crate) fn analog(&mut self, name: String, value: f64) {
        if is_bound(&self.bindings, &name) && value.is_finite() {
            self.positions.insert(name, value);
        }
    }

    pub(crate) fn move_pointer(&mut self, place: [f64; 2]) {
        if place.iter().all(|coordinate| coordinate.is_finite()) {
            self.pointer = place;
        }
    }

    pub(crate) fn release(&mut self) {
        self.positions.clear();
    }

    /// Forgets the presses of buttons that are up again, which were not meant for a later tick.
    pub(crate) fn forget_taps(&mut self) {
        self.pressed.retain(|name| self.positions.get(name).is_some_and(|&it| it != 0.0));
    }

    /// To be called when the game may hold other inputs than were last applied.
    pub(crate) fn invalidate_applied(&mut self) {
        self.last_applied = None;
    }

    /// Sets the inputs of the next tick.
    pub(crate) fn apply(&mut self, runner: &mut Runner) {
        if self.consumed.0 != runner.ticks() {
            self.consumed = (runner.ticks(), HashSet::new());
        }
        self.consumed.1.extend(self.pressed.drain());
        let values: Vec<_> = self.bindings.iter().map(|binding| self.value(binding)).collect();
        if self.last_applied.as_ref() == Some(&values) {
            return;
        }
        let mut inputs = self.defaults(runner.newest_game());
        for (binding, value) in self.bindings.iter().zip(&values) {
            let place = inputs.pointer_mut(&format!("/{}", binding.steps.join("/")));
            match (place.expect("the binding was checked against this game"), value) {
                (Json::Object(place), Json::Object(fields)) => place.extend(fields.clone()),
                (place, _) => *place = value.clone(),
            }
        }
        runner.set_inputs(&inputs).expect("each value was made to fit its type");
        self.last_applied = Some(values);
    }

    /// To be called once a tick has completed, or will not be tried again.
    pub(crate) fn end_tick(&mut self) {
        self.consumed.1.clear();
    }

    /// Unbound names are here too, or one whose line was just deleted would keep its last value.
    fn defaults(&self, game: &Game) -> Json {
        let requires = &game.tick.requires;
        let mut defaults = json::write(requires, &requires.default_value());
        let object = defaults.as_object_mut().expect("a region is a record");
        for (name, _) in &game.host_values {
            if self.bindings.iter().all(|binding| binding.steps[0] != **name) {
                object.remove(&**name);
            }
        }
        defaults
    }

    fn value(&self, InputBinding { ty, source, .. }: &InputBinding) -> Json {
        let was_pressed =
            |names: &[String]| names.iter().any(|name| self.consumed.1.contains(name));
        let is_down = |names: &[String]| {
            was_pressed(names) || names.iter().any(|name| self.position(name) != 0.0)
        };
        match source {
            InputSource::Held(names) => is_down(names).into(),
            InputSource::Pressed(names) => was_pressed(names).into(),
            InputSource::Axis { negative, positive, analog } => {
                let keys = f64::from(is_down(positive)) - f64::from(is_down(negative));
                let sticks: f64 = analog.iter().map(|name| self.position(name)).sum();
                nearest_of_type((keys + sticks).clamp(-1.0, 1.0), ty)
            }
            InputSource::PointerX => nearest_of_type(self.pointer[0], ty),
            InputSource::PointerY => nearest_of_type(self.pointer[1], ty),
            InputSource::Pointer => {
                let coordinate = |(name, value)| {
                    let (_, field) = ty.as_record()?.field(name)?;
                    Some((name, nearest_of_type(value, &field.ty)))
                };
                ["x", "y"].into_iter().zip(self.pointer).filter_map(coordinate).collect()
            }
        }
    }

    fn position(&self, name: &str) -> f64 {
        self.positions.get(name).copied().unwrap_or_default()
    }
}

/// The names of the buttons and analog controls that a source reads.
pub(crate) fn names(source: &InputSource) -> Vec<&String> {
    match source {
        InputSource::Held(names) | InputSource::Pressed(names) => names.iter().collect(),
        InputSource::Axis { negative, positive, analog } => {
            negative.iter().chain(positive).chain(analog).collect()
        }
        InputSource::Pointer | InputSource::PointerX | InputSource::PointerY => Vec::new(),
    }
}

fn is_bound(bindings: &[InputBinding], name: &str) -> bool {
    bindings.iter().flat_map(|binding| names(&binding.source)).any(|bound| bound == name)
}

/// The nearest number of that type.
fn nearest_of_type(value: f64, ty: &Type) -> Json {
    let Some(bits) = ty.repr().and_then(|repr| repr.bits()) else {
        return value.clamp(f32::MIN.into(), f32::MAX.into()).into();
    };
    let (lowest, highest) = bits.range().into_inner();
    let units = ((value * bits.scale()).round() as i128).clamp(lowest, highest);
    json::write(ty, &runs_value::Value::Int(bits.wrap(units)))
}
