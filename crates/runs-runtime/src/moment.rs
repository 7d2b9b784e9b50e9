//! All that a game is between two ticks.

use runs_ir::{Game, HostValue, Memory, Name, Region, Value};

use crate::Inputs;

#[derive(Debug, Clone)]
pub(crate) struct Moment {
    /// Completed ticks.
    pub tick: u64,
    pub memory: Memory,
    /// The `requires:` names that were ever given a value, which the host no longer fills.
    pub given: Vec<Name>,
}

impl Moment {
    pub(crate) fn hold(&mut self, inputs: &Inputs) {
        for (name, value) in &inputs.0.values {
            let outcome = self.memory.set_field(Region::Requires, name, value);
            outcome.expect("the inputs were read for this build");
            if !self.given.contains(name) {
                self.given.push(name.clone());
            }
        }
    }

    /// Readies the inputs for the next tick.
    pub(crate) fn fill_host_values(&mut self, game: &Game) {
        for (name, kind) in game.host_values.iter().filter(|(name, _)| !self.given.contains(name)) {
            let value = match kind {
                HostValue::DeltaTime => Value::Float(1.0 / game.tick_rate),
                HostValue::FrameNumber => Value::Int((self.tick as u32).into()),
            };
            let outcome = self.memory.set_field(Region::Requires, name, &value);
            outcome.expect("a host value has its Field's type");
        }
    }
}
