//! A Rust host that loads a package, ticks it, and swaps in each saved edit.
//!
//! `cargo run --release --example embed -- examples/pong`

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use runs_runtime::{Build, Engine, Report, Runner};
use runs_workspace::Workspace;

fn main() -> anyhow::Result<()> {
    let folder = std::env::args_os().nth(1).unwrap_or_else(|| ".".into());
    play(folder.as_ref(), |report| {
        println!("{}", report.state.to_json());
        true
    })
}

/// Plays for as long as `show` says to.
pub(crate) fn play(folder: &Path, mut show: impl FnMut(Report) -> bool) -> anyhow::Result<()> {
    let mut workspace = Workspace::new(&runs_workspace::home());
    let package = workspace.open(folder)?;
    let build = |workspace: &Workspace| -> anyhow::Result<Build> {
        Ok(Build::new(workspace.game(package, None)?, Engine::Jit)?)
    };
    let mut runner = Runner::start(build(&workspace)?)?;

    let (saved, saves) = mpsc::channel();
    workspace.watch(move || _ = saved.send(()))?;
    while show(runner.report()) {
        if saves.try_iter().count() > 0 && workspace.catch_up() {
            match build(&workspace) {
                Ok(build) => eprintln!("reloaded: {}", runner.reload(build).to_json()),
                Err(error) => eprintln!("the old code goes on: {error}"),
            }
        }
        runner.tick()?;
        std::thread::sleep(Duration::from_secs_f64(1.0 / runner.game().tick_rate));
    }
    Ok(())
}
