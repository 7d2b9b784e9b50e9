//! Hot reload: a thread that rebuilds the game after each change, and a job queue that carries the
//! results, and any other thread's work, to the game's thread.
//!
//! The host is an actor and the queue is its mailbox. Nothing else touches the game, so no lock is
//! taken in a tick, and new code only ever arrives between two ticks.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use runs_runtime::{Build, Migration, Runner};
use runs_workspace::{WatchError, stack_bytes};
use tracing::{debug, info, info_span};

use crate::{Builder, RebuildError, Version};

/// The program that runs the game.
pub trait Host: 'static {
    /// The source has changed. This is called from [`LiveSession::run_jobs`], and usually passes
    /// the new build to [`swap`].
    fn on_rebuild(&mut self, outcome: Result<Version, RebuildError>);
}

/// The game thread's end of a session. Dropping it stops the rebuild thread.
pub struct LiveSession<H> {
    handle: Handle<H>,
    messages: mpsc::Receiver<Message<H>>,
    /// The rebuild thread takes this when it starts.
    changes: Option<mpsc::Receiver<Change>>,
}

/// Reaches a host from any thread. What one handle sends runs in order, between ticks.
pub struct Handle<H> {
    messages: mpsc::Sender<Message<H>>,
    changes: mpsc::Sender<Change>,
}

#[derive(Debug, thiserror::Error)]
pub enum StartWatchError {
    #[error(transparent)]
    Watch(#[from] WatchError),
    #[error(transparent)]
    Thread(#[from] io::Error),
}

/// What the game's thread is sent.
enum Message<H> {
    Job(Box<dyn FnOnce(&mut H) + Send>),
    Stop,
}

/// What the rebuild thread is sent.
enum Change {
    Saved,
    Overlay(PathBuf, Option<String>),
    SessionEnded,
}

/// Swaps new code into a running game and migrates its state, as [`Runner::reload`] does, and logs
/// the migration. After an error the old code goes on, as after a build that failed.
pub fn swap(runner: &mut Runner, build: Build) -> Result<Migration, RebuildError> {
    let started = Instant::now();
    let migration = runner.reload(build).inspect_err(|fault| info!(%fault, "reload faulted"))?;
    let changes = || migration.state.iter().chain(&migration.inputs);
    info!(
        tick = *runner.history().end(),
        time = ?started.elapsed(),
        changes = changes().count(),
        lost = migration.losses().count(),
        "swapped in the new code"
    );
    for change in changes() {
        debug!(path = %change.path, change = change.kind.name(), lost = change.lost, "migrated");
    }
    Ok(migration)
}

impl<H: Host> LiveSession<H> {
    pub fn new() -> LiveSession<H> {
        let ((message_sender, messages), (change_sender, changes)) =
            (mpsc::channel(), mpsc::channel());
        let handle = Handle { messages: message_sender, changes: change_sender };
        LiveSession { handle, messages, changes: Some(changes) }
    }

    pub fn handle(&self) -> Handle<H> {
        self.handle.clone()
    }

    /// Rebuilds on another thread after each save that changes something. Once this returns, no
    /// save is missed.
    ///
    /// # Panics
    ///
    /// If the session is already watching.
    pub fn watch(&mut self, builder: Builder) -> Result<(), StartWatchError> {
        self.watch_shared(Arc::new(Mutex::new(builder)))
    }

    /// As [`LiveSession::watch`], with a builder whose workspace other threads use too.
    pub fn watch_shared(
        &mut self,
        shared: Arc<Mutex<impl AsMut<Builder> + Send + 'static>>,
    ) -> Result<(), StartWatchError> {
        let changes = self.changes.take().expect("a session watches one builder");
        let (handle, sender) = (self.handle(), self.handle.changes.clone());
        lock(&shared).as_mut().watch(move || _ = sender.send(Change::Saved))?;
        let rebuild_loop = move || {
            while let Ok(first) = changes.recv() {
                let mut owner = lock(&shared);
                let builder = owner.as_mut();
                // The changes that came during the last build are all covered by the next.
                for change in [first].into_iter().chain(changes.try_iter()) {
                    match change {
                        Change::Saved => builder.read_changed_files(),
                        Change::Overlay(path, text) => builder.set_overlay(&path, text.as_deref()),
                        Change::SessionEnded => return,
                    }
                }
                handle.rebuild_if_changed(builder);
            }
        };
        let thread = thread::Builder::new().name("rebuild".into()).stack_size(stack_bytes());
        thread.spawn(rebuild_loop)?;
        Ok(())
    }

    /// Runs the jobs that are queued, after waiting up to `timeout` for the first. Returns `false`
    /// if [`Handle::stop`] was among them.
    pub fn run_jobs(&self, host: &mut H, timeout: Duration) -> bool {
        // A host may call this a million times a second, and `recv_timeout` reads the clock.
        let first = match timeout {
            Duration::ZERO => self.messages.try_recv().ok(),
            _ => self.messages.recv_timeout(timeout).ok(),
        };
        let Some(first) = first else { return true };
        // Only what is queued now runs, so that no stream of jobs can starve the ticks.
        let others = Vec::from_iter(self.messages.try_iter());
        for message in [first].into_iter().chain(others) {
            let Message::Job(job) = message else { return false };
            job(host);
        }
        true
    }
}

impl<H: Host> Handle<H> {
    /// Queues a job, which is dropped if the session has ended.
    pub fn send(&self, job: impl FnOnce(&mut H) + Send + 'static) {
        _ = self.messages.send(Message::Job(Box::new(job)));
    }

    /// Makes [`LiveSession::run_jobs`] return `false`, after the jobs that were sent before.
    pub fn stop(&self) {
        _ = self.messages.send(Message::Stop);
    }

    /// Has the rebuild thread call [`Builder::set_overlay`], and rebuild.
    pub fn set_overlay(&self, path: PathBuf, text: Option<String>) {
        _ = self.changes.send(Change::Overlay(path, text));
    }

    /// Rebuilds on the calling thread if the source has changed, and queues the outcome. So a job
    /// that is sent after this sees the new code.
    pub fn rebuild_if_changed(&self, builder: &mut Builder) {
        let _span = info_span!("rebuild").entered();
        if let Some(outcome) = builder.build_if_dirty() {
            self.send(|host| host.on_rebuild(outcome));
        }
        if let Some(error) = builder.take_watch_error() {
            info!(%error, "a folder cannot be watched");
            self.send(|host| host.on_rebuild(Err(error.into())));
        }
    }
}

impl<H: Host> Default for LiveSession<H> {
    fn default() -> LiveSession<H> {
        LiveSession::new()
    }
}

/// The watcher holds a sender of changes, so that channel never closes by itself.
impl<H> Drop for LiveSession<H> {
    fn drop(&mut self) {
        _ = self.handle.changes.send(Change::SessionEnded);
    }
}

impl<H> Clone for Handle<H> {
    fn clone(&self) -> Handle<H> {
        Handle { messages: self.messages.clone(), changes: self.changes.clone() }
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
