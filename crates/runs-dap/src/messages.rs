//! The envelopes of requests, responses and events.

use std::io::{self, Write};

use runs_framing::{FramingError, write_message};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tracing::{Span, debug, info_span};

use crate::corrections::{from_protocol, to_protocol};

/// Room for the largest source file, with its escapes.
pub(crate) const MAX_MESSAGE_BYTES: u64 = 32 << 20;

/// Of a malformed message, this is as much as could be read, to address the reply.
#[derive(Default, Clone)]
pub(crate) struct Request {
    seq: i64,
    command: String,
    arguments: Value,
    parse_error: Option<String>,
}

/// The error is why the request failed.
pub(crate) type RequestResult = Result<Reply, String>;

pub(crate) enum Reply {
    /// With its body, if it has one.
    Now(Option<Value>),
    /// Another thread or process will give it.
    Later,
}

pub(crate) struct Writer<W> {
    output: W,
    seq: i64,
}

pub(crate) fn body(body: impl Serialize) -> RequestResult {
    Ok(Reply::Now(Some(to_protocol(&body))))
}

/// One that the `dap` crate has no type for.
pub(crate) fn event(name: &str, body: Value) -> Value {
    json!({ "type": "event", "event": name, "body": body })
}

impl Reply {
    pub(crate) const EMPTY: Reply = Reply::Now(None);
}

impl Request {
    pub(crate) fn parse(message: Result<Vec<u8>, FramingError>) -> Request {
        let read = message.map_err(|error| error.to_string()).and_then(|bytes| {
            // A message with a repeated key is still read, so that its error can be addressed.
            let json = serde_json::from_slice::<Value>(&bytes)
                .map_err(|error| format!("the message is not JSON: {error}"))?;
            Ok((json, runs_files::json::from_slice::<IgnoredAny>(&bytes).err()))
        });
        let (json, repeated) = match read {
            Ok(read) => read,
            Err(parse_error) => {
                return Request { parse_error: Some(parse_error), ..Request::default() };
            }
        };
        let (seq, command) = (json["seq"].as_i64(), json["command"].as_str());
        let is_complete = json["type"] == "request" && seq.is_some() && command.is_some();
        let parse_error = "a request needs the `type` `request`, a `seq` and a `command`";
        Request {
            seq: seq.unwrap_or_default(),
            command: command.unwrap_or_default().into(),
            arguments: json["arguments"].clone(),
            parse_error: repeated
                .map(|it| it.to_string())
                .or_else(|| (!is_complete).then(|| parse_error.into())),
        }
    }

    pub(crate) fn span(&self) -> Span {
        info_span!("request", seq = self.seq, command = self.command)
    }

    /// The command, unless the message is malformed.
    pub(crate) fn command(&self) -> Result<&str, String> {
        self.parse_error.clone().map_or(Ok(&self.command), Err)
    }

    pub(crate) fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        from_protocol(&self.arguments)
            .map_err(|error| format!("the arguments of `{}` are wrong: {error}", self.command))
    }

    /// The same request with one argument replaced.
    pub(crate) fn with(&self, key: &str, value: Value) -> Request {
        let mut changed = self.clone();
        changed.arguments[key] = value;
        changed
    }

    pub(crate) fn to_json(&self) -> Value {
        let Request { seq, command, arguments, .. } = self;
        json!({ "seq": seq, "type": "request", "command": command, "arguments": arguments })
    }

    pub(crate) fn reply(&self, answer: RequestResult) -> Option<Value> {
        let Request { seq, command, .. } = self;
        let mut reply = json!({"type": "response", "request_seq": seq, "command": command, "success": answer.is_ok()});
        match answer {
            Ok(Reply::Later) => return None,
            Ok(Reply::Now(None)) => {}
            Ok(Reply::Now(Some(body))) => reply["body"] = body,
            Err(message) => {
                let show = matches!(command.as_str(), "launch" | "attach");
                reply["body"] = json!({"error": {"id": 1, "format": message, "showUser": show}});
                reply["message"] = message.into();
            }
        }
        Some(reply)
    }
}

impl<W: Write> Writer<W> {
    pub(crate) fn new(output: W) -> Writer<W> {
        Writer { output, seq: 0 }
    }

    pub(crate) fn send(&mut self, mut message: Value) -> io::Result<()> {
        // A body may have the player's address, which is a secret.
        if let Some(event) = message["event"].as_str() {
            debug!(event, "sending an event");
        }
        self.seq += 1;
        message["seq"] = self.seq.into();
        write_message(&mut self.output, message.to_string())
    }
}
