//! Chooses each node's row ahead of the layout proper. An edge that is told its length keeps that
//! order without most ties, each of which would take up a lane and bend its neighbours.

use std::iter::successors;

use crate::model::{Edge, Graph, NodeId, Tie};

pub(super) struct Rows {
    rows: Vec<i32>,
}

impl Rows {
    /// Everything goes as high as it can, but a Record that nothing writes waits above its reader.
    pub(super) fn of(graph: &Graph) -> Rows {
        let edges = graph.edges.iter().map(|edge| (edge.from.0, edge.to.0, 1));
        let ties = graph.ties.iter().map(|tie| (tie.above.0, tie.below.0, i32::from(tie.rows)));
        let mut steps: Vec<_> = edges.chain(ties).collect();
        steps.sort_unstable();
        let mut rows = vec![0; graph.nodes.len()];
        // No path is longer than this.
        for _ in 0..rows.len() {
            for &(above, below, length) in &steps {
                rows[below] = rows[below].max(rows[above] + length);
            }
        }
        for own in steps.chunk_by(|a, b| a.0 == b.0) {
            let lowest = own.iter().map(|&(_, below, length)| rows[below] - length).min();
            if rows[own[0].0] == 0 {
                rows[own[0].0] = lowest.unwrap_or_default();
            }
        }
        Rows { rows }
    }

    pub(super) fn between(&self, above: NodeId, below: NodeId) -> i32 {
        self.rows[below.0] - self.rows[above.0]
    }

    /// A measure of the work of laying out: dagre places a point wherever an edge crosses a row,
    /// and sorts it within each group around it.
    pub(super) fn effort(&self, graph: &Graph) -> usize {
        let depth = |node| successors(Some(node), |it: &NodeId| graph.nodes[it.0].group).count();
        let effort = |edge: &Edge| {
            self.between(edge.from, edge.to) as usize * depth(edge.from).max(depth(edge.to))
        };
        graph.edges.iter().map(effort).sum::<usize>()
            + graph.nodes().map(|(id, _)| depth(id).pow(2)).sum::<usize>()
    }

    /// The ties between phases that no path of edges, or of shorter ties, stands in for.
    pub(super) fn needed<'a>(&self, graph: &'a Graph) -> Vec<&'a Tie> {
        let mut targets = vec![Vec::new(); graph.nodes.len()];
        for edge in &graph.edges {
            targets[edge.from.0].push(edge.to);
        }
        let mut ties: Vec<_> = graph.ties.iter().filter(|tie| tie.is_sequence()).collect();
        ties.sort_by_key(|tie| self.between(tie.above, tie.below));
        ties.retain(|tie| {
            let mut is_reached = vec![false; targets.len()];
            let mut pending = vec![tie.above];
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut is_reached[node.0], true) {
                    pending.extend(&targets[node.0]);
                }
            }
            targets[tie.above.0].push(tie.below);
            !is_reached[tie.below.0]
        });
        ties
    }
}
