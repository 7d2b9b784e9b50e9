//! `runs play`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow};
use runs_player::{Event, Host, Options, Server, Start};
use runs_runtime::{Replay, Save};
use runs_workspace::STACK_BYTES;

use crate::game_files::GameFiles;
use crate::output::{self, GOOD, Status};
use crate::project;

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
        let program = runs_dap::identity(&workspace, package, &self.path)?;
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.enable_all().thread_stack_size(STACK_BYTES).build()?;
        let port = self.port.unwrap_or(0);
        let server = runtime.block_on(Server::bind(port));
        let server = server.with_context(|| format!("cannot listen on port {port}"))?;

        let url = server.url();
        let host = Host::launch(workspace, self.path, options, tell)?;
        runtime.spawn(server.serve(host.clone()));
        let door = runs_dap::Door::open(program, host.clone(), url.clone());
        if let Err(error) = &door {
            output::warn(format!("no debugger can attach: {error}"));
        }
        let interrupted = runtime.block_on(async { interruption() })?;
        writeln!(io::stdout(), "{url}")?;
        anstream::eprintln!(
            "{GOOD}Playing{GOOD:#}. Save a file to change the game. Ctrl-C ends it."
        );
        if !self.no_open && open::that_detached(&url).is_err() {
            anstream::eprintln!("note: no browser could be started, so open the address yourself");
        }

        runtime.block_on(interrupted);
        let finishing = host.lend(|runner| self.files.finish(runner));
        let finished = runtime.block_on(async {
            let interrupted_again = interruption()?;
            tokio::select! {
                finished = finishing.arrival() => Ok(finished?.transpose()?),
                () = interrupted_again => Err(anyhow!("ended in the middle of a tick, with nothing saved")),
            }
        });
        runtime.shutdown_background();
        finished?;
        Ok(Status::Fine)
    }

    fn options(&self) -> anyhow::Result<Options> {
        self.files.check_outputs(None)?;
        let start = match (&self.files.load, &self.files.replay) {
            (Some(path), _) => Start::Load(Save::read(path)?.into()),
            (_, Some(path)) => Replay::check_header(path).map(|()| Start::Replay(path.clone()))?,
            _ => Start::New,
        };
        let (seed, record) = (self.seed, self.files.record.clone());
        Ok(Options { seed, base: output::base().into(), start, record, is_paused: false })
    }
}

/// Ctrl-C, or a request to end. It listens from when it is made, so that neither can lose a save.
#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut end) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move { tokio::select!(_ = interrupt.recv() => {}, _ = end.recv() => {}) })
}

#[cfg(windows)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}

fn tell(event: Event) {
    match event {
        Event::Reloaded(migration) => {
            anstream::eprintln!("{GOOD}Reloaded{GOOD:#}");
            output::warn_of_losses("reloading", &migration);
        }
        Event::BuildFailed(error) => _ = output::report_failure(&error.into()),
        Event::Errors(errors) => {
            output::show_diagnostics(&errors);
            let count = output::count(errors.len(), "error");
            output::warn(format!("the game runs, but code that it does not use has {count}"));
        }
        Event::Migrated { cause, migration } => output::warn_of_losses(cause, &migration),
        Event::Replaying(account) => anstream::eprintln!("{GOOD}Replaying{GOOD:#} {account}"),
        Event::Faulted(fault) => anstream::eprintln!("{}", fault.render(output::base())),
        Event::Warned(warning) => output::warn(warning),
    }
}
