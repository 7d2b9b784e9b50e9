//! Conditions, hit counts, log messages, and breakpoints by name.

use serde_json::{Value, json};

use super::{FLEET, Game};

/// `[tick, slot]` at each stop in four ticks, where there is a slot.
fn stops(game: &Game, line: &str, mut breakpoint: Value) -> String {
    let mut dap = game.launch(json!({ "ticks": 4 }));
    breakpoint["line"] = game.line(line).into();
    let reply = dap.break_on(&game.file, json!([breakpoint])).remove(0);
    assert_eq!(reply["verified"], true, "{reply}");
    dap.configure();
    let mut stops = Vec::new();
    while dap.stop_or_end().is_some() {
        stops.push(dap.evaluate("[tick, slot]").unwrap_or_else(|_| dap.value("tick")));
        dap.thread_request("continue");
    }
    assert_eq!(dap.ending(), (0, game.plain_run(4)));
    stops.join(" ")
}

#[test]
fn a_condition_has_the_names_that_evaluate_has() {
    let game = Game::fleet();
    for (line, condition, expected) in [
        ("let left", "slot == 2 and tick > 1", "[2, 2] [3, 2]"),
        ("if left", "parts:drain(left, 1) == 0 and ship.id == 7", "[2, 0] [3, 0]"),
        ("let left", "ships[0].fuel == 4 and not alarm", "[1, 2] [2, 0]"),
        ("let left", "ship.target != none and ship.target.x > 0 and score == 2", "[1, 0]"),
        ("let left", "stalled or tick == 9", ""),
        (".mode == idle", ".id == 8 and tick % 2 == 1", "[1, 1] [3, 1]"),
        ("skip:", "tick == 2", "[2, 1]"),
        ("cost < 5", "alarm", "3"),
        ("score += i", "slot == -1 and i == 1 and score == 5", "2"),
        ("output ships", "scout.id == 7 and tick == 0", "0"),
    ] {
        assert_eq!(stops(&game, line, json!({ "condition": condition })), expected, "{condition}");
    }
}

#[test]
fn a_hit_count_counts_the_hits_whose_condition_holds() {
    let game = Game::fleet();
    for (hits, expected) in
        [("3", "[2, 2]"), (">= 3", "[2, 2] [3, 2]"), ("%2", "[1, 2] [3, 2]"), ("<2", "[0, 2]")]
    {
        assert_eq!(
            stops(&game, "let left", json!({ "condition": "slot == 2", "hitCondition": hits })),
            expected
        );
    }
}

#[test]
fn a_log_message_prints_and_does_not_stop() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "ticks": 2 }));
    let (line, message) = (game.line("if left"), "{ship.id}: {{ n = left }} {lft} {");
    dap.break_on(
        &game.file,
        json!([{ "line": line, "logMessage": message, "condition": "slot == 0" }]),
    );
    dap.configure();
    for left in [7, 4] {
        let event = dap.event("output");
        let error = "<there is no variable or constant called `lft`; did you mean `left`?>";
        assert_eq!(event["output"], format!("7: {{ n = {left} }} {error} {{\n"));
        assert_eq!(event["line"], line);
    }
    assert_eq!(dap.ending().0, 0);
}

#[test]
fn a_condition_that_faults_stops_and_says_so() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({}));
    dap.break_on(
        &game.file,
        json!([{ "line": game.line("let left"), "condition": "1 / (tick - 5) > 9" }]),
    );
    let stop = dap.run();
    assert_eq!(
        stop.event["description"],
        "the condition failed: division by zero, in `1 / (tick - 5)`"
    );
    assert_eq!(dap.value("tick"), "5");
}

#[test]
fn a_processor_is_broken_on_by_name() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({}));
    let wanted = json!([{ "name": "parts:drain", "condition": "fuel == 4" }, { "name": "tally" }, { "name": "ship" }]);
    let replies =
        dap.request("setFunctionBreakpoints", json!({ "breakpoints": wanted }))["breakpoints"]
            .take();
    assert_eq!(
        (&replies[0]["line"], &replies[1]["line"]),
        (&json!(10), &json!(game.line("iterate:")))
    );
    assert_eq!(replies[2]["message"], "there is no Processor or Network called `ship`");
    dap.configure();
    for (name, tick) in [("phase iterate: 2", "0"), ("phase iterate: 2", "1"), ("parts:drain", "2")]
    {
        assert_eq!(dap.stop().reason, "function breakpoint");
        assert_eq!((dap.stack().remove(0), dap.value("tick")), (name.into(), tick.into()));
        dap.thread_request("continue");
    }
}

#[test]
fn a_fault_ends_the_game_at_once_if_its_filter_is_off() {
    let game = Game::fleet();
    game.project.write("inputs.jsonl", "{\"cost\": -1}\n");
    let mut dap = game.launch(json!({}));
    dap.request("setExceptionBreakpoints", json!({ "filters": [] }));
    dap.configure();
    assert_eq!(dap.ending().0, 3);
}

#[test]
fn a_condition_may_use_the_ticks_names_in_code_that_init_calls_too() {
    let game = Game::fleet_saved_as(&FLEET.replace("id = 7,", "id = 7 + count(0),"));
    assert_eq!(stops(&game, "for i in", json!({ "condition": "alarm" })), "3 3");
}
