//! The Debug Adapter Protocol over [`runs_debug`].
//!
//! One thread reads the client and another runs the game. Both report to the loop in [`serve`],
//! which owns all state and does all the writing, so a busy game never keeps a request waiting.
//!
//! | Module | Job |
//! |---|---|
//! | `framing`, `wire` | Bytes to requests, and replies and events to bytes. |
//! | `corrections` | What the `dap` crate gets wrong. |
//! | `client` | The client's lines, columns and paths. |
//! | `session` | Launching, running and ending. |
//! | `breakpoints`, `inspect` | The other requests. |

mod breakpoints;
mod client;
mod corrections;
mod framing;
mod inspect;
mod session;
mod wire;

use std::io::{self, BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use crate::framing::Reader;
use crate::session::{CRASHED, Input, Session};
use crate::wire::{Request, Writer};

/// Serves one client, until it disconnects or its input ends.
pub fn serve(input: impl Read + Send + 'static, output: impl Write) -> io::Result<()> {
    // With no room in the channel, a client that floods us waits instead of filling memory.
    let (sender, inputs) = mpsc::sync_channel(0);
    let mut session = Session::new(sender.clone());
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
        match input {
            Input::Request(request) => {
                let answer = catch_unwind(AssertUnwindSafe(|| session.answer(&request)));
                writer.reply(&request, answer.unwrap_or_else(|_| Err(CRASHED.into())))?;
            }
            Input::Halted(halt) => session.halted(halt),
            Input::Closed(ending) => return ending,
        }
        session.take_events().into_iter().try_for_each(|event| writer.event(&event))?;
        if session.is_over() {
            break;
        }
    }
    Ok(())
}
