//! Circles among declarations.
//!
//! They are found from names alone, before anything is checked. Checking then steers around them,
//! so no query ever depends on itself: a header reads nothing in its own cycle, and a body reads
//! only headers there. Packages never depend on each other in a circle, so a cycle is within one.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use runs_ir::Name;
use rustc_hash::FxHashMap;

use crate::db::{Db, File, Package};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::items::{Item, ItemKind, NAME_SITE, declared_as, file_items};
use crate::mentions::{Mention, mentions};
use crate::outline::namespace;

/// How many steps of a cycle a message spells out.
const STEPS_SHOWN: usize = 12;

/// From one position in the package's namespace to another.
type Edge = (u32, u32);

/// The first declaration of the cycle that this one is in, if it reaches itself.
#[salsa::tracked(returns(copy))]
pub(crate) fn cycle_leader<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Item<'db>> {
    // Salsa counts a result as changed when it becomes less durable, as this would at a package's
    // first edit. Reading the item makes it no more durable than the item from the start.
    item.has_syntax_error(db);
    let package = item.package(db);
    let circle = package_cycles(db, package).get(&item.key(db))?;
    declared_as(db, package, circle[0].clone()).first().copied()
}

pub(crate) fn in_one_cycle<'db>(db: &'db dyn Db, a: Item<'db>, b: Item<'db>) -> bool {
    cycle_leader(db, a).is_some_and(|leader| cycle_leader(db, b) == Some(leader))
}

/// The one diagnostic of a cycle, which its first declaration carries.
pub(crate) fn recursion_problem<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Problem> {
    cycle_leader(db, item).filter(|&leader| leader == item)?;
    let package = item.package(db);
    let keys = package_cycles(db, package).get(&item.key(db))?;
    let circle: Vec<_> = keys.iter().map(|key| declared_as(db, package, key.clone())[0]).collect();
    let next = namespace(db, package).get_index_of(keys.get(1).unwrap_or(&keys[0]));
    let mention = mentions(db, item).into_iter().find(|(_, mention)| {
        mention.target(package.prefix(db).as_ref(), namespace(db, package)) == next
    });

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
    let site = mention.map_or(NAME_SITE, |(site, _)| site);
    let problem = Problem::new(Code::Recursion, site, message).label("the cycle starts here");
    let others = circle.iter().skip(1).take(STEPS_SHOWN);
    Some(others.fold(problem.help(help), |problem, other| {
        problem.related(Anchor::Declaration(other.name(db)), "it goes on through here")
    }))
}

/// For the key of each declaration that reaches itself, the shortest way round from the first of
/// those that it reaches and is reached by.
#[salsa::tracked]
fn package_cycles(db: &dyn Db, package: Package) -> FxHashMap<Name, Arc<[Name]>> {
    let Settled { edges, unsettled } = settled(db, package);
    let graph: DiGraph<(), ()> = DiGraph::from_edges(
        edges.iter().chain(unsettled.iter().flat_map(|&file| file_edges(db, file))),
    );
    let names = namespace(db, package);
    let key = |node: NodeIndex| names[node.index()][0].key.clone();
    let mut cycles = FxHashMap::default();
    for mut component in kosaraju_scc(&graph) {
        component.sort();
        if let Some(circle) = shortest_circle(&graph, &component) {
            let circle: Arc<[Name]> = circle.into_iter().map(key).collect();
            cycles.extend(component.into_iter().map(|node| (key(node), circle.clone())));
        }
    }
    cycles
}

#[derive(Debug, Default, PartialEq, Eq)]
struct Settled {
    edges: Vec<Edge>,
    /// The files that are left out.
    unsettled: Vec<File>,
}

/// This reads only durable inputs, so after a keystroke salsa need not look at each file.
#[salsa::tracked]
fn settled(db: &dyn Db, package: Package) -> Settled {
    let mut settled = Settled::default();
    for &file in package.files(db) {
        match file.mentions_copy(db) {
            Some(mentions) => settled.edges.extend(edges(db, package, mentions)),
            None => settled.unsettled.push(file),
        }
    }
    settled
}

/// With no sites or unknown names, so that most edits to a body leave it as it was.
#[salsa::tracked(returns(deref))]
fn file_edges(db: &dyn Db, file: File) -> Vec<Edge> {
    edges(db, file.package(db), file_mentions(db, file))
}

fn edges(db: &dyn Db, package: Package, mentions: &[(Name, Mention)]) -> Vec<Edge> {
    let names = namespace(db, package);
    let own = package.prefix(db).as_ref();
    let edge = |(key, mention): &(Name, Mention)| {
        Some((names.get_index_of(key)? as u32, mention.target(own, names)? as u32))
    };
    mentions.iter().filter_map(edge).collect()
}

/// Each declaration's key, with each thing that it mentions.
#[salsa::tracked]
pub(crate) fn file_mentions(db: &dyn Db, file: File) -> Arc<[(Name, Mention)]> {
    let items = file_items(db, file).iter().filter(|item| item.kind(db) != ItemKind::Extend);
    let all = items.flat_map(|&item| {
        let key = item.key(db);
        mentions(db, item).into_iter().map(move |(_, mention)| (key.clone(), mention))
    });
    all.collect::<IndexSet<_>>().into_iter().collect()
}

/// The first node of a sorted component, and then each node on the way back to it.
fn shortest_circle(graph: &DiGraph<(), ()>, component: &[NodeIndex]) -> Option<Vec<NodeIndex>> {
    let start = component[0];
    let mut came_from = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while let Some(node) = queue.pop_front() {
        let mut onward: Vec<_> =
            graph.neighbors(node).filter(|next| component.binary_search(next).is_ok()).collect();
        onward.sort();
        for next in onward {
            if next == start {
                let back = std::iter::successors(Some(node), |node| came_from.get(node).copied());
                return Some(back.collect::<Vec<_>>().into_iter().rev().collect());
            }
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                node
            });
        }
    }
    None
}
