//! Compiling the game, at the start and after each save, on a thread of its own.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use runs_analysis::Diagnostic;
use runs_runtime::{Build, Engine};
use runs_workspace::{BuildError, InputBinding, STACK_BYTES, Workspace};

use crate::LaunchError;

/// All that a save can change.
pub(crate) struct Version {
    pub build: Build,
    pub bindings: Vec<InputBinding>,
    pub title: String,
    pub build_time: Duration,
    /// Those that did not stop the build, since they are in code that the game does not use.
    pub errors: Vec<Diagnostic>,
}

pub(crate) enum Change {
    Saved,
    Overlay(PathBuf, Option<String>),
}

pub(crate) struct Builder {
    pub workspace: Workspace,
    pub path: PathBuf,
}

impl Builder {
    pub(crate) fn build(&self) -> Result<Version, BuildError> {
        let Builder { workspace, path } = self;
        let started = Instant::now();
        let package = workspace.package_of_root(path).ok_or_else(|| failure("the game is gone"))?;
        let game = workspace.game(package, None)?;
        let (view, bindings) = (workspace.view(package, &game)?, workspace.input(package, &game)?);
        let manifest = workspace.info(package).and_then(|info| info.manifest.as_ref());
        let title = match manifest.and_then(|manifest| manifest.prefix.as_ref()) {
            Some(prefix) => prefix.to_string(),
            None => game.tick.program[game.tick.program.root()].code.name.to_string(),
        };
        let build = Build::with_view(game, view, Engine::Jit).map_err(failure)?;
        let errors = workspace.diagnostics().into_iter().filter(Diagnostic::is_error).collect();
        Ok(Version { build, bindings, title, build_time: started.elapsed(), errors })
    }

    /// Builds after each save that changes something, until `deliver` gives `false`. Once this
    /// returns, no save is missed.
    pub(crate) fn watch(
        mut self,
        (saved, changes): (mpsc::Sender<Change>, mpsc::Receiver<Change>),
        deliver: impl Fn(Result<Version, BuildError>) -> bool + Send + 'static,
    ) -> Result<(), LaunchError> {
        self.workspace.watch(move || _ = saved.send(Change::Saved))?;
        let rebuild = move || {
            changes.iter().all(|first| {
                let waiting = [first].into_iter().chain(changes.try_iter());
                let differs = waiting.fold(false, |differs, change| self.take_in(change) | differs);
                match self.workspace.take_watch_error() {
                    Some(error) => deliver(Err(failure(error))),
                    None => !differs || deliver(self.build()),
                }
            })
        };
        thread::Builder::new().name("builder".into()).stack_size(STACK_BYTES).spawn(rebuild)?;
        Ok(())
    }

    /// Says whether the game must be built again.
    fn take_in(&mut self, change: Change) -> bool {
        match change {
            Change::Saved => return self.workspace.catch_up(),
            Change::Overlay(path, Some(text)) => self.workspace.set_overlay(&path, &text),
            Change::Overlay(path, None) => self.workspace.close(&path),
        }
        true
    }
}

/// An error that has no place in the source.
pub(crate) fn failure(reason: impl ToString) -> BuildError {
    BuildError { message: reason.to_string(), diagnostics: Vec::new() }
}
