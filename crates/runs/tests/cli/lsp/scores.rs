//! Scores in the language server. What each feature answers is tested in `runs-maps`.

use serde_json::json;

use super::MANIFEST;
use crate::support::Project;
use crate::support::lsp::{Lsp, path, span, uri};

const SCORE: &str = "\
imports: [maps:locked-transition@1.0]
states: [{ description: 🎲 *é*, id: yard }]
initial: [yard, near_door]
";

#[test]
fn a_score_is_checked_completed_and_navigated() {
    let project = Project::new(&[
        ("runs.toml", MANIFEST),
        ("a.maps.yaml", SCORE),
        ("level.maps.yaml", "score: a.maps.yaml\ninitial: yard\n"),
    ]);
    let [score, level] =
        ["a", "level"].map(|name| uri(&project.root.join(format!("{name}.maps.yaml"))));
    let mut lsp = Lsp::start(&project);
    lsp.open(&score, &SCORE.replace("[yard", "[yrad"));
    assert_eq!(lsp.diagnostics(&score, &["unknown-name"])[0]["range"], span(2, 10, 14));
    let actions = lsp.about(
        "codeAction",
        &score,
        json!({ "range": span(2, 10, 10), "context": { "diagnostics": [] } }),
    );
    let fix = &actions[0]["edit"]["changes"][&score][0];
    assert_eq!(lsp.at("completion", &score, 2, 12)[0]["textEdit"], *fix);
    lsp.change(&score, json!({ "range": fix["range"], "text": fix["newText"] }));
    lsp.diagnostics(&score, &[]);

    assert_eq!(
        lsp.at("definition", &score, 2, 10),
        json!([{ "uri": score, "range": span(1, 36, 40) }])
    );
    assert_eq!(lsp.at("hover", &score, 2, 10)["contents"]["value"], "State yard\n\n🎲 \\*é\\*");
    assert_eq!(lsp.at("documentHighlight", &score, 2, 10).as_array().unwrap().len(), 2);
    assert_eq!(lsp.about("documentSymbol", &score, json!({}))[0]["name"], "yard");
    assert_eq!(lsp.at("prepareRename", &score, 2, 10), span(2, 10, 14));
    assert!(
        lsp.request("runs/graph", json!({ "uri": score }))["svg"]
            .as_str()
            .unwrap()
            .contains("open_door")
    );
    let position = json!({ "line": 2, "character": 10 });
    let uses = lsp.about(
        "references",
        &score,
        json!({ "position": position, "context": { "includeDeclaration": false } }),
    );
    assert_eq!(
        uses,
        json!([{ "uri": score, "range": span(2, 10, 14) }, { "uri": level, "range": span(1, 9, 13) }])
    );
    let renamed = lsp.about("rename", &score, json!({ "position": position, "newName": "court" }));
    assert_eq!(
        renamed["changes"][&level],
        json!([{ "range": span(1, 9, 13), "newText": "court" }])
    );

    // A bundled Pattern is a real file, which can be opened and not changed.
    let bundled = lsp.at("definition", &score, 2, 18)[0].take();
    let (bundled_uri, text) =
        (bundled["uri"].as_str().unwrap(), std::fs::read_to_string(path(&bundled["uri"])).unwrap());
    lsp.open(bundled_uri, &text);
    let rename = json!({ "textDocument": { "uri": bundled_uri }, "position": bundled["range"]["start"], "newName": "x" });
    assert_eq!(
        lsp.attempt("textDocument/rename", rename).unwrap_err()["message"],
        "`near_door` belongs to a bundled Pattern"
    );

    // An unsaved edit reaches the closed file that depends on it.
    lsp.change(&score, json!({ "text": SCORE.replace("yard", "court") }));
    lsp.diagnostics(&level, &["unknown-name"]);
}

#[test]
fn a_pattern_comes_and_goes_on_disk() {
    let project = Project::new(&[("a.maps.yaml", "imports: [lever@1]\n")]);
    let (mut lsp, score) = (Lsp::start(&project), uri(&project.root.join("a.maps.yaml")));
    lsp.diagnostics(&score, &["unknown-pattern"]);
    project.save("parts/lever.maps.yaml", "pattern: lever\nversion: 1\nstates: [up]\n");
    lsp.diagnostics(&score, &[]);
    std::fs::remove_file(project.root.join("parts/lever.maps.yaml")).unwrap();
    lsp.diagnostics(&score, &["unknown-pattern"]);
}

#[test]
fn a_lone_score_needs_no_root() {
    let project = Project::new(&[("a.maps.yaml", SCORE)]);
    let mut lsp = Lsp::start_as(&project, json!({ "rootUri": null, "capabilities": {} }));
    let score = uri(&project.root.join("a.maps.yaml"));
    lsp.open(&score, &SCORE.replace("states", "sates"));
    lsp.diagnostics(&score, &["unknown-key", "unknown-name"]);
}
