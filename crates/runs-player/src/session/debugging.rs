//! Letting a debugger run the game's ticks.

use std::path::PathBuf;

use runs_analysis::Diagnostic;
use runs_runtime::{FaultReport, Runner};

use super::{Resumes, Session};
use crate::builder::Change;
use crate::{Event, Host};

/// Runs each tick in the player's place. It is called on the game's thread.
pub trait Conductor: Send {
    /// A tick is due.
    fn tick(&mut self, game: &mut Loan);

    /// A save was swapped in, or did not build.
    fn notice(&mut self, game: &mut Loan, event: &Event);

    /// The page has paused, moved, restarted or edited the game.
    fn follow(&mut self, _game: &mut Loan) {}
}

/// A game that has started, with what the player does around a tick.
pub struct Loan<'a>(&'a mut Session);

impl Host {
    /// Says whether the conductor was taken on. It is not if the game has one, or has not started.
    pub fn engage(&self, conductor: Box<dyn Conductor>) -> crate::Reply<bool> {
        self.ask(|session| {
            let is_free = session.conductor.is_none() && session.runner.is_some();
            if is_free {
                session.conductor = Some(conductor);
            }
            is_free
        })
    }

    pub fn dismiss(&self) {
        self.send(|session| session.conductor = None);
    }

    /// As [`Host::lend`], for a conductor's own business.
    pub fn borrow(&self, borrower: impl FnOnce(&mut Loan) + Send + 'static) {
        self.send(|session| {
            if session.runner.is_some() {
                session.reporting_resume(Resumes::Perhaps, |session| borrower(&mut Loan(session)));
            }
        });
    }

    /// Has an editor's text stand in for a file, or with `None` goes back to what is on disk.
    pub fn overlay(&self, path: PathBuf, text: Option<String>) {
        _ = self.changes.send(Change::Overlay(path, text));
    }
}

impl Loan<'_> {
    pub fn runner(&mut self) -> &mut Runner {
        self.0.runner.as_mut().expect("the game has started")
    }

    /// Those of the last good save, in code that the game does not use.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.0.errors
    }

    /// Gives the game what the controls say, for a new tick.
    pub fn give_inputs(&mut self) {
        self.0.controls.give(self.0.runner.as_mut().expect("the game has started"));
    }

    /// To be called after each new tick.
    pub fn end_tick(&mut self, outcome: Result<(), FaultReport>) {
        self.0.end_tick(outcome);
    }

    /// A game that a fault holds up is still playing.
    pub fn is_playing(&self) -> bool {
        self.0.is_playing
    }

    /// Also shows the game anew, wherever it was left.
    pub fn set_playing(&mut self, is_playing: bool) {
        self.0.replay = None;
        self.0.plots.clear();
        let fault = self.0.fault.take().filter(|_| !is_playing);
        self.0.go(is_playing);
        let next = self.runner().ticks();
        self.0.fault = fault.filter(|fault| fault.tick == Some(next));
    }
}

impl Session {
    pub(super) fn conduct(
        &mut self,
        resumes: Resumes,
        work: impl FnOnce(&mut dyn Conductor, &mut Loan),
    ) {
        let Some(mut conductor) = self.conductor.take_if(|_| self.runner.is_some()) else { return };
        self.reporting_resume(resumes, |session| work(&mut *conductor, &mut Loan(session)));
        self.conductor = Some(conductor);
    }

    pub(super) fn announce(&mut self, event: Event) {
        (self.on_event)(event.clone());
        // A debugger that stops anew under the new code must not end the replay that the save is for.
        let (replay, is_playing) = (self.replay.take(), self.is_playing);
        self.conduct(Resumes::Perhaps, |conductor, game| conductor.notice(game, &event));
        if replay.is_some() {
            (self.replay, self.is_playing) = (replay, is_playing);
        }
    }
}
