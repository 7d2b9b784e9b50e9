//! `runs run --watch`: building the game again after each save, on a thread of its own.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;

use runs_analysis::{Code, Diagnostic, Location};
use runs_ir::SourceFile;
use runs_runtime::{Build, Engine};
use runs_workspace::{BuildError, STACK_BYTES, Workspace};

use crate::output;

pub(super) struct Reloader {
    pub workspace: Workspace,
    pub path: PathBuf,
    pub entry: Option<String>,
    pub engine: Engine,
}

pub(super) struct Rebuilt {
    pub build: Build,
    /// Those in code that the game does not reach, which do not stop it.
    pub errors: Vec<Diagnostic>,
}

impl Reloader {
    /// Once this returns, no save is missed. One that changes nothing is not reported.
    pub(super) fn start(
        mut self,
        mut deliver: impl FnMut(Result<Rebuilt, BuildError>) + Send + 'static,
    ) -> anyhow::Result<()> {
        let (changed, changes) = mpsc::sync_channel(1);
        self.workspace.watch(move || _ = changed.try_send(()))?;
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            for () in changes {
                let differs = self.workspace.catch_up();
                if let Some(error) = self.workspace.take_watch_error() {
                    output::error(error);
                }
                if differs {
                    deliver(self.build());
                }
            }
        })?;
        Ok(())
    }

    /// An error always has a diagnostic, since those are all that a host is shown.
    fn build(&self) -> Result<Rebuilt, BuildError> {
        let package = self.workspace.package_of_root(&self.path);
        let package =
            package.ok_or_else(|| self.error(Code::UnreadableFile, "the game is gone"))?;
        let game = self.workspace.game(package, self.entry.as_deref()).map_err(|error| {
            if error.diagnostics.is_empty() { self.error(Code::UnknownName, error) } else { error }
        })?;
        let build = Build::new(game, self.engine)
            .map_err(|error| self.error(Code::LimitExceeded, error))?;
        let errors =
            self.workspace.diagnostics().into_iter().filter(Diagnostic::is_error).collect();
        Ok(Rebuilt { build, errors })
    }

    /// An error of the game as a whole.
    fn error(&self, code: Code, message: impl ToString) -> BuildError {
        let file = Arc::new(SourceFile { path: self.path.clone(), text: "".into() });
        let diagnostic = Diagnostic::new(code, Location { file, range: 0..0 }, message.to_string());
        BuildError { message: message.to_string(), diagnostics: vec![diagnostic] }
    }
}
