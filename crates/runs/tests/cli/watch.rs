//! `runs run --stdio --watch`

use serde_json::json;

use crate::counter;
use crate::support::{Project, RunningCommand};

fn watch(project: &Project) -> RunningCommand {
    let mut game = project.start(&["run", "--stdio", "--watch"]);
    assert_eq!(game.receive(), json!({"event": "ready"}));
    game
}

/// How much one tick adds under the code that is running.
#[track_caller]
fn step(game: &mut RunningCommand) -> i64 {
    let [first, second] = [(); 2].map(|()| game.ask("{}")["state"]["total"].as_i64().unwrap());
    second - first
}

#[test]
fn saving_by_rename_reloads_every_time_and_reading_never_does() {
    let project = counter();
    let mut game = watch(&project);
    for n in 1..=5 {
        project.edit("game.runs", "total += ", "total += 1 + ");
        assert_eq!(game.receive(), json!({"event": "reloaded", "migration": []}));
        crate::COUNTER.iter().for_each(|(path, _)| _ = project.read(path));
        assert_eq!(step(&mut game), n + 1);
    }
    assert_eq!(game.ask("{}")["state"]["total"], 146);
    assert_eq!(game.finish(), 0);
}

#[test]
fn a_reload_tells_what_migrated() {
    let project = counter();
    let mut game = watch(&project);
    game.ask("{\"by\": 5}");
    project.edit("game.runs", "  state:\n", "  state:\n    lives: int = 3\n");
    let added = json!({"path": "lives", "in": "state", "change": "added", "detail": "a new `int`", "lost": false});
    assert_eq!(game.receive()["migration"], json!([added]));
    assert_eq!(game.ask("{}")["state"], json!({"lives": 3, "total": 110}));
}

#[test]
fn a_broken_save_leaves_the_old_code_running() {
    let project = counter();
    let mut game = watch(&project);
    let cases: [(&str, &[u8], &str); 6] = [
        ("game.runs", b"network tick\n  state:\n    total: nit\n", "unknown-type"),
        ("game.runs", b"", "bad-manifest"),
        ("game.runs", b"\xff", "unreadable-file"),
        ("runs.toml", b"[package", "bad-manifest"),
        ("data/step.json", b"{", "bad-data"),
        ("data/step.json", b"true", "bad-data"),
    ];
    for (path, broken, code) in cases {
        let good = project.read(path);
        project.save(path, broken);
        let event = game.receive();
        assert_eq!([&event["event"], &event["diagnostics"][0]["code"]], ["reload_failed", code]);
        assert_eq!(step(&mut game), 1);
        project.save(path, good);
        assert_eq!(game.receive()["event"], "reloaded");
    }
}

#[test]
fn a_game_whose_tick_is_gone_says_so() {
    let project = Project::new(&[("a.runs", "network tick\n  state:\n    total: int\n")]);
    let mut game = watch(&project);
    project.save("a.runs", "");
    let message = game.receive()["diagnostics"][0]["message"].to_string();
    assert!(message.contains("no top-level Network"), "{message}");
}

#[test]
fn data_and_dependencies_reload_too() {
    let project = counter();
    project.add_library();
    project.edit("game.runs", "by * STEP", "by * STEP + extra:BONUS");
    let mut game = watch(&project);
    for (path, text, expected) in
        [("data/step.json", "7", 7), ("../lib/bonus.runs", "const BONUS = 20", 27)]
    {
        project.save(path, text);
        assert_eq!(game.receive()["event"], "reloaded");
        assert_eq!(step(&mut game), expected);
    }
}
