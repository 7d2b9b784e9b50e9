//! The interface between a host and a debugger.
//!
//! The host keeps its clock, its controls and its screen. To attach, a debugger installs a
//! [`TickHook`], which the host then calls in place of [`Runner::tick`].

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use runs_runtime::{FaultReport, Migration, Runner};
use runs_workspace::BuildError;
use tracing::info;

use crate::{Handle, Host};

/// A host that a debugger can attach to.
pub trait DebuggableHost: Host {
    /// Where the host keeps the attached debugger's hook.
    fn tick_hook(&mut self) -> &mut Option<Box<dyn TickHook>>;

    /// Calls `work` with the game, unless none has started.
    fn with_game(&mut self, work: impl FnOnce(&mut dyn HostedGame));
}

/// A game that has started, with what its host does around a tick.
pub trait HostedGame {
    fn runner(&mut self) -> &mut Runner;

    /// Gives the game the inputs for a new tick.
    fn apply_inputs(&mut self);

    /// Called after each new tick, but not after one that is replayed from history.
    fn end_tick(&mut self, outcome: Result<(), FaultReport>);

    /// Whether the host's clock is running. A game that a fault holds up is still playing.
    fn is_playing(&self) -> bool;

    /// Starts or stops the host's clock. The game may have moved, and should be shown anew.
    fn set_playing(&mut self, is_playing: bool);
}

/// A debugger, as a host sees it. The host calls it on the game's thread.
pub trait TickHook: Send {
    /// A tick is due. The hook runs it, or stops in it and pauses the host.
    fn tick(&mut self, game: &mut dyn HostedGame);

    /// New code has been swapped in.
    fn reloaded(&mut self, game: &mut dyn HostedGame, migration: &Migration);

    fn build_failed(&mut self, error: &BuildError);

    /// The host's user has paused, moved, restarted or edited the game.
    fn game_changed(&mut self, game: &mut dyn HostedGame);
}

/// A host of any type, as a debugger on another thread sees it.
#[derive(Clone)]
pub struct AttachTarget(Arc<dyn ErasedHandle>);

type GameJob = Box<dyn FnOnce(&mut dyn HostedGame) + Send>;

/// A [`Handle`] without the type of its host.
trait ErasedHandle: Send + Sync {
    fn attach(&self, hook: Box<dyn TickHook>, reply: mpsc::Sender<bool>);
    fn detach(&self);
    fn with_game(&self, job: GameJob);
    fn set_overlay(&self, path: PathBuf, text: Option<String>);
}

impl AttachTarget {
    pub fn new(handle: Handle<impl DebuggableHost>) -> AttachTarget {
        AttachTarget(Arc::new(handle))
    }

    /// Installs the hook and returns `true`, unless the host has one or its game has not started.
    pub fn attach(&self, hook: Box<dyn TickHook>) -> bool {
        let (reply, answer) = mpsc::channel();
        self.0.attach(hook, reply);
        let is_attached = answer.recv() == Ok(true);
        info!(is_attached, "a debugger asked to attach");
        is_attached
    }

    pub fn detach(&self) {
        info!("the debugger detached");
        self.0.detach();
    }

    /// Queues a job, which is dropped if no game has started.
    pub fn send(&self, job: impl FnOnce(&mut dyn HostedGame) + Send + 'static) {
        self.0.with_game(Box::new(job));
    }

    /// As [`AttachTarget::send`], and waits for the result. `None` if the job was dropped.
    pub fn query<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut dyn HostedGame) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        self.send(move |game| _ = reply.send(job(game)));
        answer.recv().ok()
    }

    /// As [`Handle::set_overlay`].
    pub fn set_overlay(&self, path: PathBuf, text: Option<String>) {
        self.0.set_overlay(path, text);
    }
}

impl<H: DebuggableHost> ErasedHandle for Handle<H> {
    fn attach(&self, hook: Box<dyn TickHook>, reply: mpsc::Sender<bool>) {
        self.send(move |host| {
            let mut has_started = false;
            host.with_game(|_| has_started = true);
            let is_free = has_started && host.tick_hook().is_none();
            if is_free {
                *host.tick_hook() = Some(hook);
            }
            _ = reply.send(is_free);
        });
    }

    fn detach(&self) {
        self.send(|host| *host.tick_hook() = None);
    }

    fn with_game(&self, job: GameJob) {
        self.send(|host| host.with_game(job));
    }

    fn set_overlay(&self, path: PathBuf, text: Option<String>) {
        Handle::set_overlay(self, path, text);
    }
}
