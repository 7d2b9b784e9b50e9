//! A dispatch runs in parallel only if its elements are independent, and then gives the same bits
//! and the same first fault.

use fastrand::Rng;
use runs_value::{Region, Value};

use crate::{EnginePair, generator, processor};

const GAME: &str = "
record source
  mass: int32
record heated
  heat: int32
record star
  mass: int32
  heat: int32
  log: int32[max: 4]
record sky
  stars: star[max: 40]
  wind: int32

network tick
  requires:
    i: uint8
  state:
    sky: sky
    total: int32
  phases:
    - dispatch: sky.stars
      arcs:
        - guard: .mass != 7
          processor: ";

fn game(call: &str, ports: &[&str], body: &str, is_small: bool) -> EnginePair {
    // A dispatch with no loop in it is too cheap to run in parallel.
    let body = format!("for _ in range(2):\n  let _spare = 0\n{body}");
    EnginePair::of(&format!("{GAME}{call}\n{}", processor("f", ports, &body, is_small)))
}

#[track_caller]
fn check(is_parallel: bool, call: &str, ports: &[&str], body: &str) {
    for is_small in [true, false] {
        let (mut pair, mut rng) = (game(call, ports, body, is_small), Rng::with_seed(1));
        for _ in 0..10 {
            pair.set(Region::State, &generator::value(&mut rng, &pair.entry.state));
            _ = pair.tick();
        }
        assert_eq!(pair.jit.parallel_dispatches() > 0, is_parallel, "{call}\n{body}");
    }
}

const SUM: &str = "for other in others:\n  own.heat += other.mass";

#[test]
fn elements_that_write_only_themselves_run_in_parallel() {
    check(true, "f(., sky.wind, i)", &["own: star", "<wind: int32"], "own.heat += wind");
    check(true, "f(.heat, len(sky.stars), i)", &["heat: int32", "<n: int"], "heat = n as int32");
    check(true, "f(., i)", &["own: star"], "own.log = own.log ++ [own.mass]");
}

#[test]
fn so_do_those_that_read_fields_which_none_writes() {
    check(true, "f(., sky.stars, i)", &["own: heated", "<others: source[]"], SUM);
    check(true, "f(.heat, sky.stars[0].mass, i)", &["heat: int32", "<mass: int32"], "heat = mass");
    check(true, "f(.heat, sky.stars[0], i)", &["heat: int32", "<of: source"], "heat = of.mass");
}

#[test]
fn a_comprehension_in_an_argument_is_private_to_its_thread() {
    let (ports, body) = (["heat: int32", "<xs: int32[]"], "heat = list:sum(xs)");
    check(true, "f(.heat, [x * .mass for x in .log if x > sky.wind], i)", &ports, body);
    check(true, "f(.heat, [sky.stars[n].mass for n in range(slot)], i)", &ports, body);
    check(false, "f(.heat, [other.heat for other in sky.stars], i)", &ports, body);
}

#[test]
fn those_that_could_see_each_others_writes_do_not() {
    check(false, "f(., total, i)", &["own: star", "total: int32"], "total += own.mass");
    check(false, "f(., sky.wind, i)", &["own: star", "wind: int32"], "wind = own.mass");
    check(false, "f(., sky.stars, i)", &["own: heated", "<others: star[]"], SUM);
    check(false, "f(., sky.stars, i)", &["own: star", "<others: source[]"], SUM);
    check(false, "f(.heat, sky.stars[0].heat, i)", &["heat: int32", "<by: int32"], "heat += by");
    check(false, "f(.heat, sky, i)", &["heat: int32", "<all: sky"], "heat += all.stars[0].heat");
    let by_heat = "f(.heat, sky.stars[sky.stars[0].heat & 0].mass, i)";
    check(false, by_heat, &["heat: int32", "<mass: int32"], "heat = mass");
}

#[test]
fn the_first_fault_is_the_one_reported() {
    let body = "for _ in range(300):\n  own.heat += 1\nown.heat = own.log[own.mass]";
    let mut pair = game("f(., i)", &["own: star"], body, false);
    let mut rng = Rng::with_seed(2);
    for _ in 0..30 {
        let first = rng.i64(0..40);
        let star = |slot: i64| {
            let mass = if slot < first { 0 } else { 100 + slot };
            Value::record(vec![Value::Int(mass), Value::Int(0), Value::list(vec![Value::Int(1)])])
        };
        let sky = Value::record(vec![Value::list((0..40).map(star).collect()), Value::Int(0)]);
        pair.set(Region::State, &Value::record(vec![sky, Value::Int(0)]));
        assert_eq!(pair.tick().unwrap_err().frames[0].slot, Some(first as u32));
    }
    assert_eq!(pair.jit.parallel_dispatches(), 30);
}
