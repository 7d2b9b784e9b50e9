//! Tests that are written in RUNS.

use expect_test::{Expect, expect};
use serde_json::{Value as Json, json};

use crate::counter;
use crate::support::Project;

/// Every name that a host supplies, and an `init` that takes the seed.
const DRIFT: &str = "\
processor setup(seed: uint8) -> at: int, extra: bool
  at = seed as int
  extra = true

processor move(inout at: int, inout time: float, inout marks: int[max: 9], push: int, dt: runs:delta_time, frame: runs:frame_number) -> moved: int
  at += push
  time += dt
  list:push(marks, frame as int)
  moved = push * 2

network tick
  requires:
    push: int = 1
    dt: runs:delta_time
    frame: runs:frame_number
  produces:
    moved: int
  state:
    at: int
    time: float
    marks: int[max: 9]
  phases:
    - processor: move
";

/// Runs on both engines, which must print the same.
#[track_caller]
fn check(project: &Project, status: i32, expected: Expect) {
    let [jit, interp] = ["jit", "interp"].map(|engine| project.run(&["test", "--engine", engine]));
    expected.assert_eq(&format!("{}{}", jit.stdout, jit.stderr).replace('\\', "/"));
    assert_eq!(jit.stdout, interp.stdout);
    assert_eq!([jit.status, interp.status], [status; 2]);
}

fn counter_with(tests: &str) -> Project {
    let project = counter();
    project.write("spec.runs", tests);
    project
}

fn json_lines(project: &Project, more: &[&str]) -> Vec<Json> {
    let outcome = project.run(&[&["test", "--format", "json"], more].concat());
    outcome.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_failure_shows_its_line_and_its_operands_or_its_calls_and_its_tick() {
    let project = counter_with(
        r#"test "adds"
  by = 2
  advance 3
  expect total == 106

test "compares"
  advance 1
  expect total * 2 > 500 and by == 1

test "loops"
  let wanted = [101, 102, 104]
  for i in range(3):
    advance 1
    expect total == wanted[i]

test "faults in a tick"
  advance 4
  by = -1
  advance 2
  expect true

test "faults in a call"
  advance 1
  expect add(1, -1) == 0

test "expects nothing"
  advance 1
"#,
    );
    check(
        &project,
        1,
        expect![[r#"
        ok      spec.runs:1 (adds)
        FAILED  spec.runs:6 (compares)
          `expect total * 2 > 500 and by == 1` failed, at spec.runs:8:10
            total * 2 = 202
        FAILED  spec.runs:10 (loops)
          `expect total == wanted[i]` failed, at spec.runs:14:12
            total = 103
            wanted[i] = 104
            i = 2
        FAILED  spec.runs:16 (faults in a tick)
          fault[precondition] in tick 4: the precondition `by >= 0` is false
            in demo:add, at game.runs:16:5
            in demo:tick, at game.runs:27:18
            in demo:"faults in a tick", at spec.runs:19:3
        FAILED  spec.runs:22 (faults in a call)
          fault[precondition]: the precondition `by >= 0` is false
            in demo:add, at game.runs:16:5
            in demo:"faults in a call", at spec.runs:24:10
        ok      spec.runs:26 (expects nothing)
        ok      tests/play.json
        7 tests: 3 passed, 4 failed, 1 warning
        warning: spec.runs:26 (expects nothing): this test has no `expect`, so only a fault can fail it
    "#]],
    );
}

#[test]
fn a_test_with_errors_stops_nothing_else() {
    let project = counter_with(
        r#"test "no closing quote
  expect true

test "misspelt"
  expect totl == 100

test "unfinished"
  expect total ==

test "twice"
  expect true

test "twice"
  expect true

test "sound"
  expect total == 100
"#,
    );
    check(
        &project,
        1,
        expect![[r#"
            FAILED  spec.runs:1
              it cannot be read
              error[syntax]: this string is never closed
               --> spec.runs:1:6
                |
              1 | test "no closing quote
                |      ^
                |
                = help: add `"` before the end of the line
            FAILED  spec.runs:4 (misspelt)
              the source has errors
              error[unknown-name]: there is no variable or constant called `totl`
               --> spec.runs:5:10
                |
              5 |   expect totl == 100
                |          ^^^^
                |
                = help: did you mean `total`?
            FAILED  spec.runs:7 (unfinished)
              the source has errors
              error[syntax]: expected a value after `==`, but the line ends here
               --> spec.runs:8:18
                |
              8 |   expect total ==
                |                  ^
            FAILED  spec.runs:10 (twice)
              the source has errors
              error[duplicate-name]: there is already a test called "twice"
                --> spec.runs:13:6
                 |
              10 | test "twice"
                 |      ------- first here
              ...
              13 | test "twice"
                 |      ^^^^^^^
            FAILED  spec.runs:13 (twice)
              the source has errors (see above)
            ok      spec.runs:16 (sound)
            ok      tests/play.json
            7 tests: 2 passed, 5 failed
        "#]],
    );
    assert_eq!(project.run(&["run", "--ticks", "2"]).json(0)["state"]["total"], 102);
    let built = project.run(&["build", "--emit", "ir"]);
    assert!(built.status == 0 && built.stdout.contains("demo:add"), "{built:#?}");
    assert!(!built.stdout.contains("sound"));
}

#[test]
fn a_script_can_list_and_choose_tests_and_read_where_one_failed() {
    let project = counter_with("test \"-a\"\n  expect by == 1\n\ntest \"b\"\n  expect by == 2\n");
    project.add_library();
    project.write("../lib/spec.runs", "test \"of a dependency\"\n  expect BONUS == 1\n");
    expect![[r#"
        spec.runs:1 (-a)
        spec.runs:4 (b)
        tests/play.json
    "#]]
    .assert_eq(&project.run(&["test", "--list"]).stdout.replace('\\', "/"));
    let listed = json_lines(&project, &["--list", "--only", "spec.runs"]);
    assert_eq!(listed[1..], [json!({ "file": "spec.runs", "line": 4, "name": "b" })]);
    expect![[r#"
        {"file":"spec.runs","line":4,"name":"b","case":null,"passed":false,"reasons":["`expect by == 2` failed, at spec.runs:5:10\n  by = 1"],"warnings":[],"location":{"file":"spec.runs","line":5,"column":10,"end_line":5,"end_column":17},"operands":["by = 1"]}
    "#]].assert_eq(&project.run(&["test", "--format", "json", "--name", "b"]).stdout);
    assert_eq!(project.run(&["test", "--format", "json", "--name", "-a"]).json(0)["name"], "-a");
    project.run(&["test", "--name", "of a dependency"]).refused(2, "there is no test called");
    project.run(&["test", "--only", "game.runs"]).refused(2, "declares none");
}

#[test]
fn a_test_has_the_state_of_a_run_with_the_same_seed_and_inputs() {
    let manifest = "[package]\nprefix = \"drift\"\n[game]\ninit = \"setup\"\ntick_rate = 7\n";
    let project = Project::new(&[
        ("drift/runs.toml", manifest),
        ("drift/game.runs", DRIFT),
        ("inputs.jsonl", "{}\n{}\n{\"push\": 5}\n"),
        ("direct/runs.toml", &format!("{manifest}tick = \"move\"\n")),
        ("direct/game.runs", DRIFT),
        (
            "variant/runs.toml",
            "[package]\nprefix = \"odd\"\n[dependencies]\ndrift = { path = \"../drift\" }\n\
             [game]\nfrom = \"drift\"\n[replace]\n\"drift:setup\" = \"odd:setup\"\n",
        ),
        (
            "variant/odd.runs",
            "processor setup(seed: uint8) -> at: int, extra: bool\n  at = -(seed as int)\n  extra = false\n",
        ),
    ]);
    for package in ["drift", "direct", "variant"] {
        let arguments =
            ["run", package, "--seed", "300", "--inputs", "inputs.jsonl", "--ticks", "5"];
        let report = project.run(&arguments).json(0);
        let (state, moved) = (&report["state"], &report["produces"]["moved"]);
        let (at, time, marks) = (&state["at"], &state["time"], &state["marks"]);
        let test = format!(
            "test \"same\"\n  seed: 300\n  advance 2\n  push = 5\n  advance 3\n  \
             expect at == {at} and time == {time} and marks == {marks} and moved == {moved}\n"
        );
        project.write(&format!("{package}/spec.runs"), test);
        for engine in ["jit", "interp"] {
            let results = json_lines(&project, &[package, "--engine", engine]);
            assert!(results.len() == 1 && results[0]["passed"] == true, "{package}: {results:?}");
        }
    }
}

#[test]
fn each_tick_has_the_budget_that_it_has_in_a_game() {
    let project = Project::new(&[
        ("runs.toml", "[package]\nprefix = \"spin\"\n[game]\ntick = \"spin\"\ntick_budget = 100\n"),
        (
            "game.runs",
            r#"processor spin(inout rounds: int)
  rounds += 1
  for _ in range(rounds):
    continue

test "within"
  advance 100
  expect rounds == 100

test "past"
  advance 200
  expect false
"#,
        ),
    ]);
    assert_eq!(project.run(&["run", "--ticks", "200"]).json(3)["fault"]["tick"], 100);
    check(
        &project,
        1,
        expect![[r#"
        ok      game.runs:6 (within)
        FAILED  game.runs:10 (past)
          fault[budget] in tick 100: the loops ran past their budget of rounds
            in spin:spin, at game.runs:3:3
            in spin:"past", at game.runs:11:3
        2 tests: 1 passed, 1 failed
    "#]],
    );
}

#[test]
fn a_package_with_no_tick_has_tests_too() {
    let project = Project::new(&[(
        "lib.runs",
        r#"test "pops"
  let xs: int[] = [1, 2]
  expect list:pop(&xs) == 2
  expect list:contains(xs, 2)

test "advances"
  advance 1
"#,
    )]);
    check(
        &project,
        1,
        expect![[r#"
        FAILED  lib.runs:1 (pops)
          `expect list:contains(xs, 2)` failed, at lib.runs:4:10
            xs = [1]
        FAILED  lib.runs:6 (advances)
          the source has errors
          error[unknown-name]: this package has no tick for `advance` to run
           --> lib.runs:7:3
            |
          7 |   advance 1
            |   ^^^^^^^^^
            |
            = help: there is no top-level Network to run: name the tick with `tick` under `[game]` in runs.toml
        2 tests: 0 passed, 2 failed
    "#]],
    );
}

#[test]
fn long_values_show_where_they_differ() {
    let project = Project::new(&[(
        "lib.runs",
        "test \"long\"\n  let a = { xs = [0; 300] }\n  let b = a\n  b.xs[250] = 1\n  expect a == b\n",
    )]);
    let reason = project.run(&["test", "--format", "json"]).json(1)["reasons"][0].take();
    assert!(reason.as_str().unwrap().ends_with("a.xs[250] = 0\n  b.xs[250] = 1"), "{reason}");
}
