//! The thread that runs the game, to which the session sends jobs.
//!
//! A headless game is hosted here, and runs as fast as it can. Any other has its own host, on whose
//! thread the controller runs as a tick hook.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use runs_debug::{Controller, DebugTarget, Event, HeadlessTarget, SharedSources};
use runs_live::{
    AttachTarget, Builder, Handle, Host, HostedGame, LiveSession, RebuildError, StartWatchError,
    TickHook, Version,
};
use runs_runtime::{FaultReport, Migration, Runner};
use runs_workspace::{BuildError, stack_bytes};

use crate::session::{CRASHED, Input};

/// Dropping it ends a game that was launched, and detaches from one that was attached to.
pub(crate) enum GameThread {
    Headless(Headless),
    Hosted(Hosted),
}

pub(crate) struct Headless(Handle<HeadlessHost>);

struct HeadlessHost {
    controller: Controller,
    target: HeadlessTarget,
    inbox: SyncSender<Input>,
}

pub(crate) struct Hosted {
    target: AttachTarget,
    hook: ControllerHook,
    /// Ends a player that was launched for this session.
    shut_down: Option<Box<dyn FnOnce()>>,
    /// The files whose unsaved text the host has been sent.
    overlays: Vec<PathBuf>,
}

/// Runs a host's ticks under the controller.
#[derive(Clone)]
struct ControllerHook {
    controller: Arc<Mutex<Controller>>,
    inbox: SyncSender<Input>,
    last_tick: Option<u64>,
}

/// A host's game, as the controller sees it.
struct HostedTarget<'a> {
    game: &'a mut dyn HostedGame,
    last_tick: Option<u64>,
}

impl GameThread {
    /// Starts the thread, and reloads the game whenever the sources change.
    pub(crate) fn headless(
        target: HeadlessTarget,
        controller: Controller,
        sources: &SharedSources,
        inbox: SyncSender<Input>,
    ) -> Result<GameThread, StartWatchError> {
        let mut session = LiveSession::new();
        sources.watch_with(&mut session)?;
        let handle = session.handle();
        let host = HeadlessHost { controller, target, inbox: inbox.clone() };
        let run = move || report_panic(&inbox, || host.run(&session));
        thread::Builder::new().stack_size(stack_bytes()).spawn(run)?;
        Ok(GameThread::Headless(Headless(handle)))
    }

    /// Takes over a host's ticks. With `shut_down`, the host ends when this is dropped.
    pub(crate) fn hosted(
        target: AttachTarget,
        shut_down: Option<Box<dyn FnOnce()>>,
        controller: Controller,
        inbox: SyncSender<Input>,
        last_tick: Option<u64>,
    ) -> Result<GameThread, &'static str> {
        let hook = ControllerHook { controller: Arc::new(controller.into()), inbox, last_tick };
        if !target.attach(Box::new(hook.clone())) {
            return Err("another debugger is attached to this game");
        }
        Ok(GameThread::Hosted(Hosted { target, hook, shut_down, overlays: Vec::new() }))
    }

    /// Jobs run in order, between ticks.
    pub(crate) fn send(
        &self,
        job: impl FnOnce(&mut Controller, &mut dyn DebugTarget) + Send + 'static,
    ) {
        match self {
            GameThread::Headless(Headless(handle)) => {
                handle.send(|host| job(&mut host.controller, &mut host.target));
            }
            GameThread::Hosted(Hosted { target, hook, .. }) => {
                let hook = hook.clone();
                target.send(move |game| hook.run(game, job));
            }
        }
    }

    /// As [`GameThread::send`], for a job that resumes or pauses the game. A step does not wait for
    /// a host's clock.
    pub(crate) fn send_and_run(
        &self,
        job: impl FnOnce(&mut Controller, &mut dyn DebugTarget) + Send + 'static,
    ) {
        let has_clock = matches!(self, GameThread::Hosted(_));
        self.send(move |controller, target| {
            job(controller, target);
            if has_clock {
                controller.run_unpaced(target);
            }
        });
    }
}

impl Headless {
    pub(crate) fn rebuild_if_changed(&self, builder: &mut Builder) {
        self.0.rebuild_if_changed(builder);
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl HeadlessHost {
    fn run(mut self, session: &LiveSession<HeadlessHost>) {
        loop {
            let timeout = if self.controller.is_running() { Duration::ZERO } else { Duration::MAX };
            if !session.run_jobs(&mut self, timeout) {
                return;
            }
            self.controller.advance(&mut self.target);
        }
    }
}

impl Host for HeadlessHost {
    fn on_rebuild(&mut self, outcome: Result<Version, RebuildError>) {
        match outcome.and_then(|version| runs_live::swap(self.target.runner(), version.build)) {
            Ok(migration) => self.controller.reloaded(&mut self.target, migration),
            Err(error) => _ = self.inbox.send(Input::BuildFailed(error.into())),
        }
    }
}

impl Hosted {
    pub(crate) fn set_overlay(&mut self, path: PathBuf, text: Option<String>) {
        self.overlays.retain(|other| *other != path);
        self.overlays.extend(text.is_some().then(|| path.clone()));
        self.target.set_overlay(path, text);
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        self.target.detach();
        if let Some(shut_down) = self.shut_down.take() {
            return shut_down();
        }
        self.overlays.drain(..).for_each(|path| self.target.set_overlay(path, None));
        // Playing on from the past would discard the later ticks.
        self.target.send(|game| {
            let present = *game.runner().history().end();
            _ = game.runner().seek(present);
            game.set_playing(true);
        });
    }
}

impl ControllerHook {
    fn run(
        &self,
        game: &mut dyn HostedGame,
        job: impl FnOnce(&mut Controller, &mut dyn DebugTarget),
    ) {
        let mut target = HostedTarget { game, last_tick: self.last_tick };
        let mut controller = self.controller.lock().unwrap_or_else(PoisonError::into_inner);
        report_panic(&self.inbox, || job(&mut controller, &mut target));
    }
}

impl TickHook for ControllerHook {
    fn tick(&mut self, game: &mut dyn HostedGame) {
        self.run(game, |controller, target| controller.run_due_tick(target));
    }

    fn reloaded(&mut self, game: &mut dyn HostedGame, migration: &Migration) {
        self.run(game, |controller, target| controller.reloaded(target, migration.clone()));
    }

    fn build_failed(&mut self, error: &BuildError) {
        _ = self.inbox.send(Input::BuildFailed(error.clone()));
    }

    fn game_changed(&mut self, game: &mut dyn HostedGame) {
        if !game.is_playing() {
            self.run(game, |controller, target| controller.sync_with_host(target));
        }
    }
}

impl DebugTarget for HostedTarget<'_> {
    fn runner(&mut self) -> &mut Runner {
        self.game.runner()
    }

    fn prepare(&mut self) -> Result<bool, String> {
        self.game.apply_inputs();
        Ok(self.last_tick.is_none_or(|last| self.game.runner().ticks() < last))
    }

    fn finish(&mut self, fault: Option<&FaultReport>) -> Option<String> {
        self.game.end_tick(fault.cloned().map_or(Ok(()), Err));
        None
    }

    fn survives_fault(&mut self) -> bool {
        true
    }

    fn set_playing(&mut self, is_playing: bool) {
        self.game.set_playing(is_playing);
    }
}

/// A panic in the debugger ends the debug session, and not the host.
fn report_panic(inbox: &SyncSender<Input>, work: impl FnOnce()) {
    if catch_unwind(AssertUnwindSafe(work)).is_err() {
        _ = inbox.send(Input::Debugger(Event::Failed(CRASHED.into())));
    }
}
