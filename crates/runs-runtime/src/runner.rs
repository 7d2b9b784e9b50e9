//! A game that is being played.

use std::ops::ControlFlow;

use runs_interp::{Hook, Interpreter};
use runs_ir::{Fault, Game, Machine, Memory, Region, json};
use serde_json::Value as Json;

use crate::history::History;
use crate::inputs::Fields;
use crate::moment::Moment;
use crate::{Build, FaultReport, Inputs, LoadError, Migration, Report, migration};

/// It is always between two ticks: one that faults or is broken off leaves no trace.
pub struct Runner {
    game: Game,
    machine: Box<dyn Machine>,
    now: Moment,
    history: History,
    /// Made when a tick is first run with a hook.
    interpreter: Option<Interpreter>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Load(#[from] LoadError),
    /// The report has the fault, and the state as it was before `init`.
    #[error("`init` faulted")]
    Init(Box<Report>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("history holds ticks {earliest} to {latest}")]
pub struct NotInHistory {
    pub earliest: u64,
    pub latest: u64,
}

impl Runner {
    /// Starts from the defaults, and runs `init` if the game has one.
    pub fn start(build: Build) -> Result<Runner, StartError> {
        let Build { game, engine, machine, memory } = build;
        let mut now = Moment { tick: 0, memory, given: Vec::new() };
        if let Some(init) = &game.init {
            let (mut machine, mut memory) = engine.load(init)?;
            if let Err(fault) = machine.run(&mut memory) {
                let fault = Some(FaultReport::new(fault, init, None));
                return Err(StartError::Init(Box::new(Report {
                    fault,
                    ..Report::of(&game, &now)
                })));
            }
            let outcome = now.memory.set(Region::State, &memory.get(Region::State));
            outcome.expect("`init` has the tick's state");
        }
        Ok(Runner::at(game, machine, now))
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// How many ticks are complete.
    pub fn ticks(&self) -> u64 {
        self.now.tick
    }

    /// The state, the held inputs, and what the last tick produced.
    pub fn memory(&self) -> &Memory {
        &self.now.memory
    }

    pub fn report(&self) -> Report {
        Report::of(&self.game, &self.now)
    }

    /// Replaces the values of the `requires:` names that are keys of the object. They hold until
    /// they are replaced again. On an error, nothing changes.
    pub fn set_inputs(&mut self, object: &Json) -> Result<(), json::Error> {
        self.hold(Inputs::read(&self.game.tick.requires, object)?);
        Ok(())
    }

    /// As [`Runner::set_inputs`], for inputs that were read beforehand.
    ///
    /// # Panics
    ///
    /// If they do not suit the code that is running now.
    pub fn hold(&mut self, inputs: Inputs) {
        self.now.hold(&inputs);
        self.history.note_inputs(inputs, &self.now);
    }

    /// Replaces the state entries that are keys of the object. On an error, nothing changes.
    pub fn set_state(&mut self, object: &Json) -> Result<(), json::Error> {
        for (name, value) in Fields::read(&self.game.tick.state, object)?.values {
            let outcome = self.now.memory.set_field(Region::State, &name, &value);
            outcome.expect("it was read as this type");
        }
        // No replay would make this edit, so none may start before it.
        self.history = History::starting_at(&self.now);
        Ok(())
    }

    /// After a fault, all is as it was before the tick, and the game can go on.
    pub fn tick(&mut self) -> Result<(), FaultReport> {
        if let Err(fault) = advance(&self.game, &mut *self.machine, &mut self.now) {
            self.go_back(self.now.tick);
            // The next try may well fault too, and then has nothing to replay.
            self.history.snapshot(&self.now);
            return Err(self.describe(fault));
        }
        self.history.note_tick(&self.now);
        Ok(())
    }

    /// Runs the next tick on the interpreter, which calls the hook before each step. If the hook
    /// breaks it off, the tick has not happened, and can be run again.
    pub fn tick_with_hook(&mut self, hook: Hook) -> Result<ControlFlow<()>, FaultReport> {
        self.now.fill_host_values(&self.game);
        let interpreter = self.interpreter.get_or_insert_with(|| Interpreter::new(&self.game.tick));
        let outcome = interpreter.run_with_hook(&mut self.now.memory, hook);
        let flow = outcome.map_err(|fault| self.describe(fault))?;
        if flow.is_continue() {
            self.now.tick += 1;
            self.history.note_tick(&self.now);
        }
        Ok(flow)
    }

    /// Goes back to when that many ticks were complete, with the inputs that the next one had, and
    /// forgets what came after. History starts anew at a reload or an edit of the state.
    pub fn rewind(&mut self, ticks: u64) -> Result<(), NotInHistory> {
        let (earliest, latest) = (self.history.earliest_tick(), self.now.tick);
        if !(earliest..=latest).contains(&ticks) {
            return Err(NotInHistory { earliest, latest });
        }
        self.go_back(ticks);
        Ok(())
    }

    /// Swaps in new code. State and held inputs move to it by name, and `init` does not run.
    pub fn reload(&mut self, build: Build) -> Migration {
        let Build { game, machine, memory, .. } = build;
        let (now, migration) = migration::migrate(&self.now, memory);
        *self = Runner::at(game, machine, now);
        migration
    }

    fn at(game: Game, machine: Box<dyn Machine>, now: Moment) -> Runner {
        Runner { history: History::starting_at(&now), game, machine, now, interpreter: None }
    }

    fn go_back(&mut self, tick: u64) {
        let Runner { game, machine, now, history, interpreter } = self;
        history.go_back(tick, now, |moment| {
            let before = interpreter.is_some().then(|| moment.clone());
            if advance(game, &mut **machine, moment).is_ok() {
                return;
            }
            // A tick that once ran can fault only by its budget, and only on the other engine.
            let both = before.zip(interpreter.as_mut());
            let (before, interpreter) = both.expect("a tick gives the same result every time");
            *moment = before;
            advance(game, interpreter, moment).expect("the interpreter ran this tick before");
        });
    }

    fn describe(&self, fault: Fault) -> FaultReport {
        FaultReport::new(fault, &self.game.tick, Some(self.now.tick))
    }
}

/// After a fault, the moment's memory is spoilt.
fn advance(game: &Game, machine: &mut dyn Machine, moment: &mut Moment) -> Result<(), Fault> {
    moment.fill_host_values(game);
    machine.run(&mut moment.memory)?;
    moment.tick += 1;
    Ok(())
}
