//! Edit and continue: changing the state or the code of a stopped game.
//!
//! The tick is then replayed from its start to the same place. Step counts do not survive such a
//! change, so the place is found again by its call stack and by how often that stack had been
//! reached.

use std::ops::ControlFlow::{Break, Continue};

use runs_interp::Activation;
use runs_ir::{EntryPoint, FunctionId, Game, Site};
use runs_runtime::Migration;
use serde_json::Value as Json;

use super::{Controller, Event, Goal, Paused, State};
use crate::path::StatePath;
use crate::position_map::Anchor;
use crate::step_table::DebugCode;
use crate::stop::Reason;
use crate::target::DebugTarget;
use crate::test_run::is_test;
use crate::tick_replay::{Invocation, InvocationKind, TickReplay};
use crate::variable::Variable;

/// Identifies a place in a tick in a way that survives changes to the code and the values.
pub(super) struct Bookmark {
    /// The step and the slot of each call. A function that has no steps has no anchor.
    calls: Vec<(Option<Anchor>, Option<u32>)>,
    /// How many times the tick had reached this place before, as in a loop.
    pub(super) visits: usize,
}

/// A bookmark's calls in one version of the code.
struct ResolvedBookmark<'a> {
    code: &'a DebugCode,
    calls: Vec<(StepInstances, Option<u32>)>,
}

/// One step of a declaration, in each of its instances.
type StepInstances = Vec<(FunctionId, Site)>;

impl Controller {
    /// Sets a part of the state at the start of this tick, and returns its value at the stop.
    pub fn set_state(
        &mut self,
        target: &mut dyn DebugTarget,
        path: &StatePath,
        value: &Json,
    ) -> Result<Variable, String> {
        let State::Paused(paused) = &self.state else { return Err("the game is running".into()) };
        let invocation = paused.stop.invocation;
        if invocation == Invocation::Init {
            return Err("the state can be set once `init` is over".into());
        } else if !self.seek_to(target.runner(), invocation) {
            return Err("history no longer has this tick".into());
        }
        let was_in_past = target.runner().is_in_past();
        let resumed =
            target.runner().edit(&path.to_string(), value).map_err(|it| it.to_string())?;
        if let Some(migration) = resumed {
            (self.emit)(Event::Resumed(migration));
        }
        self.rerun(target, invocation, was_in_past, Reason::Edit);
        let State::Paused(paused) = &self.state else { return Err("the game has ended".into()) };
        paused
            .stop
            .state(path)
            .ok_or_else(|| format!("`{path}` is set, but it is not there at this step"))
    }

    /// To be called when new code has been swapped in, with the migration that this made at the end
    /// of history.
    pub fn reloaded(&mut self, target: &mut dyn DebugTarget, mut migration: Migration) {
        let runner = target.runner();
        let game = Box::new(runner.newest_game().clone());
        if is_test(&game) {
            (self.emit)(Event::Reloaded(game, Migration::default()));
            return self.run_test_again(target);
        }
        let State::Paused(paused) = &self.state else {
            return (self.emit)(Event::Reloaded(game, migration));
        };
        let (mut invocation, old) = (paused.stop.invocation, &paused.replay.code.entry);
        if paused.is_chosen_by_host {
            (self.emit)(Event::Reloaded(game, migration));
            (self.emit)(Event::Rerun { is_same_place: true });
            let stop = self.pause_at_shown_tick(runner, Reason::Reload);
            return (self.emit)(Event::Stopped(stop));
        }
        let new = match invocation {
            Invocation::Init => game.init.as_ref(),
            Invocation::View(_) => runner.newest_view(),
            Invocation::Tick(_) => Some(&game.tick),
        };
        // A save that changes no code must not discard the later ticks.
        let is_unchanged = new.is_some_and(|new| has_same_code(old, new))
            && (invocation.kind() != InvocationKind::View
                || has_same_code(&runner.game().tick, &game.tick))
            && (invocation == Invocation::Init || has_same_reload(runner.game(), &game));
        if is_unchanged && (invocation == Invocation::Init || runner.is_in_past()) {
            return (self.emit)(Event::Reloaded(game, migration));
        }
        if invocation == Invocation::Init {
            if let Err(error) = runner.restart_allowing_init_fault() {
                return self.fail(error.to_string());
            }
            (invocation, migration) = (Invocation::first(runner), Migration::default());
        } else if new.is_none() {
            invocation = Invocation::Tick(invocation.tick());
        }
        if invocation < Invocation::first(runner) || runner.seek(invocation.tick()).is_err() {
            return (self.emit)(Event::Reloaded(game, migration));
        }
        // Resuming in the past migrates this tick's values, and not those at the end of history.
        let was_in_past = runner.is_in_past();
        (self.emit)(Event::Reloaded(game, runner.resume().unwrap_or(migration)));
        self.rerun(target, invocation, was_in_past, Reason::Reload);
    }

    /// Runs to the place of the stop again. History must end at that tick.
    pub(super) fn rerun(
        &mut self,
        target: &mut dyn DebugTarget,
        invocation: Invocation,
        was_in_past: bool,
        reason: Reason,
    ) {
        let State::Paused(paused) = &self.state else { return };
        self.rerun_to(target, &Bookmark::of(paused), invocation, was_in_past, reason);
    }

    pub(super) fn rerun_to(
        &mut self,
        target: &mut dyn DebugTarget,
        bookmark: &Bookmark,
        invocation: Invocation,
        was_in_past: bool,
        reason: Reason,
    ) {
        let State::Paused(paused) = &self.state else { return };
        let had_fault = paused.fault.is_some();
        // A view at the end of history comes before the next tick's inputs.
        if paused.stop.invocation.kind() != InvocationKind::View || was_in_past {
            self.prepared = (invocation != Invocation::Init).then_some(invocation.tick());
            if let Err(reason) = target.rewind(self.prepared) {
                return self.fail(reason);
            }
        }
        if had_fault {
            // This clears the host's fault, which recurs if it has not been fixed.
            target.set_playing(true);
        }
        // Older code may have had a view that the newest lacks.
        let invocation = if self.seek_to(target.runner(), invocation) {
            invocation
        } else {
            Invocation::Tick(invocation.tick())
        };
        let (replay, _) = self.no_breakpoints.replay(target.runner(), invocation);
        let found = bookmark.find(&replay);
        let is_same_place = !had_fault && found.is_some_and(|(_, is_exact)| is_exact);
        if reason == Reason::Reload {
            (self.emit)(Event::Rerun { is_same_place });
        } else if !is_same_place {
            (self.emit)(Event::Continued);
        }
        let Some((step, _)) = found else {
            self.start_running(Goal::Depth(0), 0);
            self.run_natively(target);
            return self.run_unpaced(target);
        };
        let event = if is_same_place && reason == Reason::Edit {
            Event::ValuesChanged
        } else {
            Event::Stopped
        };
        let stop = replay.stop_at(step, reason);
        let stop = self.enter_stop(target, replay, stop, None);
        (self.emit)(event(stop));
    }
}

impl Bookmark {
    pub(super) fn of(Paused { replay, stop, .. }: &Paused) -> Bookmark {
        let calls =
            stop.calls.iter().map(|call| (stop.code.anchor(call.function, call.site), call.slot));
        let bookmark = Bookmark { calls: calls.collect(), visits: 0 };
        Bookmark { visits: bookmark.visits_in(replay, stop.step), ..bookmark }
    }

    /// How many times a tick reaches this place before that step.
    pub(super) fn visits_in(&self, replay: &TickReplay, end: u64) -> usize {
        let (resolved, mut visits) = (self.resolve(&replay.code), 0);
        _ = replay.run(|step, stack| {
            if step >= end {
                return Break(());
            }
            visits += usize::from(resolved.is_at(stack));
            Continue(())
        });
        visits
    }

    fn resolve<'a>(&self, code: &'a DebugCode) -> ResolvedBookmark<'a> {
        let steps = |anchor: &Option<Anchor>| {
            anchor
                .iter()
                .flat_map(|it| it.find(code))
                .map(|(id, step_info, _)| (id, step_info.site))
                .collect()
        };
        ResolvedBookmark {
            code,
            calls: self.calls.iter().map(|(anchor, slot)| (steps(anchor), *slot)).collect(),
        }
    }

    /// The step at this place, or else the first of those that share the longest prefix of its
    /// stack, and whether it is exact. `None` if the tick faults before it gets there.
    fn find(&self, replay: &TickReplay) -> Option<(u64, bool)> {
        let resolved = self.resolve(&replay.code);
        let (mut nearest, mut best, mut visits) = (0, 0, 0);
        let outcome = replay.run(|step, stack| {
            let shared = resolved.common_prefix(stack);
            if resolved.is_at(stack) {
                (nearest, best, visits) = (step, usize::MAX, visits + 1);
            } else if shared > best {
                (nearest, best) = (step, shared);
            }
            if visits > self.visits || replay.pause.is_requested() {
                Break(())
            } else {
                Continue(())
            }
        });
        outcome.ok().map(|_| (nearest, visits > self.visits))
    }
}

impl ResolvedBookmark<'_> {
    fn is_at(&self, stack: &[Activation]) -> bool {
        stack.len() == self.calls.len() && self.common_prefix(stack) == 3 * stack.len()
    }

    /// Counts the function, the slot and the step of each call, up to the first that differs.
    fn common_prefix(&self, stack: &[Activation]) -> usize {
        let matches = self.calls.iter().zip(stack).flat_map(|((steps, slot), call)| {
            let Some(step_info) = self.code.step_at(call.function, call.site) else {
                return [true; 3];
            };
            let own = steps.iter().find(|(function, _)| *function == call.function);
            [
                own.is_some(),
                call.slot == *slot,
                own.is_some_and(|(_, site)| *site == step_info.site),
            ]
        });
        matches.take_while(|&it| it).count()
    }
}

fn has_same_code(old: &EntryPoint, new: &EntryPoint) -> bool {
    let [old, new] = [old, new].map(|entry| entry.program.functions.iter().map(|it| &it.code));
    old.eq(new)
}

/// An edit of a level may change no code but `game.reload`.
fn has_same_reload(old: &Game, new: &Game) -> bool {
    match (&old.reload, &new.reload) {
        (Some(old), Some(new)) => has_same_code(old, new),
        (_, new) => new.is_none(),
    }
}
