//! The past of a plotted number.

use serde_json::{Value as Json, json};

use super::{edit, lift};
use crate::support::page::Page;

/// The values of the first ticks.
fn values(plot: &Json, count: usize) -> Json {
    plot["points"].as_array().unwrap().iter().take(count).map(|point| point[1].clone()).collect()
}

#[test]
fn a_plot_has_the_ticks_before_each_reload_while_the_game_goes_on() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    page.step(2);
    page.reload(|| project.edit("game.runs", "12 / cable", "120 / cable"));
    page.step(2);
    let renamed = project.read("game.runs").replace("age", "wear");
    let renamed = renamed.replace(
        "    wear: int\n    cable: int = 12",
        "    wear: int\n      was: age\n    cable: int = 12",
    );
    page.reload(|| project.save("game.runs", renamed));
    page.command(json!({ "speed": 0.1 }));
    page.command(json!("play"));
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(4));
    assert_eq!(values(&page.plot("wear", 0), 6), json!([0.0, 1.0, 2.0, 12.0, 22.0, 32.0]));
}

#[test]
fn a_plot_forgets_the_ticks_that_history_does() {
    let project = lift();
    let mut page = Page::paused(&project, &[]);
    page.step(3);
    assert_eq!(values(&page.plot("age", 0), 9), json!([0.0, 1.0, 2.0, 3.0]));
    page.command(json!({ "seek": 1 }));
    assert_eq!(values(&page.plot("age", 0), 9), json!([0.0, 1.0]));
    page.command(edit("age", "50"));
    page.step(2);
    assert_eq!(values(&page.plot("age", 0), 9), json!([0.0, 50.0, 51.0, 52.0]));
}
