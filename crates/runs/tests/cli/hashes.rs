//! Scripted play of each example ends in the state that `test-data/hashes` has for it.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use crate::support::Project;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// The interpreter is left out of longer runs.
const MAX_INTERPRETED_TICKS: u64 = 1800;

#[test]
fn every_example_game_ends_in_the_same_state_as_ever() {
    let (project, root) = (Project::new(&[]), Path::new(ROOT));
    let hashes = fs::read_to_string(root.join("test-data/hashes/examples.json")).unwrap();
    let mut hashes: serde_json::Map<String, Json> = serde_json::from_str(&hashes).unwrap();
    for folder in fs::read_dir(root.join("examples")).unwrap().map(|it| it.unwrap().path()) {
        let manifest = fs::read_to_string(folder.join("runs.toml")).unwrap_or_default();
        if !manifest.contains("[game]") {
            continue;
        }
        let name = folder.file_name().unwrap().to_str().unwrap();
        let runs = hashes.remove(name);
        let runs = runs.unwrap_or_else(|| panic!("`{name}` has no entry in test-data/hashes"));
        assert!(runs[0].is_object(), "`{name}` has no run");
        for run in runs.as_array().unwrap() {
            let ticks = run["ticks"].as_u64().unwrap();
            let inputs = root.join(run["inputs"].as_str().unwrap());
            let engines = if ticks > MAX_INTERPRETED_TICKS { 1 } else { 2 };
            for engine in &["jit", "interp"][..engines] {
                let [folder, inputs] = [&folder, &inputs].map(|it| it.to_str().unwrap());
                let ticks = ticks.to_string();
                let seed = run["seed"].as_u64().unwrap_or(0).to_string();
                let play = ["--inputs", inputs, "--ticks", &ticks, "--seed", &seed];
                let args = [&["run", folder, "--engine", engine], &play[..]].concat();
                assert_eq!(project.run(&args).json(0)["hash"], run["hash"], "{args:?}");
            }
        }
    }
    assert!(hashes.is_empty(), "these are no examples: {hashes:?}");
}
