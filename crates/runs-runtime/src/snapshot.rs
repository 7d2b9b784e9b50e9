//! All that determines a game's future between two ticks: its code, its memory and its clock.

use std::sync::Arc;

use runs_ir::{EntryPoint, Fault, HostValue, Machine};
use runs_value::{Flat, Memory, MemoryError, Name, Region, Value};

use crate::engine::CodeVersion;
use crate::files::FileVersion;
use crate::migration::Dropped;
use crate::{FaultReport, Inputs, LoadError, Report, StartError};

/// From [`Simulation::snapshot`](crate::Simulation::snapshot). It can go to another thread.
#[derive(Debug)]
pub struct Snapshot {
    pub(crate) at: Timestamp,
    pub(crate) code: Arc<CodeVersion>,
    pub(crate) memory: Memory,
    /// The `requires:` names that were ever given a value, which the host no longer fills.
    pub(crate) given: Vec<Name>,
    /// What reloads have lost on the way here, oldest first.
    pub(crate) dropped: Vec<Arc<Dropped>>,
    /// The save that this run was loaded from, if no value of it has been lost since.
    pub(crate) continues: Option<FileVersion>,
}

/// Logical time. Several timestamps can share a tick, as those before and after a reload do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timestamp {
    /// Completed ticks.
    pub tick: u64,
    /// How many events have happened, forgotten ones included.
    pub events: usize,
}

/// The memory that a game's `init` starts from: the defaults, and the seed if it asks for one.
pub fn init_memory(init: &EntryPoint, seed: u64) -> Result<Memory, MemoryError> {
    let mut memory = Memory::new(init)?;
    give_seed(&mut memory, seed);
    Ok(memory)
}

/// Fills any required `seed`, whose type takes as many of the low bits as it has room for.
pub(crate) fn give_seed(memory: &mut Memory, seed: u64) {
    let requires = memory.ty(Region::Requires).as_record();
    let wanted = requires.and_then(|requires| requires.field("seed"));
    if let Some(bits) = wanted.and_then(|(_, field)| field.ty.repr()?.bits()) {
        let value = Value::Int(bits.from_pattern(seed));
        memory.set_field(Region::Requires, "seed", &value).expect("it is of that type");
    }
}

impl Snapshot {
    /// How many ticks were complete.
    pub fn ticks(&self) -> u64 {
        self.at.tick
    }

    /// The state, the held inputs, and what the last tick produced.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub(crate) fn with_defaults(code: &Arc<CodeVersion>) -> Snapshot {
        let memory = Memory::new(&code.game.tick).expect("the build has reserved the memory");
        let (given, dropped) = Default::default();
        Snapshot {
            at: Timestamp::default(),
            code: code.clone(),
            memory,
            given,
            dropped,
            continues: None,
        }
    }

    /// For each of [`Region::ALL`].
    pub(crate) fn regions(&self) -> [Flat<'_>; 3] {
        Region::ALL.map(|region| self.memory.flat(region))
    }

    pub(crate) fn try_clone(&self) -> Result<Snapshot, MemoryError> {
        Ok(self.with_memory(self.memory.try_clone()?))
    }

    fn with_memory(&self, memory: Memory) -> Snapshot {
        Snapshot {
            at: self.at,
            code: self.code.clone(),
            memory,
            given: self.given.clone(),
            dropped: self.dropped.clone(),
            continues: self.continues.clone(),
        }
    }

    /// The defaults, after `init` if the game has one.
    pub(crate) fn initial(code: &Arc<CodeVersion>, seed: u64) -> Result<Snapshot, StartError> {
        let mut snapshot = Snapshot::with_defaults(code);
        let Some(init) = &code.game.init else { return Ok(snapshot) };
        let mut machine = code.engine.compile(init)?;
        let mut memory = init_memory(init, seed).map_err(LoadError::from)?;
        if let Err(fault) = machine.run(&mut memory) {
            let fault = Some(FaultReport::new(fault, init, None));
            return Err(StartError::Init(Box::new(Report { fault, ..Report::of(&snapshot) })));
        }
        for field in init.state.as_record().expect("a region is a record").fields() {
            let copied =
                snapshot.memory.copy_field(Region::State, &field.name, &memory, Region::State);
            copied.expect("`init` has the tick's state");
        }
        Ok(snapshot)
    }

    pub(crate) fn hold(&mut self, inputs: &Inputs) {
        let requires = self.code.game.tick.requires.as_record().expect("a region is a record");
        for (position, value) in &inputs.values {
            let name = &requires.fields()[*position].name;
            let outcome = self.memory.set_part(Region::Requires, *position, value);
            outcome.expect("the inputs were read for this build");
            if !self.given.contains(name) {
                self.given.push(name.clone());
            }
        }
    }

    /// Readies the inputs for the next tick.
    pub(crate) fn fill_host_values(&mut self) {
        let CodeVersion { game, host_positions, .. } = &*self.code;
        let all = game.host_values.iter().zip(host_positions);
        for ((_, kind), &position) in all.filter(|((name, _), _)| !self.given.contains(name)) {
            let value = match kind {
                HostValue::DeltaTime => Value::Float(1.0 / game.tick_rate),
                HostValue::FrameNumber => Value::Int((self.at.tick as u32).into()),
            };
            let outcome = self.memory.set_part(Region::Requires, position, &value);
            outcome.expect("a host value has its Field's type");
        }
    }

    /// Runs one tick. After a fault, the memory is unspecified.
    pub(crate) fn advance(&mut self, machine: &mut dyn Machine) -> Result<(), Fault> {
        self.fill_host_values();
        machine.run(&mut self.memory)?;
        self.at.tick += 1;
        Ok(())
    }

    /// A fault of the next tick.
    pub(crate) fn describe(&self, fault: Fault) -> FaultReport {
        FaultReport::new(fault, &self.code.game.tick, Some(self.at.tick))
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Snapshot {
        self.with_memory(self.memory.clone())
    }

    /// Reuses the buffers.
    fn clone_from(&mut self, source: &Snapshot) {
        self.at = source.at;
        self.code.clone_from(&source.code);
        self.memory.clone_from(&source.memory);
        self.given.clone_from(&source.given);
        self.dropped.clone_from(&source.dropped);
        self.continues.clone_from(&source.continues);
    }
}
