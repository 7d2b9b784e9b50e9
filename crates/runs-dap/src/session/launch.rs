//! `initialize`, `launch` and `attach`.

use std::io;
use std::path::{Path, PathBuf};

use dap::events::Event;
use dap::types::{Capabilities, ExceptionBreakpointsFilter, OutputEventCategory};
use runs_debug::{Controller, Diagnostic, HeadlessOptions, HeadlessTarget, SharedSources};
use runs_live::{AttachTarget, BuildOptions, Builder, Presentation, discovery};
use runs_runtime::{Build, Engine, Runner, StartError};
use runs_workspace::BuildError;
use serde::Deserialize;
use serde_json::json;

use super::{Debuggee, FAULTS_FILTER, Input, Session, State};
use crate::client::Client;
use crate::game_thread::GameThread;
use crate::messages::{Reply, Request, RequestResult, body, event};
use crate::proxy::Proxy;
use crate::{LaunchedPlayer, LocalHost};

/// Other keys are the client's own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Arguments {
    program: Option<PathBuf>,
    entry: Option<String>,
    test: Option<String>,
    inputs: Option<PathBuf>,
    replay: Option<PathBuf>,
    seed: Option<u64>,
    ticks: Option<u64>,
    stop_on_entry: Option<bool>,
    no_debug: Option<bool>,
    play: Option<bool>,
    open: Option<bool>,
}

impl Arguments {
    fn check_for_test(&self) -> Result<(), String> {
        let others = [
            ("entry", self.entry.is_some()),
            ("inputs", self.inputs.is_some()),
            ("replay", self.replay.is_some()),
            ("seed", self.seed.is_some()),
            ("ticks", self.ticks.is_some()),
            ("play", self.play == Some(true)),
        ];
        match others.into_iter().find(|&(_, is_given)| is_given) {
            Some((key, _)) => {
                Err(format!("a test runs its own game, so `test` goes with no `{key}`"))
            }
            None => Ok(()),
        }
    }
}

impl Session {
    pub(super) fn initialize(&mut self, client: Client) -> RequestResult {
        if !client.uses_paths() {
            return Err("only the `pathFormat` `path` is supported".into());
        }
        self.client = client;
        // Helix 25.07 sends no pause and no new breakpoint to an adapter that has never stopped,
        // and takes a first stop for nothing more than that. A stop of no thread wakes it.
        if self.client.is_helix() {
            self.outbox.push(event("stopped", json!({ "reason": "entry" })));
        }
        self.send_event(Event::Initialized);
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

    pub(super) fn launch(&mut self, arguments: Arguments) -> RequestResult {
        let program = self.program("launch", arguments.program.clone())?;
        let mut builder = self.open(&program, arguments.entry.clone())?;
        if let Some(title) = &arguments.test {
            arguments.check_for_test()?;
            builder.choose_test(title.clone());
        }
        let sources = SharedSources::new(builder);
        let game = match arguments.play {
            Some(true) => self.launch_player(&program, &sources, &arguments)?,
            _ => self.launch_headless(&sources, &arguments)?,
        };
        self.no_debug = arguments.no_debug == Some(true);
        self.test = arguments.test;
        let stops_on_entry = arguments.stop_on_entry == Some(true) && !self.no_debug;
        self.begin_debugging(Debuggee { game, sources }, stops_on_entry)
    }

    pub(super) fn attach(&mut self, request: &Request) -> RequestResult {
        let arguments: Arguments = request.arguments()?;
        let program = self.program("attach", arguments.program)?;
        let builder = self.open(&program, None)?;
        let Some(LocalHost { target, url }) = self.local_host.clone() else {
            return self.connect_to_host(request, &builder);
        };
        let sources = SharedSources::new(builder);
        let running =
            newest_game(&target).ok_or("the player has not been able to start the game")?;
        sources.lock().set_running_game(&running);
        let stops_on_entry = arguments.stop_on_entry == Some(true)
            || target.query(|game| game.is_playing()) == Some(false);
        let controller = self.controller(&sources);
        let game = GameThread::hosted(target, None, controller, self.inbox.clone(), None)?;
        if let Some(url) = &url {
            self.show_player(url, &sources);
        }
        self.begin_debugging(Debuggee { game, sources }, stops_on_entry)
    }

    pub(super) fn start_if_ready(&mut self) {
        if let (State::Launched { stops_on_entry }, Some(debuggee), true) =
            (&self.state, &self.debuggee, self.is_configured)
        {
            let stops_on_entry = *stops_on_entry;
            debuggee
                .game
                .send_and_run(move |controller, target| controller.start(target, stops_on_entry));
            self.state = State::Running;
        }
    }

    /// Prints each diagnostic in full, and returns a one-line summary with the first.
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

    fn open(&self, program: &Path, entry: Option<String>) -> Result<Builder, String> {
        let presentation = Presentation::OptionalView;
        let options = BuildOptions { entry, presentation, ..BuildOptions::default() };
        Builder::open(&self.config.home, program, options).map_err(|error| error.to_string())
    }

    fn launch_headless(
        &mut self,
        sources: &SharedSources,
        arguments: &Arguments,
    ) -> Result<GameThread, String> {
        let version = sources.lock().builder.build();
        let build = version.map_err(|error| self.report(&error.into()))?.build;
        sources.lock().set_running_game(build.game());
        let options = HeadlessOptions {
            inputs: arguments.inputs.clone(),
            replay: arguments.replay.clone(),
            seed: arguments.seed.unwrap_or(0),
            ticks: arguments.ticks,
        };
        let target = HeadlessTarget::start(build, &options)?;
        GameThread::headless(target, self.controller(sources), sources, self.inbox.clone())
            .map_err(|error| error.to_string())
    }

    fn launch_player(
        &mut self,
        program: &Path,
        sources: &SharedSources,
        arguments: &Arguments,
    ) -> Result<GameThread, String> {
        let game = sources.lock().builder.game();
        let game = game.map_err(|error| self.report(&error.into()))?;
        sources.lock().set_running_game(&game);
        if arguments.inputs.is_some()
            || arguments.replay.is_some()
            || !has_own_tick(&sources.lock().builder, &game)
        {
            return Err("`play` runs the package's own tick on the player's controls, so it goes with no `inputs`, `replay` or other `entry`".into());
        }
        let launch = self.config.launch_player.ok_or("this adapter has no player for `play`")?;
        let LaunchedPlayer { host: LocalHost { target, url }, shut_down } =
            launch(program, arguments.seed).map_err(|error| error.to_string())?;
        if newest_game(&target).is_none() {
            shut_down();
            return Err(self.why_unplayable(sources, game, arguments.seed));
        }
        let (controller, inbox) = (self.controller(sources), self.inbox.clone());
        let game = GameThread::hosted(target, Some(shut_down), controller, inbox, arguments.ticks)?;
        if let Some(url) = &url {
            self.show_player(url, sources);
            // Helix has no panel for the page.
            if arguments.open.unwrap_or(self.client.is_helix()) {
                _ = open::that_detached(url);
            }
        }
        Ok(game)
    }

    /// From here on, this session is a proxy for one in the host's process.
    fn connect_to_host(&mut self, request: &Request, builder: &Builder) -> RequestResult {
        let program = builder.root();
        let connect = || -> io::Result<Option<Proxy>> {
            let key = discovery::program_key(builder)?;
            let Some(stream) = discovery::connect(&self.config.home, &key)? else {
                return Ok(None);
            };
            let mut proxy = Proxy::start(stream, &self.setup_requests, self.inbox.clone())?;
            // The host has a working folder of its own.
            proxy.forward(&request.with("program", json!(std::path::absolute(program)?)))?;
            Ok(Some(proxy))
        };
        let proxy = connect().map_err(|error| format!("cannot reach the player: {error}"))?;
        let no_host = || format!("no `runs play` is running on `{}`", program.display());
        self.proxy = Some(proxy.ok_or_else(no_host)?);
        Ok(Reply::Later)
    }

    /// The player keeps its reason for its page, so the game is tried again here.
    fn why_unplayable(
        &mut self,
        sources: &SharedSources,
        game: runs_ir::Game,
        seed: Option<u64>,
    ) -> String {
        if let Err(error) = { check_view_and_controls(&sources.lock().builder, &game) } {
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
            _ = inbox.send(Input::Debugger(event))
        })
    }

    fn show_player(&mut self, url: &str, sources: &SharedSources) {
        let dependencies = sources.lock().dependencies();
        let dependencies = Vec::from_iter(dependencies.iter().map(|it| it.to_string_lossy()));
        self.send_custom_event("runs/player", json!({ "url": url, "dependencies": dependencies }));
        self.print(OutputEventCategory::Console, format!("The game is at {url}"));
    }

    fn begin_debugging(&mut self, debuggee: Debuggee, stops_on_entry: bool) -> RequestResult {
        let warnings = match debuggee.sources.lock().workspace().write_bundled() {
            Ok(rescued) => rescued.iter().map(ToString::to_string).collect(),
            Err(error) => {
                vec![format!("the source of the bundled packages cannot be shown: {error}")]
            }
        };
        for warning in warnings {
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

/// `None` if the host has not started its game.
fn newest_game(target: &AttachTarget) -> Option<runs_ir::Game> {
    target.query(|game| game.runner().newest_game().clone())
}

/// Whether a game's tick is the one that the package runs by default.
fn has_own_tick(builder: &Builder, game: &runs_ir::Game) -> bool {
    let tick_name = |it: &runs_ir::Game| it.tick.program[it.tick.program.root()].code.name.clone();
    let own = builder.workspace().game(builder.package(), None);
    own.is_ok_and(|own| tick_name(&own) == tick_name(game))
}

/// Finds the errors that stop only a player.
fn check_view_and_controls(builder: &Builder, game: &runs_ir::Game) -> Result<(), BuildError> {
    builder.workspace().view(builder.package(), game)?;
    builder.workspace().input(builder.package(), game).map(drop)
}
