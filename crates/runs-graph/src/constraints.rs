//! Rank constraints, which keep phases in order from top to bottom where the edges alone would not.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use indexmap::IndexSet;

use crate::model::{Edge, Node, NodeId, NodeKind, RankConstraint};

#[derive(Default)]
pub(crate) struct ConstraintBuilder {
    /// Phases, each with one that runs after it.
    sequence: Vec<(NodeId, NodeId)>,
    /// For each group, the nodes at its bottom.
    bottoms: HashMap<NodeId, Vec<NodeId>>,
}

impl ConstraintBuilder {
    /// Puts all of `below` under all of `above`, with fewer constraints than their product.
    pub(crate) fn add_sequence(&mut self, above: &[NodeId], below: &[NodeId]) {
        if let (Some(&top), Some(&bottom)) = (above.first(), below.first()) {
            self.sequence.extend(above.iter().map(|&node| (node, bottom)));
            self.sequence.extend(below[1..].iter().map(|&node| (top, node)));
        }
    }

    pub(crate) fn set_bottom(&mut self, group: NodeId, bottom: &[NodeId]) {
        self.bottoms.insert(group, bottom.to_vec());
    }

    /// Phases go in sequence, what a group reads goes above it, and what it writes goes below.
    pub(crate) fn finish(self, nodes: &[Node], edges: &[Edge]) -> Vec<RankConstraint> {
        let mut targets = vec![HashSet::new(); nodes.len()];
        for edge in edges {
            targets[edge.from.0].insert(edge.to);
        }
        let has_flow = |above: NodeId, below| {
            targets[above.0].iter().any(|record| targets[record.0].contains(&below))
        };
        let sequence = self.sequence.iter().filter(|&&(above, below)| !has_flow(above, below));
        // There is a row of Records between two phases.
        let mut rank_constraints: IndexSet<_> =
            sequence.map(|&(above, below)| RankConstraint { above, below, min_ranks: 2 }).collect();

        let groups = |node: NodeId| successors(nodes[node.0].group, |it| nodes[it.0].group);
        let outermost = |around: NodeId, without: NodeId| {
            let shared: HashSet<_> = groups(without).collect();
            groups(around).take_while(|group| !shared.contains(group)).last()
        };
        for &Edge { from, to, .. } in edges {
            if matches!(nodes[from.0].kind, NodeKind::Record(_)) {
                rank_constraints.extend(outermost(to, from).map(|below| RankConstraint {
                    above: from,
                    below,
                    min_ranks: 1,
                }));
            } else if let Some(group) = outermost(from, to) {
                let bottom = self.bottoms[&group].iter();
                rank_constraints.extend(bottom.map(|&above| RankConstraint {
                    above,
                    below: to,
                    min_ranks: 1,
                }));
            }
        }
        rank_constraints
            .into_iter()
            .filter(|constraint| !targets[constraint.above.0].contains(&constraint.below))
            .collect()
    }
}
