//! Naming the last write that changed a value.

use std::sync::Arc;

use runs_ir::Region;
use runs_runtime::{Mark, MarkKind, Runner};

use super::{Pilot, Rest, State};
use crate::breakpoints::Breakpoint;
use crate::follow::first_line;
use crate::frames::Frame;
use crate::lookout::Lookout;
use crate::path::{StatePath, positions};
use crate::stop::{Reason, Stop};
use crate::take::{Take, When};
use crate::venue::Venue;
use crate::writes::{Subject, Write};

const PAUSED: &str = "the search was paused";

impl Pilot {
    /// Answers in one line. The game stays where it is.
    pub fn why(
        &mut self,
        venue: &mut dyn Venue,
        frame: &Frame,
        place: &str,
    ) -> Result<String, String> {
        let answer = self.find_cause(venue, frame, place);
        // A pause cuts every search short, and what was found by then may not be the last.
        if self.pause.is_asked() { Err(PAUSED.into()) } else { answer }
    }

    fn find_cause(
        &mut self,
        venue: &mut dyn Venue,
        frame: &Frame,
        place: &str,
    ) -> Result<String, String> {
        let State::Resting(rest) = &self.state else { return Err("the game is running".into()) };
        let Rest { take, stop, .. } = &**rest;
        let mut spot = self.sources.lock().spot(stop, frame, place)?;
        let path = loop {
            let call = &stop.calls[spot.call];
            let (local, keys, steps) = (spot.local, spot.keys.clone(), call.first_step..stop.step);
            let subject = Subject { level: spot.call, function: call.function, local, keys, steps };
            if let Some(write) = take.changes(&subject).pop() {
                return Ok(describe(take, write));
            } else if let Some(path) = stop.in_state(&spot) {
                break path;
            }
            match stop.argument(&spot) {
                Some(argument) => spot = argument,
                None => return Ok(stop.describe_unwritten(&spot)),
            }
        };
        let (when, runner) = (stop.when, venue.runner());
        // A view sees the state that the next tick starts from.
        let before = if let When::View(tick) = when { When::Tick(tick) } else { when };
        let answer = self.search(runner, before, &path);
        self.visit(runner, when);
        answer
    }

    /// Looks in the ticks before this one.
    fn search(
        &mut self,
        runner: &mut Runner,
        before: When,
        path: &StatePath,
    ) -> Result<String, String> {
        let first = When::first(runner);
        if !self.visit(runner, before) {
            return Err("history no longer has this tick".into());
        }
        let marks = runner
            .marks()
            .rev()
            .filter(|mark| When::Tick(mark.tick) <= before && may_change(mark, path));
        let marks: Vec<_> = marks.cloned().collect();
        let between_ticks =
            marks.iter().find_map(|mark| Some((mark.tick, describe_mark(runner, mark, path)?)));

        let watch = Arc::new(Breakpoint::on_data(path.clone()));
        let mut lookout = Lookout::new(vec![watch], &self.sources, &self.pause);
        let last_write =
            |take: Take| take.changes_of_state(path).pop().map(|it| describe(&take, it));
        let ticks = between_ticks.as_ref().map_or(first.tick(), |(tick, _)| *tick)..before.tick();
        let found =
            lookout.search_back(runner, ticks, |take, _| last_write(take)).or(Err(PAUSED))?;
        let found = found.or(between_ticks.map(|(_, answer)| answer)).or_else(|| {
            (first == When::Init && before > first)
                .then(|| last_write(lookout.take(runner, first).0))?
        });
        Ok(found.unwrap_or_else(|| match first.tick() {
            0 => format!("nothing has changed `{path}` since the game began"),
            tick => format!("nothing has changed `{path}` since tick {tick}, where history starts"),
        }))
    }
}

fn describe(take: &Take, write: Write) -> String {
    let write = take.trace(write);
    let stop: Stop = take.stop_at(write.step, Reason::Step);
    let (call, (old, new)) = (&stop.calls[stop.calls.len() - 1], write.values());
    let function = stop.code.function(call.function);
    let change = if write.old.is_some() {
        format!("changed from {old} to {new}")
    } else {
        format!("was set to {new}")
    };
    let when =
        if let When::Tick(tick) = stop.when { format!("tick {tick}") } else { "init".into() };
    let slot =
        stop.slot(stop.calls.len() - 1).map_or(String::new(), |slot| format!(" (slot {slot})"));
    let location = stop.location();
    let file = location.file.path.file_name().unwrap_or_default().display();
    let line = location.file.position(location.range.start).line;
    let (name, quote) = (&function.code.name, first_line(function, call.site));
    let reads = stop.reads_of_step(call);
    let reads = if reads.is_empty() { reads } else { format!(", which read {reads}") };
    format!(
        "`{}` {change} in {when}, by {name}{slot} at {file}:{line}: `{quote}`{reads}",
        write.place
    )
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
        Some(runner.memory().part(Region::State, &at)?.display(ty))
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
