//! Reverse execution: finds an earlier step by replaying ticks from history, latest first.

use std::ops::ControlFlow::{Break, Continue};

use runs_runtime::Runner;

use super::Controller;
use crate::frames::{Frame, FrameStart};
use crate::resolved_breakpoints::ResolvedBreakpoints;
use crate::stop::{Reason, Stop};
use crate::target::DebugTarget;
use crate::tick_replay::{Invocation, InvocationKind, TickReplay};

impl Controller {
    /// Goes to the last step that hits a breakpoint or is no deeper than `depth`.
    pub(super) fn run_backwards(
        &mut self,
        target: &mut dyn DebugTarget,
        from: &Stop,
        depth: usize,
    ) {
        let runner = target.runner();
        let (replay, stop) =
            self.find_earlier(runner, from, depth).unwrap_or_else(|(invocation, step, reason)| {
                self.seek_to(runner, invocation);
                let (replay, _) = self.no_breakpoints.replay(runner, invocation);
                let stop = replay.stop_at(step, reason);
                (replay, stop)
            });
        self.report_stop(target, replay, stop, None);
    }

    pub(super) fn restart(
        &mut self,
        target: &mut dyn DebugTarget,
        replay: TickReplay,
        from: &Stop,
        frame: &Frame,
    ) {
        let call_start = from.calls.get(frame.call).map_or(0, |call| call.first_step);
        let (mut start, mut slot) = (call_start, None);
        _ = replay.run(|step, stack| {
            if let [.., top] = stack
                && step >= call_start
                && stack.len() == frame.call + 1
            {
                let is_start = match frame.start {
                    FrameStart::Call => false,
                    FrameStart::Step(site) => top.site == site,
                    FrameStart::Element => std::mem::replace(&mut slot, top.slot) != top.slot,
                };
                start = if is_start { step } else { start };
            }
            if step < from.step { Continue(()) } else { Break(()) }
        });
        let stop = replay.stop_at(start, Reason::Restart);
        self.report_stop(target, replay, stop, None);
    }

    /// The error is where to stop instead: at the start of history, or where a pause interrupted
    /// the search.
    fn find_earlier(
        &mut self,
        runner: &mut Runner,
        from: &Stop,
        depth: usize,
    ) -> Result<(TickReplay, Stop), (Invocation, u64, Reason)> {
        let first = Invocation::first(runner);
        let (mut invocation, mut end) = (from.invocation, from.step);
        loop {
            self.seek_to(runner, invocation);
            let (replay, resolved) = self.reverse_breakpoints.replay(runner, invocation);
            // The function that calls `init` or the view has no steps of its own.
            let is_entering = invocation.kind() != InvocationKind::Tick
                && from.invocation != invocation
                && depth > 0;
            match resolved.last_stop(&replay, end, depth.saturating_add(is_entering.into())) {
                Some(stop) => return Ok((replay, stop)),
                None if self.pause.is_requested() => {
                    return Err((from.invocation, from.step, Reason::Pause));
                }
                None if invocation == first => return Err((first, 0, Reason::Entry)),
                None => {}
            }
            let earlier = first.tick()..invocation.tick();
            end = u64::MAX;
            invocation = match earlier.clone().next_back() {
                _ if invocation.kind() == InvocationKind::Tick
                    && self.reverse_breakpoints.has_view_breakpoint(runner) =>
                {
                    Invocation::View(invocation.tick())
                }
                None => first,
                Some(tick) if depth > 0 => Invocation::Tick(tick),
                Some(_) => {
                    let examine = |replay: TickReplay, resolved: &ResolvedBreakpoints| {
                        resolved.last_stop(&replay, u64::MAX, 0).map(|stop| (replay, stop))
                    };
                    match self.reverse_breakpoints.search_back(runner, earlier, examine) {
                        Ok(Some(found)) => return Ok(found),
                        Ok(None) if first == Invocation::Init => first,
                        Ok(None) => return Err((first, 0, Reason::Entry)),
                        Err(tick) => return Err((Invocation::Tick(tick), 0, Reason::Pause)),
                    }
                }
            };
        }
    }
}
