//! Moving through a game, and the stack on the way.

use serde_json::json;

use super::{FLEET, FLEET_MANIFEST, Game};

/// Stops at a line, makes each move, and expects the line after it.
#[track_caller]
fn check(start: &str, moves: &[(&str, &str)]) {
    let game = Game::fleet();
    let mut dap = game.stop_at(start);
    for (command, expected) in moves {
        let stop = dap.go(command);
        assert_eq!((&*stop.reason, stop.line), ("step", game.line(expected)), "{expected}");
    }
}

#[test]
fn next_goes_over_calls_and_then_out_of_the_processor() {
    check(
        "cost >= 0",
        &[
            ("next", "let left"),
            ("next", "ship.fuel = left"),
            ("next", "if left == 0"),
            ("next", "stalled = false"),
            ("next", ".mode == flying"),
        ],
    );
}

#[test]
fn next_goes_through_each_round_of_a_loop() {
    check("for i in", &[("next", "+= i"), ("next", "+= i"), ("next", "processor: count")]);
}

#[test]
fn next_goes_over_whole_phases_and_into_the_next_tick() {
    check("dispatch:", &[("next", "cost < 5"), ("next", "network: tally"), ("next", "dispatch:")]);
    check("iterate:", &[("next", "dispatch:")]);
}

#[test]
fn next_in_a_dispatch_goes_through_the_guards_and_arcs_of_each_element() {
    check(
        "dispatch:",
        &[
            ("stepIn", ".mode == flying"),
            ("next", "processor: steer"),
            ("next", ".mode == flying"),
            ("next", ".mode == idle"),
            ("next", "skip:"),
            ("next", ".mode == flying"),
            ("next", "processor: steer"),
            ("next", "cost < 5"),
        ],
    );
}

#[test]
fn step_in_enters_networks_phases_and_processors() {
    check(
        "network: tally",
        &[("stepIn", "iterate:"), ("stepIn", "processor: count"), ("stepIn", "for i in")],
    );
}

#[test]
fn step_out_leaves_one_level_at_a_time() {
    check(
        "let left",
        &[("stepOut", ".mode == flying"), ("stepOut", "cost < 5"), ("stepOut", "dispatch:")],
    );
    check("+= i", &[("stepOut", "processor: count"), ("stepOut", "dispatch:")]);
}

#[test]
fn a_breakpoint_cuts_a_step_short() {
    let game = Game::fleet();
    let mut dap = game.stop_at("dispatch:");
    dap.set_breakpoints(&game.file, &[game.line("skip:")]);
    let stop = dap.go("next");
    assert_eq!((&*stop.reason, stop.line), ("breakpoint", game.line("skip:")));
}

#[test]
fn the_stack_reads_like_the_network() {
    let game = Game::fleet();
    let mut dap = game.stop_at("let left");
    dap.go("stepIn");
    assert_eq!(
        dap.stack(),
        [
            "parts:drain",
            "fleet:steer",
            "ships[0] (id 7): arc steer(., cost)",
            "phase dispatch: ships",
            "tick 0: fleet:main",
        ]
    );
    let lines: Vec<_> = dap.frames()[1..].iter().map(|frame| frame["line"].clone()).collect();
    let expected = ["let left", "processor: steer", "dispatch:", "network main"];
    assert_eq!(lines, expected.map(|text| game.line(text)));
    let phase = &dap.frames()[3];
    // An editor would select up to an end.
    assert_eq!((&phase["column"], phase.get("endColumn")), (&json!(7), None));
    let page = dap.request("stackTrace", json!({ "threadId": 1, "startFrame": 3, "levels": 20 }));
    assert_eq!(page, json!({ "stackFrames": dap.frames()[3..], "totalFrames": 5 }));

    let mut dap = game.stop_at("+= i");
    dap.go("stepOut");
    assert_eq!(
        dap.stack(),
        [
            "phase count",
            "phase iterate: 2 (round 2)",
            "fleet:tally",
            "phase tally(score)",
            "tick 0: fleet:main",
        ]
    );
}

#[test]
fn pause_stops_a_game_on_native_code_and_in_the_middle_of_a_long_tick() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({}));
    dap.configure();
    assert_eq!(dap.go("pause").reason, "pause");
    dap.thread_request("pause");
    assert_eq!(dap.go("stepIn").reason, "step");

    let game = Game::lone(
        "processor spin\n  outputs:\n    n: int\n  n = 0\n  for i in range(1_000_000_000):\n    \
         n += 1\nnetwork main\n  produces:\n    n: int\n  phases:\n    - processor: spin\n",
    );
    let mut dap = game.stop_at("n += 1");
    dap.thread_request("stepOut");
    let stop = dap.go("pause");
    assert_eq!((&*stop.reason, stop.line), ("pause", game.line("n += 1")));
    assert_eq!(dap.evaluate("tick == 0 and n == i and i > 0"), Ok("true".into()));
}

#[test]
fn a_game_with_no_steps_can_still_be_stopped() {
    let game = Game::lone("processor idle\n  inputs:\n    n: int\n  outputs:\n    n: int\n");
    let mut dap = game.launch(json!({ "entry": "idle", "stopOnEntry": true }));
    dap.run();
    dap.go("next");
    assert_eq!(dap.stack(), ["idle", "tick 1"]);
    dap.thread_request("continue");
    assert_eq!(dap.go("pause").reason, "pause");
}

#[test]
fn pause_does_not_wait_for_a_tick_of_native_code_that_would_take_hours() {
    let game = Game::fleet_saved_as(&FLEET.replace(
        "range(2):\n    score += i",
        "range(1 << 50):\n    score = (score * 3 + i) % 1001",
    ));
    game.project
        .write("fleet/runs.toml", format!("{FLEET_MANIFEST}tick_budget = {}\n", 1_u64 << 60));
    let mut dap = game.launch(json!({}));
    dap.break_on(&game.file, json!([{ "line": game.line("output ships"), "logMessage": "begun" }]));
    dap.configure();
    dap.event("output");
    while dap.go("pause").line != game.line("score * 3") {
        dap.thread_request("continue");
        dap.request("threads", json!({}));
    }
    assert_eq!(dap.value("tick"), "0");
    dap.disconnect();
}
