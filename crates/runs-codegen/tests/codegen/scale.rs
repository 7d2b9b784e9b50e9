//! Programs that are long, deep or large compile to code of a sensible size, or are refused.

use runs_codegen::{Error, Jit};
use runs_ir::{FaultKind, Machine};
use runs_value::{Memory, Region, Value};

use crate::{EnginePair, analyze, processor};

const LONG: usize = 10_000;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

/// A Processor whose one input is also its output.
fn updater(name: &str, port: &str, body: &str) -> String {
    format!("processor {name}\n  inputs:\n    {port}\n  outputs:\n    {port}\n  {body}\n")
}

/// Runs two ticks, and returns the state's `n`.
fn check(source: &str, most_code_bytes: u64) -> Option<Value> {
    let mut pair = EnginePair::of(source);
    let statistics = pair.jit.statistics();
    assert!(statistics.code_bytes < most_code_bytes, "{statistics:?}");
    (0..2).for_each(|_| pair.tick().unwrap());
    pair.memories[1].field(Region::State, "n")
}

#[test]
fn a_long_sum() {
    let source = updater("tick", "n: int", &format!("output n = 1{}", " + n".repeat(LONG)));
    assert_eq!(check(&source, 1 << 20), Some(Value::Int(10_001)));
}

#[test]
fn many_arms() {
    let arms = lines(LONG, |i| format!("  elif n == {}:\n    n = {i}", LONG - 1 - i));
    let source = updater("tick", "n: int", &format!("if n < 0:\n    n = 0\n{arms}"));
    assert_eq!(check(&source, 1 << 20), Some(Value::Int(0)));
}

#[test]
fn many_fields() {
    let fields =
        |order: fn(usize) -> usize| lines(LONG, |i| format!("  f{}: int32 = {i}", order(i)));
    let records =
        format!("record wide\n{}record turned\n{}", fields(|i| i), fields(|i| LONG - 1 - i));
    let tick = updater("tick", "r: wide", "bump(r)\n  r.f0 = (r == r with { f5 = 6 }) as int32");
    check(&(records + &tick + &updater("bump", "r: turned", "r.f5 += 1")), 4 << 20);
}

#[test]
fn a_deep_chain_of_calls() {
    let link = |i| updater(&format!("p{}", i + 1), "n: int", &format!("output n = p{i}(n) + 1"));
    let ends = updater("p0", "n: int", "n += 1 / (3001 - n)")
        + &updater("tick", "n: int", "n = p3000(n) + 1");
    let mut pair = EnginePair::of(&(lines(3000, link) + &ends));
    pair.tick().unwrap();
    assert_eq!(pair.tick().unwrap_err().frames.len(), 3002);
}

#[test]
fn calls_that_double() {
    let level =
        |i| updater(&format!("p{}", i + 1), "n: int32", &format!("output n = p{i}(p{i}(n))"));
    let ends = updater("p0", "n: int32", "n += 1") + &updater("tick", "n: int32", "n = p25(n)");
    let entry = analyze(&(lines(25, level) + &ends)).unwrap();
    let (mut jit, mut memory) = (Jit::compile(&entry).unwrap(), Memory::new(&entry).unwrap());
    assert!(jit.statistics().code_bytes < 1 << 16, "{:?}", jit.statistics());
    jit.run(&mut memory).unwrap();
    assert_eq!(memory.field(Region::State, "n"), Some(Value::Int(1 << 25)));
}

#[test]
fn records_that_double() {
    let level = |i: usize| {
        let j = i + 1;
        format!("record a{j}\n  x: a{i}\n  y: a{i}\nrecord b{j}\n  y: b{i}\n  x: b{i}")
    };
    let (outer, inner) = (".x".repeat(11), ".x".repeat(14));
    let body = format!(
        "let old: b25 = r\n  bump(r{outer})\n  let new: b25 = r\n  r{outer}{inner}.m = (new == old) as uint8"
    );
    let source = lines(25, level)
        + "record a0\n  n: uint8\n  m: uint8\nrecord b0\n  n: uint8\n"
        + &updater("bump", "r: b14", &format!("let old = r\n  r{inner}.n += 1\n  r.y = old.x"))
        + &updater("tick", "r: a25", &body);
    let statistics = Jit::compile(&analyze(&source).unwrap()).unwrap().statistics();
    assert!(statistics.code_bytes < 1 << 18, "{statistics:?}");
}

#[test]
fn too_much_scratch_is_refused() {
    let lists = lines(5, |i| format!("  let a{i} = [n; 30_000_000]"));
    let source = updater(
        "tick",
        "n: int",
        &format!("n += 1\n{lists}  n = a0[n] + a1[n] + a2[n] + a3[n] + a4[n]"),
    );
    assert_eq!(Jit::compile(&analyze(&source).unwrap()).err(), Some(Error::TooLarge));
}

#[test]
fn a_table_is_built_in_linear_time() {
    for body in [
        "let xs = [0; 65536]\n  for i in range(65536):\n    xs[i] = i",
        "for i in range(65536) from xs = start:\n    let xs: int[65536] = xs with { [i] = i }",
        "let xs: int[max: 65536] = []\n  for i in range(65536):\n    push(xs, i as uint8)\n  xs[65535] = 65535",
        "let xs: int[max: 65536] = []\n  for i in range(65536):\n    xs = xs ++ [i]",
    ] {
        let body = format!("let start: int[65536] = [0; 65536]\n  {body}\n  n = xs[65535]");
        let push = processor("push", &["xs: int[]"], "output xs = xs ++ [i]", true);
        assert_eq!(
            check(&(updater("tick", "n: int", &body) + &push), 1 << 12),
            Some(Value::Int(65535))
        );
    }
}

#[test]
fn the_budget_ends_a_loop() {
    for body in [
        "for _ in range(1 << 40):\n    n += 1",
        "for _ in range(1 << 40):\n    if n < 0:\n      break",
    ] {
        let mut entry = analyze(&updater("tick", "n: int", body)).unwrap();
        entry.budget = 1000;
        assert_eq!(EnginePair::new(entry).tick().unwrap_err().kind, FaultKind::Budget);
    }
    let early = updater(
        "tick",
        "n: int",
        "for i in range(1 << 40):\n    n = i\n    if i == 5:\n      break",
    );
    assert_eq!(check(&early, 1 << 12), Some(Value::Int(5)));
}
