//! A client is sent only what it has declared that it can take.

use serde_json::{Value, json};

use super::{MANIFEST, editing};
use crate::support::Project;
use crate::support::lsp::{Lsp, edited, span, uri};

const GAME: &str = "\
# A *fast* one.
record ship
  fuel: int

processor burn
  inputs:
    ship: ship # The `one`.
  outputs:
    ship: ship
  let spare = ship.feul
  burn_more(ship)

processor burn_more
  inputs:
    ship: ship # What *burns*.
  outputs:
    ship: ship
  ship.fuel -= 1
";

fn declaring(capabilities: Value) -> (Project, Lsp, String) {
    let project = Project::new(&[("runs.toml", MANIFEST), ("main.runs", GAME)]);
    let start = json!({ "rootUri": uri(&project.root), "capabilities": capabilities });
    let (mut lsp, main) = (Lsp::start_as(&project, start), uri(&project.root.join("main.runs")));
    lsp.open(&main, GAME);
    (project, lsp, main)
}

fn actions(lsp: &mut Lsp, main: &str, only: Value) -> Value {
    let context = json!({ "diagnostics": [], "only": only });
    lsp.about("codeAction", main, json!({ "range": span(9, 20, 20), "context": context }))
}

#[test]
fn a_client_that_declares_nothing_gets_the_first_version_of_the_protocol() {
    let (_project, mut lsp, main) = declaring(json!({}));
    for provider in ["renameProvider", "codeActionProvider"] {
        assert_eq!(lsp.capabilities[provider], true);
    }
    let typo = lsp.diagnostics(&main, &["unknown-field"]).remove(0);
    assert_eq!(typo.get("relatedInformation"), None);
    assert_eq!(actions(&mut lsp, &main, Value::Null), json!([]));
    lsp.change(&main, json!({ "range": span(9, 19, 23), "text": "fuel" }));
    assert_eq!(lsp.diagnostics(&main, &["unused"])[0].get("tags"), None);

    let plain = "record game:ship\n  fuel: int\n\nA *fast* one.\n\nIt takes 8 bytes.";
    assert_eq!(
        lsp.at("hover", &main, 1, 8)["contents"],
        json!({ "kind": "plaintext", "value": plain })
    );
    assert_eq!(
        lsp.at("signatureHelp", &main, 10, 12)["signatures"][0]["parameters"],
        json!([{ "label": "inout ship: ship", "documentation": "What *burns*." }])
    );
    let symbols = lsp.about("documentSymbol", &main, json!({}));
    let location = json!({ "uri": main, "range": span(2, 2, 11) });
    assert_eq!(
        symbols[1],
        json!({ "name": "fuel", "kind": 8, "location": location, "containerName": "game:ship" })
    );
    assert_eq!(symbols[0]["kind"], 5);
    assert_eq!(lsp.request("workspace/symbol", json!({ "query": "ship" }))[0]["kind"], 5);

    let offered = lsp.at("completion", &main, 6, 14)["items"][0].take();
    assert_eq!((&offered["kind"], offered.get("insertTextMode")), (&json!(7), None));
    assert_eq!(lsp.request("completionItem/resolve", offered)["documentation"], "A *fast* one.");
    lsp.change(&main, json!({ "range": span(10, 2, 99), "text": "else" }));
    assert_eq!(
        lsp.at("completion", &main, 10, 6)["items"][0]["textEdit"]["newText"],
        "else:\n    "
    );
}

#[test]
fn a_fix_is_a_command_for_a_client_that_has_no_other_actions() {
    let (_project, mut lsp, main) = declaring(json!({ "workspace": { "applyEdit": true } }));
    let command = actions(&mut lsp, &main, Value::Null)[0].take();
    let id = lsp.send_request("workspace/executeCommand", command);
    let edits = lsp.expect("workspace/applyEdit")["edit"]["changes"][&main].take();
    assert_eq!(edited(GAME, &edits), GAME.replace("feul", "fuel"));
    assert_eq!(lsp.reply(id), Ok(Value::Null));
}

#[test]
fn only_the_kinds_of_action_that_are_asked_for_are_given() {
    let (_project, mut lsp, main) = editing(GAME);
    let all = actions(&mut lsp, &main, Value::Null);
    assert_eq!((&all[0]["kind"], all[0].get("isPreferred")), (&json!("quickfix"), None));
    assert_eq!(actions(&mut lsp, &main, json!(["refactor", "quickfix"])), all);
    for only in ["source.fixAll", "refactor", "quickfix.other"] {
        assert_eq!(actions(&mut lsp, &main, json!([only])), json!([]));
    }
}

#[test]
fn versions_limits_and_lists_are_honoured() {
    let tokens = json!({ "tokenTypes": ["property", "struct"], "tokenModifiers": ["modification"], "formats": ["relative"], "requests": {} });
    let (_project, mut lsp, main) = declaring(json!({
        "workspace": { "workspaceEdit": { "documentChanges": true } },
        "textDocument": {
            "foldingRange": { "rangeLimit": 2 },
            "hover": { "contentFormat": ["plaintext", "markdown"] },
            "semanticTokens": tokens,
        },
    }));
    assert_eq!(lsp.about("foldingRange", &main, json!({})).as_array().unwrap().len(), 2);
    assert_eq!(lsp.at("hover", &main, 1, 8)["contents"]["kind"], "plaintext");
    assert_eq!(
        lsp.capabilities["semanticTokensProvider"]["legend"],
        json!({ "tokenTypes": ["struct", "property"], "tokenModifiers": ["modification"] })
    );
    let data = lsp.about("semanticTokens/full", &main, json!({}))["data"].take();
    assert_eq!(json!(data.as_array().unwrap()[..10]), json!([1, 7, 4, 0, 0, 1, 2, 4, 1, 0]));
    let rename = json!({ "position": span(4, 10, 10)["start"], "newName": "spend" });
    let edits = json!([{ "range": span(4, 10, 14), "newText": "spend" }]);
    assert_eq!(
        lsp.about("rename", &main, rename),
        json!({ "documentChanges": [{ "textDocument": { "uri": main, "version": 0 }, "edits": edits }] })
    );
}

#[test]
fn a_change_to_another_file_has_hints_tokens_and_lenses_refreshed() {
    let on = json!({ "refreshSupport": true });
    let (project, mut lsp, main) = declaring(json!({
        "workspace": { "inlayHint": on, "semanticTokens": on, "codeLens": on },
        "experimental": { "runsCommands": true },
    }));
    let expect_refreshes = |lsp: &mut Lsp| {
        for what in ["inlayHint", "semanticTokens", "codeLens"] {
            lsp.expect(&format!("workspace/{what}/refresh"));
        }
    };
    let other = uri(&project.root.join("other.runs"));
    lsp.diagnostics(&main, &["unknown-field"]);
    project.save("other.runs", "const A = B\n");
    lsp.diagnostics(&other, &["unknown-name"]);
    expect_refreshes(&mut lsp);
    lsp.open(&other, "const A = 1\n");
    lsp.diagnostics(&other, &[]);
    expect_refreshes(&mut lsp);
}
