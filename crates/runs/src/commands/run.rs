//! `runs run`: runs a game with no window, and prints its state.

mod game;
mod replay;
mod stdio;
mod stdout;

use std::io;
use std::path::PathBuf;

use anyhow::Error;
use runs_live::{BuildOptions, Builder};
use runs_runtime::{
    Build, FaultReport, HEADLESS_HISTORY_CAP, Migration, Mismatch, Replay, ReplayError, ReplayFrom,
    ReportExtras, Runner, Save, Script, StartError,
};
use serde_json::{Map, Value as Json, json};

use self::game::SharedGame;
use self::replay::RunEnd;
use crate::game_files::GameFiles;
use crate::output::{self, Status};
use crate::project::{self, EngineChoice};

/// Run a game with no window, and print its state
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// How many ticks to run. The default is as many as `--inputs` or `--replay` has
    #[arg(long, value_name = "N", required_unless_present_any = ["stdio", "watch", "inputs", "replay"])]
    ticks: Option<u64>,
    /// The Network or Processor to run as the tick, in place of the manifest's
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// One JSON object a line, one line a tick
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    inputs: Option<PathBuf>,
    /// What `init` gets, if it asks for a `seed`
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with_all = ["load", "replay"])]
    seed: u64,
    #[command(flatten)]
    files: GameFiles,
    /// Replay only what came after the recording's last reload
    #[arg(long, requires = "replay", conflicts_with_all = ["inputs", "load"])]
    since_reload: bool,
    /// Run one tick for each line of standard input, and print a line for each
    #[arg(long, conflicts_with_all = ["ticks", "inputs"])]
    stdio: bool,
    /// Swap in each saved edit between two ticks, and keep the state
    #[arg(long, requires = "stdio", conflicts_with_all = ["ticks", "inputs"])]
    watch: bool,
    #[command(flatten)]
    engine: EngineChoice,
}

/// A game at its first moment.
struct Started {
    runner: Runner,
    replay: Option<Replay>,
    /// What loading a save did to it.
    migration: Migration,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        self.files.check_outputs(self.inputs.as_ref())?;
        let (workspace, package) = project::open_code(&self.path)?;
        let engine = self.engine.get();
        let build = Build::new(workspace.game(package, self.entry.as_deref())?, engine)?;
        let Started { mut runner, replay, migration } = match self.start(build) {
            Ok(started) => started,
            Err(error) => {
                self.files.warn_of_no_save();
                return fail_to_start(error);
            }
        };
        runner.set_history_cap(HEADLESS_HISTORY_CAP);
        output::report_migration("loading", &migration);
        let script = Script::open(self.inputs.as_deref(), self.ticks.or(self.stdio.then_some(0)));
        let script = script.map_err(Error::msg)?;
        let game = SharedGame::start(runner, self.files.clone(), self.stdio)?;
        let end = match replay {
            Some(replay) => replay::replay(&game, replay, self.ticks),
            None => run_script(&game, script),
        };
        let RunEnd { fault, mismatch } = end.inspect_err(|_| game.abandon())?;
        if self.stdio && mismatch.is_none() {
            let options = BuildOptions { entry: self.entry, engine, ..BuildOptions::default() };
            let builder = self.watch.then(|| Builder::new(workspace, &self.path, package, options));
            let event = ("event".into(), "ready".into());
            let ready = [event].into_iter().chain(migration_member(&migration)).collect();
            let status = stdio::serve(game.clone(), &self.path, builder, &Json::Object(ready));
            return match game.finish() {
                Status::Success => status,
                failed => Ok(failed),
            };
        }
        // The files come first, since no one may be reading the output.
        let finished = game.finish();
        let remarks = ReportExtras { fault, members: members(&migration, mismatch.as_ref()) };
        output::unless_closed(game.lock().print(io::stdout(), output::current_dir(), &remarks))?;
        let status = report_end(remarks.fault, mismatch);
        Ok(if finished == Status::Success { status } else { finished })
    }

    fn start(&self, build: Build) -> Result<Started, ReplayError> {
        let (mut replay, mut migration) = (None, Migration::default());
        let runner = if let Some(path) = &self.files.replay {
            let from = if self.since_reload { ReplayFrom::LastReload } else { ReplayFrom::Start };
            let opened = Replay::open(path, build, from)?;
            replay = Some(opened.0);
            opened.1
        } else if let Some(path) = &self.files.load {
            let loaded = Runner::start_from(build, Save::read(path)?);
            migration = loaded.1;
            loaded.0
        } else {
            Runner::start_with_seed(build, self.seed)?
        };
        Ok(Started { runner, replay, migration })
    }
}

fn run_script(game: &SharedGame, mut script: Script) -> anyhow::Result<RunEnd> {
    let mut fault = None;
    while fault.is_none() && script.prepare().map_err(Error::msg)? {
        fault = script.tick(&mut game.lock()).map_err(Error::msg)?;
    }
    Ok(RunEnd { fault, mismatch: None })
}

fn fail_to_start(error: ReplayError) -> anyhow::Result<Status> {
    let (report, mismatch) = match error {
        ReplayError::Start(StartError::Init(report)) => (report, None),
        ReplayError::Differs { mismatch, report } => (report, Some(mismatch)),
        ReplayError::Start(StartError::Load(error)) => return Err(error.into()),
        ReplayError::File(error) => return Err(error.into()),
    };
    let members = members(&Migration::default(), mismatch.as_ref());
    output::unless_closed(report.print(io::stdout(), output::current_dir(), members))?;
    Ok(report_end(report.fault, mismatch))
}

/// What the output has after the game's values.
fn members(loaded: &Migration, mismatch: Option<&Mismatch>) -> Map<String, Json> {
    let mismatch = mismatch.map(|Mismatch { tick, recorded, replayed, .. }| {
        ("mismatch".into(), json!({ "tick": tick, "recorded": recorded, "replayed": replayed }))
    });
    migration_member(loaded).into_iter().chain(mismatch).collect()
}

/// Reports what has ended the run.
fn report_end(fault: Option<FaultReport>, mismatch: Option<Mismatch>) -> Status {
    if let Some(fault) = &fault {
        output::print_status(fault.render(output::current_dir()));
    }
    match (mismatch, fault) {
        (Some(mismatch), _) => {
            output::error(&mismatch);
            if mismatch.is_before_reload {
                output::print_status(
                    "note: older code recorded that tick; `--since-reload` replays only what the last version ran",
                );
            }
            Status::Failed
        }
        (None, Some(_)) => Status::Faulted,
        (None, None) => Status::Success,
    }
}

fn migration_member(migration: &Migration) -> Option<(String, Json)> {
    (*migration != Migration::default()).then(|| ("migration".into(), migration.to_json()))
}
