//! Circles among declarations.
//!
//! They are found from names alone, before anything is checked. Checking then steers around them,
//! so no query ever depends on itself: a header reads nothing in its own cycle, and a body reads
//! only headers there.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::db::{Db, File, Package};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::items::{Item, ItemKind, file_items};
use crate::mentions::mentions;

/// How many steps of a cycle a message spells out.
const STEPS_SHOWN: usize = 12;

/// The declarations that reach each other with this one, if it reaches itself. In written order.
#[salsa::tracked]
pub(crate) fn cycle_of<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Arc<Vec<Item<'db>>>> {
    package_cycles(db, item.package(db)).get(&item).cloned()
}

pub(crate) fn in_one_cycle<'db>(db: &'db dyn Db, a: Item<'db>, b: Item<'db>) -> bool {
    let leader = |item| cycle_of(db, item).as_ref().map(|cycle| cycle[0]);
    leader(a).is_some_and(|first| leader(b) == Some(first))
}

/// The one diagnostic of a cycle, which its first declaration carries.
pub(crate) fn recursion_problem<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Problem> {
    cycle_of(db, item).as_ref().filter(|cycle| cycle[0] == item)?;
    let circle = shortest_circle(db, item)?;
    let next = circle.get(1).copied().unwrap_or(item);
    let (site, _) = mentions(db, item).into_iter().find(|&(_, named)| named == next)?;

    let name = item.name(db);
    let mut steps: Vec<_> =
        circle.iter().take(STEPS_SHOWN).map(|i| i.name(db).to_string()).collect();
    steps.extend((circle.len() > STEPS_SHOWN).then(|| "...".to_owned()));
    let (verb, help) = match item.kind(db) {
        _ if circle.iter().all(|item| item.kind(db).is_code()) => (
            "calls",
            "every tick must end, so repeat work with a `for` loop or an `iterate:` phase",
        ),
        _ if circle.iter().all(|item| item.kind(db).is_type()) => {
            ("contains", "keep the records in a list, and refer to one by its index or `id`")
        }
        ItemKind::Const => ("depends on", "a constant must be known before anything that uses it"),
        _ => ("depends on", "bounds and defaults must be known before anything that uses them"),
    };
    let message = format!("`{name}` {verb} itself: {} -> {name}", steps.join(" -> "));
    let problem = Problem::new(Code::Recursion, site, message).label("the cycle starts here");
    let others = circle.iter().skip(1).take(STEPS_SHOWN);
    Some(others.fold(problem.help(help), |problem, other| {
        problem.related(Anchor::Declaration(other.name(db)), "it goes on through here")
    }))
}

#[salsa::tracked]
fn package_cycles(db: &dyn Db, package: Package) -> FxHashMap<Item<'_>, Arc<Vec<Item<'_>>>> {
    let edges: Vec<_> = package.files(db).iter().flat_map(|&file| file_edges(db, file)).collect();
    let mut graph = DiGraph::<Item<'_>, ()>::new();
    let nodes: FxHashMap<_, _> =
        edges.iter().map(|(item, _)| (*item, graph.add_node(*item))).collect();
    for (from, named) in edges {
        for to in named.iter().filter_map(|item| nodes.get(item)) {
            graph.add_edge(nodes[from], *to, ());
        }
    }
    let mut cycles = FxHashMap::default();
    for mut component in kosaraju_scc(&graph) {
        if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
            component.sort();
            let cycle = Arc::new(component.iter().map(|&node| graph[node]).collect::<Vec<_>>());
            cycles.extend(cycle.iter().map(|&item| (item, cycle.clone())));
        }
    }
    cycles
}

#[salsa::tracked(returns(deref))]
fn file_edges(db: &dyn Db, file: File) -> Vec<(Item<'_>, Vec<Item<'_>>)> {
    file_items(db, file).iter().map(|&item| (item, named_by(db, item).to_vec())).collect()
}

/// With no sites, so that most edits to a body leave it as it was.
#[salsa::tracked(returns(deref))]
fn named_by<'db>(db: &'db dyn Db, item: Item<'db>) -> Vec<Item<'db>> {
    let named: IndexSet<_> = mentions(db, item).into_iter().map(|(_, item)| item).collect();
    named.into_iter().collect()
}

/// `start` first, and then each declaration on the way back to it.
fn shortest_circle<'db>(db: &'db dyn Db, start: Item<'db>) -> Option<Vec<Item<'db>>> {
    let mut came_from = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while let Some(item) = queue.pop_front() {
        for &next in named_by(db, item) {
            if next == start {
                let back = std::iter::successors(Some(item), |item| came_from.get(item).copied());
                return Some(back.collect::<Vec<_>>().into_iter().rev().collect());
            }
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                item
            });
        }
    }
    None
}
