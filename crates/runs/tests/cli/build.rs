//! `runs build`, and the hosts in `examples/hosts`.

#[expect(dead_code, reason = "its `main` plays for ever")]
#[path = "../../../../examples/hosts/embed.rs"]
mod embed;

use std::fs;
use std::process::Command;

use crate::counter;
use crate::support::{Outcome, Project};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// It has every kind of type, names that C has taken, an ordered dispatch and a way to fault.
const AWKWARD: &str = "\
type word
  width: 18
  complement: ones

enum state
  default
  signed

record tick_
  int: int8 = -3
  int_: word = -5
  class: state = signed
  name: string = \"*/ \\\"é\\\"\"
  grid: fixed16[2][3]
  nothing: int[0]
  spare: float?

record pad
  by: uint8 = 1
  label: string = \"pad\"

processor setup
  inputs:
    seed: word
  outputs:
    luck: word
    keys: int[max: 4]
  output luck = seed
  output keys = [3, 1, 2]

processor note
  inputs:
    key: int
    total: int
    pad: pad
  outputs:
    total: int
    said: string
  total = total * 10 + key / pad.by
  output said = if pad.label == \"pad\" then \"plain\" else pad.label

network tick
  requires:
    pad: pad
    frame: frame_number
  produces:
    said: string
  state:
    odd: tick_
    luck: word
    keys: int[max: 4]
    total: int
    said: string
  phases:
    - dispatch: keys
      order: . descending
      arcs:
        - guard: true
          processor: note(., total, pad)
";

fn awkward() -> Project {
    Project::new(&[
        ("src/runs.toml", "[package]\nprefix = \"odd\"\n[game]\ninit = \"setup\"\n"),
        ("src/game.runs", AWKWARD),
        ("fine.jsonl", "{}\n{\"pad\": {\"label\": \"mine\"}}\n"),
        ("fault.jsonl", "{}\n{\"pad\": {\"by\": 0}}\n"),
        ("bad.jsonl", "{}\n{\"pad\": {\"by\": 256}}\n"),
    ])
}

#[track_caller]
pub(crate) fn succeed(command: &mut Command) -> String {
    let outcome = Outcome::of(command);
    assert_eq!(outcome.status, 0, "{outcome:#?}");
    outcome.stdout
}

/// What the project has built, with nothing in its environment.
pub(crate) fn built(project: &Project, name: &str) -> Command {
    let mut command = Command::new(project.root.join(name));
    command.current_dir(&project.root).env_clear();
    command
}

pub(crate) fn run_c_host(project: &Project, source: &str, library: &str) -> String {
    let strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-I.", "-o", "host"];
    succeed(Command::new("cc").args([source, library]).args(strict).current_dir(&project.root));
    succeed(&mut built(project, "host"))
}

#[test]
fn a_program_prints_what_runs_run_does_with_its_source_gone() {
    let project = awkward();
    succeed(&mut project.command(&["build", "src", "--out", "game"]));
    let cases: [(&[&str], i32); 6] = [
        (&["--ticks", "3", "--seed", "262143"], 0),
        (&["--inputs", "fine.jsonl"], 0),
        (&["--inputs", "fault.jsonl", "--ticks", "5"], 3),
        (&["--inputs", "bad.jsonl"], 2),
        (&["--inputs", "missing.jsonl"], 2),
        (&["--stdio"], 0),
    ];
    let run = |mut command: Command| {
        let lines = "{}\n{\"pad\": {\"by\": 0}}\nnonsense\n{\"pad\": {}}\n";
        project.write("stdin", lines);
        let Outcome { status, stdout, stderr } =
            Outcome::of(command.stdin(fs::File::open(project.root.join("stdin")).unwrap()));
        (status, stdout, stderr)
    };
    let expected = cases.map(|(args, _)| run(project.command(&[&["run", "src"], args].concat())));
    fs::remove_dir_all(project.root.join("src")).unwrap();
    for ((args, status), expected) in cases.into_iter().zip(expected) {
        let mut command = built(&project, "game");
        command.args(args);
        assert_eq!((expected.0, &run(command)), (status, &expected), "{args:?}");
    }
}

#[test]
fn the_duel_as_a_program_has_the_same_hash() {
    let (project, duel) = (Project::new(&[]), format!("{EXAMPLES}/duel"));
    let args = ["--inputs", &format!("{duel}/minute.jsonl")];
    succeed(&mut project.command(&["build", &duel, "--out", "duel"]));
    let expected = succeed(project.command(&["run", &duel]).args(args));
    assert_eq!(succeed(built(&project, "duel").args(args)), expected);
}

#[test]
fn the_c_host_plays_two_matches_as_runs_run_does() {
    let (project, pong) = (Project::new(&[]), format!("{EXAMPLES}/pong"));
    project.write("up.jsonl", "{\"left_stick\": 1}\n");
    succeed(&mut project.command(&["build", &pong, "--emit", "lib", "--out", "pong.a"]));
    let expected = ["0", "1"].map(|seed| {
        let args = ["run", &pong, "--inputs", "up.jsonl", "--ticks", "3600", "--seed", seed];
        let state = project.run(&args).json(0)["state"].take();
        let (left, right) = (&state["left"]["score"], &state["right"]["score"]);
        let ball = state["ball"]["position"]["x"].as_f64().unwrap();
        format!("{left} to {right}, with the ball at {ball:.6}\n")
    });
    assert_ne!(expected[0], expected[1]);
    assert_eq!(
        run_c_host(&project, &format!("{EXAMPLES}/hosts/pong.c"), "pong.a"),
        expected.concat()
    );
}

#[test]
fn a_header_describes_any_state() {
    let project = awkward();
    let host = r#"
        #include <stdio.h>
        #include "odd.h"
        int main(void) {
            static odd_scratch scratch;
            odd_state state;
            odd_produces outputs;
            odd_requires inputs = odd_default_requires;
            printf("%d ", odd_init(&state, 262142, &scratch));
            printf("%d ", odd_tick(&state, &inputs, &outputs, &scratch));
            printf("%d %d %d %d ", state.luck, (int)state.total, state.odd.int__, state.odd.int_);
            printf("%d %d ", state.odd.class_ == odd_state__signed, state.odd.spare.present);
            printf("%s %s ", odd_strings[state.said], odd_strings[state.odd.name]);
            inputs.pad.by = 0;
            printf("%d", odd_tick(&state, &inputs, &outputs, &scratch) == odd_DIVISION_BY_ZERO);
        }
    "#;
    project.write("host.c", host);
    succeed(&mut project.command(&["build", "src", "--emit", "lib", "--out", "odd.a"]));
    assert_eq!(run_c_host(&project, "host.c", "odd.a"), "0 0 -2 321 -3 -6 1 0 plain */ \"é\" 1");
}

#[test]
fn what_cannot_be_built_says_why_and_writes_nothing() {
    let project = counter();
    succeed(&mut project.command(&["build", "--out", "game"]));
    let read = || std::fs::read(project.root.join("game")).unwrap();
    let last_build = read();
    let mut command = project.command(&["build", "--out", "game"]);
    Outcome::of(command.env_remove("CC").env("PATH", "")).refused(2, "install a C compiler");
    project.run(&["build", "--out", "game.runs"]).refused(2, "a source's place");
    project
        .run(&["build", "--emit", "lib", "--out", "game.h"])
        .refused(2, "the header goes beside");
    project.run(&["build", "--emit", "lib", "--out", "no/game.a"]).refused(2, "cannot write");
    project.edit("game.runs", "total += by", "total += bye");
    project.run(&["build", "--out", "game"]).refused(1, "unknown-name");
    assert!(read() == last_build);
}

#[test]
fn each_stage_of_the_compiler_can_be_printed() {
    let project = counter();
    for (stage, expected) in [
        ("ir", ["processor demo:setup@0\n", "  require GreaterOrEqual(by#1, 0)\n"]),
        ("mir", ["; demo:add, after lower\n", "  check Precondition("]),
        ("clif", ["; demo:tick, after emit\n", "; demo:tick, after dce\n"]),
    ] {
        let Outcome { status, stdout, stderr } = project.run(&["build", "--emit", stage]);
        assert_eq!((status, &*stderr), (0, ""));
        assert!(expected.iter().all(|text| stdout.contains(text)), "{stdout}");
    }
    project.run(&["build", "--emit", "ir", "--out", "game"]).refused(2, "take no `--out`");
    project.run(&["build"]).refused(2, "--out <FILE>");
    project.run(&["build", "--emit", "lib"]).refused(2, "--out <FILE>");
}

#[test]
fn the_rust_host_swaps_in_an_edit() {
    let (project, mut last) = (counter(), 0);
    let show = |report: runs_runtime::Report| {
        let total = report.state.to_json()["total"].as_i64().unwrap();
        if report.tick == 2 {
            project.edit("game.runs", "by * STEP", "-7");
        }
        assert!(report.tick < 6000, "the edit never came");
        total - std::mem::replace(&mut last, total) != -7
    };
    embed::play(&project.root, show).unwrap();
    assert!(last > 90, "the state was not kept");
}
