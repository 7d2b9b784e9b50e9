//! Swapping in new code, and taking the new defaults that it brings.

use std::borrow::Cow;
use std::sync::Arc;

use runs_value::{Name, Region, json};

use super::Runner;
use crate::engine::CodeVersion;
use crate::files::Message;
use crate::history::Event;
use crate::path::Edit;
use crate::reload::is_init_stale;
use crate::snapshot::{Snapshot, Timestamp};
use crate::{Build, ChangeKind, FaultReport, MarkKind, Migration};

impl Runner {
    /// Swaps in new code at the end of history. State and held inputs move to it by name, and then
    /// its `game.reload` runs, but not its `init`. A current snapshot that is in the past stays as
    /// it is until the game resumes.
    ///
    /// If `game.reload` faults, nothing changes, and the old code goes on.
    pub fn reload(&mut self, build: Build) -> Result<Migration, FaultReport> {
        let past = self
            .is_in_past()
            .then(|| (self.simulation.current.at, self.simulation.current.try_clone()));
        self.seek_to(self.history.end());
        let outcome = self.reload_at_end(build.release_reserve());
        if let Some((timestamp, copy)) = past {
            // The cap may just have evicted that point in history.
            let timestamp = timestamp.max(self.history.start());
            if let Ok(copy) = copy {
                self.simulation.current = copy;
            }
            self.seek_to(timestamp);
        }
        outcome
    }

    /// The state entries whose own default or source a reload in history has changed, and which
    /// have not been given a new value since, by `game.reload` or by an edit of the whole entry.
    pub fn untaken_defaults(&self) -> Vec<Name> {
        let mut paths = Vec::new();
        for mark in self.marks() {
            match &mark.kind {
                MarkKind::Reload(migration) => {
                    for change in &migration.state {
                        match change.kind {
                            ChangeKind::DefaultChanged => paths.push(&change.path),
                            ChangeKind::Updated => paths.retain(|path| **path != change.path),
                            _ => {}
                        }
                    }
                }
                MarkKind::Edit(edited) => paths.retain(|path| *path != edited),
                MarkKind::Fault(_) => {}
            }
        }
        let entries = self.newest_game().tick.state.as_record().expect("a region is a record");
        let untaken = entries.fields().iter().filter(|field| {
            paths.iter().any(|path| **path == *field.name)
                && self.memory().field(Region::State, &field.name) != Some(field.default_value())
        });
        untaken.map(|field| field.name.clone()).collect()
    }

    /// Sets a state entry to its default in the newest code, as [`Runner::edit`] would.
    pub fn take_default(&mut self, name: &str) -> Result<Option<Migration>, json::Error> {
        let edit = Edit::to_default(&self.newest_game().tick.state, name)?;
        Ok(self.apply_edit(edit))
    }

    /// The snapshot that play would go on from. One in the past may have other types.
    pub(super) fn playable(&self) -> Cow<'_, Snapshot> {
        let mut playable = Cow::Borrowed(&self.simulation.current);
        for code in self.history.versions_after(self.simulation.current.at) {
            playable.to_mut().reload(&code, self.seed());
        }
        playable
    }

    /// Takes the last snapshot through each version, as one reload.
    pub(super) fn reload_through(&mut self, versions: &[Arc<CodeVersion>]) -> Migration {
        let (before, seed) = (self.simulation.current.at, self.seed());
        let mut migration = Migration::default();
        for code in versions {
            let event = Event::reload(&self.simulation.current.code, code, seed);
            migration.extend(self.simulation.current.reload(code, seed));
            self.history.push_event(event, &mut self.simulation.current);
        }
        self.finish_reload(before, migration)
    }

    fn reload_at_end(&mut self, mut build: Build) -> Result<Migration, FaultReport> {
        // The defaults that a faulted `init` has left must not keep out the save that mends it.
        if self.has_init_faulted {
            self.simulation.install(build);
            return Ok(self.reload_through(&[self.simulation.newest_code().clone()]));
        }
        let (before, seed) = (self.simulation.current.at, self.seed());
        let event = Event::reload(&self.simulation.current.code, &build.code, seed);
        let outcome = self.simulation.current.try_reload(&build.code, build.reload.take(), seed);
        let migration = outcome.inspect_err(|_| self.roll_back())?;
        self.simulation.install(build);
        self.history.push_event(event, &mut self.simulation.current);
        Ok(self.finish_reload(before, migration))
    }

    fn finish_reload(&mut self, before: Timestamp, mut migration: Migration) -> Migration {
        migration.is_init_stale = is_init_stale(&self.started_under.game, self.newest_game());
        self.history.mark_at(before, MarkKind::Reload(migration.clone()));
        self.history.take_snapshot_after_reload(&self.simulation.current);
        self.add_to_recording(|runner| Message::Reload(runner.try_save()));
        migration
    }
}
