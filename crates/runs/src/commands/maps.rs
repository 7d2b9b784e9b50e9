//! `runs maps`: its subcommands, and loading the Score that they work on.

mod analyze;
mod scaffold;
mod simulate;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use runs_maps::{GuardFault, Net};
use runs_text::SourceFile;
use runs_workspace::{BuildError, unsupported_notation};

use super::graph::Format;
use crate::output::{self, ERROR_STYLE, Status};
use crate::project;

/// Analyse, simulate or draw a MAPS Score, or turn it into RUNS
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Analyze(analyze::Args),
    Simulate(simulate::Args),
    /// Draw the States, the Verbs and the Arcs between them
    Graph {
        #[command(flatten)]
        score: Score,
        /// What kind of picture
        #[arg(long, value_enum, default_value = "svg")]
        format: Format,
    },
    Scaffold(scaffold::Args),
}

/// A Score, and how it starts.
#[derive(clap::Args)]
struct Score {
    /// A Score, or a Content Instance that names its Score
    file: PathBuf,
    /// A Content Instance, which sets the starting tokens and Marks
    #[arg(long, value_name = "FILE")]
    instance: Option<PathBuf>,
    /// Start a Mark at this amount. It may be given several times
    #[arg(long = "mark", value_name = "NAME=N", value_parser = parse_mark)]
    marks: Vec<(String, i64)>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        match self.command {
            Command::Analyze(args) => args.run(),
            Command::Simulate(args) => args.run(),
            Command::Graph { score, format } => {
                let drawn = format.draw(score.load()?.graph().into());
                print(&drawn.map_err(|error| anyhow!("{error}: use `--format dot`"))?)
            }
            Command::Scaffold(args) => args.run(),
        }
    }
}

impl Score {
    /// Loads the Score, and prints its warnings.
    fn load(&self) -> anyhow::Result<Net> {
        let shown = self.file.display();
        let files = [&self.file].into_iter().chain(&self.instance);
        let diagnostics = Vec::from_iter(files.filter_map(|file| unsupported_notation(file)));
        if !diagnostics.is_empty() {
            return Err(
                BuildError { message: "the Score cannot be read".into(), diagnostics }.into()
            );
        }
        ensure!(
            runs_maps::is_score(&self.file),
            "`{shown}` is not a Score: its name must end in `.maps.yaml`"
        );
        // The workspace would take a file that cannot be read for a mistake in its package.
        read(&self.file)?;
        let instance = self.instance.as_deref().map(read).transpose()?;
        let (workspace, package) = project::open(&self.file)?;
        let score = workspace
            .score(&std::path::absolute(&self.file)?)
            .with_context(|| format!("cannot read `{shown}`"))?;
        let mut net = workspace.scores().net(score, instance).map_err(|mut diagnostics| {
            diagnostics.splice(..0, workspace.loading_errors(package));
            workspace.build_error(package, "the Score has errors".into(), diagnostics)
        })?;
        output::show_diagnostics(net.warnings());
        for (name, amount) in &self.marks {
            net.set_mark(name, *amount).with_context(|| format!("`--mark {name}={amount}`"))?;
        }
        Ok(net)
    }
}

fn read(path: &Path) -> anyhow::Result<SourceFile> {
    let text = runs_workspace::read_text(path)
        .with_context(|| format!("cannot read `{}`", path.display()))?;
    Ok(SourceFile { path: std::path::absolute(path)?, text: text.into() })
}

fn parse_mark(text: &str) -> Result<(String, i64), String> {
    let parts = text
        .split_once('=')
        .and_then(|(name, amount)| Some((name.trim(), amount.trim().parse().ok()?)));
    let (name, amount) = parts.ok_or("expected a Mark and a whole number, such as `gold=3`")?;
    Ok((name.to_owned(), amount))
}

fn print(text: &str) -> anyhow::Result<Status> {
    io::stdout().write_all(text.as_bytes())?;
    Ok(Status::Success)
}

fn report_fault(fault: &GuardFault) -> Status {
    anstream::eprintln!("{ERROR_STYLE}fault{ERROR_STYLE:#}: {fault}");
    Status::Faulted
}
