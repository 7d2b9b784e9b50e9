//! `runs lsp`: starts the language server on standard input and output.

use crate::output::Status;

/// Serve the Language Server Protocol on standard input and output
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Changes nothing: some editors always pass it
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let was_shut_down = runs_lsp::serve(&runs_workspace::home())?;
        Ok(if was_shut_down { Status::Success } else { Status::Failed })
    }
}
