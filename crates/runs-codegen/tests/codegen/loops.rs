//! Loop unrolling and loop-carried ranges change no result.

use runs_ir::FaultKind;

use crate::check_elimination::check;
use crate::{EnginePair, analyze};

/// Only a loop that is in a loop is unrolled.
#[track_caller]
fn check_nested(bodies: &[&str]) {
    for body in bodies {
        check(&[&format!("for _ in range(len(xs)):\n  {}", body.replace('\n', "\n  "))]);
    }
}

#[test]
fn only_a_short_loop_in_a_loop_is_unrolled() {
    let unrolled = |body: &str| {
        let source = format!("processor tick\n  outputs:\n    n: int\n  n = 0\n  {body}\n");
        EnginePair::of(&source).jit.statistics().unrolled_loops
    };
    assert_eq!(unrolled("for i in range(100):\n    for j in range(4):\n      n += i ^ j"), 1);
    assert_eq!(unrolled("for i in range(100):\n    for j in range(9):\n      n += i ^ j"), 0);
    assert_eq!(unrolled("for j in range(4):\n    n += j"), 0);
}

#[test]
fn an_unrolled_loop_faults_and_breaks_in_the_same_iteration() {
    check_nested(&[
        "for way in [1, -1, 0]:\n  n += xs[k + way]",
        "for way in [1, -1, 2]:\n  n = k + way",
        "for j in range(4):\n  if j == k:\n    break\n  n = n * 3 + j\nn += 1",
        "for j in range(2):\n  for m in range(j):\n    n += xs[m] + k / (j - m)",
        "for j in range(0):\n  n = xs[5]\nn += 1",
        "for j in range(2):\n  if len(xs) < 6 or k == 7:\n    xs = xs ++ [j]",
        "for j in range(3):\n  let old = xs\n  xs[j] = k\n  n = old[j]",
    ]);
}

#[test]
fn a_loop_that_can_only_end_in_a_fault_faults() {
    check(&[
        "if k == 1:\n  for j in range(100):\n    n += xs[j]",
        "let one = [k]\nif k == 1:\n  for j in range(100):\n    n += one[j]",
    ]);
    for list in ["[5]", "[5, 6, 7]"] {
        let mut pair = EnginePair::of(&format!(
            "processor tick\n  outputs:\n    n: int\n  n = 0\n  let xs = {list}\n  for j in range(100):\n    n += xs[j]\n"
        ));
        assert_eq!(pair.tick().unwrap_err().kind.code(), "index-out-of-range");
    }
}

#[test]
fn a_constant_list_is_read_at_its_own_width_and_sign() {
    check_nested(&[
        "let all: int8[3] = [-128, 127, -1]\nfor x in all:\n  n = n * 3 + x",
        "let all: uint16[2] = [65535, 1]\nfor x in all:\n  n = n * 3 + x",
        "for x in [true, false]:\n  n = n * 2 + x as int",
        "for x in [{ a = 0.5, b = -2 }, { a = 2.5, b = 9 }]:\n  n = n * 3 + x.b + x.a as int",
    ]);
}

#[test]
fn a_range_that_is_loop_carried_holds_in_every_iteration() {
    check(&[
        "at = 2\nfor _ in range(k & 7):\n  n += xs[at]\n  at -= 1",
        "at = 0\nfor _ in range(k & 7):\n  n += xs[at]\n  at = (at + 1) & 3",
        "at = k & 7\nfor _ in range(5):\n  if at < 3:\n    n += xs[at]\n  at = at % 2\nn += xs[at]",
        "a = 0\nb = 0\nfor _ in range(k & 7):\n  n += xs[a]\n  a = b & 7\n  b = (b + 1) & 7",
    ]);
}

#[test]
fn a_loop_that_can_break_pays_for_the_iterations_that_it_runs() {
    let outcome = |outer: &str, inner: &str, last: i64| {
        let source = format!(
            "processor tick\n  outputs:\n    n: int\n  n = 0\n  for _ in range({outer}):\n    \
             for j in range({inner}):\n      if j == {last}:\n        break\n      n += 1\n"
        );
        let mut entry = analyze(&source).unwrap();
        entry.budget = 10_000;
        let mut pair = EnginePair::new(entry);
        runs_ir::Machine::run(&mut pair.jit, &mut pair.memories[1]).map_err(|fault| fault.kind)
    };
    for inner in ["1000", "1 << 62"] {
        assert_eq!(outcome("90", inner, 100), Ok(()));
        assert_eq!(outcome("900", inner, 100), Err(FaultKind::Budget));
    }
    assert_eq!(outcome("1", "1 << 62", -1), Err(FaultKind::Budget));
}
