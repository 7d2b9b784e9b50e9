//! Range analysis and load elimination remove a check or a load only where that changes nothing.

use runs_value::{Region, Value};

use crate::{EnginePair, processor};

const GAME: &str = "
network tick
  requires:
    k: int
  state:
    xs: int[max: 6] = [1, 2, 3]
    n: int
  phases:
    - processor: f(xs, n, k, 0)
";

/// Around each edge that a range can have.
const NUMBERS: [i64; 19] = [
    i64::MIN,
    i64::MIN + 1,
    -300,
    -7,
    -1,
    0,
    1,
    2,
    3,
    5,
    6,
    7,
    13,
    14,
    63,
    64,
    256,
    1 << 62,
    i64::MAX,
];

/// Each body agrees with the interpreter for every `k`, and finishes for some.
#[track_caller]
pub(crate) fn check(bodies: &[&str]) {
    for body in bodies {
        let f = processor("f", &["xs: int[max: 6]", "n: int", "<k: int"], body, true);
        let mut pair = EnginePair::of(&format!("{GAME}{f}"));
        let start = pair.memories[0].get(Region::State);
        let finished = NUMBERS.iter().filter(|&&k| {
            pair.set(Region::State, &start);
            pair.set(Region::Requires, &Value::record(vec![Value::Int(k)]));
            pair.tick().is_ok()
        });
        assert_ne!(finished.count(), 0, "{body}");
    }
}

#[test]
fn what_a_branch_tested_holds_only_inside_it() {
    check(&[
        "if k >= 0 and k < 3:\n  n = xs[k]\nn += xs[k]",
        "if k >= 0 and k < 100:\n  n = k as uint8\nn += k as uint8\nn = k + 1",
        "if k < 0 or k > 2:\n  n = 1\nelse:\n  n = xs[k]\nn = k * 2",
        "if k >= 0 and k <= len(xs):\n  n = xs[k]",
        "if k < len(xs):\n  n = xs[k]",
        "if not (k < 0 or k >= 14):\n  n = k % 7\nn += k % 7",
        "if k >= 0 and k <= 14:\n  n = k % 7 + k / 7",
        "if k > 0:\n  n = 1 << k\nn += 7 / k",
        "if (k as uint64) < 3:\n  n = xs[k]\nn = -k",
    ]);
}

#[test]
fn ranges_follow_arithmetic_to_its_edges() {
    check(&[
        "n = xs[k & 3]",
        "n = xs[k % 3]",
        "n = xs[min(max(k, 0), 3)]",
        "n = (k >> 1) + (k >> 1) + 2",
        "n = (k as int32 as int) * (k as int32 as int) * 2",
        "n = ((k & 1) | 2) + ((k & 255) << 56)",
        "n = k / -1",
        "let j = if k > 5 then 2 else k\nn = xs[j]",
    ]);
}

#[test]
fn a_sum_overflows_whatever_is_known_of_its_signs() {
    for other in ["1", "-1", "(k & 7)", "(-1 - (k & 7))", "max(k, 0)", "min(k, 0)", "(k >> 1)"] {
        let sums = [format!("k + {other}"), format!("{other} + k"), format!("k - {other}")];
        sums.iter().for_each(|sum| check(&[&format!("n = {sum}\nif n > 0:\n  n += 1")]));
    }
}

#[test]
fn what_is_known_decides_a_comparison() {
    check(&[
        "let j = k & 3\nn = (j < 3) as int + (j <= 3) as int * 2 + (j > 0) as int * 4 + (j >= 0) as int * 8",
        "let j = k & 3\nn = (j == 3) as int + (j == 4) as int * 2 + (j != -1) as int * 4",
        "if k == 2:\n  n = xs[k]\nelif k != 3:\n  n = (k == 2) as int\nn += xs[k]",
        "let is_big = k > 5\nif is_big:\n  n = 1\nelif not is_big:\n  n = 2\nn += is_big as int",
        "n = ((k as uint64) < 3) as int + ((k as uint64) >= 0) as int * 2",
    ]);
}

#[test]
fn what_was_worked_out_or_tested_on_one_path_is_not_known_on_another() {
    check(&[
        "if k > 0:\n  n = k - 1\nn = k - 1",
        "if k > 1:\n  n = xs[k - 1]\nelse:\n  n = xs[k + 1]\nn = xs[k - 1]",
        "for j in range(3):\n  if k < 0 or k > j:\n    break\n  n += xs[k]\nn += xs[k]",
        "for j in range(k & 3):\n  n = k + 1\nn = k + 1",
    ]);
}

#[test]
fn a_chain_of_narrow_sums_wraps_as_each_step_would() {
    check(&[
        "let a = k as uint8\nn = a + a * 77 - 200 + a",
        "let a = k as uint8\nn = (a + 200) / 3 + ((a + 200) >> 1) + ((a & 15) + 250)",
        "let a = k as int8\nn = ((a + 100) as int16 + 32700) - 5",
        "let a = (k & 255) as fixed16\nn = ((a * 300 + a) * 0.5 - a) as int",
    ]);
}

#[test]
fn a_loop_sees_its_own_writes() {
    check(&[
        "for j in range(3):\n  n += xs[0]\n  xs[j] = n",
        "n = xs[1]\nfor j in range(3):\n  n += xs[1]\n  if j == k:\n    xs[j] = 10\nn += xs[1]",
        "for j in range(3):\n  if j == k:\n    break\n  xs[0] += 1\nn = xs[0]",
        "for _ in range(2):\n  for j in range(len(xs)):\n    n += xs[j] * len(xs)\n  xs = xs ++ [n]",
        "for j in range(len(xs)):\n  n += xs[j]\n  if j == k:\n    xs = [7]",
        "for j in range(3):\n  let fresh = [j, 5]\n  n = n * 10 + fresh[0]",
        "n = xs[0]\nxs[k] = 9\nn += xs[0]",
    ]);
}

#[test]
fn a_length_that_a_loop_changes_is_right_on_every_path() {
    check(&[
        "for j in range(k & 7):\n  if j % 2 == 0:\n    list:push(xs, len(xs))\n  n = n * 7 + len(xs)",
        "for j in range(k & 15):\n  n += list:pop(&xs) ?? 100\n  if j == 4:\n    list:push(xs, j)\n    continue\n  n += xs[0] * 0",
        "for j in range(k & 3):\n  for _ in range(k & 3):\n    n += list:try_push(&xs, j) as int\n  n += list:pop(&xs) ?? 0",
        "for j in range(k & 7):\n  let old = xs\n  list:push(xs, j)\n  if j == 1:\n    xs = old\n  elif j == 3:\n    break\nn = len(xs)",
        "n = xs[len(xs) - 1] + xs[len(xs) - 1 - (k & 3)]",
    ]);
}

#[test]
fn nothing_is_read_early_from_outside_its_list() {
    check(&[
        "for j in range(3):\n  if k >= 0 and k < 3:\n    n += xs[k]",
        "for j in range(3):\n  if k > 6:\n    break\n  n += xs[k]",
    ]);
}

#[test]
fn a_length_that_a_copy_may_not_have_written_is_read_again() {
    let mut pair = EnginePair::of(
        "record bag\n  items: int[max: 40]?\n\
         network tick\n  state:\n    full: bag = { items = [1, 2] }\n    other: bag\n    same: bool\n\
         \x20 phases:\n    - processor: f(full)\n\
         processor f\n  inputs:\n    full: bag\n  outputs:\n    same: bool\n    other: bag\n\
         \x20 let bags = [full, full]\n  output same = bags[0].items == full.items\n  output other = bags[1]\n",
    );
    pair.tick().unwrap();
    assert_eq!(pair.memories[1].field(Region::State, "same"), Some(Value::Bool(true)));
}
