//! `runs maps analyze`: reachability and deadlock analysis of a Score.

use std::io::{self, IsTerminal};

use runs_maps::{Progress, limits, number};

use super::{Score, print, report_fault};
use crate::output::{Format, Status};

/// Explore every configuration, to find what cannot be reached and where play gets stuck
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    score: Score,
    /// Stop after this many configurations
    #[arg(long, value_name = "N", default_value_t = limits::DEFAULT_CONFIGURATIONS)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(limits::CONFIGURATIONS)))]
    limit: u32,
    /// A report, or one object
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<Status> {
        let net = self.score.load()?;
        // On a terminal each line replaces the one before, and the last is wiped.
        let (wipe, end) = if io::stderr().is_terminal() { ("\r\x1b[K", "") } else { ("", "\n") };
        let outcome = net.analyze(self.limit, |Progress { configurations, is_proving }| {
            let task = if is_proving { "Proving, without what has no bound" } else { "Exploring" };
            eprint!("{wipe}{task}: {} configurations{end}", number(configurations));
        });
        eprint!("{wipe}");
        match (outcome, self.format) {
            (Ok(analysis), Format::Human) => print(&analysis.to_string()),
            (Ok(analysis), Format::Json) => print(&format!("{}\n", analysis.to_json())),
            (Err(fault), _) => Ok(report_fault(&fault)),
        }
    }
}
