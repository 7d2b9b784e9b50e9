//! The page, while a debugger runs the ticks.

use serde_json::json;

use super::history::is_compared;
use super::{lift, tap};
use crate::support::Project;
use crate::support::dap::Dap;
use crate::support::page::Page;

/// A game that has had some ticks, and is stopped in `wear`.
fn stopped(project: &Project) -> (Page, Dap) {
    let mut page = Page::play(project, &[]);
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(2));
    let (mut dap, file) = (Dap::start(project), project.root.join("game.runs"));
    let line = project.read("game.runs").lines().position(|line| line.contains("12 / cable"));
    dap.set_breakpoints(&file, &[line.unwrap() + 1]);
    dap.request("attach", json!({ "program": project.root }));
    dap.run();
    page.wait_until(|shown| shown["status"]["mode"] == "paused");
    (page, dap)
}

#[test]
fn a_tap_at_a_breakpoint_never_fires() {
    let project = lift();
    let (mut page, mut dap) = stopped(&project);
    for _ in 0..3 {
        tap(&mut page);
        dap.go("continue");
    }
    assert_eq!([page.value("floor"), page.value("rings")], ["0", "0"]);
}

#[test]
fn playing_on_from_before_a_reload_reports_its_loss() {
    let project = lift();
    let (mut page, _dap) = stopped(&project);
    page.reload(|| {
        project.edit("game.runs", "    cable: int = 12", "    cable: int = 12\n    dust: int")
    });
    page.reload(|| project.edit("game.runs", "\n    dust: int", ""));
    page.command(json!({ "seek": 1 }));
    page.command(json!("play"));
    page.wait_until(|shown| shown["notes"]["reload"]["cause"] == "resume");
    let loss = &page.shown["notes"]["losses"][0];
    assert_eq!((&loss["path"], &loss["reload"]["tick"]), (&json!("dust"), &json!(1)));
}

#[test]
fn a_save_reruns_the_replay_and_does_not_end_it() {
    let project = lift();
    let (mut page, _dap) = stopped(&project);
    page.command(json!({ "replay": { "from": 0, "to": 2 } }));
    page.reload(|| project.edit("game.runs", "12 / cable", "24 / cable"));
    assert!(page.shown["notes"]["replay"].is_object());
    page.wait_until(is_compared);
    assert_eq!(page.shown["notes"]["replay"]["difference"]["path"], "age");
    assert_eq!(page.shown["status"]["mode"], "playing");
}
