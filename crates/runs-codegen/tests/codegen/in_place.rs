//! Small Processors are inlined, and large values are changed where they are.

use fastrand::Rng;
use runs_codegen::Statistics;
use runs_value::Region;

use crate::{EnginePair, generator, processor};

/// Each of the lists in this state takes more room than any copy is allowed.
const GAME: &str = "
record body
  x: int32
record ship
  fuel: int32
  x: int32
  log: int32[max: 300]
record world
  time: int32
  ships: ship[max: 300]
  shots: int32[max: 300]

network tick
  requires:
    i: uint8
  state:
    world: world
    ships: ship[max: 300]
    shots: int32[max: 300]
  phases:
";
const SMALL_BYTES: u64 = 1000;

/// Runs a phase that calls `f`, both inlined and not, and returns the figures for each. Only a loop
/// inlines what has loops, so the phase is in one when `f` is small.
fn compile(phase: &str, ports: &[&str], body: &str) -> [Statistics; 2] {
    [true, false].map(|is_small| {
        let looped = format!("iterate: 1\nphases:\n  - {}", phase.replace('\n', "\n    "));
        let phase = if is_small { &looped } else { phase }.replace('\n', "\n      ");
        let push = processor(
            "push",
            &["xs: int32[]"],
            "if len(xs) < 300:\n  output xs = xs ++ [7]",
            is_small,
        );
        let source =
            format!("{GAME}    - {phase}\n{}{push}", processor("f", ports, body, is_small));
        let (mut pair, mut rng) = (EnginePair::of(&source), Rng::with_seed(1));
        let finished = (0..20).filter(|_| {
            pair.set(Region::State, &generator::value(&mut rng, &pair.entry.state));
            pair.set(
                Region::Requires,
                &runs_value::Value::record(vec![runs_value::Value::Int(rng.i64(0..2))]),
            );
            pair.tick().is_ok()
        });
        assert_ne!(finished.count(), 0, "{source}");
        pair.jit.statistics()
    })
}

#[track_caller]
fn check_in_place(phase: &str, ports: &[&str], body: &str) {
    let [inlined, called] = compile(phase, ports, body);
    assert_eq!(inlined.functions, 1, "{body}");
    assert!(called.functions > 1, "{body}");
    for statistics in [inlined, called] {
        assert!(statistics.largest_copy < SMALL_BYTES, "{body}\n{statistics:?}");
    }
}

#[test]
fn appending() {
    for body in [
        "output xs = xs ++ [1]",
        "xs = xs ++ [i as int32]\nxs = xs ++ [2, 3]",
        "if i > 0:\n  output xs = xs ++ [1]",
        "output xs = if i > 0 then xs ++ [1] else xs",
        "xs = push(xs, i)",
        "xs = push(push(xs, i), i)",
        "let ys = xs ++ [1]\nlet ys = if i > 0 then ys ++ [2] else ys\noutput xs = ys",
        "for _ in range(i):\n  push(xs, i)",
        "for n in range(3) from ys = xs:\n  if n != i:\n    let ys = ys ++ [1]\noutput xs = ys",
    ] {
        check_in_place("processor: f(shots, i)", &["xs: int32[]"], body);
    }
}

#[test]
fn the_bundled_list_processors() {
    for body in [
        "list:push(w.shots, 1)",
        "w.time = list:try_push(&w.shots, 1) as int32",
        "w.time = list:pop(&w.shots) ?? 0",
        "list:insert(w.shots, i, 5)",
        "w.time = list:remove_at(&w.shots, i)",
        "list:swap(w.shots, 0, i)\nlist:reverse(w.shots)",
        "w.time = list:sum(w.shots) + (list:index_of(w.shots, 3) ?? 0) as int32",
        "if list:contains(w.shots, 3):\n  return\nlist:push(w.shots, list:last(w.shots) ?? 0)",
        "list:push(w.ships[i].log, list:pop(&w.shots) ?? 0)",
    ] {
        for statistics in compile("processor: f(world, i)", &["w: world"], body) {
            assert!(statistics.largest_copy < SMALL_BYTES, "{body}\n{statistics:?}");
        }
    }
}

#[test]
fn updating_an_element() {
    for body in [
        "output xs[i] = xs[i] with { fuel = 1 }",
        "let ys = xs with { [i] = xs[i] with { x = xs[0].x } }\noutput xs = ys",
        "let ys = xs\nif i > 0:\n  let ys = ys with { [i].x = 1 }\nelse:\n  let ys = ys with { [0].x = 2 }\noutput xs = ys",
        "for n in range(len(xs)):\n  xs[n].x += xs[0].fuel",
        "xs[i].log = xs[i].log ++ [1]",
        "output xs[i] = xs[i] with { log = xs[i].log ++ [1] }",
        "push(xs[i].log, i)",
        "xs[i].log = push(xs[i].log, i)",
    ] {
        check_in_place("processor: f(ships, i)", &["xs: ship[]"], body);
    }
}

#[test]
fn lists_inside_records() {
    for body in [
        "output w = w with { shots = w.shots ++ [w.time] }",
        "output w.ships[i].x = 1\noutput w.time = w.time + len(w.shots)",
        "push(w.shots, i)",
    ] {
        check_in_place("processor: f(world, i)", &["w: world"], body);
    }
}

#[test]
fn narrower_shapes() {
    check_in_place("processor: f(ships, i)", &["xs: body[]"], "output xs[i].x = 3");
    check_in_place(
        "processor: f(ships, i)",
        &["xs: body[]"],
        "for n in range(len(xs)):\n  xs[n].x += 1",
    );
    check_in_place(
        "processor: f(world.ships, world.time, i)",
        &["<xs: body[]", "t: int32"],
        "for b in xs:\n  t += b.x",
    );
}

#[test]
fn dispatching() {
    let arc = |call| {
        format!(
            "dispatch: ships\norder: .fuel descending\narcs:\n  - guard: .x > 0\n    processor: {call}"
        )
    };
    check_in_place(
        &arc("f(., shots, i)"),
        &["b: body", "xs: int32[]"],
        "b.x -= 1\nxs = xs ++ [b.x]",
    );
    check_in_place(&arc("f(., i)"), &["s: ship"], "output s = s with { log = s.log ++ [s.x] }");
    check_in_place(
        &arc("f(., ships, i)"),
        &["b: body", "<all: body[]"],
        "b.x = 0\nb.x += all[0].x",
    );
}

#[test]
fn an_old_value_that_is_read_again_is_copied() {
    for body in [
        "for x in xs:\n  xs = xs ++ [x]\n  xs[0] += 1",
        "output xs[0] = xs[1]\noutput xs[1] = xs[0]",
    ] {
        for statistics in compile("processor: f(shots, i)", &["xs: int32[]"], body) {
            assert!(statistics.largest_copy > SMALL_BYTES, "{body}");
        }
    }
}
