//! Starting a game: anew, from a save, or from a recording.

use std::time::Instant;

use runs_live::RebuildError;
use runs_runtime::{Build, ReplayError, Runner, Save, StartError};
use runs_workspace::BuildError;

use super::{Cause, PlayerHost};
use crate::pacer::Pacer;
use crate::{Event, Start};

impl PlayerHost {
    pub(super) fn start(&mut self, build: Build) {
        self.reset_game_status();
        match self.options.start.clone() {
            Start::New => match Runner::start_with_seed(build, self.next_seed()) {
                Ok(runner) => self.install_runner(runner),
                Err(error) => self.fail_to_start(error),
            },
            Start::Load(save) => {
                let runner = self.load(build, &save);
                self.install_runner(runner);
            }
            Start::Replay(path) => match self.open_recording(&path, build) {
                Ok(()) => {}
                Err(ReplayError::Start(error)) => self.fail_to_start(error),
                Err(error) => self
                    .fail_build(BuildError { message: error.to_string(), diagnostics: Vec::new() }),
            },
        }
    }

    pub(super) fn restart(&mut self) {
        let seed = self.next_seed();
        let Some(outcome) = self.runner.as_mut().map(|runner| runner.restart(seed)) else { return };
        self.reset_game_status();
        outcome.unwrap_or_else(|error| self.fail_to_start(error));
    }

    pub(super) fn load(&mut self, build: Build, save: &Save) -> Runner {
        let (runner, migration) = Runner::start_from(build, save);
        self.migrations.record(Cause::Load, save.ticks(), &migration);
        (self.on_event)(Event::Migrated { cause: "loading", migration });
        runner
    }

    pub(super) fn install_runner(&mut self, runner: Runner) {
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

    fn reset_game_status(&mut self) {
        (self.fault, self.replay, self.warning) = (None, None, None);
        self.migrations.forget_last();
        self.controls.end_tick();
        self.pacer = Pacer::starting(Instant::now());
        self.plots.clear();
        self.mark_changed();
    }

    fn fail_to_start(&mut self, error: StartError) {
        match error {
            StartError::Init(report) => self.stop_at_fault(report.fault.expect("`init` faulted")),
            StartError::Load(error) => self.fail_build(RebuildError::Load(error).into()),
        }
    }

    /// A random one is short enough to type again, and fits any `seed` of 32 bits.
    fn next_seed(&self) -> u64 {
        let random = || getrandom::u32().expect("the system has random numbers") >> 1;
        self.options.seed.unwrap_or_else(|| random().into())
    }
}
