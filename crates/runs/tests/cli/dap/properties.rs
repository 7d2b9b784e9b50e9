//! What holds however a game is debugged.

use std::collections::HashMap;

use serde_json::json;

use super::Game;

const CONDITIONS: [&str; 4] = ["", "tick % 2 == 1", "slot == 2", "ships[0].fuel < 9 and score > 0"];
const WATCHES: [&str; 5] =
    [":watch ships", ":watch ships[2].fuel", ":watch score", ":unwatch", ":unwatch"];
const REQUESTS: [&str; 7] =
    ["stepIn", "stepIn", "next", "stepOut", "continue", "stepBack", "reverseContinue"];
const COMMANDS: [&str; 6] = [":back in", ":restart", ":tick", ":tick -1", ":goto 2", ":goto 6"];

#[test]
fn no_way_of_debugging_changes_the_result_or_what_a_tick_starts_from() {
    let game = Game::fleet();
    game.project
        .write("inputs.jsonl", "{\"cost\": 1}\n{\"cost\": 6}\n{}\n{\"cost\": 2}\n{\"cost\": 0}\n");
    let (expected, mut starts) = (game.plain_run(100), HashMap::new());
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut dap = game.launch(json!({ "ticks": 100, "stopOnEntry": true }));
        dap.run();
        // No motion passes this, so none reaches the end.
        let each_tick = json!({ "line": game.line("dispatch:") });
        dap.break_on(&game.file, json!([each_tick]));
        for _ in 0..60 {
            match random.usize(..10) {
                0 => {
                    let other = json!({ "line": random.usize(17..87), "condition": random.choice(CONDITIONS) });
                    dap.break_on(&game.file, json!([each_tick, other]));
                }
                1 => _ = dap.value(random.choice(WATCHES).unwrap()),
                2 => _ = dap.value(":why ships[0]"),
                3 | 4 => _ = dap.command(random.choice(COMMANDS).unwrap()),
                _ => _ = dap.go(random.choice(REQUESTS).unwrap()),
            }
            if dap.stack()[0] == "phase dispatch: ships" {
                let snapshot = dap.snapshot();
                assert_eq!(
                    *starts.entry(dap.value("tick")).or_insert(snapshot.clone()),
                    snapshot,
                    "seed {seed}"
                );
            }
        }
        dap.set_breakpoints(&game.file, &[]);
        dap.value(":unwatch");
        dap.events.clear();
        dap.thread_request("continue");
        assert_eq!(dap.ending(), (0, expected.clone()), "seed {seed}");
    }
    assert!(starts.len() > 6);
}

/// Native code finds the ticks to stop in and the interpreter the steps, so each checks the other.
#[test]
fn every_line_is_hit_as_often_as_stepping_passes_it_in_both_directions() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "stopOnEntry": true }));
    let (mut stop, mut passed) = (dap.run(), HashMap::<usize, Vec<_>>::new());
    dap.command(":goto 2");
    while dap.value("tick") != "4" {
        if stop.path == game.file && dap.value("tick") == "3" {
            passed.entry(stop.line).or_default().push(dap.stack());
        }
        stop = dap.go("stepIn");
    }
    assert!(passed.len() > 14);
    for (line, stacks) in passed {
        dap.command(":goto 1");
        dap.break_on(&game.file, json!([{ "line": line, "condition": "tick == 3" }]));
        for stack in &stacks {
            dap.go("continue");
            assert_eq!(dap.stack(), *stack);
        }
        dap.command(":goto 6");
        for stack in stacks.iter().rev() {
            dap.go("reverseContinue");
            assert_eq!(dap.stack(), *stack);
        }
    }
}
