//! Dependencies from the commons, in the language server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::support::lsp::{Lsp, path, span, uri};

const COMBAT: &str = "\
processor charge
  inputs:
    body: physics:body
  outputs:
    body: physics:body
  physics:drift(body)
";

const GAME: &str = "\
record ship
  x: int
  speed: int
network tick
  state:
    one: ship
  phases:
    - processor: combat:charge(one)
";

/// A player who depends on `combat`, which depends on `physics`. Nothing has been fetched.
fn setup() -> (Author, MockRelay, TestRelease) {
    let keys = Keys::generate();
    let physics =
        TestRelease::with_files(&keys, "physics", "1.2.3", &[("motion.runs", MOTION)], json!({}));
    let more = json!({ "dependencies": { "physics": physics.release.id } });
    let combat =
        TestRelease::with_files(&keys, "combat", "1.0.0", &[("combat.runs", COMBAT)], more);
    let relay = relay_with(&[&physics, &combat], Behavior::default());
    let player = Author::new("game", &[("game.runs", GAME)]);
    player.use_relays(&[&relay.url], LONG_TIMEOUT);
    player.append(&format!("[dependencies]\ncombat = \"{}\"", combat.nevent()));
    (player, relay, physics)
}

fn uris(player: &Author) -> [String; 2] {
    ["runs.toml", "game.runs"].map(|name| uri(&player.project.root.join(name)))
}

#[test]
fn a_missing_dependency_is_one_diagnostic_whose_action_fetches_it_while_typing_goes_on() {
    let (player, relay, _) = setup();
    let is_stalled = Arc::new(AtomicBool::new(true));
    let flag = is_stalled.clone();
    relay.state().behavior.stalls = Some(Arc::new(move || flag.load(Ordering::SeqCst)));
    let [manifest, game] = uris(&player);
    let mut lsp =
        Lsp::start_with(&player.project, json!({ "window": { "workDoneProgress": true } }));
    lsp.open(&game, GAME);
    lsp.diagnostics(&manifest, &["missing-dependency"]);
    lsp.diagnostics(&game, &[]);
    let mut actions_in = |uri| {
        lsp.about(
            "codeAction",
            uri,
            json!({ "range": span(4, 0, 0), "context": { "diagnostics": [] } }),
        )
    };
    let (action, from_source) = (actions_in(&manifest)[0].take(), actions_in(&game)[0].take());
    assert_eq!(
        (&action["title"], &action["command"]),
        (&json!("Fetch dependencies"), &from_source["command"])
    );
    assert_eq!(relay.state().connections, 0);

    lsp.send_request("workspace/executeCommand", action["command"].clone());
    lsp.expect("window/workDoneProgress/create");
    assert_eq!(lsp.expect("$/progress")["value"]["kind"], "begin");
    assert_eq!(lsp.expect("$/progress")["value"]["message"], "Resolving 0/1");
    relay.wait_until(|state| !state.requests.is_empty());
    lsp.change(&game, json!({ "range": span(2, 9, 12), "text": "nit" }));
    lsp.diagnostics(&game, &["unknown-type"]);
    lsp.change(&game, json!({ "range": span(2, 9, 12), "text": "bool" }));
    lsp.diagnostics(&game, &[]);

    is_stalled.store(false, Ordering::SeqCst);
    while lsp.expect("$/progress")["value"]["kind"] != "end" {}
    lsp.diagnostics(&manifest, &[]);
    lsp.diagnostics(&game, &["shape-mismatch"]);
    let actions = lsp.about(
        "codeAction",
        &manifest,
        json!({ "range": span(4, 0, 0), "context": { "diagnostics": [] } }),
    );
    assert_eq!(actions, json!([]));
}

#[test]
fn a_failed_fetch_is_shown_and_one_from_a_terminal_is_noticed() {
    let (player, relay, physics) = setup();
    let ([manifest, _], events) = (uris(&player), std::mem::take(&mut relay.state().events));
    let mut lsp = Lsp::start(&player.project);
    lsp.diagnostics(&manifest, &["missing-dependency"]);
    lsp.send_request("workspace/executeCommand", json!({ "command": "runs.fetchDependencies" }));
    assert_has(
        lsp.expect("window/showMessage")["message"].as_str().unwrap(),
        &[&relay.url, "does not have it"],
    );

    relay.state().events = events;
    player.ok(&["fetch"]);
    lsp.diagnostics(&manifest, &[]);
    fs::rename(player.cached(&physics), player.project.home().join("gone")).unwrap();
    let found = lsp.diagnostics(&manifest, &["missing-dependency"]);
    assert_has(
        found[0]["message"].as_str().unwrap(),
        &["`combat` needs `physics`, which has not been fetched"],
    );
    player.ok(&["fetch"]);
    lsp.diagnostics(&manifest, &[]);
}

#[test]
fn navigation_reaches_into_dependencies_of_dependencies_which_stay_as_they_are() {
    let (player, _relay, physics) = setup();
    player.ok(&["fetch"]);
    let ([_, game], mut lsp) = (uris(&player), Lsp::start(&player.project));
    lsp.open(&game, GAME);
    let offered = lsp.at("completion", &game, 7, 24)["items"].take();
    assert_has(offered[0]["label"].as_str().unwrap(), &["charge"]);
    let combat = lsp.at("definition", &game, 7, 26)[0]["uri"].take();
    assert_eq!(fs::read_to_string(path(&combat)).unwrap(), COMBAT);
    assert!(path(&combat).metadata().unwrap().permissions().readonly());

    let combat = combat.as_str().unwrap();
    lsp.open(combat, COMBAT);
    let drift = lsp.at("definition", combat, 5, 12)[0].take();
    assert!(path(&drift["uri"]).ends_with("physics-1.2.3/motion.runs"));
    assert_eq!(drift["range"], span(5, 10, 15));
    let hover = lsp.at("hover", combat, 5, 12)["contents"]["value"].take();
    let origin = [
        &npub(&physics.release.pubkey),
        "physics 1.2.3",
        &physics.release.id.to_hex(),
        "Moves a body on.",
    ];
    assert_has(hover.as_str().unwrap(), &origin);

    let motion = drift["uri"].as_str().unwrap();
    let at = json!({ "position": { "line": 5, "character": 12 }, "context": { "includeDeclaration": false } });
    assert_eq!(lsp.about("references", motion, at)[0]["uri"], combat);
    for (line, character) in [(7, 26), (2, 3)] {
        let position = json!({ "line": line, "character": character });
        let rename =
            json!({ "textDocument": { "uri": game }, "position": position, "newName": "other" });
        let refusal = lsp.attempt("textDocument/rename", rename).unwrap_err();
        assert_has(refusal["message"].as_str().unwrap(), &["a release cannot change"]);
    }
    lsp.change(combat, json!({ "text": "" }));
    assert_eq!(lsp.at("definition", &game, 7, 26)[0]["uri"], combat);

    // An editor may open such a file with no project around it.
    let mut alone = Lsp::start_as(&player.project, json!({ "rootUri": null, "capabilities": {} }));
    alone.open(combat, COMBAT);
    assert_eq!(alone.at("definition", combat, 5, 12)[0]["uri"], motion);
}
