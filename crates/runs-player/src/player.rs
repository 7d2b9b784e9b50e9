//! The handle through which other threads drive a playing game, and the commands and events that it
//! carries.

use std::path::PathBuf;
use std::thread;

use runs_analysis::Diagnostic;
use runs_live::{
    AttachTarget, BuildOptions, Builder, Handle, Host, LiveSession, Presentation, StartWatchError,
};
use runs_runtime::{Engine, FaultReport, Migration, Runner, Save};
use runs_workspace::{BuildError, stack_bytes};
use serde::Deserialize;
use tokio::sync::oneshot;

use crate::host::PlayerHost;

/// The options that the builder for [`Player::launch`] must have.
pub const BUILD_OPTIONS: BuildOptions =
    BuildOptions { entry: None, engine: Engine::Jit, presentation: Presentation::ViewAndControls };

/// A game that runs in real time. Clones are handles to the same game, and what one handle sends is
/// done in order, between ticks.
#[derive(Clone)]
pub struct Player(Handle<PlayerHost>);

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
    /// Loops the ticks of the recording at that path that follow its last reload, rewind or
    /// restart.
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
    /// Pauses where that many ticks were complete. A replay stops at the ends of its segment.
    Seek(u64),
    /// Pauses just before the one of [`Runner::marks`] at that position. In a replay, the mark must
    /// be in the segment.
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
    /// Dismisses the notices of lost values, up to the reload with that number.
    DismissLosses(u64),
    /// An edit that sets this state entry to its default in the newest code.
    TakeDefault(String),
    /// Withdraws the offer of these entries' new defaults, until they change again.
    DeclineDefaults(Vec<String>),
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
    /// Releases every control.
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
    /// The game or its replay is stopped before the tick, or has not started if `init` faulted.
    Faulted(FaultReport),
    /// A problem with a save or a recording. The game continues.
    Warned(String),
}

/// Why a command changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the game has stopped")]
pub struct Stopped;

/// A result that the game's thread will send. Dropping it cancels nothing.
pub struct Reply<T>(oneshot::Receiver<T>);

impl Player {
    /// Plays the builder's game until [`Player::stop`]. A game that does not build starts with the
    /// first save that fixes it. `on_event` is called on the game's thread.
    pub fn launch(
        builder: Builder,
        options: Options,
        on_event: impl FnMut(Event) + Send + 'static,
    ) -> Result<Player, StartWatchError> {
        let mut session = LiveSession::new();
        let player = Player(session.handle());
        let mut host = PlayerHost::new(player.clone(), options, Box::new(on_event));
        host.on_rebuild(builder.build());
        session.watch(builder)?;
        let game_loop = move || loop {
            let timeout = host.until_next_tick();
            if !session.run_jobs(&mut host, timeout) {
                return;
            }
            host.run_due_ticks();
        };
        thread::Builder::new().name("game".into()).stack_size(stack_bytes()).spawn(game_loop)?;
        Ok(player)
    }

    pub fn command(&self, command: Command) -> Reply<Result<(), Refusal>> {
        self.query(|host| host.execute(command))
    }

    /// Calls `work` on the game's thread. All else waits until it returns, and the game then
    /// continues from wherever it was left. The reply is `None` if no game has started.
    pub fn with_runner<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Runner) -> T + Send + 'static,
    ) -> Reply<Option<T>> {
        self.query(|host| host.with_runner(work))
    }

    /// The moment that is shown, which in a replay is the newest code's. The reply is `None` if no
    /// game has started.
    pub fn save(&self) -> Reply<Option<Save>> {
        self.query(|host| host.save())
    }

    /// What a debugger attaches to.
    pub fn attach_target(&self) -> AttachTarget {
        AttachTarget::new(self.0.clone())
    }

    /// Ends the game's thread, after what has been sent to it.
    pub fn stop(&self) {
        self.0.stop();
    }

    pub(crate) fn query<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut PlayerHost) -> T + Send + 'static,
    ) -> Reply<T> {
        let (sender, receiver) = oneshot::channel();
        self.send(move |host| _ = sender.send(job(host)));
        Reply(receiver)
    }

    pub(crate) fn send(&self, job: impl FnOnce(&mut PlayerHost) + Send + 'static) {
        self.0.send(job);
    }
}

impl<T> Reply<T> {
    pub async fn recv(self) -> Result<T, Stopped> {
        self.0.await.or(Err(Stopped))
    }
}
