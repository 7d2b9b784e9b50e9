//! Changing a stopped game's state or code, after which its tick runs again to the same place.

use std::ops::ControlFlow::{Break, Continue};

use runs_interp::Activation;
use runs_ir::{Entry, FunctionId, Site};
use runs_runtime::Migration;
use serde_json::Value as Json;

use super::{Event, Goal, Pilot, Rest, State};
use crate::follow::Anchor;
use crate::outline::Code;
use crate::path::StatePath;
use crate::stop::Reason;
use crate::take::{Part, Take, When};
use crate::variable::Variable;
use crate::venue::Venue;

/// A place in a tick, told so that it can be found when the code or the values are others.
struct Bookmark {
    /// The step and the slot of each call. A function that has no steps has no anchor.
    calls: Vec<(Option<Anchor>, Option<u32>)>,
    /// How many times the tick had been there before, as in a loop.
    visits: usize,
}

/// A bookmark's calls in one version of the code.
struct Route<'a> {
    code: &'a Code,
    calls: Vec<(Steps, Option<u32>)>,
}

/// One step of a declaration, in each function that is made from it.
type Steps = Vec<(FunctionId, Site)>;

impl Pilot {
    /// Sets a part of the state as this tick starts, and gives what is there at the stop.
    pub fn set(
        &mut self,
        venue: &mut dyn Venue,
        path: &StatePath,
        value: &Json,
    ) -> Result<Variable, String> {
        let State::Resting(rest) = &self.state else { return Err("the game is running".into()) };
        let when = rest.stop.when;
        if when == When::Init {
            return Err("the state can be set once `init` is over".into());
        } else if !self.visit(venue.runner(), when) {
            return Err("history no longer has this tick".into());
        }
        let was_in_past = venue.runner().is_in_past();
        let resumed = venue.runner().edit(&path.to_string(), value).map_err(|it| it.to_string())?;
        if let Some(migration) = resumed {
            (self.tell)(Event::Resumed(migration));
        }
        self.rerun(venue, when, was_in_past, Reason::Edit);
        let State::Resting(rest) = &self.state else { return Err("the game has ended".into()) };
        rest.stop
            .state(path)
            .ok_or_else(|| format!("`{path}` is set, but it is not there at this step"))
    }

    /// To be called when the venue's runner has taken new code, with what that did at the end of
    /// history.
    pub fn reloaded(&mut self, venue: &mut dyn Venue, migration: Migration) {
        let runner = venue.runner();
        let game = Box::new(runner.newest_game().clone());
        let State::Resting(rest) = &self.state else {
            return (self.tell)(Event::Reloaded(game, migration));
        };
        let (mut when, old) = (rest.stop.when, &rest.take.code.entry);
        if rest.is_followed {
            (self.tell)(Event::Reloaded(game, migration));
            (self.tell)(Event::Rerun { is_same_place: true });
            let stop = self.rest_where_shown(runner, Reason::Reload);
            return (self.tell)(Event::Stopped(stop));
        }
        let new = match when {
            When::Init => game.init.as_ref(),
            When::View(_) => runner.newest_view(),
            When::Tick(_) => Some(&game.tick),
        };
        // A save that changes no code must not cost the future.
        let is_unchanged = new.is_some_and(|new| is_same(old, new))
            && (when.part() != Part::View || is_same(&runner.game().tick, &game.tick));
        if is_unchanged && (when == When::Init || runner.is_in_past()) {
            return (self.tell)(Event::Reloaded(game, migration));
        }
        if when == When::Init {
            if let Err(error) = runner.restart_despite_init() {
                return self.fail(error.to_string());
            }
            when = When::first(runner);
        } else if new.is_none() {
            when = When::Tick(when.tick());
        }
        if when < When::first(runner) || runner.seek(when.tick()).is_err() {
            return (self.tell)(Event::Reloaded(game, migration));
        }
        // From the past, it is this moment's values that go on, and not those at the end.
        let was_in_past = runner.is_in_past();
        (self.tell)(Event::Reloaded(game, runner.resume().unwrap_or(migration)));
        self.rerun(venue, when, was_in_past, Reason::Reload);
    }

    /// Runs to the place of the stop again. History must end at that tick.
    pub(super) fn rerun(
        &mut self,
        venue: &mut dyn Venue,
        when: When,
        was_in_past: bool,
        reason: Reason,
    ) {
        let State::Resting(rest) = &self.state else { return };
        let (bookmark, had_fault) = (Bookmark::of(rest), rest.fault.is_some());
        // A view at the end of history comes before the next tick's inputs.
        if rest.stop.when.part() != Part::View || was_in_past {
            self.prepared = (when != When::Init).then_some(when.tick());
            if let Err(reason) = venue.rewind(self.prepared) {
                return self.fail(reason);
            }
        }
        if had_fault {
            // This makes a player forget the fault, which comes again if it is not mended.
            venue.set_playing(true);
        }
        // Older code may have had a view that the newest lacks.
        let when = if self.visit(venue.runner(), when) { when } else { When::Tick(when.tick()) };
        let (take, _) = self.blind.take(venue.runner(), when);
        let found = bookmark.find(&take);
        let is_same_place = !had_fault && found.is_some_and(|(_, is_exact)| is_exact);
        if reason == Reason::Reload {
            (self.tell)(Event::Rerun { is_same_place });
        } else if !is_same_place {
            (self.tell)(Event::Continued);
        }
        let Some((step, _)) = found else {
            self.set_off(Goal::Depth(0), 0);
            self.run_natively(venue);
            return self.hurry(venue);
        };
        let event =
            if is_same_place && reason == Reason::Edit { Event::Revised } else { Event::Stopped };
        let stop = take.stop_at(step, reason);
        let stop = self.settle(venue, take, stop, None);
        (self.tell)(event(stop));
    }
}

impl Bookmark {
    fn of(Rest { take, stop, .. }: &Rest) -> Bookmark {
        let calls =
            stop.calls.iter().map(|call| (stop.code.anchor(call.function, call.site), call.slot));
        let mut bookmark = Bookmark { calls: calls.collect(), visits: 0 };
        let route = bookmark.route(&take.code);
        _ = take.run(|step, stack| {
            if step >= stop.step {
                return Break(());
            }
            bookmark.visits += usize::from(route.is_at(stack));
            Continue(())
        });
        bookmark
    }

    fn route<'a>(&self, code: &'a Code) -> Route<'a> {
        let steps = |anchor: &Option<Anchor>| {
            anchor
                .iter()
                .flat_map(|it| it.find(code))
                .map(|(id, point, _)| (id, point.site))
                .collect()
        };
        Route {
            code,
            calls: self.calls.iter().map(|(anchor, slot)| (steps(anchor), *slot)).collect(),
        }
    }

    /// The step that is this place, or else the first of those that share most of its stack. It is
    /// `None` if the tick faults before it gets here.
    fn find(&self, take: &Take) -> Option<(u64, bool)> {
        let route = self.route(&take.code);
        let (mut nearest, mut best, mut visits) = (0, 0, 0);
        let outcome = take.run(|step, stack| {
            let shared = route.shared_with(stack);
            if route.is_at(stack) {
                (nearest, best, visits) = (step, usize::MAX, visits + 1);
            } else if shared > best {
                (nearest, best) = (step, shared);
            }
            if visits > self.visits || take.pause.is_asked() { Break(()) } else { Continue(()) }
        });
        outcome.ok().map(|_| (nearest, visits > self.visits))
    }
}

impl Route<'_> {
    fn is_at(&self, stack: &[Activation]) -> bool {
        stack.len() == self.calls.len() && self.shared_with(stack) == 3 * stack.len()
    }

    /// Counts the function, the slot and the step of each call, up to the first that differs.
    fn shared_with(&self, stack: &[Activation]) -> usize {
        let alike = self.calls.iter().zip(stack).flat_map(|((steps, slot), call)| {
            let Some(point) = self.code.point(call.function, call.site) else { return [true; 3] };
            let own = steps.iter().find(|(function, _)| *function == call.function);
            [own.is_some(), call.slot == *slot, own.is_some_and(|(_, site)| *site == point.site)]
        });
        alike.take_while(|&it| it).count()
    }
}

fn is_same(old: &Entry, new: &Entry) -> bool {
    let [old, new] = [old, new].map(|entry| entry.program.functions.iter().map(|it| &it.code));
    old.eq(new)
}
