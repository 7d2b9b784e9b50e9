//! `runs run`

mod reloader;
mod stdio;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use runs_runtime::{Build, Report, Runner, StartError};

use self::reloader::Reloader;
use crate::json_input::JsonLines;
use crate::output::{self, Status};
use crate::project::{self, EngineChoice};

/// Run a game with no window, and print its state
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// How many ticks to run. With `--inputs`, the default is one for each line
    #[arg(long, value_name = "N", required_unless_present_any = ["stdio", "inputs"])]
    ticks: Option<u64>,
    /// The Network or Processor to run as the tick, in place of the manifest's
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// One JSON object a line, one line a tick
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Run one tick for each line of standard input, and print a line for each
    #[arg(long, conflicts_with_all = ["ticks", "inputs"])]
    stdio: bool,
    /// Swap in each saved edit between two ticks, and keep the state
    #[arg(long, requires = "stdio", conflicts_with_all = ["ticks", "inputs"])]
    watch: bool,
    #[command(flatten)]
    engine: EngineChoice,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, package) = project::open(&self.path)?;
        let engine = self.engine.get();
        let build = Build::new(workspace.game(package, self.entry.as_deref())?, engine)?;
        let mut runner = match Runner::start(build) {
            Ok(runner) => runner,
            Err(StartError::Init(report)) => return finish(*report),
            Err(StartError::Load(error)) => return Err(error.into()),
        };
        if self.stdio {
            let Args { path, entry, watch, .. } = self;
            return stdio::serve(
                runner,
                watch.then_some(Reloader { workspace, path, entry, engine }),
            );
        }
        let report = self.play(&mut runner)?;
        finish(report)
    }

    /// Runs up to the last tick or the first fault.
    fn play(&self, runner: &mut Runner) -> anyhow::Result<Report> {
        let mut script = self.inputs.as_deref().map(Script::open).transpose()?;
        while self.ticks.is_none_or(|ticks| runner.ticks() < ticks) {
            if let Some(lines) = &mut script
                && !lines.feed(runner)?
            {
                script = None;
            }
            if script.is_none() && self.ticks.is_none() {
                break;
            }
            if let Err(fault) = runner.tick() {
                return Ok(Report { fault: Some(fault), ..runner.report() });
            }
        }
        Ok(runner.report())
    }
}

fn finish(report: Report) -> anyhow::Result<Status> {
    let fault = report.fault.clone();
    output::print_json(&report.into_json(output::base()))?;
    let Some(fault) = fault else { return Ok(Status::Fine) };
    anstream::eprintln!("{}", fault.render(output::base()));
    Ok(Status::Faulted)
}

/// An inputs file, read as the game needs it.
struct Script<'a> {
    path: &'a Path,
    lines: JsonLines<BufReader<File>>,
}

impl<'a> Script<'a> {
    fn open(path: &'a Path) -> anyhow::Result<Script<'a>> {
        let file = File::open(path).with_context(|| format!("cannot open `{}`", path.display()))?;
        Ok(Script { path, lines: JsonLines::new(BufReader::new(file)) })
    }

    /// Gives the game the next line, and says whether there was one.
    fn feed(&mut self, runner: &mut Runner) -> anyhow::Result<bool> {
        let path = self.path.display();
        let Some(line) = self.lines.next() else { return Ok(false) };
        let line = line.with_context(|| format!("cannot read `{path}`"))?;
        line.give_to(runner).map_err(|why| anyhow!("{path}:{}: {why}", line.number))?;
        Ok(true)
    }
}
