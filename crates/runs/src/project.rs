//! The arguments that several commands share.

use std::path::Path;

use runs_analysis::Package;
use runs_runtime::Engine;
use runs_workspace::Workspace;

#[derive(clap::Args)]
pub(crate) struct EngineChoice {
    /// What runs the code. Both give the same results.
    #[arg(long, value_enum, default_value = "jit")]
    engine: EngineName,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    /// Native code
    Jit,
    /// The reference interpreter
    Interp,
}

impl EngineChoice {
    pub(crate) fn get(&self) -> Engine {
        match self.engine {
            EngineName::Jit => Engine::Jit,
            EngineName::Interp => Engine::Interpreter,
        }
    }
}

/// Opens a `PATH` argument, and gives the package that it means.
pub(crate) fn open(path: &Path) -> anyhow::Result<(Workspace, Package)> {
    let mut workspace = Workspace::new(&runs_workspace::home());
    let package = workspace.open(path)?;
    Ok((workspace, package))
}
