//! The subcommands, and their dispatch.
//!
//! Each module has an `Args`, whose doc comment is the command's help and whose `run` does it.

mod add;
mod aems;
mod build;
mod check;
mod completions;
mod dap;
mod eval;
mod explain;
mod fetch;
mod fmt;
mod fork;
mod graph;
mod key;
mod lineage;
mod lsp;
mod maps;
mod new;
mod play;
mod publish;
mod relay;
mod run;
mod search;
mod setup;
mod test;
mod update;
mod vendor;

use crate::output::Status;

/// The toolchain for RUNS, a plain-text format for game logic
// The help lists them in this order: making a game, sharing it, and serving editors.
#[derive(clap::Parser)]
#[command(name = "runs", version)]
#[command(after_help = "To begin: `runs new pong`, and then `runs play pong`.")]
pub(crate) enum Command {
    New(new::Args),
    Play(play::Args),
    Check(check::Args),
    Test(test::Args),
    Fmt(fmt::Args),
    Explain(explain::Args),
    Run(run::Args),
    Eval(eval::Args),
    Graph(graph::Args),
    Build(build::Args),
    Maps(maps::Args),
    Publish(publish::Args),
    Search(search::Args),
    Add(add::Args),
    Fetch(fetch::Args),
    Update(update::Args),
    Vendor(vendor::Args),
    Fork(fork::Args),
    Lineage(lineage::Args),
    Key(key::Args),
    Relay(relay::Args),
    Aems(aems::Args),
    Setup(setup::Args),
    Completions(completions::Args),
    Lsp(lsp::Args),
    Dap(dap::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        match self {
            Command::New(args) => args.run(),
            Command::Play(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Test(args) => args.run(),
            Command::Fmt(args) => args.run(),
            Command::Explain(args) => args.run(),
            Command::Run(args) => args.run(),
            Command::Eval(args) => args.run(),
            Command::Graph(args) => args.run(),
            Command::Build(args) => args.run(),
            Command::Maps(args) => args.run(),
            Command::Publish(args) => args.run(),
            Command::Search(args) => args.run(),
            Command::Add(args) => args.run(),
            Command::Fetch(args) => args.run(),
            Command::Update(args) => args.run(),
            Command::Vendor(args) => args.run(),
            Command::Fork(args) => args.run(),
            Command::Lineage(args) => args.run(),
            Command::Key(args) => args.run(),
            Command::Relay(args) => args.run(),
            Command::Aems(args) => args.run(),
            Command::Setup(args) => args.run(),
            Command::Completions(args) => args.run(),
            Command::Lsp(args) => args.run(),
            Command::Dap(args) => args.run(),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_and_argument_has_help() {
        let mut pending = vec![super::Command::command()];
        pending[0].clone().debug_assert();
        while let Some(command) = pending.pop() {
            assert!(command.get_about().is_some(), "{command}");
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{command}: {}", argument.get_id());
            }
            pending.extend(command.get_subcommands().cloned());
        }
    }
}
