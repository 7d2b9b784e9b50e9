//! Starting a game: anew, from a save, or from a recording.

use std::path::Path;
use std::time::Instant;

use runs_runtime::{Build, FaultReport, Replay, ReplayError, ReplayFrom, Runner, StartError};

use super::{Reload, Session};
use crate::builder::failure;
use crate::pacer::Pacer;
use crate::{Command, Start};

impl Session {
    pub(super) fn start(&mut self, build: Build) {
        self.forget_last_game();
        match self.options.start.clone() {
            Start::New => match Runner::start_with_seed(build, self.next_seed()) {
                Ok(runner) => self.take_on(runner),
                Err(error) => self.fail_to_start(error),
            },
            Start::Load(save) => {
                let (runner, migration) = Runner::start_from(build, &save);
                if let Some(change) = migration.losses().next() {
                    self.warn(format!("loading lost a value at `{}`", change.path));
                }
                let (number, tick) = (self.changes, save.ticks());
                self.last_reload = Some(Reload { number, tick, build_time: None, migration });
                self.take_on(runner);
            }
            Start::Replay(path) => match self.start_from_recording(&path, build) {
                Ok(()) => {}
                Err(ReplayError::Start(error)) => self.fail_to_start(error),
                Err(error) => self.fail_build(failure(error)),
            },
        }
    }

    pub(super) fn restart(&mut self) {
        let seed = self.next_seed();
        let Some(outcome) = self.runner.as_mut().map(|runner| runner.restart(seed)) else { return };
        self.forget_last_game();
        outcome.unwrap_or_else(|error| self.fail_to_start(error));
    }

    /// Runs the recording into history, and loops it. Past a tick that differs, its inputs are still
    /// worth seeing under the present code, but only up to a fault.
    fn start_from_recording(&mut self, path: &Path, build: Build) -> Result<(), ReplayError> {
        let (mut recording, mut runner) = Replay::start(path, build, ReplayFrom::LastReload)?;
        let mut mismatch = recording.check(&runner, None).err();
        let mut fault: Option<FaultReport> = None;
        while !(fault.is_some() && mismatch.is_some()) && recording.prepare(&mut runner)? {
            fault = runner.tick().err();
            mismatch = mismatch.or(recording.check(&runner, fault.as_ref()).err());
        }
        let (from, to) = runner.history().into_inner();
        self.take_on(runner);
        mismatch.into_iter().for_each(|mismatch| self.warn(mismatch.to_string()));
        match fault {
            Some(fault) => self.halt(fault),
            // A recording with no ticks has nothing to loop.
            None => _ = self.obey(Command::Replay { from, to }),
        }
        Ok(())
    }

    fn take_on(&mut self, mut runner: Runner) {
        if let Some(Err(error)) = self.options.record.as_ref().map(|path| runner.record(path)) {
            self.warn(error.to_string());
        }
        self.runner = Some(runner);
        self.pacer = Pacer::starting(Instant::now());
    }

    fn forget_last_game(&mut self) {
        (self.fault, self.replay, self.last_reload, self.warning) = (None, None, None, None);
        self.pacer = Pacer::starting(Instant::now());
        self.plots.clear();
        self.note_change();
    }

    fn fail_to_start(&mut self, error: StartError) {
        match error {
            StartError::Init(report) => self.halt(report.fault.expect("`init` faulted")),
            StartError::Load(error) => self.fail_build(failure(error)),
        }
    }

    /// A random one is short enough to type again, and fits any `seed` of 32 bits.
    fn next_seed(&self) -> u64 {
        let random = || getrandom::u32().expect("the system has random numbers") >> 1;
        self.options.seed.unwrap_or_else(|| random().into())
    }
}
