//! `runs run` with saves and recordings.

use serde_json::{Value as Json, json};

use crate::counter;
use crate::support::{Project, wait_until};

#[track_caller]
fn run(project: &Project, line: &str, status: i32) -> Json {
    project.run(&Vec::from_iter(["run"].into_iter().chain(line.split(' ')))).json(status)
}

#[test]
fn a_loaded_game_goes_on_as_if_it_had_never_stopped() {
    let project = counter();
    let whole = run(&project, "--inputs inputs.jsonl --ticks 7", 0);
    run(&project, "--inputs inputs.jsonl --save save.json", 0);
    run(&project, "--load save.json --ticks 1 --save save.json --engine interp", 0);
    assert_eq!(run(&project, "--load save.json --ticks 3 --record run.jsonl", 0), whole);
    assert_eq!(run(&project, "--replay run.jsonl", 0), whole);
}

#[test]
fn loading_into_a_changed_game_tells_what_is_lost() {
    let project = counter();
    project.edit("game.runs", "  state:\n", "  state:\n    lives: int = 3\n");
    run(&project, "--ticks 2 --save save.json", 0);
    project.edit("game.runs", "lives: int = 3", "lives: bool");
    let outcome = project.run(&["run", "--load", "save.json", "--ticks", "0"]);
    let report = outcome.json(0);
    assert_eq!(report["state"], json!({"lives": false, "total": 102}));
    assert_eq!(report["migration"][0]["lost"], true);
    assert!(outcome.stderr.contains("lost a value at `lives`"), "{}", outcome.stderr);
}

#[test]
fn a_replay_names_the_first_tick_that_differs() {
    let project = counter();
    let recorded = run(&project, "--inputs inputs.jsonl --ticks 5 --record run.jsonl", 0);
    assert_eq!(run(&project, "--replay run.jsonl --engine interp", 0), recorded);
    project.edit("game.runs", "by * STEP", "min(by, 5) * STEP");
    assert_eq!(run(&project, "--replay run.jsonl --ticks 2", 0)["tick"], 2);
    let outcome = project.run(&["run", "--replay", "run.jsonl"]);
    assert_eq!(outcome.json(1)["mismatch"]["tick"], 3);
    assert!(outcome.stderr.contains("first differs at tick 3"), "{}", outcome.stderr);
}

#[test]
fn a_fault_is_recorded_and_the_save_is_from_before_it() {
    let project = counter();
    project.write("inputs.jsonl", "{}\n{\"by\": -1}\n");
    let faulted = run(&project, "--inputs inputs.jsonl --record run.jsonl --save save.json", 3);
    assert_eq!(run(&project, "--replay run.jsonl", 3), faulted);
    assert_eq!(run(&project, "--load save.json --ticks 1", 3), faulted);
}

#[test]
fn a_recording_with_a_reload_replays_from_there() {
    let project = counter();
    let mut game = project.start(&["run", "--stdio", "--watch", "--record", "run.jsonl"]);
    game.receive();
    game.ask("{}");
    project.save("data/step.json", "5");
    assert_eq!(game.receive()["event"], "reloaded");
    let last = game.ask("{}");
    assert_eq!(game.finish(), 0);
    let outcome = project.run(&["run", "--replay", "run.jsonl"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("--since-reload"), "{outcome:#?}");
    assert_eq!(run(&project, "--replay run.jsonl --since-reload", 0), last);
}

#[test]
fn a_killed_game_leaves_a_recording_that_opens() {
    let project = counter();
    let mut game = project.start(&["run", "--stdio", "--record", "run.jsonl"]);
    game.receive();
    let [_, second, third] = [(); 3].map(|()| game.ask("{}"));
    wait_until("the third tick is on disk", || {
        project.read("run.jsonl").matches('\n').count() == 4
    });
    drop(game);
    assert_eq!(run(&project, "--replay run.jsonl", 0), third);

    let text = project.read("run.jsonl");
    project.write("run.jsonl", &text[..text.len() - 5]);
    let outcome = project.run(&["run", "--replay", "run.jsonl"]);
    assert_eq!(outcome.json(0), second);
    assert!(outcome.stderr.contains("cut short after tick 2"), "{}", outcome.stderr);
}

#[test]
fn no_file_that_is_read_is_written_over() {
    let project = counter();
    let inputs = project.read("inputs.jsonl");
    for (args, reason) in [
        (["--record", "./inputs.jsonl"], "another option names the same file"),
        (["--save", "inputs.jsonl"], "another option names the same file"),
        (["--save", "data"], "it is a folder"),
        (["--record", "gone/run.jsonl"], "its folder does not exist"),
    ] {
        project.run(&[&["run", "--inputs", "inputs.jsonl"][..], &args].concat()).refused(2, reason);
    }
    assert_eq!(project.read("inputs.jsonl"), inputs);
}
