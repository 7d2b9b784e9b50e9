//! `runs dap`, which joins the debug adapter to the web player.

use std::io;
use std::path::Path;

use runs_dap::{Config, LaunchedPlayer, LocalHost};
use runs_live::Builder;
use runs_player::{BUILD_OPTIONS, Options, Player, Server};

use super::play::web_runtime;
use crate::output::Status;

/// Serve the Debug Adapter Protocol on standard input and output
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        runs_dap::serve(io::stdin(), io::BufWriter::new(io::stdout()), adapter_config())?;
        Ok(Status::Success)
    }
}

pub(super) fn adapter_config() -> Config {
    Config { home: runs_workspace::home(), launch_player: Some(launch_player) }
}

fn launch_player(program: &Path, seed: Option<u64>) -> io::Result<LaunchedPlayer> {
    let builder = Builder::open(&runs_workspace::home(), program, BUILD_OPTIONS);
    let builder = builder.map_err(io::Error::other)?;
    let runtime = web_runtime()?;
    let server = runtime.block_on(Server::bind(0))?;
    let base = std::path::absolute(program)?;
    let options = Options { seed, base, is_paused: true, ..Options::default() };
    let player = Player::launch(builder, options, |_| {}).map_err(io::Error::other)?;
    let host = LocalHost { target: player.attach_target(), url: Some(server.url()) };
    runtime.spawn(server.serve(player.clone()));
    let shut_down = move || {
        player.stop();
        runtime.shutdown_background();
    };
    Ok(LaunchedPlayer { host, shut_down: Box::new(shut_down) })
}
