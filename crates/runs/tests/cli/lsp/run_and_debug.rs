//! Code lenses, `runs/graph` and inline values.

use serde_json::{Value, json};

use super::editing;
use crate::support::lsp::{Lsp, span, uri};

const GAME: &str = "\
processor climb
  inputs:
    at: vec2
    by: float
  outputs:
    at: vec2
  let step = by * 2
  let next = at.y + step + add_vec3({ x = step, y = 0, z = 0 }, { x = 0, y = 0, z = 0 }).x
  at.y = next

network part
  inputs:
    at: vec2
  outputs:
    at: vec2
  phases:
    - processor: climb(at, 1)

network tick
  state:
    at: vec2
  phases:
    - network: part
";

#[test]
fn lenses_are_for_clients_that_have_their_commands() {
    let (project, plain, main) = editing(GAME);
    assert_eq!(plain.capabilities["codeLensProvider"], Value::Null);

    let capabilities = json!({ "experimental": { "runsCommands": true } });
    let start = json!({ "rootUri": uri(&project.root), "capabilities": capabilities });
    let mut lsp = Lsp::start_as(&project, start);
    assert!(lsp.capabilities["codeLensProvider"].is_object());
    let lens = |line, title: &str, entry| {
        let (command, target) = (title.to_lowercase(), json!({ "uri": main, "entry": entry }));
        let command =
            json!({ "title": title, "command": format!("runs.{command}"), "arguments": [target] });
        json!({ "range": span(line, 8, 12), "command": command })
    };
    assert_eq!(
        lsp.about("codeLens", &main, json!({})),
        json!([
            lens(10, "Graph", Some("game:part")),
            lens(18, "Play", None),
            lens(18, "Debug", None),
            lens(18, "Graph", None)
        ])
    );
}

#[test]
fn the_graph_follows_unsaved_text() {
    let (project, mut lsp, main) = editing(GAME);
    let manifest = uri(&project.root.join("runs.toml"));
    let draw = |lsp: &mut Lsp, uri: &str, entry: Option<&str>| {
        lsp.request("runs/graph", json!({ "uri": uri, "entry": entry })).to_string()
    };
    assert!(draw(&mut lsp, &manifest, None).contains("<title>game:tick</title>"));
    assert!(draw(&mut lsp, &main, Some("game:part")).contains("<title>game:part</title>"));

    lsp.change(&main, json!({ "text": GAME.replace("climb", "soar") }));
    assert!(draw(&mut lsp, &main, None).contains("game:soar"));
    lsp.change(&main, json!({ "text": GAME.replace("(at, 1)", "(at, one)") }));
    let problem = draw(&mut lsp, &main, None);
    assert!(
        problem.starts_with("{\"problem\":\"main.runs:17: ") && problem.contains("`one`"),
        "{problem}"
    );
    assert!(draw(&mut lsp, "file:///elsewhere.txt", None).contains("not in a RUNS package"));
}

#[test]
fn inline_values_are_what_is_declared_so_far_and_what_the_line_uses() {
    let (_project, mut lsp, main) = editing(GAME);
    let context = json!({ "frameId": 1, "stoppedLocation": span(7, 2, 2) });
    let values =
        lsp.about("inlineValue", &main, json!({ "range": span(0, 0, 0), "context": context }));
    let shown = |it: &Value| format!("{} {}", it["range"]["start"]["line"], it["expression"]);
    let values: Vec<_> = values.as_array().unwrap().iter().map(shown).collect();
    assert_eq!(values.join(", "), r#"2 "at", 3 "by", 6 "step", 7 "at.y", 7 "step""#);
}
