//! What each [`Command`] does.

use std::time::Instant;

use runs_runtime::Runner;
use serde_json::Value as Json;

use super::Session;
use super::replay::Replay;
use crate::pacer::Pacer;
use crate::{Command, Refusal};

impl Session {
    pub(crate) fn obey(&mut self, command: Command) -> Result<(), Refusal> {
        match command {
            Command::Button { name, down } => self.controls.button(name, down),
            Command::Analog { name, value } => self.controls.analog(name, value),
            Command::Pointer { x, y } => self.controls.point_at([x, y]),
            Command::Release => self.controls.release(),
            Command::Speed(factor @ 0.01..=100.0) => self.speed = factor,
            Command::Speed(_) => return Err(refusal("the speed must be from 0.01 to 100")),
            Command::Pause => self.is_playing = false,
            Command::Play => self.go(true),
            Command::Step => self.step()?,
            Command::Restart => self.restart(),
            Command::Seek(tick) => self.seek(tick)?,
            Command::SeekMark(position) => self.seek_mark(position)?,
            Command::Edit { path, text } => self.edit(&path, &text)?,
            Command::Replay { from, to } => self.start_replay(from, to)?,
            Command::EndReplay => self.end_replay(),
        }
        Ok(())
    }

    /// Plays or pauses, with any fault forgotten: it comes again if its tick is tried again.
    pub(super) fn go(&mut self, is_playing: bool) {
        self.is_playing = is_playing;
        self.pacer = Pacer::starting(Instant::now());
        if self.runner.is_some() {
            self.fault = None;
        }
        self.note_change();
    }

    fn step(&mut self) -> Result<(), Refusal> {
        let runner = self.started()?;
        let next = runner.ticks() + 1;
        if runner.history().contains(&next) && self.replay.is_none() {
            return self.seek(next);
        }
        self.go(false);
        self.advance();
        Ok(())
    }

    fn seek(&mut self, tick: u64) -> Result<(), Refusal> {
        if !self.replay.as_mut().is_some_and(|replay| replay.seek(tick)) {
            self.started()?.seek(tick).map_err(refusal)?;
            self.end_replay();
        }
        self.go(false);
        Ok(())
    }

    fn seek_mark(&mut self, position: usize) -> Result<(), Refusal> {
        let runner = self.started()?;
        let mark = runner.marks().nth(position).cloned();
        runner
            .seek_before(&mark.ok_or_else(|| refusal("history no longer has that"))?)
            .map_err(refusal)?;
        self.end_replay();
        self.go(false);
        Ok(())
    }

    fn edit(&mut self, path: &str, text: &str) -> Result<(), Refusal> {
        if self.replay.is_some() {
            return Err(refusal("a replay cannot be edited; go back to the game first"));
        }
        // Only the place's type can tell `12` the number from `12` the string, so both are tried.
        let runner = self.started()?;
        let parsed = if text.trim() == "none" { Ok(Json::Null) } else { text.parse() };
        match parsed.ok().map(|value| runner.edit(path, &value)) {
            Some(Ok(())) => {}
            first => {
                let as_string = runner.edit(path, &text.into());
                as_string.map_err(|error| refusal(first.and_then(Result::err).unwrap_or(error)))?;
            }
        }
        self.note_change();
        Ok(())
    }

    fn start_replay(&mut self, from: u64, to: u64) -> Result<(), Refusal> {
        if from >= to {
            return Err(refusal("a replay needs at least one tick"));
        }
        let stretch = self.started()?.stretch(from..=to).map_err(refusal)?;
        self.replay = Some(Replay::of(stretch, &self.host));
        self.plots.clear();
        self.go(true);
        Ok(())
    }

    fn end_replay(&mut self) {
        if self.replay.take().is_some() {
            self.plots.clear();
            self.go(false);
        }
    }

    fn started(&mut self) -> Result<&mut Runner, Refusal> {
        self.runner.as_mut().ok_or_else(|| refusal("the game has not started"))
    }
}

fn refusal(reason: impl ToString) -> Refusal {
    Refusal(reason.to_string())
}
