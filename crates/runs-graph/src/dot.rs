//! Writes a graph in Graphviz's language.

use std::fmt;

use crate::model::{GUARD_COLOUR, Graph, Node, NodeId, NodeKind, RankConstraint};

pub(crate) struct Dot<'a>(pub &'a Graph);

const DEFAULTS: &str = r##"  graph [compound=true, newrank=true, ranksep=0.3, nodesep=0.3, fontname="monospace", fontsize=12, labelloc=t]
  node [shape=box, margin="0.14,0.06", height=0.3, fontname="monospace", fontsize=11]
  edge [color="#7b8596", arrowsize=0.7, fontname="monospace", fontsize=10]"##;

impl fmt::Display for Dot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph = self.0;
        let title = label(std::slice::from_ref(&graph.title));
        writeln!(f, "digraph {title} {{\n{DEFAULTS}\n  label={title}")?;
        graph.walk(|depth, node| {
            let indent = "  ".repeat(depth);
            match node {
                Some((id, node)) => write_node(f, &indent, id, node),
                None => writeln!(f, "{indent}}}"),
            }
        })?;
        for edge in &graph.edges {
            let lines = edge.lines();
            let attributes = [
                (!lines.is_empty()).then(|| format!("label={}", label(&lines))),
                edge.is_control().then(|| format!("color=\"{GUARD_COLOUR}\"")),
                edge.is_control().then(|| format!("fontcolor=\"{GUARD_COLOUR}\"")),
                edge.is_test.then(|| "style=dashed".to_owned()),
                edge.is_upward.then(|| "dir=back".to_owned()),
                graph.is_group(edge.from).then(|| format!("ltail=cluster_{}", edge.from)),
                graph.is_group(edge.to).then(|| format!("lhead=cluster_{}", edge.to)),
            ];
            let attributes: Vec<_> = attributes.into_iter().flatten().collect();
            write!(f, "  {} -> {}", edge.from, edge.to)?;
            if !attributes.is_empty() {
                write!(f, " [{}]", attributes.join(", "))?;
            }
            writeln!(f)?;
        }
        for RankConstraint { above, below, min_ranks } in &graph.rank_constraints {
            // Arcs stay side by side at the top of their group.
            let weight = if graph.nodes[below.0].group == Some(*above) { 8 } else { 1 };
            writeln!(f, "  {above} -> {below} [style=invis, minlen={min_ranks}, weight={weight}]")?;
        }
        writeln!(f, "}}")
    }
}

fn write_node(f: &mut fmt::Formatter<'_>, indent: &str, id: NodeId, node: &Node) -> fmt::Result {
    let style = match node.kind {
        NodeKind::Record(_) => r#"style="filled,rounded""#,
        NodeKind::Processor => r#"style="filled,bold""#,
        NodeKind::Collapsed => r#"style="filled,bold", peripheries=2"#,
        NodeKind::Action => r#"style="filled,dashed""#,
        NodeKind::Network => r#"style="filled,rounded", labeljust=l"#,
        NodeKind::Phase => r#"style="filled,rounded,dashed", labeljust=l"#,
    };
    let ((line, fill), text) = (node.kind.colours(), label(&node.lines()));
    let attributes = format!(r#"label={text}, {style}, color="{line}", fillcolor="{fill}""#);
    if node.kind.is_group() {
        writeln!(f, "{indent}subgraph cluster_{id} {{\n{indent}  graph [{attributes}]")?;
        // An edge cannot end at a cluster, only at a node in it.
        writeln!(f, "{indent}  {id} [shape=point, height=0, style=invis]")
    } else {
        writeln!(f, "{indent}{id} [{attributes}]")
    }
}

/// Graphviz reads entities even in a quoted string.
fn label(lines: &[String]) -> String {
    let escape =
        |line: &String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}
