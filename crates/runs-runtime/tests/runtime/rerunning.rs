//! Replay with my edit.

use runs_runtime::{Engine, Rerun, Side};
use serde_json::json;

use crate::inspecting::{VIEW, picture};
use crate::{Driver, ENGINES, FLEET, compile, fleet_with};

/// Ten ticks, with new inputs before the fifth and an edit before the seventh.
fn played(source: &str, engine: Engine) -> Driver {
    let mut game = Driver::start(source, engine);
    game.run(4);
    game.tick(json!({"thrust": 7, "radio": {"channels": [1]}}));
    game.run(1);
    game.runner.edit("ships[1].fuel", &json!(1)).unwrap();
    game.run(4);
    game
}

fn rerun(game: &mut Driver, source: &str) -> Rerun {
    let segment = game.runner.segment(2..=9).unwrap().under(&compile(source, game.engine));
    std::thread::spawn(|| Rerun::new(segment).unwrap()).join().unwrap()
}

#[test]
fn the_first_difference_is_named_with_both_values() {
    let cases: [(&[_], _); 7] = [
        (&[], ""),
        (&[("  heat: fixed16\n  x: float\n", "  x: float\n  lives: int\n  heat: float\n")], ""),
        (&[("+= 0.25", "+= 0.5")], "3 ships[0].heat 0.75 1.0"),
        (&[("thrust > 0", "thrust > 0 and thrust < 5")], r#"5 ships[0].mode "flying" "idle""#),
        (&[("thrust > 0", "ship.fuel > 5")], r#"7 ships[1].mode "flying" "idle""#),
        (&[("heard = radio", "heard = radio with { channels = [] }")], "5 len(heard.channels) 1 0"),
        (
            &[
                ("  x: float\n", "  y: float\n    was: x\n"),
                ("ship.x += thrust as float / 10", "ship.y = 9"),
            ],
            "3 ships[0].y 0.30000000000000004 9.0",
        ),
    ];
    for engine in ENGINES {
        let mut game = played(FLEET, engine);
        let live = game.state();
        for (edits, expected) in cases {
            let rerun = rerun(&mut game, &fleet_with(edits));
            let found = rerun
                .difference()
                .map(|it| format!("{} {} {} {}", it.tick, it.path, it.old, it.new));
            assert_eq!(found.unwrap_or_default(), expected);
        }
        assert_eq!((game.state(), game.runner.history()), (live, 0..=10));
    }
}

#[test]
fn both_sides_loop_and_the_old_one_is_history() {
    let source = format!("{FLEET}{VIEW}");
    let mut game = Driver::start(&source, Engine::Jit);
    game.run(5);
    game.edit(&source.replace("* 31", "* 37"));
    game.run(5);
    let mut rerun = rerun(&mut game, &source.replace("-= thrust", "-= 5 * thrust"));
    for _ in 0..2 {
        for tick in 3..=9 {
            assert!(rerun.step());
            game.runner.seek(tick).unwrap();
            assert_eq!(rerun.report(Side::Old).hash, game.runner.report().hash);
        }
        assert!(!rerun.step());
        let levels = [Side::Old, Side::New].map(|side| picture(rerun.draw(side))["level"].clone());
        assert_eq!(levels, [10000 / 91, 10000 / 63]);
        rerun.restart();
    }
}

#[test]
fn a_fault_stops_the_new_side_alone() {
    let mut game = played(FLEET, Engine::Jit);
    let mut rerun = rerun(&mut game, &fleet_with(&[("1000 / thrust", "1000 / (thrust % 7)")]));
    assert_eq!((rerun.fault().unwrap().tick, rerun.difference()), (Some(4), None));
    while rerun.step() {}
    game.runner.seek(4).unwrap();
    assert_eq!(rerun.report(Side::New).hash, game.runner.report().hash);
    assert_eq!(rerun.report(Side::Old).tick, 9);
}

#[test]
fn an_edit_with_no_place_in_the_new_code_is_told_of() {
    let mut game = played(FLEET, Engine::Interpreter);
    let mut rerun = rerun(&mut game, &fleet_with(&[("ship[2]", "ship[1]")]));
    while rerun.step() {}
    assert_eq!(rerun.skipped_edits(), [(6, "ships[1].fuel".into())]);
}

#[test]
fn values_are_followed_through_each_version_in_between() {
    let version = |field: &str, was: [&str; 2], member: &str, step: u32| {
        let [of_field, of_member] = was;
        format!(
            "enum mood\n  calm\n  {member}\n{of_member}\n\
             processor grow\n  inputs:\n    {field}: int\n  outputs:\n    {field}: int\n    mood: mood\n  \
             {field} += {step}\n  output mood = {member}\n\n\
             network tick\n  state:\n    {field}: int\n{of_field}    mood: mood\n  \
             phases:\n    - processor: grow({field})\n"
        )
    };
    let mut game = Driver::start(&version("age", ["", ""], "wild", 1), Engine::Interpreter);
    game.run(9);
    game.edit(&version("years", ["      was: age\n", "    was: wild\n"], "mad", 1));

    let same = rerun(&mut game, &version("years", ["", ""], "mad", 1));
    assert_eq!((same.difference(), same.lost_paths()), (None, &[][..]));
    assert_eq!([Side::Old, Side::New].map(|side| same.number(side, "years")), [Some(2.0); 2]);
    let faster = rerun(&mut game, &version("years", ["", ""], "mad", 5));
    let found = faster.difference().unwrap();
    assert_eq!([&found.path, &found.old, &found.new], ["years", "3", "7"]);
    assert_eq!(rerun(&mut game, &version("span", ["", ""], "mad", 1)).lost_paths(), ["years"]);
}
