//! Edge routing. An edge goes straight down through a row of boxes and bends only between rows, so
//! it never runs behind a box.

use std::collections::HashMap;
use std::fmt;

use super::layout::{Layout, Rect};
use crate::model::{Graph, NodeId};

/// The straight piece under an arrowhead.
const ARROW_SHAFT: f64 = 7.0;

/// The straight pieces of an edge, from the top. It prints as SVG path data.
pub(super) struct Route(Vec<Segment>);

struct Segment {
    x: f64,
    top: f64,
    bottom: f64,
}

pub(super) fn of(graph: &Graph, layout: &Layout) -> Vec<Route> {
    let row = |y: f64| y.round() as i64;
    let mut heights = HashMap::<_, f64>::new();
    for rect in layout.boxes.iter().chain(&layout.labels) {
        let height = heights.entry(row(rect.y)).or_default();
        *height = height.max(rect.height);
    }
    let through = |x, y| {
        let half = heights.get(&row(y)).map_or(0.0, |height| height / 2.0);
        Segment { x, top: y - half, bottom: y + half }
    };

    let ends = || graph.edges.iter().zip(&layout.crossings);
    let exits = ports(layout, ends().map(|(edge, via)| (edge.from, via.first().map(|it| it.x))));
    let entries = ports(layout, ends().map(|(edge, via)| (edge.to, via.last().map(|it| it.x))));
    let routes = ends().enumerate().map(|(position, (edge, via))| {
        let (from, to) = (layout.boxes[edge.from.0], layout.boxes[edge.to.0]);
        let mut first =
            Segment { top: from.top() + from.height, ..through(exits[position], from.y) };
        if edge.is_upward {
            first.bottom = first.bottom.max(first.top + ARROW_SHAFT);
        }
        let mut last = Segment { bottom: to.top(), ..through(entries[position], to.y) };
        last.top = last.top.min(last.bottom - ARROW_SHAFT);
        // The empty rows are room to bend in.
        let is_waypoint = |(at, point): &(usize, &dagre::Point)| {
            heights.get(&row(point.y)).is_some_and(|&height| height > 0.0)
                || (1..via.len() - 1).contains(at)
        };
        let between = via.iter().enumerate().filter(is_waypoint).map(|(_, it)| through(it.x, it.y));
        Route([first].into_iter().chain(between).chain([last]).collect())
    });
    routes.collect()
}

/// Spreads the ends that share a side of a box, in the order of where their edges are heading.
fn ports(layout: &Layout, ends: impl Iterator<Item = (NodeId, Option<f64>)>) -> Vec<f64> {
    let (mut sides, mut ports) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for (position, (node, heading)) in ends.enumerate() {
        sides.entry(node).or_default().push((heading.unwrap_or_default(), position));
        ports.push(0.0);
    }
    for (node, mut ends) in sides {
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Rect { x, width, height, .. } = layout.boxes[node.0];
        let step = ((width - height / 2.0) / ends.len() as f64).clamp(0.0, 18.0);
        let left = x - step * (ends.len() - 1) as f64 / 2.0;
        for (rank, (_, position)) in ends.into_iter().enumerate() {
            ports[position] = left + step * rank as f64;
        }
    }
    ports
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = &self.0[0];
        write!(f, "M{:.1} {:.1}V{:.1}", first.x, first.top, first.bottom)?;
        for (above, &Segment { x, top, bottom }) in self.0.iter().zip(&self.0[1..]) {
            if above.x != x {
                let (from, middle) = (above.x, (above.bottom + top) / 2.0);
                write!(f, "C{from:.1} {middle:.1} {x:.1} {middle:.1} {x:.1} {top:.1}")?;
            }
            write!(f, "V{bottom:.1}")?;
        }
        Ok(())
    }
}
