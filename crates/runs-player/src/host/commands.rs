//! Executes each [`Command`].

use std::time::Instant;

use runs_runtime::{Migration, Runner};

use super::replay::Replay;
use super::{PlayerHost, ResumeHint};
use crate::pacer::Pacer;
use crate::{Command, Refusal, literal};

impl PlayerHost {
    pub(crate) fn execute(&mut self, command: Command) -> Result<(), Refusal> {
        let moves_game = !matches!(
            command,
            Command::Button { .. }
                | Command::Analog { .. }
                | Command::Pointer { .. }
                | Command::Release
                | Command::Speed(_)
                | Command::DismissLosses(_)
                | Command::DeclineDefaults(_)
        );
        match command {
            Command::Button { name, down } => self.controls.button(name, down),
            Command::Analog { name, value } => self.controls.analog(name, value),
            Command::Pointer { x, y } => self.controls.move_pointer([x, y]),
            Command::Release => self.controls.release(),
            Command::Speed(factor @ 0.01..=100.0) => self.speed = factor,
            Command::Speed(_) => return Err(refusal("the speed must be from 0.01 to 100")),
            Command::Pause => self.is_playing = false,
            Command::Play => self.set_playing(true),
            Command::Step => self.step()?,
            Command::Restart => self.restart(),
            Command::Seek(tick) => self.seek(tick)?,
            Command::SeekMark(position) => self.seek_mark(position)?,
            Command::Edit { path, text } => self.edit(&path, &text)?,
            Command::Replay { from, to } => self.start_replay(from, to)?,
            Command::EndReplay => self.end_replay(),
            Command::DismissLosses(number) => {
                self.migrations.dismiss_losses(number);
                self.mark_changed();
            }
            Command::TakeDefault(name) => {
                self.edit_with(|runner| runner.take_default(&name).map_err(refusal))?;
            }
            Command::DeclineDefaults(names) => {
                self.migrations.decline_defaults(names);
                self.mark_changed();
            }
        }
        self.forget_idle_taps();
        if moves_game {
            self.call_hook(ResumeHint::Possible, |hook, game| hook.game_changed(game));
        }
        Ok(())
    }

    /// Plays or pauses, and clears any fault. It recurs if its tick runs again.
    pub(super) fn set_playing(&mut self, is_playing: bool) {
        self.is_playing = is_playing;
        self.pacer = Pacer::starting(Instant::now());
        if self.runner.is_some() {
            self.fault = None;
        }
        self.forget_idle_taps();
        self.mark_changed();
    }

    fn step(&mut self) -> Result<(), Refusal> {
        let runner = self.started_runner()?;
        let next = runner.ticks() + 1;
        if runner.history().contains(&next) && self.replay.is_none() {
            return self.seek(next);
        }
        self.set_playing(false);
        self.advance();
        Ok(())
    }

    fn seek(&mut self, tick: u64) -> Result<(), Refusal> {
        match &mut self.replay {
            Some(replay) => replay.seek(tick),
            None => self.started_runner()?.seek(tick).map_err(refusal)?,
        }
        self.set_playing(false);
        Ok(())
    }

    fn seek_mark(&mut self, position: usize) -> Result<(), Refusal> {
        let mark = self.started_runner()?.marks().nth(position).cloned();
        let mark = mark.ok_or_else(|| refusal("history no longer has that"))?;
        match &mut self.replay {
            Some(replay) if replay.segment.ticks().contains(&mark.tick) => replay.seek(mark.tick),
            Some(_) => {
                return Err(refusal("that is outside the replay; go back to the game first"));
            }
            None => self.started_runner()?.seek_before(&mark).map_err(refusal)?,
        }
        self.set_playing(false);
        Ok(())
    }

    fn edit(&mut self, path: &str, text: &str) -> Result<(), Refusal> {
        self.edit_with(|runner| {
            let ty = runner.type_in_state(path).map_err(refusal)?;
            let value = literal::read(&ty, text).map_err(|error| refusal(error.inside(path)))?;
            runner.edit(path, &value).map_err(refusal)
        })
    }

    /// `edit` gives the migration of resuming, if there was one.
    fn edit_with(
        &mut self,
        edit: impl FnOnce(&mut Runner) -> Result<Option<Migration>, Refusal>,
    ) -> Result<(), Refusal> {
        if self.replay.is_some() {
            return Err(refusal("a replay cannot be edited; go back to the game first"));
        }
        let runner = self.started_runner()?;
        let tick = runner.ticks();
        if let Some(migration) = edit(runner)? {
            self.report_resume(tick, migration);
        }
        self.plots.forget_from(tick);
        self.mark_changed();
        Ok(())
    }

    pub(super) fn start_replay(&mut self, from: u64, to: u64) -> Result<(), Refusal> {
        if from >= to {
            return Err(refusal("a replay needs at least one tick"));
        }
        let segment = self.started_runner()?.segment(from..=to).map_err(refusal)?;
        let mut replay = Replay::of(segment, &self.player);
        replay.recording = self.replay.take().and_then(|last| last.recording);
        self.replay = Some(replay);
        self.plots.clear();
        self.set_playing(true);
        Ok(())
    }

    fn end_replay(&mut self) {
        if self.replay.take().is_some() {
            self.plots.clear();
            self.set_playing(false);
        }
    }

    fn started_runner(&mut self) -> Result<&mut Runner, Refusal> {
        self.runner.as_mut().ok_or_else(|| refusal("the game has not started"))
    }
}

fn refusal(reason: impl ToString) -> Refusal {
    Refusal(reason.to_string())
}
