//! Where breakpoints land, and when they can be set.

use serde_json::{Value, json};

use super::{FLEET, Game};

/// Each case is a line, some lines below it, and the line that it moves to or why it cannot.
const CASES: &[(&str, usize, Result<&str, &str>)] = &[
    ("ship.fuel = left", 0, Ok("ship.fuel = left")),
    ("cost >= 0", 0, Ok("cost >= 0")),
    ("cost >= 0", 1, Ok("let left")),
    ("# Fuel never", 0, Ok("let left")),
    ("let left", 2, Ok("let left")),
    ("let left", 4, Ok("ship.fuel = left")),
    ("else:", 0, Ok("stalled = false")),
    ("processor steer", 0, Ok("cost >= 0")),
    ("let scout", 0, Ok("let scout")),
    ("dispatch:", 0, Ok("dispatch:")),
    ("dispatch:", 1, Ok(".mode == flying")),
    ("processor: steer", 0, Ok("processor: steer")),
    ("alarm: .stalled", 0, Ok("processor: steer")),
    ("# Idle ships", 0, Ok(".mode == idle")),
    ("skip:", 0, Ok("skip:")),
    ("skip:", 1, Ok("cost < 5")),
    ("iterate:", 0, Ok("iterate:")),
    ("stalled = false", 1, Err("this line is outside any Processor or Network")),
    ("speed:", 0, Err("`fleet:ship` is a record, so nothing on this line runs")),
    ("nothing = 0", 0, Err("`fleet:spare` never runs, because the game does not reach it")),
    ("network: tally", 50, Err("the file has no such line")),
];

#[test]
fn a_breakpoint_moves_to_a_line_that_runs_or_says_why_it_cannot() {
    let untidy = format!("\u{feff}{}", FLEET.trim_end().replace('\n', "\r\n"));
    for game in [Game::fleet(), Game::fleet_saved_as(&untidy)] {
        let mut dap = game.launch(json!({ "stopOnEntry": true }));
        dap.run();
        for (text, below, expected) in CASES {
            let asked = game.line(text) + below;
            let reply = &dap.set_breakpoints(&game.file, &[asked])[0];
            let found = json!([reply["verified"], reply["line"], reply["message"]]);
            match expected {
                Ok(text) => assert_eq!(found, json!([true, game.line(text), null]), "{asked}"),
                Err(reason) => assert_eq!(found, json!([false, asked, reason])),
            }
        }
    }
}

#[test]
fn the_game_stops_where_a_breakpoint_is_said_to_be() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "ticks": 20 }));
    let first = game.line("let scout");
    dap.set_breakpoints(&game.file, &[first]);
    assert_eq!(dap.run().line, first);
    let moved = CASES.iter().filter_map(|(text, below, to)| Some((text, below, to.ok()?)));
    // `init` does not run again.
    for (text, below, to) in moved.filter(|(.., to)| *to != "let scout") {
        let breakpoint = dap.set_breakpoints(&game.file, &[game.line(text) + below]).remove(0);
        let stop = dap.go("continue");
        assert_eq!((&*stop.reason, stop.line), ("breakpoint", game.line(to)));
        assert_eq!(stop.event["hitBreakpointIds"], json!([breakpoint["id"]]));
    }
}

#[test]
fn a_breakpoint_is_hit_once_each_time_that_its_line_runs() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "ticks": 2 }));
    dap.set_breakpoints(&game.file, &[game.line("let left"), game.line("# Fuel never")]);
    dap.configure();
    for expected in ["[0, 0]", "[0, 2]", "[1, 0]", "[1, 2]"] {
        assert_eq!(dap.stop().event["hitBreakpointIds"], json!([1, 2]));
        assert_eq!(dap.evaluate("[tick, slot]"), Ok(expected.into()));
        dap.thread_request("continue");
    }
    assert_eq!(dap.ending().0, 0);
    assert!(dap.events.is_empty());
}

#[test]
fn a_breakpoint_set_before_the_launch_has_a_line_and_is_verified_later() {
    let game = Game::fleet();
    let mut dap = game.adapter();
    dap.set_breakpoints(&game.file, &[game.line("let scout")]);
    let waiting = dap.set_breakpoints(&game.file, &[game.line("# Fuel never")]).remove(0);
    assert_eq!(waiting["verified"], false);
    assert_eq!(waiting["line"], game.line("# Fuel never"));

    dap.launch(game.arguments(json!({})));
    let placed = dap.event("breakpoint")["breakpoint"].take();
    assert_eq!((&placed["id"], &placed["verified"]), (&waiting["id"], &json!(true)));
    assert_eq!(placed["line"], game.line("let left"));
    assert_eq!(dap.run().line, game.line("let left"));
}

#[test]
fn a_breakpoint_can_be_set_while_the_game_runs() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({}));
    dap.configure();
    dap.set_breakpoints(&game.file, &[game.line("score += i")]);
    assert_eq!(dap.stop().line, game.line("score += i"));
}

#[test]
fn a_breakpoint_works_in_a_dependency_whose_own_names_are_then_in_scope() {
    let game = Game::fleet();
    let parts = game.project.root.join("parts/parts.runs");
    let mut dap = game.launch(json!({}));
    dap.set_breakpoints(&parts, &[9]);
    let stop = dap.run();
    assert_eq!((stop.path, stop.line), (parts, 10));
    assert_eq!(dap.evaluate("drain(fuel, 99) == FLOOR"), Ok("true".into()));
}

#[test]
fn a_bundled_processor_has_source_to_step_into_and_break_in() {
    let game = Game::lone(
        "network main\n  state:\n    a: vec3\n  phases:\n    - processor: add_vec3(a, a)\n      \
         binds:\n        a: .result\n",
    );
    let mut dap = game.stop_at("processor:");
    let inside = dap.go("stepIn");
    let source = std::fs::read_to_string(&inside.path).unwrap();
    assert!(source.lines().nth(inside.line - 1).unwrap().contains("return a + b"));
    dap.set_breakpoints(&inside.path, &[inside.line]);
    assert_eq!(dap.go("continue").line, inside.line);
    assert_eq!(dap.evaluate("tick"), Ok("1".into()));
}

#[test]
fn a_breakpoint_holds_for_every_size_of_list_that_a_processor_is_given() {
    let game = Game::lone(
        "processor size\n  inputs:\n    xs: int[]\n  outputs:\n    n: int\n  output n = len(xs)\n\
         network main\n  state:\n    few: int[2]\n    many: int[2000]\n    n: int\n  phases:\n    \
         - processor: size(few)\n    - processor: size(many)\n",
    );
    let mut dap = game.launch(json!({}));
    dap.set_breakpoints(&game.file, &[game.line("output n")]);
    dap.run();
    assert_eq!(dap.evaluate("len(xs)"), Ok("2".into()));
    dap.go("continue");
    assert_eq!(dap.evaluate("len(xs)"), Ok("2000".into()));
}

#[test]
fn what_cannot_be_honoured_is_unverified_and_never_stops() {
    let game = Game::fleet();
    let line = game.line("let left");
    let mut dap = game.launch(json!({ "ticks": 1 }));
    let mut check = |path: &str, mut breakpoint: Value, expected: &str| {
        breakpoint["line"] = line.into();
        let source = json!({ "path": game.project.root.join(path) });
        let reply =
            dap.request("setBreakpoints", json!({ "source": source, "breakpoints": [breakpoint] }));
        let reply = &reply["breakpoints"][0];
        assert_eq!((&reply["verified"], &reply["line"]), (&json!(false), &json!(line)));
        assert!(reply["message"].as_str().unwrap().contains(expected), "{reply}");
    };
    check("fleet/fleet.runs", json!({ "condition": "cost" }), "it must be a `bool`");
    check("fleet/fleet.runs", json!({ "condition": "cots > 1" }), "did you mean `cost`?");
    check("fleet/fleet.runs", json!({ "hitCondition": "often" }), "a hit count must be such as");
    check("other.runs", json!({}), "not part of the game");
    dap.configure();
    assert_eq!(dap.ending().0, 0);
}
