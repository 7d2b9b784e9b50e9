//! Measures labels, and places them with dagre's layered (Sugiyama) layout.

use std::collections::BTreeMap;
use std::iter::once;

use dagre::graph::GraphOptions;
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point};

use super::ranks::Ranks;
use crate::model::{Edge, Graph, Node, NodeId, RankConstraint};

/// Laying out takes much more than linear time.
const MAX_NODES: usize = 400;
const MAX_LAYOUT_COST: usize = 5_000;

/// The sizes of type, which the style sheet repeats. The font has a fixed pitch.
const NAME_SIZE: f64 = 13.0;
const NOTE_SIZE: f64 = 11.0;
const PITCH: f64 = 0.61;
pub(super) const NAME_HEIGHT: f64 = 17.0;
pub(super) const NOTE_HEIGHT: f64 = 14.0;
pub(super) const PADDING: f64 = 7.0;

pub(super) struct Layout {
    /// For each node, its box. For a group this is its heading.
    pub boxes: Vec<Rect>,
    /// Each group, outer ones first, and the box around its members.
    pub frames: Vec<(NodeId, Rect)>,
    /// For each edge, the box of its label.
    pub labels: Vec<Rect>,
    /// For each edge, where it crosses each row on its way.
    pub crossings: Vec<Vec<Point>>,
    pub width: f64,
    pub height: f64,
}

/// A box, by its centre.
#[derive(Clone, Copy, Default)]
pub(super) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub(super) fn left(self) -> f64 {
        self.x - self.width / 2.0
    }

    pub(super) fn top(self) -> f64 {
        self.y - self.height / 2.0
    }

    fn at(x: Option<f64>, y: Option<f64>, width: f64, height: f64) -> Rect {
        Rect { x: x.unwrap_or_default(), y: y.unwrap_or_default(), width, height }
    }
}

/// Gives `None` for a graph that would take too long.
pub(super) fn of(graph: &Graph) -> Option<Layout> {
    let ranks = (graph.nodes.len() <= MAX_NODES).then(|| Ranks::of(graph))?;
    if ranks.layout_cost(graph) > MAX_LAYOUT_COST {
        return None;
    }
    // dagre recurses along paths.
    let mut layout = stacker::grow(64 << 20, || place(graph, &ranks));
    layout.make_room_for_bends(graph);
    Some(layout)
}

fn place(graph: &Graph, ranks: &Ranks) -> Layout {
    let mut placed = dagre_graph(graph, ranks);
    let options =
        LayoutOptions { nodesep: 22.0, edgesep: 14.0, ranksep: 24.0, ..LayoutOptions::default() };
    dagre::layout(&mut placed, Some(options));

    let rect = |name: &str| {
        placed.node(name).map_or(Rect::default(), |it| Rect::at(it.x, it.y, it.width, it.height))
    };
    let groups = graph.nodes().filter(|(_, node)| node.kind.is_group());
    let routes = graph.edges.iter().map(|edge| {
        let route = placed.edge(&edge.from.to_string(), &edge.to.to_string(), name_of(edge));
        let route = route.expect("dagre keeps every edge");
        let between = route.points[1..route.points.len() - 1].to_vec();
        (Rect::at(route.x, route.y, route.width, route.height), between)
    });
    let (labels, crossings) = routes.unzip();
    let size = placed.graph_label::<dagre::GraphLabel>().filter(|_| !graph.nodes.is_empty());
    Layout {
        boxes: graph.nodes().map(|(id, _)| rect(&id.to_string())).collect(),
        frames: groups.map(|(id, _)| (id, rect(&frame_name(id)))).collect(),
        labels,
        crossings,
        width: size.map_or(0.0, |size| size.width),
        height: size.map_or(0.0, |size| size.height),
    }
}

impl Layout {
    /// Widens each gap between rows in which an edge goes far sideways, so that such edges slope
    /// and can be told apart.
    fn make_room_for_bends(&mut self, graph: &Graph) {
        let mut extra = BTreeMap::<i64, f64>::new();
        for (edge, via) in graph.edges.iter().zip(&self.crossings) {
            let [from, to] = [edge.from, edge.to].map(|id| self.boxes[id.0]);
            let points = via.iter().map(|point| (point.x, point.y));
            let points: Vec<_> =
                once((from.x, from.y)).chain(points).chain([(to.x, to.y)]).collect();
            for ((x, y), (next_x, _)) in points.iter().zip(&points[1..]) {
                let room = extra.entry(y.round() as i64).or_default();
                *room = room.max(((x - next_x).abs() / 7.0).min(70.0));
            }
        }
        let moved = |y: f64| y + extra.range(..y.round() as i64).map(|(_, room)| room).sum::<f64>();
        self.boxes.iter_mut().chain(&mut self.labels).for_each(|rect| rect.y = moved(rect.y));
        self.crossings.iter_mut().flatten().for_each(|point| point.y = moved(point.y));
        for (_, frame) in &mut self.frames {
            let (top, bottom) = (moved(frame.top()), moved(frame.top() + frame.height));
            (frame.y, frame.height) = ((top + bottom) / 2.0, bottom - top);
        }
        self.height = moved(self.height);
    }
}

fn dagre_graph(graph: &Graph, ranks: &Ranks) -> dagre::graph::Graph<NodeLabel, EdgeLabel> {
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut dagre_graph = dagre::graph::Graph::with_options(options);
    for (id, node) in graph.nodes() {
        let (width, height) = size(node);
        let (name, mut parent) = (id.to_string(), node.group.map(frame_name));
        dagre_graph.set_node(&name, Some(NodeLabel { width, height, ..NodeLabel::default() }));
        if node.kind.is_group() {
            dagre_graph.set_node(frame_name(id), Some(NodeLabel::default()));
            dagre_graph.set_parent(&frame_name(id), parent.as_deref());
            parent = Some(frame_name(id));
        }
        dagre_graph.set_parent(&name, parent.as_deref());
    }
    for edge in &graph.edges {
        let lines = edge.lines();
        let label = EdgeLabel {
            width: if lines.is_empty() { 0.0 } else { note_width(&lines) + PADDING },
            height: lines.len() as f64 * NOTE_HEIGHT,
            labelpos: LabelPos::Center,
            minlen: ranks.between(edge.from, edge.to),
            weight: 4,
            ..EdgeLabel::default()
        };
        dagre_graph.set_edge(
            edge.from.to_string(),
            edge.to.to_string(),
            Some(label),
            name_of(edge),
        );
    }
    for &RankConstraint { above, below, .. } in ranks.needed(graph) {
        let label = EdgeLabel { minlen: ranks.between(above, below), ..EdgeLabel::default() };
        dagre_graph.set_edge(above.to_string(), below.to_string(), Some(label), Some("order"));
    }
    dagre_graph
}

/// Tells apart the two edges of a round trip.
fn name_of(edge: &Edge) -> Option<&'static str> {
    edge.is_upward.then_some("upward")
}

fn frame_name(group: NodeId) -> String {
    format!("frame {group}")
}

fn size(node: &Node) -> (f64, f64) {
    let width = name_width(&node.lines()[0]).max(note_width(&node.notes));
    (width + 4.0 * PADDING, NAME_HEIGHT + node.notes.len() as f64 * NOTE_HEIGHT + 2.0 * PADDING)
}

pub(super) fn name_width(name: &str) -> f64 {
    textwrap::core::display_width(name) as f64 * NAME_SIZE * PITCH
}

pub(super) fn note_width(lines: &[impl AsRef<str>]) -> f64 {
    let columns = lines.iter().map(|line| textwrap::core::display_width(line.as_ref())).max();
    columns.unwrap_or(0) as f64 * NOTE_SIZE * PITCH
}
