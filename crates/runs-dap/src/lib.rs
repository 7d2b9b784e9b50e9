//! The Debug Adapter Protocol over [`runs_debug`].
//!
//! One thread reads the client and another runs the game. Both report to one event loop, which owns
//! the session and does all the writing, so a busy game never keeps a request waiting.
//!
//! To attach, that loop runs in the host's process, which has called [`listen`]. The adapter that
//! the editor started is then only a proxy. A host is known only by its [`AttachTarget`], so this
//! crate has no web server.
//!
//! | Module | Job |
//! |---|---|
//! | `messages` | Parsing requests, and writing responses and events. |
//! | `corrections` | Workarounds for the `dap` crate's JSON. |
//! | `client` | The client's lines, columns and paths. |
//! | `session` | Dispatching requests: launching, stepping, reloading and the colon commands. |
//! | `breakpoints`, `inspect` | The breakpoint requests, and those that inspect a stop. |
//! | `game_thread` | The thread that runs the game: the adapter's own, or a host's. |
//! | `proxy` | Forwarding a session to the process of a host. |

mod breakpoints;
mod client;
mod corrections;
mod game_thread;
mod inspect;
mod messages;
mod proxy;
mod session;

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use runs_framing::Reader;
use runs_live::AttachTarget;
use runs_live::discovery::{self, Registration};

use crate::messages::{MAX_MESSAGE_BYTES, Request, Writer};
use crate::session::{Input, Session};

/// What the program that runs the adapter supplies.
#[derive(Clone)]
pub struct Config {
    /// The toolchain's home folder, which is usually [`runs_workspace::home`].
    pub home: PathBuf,
    /// Without it, a `launch` with `play` fails.
    pub launch_player: Option<PlayerLauncher>,
}

/// Starts a player on a program, with a seed if one is given, paused before its first tick.
pub type PlayerLauncher = fn(&Path, Option<u64>) -> io::Result<LaunchedPlayer>;

pub struct LaunchedPlayer {
    pub host: LocalHost,
    /// Called when the debug session ends.
    pub shut_down: Box<dyn FnOnce()>,
}

/// A host in the adapter's own process.
#[derive(Clone)]
pub struct LocalHost {
    pub target: AttachTarget,
    /// Where the game can be seen, if it has a page.
    pub url: Option<String>,
}

/// Serves one client, until it disconnects or its input ends.
pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write,
    config: Config,
) -> io::Result<()> {
    run_session(input, output, config, None)
}

/// Lets debuggers attach to a host, whose game has this [`discovery::program_key`].
pub fn listen(program: PathBuf, host: LocalHost, config: Config) -> io::Result<Registration> {
    let home = config.home.clone();
    discovery::listen(&home, program, move |stream| {
        run_session(stream.try_clone()?, BufWriter::new(stream), config.clone(), Some(host.clone()))
    })
}

fn run_session(
    input: impl Read + Send + 'static,
    output: impl Write,
    config: Config,
    local_host: Option<LocalHost>,
) -> io::Result<()> {
    // With no room in the channel, a client that floods us waits instead of filling memory.
    let (sender, inputs) = mpsc::sync_channel(0);
    let mut session = Session::new(sender.clone(), config, local_host);
    thread::spawn(move || {
        let mut reader = Reader::new(BufReader::new(input), MAX_MESSAGE_BYTES);
        let ending = loop {
            match reader.next_message() {
                Ok(Some(message)) => _ = sender.send(Input::Request(Request::parse(message))),
                ending => break ending.map(|_| ()),
            }
        };
        let _ = sender.send(Input::Closed(ending));
    });

    let mut writer = Writer::new(output);
    for input in inputs {
        if let Input::Closed(ending) = input {
            return ending;
        }
        session.handle(input).into_iter().try_for_each(|message| writer.send(message))?;
        if session.is_over() {
            break;
        }
    }
    Ok(())
}
