//! Builds the graph of a MAPS net, which has cycles.
//!
//! Nodes are ranked in breadth-first order from the starting States. A back edge is reversed for
//! the layout, and has its arrowhead at the top.

use std::collections::VecDeque;

use runs_maps::{NetArc, NetGraph, NetNode, NetRole};

use crate::model::{Edge, Graph, Location, Node, NodeId, NodeKind, Role};
use crate::text;

const LEGEND: &[(NodeKind, &str)] = &[
    (node_kind(NetRole::Start), "State with a token at the start"),
    (node_kind(NetRole::State), "State"),
    (node_kind(NetRole::Verb), "Verb"),
];

impl From<NetGraph> for Graph {
    fn from(NetGraph { title, nodes, arcs }: NetGraph) -> Graph {
        let order = breadth_first_order(&nodes, &arcs);
        let wrap = |lines: Vec<String>| {
            lines.iter().flat_map(|line| text::wrap(&text::visible(line))).collect()
        };
        let nodes = nodes.into_iter().map(|NetNode { role, name, notes, file, offset }| Node {
            kind: node_kind(role),
            number: String::new(),
            name: text::visible(&name),
            notes: wrap(notes),
            group: None,
            location: Location { file, offset },
            target: None,
        });
        let edges = arcs.into_iter().map(|NetArc { from, to, conditions, changes }| {
            let is_upward = order[to] < order[from];
            let [from, to] = if is_upward { [to, from] } else { [from, to] }.map(NodeId);
            Edge {
                from,
                to,
                guard: wrap(conditions),
                parts: wrap(changes),
                is_test: false,
                is_upward,
            }
        });
        Graph {
            title: text::visible(&title),
            legend: LEGEND,
            nodes: nodes.collect(),
            edges: edges.collect(),
            rank_constraints: Vec::new(),
        }
    }
}

const fn node_kind(role: NetRole) -> NodeKind {
    match role {
        NetRole::Start => NodeKind::Record(Role::Requires),
        NetRole::State => NodeKind::Record(Role::State),
        NetRole::Verb => NodeKind::Processor,
        NetRole::Marks => NodeKind::Action,
    }
}

/// Each node's index in a search from the starting States, and then from whatever that missed.
fn breadth_first_order(nodes: &[NetNode], arcs: &[NetArc]) -> Vec<Option<usize>> {
    let mut targets = vec![Vec::new(); nodes.len()];
    arcs.iter().for_each(|arc| targets[arc.from].push(arc.to));
    let mut pending: VecDeque<_> =
        (0..nodes.len()).filter(|&it| nodes[it].role == NetRole::Start).collect();
    let (mut order, mut turns, mut rest) = (vec![None; nodes.len()], 0.., 0..nodes.len());
    while let Some(node) = pending.pop_front().or_else(|| rest.next()) {
        if order[node].is_none() {
            order[node] = turns.next();
            pending.extend(&targets[node]);
        }
    }
    order
}
