//! `runs completions`: prints a shell's completion script.

use std::io::{self, Write};

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::{Command, explain};
use crate::output::Status;

/// Print a script that has a shell complete commands and options
#[derive(clap::Args)]
#[command(after_help = "\
Add one of these to the shell's startup file:
  bash        eval \"$(runs completions bash)\"
  zsh         eval \"$(runs completions zsh)\"
  fish        runs completions fish | source
  powershell  runs completions powershell | Out-String | Invoke-Expression
  elvish      eval (runs completions elvish | slurp)")]
pub(crate) struct Args {
    /// The shell that will read it
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        // Only completion is given the codes, since clap would list them all in each usage error.
        let codes = PossibleValuesParser::new(explain::codes().map(|(code, _)| code));
        let mut command = Command::command()
            .mut_subcommand("explain", |it| it.mut_arg("code", |arg| arg.value_parser(codes)));
        // The generator panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "runs", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Status::Success)
    }
}
