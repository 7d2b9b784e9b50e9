//! Takes a game from one stop to the next.

mod backwards;
mod real_time;
mod revise;
mod why;

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use runs_analysis::Location;
use runs_codegen::Jit;
use runs_ir::{Game, Machine};
use runs_runtime::{FaultReport, Migration, Report, Runner};

use crate::breakpoints::Breakpoint;
use crate::frames::Frame;
use crate::lookout::Lookout;
use crate::scout::Verdict;
use crate::sources::SharedSources;
use crate::stop::{Reason, Stop};
use crate::take::{Part, Take, When};
use crate::venue::Venue;

/// The interpreter cannot catch up with native code, so a pause in a long tick goes this far in.
const STEPS_INTO_LONG_TICK: u64 = 50_000;

/// It lives on the game's thread, and is lent the game for each thing that it does.
pub struct Pilot {
    /// If not, only a step stops at one.
    pub stops_at_faults: bool,
    sources: SharedSources,
    pause: Pause,
    tell: Box<dyn FnMut(Event) + Send>,
    forwards: Lookout,
    /// Without the breakpoints that only log.
    backwards: Lookout,
    /// Without any.
    blind: Lookout,
    state: State,
    /// The runner is between two ticks, so it cannot say whether `init` or the view is being shown.
    part: Part,
    /// The new tick that has been given its inputs, which must then stay as they are.
    prepared: Option<u64>,
}

/// How far to go. A `dispatch:` and an `iterate:` count as calls, and a step goes on into the next
/// tick or the one before. A pause or a fault stops any motion sooner.
#[derive(Debug, Clone)]
pub enum Motion {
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
    /// The same place, with other values.
    Revised(Arc<Stop>),
    /// The next stop is where a reload has left the game, which nobody asked to move.
    Rerun {
        is_same_place: bool,
    },
    Said(String, Option<Location>),
    Reloaded(Box<Game>, Migration),
    /// The game goes on from a moment of older code, whose values have moved to the newest.
    Resumed(Migration),
    /// The last tick is complete, or the game was resumed after a fault.
    Ended(Box<Report>),
    /// The game cannot go on.
    Failed(String),
}

/// Asks the pilot to stop, from any thread. Whoever asks takes it back once that has happened.
#[derive(Clone, Default)]
pub struct Pause(Arc<AtomicBool>);

enum State {
    Waiting,
    Moving(Journey),
    Resting(Box<Rest>),
    Ended,
}

#[derive(Clone, Copy)]
struct Journey {
    goal: Goal,
    /// How many steps of this tick are behind it.
    passed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Nothing,
    Entry,
    /// Any step that is no deeper than this.
    Depth(usize),
    Tick(u64),
}

struct Rest {
    take: Take,
    stop: Arc<Stop>,
    fault: Option<FaultReport>,
    /// The venue's user chose this moment, so a reload leaves history to the venue too.
    is_followed: bool,
}

impl Pause {
    pub fn set(&self, is_asked: bool) {
        self.0.store(is_asked, Ordering::Relaxed);
    }

    pub(crate) fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Pilot {
    pub fn new(
        sources: SharedSources,
        pause: Pause,
        tell: impl FnMut(Event) + Send + 'static,
    ) -> Pilot {
        let [forwards, backwards, blind] =
            [(); 3].map(|()| Lookout::new(Vec::new(), &sources, &pause));
        Pilot {
            stops_at_faults: true,
            sources,
            pause,
            tell: Box::new(tell),
            forwards,
            backwards,
            blind,
            state: State::Waiting,
            part: Part::Tick,
            prepared: None,
        }
    }

    pub fn set_breakpoints(&mut self, all: Vec<Arc<Breakpoint>>) {
        let stopping = all.iter().filter(|it| it.wish.log_message.is_none()).cloned().collect();
        self.backwards = Lookout::new(stopping, &self.sources, &self.pause);
        self.forwards = Lookout::new(all, &self.sources, &self.pause);
    }

    /// Sets off from where the game is, or from its `init` if it has not had a tick.
    pub fn start(&mut self, venue: &mut dyn Venue, stops_on_entry: bool) {
        if let State::Waiting = self.state {
            let runner = venue.runner();
            _ = runner.seek(runner.ticks());
            if runner.ticks() == 0 && When::first(runner) == When::Init {
                self.part = Part::Init;
            }
            self.set_off(if stops_on_entry { Goal::Entry } else { Goal::Nothing }, 0);
        }
    }

    /// Does nothing unless the game is stopped. A motion forwards only begins here, and goes on
    /// with each [`Pilot::advance`].
    pub fn go(&mut self, venue: &mut dyn Venue, motion: Motion) {
        let Some(Rest { take, stop, fault, .. }) = self.leave_rest() else { return };
        (self.tell)(Event::Continued);
        if !self.visit(venue.runner(), stop.when) {
            return self.set_off(Goal::Depth(usize::MAX), 0);
        }
        let goal = match motion {
            Motion::Continue => Goal::Nothing,
            Motion::StepIn => Goal::Depth(usize::MAX),
            Motion::StepOver => Goal::Depth(stop.depth()),
            Motion::StepOut => Goal::Depth(stop.depth() - 1),
            Motion::ContinueBack => return self.go_back(venue, &stop, 0),
            Motion::StepBack => return self.go_back(venue, &stop, stop.depth()),
            Motion::StepBackIn => return self.go_back(venue, &stop, usize::MAX),
            Motion::Restart(frame) => return self.restart(venue, take, &stop, &frame),
            Motion::Goto(tick) => {
                let (first, last) = venue.runner().history().into_inner();
                self.visit(venue.runner(), When::Tick(tick.clamp(first, last)));
                if fault.is_some() && stop.when == When::Init {
                    self.part = Part::Init;
                }
                return self.set_off(Goal::Tick(tick), 0);
            }
        };
        self.set_off(goal, if fault.is_some() { 0 } else { stop.step + 1 });
        if let Some(fault) = fault {
            self.pass_fault(venue, fault);
        }
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.state, State::Moving(_))
    }

    /// Goes on to the end of this tick, or to a stop inside it.
    pub fn advance(&mut self, venue: &mut dyn Venue) {
        let State::Moving(journey) = self.state else { return };
        if self.is_new_tick(venue.runner()) && self.prepared != Some(venue.runner().ticks()) {
            match venue.prepare() {
                Ok(true) => self.prepared = Some(venue.runner().ticks()),
                Ok(false) => return self.end(venue, None),
                Err(reason) => return self.fail(reason),
            }
        }
        let runner = venue.runner();
        let (when, is_new) = (self.when(runner), self.is_new_tick(runner));
        let aim = match journey.goal {
            Goal::Nothing => None,
            Goal::Entry => Some((usize::MAX, Reason::Entry)),
            Goal::Depth(depth) => Some((depth, Reason::Step)),
            Goal::Tick(tick) => (when >= When::Tick(tick)).then_some((usize::MAX, Reason::Goto)),
        };
        let lookout =
            if let Goal::Tick(_) = journey.goal { &mut self.blind } else { &mut self.forwards };
        let must_look = aim.is_some() || self.pause.is_asked();
        let first_to_pause_at =
            match if must_look { Verdict::Tripped } else { lookout.scout(runner, when) } {
                Verdict::Clear => return self.complete(venue, is_new),
                Verdict::Faulted => return self.run_natively(venue),
                Verdict::Tripped => 0,
                Verdict::Interrupted => journey.passed + STEPS_INTO_LONG_TICK,
            };

        let (take, traps) = lookout.take(runner, when);
        let Pilot { pause, tell, .. } = self;
        let goal = |step, depth: &dyn Fn() -> usize| match &aim {
            Some((deepest, reason)) if depth() <= *deepest => Some(reason.clone()),
            _ => (step >= first_to_pause_at && pause.is_asked()).then_some(Reason::Pause),
        };
        let has_steps = when.part() != Part::Tick
            || !take.code.points(take.code.entry.program.root()).is_empty();
        let stop = match has_steps {
            true => traps.first_stop(
                &take,
                journey.passed,
                |step, stack| goal(step, &|| take.depth(stack)),
                |text, location| tell(Event::Said(text, Some(location))),
            ),
            false => goal(0, &|| 1).filter(|_| journey.passed == 0).map(|it| take.stop_at(0, it)),
        };
        match stop {
            Some(stop) => self.rest(venue, take, stop, None),
            None => self.run_natively(venue),
        }
    }

    fn run_natively(&mut self, venue: &mut dyn Venue) {
        let runner = venue.runner();
        let (when, is_new) = (self.when(runner), self.is_new_tick(runner));
        let outcome = match when {
            When::Init => {
                let (Take { code, mut memory, .. }, _) = self.blind.take(runner, when);
                let outcome =
                    Jit::compile(&code.entry).expect("it has been built before").run(&mut memory);
                outcome.map_err(|fault| FaultReport {
                    fault,
                    program: code.entry.program.clone(),
                    tick: None,
                })
            }
            // It changes nothing, and the game goes on after a fault in it.
            When::View(_) => Ok(()),
            When::Tick(_) if is_new => runner.tick(),
            When::Tick(tick) => runner.seek(tick + 1).map_or_else(|_| runner.tick(), Ok),
        };
        let Err(report) = outcome else { return self.complete(venue, is_new) };
        if is_new {
            self.say(venue.finish(Some(&report)));
        }
        let is_stepping = matches!(self.state, State::Moving(it) if it.goal != Goal::Nothing);
        if self.stops_at_faults || is_stepping || self.pause.is_asked() {
            let (take, _) = self.blind.take(venue.runner(), when);
            let stop = take.stop_at_fault(report.fault.clone());
            self.rest(venue, take, stop, Some(report));
        } else {
            self.pass_fault(venue, report);
        }
    }

    fn complete(&mut self, venue: &mut dyn Venue, is_new: bool) {
        if is_new {
            self.say(venue.finish(None));
        }
        let is_going_to_tick =
            matches!(self.state, State::Moving(Journey { goal: Goal::Tick(_), .. }));
        let draws = self.part != Part::View
            && !is_going_to_tick
            && self.forwards.watches_view(venue.runner());
        self.part = if draws { Part::View } else { Part::Tick };
        if let State::Moving(Journey { goal, passed }) = &mut self.state {
            *passed = 0;
            if let Goal::Depth(depth) = goal {
                *depth = usize::MAX;
            }
        }
    }

    fn pass_fault(&mut self, venue: &mut dyn Venue, fault: FaultReport) {
        if self.part == Part::Tick && venue.survives_fault() {
            self.prepared = None;
        } else {
            self.end(venue, Some(fault));
        }
    }

    fn set_off(&mut self, goal: Goal, passed: u64) {
        self.state = State::Moving(Journey { goal, passed });
    }

    fn rest(&mut self, venue: &mut dyn Venue, take: Take, stop: Stop, fault: Option<FaultReport>) {
        let stop = self.settle(venue, take, stop, fault);
        (self.tell)(Event::Stopped(stop));
    }

    fn settle(
        &mut self,
        venue: &mut dyn Venue,
        take: Take,
        stop: Stop,
        fault: Option<FaultReport>,
    ) -> Arc<Stop> {
        let stop = Arc::new(stop);
        self.visit(venue.runner(), stop.when);
        venue.set_playing(false);
        let rest = Rest { take, stop: stop.clone(), fault, is_followed: false };
        self.state = State::Resting(Box::new(rest));
        stop
    }

    fn leave_rest(&mut self) -> Option<Rest> {
        match mem::replace(&mut self.state, State::Waiting) {
            State::Resting(rest) => return Some(*rest),
            other => self.state = other,
        }
        None
    }

    /// Says whether history has that moment. The venue's user may have started the game anew.
    fn visit(&mut self, runner: &mut Runner, when: When) -> bool {
        let is_there = when >= When::first(runner)
            && runner.seek(when.tick()).is_ok()
            && when.entry(runner).is_some();
        self.part = if is_there { when.part() } else { Part::Tick };
        is_there
    }

    fn when(&self, runner: &Runner) -> When {
        match self.part {
            Part::Init => When::Init,
            Part::View => When::View(runner.ticks()),
            Part::Tick => When::Tick(runner.ticks()),
        }
    }

    fn is_new_tick(&self, runner: &Runner) -> bool {
        self.part == Part::Tick && !runner.is_in_past()
    }

    fn say(&mut self, note: Option<String>) {
        if let Some(note) = note {
            (self.tell)(Event::Said(note, None));
        }
    }

    fn end(&mut self, venue: &mut dyn Venue, fault: Option<FaultReport>) {
        self.state = State::Ended;
        venue.set_playing(false);
        (self.tell)(Event::Ended(Box::new(Report { fault, ..venue.runner().report() })));
    }

    fn fail(&mut self, reason: String) {
        self.state = State::Ended;
        (self.tell)(Event::Failed(reason));
    }
}
