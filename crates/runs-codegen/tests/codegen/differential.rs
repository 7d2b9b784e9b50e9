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

fn play(source: &str, seed: u64, outcomes: &mut BTreeMap<&str, usize>) {
    for fault in EnginePair::of(source).play(seed) {
        *outcomes.entry(fault.map_or("finished", |kind| kind.code())).or_default() += 1;
    }
}
