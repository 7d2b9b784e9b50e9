//! A client for `runs dap`.
//!
//! ```ignore
//! let mut dap = Dap::start(&project);
//! dap.launch(json!({ "program": "." }));
//! dap.set_breakpoints(&project.root.join("game.runs"), &[12]);
//! assert_eq!(dap.run().line, 12);
//! assert_eq!(dap.evaluate("ship.fuel"), Ok("90".into()));
//! assert_eq!(dap.go("next").line, 13);
//! dap.disconnect();
//! ```

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

use serde_json::{Value, json};

use super::{DEADLINE, Project};

pub(crate) struct Dap {
    child: Child,
    messages: Receiver<Value>,
    /// Those that have arrived and that nothing has asked for yet.
    pub events: VecDeque<Value>,
    /// The frame that `variables` and `evaluate` look at. A stop selects the innermost.
    frame: Value,
    sent: i64,
    received: i64,
}

/// A `stopped` event, and the innermost frame.
#[derive(Debug)]
pub(crate) struct Stop {
    pub reason: String,
    pub path: PathBuf,
    pub line: usize,
    pub event: Value,
}

/// Whole steps of a session.
impl Dap {
    /// Starts `runs dap` in the project's folder, and initializes it.
    pub(crate) fn start(project: &Project) -> Dap {
        Dap::start_as(project, json!({ "adapterID": "runs", "supportsRunsEvents": true }))
    }

    pub(crate) fn start_as(project: &Project, initialize: Value) -> Dap {
        let mut dap = Dap::spawn(project);
        dap.request("initialize", initialize);
        dap.event("initialized");
        dap
    }

    /// The game does not start until [`Dap::run`] or [`Dap::configure`].
    #[track_caller]
    pub(crate) fn launch(&mut self, arguments: Value) {
        self.request("launch", arguments);
    }

    #[track_caller]
    pub(crate) fn set_breakpoints(&mut self, path: &Path, lines: &[usize]) -> Vec<Value> {
        self.break_on(path, lines.iter().map(|line| json!({ "line": line })).collect())
    }

    /// Takes the breakpoints as the protocol has them.
    #[track_caller]
    pub(crate) fn break_on(&mut self, path: &Path, wanted: Value) -> Vec<Value> {
        let arguments = json!({ "source": { "path": path }, "breakpoints": wanted });
        list(self.request("setBreakpoints", arguments), "breakpoints")
    }

    /// Starts the game.
    #[track_caller]
    pub(crate) fn configure(&mut self) {
        self.request("configurationDone", Value::Null);
    }

    /// Starts the game, and waits for its first stop.
    #[track_caller]
    pub(crate) fn run(&mut self) -> Stop {
        self.configure();
        self.stop()
    }

    /// Sends a request that takes only the thread, such as `next` or `pause`.
    #[track_caller]
    pub(crate) fn thread_request(&mut self, command: &str) {
        self.request(command, json!({ "threadId": 1 }));
    }

    /// As [`Dap::thread_request`], and waits for the stop.
    #[track_caller]
    pub(crate) fn go(&mut self, command: &str) -> Stop {
        self.thread_request(command);
        self.stop()
    }

    /// Gives a colon command that moves the game, and waits for the stop.
    #[track_caller]
    pub(crate) fn command(&mut self, command: &str) -> Stop {
        self.value(command);
        self.event("continued");
        self.stop()
    }

    /// `None` if the game ends, which is then left for [`Dap::ending`].
    pub(crate) fn stop_or_end(&mut self) -> Option<Stop> {
        let has = |dap: &Dap, name: &str| dap.events.iter().any(|it| it["event"] == name);
        while !has(self, "stopped") && !has(self, "terminated") {
            let event = self.receive().expect("the adapter goes on");
            self.events.push_back(event);
        }
        has(self, "stopped").then(|| self.stop())
    }

    #[track_caller]
    pub(crate) fn stop(&mut self) -> Stop {
        let event = self.event("stopped");
        self.select_frame(0);
        Stop {
            reason: text(&event["reason"]),
            path: text(&self.frame["source"]["path"]).into(),
            line: self.frame["line"].as_u64().expect("a frame has a line") as usize,
            event,
        }
    }

    /// Waits for the game to end, and gives its exit code and its last report.
    #[track_caller]
    pub(crate) fn ending(&mut self) -> (i64, Value) {
        let report = serde_json::from_str(&text(&self.event("output")["output"])).unwrap();
        let exit_code = self.event("exited")["exitCode"].as_i64().unwrap();
        self.event("terminated");
        (exit_code, report)
    }

    /// From the innermost outwards.
    #[track_caller]
    pub(crate) fn frames(&mut self) -> Vec<Value> {
        list(self.request("stackTrace", json!({ "threadId": 1 })), "stackFrames")
    }

    /// The names of the frames.
    #[track_caller]
    pub(crate) fn stack(&mut self) -> Vec<String> {
        self.frames().iter().map(|frame| text(&frame["name"])).collect()
    }

    #[track_caller]
    pub(crate) fn select_frame(&mut self, position: usize) {
        self.frame = self.frames().remove(position);
    }

    #[track_caller]
    pub(crate) fn scopes(&mut self) -> Vec<Value> {
        list(self.request("scopes", json!({ "frameId": self.frame["id"] })), "scopes")
    }

    /// What a scope, a variable or the result of `evaluate` expands to.
    #[track_caller]
    pub(crate) fn children(&mut self, parent: &Value) -> Vec<Value> {
        let arguments = json!({ "variablesReference": parent["variablesReference"] });
        list(self.request("variables", arguments), "variables")
    }

    /// Each variable of the frame, as `Inputs: cost = 3`.
    #[track_caller]
    pub(crate) fn variables(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for scope in self.scopes() {
            lines.extend(self.children(&scope).iter().map(|it| {
                format!("{}: {} = {}", text(&scope["name"]), text(&it["name"]), text(&it["value"]))
            }));
        }
        lines
    }

    /// The stack and the variables, which tell one stop from another.
    #[track_caller]
    pub(crate) fn snapshot(&mut self) -> Vec<String> {
        [vec![self.frame["line"].to_string()], self.stack(), self.variables()].concat()
    }

    #[track_caller]
    pub(crate) fn value(&mut self, expression: &str) -> String {
        self.evaluate(expression).unwrap()
    }

    /// The value on one line, or the error.
    pub(crate) fn evaluate(&mut self, expression: &str) -> Result<String, String> {
        self.inspect(expression).map(|body| text(&body["result"]))
    }

    /// The whole body of the reply to `evaluate`, or the error.
    pub(crate) fn inspect(&mut self, expression: &str) -> Result<Value, String> {
        self.attempt("evaluate", json!({ "expression": expression, "frameId": self.frame["id"] }))
    }

    /// Also checks that the adapter exits cleanly.
    #[track_caller]
    pub(crate) fn disconnect(mut self) {
        self.request("disconnect", json!({}));
        assert!(self.exit_status().success());
    }
}

/// Single messages.
impl Dap {
    /// Starts `runs dap`, and sends nothing.
    pub(crate) fn spawn(project: &Project) -> Dap {
        let mut command = project.command(&["dap"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
        });
        Dap { child, messages, events: VecDeque::new(), frame: Value::Null, sent: 0, received: 0 }
    }

    /// The body of a reply that must be a success.
    #[track_caller]
    pub(crate) fn request(&mut self, command: &str, arguments: Value) -> Value {
        match self.attempt(command, arguments) {
            Ok(body) => body,
            Err(message) => panic!("`{command}` failed: {message}"),
        }
    }

    /// The body of the reply, or its error message.
    pub(crate) fn attempt(&mut self, command: &str, arguments: Value) -> Result<Value, String> {
        let reply = self.exchange(command, arguments);
        let is_success = reply["success"].as_bool().expect("a reply has `success`");
        if is_success { Ok(reply["body"].clone()) } else { Err(text(&reply["message"])) }
    }

    /// The whole reply, which must name its request. As in Helix, `seq` starts at 0.
    pub(crate) fn exchange(&mut self, command: &str, arguments: Value) -> Value {
        let seq = self.sent;
        self.sent += 1;
        let request =
            json!({ "seq": seq, "type": "request", "command": command, "arguments": arguments });
        self.send_bytes(&framed(request.to_string().as_bytes()));
        let reply = self.reply();
        assert_eq!((&reply["request_seq"], &reply["command"]), (&json!(seq), &json!(command)));
        reply
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// The next reply. Events that come before it are kept.
    pub(crate) fn reply(&mut self) -> Value {
        loop {
            match self.receive().expect("the adapter ended without replying") {
                reply if reply["type"] == "response" => return reply,
                event => self.events.push_back(event),
            }
        }
    }

    /// The body of the next event of that name. It fails if the game ends first.
    #[track_caller]
    pub(crate) fn event(&mut self, name: &str) -> Value {
        loop {
            if let Some(position) = self.events.iter().position(|it| it["event"] == name) {
                return self.events.remove(position).unwrap()["body"].take();
            }
            let has_ended = self.events.iter().any(|it| it["event"] == "terminated");
            let next = if has_ended { None } else { self.receive() };
            let Some(event) = next else { panic!("no `{name}` came, only {:#?}", self.events) };
            self.events.push_back(event);
        }
    }

    pub(crate) fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// Waits for the adapter to exit by itself.
    pub(crate) fn exit_status(mut self) -> ExitStatus {
        while self.receive().is_some() {}
        self.child.wait().unwrap()
    }

    fn receive(&mut self) -> Option<Value> {
        let message = self.messages.recv_timeout(DEADLINE);
        assert_ne!(message, Err(RecvTimeoutError::Timeout), "the adapter is silent");
        self.received += 1;
        message.ok().inspect(|message| assert_eq!(message["seq"], self.received))
    }
}

impl Drop for Dap {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A message with its header.
pub(crate) fn framed(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

pub(crate) fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let header: Vec<_> = output.lines().take(2).map(Result::unwrap).collect();
    let length = header.first()?.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    let mut body = vec![0; length];
    output.read_exact(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

#[track_caller]
fn list(body: Value, key: &str) -> Vec<Value> {
    body[key].as_array().unwrap_or_else(|| panic!("{body} has no list `{key}`")).clone()
}
