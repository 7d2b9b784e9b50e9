//! Debugging a game whose host has its own clock and controls, such as the player.

use std::sync::Arc;

use runs_runtime::{MarkKind, Runner};

use super::{Controller, Event, Goal, Paused, State, StepPlan};
use crate::stop::{Reason, Stop};
use crate::target::DebugTarget;
use crate::tick_replay::{Invocation, InvocationKind};

impl Controller {
    /// Runs at full speed while stepping or catching up with history. Running freely is left to the
    /// host's clock.
    pub fn run_unpaced(&mut self, target: &mut dyn DebugTarget) {
        while let State::Running(StepPlan { goal, .. }) = self.state {
            let is_behind = !self.is_new_tick(target.runner());
            if goal == Goal::None && !is_behind && !self.pause.is_requested() {
                return target.set_playing(true);
            }
            self.advance(target);
        }
    }

    /// Runs the tick that is due by the host's clock. The host's user may have pressed play at any
    /// point of history.
    pub fn run_due_tick(&mut self, target: &mut dyn DebugTarget) {
        if let State::Ended = self.state {
            return;
        }
        let runner = target.runner();
        let mut steps_done =
            if let State::Running(plan) = self.state { plan.steps_done } else { 0 };
        self.next_kind = InvocationKind::Tick;
        if let Some(Paused { stop, fault, .. }) = self.take_paused() {
            (self.emit)(Event::Continued);
            if stop.invocation != Invocation::Init
                && stop.tick() == runner.ticks()
                && fault.is_none()
            {
                (self.next_kind, steps_done) = (stop.invocation.kind(), stop.step + 1);
            }
        }
        if runner.is_in_past() {
            self.prepared =
                (steps_done > 0 && self.next_kind == InvocationKind::Tick).then(|| runner.ticks());
            if let Some(migration) = runner.resume() {
                (self.emit)(Event::Resumed(migration));
                // The step count refers to other code.
                (self.next_kind, steps_done) = (InvocationKind::Tick, 0);
            }
        }
        self.start_running(Goal::None, steps_done);
        self.finish_view(target);
        self.advance(target);
        self.finish_view(target);
    }

    /// The host is paused, and its user may have moved or edited the game. Stops at the tick that
    /// is shown, and leaves the host as it is.
    pub fn sync_with_host(&mut self, target: &mut dyn DebugTarget) {
        let runner = target.runner();
        let is_edited = !runner.is_in_past()
            && runner.marks().next_back().is_some_and(|mark| {
                mark.tick == runner.ticks() && matches!(mark.kind, MarkKind::Edit(_))
            });
        match &self.state {
            State::NotStarted | State::Ended => {}
            State::Paused(paused) if paused.stop.tick() == runner.ticks() => {
                if paused.is_chosen_by_host {
                    let stop = self.pause_at_shown_tick(runner, Reason::Pause);
                    (self.emit)(Event::ValuesChanged(stop));
                } else if is_edited && paused.stop.invocation != Invocation::Init {
                    self.rerun(target, paused.stop.invocation, false, Reason::Edit);
                }
            }
            State::Running(_) | State::Paused(_) => {
                (self.emit)(Event::Continued);
                let stop = self.pause_at_shown_tick(runner, Reason::Pause);
                (self.emit)(Event::Stopped(stop));
            }
        }
    }

    pub(super) fn pause_at_shown_tick(&mut self, runner: &mut Runner, reason: Reason) -> Arc<Stop> {
        self.next_kind = InvocationKind::Tick;
        let (replay, _) = self.no_breakpoints.replay(runner, Invocation::Tick(runner.ticks()));
        let stop = Arc::new(replay.stop_at(0, reason));
        let paused = Paused { replay, stop: stop.clone(), fault: None, is_chosen_by_host: true };
        self.state = State::Paused(Box::new(paused));
        stop
    }

    /// The view does not count as a tick of the host's clock.
    fn finish_view(&mut self, target: &mut dyn DebugTarget) {
        if self.next_kind == InvocationKind::View {
            self.advance(target);
        }
    }
}
