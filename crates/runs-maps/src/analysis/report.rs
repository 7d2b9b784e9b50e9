//! Renders an analysis as text and as JSON.

use std::fmt;

use serde_json::{Value as Json, json};

use super::Analysis;
use super::explore::{ConfigurationCounts, Group};
use crate::formatting::{count, join_list, number, write_table};
use crate::net::Net;

/// A longer path has its middle left out.
const MAX_RUNS_SHOWN: usize = 40;

impl Analysis<'_> {
    pub fn to_json(&self) -> Json {
        let Analysis { net, explored, .. } = self;
        let (place, verb) =
            (|it: usize| net.id(it).as_str(), |it: usize| net.verbs[it].id.as_str());
        let places = |places: &mut dyn Iterator<Item = usize>| Json::from_iter(places.map(place));
        let unbounded = || self.unbounded.iter().copied();
        json!({
            "configurations": explored.store.len(),
            "complete": explored.is_complete,
            "unreachable_states": places(&mut self.unreachable.iter().copied()),
            "dead_verbs": Json::from_iter(self.dead.iter().map(|&(it, _)| verb(it))),
            "deadlocks": explored.deadlocks.count,
            "unbounded_marks": places(&mut unbounded().filter(|it| net.marks().contains(it))),
            "shortest": Json::from_iter(self.reached().map(|(state, verbs)| (place(state), verbs))),
            "unbounded_states": places(&mut unbounded().filter(|it| net.states().contains(it))),
            "undecided_states": places(&mut self.undecided_states()),
            "undecided_verbs": Json::from_iter(self.undecided_verbs().map(verb)),
            "choices": explored.choices.count,
            "why_dead": Json::from_iter(self.dead.iter().map(|(it, reason)| (verb(*it), &**reason))),
            "start": net.start_as_json(),
        })
    }

    fn reached(&self) -> impl Iterator<Item = (usize, u32)> {
        self.explored
            .shortest
            .iter()
            .enumerate()
            .filter_map(|(state, verbs)| Some((state, (*verbs)?)))
    }

    fn undecided_states(&self) -> impl Iterator<Item = usize> {
        let is_undecided = |&it: &usize| {
            self.explored.shortest[it].is_none() && self.unreachable.binary_search(&it).is_err()
        };
        self.net.states().filter(is_undecided)
    }

    fn undecided_verbs(&self) -> impl Iterator<Item = usize> {
        let is_dead = |verb: usize| self.dead.binary_search_by_key(&verb, |it| it.0).is_ok();
        (0..self.net.verbs.len())
            .filter(move |&verb| !self.explored.bounds.may_fire[verb] && !is_dead(verb))
    }

    fn write_counts(
        &self,
        f: &mut fmt::Formatter<'_>,
        (heading, none): (&str, &str),
        counts: &ConfigurationCounts,
        detail: impl Fn(&Group) -> String,
    ) -> fmt::Result {
        let so_far = if self.explored.is_complete { "" } else { " so far" };
        if counts.count == 0 {
            return writeln!(f, "\n{none}{so_far}.");
        }
        let row = |group: &Group| {
            [
                format!("at {}", self.net.describe_states(&group.states)),
                number(group.count),
                detail(group),
            ]
        };
        let others = counts.count - counts.groups.iter().map(|group| group.count).sum::<u32>();
        let others = (others > 0).then(|| ["elsewhere".to_owned(), number(others), String::new()]);
        let heading = format!("{heading}: {}{so_far}", count(counts.count, "configuration"));
        write_table(f, &heading, counts.groups.iter().map(row).chain(others))
    }
}

impl fmt::Display for Analysis<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Analysis { net, explored, .. } = self;
        let (place, verb) =
            (|it: usize| net.id(it).to_string(), |it: usize| net.verbs[it].id.to_string());
        let configurations = count(explored.store.len(), "configuration");
        match (explored.is_complete, self.unbounded.is_empty()) {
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
        write_table(
            f,
            "Fewest Verbs to each State",
            reached.iter().map(|&(state, verbs)| [place(state), number(verbs)]),
        )?;
        write_table(f, "Unreachable States", self.unreachable.iter().map(|&state| [place(state)]))?;
        write_table(
            f,
            "Dead Verbs",
            self.dead.iter().map(|(it, reason)| [verb(*it), reason.clone()]),
        )?;
        let undecided =
            self.undecided_states().map(|it| [place(it), "not reached so far".to_owned()]);
        let undecided = undecided
            .chain(self.undecided_verbs().map(|it| [verb(it), "not enabled so far".to_owned()]));
        write_table(f, "Undecided", undecided)?;

        let amounts = |it: usize| {
            let interval = explored.bounds.intervals[it];
            let so_far = if explored.is_complete { "" } else { " so far" };
            match interval.low == interval.high {
                _ if self.unbounded.contains(&it) => "grows without bound".to_owned(),
                true => format!("always {}{so_far}", number(interval.low)),
                false => format!("{} to {}{so_far}", number(interval.low), number(interval.high)),
            }
        };
        write_table(f, "Marks", net.marks().map(|it| [place(it), amounts(it)]))?;
        let crowded = self.unbounded.iter().filter(|it| net.states().contains(it));
        write_table(f, "States that gather tokens without bound", crowded.map(|&it| [place(it)]))?;

        self.write_counts(f, ("Real choices", "No real choices"), &explored.choices, |group| {
            join_list(group.verbs.iter().map(|&it| verb(it)), "or")
        })?;
        self.write_counts(
            f,
            ("Deadlocks, where no Verb is enabled", "No deadlocks"),
            &explored.deadlocks,
            |group| after(net, &explored.store.path_to(group.nearest)),
        )
    }
}

/// Such as "after dig ×3, buy".
pub(super) fn after(net: &Net, path: &[usize]) -> String {
    let runs: Vec<_> = path.chunk_by(PartialEq::eq).collect();
    let show = |runs: &[&[usize]]| {
        let runs = runs.iter().map(|run| match run.len() {
            1 => net.verbs[run[0]].id.to_string(),
            times => format!("{} ×{times}", net.verbs[run[0]].id),
        });
        runs.collect::<Vec<_>>().join(", ")
    };
    match runs.len() {
        0 => "at the start".to_owned(),
        1..=MAX_RUNS_SHOWN => format!("after {}", show(&runs)),
        length => {
            let (first, last) = (&runs[..MAX_RUNS_SHOWN / 2], &runs[length - MAX_RUNS_SHOWN / 2..]);
            format!("after {}: {}, …, {}", count(path.len(), "Verb"), show(first), show(last))
        }
    }
}
