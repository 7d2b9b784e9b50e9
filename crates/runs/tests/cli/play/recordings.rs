//! `runs play --replay`.

use serde_json::{Value as Json, json};

use super::history::{is_compared, ride};
use super::{edit, lift};
use crate::support::Project;
use crate::support::page::Page;

fn record(project: &Project, play: impl FnOnce(&mut Page)) {
    let mut page = Page::paused(project, &["--record", "run.jsonl"]);
    play(&mut page);
    assert_eq!(page.process.interrupt(), 0);
}

fn open(project: &Project, args: &[&str]) -> Page {
    let mut page = Page::play(project, &[&["--replay", "run.jsonl"], args].concat());
    page.wait_until(is_compared);
    page
}

fn replay(page: &Page) -> &Json {
    &page.shown["notes"]["replay"]
}

fn wait_for_mismatch(page: &mut Page, tick: Json) {
    let mismatch = |shown: &Json| shown["notes"]["replay"]["recording"]["mismatch"]["tick"] == tick;
    page.wait_until(|shown| is_compared(shown) && mismatch(shown));
}

#[test]
fn a_run_that_differs_from_its_recording_is_never_taken_for_it() {
    let project = lift();
    record(&project, ride);
    project.edit("game.runs", "1 * STEP", "2 * STEP");
    let mut page = open(&project, &[]);
    assert_eq!(replay(&page)["recording"]["mismatch"]["tick"], 3);
    page.command(json!({ "seek": 5 }));
    assert_eq!((page.value("floor"), &page.plot("floor", 0)["ghost"]), ("6".into(), &json!([])));

    project.edit("game.runs", "2 * STEP", "1 * STEP");
    wait_for_mismatch(&mut page, Json::Null);
    assert_eq!([&replay(&page)["difference"], &page.shown["notes"]["warning"]], [&Json::Null; 2]);

    // The recorded run is known now, so an edit is compared with its values.
    page.reload(|| project.edit("game.runs", "1 * STEP", "7 * STEP"));
    page.wait_until(is_compared);
    let expected = json!({ "tick": 3, "path": "floor", "old": "1", "new": "7" });
    assert_eq!(replay(&page)["difference"], expected);
}

#[test]
fn the_last_ticks_loop_and_what_is_skipped_is_named() {
    let project = lift();
    record(&project, |page| {
        ride(page);
        page.reload(|| project.edit("game.runs", "A lift", "One lift"));
        page.step(2);
        page.reload(|| project.edit("game.runs", "One lift", "A lift"));
    });
    let page = open(&project, &[]);
    assert_eq!([&replay(&page)["from"], &replay(&page)["to"]], [5, 7]);
    let skipped = replay(&page)["recording"]["skipped"].to_string();
    for what in ["ticks before its reload at tick 5", "the reload at its end"] {
        assert!(skipped.contains(what), "{skipped}");
    }
}

#[test]
fn a_recording_with_no_ticks_starts_no_live_game() {
    let project = lift();
    project.run(&["run", "--ticks", "0", "--record", "run.jsonl"]).json(0);
    let page = open(&project, &[]);
    assert_eq!(
        (&replay(&page)["to"], &page.shown["status"]["mode"]),
        (&json!(0), &json!("paused"))
    );
}

#[test]
fn a_fault_has_its_place_whether_it_was_recorded_or_is_new() {
    let project = lift();
    record(&project, |page| {
        page.step(2);
        page.command(edit("cable", "0"));
        page.step(2);
    });
    let place = |page: &Page| {
        let fault = &replay(page)["fault"];
        json!([fault["tick"], fault["file"], fault["line"], page.shown["status"]["tick"]])
    };
    let mut page = open(&project, &[]);
    assert_eq!(place(&page), json!([2, "game.runs", 43, 2]));
    assert_eq!(replay(&page)["recording"]["mismatch"], Json::Null);

    project.edit("game.runs", "12 / cable", "12 / max(cable, 1)");
    wait_for_mismatch(&mut page, json!(3));
    assert_eq!((&replay(&page)["fault"], &replay(&page)["to"]), (&Json::Null, &json!(3)));

    project.edit("game.runs", "max(cable, 1)", "(cable - 12 * age)");
    wait_for_mismatch(&mut page, json!(2));
    assert_eq!(place(&page), json!([1, "game.runs", 43, 1]));
    let skipped = replay(&page)["recording"]["skipped"].to_string();
    assert!(skipped.contains("ticks 1 to 2"), "{skipped}");
}

#[test]
fn a_save_is_of_the_moment_that_the_replay_shows() {
    let project = lift();
    record(&project, ride);
    let mut page = open(&project, &["--save", "save.json"]);
    page.reload(|| project.edit("game.runs", "1 * STEP", "7 * STEP"));
    page.wait_until(is_compared);
    page.command(json!({ "seek": 4 }));
    assert_eq!(page.process.interrupt(), 0);
    let loaded = project.run(&["run", "--load", "save.json", "--ticks", "0"]).json(0);
    assert_eq!([&loaded["tick"], &loaded["state"]["floor"]], [4, 14]);
}
