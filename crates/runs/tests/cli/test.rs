//! `runs test`

mod source;

use expect_test::{Expect, expect};

use crate::counter;

const SHAPES: &str = "\
record point
  x: fixed16
  y: float
processor echo
  inputs:
    points: point[]
  outputs:
    points: point[]
";

/// Runs these test files, which are named by their position, on both engines.
fn check(files: &[&str], status: i32, expected: Expect) {
    let project = counter();
    project.write("shapes.runs", SHAPES);
    std::fs::remove_file(project.root.join("tests/play.json")).unwrap();
    files.iter().zip(1..).for_each(|(text, n)| project.write(&format!("tests/{n}.json"), text));
    let [jit, interp] = ["jit", "interp"].map(|engine| project.run(&["test", "--engine", engine]));
    expected.assert_eq(&jit.stdout.replace('\\', "/"));
    assert_eq!(jit.stdout, interp.stdout);
    assert_eq!([jit.status, interp.status], [status; 2]);
}

#[test]
fn both_forms_pass() {
    check(
        &[
            r#"{"processor": "demo:add", "about": "a note", "cases": [
                {"name": "adds", "inputs": {"total": 1, "by": 2}, "expected_outputs": {"total": 3}},
                {"inputs": {"by": -1}, "expected_fault": "precondition"}]}"#,
            r#"{"processor": "echo", "cases": [{"inputs": {"points": [{"x": 0.1, "y": -0.0}]},
                "expected_outputs": {"points": [{"x": 0.1, "y": 0}]}}]}"#,
            r#"{"ticks": 3.0, "state": {"total": 5}, "inputs": [{}, {"by": 10}],
                "expected_state": {"total": 26}, "expected_produces": {"total": 26}}"#,
            r#"{"ticks": 3, "inputs": [{}, {"by": -1}], "expected_fault": "precondition",
                "expected_state": {"total": 101}}"#,
        ],
        0,
        expect![[r#"
            ok      tests/1.json, case 1 (adds)
            ok      tests/1.json, case 2
            ok      tests/2.json, case 1
            ok      tests/3.json
            ok      tests/4.json
            5 tests: 5 passed, 0 failed
        "#]],
    );
}

#[test]
fn a_failure_says_what_differs_by_path() {
    check(
        &[
            r#"{"processor": "echo", "cases": [
                {"inputs": {"points": [{}, {"y": 2}]},
                 "expected_outputs": {"points": [{"x": "far"}, {"y": 3}, {}], "pionts": 1}},
                {"expected_fault": "overflow"},
                {"inputs": {"points": [{"z": 1}]}, "expected_outputs": {}}]}"#,
            r#"{"ticks": 1, "expected_state": {"total": 5}, "expected_produces": {"total": 6}}"#,
            r#"{"ticks": 2, "inputs": [{}, {"by": -1}], "expected_state": {}}"#,
        ],
        1,
        expect![[r#"
            FAILED  tests/1.json, case 1
              outputs.points: expected a length of 3, got 2
              outputs.points[0].x: expected "far", got 0.0 (the test cannot be right: expected a number (`fixed16`), found "far")
              outputs.points[1].y: expected 3, got 2.0
              outputs.pionts: there is no such key; did you mean `points`?
            FAILED  tests/1.json, case 2
              expected the fault `overflow`, got none
            FAILED  tests/1.json, case 3
              `inputs.points[0].z`: unknown key; did you mean `x`?
            FAILED  tests/2.json
              state.total: expected 5, got 101
              produces.total: expected 6, got 101
            FAILED  tests/3.json
              expected no fault, got fault[precondition] in tick 1: the precondition `by >= 0` is false
                in demo:add, at game.runs:16:5
                in demo:tick, at game.runs:27:18
            5 tests: 0 passed, 5 failed
        "#]],
    );
}

#[test]
fn a_test_that_cannot_be_run_fails() {
    check(
        &[
            "{",
            "[]",
            r#"{"expected_state": {}}"#,
            r#"{"ticks": 1, "expected_sate": {"total": 0}}"#,
            r#"{"ticks": 1, "expected": {"total": 0}}"#,
            r#"{"ticks": 1, "inputs": [{}, {"by": "x"}]}"#,
            r#"{"processor": "add", "cases": [{"inputs": {}}]}"#,
            r#"{"processor": "add", "cases": []}"#,
            r#"{"processor": "ad", "cases": [{"expected_outputs": {}}, {"expected_outputs": {}}]}"#,
            r#"{"ticks": 1, "expected_state": {"total": 0, "total": 101}}"#,
        ],
        1,
        expect![[r#"
            FAILED  tests/1.json
              the file is not JSON: EOF while parsing an object at line 1 column 1
            FAILED  tests/10.json
              the file is not JSON: the key "total" is repeated at line 1 column 51
            FAILED  tests/2.json
              expected an object
            FAILED  tests/3.json
              this is not a scenario: missing field `ticks` at line 1 column 22
            FAILED  tests/4.json
              unknown key `expected_sate`; did you mean `expected_state`?
            FAILED  tests/5.json
              unknown key `expected`; the keys are `entry`, `seed`, `ticks`, `state`, `inputs`, `expected_state`, `expected_produces`, `expected_fault`
            FAILED  tests/6.json
              `inputs[1].by`: expected a number (`int`), found "x"
            FAILED  tests/7.json
              case 1 needs either `expected_outputs` or `expected_fault`
            FAILED  tests/8.json
              `cases` is empty
            FAILED  tests/9.json, case 1
              there is no Processor or Network called `ad`; did you mean `add`?
            10 tests: 0 passed, 10 failed
        "#]],
    );
}

#[test]
fn a_scenario_may_seed_its_game() {
    let project = counter();
    project.edit("game.runs", "setup\n", "setup\n  inputs:\n    seed: int\n");
    project.edit("game.runs", "= 100", "= seed");
    project.write("tests/play.json", r#"{"seed": 7, "ticks": 1, "expected_state": {"total": 8}}"#);
    assert_eq!(project.run(&["test", "--format", "json"]).json(0)["passed"], true);
}

#[test]
fn having_no_tests_is_said() {
    check(
        &[],
        0,
        expect![[r#"
            No tests: write a `test` in any source, or a `.json` file in `tests`
        "#]],
    );
}

#[test]
fn a_script_can_choose_files_and_read_json() {
    let project = crate::counter();
    let case =
        |total| format!(r#"{{"inputs": {{"by": 1}}, "expected_outputs": {{"total": {total}}}}}"#);
    project.write(
        "tests/add.json",
        format!(r#"{{"processor": "add", "cases": [{}, {}]}}"#, case(1), case(5)),
    );
    let outcome = project.run(&["test", "--format", "json"]);
    expect![[r#"
        {"file":"tests/add.json","line":null,"name":null,"case":1,"passed":true,"reasons":[],"warnings":[],"location":null,"operands":[]}
        {"file":"tests/add.json","line":null,"name":null,"case":2,"passed":false,"reasons":["outputs.total: expected 5, got 1"],"warnings":[],"location":null,"operands":[]}
        {"file":"tests/play.json","line":null,"name":null,"case":null,"passed":true,"reasons":[],"warnings":[],"location":null,"operands":[]}
    "#]].assert_eq(&outcome.stdout);
    assert_eq!(outcome.status, 1);
    let chosen = project.run(&["test", "--format", "json", "--only", "./tests/play.json"]);
    assert_eq!(chosen.json(0)["file"], "tests/play.json");
    project.run(&["test", "--only", "tests/lost.json"]).refused(2, "cannot read `tests/lost.json`");
}

#[test]
fn tests_are_found_at_any_depth_and_in_any_case() {
    let project = counter();
    let failing = r#"{"ticks": 1, "expected_state": {"total": 0}}"#;
    let tests = ["tests/A.JSON", "tests/combat/deep/b.Json", "tests/ignored.json"];
    let others = ["tests/.c.json", "tests/.old/d.json", "tests/inner/e.json", "tests/f.jsonl"];
    tests.iter().chain(&others).for_each(|path| project.write(path, failing));
    project.write(".gitignore", "ignored.json\n");
    project.write("tests/inner/runs.toml", "[package]\nprefix = \"inner\"\n");
    project.write("tests/data/step.json", "1");
    project.edit("game.runs", "data/step.json", "tests/data/step.json");
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", project.root.join("tests/combat/up")).unwrap();

    let listed = project.run(&["test", "--list"]).stdout.replace('\\', "/");
    assert_eq!(Vec::from_iter(listed.lines()), [&tests[..], &["tests/play.json"]].concat());
    let outcome = project.run(&["test"]);
    assert!(outcome.stdout.ends_with("4 tests: 1 passed, 3 failed\n"), "{outcome:#?}");
    assert_eq!(
        project.run(&["test", "--format", "json", "--only", tests[1]]).json(1)["passed"],
        false
    );
}

#[test]
fn a_test_that_expects_nothing_draws_a_warning() {
    let project = counter();
    let cases = [
        (r#"{"ticks": 1}"#, true),
        (r#"{"ticks": 1, "asserts": {"total": 0}, "expected_state": {}}"#, true),
        (r#"{"processor": "add", "cases": [{"expected_outputs": {}}]}"#, true),
        (r#"{"ticks": 1, "expected_produces": {"total": 101}}"#, false),
        (r#"{"ticks": 1, "inputs": [{"by": -1}], "expected_fault": "precondition"}"#, false),
    ];
    for (test, is_empty) in cases {
        project.write("tests/play.json", test);
        let outcome = project.run(&["test", "--format", "json"]);
        assert_eq!(outcome.json(0)["warnings"][0].is_string(), is_empty, "{test}");
        let outcome = project.run(&["test"]);
        assert_eq!(outcome.stderr.starts_with("warning: tests"), is_empty, "{outcome:#?}");
        assert_eq!(outcome.stdout.ends_with(", 1 warning\n"), is_empty);
    }
}
