//! Debugging a `test`.

use expect_test::expect;
use serde_json::{Value, json};

use super::Game;
use crate::support::Project;
use crate::support::dap::Dap;

const CLIMB: &str = r#"processor setup(seed: int) -> height: int
  height = seed

processor climb(inout height: int, push: int)
  height += push

processor rest(inout rests: int)
  rests += 1

network main
  requires:
    push: int = 1
  state:
    height: int
    rests: int
  phases:
    - processor: climb
    - processor: rest

test "climbs"
  seed: 100
  let before = height
  push = 2
  advance 1000
  expect height - before == 2001

test "wanders"
  let sum = 0
  for i, by in [3, 0, 5]:
    push = by
    if by == 0:
      continue
    for n, _ in range(4, 6):
      if n >= 0:
        advance n + 1
      sum += height * (i + 1)
  let sum = sum + 1
  advance 0
  expect sum == 127 and rests == 6
"#;

fn climb() -> Game {
    let manifest = "[package]\nprefix = \"hill\"\n[game]\ninit = \"setup\"\n";
    let project = Project::new(&[("runs.toml", manifest), ("game.runs", CLIMB)]);
    let (program, file) = (project.root.clone(), project.root.join("game.runs"));
    Game { project, program, file, text: CLIMB.into() }
}

fn launch(game: &Game, title: &str, mut more: Value) -> Dap {
    (more["program"], more["test"]) = (json!(game.program), json!(title));
    let mut dap = game.adapter();
    dap.launch(more);
    dap
}

/// What the console says at the end, and the exit code.
fn ending(dap: &mut Dap) -> (Value, Value) {
    let exit_code = dap.event("exited")["exitCode"].take();
    (dap.event("output")["output"].take(), exit_code)
}

#[test]
fn it_stops_at_a_failed_expect_and_can_say_why() {
    let game = climb();
    let mut dap = launch(&game, "climbs", json!({}));
    let stop = dap.run();
    assert_eq!((&*stop.reason, stop.line), ("exception", game.line("== 2001")));
    let mut seen = vec![stop.event["description"].to_string(), stop.event["text"].to_string()];
    seen.extend(dap.snapshot());
    seen.extend([":why height", ":why push", ":why before", "tick"].map(|it| dap.value(it)));
    expect![[r#"
        "a failed `expect`"
        "`height - before == 2001` is false: height = 2100, before = 100, height - before = 2000"
        25
        test "climbs"
        Locals: before = 100
        State: height = 2100
        State: rests = 1000
        Requires: push = 2
        `height` changed from 2098 to 2100 in tick 999, by hill:climb at game.runs:5: `height += push`, which read height = 2098, push = 2
        `push` changed from 1 to 2 before tick 0, by test "climbs" at game.runs:23: `push = 2`
        `before` changed from 0 to 100 before tick 0, by test "climbs" at game.runs:22: `let before = height`, which read height = 100
        1000"#]].assert_eq(&seen.join("\n"));
    dap.thread_request("continue");
    let failed = "test \"climbs\" failed: `height - before == 2001` is false\n";
    assert_eq!(ending(&mut dap), (json!(failed), json!(1)));
}

#[test]
fn steps_go_over_an_advance_or_into_its_ticks_in_both_directions() {
    let game = climb();
    let mut dap = launch(&game, "climbs", json!({ "stopOnEntry": true }));
    assert_eq!(dap.run().line, game.line("let before"));
    dap.go("next");
    let [advance, expect] = ["advance 1000", "== 2001"].map(|it| game.line(it));
    assert_eq!(dap.go("next").line, advance);
    assert_eq!((dap.go("next").line, dap.value("tick")), (expect, "1000".into()));
    assert_eq!(dap.command(":back in").line, game.line("rests += 1"));
    expect![[r#"
        8
        hill:rest
        phase rest
        tick 999: hill:main
        test "climbs"
        Inputs: rests = 999
        Outputs: rests = 999
        Changed this tick: height = 2100 (was 2098)
        State: height = 2100
        State: rests = 999
        Requires: push = 2"#]]
    .assert_eq(&dap.snapshot().join("\n"));
    dap.select_frame(3);
    assert_eq!(dap.value("before"), "100");
    assert_eq!(dap.go("stepIn").line, expect);
    assert_eq!((dap.go("stepBack").line, dap.value("tick")), (advance, "0".into()));

    dap.go("stepIn");
    dap.go("next");
    assert_eq!(
        (dap.go("next").line, dap.value("tick")),
        (game.line("processor: climb"), "1".into())
    );
    assert_eq!(dap.go("stepOut").line, expect);
    dap.command(":goto 40");
    assert_eq!(dap.value("height"), "180");
    dap.select_frame(2);
    assert_eq!(dap.command(":restart").line, game.line("let before"));
    assert_eq!(dap.go("stepBack").reason, "entry");
    assert_eq!(dap.command(":back in").line, game.line("height = seed"));
}

#[test]
fn breakpoints_in_the_game_are_hit_during_an_advance() {
    let game = climb();
    let mut dap = launch(&game, "climbs", json!({ "stopOnEntry": true }));
    // The tick has changed `height` by this line, and the test's variable has not changed yet.
    let wanted = json!([
        { "line": game.line("rests += 1"), "condition": "height == 1100" },
        { "line": game.line("push = by") },
    ]);
    assert_eq!(dap.break_on(&game.file, wanted)[1]["message"], "this test is not being debugged");
    dap.run();
    dap.go("continue");
    assert_eq!([dap.value("tick"), dap.value("height")], ["499", "1100"]);
    assert_eq!(dap.go("continue").reason, "exception");
    assert_eq!(
        (dap.go("stepBack").line, dap.value("tick")),
        (game.line("rests += 1"), "499".into())
    );

    dap.value(":watch height");
    assert_eq!(dap.go("continue").event["description"], "`height` changes from 1100 to 1102");
    dap.value(":unwatch");
    assert_eq!(dap.value(":set height = 1101"), "height = 1101");
    dap.thread_request("continue");
    assert_eq!(dap.event("exited")["exitCode"], 0);
}

#[test]
fn loops_and_branches_around_an_advance_go_as_they_do_without_a_debugger() {
    let game = climb();
    assert_eq!(game.project.run(&["test", "--name", "wanders"]).status, 0);
    let mut dap = launch(&game, "wanders", json!({ "stopOnEntry": true }));
    let mut path = Vec::new();
    dap.configure();
    while let Some(stop) = dap.stop_or_end() {
        let locals = dap
            .variables()
            .into_iter()
            .filter_map(|it| Some(it.strip_prefix("Locals: ")?.to_owned()));
        let (text, locals) =
            (game.text.lines().nth(stop.line - 1).unwrap(), Vec::from_iter(locals));
        path.push(format!("{} | {} | {}", dap.value("tick"), text.trim(), locals.join(", ")));
        dap.thread_request("next");
    }
    expect![[r#"
        0 | let sum = 0 | 
        0 | for i, by in [3, 0, 5]: | sum = 0
        0 | push = by | sum = 0, i = 0, by = 3
        0 | if by == 0: | sum = 0, i = 0, by = 3
        0 | for n, _ in range(4, 6): | sum = 0, i = 0, by = 3
        0 | if n >= 0: | sum = 0, i = 0, by = 3, n = 0, _ = 4
        0 | advance n + 1 | sum = 0, i = 0, by = 3, n = 0, _ = 4
        1 | sum += height * (i + 1) | sum = 0, i = 0, by = 3, n = 0, _ = 4
        1 | if n >= 0: | sum = 3, i = 0, by = 3, n = 1, _ = 5
        1 | advance n + 1 | sum = 3, i = 0, by = 3, n = 1, _ = 5
        3 | sum += height * (i + 1) | sum = 3, i = 0, by = 3, n = 1, _ = 5
        3 | push = by | sum = 12, i = 1, by = 0
        3 | if by == 0: | sum = 12, i = 1, by = 0
        3 | continue | sum = 12, i = 1, by = 0
        3 | push = by | sum = 12, i = 2, by = 5
        3 | if by == 0: | sum = 12, i = 2, by = 5
        3 | for n, _ in range(4, 6): | sum = 12, i = 2, by = 5
        3 | if n >= 0: | sum = 12, i = 2, by = 5, n = 0, _ = 4
        3 | advance n + 1 | sum = 12, i = 2, by = 5, n = 0, _ = 4
        4 | sum += height * (i + 1) | sum = 12, i = 2, by = 5, n = 0, _ = 4
        4 | if n >= 0: | sum = 54, i = 2, by = 5, n = 1, _ = 5
        4 | advance n + 1 | sum = 54, i = 2, by = 5, n = 1, _ = 5
        6 | sum += height * (i + 1) | sum = 54, i = 2, by = 5, n = 1, _ = 5
        6 | let sum = sum + 1 | sum = 126
        6 | advance 0 | sum = 127
        6 | expect sum == 127 and rests == 6 | sum = 127"#]]
    .assert_eq(&path.join("\n"));
    assert_eq!(ending(&mut dap), (json!("test \"wanders\" passed\n"), json!(0)));
}

#[test]
fn a_save_runs_the_test_again_from_its_start() {
    let game = climb();
    let mut dap = launch(&game, "climbs", json!({}));
    dap.run();
    game.project.edit("game.runs", "advance 1000", "advance 667");
    assert_eq!((dap.stop().line, dap.value("tick")), (game.line("== 2001"), "667".into()));

    dap.command(":goto 10");
    game.project.edit("game.runs", "push = 2", "push = 3");
    assert_eq!(dap.stop().reason, "reload");
    assert_eq!([dap.value("tick"), dap.value("height")], ["10", "130"]);

    game.project.edit("game.runs", "height = seed", "height = seed / (seed - 100)");
    assert_eq!(dap.stop().line, game.line("height = seed"));
    game.project.edit("game.runs", " / (seed - 100)", "");
    assert_eq!(dap.stop().reason, "reload");
    dap.thread_request("continue");
    assert_eq!(dap.event("exited")["exitCode"], 0);
}

#[test]
fn a_launch_names_one_test_and_needs_no_game() {
    let game = Game::lone("test \"adds\"\n  expect 1 + 1 == 2\n");
    let refusal = |arguments| game.adapter().attempt("launch", arguments).unwrap_err();
    let misspelt = refusal(json!({ "program": game.program, "test": "ads" }));
    assert_eq!(misspelt, "there is no test called \"ads\"; did you mean \"adds\"?");
    let seeded = refusal(json!({ "program": game.program, "test": "adds", "seed": 1 }));
    assert_eq!(seeded, "a test runs its own game, so `test` goes with no `seed`");
    let mut dap = launch(&game, "adds", json!({}));
    dap.configure();
    assert_eq!(ending(&mut dap), (json!("test \"adds\" passed\n"), json!(0)));
}
