//! The built binary, driven as people and scripts drive it.

mod architecture;
mod assets;
mod build;
mod check;
mod commons;
mod dap;
mod data_files;
mod enums;
mod eval;
mod examples;
mod fmt;
mod graph;
mod hashes;
mod history;
mod journey;
#[cfg(unix)]
mod killed;
#[cfg(target_os = "linux")]
mod large_states;
#[cfg(target_os = "linux")]
mod limits;
mod logging;
mod lsp;
mod manual;
mod maps;
mod outputs;
mod play;
mod reloading;
mod run;
mod saved_files;
mod setup;
#[cfg(unix)]
mod signals;
mod stdio;
mod support;
mod test;
mod tutorial;
mod usage;
mod variants;
mod view_bounds;
mod watch;

/// A game with one of each kind of file. Each tick adds `by` times the data file's step.
fn counter() -> support::Project {
    support::Project::new(COUNTER)
}

const COUNTER: &[(&str, &str)] = &[
    ("runs.toml", "[package]\nprefix = \"demo\"\n\n[game]\ninit = \"demo:setup\"\n"),
    ("game.runs", COUNTER_SOURCE),
    ("data/step.json", "1\n"),
    ("inputs.jsonl", "{\"by\": 2}\n{}\n{\"by\": 10}\n"),
    ("tests/play.json", "{\n  \"ticks\": 2,\n  \"expected_state\": {\"total\": 102}\n}\n"),
];

const COUNTER_SOURCE: &str = "\
const STEP: int
  source: \"data/step.json\"

processor setup
  outputs:
    total: int
  output total = 100

processor add
  inputs:
    total: int
    by: int
  outputs:
    total: int
  preconditions:
    by >= 0
  total += by * STEP

network tick
  requires:
    by: int = 1
  produces:
    total: int
  state:
    total: int
  phases:
    - processor: add(total, by)
";
