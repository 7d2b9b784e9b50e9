//! What several commands are given, and how they read it.

use std::path::Path;

use anyhow::bail;
use runs_analysis::Package;
use runs_release::read_nevent;
use runs_runtime::Engine;
use runs_workspace::Workspace;

use crate::output;

const MOST_PACKAGES_SHOWN: usize = 8;

#[derive(clap::Args)]
pub(crate) struct EngineChoice {
    /// What runs the code. Both give the same results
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

/// As [`open`], for a command that runs code. A folder that has none is surely the wrong one.
pub(crate) fn open_code(path: &Path) -> anyhow::Result<(Workspace, Package)> {
    if path.to_str().is_some_and(|it| read_nevent(it).is_ok()) {
        bail!("that names a release, and not a folder; `runs fork` makes a copy of it to run");
    }
    let (workspace, package) = open(path)?;
    let is_bare = workspace.info(package).is_some_and(|info| info.manifest.is_none())
        && package.files(workspace.db()).is_empty()
        && workspace.loading_errors(package).is_empty();
    if is_bare {
        bail!("`{}` has no RUNS source of its own\n  {}", path.display(), way_on(&workspace));
    }
    Ok((workspace, package))
}

/// What to do from a folder that is not a package.
pub(crate) fn way_on(workspace: &Workspace) -> String {
    let below = workspace.packages().filter(|info| info.is_opened && info.manifest.is_some());
    let mut names = Vec::from_iter(below.map(|it| format!("`{}`", output::shown(&it.folder))));
    if names.is_empty() {
        return "`runs new NAME` makes a package".into();
    }
    names.sort();
    if names.len() > MOST_PACKAGES_SHOWN {
        let more = names.drain(MOST_PACKAGES_SHOWN..).count();
        names.push(format!("and {more} more"));
    }
    format!("name a package that is below it: {}", names.join(", "))
}
