//! Reverse execution: finds an earlier step by replaying ticks from history, latest first.

use std::ops::ControlFlow::{Break, Continue};

use runs_runtime::Runner;

use super::{Controller, TEST_DEPTH};
use crate::frames::{Frame, FrameStart};
use crate::resolved_breakpoints::ResolvedBreakpoints;
use crate::stop::{Reason, Stop};
use crate::target::DebugTarget;
use crate::test_run::current_advance;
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
        let start = if from.code.is_test() { Invocation::Tick(first.tick()) } else { first };
        let entry = (start.min(from.invocation), 0, Reason::Entry);
        let (mut invocation, mut end) = (from.invocation, from.step);
        loop {
            self.seek_to(runner, invocation);
            let (replay, resolved) = self.reverse_breakpoints.replay(runner, invocation);
            // The function that calls `init` or the view has no steps of its own.
            let is_entering = invocation.kind() != InvocationKind::Tick
                && from.invocation != invocation
                && depth > 0
                && !from.code.is_test();
            match resolved.last_stop(&replay, end, depth.saturating_add(is_entering.into())) {
                Some(stop) => return Ok((replay, stop)),
                None if self.pause.is_requested() => {
                    return Err((from.invocation, from.step, Reason::Pause));
                }
                None if invocation == first => return Err(entry),
                None => {}
            }
            // Only the first tick of an `advance` has steps of the test. The others are searched for
            // breakpoints alone, as native code.
            let advance = current_advance(runner).filter(|_| depth == TEST_DEPTH);
            let advance = advance.map(|ticks| ticks.start.max(first.tick()));
            let earlier = first.tick()..invocation.tick();
            end = u64::MAX;
            invocation = match earlier.clone().next_back() {
                _ if invocation.kind() == InvocationKind::Tick
                    && self.reverse_breakpoints.has_view_breakpoint(runner) =>
                {
                    Invocation::View(invocation.tick())
                }
                None => first,
                Some(tick) if depth > 0 && advance.is_none() => Invocation::Tick(tick),
                Some(_) => {
                    let examine = |replay: TickReplay, resolved: &ResolvedBreakpoints| {
                        resolved.last_stop(&replay, u64::MAX, 0).map(|stop| (replay, stop))
                    };
                    let ticks = advance.map_or(earlier.start, |start| start + 1)..earlier.end;
                    match self.reverse_breakpoints.search_back(runner, ticks, examine) {
                        Ok(Some(found)) => return Ok(found),
                        Ok(None) if let Some(start) = advance => Invocation::Tick(start),
                        Ok(None) if first == Invocation::Init => first,
                        Ok(None) => return Err(entry),
                        Err(tick) => return Err((Invocation::Tick(tick), 0, Reason::Pause)),
                    }
                }
            };
        }
    }
}
