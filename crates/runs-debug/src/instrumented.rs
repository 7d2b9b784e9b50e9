//! Runs a tick as instrumented native code, which traps if anything in it would stop the game.
//!
//! The run is speculative: after a trap or a fault the tick is rolled back, from a backup or from
//! history.

mod rewrite;
mod watchpoint;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use runs_codegen::Jit;
use runs_ir::{EntryPoint, Fault, FaultKind, Machine};
use runs_runtime::Attempt;
use runs_value::{ExtraInput, Memory};
use runs_workspace::stack_bytes;

use self::rewrite::{TRAP_SITE, instrument};
use crate::controller::PauseFlag;
use crate::resolved_breakpoints::ResolvedBreakpoints;

/// A tick of more loop rounds than this is long. Native code cannot be interrupted, so such a tick
/// runs on another thread, which a pause abandons.
const SHORT_TICK_ROUNDS: u64 = 1 << 22;
const SHORT_TICK_TIME: Duration = Duration::from_millis(5);

/// Rolling a tick back replays history from a snapshot. Rollbacks come in runs, so for this many
/// ticks after one the memory is backed up first.
const BACKUP_TICKS: u32 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunOutcome {
    /// The tick is complete. After any other outcome it is rolled back.
    Completed,
    HitBreakpoint,
    /// The game's own code faults before any breakpoint.
    Faulted,
    Interrupted,
}

pub(crate) struct InstrumentedRun {
    entry: EntryPoint,
    /// The input that passes `tick`, if a condition uses it.
    tick_input: Option<ExtraInput>,
    /// `None` until it is needed, and after the thread that had it was abandoned.
    jit: Option<Jit>,
    are_ticks_long: bool,
    backup_ticks_left: u32,
    backup: Option<Memory>,
}

impl InstrumentedRun {
    pub(crate) fn new(resolved: &ResolvedBreakpoints) -> InstrumentedRun {
        let (entry, tick_input) = instrument(resolved);
        // Ill-formed IR would otherwise only show as every tick being interpreted.
        debug_assert_eq!(runs_ir::verify(&entry), Ok(()));
        InstrumentedRun {
            entry,
            tick_input,
            jit: None,
            are_ticks_long: false,
            backup_ticks_left: 0,
            backup: None,
        }
    }

    /// No outcome means that the tick must be run again.
    pub(crate) fn run(
        &mut self,
        memory: &mut Memory,
        tick: u64,
        pause: &PauseFlag,
    ) -> (Attempt, Option<RunOutcome>) {
        if self.jit.is_none() {
            self.jit = Jit::compile(&self.entry).ok();
        }
        // Conditions can make a game too large to compile, and the interpreter then runs every
        // tick.
        let Some(jit) = &mut self.jit else {
            return (Attempt::Untouched, Some(RunOutcome::HitBreakpoint));
        };
        if self.are_ticks_long {
            let outcome = self.run_interruptibly(memory, tick, pause);
            let attempt = if outcome == RunOutcome::Completed {
                Attempt::Completed
            } else {
                Attempt::Untouched
            };
            return (attempt, Some(outcome));
        }
        let has_backup = self.backup_ticks_left > 0;
        if has_backup {
            self.backup_ticks_left -= 1;
            self.backup.get_or_insert_with(|| memory.clone()).clone_from(memory);
        }
        jit.set_budget(self.entry.budget.min(SHORT_TICK_ROUNDS));
        let Err(fault) = run(jit, self.tick_input.as_ref(), memory, tick) else {
            return (Attempt::Completed, Some(RunOutcome::Completed));
        };
        self.backup_ticks_left = BACKUP_TICKS;
        self.are_ticks_long = fault.kind == FaultKind::Budget;
        let attempt = match self.backup.as_mut().filter(|_| has_backup) {
            Some(backup) => {
                std::mem::swap(memory, backup);
                Attempt::Untouched
            }
            None => Attempt::Aborted,
        };
        (attempt, (!self.are_ticks_long).then(|| classify_fault(&fault)))
    }

    fn run_interruptibly(
        &mut self,
        memory: &mut Memory,
        tick: u64,
        pause: &PauseFlag,
    ) -> RunOutcome {
        let mut jit = self.jit.take().expect("it has been compiled");
        jit.set_budget(self.entry.budget);
        let (started, tick_input, mut copy) =
            (Instant::now(), self.tick_input.clone(), memory.clone());
        let (finished, results) = mpsc::channel();
        let work = move || {
            let result = run(&mut jit, tick_input.as_ref(), &mut copy, tick);
            _ = finished.send((jit, result.map(|()| copy)));
        };
        thread::Builder::new()
            .stack_size(stack_bytes())
            .spawn(work)
            .expect("a thread can be started");
        while !pause.is_requested() {
            let (jit, result) = match results.recv_timeout(SHORT_TICK_TIME) {
                Err(RecvTimeoutError::Timeout) => continue,
                received => received.expect("native code does not panic"),
            };
            self.jit = Some(jit);
            self.are_ticks_long = started.elapsed() > SHORT_TICK_TIME;
            return result
                .map(|after| *memory = after)
                .map_or_else(|it| classify_fault(&it), |()| RunOutcome::Completed);
        }
        RunOutcome::Interrupted
    }
}

fn run(
    jit: &mut Jit,
    tick_input: Option<&ExtraInput>,
    memory: &mut Memory,
    tick: u64,
) -> Result<(), Fault> {
    match tick_input {
        Some(tick_input) => tick_input.with_value(memory, tick as i64, |memory| jit.run(memory)),
        None => jit.run(memory),
    }
}

fn classify_fault(fault: &Fault) -> RunOutcome {
    if fault.frames.iter().any(|at| at.site == TRAP_SITE) {
        RunOutcome::HitBreakpoint
    } else {
        RunOutcome::Faulted
    }
}
