//! What each pass makes of a small program. `UPDATE_EXPECT=1` rewrites the files in `snapshots/`.

use expect_test::expect_file;
use runs_codegen::{Dump, dump_clif, dump_mir};

use crate::analyze;

/// One of nearly every kind of statement and expression.
const FLEET: &str = "
record body
  x: int
record ship
  x: int
  cargo: uint8?
  log: int[max: 2]

processor drift
  inputs:
    b: body
  outputs:
    b: body
  preconditions:
    b.x > -100
  for step in [1, 2]:
    if b.x == 0 or not (step < b.x):
      break
    b.x -= step * 2 + 1

processor refit
  inputs:
    s: ship
  outputs:
    s: ship
  let load = if s.cargo != none then s.cargo as int else len(s.log)
  output s = s with { log = s.log ++ [load] }

network tick
  state:
    ships: ship[max: 4]
  phases:
    - dispatch: ships
      order: .x descending
      arcs:
        - guard: .x > 9
          remove: true
        - guard: .x > 0
          processor: drift(.)
        - guard: true
          processor: refit(.)
";

/// The jumps, and what the shorter forms become.
const DECK: &str = "
enum card
  strike(power: int16, is_sharp: bool)
  heal(amount: int32)

processor tick(inout pile: card[max: 4], inout health: int32)
  for i in range(1, len(pile)):
    let drawn = pile[i]
    match drawn:
      strike:
        if not drawn.is_sharp:
          continue
        pile[i] = strike(drawn.power - 1, false)
      heal:
        health += drawn.amount
        return
  if health > 0:
    health = 0
  elif list:pop(&pile) == none:
    health = -1
";

/// A Processor called `tick`, whose ports are all both inputs and outputs.
fn tick(ports: &[&str], body: &str) -> String {
    let ports: String = ports.iter().map(|port| format!("    {port}\n")).collect();
    let body = body.replace('\n', "\n  ");
    format!("processor tick\n  inputs:\n{ports}  outputs:\n{ports}  {body}\n")
}

fn mir(source: &str) -> Vec<Dump> {
    dump_mir(&analyze(source).unwrap()).unwrap()
}

fn clif(source: &str) -> Vec<Dump> {
    dump_clif(&analyze(source).unwrap()).unwrap()
}

/// The input and the output of a pass, which must have changed something.
fn around<'d>(pass: &str, dumps: &'d [Dump]) -> &'d [Dump] {
    let at = dumps.iter().position(|dump| dump.pass == pass);
    let at = at.unwrap_or_else(|| panic!("`{pass}` changed nothing"));
    &dumps[at - 1..=at]
}

/// Every function, as the pass left it.
fn after<'d>(pass: &str, dumps: &'d [Dump]) -> Vec<&'d Dump> {
    dumps.iter().filter(|dump| dump.pass == pass).collect()
}

fn check<'d>(name: &str, dumps: impl IntoIterator<Item = &'d Dump>) {
    let text = dumps.into_iter().map(Dump::to_string).collect::<Vec<_>>().join("\n");
    // The calling convention depends on the system.
    let conventions = [" system_v", " windows_fastcall", " apple_aarch64"];
    let text = conventions.iter().fold(text, |text, name| text.replace(name, ""));
    expect_file![format!("snapshots/{name}.txt")].assert_eq(&text);
}

#[test]
fn ir() {
    expect_file!["snapshots/ir.txt"].assert_eq(&analyze(FLEET).unwrap().program.to_string());
}

#[test]
fn lowering() {
    check("lowering", after("lower", &mir(FLEET)));
}

#[test]
fn jumps_and_tagged_unions() {
    expect_file!["snapshots/deck_ir.txt"].assert_eq(&analyze(DECK).unwrap().program.to_string());
    let dumps = mir(DECK);
    check("deck_lowering", after("lower", &dumps).pop());
}

#[test]
fn a_range_between_two_ends_needs_no_index_check() {
    let body = "for i in range(n & 3, len(xs)):\n  if xs[i] == 0:\n    n = i\n    return";
    check("range_between", after("emit", &clif(&tick(&["xs: int[max: 8]", "n: int"], body))));
}

#[test]
fn liveness() {
    let source =
        tick(&["xs: int[2]", "n: int"], "let old = xs\nif n > 0:\n  n = old[0]\nxs[1] = n");
    check("liveness", around("liveness", &mir(&source)));
}

#[test]
fn range_analysis() {
    let source = tick(&["xs: int[4]", "n: int"], "n = xs[n & 3] & 255\nn = xs[n + 1]");
    check("range_analysis", after("emit", &clif(&source)));
}

#[test]
fn load_hoisting() {
    let body = "for _ in range(n & 7):\n  n = n ^ xs[2]";
    check("load_hoisting", after("emit", &clif(&tick(&["xs: int[4]", "n: int"], body))));
}

#[test]
fn carried_lengths() {
    let body = "for k in range(n & 7):\n  if k != n:\n    xs = xs ++ [k]";
    check("carried_lengths", after("emit", &clif(&tick(&["xs: int[max: 9]", "n: int"], body))));
}

#[test]
fn inlining_and_unrolling() {
    let mix = "processor mix\n  inputs:\n    n: int\n  outputs:\n    n: int\n  \
               for k in range(2):\n    n = n ^ (n >> (k + 1))\n";
    let source = tick(&["n: int"], "for _ in range(n & 7):\n  mix(n)") + mix;
    check("inlining_and_unrolling", after("emit", &clif(&source)));
}

#[test]
fn copy_elision() {
    let body = "xs[0] = n\nlet old = xs\nxs[n & 1] = 7\nn = old[1]";
    check("copy_elision", after("emit", &clif(&tick(&["xs: int[2]", "n: int"], body))));
}

#[test]
fn dce() {
    let source = tick(&["points: vec3[1]", "y: float"], "let point = points[0]\ny = point.y");
    check("dce", around("dce", &clif(&source)));
}

#[test]
fn jump_tables() {
    let arms: Vec<_> = (0..40).map(|i| format!("if n == {i}:\n  n = {}\n", 100 + i)).collect();
    check("jump_tables", after("jump_tables", &clif(&tick(&["n: int"], &arms.join("el")))));
}

#[test]
fn if_conversion() {
    let source = tick(&["n: int"], "if n & 1 == 0:\n  n = n >> 1\nelse:\n  n = n ^ 5");
    check("if_conversion", around("if_conversion", &clif(&source)));
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn slp() {
    let source = tick(&["at: vec2", "by: vec2"], "at = at + by * 0.5");
    check("slp", around("slp", &clif(&source)));
}

#[test]
fn back_edges() {
    let source = tick(&["n: int"], "for k in range(n & 7):\n  n = n ^ k");
    check("back_edges", around("back_edges", &clif(&source)));
}
