//! A net as a labelled bipartite graph of States and Verbs, for `runs-graph` to draw.

use std::sync::Arc;

use indexmap::IndexMap;
use runs_analysis::Location;
use runs_text::SourceFile;

use crate::formatting::{count, number};
use crate::guard::Expr;
use crate::net::{Net, at_least};

pub struct NetGraph {
    pub title: String,
    pub nodes: Vec<NetNode>,
    pub arcs: Vec<NetArc>,
}

pub struct NetNode {
    pub role: NetRole,
    pub name: String,
    pub notes: Vec<String>,
    pub file: Arc<SourceFile>,
    pub offset: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NetRole {
    /// A State that play starts from.
    Start,
    State,
    Verb,
    /// A list that stands apart from the net.
    Marks,
}

/// Its ends are positions among the nodes. No two have the same ends in the same order.
pub struct NetArc {
    pub from: usize,
    pub to: usize,
    pub conditions: Vec<String>,
    pub changes: Vec<String>,
}

impl Net {
    pub fn graph(&self) -> NetGraph {
        let node = |role, name: &str, notes, Location { file, range }: &Location| NetNode {
            role,
            name: name.to_owned(),
            notes,
            file: file.clone(),
            offset: range.start,
        };
        let states = self.states().map(|state| {
            let (place, tokens) = (&self.places[state], self.start[state]);
            let notes = [
                (tokens > 1).then(|| count(tokens, "token")),
                place.visibility.as_ref().map(|rule| format!("visibility: {rule}")),
            ];
            let role = if tokens > 0 { NetRole::Start } else { NetRole::State };
            node(role, &place.id, notes.into_iter().flatten().collect(), &place.location)
        });
        let verbs =
            self.verbs.iter().map(|verb| node(NetRole::Verb, &verb.id, Vec::new(), &verb.location));
        let marks = self.marks().next().map(|first| {
            let amounts = self
                .marks()
                .map(|mark| format!("{} = {}", self.id(mark), number(self.start[mark])));
            node(NetRole::Marks, "Marks", amounts.collect(), &self.places[first].location)
        });
        let nodes = states.chain(verbs).chain(marks).collect();
        NetGraph { title: self.heading(), nodes, arcs: self.arcs_to_draw() }
    }

    /// Arcs with the same ends are drawn as one.
    fn arcs_to_draw(&self) -> Vec<NetArc> {
        let mut drawn = IndexMap::<_, (usize, NetArc)>::new();
        for (node, verb) in (self.states().end..).zip(&self.verbs) {
            for arc in &verb.arcs {
                let (from, to) = if arc.is_effect { (node, arc.state) } else { (arc.state, node) };
                let blank = NetArc { from, to, conditions: Vec::new(), changes: Vec::new() };
                let (tokens, line) = drawn.entry((from, to)).or_insert((0, blank));
                *tokens += 1;
                let conditions = arc.min.iter().map(|&min| at_least(min)).chain(arc.guard.clone());
                line.conditions
                    .extend(conditions.map(|it: Expr<usize>| self.show(&it).to_string()));
                for (sign, amounts) in [('−', &arc.consume), ('+', &arc.produce)] {
                    let changes = amounts
                        .iter()
                        .map(|&(mark, it)| format!("{sign}{} {}", number(it), self.id(mark)));
                    line.changes.extend(changes);
                }
            }
        }
        let with_tokens = |(tokens, mut line): (usize, NetArc)| {
            line.changes.extend((tokens > 1).then(|| count(tokens, "token")));
            line
        };
        drawn.into_values().map(with_tokens).collect()
    }
}
