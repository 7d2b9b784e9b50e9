//! Which edges a Network has.

use std::collections::HashMap;

use expect_test::{Expect, expect};

use crate::{DUEL, graph};

const PROCESSORS: &str = "
processor bump
  inputs:
    n: int
  outputs:
    n: int
processor copy
  inputs:
    n: int
  outputs:
    out: int
  output out = n
";

/// Lists the edges of the DOT. Each copy of a Record after the first has one more `'`.
fn check(source: &str, expected: Expect) {
    let graph = graph(&format!("{source}{PROCESSORS}"));
    crate::formats::check_svg(&graph);
    let (mut names, mut copies) = (HashMap::new(), HashMap::new());
    let (mut group, mut edges) = ("", String::new());
    let dot = graph.to_dot();
    for line in dot.lines().filter(|line| !line.contains("invis")) {
        let label = line.split_once("label=\"").and_then(|(_, rest)| rest.split('"').next());
        let label = label.unwrap_or_default().replace("\\n", "; ");
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["subgraph", cluster, _] => group = cluster.trim_start_matches("cluster_"),
            ["graph", ..] => drop(names.insert(group, label)),
            [from, "->", to, ..] => {
                let arrow = if line.contains("dashed") { "..>" } else { "-->" };
                let edge = format!("{} {arrow} {}    {label}", names[from], names[to]);
                edges += &format!("{}\n", edge.trim_end());
            }
            [id, ..] if line.contains("rounded") => {
                let name = label.split(';').next().unwrap().to_owned();
                let copy = copies.entry(name.clone()).and_modify(|n| *n += 1).or_insert(0);
                names.insert(id, name + &"'".repeat(*copy));
            }
            [id, ..] => drop(names.insert(id, label)),
            [] => {}
        }
    }
    expected.assert_eq(&edges);
}

#[test]
fn a_game() {
    check(
        DUEL,
        expect![[r#"
        pads --> 1a.1 steer    [slot].turn
        pads' ..> 1a.5 shoot    pad.fire
        paused ..> 1a fly
        paused' ..> 4 iterate rules.substeps    not paused
        ships''''' ..> 1a fly    .mode == flying and not paused
        ships''''' --> 1a.1 steer    [slot]
        ships''''' --> 1b burn_out    .mode == exploding; [slot]
        ships''''' --> 1c warp    .mode == warping; [slot]
        ships''''' ..> 1d skip    otherwise
        shots --> 2 spawn
        score --> 4.3 tally
        seed --> 1a.3 thrust
        seed --> 1b burn_out
        seed --> 1c warp
        rules ..> 1a.2 fall    rules.gravity
        rules' --> 1c warp
        rules'' ..> 4 iterate rules.substeps
        ships --> 1a.2 fall    [slot]
        1a.1 steer --> ships    [slot]
        heading --> 1a.3 thrust
        heading --> 1a.5 shoot
        1a.1 steer --> heading
        ships' --> 1a.3 thrust    [slot]
        1a.2 fall --> ships'    [slot]
        ships'' --> 1a.4 wrap    [slot].at
        1a.3 thrust --> ships''    [slot]
        ships''' --> 1a.5 shoot    [slot]
        1a.4 wrap --> ships'''    [slot].at
        ships'''''' --> 4.1 separate
        1a.4 wrap --> ships''''''    [slot].at
        1b burn_out --> ships''''''    [slot]
        1c warp --> ships''''''    [slot]
        launches --> 2 spawn
        1a.5 shoot --> launches    launches[slot]: .launch
        1a.3 thrust --> seed'
        1b burn_out --> seed'
        1c warp --> seed'
        shots' ..> 3 dispatch shots; by .life descending
        shots' ..> 3a remove    .life <= 0
        shots' --> 3b drift    otherwise; [slot]
        2 spawn --> shots'
        shots'' --> 4.2 collide
        3a remove --> shots''
        3b drift --> shots''    [slot]
        ships'''' --> 4.2 collide
        4.1 separate --> ships''''
        hits --> 4.3 tally
        4.2 collide --> hits
        ships''''''' --> 5 draw
        4.2 collide --> ships'''''''
        shots''' --> 5 draw
        4.2 collide --> shots'''
        score' --> 5 draw
        4.3 tally --> score'
        5 draw --> sprites
    "#]],
    );
}

#[test]
fn a_processor_as_the_tick() {
    check(
        "processor tick\n inputs:\n  a: int\n  b: int\n outputs:\n  b: int\n  c: int\n c = a",
        expect![[r#"
            a --> tick
            b --> tick
            tick --> b'
            tick --> c
        "#]],
    );
}

#[test]
fn guards_of_every_kind() {
    check(
        "const DEBUG = false
network tick
  state:
    a: int
    b: int
  phases:
    - guard: DEBUG
      processor: bump(a)
    - guard: (a > 0  # Not shown.
        and b > 0)
      phases:
        - processor: bump(a)
        - processor: bump(b)
    - arcs:
        - guard: a == 1
          processor: copy(a + b)
        - processor: copy(0)
    - processor: bump(out)
",
        expect![[r#"
            a --> 1 bump; if DEBUG
            b ..> 2 phases
            b --> 2.2 bump
            a' ..> 2 phases    a > 0 and b > 0
            a' --> 2.1 bump
            1 bump; if DEBUG --> a'
            a'' --> 3a copy    a == 1
            2.1 bump --> a''
            b' --> 3a copy
            2.2 bump --> b'
            out --> 4 bump
            3a copy --> out
            3b copy; otherwise --> out
            4 bump --> out'
        "#]],
    );
}

#[test]
fn a_sub_network_reads_its_arguments_as_they_were() {
    check(
        "network tick
  state:
    a: int
    b: int
    kept: int
  phases:
    - network: inner(a, b)
      binds:
        a: .out
        kept: .same
network inner
  inputs:
    old: int
    same: int
  outputs:
    out: int
    same: int
  phases:
    - processor: copy(1)
    - processor: bump(old)
",
        expect![[r#"
            a --> 1.2 bump
            b --> 1 inner
            1.2 bump --> old
            1.1 copy --> a'    a: .out
            1 inner --> kept    kept: .same
        "#]],
    );
}

#[test]
fn indices_are_read() {
    check(
        "network tick
  requires:
    row: int
  state:
    grid: int[2][2]
  phases:
    - dispatch: grid[row + 1]
      arcs:
        - processor: bump(.)
",
        expect![[r#"
            row --> 1a bump
            grid --> 1a bump    [row + 1][slot]
            1a bump --> grid'    [row + 1][slot]
        "#]],
    );
}

#[test]
fn sub_networks_that_double_are_closed_after_a_few_levels() {
    let network = |name: &str, inner: &str| {
        let phases = format!("  - network: {inner}\n").repeat(2);
        format!("network {name}\n inputs:\n  n: int\n outputs:\n  n: int\n phases:\n{phases}")
    };
    let levels = (0..80).map(|n| network(&format!("d{n}"), &format!("d{}", n + 1)));
    let ends = network("tick", "d0") + &network("d80", "bump") + PROCESSORS;
    let graph = graph(&(levels.collect::<String>() + &ends));
    crate::formats::check_svg(&graph);
    let dot = graph.to_dot();
    assert_eq!((dot.matches("subgraph").count(), dot.matches("sub-Network").count()), (14, 16));
}

#[test]
fn comprehensions_and_members_are_followed_to_their_records() {
    check(
        "enum effect
  nothing
  damage(amount: int)
processor total(xs: int[]) -> int
  return list:sum(xs)
network tick
  requires:
    cap: int
  state:
    effect: effect
    ns: int[3]
    n: int
    spare: int?
  phases:
    - processor: total([n * cap for n in ns])
    - guard: effect is damage and list:any([n > effect.amount for n in ns])
      processor: copy(list:last(ns) ?? spare ?? 0)
    - dispatch: ns
      processor: bump(.)
    - iterate: len([1 for _ in range(cap)])
      phases:
        - processor: bump(n)
    - arcs:
        - guard: effect is damage
          processor: bump(effect.amount)
        - guard: true
          processor: copy(list:sum([n for n in ns]))
",
        expect![[r#"
            cap --> 1 total
            cap' ..> 4 iterate len([1 for _ in range(cap)])
            effect ..> 2 copy    effect is damage and list:any([n >; effect.amount for n in ns])
            effect --> 5a bump    effect is damage; .amount
            ns --> 1 total
            ns --> 2 copy
            ns --> 3a bump    [slot]
            n --> 4.1 bump
            spare --> 2 copy
            1 total --> result
            2 copy --> out
            ns' --> 5b copy; otherwise
            3a bump --> ns'    [slot]
            4.1 bump --> n'
            5a bump --> effect'    .amount
            5b copy; otherwise --> out'
        "#]],
    );
}
