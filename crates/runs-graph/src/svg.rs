//! Writes a graph as a self-contained SVG image.

mod layout;
mod ranks;
mod routes;

use std::fmt::{self, Formatter};

use html_escape::encode_double_quoted_attribute as escape;

use self::layout::{Layout, NAME_HEIGHT, NOTE_HEIGHT, PADDING, Rect};
use self::routes::Route;
use crate::model::{Edge, Graph, Location, Node, NodeKind};
use crate::text;

const MARGIN: f64 = 24.0;
/// The height of the title and the key.
const HEADER: f64 = 72.0;

/// A graph that would take too long to lay out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{title}` is too large to lay out as SVG")]
pub struct TooLarge {
    title: String,
}

pub(crate) struct Svg<'a> {
    graph: &'a Graph,
    layout: Layout,
}

impl Svg<'_> {
    pub(crate) fn new(graph: &Graph) -> Result<Svg<'_>, TooLarge> {
        let layout = layout::of(graph).ok_or_else(|| TooLarge { title: graph.title.clone() })?;
        Ok(Svg { graph, layout })
    }
}

impl fmt::Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Svg { graph, layout } = self;
        let legend_width =
            graph.legend.iter().map(|(_, word)| legend_entry_width(word)).sum::<f64>();
        let inner = layout.width.max(legend_width).max(layout::name_width(&graph.title));
        let (width, height) = (inner + 2.0 * MARGIN, layout.height + HEADER + 2.0 * MARGIN);
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="runs-graph" {size} viewBox="0 0 {width:.0} {height:.0}">"#
        )?;
        writeln!(f, "<title>{}</title>", escape(&graph.title))?;
        writeln!(f, "<style>\n{}</style>", include_str!("svg/style.css"))?;
        for (id, class) in [("runs-arrow", "arrow"), ("runs-guard", "arrow guard")] {
            writeln!(
                f,
                r#"<marker id="{id}" markerWidth="7" markerHeight="6" refX="6.5" refY="3" orient="auto-start-reverse"><path class="{class}" d="M0 0L7 3L0 6z"/></marker>"#
            )?;
        }
        writeln!(f, r#"<rect class="page" {size}/>"#)?;
        write_header(f, graph)?;

        let left = (width - layout.width) / 2.0;
        writeln!(f, r#"<g transform="translate({left:.0} {})">"#, MARGIN + HEADER)?;
        for &(group, frame) in &layout.frames {
            let class = graph.nodes[group.0].kind.class();
            writeln!(f, r#"<rect class="frame {class}" {frame} rx="12"/>"#)?;
        }
        for (edge, route) in graph.edges.iter().zip(routes::of(graph, layout)) {
            write_edge(f, edge, &route)?;
        }
        for (edge, &label) in graph.edges.iter().zip(&layout.labels) {
            write_label(f, edge, label)?;
        }
        for (node, &rect) in graph.nodes.iter().zip(&layout.boxes) {
            write_node(f, node, rect)?;
        }
        writeln!(f, "</g>\n</svg>")
    }
}

fn write_header(f: &mut Formatter<'_>, graph: &Graph) -> fmt::Result {
    let (mut x, y) = (MARGIN, MARGIN + 36.0);
    let title = escape(&graph.title);
    writeln!(f, r#"<text class="name caption" x="{x}" y="{}">{title}</text>"#, MARGIN + 12.0)?;
    for &(kind, word) in graph.legend {
        let swatch = Rect { x: x + 10.0, y, width: 20.0, height: 12.0 };
        let (class, radius) = (kind.class(), radius(kind, swatch));
        write!(f, r#"<g class="{class}"><rect {swatch} rx="{radius}"/></g>"#)?;
        writeln!(f, r#"<text class="caption" x="{:.1}" y="{}">{word}</text>"#, x + 26.0, y + 4.0)?;
        x += legend_entry_width(word);
    }
    Ok(())
}

fn legend_entry_width(word: &str) -> f64 {
    layout::note_width(&[word]) + 44.0
}

fn write_node(f: &mut Formatter<'_>, node: &Node, rect: Rect) -> fmt::Result {
    write!(f, r#"<g class="node {}""#, node.kind.class())?;
    write_location(f, "data", &node.location)?;
    if let Some(target) = &node.target {
        write_location(f, "data-target", target)?;
    }
    write!(f, r#"><rect {rect} rx="{}"/>"#, radius(node.kind, rect))?;
    let top = rect.top() + PADDING;
    write!(f, r#"<text class="name" x="{:.1}" y="{:.1}">"#, rect.x, top + NAME_HEIGHT - 4.0)?;
    if !node.number.is_empty() {
        write!(f, r#"<tspan class="number">{}</tspan> "#, node.number)?;
    }
    write!(f, "{}</text>", escape(&node.name))?;
    write_lines(f, "note", &node.notes, rect.x, top + NAME_HEIGHT)?;
    writeln!(f, "</g>")
}

fn write_location(f: &mut Formatter<'_>, prefix: &str, location: &Location) -> fmt::Result {
    let path = text::visible(&location.file.path.to_string_lossy());
    let file = escape(&path);
    let line = location.file.position(location.offset).line;
    write!(f, r#" {prefix}-file="{file}" {prefix}-line="{line}""#)
}

fn write_edge(f: &mut Formatter<'_>, edge: &Edge, route: &Route) -> fmt::Result {
    let (class, marker) = match (edge.is_test, edge.is_control()) {
        (true, _) => ("edge guard test", "runs-guard"),
        (_, true) => ("edge guard", "runs-guard"),
        _ => ("edge", "runs-arrow"),
    };
    let end = if edge.is_upward { "start" } else { "end" };
    writeln!(f, r#"<path class="{class}" marker-{end}="url(#{marker})" d="{route}"/>"#)
}

fn write_label(f: &mut Formatter<'_>, edge: &Edge, rect: Rect) -> fmt::Result {
    if edge.guard.is_empty() && edge.parts.is_empty() {
        return Ok(());
    }
    write!(f, r#"<g class="label"><rect {rect} rx="4"/>"#)?;
    write_lines(f, "guard", &edge.guard, rect.x, rect.top())?;
    let top = rect.top() + edge.guard.len() as f64 * NOTE_HEIGHT;
    write_lines(f, "part", &edge.parts, rect.x, top)?;
    writeln!(f, "</g>")
}

fn write_lines(
    f: &mut Formatter<'_>,
    class: &str,
    lines: &[String],
    x: f64,
    top: f64,
) -> fmt::Result {
    for (position, line) in lines.iter().enumerate() {
        let y = top + (position + 1) as f64 * NOTE_HEIGHT - 3.5;
        write!(f, r#"<text class="{class}" x="{x:.1}" y="{y:.1}">{}</text>"#, escape(line))?;
    }
    Ok(())
}

fn radius(kind: NodeKind, rect: Rect) -> f64 {
    if matches!(kind, NodeKind::Record(_)) { (rect.height / 2.0).min(20.0) } else { 3.0 }
}

/// As the attributes of a `rect`.
impl fmt::Display for Rect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (x, y, Rect { width, height, .. }) = (self.left(), self.top(), self);
        write!(f, r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#)
    }
}
