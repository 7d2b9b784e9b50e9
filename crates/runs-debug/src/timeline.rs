//! The game between two ticks, with the inputs that are still to come.

use std::ops::ControlFlow;
use std::path::Path;
use std::{fs, vec};

use runs_interp::{Hook, Interpreter};
use runs_ir::{Entry, Fault, Game, Memory, Type};
use runs_runtime::{Build, Engine, FaultReport, Inputs, Report, Runner, StartError};

use crate::debugger::Launch;
use crate::outline::Stage;

pub(crate) struct Timeline {
    /// An `init` that is still to be shown. The runner has its result already.
    init: Option<Entry>,
    /// `None` if `init` faults.
    runner: Option<Runner>,
    inputs: vec::IntoIter<Inputs>,
    last_tick: Option<u64>,
    /// The game as a fault has left it.
    wreck: Option<Report>,
}

impl Timeline {
    pub(crate) fn new(game: Game, launch: &Launch) -> Result<Timeline, String> {
        let inputs = launch.inputs.as_ref().map(|path| read_inputs(path, &game.tick.requires));
        let (inputs, init) = (inputs.transpose()?.unwrap_or_default(), game.init.clone());
        let build = Build::new(game, Engine::Jit).map_err(|error| error.to_string())?;
        let (runner, wreck) = match Runner::start(build) {
            Ok(runner) => (Some(runner), None),
            Err(StartError::Init(report)) => (None, Some(*report)),
            Err(StartError::Load(error)) => return Err(error.to_string()),
        };
        let (inputs, last_tick) = (inputs.into_iter(), launch.ticks);
        let mut timeline = Timeline { init, runner, inputs, last_tick, wreck };
        if timeline.init.is_none() {
            timeline.move_on();
        }
        Ok(timeline)
    }

    pub(crate) fn stage(&self) -> Stage {
        if self.init.is_some() { Stage::Init } else { Stage::Tick }
    }

    /// How many ticks are complete.
    pub(crate) fn tick(&self) -> u64 {
        self.runner.as_ref().map_or(0, Runner::ticks)
    }

    /// The last report, once nothing is left to run.
    pub(crate) fn ending(&self) -> Option<Report> {
        let finished = self.runner.as_ref().filter(|runner| Some(runner.ticks()) == self.last_tick);
        self.init.is_none().then(|| self.wreck.clone().or_else(|| finished.map(Runner::report)))?
    }

    /// Runs `init` or the next tick as native code.
    pub(crate) fn run(&mut self) -> Result<(), Fault> {
        let result = match (&self.init, &mut self.runner) {
            (None, Some(runner)) => runner.tick(),
            _ => self.wreck.as_ref().and_then(|wreck| wreck.fault.clone()).map_or(Ok(()), Err),
        };
        result.map(|()| self.move_on()).map_err(|fault| self.wrecked_by(fault))
    }

    /// Runs it on the interpreter. If the hook breaks it off, nothing has happened.
    pub(crate) fn watch(&mut self, hook: Hook) -> Result<(), Fault> {
        match self.interpret(hook) {
            Ok(ControlFlow::Break(())) => Ok(()),
            // The native run of `init` is the one that counts.
            Ok(ControlFlow::Continue(())) if self.init.is_some() => self.run(),
            Ok(ControlFlow::Continue(())) => {
                self.move_on();
                Ok(())
            }
            Err(fault) => Err(self.wrecked_by(fault)),
        }
    }

    /// Runs again what has just faulted, and gives the fault if it comes to one.
    pub(crate) fn rehearse(&mut self, hook: Hook) -> Option<Fault> {
        self.interpret(hook).err().map(|report| report.fault)
    }

    /// After a fault, leaves nothing to run.
    pub(crate) fn abandon(&mut self) {
        self.init = None;
    }

    fn interpret(&mut self, hook: Hook) -> Result<ControlFlow<()>, FaultReport> {
        let Some(init) = &self.init else {
            return self.runner.as_mut().expect("no tick follows a fault").tick_with_hook(hook);
        };
        let mut memory = Memory::new(init).expect("the runner has made the same memory");
        let result = Interpreter::new(init).run_with_hook(&mut memory, hook);
        result.map_err(|fault| FaultReport { fault, program: init.program.clone(), tick: None })
    }

    fn move_on(&mut self) {
        self.init = None;
        if let (Some(runner), Some(inputs)) = (&mut self.runner, self.inputs.next()) {
            runner.hold(inputs);
        }
    }

    fn wrecked_by(&mut self, report: FaultReport) -> Fault {
        let fault = report.fault.clone();
        if let Some(runner) = &self.runner {
            self.wreck = Some(Report { fault: Some(report), ..runner.report() });
        }
        fault
    }
}

fn read_inputs(path: &Path, requires: &Type) -> Result<Vec<Inputs>, String> {
    let shown = path.display();
    let text =
        fs::read_to_string(path).map_err(|error| format!("cannot read `{shown}`: {error}"))?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    let read = |(number, line): (usize, &str)| {
        let object = serde_json::from_str(line)
            .map_err(|error| format!("the line is not JSON, at column {}", error.column()));
        let inputs = object.and_then(|it| Inputs::read(requires, &it).map_err(|e| e.to_string()));
        inputs.map_err(|error| format!("{shown}:{number}: {error}"))
    };
    lines.filter(|(_, line)| !line.trim().is_empty()).map(read).collect()
}
