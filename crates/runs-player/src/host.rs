//! The game's thread, and the handle through which everything else talks to it.

use std::path::PathBuf;
use std::sync::mpsc;
use std::{io, thread};

use runs_analysis::Diagnostic;
use runs_runtime::{FaultReport, Migration, Runner, Save};
use runs_workspace::{BuildError, STACK_BYTES, WatchError, Workspace};
use serde::Deserialize;
use tokio::sync::oneshot;

use crate::builder::{Builder, Change};
use crate::session::Session;

/// A game that runs in real time. Clones are handles to the same game, and what one handle sends is
/// done in order, between ticks.
#[derive(Clone)]
pub struct Host {
    messages: mpsc::Sender<Message>,
    pub(crate) changes: mpsc::Sender<Change>,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// For `init`. With none, each start and restart has a new one.
    pub seed: Option<u64>,
    /// Paths below it are shown relative to it.
    pub base: PathBuf,
    pub start: Start,
    /// No tick runs until [`Command::Play`].
    pub is_paused: bool,
    /// The file to record to, once the game has started.
    pub record: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub enum Start {
    #[default]
    New,
    Load(Box<Save>),
    /// Loops the last ticks of the recording at that path that no reload, rewind or restart parts.
    Replay(PathBuf),
}

/// Controls have the names that [`runs_workspace::InputSource`] gives them.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// From a past moment, this forgets what came after it.
    Play,
    Pause,
    /// Pauses one tick later. In the past, that is the tick that history has.
    Step,
    Restart,
    /// A multiple of the tick rate.
    Speed(f64),
    /// Pauses where that many ticks were complete. A replay stops at the ends of its stretch.
    Seek(u64),
    /// Pauses just before the one of [`Runner::marks`] at that position. In a replay, the mark must
    /// be in the stretch.
    SeekMark(usize),
    /// The text is a literal of RUNS or of JSON, but a string needs no quotes.
    Edit {
        path: String,
        text: String,
    },
    /// Loops these ticks under the newest code, beside what happened in them.
    Replay {
        from: u64,
        to: u64,
    },
    EndReplay,
    /// Takes down the notice of what was lost, up to the reload with that number.
    DismissLosses(u64),
    Button {
        name: String,
        down: bool,
    },
    Analog {
        name: String,
        value: f64,
    },
    Pointer {
        x: f64,
        y: f64,
    },
    /// Lets go of every control.
    Release,
}

#[derive(Debug, Clone)]
pub enum Event {
    Reloaded(Migration),
    /// The game has started or reloaded, but code that it does not use has these errors.
    Errors(Vec<Diagnostic>),
    BuildFailed(BuildError),
    /// The state has moved to the newest code, though no file was saved. `cause` is such as "loading".
    Migrated {
        cause: &'static str,
        migration: Migration,
    },
    /// Which ticks of a recording loop and what was skipped, in words that follow "Replaying".
    Replaying(String),
    /// The game or its replay stands before the tick, or has not started if it was `init`.
    Faulted(FaultReport),
    /// Something is amiss with a save or a recording. The game goes on.
    Warned(String),
}

/// Why a command changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the game has stopped")]
pub struct Stopped;

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error(transparent)]
    Watch(#[from] WatchError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// An answer that is on its way. Dropping it cancels nothing.
pub struct Reply<T>(oneshot::Receiver<T>);

enum Message {
    Job(Box<dyn FnOnce(&mut Session) + Send>),
    Stop,
}

impl Host {
    /// Plays what `path` means in the workspace, until [`Host::stop`]. A game that does not build
    /// starts with the first save that mends it. `on_event` is called on the game's thread.
    pub fn launch(
        workspace: Workspace,
        path: PathBuf,
        options: Options,
        on_event: impl FnMut(Event) + Send + 'static,
    ) -> Result<Host, LaunchError> {
        let (messages, inbox) = mpsc::channel();
        let changes = mpsc::channel();
        let host = Host { messages, changes: changes.0.clone() };
        let builder = Builder { workspace, path };
        let mut session = Session::new(host.clone(), options, Box::new(on_event));
        session.take(builder.build());
        let game = host.clone();
        builder.watch(changes, move |outcome| game.send(move |session| session.take(outcome)))?;
        let thread = thread::Builder::new().name("game".into()).stack_size(STACK_BYTES);
        thread.spawn(move || run(session, &inbox))?;
        Ok(host)
    }

    pub fn command(&self, command: Command) -> Reply<Result<(), Refusal>> {
        self.ask(|session| session.obey(command))
    }

    /// Lends out the game, on its own thread. All else waits until `borrower` returns, and the game
    /// then goes on from wherever it was left. The reply is `None` if no game has started.
    pub fn lend<T: Send + 'static>(
        &self,
        borrower: impl FnOnce(&mut Runner) -> T + Send + 'static,
    ) -> Reply<Option<T>> {
        self.ask(|session| session.lend(borrower))
    }

    /// The moment that is shown, which in a replay is the newest code's. The reply is `None` if no
    /// game has started.
    pub fn save(&self) -> Reply<Option<Save>> {
        self.ask(|session| session.save())
    }

    /// Ends the game's thread, after what has been sent to it.
    pub fn stop(&self) {
        _ = self.messages.send(Message::Stop);
    }

    pub(crate) fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> Reply<T> {
        let (answer, reply) = oneshot::channel();
        self.send(move |session| _ = answer.send(question(session)));
        Reply(reply)
    }

    /// Says whether the game is still there.
    pub(crate) fn send(&self, job: impl FnOnce(&mut Session) + Send + 'static) -> bool {
        self.messages.send(Message::Job(Box::new(job))).is_ok()
    }
}

impl<T> Reply<T> {
    /// Blocks, so it is not for async code.
    pub fn wait(self) -> Result<T, Stopped> {
        self.0.blocking_recv().or(Err(Stopped))
    }

    pub async fn arrival(self) -> Result<T, Stopped> {
        self.0.await.or(Err(Stopped))
    }
}

fn run(mut session: Session, inbox: &mpsc::Receiver<Message>) {
    loop {
        let first = inbox.recv_timeout(session.until_next_tick()).ok();
        // Only what is waiting now is done, so that no stream of questions can starve the ticks.
        let waiting: Vec<_> = first.into_iter().chain(inbox.try_iter()).collect();
        for message in waiting {
            let Message::Job(job) = message else { return };
            job(&mut session);
        }
        session.run_due_ticks();
    }
}
