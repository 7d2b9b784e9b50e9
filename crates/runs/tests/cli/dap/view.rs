//! Breakpoints in the view, which draws after `init` and after each tick.

use serde_json::json;

use super::{FLEET, FLEET_MANIFEST, Game};

const FILE: &str = "fleet/fleet.runs";

const VIEW: &str = "
processor radius
  inputs:
    fuel: int32
  outputs:
    size: float

  output size = fuel as float * 2.0

processor draw
  inputs:
    ships: ship[]
    alarm: bool
  outputs:
    dots: view:circle[]

  let size = radius(ships[0].fuel)
  output dots = [{ center = { x = 0.0, y = 0.0 }, radius = size }]
";

fn drawn_fleet() -> Game {
    let game = Game::fleet_saved_as(&[FLEET, VIEW].concat());
    game.project.write("fleet/runs.toml", [FLEET_MANIFEST, "view = \"draw\"\n"].concat());
    game
}

#[test]
fn it_stops_there_both_ways_and_no_result_changes() {
    let game = drawn_fleet();
    let mut dap = game.launch(json!({ "ticks": 3 }));
    assert_eq!(dap.set_breakpoints(&game.file, &[game.line("output size")])[0]["verified"], true);
    dap.run();
    assert_eq!(dap.stack(), ["fleet:radius", "fleet:draw", "view at tick 0"]);
    for (motion, tick, fuel) in [
        ("continue", 1, 7),
        ("continue", 2, 4),
        ("continue", 3, 1),
        ("reverseContinue", 2, 4),
        ("reverseContinue", 1, 7),
        ("reverseContinue", 0, 10),
    ] {
        assert_eq!(dap.go(motion).line, game.line("output size"));
        assert_eq!(dap.value("[tick, fuel as int]"), format!("[{tick}, {fuel}]"));
    }
    assert_eq!(dap.go("reverseContinue").reason, "entry");
    let conditional = json!([{ "line": game.line("output size"), "condition": "fuel == 4" }]);
    dap.break_on(&game.file, conditional);
    dap.go("continue");
    assert!(dap.value(":why fuel").starts_with("`ships[0].fuel` changed from 7 to 4 in tick 1"));
    dap.thread_request("continue");
    assert_eq!(dap.ending(), (0, game.plain_run(3)));
}

#[test]
fn steps_lead_from_it_into_the_ticks_on_either_side() {
    let game = drawn_fleet();
    let mut dap = game.launch(json!({}));
    dap.break_on(&game.file, json!([{ "line": game.line("let size"), "condition": "tick == 2" }]));
    dap.run();
    assert_eq!(dap.go("next").line, game.line("output dots"));
    assert!(dap.variables().contains(&"Locals: size = 8.0".into()));
    assert_eq!(dap.go("next").line, game.line("dispatch: ships"));
    assert_eq!(dap.value("tick"), "2");
    for line in ["output dots", "let size"] {
        assert_eq!(dap.go("stepBack").line, game.line(line));
    }
    dap.go("stepBack");
    assert_eq!(dap.stack().last().unwrap(), "tick 1: fleet:main");
}

#[test]
fn it_is_drawn_again_after_an_edit_or_a_save_and_no_inputs_are_skipped() {
    let game = drawn_fleet();
    game.project.write("inputs.jsonl", "{\"cost\": 1}\n{\"cost\": 5}\n");
    let mut dap = game.launch(json!({ "ticks": 2 }));
    let line = game.line("output dots");
    dap.break_on(&game.file, json!([{ "line": line, "condition": "tick == 1" }]));
    dap.run();
    dap.value(":set ships[0].fuel = 50");
    assert_eq!(dap.value("size"), "100.0");
    game.project.edit(FILE, "* 2.0", "* 3.0");
    assert_eq!(dap.stop().line, line);
    assert_eq!(dap.value("size"), "150.0");
    game.project.save("fleet/runs.toml", FLEET_MANIFEST);
    assert_eq!(dap.stop().line, game.line("dispatch: ships"));
    dap.thread_request("continue");
    assert_eq!(dap.ending().1["state"]["ships"][0]["fuel"], 45);
}

#[test]
fn the_player_stops_there_once_a_tick() {
    let game = drawn_fleet();
    let mut dap = game.launch(json!({ "inputs": null, "play": true }));
    dap.set_breakpoints(&game.file, &[game.line("let size")]);
    dap.run();
    for tick in 0..3 {
        assert_eq!(dap.stack(), ["fleet:draw".into(), format!("view at tick {tick}")]);
        dap.go("continue");
    }
}
