//! `initialize`, `launch` and `attach`.

use std::path::PathBuf;
use std::sync::mpsc;

use dap::events::Event;
use dap::types::{Capabilities, ExceptionBreakpointsFilter, OutputEventCategory};
use runs_debug::{Controller, Diagnostic, HeadlessOptions, HeadlessTarget, SharedSources};
use runs_player::Host;
use runs_runtime::{Build, Engine, Runner, StartError};
use runs_workspace::{BuildError, Workspace};
use serde::Deserialize;
use serde_json::json;

use super::{Debuggee, FAULTS_FILTER, Input, Session, State};
use crate::client::Client;
use crate::door::{Resident, identity, knock};
use crate::game::{Game, launch_player};
use crate::relay::Relay;
use crate::wire::{Answer, Reply, Request, body, event};

/// Other keys are the client's own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Arguments {
    program: Option<PathBuf>,
    entry: Option<String>,
    inputs: Option<PathBuf>,
    replay: Option<PathBuf>,
    seed: Option<u64>,
    ticks: Option<u64>,
    stop_on_entry: Option<bool>,
    no_debug: Option<bool>,
    play: Option<bool>,
    open: Option<bool>,
}

impl Session {
    pub(super) fn initialize(&mut self, client: Client) -> Answer {
        if !client.uses_paths() {
            return Err("only the `pathFormat` `path` is supported".into());
        }
        self.client = client;
        // Helix 25.07 sends no pause and no new breakpoint to an adapter that has never stopped,
        // and takes a first stop for nothing more than that. A stop of no thread wakes it.
        if self.client.is_helix() {
            self.outbox.push(event("stopped", json!({ "reason": "entry" })));
        }
        self.tell(Event::Initialized);
        let faults = ExceptionBreakpointsFilter {
            filter: FAULTS_FILTER.into(),
            label: "Faults".into(),
            default: Some(true),
            ..ExceptionBreakpointsFilter::default()
        };
        let yes = Some(true);
        body(Capabilities {
            completion_trigger_characters: Some(vec![".".into(), ":".into()]),
            exception_breakpoint_filters: Some(vec![faults]),
            supports_completions_request: yes,
            supports_conditional_breakpoints: yes,
            supports_configuration_done_request: yes,
            supports_data_breakpoints: yes,
            supports_delayed_stack_trace_loading: yes,
            supports_evaluate_for_hovers: yes,
            supports_exception_info_request: yes,
            supports_function_breakpoints: yes,
            supports_hit_conditional_breakpoints: yes,
            supports_log_points: yes,
            supports_restart_frame: yes,
            supports_set_expression: yes,
            supports_set_variable: yes,
            supports_step_back: yes,
            supports_stepping_granularity: yes,
            supports_terminate_request: yes,
            ..Capabilities::default()
        })
    }

    pub(super) fn launch(&mut self, arguments: Arguments) -> Answer {
        let Arguments { entry, inputs, replay, seed, ticks, .. } = arguments;
        let program = self.program("launch", arguments.program)?;
        let sources = SharedSources::open(&program).map_err(|error| error.to_string())?;
        let built = sources.lock().build(entry.as_deref());
        let built = built.map_err(|error| self.report(&error))?;
        sources.lock().set_running_game(&built);
        let (controller, inbox) = (self.controller(&sources), self.inbox.clone());

        let debuggee = if arguments.play == Some(true) {
            let own_tick = sources.lock().build(None).ok().map(|game| game.tick.program);
            let root = |it: &runs_ir::Program| it[it.root()].code.name.clone();
            if inputs.is_some()
                || replay.is_some()
                || own_tick.is_none_or(|it| root(&it) != root(&built.tick.program))
            {
                return Err("`play` runs the package's own tick on the player's controls, so it goes with no `inputs`, `replay` or other `entry`".into());
            }
            let (host, server, url) =
                launch_player(program, seed).map_err(|error| error.to_string())?;
            if newest_game(&host).is_none() {
                host.stop();
                return Err(self.why_unplayable(&sources, built, seed));
            }
            let game = Game::played((host, Some(server)), controller, inbox, ticks)?;
            self.show_player(&url, &sources);
            // Helix has no panel for the page.
            if arguments.open.unwrap_or(self.client.is_helix()) {
                _ = open::that_detached(&url);
            }
            Debuggee { game, sources, entry }
        } else {
            let view = sources.lock().view(&built);
            let build = Build::with_view(built, view, Engine::Jit).map_err(|it| it.to_string())?;
            let target = HeadlessTarget::start(
                build,
                &HeadlessOptions { inputs, replay, seed: seed.unwrap_or(0), ticks },
            )?;
            let game = Game::headless(target, controller, inbox.clone())
                .map_err(|error| error.to_string())?;
            let watching = sources.lock().workspace.watch(move || _ = inbox.send(Input::Saved));
            watching.map_err(|error| error.to_string())?;
            Debuggee { game, sources, entry }
        };
        self.no_debug = arguments.no_debug == Some(true);
        self.take_on(debuggee, arguments.stop_on_entry == Some(true) && !self.no_debug)
    }

    pub(super) fn attach(&mut self, request: &Request) -> Answer {
        let arguments: Arguments = request.arguments()?;
        let program = self.program("attach", arguments.program)?;
        let Some(Resident { host, url }) = self.resident.clone() else {
            return self.find_player(request, program);
        };
        let sources = SharedSources::open(&program).map_err(|error| error.to_string())?;
        sources.lock().set_running_game(
            &newest_game(&host).ok_or("the player has not been able to start the game")?,
        );
        let (answer, is_playing) = mpsc::channel();
        host.borrow(move |game| _ = answer.send(game.is_playing()));
        let stops = arguments.stop_on_entry == Some(true) || is_playing.recv() == Ok(false);
        let game = Game::played((host, None), self.controller(&sources), self.inbox.clone(), None)?;
        self.show_player(&url, &sources);
        self.take_on(Debuggee { game, sources, entry: None }, stops)
    }

    pub(super) fn start_if_ready(&mut self) {
        if let (State::Launched { stops_on_entry }, Some(debuggee), true) =
            (&self.state, &self.debuggee, self.is_configured)
        {
            let stops_on_entry = *stops_on_entry;
            debuggee.game.drive(move |controller, target| controller.start(target, stops_on_entry));
            self.state = State::Running;
        }
    }

    /// Prints each diagnostic in full, and gives a line that has the first.
    pub(super) fn report(&mut self, error: &BuildError) -> String {
        self.print_diagnostics(&error.diagnostics);
        let [Diagnostic { location, message, .. }, others @ ..] = &error.diagnostics[..] else {
            return error.to_string();
        };
        let (path, at) =
            (location.file.path.display(), location.file.position(location.range.start));
        let more =
            if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
        format!("{error}: {path}:{}:{}: {message}{more}", at.line, at.column)
    }

    pub(super) fn print_diagnostics(&mut self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            let text = diagnostic.render("".as_ref(), false);
            self.print_at(OutputEventCategory::Stderr, text, Some(&diagnostic.location));
        }
    }

    fn program(&self, command: &str, program: Option<PathBuf>) -> Result<PathBuf, String> {
        if !matches!(self.state, State::Unlaunched) {
            return Err("this session has already had its game".into());
        }
        program.ok_or_else(|| format!("`{command}` needs `program`: a package's folder, or a file"))
    }

    fn find_player(&mut self, request: &Request, program: PathBuf) -> Answer {
        let mut workspace = Workspace::new(&runs_workspace::home());
        let package = workspace.open(&program).map_err(|error| error.to_string())?;
        let connect = || {
            let Some(stream) = knock(&identity(&workspace, package, &program)?)? else {
                return Ok(None);
            };
            let mut relay = Relay::start(stream, &self.preamble, self.inbox.clone())?;
            // The player has a working folder of its own.
            relay.pass_on(&request.with("program", json!(std::path::absolute(&program)?)))?;
            Ok(Some(relay))
        };
        let relay = connect()
            .map_err(|error: std::io::Error| format!("cannot reach the player: {error}"))?;
        self.relay = Some(
            relay.ok_or_else(|| format!("no `runs play` is running on `{}`", program.display()))?,
        );
        Ok(Reply::Later)
    }

    /// The player keeps its reason for its page, so the game is tried again here.
    fn why_unplayable(
        &mut self,
        sources: &SharedSources,
        game: runs_ir::Game,
        seed: Option<u64>,
    ) -> String {
        if let Err(error) = { sources.lock().check_playable(&game) } {
            return self.report(&error);
        }
        let build = Build::new(game, Engine::Jit).map_err(StartError::Load);
        let cause = match build.and_then(|build| Runner::start_with_seed(build, seed.unwrap_or(0)))
        {
            Err(StartError::Load(error)) => return error.to_string(),
            Err(StartError::Init(report)) => report.fault.map(|fault| format!(": {fault}")),
            Ok(_) => None,
        };
        format!("`init` faulted{}; launch without `play` to stop there", cause.unwrap_or_default())
    }

    fn controller(&self, sources: &SharedSources) -> Controller {
        let inbox = self.inbox.clone();
        Controller::new(sources.clone(), self.pause.clone(), move |event| {
            _ = inbox.send(Input::Game(event))
        })
    }

    fn show_player(&mut self, url: &str, sources: &SharedSources) {
        let dependencies = sources.lock().dependencies();
        let dependencies = Vec::from_iter(dependencies.iter().map(|it| it.to_string_lossy()));
        self.tell_own("runs/player", json!({ "url": url, "dependencies": dependencies }));
        self.print(OutputEventCategory::Console, format!("The game is at {url}"));
    }

    fn take_on(&mut self, debuggee: Debuggee, stops_on_entry: bool) -> Answer {
        if let Err(error) = debuggee.sources.lock().workspace.write_bundled() {
            let warning = format!("the source of the bundled packages cannot be shown: {error}");
            self.print(OutputEventCategory::Console, warning);
        }
        self.debuggee = Some(debuggee);
        self.state = State::Launched { stops_on_entry };
        self.print_unused_errors();
        self.update_breakpoints();
        self.start_if_ready();
        Ok(Reply::EMPTY)
    }
}

fn newest_game(host: &Host) -> Option<runs_ir::Game> {
    host.lend(|runner| runner.newest_game().clone()).wait().ok()?
}
