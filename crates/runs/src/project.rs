//! Opens the `PATH` argument that most commands take, and defines the `--engine` option.

use std::path::Path;

use anyhow::bail;
use runs_analysis::Package;
use runs_release::read_nevent;
use runs_runtime::Engine;
use runs_workspace::{BuildError, PackageInfo, Snapshot, Workspace, unsupported_notation};

use crate::output;

const MAX_PACKAGES_SHOWN: usize = 8;
const MAX_IGNORED_SHOWN: usize = 8;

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

/// Opens a `PATH` argument, and returns its package.
pub(crate) fn open(path: &Path) -> anyhow::Result<(Workspace, Package)> {
    let (workspace, package) = open_any(path)?;
    let mut diagnostics = workspace.loading_errors(package);
    diagnostics.retain(|it| unsupported_notation(&it.location.file.path).is_some());
    let has_manifest = workspace.info(package).is_some_and(|info| info.manifest.is_some());
    if !diagnostics.is_empty() && !has_manifest {
        let message = format!("`{}` has nothing that this toolchain reads", path.display());
        return Err(BuildError { message, diagnostics }.into());
    }
    Ok((workspace, package))
}

/// As [`open`], even if all that is there is in a notation that is not supported.
pub(crate) fn open_any(path: &Path) -> anyhow::Result<(Workspace, Package)> {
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
        let (ignored, help) = (ignored_sources(&workspace, package), no_package_help(&workspace));
        bail!("`{}` has no RUNS source of its own{ignored}\n  {help}", path.display());
    }
    Ok((workspace, package))
}

/// Why each of a package's ignored sources and Scores is, on lines to follow a message. It is empty
/// if there are none.
pub(crate) fn ignored_sources(snapshot: &Snapshot, package: Package) -> String {
    let ignored = snapshot.info(package).into_iter().flat_map(PackageInfo::ignored_sources);
    let mut lines = Vec::from_iter(ignored.map(|it| format!("\n  {it}")));
    if lines.len() > MAX_IGNORED_SHOWN {
        lines.truncate(MAX_IGNORED_SHOWN);
        lines.push("\n  and more".into());
    }
    lines.concat()
}

/// Warns of each opened package that has nothing to read because all of it is ignored.
pub(crate) fn warn_if_all_is_ignored(snapshot: &Snapshot) {
    for PackageInfo { package, folder, .. } in snapshot.packages().filter(|info| info.is_opened) {
        if package.files(snapshot.db()).is_empty()
            && snapshot.scores_of(*package).next().is_none()
            && let ignored = ignored_sources(snapshot, *package)
            && !ignored.is_empty()
        {
            output::warn(format!("every source in `{}` is left out{ignored}", folder.display()));
        }
    }
}

/// The help for a folder that is not a package.
pub(crate) fn no_package_help(workspace: &Workspace) -> String {
    let below = workspace.packages().filter(|info| info.is_opened && info.manifest.is_some());
    let mut names =
        Vec::from_iter(below.map(|it| format!("`{}`", output::display_path(&it.folder))));
    if names.is_empty() {
        return "`runs new NAME` makes a package".into();
    }
    names.sort();
    if names.len() > MAX_PACKAGES_SHOWN {
        let more = names.drain(MAX_PACKAGES_SHOWN..).count();
        names.push(format!("and {more} more"));
    }
    format!("name a package that is below it: {}", names.join(", "))
}
