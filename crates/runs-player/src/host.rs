//! The player's game loop: the game, its clock and controls, and the problems to show. All of it
//! lives on the game's thread.

mod commands;
mod debugging;
mod frame_update;
mod migrations;
mod plots;
mod recording;
mod replay;
mod start;

use std::time::{Duration, Instant};

use runs_analysis::Diagnostic;
use runs_live::{RebuildError, TickHook, Version};
use runs_runtime::{FaultReport, Migration, Runner, Side};
use runs_workspace::BuildError;

pub(crate) use self::frame_update::{FrameUpdate, GameInfo, Status};
use self::migrations::{Cause, Migrations, ResumeHint};
use self::plots::Plots;
use self::replay::Replay;
use crate::asset_store::AssetStore;
use crate::audio::Audio;
use crate::controls::Controls;
use crate::pacer::{MAX_WAIT, Pacer};
use crate::{Event, Options, Player};

/// While ticks are overdue, commands are still handled this often.
const TIME_SLICE: Duration = Duration::from_millis(8);

pub(crate) struct PlayerHost {
    player: Player,
    options: Options,
    on_event: Box<dyn FnMut(Event) + Send>,
    /// `None` until a build succeeds and its `init` has run.
    runner: Option<Runner>,
    replay: Option<Replay>,
    tick_hook: Option<Box<dyn TickHook>>,
    title: String,
    /// A fault holds the ticks up without changing this, so that play continues once it is fixed.
    is_playing: bool,
    fault: Option<FaultReport>,
    build_error: Option<BuildError>,
    /// The errors of the last good save, in code that the game does not use.
    errors: Vec<Diagnostic>,
    /// About a save or a recording.
    warning: Option<String>,
    migrations: Migrations,
    speed: f64,
    pacer: Pacer,
    controls: Controls,
    audio: Audio,
    assets: AssetStore,
    plots: Plots,
    /// Counts the changes to what is shown that are not ticks.
    changes: u64,
    /// Counts ticks, including those of replays.
    steps: u64,
}

impl runs_live::Host for PlayerHost {
    /// Swaps in what a save built, or else shows why it did not build.
    fn on_rebuild(&mut self, outcome: Result<Version, RebuildError>) {
        if let Err(error) = outcome.and_then(|version| self.take_version(version)) {
            self.fail_build(error.into());
        }
    }
}

impl PlayerHost {
    pub(crate) fn new(
        player: Player,
        options: Options,
        on_event: Box<dyn FnMut(Event) + Send>,
    ) -> PlayerHost {
        PlayerHost {
            is_playing: !options.is_paused,
            tick_hook: None,
            player,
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
            audio: Audio::default(),
            assets: AssetStore::default(),
            plots: Plots::default(),
            changes: 0,
            steps: 0,
        }
    }

    pub(crate) fn with_runner<T>(&mut self, work: impl FnOnce(&mut Runner) -> T) -> Option<T> {
        let result = self.runner.as_mut().map(work);
        self.pacer = Pacer::starting(Instant::now());
        self.plots.clear();
        self.mark_changed();
        result
    }

    pub(crate) fn until_next_tick(&self) -> Duration {
        self.rate().map_or(MAX_WAIT, |rate| self.pacer.until_due(Instant::now(), rate))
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

    fn take_version(&mut self, version: Version) -> Result<(), RebuildError> {
        let Version { build, bindings, title, build_time, errors, assets } = version;
        let game = build.game().clone();
        let accept = |host: &mut PlayerHost| {
            (host.title, host.build_error, host.errors) = (title, None, errors);
            host.controls.bind(bindings);
            host.audio.bind(&game);
            host.assets.update(assets);
        };
        if self.must_reopen_recording() {
            accept(self);
            self.reopen_recording(build);
        } else if let Some(runner) = &mut self.runner {
            let segment = self.replay.as_ref().map(|replay| replay.segment.under(&build));
            let (tick, migration) = (*runner.history().end(), runs_live::swap(runner, build)?);
            accept(self);
            if let Some((replay, segment)) = self.replay.as_mut().zip(segment) {
                replay.rerun(segment, &self.player);
            }
            self.report_reload(tick, migration, build_time);
        } else {
            accept(self);
            self.start(build);
        }
        if self.runner.is_some() && !self.errors.is_empty() {
            (self.on_event)(Event::Errors(self.errors.clone()));
        }
        Ok(())
    }

    fn report_reload(&mut self, tick: u64, mut migration: Migration, build_time: Duration) {
        self.migrations.record(Cause::Reload(build_time), tick, &migration);
        self.mark_changed();
        match self.fault.take() {
            Some(FaultReport { tick: None, .. }) => {
                self.restart();
                migration = Migration::default();
            }
            Some(_) => self.pacer = Pacer::starting(Instant::now()),
            None => {}
        }
        (self.on_event)(Event::Reloaded(migration.clone()));
        self.notify_hook_of_reload(&migration);
    }

    /// Ticks a second, or `None` while the game is stopped.
    fn rate(&self) -> Option<f64> {
        let runner = self.runner.as_ref().filter(|_| self.is_playing && self.fault.is_none())?;
        Some((runner.newest_game().tick_rate * self.speed).clamp(1e-9, 1e9))
    }

    /// One tick of the replay, or else of the game.
    fn advance(&mut self) {
        self.steps += 1;
        if let Some(replay) = &mut self.replay {
            if let Some(rerun) = replay.advance() {
                self.audio.collect(rerun.memory(Side::New), rerun.ticks());
            }
            replay.rerun.iter().for_each(|rerun| self.plots.sample_rerun(rerun));
            return;
        }
        self.start_recording();
        let Some(runner) = &mut self.runner else { return };
        let tick = runner.ticks();
        if runner.is_in_past() {
            // Resuming discards the later ticks, and their marks.
            self.changes += 1;
            self.plots.forget_from(tick);
        }
        // A debugger resumes the game itself, since it may be in the middle of this tick.
        if self.tick_hook.is_some() {
            return self.call_hook(ResumeHint::Certain, |hook, game| hook.tick(game));
        }
        let migration = runner.resume();
        self.controls.apply(runner);
        let outcome = runner.tick();
        migration.into_iter().for_each(|migration| self.report_resume(tick, migration));
        self.end_tick(outcome);
    }

    fn end_tick(&mut self, outcome: Result<(), FaultReport>) {
        let Some(runner) = &mut self.runner else { return };
        match outcome {
            Ok(()) => {
                self.controls.end_tick();
                self.audio.collect(runner.memory(), runner.ticks());
                self.plots.sample_tick(runner);
                if !runner.is_recording()
                    && let Err(error) = runner.stop_recording()
                {
                    self.warn(error.to_string());
                }
            }
            Err(fault) => self.stop_at_fault(fault),
        }
    }

    /// A tap counts only while the game is ticking. At any other time, a key counts while it is
    /// held.
    fn forget_idle_taps(&mut self) {
        if self.rate().is_none() || self.replay.is_some() {
            self.controls.forget_taps();
        }
    }

    fn stop_at_fault(&mut self, fault: FaultReport) {
        self.fault = Some(fault.clone());
        self.mark_changed();
        (self.on_event)(Event::Faulted(fault));
    }

    fn fail_build(&mut self, error: BuildError) {
        self.build_error = Some(error.clone());
        self.mark_changed();
        (self.on_event)(Event::BuildFailed(error.clone()));
        if let Some(hook) = &mut self.tick_hook {
            hook.build_failed(&error);
        }
    }

    fn warn(&mut self, warning: String) {
        self.warning = Some(warning.clone());
        self.mark_changed();
        (self.on_event)(Event::Warned(warning));
    }

    fn mark_changed(&mut self) {
        self.changes += 1;
        self.controls.invalidate_applied();
    }
}
