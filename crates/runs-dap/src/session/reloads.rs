//! Passes unsaved text to the live session, and reports each reload's outcome to the client.

use std::path::PathBuf;

use dap::events::{BreakpointEventBody, Event};
use dap::types::{BreakpointEventReason, OutputEventCategory};
use runs_debug::Diagnostic;
use runs_runtime::{ChangeKind, Migration};
use runs_workspace::BuildError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Debuggee, Session};
use crate::game_thread::GameThread;

/// The arguments of `runs/edit`.
#[derive(Deserialize)]
pub(super) struct Edit {
    path: PathBuf,
    text: Option<String>,
}

impl Session {
    pub(super) fn edit(&mut self, Edit { path, text }: Edit) -> Result<(), String> {
        let Debuggee { game, sources } = self.debuggee.as_mut().ok_or("no game is running")?;
        let builder = &mut sources.lock().builder;
        if builder.workspace().package_at(&path).is_none() {
            return Err(format!("`{}` is not part of the game", path.display()));
        }
        builder.set_overlay(&path, text.as_deref());
        if let GameThread::Hosted(hosted) = game {
            hosted.set_overlay(path, text);
        }
        Ok(())
    }

    /// Reads the sources without waiting for the watcher. A headless game is rebuilt at once, so
    /// that the next request sees the new code. Any other host does that for itself.
    pub(super) fn refresh_sources(&self) {
        let Some(Debuggee { game, sources }) = &self.debuggee else { return };
        let builder = &mut sources.lock().builder;
        builder.refresh();
        if let GameThread::Headless(headless) = game {
            headless.rebuild_if_changed(builder);
        }
    }

    pub(super) fn reloaded(&mut self, game: &runs_ir::Game, migration: &Migration) {
        self.catch_up_with_host();
        self.debuggee.iter().for_each(|debuggee| debuggee.sources.lock().set_running_game(game));
        self.update_breakpoints();
        self.print_migration("reloading", migration);
        let mut body = json!({ "ok": true, "migration": migration.to_json() });
        if migration.is_init_stale {
            body["init_changed"] = true.into();
        }
        let errors = self.print_unused_errors();
        if !errors.is_empty() {
            body["diagnostics"] = to_json(&errors);
        }
        self.send_custom_event("runs/reloaded", body);
    }

    pub(super) fn resumed(&mut self, migration: &Migration) {
        self.print_migration("going on from before a reload", migration);
        self.send_custom_event("runs/resumed", json!({ "migration": migration.to_json() }));
    }

    /// The game has been built, so any error is in code that it does not use.
    pub(super) fn print_unused_errors(&mut self) -> Vec<Diagnostic> {
        let Some(debuggee) = &self.debuggee else { return Vec::new() };
        let errors = debuggee.sources.lock().builder.errors();
        if !errors.is_empty() {
            self.print_diagnostics(&errors);
            let what = if self.test.is_some() { "test" } else { "game" };
            let note =
                format!("the {what} runs, but there are errors in code that it does not use");
            self.print(OutputEventCategory::Stderr, note);
        }
        errors
    }

    pub(super) fn reload_failed(&mut self, error: &BuildError) {
        self.catch_up_with_host();
        let message = self.report(error);
        if error.diagnostics.is_empty() {
            self.print(OutputEventCategory::Stderr, &message);
        }
        let diagnostics = to_json(&error.diagnostics);
        let body = json!({ "ok": false, "message": message, "diagnostics": diagnostics });
        self.send_custom_event("runs/reloaded", body);
    }

    pub(super) fn update_breakpoints(&mut self) {
        let Some(debuggee) = &self.debuggee else { return };
        if !self.no_debug {
            let changed = self.breakpoints.update(&mut self.client, &debuggee.sources.lock());
            for breakpoint in changed {
                self.send_event(Event::Breakpoint(BreakpointEventBody {
                    reason: BreakpointEventReason::Changed,
                    breakpoint,
                }));
            }
        }
        self.sync_breakpoints();
    }

    fn print_migration(&mut self, cause: &str, migration: &Migration) {
        for change in migration.state.iter().chain(&migration.inputs) {
            let outcome = match change.kind {
                _ if change.lost => "lost",
                ChangeKind::Restored => "restored",
                _ => continue,
            };
            let (path, kind, detail) = (&change.path, change.kind.name(), &change.detail);
            let line = format!("{cause} {outcome} a value at `{path}` ({kind}: {detail})");
            self.print(OutputEventCategory::Console, line);
        }
        for note in migration.notes() {
            self.print(OutputEventCategory::Console, note);
        }
    }

    /// Another host builds from a workspace of its own, so ours may be behind.
    fn catch_up_with_host(&self) {
        if let Some(Debuggee { game: GameThread::Hosted(_), .. }) = &self.debuggee {
            self.refresh_sources();
        }
    }
}

fn to_json(diagnostics: &[Diagnostic]) -> Value {
    diagnostics.iter().map(|it| it.to_json("".as_ref())).collect()
}
