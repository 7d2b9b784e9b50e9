//! Jump tables, if-conversion and SLP vectorization give the interpreter's results.

use runs_value::{Region, Value};

use crate::EnginePair;
use crate::check_elimination::check;

#[test]
fn a_long_chain_of_tests_takes_its_first_match() {
    let chain = |numbers: &mut dyn Iterator<Item = i32>| {
        let arms =
            numbers.enumerate().map(|(i, k)| format!("if k == {k}:\n  n = {i} + xs[{}]\n", i % 3));
        arms.collect::<Vec<_>>().join("el")
    };
    check(&[
        &format!("{}else:\n  n = -1", chain(&mut (0..64))),
        &format!("{}n += 1", chain(&mut (1..130).step_by(2).chain([3, 5]).rev())),
        &format!("{}n += 1", chain(&mut (-1..64).chain([256]))),
    ]);
}

#[test]
fn a_run_of_choices_too_long_for_one_block_keeps_its_order() {
    let choice = |i| format!("  if n & 1 == 0:\n    n = n >> 1\n  else:\n    n = n + {i}\n");
    let mut pair = EnginePair::of(&format!(
        "processor tick\n  inputs:\n    n: int\n  outputs:\n    n: int\n  n += 1\n{}",
        (0..400).map(choice).collect::<String>()
    ));
    pair.tick().unwrap();
    let expected = (0..400).fold(1, |n, i| if n & 1 == 0 { n >> 1 } else { n + i });
    assert_eq!(pair.memories[1].field(Region::State, "n"), Some(Value::Int(expected)));
}

#[test]
fn a_dispatch_on_a_large_enum_finds_each_arc() {
    let each = |line: fn(usize) -> String| (0..60).map(line).collect::<String>();
    let source = format!(
        "enum op\n{}record cell\n  op: op\n  n: int\n\
         processor note\n  inputs:\n    n: int\n    k: int\n  outputs:\n    n: int\n  n = k\n\
         network tick\n  state:\n    cells: cell[60] = [{}]\n  phases:\n    - dispatch: cells\n      arcs:\n{}",
        each(|i| format!("  op{i}\n")),
        each(|i| format!("{{ op = op{}, n = 0 }},", 59 - i)),
        each(|i| format!("        - guard: .op == op{i}\n          processor: note(.n, {i})\n")),
    );
    let mut pair = EnginePair::of(&source);
    pair.tick().unwrap();
    let cells = pair.memories[1].field(Region::State, "cells").unwrap();
    let notes: Vec<_> = cells.parts().iter().map(|cell| cell.parts()[1].clone()).collect();
    assert_eq!(notes, Vec::from_iter((0..60).rev().map(Value::Int)));
    assert_eq!(pair.jit.statistics().jump_tables, 1);
}

#[test]
fn floats_in_pairs_keep_their_halves_and_their_order() {
    let bodies = [
        "b.at = b.at + b.by * 0.1",
        "b.at = (target - b.at) / b.mass",
        "b.at.x = b.at.x * 3\nb.at.y = b.at.y * 0.7",
        "b.at.x = b.at.x - b.by.y\nb.at.y = b.at.y - b.by.x",
        "b.at.x = b.at.x + b.by.x\nb.at.y = b.at.y + b.at.x",
        "b.mass = b.mass / b.at.x\nb.at.x = b.at.x / b.at.y",
        "let gap = b.at - b.by\nb.mass = gap.x * gap.x + gap.y * gap.y\nb.by = { x = gap.y, y = gap.x }",
        "let x = b.at.x\nall[k].at.y = 5\nb.by = { x = x * 2, y = b.at.y * 2 }",
        "let next = b.at * 2\nb.by.x = next.x\nb.mass = all[k].by.y\nb.by.y = next.y",
        "b.by.x = b.at.x * 2\nb.by.y = all[k].at.y * 2",
    ];
    for body in bodies {
        let mut pair = EnginePair::of(&format!(
            "record body\n  mass: float\n  at: vec2\n  by: vec2\n\
             network tick\n  state:\n    all: body[2] = [\n\
             {{ mass = 3, at = {{ x = 1.5, y = -7 }}, by = {{ x = 0.3, y = 11 }} }},\n\
             {{ mass = 0, at = {{ x = 1e308, y = -0.0 }}, by = {{ x = 2, y = 0 }} }}]\n\
             \x20   target: vec2 = {{ x = 13, y = 17 }}\n    k: int\n  phases:\n    - processor: f(all, target, k)\n\
             processor f\n  inputs:\n    all: body[2]\n    target: vec2\n    k: int\n  outputs:\n    all: body[2]\n\
             \x20 for i in range(2):\n    {}\n",
            body.replace("b.", "all[i].").replace('\n', "\n    ")
        ));
        (0..3).for_each(|_| pair.tick().unwrap());
        if body == bodies[0] && cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
            assert_eq!(pair.jit.statistics().float_pairs, 3, "the product, the sum and the store");
        }
    }
}
