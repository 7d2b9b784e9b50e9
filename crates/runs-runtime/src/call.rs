//! Calling one Processor or sub-Network, outside any game.

use runs_ir::{EntryPoint, Machine};
use runs_value::{Memory, Region, Value, json};

use crate::{Engine, FaultReport, LoadError};

/// A compiled entry with its memory, which can be run many times.
pub struct Call {
    entry: EntryPoint,
    machine: Box<dyn Machine>,
    memory: Memory,
}

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error(transparent)]
    Inputs(#[from] json::Error),
    #[error(transparent)]
    Fault(#[from] FaultReport),
}

impl Call {
    pub fn new(entry: EntryPoint, engine: Engine) -> Result<Call, LoadError> {
        let (machine, memory) = engine.load(&entry)?;
        Ok(Call { entry, machine, memory })
    }

    pub fn entry(&self) -> &EntryPoint {
        &self.entry
    }

    /// Gives the outputs, as a value of the entry's `produces`. Inputs left out take their defaults.
    pub fn run(&mut self, inputs: &serde_json::Value) -> Result<Value, CallError> {
        let inputs = json::read(&self.entry.requires, inputs)?;
        self.memory.set(Region::Requires, &inputs).expect("it was read as this type");
        let outcome = self.machine.run(&mut self.memory);
        outcome.map_err(|fault| FaultReport::new(fault, &self.entry, None))?;
        Ok(self.memory.get(Region::Produces))
    }
}
