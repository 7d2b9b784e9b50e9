//! Deterministic replay of one tick, `init` or view on the interpreter, from a copy of the memory
//! that it started with.

use std::cmp::Ordering;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use runs_interp::Activation;
use runs_ir::{EntryPoint, Fault, FaultKind, FunctionId};
use runs_runtime::{Runner, init_memory};
use runs_value::{Memory, Region};

use crate::controller::PauseFlag;
use crate::step_table::DebugCode;
use crate::stop::{CallSnapshot, Reason, Stop};

/// The interpreter would take minutes to use up a budget, so it gives up after this many steps.
const STEPS_TO_FIND_BUDGET_FAULT: u64 = 1 << 20;

/// One run of one of the game's entry points. Each number is how many ticks are complete.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Invocation {
    Init,
    /// The view draws what `init` or the tick before has left.
    View(u64),
    Tick(u64),
}

/// In the order in which they run, for one count of complete ticks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InvocationKind {
    Init,
    View,
    Tick,
}

pub(crate) struct TickReplay {
    pub(crate) invocation: Invocation,
    pub(crate) code: Arc<DebugCode>,
    pub(crate) memory: Memory,
    pub(crate) pause: PauseFlag,
}

impl Invocation {
    pub(crate) fn tick(self) -> u64 {
        let (Invocation::View(tick) | Invocation::Tick(tick)) = self else { return 0 };
        tick
    }

    pub(crate) fn kind(self) -> InvocationKind {
        match self {
            Invocation::Init => InvocationKind::Init,
            Invocation::View(_) => InvocationKind::View,
            Invocation::Tick(_) => InvocationKind::Tick,
        }
    }

    /// The earliest that history has.
    pub(crate) fn first(runner: &Runner) -> Invocation {
        let has_init = runner.first_game().is_some_and(|game| game.init.is_some());
        if has_init { Invocation::Init } else { Invocation::Tick(*runner.history().start()) }
    }

    /// Its code. For a tick or a view, the runner must be there.
    pub(crate) fn entry(self, runner: &Runner) -> Option<&EntryPoint> {
        match self {
            Invocation::Init => runner.first_game()?.init.as_ref(),
            Invocation::View(_) => runner.view(),
            Invocation::Tick(_) => Some(&runner.game().tick),
        }
    }

    /// The memory that it starts from. For a tick or a view, the runner must be there.
    pub(crate) fn memory(self, runner: &mut Runner, code: &DebugCode) -> Memory {
        match self {
            Invocation::Init => init_memory(&code.entry, runner.seed()).expect("it has run before"),
            Invocation::View(_) => view_memory(&code.entry, runner.memory()),
            Invocation::Tick(_) => runner.memory_for_tick().clone(),
        }
    }
}

impl Ord for Invocation {
    fn cmp(&self, other: &Invocation) -> Ordering {
        (self.tick(), self.kind()).cmp(&(other.tick(), other.kind()))
    }
}

impl PartialOrd for Invocation {
    fn partial_cmp(&self, other: &Invocation) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl TickReplay {
    /// Calls `visit` before each step, with the step's number and the stack.
    pub(crate) fn run(
        &self,
        mut visit: impl FnMut(u64, &[Activation]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Fault> {
        let mut observer = |stack: &[Activation]| visit(stack[stack.len() - 1].last_step, stack);
        self.code.interpreter.observe(&self.memory, &mut observer)
    }

    pub(crate) fn depth(&self, stack: &[Activation]) -> usize {
        self.code.depth(stack.iter().map(|call| (call.function, call.site)))
    }

    pub(crate) fn stop(&self, stack: &[Activation], reason: Reason) -> Stop {
        self.stop_with(stack[stack.len() - 1].last_step, self.copy(stack), reason)
    }

    /// If there is no such step, the stop has no values.
    pub(crate) fn stop_at(&self, step: u64, reason: Reason) -> Stop {
        let mut calls = self.stack_at(step);
        if calls.is_empty() {
            calls.push(CallSnapshot::without_values(
                self.code.entry.program.root(),
                Stop::NAME,
                None,
            ));
        }
        self.stop_with(step, calls, reason)
    }

    /// A fault unwinds the stack, so its values are those at the step that faulted.
    pub(crate) fn stop_at_fault(&self, fault: Fault) -> Stop {
        let (step, fault) =
            self.find_fault(fault.kind).map_or((None, fault), |(at, it)| (Some(at), it));
        let mut seen = step.map_or_else(Vec::new, |step| self.stack_at(step)).into_iter();
        let calls =
            fault.reported_frames(&self.code.entry.program).iter().map(|frame| match seen.next() {
                Some(call) => CallSnapshot { site: frame.site, slot: frame.slot, ..call },
                None => CallSnapshot::without_values(frame.function, frame.site, frame.slot),
            });
        let message = fault.message(&self.code.entry.program);
        let reason = Reason::Fault { code: fault.kind.code(), message };
        let mut stop = self.stop_with(step.unwrap_or(0), calls.collect(), reason);
        if let ([test], FaultKind::Precondition) = (&stop.calls[..], fault.kind)
            && fault.frames.len() == 1
            && self.code.is_test()
        {
            let (mut message, reads) =
                (fault.message(&self.code.entry.program), stop.reads_of_step(test));
            message.extend((!reads.is_empty()).then(|| format!(": {reads}")));
            stop.reason = Reason::Fault { code: Reason::FAILED_EXPECT, message };
        }
        stop
    }

    fn copy(&self, stack: &[Activation]) -> Vec<CallSnapshot> {
        stack.iter().map(|call| CallSnapshot::copy(call, &self.code)).collect()
    }

    fn stop_with(&self, step: u64, calls: Vec<CallSnapshot>, reason: Reason) -> Stop {
        let (invocation, code) = (self.invocation, self.code.clone());
        Stop {
            invocation,
            step,
            reason,
            code,
            calls,
            state_at_start: self.memory.get(Region::State),
        }
    }

    /// Reproduces the fault on the interpreter, and finds the last step of the call that it is in.
    fn find_fault(&self, kind: FaultKind) -> Option<(u64, Fault)> {
        let limit = if kind == FaultKind::Budget { STEPS_TO_FIND_BUDGET_FAULT } else { u64::MAX };
        let mut latest = Vec::<Option<(FunctionId, u64)>>::new();
        let rerun = self.run(|step, stack| {
            latest.resize(stack.len() - 1, None);
            latest.push(stack.last().map(|call| (call.function, step)));
            if step < limit && !self.pause.is_requested() { Continue(()) } else { Break(()) }
        });
        let fault = rerun.err().filter(|fault| fault.kind == kind)?;
        let frames = fault.reported_frames(&self.code.entry.program);
        let step = latest.iter().zip(frames).rev().find_map(|(latest, frame)| {
            latest.filter(|(function, _)| *function == frame.function).map(|(_, step)| step)
        })?;
        Some((step, fault))
    }

    fn stack_at(&self, wanted: u64) -> Vec<CallSnapshot> {
        let mut calls = Vec::new();
        _ = self.run(|step, stack| {
            if step < wanted {
                return Continue(());
            }
            calls = self.copy(stack);
            Break(())
        });
        calls
    }
}

fn view_memory(view: &EntryPoint, game: &Memory) -> Memory {
    let mut memory = Memory::new(view).expect("it has been built before");
    for field in view.requires.as_record().expect("a region is a record").fields() {
        let mut copy = |from| memory.copy_field(Region::Requires, &field.name, game, from);
        copy(Region::State).or_else(|_| copy(Region::Produces)).expect("the view is for this game");
    }
    memory
}
