//! The project's own chores.

mod bench;
mod dist;
mod e2e;

use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Check formatting and lints, in tests too
    Lint,
    /// Measure the release binary
    Bench(bench::Args),
    /// Test against a real browser, real editors and other outside programs
    E2e(e2e::Args),
    /// Pack the binary, and the VS Code extension with the binary inside
    Dist(dist::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Lint => {
            cargo("fmt --all --check")?;
            cargo("clippy --workspace --all-targets --all-features --locked -- -D warnings")
        }
        Task::Bench(args) => args.run(),
        Task::E2e(args) => args.run(),
        Task::Dist(args) => args.run(),
    }
}

/// The top of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository")
}

fn cargo(arguments: &str) -> anyhow::Result<()> {
    let status =
        Command::new(env!("CARGO")).args(arguments.split(' ')).current_dir(root()).status()?;
    ensure!(status.success(), "`cargo {arguments}` failed");
    Ok(())
}
