//! A game that a signal ends is saved.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use serde_json::Value as Json;

use crate::counter;
use crate::support::{Project, wait_until};

/// Starts it with `--save s.json --record r.jsonl`. `setup` is for the shell that it replaces.
fn start(project: &Project, setup: &str, line: &str) -> Child {
    let runs = project.command(&[]);
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup} exec \"$0\" {line} --save s.json --record r.jsonl")]);
    command.arg(runs.get_program()).current_dir(&project.root).env("RUNS_HOME", project.home());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn read_line(child: &mut Child) {
    assert!(
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap() > 0
    );
}

fn wait_for_tick(project: &Project, tick: u64) {
    let is_recorded = |text: String| text.contains(&format!("{{\"tick\":[{tick},"));
    wait_until("the tick is recorded", || {
        std::fs::read_to_string(project.root.join("r.jsonl")).is_ok_and(is_recorded)
    });
}

fn send(child: &Child, signal: &str) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// The input stays open, so that only the signal can end it.
fn end_by(mut child: Child, signal: &str) -> Option<i32> {
    let _input = child.stdin.take();
    send(&child, signal);
    child.wait().unwrap().code()
}

fn saved_tick(project: &Project) -> u64 {
    project.read("s.json").parse::<Json>().unwrap()["tick"].as_u64().unwrap()
}

/// Whatever runs the tests may be under `nohup`, which its children inherit.
fn signals() -> Vec<(&'static str, i32)> {
    let probe = Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap();
    let hangup = (!probe.success()).then_some(("HUP", 129));
    [("INT", 130), ("TERM", 143)].into_iter().chain(hangup).collect()
}

#[test]
fn each_signal_saves_each_kind_of_run() {
    for (signal, status) in signals() {
        for (line, status) in [
            ("run --stdio", 0),
            ("play --no-open", 0),
            ("run --inputs /dev/stdin", status),
            ("run --ticks 1000000000000", status),
        ] {
            let project = counter();
            let mut child = start(&project, "", line);
            child.stdin.as_mut().unwrap().write_all(b"{}\n{}\n{}\n").unwrap();
            if line.starts_with("play") {
                read_line(&mut child);
                wait_until("the game has started", || project.root.join("r.jsonl").exists());
            } else {
                wait_for_tick(&project, 3);
            }
            // As when the terminal has closed.
            child.stderr = None;
            assert_eq!(end_by(child, signal), Some(status), "{line} by {signal}");
            let replayed = project.run(&["run", "--replay", "r.jsonl"]).json(0);
            assert_eq!(replayed["tick"], saved_tick(&project), "{line} by {signal}");
        }
    }
}

#[test]
fn a_host_that_has_stopped_reading_does_not_hold_up_the_save() {
    let project = counter();
    project.edit("game.runs", "  state:\n", "  state:\n    cells: int[600000]\n");
    let mut child = start(&project, "", "run --stdio");
    read_line(&mut child);
    child.stdin.as_mut().unwrap().write_all(b"{}\n{}\n").unwrap();
    // The first answer has begun, and the rest of it is far more than a pipe holds.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!((end_by(child, "TERM"), saved_tick(&project)), (Some(0), 1));
    assert!(project.read("r.jsonl").contains("{\"tick\":[1,"));
}

#[test]
fn under_nohup_the_game_goes_on() {
    let project = counter();
    let mut child = start(&project, "trap '' HUP;", "run --stdio");
    read_line(&mut child);
    send(&child, "HUP");
    child.stdin.as_mut().unwrap().write_all(b"{}\n{}\n").unwrap();
    wait_for_tick(&project, 2);
    assert_eq!((end_by(child, "TERM"), saved_tick(&project)), (Some(0), 2));
}

#[test]
fn a_game_that_cannot_be_saved_ends_with_an_error() {
    let project = counter();
    let mut child = start(&project, "", "run --stdio");
    read_line(&mut child);
    std::fs::create_dir(project.root.join("s.json")).unwrap();
    assert_eq!(end_by(child, "TERM"), Some(2));

    let project = counter();
    project.edit("game.runs", "by * STEP", "nothing");
    let mut child = start(&project, "", "play --no-open");
    read_line(&mut child);
    send(&child, "INT");
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains("`s.json` was not written"), "{said}");
}
