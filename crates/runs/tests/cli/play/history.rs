//! The timeline, replay with an edit, and the files that outlast a game.

use serde_json::{Value as Json, json};

use super::{button, edit, lift};
use crate::support::page::Page;

/// Two ticks at rest, and then three of climbing.
pub(super) fn ride(page: &mut Page) {
    page.step(2);
    page.command(button("KeyW", true));
    page.step(3);
    page.command(button("KeyW", false));
}

pub(super) fn is_compared(shown: &Json) -> bool {
    shown["notes"]["replay"]["ready"] == true
}

#[test]
fn the_past_is_kept_until_it_is_played_on_from() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    ride(&mut page);
    page.command(json!({ "seek": 3 }));
    page.step(1);
    assert_eq!((page.value("floor"), &page.shown["status"]["latest"]), ("2".into(), &json!(5)));
    page.command(json!("play"));
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(5));
    assert_eq!(page.value("floor"), "2");
}

#[test]
fn each_save_reruns_the_stretch_beside_its_ghost() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    ride(&mut page);
    page.command(json!({ "replay": { "from": 1, "to": 5 } }));
    page.wait_until(is_compared);
    assert_eq!(page.shown["notes"]["replay"]["difference"], Json::Null);
    assert_eq!(page.shown["scenes"].as_array().unwrap().len(), 1);

    for (old, new, floor) in [("1 * STEP", "2 * STEP", 2), ("2 * STEP", "7 * STEP", 7)] {
        page.reload(|| project.edit("game.runs", old, new));
        page.wait_until(is_compared);
        let expected = json!({ "tick": 3, "path": "floor", "old": "1", "new": floor.to_string() });
        assert_eq!(page.shown["notes"]["replay"]["difference"], expected);
        page.command(json!({ "seek": 5 }));
        let floors = [0, 1].map(|side| &page.shown["scenes"][side]["texts"][0]);
        assert_eq!(floors, [&format!("Floor {}", 3 * floor), "Floor 3"]);
        page.command(json!("play"));
        page.wait_until(|shown| shown["status"]["tick"].as_u64() < Some(5));
    }

    page.command(json!({ "seek": 5 }));
    let plot = page.plot("floor", 1);
    assert_eq!(plot["points"], json!([[1, 0.0], [2, 0.0], [3, 7.0], [4, 14.0], [5, 21.0]]));
    assert_eq!(plot["ghost"], json!([[1, 0.0], [2, 0.0], [3, 1.0], [4, 2.0], [5, 3.0]]));

    assert!(page.attempt(edit("floor", "0")).unwrap().contains("cannot be edited"));
    page.command(json!("end_replay"));
    assert_eq!((page.value("floor"), &page.shown["status"]["tick"]), ("3".into(), &json!(5)));
}

#[test]
fn no_seek_leaves_a_replay_or_moves_the_game() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    page.command(edit("rings", "1"));
    ride(&mut page);
    page.command(json!({ "replay": { "from": 2, "to": 4 } }));
    for (sought, reached) in [(5, 4), (0, 2), (3, 3), (99, 4)] {
        page.command(json!({ "seek": sought }));
        page.wait_until(is_compared);
        assert_eq!(page.shown["status"]["tick"], reached);
    }
    assert!(page.attempt(json!({ "seek_mark": 0 })).unwrap().contains("outside the replay"));
    page.command(json!("play"));
    page.wait_until(|shown| shown["status"]["tick"] != 4);
    page.command(json!("end_replay"));
    assert_eq!([&page.shown["status"]["tick"], &page.shown["status"]["latest"]], [5, 5]);
}

#[cfg(unix)]
#[test]
fn what_is_saved_and_recorded_opens_in_run_and_in_play() {
    let project = lift();
    let mut page = Page::paused(&project, &["--save", "save.json", "--record", "run.jsonl"]);
    ride(&mut page);
    let luck = page.value("luck");
    assert_eq!(page.process.interrupt(), 0);

    let loaded = project.run(&["run", "--load", "save.json", "--ticks", "0"]).json(0);
    assert_eq!([&loaded["tick"], &loaded["state"]["floor"]], [5, 3]);
    assert_eq!(project.run(&["run", "--replay", "run.jsonl"]).json(0), loaded);
    assert_eq!(Page::play(&project, &["--load", "save.json"]).value("luck"), luck);
}
