//! What each writer makes of a graph.

use expect_test::expect;
use roxmltree::{Document, Node};
use runs_graph::Graph;

use crate::{DUEL, graph};

const AWKWARD: &str = r##"network tick
  requires:
    end: string
  arcs:
    - guard: end == "<b>&lt;\"\\N #1; *a* $$"
      skip: true
    - guard: end == "%%{x}%% fa:fa-x `_é_` |"
      skip: true
"##;

fn nodes<'a>(svg: &'a Document<'_>) -> Vec<Node<'a, 'a>> {
    svg.descendants().filter(|node| node.has_attribute("data-line")).collect()
}

fn name(node: Node<'_, '_>) -> String {
    let parts = node.children().find(|it| it.has_tag_name("text")).unwrap().descendants();
    parts.filter(Node::is_text).filter_map(|it| it.text()).collect()
}

/// The left, top, right and bottom of a node.
fn sides(node: Node<'_, '_>) -> [f64; 4] {
    let rect = node.first_element_child().unwrap();
    let [x, y, width, height] =
        ["x", "y", "width", "height"].map(|it| rect.attribute(it).unwrap().parse().unwrap());
    [x, y, x + width, y + height]
}

/// Checks that the SVG is XML, that no boxes overlap, and that phases go down in order.
pub(crate) fn check_svg(graph: &Graph) {
    let text = graph.to_svg().unwrap();
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    let svg = Document::parse(&text).unwrap();
    let nodes: Vec<_> = nodes(&svg).into_iter().map(|node| (name(node), sides(node))).collect();
    for (position, (name, [left, top, right, bottom])) in nodes.iter().enumerate() {
        for (later, [x0, y0, x1, y1]) in &nodes[position + 1..] {
            assert!(right <= x0 || x1 <= left || bottom <= y0 || y1 <= top, "{name}, {later}");
            let [a, b] =
                [name, later].map(|it| it.split([' ', 'a', 'b', 'c', 'd']).next().unwrap());
            let are_phases = [a, b].iter().all(|it| it.starts_with(char::is_numeric));
            assert!(!are_phases || a == b || bottom < y0, "{name} is not above {later}");
        }
    }
}

#[test]
fn nodes_point_at_their_source() {
    let saved = format!("\u{feff}{}", DUEL.replace('\n', "\r\n"));
    let text = graph(&saved).to_svg().unwrap();
    assert!(text == graph(DUEL).to_svg().unwrap());
    let svg = Document::parse(&text).unwrap();
    let source = |wanted: &str, attribute: &str| {
        let node = nodes(&svg).into_iter().find(|&node| name(node) == wanted).unwrap();
        assert_eq!(node.attribute("data-file"), Some("a \"b\" & <c>.runs"));
        let line: usize = node.attribute(attribute).unwrap().parse().unwrap();
        DUEL.lines().nth(line - 1).unwrap().trim()
    };
    assert_eq!(source("1 dispatch ships", "data-line"), "- dispatch: ships");
    assert_eq!(source("1a.2 fall", "data-line"), "processor: fall(ship)");
    assert_eq!(source("1a.2 fall", "data-target-line"), "processor fall");
    assert_eq!(source("launches", "data-line"), "processor: shoot(ship, heading)");
}

#[test]
fn roles_are_told_apart() {
    let text = graph(DUEL).to_svg().unwrap();
    let svg = Document::parse(&text).unwrap();
    let classes = ["pads", "ships", "score", "sprites", "hits"].map(|wanted| {
        let node = nodes(&svg).into_iter().find(|&node| name(node) == wanted).unwrap();
        node.attribute("class").unwrap().trim_start_matches("node ")
    });
    assert_eq!(classes, ["requires", "state", "published", "produces", "local"]);
}

#[test]
fn text_stays_text() {
    let graph = graph(&AWKWARD.replace("#1;", "#1;\u{1}"));
    let text = graph.to_svg().unwrap();
    let svg = Document::parse(&text).unwrap();
    let guards = svg.descendants().filter(|it| it.attribute("class") == Some("guard"));
    let guards: Vec<_> = guards.filter_map(|it| it.text()).collect();
    let written =
        [r#"end == "<b>&lt;\"\\N #1;\u{1} *a* $$""#, r#"end == "%%{x}%% fa:fa-x `_é_` |""#];
    assert_eq!(guards, written);
    expect![[r##"
        digraph "tick" {
          graph [compound=true, newrank=true, ranksep=0.3, nodesep=0.3, fontname="monospace", fontsize=12, labelloc=t]
          node [shape=box, margin="0.14,0.06", height=0.3, fontname="monospace", fontsize=11]
          edge [color="#7b8596", arrowsize=0.7, fontname="monospace", fontsize=10]
          label="tick"
          n0 [label="1a skip", style="filled,dashed", color="#8791a1", fillcolor="#ffffff"]
          n1 [label="1b skip", style="filled,dashed", color="#8791a1", fillcolor="#ffffff"]
          n2 [label="end\nrequires string", style="filled,rounded", color="#1f8a5b", fillcolor="#e3f6ec"]
          n2 -> n0 [label="end == \"<b>&amp;lt;\\\"\\\\N #1;\\u{1} *a* $$\"", color="#b4530a", fontcolor="#b4530a", style=dashed]
          n2 -> n1 [label="end == \"%%{x}%% fa:fa-x `_é_` |\"", color="#b4530a", fontcolor="#b4530a", style=dashed]
        }
    "##]].assert_eq(&graph.to_dot());
    expect![[r#"
        flowchart TB
          accTitle: tick
          n0["1a skip"]
          n1["1b skip"]
          n2(["end<br>requires string"])
          n2 -.->|"end == #34;#60;b#62;#38;lt#59;#92;#34;#92;#92;N #35;1#59;#92;u#123;1#125; #42;a#42; #36;#36;#34;"| n0
          n2 -.->|"end == #34;#37;#37;#123;x#125;#37;#37; fa#58;fa#45;x #96;#95;é#95;#96; #124;#34;"| n1
          classDef action fill:#ffffff,stroke:#8791a1,color:#1c2330
          class n0,n1 action
          classDef requires fill:#e3f6ec,stroke:#1f8a5b,color:#1c2330
          class n2 requires
          linkStyle 0,1 stroke:#b4530a
    "#]].assert_eq(&graph.to_mermaid());
}

#[test]
fn networks_that_do_little() {
    for body in
        ["", " state:\n  a: int", " state:\n  a: int[2]\n phases:\n - dispatch: a\n   arcs:"]
    {
        check_svg(&graph(&format!("network tick\n{body}")));
    }
}

#[test]
fn only_svg_has_a_limit() {
    let arcs: String = (0..2000).map(|n| format!(" - guard: n == {n}\n   skip: true\n")).collect();
    let graph = graph(&format!("network tick\n requires:\n  n: int\n arcs:\n{arcs}"));
    assert_eq!(graph.to_svg().unwrap_err().to_string(), "`tick` is too large to lay out as SVG");
    assert!(graph.to_dot().contains("1bxx skip") && graph.to_mermaid().contains("n == 1999"));
}
