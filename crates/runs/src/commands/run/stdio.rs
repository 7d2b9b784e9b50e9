//! `runs run --stdio`: another program, the client, sends inputs and reads the state.
//!
//! One thread reads lines and the live session compiles on another. Both queue jobs for the thread
//! that ticks, so neither a silent client nor a slow build holds up the other.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, thread};

use anyhow::Context;
use runs_analysis::{Code, Diagnostic, Location};
use runs_live::{Builder, Host, LiveSession, RebuildError, Version};
use runs_runtime::{InputLine, InputLines};
use runs_text::SourceFile;
use runs_workspace::BuildError;
use serde_json::{Value as Json, json};

use super::SharedGame;
use super::stdout::InterruptibleStdout;
use crate::output::{self, Status};

/// How far reading may get ahead of the game.
const QUEUE_LENGTH: usize = 8;

struct StdioHost {
    game: Arc<SharedGame>,
    /// For what is printed while the runner is held.
    stdout: InterruptibleStdout,
    /// The path that errors of the game as a whole are reported at.
    root: PathBuf,
    /// The session's own queue has no bound, so the lines wait here.
    lines: mpsc::Receiver<io::Result<InputLine>>,
    /// The first error, which ends the run.
    outcome: anyhow::Result<()>,
}

/// With a builder, each saved edit is swapped in.
pub(super) fn serve(
    game: Arc<SharedGame>,
    root: &Path,
    builder: Option<Builder>,
    ready: &Json,
) -> anyhow::Result<Status> {
    let mut session = LiveSession::new();
    if let Some(builder) = builder {
        session.watch(builder)?;
    }
    let (handle, (sender, lines)) = (session.handle(), mpsc::sync_channel(QUEUE_LENGTH));
    thread::spawn(move || {
        for line in InputLines::new(io::stdin().lock()) {
            if sender.send(line).is_err() {
                return;
            }
            handle.send(StdioHost::answer_next_line);
        }
        handle.stop();
    });
    output::print_json(ready)?;
    let stdout = InterruptibleStdout::new(game.clone());
    let mut host = StdioHost { game, stdout, root: root.into(), lines, outcome: Ok(()) };
    while host.outcome.is_ok() && session.run_jobs(&mut host, Duration::MAX) {}
    host.outcome.map(|()| Status::Success)
}

impl StdioHost {
    fn answer_next_line(&mut self) {
        self.unless_failed(|host| {
            host.answer(&host.lines.recv()?.context("cannot read standard input")?)
        });
    }

    fn answer(&self, line: &InputLine) -> anyhow::Result<()> {
        let mut runner = self.game.lock();
        let extras = runner.answer(line);
        // What the client has been told is in the recording, even if this process is killed next.
        runner.flush_recording()?;
        Ok(runner.print(&self.stdout, output::current_dir(), &extras)?)
    }

    fn unless_failed(&mut self, work: impl FnOnce(&StdioHost) -> anyhow::Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = work(self);
        }
    }

    /// A client is shown only diagnostics, so an error that has none is given one.
    fn print_failure(&self, error: RebuildError) -> anyhow::Result<()> {
        let of_whole_game = |code| {
            let file = Arc::new(SourceFile { path: self.root.clone(), text: "".into() });
            vec![Diagnostic::new(code, Location { file, range: 0..0 }, error.to_string())]
        };
        let mut line = json!({ "event": "reload_failed" });
        let diagnostics = match &error {
            RebuildError::Source(error) if !error.diagnostics.is_empty() => {
                error.diagnostics.clone()
            }
            RebuildError::Source(_) => of_whole_game(Code::UnknownName),
            RebuildError::Gone => of_whole_game(Code::UnreadableFile),
            RebuildError::Load(_) => of_whole_game(Code::LimitExceeded),
            RebuildError::Fault(report) => {
                line["fault"] = report.to_json(output::current_dir());
                BuildError::from(error).diagnostics
            }
            RebuildError::Watch(error) => {
                output::error(error);
                return Ok(());
            }
        };
        line["diagnostics"] = to_json(&diagnostics);
        Ok(output::print_json(&line)?)
    }
}

impl Host for StdioHost {
    fn on_rebuild(&mut self, outcome: Result<Version, RebuildError>) {
        self.unless_failed(|host| match outcome.and_then(|version| reload(&host.game, version)) {
            Ok(line) => {
                host.game.lock().flush_recording()?;
                Ok(output::print_json(&line)?)
            }
            Err(error) => host.print_failure(error),
        });
    }
}

/// Returns the line for the client.
fn reload(game: &SharedGame, Version { build, errors, .. }: Version) -> Result<Json, RebuildError> {
    let migration = runs_live::swap(&mut game.lock(), build)?;
    let mut line = json!({ "event": "reloaded", "migration": migration.to_json() });
    if migration.is_init_stale {
        line["init_changed"] = true.into();
    }
    if !errors.is_empty() {
        line["diagnostics"] = to_json(&errors);
    }
    Ok(line)
}

fn to_json(diagnostics: &[Diagnostic]) -> Json {
    diagnostics.iter().map(|diagnostic| diagnostic.to_json(output::current_dir())).collect()
}
