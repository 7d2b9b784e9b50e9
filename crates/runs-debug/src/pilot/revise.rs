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
use crate::take::{Take, When};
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
        let (when, bookmark) = (rest.stop.when, Bookmark::of(rest));
        if when == When::Init {
            return Err("the state can be set once `init` is over".into());
        } else if !self.visit(venue.runner(), when) {
            return Err("history no longer has this tick".into());
        }
        venue.runner().edit(&path.to_string(), value).map_err(|error| error.to_string())?;
        self.rerun(venue, when, &bookmark, Reason::Edit);
        let State::Resting(rest) = &self.state else { return Err("the game has ended".into()) };
        rest.stop
            .state(path)
            .ok_or_else(|| format!("`{path}` is set, but it is not there at this step"))
    }

    /// To be called when the venue's runner has taken new code.
    pub fn reloaded(&mut self, venue: &mut dyn Venue, migration: Migration) {
        let runner = venue.runner();
        let game = runner.newest_game().clone();
        (self.tell)(Event::Reloaded(Box::new(game.clone()), migration));
        let State::Resting(rest) = &self.state else { return };
        let (mut when, old) = (rest.stop.when, &rest.take.code.entry);
        let new = if when == When::Init { game.init.as_ref() } else { Some(&game.tick) };
        // A save that changes no code must not cost the future.
        if new.is_some_and(|new| is_same(old, new)) && (when == When::Init || runner.is_in_past()) {
            return;
        }
        let bookmark = Bookmark::of(rest);
        if when == When::Init {
            if let Err(error) = runner.restart_despite_init() {
                return self.fail(error.to_string());
            }
            when = When::first(runner);
        }
        if self.visit(runner, when) {
            runner.resume();
            self.rerun(venue, when, &bookmark, Reason::Reload);
        }
    }

    /// History must end at that tick.
    fn rerun(&mut self, venue: &mut dyn Venue, when: When, bookmark: &Bookmark, reason: Reason) {
        self.prepared = (when != When::Init).then_some(when.tick());
        if let Err(reason) = venue.rewind(self.prepared) {
            return self.fail(reason);
        }
        let (take, _) = self.blind.take(venue.runner(), when);
        let Some((step, is_exact)) = bookmark.find(&take) else {
            (self.tell)(Event::Continued);
            self.set_off(Goal::Depth(0), 0);
            self.run_natively(venue);
            return self.hurry(venue);
        };
        let stop = take.stop_at(step, reason.clone());
        if is_exact && reason == Reason::Edit {
            let stop = self.settle(venue, take, stop, None);
            (self.tell)(Event::Revised(stop));
        } else {
            (self.tell)(Event::Continued);
            self.rest(venue, take, stop, None);
        }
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
