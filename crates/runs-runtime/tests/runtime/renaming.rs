//! Inputs, edits and recordings that were made before a rename with `was:`.

use runs_runtime::{Engine, Rerun};
use serde_json::json;

use crate::files::{replay, sample};
use crate::{Driver, FLEET, compile};

/// The source with each name changed everywhere, and a `was:` under the line that declares it.
fn renamed(source: &str, renames: &[(&str, &str, &str)]) -> String {
    renames.iter().fold(source.into(), |source: String, (old, new, line)| {
        let (source, line) = (source.replace(old, new), line.replace(old, new));
        let indent = " ".repeat(line.len() - line.trim_start().len() + 2);
        assert!(source.contains(&line), "the source has no `{line}`");
        source.replacen(&line, &format!("{line}{indent}was: {old}\n"), 1)
    })
}

const RENAMES: [(&str, &str, &str); 6] = [
    ("thrust", "power", "    thrust: int = 1\n"),
    ("flying", "aloft", "  flying\n"),
    ("target", "aim", "  target: uint8?\n"),
    ("ships", "craft", "    ships: ship[2]\n"),
    ("gain", "volume", "  gain: float32\n"),
    ("heat", "warmth", "  heat: fixed16\n"),
];

#[test]
fn inputs_and_edits_may_use_former_names() {
    let mut game = Driver::start(&renamed(FLEET, &RENAMES), Engine::Interpreter);
    let report = game.tick(json!({"thrust": 5, "radio": {"gain": 0.5, "band": "flying"}}));
    let heard = &report["produces"]["heard"];
    assert_eq!([&heard["volume"], &heard["band"]], [&json!(0.5), &json!("aloft")]);
    assert_eq!(report["state"]["craft"][0]["fuel"], 95);

    game.runner.edit("ships[0].target", &json!(4)).unwrap();
    game.runner.edit("ships[1]", &json!({"target": 5, "mode": "flying"})).unwrap();
    let craft = &game.state()["craft"];
    assert_eq!(json!([craft[0]["aim"], craft[1]["aim"], craft[1]["mode"]]), json!([4, 5, "aloft"]));

    let both = game.runner.set_inputs(&json!({"thrust": 1, "power": 2})).unwrap_err();
    assert!(both.to_string().starts_with("`thrust`: unknown key"), "{both}");
}

#[test]
fn a_recording_replays_after_any_of_the_renames() {
    let subsets = RENAMES.chunks(1).chain(RENAMES.chunks(3)).chain([&RENAMES[..]]);
    for renames in subsets {
        let build = compile(&renamed(FLEET, renames), Engine::Interpreter);
        let checked = replay(&sample("recording-2.jsonl"), build).map(|(_, checked)| checked);
        assert_eq!(checked.map_err(|error| error.to_string()), Ok(7), "{renames:?}");
    }
}

#[test]
fn a_real_difference_shows_through_renames() {
    let source = renamed(FLEET, &RENAMES).replace("power > 0", "power > 0 and power < 3");
    let error = replay(&sample("recording-2.jsonl"), compile(&source, Engine::Interpreter)).err();
    assert!(error.unwrap().to_string().contains("first differs at tick 2"));
}

/// Under its former name `a` would come after `b`, so the changed game's state has a recorded hash.
#[test]
fn values_that_change_places_are_not_taken_for_a_rename() {
    let game = |a: u32, b: u32| {
        format!(
            "processor set\n  outputs:\n    a: int\n    b: int\n  output a = {a}\n  output b = {b}\n\n\
             network tick\n  state:\n    a: int = 5\n      was: z\n    b: int\n  \
             phases:\n    - processor: set()\n"
        )
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let mut recorded = Driver::start(&game(1, 2), Engine::Interpreter);
    recorded.runner.record(&path).unwrap();
    recorded.run(1);
    recorded.runner.stop_recording().unwrap();
    let error = replay(&path, compile(&game(2, 1), Engine::Interpreter)).err();
    assert!(error.unwrap().to_string().contains("first differs at tick 1"));
}

#[test]
fn a_rerun_follows_inputs_and_edits_through_each_version() {
    let mut game = Driver::start(FLEET, Engine::Interpreter);
    game.run(1);
    game.runner.edit("ships[1]", &json!({"target": 5, "mode": "flying"})).unwrap();
    game.tick(json!({"thrust": 7}));
    game.run(1);
    let with_was = renamed(FLEET, &RENAMES);
    game.edit(&with_was);
    let lines = with_was.lines().filter(|line| !line.contains("was:"));
    game.edit(&lines.map(|line| format!("{line}\n")).collect::<String>());
    let rerun = Rerun::new(game.runner.segment(0..=3).unwrap()).unwrap();
    assert_eq!((rerun.difference(), rerun.skipped_edits()), (None, &[][..]));
}
