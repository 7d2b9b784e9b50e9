//! All that lives on the game's thread: the game, whether it is going, and what went wrong.

mod commands;
mod debugging;
mod plots;
mod replay;
mod sight;
mod start;

use std::time::{Duration, Instant};

use runs_runtime::{Build, FaultReport, Migration, Runner, Side};
use runs_workspace::{BuildError, InputBinding};

pub use self::debugging::{Conductor, Loan};
pub(crate) use self::plots::Plot;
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
    /// About a save or a recording.
    warning: Option<String>,
    last_reload: Option<Reload>,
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

struct Reload {
    /// Tells it from any other reload, also at the same tick.
    number: u64,
    tick: u64,
    /// `None` if it was a save that was loaded.
    build_time: Option<Duration>,
    migration: Migration,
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
            warning: None,
            last_reload: None,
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
        let Version { build, bindings, title, build_time } = match outcome {
            Ok(version) => version,
            Err(error) => return self.fail_build(error),
        };
        (self.title, self.build_error) = (title, None);
        self.adopt(&build, bindings);
        let Some(runner) = &mut self.runner else { return self.start(build) };
        if let Some(replay) = &mut self.replay {
            replay.rerun_under(&build, &self.host);
        }
        let (tick, migration) = (*runner.history().end(), runner.reload(build));
        let (number, build_time) = (self.changes, Some(build_time));
        self.last_reload = Some(Reload { number, tick, build_time, migration: migration.clone() });
        self.note_change();
        match self.fault.take() {
            Some(FaultReport { tick: None, .. }) => self.restart(),
            Some(_) => self.pacer = Pacer::starting(Instant::now()),
            None => {}
        }
        self.announce(Event::Reloaded(migration));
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
        let Some(runner) = &mut self.runner else { return };
        // The marks of the future go with it.
        self.changes += u64::from(runner.is_in_past());
        if self.conductor.is_some() {
            return self.conduct(|conductor, game| conductor.tick(game));
        }
        let started = Instant::now();
        self.controls.give(runner);
        let outcome = runner.tick().map(|()| started.elapsed());
        self.end_tick(outcome);
    }

    /// Takes how long the tick took.
    fn end_tick(&mut self, outcome: Result<Duration, FaultReport>) {
        let Some(runner) = &mut self.runner else { return };
        match outcome {
            Ok(time) => {
                self.controls.end_tick();
                self.tones.hear(runner.memory(), runner.ticks());
                self.plots.note_tick(runner, time);
                if !runner.is_recording()
                    && let Err(error) = runner.stop_recording()
                {
                    self.warn(error.to_string());
                }
            }
            Err(fault) => self.halt(fault),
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
