//! The net as a picture.

use expect_test::expect;
use runs_graph::Graph;

use crate::random::Model;
use crate::{net, sketch};

#[test]
fn arcs_keep_their_direction_and_their_labels() {
    let verbs = [
        "go: a a -> b | guard: n > 1, min: { n: 1 }, consume: { n: 2 }",
        "back: b -> a | produce: { n: 1 }",
    ];
    let graph = Graph::from(net(&sketch("n: 3", &verbs).replace(", c, d, e", "")).graph());
    expect![[r##"
        flowchart TB
          accTitle: score
          n0(["a"])
          n1(["b"])
          n2["go"]
          n3["back"]
          n4["Marks<br>n = 3"]
          n0 -->|"n #62;= 1<br>n #62; 1<br>−2 n<br>2 tokens"| n2
          n2 --> n1
          n1 -->|"#43;1 n"| n3
          n3 --> n0
          linkStyle 0 stroke:#b4530a"##]]
    .assert_eq(
        &graph
            .to_mermaid()
            .lines()
            .filter(|it| !it.contains("class"))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    assert!(graph.to_dot().contains("n0 -> n3 [dir=back]"), "{}", graph.to_dot());
}

#[test]
fn any_net_is_laid_out_with_every_arrow_at_its_target() {
    for seed in 0..40 {
        let graph = Graph::from(net(&Model::new(seed, false).text()).graph());
        let (svg, mermaid) = (graph.to_svg().unwrap(), graph.to_mermaid());
        let svg = roxmltree::Document::parse(&svg).unwrap();
        let of_class = |class: &'static str| {
            svg.descendants()
                .filter(move |it| it.attribute("class").is_some_and(|it| it.starts_with(class)))
        };
        let boxes: Vec<_> = of_class("node")
            .map(|node| {
                ["x", "y", "width", "height"].map(|it| {
                    node.first_child().unwrap().attribute(it).unwrap().parse::<f64>().unwrap()
                })
            })
            .collect();
        let targets = mermaid
            .lines()
            .filter(|line| line.contains("-->"))
            .map(|line| line.rsplit_once(" n").unwrap().1.parse::<usize>().unwrap());
        assert_eq!(of_class("edge").count(), targets.clone().count());
        for (edge, target) in of_class("edge").zip(targets) {
            let numbers = edge
                .attribute("d")
                .unwrap()
                .split(['M', 'V', 'C', ' '])
                .filter_map(|it| it.parse::<f64>().ok());
            let ([_, top, _, height], numbers) = (boxes[target], Vec::from_iter(numbers));
            let miss = if edge.has_attribute("marker-start") {
                numbers[1] - top - height
            } else {
                numbers[numbers.len() - 1] - top
            };
            assert!(miss.abs() < 0.2, "seed {seed}: {edge:?}");
        }
    }
}
