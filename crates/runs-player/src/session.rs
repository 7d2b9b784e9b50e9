//! All that lives on the game's thread: the game, whether it is going, and what went wrong.

mod commands;
mod debugging;
mod migrations;
mod plots;
mod recording;
mod replay;
mod sight;
mod start;

use std::time::{Duration, Instant};

use runs_analysis::Diagnostic;
use runs_runtime::{Build, FaultReport, Runner, Side};
use runs_workspace::{BuildError, InputBinding};

pub use self::debugging::{Conductor, Loan};
use self::migrations::{Cause, Migrations, Resumes};
use self::plots::Plots;
use self::replay::Replay;
pub(crate) use self::sight::{Notes, Sight, Status};
use crate::builder::Version;
use crate::controls::Controls;
use crate::pacer::{LONGEST_WAIT, Pacer};
use crate::tones::Tones;
use crate::{Event, Host, Options};

/// Ticks that are overdue give way to commands this often.
const TIME_SLICE: Duration = Duration::from_millis(8);

pub(crate) struct Session {
    host: Host,
    options: Options,
    on_event: Box<dyn FnMut(Event) + Send>,
    /// `None` until a build succeeds and its `init` has run.
    runner: Option<Runner>,
    replay: Option<Replay>,
    conductor: Option<Box<dyn Conductor>>,
    title: String,
    /// Whether ticks are wanted. A fault holds them up without changing this, so that play goes on
    /// once it is mended.
    is_playing: bool,
    fault: Option<FaultReport>,
    build_error: Option<BuildError>,
    /// Those of the last good save, in code that the game does not use.
    errors: Vec<Diagnostic>,
    /// About a save or a recording.
    warning: Option<String>,
    migrations: Migrations,
    speed: f64,
    pacer: Pacer,
    controls: Controls,
    tones: Tones,
    plots: Plots,
    /// Counts the changes to what is shown that are not ticks.
    changes: u64,
    /// Counts ticks, those of replays too.
    steps: u64,
}

impl Session {
    pub(crate) fn new(
        host: Host,
        options: Options,
        on_event: Box<dyn FnMut(Event) + Send>,
    ) -> Session {
        Session {
            is_playing: !options.is_paused,
            conductor: None,
            host,
            options,
            on_event,
            runner: None,
            replay: None,
            title: "runs play".into(),
            fault: None,
            build_error: None,
            errors: Vec::new(),
            warning: None,
            migrations: Migrations::default(),
            speed: 1.0,
            pacer: Pacer::starting(Instant::now()),
            controls: Controls::default(),
            tones: Tones::default(),
            plots: Plots::default(),
            changes: 0,
            steps: 0,
        }
    }

    /// Swaps in what a save built, or else shows why it did not build.
    pub(crate) fn take(&mut self, outcome: Result<Version, BuildError>) {
        let Version { build, bindings, title, build_time, errors } = match outcome {
            Ok(version) => version,
            Err(error) => return self.fail_build(error),
        };
        (self.title, self.build_error, self.errors) = (title, None, errors);
        self.adopt(&build, bindings);
        if self.must_reopen_recording() {
            self.reopen_recording(build);
        } else {
            self.reload_or_start(build, build_time);
        }
        if self.runner.is_some() && !self.errors.is_empty() {
            self.announce(Event::Errors(self.errors.clone()));
        }
    }

    pub(crate) fn lend<T>(&mut self, borrower: impl FnOnce(&mut Runner) -> T) -> Option<T> {
        let answer = self.runner.as_mut().map(borrower);
        self.pacer = Pacer::starting(Instant::now());
        self.plots.clear();
        self.note_change();
        answer
    }

    pub(crate) fn until_next_tick(&self) -> Duration {
        self.rate().map_or(LONGEST_WAIT, |rate| self.pacer.until_due(Instant::now(), rate))
    }

    pub(crate) fn run_due_ticks(&mut self) {
        let started = Instant::now();
        while let Some(rate) = self.rate()
            && started.elapsed() < TIME_SLICE
            && self.pacer.take(Instant::now(), rate)
        {
            self.advance();
        }
    }

    fn reload_or_start(&mut self, build: Build, build_time: Duration) {
        let Some(runner) = &mut self.runner else { return self.start(build) };
        if let Some(replay) = &mut self.replay {
            replay.rerun_under(&build, &self.host);
        }
        let (tick, migration) = (*runner.history().end(), runner.reload(build));
        self.migrations.note(Cause::Reload(build_time), tick, &migration);
        self.note_change();
        match self.fault.take() {
            Some(FaultReport { tick: None, .. }) => self.restart(),
            Some(_) => self.pacer = Pacer::starting(Instant::now()),
            None => {}
        }
        self.announce(Event::Reloaded(migration));
    }

    /// Ticks a second, unless the game stands still.
    fn rate(&self) -> Option<f64> {
        let runner = self.runner.as_ref().filter(|_| self.is_playing && self.fault.is_none())?;
        Some((runner.newest_game().tick_rate * self.speed).clamp(1e-9, 1e9))
    }

    /// One tick of the replay, or else of the game.
    fn advance(&mut self) {
        self.steps += 1;
        if let Some(replay) = &mut self.replay {
            if let Some(rerun) = replay.advance() {
                self.tones.hear(rerun.memory(Side::New), rerun.ticks());
            }
            replay.rerun.iter().for_each(|rerun| self.plots.note_rerun(rerun));
            return;
        }
        self.start_recording();
        let Some(runner) = &mut self.runner else { return };
        let tick = runner.ticks();
        if runner.is_in_past() {
            // The marks of the future go with it.
            self.changes += 1;
            self.plots.forget_from(tick);
        }
        // A conductor resumes the game itself, since it may be in the middle of this tick.
        if self.conductor.is_some() {
            return self.conduct(Resumes::Surely, |conductor, game| conductor.tick(game));
        }
        let migration = runner.resume();
        self.controls.give(runner);
        let outcome = runner.tick();
        migration.into_iter().for_each(|migration| self.report_resume(tick, migration));
        self.end_tick(outcome);
    }

    fn end_tick(&mut self, outcome: Result<(), FaultReport>) {
        let Some(runner) = &mut self.runner else { return };
        match outcome {
            Ok(()) => {
                self.controls.end_tick();
                self.tones.hear(runner.memory(), runner.ticks());
                self.plots.note_tick(runner);
                if !runner.is_recording()
                    && let Err(error) = runner.stop_recording()
                {
                    self.warn(error.to_string());
                }
            }
            Err(fault) => self.halt(fault),
        }
    }

    /// Only a game that is ticking is steered. At any other time, a key counts while it is held.
    fn forget_idle_taps(&mut self) {
        if self.rate().is_none() || self.replay.is_some() {
            self.controls.forget_taps();
        }
    }

    fn adopt(&mut self, build: &Build, bindings: Vec<InputBinding>) {
        self.controls.bind(bindings);
        self.tones.listen_to(build.game());
    }

    fn halt(&mut self, fault: FaultReport) {
        self.fault = Some(fault.clone());
        self.note_change();
        (self.on_event)(Event::Faulted(fault));
    }

    fn fail_build(&mut self, error: BuildError) {
        self.build_error = Some(error.clone());
        self.note_change();
        self.announce(Event::BuildFailed(error));
    }

    fn warn(&mut self, warning: String) {
        self.warning = Some(warning.clone());
        self.note_change();
        (self.on_event)(Event::Warned(warning));
    }

    fn note_change(&mut self) {
        self.changes += 1;
        self.controls.forget_given();
    }
}
