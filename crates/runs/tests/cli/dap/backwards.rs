//! Going back, by request and by colon command.

use serde_json::json;

use super::Game;

#[test]
fn a_step_back_undoes_a_step_over_in_a_processor_a_dispatch_and_across_ticks() {
    let game = Game::fleet();
    for (start, steps) in [("cost >= 0", 4), (".mode == flying", 6), ("dispatch:", 7)] {
        let mut dap = game.stop_at(start);
        let mut seen = Vec::new();
        for _ in 0..steps {
            seen.push(dap.snapshot());
            dap.go("next");
        }
        while let Some(expected) = seen.pop() {
            assert_eq!(dap.go("stepBack").reason, "step");
            assert_eq!(dap.snapshot(), expected);
        }
    }
}

#[test]
fn a_step_back_leaves_the_first_tick_for_init_and_ends_at_the_start() {
    let game = Game::fleet();
    let mut dap = game.stop_at("dispatch:");
    assert_eq!(dap.go("stepBack").line, game.line("output ships"));
    assert_eq!(dap.go("stepBack").line, game.line("let scout"));
    let stop = dap.go("stepBack");
    assert_eq!((&*stop.reason, stop.line), ("entry", game.line("let scout")));
    dap.thread_request("continue");
    assert_eq!(dap.ending(), (0, game.plain_run(3)));
}

#[test]
fn running_backwards_stops_at_each_hit_from_the_latest() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "stopOnEntry": true }));
    dap.run();
    dap.command(":goto 3000");
    let condition = "tick == 2999 or tick % 1000 == 7 and slot == 2";
    dap.break_on(&game.file, json!([{ "line": game.line("let left"), "condition": condition }]));
    for expected in ["[2999, 2]", "[2999, 0]", "[2007, 2]", "[1007, 2]", "[7, 2]"] {
        assert_eq!(dap.go("reverseContinue").reason, "breakpoint");
        assert_eq!(dap.value("[tick, slot]"), expected);
    }
    assert_eq!(dap.go("reverseContinue").reason, "entry");
    dap.go("continue");
    assert_eq!(dap.value("[tick, slot, ship.fuel]"), "[7, 2, 0]");
}

#[test]
fn each_kind_of_frame_restarts() {
    let game = Game::fleet();
    let expected = [
        ("cost >= 0", "[1, 4]"),
        (".mode == flying", "[1, 4]"),
        ("dispatch:", "[1, 7]"),
        ("dispatch:", "[1, 7]"),
    ];
    let mut dap = game.launch(json!({ "stopOnEntry": true }));
    dap.run();
    let condition = "tick == 1 and slot == 2";
    dap.break_on(&game.file, json!([{ "line": game.line("if left"), "condition": condition }]));
    for (frame, (line, values)) in expected.into_iter().enumerate() {
        dap.go("continue");
        let id = dap.frames()[frame]["id"].clone();
        dap.request("restartFrame", json!({ "frameId": id }));
        let stop = dap.stop();
        assert_eq!((&*stop.reason, stop.line), ("restart", game.line(line)));
        assert_eq!(dap.value("[tick, ships[0].fuel]"), values);
    }
}

#[test]
fn the_colon_commands_go_everywhere_that_the_requests_do() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({}));
    dap.set_breakpoints(&game.file, &[game.line("ship.fuel = left")]);
    dap.run();
    for (command, line, tick) in [
        (":back", game.line("let left"), 0),
        (":restart", game.line("cost >= 0"), 0),
        (":tick", game.line("dispatch:"), 1),
        (" :tick 40 ", game.line("dispatch:"), 41),
        (":tick -2", game.line("dispatch:"), 39),
        (":back in", game.line("score += i"), 38),
        (":reverse", game.line("ship.fuel = left"), 38),
        (":back in", 10, 38),
        (":goto 5", game.line("dispatch:"), 5),
        (":tick -99", game.line("dispatch:"), 0),
    ] {
        assert_eq!(
            (dap.command(command).line, dap.value("tick")),
            (line, tick.to_string()),
            "{command}"
        );
    }
    assert!(dap.value(":help").contains(":why PLACE"));
    for (command, expected) in [
        (":dance", "there is no command `:dance`; try `:help`"),
        (":goto", "write `:goto N`"),
        (":goto -1", "write `:goto N`"),
        (":why", "write `:why PLACE`"),
        (":set score", "write `:set PLACE = VALUE`"),
    ] {
        assert_eq!(dap.evaluate(command), Err(expected.into()));
    }
    let watched = dap.attempt("evaluate", json!({ "expression": ":back", "context": "watch" }));
    assert_eq!(watched, Err("`:back` is for the console".into()));
}

#[test]
fn a_fault_can_be_left_backwards_and_comes_again() {
    let game = Game::fleet();
    game.project.write("inputs.jsonl", "{\"cost\": 1}\n{\"cost\": -4}\n");
    let mut dap = game.launch(json!({}));
    dap.run();
    assert_eq!(dap.go("stepBack").line, game.line("processor: steer"));
    dap.command(":goto 0");
    assert_eq!(dap.command(":goto 9").reason, "exception");
    assert_eq!(dap.value("tick"), "1");
}
