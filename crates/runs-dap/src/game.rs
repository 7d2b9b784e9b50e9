//! The thread that the game is on, and the work that is sent to it.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use runs_debug::{Controller, DebugTarget, Event, HeadlessTarget};
use runs_player::{Conductor, Host, Loan, Options, Server};
use runs_runtime::{FaultReport, Runner};
use runs_workspace::{STACK_BYTES, Workspace};
use tokio::runtime::{Builder, Runtime};

use crate::session::{CRASHED, Input};

type Job = Box<dyn FnOnce(&mut Controller, &mut dyn DebugTarget) + Send>;

/// Dropping it ends a game that was launched, and lets go of one that was attached to.
pub(crate) enum Game {
    Headless(mpsc::Sender<Job>),
    Played(Played),
}

pub(crate) struct Played {
    host: Host,
    seat: Seat,
    /// Serves the page of a player that was launched.
    server: Option<Runtime>,
    overlays: Vec<PathBuf>,
}

/// The pilot, as the player's thread has it.
#[derive(Clone)]
struct Seat {
    controller: Arc<Mutex<Controller>>,
    inbox: SyncSender<Input>,
    last_tick: Option<u64>,
}

struct Stage<'a, 'b> {
    game: &'a mut Loan<'b>,
    last_tick: Option<u64>,
}

/// A player that is paused before its first tick, with its page's server and address.
pub(crate) fn launch_player(
    program: PathBuf,
    seed: Option<u64>,
) -> io::Result<(Host, Runtime, String)> {
    let mut workspace = Workspace::new(&runs_workspace::home());
    workspace.open(&program).map_err(io::Error::other)?;
    let runtime =
        Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()?;
    let server = runtime.block_on(Server::bind(0))?;
    let options = Options {
        seed,
        base: std::path::absolute(&program)?,
        is_paused: true,
        ..Options::default()
    };
    let host = Host::launch(workspace, program, options, |_| {}).map_err(io::Error::other)?;
    let url = server.url();
    runtime.spawn(server.serve(host.clone()));
    Ok((host, runtime, url))
}

impl Game {
    pub(crate) fn headless(
        mut target: HeadlessTarget,
        mut controller: Controller,
        inbox: SyncSender<Input>,
    ) -> io::Result<Game> {
        let (sender, jobs) = mpsc::channel::<Job>();
        let run = move || loop {
            match if controller.is_running() {
                jobs.try_recv()
            } else {
                jobs.recv().map_err(Into::into)
            } {
                Ok(job) => job(&mut controller, &mut target),
                Err(TryRecvError::Empty) => controller.advance(&mut target),
                Err(TryRecvError::Disconnected) => return,
            }
        };
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || guard(&inbox, run))?;
        Ok(Game::Headless(sender))
    }

    /// Takes over a player's ticks. With a server, the player is ours to end.
    pub(crate) fn played(
        (host, server): (Host, Option<Runtime>),
        controller: Controller,
        inbox: SyncSender<Input>,
        last_tick: Option<u64>,
    ) -> Result<Game, &'static str> {
        let seat = Seat { controller: Arc::new(controller.into()), inbox, last_tick };
        if host.engage(Box::new(seat.clone())).wait() != Ok(true) {
            return Err("another debugger is attached to this game");
        }
        Ok(Game::Played(Played { host, seat, server, overlays: Vec::new() }))
    }

    /// Jobs are done in order, between ticks.
    pub(crate) fn send(
        &self,
        job: impl FnOnce(&mut Controller, &mut dyn DebugTarget) + Send + 'static,
    ) {
        match self {
            Game::Headless(jobs) => _ = jobs.send(Box::new(job)),
            Game::Played(Played { host, seat, .. }) => {
                let seat = seat.clone();
                host.borrow(move |game| seat.work(game, job));
            }
        }
    }

    /// As [`Game::send`], for a job that sets the game moving, or is to stop it.
    pub(crate) fn drive(
        &self,
        job: impl FnOnce(&mut Controller, &mut dyn DebugTarget) + Send + 'static,
    ) {
        let has_clock = matches!(self, Game::Played(_));
        self.send(move |controller, target| {
            job(controller, target);
            if has_clock {
                controller.run_unpaced(target);
            }
        });
    }
}

impl Played {
    pub(crate) fn overlay(&mut self, path: PathBuf, text: Option<String>) {
        self.overlays.retain(|other| *other != path);
        self.overlays.extend(text.is_some().then(|| path.clone()));
        self.host.overlay(path, text);
    }
}

impl Drop for Played {
    fn drop(&mut self) {
        self.host.dismiss();
        if let Some(server) = self.server.take() {
            self.host.stop();
            return server.shutdown_background();
        }
        self.overlays.drain(..).for_each(|path| self.host.overlay(path, None));
        // Playing on from the past would forget what came after it.
        self.host.borrow(|game| {
            let present = *game.runner().history().end();
            _ = game.runner().seek(present);
            game.set_playing(true);
        });
    }
}

impl Seat {
    fn work(&self, game: &mut Loan, job: impl FnOnce(&mut Controller, &mut dyn DebugTarget)) {
        let mut stage = Stage { game, last_tick: self.last_tick };
        let mut controller = self.controller.lock().unwrap_or_else(PoisonError::into_inner);
        guard(&self.inbox, || job(&mut controller, &mut stage));
    }
}

impl Conductor for Seat {
    fn tick(&mut self, game: &mut Loan) {
        self.work(game, |controller, target| controller.run_due_tick(target));
    }

    fn follow(&mut self, game: &mut Loan) {
        if !game.is_playing() {
            self.work(game, |controller, target| controller.sync_with_host(target));
        }
    }

    fn notice(&mut self, game: &mut Loan, event: &runs_player::Event) {
        match event {
            runs_player::Event::Reloaded(migration) => {
                self.work(game, |controller, target| {
                    controller.reloaded(target, migration.clone())
                });
            }
            runs_player::Event::BuildFailed(error) => {
                _ = self.inbox.send(Input::BuildFailed(error.clone()))
            }
            _ => {}
        }
    }
}

impl DebugTarget for Stage<'_, '_> {
    fn runner(&mut self) -> &mut Runner {
        self.game.runner()
    }

    fn prepare(&mut self) -> Result<bool, String> {
        self.game.give_inputs();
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

fn guard(inbox: &SyncSender<Input>, work: impl FnOnce()) {
    if catch_unwind(AssertUnwindSafe(work)).is_err() {
        _ = inbox.send(Input::Game(Event::Failed(CRASHED.into())));
    }
}
