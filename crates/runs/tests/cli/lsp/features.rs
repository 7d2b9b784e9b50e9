//! Each feature once, as the protocol carries it.

use serde_json::{Value, json};

use super::{MANIFEST, editing};
use crate::support::Project;
use crate::support::lsp::{Lsp, path, span, uri};

const GAME: &str = "\
record ship
  fuel: int
  at: vec2

processor burn
  inputs:
    ship: ship
  outputs:
    ship: ship
  let cost = 1
  ship.fuel -= cost

network tick
  state:
    hero: ship
  phases:
    - processor: burn(hero)
";

#[test]
fn diagnostics_come_as_one_types_with_their_fixes() {
    let (_project, mut lsp, main) = editing(GAME);
    lsp.diagnostics(&main, &[]);
    lsp.change(&main, json!({ "range": span(10, 7, 11), "text": "feul" }));
    let typo = lsp.diagnostics(&main, &["unknown-field"]).remove(0);
    assert_eq!((&typo["range"], &typo["severity"]), (&span(10, 7, 11), &json!(1)));
    assert!(typo["message"].as_str().unwrap().ends_with("did you mean `fuel`?"));
    assert_eq!(
        typo["relatedInformation"][0]["location"],
        json!({ "uri": main, "range": span(0, 7, 11) })
    );

    let actions = lsp.about(
        "codeAction",
        &main,
        json!({ "range": span(10, 8, 8), "context": { "diagnostics": [] } }),
    );
    let edit = &actions[0]["edit"]["changes"][&main][0];
    lsp.change(&main, json!({ "range": edit["range"], "text": edit["newText"] }));
    lsp.diagnostics(&main, &[]);
}

#[test]
fn navigation() {
    let (_project, mut lsp, main) = editing(GAME);
    assert_eq!(
        lsp.at("definition", &main, 16, 18),
        json!([{ "uri": main, "range": span(4, 10, 14) }])
    );
    assert_eq!(lsp.at("typeDefinition", &main, 16, 23)[0]["range"], span(0, 7, 11));
    assert_eq!(lsp.at("implementation", &main, 0, 8), json!([]));
    let highlights = lsp.at("documentHighlight", &main, 1, 3);
    assert_eq!(
        highlights,
        json!([{ "range": span(1, 2, 6), "kind": 1 }, { "range": span(10, 7, 11), "kind": 3 }])
    );
    let without_declaration =
        json!({ "position": span(1, 3, 3)["start"], "context": { "includeDeclaration": false } });
    assert_eq!(
        lsp.about("references", &main, without_declaration),
        json!([{ "uri": main, "range": span(10, 7, 11) }])
    );

    let burn = lsp.at("prepareCallHierarchy", &main, 4, 11)[0].take();
    let mut caller = lsp.request("callHierarchy/incomingCalls", json!({ "item": burn }))[0].take();
    assert_eq!(
        (&caller["from"]["name"], &caller["fromRanges"]),
        (&json!("game:tick"), &json!([span(16, 17, 21)]))
    );
    assert_eq!(
        lsp.request("callHierarchy/outgoingCalls", json!({ "item": caller["from"].take() }))[0]["to"],
        burn
    );

    assert_eq!(lsp.about("documentSymbol", &main, json!({}))[0]["children"][1]["name"], "at");
    assert_eq!(
        lsp.request("workspace/symbol", json!({ "query": "burn" }))[0]["location"]["range"],
        span(4, 10, 14)
    );
    assert_eq!(
        lsp.about("foldingRange", &main, json!({}))[0],
        json!({ "startLine": 0, "endLine": 2 })
    );
    let selection =
        lsp.about("selectionRange", &main, json!({ "positions": [span(10, 8, 8)["start"]] }))[0]
            .take();
    assert_eq!(
        (&selection["range"], &selection["parent"]["range"]),
        (&span(10, 7, 11), &span(10, 2, 11))
    );
}

#[test]
fn hints_tokens_and_signatures() {
    let (_project, mut lsp, main) = editing(GAME);
    let everything =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    let hints = lsp.about("inlayHint", &main, json!({ "range": everything }));
    let labels: Vec<_> = hints.as_array().unwrap().iter().map(|hint| &hint["label"]).collect();
    assert_eq!(labels, [": int", "ship:", "-> ship into hero"]);

    let data = lsp.about("semanticTokens/full", &main, json!({}))["data"].take();
    let legend = &lsp.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let token = |five: &[Value]| {
        format!(
            "{} {} {} {}",
            five[0],
            five[1],
            five[2],
            legend[five[3].as_u64().unwrap() as usize].as_str().unwrap()
        )
    };
    let tokens: Vec<_> = data.as_array().unwrap().chunks(5).take(4).map(token).collect();
    assert_eq!(tokens, ["0 0 6 keyword", "0 7 4 struct", "1 2 4 property", "0 6 3 type"]);

    assert_eq!(
        lsp.at("signatureHelp", &main, 16, 22)["signatures"][0]["parameters"][0]["label"],
        json!([5, 21])
    );
}

#[test]
fn completions_are_snippets_only_for_a_client_that_has_them() {
    let (project, mut plain, main) = editing(GAME);
    let capabilities = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
    let mut rich = Lsp::start_as(&project, json!({ "capabilities": capabilities }));
    rich.open(&main, GAME);
    for (lsp, text) in [(&mut plain, "burn(hero)"), (&mut rich, "burn(${1:hero})")] {
        lsp.change(&main, json!({ "range": span(16, 19, 99), "text": "" }));
        assert_eq!(
            lsp.at("completion", &main, 16, 19)["items"][0]["textEdit"],
            json!({ "range": span(16, 17, 19), "newText": text })
        );
    }
}

#[test]
fn a_completion_is_described_when_it_is_looked_at() {
    let (_project, mut lsp, main) = editing("# How many.\nconst FLEET = 2 * 4\nconst B = FLEE\n");
    let offered = lsp.at("completion", &main, 2, 14)["items"][0].take();
    let described = lsp.request("completionItem/resolve", offered.clone());
    assert_eq!([&described["detail"], &described["documentation"]["value"]], ["8", "How many."]);
    assert_eq!(described["textEdit"], offered["textEdit"]);
}

#[test]
fn a_rename_reaches_closed_files_the_manifest_and_tests() {
    let manifest = format!("{MANIFEST}\n[game]\ntick = \"game:tick\"\n");
    let test = "\u{feff}{\"ticks\": 1, \"expected_state\": {\"hero\": {\"fuel\": -1}}}";
    let project =
        Project::new(&[("runs.toml", &manifest), ("main.runs", GAME), ("tests/one.json", test)]);
    let [main, manifest, test] =
        ["main.runs", "runs.toml", "tests/one.json"].map(|name| uri(&project.root.join(name)));
    let mut lsp = Lsp::start(&project);
    let mut rename = |line, character, name| {
        let position = json!({ "line": line, "character": character });
        lsp.attempt(
            "textDocument/rename",
            json!({ "textDocument": { "uri": main }, "position": position, "newName": name }),
        )
    };
    assert_eq!(
        rename(12, 9, "step").unwrap()["changes"][&manifest],
        json!([{ "range": span(4, 13, 17), "newText": "step" }])
    );
    assert_eq!(
        rename(1, 3, "gas").unwrap()["changes"][&test],
        json!([{ "range": span(0, 42, 46), "newText": "gas" }])
    );
    let refusal = rename(1, 3, "at").unwrap_err();
    assert_eq!(
        refusal["message"],
        "`fuel` cannot become `at`: `game:ship` already has `at`, at main.runs:3"
    );
    assert_eq!(lsp.at("prepareRename", &main, 1, 3), span(1, 2, 6));
}

#[test]
fn a_bundled_package_is_a_real_read_only_file_in_which_features_work() {
    let (_project, mut lsp, main) = editing(GAME);
    let vec2 = lsp.at("definition", &main, 2, 7)[0].take();
    let (on_disk, bundled) = (path(&vec2["uri"]), vec2["uri"].as_str().unwrap());
    assert!(on_disk.metadata().unwrap().permissions().readonly());
    let text = std::fs::read_to_string(on_disk).unwrap();
    let line = vec2["range"]["start"]["line"].as_u64().unwrap() as usize;
    assert_eq!(text.lines().nth(line), Some("record vec2"));

    lsp.open(bundled, &text);
    lsp.diagnostics(bundled, &[]);
    let position =
        json!({ "position": vec2["range"]["start"], "context": { "includeDeclaration": false } });
    assert_eq!(
        lsp.about("references", bundled, position)[0],
        json!({ "uri": main, "range": span(2, 6, 10) })
    );
}

#[test]
fn a_comment_stays_text_in_a_hover() {
    let (_project, mut lsp, main) =
        editing("# See `a[0]`, ![x](http://localhost/x) <b>\nconst A = \"```\"\n");
    let expected = "````runs\nconst game:A: string = \"```\"\n````\n\nSee `a[0]`, !\\[x\\](http://localhost/x) \\<b\\>";
    assert_eq!(lsp.at("hover", &main, 1, 6)["contents"]["value"], expected);
}
