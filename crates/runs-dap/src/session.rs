//! The state machine of a debug session, from `initialize` to `disconnect`, and the dispatch of its
//! requests.

mod console;
mod execution;
mod launch;
mod reloads;
mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::SyncSender;
use std::time::Instant;
use std::{io, mem};

use dap::events::{Event, ExitedEventBody, OutputEventBody};
use dap::requests::{
    RestartFrameArguments, SetExceptionBreakpointsArguments, SourceArguments, StepBackArguments,
};
use dap::responses::{ContinueResponse, SetBreakpointsResponse, SourceResponse, ThreadsResponse};
use dap::types::{OutputEventCategory, SteppingGranularity, Thread};
use runs_debug::{BreakpointRequest, Location, PauseFlag, ResumeAction, SharedSources};
use runs_workspace::BuildError;
use serde_json::Value;
use tracing::info;

use crate::breakpoints::{Breakpoints, Group, data_requests, function_requests, line_requests};
use crate::client::{Client, ClientPosition};
use crate::corrections::to_protocol;
use crate::game_thread::GameThread;
use crate::inspect::{FirstIds, Inspector};
use crate::messages::{Reply, Request, RequestResult, body, event};
use crate::proxy::Proxy;
use crate::{Config, LocalHost};

pub(crate) const CRASHED: &str = "the debugger crashed; this is a bug in `runs`";

/// A game has one thread.
const THREAD: i64 = 1;

const FAULTS_FILTER: &str = "faults";

/// What the other threads report.
pub(crate) enum Input {
    Request(Request),
    Closed(io::Result<()>),
    Debugger(runs_debug::Event),
    /// The game's thread has done what a request asked.
    Answered(Request, RequestResult),
    /// The source has changed, and does not build.
    BuildFailed(BuildError),
    /// A message from the host that was attached to, or `None` when it has closed the connection.
    Proxied(Option<Value>),
}

pub(crate) struct Session {
    inbox: SyncSender<Input>,
    config: Config,
    /// The host to attach to, if this is its process.
    local_host: Option<LocalHost>,
    proxy: Option<Proxy>,
    /// The requests that succeeded before there was a game.
    setup_requests: Vec<Request>,
    client: Client,
    breakpoints: Breakpoints,
    stops_at_faults: bool,
    debuggee: Option<Debuggee>,
    pause: PauseFlag,
    state: State,
    is_configured: bool,
    no_debug: bool,
    /// The title of the `test` that was launched in place of a game.
    test: Option<String>,
    has_stopped: bool,
    /// How many requests the game's thread has still to answer.
    unanswered: usize,
    next_ids: FirstIds,
    /// Whether the next stop results from a reload, and so must not move the user's cursor.
    is_rerunning: bool,
    /// Events follow the reply to the request that caused them.
    outbox: Vec<Value>,
}

struct Debuggee {
    game: GameThread,
    sources: SharedSources,
}

enum State {
    Unlaunched,
    /// The game starts once the client has set its breakpoints.
    Launched {
        stops_on_entry: bool,
    },
    Running,
    Stopped(Inspector),
    Ended,
    Disconnected,
}

impl Session {
    pub(crate) fn new(
        inbox: SyncSender<Input>,
        config: Config,
        local_host: Option<LocalHost>,
    ) -> Session {
        Session {
            inbox,
            config,
            local_host,
            proxy: None,
            setup_requests: Vec::new(),
            client: Client::default(),
            breakpoints: Breakpoints::default(),
            stops_at_faults: true,
            debuggee: None,
            pause: PauseFlag::default(),
            state: State::Unlaunched,
            is_configured: false,
            no_debug: false,
            test: None,
            has_stopped: false,
            unanswered: 0,
            next_ids: FirstIds::FIRST,
            is_rerunning: false,
            outbox: Vec::new(),
        }
    }

    /// Returns the resulting messages for the client.
    pub(crate) fn handle(&mut self, input: Input) -> Vec<Value> {
        match input {
            Input::Request(request) => {
                let (_span, started) = (request.span().entered(), Instant::now());
                let answer = catch_unwind(AssertUnwindSafe(|| self.dispatch(&request)));
                let answer = answer.unwrap_or_else(|_| Err(CRASHED.into()));
                info!(time = ?started.elapsed(), "{}", describe_result(&answer));
                if let (State::Unlaunched, Ok(Reply::Now(_))) = (&self.state, &answer) {
                    self.setup_requests.push(request.clone());
                }
                self.outbox.splice(..0, request.reply(answer));
            }
            Input::Answered(request, answer) => {
                request.span().in_scope(|| info!("{}", describe_result(&answer)));
                self.unanswered -= 1;
                if let State::Stopped(_) = self.state {
                    self.pause.set(false);
                }
                self.outbox.extend(request.reply(answer));
            }
            Input::Proxied(message) => self.on_proxied_message(message),
            _ if self.debuggee.is_none() => {}
            Input::Debugger(event) => self.on_debugger_event(event),
            Input::BuildFailed(error) => self.reload_failed(&error),
            Input::Closed(_) => {}
        }
        mem::take(&mut self.outbox)
    }

    pub(crate) fn is_over(&self) -> bool {
        matches!(self.state, State::Disconnected)
    }

    fn dispatch(&mut self, request: &Request) -> RequestResult {
        let command = request.command()?;
        if let Some(proxy) = &mut self.proxy {
            proxy.forward(request).map_err(|error| format!("the player has gone: {error}"))?;
            return Ok(Reply::Later);
        }
        match command {
            "initialize" => self.initialize(request.arguments()?),
            "launch" => self.launch(request.arguments()?),
            "attach" => self.attach(request),
            "setBreakpoints" => {
                self.set_breakpoints(line_requests(request.arguments()?, &self.client)?)
            }
            "setFunctionBreakpoints" => {
                self.set_breakpoints(function_requests(request.arguments()?))
            }
            "setDataBreakpoints" => self.set_breakpoints(data_requests(request.arguments()?)),
            "setExceptionBreakpoints" => {
                let SetExceptionBreakpointsArguments { filters, .. } = request.arguments()?;
                self.stops_at_faults = filters.iter().any(|filter| filter == FAULTS_FILTER);
                self.sync_breakpoints();
                Ok(Reply::EMPTY)
            }
            "configurationDone" => {
                self.is_configured = true;
                self.start_if_ready();
                Ok(Reply::EMPTY)
            }
            "threads" => {
                body(ThreadsResponse { threads: vec![Thread { id: THREAD, name: "game".into() }] })
            }
            "continue" => {
                self.resume(ResumeAction::Continue)?;
                body(ContinueResponse { all_threads_continued: Some(true) })
            }
            "next" => self.resume(ResumeAction::StepOver),
            "stepIn" => self.resume(ResumeAction::StepIn),
            "stepOut" => self.resume(ResumeAction::StepOut),
            "stepBack" => match request.arguments::<StepBackArguments>()?.granularity {
                Some(SteppingGranularity::Instruction) => self.resume(ResumeAction::StepBackIn),
                _ => self.resume(ResumeAction::StepBack),
            },
            "reverseContinue" => self.resume(ResumeAction::ContinueBack),
            "restartFrame" => {
                let RestartFrameArguments { frame_id } = request.arguments()?;
                let frame = self.state.inspector()?.frame(Some(frame_id))?.clone();
                self.resume(ResumeAction::Restart(frame))
            }
            "pause" => self.pause(),
            "stackTrace" => {
                let (inspector, debuggee) = self.state.at_stop(&self.debuggee)?;
                body(inspector.stack_trace(
                    &request.arguments()?,
                    &mut self.client,
                    &debuggee.sources.lock(),
                ))
            }
            "source" => {
                let SourceArguments { source_reference, .. } = request.arguments()?;
                let content =
                    self.client.old_text(source_reference).ok_or("there is no such source")?;
                body(SourceResponse { content: content.into(), mime_type: None })
            }
            "scopes" => body(self.state.inspector()?.scopes(request.arguments()?)?),
            "variables" => body(self.state.inspector()?.variables(&request.arguments()?)?),
            "exceptionInfo" => body(self.state.inspector()?.exception_info()?),
            "evaluate" => self.evaluate(request),
            "completions" => self.complete(request.arguments()?),
            "setVariable" => self.set_variable(request),
            "setExpression" => self.set_expression(request),
            "dataBreakpointInfo" => self.data_breakpoint_info(request.arguments()?),
            "runs/edit" => {
                self.edit(request.arguments()?)?;
                self.refresh_sources();
                Ok(Reply::EMPTY)
            }
            "terminate" => {
                self.end(None);
                Ok(Reply::EMPTY)
            }
            "disconnect" => {
                self.end(None);
                self.state = State::Disconnected;
                Ok(Reply::EMPTY)
            }
            other => Err(format!("the request `{other}` is not supported")),
        }
    }

    fn on_proxied_message(&mut self, message: Option<Value>) {
        let Some(message) = message else {
            self.proxy = None;
            return self.end(None);
        };
        if message["event"] == "terminated" {
            self.state = State::Ended;
        } else if message["command"] == "disconnect" {
            self.end(None);
            self.state = State::Disconnected;
        }
        self.outbox.push(message);
    }

    fn set_breakpoints(
        &mut self,
        (group, requests): (Group, Vec<BreakpointRequest>),
    ) -> RequestResult {
        // An editor sends a file's breakpoints as it saves it, sooner than the watcher tells of it.
        if let (Group::File(path), Some(debuggee)) = (&group, &self.debuggee)
            && debuggee.sources.lock().is_stale(path.as_ref())
        {
            self.refresh_sources();
        }
        let sources = self.debuggee.as_ref().map(|debuggee| debuggee.sources.lock());
        let usable = match sources.as_deref() {
            _ if self.no_debug => Err("the game was launched without debugging"),
            found => found.ok_or("the game has not been launched yet"),
        };
        let breakpoints = self.breakpoints.set((group, requests), &mut self.client, usable);
        drop(sources);
        self.sync_breakpoints();
        body(SetBreakpointsResponse { breakpoints })
    }

    /// Sends the breakpoints to the game's thread.
    fn sync_breakpoints(&self) {
        let (resolved, stops_at_faults) =
            (self.breakpoints.resolved(), self.stops_at_faults && !self.no_debug);
        if let Some(debuggee) = &self.debuggee {
            debuggee.game.send(move |controller, _| {
                controller.stops_at_faults = stops_at_faults;
                controller.set_breakpoints(resolved);
            });
        }
    }

    fn end(&mut self, exit_code: Option<i64>) {
        if !matches!(mem::replace(&mut self.state, State::Ended), State::Ended) {
            self.pause.set(true);
            self.debuggee = None;
            if let Some(exit_code) = exit_code {
                self.send_event(Event::Exited(ExitedEventBody { exit_code }));
            }
            self.send_event(Event::Terminated(None));
        }
    }

    /// The stack is never invalidated: VS Code would repeat the last stop, and take the focus.
    fn invalidate_variables(&mut self) {
        if self.client.supports_invalidated() {
            self.outbox.push(event("invalidated", serde_json::json!({ "areas": ["variables"] })));
        }
    }

    /// Sends one of the events that we add to the protocol.
    fn send_custom_event(&mut self, name: &str, body: Value) {
        if self.client.supports_runs_events() {
            self.outbox.push(event(name, body));
        }
    }

    fn send_event(&mut self, event: Event) {
        let mut message = to_protocol(&event);
        message["type"] = "event".into();
        self.outbox.push(message);
    }

    fn print(&mut self, category: OutputEventCategory, line: impl std::fmt::Display) {
        self.print_at(category, line, None);
    }

    fn print_at(
        &mut self,
        category: OutputEventCategory,
        line: impl std::fmt::Display,
        at: Option<&Location>,
    ) {
        let (category, output) = (Some(category), format!("{line}\n"));
        let mut body = OutputEventBody { category, output, ..OutputEventBody::default() };
        if let Some(ClientPosition { source, line, column }) = at.map(|at| self.client.position(at))
        {
            (body.source, body.line, body.column) = (Some(source), Some(line), Some(column));
        }
        self.send_event(Event::Output(body));
    }
}

/// A running game would otherwise keep its thread for ever.
impl Drop for Session {
    fn drop(&mut self) {
        self.pause.set(true);
    }
}

fn describe_result(answer: &RequestResult) -> String {
    match answer {
        Ok(Reply::Now(_)) => "answered".into(),
        Ok(Reply::Later) => "passed on".into(),
        Err(message) => format!("failed: {message}"),
    }
}

impl State {
    fn inspector(&mut self) -> Result<&mut Inspector, &'static str> {
        match self {
            State::Stopped(inspector) => Ok(inspector),
            State::Unlaunched => Err("no game has been launched"),
            State::Launched { .. } => Err("the game does not start until `configurationDone`"),
            State::Running => Err("the game is running; pause it first"),
            State::Ended | State::Disconnected => Err("the game has ended"),
        }
    }

    fn at_stop<'a>(
        &mut self,
        debuggee: &'a Option<Debuggee>,
    ) -> Result<(&mut Inspector, &'a Debuggee), &'static str> {
        Ok((self.inspector()?, debuggee.as_ref().expect("a stopped game was launched")))
    }
}
