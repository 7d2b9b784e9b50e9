//! A Rust host that loads a package, ticks it, and swaps in each saved edit.
//!
//! `cargo run --release --example embed -- examples/pong`

use std::path::Path;
use std::time::Duration;

use runs_live::{BuildOptions, Builder, Host, LiveSession, RebuildError, Version};
use runs_runtime::{Report, Runner};

struct MyHost {
    runner: Runner,
}

impl Host for MyHost {
    fn on_rebuild(&mut self, outcome: Result<Version, RebuildError>) {
        match outcome.and_then(|version| runs_live::swap(&mut self.runner, version.build)) {
            Ok(migration) => eprintln!("reloaded: {}", migration.to_json()),
            Err(error) => eprintln!("the old code goes on: {error}"),
        }
    }
}

fn main() -> anyhow::Result<()> {
    let folder = std::env::args_os().nth(1).unwrap_or_else(|| ".".into());
    play(folder.as_ref(), |report| {
        println!("{}", report.state.to_json());
        true
    })
}

/// Plays for as long as `show` says to.
pub(crate) fn play(folder: &Path, mut show: impl FnMut(Report) -> bool) -> anyhow::Result<()> {
    let builder = Builder::open(&runs_workspace::home(), folder, BuildOptions::default())?;
    let mut host = MyHost { runner: Runner::start(builder.build()?.build)? };

    let mut session = LiveSession::new();
    session.watch(builder)?;
    while show(host.runner.report()) {
        session.run_jobs(&mut host, Duration::ZERO);
        host.runner.tick()?;
        std::thread::sleep(Duration::from_secs_f64(1.0 / host.runner.game().tick_rate));
    }
    Ok(())
}
