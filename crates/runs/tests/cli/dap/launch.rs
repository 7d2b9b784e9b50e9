//! Starting a game, and its end.

use serde_json::json;

use super::{FLEET, Game};

#[test]
fn a_game_runs_to_its_last_tick_with_its_inputs() {
    let game = Game::fleet();
    game.project.write("inputs.jsonl", "\u{feff}{\"cost\": 1}\r\n\r\n{\"cost\": 2}");
    for (ticks, fuel) in [(0, 10), (1, 9), (3, 5)] {
        let mut dap = game.launch(json!({ "ticks": ticks }));
        dap.configure();
        let (exit_code, report) = dap.ending();
        assert_eq!((exit_code, &report["state"]["ships"][0]["fuel"]), (0, &json!(fuel)));
        assert_eq!(report, game.plain_run(ticks));
        dap.disconnect();
    }
}

#[test]
fn the_entry_is_in_init_and_then_comes_the_first_tick() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "stopOnEntry": true }));
    let stop = dap.run();
    assert_eq!((&*stop.reason, stop.line), ("entry", game.line("let scout")));
    assert_eq!(dap.stack(), ["fleet:muster", "init"]);
    assert_eq!(dap.go("stepOut").line, game.line("dispatch:"));
    assert_eq!(dap.evaluate("ships[2].id"), Ok("9".into()));
}

#[test]
fn a_processor_can_be_the_entry() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "entry": "count", "inputs": null, "stopOnEntry": true }));
    assert_eq!(dap.run().line, game.line("for i in"));
    dap.go("stepOut");
    assert_eq!(dap.stack(), ["fleet:count", "tick 1"]);
    assert_eq!(dap.evaluate("score"), Ok("1".into()));
}

#[test]
fn without_debugging_nothing_stops() {
    let game = Game::fleet();
    game.project.write("inputs.jsonl", "{}\n{\"cost\": -1}\n");
    let mut dap = game.launch(json!({ "noDebug": true, "stopOnEntry": true }));
    assert_eq!(dap.set_breakpoints(&game.file, &[game.line("let left")])[0]["verified"], false);
    dap.configure();
    assert_eq!(dap.ending().0, 3);
    assert!(dap.events.is_empty());
}

#[test]
fn a_launch_that_fails_names_the_cause_and_can_be_tried_again() {
    let game = Game::fleet();
    game.project.write("wrong.jsonl", "{}\n\n{\"cots\": 1}\n");
    game.project.write("torn.jsonl", "{\"cost\": \n");
    let mut dap = game.adapter();
    for (more, expected) in [
        (json!({ "program": null }), "`launch` needs `program`"),
        (json!({ "program": "nowhere" }), "cannot open `nowhere`"),
        (json!({ "entry": "cuont" }), "did you mean `count`?"),
        (json!({ "inputs": "absent.jsonl" }), "cannot open `absent.jsonl`"),
        (json!({ "inputs": "wrong.jsonl" }), "wrong.jsonl:3: "),
        (json!({ "inputs": "torn.jsonl" }), "torn.jsonl:1: the line is not JSON"),
        (json!({ "ticks": -1 }), "are wrong: ticks: "),
        (json!({ "replay": "game.rec" }), "give `replay` or `inputs`"),
        (json!({ "replay": "game.rec", "inputs": null }), "cannot replay `game.rec`"),
        (json!({ "play": true }), "goes with no `inputs`"),
    ] {
        let message = dap.attempt("launch", game.arguments(more)).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }

    dap.launch(json!({ "program": "fleet", "play": false, "stopOnEntry": true, "name": "Debug" }));
    assert_eq!(dap.run().reason, "entry");
}

#[test]
fn errors_in_the_source_come_with_their_diagnostics() {
    let text = FLEET.replace("ship.fuel = left", "ship.fule = left").replace("+= i", "+= j");
    let game = Game::fleet_saved_as(&text);
    let mut dap = game.adapter();
    let message = dap.attempt("launch", game.arguments(json!({}))).unwrap_err();
    let start = format!("the source has errors: {}:{}:8: ", game.file.display(), game.line("fule"));
    assert!(message.starts_with(&start) && message.ends_with("(and 1 more)"), "{message}");
    for (mistake, code) in [("fule", "unknown-field"), ("+= j", "unknown-name")] {
        let event = dap.event("output");
        assert_eq!(event["source"]["path"], json!(game.file));
        assert_eq!(event["line"], game.line(mistake));
        let output = event["output"].as_str().unwrap();
        assert!(output.contains(code) && output.contains(mistake), "{output}");
    }
}
