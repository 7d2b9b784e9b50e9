//! Caches resolved breakpoints and instrumented code for each program version, and searches history
//! backwards for their hits.

use std::ops::Range;
use std::sync::Arc;

use runs_runtime::Runner;

use crate::breakpoints::Breakpoint;
use crate::controller::PauseFlag;
use crate::instrumented::{InstrumentedRun, RunOutcome};
use crate::resolved_breakpoints::ResolvedBreakpoints;
use crate::sources::SharedSources;
use crate::step_table::DebugCode;
use crate::tick_replay::{Invocation, TickReplay};

/// Enough for the tick and the view of a few versions.
const MAX_ENTRIES: usize = 8;

/// Ticks only run forwards, so a reverse search runs windows of exponentially growing length, up to
/// this.
const MAX_WINDOW_TICKS: u64 = 1 << 14;

pub(crate) struct BreakpointCache {
    breakpoints: Vec<Arc<Breakpoint>>,
    sources: SharedSources,
    pause: PauseFlag,
    /// The most recently used is first.
    entries: Vec<CacheEntry>,
}

struct CacheEntry {
    resolved: Arc<ResolvedBreakpoints>,
    instrumented: Option<InstrumentedRun>,
}

impl BreakpointCache {
    pub(crate) fn new(
        breakpoints: Vec<Arc<Breakpoint>>,
        sources: &SharedSources,
        pause: &PauseFlag,
    ) -> BreakpointCache {
        BreakpointCache {
            breakpoints,
            sources: sources.clone(),
            pause: pause.clone(),
            entries: Vec::new(),
        }
    }

    /// Prepares a replay on the interpreter. The runner must be at that tick.
    pub(crate) fn replay(
        &mut self,
        runner: &mut Runner,
        invocation: Invocation,
    ) -> (TickReplay, Arc<ResolvedBreakpoints>) {
        let resolved = self.lookup(runner, invocation).resolved.clone();
        let (code, pause) = (resolved.code.clone(), self.pause.clone());
        (TickReplay { invocation, memory: invocation.memory(runner, &code), code, pause }, resolved)
    }

    /// Runs the instrumented code. The runner must be at that tick.
    pub(crate) fn run_instrumented(
        &mut self,
        runner: &mut Runner,
        invocation: Invocation,
    ) -> RunOutcome {
        self.lookup(runner, invocation);
        let CacheEntry { resolved, instrumented } = &mut self.entries[0];
        let instrumented = instrumented.get_or_insert_with(|| InstrumentedRun::new(resolved));
        loop {
            let mut outcome = None;
            let mut run = |memory: &mut _| {
                let attempt;
                (attempt, outcome) = instrumented.run(memory, invocation.tick(), &self.pause);
                attempt
            };
            match invocation {
                Invocation::Tick(_) => runner.attempt_tick(run),
                _ => _ = run(&mut invocation.memory(runner, &resolved.code)),
            }
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
    }

    /// Whether the view of the moment that is shown has a breakpoint. No other view is run.
    pub(crate) fn has_view_breakpoint(&mut self, runner: &Runner) -> bool {
        let view = Invocation::View(runner.ticks());
        !self.breakpoints.is_empty()
            && runner.view().is_some()
            && view > Invocation::first(runner)
            && !self.lookup(runner, view).resolved.by_site.is_empty()
    }

    /// Calls `examine` on each of these ticks, and each view before one, that may hit a breakpoint,
    /// latest first, until it finds something. After a pause, the error is the earliest tick that
    /// was searched.
    pub(crate) fn search_back<T>(
        &mut self,
        runner: &mut Runner,
        mut ticks: Range<u64>,
        mut examine: impl FnMut(TickReplay, &ResolvedBreakpoints) -> Option<T>,
    ) -> Result<Option<T>, u64> {
        let seek = |runner: &mut Runner, tick| runner.seek(tick).expect("history has the tick");
        let mut length = 1;
        while !ticks.is_empty() && !self.breakpoints.is_empty() {
            let window = ticks.end.saturating_sub(length).max(ticks.start)..ticks.end;
            let mut candidates = Vec::new();
            seek(runner, window.start);
            for tick in window.clone() {
                let view = Invocation::View(tick);
                if self.has_view_breakpoint(runner)
                    && self.run_instrumented(runner, view) != RunOutcome::Completed
                {
                    candidates.push(view);
                }
                let outcome = self.run_instrumented(runner, Invocation::Tick(tick));
                if self.pause.is_requested() {
                    return Err(ticks.end);
                } else if outcome != RunOutcome::Completed {
                    candidates.push(Invocation::Tick(tick));
                    seek(runner, tick + 1);
                }
            }
            for invocation in candidates.into_iter().rev() {
                seek(runner, invocation.tick());
                let (replay, resolved) = self.replay(runner, invocation);
                match examine(replay, &resolved) {
                    _ if self.pause.is_requested() => return Err(invocation.tick() + 1),
                    None => {}
                    found => return Ok(found),
                }
            }
            (ticks.end, length) = (window.start, (length * 8).min(MAX_WINDOW_TICKS));
        }
        Ok(None)
    }

    fn lookup(&mut self, runner: &Runner, invocation: Invocation) -> &CacheEntry {
        let entry = invocation.entry(runner).expect("the game has that code");
        let is_for_entry =
            |cached: &CacheEntry| Arc::ptr_eq(&cached.resolved.code.entry.program, &entry.program);
        match self.entries.iter().position(is_for_entry) {
            Some(0) => {}
            Some(position) => self.entries[..=position].rotate_right(1),
            None => {
                let code = match invocation {
                    Invocation::View(_) => {
                        DebugCode::of_view(entry, &runner.game().tick, &self.sources.lock())
                    }
                    _ => DebugCode::new(entry, &self.sources.lock()),
                };
                let resolved =
                    Arc::new(ResolvedBreakpoints::new(code, &self.breakpoints, &self.sources));
                self.entries.truncate(MAX_ENTRIES - 1);
                self.entries.insert(0, CacheEntry { resolved, instrumented: None });
            }
        }
        &self.entries[0]
    }
}
