//! `runs dap`

use std::io;

use crate::output::Status;

/// Serve the Debug Adapter Protocol on standard input and output
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        runs_dap::serve(io::stdin(), io::BufWriter::new(io::stdout()))?;
        Ok(Status::Fine)
    }
}
