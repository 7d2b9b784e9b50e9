//! Taking in each save, and each edit that is not saved yet.

use std::path::PathBuf;

use dap::events::{BreakpointEventBody, Event};
use dap::types::{BreakpointEventReason, OutputEventCategory};
use runs_runtime::{Build, Engine, Migration};
use runs_workspace::BuildError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Debuggee, Session};
use crate::game::Game;
use crate::wire::event;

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
        drop(sources);
        match built
            .and_then(|built| Build::new(built, Engine::Jit).map_err(|error| failure(&error)))
        {
            Ok(build) => game.send(|pilot, venue| {
                let migration = venue.runner().reload(build);
                pilot.reloaded(venue, migration);
            }),
            Err(error) => self.reload_failed(&error),
        }
    }

    pub(super) fn reloaded(&mut self, game: &runs_ir::Game, migration: &Migration) {
        self.catch_up_with_player();
        self.debuggee.iter().for_each(|debuggee| debuggee.sources.lock().adopt(game));
        self.update_breakpoints();
        for change in migration.losses() {
            let warning =
                format!("reloading lost a value at `{}` ({})", change.path, change.detail);
            self.print(OutputEventCategory::Console, warning);
        }
        self.outbox
            .push(event("runs/reloaded", json!({ "ok": true, "migration": migration.to_json() })));
        self.invalidate("stacks");
    }

    pub(super) fn reload_failed(&mut self, error: &BuildError) {
        self.catch_up_with_player();
        let message = self.report(error);
        if error.diagnostics.is_empty() {
            self.print(OutputEventCategory::Stderr, &message);
        }
        let diagnostics: Value =
            error.diagnostics.iter().map(|it| it.to_json("".as_ref())).collect();
        let body = json!({ "ok": false, "message": message, "diagnostics": diagnostics });
        self.outbox.push(event("runs/reloaded", body));
        self.invalidate("stacks");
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

    fn catch_up_with_player(&mut self) {
        if let Some(Debuggee { game: Game::Played(_), sources, .. }) = &self.debuggee {
            sources.lock().refresh();
        }
    }
}
