//! Passing a session on to the `runs play` that it has attached to.

use std::io::{self, BufReader, BufWriter};
use std::net::TcpStream;
use std::sync::mpsc::SyncSender;
use std::thread;

use serde_json::Value;

use crate::framing::{Reader, write_message};
use crate::session::Input;
use crate::wire::Request;

pub(crate) struct Relay(BufWriter<TcpStream>);

impl Relay {
    /// The other end is first sent the requests that this one has answered, so that it comes to be
    /// in the same state.
    pub(crate) fn start(
        stream: TcpStream,
        answered: &[Request],
        inbox: SyncSender<Input>,
    ) -> io::Result<Relay> {
        let mut reader = Reader::new(BufReader::new(stream.try_clone()?));
        let mut unwanted = answered.len();
        thread::spawn(move || {
            while let Ok(Some(Ok(bytes))) = reader.next_message()
                && let Ok(message) = runs_files::json::from_slice::<Value>(&bytes)
            {
                if unwanted > 0 && message["type"] == "response" {
                    unwanted -= 1;
                } else if message["event"] != "initialized" {
                    _ = inbox.send(Input::Relayed(Some(message)));
                }
            }
            _ = inbox.send(Input::Relayed(None));
        });
        let mut relay = Relay(BufWriter::new(stream));
        answered.iter().try_for_each(|request| relay.pass_on(request))?;
        Ok(relay)
    }

    pub(crate) fn pass_on(&mut self, request: &Request) -> io::Result<()> {
        write_message(&mut self.0, &request.to_json().to_string())
    }
}
