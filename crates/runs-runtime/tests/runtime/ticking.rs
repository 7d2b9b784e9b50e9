//! Inputs, host values, `init`, faults and going back.

use std::path::Path;

use runs_analysis::Database;
use runs_runtime::{NotInHistory, Runner, StartError};
use serde_json::json;

use crate::{ENGINES, build, on_both_engines};

/// It changes its state before it divides, so a fault has something to undo.
const DIVIDER: &str = "\
processor add
  inputs:
    cell: int
    by: int
    frame: runs:frame_number
  outputs:
    cell: int
  cell = (cell * 31 + frame + 100 / by) % 1000003

processor bump
  inputs:
    count: int
  outputs:
    count: int
  count += 1

network tick
  requires:
    by: int = 1
    frame: runs:frame_number
  produces:
    count: int
  state:
    count: int
    cells: int[2]
  phases:
    - processor: bump(count)
    - dispatch: cells
      arcs:
        - guard: slot == 1
          processor: add(., by, frame)
        - guard: true
          skip: true
";

const CLOCK: &str = "\
processor tick
  inputs:
    dt: runs:delta_time
    frame: runs:frame_number
    word: string
  outputs:
    seen: float
    number: uint32
    echo: string
  output seen = dt
  output number = frame
  output echo = word
";

#[test]
fn the_host_fills_its_values_until_they_are_given_and_inputs_hold() {
    on_both_engines(CLOCK, |mut game| {
        let ticks = [
            (json!({}), json!({"seen": 0.25, "number": 0, "echo": ""})),
            (json!({"word": "hi"}), json!({"seen": 0.25, "number": 1, "echo": "hi"})),
            (json!({"dt": 2}), json!({"seen": 2.0, "number": 2, "echo": "hi"})),
            (json!({"frame": 9}), json!({"seen": 2.0, "number": 9, "echo": "hi"})),
            (json!({}), json!({"seen": 2.0, "number": 9, "echo": "hi"})),
        ];
        for (inputs, produces) in ticks {
            assert_eq!(game.tick(inputs)["produces"], produces);
        }
    });
}

#[test]
fn refused_inputs_change_nothing() {
    on_both_engines(CLOCK, |mut game| {
        let error = game.runner.set_inputs(&json!({"word": "hi", "frame": -1})).unwrap_err();
        assert_eq!(error.path, "frame");
        assert_eq!(game.tick(json!({}))["produces"]["echo"], "");
    });
}

#[test]
fn a_fault_names_its_place_and_its_chain() {
    on_both_engines(DIVIDER, |mut game| {
        game.tick(json!({}));
        let fault = &game.tick(json!({"by": 0}))["fault"];
        assert_eq!(fault["kind"], "division-by-zero");
        assert_eq!(fault["message"], "division by zero, in `100 / by`");
        assert_eq!([&fault["line"], &fault["column"], &fault["tick"]], [8, 31, 1]);
        let chain = fault["chain"].as_array().unwrap().iter();
        let chain: Vec<_> = chain.map(|it| json!([it["name"], it["slot"], it["line"]])).collect();
        assert_eq!(chain, [json!(["tick", 1, 31]), json!(["add", null, 8])]);
    });
}

#[test]
fn a_game_with_faults_ends_as_one_without() {
    for engine in ENGINES {
        let [mut faulty, mut smooth] = [(); 2].map(|()| crate::Driver::start(DIVIDER, engine));
        for tick in 0..1100 {
            if [0, 1, 255, 256, 257, 700, 1024].contains(&tick) {
                for _ in 0..2 {
                    let mut report = faulty.tick(json!({"by": 0}));
                    assert!(report.as_object_mut().unwrap().remove("fault").is_some());
                    assert_eq!(report, smooth.runner.report().into_json(Path::new("")));
                }
            }
            let inputs = json!({"by": tick % 7 + 1});
            assert_eq!(faulty.tick(inputs.clone()), smooth.tick(inputs));
        }
    }
}

#[test]
fn any_tick_can_be_revisited_after_snapshots_are_thinned() {
    on_both_engines(DIVIDER, |mut game| {
        let mut hashes = vec![game.runner.report().hash];
        for tick in 0..10_000 {
            if tick % 97 == 0 {
                game.runner.set_inputs(&json!({"by": tick % 11 + 1})).unwrap();
            }
            game.runner.tick().unwrap();
            hashes.push(game.runner.report().hash);
        }
        assert_eq!(game.runner.rewind(10_001), Err(NotInHistory { earliest: 0, latest: 10_000 }));
        for tick in [9_999, 9_984, 5_000, 970, 256, 3, 0] {
            game.runner.rewind(tick).unwrap();
            assert_eq!(game.runner.report().hash, hashes[tick as usize]);
            assert_eq!(game.tick(json!({}))["hash"], hashes[tick as usize + 1]);
        }
    });
}

#[test]
fn old_inputs_are_forgotten_and_a_fault_is_still_undone() {
    let source = DIVIDER.replace("    by: int = 1\n", "    by: int = 1\n    note: string\n");
    on_both_engines(&source, |mut game| {
        game.runner.set_history_cap(32 << 20);
        let inputs = json!({"note": "x".repeat(5 << 20)});
        (0..10).for_each(|_| _ = game.tick(inputs.clone()));
        let before = game.state();
        assert_eq!(game.tick(json!({"by": 0}))["state"], before);
        assert_eq!(game.runner.rewind(0), Err(NotInHistory { earliest: 6, latest: 10 }));
    });
}

#[test]
fn an_edit_of_the_state_outlasts_a_fault() {
    on_both_engines(DIVIDER, |mut game| {
        game.tick(json!({}));
        game.runner.set_state(&json!({"count": 50})).unwrap();
        game.tick(json!({}));
        assert_eq!(game.tick(json!({"by": 0}))["state"]["count"], 51);
    });
}

#[test]
fn init_runs_once_and_not_on_a_reload() {
    let source =
        format!("{DIVIDER}processor setup\n  outputs:\n    count: int\n  output count = 40\n");
    on_both_engines(&source, |mut game| {
        assert_eq!(game.tick(json!({}))["produces"], json!({"count": 41}));
        game.edit(&source.replace("+= 1", "+= 2"));
        assert_eq!(game.tick(json!({}))["produces"], json!({"count": 43}));
    });
}

#[test]
fn a_fault_in_init_is_reported_over_the_defaults() {
    let setup = "processor setup\n  inputs:\n    count: int\n  outputs:\n    count: int\n  count = 1 / count\n";
    for engine in ENGINES {
        let mut db = Database::default();
        let file = db.add_lone_file("game.runs", &format!("{DIVIDER}{setup}"));
        let Err(StartError::Init(report)) = Runner::start(build(&db, file, engine)) else {
            panic!("`init` must fault");
        };
        assert_eq!(report.state.to_json(), json!({"count": 0, "cells": [0, 0]}));
        assert_eq!(report.fault.unwrap().fault.kind.code(), "division-by-zero");
    }
}
