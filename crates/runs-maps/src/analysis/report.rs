//! An analysis as text and as JSON.

use std::fmt;

use serde_json::{Value as Json, json};

use super::Analysis;
use super::explore::{Group, Tally};
use crate::net::Net;
use crate::words::{count, listing, number, section};

/// A longer way has its middle left out.
const MOST_LEGS: usize = 40;

impl Analysis<'_> {
    pub fn to_json(&self) -> Json {
        let Analysis { net, seen, .. } = self;
        let (place, verb) =
            (|it: usize| net.id(it).as_str(), |it: usize| net.verbs[it].id.as_str());
        let places = |places: &mut dyn Iterator<Item = usize>| Json::from_iter(places.map(place));
        let unbounded = || self.unbounded.iter().copied();
        json!({
            "configurations": seen.store.len(),
            "complete": seen.is_complete,
            "unreachable_states": places(&mut self.unreachable.iter().copied()),
            "dead_verbs": Json::from_iter(self.dead.iter().map(|&(it, _)| verb(it))),
            "deadlocks": seen.deadlocks.count,
            "unbounded_marks": places(&mut unbounded().filter(|it| net.marks().contains(it))),
            "shortest": Json::from_iter(self.reached().map(|(state, verbs)| (place(state), verbs))),
            "unbounded_states": places(&mut unbounded().filter(|it| net.states().contains(it))),
            "undecided_states": places(&mut self.undecided_states()),
            "undecided_verbs": Json::from_iter(self.undecided_verbs().map(verb)),
            "choices": seen.choices.count,
            "why_dead": Json::from_iter(self.dead.iter().map(|(it, reason)| (verb(*it), &**reason))),
            "start": net.start_as_json(),
        })
    }

    fn reached(&self) -> impl Iterator<Item = (usize, u32)> {
        self.seen.shortest.iter().enumerate().filter_map(|(state, verbs)| Some((state, (*verbs)?)))
    }

    fn undecided_states(&self) -> impl Iterator<Item = usize> {
        let is_undecided = |&it: &usize| {
            self.seen.shortest[it].is_none() && self.unreachable.binary_search(&it).is_err()
        };
        self.net.states().filter(is_undecided)
    }

    fn undecided_verbs(&self) -> impl Iterator<Item = usize> {
        let is_dead = |verb: usize| self.dead.binary_search_by_key(&verb, |it| it.0).is_ok();
        (0..self.net.verbs.len())
            .filter(move |&verb| !self.seen.bounds.may_fire[verb] && !is_dead(verb))
    }

    fn write_tally(
        &self,
        f: &mut fmt::Formatter<'_>,
        (heading, none): (&str, &str),
        tally: &Tally,
        detail: impl Fn(&Group) -> String,
    ) -> fmt::Result {
        let so_far = if self.seen.is_complete { "" } else { " so far" };
        if tally.count == 0 {
            return writeln!(f, "\n{none}{so_far}.");
        }
        let row = |group: &Group| {
            [
                format!("at {}", self.net.whereabouts(&group.states)),
                number(group.count),
                detail(group),
            ]
        };
        let others = tally.count - tally.groups.iter().map(|group| group.count).sum::<u32>();
        let others = (others > 0).then(|| ["elsewhere".to_owned(), number(others), String::new()]);
        let heading = format!("{heading}: {}{so_far}", count(tally.count, "configuration"));
        section(f, &heading, tally.groups.iter().map(row).chain(others))
    }
}

impl fmt::Display for Analysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Analysis { net, seen, .. } = self;
        let (place, verb) =
            (|it: usize| net.id(it).to_string(), |it: usize| net.verbs[it].id.to_string());
        let configurations = count(seen.store.len(), "configuration");
        match (seen.is_complete, self.unbounded.is_empty()) {
            (true, _) => {
                writeln!(f, "{}: explored completely, in {configurations}.", net.heading())?
            }
            (false, true) => writeln!(
                f,
                "{}: stopped at the limit, after {configurations}. There are more.",
                net.heading()
            )?,
            (false, false) => writeln!(
                f,
                "{}: stopped at the limit, after {configurations}. There is no end to them.",
                net.heading()
            )?,
        }
        net.write_start(f)?;
        let mut reached: Vec<_> = self.reached().collect();
        reached.sort_by_key(|&(_, verbs)| verbs);
        section(
            f,
            "Fewest Verbs to each State",
            reached.iter().map(|&(state, verbs)| [place(state), number(verbs)]),
        )?;
        section(f, "Unreachable States", self.unreachable.iter().map(|&state| [place(state)]))?;
        section(f, "Dead Verbs", self.dead.iter().map(|(it, reason)| [verb(*it), reason.clone()]))?;
        let undecided =
            self.undecided_states().map(|it| [place(it), "not reached so far".to_owned()]);
        let undecided = undecided
            .chain(self.undecided_verbs().map(|it| [verb(it), "not enabled so far".to_owned()]));
        section(f, "Undecided", undecided)?;

        let amounts = |it: usize| {
            let span = seen.bounds.spans[it];
            let so_far = if seen.is_complete { "" } else { " so far" };
            match span.low == span.high {
                _ if self.unbounded.contains(&it) => "grows without bound".to_owned(),
                true => format!("always {}{so_far}", number(span.low)),
                false => format!("{} to {}{so_far}", number(span.low), number(span.high)),
            }
        };
        section(f, "Marks", net.marks().map(|it| [place(it), amounts(it)]))?;
        let crowded = self.unbounded.iter().filter(|it| net.states().contains(it));
        section(f, "States that gather tokens without bound", crowded.map(|&it| [place(it)]))?;

        self.write_tally(f, ("Real choices", "No real choices"), &seen.choices, |group| {
            listing(group.verbs.iter().map(|&it| verb(it)), "or")
        })?;
        self.write_tally(
            f,
            ("Deadlocks, where no Verb is enabled", "No deadlocks"),
            &seen.deadlocks,
            |group| after(net, &seen.store.way_to(group.nearest)),
        )
    }
}

/// Such as "after dig ×3, buy".
pub(super) fn after(net: &Net, way: &[usize]) -> String {
    let legs: Vec<_> = way.chunk_by(PartialEq::eq).collect();
    let show = |legs: &[&[usize]]| {
        let legs = legs.iter().map(|leg| match leg.len() {
            1 => net.verbs[leg[0]].id.to_string(),
            times => format!("{} ×{times}", net.verbs[leg[0]].id),
        });
        legs.collect::<Vec<_>>().join(", ")
    };
    match legs.len() {
        0 => "at the start".to_owned(),
        1..=MOST_LEGS => format!("after {}", show(&legs)),
        length => {
            let (first, last) = (&legs[..MOST_LEGS / 2], &legs[length - MOST_LEGS / 2..]);
            format!("after {}: {}, …, {}", count(way.len(), "Verb"), show(first), show(last))
        }
    }
}
