//! Forwards a debug session to the process of the host that it has attached to.

use std::io::{self, BufReader, BufWriter};
use std::net::TcpStream;
use std::sync::mpsc::SyncSender;
use std::thread;

use runs_framing::{Reader, write_message};
use serde_json::Value;

use crate::messages::{MAX_MESSAGE_BYTES, Request};
use crate::session::Input;

pub(crate) struct Proxy(BufWriter<TcpStream>);

impl Proxy {
    /// First replays the requests that this end has answered, so that the other reaches the same
    /// state. Their responses are dropped.
    pub(crate) fn start(
        stream: TcpStream,
        answered: &[Request],
        inbox: SyncSender<Input>,
    ) -> io::Result<Proxy> {
        let mut reader = Reader::new(BufReader::new(stream.try_clone()?), MAX_MESSAGE_BYTES);
        let mut responses_to_drop = answered.len();
        thread::spawn(move || {
            while let Ok(Some(Ok(bytes))) = reader.next_message()
                && let Ok(message) = runs_files::json::from_slice::<Value>(&bytes)
            {
                if responses_to_drop > 0 && message["type"] == "response" {
                    responses_to_drop -= 1;
                } else if message["event"] != "initialized" {
                    _ = inbox.send(Input::Proxied(Some(message)));
                }
            }
            _ = inbox.send(Input::Proxied(None));
        });
        let mut proxy = Proxy(BufWriter::new(stream));
        answered.iter().try_for_each(|request| proxy.forward(request))?;
        Ok(proxy)
    }

    pub(crate) fn forward(&mut self, request: &Request) -> io::Result<()> {
        write_message(&mut self.0, request.to_json().to_string())
    }
}
