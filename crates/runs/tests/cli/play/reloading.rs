//! Saving a file while the game is played.

use serde_json::json;

use super::{button, edit, lift};
use crate::support::page::Page;

#[test]
fn each_kind_of_file_reloads_and_the_state_stays() {
    let project = lift();
    project.add_library();
    project.edit("game.runs", "* STEP", "* STEP + extra:BONUS");
    let mut page = Page::paused(&project, &[]);
    page.command(button("KeyW", true));
    let wire = "    - processor: climb(floor, pad)\n";
    let cases = [
        ("game.runs", "1 * STEP", "2 * STEP", "2"),
        ("data/step.json", "1", "5", "12"),
        ("../lib/bonus.runs", "0", "90", "112"),
        ("game.runs", wire, &wire.repeat(2), "312"),
        ("runs.toml", "\"W\"", "\"Q\"", "312"),
    ];
    for (path, old, new, floor) in cases {
        page.reload(|| project.edit(path, old, new));
        page.step(1);
        assert_eq!(page.value("floor"), floor, "after {path}");
    }
    let marks = page.shown["notes"]["marks"].as_array().unwrap();
    assert_eq!(marks.iter().map(|mark| &mark["tick"]).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
}

#[test]
fn what_a_reload_loses_is_shown_and_going_back_finds_it() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    page.command(edit("name", "express"));
    let retyped = project.read("game.runs").replace("text = name", "text = \"\"");
    let retyped =
        retyped.replace("name: string = \"lift\"", "name: int").replace("name: string", "");
    page.reload(|| project.save("game.runs", retyped));
    let change = &page.shown["notes"]["reload"]["changes"][0];
    assert_eq!((&change["path"], &change["lost"]), (&json!("name"), &json!(true)));
    assert_eq!(page.value("name"), "0");
    page.command(json!({ "seek_mark": 1 }));
    assert_eq!(page.value("name"), "express");
}

#[test]
fn a_broken_save_is_shown_over_the_running_game() {
    let project = lift();
    let mut page = Page::play(&project, &[]);
    project.edit("game.runs", "pad.up:", "pad.upp:");
    page.wait_until(|shown| shown["notes"]["problem_count"] == 1);
    let problem = page.shown["notes"]["problems"][0].as_str().unwrap();
    assert!(problem.contains("unknown-field") && problem.contains("game.runs:25"), "{problem}");
    let tick = page.shown["status"]["tick"].as_u64();
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > tick);
    page.reload(|| project.edit("game.runs", "pad.upp:", "pad.up:"));
    assert_eq!(page.shown["notes"]["problem_count"], 0);
}

#[test]
fn errors_in_code_that_nothing_calls_are_shown_and_the_rest_reloads() {
    let project = lift();
    project.write("spare.runs", "const SPARE = (1 +\n");
    let mut page = Page::paused(&project, &[]);
    let problems = |page: &Page| page.shown["notes"]["problems"].to_string();
    assert!(problems(&page).contains("error[syntax]"), "{}", problems(&page));
    page.reload(|| project.save("spare.runs", "const SPARE: nit = 1\n"));
    assert!(problems(&page).contains("spare.runs:1"), "{}", problems(&page));
    assert_eq!(
        [&page.shown["notes"]["has_built"], &page.shown["notes"]["problem_count"]],
        [&json!(true), &json!(1)]
    );
    page.reload(|| project.save("spare.runs", "const SPARE = 1\n"));
    assert_eq!(page.shown["notes"]["problem_count"], 0);
}

#[test]
fn a_game_that_cannot_start_does_so_once_it_is_mended() {
    let cases =
        [("luck = seed", "luck = sed", "broken"), ("= seed", "= 1 / (seed - 3)", "faulted")];
    for (good, bad, mode) in cases {
        let project = lift();
        project.edit("game.runs", good, bad);
        let mut page = Page::play(&project, &["--seed", "3"]);
        assert_eq!(page.shown["status"]["mode"], mode);
        project.edit("game.runs", bad, good);
        page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(0));
        assert_eq!(page.value("luck"), "3");
    }
}

#[test]
fn a_fault_pauses_before_its_tick_until_a_save_mends_it() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    page.step(2);
    [button("KeyW", true), edit("cable", "0"), json!("play")]
        .into_iter()
        .for_each(|it| page.command(it));
    page.wait_until(|shown| shown["status"]["mode"] == "faulted");
    let fault = &page.shown["notes"]["fault"];
    assert_eq!(
        (&fault["tick"], &fault["source"]),
        (&json!(2), &json!(["age += ", "12 / cable", ""]))
    );
    assert_eq!(page.value("floor"), "0");
    assert_eq!(page.shown["notes"]["resumes_when_mended"], true);
    project.edit("game.runs", "12 / cable", "12 / max(cable, 1)");
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(2));
    let marks = page.shown["notes"]["marks"].as_array().unwrap();
    assert_eq!(marks.iter().map(|it| &it["kind"]).collect::<Vec<_>>(), ["edit", "fault", "reload"]);
}

#[test]
fn a_fault_in_the_view_does_not_stop_the_game() {
    let project = lift();
    project.edit("game.runs", "[floor as float]", "[(1 / floor) as float]");
    let mut page = Page::play(&project, &[]);
    assert_eq!(page.shown["view_fault"]["kind"], "division-by-zero");
    page.command(button("KeyW", true));
    page.wait_until(|shown| shown["view_fault"].is_null());
}
