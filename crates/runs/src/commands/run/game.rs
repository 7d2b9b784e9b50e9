//! The game of `runs run`, shared with the signal handler so that its files are finished however
//! the run ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{process, thread};

use runs_runtime::Runner;
use runs_workspace::stack_bytes;

use crate::game_files::GameFiles;
use crate::output::{self, Status};
use crate::signals;

/// The run holds the runner only for a tick at a time, and never while it waits for input. So a
/// signal can take it between two ticks.
pub(super) struct SharedGame {
    runner: Mutex<Runner>,
    files: GameFiles,
    /// How finishing the files went.
    finished: OnceLock<Status>,
    is_signalled: AtomicBool,
}

impl SharedGame {
    /// Starts any recording. `is_endless` says that a signal is a usual way for this run to end.
    pub(super) fn start(
        mut runner: Runner,
        files: GameFiles,
        is_endless: bool,
    ) -> anyhow::Result<Arc<SharedGame>> {
        if let Some(path) = &files.record {
            runner.record(path)?;
        }
        let writes = files.save.is_some() || files.record.is_some();
        let (runner, finished) = (Mutex::new(runner), OnceLock::new());
        let game =
            Arc::new(SharedGame { runner, files, finished, is_signalled: AtomicBool::new(false) });
        if writes {
            let game = game.clone();
            signals::on_termination(move |status| game.on_signal(status, is_endless))?;
        }
        Ok(game)
    }

    pub(super) fn is_signalled(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed)
    }

    /// After a signal this never returns, since the process is about to exit.
    pub(super) fn lock(&self) -> MutexGuard<'_, Runner> {
        while self.is_signalled() {
            thread::park();
        }
        self.runner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the save and ends the recording, and reports any failure.
    pub(super) fn finish(&self) -> Status {
        self.finish_files(&self.files, &mut self.lock())
    }

    /// Ends the recording, and leaves any save as it was.
    pub(super) fn abandon(&self) {
        self.files.warn_of_no_save();
        self.finish_files(&GameFiles { save: None, ..self.files.clone() }, &mut self.lock());
    }

    fn finish_files(&self, files: &GameFiles, runner: &mut Runner) -> Status {
        *self.finished.get_or_init(|| match files.finish(runner) {
            Ok(()) => Status::Success,
            Err(error) => output::report_failure(&error),
        })
    }

    fn on_signal(self: &Arc<SharedGame>, status: u8, is_endless: bool) {
        if self.is_signalled.swap(true, Ordering::Relaxed) {
            output::error(signals::NOTHING_SAVED);
            process::exit(status.into());
        }
        let game = self.clone();
        let end = move || {
            // If only the printing is left, that may be holding the runner.
            let finished = game.finished.get().copied().unwrap_or_else(|| {
                let mut runner = game.runner.lock().unwrap_or_else(PoisonError::into_inner);
                if !is_endless {
                    output::print_status(format!("Stopped after tick {}", runner.ticks()));
                }
                game.finish_files(&game.files, &mut runner)
            });
            process::exit(match finished {
                Status::Success if !is_endless => status.into(),
                _ => finished as i32,
            })
        };
        thread::Builder::new()
            .stack_size(stack_bytes())
            .spawn(end)
            .expect("a thread can be started");
    }
}
