//! What the page is told when the state moves to other code.

use serde_json::{Value as Json, json};

use super::edit;
use crate::support::Project;
use crate::support::page::Page;

const SHOP: &str = "network tick\n  state:\n    gold: int\n    bag: int[max: 3]\n    gems: int\n";

fn shop() -> Project {
    Project::new(&[("shop.runs", SHOP)])
}

/// Each as its path, cause and tick.
fn losses(page: &Page) -> Vec<String> {
    let losses = page.shown["notes"]["losses"].as_array().unwrap().iter().map(|loss| {
        let [path, cause] =
            [&loss["path"], &loss["reload"]["cause"]].map(|it| it.as_str().unwrap());
        format!("{path} {cause} {}", loss["reload"]["tick"])
    });
    losses.collect()
}

fn lossy_marks(page: &Page) -> Json {
    let marks = page.shown["notes"]["marks"].as_array().unwrap().iter();
    marks.filter(|it| it["lost"] != json!([])).map(|it| json!([it["tick"], it["lost"]])).collect()
}

fn dismiss(page: &mut Page, loss: usize) {
    let number = page.shown["notes"]["losses"][loss]["reload"]["number"].clone();
    page.command(json!({ "dismiss_losses": number }));
}

#[test]
fn every_loss_is_listed_and_marked_until_it_is_dismissed() {
    let project = shop();
    let mut page = Page::paused(&project, &["shop.runs"]);
    page.command(edit("bag", "[1, 2, 3]"));
    page.step(1);
    page.reload(|| {
        project.edit("shop.runs", "    gold: int\n    bag: int[max: 3]", "    bag: int[1]")
    });
    page.step(1);
    page.reload(|| project.edit("shop.runs", "gems: int", "gems: string"));
    page.reload(|| project.edit("shop.runs", "network", "# A remark.\nnetwork"));
    let mut page = page.reopen();
    assert_eq!(losses(&page), ["bag reload 1", "gold reload 1", "gems reload 2"]);
    assert_eq!(lossy_marks(&page), json!([[1, ["bag", "gold"]], [2, ["gems"]]]));

    page.command(json!({ "seek_mark": page.shown["notes"]["losses"][0]["mark"] }));
    assert_eq!(page.value("bag"), "3 items");
    dismiss(&mut page, 0);
    assert_eq!(losses(&page.reopen()), ["gems reload 2"]);
}

/// The bag is full until tick 1, and empty by the time that it shrinks.
fn before_a_harmless_reload(project: &Project) -> Page {
    let mut page = Page::paused(project, &["shop.runs"]);
    page.command(edit("bag", "[1, 2, 3]"));
    page.step(2);
    page.command(edit("bag", "[]"));
    page.reload(|| project.edit("shop.runs", "max: 3", "max: 1"));
    page.command(json!({ "seek": 1 }));
    assert!(losses(&page).is_empty());
    page
}

#[test]
fn going_on_from_before_a_reload_reports_what_that_loses() {
    for command in [json!("play"), edit("gold", "5")] {
        let project = shop();
        let mut page = before_a_harmless_reload(&project);
        assert!(page.attempt(edit("bag[2]", "5")).is_some());
        assert_eq!((losses(&page), &page.shown["status"]["latest"]), (vec![], &json!(2)));

        page.command(command);
        page.wait_until(|shown| shown["notes"]["reload"]["cause"] == "resume");
        assert_eq!(page.shown["notes"]["reload"]["changes"][0]["lost"], true);
        assert_eq!(losses(&page), ["bag resume 1"]);
        assert_eq!(lossy_marks(&page), json!([[1, ["bag"]]]));
    }
}

#[test]
fn a_dismissed_loss_is_reported_again_when_it_happens_again() {
    for command in [json!("play"), edit("gold", "5")] {
        let project = shop();
        let mut page = Page::paused(&project, &["shop.runs"]);
        page.reload(|| project.edit("shop.runs", "    gems: int\n", ""));
        dismiss(&mut page, 0);
        page.command(json!({ "seek_mark": 0 }));
        page.command(command);
        page.wait_until(|shown| shown["notes"]["losses"] != json!([]));
        assert_eq!(losses(&page), ["gems resume 0"]);
    }
}

#[test]
fn a_value_that_is_restored_is_no_longer_lost() {
    let project = shop();
    let mut page = Page::paused(&project, &["shop.runs"]);
    page.command(edit("gems", "7"));
    page.reload(|| project.save("shop.runs", "network tick\n  state:\n    gold: int\n"));
    assert_eq!(losses(&page), ["bag reload 0", "gems reload 0"]);
    page.reload(|| project.edit("shop.runs", "gold: int\n", "gold: int\n    gems: int\n"));
    assert_eq!(page.shown["notes"]["reload"]["changes"][0]["change"], "restored");
    assert_eq!((losses(&page), page.value("gems")), (vec!["bag reload 0".into()], "7".into()));
}

#[test]
fn loading_lists_every_value_that_it_loses() {
    let project = shop();
    project.run(&["run", "shop.runs", "--ticks", "4", "--save", "save.json"]).json(0);
    project.save("shop.runs", "network tick\n  state:\n    gold: int\n");
    let page = Page::play(&project, &["shop.runs", "--load", "save.json"]);
    assert_eq!(losses(&page), ["bag load 4", "gems load 4"]);
}
