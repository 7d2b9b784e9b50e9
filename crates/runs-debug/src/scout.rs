//! Runs a tick as native code, unless something in it would stop the game.

mod instrument;
mod watch;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use runs_codegen::Jit;
use runs_ir::{Entry, ExtraInput, Fault, FaultKind, Machine, Memory};
use runs_runtime::Attempt;
use runs_workspace::STACK_BYTES;

use self::instrument::{TRAP, instrument};
use crate::pilot::Pause;
use crate::traps::Traps;

/// A tick of more loop rounds than this is long. Native code cannot be interrupted, so such a tick
/// runs on another thread, which a pause leaves behind.
const SHORT_TICK_ROUNDS: u64 = 1 << 22;
const SHORT_TICK_TIME: Duration = Duration::from_millis(5);

/// Undoing a tick replays history from a snapshot. Where one tick was undone more may be, so for
/// this many after it the memory is copied first.
const WARY_TICKS: u32 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// The tick is complete. After any other verdict it has not begun.
    Clear,
    Tripped,
    /// The game's own code faults before any breakpoint.
    Faulted,
    Interrupted,
}

pub(crate) struct Scout {
    entry: Entry,
    /// How the code learns `tick`, if a condition uses it.
    clock: Option<ExtraInput>,
    /// `None` until it is needed, and after a thread has been left behind with it.
    jit: Option<Jit>,
    are_ticks_long: bool,
    wary_for: u32,
    backup: Option<Memory>,
}

impl Scout {
    pub(crate) fn new(traps: &Traps) -> Scout {
        let (entry, clock) = instrument(traps);
        Scout { entry, clock, jit: None, are_ticks_long: false, wary_for: 0, backup: None }
    }

    /// No verdict means that the tick must be tried again.
    pub(crate) fn run(
        &mut self,
        memory: &mut Memory,
        tick: u64,
        pause: &Pause,
    ) -> (Attempt, Option<Verdict>) {
        if self.jit.is_none() {
            self.jit = Jit::compile(&self.entry).ok();
        }
        // Conditions can make a game too large to compile, and the interpreter then has every tick.
        let Some(jit) = &mut self.jit else { return (Attempt::Untouched, Some(Verdict::Tripped)) };
        if self.are_ticks_long {
            let verdict = self.run_aside(memory, tick, pause);
            let attempt =
                if verdict == Verdict::Clear { Attempt::Completed } else { Attempt::Untouched };
            return (attempt, Some(verdict));
        }
        let is_wary = self.wary_for > 0;
        if is_wary {
            self.wary_for -= 1;
            self.backup.get_or_insert_with(|| memory.clone()).clone_from(memory);
        }
        jit.set_budget(self.entry.budget.min(SHORT_TICK_ROUNDS));
        let Err(fault) = run(jit, self.clock.as_ref(), memory, tick) else {
            return (Attempt::Completed, Some(Verdict::Clear));
        };
        self.wary_for = WARY_TICKS;
        self.are_ticks_long = fault.kind == FaultKind::Budget;
        let attempt = match self.backup.as_mut().filter(|_| is_wary) {
            Some(backup) => {
                std::mem::swap(memory, backup);
                Attempt::Untouched
            }
            None => Attempt::Spoilt,
        };
        (attempt, (!self.are_ticks_long).then(|| verdict(&fault)))
    }

    fn run_aside(&mut self, memory: &mut Memory, tick: u64, pause: &Pause) -> Verdict {
        let mut jit = self.jit.take().expect("it has been compiled");
        jit.set_budget(self.entry.budget);
        let (started, clock, mut copy) = (Instant::now(), self.clock.clone(), memory.clone());
        let (finished, outcomes) = mpsc::channel();
        let work = move || {
            let outcome = run(&mut jit, clock.as_ref(), &mut copy, tick);
            _ = finished.send((jit, outcome.map(|()| copy)));
        };
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(work)
            .expect("a thread can be started");
        while !pause.is_asked() {
            let (jit, outcome) = match outcomes.recv_timeout(SHORT_TICK_TIME) {
                Err(RecvTimeoutError::Timeout) => continue,
                received => received.expect("native code does not panic"),
            };
            self.jit = Some(jit);
            self.are_ticks_long = started.elapsed() > SHORT_TICK_TIME;
            return outcome
                .map(|after| *memory = after)
                .map_or_else(|it| verdict(&it), |()| Verdict::Clear);
        }
        Verdict::Interrupted
    }
}

fn run(
    jit: &mut Jit,
    clock: Option<&ExtraInput>,
    memory: &mut Memory,
    tick: u64,
) -> Result<(), Fault> {
    match clock {
        Some(clock) => clock.lend(memory, tick as i64, |memory| jit.run(memory)),
        None => jit.run(memory),
    }
}

fn verdict(fault: &Fault) -> Verdict {
    if fault.frames.iter().any(|at| at.site == TRAP) { Verdict::Tripped } else { Verdict::Faulted }
}
