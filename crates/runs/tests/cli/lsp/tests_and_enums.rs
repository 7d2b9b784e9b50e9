//! A game with tests, tables and members with fields, edited through the protocol.

use serde_json::{Value, json};

use super::{MANIFEST, editing};
use crate::support::Project;
use crate::support::lsp::{Lsp, edited, span, uri};

const GAME: &str = "\
enum effect
  nothing
  damage(amount: int)

enum side
  left
  right

processor apply(inout health: int, effect: effect)
  match effect:
    damage:
      health -= effect.amount
    nothing:

network tick
  requires:
    held: bool[side]
  state:
    health: int[side] = { left = 9, right = 8 }
    queued: effect = damage(2)
  phases:
    - guard: not held[left]
      processor: apply(health[left], queued)

test \"a \\\"hit\\\" hurts\"
  advance 1
  expect health[left] == 7
";

fn actions(lsp: &mut Lsp, main: &str, line: usize, only: Value) -> Vec<Value> {
    let context = json!({ "diagnostics": [], "only": only });
    let found =
        lsp.about("codeAction", main, json!({ "range": span(line, 3, 3), "context": context }));
    found.as_array().unwrap().clone()
}

#[test]
fn a_test_has_lenses() {
    let (project, _, main) = editing(GAME);
    let capabilities = json!({ "experimental": { "runsCommands": true } });
    let start = json!({ "rootUri": uri(&project.root), "capabilities": capabilities });
    let lenses = Lsp::start_as(&project, start).about("codeLens", &main, json!({}));
    let lens = |title, command| {
        let arguments = json!([main, "a \"hit\" hurts"]);
        let command = json!({ "title": title, "command": command, "arguments": arguments });
        json!({ "range": span(24, 5, 22), "command": command })
    };
    assert_eq!(
        lenses.as_array().unwrap()[3..],
        [lens("Run", "runs.runTest"), lens("Debug", "runs.debugTest")]
    );
}

#[test]
fn the_missing_cases_are_added() {
    let text = GAME.replace("    nothing:\n", "");
    let (_project, mut lsp, main) = editing(&text);
    lsp.diagnostics(&main, &["missing-case"]);
    let [fix] = &actions(&mut lsp, &main, 9, Value::Null)[..] else { panic!() };
    assert_eq!(edited(&text, &fix["edit"]["changes"][&main]), GAME);
}

#[test]
fn a_signature_goes_to_its_other_spelling_and_back() {
    let (_project, mut lsp, main) = editing(GAME);
    assert_eq!(actions(&mut lsp, &main, 8, json!(["quickfix"])), [Value::Null; 0]);
    let mut text = GAME.to_owned();
    for has_sections in [true, false] {
        let [action] = &actions(&mut lsp, &main, 8, json!(["refactor"]))[..] else { panic!() };
        assert_eq!(action["kind"], "refactor.rewrite");
        text = edited(&text, &action["edit"]["changes"][&main]);
        assert_eq!(text.contains("  outputs:\n    health: int\n"), has_sections);
        lsp.change(&main, json!({ "text": text }));
    }
    assert_eq!(text, GAME);
}

#[test]
fn a_save_and_a_json_test_follow_the_renaming_of_members_and_their_fields() {
    let manifest = format!("{MANIFEST}[input]\n\"held[left]\" = \"KeyA\"\nheld.right = \"KeyD\"\n");
    let case = r#"{"ticks": 1, "state": {"queued": {"damage": {"amount": 5}}},
        "expected_state": {"health": {"left": 4, "right": 8}}}"#;
    let mut files = [("main.runs", GAME), ("runs.toml", &manifest), ("tests/hit.json", case)]
        .map(|(name, text)| (name, text.to_owned()));
    let project = Project::new(&files.each_ref().map(|(name, text)| (*name, &**text)));
    let run = |args: &[&str]| {
        let outcome = project.run(&[args, &["--engine", "interp"]].concat());
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{args:?}: {outcome:#?}");
        outcome.stdout
    };
    run(&["run", ".", "--ticks", "1", "--save", "old.save"]);

    let mut lsp = Lsp::start(&project);
    let uri_of = |name: &str| uri(&project.root.join(name));
    files.iter().for_each(|(name, text)| lsp.open(&uri_of(name), text));
    for (line, character, new) in
        [(2, 10, "power"), (2, 3, "hit"), (7, 3, "starboard"), (6, 3, "port")]
    {
        let position = json!({ "line": line, "character": character });
        let more = json!({ "position": position, "newName": new });
        let changes = lsp.about("rename", &uri_of("main.runs"), more)["changes"].take();
        for (name, text) in files.iter_mut().filter(|(name, _)| changes[uri_of(name)].is_array()) {
            *text = edited(text, &changes[uri_of(name)]);
            lsp.change(&uri_of(name), json!({ "text": text }));
        }
    }
    files.iter().for_each(|(name, text)| std::fs::write(project.root.join(name), text).unwrap());
    assert!(files[1].1.ends_with("\"held[port]\" = \"KeyA\"\nheld.starboard = \"KeyD\"\n"));
    assert!(files[2].1.contains(r#"{"hit": {"power": 5}}"#));
    run(&["test", "."]);
    let loaded: Value =
        serde_json::from_str(&run(&["run", ".", "--ticks", "1", "--load", "old.save"])).unwrap();
    assert_eq!(
        loaded["state"],
        json!({ "health": { "port": 5, "starboard": 8 }, "queued": { "hit": { "power": 2 } } })
    );
}
