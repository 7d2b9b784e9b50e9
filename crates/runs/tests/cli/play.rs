//! `runs play`, driven through its page's socket. `e2e/player` drives the page itself.

mod access;
mod debugged;
mod history;
mod losses;
mod plots;
#[cfg(unix)]
mod recordings;
mod reloading;
mod values;

use serde_json::{Value as Json, json};

use crate::support::Project;
use crate::support::page::Page;

const MANIFEST: &str = r#"[package]
prefix = "lift"

[game]
init = "setup"
view = "draw"

[input]
"pad.up" = ["W", "GamepadA"]
"pad.ring" = { pressed = "Space" }
"pad.lean" = { negative = "A", positive = "D", analog = "GamepadLeftX" }
"pad.aim" = "Pointer"
"#;

fn lift() -> Project {
    let source = include_str!("play/lift.runs");
    Project::new(&[("runs.toml", MANIFEST), ("game.runs", source), ("data/step.json", "1")])
}

fn button(name: &str, down: bool) -> Json {
    json!({ "button": { "name": name, "down": down } })
}

fn edit(path: &str, text: &str) -> Json {
    json!({ "edit": { "path": path, "text": text } })
}

#[test]
fn the_game_runs_by_itself_until_it_is_paused() {
    let project = lift();
    let mut page = Page::play(&project, &[]);
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(3));
    page.command(json!("pause"));
    let tick = page.shown["status"]["tick"].as_u64().unwrap();
    page.step(2);
    assert_eq!(page.value("age"), (tick + 2).to_string());
    assert_eq!(page.shown["status"]["mode"], "paused");
    assert_eq!(page.shown["scenes"][0]["texts"], json!(["Floor 0", "lift"]));
}

fn tap(page: &mut Page) {
    for name in ["KeyW", "Space"] {
        [true, false].into_iter().for_each(|down| page.command(button(name, down)));
    }
}

#[test]
fn a_tap_between_two_ticks_counts_once() {
    let project = lift();
    project.edit("runs.toml", "[game]", "[game]\ntick_rate = 0.5");
    let mut page = Page::paused(&project, &[]);
    [json!({ "speed": 0.01 }), json!("play")].into_iter().for_each(|it| page.command(it));
    tap(&mut page);
    page.command(json!({ "speed": 100 }));
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(2));
    assert_eq!([page.value("floor"), page.value("rings")], ["1", "1"]);
}

#[test]
fn a_tap_while_the_game_stands_still_never_fires() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    let cases = [
        (vec![], "paused", vec![]),
        (vec![edit("cable", "0"), json!("step")], "faulted", vec![edit("cable", "12")]),
        (vec![json!({ "replay": { "from": 0, "to": 1 } })], "playing", vec![json!("end_replay")]),
    ];
    for (before, mode, after) in cases {
        before.into_iter().for_each(|command| page.command(command));
        assert_eq!(page.shown["status"]["mode"], mode);
        tap(&mut page);
        after.into_iter().for_each(|command| page.command(command));
        page.step(1);
        assert_eq!([page.value("floor"), page.value("rings")], ["0", "0"], "while {mode}");
    }
}

#[test]
fn a_held_key_goes_on_and_is_pressed_once() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    ["KeyW", "Space"].into_iter().for_each(|name| page.command(button(name, true)));
    page.step(3);
    assert_eq!([page.value("floor"), page.value("rings")], ["3", "1"]);
    page.command(json!("release"));
    page.step(1);
    assert_eq!(page.value("floor"), "3");

    let tones = page.shown["tones"].as_array().unwrap();
    assert_eq!(tones.iter().map(|tone| &tone["tick"]).collect::<Vec<_>>(), [1]);
}

#[test]
fn keys_and_sticks_add_up_and_the_pointer_has_a_place() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    let stick = |value| json!({ "analog": { "name": "Gamepad1LeftX", "value": value } });
    let cases = [(stick(0.25), "0.25"), (button("KeyA", true), "-0.75"), (stick(-1.0), "-1.0")];
    for (command, lean) in cases {
        page.command(command);
        page.step(1);
        assert_eq!(page.value("pad.lean"), lean);
    }
    page.command(json!({ "pointer": { "x": 3.5, "y": -2 } }));
    page.step(1);
    assert_eq!([page.value("pad.aim.x"), page.value("pad.aim.y")], ["3.5", "-2.0"]);
}

#[test]
fn init_gets_the_seed_that_is_shown() {
    let project = lift();
    assert_eq!(Page::paused(&project, &["--seed", "77"]).value("luck"), "77");
    let mut page = Page::paused(&project, &[]);
    let first = page.value("luck");
    assert_eq!(page.shown["notes"]["seed"], first);
    page.command(json!("restart"));
    assert_ne!(page.value("luck"), first);
}

#[test]
fn a_value_is_edited_or_else_refused_with_the_cause() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    page.command(edit("floor", "9"));
    page.command(edit("name", "12"));
    for (command, reason) in [
        (edit("floor", "1.5"), "`floor`"),
        (edit("flor", "1"), "the state has no `flor`"),
        (json!({ "seek": 99 }), "history holds ticks 0 to 0"),
        (json!({ "speed": 0 }), "from 0.01 to 100"),
        (json!({ "replay": { "from": 0, "to": 0 } }), "at least one tick"),
        (json!("jump"), "unknown variant `jump`"),
    ] {
        let refusal = page.attempt(command).unwrap();
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert_eq!(page.shown["scenes"][0]["texts"], json!(["Floor 9", "12"]));
}

#[test]
fn each_phase_has_a_time() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    let phases = page.ask(json!("time_phases"))["phases"].take();
    let names: Vec<_> = phases.as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["climb", "ring", "wear"]);
}

#[test]
fn a_lone_file_with_no_view_has_its_inspector() {
    let project = Project::new(&[("a.runs", "network tick\n  state:\n    total: int = 4\n")]);
    let mut page = Page::play(&project, &["a.runs"]);
    assert_eq!((page.value("total"), &page.shown["scenes"]), ("4".into(), &json!([])));
}
