//! Values that a reload drops come back with their places, also across a rewind.

use runs_runtime::{Engine, MarkKind};
use serde_json::{Value as Json, json};

use crate::Driver;
use crate::reloading::{idle_game, summary};

pub(crate) fn start(sketch: &str, state: &Json) -> Driver {
    let mut game = Driver::start(&idle_game(sketch), Engine::Jit);
    game.runner.set_state(state).unwrap();
    game
}

/// Swaps in each version with a tick between, and gives the changes of the last.
pub(crate) fn pass_through(game: &mut Driver, sketches: &[&str]) -> Vec<String> {
    let migrations = sketches.iter().map(|sketch| {
        game.run(1);
        game.edit(&idle_game(sketch)).state.iter().map(summary).collect()
    });
    migrations.collect::<Vec<_>>().pop().unwrap()
}

#[test]
fn each_kind_of_loss_is_undone_by_the_first_version() {
    let ships = "record ship|  name: string|  fuel: int|state: ships: ship[max: 3]";
    let fleet = json!({"ships": [{"name": "a", "fuel": 1}, {"name": "b", "fuel": 300}]});
    let modes = "enum mode|  idle|  flying|  wrecked|state: modes: mode[3]";
    let cases: [(&str, &Json, &[&str], &str); 10] = [
        (ships, &fleet, &["record ship|  fuel: int|state: ships: ship[max: 3]"], "ships[].name"),
        (ships, &fleet, &["state: other: int"], "ships"),
        (
            ships,
            &fleet,
            &["record ship|  fuel: int|state: ships: ship[max: 3]", "state: other: int"],
            "ships[].name",
        ),
        (
            ships,
            &fleet,
            &["state: other: int", "record ship|  fuel: int|state: ships: ship[max: 3]"],
            "ships[].name",
        ),
        (
            ships,
            &fleet,
            &["record ship|  name: string|  fuel: int8|state: ships: ship[max: 3]"],
            "ships[].fuel",
        ),
        (
            ships,
            &fleet,
            &["record ship|  name: bool|  fuel: int|state: ships: ship[max: 3]"],
            "ships[].name",
        ),
        (
            ships,
            &fleet,
            &["record ship|  name: string|  fuel: int|state: ships: ship[max: 1]"],
            "ships",
        ),
        (
            "state: map: int[2][2]",
            &json!({"map": [[1, 2], [3, 4]]}),
            &["state: map: int[1][1]"],
            "map[]",
        ),
        ("state: xs: int?[3]", &json!({"xs": [null, 300, 2]}), &["state: xs: int8[3]"], "xs[]"),
        (
            modes,
            &json!({"modes": ["wrecked", "idle", "flying"]}),
            &[
                "enum mode|  idle|state: modes: mode[3]",
                "enum mode|  idle|  flying|state: modes: mode[3]",
            ],
            "modes[]",
        ),
    ];
    for (first, state, between, path) in cases {
        let mut game = start(first, state);
        let changes = pass_through(&mut game, &[between, &[first]].concat());
        assert_eq!(&game.state(), state, "through {between:?}");
        assert!(changes.contains(&format!("{path} restored")), "{changes:?} through {between:?}");
        assert!(!changes.contains(&format!("{path} added")), "{changes:?}");
    }
}

#[test]
fn a_value_comes_back_once_and_only_with_its_type() {
    let mut game = start("state: xp: int| n: int", &json!({"xp": 900}));
    assert_eq!(
        pass_through(&mut game, &["state: n: int", "state: xp: float| n: int"]),
        ["xp added"]
    );
    pass_through(&mut game, &["state: n: int", "state: xp: int| n: int"]);
    assert_eq!(game.state()["xp"], 900);
    game.runner.edit("xp", &json!(5)).unwrap();
    assert_eq!(pass_through(&mut game, &["state: xp: int| n: int| m: int"]), ["m added"]);
    assert_eq!(game.state()["xp"], 5);
}

#[test]
fn a_was_that_is_added_late_still_brings_the_value() {
    let mut game = start("state: gold: int", &json!({"gold": 7}));
    let changes = pass_through(&mut game, &["state: coins: int", "state: coins: int|   was: gold"]);
    assert_eq!((game.state(), changes), (json!({"coins": 7}), vec!["coins restored".into()]));
}

#[test]
fn a_field_that_is_renamed_to_a_dropped_name_keeps_its_own_value() {
    let mut game = start("state: x: int| y: int", &json!({"x": 1, "y": 2}));
    pass_through(&mut game, &["state: y: int", "state: x: int|   was: y", "state: x: int"]);
    assert_eq!(game.state(), json!({"x": 2}));
}

#[test]
fn a_value_finds_its_element_by_id() {
    let whole = "record ship|  id: int|  fuel: int|state: ships: ship[max: 4]";
    let ship = |id: i64, fuel: i64| json!({"id": id, "fuel": fuel});
    let mut game = start(whole, &json!({"ships": [ship(1, 10), ship(2, 20), ship(3, 30)]}));
    pass_through(&mut game, &["record ship|  id: int|state: ships: ship[max: 4]"]);
    game.runner.edit("ships", &json!([{"id": 3}, {"id": 9}, {"id": 1}])).unwrap();
    pass_through(&mut game, &[whole]);
    assert_eq!(game.state(), json!({"ships": [ship(3, 30), ship(9, 0), ship(1, 10)]}));
}

#[test]
fn a_value_whose_element_is_gone_never_goes_to_a_later_one() {
    let whole = "record ship|  x: int|  fuel: int|state: ships: ship[max: 4]";
    let mut game = start(whole, &json!({"ships": [{"fuel": 10}]}));
    pass_through(&mut game, &["record ship|  x: int|state: ships: ship[max: 4]"]);
    game.runner.edit("ships", &json!([])).unwrap();
    pass_through(&mut game, &[whole]);
    game.runner.edit("ships", &json!([{"fuel": 77}])).unwrap();
    assert_eq!(pass_through(&mut game, &[&format!("{whole}| n: int")]), ["n added"]);
    assert_eq!(game.state()["ships"][0]["fuel"], 77);
}

#[test]
fn a_value_waits_for_an_element_that_a_reload_took() {
    let ship =
        |fields: &str, max: u32| format!("record ship|  {fields}|state: ships: ship[max: {max}]");
    let (whole, state) = ("x: int|  fuel: int8", json!({"ships": [{"x": 1, "fuel": 2}]}));
    let mut game = start(&ship(whole, 2), &state);
    let versions = [ship("x: int", 2), ship("x: int", 0), ship(whole, 0), ship(whole, 2)];
    pass_through(&mut game, &versions.each_ref().map(String::as_str));
    assert_eq!(game.state(), state);
}

#[test]
fn playing_on_from_the_past_passes_through_each_version() {
    let mut game =
        start("state: a: int| gone: int| back: int", &json!({"a": 1, "gone": 2, "back": 3}));
    pass_through(&mut game, &["state: b: int|   was: a", "state: c: int|   was: b| back: int"]);
    // The second time, the versions are those that the first time left in history.
    for _ in 0..2 {
        game.run(1);
        game.runner.seek(0).unwrap();
        let before = game.runner.marks().find(|it| matches!(it.kind, MarkKind::Reload(_))).cloned();
        before.filter(|mark| mark.tick == 0).inspect(|mark| game.runner.seek_before(mark).unwrap());
        let migration = game.runner.edit("c", &json!(1)).unwrap().expect("the code has changed");
        let changes: Vec<_> = migration.state.iter().map(summary).collect();
        assert_eq!(changes, ["b renamed", "gone removed lost", "c renamed", "back restored"]);
        assert_eq!(game.state(), json!({"c": 1, "back": 3}));
        let is_marked = |kind: &MarkKind| matches!(kind, MarkKind::Reload(it) if *it == migration);
        assert!(game.runner.marks().any(|mark| is_marked(&mark.kind)));
    }
    let reload = game.runner.marks().rev().nth(1).cloned().unwrap();
    game.runner.seek_before(&reload).unwrap();
    assert_eq!(game.tick(json!({}))["state"], json!({"c": 1, "back": 3}));
}
