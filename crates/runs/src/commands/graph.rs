//! `runs graph`: prints a Network as SVG, DOT or Mermaid.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use runs_graph::{Graph, TooLarge};

use crate::output::{self, Status};
use crate::project;

/// Draw a Network, and print the picture
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A package, a folder or a file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The Network or Processor to draw, in place of the manifest's tick
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// What kind of picture
    #[arg(long, value_enum, default_value = "svg")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    /// A finished picture
    Svg,
    /// For Graphviz
    Dot,
    /// A flowchart, for Markdown
    Mermaid,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let (workspace, package) = project::open_code(&self.path)?;
        let game = workspace.game(package, self.entry.as_deref())?;
        let graph = Graph::new(&game.tick.program, &game.produced);
        let text = self.format.draw(graph).map_err(|error| {
            anyhow!("{error}: use `--format dot`, or draw a part of it with `--entry`")
        })?;
        io::stdout().write_all(text.as_bytes())?;
        Ok(Status::Success)
    }
}

impl Format {
    pub(super) fn draw(self, graph: Graph) -> Result<String, TooLarge> {
        let graph = graph.relative_to(output::current_dir());
        match self {
            Format::Svg => graph.to_svg(),
            Format::Dot => Ok(graph.to_dot()),
            Format::Mermaid => Ok(graph.to_mermaid()),
        }
    }
}
