//! The whole job, as a new user does it. With `RUNS_BINARY`, this tries an installed binary.

use std::process::Command;

use serde_json::json;

use crate::support::dap::Dap;
use crate::support::lsp::{Lsp, uri};
use crate::support::page::Page;
use crate::support::{Outcome, Project};

const SCORING: &str = "paddle.score += 1";

#[test]
fn from_a_new_game_to_a_native_build_of_its_variant() {
    let (author, reader) = (Project::new(&[]), Project::new(&[]));
    assert_eq!(author.run(&["new", "pong"]).status, 0);
    edit(&author);
    play(&author);
    debug(&author);
    assert_eq!(author.run(&["test", "pong"]).status, 0);

    let mut relay = author.start(&["relay", "--port", "0"]);
    let release = publish(&author, &relay.receive_line());
    depend(&reader, &release);
    drop((relay, author));
    build(&reader);
}

/// A typo is reported as it is typed, and cleared when it is fixed.
fn edit(project: &Project) {
    let (mut editor, source) = (Lsp::start(project), project.read("pong/game.runs"));
    let document = uri(&project.root.join("pong/game.runs"));
    editor.open(&document, &source.replace(SCORING, "paddle.scroe += 1"));
    let typo = &editor.diagnostics(&document, &["unknown-field"])[0];
    assert_eq!(typo["range"]["start"]["line"], scoring_line(project) - 1);
    editor.change(&document, json!({ "text": source }));
    editor.diagnostics(&document, &[]);
}

/// A saved edit takes effect, and the paddle goes on from where it was.
fn play(project: &Project) {
    let mut page = Page::paused(project, &["pong"]);
    page.command(json!({ "button": { "name": "KeyW", "down": true } }));
    for (old, new, height) in [("= 460.0", "= 600.0", "10.0"), ("= 600.0", "= 120.0", "12.0")] {
        page.reload(|| project.edit("pong/game.runs", old, new));
        page.step(1);
        assert_eq!(page.value("left.position.y"), height);
    }
}

/// The debugger stops at the first point, and steps over it and back.
fn debug(project: &Project) {
    let (mut debugger, line) = (Dap::start(project), scoring_line(project));
    debugger.launch(json!({ "program": "pong", "ticks": 3600 }));
    debugger.set_breakpoints(&project.root.join("pong/game.runs"), &[line]);
    assert_eq!(debugger.run().line, line);
    for (request, line, score) in [("next", line + 1, "1"), ("stepBack", line, "0")] {
        assert_eq!(debugger.go(request).line, line);
        assert_eq!(debugger.value("paddle.score"), score);
    }
    debugger.disconnect();
}

/// Gives the release's name.
fn publish(project: &Project, relay: &str) -> String {
    let run = |args: &[&str]| {
        let outcome = Outcome::of(project.command(args).env("RUNS_KEY_PASSWORD", "secret"));
        assert_eq!(outcome.status, 0, "{outcome:#?}");
        outcome.stdout.trim().to_owned()
    };
    run(&["key"]);
    run(&["publish", "pong", "--relay", relay])
}

/// Makes a variant whose serves come later.
fn depend(project: &Project, release: &str) {
    project.write("runs.toml", "[package]\nprefix = \"calm\"\n");
    let added = project.run(&["add", release]);
    assert_eq!(added.status, 0, "{added:#?}");
    let variant = "[game]\nfrom = \"pong\"\n[replace]\n\"pong:SERVE_PAUSE\" = \"calm:PAUSE\"\n";
    project.write("runs.toml", project.read("runs.toml") + variant);
    project.write("rules.runs", "const PAUSE = 4.0\n");
}

/// The program has the author's edit and the variant's, and agrees with `runs run`.
fn build(project: &Project) {
    project.write("up.jsonl", r#"{"left_stick": 1, "delta_time": 0.25}"#);
    let built = project.run(&["build", "--out", "calm"]);
    assert_eq!(built.status, 0, "{built:#?}");
    let mut program = Command::new(project.root.join("calm"));
    let args = ["--inputs", "up.jsonl"];
    let report = Outcome::of(program.args(args).current_dir(&project.root)).json(0);
    assert_eq!(report["state"]["left"]["position"]["y"].as_f64(), Some(30.0));
    assert_eq!(report["state"]["pause"].as_f64(), Some(3.75));
    assert_eq!(report, project.run(&[&["run"], &args[..]].concat()).json(0));
}

fn scoring_line(project: &Project) -> usize {
    project.read("pong/game.runs").lines().position(|line| line.contains(SCORING)).unwrap() + 1
}
