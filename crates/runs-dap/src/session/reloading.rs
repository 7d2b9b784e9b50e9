//! Taking in each save, and each edit that is not saved yet.

use std::path::PathBuf;

use dap::events::{BreakpointEventBody, Event};
use dap::types::{BreakpointEventReason, OutputEventCategory};
use runs_debug::Diagnostic;
use runs_runtime::{Build, ChangeKind, Engine, Migration};
use runs_workspace::BuildError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Debuggee, Session};
use crate::game::Game;

/// The arguments of `runs/edit`.
#[derive(Deserialize)]
pub(super) struct Edit {
    path: PathBuf,
    text: Option<String>,
}

impl Session {
    pub(super) fn edit(&mut self, Edit { path, text }: Edit) -> Result<(), String> {
        let Debuggee { game, sources, .. } = self.debuggee.as_mut().ok_or("no game is running")?;
        let workspace = &mut sources.lock().workspace;
        if workspace.package_at(&path).is_none() {
            return Err(format!("`{}` is not part of the game", path.display()));
        }
        match &text {
            Some(text) => workspace.set_overlay(&path, text),
            None => workspace.close(&path),
        }
        if let Game::Played(played) = game {
            played.overlay(path, text);
        }
        Ok(())
    }

    /// A headless game is built again if anything differs. A player does that for itself.
    pub(super) fn read_sources(&mut self, has_changed: bool) {
        let Some(Debuggee { game, sources, entry }) = &mut self.debuggee else { return };
        let mut sources = sources.lock();
        let differs = sources.refresh() || has_changed;
        if let Game::Played(_) = game {
            return;
        }
        let failure = |error: &dyn ToString| BuildError {
            message: error.to_string(),
            diagnostics: Vec::new(),
        };
        let built = match sources.workspace.take_watch_error() {
            None if !differs => return,
            None => sources.build(entry.as_deref()),
            Some(error) => Err(failure(&error)),
        };
        let view = built.as_ref().ok().and_then(|built| sources.view(built));
        drop(sources);
        let build = |built| Build::with_view(built, view, Engine::Jit).map_err(|it| failure(&it));
        match built.and_then(build) {
            Ok(build) => game.send(|controller, target| {
                let migration = target.runner().reload(build);
                controller.reloaded(target, migration);
            }),
            Err(error) => self.reload_failed(&error),
        }
    }

    pub(super) fn reloaded(&mut self, game: &runs_ir::Game, migration: &Migration) {
        self.catch_up_with_player();
        self.debuggee.iter().for_each(|debuggee| debuggee.sources.lock().set_running_game(game));
        self.update_breakpoints();
        self.print_migration("reloading", migration);
        let mut body = json!({ "ok": true, "migration": migration.to_json() });
        let errors = self.print_unused_errors();
        if !errors.is_empty() {
            body["diagnostics"] = to_json(&errors);
        }
        self.tell_own("runs/reloaded", body);
    }

    pub(super) fn resumed(&mut self, migration: &Migration) {
        self.print_migration("going on from before a reload", migration);
        self.tell_own("runs/resumed", json!({ "migration": migration.to_json() }));
    }

    /// The game has been built, so any error is in code that it does not use.
    pub(super) fn print_unused_errors(&mut self) -> Vec<Diagnostic> {
        let Some(debuggee) = &self.debuggee else { return Vec::new() };
        let mut errors = debuggee.sources.lock().workspace.diagnostics();
        errors.retain(Diagnostic::is_error);
        if !errors.is_empty() {
            self.print_diagnostics(&errors);
            let note = "the game runs, but there are errors in code that it does not use";
            self.print(OutputEventCategory::Stderr, note);
        }
        errors
    }

    pub(super) fn reload_failed(&mut self, error: &BuildError) {
        self.catch_up_with_player();
        let message = self.report(error);
        if error.diagnostics.is_empty() {
            self.print(OutputEventCategory::Stderr, &message);
        }
        let diagnostics = to_json(&error.diagnostics);
        let body = json!({ "ok": false, "message": message, "diagnostics": diagnostics });
        self.tell_own("runs/reloaded", body);
    }

    pub(super) fn update_breakpoints(&mut self) {
        let Some(debuggee) = &self.debuggee else { return };
        if !self.no_debug {
            let changed = self.breakpoints.update(&mut self.client, &debuggee.sources.lock());
            for breakpoint in changed {
                self.tell(Event::Breakpoint(BreakpointEventBody {
                    reason: BreakpointEventReason::Changed,
                    breakpoint,
                }));
            }
        }
        self.arm();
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
    }

    fn catch_up_with_player(&mut self) {
        if let Some(Debuggee { game: Game::Played(_), sources, .. }) = &self.debuggee {
            sources.lock().refresh();
        }
    }
}

fn to_json(diagnostics: &[Diagnostic]) -> Value {
    diagnostics.iter().map(|it| it.to_json("".as_ref())).collect()
}
