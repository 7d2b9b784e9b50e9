//! Writes a graph as a Mermaid flowchart.

use std::fmt;

use indexmap::IndexMap;

use crate::model::{GUARD_COLOUR, Graph, NodeKind, RankConstraint};

pub(crate) struct Mermaid<'a>(pub &'a Graph);

impl fmt::Display for Mermaid<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let graph = self.0;
        writeln!(f, "flowchart TB\n  accTitle: {}", graph.title)?;
        graph.walk(|depth, node| {
            let indent = "  ".repeat(depth);
            let Some((id, node)) = node else { return writeln!(f, "{indent}end") };
            let text = label(&node.lines());
            match node.kind {
                NodeKind::Record(_) => writeln!(f, "{indent}{id}([{text}])"),
                NodeKind::Processor | NodeKind::Action => writeln!(f, "{indent}{id}[{text}]"),
                NodeKind::Collapsed => writeln!(f, "{indent}{id}[[{text}]]"),
                // Mermaid misplaces an edge that ends at a subgraph, so a node is the heading.
                NodeKind::Network | NodeKind::Phase => {
                    writeln!(f, "{indent}subgraph g{id} [\" \"]\n{indent}  {id}{{{{{text}}}}}")
                }
            }
        })?;
        for edge in &graph.edges {
            let (arrow, lines) = (if edge.is_test { "-.->" } else { "-->" }, edge.lines());
            let text = Some(label(&lines)).filter(|_| !lines.is_empty());
            let text = text.map_or(String::new(), |text| format!("|{text}|"));
            let (from, to) =
                if edge.is_upward { (edge.to, edge.from) } else { (edge.from, edge.to) };
            writeln!(f, "  {from} {arrow}{text} {to}")?;
        }
        for RankConstraint { above, below, .. } in
            graph.rank_constraints.iter().filter(|constraint| constraint.is_sequence())
        {
            writeln!(f, "  {above} ~~~ {below}")?;
        }
        write_styles(f, graph)
    }
}

fn write_styles(f: &mut fmt::Formatter<'_>, graph: &Graph) -> fmt::Result {
    let mut classes = IndexMap::<_, Vec<_>>::new();
    for (id, node) in graph.nodes() {
        let members = classes.entry((node.kind.class(), node.kind.colours())).or_default();
        members.push(id.to_string());
        members.extend(node.kind.is_group().then(|| format!("g{id}")));
    }
    for ((class, (line, fill)), members) in classes {
        writeln!(f, "  classDef {class} fill:{fill},stroke:{line},color:#1c2330")?;
        writeln!(f, "  class {} {class}", members.join(","))?;
    }
    let guards = graph.edges.iter().enumerate().filter(|(_, edge)| edge.is_control());
    let guards: Vec<_> = guards.map(|(position, _)| position.to_string()).collect();
    if !guards.is_empty() {
        writeln!(f, "  linkStyle {} stroke:{GUARD_COLOUR}", guards.join(","))?;
    }
    Ok(())
}

/// Mermaid finds HTML, Markdown, formulas, icons and directives in a label. Every mark that could
/// start one is written as its number.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| {
        let mut escaped = String::new();
        for (at, character) in line.char_indices() {
            let rest = &line[at + character.len_utf8()..];
            let is_inside_word = line[..at].ends_with(char::is_alphanumeric)
                && rest.starts_with(char::is_alphanumeric);
            let is_plain = match character {
                '_' => is_inside_word,
                ':' => !rest.starts_with("fa-"),
                _ => !character.is_ascii_punctuation() || ".,=!?()[]/".contains(character),
            };
            if is_plain {
                escaped.push(character);
            } else {
                escaped += &format!("#{};", u32::from(character));
            }
        }
        escaped
    };
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("<br>"))
}
