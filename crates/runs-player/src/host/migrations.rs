//! The log of state migrations that the page shows: the last one, every value that was lost, and
//! the new defaults that are on offer.

use std::collections::BTreeSet;
use std::time::Duration;

use runs_runtime::{Change, ChangeKind, MarkKind, Migration, Runner};
use serde_json::{Value as Json, json};

use super::PlayerHost;
use crate::Event;

#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// A file was saved, and took this long to build.
    Reload(Duration),
    /// The game resumed from a tick of older code.
    Resume,
    /// The game started from a save.
    Load,
}

/// Whether a debugger's work resumes a game that is in the past, if it moves it at all.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ResumeHint {
    Certain,
    /// It may instead replay history.
    Possible,
}

#[derive(Default)]
pub(super) struct Migrations {
    last: Option<(MigrationInfo, Migration)>,
    /// Oldest first. Each stays until it is dismissed, or its value is restored.
    losses: Vec<Loss>,
    /// The state entries whose present default is not to be offered.
    declined: BTreeSet<String>,
    count: u64,
}

#[derive(Clone, Copy)]
struct MigrationInfo {
    /// Distinguishes it from any other, also at the same tick.
    number: u64,
    tick: u64,
    cause: Cause,
}

struct Loss {
    info: MigrationInfo,
    /// `"state"` or `"inputs"`.
    place: &'static str,
    change: Change,
}

impl PlayerHost {
    /// To be called once the game has resumed from that tick.
    pub(super) fn report_resume(&mut self, tick: u64, migration: Migration) {
        self.migrations.record(Cause::Resume, tick, &migration);
        self.mark_changed();
        (self.on_event)(Event::Migrated { cause: "playing on", migration });
    }

    /// Runs a debugger's work, which may resume the game without saying so. That is detected by the
    /// reload mark that it leaves on the timeline, and reported.
    pub(super) fn detecting_resume<T>(
        &mut self,
        hint: ResumeHint,
        work: impl FnOnce(&mut PlayerHost) -> T,
    ) -> T {
        let was_old = self.shows_older_code();
        let before = self.runner.as_ref().and_then(last_reload);
        let result = work(self);
        let after = self.runner.as_ref().and_then(last_reload);
        // The new mark may look just like the one that it has replaced.
        let has_migrated = hint == ResumeHint::Certain && was_old && !self.shows_older_code();
        if (has_migrated || after != before)
            && let Some((tick, migration)) = after
        {
            self.report_resume(tick, migration);
        }
        result
    }

    fn shows_older_code(&self) -> bool {
        self.runner.as_ref().is_some_and(|it| !std::ptr::eq(it.game(), it.newest_game()))
    }
}

impl Migrations {
    pub(super) fn record(&mut self, cause: Cause, tick: u64, migration: &Migration) {
        self.count += 1;
        let info = MigrationInfo { number: self.count, tick, cause };
        // A game is loaded once, so an earlier load was of a run that has been replaced.
        if let Cause::Load = cause {
            self.losses.clear();
        }
        let state = migration.state.iter().map(|change| ("state", change));
        let inputs = migration.inputs.iter().map(|change| ("inputs", change));
        for (place, change) in state.chain(inputs) {
            if change.kind == ChangeKind::Restored {
                let is_restored = |it: &Loss| it.place == place && it.change.path == change.path;
                if let Some(position) = self.losses.iter().position(is_restored) {
                    self.losses.remove(position);
                }
            }
            if change.kind == ChangeKind::DefaultChanged {
                self.declined.remove(&change.path);
            }
            if change.lost {
                self.losses.retain(|loss| loss.place != place || loss.change != *change);
                self.losses.push(Loss { info, place, change: change.clone() });
            }
        }
        self.last = Some((info, migration.clone()));
    }

    /// A loss that came after the one with this number has not been seen, and stays.
    pub(super) fn dismiss_losses(&mut self, number: u64) {
        self.losses.retain(|loss| loss.info.number > number);
    }

    pub(super) fn decline_defaults(&mut self, names: Vec<String>) {
        self.declined.extend(names);
    }

    pub(super) fn offered_defaults(&self, runner: &Runner) -> Vec<String> {
        let names = runner.untaken_defaults().into_iter().map(|name| name.to_string());
        names.filter(|name| !self.declined.contains(name)).collect()
    }

    pub(super) fn forget_last(&mut self) {
        self.last = None;
    }

    pub(super) fn last_as_json(&self) -> Option<Json> {
        let (info, migration) = self.last.as_ref()?;
        let mut reload = info.to_json();
        reload["changes"] = migration.to_json();
        reload["init_changed"] = migration.is_init_stale.into();
        Some(reload)
    }

    pub(super) fn losses_as_json(&self, runner: Option<&Runner>) -> Vec<Json> {
        let losses = self.losses.iter().map(|Loss { info, place, change }| {
            let mark = runner.and_then(|runner| {
                runner.marks().rposition(|mark| match &mark.kind {
                    MarkKind::Reload(migration) if mark.tick == info.tick => {
                        migration.losses().any(|lost| lost == change)
                    }
                    _ => false,
                })
            });
            let (path, detail, reload) = (&change.path, &change.detail, info.to_json());
            json!({
                "path": path,
                "in": place,
                "change": change.kind.name(),
                "detail": detail,
                "reload": reload,
                "mark": mark,
            })
        });
        losses.collect()
    }
}

impl MigrationInfo {
    fn to_json(self) -> Json {
        let MigrationInfo { number, tick, cause } = self;
        let (cause, milliseconds) = match cause {
            Cause::Reload(time) => ("reload", Some(time.as_millis())),
            Cause::Resume => ("resume", None),
            Cause::Load => ("load", None),
        };
        json!({ "number": number, "tick": tick, "cause": cause, "milliseconds": milliseconds })
    }
}

fn last_reload(runner: &Runner) -> Option<(u64, Migration)> {
    runner.marks().rev().find_map(|mark| match &mark.kind {
        MarkKind::Reload(migration) => Some((mark.tick, migration.clone())),
        _ => None,
    })
}
