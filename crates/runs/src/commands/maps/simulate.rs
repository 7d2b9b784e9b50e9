//! `runs maps simulate`: Monte Carlo simulation of a Score.

use clap::value_parser;
use runs_maps::{SimulationError, SimulationOptions, limits};

use super::{Score, print, report_fault};
use crate::output::Status;

/// Play at random many times, to learn how soon each State is reached and how the Marks spread
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    score: Score,
    /// How many playthroughs
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(limits::PLAYTHROUGHS)))]
    runs: u32,
    /// The most Verbs in one playthrough
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(limits::STEPS)))]
    steps: u32,
    /// The same seed gives the same playthroughs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Tables, one object, or a page of charts
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Human,
    Json,
    Html,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<Status> {
        let net = self.score.load()?;
        let options =
            SimulationOptions { playthroughs: self.runs, steps: self.steps, seed: self.seed };
        let simulation = match net.simulate(options) {
            Err(SimulationError::Fault(fault)) => return Ok(report_fault(&fault)),
            other => other?,
        };
        print(&match self.format {
            Format::Human => simulation.to_string(),
            Format::Json => format!("{}\n", simulation.to_json()),
            Format::Html => simulation.to_html(),
        })
    }
}
