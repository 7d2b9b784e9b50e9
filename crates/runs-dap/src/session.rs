//! A debugging session from `initialize` to `disconnect`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::{io, mem, thread};

use dap::events::{BreakpointEventBody, Event, ExitedEventBody, OutputEventBody, StoppedEventBody};
use dap::requests::ScopesArguments;
use dap::responses::{ContinueResponse, SetBreakpointsResponse, ThreadsResponse};
use dap::types::{
    BreakpointEventReason, Capabilities, OutputEventCategory, StoppedEventReason, Thread,
};
use runs_debug::{Debugger, Diagnostic, Halt, Launch, LaunchError, Motion, Reason, Stop};
use serde::Deserialize;

use crate::breakpoints::Breakpoints;
use crate::client::{Client, Spot};
use crate::inspect::Inspector;
use crate::wire::{Answer, Request, body};

pub(crate) const CRASHED: &str = "the debugger crashed; this is a bug in `runs`";

/// A game has one thread.
const THREAD: i64 = 1;

/// The exit status of `runs run` after a fault.
const FAULTED: i64 = 3;

/// What the other threads report.
pub(crate) enum Input {
    Request(Request),
    /// An error if the game's thread panicked.
    Halted(thread::Result<Box<Halt>>),
    Closed(io::Result<()>),
}

pub(crate) struct Session {
    inbox: SyncSender<Input>,
    client: Client,
    breakpoints: Breakpoints,
    debugger: Option<Debugger>,
    state: State,
    is_configured: bool,
    no_debug: bool,
    has_stopped: bool,
    next_id: i64,
    /// These follow the reply to the request that caused them.
    events: Vec<Event>,
}

enum State {
    Unlaunched,
    /// The game starts with this motion once the client has set its breakpoints.
    Launched(Motion),
    Running,
    Stopped(Inspector),
    Ended,
    Disconnected,
}

/// Other keys are the client's own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LaunchArguments {
    program: Option<PathBuf>,
    entry: Option<String>,
    inputs: Option<PathBuf>,
    ticks: Option<u64>,
    stop_on_entry: Option<bool>,
    no_debug: Option<bool>,
    replay: Option<PathBuf>,
    play: Option<bool>,
}

impl Session {
    pub(crate) fn new(inbox: SyncSender<Input>) -> Session {
        Session {
            inbox,
            client: Client::default(),
            breakpoints: Breakpoints::default(),
            debugger: None,
            state: State::Unlaunched,
            is_configured: false,
            no_debug: false,
            has_stopped: false,
            next_id: 1,
            events: Vec::new(),
        }
    }

    pub(crate) fn answer(&mut self, request: &Request) -> Answer {
        match request.command()? {
            "initialize" => self.initialize(request.arguments()?),
            "launch" => self.launch(request.arguments()?),
            "attach" => Err("`attach` is not supported; use `launch`".into()),
            "setBreakpoints" => {
                let debugger = match &mut self.debugger {
                    None => Err("the game has not been launched yet"),
                    Some(_) if self.no_debug => Err("the game was launched without debugging"),
                    Some(debugger) => Ok(debugger),
                };
                let set = self.breakpoints.set(request.arguments()?, &mut self.client, debugger);
                body(SetBreakpointsResponse { breakpoints: set? })
            }
            // Clients send this even though we offer no filters. A fault always stops.
            "setExceptionBreakpoints" => Ok(None),
            "configurationDone" => {
                self.is_configured = true;
                self.start_if_ready();
                Ok(None)
            }
            "threads" => {
                body(ThreadsResponse { threads: vec![Thread { id: THREAD, name: "game".into() }] })
            }
            "continue" => {
                self.resume(Motion::Continue)?;
                body(ContinueResponse { all_threads_continued: Some(true) })
            }
            "next" => self.resume(Motion::StepOver),
            "stepIn" => self.resume(Motion::StepIn),
            "stepOut" => self.resume(Motion::StepOut),
            "pause" => self.pause(),
            "stackTrace" => {
                body(self.state.inspector()?.stack_trace(&request.arguments()?, &self.client))
            }
            "scopes" => {
                let ScopesArguments { frame_id } = request.arguments()?;
                body(self.state.inspector()?.scopes(frame_id)?)
            }
            "variables" => body(self.state.inspector()?.variables(&request.arguments()?)?),
            "evaluate" => {
                let inspector = self.state.inspector()?;
                let debugger = self.debugger.as_ref().expect("a stopped game was launched");
                body(inspector.evaluate(&request.arguments()?, debugger)?)
            }
            "exceptionInfo" => body(self.state.inspector()?.exception_info()?),
            "terminate" => {
                self.end(None);
                Ok(None)
            }
            "disconnect" => {
                self.end(None);
                self.state = State::Disconnected;
                Ok(None)
            }
            other => Err(format!("the request `{other}` is not supported")),
        }
    }

    pub(crate) fn halted(&mut self, halt: thread::Result<Box<Halt>>) {
        let (State::Running, Some(debugger)) = (&self.state, &mut self.debugger) else { return };
        match halt.map(|halt| debugger.halt(*halt)) {
            Ok(runs_debug::Event::Stopped(stop)) => self.stopped(stop),
            Ok(runs_debug::Event::Ended(report)) => {
                let exit_code = if report.fault.is_some() { FAULTED } else { 0 };
                self.print(OutputEventCategory::Stdout, report.into_json("".as_ref()));
                self.end(Some(exit_code));
            }
            Err(_) => {
                self.print(OutputEventCategory::Stderr, CRASHED);
                self.end(None);
            }
        }
    }

    pub(crate) fn take_events(&mut self) -> Vec<Event> {
        mem::take(&mut self.events)
    }

    pub(crate) fn is_over(&self) -> bool {
        matches!(self.state, State::Disconnected)
    }

    fn initialize(&mut self, client: Client) -> Answer {
        if !client.uses_paths() {
            return Err("only the `pathFormat` `path` is supported".into());
        }
        self.client = client;
        self.events.push(Event::Initialized);
        body(Capabilities {
            supports_configuration_done_request: Some(true),
            supports_delayed_stack_trace_loading: Some(true),
            supports_evaluate_for_hovers: Some(true),
            supports_exception_info_request: Some(true),
            supports_terminate_request: Some(true),
            ..Capabilities::default()
        })
    }

    fn launch(&mut self, arguments: LaunchArguments) -> Answer {
        let LaunchArguments { program, entry, inputs, ticks, .. } = arguments;
        if !matches!(self.state, State::Unlaunched) {
            return Err("this session has already had its game".into());
        } else if arguments.replay.is_some() {
            return Err("`replay` is not supported; give the game's inputs with `inputs`".into());
        } else if arguments.play == Some(true) {
            return Err("`play` is not supported; the game is debugged with no window".into());
        }
        let program = program.ok_or("`launch` needs `program`: a package's folder, or a file")?;
        let launch = Launch { program, entry, inputs, ticks };
        let mut debugger = Debugger::launch(&launch).map_err(|error| self.report(&error))?;
        if let Err(error) = debugger.write_bundled_sources() {
            let warning = format!("the source of the bundled packages cannot be shown: {error}");
            self.print(OutputEventCategory::Console, warning);
        }

        self.no_debug = arguments.no_debug == Some(true);
        if !self.no_debug {
            let placed = self.breakpoints.launched(&mut self.client, &mut debugger);
            self.events.extend(placed.into_iter().map(|breakpoint| {
                let reason = BreakpointEventReason::Changed;
                Event::Breakpoint(BreakpointEventBody { reason, breakpoint })
            }));
        }
        let stops = arguments.stop_on_entry == Some(true) && !self.no_debug;
        self.state = State::Launched(if stops { Motion::StepIn } else { Motion::Continue });
        self.debugger = Some(debugger);
        self.start_if_ready();
        Ok(None)
    }

    /// Prints each diagnostic in full, and gives the message of the reply, which has the first.
    fn report(&mut self, error: &LaunchError) -> String {
        for diagnostic in error.diagnostics() {
            let Spot { source, line, column } = self.client.spot(&diagnostic.location);
            self.events.push(Event::Output(OutputEventBody {
                category: Some(OutputEventCategory::Stderr),
                output: diagnostic.render("".as_ref(), false) + "\n",
                source: Some(source),
                line: Some(line),
                column: Some(column),
                ..OutputEventBody::default()
            }));
        }
        let [Diagnostic { location, message, .. }, others @ ..] = error.diagnostics() else {
            return error.to_string();
        };
        let (path, at) =
            (location.file.path.display(), location.file.position(location.range.start));
        let more =
            if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
        format!("{error}: {path}:{}:{}: {message}{more}", at.line, at.column)
    }

    fn start_if_ready(&mut self) {
        if let (State::Launched(motion), true) = (&self.state, self.is_configured) {
            self.run(*motion);
        }
    }

    fn resume(&mut self, motion: Motion) -> Answer {
        self.next_id = self.state.inspector()?.next_id();
        self.run(motion);
        Ok(None)
    }

    fn run(&mut self, motion: Motion) {
        let run = self.debugger.as_mut().and_then(|debugger| debugger.resume(motion));
        let (run, inbox) = (run.expect("the game is at rest"), self.inbox.clone());
        self.state = State::Running;
        thread::spawn(move || {
            let halt = catch_unwind(AssertUnwindSafe(|| Box::new(run.go())));
            let _ = inbox.send(Input::Halted(halt));
        });
    }

    fn pause(&mut self) -> Answer {
        match (&self.state, &self.debugger) {
            (State::Running, Some(debugger)) => debugger.pause(),
            // The request may have crossed a `stopped` event, so it is no error to be stopped.
            _ => _ = self.state.inspector()?,
        }
        Ok(None)
    }

    fn stopped(&mut self, stop: Arc<Stop>) {
        let mut event = StoppedEventBody {
            reason: StoppedEventReason::Step,
            description: None,
            thread_id: Some(THREAD),
            preserve_focus_hint: None,
            text: None,
            all_threads_stopped: Some(true),
            hit_breakpoint_ids: None,
        };
        match &stop.reason {
            Reason::Fault { .. } if self.no_debug => return self.run(Motion::Continue),
            Reason::Step => {}
            Reason::Entry => event.reason = StoppedEventReason::Entry,
            Reason::Pause => event.reason = StoppedEventReason::Pause,
            Reason::Breakpoint(ids) => {
                event.reason = StoppedEventReason::Breakpoint;
                event.hit_breakpoint_ids = Some(ids.clone());
            }
            Reason::Fault { code, message } => {
                event.reason = StoppedEventReason::Exception;
                event.description = Some(format!("fault `{code}`"));
                event.text = Some(message.clone());
            }
        }
        // Helix does not take the thread to be stopped until the second event.
        if !mem::replace(&mut self.has_stopped, true) && self.client.is_helix() {
            self.events.push(Event::Stopped(event.clone()));
        }
        self.events.push(Event::Stopped(event));
        self.state = State::Stopped(Inspector::new(stop, self.next_id));
    }

    fn end(&mut self, exit_code: Option<i64>) {
        if !matches!(mem::replace(&mut self.state, State::Ended), State::Ended) {
            self.debugger.iter().for_each(Debugger::pause);
            let exited = exit_code.map(|exit_code| Event::Exited(ExitedEventBody { exit_code }));
            self.events.extend(exited.into_iter().chain([Event::Terminated(None)]));
        }
    }

    fn print(&mut self, category: OutputEventCategory, line: impl std::fmt::Display) {
        let (category, output) = (Some(category), format!("{line}\n"));
        self.events.push(Event::Output(OutputEventBody { category, output, ..Default::default() }));
    }
}

impl State {
    fn inspector(&mut self) -> Result<&mut Inspector, &'static str> {
        match self {
            State::Stopped(inspector) => Ok(inspector),
            State::Unlaunched => Err("no game has been launched"),
            State::Launched(_) => Err("the game does not start until `configurationDone`"),
            State::Running => Err("the game is running; pause it first"),
            State::Ended | State::Disconnected => Err("the game has ended"),
        }
    }
}
