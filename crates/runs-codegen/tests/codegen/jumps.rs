//! `return`, `continue`, ranges that start anywhere and shortened lists, inlined, unrolled or neither.

use crate::check_elimination::check;

#[test]
fn a_return_leaves_every_loop_with_the_outputs_as_they_stand() {
    check(&[
        "if k > 2:\n  return\nn = k",
        "for a in range(3):\n  for b in range(k & 15):\n    n += 1\n    if a + b == k:\n      return\n  xs[a] = n",
        "for x in xs:\n  xs = xs ++ [x]\n  if x == k:\n    return\nxs = [n]",
        "let old = xs\nxs[0] = 9\nif k == 1:\n  xs = old\n  return\nelif k == 2:\n  return\nxs = xs ++ old",
        "for a in range(2):\n  n = 5\n  return\nn = 6",
        "if k > 0:\n  n = 1\n  return\nelse:\n  n = 2\n  return",
    ]);
}

#[test]
fn a_continue_ends_only_its_own_iteration() {
    check(&[
        "for a in range(3):\n  if a == k:\n    continue\n  n = n * 10 + xs[a]",
        "for a, x in xs:\n  for b in range(4):\n    if b == k:\n      continue\n    elif b > a:\n      break\n    n += x\n  xs[a] = n",
        "for a in range(k & 7) from ys = xs:\n  let ys = [a]\n  if a % 2 == 0:\n    continue\n  let ys = ys ++ [7]\nxs = ys",
        "for a in range(3):\n  n += 1\n  continue",
    ]);
}

#[test]
fn a_range_never_overflows_and_keeps_the_checks_that_it_needs() {
    const LEAST: &str = "(-9223372036854775807 - 1)";
    check(&[
        "for a in range(k, 3):\n  n += xs[a]",
        "for a in range(1, k):\n  n += xs[a]",
        "for a in range(-1, len(xs)):\n  if k > 0:\n    n += xs[a]",
        "for a in range(k, 9223372036854775807):\n  n = a\n  if a != k:\n    break",
        "for a in range(9223372036854775805, 9223372036854775807):\n  n = a + k",
        &format!("for a in range({LEAST}, k):\n  n = a\n  if a > {LEAST} + 20:\n    break"),
        &format!(
            "for _ in range(2):\n  for a in range({LEAST}, {LEAST} + 2):\n    if k > 0:\n      n = a"
        ),
        &format!(
            "for _ in range(2):\n  for a in range(9223372036854775807, {LEAST}):\n    if k > 0:\n      n = a"
        ),
        "for _ in range(2):\n  for a in range(-2, 2):\n    if a < k:\n      n = n * 3 + a",
    ]);
}

#[test]
fn a_list_is_cut_only_within_its_length() {
    check(&[
        "xs = list:slice(xs, 1, k)",
        "xs = list:slice(xs, k, 2)",
        "list:insert(xs, k, 7)",
        "n = list:remove_at(&xs, k)",
    ]);
}
