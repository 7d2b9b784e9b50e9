//! `runs play`: serves a game in the web player, with hot reload.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use runs_dap::LocalHost;
use runs_live::{Builder, discovery};
use runs_player::{BUILD_OPTIONS, Command, Event, Options, Player, Server, Start};
use runs_runtime::{Replay, Save};
use runs_workspace::stack_bytes;
use tokio::runtime::Runtime;

use super::dap::adapter_config;
use crate::game_files::{self, GameFiles};
use crate::output::{self, SUCCESS_STYLE, Status};
use crate::{project, signals};

/// Play a game in a browser, and swap in each edit that is saved
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the address, and start no browser
    #[arg(long)]
    no_open: bool,
    /// What `init` gets, if it asks for a `seed` [default: a new one for each start]
    #[arg(long, value_name = "N", conflicts_with_all = ["load", "replay"])]
    seed: Option<u64>,
    #[command(flatten)]
    files: GameFiles,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let options = self.options()?;
        let (workspace, package) = project::open_code(&self.path)?;
        let builder = Builder::new(workspace, &self.path, package, BUILD_OPTIONS);
        let program = discovery::program_key(&builder)?;
        let runtime = web_runtime()?;
        let port = self.port.unwrap_or(0);
        let server = runtime.block_on(Server::bind(port));
        let server = server.with_context(|| format!("cannot listen on port {port}"))?;

        let url = server.url();
        let player = Player::launch(builder, options, print_event)?;
        runtime.spawn(server.serve(player.clone()));
        let local_host = LocalHost { target: player.attach_target(), url: Some(url.clone()) };
        let registration = runs_dap::listen(program, local_host, adapter_config());
        if let Err(error) = &registration {
            output::warn(format!("no debugger can attach: {error}"));
        }
        let (signalled, mut signals) = tokio::sync::mpsc::unbounded_channel();
        signals::on_termination(move |_| _ = signalled.send(()))?;
        writeln!(io::stdout(), "{url}")?;
        output::print_status(format!(
            "{SUCCESS_STYLE}Playing{SUCCESS_STYLE:#}. Save a file to change the game. Ctrl-C ends it."
        ));
        if !self.no_open && open::that_detached(&url).is_err() {
            output::print_status("note: no browser could be started, so open the address yourself");
        }

        signals.blocking_recv();
        let finished = runtime.block_on(async {
            tokio::select! {
                finished = self.finish(&player) => finished,
                _ = signals.recv() => Err(anyhow!(signals::NOTHING_SAVED)),
            }
        });
        runtime.shutdown_background();
        finished.map(|()| Status::Success)
    }

    /// Saves the moment that is shown, and ends the recording.
    async fn finish(&self, player: &Player) -> anyhow::Result<()> {
        // No tick may come between the two.
        player.command(Command::Pause);
        let saving = self.files.save.clone().map(|path| (player.save(), path));
        let recorded = player.with_runner(|runner| runner.stop_recording()).recv().await?;
        let saved = match saving {
            None => Ok(None),
            Some((save, path)) => {
                let no_game =
                    || anyhow!("no game had started, so `{}` was not written", path.display());
                let save = save.recv().await?.ok_or_else(no_game)?;
                tokio::task::spawn_blocking(move || save.write(&path)).await?
            }
        };
        game_files::report_outcomes(saved, recorded.unwrap_or(Ok(None)))
    }

    fn options(&self) -> anyhow::Result<Options> {
        self.files.check_outputs(None)?;
        let start = match (&self.files.load, &self.files.replay) {
            (Some(path), _) => Start::Load(Save::read(path)?.into()),
            (_, Some(path)) => Replay::check_header(path).map(|()| Start::Replay(path.clone()))?,
            _ => Start::New,
        };
        let (seed, record) = (self.seed, self.files.record.clone());
        Ok(Options { seed, base: output::current_dir().into(), start, record, is_paused: false })
    }
}

/// The async runtime that the player's server needs.
pub(super) fn web_runtime() -> io::Result<Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(stack_bytes())
        .build()
}

fn print_event(event: Event) {
    match event {
        Event::Reloaded(migration) => {
            output::print_status(format!("{SUCCESS_STYLE}Reloaded{SUCCESS_STYLE:#}"));
            output::report_migration("reloading", &migration);
        }
        Event::BuildFailed(error) => _ = output::report_failure(&error.into()),
        Event::Errors(errors) => {
            output::show_diagnostics(&errors);
            let count = output::count(errors.len(), "error");
            output::warn(format!("the game runs, but code that it does not use has {count}"));
        }
        Event::Migrated { cause, migration } => output::report_migration(cause, &migration),
        Event::Replaying(summary) => {
            output::print_status(format!("{SUCCESS_STYLE}Replaying{SUCCESS_STYLE:#} {summary}"))
        }
        Event::Faulted(fault) => output::print_status(fault.render(output::current_dir())),
        Event::Warned(warning) => output::warn(warning),
    }
}
