//! The opening of every report: the Score, its Content Instances, and the initial configuration.

use std::fmt;

use serde_json::{Value as Json, json};

use crate::formatting::{join_list, number, write_table};
use crate::net::Net;

impl Net {
    /// The Score's name, and those of its Instances.
    pub(crate) fn heading(&self) -> String {
        match &self.instances[..] {
            [] => self.title.clone(),
            instances => format!("{} with {}", self.title, join_list(instances, "and")),
        }
    }

    /// Each State that starts with a token, and how many.
    pub(crate) fn starting_tokens(&self) -> impl Iterator<Item = (&str, i64)> {
        self.occupied(&self.start)
            .into_iter()
            .map(|state| (self.id(state).as_str(), self.start[state]))
    }

    /// Each Mark, what it starts at, and what set it to that unless it was the Score.
    pub(crate) fn starting_marks(&self) -> impl Iterator<Item = (&str, i64, Option<&str>)> {
        self.marks().map(|mark| {
            (self.id(mark).as_str(), self.start[mark], self.set_by.get(&mark).map(String::as_str))
        })
    }

    /// Such as "at camp and mine ×2".
    pub(crate) fn starting_place(&self) -> String {
        let states = self.starting_tokens().map(|(state, tokens)| match tokens {
            1 => state.to_owned(),
            _ => format!("{state} ×{}", number(tokens)),
        });
        match join_list(states, "and") {
            states if states.is_empty() => "at no State".to_owned(),
            states => format!("at {states}"),
        }
    }

    pub(crate) fn write_start(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!("Play starts {}", self.starting_place());
        if self.marks().is_empty() {
            return writeln!(f, "\n{heading}.");
        }
        let rows = self.starting_marks().map(|(mark, amount, origin)| {
            let origin = origin.map(|origin| format!("from {origin}"));
            [mark.to_owned(), number(amount), origin.unwrap_or_default()]
        });
        write_table(f, &format!("{heading}, with these Marks"), rows)
    }

    pub(crate) fn start_as_json(&self) -> Json {
        let marks = self.starting_marks().map(|(mark, amount, _)| (mark, amount));
        json!({
            "score": self.title,
            "instances": self.instances,
            "states": Json::from_iter(self.starting_tokens()),
            "marks": Json::from_iter(marks),
        })
    }
}
