//! Assigns ranks (rows) by longest path, ahead of dagre. Giving each edge its length then keeps
//! that order without most rank constraints, each of which would take up a lane and bend its
//! neighbours.

use std::iter::successors;

use crate::model::{Edge, Graph, NodeId, RankConstraint};

pub(super) struct Ranks {
    ranks: Vec<i32>,
}

impl Ranks {
    /// Every node goes as high as it can, but a Record that nothing writes sits just above its reader.
    pub(super) fn of(graph: &Graph) -> Ranks {
        let edges = graph.edges.iter().map(|edge| (edge.from.0, edge.to.0, 1));
        let rank_constraints = graph.rank_constraints.iter().map(|constraint| {
            (constraint.above.0, constraint.below.0, i32::from(constraint.min_ranks))
        });
        let mut steps: Vec<_> = edges.chain(rank_constraints).collect();
        steps.sort_unstable();
        let mut ranks = vec![0; graph.nodes.len()];
        // No path is longer than this.
        for _ in 0..ranks.len() {
            for &(above, below, length) in &steps {
                ranks[below] = ranks[below].max(ranks[above] + length);
            }
        }
        for own in steps.chunk_by(|a, b| a.0 == b.0) {
            let lowest = own.iter().map(|&(_, below, length)| ranks[below] - length).min();
            if ranks[own[0].0] == 0 {
                ranks[own[0].0] = lowest.unwrap_or_default();
            }
        }
        Ranks { ranks }
    }

    pub(super) fn between(&self, above: NodeId, below: NodeId) -> i32 {
        self.ranks[below.0] - self.ranks[above.0]
    }

    /// A measure of the work of laying out: dagre places a point wherever an edge crosses a row,
    /// and sorts it within each group around it.
    pub(super) fn layout_cost(&self, graph: &Graph) -> usize {
        let depth = |node| successors(Some(node), |it: &NodeId| graph.nodes[it.0].group).count();
        let layout_cost = |edge: &Edge| {
            self.between(edge.from, edge.to) as usize * depth(edge.from).max(depth(edge.to))
        };
        graph.edges.iter().map(layout_cost).sum::<usize>()
            + graph.nodes().map(|(id, _)| depth(id).pow(2)).sum::<usize>()
    }

    /// The transitive reduction: the constraints between phases that no path implies.
    pub(super) fn needed<'a>(&self, graph: &'a Graph) -> Vec<&'a RankConstraint> {
        let mut targets = vec![Vec::new(); graph.nodes.len()];
        for edge in &graph.edges {
            targets[edge.from.0].push(edge.to);
        }
        let mut rank_constraints: Vec<_> =
            graph.rank_constraints.iter().filter(|constraint| constraint.is_sequence()).collect();
        rank_constraints.sort_by_key(|constraint| self.between(constraint.above, constraint.below));
        rank_constraints.retain(|constraint| {
            let mut is_reached = vec![false; targets.len()];
            let mut pending = vec![constraint.above];
            while let Some(node) = pending.pop() {
                if !std::mem::replace(&mut is_reached[node.0], true) {
                    pending.extend(&targets[node.0]);
                }
            }
            targets[constraint.above.0].push(constraint.below);
            !is_reached[constraint.below.0]
        });
        rank_constraints
    }
}
