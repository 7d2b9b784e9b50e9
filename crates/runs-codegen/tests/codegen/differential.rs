//! Generated programs give the same bits and the same faults on both engines.
//!
//! `RUNS_SEEDS=5000..9000` tries other seeds.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{EnginePair, generator};

const SEEDS: Range<u64> = 0..200;

pub(crate) fn seeds() -> Range<u64> {
    std::env::var("RUNS_SEEDS").map_or(SEEDS, |seeds| {
        let (start, end) = seeds.split_once("..").expect("RUNS_SEEDS is START..END");
        start.parse().unwrap()..end.parse().unwrap()
    })
}

#[test]
fn engines_agree() {
    let mut outcomes = BTreeMap::<&str, usize>::new();
    let failed = seeds().filter(|&seed| {
        let source = generator::program(seed);
        let failed = catch_unwind(AssertUnwindSafe(|| play(&source, seed, &mut outcomes))).is_err();
        if failed {
            let path = format!("{}/seed-{seed}.runs", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, source).unwrap();
            println!("seed {seed} is saved as {path}");
        }
        failed
    });
    assert_eq!(failed.take(8).collect::<Vec<_>>(), [0_u64; 0], "these seeds fail");

    println!("{outcomes:?}");
    assert!(2 * outcomes["finished"] > outcomes.values().sum(), "too many ticks fault");
    assert!(outcomes.len() >= 6, "too few kinds of fault are tried");
}

#[test]
fn the_programs_have_every_construct() {
    let programs: Vec<String> = SEEDS.map(generator::program).collect();
    // The rest is the same in all of them.
    let generated = programs.iter().filter_map(|it| Some(it.split_once("processor turn(")?.0));
    let lines: Vec<&str> = generated.flat_map(str::lines).map(str::trim).collect();
    // A line starts with the first of these, and has the others.
    #[rustfmt::skip]
    let constructs: &[&[&str]] = &[
        &["processor p", "inout ", " -> "], &["network p", "inout "], &["inputs:"],
        &["return"], &["return ("], &["continue"], &["break"], &["match "], &["m", ", m", ":"],
        &["for ", ", v"], &["for ", "range(", ", 5)"], &["for ", " in mode"], &["for ", " from "],
        &["let ", "exchange(&"], &["if ", "after(&"], &["elif ", "(&"], &["match ", "(&"],
        &["return ", "(&"], &["for ", "(&"], &["v", " += ", "(&"], &["v", "[turn(&k)]"], &["", ", &v"],
        &["", " ?? ", "list:pop(&"], &["", "list:try_push(&"], &["", "choose("], &["", "blend("],
        &["let ", " for v"], &["- guard: ", " for v"], &["order: ", " for v"], &["processor: ", " for "],
        &["enum u"], &["", " is not m"], &["- guard: ", " is m"], &["v", ".g0 = "], &["", " as string"],
        &["", "[mode]"], &["", "; mode]"], &["", "{ lost = "], &["", " as mode)"],
        &["list:push("], &["list:insert("], &["list:remove_at("], &["list:swap("], &["list:reverse("],
        &["list:sort("], &["list:sort_by("], &["", "list:slice("], &["", "list:index_of("],
        &["", "list:sum("], &["", "list:min_index("], &["", "list:contains("],
    ];
    for construct in constructs {
        let has = |line: &&str| {
            line.starts_with(construct[0]) && construct.iter().all(|it| line.contains(it))
        };
        assert!(lines.iter().any(has), "no program has {construct:?}");
    }
    let has_no_arcs =
        |it: &[&str]| it[0].starts_with("- dispatch:") && it[1].starts_with("processor:");
    assert!(lines.windows(2).any(has_no_arcs), "every dispatch has arcs");
}

fn play(source: &str, seed: u64, outcomes: &mut BTreeMap<&str, usize>) {
    for fault in EnginePair::of(source).play(seed) {
        *outcomes.entry(fault.map_or("finished", |kind| kind.code())).or_default() += 1;
    }
}
