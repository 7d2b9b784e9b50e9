//! Execution control: the state machine that runs a game from one stop to the next.
//!
//! Each tick first runs as instrumented native code. If that hits a breakpoint, or the user is
//! stepping, the tick is replayed on the interpreter to find the step. If no step stops, the game's
//! own code completes the tick.

mod edit_and_continue;
mod real_time;
mod reverse;
mod test_reload;
mod why;

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use runs_analysis::Location;
use runs_codegen::Jit;
use runs_ir::{Game, Machine};
use runs_runtime::{FaultReport, Migration, Report, Runner};

use crate::breakpoint_cache::BreakpointCache;
use crate::breakpoints::Breakpoint;
use crate::frames::Frame;
use crate::instrumented::RunOutcome;
use crate::sources::SharedSources;
use crate::stop::{Reason, Stop};
use crate::target::DebugTarget;
use crate::test_run::{is_mid_advance, is_test};
use crate::tick_replay::{Invocation, InvocationKind, TickReplay};

/// The interpreter cannot catch up with native code, so a pause in a long tick stops this many
/// steps in.
const STEPS_INTO_LONG_TICK: u64 = 50_000;

/// The depth of a test's own steps.
const TEST_DEPTH: usize = 1;

/// Lives on the game's thread, and borrows the target for each operation.
pub struct Controller {
    /// If not, a fault stops the game only while stepping.
    pub stops_at_faults: bool,
    sources: SharedSources,
    pause: PauseFlag,
    emit: Box<dyn FnMut(Event) + Send>,
    forward_breakpoints: BreakpointCache,
    /// Without the logpoints.
    reverse_breakpoints: BreakpointCache,
    /// For running past every breakpoint.
    no_breakpoints: BreakpointCache,
    state: State,
    /// What runs next. The runner only counts ticks, so it cannot tell `init` and the view from a
    /// tick.
    next_kind: InvocationKind,
    /// The new tick whose inputs have been applied, and must not change any more.
    prepared: Option<u64>,
}

/// How far to run. A `dispatch:` and an `iterate:` count as calls, and a step continues into the
/// next tick or the one before. A pause or a fault stops any action sooner.
#[derive(Debug, Clone)]
pub enum ResumeAction {
    Continue,
    StepIn,
    StepOver,
    StepOut,
    ContinueBack,
    StepBack,
    /// To the very step before, even inside a call.
    StepBackIn,
    /// To the first step of a frame, past any breakpoint.
    Restart(Frame),
    /// To the start of the tick after that many, past any breakpoint.
    Goto(u64),
}

pub enum Event {
    Continued,
    Stopped(Arc<Stop>),
    /// The stop is at the same place, with other values.
    ValuesChanged(Arc<Stop>),
    /// The next stop results from a reload, and not from the user's request.
    Rerun {
        is_same_place: bool,
    },
    Output(String, Option<Location>),
    Reloaded(Box<Game>, Migration),
    /// The game resumed from a tick of older code, and its state was migrated to the newest.
    Resumed(Migration),
    /// The last tick is complete, or the game was resumed after a fault.
    Ended(Box<Report>),
    /// The game cannot go on.
    Failed(String),
}

/// Asks the controller to stop, from any thread. Whoever sets it clears it once the game has
/// stopped.
#[derive(Clone, Default)]
pub struct PauseFlag(Arc<AtomicBool>);

enum State {
    NotStarted,
    Running(StepPlan),
    Paused(Box<Paused>),
    Ended,
}

#[derive(Clone, Copy)]
struct StepPlan {
    goal: Goal,
    /// How many steps of this tick have already run.
    steps_done: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// Only a breakpoint, a fault or a pause stops the game.
    None,
    Entry,
    /// Any step that is no deeper than this.
    Depth(usize),
    Tick(u64),
}

struct Paused {
    replay: TickReplay,
    stop: Arc<Stop>,
    fault: Option<FaultReport>,
    /// The host's user chose this tick, so a reload must not cut history here.
    is_chosen_by_host: bool,
}

impl PauseFlag {
    pub fn set(&self, is_requested: bool) {
        self.0.store(is_requested, Ordering::Relaxed);
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Controller {
    pub fn new(
        sources: SharedSources,
        pause: PauseFlag,
        emit: impl FnMut(Event) + Send + 'static,
    ) -> Controller {
        let [forward_breakpoints, reverse_breakpoints, no_breakpoints] =
            [(); 3].map(|()| BreakpointCache::new(Vec::new(), &sources, &pause));
        Controller {
            stops_at_faults: true,
            sources,
            pause,
            emit: Box::new(emit),
            forward_breakpoints,
            reverse_breakpoints,
            no_breakpoints,
            state: State::NotStarted,
            next_kind: InvocationKind::Tick,
            prepared: None,
        }
    }

    pub fn set_breakpoints(&mut self, all: Vec<Arc<Breakpoint>>) {
        let stopping = all.iter().filter(|it| it.request.log_message.is_none()).cloned().collect();
        self.reverse_breakpoints = BreakpointCache::new(stopping, &self.sources, &self.pause);
        self.forward_breakpoints = BreakpointCache::new(all, &self.sources, &self.pause);
    }

    /// Starts running from where the game is, or from its `init` if it has not had a tick.
    pub fn start(&mut self, target: &mut dyn DebugTarget, stops_on_entry: bool) {
        if let State::NotStarted = self.state {
            let runner = target.runner();
            _ = runner.seek(runner.ticks());
            if runner.ticks() == 0 && Invocation::first(runner) == Invocation::Init {
                self.next_kind = InvocationKind::Init;
            }
            self.start_running(if stops_on_entry { Goal::Entry } else { Goal::None }, 0);
        }
    }

    /// Does nothing unless the game is stopped. A forward action only begins here, and continues
    /// with each [`Controller::advance`].
    pub fn resume(&mut self, target: &mut dyn DebugTarget, action: ResumeAction) {
        let Some(Paused { replay, stop, fault, .. }) = self.take_paused() else { return };
        (self.emit)(Event::Continued);
        if !self.seek_to(target.runner(), stop.invocation) {
            return self.start_running(Goal::Depth(usize::MAX), 0);
        }
        let goal = match action {
            ResumeAction::Continue => Goal::None,
            ResumeAction::StepIn => Goal::Depth(usize::MAX),
            ResumeAction::StepOver => Goal::Depth(stop.depth()),
            ResumeAction::StepOut => Goal::Depth(stop.depth() - 1),
            ResumeAction::ContinueBack => return self.run_backwards(target, &stop, 0),
            ResumeAction::StepBack => return self.run_backwards(target, &stop, stop.depth()),
            ResumeAction::StepBackIn => return self.run_backwards(target, &stop, usize::MAX),
            ResumeAction::Restart(Frame { call: 0, .. })
                if stop.code.is_test() && stop.invocation != Invocation::Init =>
            {
                self.seek_to(target.runner(), Invocation::Tick(0));
                return self.start_running(Goal::Tick(0), 0);
            }
            ResumeAction::Restart(frame) => return self.restart(target, replay, &stop, &frame),
            ResumeAction::Goto(tick) => {
                let (first, last) = target.runner().history().into_inner();
                self.seek_to(target.runner(), Invocation::Tick(tick.clamp(first, last)));
                if fault.is_some() && stop.invocation == Invocation::Init {
                    self.next_kind = InvocationKind::Init;
                }
                return self.start_running(Goal::Tick(tick), 0);
            }
        };
        self.start_running(goal, if fault.is_some() { 0 } else { stop.step + 1 });
        if let Some(fault) = fault {
            self.pass_fault(target, fault);
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Running(_))
    }

    /// Runs to the end of this tick, or to a stop inside it.
    pub fn advance(&mut self, target: &mut dyn DebugTarget) {
        let State::Running(plan) = self.state else { return };
        if self.is_new_tick(target.runner()) && self.prepared != Some(target.runner().ticks()) {
            match target.prepare() {
                Ok(true) => self.prepared = Some(target.runner().ticks()),
                Ok(false) => return self.end(target, None),
                Err(reason) => return self.fail(reason),
            }
        }
        let runner = target.runner();
        let (invocation, is_new) = (self.invocation(runner), self.is_new_tick(runner));
        let step_target = match plan.goal {
            Goal::None => None,
            Goal::Entry if invocation == Invocation::Init && is_test(runner.game()) => None,
            Goal::Entry => Some((usize::MAX, Reason::Entry)),
            // A step over an `advance` runs its ticks natively.
            Goal::Depth(..=TEST_DEPTH) if is_mid_advance(runner) => None,
            Goal::Depth(depth) => Some((depth, Reason::Step)),
            Goal::Tick(tick) => {
                (invocation >= Invocation::Tick(tick)).then_some((usize::MAX, Reason::Goto))
            }
        };
        let breakpoints = if let Goal::Tick(_) = plan.goal {
            &mut self.no_breakpoints
        } else {
            &mut self.forward_breakpoints
        };
        let must_replay = step_target.is_some() || self.pause.is_requested();
        let outcome = (!must_replay).then(|| breakpoints.run_instrumented(runner, invocation));
        let first_to_pause_at = match outcome {
            Some(RunOutcome::Completed) => return self.finish_invocation(target, is_new),
            Some(RunOutcome::Faulted) => return self.run_natively(target),
            Some(RunOutcome::HitBreakpoint) | None => 0,
            Some(RunOutcome::Interrupted) => plan.steps_done + STEPS_INTO_LONG_TICK,
        };

        let (replay, resolved) = breakpoints.replay(runner, invocation);
        let Controller { pause, emit, .. } = self;
        let goal = |step, depth: &dyn Fn() -> usize| match &step_target {
            Some((deepest, reason)) if depth() <= *deepest => Some(reason.clone()),
            _ => (step >= first_to_pause_at && pause.is_requested()).then_some(Reason::Pause),
        };
        let has_steps = invocation.kind() != InvocationKind::Tick
            || !replay.code.steps(replay.code.entry.program.root()).is_empty();
        let stop = match has_steps {
            true => resolved.first_stop(
                &replay,
                plan.steps_done,
                |step, stack| goal(step, &|| replay.depth(stack)),
                |text, location| emit(Event::Output(text, Some(location))),
            ),
            false => {
                goal(0, &|| 1).filter(|_| plan.steps_done == 0).map(|it| replay.stop_at(0, it))
            }
        };
        match stop {
            Some(stop) => self.report_stop(target, replay, stop, None),
            None => self.run_natively(target),
        }
    }

    fn run_natively(&mut self, target: &mut dyn DebugTarget) {
        let runner = target.runner();
        let (invocation, is_new) = (self.invocation(runner), self.is_new_tick(runner));
        let outcome = match invocation {
            Invocation::Init => {
                let (TickReplay { code, mut memory, .. }, _) =
                    self.no_breakpoints.replay(runner, invocation);
                let outcome =
                    Jit::compile(&code.entry).expect("it has been built before").run(&mut memory);
                outcome.map_err(|fault| FaultReport {
                    fault,
                    program: code.entry.program.clone(),
                    tick: None,
                })
            }
            // The view changes nothing, and the game continues after a fault in it.
            Invocation::View(_) => Ok(()),
            Invocation::Tick(_) if is_new => runner.tick(),
            Invocation::Tick(tick) => runner.seek(tick + 1).map_or_else(|_| runner.tick(), Ok),
        };
        let Err(report) = outcome else { return self.finish_invocation(target, is_new) };
        if is_new {
            self.emit_note(target.finish(Some(&report)));
        }
        let is_stepping = matches!(self.state, State::Running(it) if it.goal != Goal::None);
        if self.stops_at_faults || is_stepping || self.pause.is_requested() {
            let (replay, _) = self.no_breakpoints.replay(target.runner(), invocation);
            let stop = replay.stop_at_fault(report.fault.clone());
            self.report_stop(target, replay, stop, Some(report));
        } else {
            self.pass_fault(target, report);
        }
    }

    fn finish_invocation(&mut self, target: &mut dyn DebugTarget, is_new: bool) {
        if is_new {
            self.emit_note(target.finish(None));
        }
        let is_going_to_tick =
            matches!(self.state, State::Running(StepPlan { goal: Goal::Tick(_), .. }));
        let runs_view = self.next_kind != InvocationKind::View
            && !is_going_to_tick
            && self.forward_breakpoints.has_view_breakpoint(target.runner());
        self.next_kind = if runs_view { InvocationKind::View } else { InvocationKind::Tick };
        if let State::Running(StepPlan { goal, steps_done }) = &mut self.state {
            *steps_done = 0;
            // A test's frame lasts from one tick to the next.
            if let Goal::Depth(depth) = goal
                && !is_test(target.runner().game())
            {
                *depth = usize::MAX;
            }
        }
    }

    fn pass_fault(&mut self, target: &mut dyn DebugTarget, fault: FaultReport) {
        if self.next_kind == InvocationKind::Tick && target.survives_fault() {
            self.prepared = None;
        } else {
            self.end(target, Some(fault));
        }
    }

    fn start_running(&mut self, goal: Goal, steps_done: u64) {
        self.state = State::Running(StepPlan { goal, steps_done });
    }

    fn report_stop(
        &mut self,
        target: &mut dyn DebugTarget,
        replay: TickReplay,
        stop: Stop,
        fault: Option<FaultReport>,
    ) {
        let stop = self.enter_stop(target, replay, stop, fault);
        (self.emit)(Event::Stopped(stop));
    }

    fn enter_stop(
        &mut self,
        target: &mut dyn DebugTarget,
        replay: TickReplay,
        stop: Stop,
        fault: Option<FaultReport>,
    ) -> Arc<Stop> {
        let stop = Arc::new(stop);
        self.seek_to(target.runner(), stop.invocation);
        target.set_playing(false);
        let paused = Paused { replay, stop: stop.clone(), fault, is_chosen_by_host: false };
        self.state = State::Paused(Box::new(paused));
        stop
    }

    fn take_paused(&mut self) -> Option<Paused> {
        match mem::replace(&mut self.state, State::NotStarted) {
            State::Paused(paused) => return Some(*paused),
            other => self.state = other,
        }
        None
    }

    /// Returns whether history has that invocation. The host's user may have restarted the game.
    fn seek_to(&mut self, runner: &mut Runner, invocation: Invocation) -> bool {
        let exists = invocation >= Invocation::first(runner)
            && runner.seek(invocation.tick()).is_ok()
            && invocation.entry(runner).is_some();
        self.next_kind = if exists { invocation.kind() } else { InvocationKind::Tick };
        exists
    }

    fn invocation(&self, runner: &Runner) -> Invocation {
        match self.next_kind {
            InvocationKind::Init => Invocation::Init,
            InvocationKind::View => Invocation::View(runner.ticks()),
            InvocationKind::Tick => Invocation::Tick(runner.ticks()),
        }
    }

    fn is_new_tick(&self, runner: &Runner) -> bool {
        self.next_kind == InvocationKind::Tick && !runner.is_in_past()
    }

    fn emit_note(&mut self, note: Option<String>) {
        if let Some(note) = note {
            (self.emit)(Event::Output(note, None));
        }
    }

    fn end(&mut self, target: &mut dyn DebugTarget, fault: Option<FaultReport>) {
        self.state = State::Ended;
        target.set_playing(false);
        (self.emit)(Event::Ended(Box::new(Report { fault, ..target.runner().report() })));
    }

    fn fail(&mut self, reason: String) {
        self.state = State::Ended;
        (self.emit)(Event::Failed(reason));
    }
}
