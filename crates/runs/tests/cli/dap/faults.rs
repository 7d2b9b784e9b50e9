//! A fault stops the game where it happened.

use serde_json::json;

use super::{FLEET, Game};

#[test]
fn a_fault_stops_with_its_message_and_values_and_then_ends_the_game() {
    let game = Game::fleet();
    game.project.write("inputs.jsonl", "{\"cost\": 1}\n{}\n{\"cost\": -4}\n");
    // A breakpoint, though it is never hit, is compiled into the ticks.
    for breakpoints in [vec![], vec![game.line("stalled = true")]] {
        let mut dap = game.launch(json!({}));
        dap.set_breakpoints(&game.file, &breakpoints);
        let stop = dap.run();
        let message = "the precondition `cost >= 0` is false";
        assert_eq!((&*stop.reason, stop.line), ("exception", game.line("cost >= 0")));
        assert_eq!(stop.event["text"], message);
        assert_eq!(
            dap.request("exceptionInfo", json!({ "threadId": 1 })),
            json!({ "exceptionId": "precondition", "description": message, "breakMode": "always" })
        );
        assert_eq!(dap.stack().last().unwrap(), "tick 2: fleet:main");
        assert_eq!(dap.evaluate("[cost, ship.fuel]"), Ok("[-4, 8]".into()));

        dap.thread_request("next");
        let (exit_code, report) = dap.ending();
        assert_eq!((exit_code, &report["fault"]["kind"]), (3, &json!("precondition")));
        assert_eq!(report["hash"], game.plain_run(2)["hash"]);
    }
}

#[test]
fn a_fault_after_a_call_has_returned_is_in_the_caller() {
    let game = Game::fleet_saved_as(&FLEET.replace("= left\n", "= left / parts:drain(1, 1)\n"));
    let mut dap = game.launch(json!({}));
    assert_eq!(dap.run().line, game.line("left / parts"));
    assert_eq!(dap.stack()[0], "fleet:steer");
    assert_eq!(dap.evaluate("left"), Ok("7".into()));
}

#[test]
fn a_fault_in_init_stops_there() {
    let text = FLEET.replace("id = 9,", "id = 9 / (scout.id - 7),");
    let game = Game::fleet_saved_as(&text);
    for stop_on_entry in [false, true] {
        let mut dap = game.launch(json!({ "stopOnEntry": stop_on_entry }));
        let mut stop = dap.run();
        if stop_on_entry {
            stop = dap.go("stepOut");
        }
        assert_eq!((&*stop.reason, stop.line), ("exception", game.line("output ships")));
        assert_eq!(dap.evaluate("scout.id"), Ok("7".into()));
        dap.thread_request("continue");
        assert_eq!(dap.ending().0, 3);
    }
}

#[test]
fn a_budget_fault_has_values_if_the_interpreter_can_soon_reach_it() {
    let text = FLEET.replace(
        "  for i in range(2):\n    score += i",
        "  for i in range(100):\n    for j in range(100):\n      for k in range(1000):\n        \
         score = (score + i + j + k) % 7",
    );
    let game = Game::fleet_saved_as(&text);
    for (budget, has_values) in [(5_000, true), (3_000_000, false)] {
        let manifest = format!("{}tick_budget = {budget}\n", super::FLEET_MANIFEST);
        game.project.write("fleet/runs.toml", &manifest);
        let mut dap = game.launch(json!({}));
        assert_eq!(dap.run().event["description"], "fault `budget`");
        assert_eq!(dap.stack()[0], "fleet:count");
        assert_eq!(!dap.variables().is_empty(), has_values);
        dap.thread_request("continue");
        assert_eq!(dap.ending().0, 3);
    }
}
