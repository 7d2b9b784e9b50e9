//! `runs run`

mod reloader;
mod replay;
mod stdio;

use std::io::{self, Write};
use std::path::PathBuf;

use runs_runtime::{
    Build, HEADLESS_HISTORY_CAP, Migration, Mismatch, Replay, ReplayError, ReplayFrom, Report,
    Runner, Save, StartError,
};
use serde_json::{Map, Value as Json, json};

use self::reloader::Reloader;
use self::replay::Ending;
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
            Err(error) => return fail_to_start(error),
        };
        runner.set_history_cap(HEADLESS_HISTORY_CAP);
        output::warn_of_losses("loading", &migration);
        if let Some(path) = &self.files.record {
            runner.record(path)?;
        }
        let Ending { fault, mismatch } = match replay {
            Some(replay) => replay::replay(&mut runner, replay, self.ticks)?,
            None => {
                let fault = runner.play(self.inputs.as_deref(), self.ticks);
                Ending { fault: fault.map_err(anyhow::Error::msg)?, mismatch: None }
            }
        };
        let status = if self.stdio && mismatch.is_none() {
            let (path, entry) = (self.path.clone(), self.entry.clone());
            let reloader = self.watch.then_some(Reloader { workspace, path, entry, engine });
            let event = ("event".into(), "ready".into());
            let ready = [event].into_iter().chain(migration_member(&migration)).collect();
            stdio::serve(&mut runner, reloader, &Json::Object(ready))
        } else {
            finish(Report { fault, ..runner.report() }, mismatch, &migration)
        };
        // The files are finished even if no one is reading the output any more.
        self.files.finish(&mut runner)?;
        status
    }

    fn start(&self, build: Build) -> Result<Started, ReplayError> {
        let (mut replay, mut migration) = (None, Migration::default());
        let runner = if let Some(path) = &self.files.replay {
            let from = if self.since_reload { ReplayFrom::LastReload } else { ReplayFrom::Start };
            let opened = Replay::open(path, build, from)?;
            replay = Some(opened.0);
            opened.1
        } else if let Some(path) = &self.files.load {
            let loaded = Runner::start_from(build, &Save::read(path)?);
            migration = loaded.1;
            loaded.0
        } else {
            Runner::start_with_seed(build, self.seed)?
        };
        Ok(Started { runner, replay, migration })
    }
}

fn fail_to_start(error: ReplayError) -> anyhow::Result<Status> {
    let (report, mismatch) = match error {
        ReplayError::Start(StartError::Init(report)) => (report, None),
        ReplayError::Differs { mismatch, report } => (report, Some(mismatch)),
        ReplayError::Start(StartError::Load(error)) => return Err(error.into()),
        ReplayError::File(error) => return Err(error.into()),
    };
    finish(*report, mismatch, &Migration::default())
}

fn finish(
    report: Report,
    mismatch: Option<Mismatch>,
    loaded: &Migration,
) -> anyhow::Result<Status> {
    let mut extras = Map::from_iter(migration_member(loaded));
    if let Some(Mismatch { tick, recorded, replayed, .. }) = &mismatch {
        let mismatch = json!({ "tick": tick, "recorded": recorded, "replayed": replayed });
        extras.insert("mismatch".into(), mismatch);
    }
    let line = report.to_line(output::base(), extras);
    output::unless_closed(io::stdout().write_all(line.as_bytes()))?;
    let fault = report.fault;
    if let Some(fault) = &fault {
        anstream::eprintln!("{}", fault.render(output::base()));
    }
    Ok(match (mismatch, fault) {
        (Some(mismatch), _) => {
            output::error(&mismatch);
            if mismatch.is_before_reload {
                anstream::eprintln!(
                    "note: older code recorded that tick; `--since-reload` replays only what the last version ran"
                );
            }
            Status::Failed
        }
        (None, Some(_)) => Status::Faulted,
        (None, None) => Status::Fine,
    })
}

fn migration_member(migration: &Migration) -> Option<(String, Json)> {
    (*migration != Migration::default()).then(|| ("migration".into(), migration.to_json()))
}
