//! Builds a version of the game from a workspace, and tracks whether the source has changed since.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use runs_analysis::{Code, Diagnostic, Location, Package};
use runs_ir::{Frame, Game};
use runs_runtime::{Build, Engine, FaultReport, LoadError};
use runs_workspace::{Assets, BuildError, InputBinding, OpenError, WatchError, Workspace};
use tracing::{debug, info};

pub struct Builder {
    workspace: Workspace,
    /// The path that was opened. A change of manifest can make it mean another package.
    root: PathBuf,
    /// The last package that `root` meant.
    package: Package,
    options: BuildOptions,
    /// The title of the test that is built in place of the package's game.
    test: Option<String>,
    /// Whether the source has changed since the last rebuild.
    is_dirty: bool,
}

#[derive(Debug, Clone)]
pub struct BuildOptions {
    /// The Network or Processor to run as the tick, in place of the manifest's.
    pub entry: Option<String>,
    pub engine: Engine,
    pub presentation: Presentation,
}

/// What is built besides the tick, `init` and `game.reload`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presentation {
    None,
    /// The view, unless it has errors.
    OptionalView,
    /// The view and the manifest's `[input]`. An error in either fails the build.
    ViewAndControls,
}

/// Everything that a save can change.
pub struct Version {
    pub build: Build,
    /// What its handles of images and samples stand for. They may be all that has changed.
    pub assets: Assets,
    /// Empty, except with [`Presentation::ViewAndControls`].
    pub bindings: Vec<InputBinding>,
    /// The package's prefix, or else the name of its tick.
    pub title: String,
    pub build_time: Duration,
    /// The errors that did not fail the build, since they are in code that the game does not use.
    pub errors: Vec<Diagnostic>,
}

/// Why a change did not give a new version. The old code keeps running.
#[derive(Debug, thiserror::Error)]
pub enum RebuildError {
    #[error("the game is gone")]
    Gone,
    #[error(transparent)]
    Source(#[from] BuildError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("`game.reload` faulted: {0}")]
    Fault(#[from] FaultReport),
    /// A folder that has joined the game cannot be watched, so saves in it may be missed.
    #[error(transparent)]
    Watch(#[from] WatchError),
}

impl Builder {
    /// Opens a package's folder, any folder, or one file.
    pub fn open(home: &Path, root: &Path, options: BuildOptions) -> Result<Builder, OpenError> {
        let mut workspace = Workspace::new(home);
        let package = workspace.open(root)?;
        Ok(Builder::new(workspace, root, package, options))
    }

    /// `package` is what the workspace returned when it opened `root`.
    pub fn new(
        workspace: Workspace,
        root: &Path,
        package: Package,
        options: BuildOptions,
    ) -> Builder {
        Builder { workspace, root: root.into(), package, options, test: None, is_dirty: false }
    }

    /// From now on, the game is the one that runs this `test`.
    pub fn choose_test(&mut self, title: String) {
        (self.test, self.options.presentation) = (Some(title), Presentation::None);
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn package(&self) -> Package {
        self.package
    }

    /// Analyzes the game and lowers it to IR, but makes no native code.
    pub fn game(&self) -> Result<Game, RebuildError> {
        self.workspace.package_of_root(&self.root).ok_or(RebuildError::Gone)?;
        Ok(match &self.test {
            Some(title) => self.workspace.test(self.package, title)?.as_game(),
            None => self.workspace.game(self.package, self.options.entry.as_deref())?,
        })
    }

    pub fn build(&self) -> Result<Version, RebuildError> {
        let started = Instant::now();
        let outcome = self.build_version(started);
        match &outcome {
            Ok(version) => {
                info!(time = ?version.build_time, unused_errors = version.errors.len(), "built");
            }
            Err(error) => info!(time = ?started.elapsed(), %error, "build failed"),
        }
        outcome
    }

    /// The errors of the whole workspace, also in code that the game does not use.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.workspace.errors_beside_game()
    }

    /// Has an editor's unsaved text stand in for a file. `None` goes back to what is on disk.
    pub fn set_overlay(&mut self, path: &Path, text: Option<&str>) {
        debug!(path = %path.display(), is_unsaved = text.is_some(), "overlay changed");
        match text {
            Some(text) => self.workspace.set_overlay(path, text),
            None => self.workspace.close(path),
        }
        self.record_change(true);
    }

    /// Reads every file again, without waiting for the watcher.
    pub fn refresh(&mut self) {
        let differs = self.workspace.refresh();
        self.record_change(differs);
    }

    /// Reads the files that the watcher has reported.
    pub(crate) fn read_changed_files(&mut self) {
        let differs = self.workspace.catch_up();
        debug!(differs, "the watcher saw a change");
        self.record_change(differs);
    }

    pub(crate) fn watch(
        &mut self,
        on_change: impl FnMut() + Send + 'static,
    ) -> Result<(), WatchError> {
        self.workspace.watch(on_change)
    }

    pub(crate) fn take_watch_error(&mut self) -> Option<WatchError> {
        self.workspace.take_watch_error()
    }

    /// `None` if the source has not changed since the last call.
    pub(crate) fn build_if_dirty(&mut self) -> Option<Result<Version, RebuildError>> {
        std::mem::take(&mut self.is_dirty).then(|| {
            info!(root = %self.root.display(), "the source changed");
            self.build()
        })
    }

    fn record_change(&mut self, differs: bool) {
        self.is_dirty |= differs;
        self.package = self.workspace.package_of_root(&self.root).unwrap_or(self.package);
    }

    fn build_version(&self, started: Instant) -> Result<Version, RebuildError> {
        let (workspace, package, game) = (&self.workspace, self.package, self.game()?);
        let (view, bindings) = match self.options.presentation {
            Presentation::None => (None, Vec::new()),
            Presentation::OptionalView => {
                (workspace.view(package, &game).ok().flatten(), Vec::new())
            }
            Presentation::ViewAndControls => {
                (workspace.view(package, &game)?, workspace.input(package, &game)?)
            }
        };
        let manifest = workspace.info(package).and_then(|info| info.manifest.as_ref());
        let title = match manifest.and_then(|manifest| manifest.prefix.as_ref()) {
            Some(prefix) => prefix.to_string(),
            None => game.tick.program[game.tick.program.root()].code.name.to_string(),
        };
        let assets = workspace.assets(package)?;
        let build = Build::with_view(game, view, self.options.engine)?;
        let errors = self.errors();
        Ok(Version { build, assets, bindings, title, build_time: started.elapsed(), errors })
    }
}

impl AsMut<Builder> for Builder {
    fn as_mut(&mut self) -> &mut Builder {
        self
    }
}

impl Default for BuildOptions {
    fn default() -> BuildOptions {
        BuildOptions { entry: None, engine: Engine::Jit, presentation: Presentation::None }
    }
}

/// Only an error in the source and a fault have diagnostics.
impl From<RebuildError> for BuildError {
    fn from(error: RebuildError) -> BuildError {
        match error {
            RebuildError::Source(error) => error,
            RebuildError::Fault(report) => BuildError {
                message: "the old code goes on".into(),
                diagnostics: Vec::from_iter(fault_diagnostic(&report)),
            },
            other => BuildError { message: other.to_string(), diagnostics: Vec::new() },
        }
    }
}

/// A fault of `game.reload`, in the form in which every host shows why a save did not come in.
fn fault_diagnostic(report: &FaultReport) -> Option<Diagnostic> {
    let locate = |frame: &Frame| {
        let source = &report.program[frame.function].source;
        Location { file: source.file.clone(), range: source.range(frame.site) }
    };
    let (innermost, callers) = report.fault.frames.split_last()?;
    // The outermost frame only wires the Processor to the state.
    let callers = callers.iter().skip(1).map(|frame| (locate(frame), "called from here".into()));
    let message = format!("`game.reload` faulted: {report}");
    Some(Diagnostic {
        label: report.fault.kind.code().into(),
        related: callers.collect(),
        ..Diagnostic::new(Code::ReloadFault, locate(innermost), message)
    })
}
