//! Setting values, and saving new code while the game is stopped.

use serde_json::json;

use super::{FLEET, Game};
use crate::support::dap::Dap;

const FILE: &str = "fleet/fleet.runs";

/// Stopped at `if left == 0`, in tick 1 and slot 2.
fn stopped(game: &Game, more: serde_json::Value) -> Dap {
    let mut dap = game.launch(more);
    let condition = "tick == 1 and slot == 2";
    dap.break_on(&game.file, json!([{ "line": game.line("if left"), "condition": condition }]));
    dap.run();
    dap
}

#[test]
fn a_value_that_is_set_is_in_history_and_the_tick_runs_again_with_it() {
    let game = Game::fleet();
    game.project.write("inputs.jsonl", "{\"cost\": 3}\n{}\n{\"cost\": 1}\n");
    let mut dap = stopped(&game, json!({ "ticks": 4 }));
    dap.set_breakpoints(&game.file, &[]);
    dap.command(":goto 3");
    dap.command(":goto 1");
    let state = dap.scopes().into_iter().find(|scope| scope["name"] == "State").unwrap();
    let ships = dap.children(&state).remove(0);
    let ship = dap.children(&ships).remove(2);
    let mut set = |name: &str, value: &str| {
        let arguments = json!({ "variablesReference": ship["variablesReference"], "name": name, "value": value });
        dap.attempt("setVariable", arguments).map(|reply| reply["value"].clone())
    };
    assert_eq!(set("fuel", "ships[0].fuel * 10"), Ok(json!("70")));
    assert_eq!(set("speed", "1.25"), Ok(json!("1.25")));
    assert_eq!(set("mode", "flying"), Ok(json!("flying")));
    assert!(set("fuel", "1 << 40").unwrap_err().contains("ships[2].fuel"));
    assert_eq!(dap.children(&ship)[2]["value"], "70");

    dap.command(":goto 0");
    assert_eq!(dap.value("ships[2].fuel"), "10");
    dap.thread_request("continue");
    assert_eq!(dap.ending().1["state"]["ships"][2]["fuel"], 65);
}

#[test]
fn an_input_is_set_through_the_state_that_it_was_passed_from() {
    let game = Game::fleet();
    let mut dap = stopped(&game, json!({}));
    dap.request("setExpression", json!({ "expression": "ship.fuel", "value": "50" }));
    assert_eq!(dap.value("[left, tick, slot]"), "[47, 1, 2]");
    assert_eq!(dap.evaluate(":set left = 1"), Err("`left` is not a part of the state".into()));
    // The element then takes another arc, so there is no such place in this tick.
    dap.value(":set ship.mode = idle");
    assert_eq!(dap.stop().reason, "edit");
    assert_eq!(dap.stack()[0], "ships[2] (id 9): guard .mode == flying");
}

#[test]
fn a_save_reruns_the_tick_to_the_same_place_and_breakpoints_follow() {
    let game = Game::fleet();
    let mut dap = stopped(&game, json!({}));
    let id = dap.set_breakpoints(&game.file, &[game.line("if left")])[0]["id"].clone();
    game.project.edit(
        FILE,
        "  ship.fuel = left\n",
        "  let bonus = 100\n  ship.fuel = left + bonus as int32\n",
    );
    assert_eq!(dap.event("runs/reloaded"), json!({ "ok": true, "migration": [] }));
    let moved = dap.event("breakpoint")["breakpoint"].take();
    assert_eq!((&moved["id"], &moved["line"]), (&id, &json!(game.line("if left") + 1)));
    let stop = dap.stop();
    assert_eq!((&*stop.reason, stop.line), ("reload", game.line("if left") + 1));
    assert_eq!(dap.value("[tick, slot, ship.fuel]"), "[1, 2, 104]");

    // Tick 0 still has the old code, which is shown where its lines are now.
    dap.go("reverseContinue");
    assert_eq!(dap.go("reverseContinue").line, game.line("if left") + 1);
    assert_eq!(dap.value("[tick, slot, ship.fuel]"), "[0, 2, 7]");
    dap.thread_request("stepBack");
    dap.event("stopped");
    let source = dap.frames().remove(0)["source"].take();
    assert_eq!((&source["name"], source.get("path")), (&json!("older fleet.runs"), None));
    let old = dap.request("source", json!({ "sourceReference": source["sourceReference"] }));
    assert_eq!(old["content"], FLEET);
    dap.select_frame(0);
    dap.command(":goto 2");
    assert_eq!(dap.value("ships[0].fuel"), "104");
}

#[test]
fn a_broken_save_changes_nothing_and_one_that_changes_no_code_keeps_the_future() {
    let game = Game::fleet();
    let mut dap = stopped(&game, json!({}));
    dap.command(":goto 3");
    dap.value(":set score = 500");
    dap.go("reverseContinue");
    game.project.save(FILE, format!("\n\n{}", FLEET.replace("+= i", "+= j")));
    let failed = dap.event("runs/reloaded");
    assert_eq!(
        (&failed["ok"], &failed["diagnostics"][0]["code"]),
        (&json!(false), &json!("unknown-name"))
    );
    assert_eq!(dap.frames()[0]["line"], game.line("if left") + 2);
    game.project.save(FILE, format!("# A remark.\n\n{FLEET}"));
    assert_eq!(dap.event("runs/reloaded")["ok"], true);
    dap.command(":goto 3");
    assert_eq!(dap.value("score"), "500");
}

#[test]
fn a_fault_is_mended_where_it_stopped_in_a_tick_and_in_init() {
    for (good, bad) in
        [("score += i", "score += i / (1 - score)"), ("id = 9,", "id = 9 / (scout.id - 7),")]
    {
        let game = Game::fleet_saved_as(&FLEET.replace(good, bad));
        let mut dap = game.launch(json!({ "ticks": 2 }));
        let fault = dap.run();
        assert_eq!(fault.reason, "exception");
        game.project.save(FILE, FLEET);
        let stop = dap.stop();
        assert_eq!((&*stop.reason, stop.line), ("reload", fault.line));
        dap.thread_request("continue");
        assert_eq!(dap.ending(), (0, game.plain_run(2)));
    }
}

#[test]
fn unsaved_text_stands_in_for_a_file_until_it_is_dropped() {
    let game = Game::fleet();
    let mut dap = stopped(&game, json!({}));
    let unsaved = FLEET.replace("  fuel: int32 = 10\n", "  fuel: int32 = 10\n  crew: int = 4\n");
    dap.request("runs/edit", json!({ "path": game.file, "text": unsaved }));
    assert_eq!(dap.event("runs/reloaded")["migration"][0]["path"], "ships[].crew");
    dap.stop();
    assert_eq!(dap.value("ship.crew"), "4");
    assert_eq!(
        dap.value(":why ship.crew"),
        "`ships[2].crew` changed from nothing to 4 before tick 1, by a reload"
    );
    dap.request("runs/edit", json!({ "path": game.file, "text": null }));
    assert_eq!(dap.event("runs/reloaded")["migration"][0]["lost"], true);
    let foreign =
        dap.attempt("runs/edit", json!({ "path": game.project.root.join("x.runs"), "text": "" }));
    assert!(foreign.unwrap_err().ends_with("is not part of the game"));
}

#[test]
fn breakpoints_that_are_sent_with_a_save_are_placed_in_its_text() {
    let game = Game::fleet();
    let mut dap = stopped(&game, json!({}));
    game.project.save(FILE, format!("\n\n\n{FLEET}"));
    let line = game.line("ship.fuel = left") + 3;
    assert_eq!(dap.set_breakpoints(&game.file, &[line])[0]["line"], line);
    dap.stop();
    assert_eq!(dap.go("continue").line, line);
}

#[test]
fn a_recording_is_debugged_and_feeds_the_ticks_that_run_again_after_an_edit() {
    let game = Game::fleet();
    game.project
        .write("inputs.jsonl", "{\"cost\": 1}\n{\"cost\": 0}\n{\"cost\": 2}\n{\"cost\": 3}\n");
    let recorded = game
        .project
        .run(&["run", "fleet", "--inputs", "inputs.jsonl", "--record", "run.jsonl"])
        .json(0);
    let arguments = json!({ "inputs": null, "replay": "run.jsonl" });
    let mut dap = stopped(&game, arguments.clone());
    dap.thread_request("continue");
    assert_eq!(dap.ending(), (0, recorded));

    let mut dap = stopped(&game, arguments);
    dap.command(":goto 3");
    dap.command(":goto 1");
    dap.value(":set ships[0].fuel = 50");
    dap.set_breakpoints(&game.file, &[]);
    dap.thread_request("continue");
    assert!(dap.event("output")["output"].as_str().unwrap().contains("first differs at tick 2"));
    assert_eq!(dap.ending().1["state"]["ships"][0]["fuel"], 45);
}

#[test]
fn a_breakpoint_follows_its_processor_to_another_file_and_waits_while_it_is_not_reached() {
    let game = Game::fleet();
    let mut dap = stopped(&game, json!({}));
    dap.set_breakpoints(&game.file, &[game.line("score += i"), game.line("nothing = 0")]);
    let count =
        &FLEET[FLEET.find("processor count").unwrap()..FLEET.find("processor spare").unwrap()];
    let moved = game.project.root.join("fleet/count.runs");
    // Both files must change in one reload.
    dap.request(
        "runs/edit",
        json!({ "path": game.file, "text": FLEET.replace(count, &"\n".repeat(9)) }),
    );
    assert_eq!(dap.event("runs/reloaded")["ok"], false);
    game.project.save("fleet/count.runs", count.replace("+= i", "+= i + spare()"));
    dap.stop();
    let [first, second] = [(); 2].map(|()| dap.event("breakpoint")["breakpoint"].take());
    assert_eq!((&first["source"]["path"], &first["line"]), (&json!(moved), &json!(8)));
    assert_eq!(second["verified"], true);
    assert_eq!(dap.go("continue").path, moved);
    assert_eq!(dap.go("continue").line, game.line("nothing = 0"));
}
