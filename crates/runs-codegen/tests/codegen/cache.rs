//! After an edit, only what it changed is compiled, and what is used again still means the same.

use fastrand::Rng;
use runs_value::{Region, Value};

use crate::{EnginePair, analyze, generator, processor};

/// Each of twenty lists is dispatched to a Processor of its own, and each of those calls `shared`.
fn game(name: &str) -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..20).map(line).collect::<String>();
    let state = each(&|n| format!("    xs{n}: int[2]\n"));
    let phases = each(&|n| {
        format!(
            "    - dispatch: xs{n}\n      arcs:\n        - guard: true\n          processor: {name}{n}(., i)\n"
        )
    });
    let processors = each(&|n| {
        processor(
            &format!("{name}{n}"),
            &["x: int"],
            &format!("x = {name}_shared(x + {n}00, i)"),
            true,
        )
    });
    let shared =
        processor(&format!("{name}_shared"), &["x: int"], "x = x * 2 / (1 - i as int)", false);
    format!(
        "network tick\n  requires:\n    i: uint8\n  state:\n{state}  phases:\n{phases}{processors}{shared}"
    )
}

/// Returns how many functions the edit had compiled.
fn compiled_for(name: &str, old: &str, new: &str) -> usize {
    let source = game(name);
    assert!(source.contains(old));
    let (_running, mut edited) =
        (EnginePair::of(&source), EnginePair::of(&source.replacen(old, new, 1)));
    edited.tick().unwrap();
    edited.set(Region::Requires, &Value::record(vec![Value::Int(1)]));
    assert_eq!(edited.tick().unwrap_err().frames.len(), 3);
    let statistics = edited.jit.statistics();
    statistics.functions - statistics.reused_functions
}

#[test]
fn moving_code_compiles_nothing() {
    assert_eq!(compiled_for("moved", "processor moved7\n", "# Note.\nprocessor moved7\n"), 0);
}

#[test]
fn an_edit_to_what_is_inlined_compiles_its_loop_alone() {
    assert_eq!(compiled_for("inlined", "x + 700", "x + 701"), 1);
}

#[test]
fn an_edit_to_what_is_called_compiles_none_of_its_callers() {
    assert_eq!(compiled_for("called", "x * 2", "x * 3"), 1);
}

#[test]
fn an_edit_to_a_small_loop_leaves_its_neighbours_alone() {
    let summing = |name| processor(name, &["x: int"], "for k in range(9):\n  x += k", true);
    let source = format!(
        "network tick\n  state:\n    x: int\n  phases:\n    - processor: left(x, 1)\n    \
         - processor: right(x, 1)\n{}{}",
        summing("left"),
        summing("right")
    );
    let (_running, edited) =
        (EnginePair::of(&source), EnginePair::of(&source.replacen("+= k", "-= k", 1)));
    let statistics = edited.jit.statistics();
    assert_eq!((statistics.functions, statistics.reused_functions), (3, 2));
}

#[test]
fn strings_keep_their_meaning_when_others_come_before_them() {
    let source = |first: &str| {
        let [a, b] = [("first", first), ("second", "[\"b\", \"c\"][i]")]
            .map(|(name, value)| processor(name, &["s: string"], &format!("s = {value}"), false));
        "network tick\n  state:\n    a: string\n    b: string\n  phases:\n    \
         - processor: first(a, 0)\n    - processor: second(b, 0)\n"
            .to_owned()
            + &a
            + &b
    };
    let versions =
        ["\"a\"", "\"c\"", "[\"x\", \"y\"][i]", "s"].map(|it| EnginePair::of(&source(it)));
    for mut version in versions {
        version.tick().unwrap();
    }
}

#[test]
fn generated_programs_agree_with_the_interpreter_after_edits() {
    let (mut reused, mut compiled) = (0, 0);
    for seed in 0..12 {
        let (mut source, mut rng) = (generator::program(seed), Rng::with_seed(seed));
        let mut running = EnginePair::of(&source);
        for _ in 0..8 {
            let lines: Vec<_> = source.lines().collect();
            let dropped = rng.usize(..lines.len());
            let edited = [&lines[..dropped], &lines[dropped + 1..]].concat().join("\n");
            let Ok(entry) = analyze(&edited) else { continue };
            (source, running) = (edited, EnginePair::new(entry));
            for _ in 0..4 {
                running.set(Region::State, &generator::value(&mut rng, &running.entry.state));
                running.set(Region::Requires, &generator::value(&mut rng, &running.entry.requires));
                _ = running.tick();
            }
            let statistics = running.jit.statistics();
            reused += statistics.reused_functions;
            compiled += statistics.functions - statistics.reused_functions;
        }
        drop(running);
    }
    assert!(reused > 20 && compiled > 5, "{reused} were reused and {compiled} compiled");
}
