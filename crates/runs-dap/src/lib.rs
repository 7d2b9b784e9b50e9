//! The Debug Adapter Protocol over [`runs_debug`].
//!
//! One thread reads the client and another runs the game. Both report to the loop in [`serve`],
//! which owns the session and does all the writing, so a busy game never keeps a request waiting.
//!
//! To attach is to move that loop into the process of `runs play`. The adapter that the editor
//! started then only passes messages on.
//!
//! | Module | Job |
//! |---|---|
//! | `framing`, `wire` | Bytes to requests, and replies and events to bytes. |
//! | `corrections` | What the `dap` crate gets wrong. |
//! | `client` | The client's lines, columns and paths. |
//! | `session` | Starting, moving, reloading and ending, and the colon commands. |
//! | `breakpoints`, `inspect` | The other requests. |
//! | `game` | The game's thread: our own, or the player's. |
//! | `door`, `relay` | The two ends of an attachment. |

mod breakpoints;
mod client;
mod corrections;
mod door;
mod framing;
mod game;
mod inspect;
mod relay;
mod session;
mod wire;

use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc;
use std::thread;

use crate::door::Resident;
pub use crate::door::{Door, identity};
use crate::framing::Reader;
use crate::session::{Input, Session};
use crate::wire::{Request, Writer};

/// Serves one client, until it disconnects or its input ends.
pub fn serve(input: impl Read + Send + 'static, output: impl Write) -> io::Result<()> {
    converse(input, output, None)
}

fn converse(
    input: impl Read + Send + 'static,
    output: impl Write,
    resident: Option<Resident>,
) -> io::Result<()> {
    // With no room in the channel, a client that floods us waits instead of filling memory.
    let (sender, inputs) = mpsc::sync_channel(0);
    let mut session = Session::new(sender.clone(), resident);
    thread::spawn(move || {
        let mut reader = Reader::new(BufReader::new(input));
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
        session.take(input).into_iter().try_for_each(|message| writer.send(message))?;
        if session.is_over() {
            break;
        }
    }
    Ok(())
}
