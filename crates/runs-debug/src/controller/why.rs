//! `:why`: finds the last write that changed a value.
//!
//! It looks in the current tick first, following arguments out to their callers. A part of the
//! state is then searched for through history, with a reverse watchpoint.

use std::sync::Arc;

use runs_runtime::{Mark, MarkKind, Runner};
use runs_value::Region;

use super::{Controller, Paused, State};
use crate::breakpoint_cache::BreakpointCache;
use crate::breakpoints::Breakpoint;
use crate::frames::Frame;
use crate::path::{StatePath, follow, positions};
use crate::position_map::first_line;
use crate::stop::{Reason, Stop};
use crate::target::DebugTarget;
use crate::tick_replay::{Invocation, TickReplay};
use crate::writes::{WatchedPlace, Write};

const PAUSED: &str = "the search was paused";

impl Controller {
    /// Answers in one line. The game stays where it is.
    pub fn why(
        &mut self,
        target: &mut dyn DebugTarget,
        frame: &Frame,
        text: &str,
    ) -> Result<String, String> {
        let answer = self.find_cause(target, frame, text);
        // A pause cuts the search short, and what it has found by then may not be the last write.
        if self.pause.is_requested() { Err(PAUSED.into()) } else { answer }
    }

    fn find_cause(
        &mut self,
        target: &mut dyn DebugTarget,
        frame: &Frame,
        text: &str,
    ) -> Result<String, String> {
        let State::Paused(paused) = &self.state else { return Err("the game is running".into()) };
        let Paused { replay, stop, .. } = &**paused;
        let mut place = self.sources.lock().resolve_place(stop, frame, text)?;
        let path = loop {
            if let Some(answer) = stop.describe_loop_variable(&place) {
                return Ok(answer);
            }
            let call = &stop.calls[place.call];
            let (local, keys, steps) =
                (place.local, place.keys.clone(), call.first_step..stop.step);
            let watched =
                WatchedPlace { level: place.call, function: call.function, local, keys, steps };
            if let Some(write) = replay.changes(&watched).pop() {
                return Ok(describe_write(replay, write));
            } else if let Some(path) = stop.in_state(&place) {
                break path;
            }
            match stop.argument(&place) {
                Some(argument) => place = argument,
                None => return Ok(stop.describe_unwritten(&place)),
            }
        };
        let (invocation, runner) = (stop.invocation, target.runner());
        // A view sees the state that the next tick starts from.
        let before = if let Invocation::View(tick) = invocation {
            Invocation::Tick(tick)
        } else {
            invocation
        };
        let answer = self.search_history(runner, before, &path);
        self.seek_to(runner, invocation);
        answer
    }

    /// Searches the ticks before this one.
    fn search_history(
        &mut self,
        runner: &mut Runner,
        before: Invocation,
        path: &StatePath,
    ) -> Result<String, String> {
        let first = Invocation::first(runner);
        if !self.seek_to(runner, before) {
            return Err("history no longer has this tick".into());
        }
        let marks = runner
            .marks()
            .rev()
            .filter(|mark| Invocation::Tick(mark.tick) <= before && may_change(mark, path));
        let marks: Vec<_> = marks.cloned().collect();
        let between_ticks =
            marks.iter().find_map(|mark| Some((mark.tick, describe_mark(runner, mark, path)?)));

        let watchpoint = Arc::new(Breakpoint::on_data(path.clone()));
        let mut watchpoints = BreakpointCache::new(vec![watchpoint], &self.sources, &self.pause);
        let last_write = |replay: TickReplay| {
            replay.changes_of_state(path).pop().map(|it| describe_write(&replay, it))
        };
        let ticks = between_ticks.as_ref().map_or(first.tick(), |(tick, _)| *tick)..before.tick();
        let found = watchpoints
            .search_back(runner, ticks, |replay, _| last_write(replay))
            .or(Err(PAUSED))?;
        let found = found.or(between_ticks.map(|(_, answer)| answer)).or_else(|| {
            (first == Invocation::Init && before > first)
                .then(|| last_write(watchpoints.replay(runner, first).0))?
        });
        Ok(found.unwrap_or_else(|| match first.tick() {
            0 => format!("nothing has changed `{path}` since the game began"),
            tick => format!("nothing has changed `{path}` since tick {tick}, where history starts"),
        }))
    }
}

fn describe_write(replay: &TickReplay, write: Write) -> String {
    let write = replay.trace(write);
    let stop: Stop = replay.stop_at(write.step, Reason::Step);
    let (call, (old, new)) = (&stop.calls[stop.calls.len() - 1], write.values());
    let function = stop.code.function(call.function);
    let change = if write.old.is_some() {
        format!("changed from {old} to {new}")
    } else {
        format!("was set to {new}")
    };
    let when = match stop.invocation {
        Invocation::Tick(tick) if stop.is_outside_ticks() => format!("before tick {tick}"),
        Invocation::Tick(tick) => format!("in tick {tick}"),
        _ => "in init".into(),
    };
    let slot =
        stop.slot(stop.calls.len() - 1).map_or(String::new(), |slot| format!(" (slot {slot})"));
    let location = stop.location();
    let file = location.file.path.file_name().unwrap_or_default().display();
    let line = location.file.position(location.range.start).line;
    let (name, quote) = (stop.name_of_call(stop.calls.len() - 1), first_line(function, call.site));
    let reads = stop.reads_of_step(call);
    let reads = if reads.is_empty() { reads } else { format!(", which read {reads}") };
    format!("`{}` {change} {when}, by {name}{slot} at {file}:{line}: `{quote}`{reads}", write.place)
}

/// Looking at the state around a mark replays history, so most are ruled out by their paths.
fn may_change(mark: &Mark, path: &StatePath) -> bool {
    let entry = |text: &str| text.split(['.', '[']).next().map(str::to_owned);
    let is_near = |other: &str| other.is_empty() || entry(other) == entry(&path.to_string());
    match &mark.kind {
        MarkKind::Edit(other) => is_near(other),
        MarkKind::Reload(migration) => migration.state.iter().any(|change| is_near(&change.path)),
        MarkKind::Fault(_) => false,
    }
}

/// `None` if the value was the same just before the mark as when the next tick began.
fn describe_mark(runner: &mut Runner, mark: &Mark, path: &StatePath) -> Option<String> {
    let shown = |runner: &Runner| {
        let (at, ty) = positions(&runner.game().tick.state, &path.0)?;
        let part = runner.memory().part(Region::State, &at)?;
        follow(ty, &part, &path.0[at.len()..]).map(|(ty, value)| value.display(ty))
    };
    runner.seek_before(mark).ok()?;
    let old = shown(runner);
    runner.seek(mark.tick).ok()?;
    let new = shown(runner);
    let cause = if let MarkKind::Edit(_) = mark.kind { "an edit of the state" } else { "a reload" };
    (old != new).then(|| {
        let [old, new] = [old, new].map(|it| it.unwrap_or("nothing".into()));
        format!("`{path}` changed from {old} to {new} before tick {}, by {cause}", mark.tick)
    })
}
