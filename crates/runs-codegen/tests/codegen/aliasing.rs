//! Values that share memory keep their own meaning. These are the cases that generated programs
//! reach too seldom.

use fastrand::Rng;
use runs_value::{Region, Value};

use crate::{EnginePair, generator, processor};

const GAME: &str = "
record body
  x: int32
record ship
  fuel: int32 = 9
  x: int32
  log: int32[max: 3]
record slot_of_body
  held: body?
record slot_of_ship
  n: int32
  held: ship?
record pair
  a: int32
  b: int32

network tick
  requires:
    i: uint8
    j: uint8
  state:
    ships: ship[3]
    fleet: ship[max: 3]
    slots: slot_of_ship[3]
    spare: ship?
    pair: pair
    xs: int32[max: 3]
    ys: int32[max: 3]
    n: int32
    wide: wide
  phases:
";

/// Plays a phase that calls `f` on many states, with `f` and `push` inlined and not.
#[track_caller]
fn check(phase: &str, ports: &[&str], body: &str) {
    let fields = |count| (0..count).map(|i| format!("  f{i}: uint8\n")).collect::<String>();
    let records = format!("record wide\n{}record narrow\n{}", fields(301), fields(300));
    for (f_is_small, push_is_small) in [(true, true), (true, false), (false, true), (false, false)]
    {
        let source = [
            &format!("{GAME}    - processor: {}\n", phase.replace('\n', "\n      ")),
            &processor("f", ports, body, f_is_small),
            &processor(
                "push",
                &["xs: int32[]"],
                "if i > 0:\n  output xs = xs ++ [7]",
                push_is_small,
            ),
            &processor("poke", &["xs: int32[]"], "xs[0] += 1", push_is_small),
            &records,
        ];
        let (mut pair, mut rng) =
            (EnginePair::of(&source.map(String::as_str).concat()), Rng::with_seed(1));
        let finished = (0..60).filter(|_| {
            pair.set(Region::State, &generator::value(&mut rng, &pair.entry.state));
            pair.set(
                Region::Requires,
                &Value::record([(); 2].map(|()| Value::Int(rng.i64(0..3))).into()),
            );
            pair.tick().is_ok()
        });
        assert_ne!(finished.count(), 0, "{body}");
    }
}

#[test]
fn swaps() {
    check("f(pair, i)", &["p: pair"], "p = { a = p.b, b = p.a }");
    check("f(xs, i)", &["xs: int32[]"], "xs = [xs[1], xs[0]]");
    check("f(xs, i)", &["xs: int32[]"], "xs = xs with { [0] = xs[i], [i] = xs[0] }");
    check(
        "f(xs, ys, i)",
        &["a: int32[]", "b: int32[]"],
        "for _ in range(i):\n  let c = a\n  a = b\n  b = c",
    );
    check("f(ships, i)", &["s: ship[3]"], "let kept = s[0]\ns[0] = s[i]\ns[i] = kept");
}

#[test]
fn arguments_that_overlap() {
    let both = "a.log = push(a.log, i)\nb.log = b.log ++ a.log\na.x = b.x + 1";
    check("f(ships[i], ships[j], i)", &["a: ship", "b: ship"], both);
    check("f(xs, xs, n, i)", &["a: int32[]", "<b: int32[]", "n: int32"], "a[0] += 1\nn = b[0]");
    let wider = "let changed = all with { [i].fuel = 5 }\nn = changed[0].fuel";
    check("f(ships, ships, n, i)", &["b: body[]", "<all: ship[]", "n: int32"], wider);
}

#[test]
fn a_write_takes_away_the_place_of_the_next() {
    let phase = "f(fleet[i].log, fleet[j].log[0], i)";
    check(phase, &["a: int32[]", "n: int32"], "a = []\nn += 1");
    check("f(ships, i)", &["s: ship[3]"], "s = s with { [0].log = [1], [i].log[1] = 2 }");
}

#[test]
fn storing_a_value_that_was_loaded_before_a_write() {
    check("f(xs, i)", &["xs: int32[]"], "let old = xs[0]\nxs[i] = 1\nxs[0] = old");
    check("f(xs, i)", &["xs: int32[]"], "let old = xs[0]\npoke(xs, i)\nxs[0] = old");
    let body = "let old = xs[0]\nfor _ in range(3):\n  xs[0] = old\n  n += xs[i]\n  xs[i] = 1";
    check("f(xs, n, i)", &["xs: int32[]", "n: int32"], body);
}

#[test]
fn a_place_is_dead_only_until_it_is_overwritten() {
    let body = "s[0].log = push(s[0].log, i)\nlet copy = s[0].log\ncopy[0] = 99\nn = copy[i]";
    check("f(ships, n, i)", &["s: ship[3]", "n: int32"], body);
}

#[test]
fn lists_that_outgrow_their_place() {
    let ends = "n = len(long) as int32 + long[len(long) - 1]\nxs = if len(long) <= 3 then long else [long[3]]";
    for start in [
        "let long = push(push(xs, i), i)",
        "let long = xs ++ [1]\nfor _ in range(i):\n  push(long, i)",
        "let long = xs ++ [1, 2]\nlet long = if i == 0 then [5] ++ long elif i == 1 then long else push(long, i)",
    ] {
        check("f(xs, n, i)", &["xs: int32[]", "n: int32"], &format!("{start}\n{ends}"));
    }
    // One iteration leaves its elements in the spill buffer, which the next must not see.
    let rounds = "for k in range(4):\n  let long = push(xs, (k + i + 1) as uint8 % 2)\n  n += len(long) as int32\n  xs = if len(long) <= 3 then long else [n, 2, 3]";
    check("f(xs, n, i)", &["xs: int32[]", "n: int32"], rounds);
}

#[test]
fn paths_never_meet_in_an_element_that_is_not_there() {
    let ends =
        "let log = if last < len(some) then some[last].log else xs\nn = after[i] + log[0] + xs[0]";
    for (start, last) in [
        ("let some: ship[] = [s[i]]\nlet after = [n; 8]", "1"),
        ("let some = s ++ [s[0]]\nlet after = [n; 8]\ns = []", "3"),
    ] {
        let body = format!("{start}\n{}", ends.replace("last", last));
        check("f(fleet, xs, n, i)", &["s: ship[]", "xs: int32[]", "n: int32"], &body);
    }
}

#[test]
fn narrower_values_are_merged() {
    check("f(spare, i)", &["b: body?"], "output b = if i == 0 then none else { x = 4 }");
    check("f(slots, i)", &["s: slot_of_body[]"], "s[i].held = none\ns[0].held = { x = 4 }");
    check("f(wide, wide, i)", &["a: narrow", "<b: narrow"], "a.f0 += 1\na.f299 = b.f0");
}
