//! Edit and continue for a `test`, which runs again from its start so that it tests the new code.
//!
//! A stop inside an `advance` goes back to the same tick. Any other goes back to the same statement,
//! in whichever tick the test now reaches that.

use runs_runtime::Runner;

use super::edit_and_continue::Bookmark;
use super::{Controller, Event, Goal, State};
use crate::stop::Reason;
use crate::target::DebugTarget;
use crate::test_run::{has_ended, is_mid_advance};
use crate::tick_replay::{Invocation, InvocationKind};

impl Controller {
    pub(super) fn run_test_again(&mut self, target: &mut dyn DebugTarget) {
        let runner = target.runner();
        let mut place = match &self.state {
            State::Paused(it) => {
                Some((Bookmark::of(it), it.stop.invocation, it.stop.is_outside_ticks()))
            }
            _ => None,
        };
        if let Some((bookmark, Invocation::Tick(end), true)) = &mut place {
            for tick in 0..*end {
                if runner.seek(tick).is_ok() {
                    bookmark.visits += self.visits_in_next_tick(runner, bookmark);
                }
            }
        }
        let init_faults = runner.restart(runner.seed()).is_err();
        if init_faults && let Err(error) = runner.restart_allowing_init_fault() {
            return self.fail(error.to_string());
        }
        (self.next_kind, self.prepared) = (InvocationKind::Init, None);
        match place {
            None if let State::Running(plan) = self.state => self.start_running(plan.goal, 0),
            None => {}
            Some((bookmark, Invocation::Init, _)) => {
                self.rerun_to(target, &bookmark, Invocation::Init, false, Reason::Reload);
            }
            Some(_) if init_faults => {
                (self.emit)(Event::Rerun { is_same_place: false });
                self.start_running(Goal::Depth(0), 0);
                self.run_natively(target);
            }
            Some((mut bookmark, invocation, is_outside_ticks)) => {
                let tick = (!is_outside_ticks).then(|| invocation.tick());
                self.run_test_to(runner, &mut bookmark, tick);
                let invocation = Invocation::Tick(runner.ticks());
                self.rerun_to(target, &bookmark, invocation, false, Reason::Reload);
            }
        }
    }

    /// Runs up to that tick, or else to the one that has the bookmark's visit, and leaves in the
    /// bookmark only the visits of that tick. A fault or the test's end stops it sooner.
    fn run_test_to(&mut self, runner: &mut Runner, bookmark: &mut Bookmark, wanted: Option<u64>) {
        while Some(runner.ticks()) != wanted && !self.pause.is_requested() {
            let tick = runner.ticks();
            let visits =
                if wanted.is_none() { self.visits_in_next_tick(runner, bookmark) } else { 0 };
            if visits > bookmark.visits || runner.tick().is_err() {
                return;
            } else if has_ended(runner) {
                return runner.rewind(tick).expect("history has the last tick");
            }
            bookmark.visits -= visits;
        }
    }

    fn visits_in_next_tick(&mut self, runner: &mut Runner, bookmark: &Bookmark) -> usize {
        if is_mid_advance(runner) {
            return 0;
        }
        let (replay, _) = self.no_breakpoints.replay(runner, Invocation::Tick(runner.ticks()));
        bookmark.visits_in(&replay, u64::MAX)
    }
}
