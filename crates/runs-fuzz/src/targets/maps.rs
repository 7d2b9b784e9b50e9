//! MAPS Scores and their guards.

use std::path::Path;

use runs_analysis::{Database, GameSettings, compile_game};
use runs_ir::Game;
use runs_maps::{Library, Net, SimulationOptions, ide};
use runs_runtime::{Build, Engine, Runner};
use serde_json::json;

use super::{files_in, show};

const CONFIGURATIONS: u32 = 50;

pub(super) fn guards() -> Vec<Vec<u8>> {
    let guards = [
        "gold >= 2",
        "not (bag.keys == 0 or gold < 1_000) and true",
        "-gold * (3 - nil) / 2 + gold % 4 != 1",
        "nil > 0 and 7 / nil <= gold or false",
        "gold * 9223372036854775807 > - -bag.keys",
    ];
    guards.map(Vec::from).into()
}

pub(super) fn check_guard(bytes: &[u8]) -> bool {
    let precondition = json!({ "source": "before", "guard": String::from_utf8_lossy(bytes) });
    let score = json!({
        "states": ["before", "after"],
        "marks": { "gold": 7, "nil": 0, "bag.keys": 1_000_000_000 },
        "verbs": [{ "id": "go", "preconditions": [precondition], "effects": [{ "target": "after" }] }],
    });
    let (library, score) = Library::of_one("gate.maps.yaml", &score.to_string());
    let Ok(net) = library.net(score, None).inspect_err(|errors| show(errors)) else { return false };
    let analysis = net.analyze(CONFIGURATIONS, |_| ()).ok();
    let passes = analysis.map(|it| it.to_json()["shortest"].get("after").is_some());

    let build = Build::new(game_of(&net), Engine::Interpreter).unwrap();
    let mut runner = Runner::start(build).unwrap();
    runner.set_inputs(&net.scaffold().choice(0)).unwrap();
    let fired = runner.tick().ok().map(|()| runner.save().state()["states"]["after"] == 1);
    assert_eq!(fired, passes, "RUNS and MAPS differ; `None` is a fault");
    true
}

pub(super) fn scores() -> Vec<Vec<u8>> {
    let folders = ["examples/dungeon", "test-data/formats", "crates/runs-maps/bundled/maps"];
    folders.iter().flat_map(|folder| files_in(folder, ".maps.yaml")).map(Vec::from).collect()
}

pub(super) fn check_score(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let (library, document) = Library::of_one("score.maps.yaml", &text);
    let at = ide::DocumentPosition { document, offset: text.floor_char_boundary(text.len() / 2) };
    ide::hover(&library, at);
    ide::completions(&library, at);
    _ = ide::rename(&library, at, "renamed");

    let net = library.net(document, None);
    let Ok(net) = net.inspect_err(|errors| show(errors)) else { return false };
    show(net.warnings());
    _ = net.analyze(CONFIGURATIONS, |_| ()).map(|it| (it.to_string(), it.to_json()));
    let simulation = net.simulate(SimulationOptions { playthroughs: 3, steps: 8, seed: 0 });
    _ = simulation.map(|it| (it.to_string(), it.to_json(), it.to_html()));
    net.graph();
    game_of(&net);
    true
}

/// What a Score is scaffolded as, which must have no errors.
fn game_of(net: &Net) -> Game {
    let files = net.scaffold().files().into_iter();
    let source: String = files.filter(|it| it.0.ends_with(".runs")).map(|it| it.1).collect();
    let mut db = Database::default();
    let file = db.add_lone_file("game.runs", &source);
    compile_game(&db, file.package(&db), &GameSettings::default()).unwrap_or_else(|_| {
        let found = runs_analysis::file_diagnostics(&db, file).iter();
        panic!("{}", String::from_iter(found.map(|it| it.render(Path::new(""), false))))
    })
}
