//! Going back to an earlier step.

use std::ops::ControlFlow::{Break, Continue};

use runs_runtime::Runner;

use super::Pilot;
use crate::frames::{Frame, Start};
use crate::stop::{Reason, Stop};
use crate::take::{Part, Take, When};
use crate::traps::Traps;
use crate::venue::Venue;

impl Pilot {
    /// To the last step that hits a breakpoint or is no deeper than `depth`.
    pub(super) fn go_back(&mut self, venue: &mut dyn Venue, from: &Stop, depth: usize) {
        let runner = venue.runner();
        let (take, stop) =
            self.find_earlier(runner, from, depth).unwrap_or_else(|(when, step, reason)| {
                self.visit(runner, when);
                let (take, _) = self.blind.take(runner, when);
                let stop = take.stop_at(step, reason);
                (take, stop)
            });
        self.rest(venue, take, stop, None);
    }

    pub(super) fn restart(
        &mut self,
        venue: &mut dyn Venue,
        take: Take,
        from: &Stop,
        frame: &Frame,
    ) {
        let began = from.calls.get(frame.call).map_or(0, |call| call.first_step);
        let (mut start, mut slot) = (began, None);
        _ = take.run(|step, stack| {
            if let [.., top] = stack
                && step >= began
                && stack.len() == frame.call + 1
            {
                let is_start = match frame.start {
                    Start::Call => false,
                    Start::Step(site) => top.site == site,
                    Start::Element => std::mem::replace(&mut slot, top.slot) != top.slot,
                };
                start = if is_start { step } else { start };
            }
            if step < from.step { Continue(()) } else { Break(()) }
        });
        let stop = take.stop_at(start, Reason::Restart);
        self.rest(venue, take, stop, None);
    }

    /// The error is where to stop instead: at the start of history, or where a pause came.
    fn find_earlier(
        &mut self,
        runner: &mut Runner,
        from: &Stop,
        depth: usize,
    ) -> Result<(Take, Stop), (When, u64, Reason)> {
        let first = When::first(runner);
        let (mut when, mut end) = (from.when, from.step);
        loop {
            self.visit(runner, when);
            let (take, traps) = self.backwards.take(runner, when);
            // The function that calls `init` or the view has no steps of its own.
            let is_entering = when.part() != Part::Tick && from.when != when && depth > 0;
            match traps.last_stop(&take, end, depth.saturating_add(is_entering.into())) {
                Some(stop) => return Ok((take, stop)),
                None if self.pause.is_asked() => return Err((from.when, from.step, Reason::Pause)),
                None if when == first => return Err((first, 0, Reason::Entry)),
                None => {}
            }
            let earlier = first.tick()..when.tick();
            end = u64::MAX;
            when = match earlier.clone().next_back() {
                _ if when.part() == Part::Tick && self.backwards.watches_view(runner) => {
                    When::View(when.tick())
                }
                None => first,
                Some(tick) if depth > 0 => When::Tick(tick),
                Some(_) => {
                    let examine = |take: Take, traps: &Traps| {
                        traps.last_stop(&take, u64::MAX, 0).map(|stop| (take, stop))
                    };
                    match self.backwards.search_back(runner, earlier, examine) {
                        Ok(Some(found)) => return Ok(found),
                        Ok(None) if first == When::Init => first,
                        Ok(None) => return Err((first, 0, Reason::Entry)),
                        Err(tick) => return Err((When::Tick(tick), 0, Reason::Pause)),
                    }
                }
            };
        }
    }
}
