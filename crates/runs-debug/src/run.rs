//! Takes a game from one stop to the next.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use runs_interp::Activation;
use runs_ir::{Fault, FaultKind, FunctionId};

use crate::breakpoints::Traps;
use crate::debugger::Event;
use crate::outline::{Code, GameCode, Stage};
use crate::stop::{Call, Reason, Stop};
use crate::timeline::Timeline;

/// The interpreter would take minutes to use up a budget, so it gives up after this many steps.
const STEPS_TO_FIND_BUDGET_FAULT: u64 = 1 << 20;

/// How far to go. A breakpoint, a pause or a fault stops any of these sooner.
///
/// A `dispatch:` and an `iterate:` count as calls. At the end of a tick, a step goes on to the
/// start of the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Continue,
    StepIn,
    StepOver,
    StepOut,
}

/// A game that has been told to move. It may be sent to another thread, while the
/// [`Debugger`](crate::Debugger) stays behind to pause it and change its breakpoints.
#[must_use]
pub struct Run {
    timeline: Timeline,
    code: Arc<GameCode>,
    watch: Watch,
}

/// A game that has come to rest, for [`Debugger::halt`](crate::Debugger::halt).
#[must_use]
pub struct Halt {
    pub(crate) timeline: Timeline,
    pub(crate) event: Event,
}

/// What another thread may change during a run.
#[derive(Default)]
pub(crate) struct Controls {
    pause: AtomicBool,
    traps: Mutex<Arc<Traps>>,
    traps_changed: AtomicBool,
}

/// Decides at each step whether to stop.
struct Watch {
    controls: Arc<Controls>,
    traps: Arc<Traps>,
    /// How many steps of this tick had been seen at the last stop.
    seen: u64,
    /// Any step that is no deeper than this ends the motion.
    goal: Option<(usize, Reason)>,
}

impl Run {
    pub(crate) fn new(
        timeline: Timeline,
        code: Arc<GameCode>,
        controls: Arc<Controls>,
        from: Option<&Stop>,
        motion: Motion,
    ) -> Run {
        let goal = match (motion, from) {
            (Motion::Continue, _) => None,
            (_, None) => Some((usize::MAX, Reason::Entry)),
            (Motion::StepIn, _) => Some((usize::MAX, Reason::Step)),
            (Motion::StepOver, Some(stop)) => Some((stop.depth(), Reason::Step)),
            (Motion::StepOut, Some(stop)) => Some((stop.depth() - 1, Reason::Step)),
        };
        controls.pause.store(false, Ordering::Relaxed);
        let (traps, seen) = (controls.traps(), from.map_or(0, |stop| stop.step + 1));
        Run { timeline, code, watch: Watch { controls, traps, seen, goal } }
    }

    /// Blocks until the game stops or ends.
    pub fn go(mut self) -> Halt {
        let event = loop {
            if let Some(report) = self.timeline.ending() {
                break Event::Ended(Box::new(report));
            }
            if let Some(stop) = self.finish_tick() {
                break Event::Stopped(Arc::new(stop));
            }
            self.watch.start_tick();
        };
        Halt { timeline: self.timeline, event }
    }

    fn finish_tick(&mut self) -> Option<Stop> {
        let code = self.code.of(self.timeline.stage()).clone();
        let result = match self.watch.can_stop_in(code.stage) {
            true => self.watch_tick(&code),
            false => self.timeline.run().map(|()| None),
        };
        result.unwrap_or_else(|fault| Some(self.stop_at_fault(&code, fault)))
    }

    fn watch_tick(&mut self, code: &Arc<Code>) -> Result<Option<Stop>, Fault> {
        let (tick, root) = (self.timeline.tick(), code.entry.program.root());
        // A game with no steps at all must still come to rest when it is asked to.
        if code.stage == Stage::Tick
            && code.points(root).is_empty()
            && let Some(reason) = self.watch.reason_at_start()
        {
            let calls = vec![Call::unseen(root, Stop::NAME, None)];
            return Ok(Some(Stop { code: code.clone(), tick, step: 0, reason, calls }));
        }
        let (mut step, mut stop) = (0, None);
        self.timeline.watch(&mut |stack| {
            if let Some(reason) = self.watch.reason_at(code, step, stack) {
                let calls = stack.iter().map(Call::copy).collect();
                stop = Some(Stop { code: code.clone(), tick, step, reason, calls });
                return ControlFlow::Break(());
            }
            step += 1;
            ControlFlow::Continue(())
        })?;
        Ok(stop)
    }

    /// A fault unwinds the stack, so its values are those at the step that faulted.
    fn stop_at_fault(&mut self, code: &Arc<Code>, fault: Fault) -> Stop {
        let tick = self.timeline.tick();
        let (step, fault) = self.find(fault.kind).map_or((None, fault), |(at, it)| (Some(at), it));
        let mut seen = step.map_or_else(Vec::new, |step| self.stack_at(step)).into_iter();
        let calls = fault.frames.iter().map(|frame| match seen.next() {
            Some(call) => Call { site: frame.site, slot: frame.slot, ..call },
            None => Call::unseen(frame.function, frame.site, frame.slot),
        });
        let calls = calls.collect();
        let message = fault.message(&code.entry.program);
        let reason = Reason::Fault { code: fault.kind.code(), message };
        self.timeline.abandon();
        Stop { code: code.clone(), tick, step: step.unwrap_or(0), reason, calls }
    }

    /// The fault as the interpreter meets it, and the last step of the call that it is in.
    fn find(&mut self, kind: FaultKind) -> Option<(u64, Fault)> {
        let limit = if kind == FaultKind::Budget { STEPS_TO_FIND_BUDGET_FAULT } else { u64::MAX };
        let (mut step, mut latest) = (0, Vec::<Option<(FunctionId, u64)>>::new());
        let rerun = self.timeline.rehearse(&mut |stack| {
            latest.resize(stack.len() - 1, None);
            latest.push(stack.last().map(|call| (call.function, step)));
            step += 1;
            if step < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let fault = rerun.filter(|fault| fault.kind == kind)?;
        let step = latest.iter().zip(&fault.frames).rev().find_map(|(latest, frame)| {
            latest.filter(|(function, _)| *function == frame.function).map(|(_, step)| step)
        })?;
        Some((step, fault))
    }

    fn stack_at(&mut self, step: u64) -> Vec<Call> {
        let (mut earlier, mut calls) = (0..step, Vec::new());
        self.timeline.rehearse(&mut |stack| {
            if earlier.next().is_some() {
                return ControlFlow::Continue(());
            }
            calls.extend(stack.iter().map(Call::copy));
            ControlFlow::Break(())
        });
        calls
    }
}

impl Controls {
    pub(crate) fn pause(&self) {
        self.pause.store(true, Ordering::Relaxed);
    }

    pub(crate) fn set_traps(&self, traps: Traps) {
        *self.traps.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(traps);
        self.traps_changed.store(true, Ordering::Release);
    }

    fn traps(&self) -> Arc<Traps> {
        self.traps_changed.swap(false, Ordering::Acquire);
        self.traps.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Watch {
    fn start_tick(&mut self) {
        self.seen = 0;
        if let Some((depth, _)) = &mut self.goal {
            *depth = usize::MAX;
        }
    }

    fn can_stop_in(&mut self, stage: Stage) -> bool {
        self.goal.is_some() || self.pause().is_some() || self.traps().any_in(stage)
    }

    fn reason_at_start(&self) -> Option<Reason> {
        self.goal_at(|| 1).or_else(|| self.pause()).filter(|_| self.seen == 0)
    }

    fn reason_at(&mut self, code: &Code, step: u64, stack: &[Activation]) -> Option<Reason> {
        let top = stack.last().filter(|_| step >= self.seen)?;
        let hit = self.traps().at(code.stage, top.function, top.site);
        if !hit.is_empty() {
            return Some(Reason::Breakpoint(hit.to_vec()));
        }
        let depth = || code.depth(stack.iter().map(|call| (call.function, call.site)));
        self.goal_at(depth).or_else(|| self.pause())
    }

    fn goal_at(&self, depth: impl FnOnce() -> usize) -> Option<Reason> {
        let (deepest, reason) = self.goal.as_ref()?;
        (depth() <= *deepest).then(|| reason.clone())
    }

    fn pause(&self) -> Option<Reason> {
        self.controls.pause.load(Ordering::Relaxed).then_some(Reason::Pause)
    }

    fn traps(&mut self) -> &Traps {
        if self.controls.traps_changed.load(Ordering::Relaxed) {
            self.traps = self.controls.traps();
        }
        &self.traps
    }
}
