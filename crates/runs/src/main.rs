//! The `runs` command line. Each command is a module of `commands`.
//!
//! | Module | Job |
//! |---|---|
//! | `commands` | The subcommands. |
//! | `project`, `game_files`, `commons` | The arguments and options that several commands share. |
//! | `output`, `output_paths`, `logging` | The terminal, output files, and `RUNS_LOG`. |
//! | `signals`, `allocator` | Termination signals, and glibc's arenas. |

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod commands;
mod commons;
mod game_files;
mod logging;
mod output;
mod output_paths;
mod project;
mod signals;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

use crate::commands::Command;

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::limit_arenas();
    let command = Command::parse();
    if let Err(error) = logging::start() {
        return ExitCode::from(output::report_failure(&error) as u8);
    }
    let worker = thread::Builder::new().stack_size(runs_workspace::stack_bytes());
    let outcome = match worker.spawn(|| command.run()) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(error.into()),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| output::report_failure(&error)) as u8)
}
