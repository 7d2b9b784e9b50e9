//! Sharing a game with a player, which has a clock and controls of its own.

use std::sync::Arc;

use runs_runtime::{MarkKind, Runner};

use super::{Event, Goal, Journey, Pilot, Rest, State};
use crate::stop::{Reason, Stop};
use crate::take::{Part, When};
use crate::venue::Venue;

impl Pilot {
    /// Does all of a motion that is not to wait for a clock, and leaves the rest to the venue's.
    pub fn hurry(&mut self, venue: &mut dyn Venue) {
        while let State::Moving(Journey { goal, .. }) = self.state {
            let is_behind = !self.is_new_tick(venue.runner());
            if goal == Goal::Nothing && !is_behind && !self.pause.is_asked() {
                return venue.set_playing(true);
            }
            self.advance(venue);
        }
    }

    /// A tick is due by the venue's clock, which its user may have started at any moment of history.
    pub fn keep_time(&mut self, venue: &mut dyn Venue) {
        if let State::Ended = self.state {
            return;
        }
        let runner = venue.runner();
        let mut passed = if let State::Moving(journey) = self.state { journey.passed } else { 0 };
        self.part = Part::Tick;
        if let Some(Rest { stop, fault, .. }) = self.leave_rest() {
            (self.tell)(Event::Continued);
            if stop.when != When::Init && stop.tick() == runner.ticks() && fault.is_none() {
                (self.part, passed) = (stop.when.part(), stop.step + 1);
            }
        }
        if runner.is_in_past() {
            self.prepared = (passed > 0 && self.part == Part::Tick).then(|| runner.ticks());
            if let Some(migration) = runner.resume() {
                (self.tell)(Event::Resumed(migration));
                // The steps that were counted are those of other code.
                (self.part, passed) = (Part::Tick, 0);
            }
        }
        self.set_off(Goal::Nothing, passed);
        self.finish_view(venue);
        self.advance(venue);
        self.finish_view(venue);
    }

    /// The venue stands still, and its user may have moved or edited the game. This stops at the
    /// moment that is shown, and leaves the venue as it is.
    pub fn follow(&mut self, venue: &mut dyn Venue) {
        let runner = venue.runner();
        let is_edited = !runner.is_in_past()
            && runner.marks().next_back().is_some_and(|mark| {
                mark.tick == runner.ticks() && matches!(mark.kind, MarkKind::Edit(_))
            });
        match &self.state {
            State::Waiting | State::Ended => {}
            State::Resting(rest) if rest.stop.tick() == runner.ticks() => {
                if rest.is_followed {
                    let stop = self.rest_where_shown(runner, Reason::Pause);
                    (self.tell)(Event::Revised(stop));
                } else if is_edited && rest.stop.when != When::Init {
                    self.rerun(venue, rest.stop.when, false, Reason::Edit);
                }
            }
            State::Moving(_) | State::Resting(_) => {
                (self.tell)(Event::Continued);
                let stop = self.rest_where_shown(runner, Reason::Pause);
                (self.tell)(Event::Stopped(stop));
            }
        }
    }

    pub(super) fn rest_where_shown(&mut self, runner: &mut Runner, reason: Reason) -> Arc<Stop> {
        self.part = Part::Tick;
        let (take, _) = self.blind.take(runner, When::Tick(runner.ticks()));
        let stop = Arc::new(take.stop_at(0, reason));
        let rest = Rest { take, stop: stop.clone(), fault: None, is_followed: true };
        self.state = State::Resting(Box::new(rest));
        stop
    }

    /// The view takes no time by the clock.
    fn finish_view(&mut self, venue: &mut dyn Venue) {
        if self.part == Part::View {
            self.advance(venue);
        }
    }
}
