//! Cycles among declarations: the strongly connected components (Kosaraju's algorithm) of the graph
//! of name references.
//!
//! They are found from names alone, before inference, which then keeps out of them. So no query
//! ever depends on itself: a header reads nothing in its own cycle, and a body reads only headers
//! there. Packages never depend on each other in a cycle, so a cycle is within one, or within a
//! variant and its copies of others.

mod numbering;

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use self::numbering::{Key, Numbering};
use crate::db::{Db, File, Package, ReferenceEdge};
use crate::diagnostic::{Anchor, Code, Problem};
use crate::hir::ItemKind;
use crate::items::{Item, NAME_SITE};
use crate::name_references::{file_references, item_references};
use crate::resolve::declared_as;
use crate::variants::{extended_by, extensions};

/// How many steps of a cycle a message spells out.
const STEPS_SHOWN: usize = 12;

/// From one [`Numbering`] number to another.
type Edge = (u32, u32);

/// The first declaration of the cycle that this one is in, if it reaches itself. An extension is in
/// the cycle of its record.
#[salsa::tracked(returns(copy))]
pub(crate) fn cycle_representative<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Item<'db>> {
    // Salsa counts a result as changed when it becomes less durable, as this would at a package's
    // first edit. Reading the item makes it no more durable than the item from the start.
    item.has_syntax_error(db);
    let item = if item.kind(db) == ItemKind::Extend { extended_by(db, item)? } else { item };
    let (package, key) = cycle_through(db, item)?[0].clone();
    declared_as(db, package, key).first().copied()
}

pub(crate) fn in_one_cycle<'db>(db: &'db dyn Db, a: Item<'db>, b: Item<'db>) -> bool {
    cycle_representative(db, a).is_some_and(|leader| cycle_representative(db, b) == Some(leader))
}

/// The one diagnostic of a cycle, which its first declaration carries.
pub(crate) fn recursion_problem<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<Problem> {
    cycle_representative(db, item).filter(|&leader| leader == item)?;
    let declared = |(package, key): &Key| declared_as(db, *package, key.clone())[0];
    let cycle: Vec<_> = cycle_through(db, item)?.iter().map(declared).collect();
    let numbering = Numbering::of(db, item.package(db).variant(db));
    let [from, next] = [item, *cycle.get(1).unwrap_or(&item)].map(|it| numbering.of_item(it));
    let reference = item_references(db, item).into_iter().find(|(_, reference)| {
        from.and_then(|from| numbering.target(item.package(db), from, reference)) == next
    });

    let name = item.name(db);
    let mut steps: Vec<_> =
        cycle.iter().take(STEPS_SHOWN).map(|i| i.name(db).to_string()).collect();
    steps.extend((cycle.len() > STEPS_SHOWN).then(|| "...".to_owned()));
    let (verb, help) = match item.kind(db) {
        _ if cycle.iter().all(|item| item.kind(db).is_code()) => (
            "calls",
            "every tick must end, so repeat work with a `for` loop or an `iterate:` phase",
        ),
        _ if cycle.iter().all(|item| item.kind(db).is_type()) => {
            ("contains", "keep the records in a list, and refer to one by its index or `id`")
        }
        ItemKind::Const => ("depends on", "a constant must be known before anything that uses it"),
        _ => ("depends on", "bounds and defaults must be known before anything that uses them"),
    };
    let message = format!("`{name}` {verb} itself: {} -> {name}", steps.join(" -> "));
    let site = reference.map_or(NAME_SITE, |(site, _)| site);
    let problem = Problem::new(Code::Recursion, site, message).label("the cycle starts here");
    let others = cycle.iter().skip(1).take(STEPS_SHOWN);
    Some(others.fold(problem.help(help), |problem, other| {
        problem.related(Anchor::Declaration(other.name(db)), "it goes on through here")
    }))
}

fn cycle_through<'db>(db: &'db dyn Db, item: Item<'db>) -> Option<&'db Arc<[Key]>> {
    let package = item.package(db);
    cycles(db, package.variant(db)).get(&(package, item.key(db)))
}

/// For each declaration that reaches itself, the shortest way round from the first of those that it
/// reaches and is reached by.
#[salsa::tracked]
fn cycles(db: &dyn Db, variant: Package) -> FxHashMap<Key, Arc<[Key]>> {
    let durable_graph = durable_graph(db, variant);
    let volatile_files = durable_graph.volatile_files.iter().flat_map(|&file| file_edges(db, file));
    let (graph, numbers) =
        durable_graph.graph_with(volatile_files.chain(extension_edges(db, variant)));
    let numbering = Numbering::of(db, variant);
    let key = |node: NodeIndex| numbering.key(numbers[node.index()]);
    let mut cycles = FxHashMap::default();
    for mut component in kosaraju_scc(&graph) {
        component.sort();
        if let Some(cycle) = shortest_cycle(&graph, &component) {
            let cycle: Arc<[Key]> = cycle.into_iter().map(key).collect();
            cycles.extend(component.into_iter().map(|node| (key(node), cycle.clone())));
        }
    }
    cycles
}

/// The references of the files that have not been edited.
#[derive(Debug, Default, PartialEq, Eq)]
struct DurableGraph {
    /// In order.
    edges: Vec<Edge>,
    /// One declaration from each cyclic component that those make alone.
    on_cycles: Vec<u32>,
    /// The files that are left out.
    volatile_files: Vec<File>,
}

impl DurableGraph {
    /// All that can be on a cycle once these edges are added, and the number of each node, in
    /// order. That is only what they reach, so a new call in a body does not cost the whole
    /// package.
    fn graph_with<'a>(
        &self,
        added: impl Iterator<Item = &'a Edge>,
    ) -> (DiGraph<(), ()>, IndexSet<u32>) {
        let mut edges: Vec<Edge> = added.copied().collect();
        let mut reached = IndexSet::from_iter(edges.iter().flat_map(|&(from, to)| [from, to]));
        reached.extend(&self.on_cycles);
        let mut next = 0;
        while let Some(&from) = reached.get_index(next) {
            let onward = &self.edges[self.edges.partition_point(|edge| edge.0 < from)..];
            for &edge in onward.iter().take_while(|edge| edge.0 == from) {
                edges.push(edge);
                reached.insert(edge.1);
            }
            next += 1;
        }
        reached.sort();
        let node = |number| reached.get_index_of(number).expect("both ends were reached") as u32;
        (DiGraph::from_edges(edges.iter().map(|(from, to)| (node(from), node(to)))), reached)
    }
}

/// This reads only durable inputs, so after a keystroke salsa need not look at each file.
#[salsa::tracked]
fn durable_graph(db: &dyn Db, variant: Package) -> DurableGraph {
    let mut durable_graph = DurableGraph::default();
    let numbering = Numbering::of(db, variant);
    for package in numbering.packages() {
        for &file in package.files(db) {
            match file.durable_references(db) {
                Some(references) => {
                    durable_graph.edges.extend(edges(&numbering, package, references))
                }
                None => durable_graph.volatile_files.push(file),
            }
        }
    }
    durable_graph.edges.sort_unstable();
    let graph = DiGraph::<(), ()>::from_edges(&durable_graph.edges);
    let is_cycle = |nodes: &Vec<_>| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
    let cyclic = kosaraju_scc(&graph).into_iter().filter(is_cycle);
    durable_graph.on_cycles = cyclic.map(|nodes| nodes[0].index() as u32).collect();
    durable_graph
}

/// With no sites or unknown names, so that most edits to a body leave it as it was.
#[salsa::tracked(returns(deref))]
fn file_edges(db: &dyn Db, file: File) -> Vec<Edge> {
    let package = file.package(db);
    edges(&Numbering::of(db, package.variant(db)), package, file_references(db, file))
}

fn edges(numbering: &Numbering<'_>, package: Package, references: &[ReferenceEdge]) -> Vec<Edge> {
    let edge = |ReferenceEdge { prefix, name, reference }: &ReferenceEdge| {
        let from = numbering.of_declared(package, prefix.as_ref(), name)?;
        Some((from, numbering.target(package, from, reference)?))
    };
    references.iter().filter_map(edge).collect()
}

/// A record refers to whatever its extensions do.
#[salsa::tracked(returns(deref))]
fn extension_edges(db: &dyn Db, variant: Package) -> Vec<Edge> {
    let numbering = Numbering::of(db, variant);
    let mut edges = Vec::new();
    for (&record, extensions) in extensions(db, variant) {
        let Some(from) = numbering.of_item(record) else { continue };
        for (_, reference) in
            extensions.iter().flat_map(|&extension| item_references(db, extension))
        {
            edges.extend(numbering.target(variant, from, &reference).map(|to| (from, to)));
        }
    }
    edges
}

/// A breadth-first search. Gives the first node of a sorted component, and then each node on the
/// way back to it.
fn shortest_cycle(graph: &DiGraph<(), ()>, component: &[NodeIndex]) -> Option<Vec<NodeIndex>> {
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
