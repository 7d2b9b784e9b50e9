//! Starting a game: anew, from a save, or from a recording.

use std::time::Instant;

use runs_runtime::{Build, ReplayError, Runner, Save, StartError};

use super::{Cause, Session};
use crate::builder::failure;
use crate::pacer::Pacer;
use crate::{Event, Start};

impl Session {
    pub(super) fn start(&mut self, build: Build) {
        self.forget_last_game();
        match self.options.start.clone() {
            Start::New => match Runner::start_with_seed(build, self.next_seed()) {
                Ok(runner) => self.take_on(runner),
                Err(error) => self.fail_to_start(error),
            },
            Start::Load(save) => {
                let runner = self.load(build, &save);
                self.take_on(runner);
            }
            Start::Replay(path) => match self.open_recording(&path, build) {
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

    pub(super) fn load(&mut self, build: Build, save: &Save) -> Runner {
        let (runner, migration) = Runner::start_from(build, save);
        self.migrations.note(Cause::Load, save.ticks(), &migration);
        (self.on_event)(Event::Migrated { cause: "loading", migration });
        runner
    }

    pub(super) fn take_on(&mut self, runner: Runner) {
        self.runner = Some(runner);
        self.pacer = Pacer::starting(Instant::now());
        // A run that the next save will replace is recorded only once it is played on.
        if !self.must_reopen_recording() {
            self.start_recording();
        }
    }

    /// Does nothing if none is wanted, or if it has been started.
    pub(super) fn start_recording(&mut self) {
        if let Some(runner) = &mut self.runner
            && let Some(path) = self.options.record.take()
            && let Err(error) = runner.record(&path)
        {
            self.warn(error.to_string());
        }
    }

    fn forget_last_game(&mut self) {
        (self.fault, self.replay, self.warning) = (None, None, None);
        self.migrations.forget_last();
        self.controls.end_tick();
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
