//! The `runs` command line. Each command is a module of `commands`.

mod commands;
mod commons;
mod game_files;
mod output;
mod project;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

use crate::output::Status;

/// Checks, runs and tests games written in RUNS.
#[derive(Parser)]
#[command(name = "runs", version)]
enum Command {
    Add(commands::add::Args),
    Aems(commands::aems::Args),
    Build(commands::build::Args),
    Check(commands::check::Args),
    Dap(commands::dap::Args),
    Eval(commands::eval::Args),
    Explain(commands::explain::Args),
    Fetch(commands::fetch::Args),
    Fmt(commands::fmt::Args),
    Fork(commands::fork::Args),
    Graph(commands::graph::Args),
    Key(commands::key::Args),
    Lineage(commands::lineage::Args),
    Lsp(commands::lsp::Args),
    Maps(commands::maps::Args),
    New(commands::new::Args),
    Play(commands::play::Args),
    Publish(commands::publish::Args),
    Relay(commands::relay::Args),
    Run(commands::run::Args),
    Search(commands::search::Args),
    Setup(commands::setup::Args),
    Test(commands::test::Args),
    Update(commands::update::Args),
    Vendor(commands::vendor::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<Status> {
        match self {
            Command::Add(args) => args.run(),
            Command::Aems(args) => args.run(),
            Command::Build(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Dap(args) => args.run(),
            Command::Eval(args) => args.run(),
            Command::Explain(args) => args.run(),
            Command::Fetch(args) => args.run(),
            Command::Fmt(args) => args.run(),
            Command::Fork(args) => args.run(),
            Command::Graph(args) => args.run(),
            Command::Key(args) => args.run(),
            Command::Lineage(args) => args.run(),
            Command::Lsp(args) => args.run(),
            Command::Maps(args) => args.run(),
            Command::New(args) => args.run(),
            Command::Play(args) => args.run(),
            Command::Publish(args) => args.run(),
            Command::Relay(args) => args.run(),
            Command::Run(args) => args.run(),
            Command::Search(args) => args.run(),
            Command::Setup(args) => args.run(),
            Command::Test(args) => args.run(),
            Command::Update(args) => args.run(),
            Command::Vendor(args) => args.run(),
        }
    }
}

fn main() -> ExitCode {
    let command = Command::parse();
    let worker = thread::Builder::new().stack_size(runs_workspace::STACK_BYTES);
    let outcome = match worker.spawn(|| command.run()) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(error.into()),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| output::report_failure(&error)) as u8)
}
