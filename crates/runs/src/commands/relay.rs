//! `runs relay`: serves a Nostr relay on localhost.

use std::io::{self, Write};
use std::path::PathBuf;

use runs_commons::LocalRelay;

use crate::output::{self, Status};

/// Serve a Nostr relay that only this machine can reach, and print its URL
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1. 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 7447)]
    port: u16,
    /// Where it keeps its events [default: `relay` in RUNS_HOME]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let folder = self.data.unwrap_or_else(|| runs_workspace::home().join("relay"));
        let relay = LocalRelay::open(&folder, self.port)?;
        anstream::eprintln!(
            "Keeping events in {}. Ctrl-C stops the relay.",
            output::display_path(&folder)
        );
        writeln!(io::stdout(), "ws://{}", relay.address)?;
        relay.serve()?;
        Ok(Status::Success)
    }
}
